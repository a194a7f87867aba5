"""The maze as the speedrun paper sees it: junctions, and the shortest paths between them."""

import functools
from typing import NamedTuple

import numpy as np

from paclab.games.board import distance, is_junction, towards
from paclab.games.records import SPEEDRUN, UNREACHABLE, WALL
from paclab.games.setup import Setup
from paclab.games.speedrun import tables
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS

SETUPS_KEPT = 4
UNKNOWN = -1


class JunctionTables(NamedTuple):
    passed: np.ndarray
    """Laid out as the world's `distances`. See `junctions_passed`."""
    following: np.ndarray
    """[node, direction]: the next junction whose shortest path starts that way, or WALL."""
    nearest: np.ndarray
    """[node]: itself if it is a junction or there is none, else its nearest next junction."""
    tiles_by_distance: np.ndarray
    """[maze, tile, rank]: the maze's tiles, from the nearest to the farthest."""
    longest: np.ndarray
    """[maze]: the steps of its longest shortest path."""
    totals: np.ndarray
    """[maze]: the junctions on its corridors."""


@functools.lru_cache(SETUPS_KEPT)
def junctions_of(setup: Setup) -> JunctionTables:
    world = setup.worlds[0]
    mazes = world["mazes"][: world["maze_count"]]
    nodes, most_tiles = int(mazes["lair"][-1]) + 1, int(mazes["tile_count"].max())
    junctions = JunctionTables(
        passed=np.full(int(world["distance_row"][nodes - 1]) + nodes, UNKNOWN, np.int16),
        following=np.full((nodes, DIRECTIONS), WALL, np.int16),
        nearest=np.arange(nodes, dtype=np.int16),
        tiles_by_distance=np.zeros((len(mazes), most_tiles, most_tiles), np.int16),
        longest=np.zeros(len(mazes), np.int64),
        totals=np.zeros(len(mazes), np.int64),
    )
    for number, maze in enumerate(mazes):
        first, tiles, size = maze["first_node"], maze["tile_count"], maze["node_count"] + 1
        distances = world["distances"][world["distance_row"][first] + first :][: size * size]
        from_tiles = distances.reshape(size, size)[:tiles, :tiles].T
        junctions.tiles_by_distance[number, :tiles, :tiles] = from_tiles.argsort(kind="stable")
        junctions.longest[number] = from_tiles.max(initial=1, where=from_tiles < UNREACHABLE)
        _fill_maze(setup.worlds, junctions, number)
    return junctions


@inlined
def first_step(world: Record, origin: int, target: int) -> int:
    """The first exit, in the game's own order of directions, that starts a shortest path."""
    if world.game == SPEEDRUN:
        return tables.first_step(world, origin, target)
    return towards(world, origin, world.exits[origin], target)


@inlined
def junctions_passed(junctions: JunctionTables, world: Record, origin: int, target: int) -> int:
    """Junctions on the path of first steps, counting the target but not the origin."""
    return junctions.passed[np.uint32(world.distance_row[target] + origin)]


@compiled
def _fill_maze(worlds: np.ndarray, junctions: JunctionTables, number: int) -> None:
    world = worlds[0]
    maze = world.mazes[number]
    # Reading order, in which the first of two equally near junctions wins.
    for target in range(maze.first_node, maze.lair):
        if is_junction(world, target) and target < maze.first_node + maze.corridor_count:
            junctions.totals[number] += 1
        for origin in range(maze.first_node, maze.lair):
            passed = _count_path(world, junctions.passed, origin, target)
            if passed == 1 and is_junction(world, target):
                _note_next_junction(world, junctions, origin, target)


@inlined
def _count_path(world: Record, passed: np.ndarray, origin: int, target: int) -> int:
    """Walk to a node whose count is known, then again to note the counts on the way."""
    row = world.distance_row[target]
    if origin == target or distance(world, origin, target) == UNREACHABLE:
        passed[row + origin] = 0
    node, count = origin, 0
    while node != target and passed[row + node] == UNKNOWN:
        node = world.links[node, first_step(world, node, target)]
        count += is_junction(world, node)
    known, node = node, origin
    count += 0 if known == target else passed[row + known]
    while node != known:
        passed[row + node] = count
        node = world.links[node, first_step(world, node, target)]
        count -= is_junction(world, node)
    return passed[row + origin]


@inlined
def _note_next_junction(world: Record, junctions: JunctionTables, node: int, junction: int) -> None:
    junctions.following[node, first_step(world, node, junction)] = junction
    so_far = junctions.nearest[node]
    if not is_junction(world, node) and (
        so_far == node or distance(world, node, junction) < distance(world, node, so_far)
    ):
        junctions.nearest[node] = junction
