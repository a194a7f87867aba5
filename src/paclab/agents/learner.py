"""What every learner is, and the count of its work that they all keep the same way."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from paclab.agents.agent import Agent
from paclab.agents.budget import Budget
from paclab.agents.storage import Arrays, fill
from paclab.errors import PaclabError
from paclab.games import engine
from paclab.games.dice import LEARNER, TRAINING, seed_dice
from paclab.games.records import DICE, STATE, record
from paclab.games.setup import Setup
from paclab.games.validity import check_states
from paclab.jit import Record, compiled, inlined

CURVE_POINTS = 100
UNLIMITED = 2**62

STRETCH = record(  # the training games that ended within one hundredth of the budget
    decisions="i8",  # made since training began
    episodes="i8",
    score="i8",  # summed, as are `ticks` and `win_ticks`
    ticks="i8",
    wins="i8",
    win_ticks="i8",
    max_score="i8",
    best_win_ticks="i8",  # 0 without a win
)

TALLY = record(
    seed="i8",
    dice=DICE,  # the learner's own draws
    decisions="i8",
    ticks="i8",
    episodes="i8",  # finished
    episodes_begun="i8",
    max_decisions="i8",
    max_episodes="i8",
    clock="f8",  # the share that is used of a budget in seconds
    curve=(STRETCH, (CURVE_POINTS,)),
)


class Diverged(PaclabError):
    """Learning has blown up. Nothing is saved from then on."""


class Learner(ABC):
    """Training in slices. The same slices from the same memory give the same agent."""

    def __init__(
        self, setup: Setup, settings: Any, budget: Budget, seed: int, start: Agent | None
    ) -> None:
        """`start`, if given, is a trained agent of the same kind to go on from."""
        self.setup = setup
        self.settings = settings
        self.tallies = np.zeros(1, TALLY)
        self.tally = self.tallies[0]
        self.tally["seed"] = seed
        self.tally["max_decisions"] = budget.decisions or UNLIMITED
        self.tally["max_episodes"] = budget.episodes or UNLIMITED
        seed_dice(self.tally["dice"], seed, LEARNER, 0)

    @classmethod
    def default_settings(cls, setup: Setup) -> dict[str, Any]:
        """Defaults that differ by game, laid over those of the settings class."""
        return {}

    @classmethod
    @abstractmethod
    def default_budget(cls, setup: Setup) -> Budget: ...

    @abstractmethod
    def advance(self) -> None:
        """Train for a slice: a fixed amount of work, well under a second. May raise `Diverged`."""

    @abstractmethod
    def agent(self) -> Agent:
        """The agent as it is now, sharing nothing with the learner."""

    def memory(self) -> dict[str, np.ndarray]:
        """Every array that training changes, for a checkpoint. Subclasses add theirs."""
        return {"tally": self.tallies}

    def restore(self, stored: Arrays) -> None:
        """Take up a checkpoint. Subclasses check any stored index that compiled code trusts."""
        memory = self.memory()
        fill(stored, memory)
        counts = ("decisions", "ticks", "episodes", "episodes_begun", "clock")
        limits = ("max_decisions", "max_episodes")
        if any(self.tally[n] < 0 for n in counts) or any(self.tally[n] < 1 for n in limits):
            raise PaclabError("its count of the work done is impossible")
        for array in memory.values():
            if array.dtype == STATE:
                check_states(self.setup, array)

    @property
    def progress(self) -> float:
        return progress(self.tally)

    @property
    def finished(self) -> bool:
        return self.progress >= 1


@inlined
def progress(tally: Record) -> float:
    """The share of the budget that is used, from 0 to 1."""
    used = max(tally.decisions / tally.max_decisions, tally.episodes / tally.max_episodes)
    return min(max(used, tally.clock), 1.0)


@compiled
def begin_episode(world: Record, states: np.ndarray, slot: int, tally: Record) -> None:
    """Make `states[slot]` the start of the next training game."""
    engine.reset(world, states, slot, tally.seed, TRAINING, tally.episodes_begun)
    tally.episodes_begun += 1


@compiled
def end_episode(tally: Record, state: Record) -> None:
    """Count a finished training game, and enter it in the learning curve."""
    # The small addition keeps episode 29 of 100 from falling into the stretch before.
    stretch = tally.curve[min(int(progress(tally) * CURVE_POINTS + 1e-9), CURVE_POINTS - 1)]
    tally.episodes += 1
    stretch.decisions = tally.decisions
    stretch.episodes += 1
    stretch.score += state.score
    stretch.ticks += state.tick
    stretch.max_score = max(stretch.max_score, state.score)
    if state.won:
        if stretch.wins == 0 or state.tick < stretch.best_win_ticks:
            stretch.best_win_ticks = state.tick
        stretch.wins += 1
        stretch.win_ticks += state.tick
