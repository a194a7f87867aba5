"""Users' ghost teams: a function of a `View`, or a class or an object with `act`."""

import os
import uuid
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from paclab.agents.own.answers import answer_as_team
from paclab.agents.own.binding import Binding, Question, address_of, call_binding
from paclab.agents.own.code import Code, Owned, Role
from paclab.agents.own.digest import code_digest
from paclab.games import engine
from paclab.games.records import STATE
from paclab.games.setup import Setup
from paclab.games.teams.team import DECIDE, Team, TeamCode
from paclab.jit import Record, compiled
from paclab.settings import Settings

TEAM = Role("team", "team(view)", ("team", "Team", "ghosts", "Ghosts", "act"))
QUESTION = Question(answer_as_team, (STATE,), game_of=lambda state: state.team.game)


class OwnTeam(Owned, Team):
    outside = True

    def __init__(self, code: Code, identity: Any) -> None:
        self.code, self.name, self._identity = code, code.name, identity

    @property
    def thread_safe(self) -> bool:  # type: ignore[override]
        return self.code.is_fast

    @property
    def file(self) -> str | None:
        """FILE.py[:NAME] in full, without running it."""
        return self.code.file

    @property
    def digest(self) -> str:
        return self.code.digest

    @property
    def settings_class(self) -> type[Settings]:
        return self.code.settings_class

    @property
    def settings(self) -> Settings:
        return self.code.settings

    def configured(self, settings: Mapping[str, Any]) -> Self:
        """The same team with these settings laid over its own."""
        return type(self)(self.code.configured(settings), self._identity)

    def prepare(self, setup: Setup, worlds: np.ndarray) -> TeamCode:
        binding = Binding(self.code, QUESTION, setup)
        return TeamCode(DECIDE.address(_decide), binding.address, owners=binding)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OwnTeam) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        return f"<ghost team {self.name!r}>"

    @property
    def _key(self) -> tuple[Any, ...]:
        return self._identity, *sorted(self.code.changes.items())


def load_team(team: Any) -> OwnTeam:
    """From a function, an object, a class or FILE.py[:NAME]. A file is run when a game needs it."""
    code = Code(team, TEAM)
    if isinstance(team, str | os.PathLike):
        return OwnTeam(code, uuid.uuid4())  # it is run afresh, so it shares no world
    # Compiled code holds the values that the function's globals had.
    return OwnTeam(code, (id(team), code_digest(team, with_state=True) if code.is_fast else None))


@compiled
def _decide(world: Record, state: Record) -> None:
    call_binding(engine.team_tables(world, state), address_of(state), 0, 0, 0)
