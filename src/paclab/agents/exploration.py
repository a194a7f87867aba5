"""How a learner strays from its best action: the three rules, for every learner.

`options` is a set of directions, or ALL_ACTIONS.
"""

import math
from typing import Annotated, Literal, NamedTuple, get_args

import numpy as np
from pydantic import Field

from paclab.games.board import MEMBER, SIZE, any_of
from paclab.games.dice import below, uniform
from paclab.jit import Record, compiled, inlined
from paclab.settings import Settings

Rule = Literal["epsilon-greedy", "epsilon-soft", "softmax"]
EPSILON_GREEDY, EPSILON_SOFT, SOFTMAX = range(3)

ALL_ACTIONS = -1
"""As `options`: every action that has a value, however many there are."""

Share = Annotated[float, Field(ge=0, le=1)]


class Exploration(NamedTuple):
    """The settings below, for compiled code."""

    rule: int
    epsilon_start: float
    epsilon_end: float
    epsilon_hold: float
    epsilon_settle: float
    temperature: float


class ExplorationSettings(Settings):
    exploration: Rule = "epsilon-greedy"
    """With chance epsilon, `epsilon-greedy` takes any open direction and `epsilon-soft` any but
    the best. `softmax` weighs each by exp(value / (epsilon x temperature))."""
    epsilon_start: Share = 1.0
    """Epsilon at the start of training."""
    epsilon_end: Share = 0.0
    """Epsilon at the end of training."""
    epsilon_hold: Share = 0.0
    """Share of the budget after which epsilon starts to fall, in a straight line."""
    epsilon_settle: Share = 1.0
    """Share of the budget at which epsilon has fallen all the way."""
    temperature: float = Field(100.0, gt=0, le=1e9)
    """For `softmax`: the temperature at epsilon 1, in units of reward."""

    def explorer(self) -> Exploration:
        return Exploration(
            get_args(Rule).index(self.exploration),
            self.epsilon_start,
            self.epsilon_end,
            self.epsilon_hold,
            self.epsilon_settle,
            self.temperature,
        )


@inlined
def epsilon_at(exploration: Exploration, progress: float) -> float:
    """Epsilon when this share of the budget is used."""
    start, end = exploration.epsilon_start, exploration.epsilon_end
    if progress >= exploration.epsilon_settle:
        return end
    if progress <= exploration.epsilon_hold:
        return start
    span = exploration.epsilon_settle - exploration.epsilon_hold
    return start + (end - start) * (progress - exploration.epsilon_hold) / span


@inlined
def option_count(options: int, values: np.ndarray) -> int:
    return len(values) if options == ALL_ACTIONS else int(SIZE[options])


@inlined
def nth_option(options: int, n: int) -> int:
    return n if options == ALL_ACTIONS else int(MEMBER[options, n])


@inlined
def greedy(values: np.ndarray, options: int) -> int:
    """The option with the highest value; on a tie, the first."""
    best = nth_option(options, 0)
    for n in range(1, option_count(options, values)):
        if values[nth_option(options, n)] > values[best]:
            best = nth_option(options, n)
    return best


@compiled
def explore(
    exploration: Exploration, epsilon: float, values: np.ndarray, options: int, dice: Record
) -> int:
    """The direction to try, among a set of options."""
    return stray(exploration, epsilon, values, greedy(values, options), options, dice)


@inlined
def stray(
    exploration: Exploration,
    epsilon: float,
    values: np.ndarray,
    best: int,
    options: int,
    dice: Record,
) -> int:
    """As `explore`, given the best direction, which need not be among the options to stray to."""
    takes_all = options == ALL_ACTIONS
    others = len(values) - 1 if takes_all else options & ~(1 << best)  # their count, or their set
    if epsilon == 0 or not others:
        return best
    if exploration.rule == SOFTMAX:
        weighed = ALL_ACTIONS if takes_all else options | 1 << best
        return _softmax(values, weighed, best, epsilon * exploration.temperature, dice)
    if uniform(dice) >= epsilon:
        return best
    spares_best = exploration.rule == EPSILON_SOFT
    if takes_all:
        return (best + 1 + below(dice, len(values) - spares_best)) % len(values)
    return any_of(others if spares_best else options, dice)


@inlined
def _softmax(values: np.ndarray, options: int, best: int, temperature: float, dice: Record) -> int:
    # Each option in turn replaces the choice so far with its share of the weight so far.
    chosen, total = best, 0.0
    for n in range(option_count(options, values)):
        weight = math.exp((values[nth_option(options, n)] - values[best]) / temperature)
        total += weight
        if uniform(dice) * total < weight:
            chosen = nth_option(options, n)
    return chosen
