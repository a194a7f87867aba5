"""What every learner is, and the count of its work that they all keep the same way."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from paclab.agents.agent import Agent
from paclab.agents.budget import Budget
from paclab.agents.storage import Arrays, fill
from paclab.errors import PaclabError
from paclab.games import engine
from paclab.games.dice import LEARNER, TRAINING, seed_dice
from paclab.games.mixture import Mixture
from paclab.games.records import DICE, STATE, record
from paclab.games.setup import Setup
from paclab.games.validity import check_states
from paclab.jit import Record, compiled, inlined
from paclab.observations.feature_set import FeatureSet
from paclab.rewards.reward import Reward

CURVE_POINTS = 100
UNLIMITED = 2**62

STRETCH = record(  # the training games that ended within one hundredth of the budget
    decisions="i8",  # made since training began
    episodes="i8",
    score="f8",  # summed, as are `ticks` and `win_ticks`
    ticks="i8",
    wins="i8",
    win_ticks="i8",
    max_score="f8",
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


class Metrics(NamedTuple):
    """The training games, exploration and all, that ended in one hundredth of the budget."""

    progress: float
    decisions: int
    episodes: int
    """Like `decisions`, counted from the start of training."""
    games: int
    mean_score: float
    max_score: float
    mean_ticks: float
    win_rate: float | None
    mean_win_ticks: float | None
    best_win_ticks: int | None
    generation: int | None = None
    best_mean_score: float | None = None
    """Where a row is a generation: the mean score of its best member."""


class Diverged(PaclabError):
    """Learning has blown up. Nothing is saved from then on."""


class Learner(ABC):
    """Training in slices. The same slices from the same memory give the same agent."""

    takes: ClassVar[tuple[str, ...]] = ()
    """Which of the keywords "features", "reward" and "mixture" its constructor has, and "env" if
    its setup may be a Gymnasium environment. It is refused the others."""
    goal_settings: ClassVar[tuple[str, ...]] = ()
    """Settings that suit one game and goal only, and so are not inherited for another."""
    agent_class: type[Agent]
    """Set by `Agent.learner`."""
    jobs = 1
    """How many threads a slice may use. The agent must not depend on it."""

    def __init__(
        self,
        setup: Setup,
        settings: Any,
        budget: Budget,
        seed: int,
        start: Agent | None,
        *,
        features: FeatureSet | None = None,
        reward: Reward | None = None,
        mixture: Mixture | None = None,
    ) -> None:
        """`start`, if given, is a trained agent of the same kind to go on from."""
        self.setup = setup
        self.settings = settings
        self.features, self.mixture = features, mixture
        self.given_reward = reward
        """It replaces the reward that the settings describe."""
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
    def settings_for_budget(cls, budget: Budget, given: Mapping[str, Any]) -> dict[str, Any]:
        """Defaults that follow the length of a run and the settings `given`. None is inherited."""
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

    def new_agent(self, arrays: Arrays) -> Agent:
        return self.agent_class.make(self.settings, arrays, self.features)

    def calls_python(self, reward: Reward) -> bool:
        """Whether this reward or the features are plain Python, so that slices must be short."""
        return not (reward.thread_safe and (self.features is None or self.features.thread_safe))

    def memory(self) -> dict[str, np.ndarray]:
        """Every array that training changes, for a checkpoint. Subclasses add theirs."""
        return {"tally": self.tallies}

    def upgraded(self, version: int, stored: Arrays) -> Arrays:
        """The arrays of a checkpoint of this format version, as `memory` names them today."""
        if version > 1:
            return stored
        scores = {"tally.curve.score", "tally.curve.max_score"} & stored.keys()
        return {**stored, **{name: stored[name].astype(float) for name in scores}}

    def restore(self, stored: Arrays) -> None:
        """Take up a checkpoint. Subclasses check any stored index that compiled code trusts."""
        memory = self.memory()
        fill(stored, memory, may_grow=True)
        counts = ("decisions", "ticks", "episodes", "episodes_begun", "clock")
        limits = ("max_decisions", "max_episodes")
        if any(self.tally[n] < 0 for n in counts) or any(self.tally[n] < 1 for n in limits):
            raise PaclabError("its count of the work done is impossible")
        for array in memory.values():
            if array.dtype == STATE:
                self.check_states(array)

    def check_states(self, states: np.ndarray) -> None:
        """Refuse restored states that compiled code could not play on from."""
        if self.mixture is None:
            check_states(self.setup, states)
        else:
            self.mixture.check_states(states)

    def metrics(self) -> list[Metrics]:
        """The learning curve so far. A hundredth in which no game ended has no row."""
        curve = self.tally["curve"]
        episodes = np.cumsum(curve["episodes"]).tolist()
        can_be_won = self.setup.rules.can_be_won
        rows = []
        for point in np.flatnonzero(curve["episodes"]).tolist():
            stretch = dict(zip(curve.dtype.names, curve[point].item(), strict=True))
            games, wins, best = stretch["episodes"], stretch["wins"], stretch["max_score"]
            row = Metrics(
                progress=(point + 1) / CURVE_POINTS,
                decisions=stretch["decisions"],
                episodes=episodes[point],
                games=games,
                mean_score=stretch["score"] / games,
                max_score=int(best) if best.is_integer() else best,
                mean_ticks=stretch["ticks"] / games,
                win_rate=wins / games if can_be_won else None,
                mean_win_ticks=stretch["win_ticks"] / wins if wins else None,
                best_win_ticks=stretch["best_win_ticks"] if wins else None,
            )
            rows.append(row)
        return rows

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


@inlined
def end_episode(tally: Record, state: Record) -> None:
    """Count a finished training game, and enter it in the learning curve."""
    count_episode(tally, float(state.score), int(state.tick), state.won)


@compiled
def count_episode(tally: Record, score: float, ticks: int, won: bool) -> None:
    # The small addition keeps episode 29 of 100 from falling into the stretch before.
    stretch = tally.curve[min(int(progress(tally) * CURVE_POINTS + 1e-9), CURVE_POINTS - 1)]
    tally.episodes += 1
    stretch.decisions = tally.decisions
    stretch.max_score = max(stretch.max_score, score) if stretch.episodes else score
    stretch.episodes += 1
    stretch.score += score
    stretch.ticks += ticks
    if won:
        if stretch.wins == 0 or ticks < stretch.best_win_ticks:
            stretch.best_win_ticks = ticks
        stretch.wins += 1
        stretch.win_ticks += ticks
