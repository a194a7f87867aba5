"""A case base at play in Pac-Man. Its sight, which each kind of case has, says what she sees."""

from abc import abstractmethod
from typing import Any, NamedTuple

from paclab.agents.brain import policy
from paclab.agents.cases.kind import CaseKind
from paclab.agents.cases.retrieval import Reasoner, best_action
from paclab.agents.circling import Guard, guarded, new_guard
from paclab.agents.storage import Arrays
from paclab.games.setup import Setup
from paclab.jit import Record
from paclab.mazes.directions import ACTIONS, NONE

URGE = 1.0
"""Reward a move, for the guard against circling."""


class PacmanKind(CaseKind):
    actions = ACTIONS
    decides_within_moves = False

    @abstractmethod
    def sight(self, setup: Setup) -> Any:
        """Tables and scratch space for one game at a time. Its class selects `look`."""

    def memory(self, sight: Any) -> Arrays:
        """What the sight remembers from one tick to the next."""
        return {}

    def check_memory(self, sight: Any) -> None:
        """Refuse what a checkpoint cannot have put there."""


class CaseBrain(NamedTuple):
    reasoner: Reasoner
    sight: Any
    guard: Guard


def new_brain(kind: PacmanKind, reasoner: Reasoner, setup: Setup) -> CaseBrain:
    return CaseBrain(reasoner, kind.sight(setup), new_guard(kind.settings.patience, URGE))


def look(sight: Any, reasoner: Reasoner, world: Record, state: Record, action: int) -> Any:
    """In compiled code: fill in what the reasoner sees, given the last action.

    Returns the directions to choose from, and the action to go on with if there are none.
    """
    raise NotImplementedError


@policy(CaseBrain)
def _choose(brain: CaseBrain, world: Record, state: Record, mind: Record) -> int:
    options, action = look(brain.sight, brain.reasoner, world, state, mind.action)
    if not options:
        return action
    best = best_action(brain.reasoner, options, mind.values, mind.dice)
    return guarded(brain.guard, world, state, mind.action == NONE, mind.values, best)
