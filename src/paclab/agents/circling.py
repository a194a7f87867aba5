"""A guard for bots that choose by values: none of them may go round in circles for ever.

A *direct* move is one along a shortest path to a nearest pill. Where there are ghosts, waiting can
be wise, so direct moves only gain an ever growing bonus once nothing has been eaten for long. Where
there are none, a level allows a few detours, and after those only direct moves.
"""

from typing import NamedTuple

import numpy as np

from paclab.games.board import MEMBER, SIZE, distance, holds, nearest_pill
from paclab.games.records import record
from paclab.jit import Record, compiled, inlined

DETOURS = 16
"""The moves that need not be direct, in a level without ghosts."""

IDLENESS = record(
    events="i8",  # how much had happened when the count began
    moves="i8",
)


class Guard(NamedTuple):
    patience: int
    """Moves without a meal before the bonus starts. 0 turns the guard off."""
    urge: float
    """What each further move adds to the bonus, in the bot's own units of value."""
    idleness: np.ndarray
    """One IDLENESS."""


def new_guard(patience: int, urge: float) -> Guard:
    """For one game at a time."""
    return Guard(patience, float(urge), np.zeros(1, IDLENESS))


@compiled
def guarded(
    guard: Guard, world: Record, state: Record, is_new_game: bool, values: np.ndarray, best: int
) -> int:
    """The direction to take, given the `best` by the values of the open ones. Ask once a move."""
    if guard.patience == 0:
        return best
    idleness, events = guard.idleness[0], int(state.level)
    if world.ghost_count:
        events += state.pills_eaten + state.power_pills_eaten + state.ghosts_eaten + state.deaths
    if is_new_game or events != idleness.events:
        idleness.events, idleness.moves = events, 0
    idleness.moves += 1
    if world.ghost_count and idleness.moves <= guard.patience:
        return best
    direct = _direct_moves(world, state)
    if not direct or holds(direct, best):
        idleness.moves -= world.ghost_count == 0
        return best
    other = MEMBER[direct, 0]
    for n in range(1, SIZE[direct]):
        if values[MEMBER[direct, n]] > values[other]:
            other = MEMBER[direct, n]
    if world.ghost_count:
        insists = not values[best] - values[other] > guard.urge * (idleness.moves - guard.patience)
    else:
        insists = idleness.moves > DETOURS
    return int(other) if insists else best


@inlined
def _direct_moves(world: Record, state: Record) -> int:
    her, direct = state.pacman.node, 0
    exits, nearest = world.exits[her], distance(world, her, nearest_pill(world, state, her))
    for n in range(SIZE[exits]):
        following = world.links[her, MEMBER[exits, n]]
        if distance(world, following, nearest_pill(world, state, following)) < nearest:
            direct |= 1 << MEMBER[exits, n]
    return direct
