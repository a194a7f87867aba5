"""What a ghost team is to the engine."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from paclab.errors import PaclabError
from paclab.games.records import STATE, WORLD
from paclab.jit.pointers import Signature

if TYPE_CHECKING:
    from paclab.games.setup import Setup

DECIDE = Signature(None, WORLD, STATE)
"""Called before a tick on which some ghost has a choice.

It reads `state.team.options` and writes `state.team.requests`, which are all NONE at first. Its
chance is `state.team.dice` and what it remembers `state.team.memory`; it changes nothing else.
"""


class TeamCode(NamedTuple):
    """A team, ready to play in one world."""

    decide: int
    """The address of a DECIDE function."""
    tables: int = 0
    """What `engine.team_tables` gives that function, such as the address of a record."""
    begin: int = 0
    """The address of a DECIDE function that is called as each game starts, if any."""
    owners: Any = None
    """Whatever the addresses point into. It is kept for as long as the world."""


class Team(ABC):
    """Setups with equal teams share one world, so equal teams must play alike."""

    name: str
    outside = False
    """Whether agents must not call it to look ahead."""
    thread_safe = True
    """Whether several threads may play against it at once."""
    searches = False
    """Whether it thinks for so long that studies play fewer games against it."""
    scripted = False
    """Whether it is part of the game's own rules, so that a replay need not hold its moves."""

    @abstractmethod
    def prepare(self, setup: "Setup", worlds: np.ndarray) -> TeamCode:
        """Called once for each world. That is being built, so do not ask the setup for it."""


@dataclass(frozen=True)
class ScriptedTeam(Team):
    name: str
    scripted = True

    def prepare(self, setup: "Setup", worlds: np.ndarray) -> TeamCode:
        return TeamCode(decide=0)


@dataclass(frozen=True)
class AbsentTeam(Team):
    """A user's team as a stored file knows it: by name alone, since loading never runs code."""

    name: str
    outside = True

    def prepare(self, setup: "Setup", worlds: np.ndarray) -> TeamCode:
        callback = DECIDE.callback(self._refuse)
        return TeamCode(callback.address, owners=callback)

    def _refuse(self, worlds: np.ndarray, states: np.ndarray) -> None:
        raise PaclabError(
            f"the ghost team {self.name!r} is a user's, and its code is not stored: name a team "
            "with --ghosts (in Python, ghosts=)"
        )
