"""A trial as a study knows it: its task, what it plays, and what determines its outcome."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from paclab.games.setup import Setup
from paclab.runs.sides import team_settings
from paclab.runs.spec import RunSpec
from paclab.studies.identity import key_of
from paclab.studies.trials.task import Task


@dataclass(frozen=True, eq=False)
class Trial:
    task: Task
    setup: Setup
    """Of its test games."""
    spec: RunSpec | None
    """None if its agent only plays."""
    unseeded: Mapping[str, Any]
    """The part of its identity that all seeds share."""

    def seeded(self, seed: int, keep_agent: bool = False) -> "Trial":
        keep_agent = keep_agent and self.spec is not None
        return replace(self, task=replace(self.task, seed=seed, keep_agent=keep_agent))

    @property
    def seed(self) -> int:
        return self.task.seed

    @property
    def test_games(self) -> int:
        return self.task.test_games

    @property
    def identity(self) -> dict[str, Any]:
        """Everything that determines the outcome."""
        own = {"seed": self.seed, "test_games": self.test_games}
        return {**self.unseeded, **own, "paclab_version": self.task.program}

    @cached_property
    def test(self) -> str:
        """Equal for trials whose test games are the same but for the seed."""
        test = self.setup.as_dict() | {"games": self.test_games, "team": team_settings(self.setup)}
        # A user's team is known by its code, whatever path leads to it.
        return key_of(test | {"ghosts": self.task.digests.get("team", self.setup.ghosts)})

    @cached_property
    def key(self) -> str:
        return key_of(self.identity)
