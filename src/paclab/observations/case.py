"""`case`, what the thesis's bot sees: how far five kinds of thing are in each direction, in bins.

A case is 20 small integers, group by group, each group in the order up, right, down, left. Bins
count from 1, the nearest; NOTHING stands for a wall and for no such thing alike.
"""

import functools
from typing import Literal, NamedTuple

import numpy as np

from paclab.games.board import MEMBER, SIZE, holds, is_junction
from paclab.games.records import NO_TILE, WALL, WORD_BITS
from paclab.games.setup import Setup
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS

NAME = "case/1"
GROUPS = ("pills", "ghosts", "power_pills", "edible_ghosts", "junctions")
CASE_SIZE = len(GROUPS) * DIRECTIONS
PILLS, GHOSTS, POWER_PILLS, EDIBLE_GHOSTS, JUNCTIONS = range(0, CASE_SIZE, DIRECTIONS)
"""Where each group starts in a case."""

NOTHING, VERY_CLOSE, CLOSE = -1, 1, 2
THESIS_BINS = (4, 49, 225)
"""The distances at which close, medium and far begin."""
TABLES_KEPT = 4

Measure = Literal["rank", "steps"]
"""`rank` is a node's place in a breadth-first search, which is what the thesis's code bins."""


class CaseTables(NamedTuple):
    """Binned distances from every node, setting off in each direction and never crossing it."""

    row: np.ndarray
    """[node, direction]: its row in `bins` and `rings`, or WALL."""
    bins: np.ndarray
    """[row, node within the maze]."""
    rings: np.ndarray
    """[row, bin - 1, word]: the tiles in each bin, as bits like those of the state's pills."""
    junctions: np.ndarray
    """[node, direction]: the bin of the junction straight ahead."""
    power_sites: np.ndarray
    """[maze, word]: the bits of the power pills."""


