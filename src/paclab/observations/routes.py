"""Distances for actors that do not turn back. Built only for the agents that use them.

All lengths are in quarter tiles, in every game.
"""

import functools
from typing import NamedTuple

import numpy as np

from paclab.games.board import MEMBER, REVERSE, SIZE, distance, holds, is_junction, onward_exits
from paclab.games.records import NO_TILE, WALL
from paclab.games.setup import Setup
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS, NONE

FAR = 4095
"""The length of a route that does not exist."""
ROW_MULTIPLE = 16  # rows are padded to whole processor vectors
SETUPS_KEPT = 4


class Routes(NamedTuple):
    next_tile: np.ndarray
    """[node, direction]: the node of the first tile that way, or WALL."""
    gap: np.ndarray
    """[node, direction]: how far that tile is."""
    next_junction: np.ndarray
    """[node, direction]: where the corridor that way ends: a junction or a dead end."""
    row: np.ndarray
    """[node]: a tile's row in `onward`."""
    onward: np.ndarray
    """[row, heading, tile]: the shortest route that never reverses but at a dead end. Under the
    heading NONE it may start in any direction."""


@functools.lru_cache(SETUPS_KEPT)
def routes_of(setup: Setup) -> Routes:
    world = setup.worlds[0]
    mazes = world["mazes"][: world["maze_count"]]
    nodes = int(mazes["lair"][-1]) + 1
    width = -(-int(mazes["tile_count"].max()) // ROW_MULTIPLE) * ROW_MULTIPLE
    is_tile = world["tile"][:nodes] != NO_TILE
    routes = Routes(
        next_tile=np.full((nodes, DIRECTIONS), WALL, np.int16),
        gap=np.zeros((nodes, DIRECTIONS), np.int16),
        next_junction=np.full((nodes, DIRECTIONS), WALL, np.int16),
        row=np.maximum(np.cumsum(is_tile) - 1, 0).astype(np.int16),
        onward=np.full((np.count_nonzero(is_tile), DIRECTIONS + 1, width), FAR, np.int16),
    )
    _fill_corridors(world, routes)
    lengths = np.zeros((width, DIRECTIONS), np.int16)
    queue = np.zeros(2 * lengths.size, np.int32)
    for node in np.flatnonzero(is_tile).tolist():
        _fill_onward(setup.worlds, routes, node, lengths, queue)
    return routes


@inlined
def plain_length(world: Record, origin: int, target: int) -> int:
    """The length of a shortest path, whichever way it starts."""
    return min(distance(world, origin, target) * world.node_length, FAR)


@compiled
def _fill_corridors(world: Record, routes: Routes) -> None:
    for node in range(len(routes.next_tile)):
        for direction in range(DIRECTIONS):
            if not holds(world.exits[node], direction):
                continue
            at, gap = world.links[node, direction], world.node_length
            while world.tile[at] == NO_TILE:
                at, gap = world.links[at, direction], gap + world.node_length
            routes.next_tile[node, direction], routes.gap[node, direction] = at, gap

            heading = direction
            for _ in range(len(routes.next_tile)):  # a ring has no junction at all
                ahead = world.exits[at] & ~(1 << REVERSE[heading])
                if is_junction(world, at) or SIZE[ahead] != 1:
                    break
                heading = MEMBER[ahead, 0]
                at = world.links[at, heading]
            if world.tile[at] == NO_TILE:
                at = routes.next_tile[node, direction]
            routes.next_junction[node, direction] = at


@compiled
def _fill_onward(
    worlds: np.ndarray, routes: Routes, origin: int, lengths: np.ndarray, queue: np.ndarray
) -> None:
    """Fill in one tile's rows, by a search over (tile, heading) that revisits what it improves."""
    world, rows = worlds[0], routes.onward[routes.row[origin]]
    first_node = origin - world.tile[origin]
    for first_heading in range(DIRECTIONS):
        for tile in range(len(lengths)):
            for heading in range(DIRECTIONS):
                lengths[tile, heading] = FAR
        lengths[origin - first_node, first_heading] = 0
        queue[0], head, tail = (origin - first_node) * DIRECTIONS + first_heading, 0, 1
        while head < tail:
            tile, heading = divmod(queue[head % len(queue)], DIRECTIONS)
            head += 1
            length = lengths[tile, heading]
            rows[first_heading, tile] = min(rows[first_heading, tile], length)
            rows[NONE, tile] = min(rows[NONE, tile], length)
            options = onward_exits(world, first_node + tile, heading)
            for n in range(SIZE[options]):
                way = MEMBER[options, n]
                following = routes.next_tile[first_node + tile, way] - first_node
                longer = length + routes.gap[first_node + tile, way]
                if longer < lengths[following, way]:
                    lengths[following, way] = longer
                    queue[tail % len(queue)] = following * DIRECTIONS + way
                    tail += 1
