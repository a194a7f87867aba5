"""Random numbers that are the same on every platform: SplitMix64, in a record of eight bytes."""

import numpy as np

from paclab.jit import Record, inlined

MAX_SEED = 2**63 - 1

EVALUATION, TRAINING, SELECTION, LEARNER = range(4)
"""Streams: one seed gives unrelated games in each. `LEARNER` is for a learner's own draws."""
AGENT = 16
"""Added to a stream, it gives the draws of the agent that plays those games."""
GHOSTS = 32
"""Added to a stream: the draws of a ghost team that is no part of the rules."""
FUTURES = 64
"""The stream of `Game.simulate`."""
MIXTURE = 48
"""Added to a stream: the draw of each game's setup from a mixture."""

_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)


@inlined
def seed_dice(dice: Record, seed: int, stream: int, index: int) -> None:
    """Set the dice to a state that depends on these three numbers alone."""
    dice.bits = np.uint64(seed)
    dice.bits = roll(dice) ^ np.uint64(stream)
    dice.bits = roll(dice) ^ np.uint64(index)
    dice.bits = roll(dice)


@inlined
def roll(dice: Record) -> np.uint64:
    """64 random bits."""
    dice.bits += _GOLDEN_GAMMA
    bits = dice.bits
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MULTIPLIER
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MULTIPLIER
    return bits ^ (bits >> np.uint64(31))


@inlined
def below(dice: Record, count: int) -> int:
    """A whole number from 0 to `count` - 1."""
    return (int(np.int64(roll(dice) >> np.uint64(33))) * count) >> 31


@inlined
def uniform(dice: Record) -> float:
    """A number from 0 up to, but not including, 1."""
    return int(np.int64(roll(dice) >> np.uint64(11))) * 2.0**-53
