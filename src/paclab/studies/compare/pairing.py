"""One agent's games against one team, and what determines their results."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from paclab.agents.own.code import Owned
from paclab.files import path_in
from paclab.games.setup import Setup
from paclab.studies.compare.entrants import Entrant, has_users_team
from paclab.studies.identity import agent_identity, key_of, object_digest, program_version
from paclab.studies.sources import Sources


class Conditions(NamedTuple):
    """What holds for all pairings of a contest."""

    seed: int
    timeout: float | None = None
    forbid_built_in: bool = False
    keep_games: bool = False
    """Whether the best and the worst game are wanted as replays."""


@dataclass(frozen=True, eq=False)
class Pairing:
    entrant: Entrant
    team: str
    setup: Setup
    games: int

    @property
    def has_code(self) -> bool:
        return self.entrant.has_code or has_users_team(self.setup)

    def key(self, conditions: Conditions) -> str:
        return key_of({**self._identity, **conditions._asdict()})

    @cached_property
    def _identity(self) -> dict[str, Any]:
        """No user's file is run for it."""
        name, source, agent = self.entrant
        identity = {"name": name, "games": self.games, "paclab": program_version()}
        identity |= self.setup.as_dict()
        if agent is not None:
            fields = agent.settings_class.file_fields
            files = [_digest(path) for key in fields if (path := getattr(agent.settings, key))]
            identity |= {"agent": agent_identity(agent), "files": files}
        if self.entrant.has_code:
            identity["code"] = _digest(source)
        if isinstance(team := getattr(self.setup, "team", None), Owned):
            identity["team"] = _digest(team.code.file or team.code.thing), team.code.changes
        return identity

    def __str__(self) -> str:
        return f"{self.entrant.name}, {self.setup}"


def _digest(source: Any) -> Any:
    if isinstance(source, str | os.PathLike):
        return [str(source), *Sources.of([path_in(source)]).identity]
    return object_digest(source)
