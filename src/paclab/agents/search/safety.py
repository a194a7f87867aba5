"""How likely a move is to be fatal: the share of sampled futures that leave no way out."""

from typing import NamedTuple

import numpy as np

from paclab.games import engine
from paclab.games.board import MEMBER, REVERSE, onward_exits
from paclab.games.records import DICE, STATE
from paclab.jit import Record, compiled, inlined

TRIES_PER_MOVE = 12
"""A search that needs more tries than this for each move of the horizon has found no way out."""


class Lookout(NamedTuple):
    futures: int
    states: np.ndarray
    """The line in hand, one state a move, up to the horizon."""
    untried: np.ndarray
    """The directions still to try from each of them."""
    dice: np.ndarray
    """One DICE, so that each direction can be tried in the same futures."""


def new_lookout(futures: int, horizon: int) -> Lookout:
    states = np.zeros(horizon + 1, STATE)
    return Lookout(futures, states, np.zeros(len(states), np.int64), np.zeros(1, DICE))


@compiled
def risk(lookout: Lookout, world: Record, state: Record, action: int, bits: np.uint64) -> float:
    """The share of futures in which the action is fatal. The same `bits` give the same futures."""
    dice, fatal = lookout.dice[0], 0
    dice.bits = bits
    for _ in range(lookout.futures):
        engine.imagine(lookout.states, 0, state, dice)
        fatal += not _has_way_out(lookout, world, action)
    return fatal / max(lookout.futures, 1)


@inlined
def _has_way_out(lookout: Lookout, world: Record, first: int) -> bool:
    """Search depth-first for a line that is alive at the horizon."""
    states, untried = lookout.states, lookout.untried
    depth, untried[0] = 0, 1 << first
    for _ in range(TRIES_PER_MOVE * len(states)):
        while untried[depth] == 0:
            depth -= 1
            if depth < 0:
                return False
        action = _next_try(states[depth], untried[depth])
        untried[depth] &= ~(1 << action)
        states[depth + 1] = states[depth]
        future = states[depth + 1]
        engine.move(world, future, action)
        if future.deaths == states[0].deaths:
            depth += 1
            if depth == len(states) - 1 or future.over:
                return True
            untried[depth] = _worth_trying(world, states[depth - 1], future, depth)
    return False


@inlined
def _next_try(state: Record, untried: int) -> int:
    """Turning back comes last."""
    onward = untried & ~(1 << REVERSE[state.pacman.heading])
    return int(MEMBER[onward if onward else untried, 0])


@inlined
def _worth_trying(world: Record, before: Record, state: Record, depth: int) -> int:
    """Every way at first and after a power pill. Later, turning back would only repeat a line."""
    her = state.pacman
    if depth == 1 or state.power_pills_eaten > before.power_pills_eaten:
        return world.exits[her.node]
    return onward_exits(world, her.node, her.heading)
