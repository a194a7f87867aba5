"""Agents whose choices are compiled.

Such an agent makes a *brain*: a NamedTuple of its tables and scratch space, which plays one game at
a time. The brain's class selects the function that `choose` stands for.
"""

import math
import uuid
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from paclab.agents.agent import Agent, Player
from paclab.agents.own.guard import note_asking
from paclab.agents.registry import KINDS
from paclab.games.dice import AGENT, EVALUATION, seed_dice
from paclab.games.game import Game, states_of
from paclab.games.records import DICE, record
from paclab.games.setup import Setup
from paclab.jit import Function, Record, compiled, method
from paclab.jit.digest import is_own
from paclab.mazes.directions import DIRECTIONS, NONE

MIND = record(  # what every brain is given anew for each game
    dice=DICE,  # the agent's own, never the game's
    values=("f4", (DIRECTIONS,)),  # of each direction at the last choice; NaN if it has none
    action="i1",  # the last one chosen; NONE at first
)


def choose(brain: Any, world: Record, state: Record, mind: Record) -> int:
    """In compiled code: the brain's direction for this state. See `policy`."""
    raise NotImplementedError


def policy(brain_class: type) -> Callable[[Function], Function]:
    """Compile a function, and make it `choose` for brains of this class.

    It must leave the state as it is and never read the state's dice. What it remembers in the brain
    it must forget when `mind.action` is NONE, so that no game depends on the one before.
    """
    if not is_own(brain_class):
        # Numba tells NamedTuples apart by name, and would take this for another file's, or for what
        # the same file held before an edit.
        brain_class.__name__ += f"_{uuid.uuid4().hex}"
    return method(choose, brain_class)


class CompiledAgent(Agent):
    @abstractmethod
    def brain(self, setup: Setup) -> Any:
        """A fresh brain for this setup, with scratch space of its own."""

    def player(self, setup: Setup, seed: int, index: int) -> Player:
        return CompiledPlayer(self.brain(setup), setup, seed, index, self)


class CompiledPlayer(Player):
    def __init__(
        self, brain: Any, setup: Setup, seed: int, index: int, agent: Agent | None = None
    ) -> None:
        self.brain = brain
        self._agent = agent  # which may own what the brain points to
        self._built_in = agent.kind if agent and is_built_in(agent) else None
        self._worlds = setup.worlds
        self._minds = new_minds(seed, index)

    def act(self, game: Game) -> int:
        if self._built_in:
            note_asking(self._built_in)
        return _act(self.brain, self._worlds, states_of(game), self._minds)

    @property
    def values(self) -> dict[int, float]:
        values = self._minds["values"][0].tolist()
        return {direction: value for direction, value in enumerate(values) if not math.isnan(value)}


def is_built_in(agent: Agent) -> bool:
    """Whether it comes with paclab, and was neither written nor trained by a user."""
    return agent.shipped or (agent.kind in KINDS and not KINDS[agent.kind].learns)


def new_minds(seed: int, index: int) -> np.ndarray:
    """An array of one MIND, ready for game `index` of an evaluation."""
    minds = np.zeros(1, MIND)
    reset_mind(minds[0], seed, EVALUATION, index)
    return minds


@compiled
def reset_mind(mind: Record, seed: int, stream: int, index: int) -> None:
    """Ready a mind for game `index` of a seed's stream."""
    seed_dice(mind.dice, seed, AGENT + stream, index)
    mind.action = NONE
    for direction in range(DIRECTIONS):
        mind.values[direction] = np.nan


@compiled
def _act(brain: Any, worlds: np.ndarray, states: np.ndarray, minds: np.ndarray) -> int:
    minds[0].action = choose(brain, worlds[0], states[0], minds[0])
    return minds[0].action
