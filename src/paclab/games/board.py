"""Questions about the maze and its pills, for the rules and for agents alike.

A set of directions is an integer with one bit for each.
"""

import numpy as np

from paclab.games.dice import below
from paclab.games.records import (
    NO_TILE,
    PILL_POINTS,
    PILL_WORDS,
    POWER_PILL_POINTS,
    UNREACHABLE,
    WON,
    WORD_BITS,
)
from paclab.jit import Record, compiled, inlined
from paclab.jit.bits import trailing_zeros
from paclab.mazes.directions import DIRECTIONS, NONE, OPPOSITE
from paclab.mazes.maze import MAX_TILES

_HALF_WORD = WORD_BITS // 2
_GONE_BIT = 30
"""Set in the rank of a tile without a pill, which puts it after all others."""

_MEMBERS = [[d for d in range(DIRECTIONS) if bits >> d & 1] for bits in range(1 << DIRECTIONS)]
SIZE = np.array([len(members) for members in _MEMBERS], np.int8)
"""How many directions a set holds."""
MEMBER = np.array([(members + [NONE] * DIRECTIONS)[:DIRECTIONS] for members in _MEMBERS], np.int8)
"""[set, n]: its nth direction."""
REVERSE = np.array(OPPOSITE, np.int8)
_ONWARD = np.array(
    [[bits & ~(1 << back) or bits for back in OPPOSITE] for bits in range(1 << DIRECTIONS)],
    np.int64,
)


@inlined
def holds(directions: int, direction: int) -> bool:
    return (directions >> direction) & 1 == 1


@inlined
def any_of(directions: int, dice: Record) -> int:
    """One of a set of directions, each as likely as the others."""
    return int(MEMBER[directions, below(dice, SIZE[directions])])


@inlined
def onward_exits(world: Record, node: int, heading: int) -> int:
    """The exits other than turning back; at a dead end, turning back."""
    # Unsigned indices spare the test for negative ones.
    return _ONWARD[world.exits[np.uint16(node)], np.uint8(heading)]


@inlined
def is_junction(world: Record, node: int) -> bool:
    return SIZE[world.exits[node]] > 2


@inlined
def distance(world: Record, origin: int, target: int) -> int:
    """Steps on a shortest path between two nodes of one maze, or UNREACHABLE."""
    return world.distances[np.uint32(world.distance_row[target] + origin)]


@inlined
def towards(world: Record, node: int, directions: int, target: int) -> int:
    """The first of these exits whose next node is nearest to the target."""
    best, least = NONE, UNREACHABLE + 1
    for n in range(SIZE[directions]):
        direction = MEMBER[directions, n]
        steps = distance(world, world.links[node, direction], target)
        if steps < least:
            best, least = direction, steps
    return best


@inlined
def away_from(world: Record, node: int, directions: int, target: int) -> int:
    """The first of these exits whose next node is farthest from the target."""
    best, most = NONE, -1
    for n in range(SIZE[directions]):
        direction = MEMBER[directions, n]
        steps = distance(world, world.links[node, direction], target)
        if steps > most:
            best, most = direction, steps
    return best


@inlined
def has_pill(world: Record, state: Record, node: int) -> bool:
    """Whether a pill or a power pill still lies on the node."""
    tile = world.tile[node]
    return tile != NO_TILE and state.pills[tile // WORD_BITS] & _bit(tile) != 0


@inlined
def eat(world: Record, state: Record, node: int) -> int:
    """Take whatever lies on the node. Returns its points, which the caller scores."""
    if not has_pill(world, state, node):
        return 0
    tile = world.tile[node]
    state.pills[tile // WORD_BITS] ^= _bit(tile)
    if world.power_site[node]:
        state.power_pills_left -= 1
        state.power_pills_eaten += 1
        return POWER_PILL_POINTS
    state.pills_left -= 1
    state.pills_eaten += 1
    return PILL_POINTS


@inlined
def team_number(world: Record, state: Record) -> int:
    """The team that moves this state's ghosts."""
    if state.team.model:
        return state.team.model
    return world.stand_in if state.team.imagined else world.team


@inlined
def end_game(state: Record, ending: int) -> None:
    """The first cause counts, if there are several on one tick."""
    if not state.over:
        state.over, state.ending, state.won = True, ending, ending == WON


@inlined
def is_cleared(state: Record) -> bool:
    return state.pills_left + state.power_pills_left == 0


@compiled
def refill(world: Record, state: Record) -> None:
    """Lay out all the pills of the state's maze."""
    maze = world.mazes[state.maze]
    for word in range(PILL_WORDS):
        state.pills[word] = maze.pills[word]
    state.pills_left = maze.pill_count
    state.power_pills_left = maze.power_pill_count


@compiled
def nearest_pill(world: Record, state: Record, node: int) -> int:
    """The node of the nearest pill or power pill, or `node` itself if none is left.

    On a tie pills come before power pills, and then the first in reading order.
    """
    first_node = world.mazes[state.maze].first_node
    # Corridors are two-way, so one row of the table serves.
    row, least = world.distance_row[node] + first_node, np.int32(1 << _GONE_BIT)
    for word in range(PILL_WORDS):
        bits = state.pills[word]
        if bits:
            # With no branch, and kept to 32 bits, a word's tiles are ranked in vector registers.
            low, high = np.uint32(bits), np.uint32(bits >> np.uint64(_HALF_WORD))
            for bit in range(WORD_BITS):
                tile = word * WORD_BITS + bit
                steps = world.distances[np.uint64(row + tile)]
                power = world.power_site[np.uint64(first_node + tile)]
                half = low if bit < _HALF_WORD else high
                gone = np.uint32(~half) >> np.uint32(bit & _HALF_WORD - 1) & 1
                rank = np.int32((2 * steps + power) * MAX_TILES + tile)
                rank = np.int32(rank | gone << _GONE_BIT)
                least = np.int32(rank if rank < least else least)
    return first_node + least % MAX_TILES if least < 2 * UNREACHABLE * MAX_TILES else node


@inlined
def lowest_bit(bits: np.uint64) -> int:
    """The position of the lowest bit that is set."""
    return trailing_zeros(bits)


@inlined
def without_lowest_bit(bits: np.uint64) -> np.uint64:
    return bits & (bits - np.uint64(1))


@inlined
def _bit(tile: int) -> np.uint64:
    return np.uint64(1) << np.uint64(tile % WORD_BITS)