@functools.lru_cache(TABLES_KEPT)
def case_tables(
    setup: Setup, bins: tuple[int, ...] = THESIS_BINS, measure: Measure = "rank"
) -> CaseTables:
    """`bins` are rising distances. The tables never change, so all games can share them."""
    world = setup.worlds[0]
    mazes = world["mazes"][: world["maze_count"]]
    is_open = world["links"][: mazes["lair"][-1] + 1] != WALL
    rows, width = np.count_nonzero(is_open), int(mazes["node_count"].max()) + 1
    words = -(-int(mazes["tile_count"].max()) // WORD_BITS)
    power_sites = np.zeros((len(mazes), words * WORD_BITS), bool)
    for sites, maze in zip(power_sites, mazes, strict=True):
        sites[maze["power_pills"][: maze["power_pill_count"]] - maze["first_node"]] = True
    tables = CaseTables(
        row=np.where(is_open, np.cumsum(is_open).reshape(is_open.shape) - 1, WALL).astype(np.int32),
        bins=np.full((rows, width), NOTHING, np.int8),
        rings=np.zeros((rows, len(bins) + 1, words), np.uint64),
        junctions=np.full(is_open.shape, NOTHING, np.int8),
        power_sites=np.packbits(power_sites, axis=1, bitorder="little").view("<u8"),
    )
    # A speedrun node is a whole tile, so it counts for four; the neighbour is 1 in both games.
    lengths = np.arange(-1, width) * world["node_length"] + 1
    bin_of = (np.digitize(lengths, bins) + VERY_CLOSE).astype(np.int8)
    queue = np.zeros((width, 2), np.int32)
    for maze in range(len(mazes)):
        _fill(tables, setup.worlds, maze, bin_of, measure == "rank", queue)
    return tables


@inlined
def observe_case(tables: CaseTables, world: Record, state: Record, case: np.ndarray) -> None:
    """Write the state's case into `case`, an int8 array of at least CASE_SIZE."""
    her, first_node = state.pacman.node, world.mazes[state.maze].first_node
    for n in range(JUNCTIONS):
        case[n] = NOTHING
    for direction in range(DIRECTIONS):
        case[JUNCTIONS + direction] = tables.junctions[her, direction]
    for n in range(SIZE[world.exits[her]]):
        direction = MEMBER[world.exits[her], n]
        row = tables.row[her, direction]
        case[PILLS + direction], case[POWER_PILLS + direction] = _pill_bins(tables, state, row)
        for number in range(world.ghost_count):
            ghost = state.ghosts[number]
            at = (EDIBLE_GHOSTS if ghost.edible else GHOSTS) + direction
            # As an unsigned byte, NOTHING is farther than any bin.
            case[at] = min(np.uint8(case[at]), np.uint8(tables.bins[row, ghost.node - first_node]))
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        if ghost.node == her:
            for direction in range(DIRECTIONS):
                case[(EDIBLE_GHOSTS if ghost.edible else GHOSTS) + direction] = VERY_CLOSE


@inlined
def _pill_bins(tables: CaseTables, state: Record, row: int) -> tuple[int, int]:
    """The bins of the nearest pill and of the nearest power pill."""
    pill = power_pill = NOTHING
    for ring in range(tables.rings.shape[1] - 1, -1, -1):
        pills = power_pills = np.uint64(0)
        for word in range(tables.rings.shape[2]):
            bits = tables.rings[row, ring, word] & state.pills[word]
            pills |= bits & ~tables.power_sites[state.maze, word]
            power_pills |= bits & tables.power_sites[state.maze, word]
        pill = VERY_CLOSE + ring if pills else pill
        power_pill = VERY_CLOSE + ring if power_pills else power_pill
    return pill, power_pill


@compiled
def _fill(
    tables: CaseTables,
    worlds: np.ndarray,
    maze: int,
    bin_of: np.ndarray,
    by_rank: bool,
    queue: np.ndarray,
) -> None:
    world = worlds[0]
    first_node = world.mazes[maze].first_node
    for node in range(first_node, world.mazes[maze].lair):
        for direction in range(DIRECTIONS):
            if holds(world.exits[node], direction):
                _fill_row(tables, world, first_node, node, direction, bin_of, by_rank, queue)
                steps = _steps_to_junction(world, node, direction)
                tables.junctions[node, direction] = bin_of[steps] if steps else NOTHING


@inlined
def _fill_row(
    tables: CaseTables,
    world: Record,
    first_node: int,
    origin: int,
    direction: int,
    bin_of: np.ndarray,
    by_rank: bool,
    queue: np.ndarray,
) -> None:
    """Search breadth-first from the neighbour. `queue` holds (node, steps)."""
    row = tables.row[origin, direction]
    bins = tables.bins[row]
    queue[0, 0], queue[0, 1], head, tail = origin, 0, 0, 1
    bins[origin - first_node] = VERY_CLOSE
    while head < tail:
        node, steps = queue[head, 0], queue[head, 1]
        tile = world.tile[node]
        if tile != NO_TILE:
            ring, bit = bins[node - first_node] - VERY_CLOSE, np.uint64(tile % WORD_BITS)
            tables.rings[row, ring, tile // WORD_BITS] |= np.uint64(1) << bit
        exits = world.exits[node] if head else 1 << direction
        head += 1
        for n in range(SIZE[exits]):
            following = world.links[node, MEMBER[exits, n]]
            if bins[following - first_node] == NOTHING:
                bins[following - first_node] = bin_of[tail if by_rank else steps + 1]
                queue[tail, 0], queue[tail, 1] = following, steps + 1
                tail += 1


@inlined
def _steps_to_junction(world: Record, origin: int, direction: int) -> int:
    """In a straight line; 0 if the corridor bends, ends or comes round first."""
    node, steps = world.links[origin, direction], 1
    while node != WALL and not is_junction(world, node):
        if node == origin:
            return 0
        node, steps = world.links[node, direction], steps + 1
    return 0 if node == WALL else steps
