"""Clearing a maze without ghosts, never slower than by always going to the nearest pill.

Each direction is tried, with that rule playing on to the end, and the soonest end is chosen. The
rule's own direction is among those tried and wins a tie, so each move brings the end that is in
sight at least a move nearer: this is one step of policy iteration.
"""

from typing import NamedTuple

import numpy as np

from paclab.agents.brain import policy
from paclab.games import engine
from paclab.games.board import MEMBER, SIZE, nearest_pill, towards
from paclab.games.records import STATE, record
from paclab.jit import Record, compiled, inlined
from paclab.jit.pointers import stack_record

_new_future = stack_record(record(states=(STATE, (1,))))


class ClearingBrain(NamedTuple):
    """It needs no tables, and remembers nothing."""


@inlined
def to_nearest_pill(world: Record, state: Record) -> int:
    node = state.pacman.node
    return towards(world, node, world.exits[node], nearest_pill(world, state, node))


@policy(ClearingBrain)
def _quickest_way(brain: ClearingBrain, world: Record, state: Record, mind: Record) -> int:
    futures, exits, dice = _new_future().states, world.exits[state.pacman.node], mind.dice
    best = usual = to_nearest_pill(world, state)
    least = _cost(world, state, usual, futures, dice)
    for n in range(SIZE[exits]):
        if MEMBER[exits, n] != usual:
            cost = _cost(world, state, MEMBER[exits, n], futures, dice)
            if cost < least:
                best, least = MEMBER[exits, n], cost
    return best


@compiled
def _cost(
    world: Record, state: Record, action: int, futures: np.ndarray, dice: Record
) -> tuple[int, int]:
    """The tick on which the level ends and, for when the clock ends it, the points not made."""
    engine.imagine(futures, 0, state, dice)
    future = futures[0]
    engine.move(world, future, action)
    while not future.over and future.level == state.level:
        engine.move(world, future, to_nearest_pill(world, future))
    is_lost = world.can_be_won and not future.won
    return (world.tick_limit + 1 if is_lost else future.tick), -future.score
