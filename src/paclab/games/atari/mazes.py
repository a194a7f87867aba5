"""The cartridge's mazes as paclab's, and the tables that take pixels to their nodes.

A cell is a tile. The cartridge's cells are taller than wide, but take about as long to cross.
"""

import functools
from collections.abc import Sequence

import numpy as np

from paclab.games.atari import grid
from paclab.games.atari.ghosts import CORNERS, TARGET_X, TARGET_Y
from paclab.games.atari.memory import ADDRESSES, GHOSTS, ROWS
from paclab.games.board import SIZE
from paclab.games.records import WORD_BITS, record
from paclab.jit import Record
from paclab.jit.pointers import record_at
from paclab.mazes.directions import DIRECTIONS, DX, DY
from paclab.mazes.graph import Graph
from paclab.mazes.maze import TILE, Maze, Point

NAMES = tuple(f"atari-{number + 1}" for number in range(grid.MAZES))
TILE_ROWS = ROWS + 2  # with the outer walls
TILE_WORDS = 3
"""Of the state's pill bits: enough for any of these mazes."""

LOOK_ACROSS, LOOK_DOWN = 5, 6
"""Pixels before a tile from which she counts as on it. An action may be read two frames late, and
she may go four pixels in a tick, so a turn must be asked for this early."""

TABLES = record(
    frame_skip="i4",
    sticky_chance="f8",
    nodes=("i2", (grid.MAZES, TILE_ROWS * TILE, grid.COLUMNS * TILE)),  # the nearest to a point
    corners=("i2", (grid.MAZES, CORNERS)),
    # Where the RAM says whether a tile's pill is there.
    pill_addresses=("u1", (grid.MAZES, TILE_WORDS * WORD_BITS)),
    pill_bits=("u1", (grid.MAZES, TILE_WORDS * WORD_BITS)),
)
tables_at = record_at(TABLES)

_PIXELS = np.arange(256)
_WRAP_X = grid.COLUMN_X[0] + grid.WIDTH
_UNWRAPPED = np.where(_PIXELS >= _WRAP_X, _PIXELS - grid.WIDTH, _PIXELS)
_TILE_X, _TILE_Y = np.append(grid.COLUMN_X, _WRAP_X), grid.ROW_Y
_LAST_X = (grid.COLUMNS - 1) * TILE
# A tunnel is a single step from the last column to the first.
_QUARTERS_X = np.append(TILE * np.arange(grid.COLUMNS), _LAST_X + 1)
_QUARTERS_Y = TILE * np.arange(1, ROWS + 1)

EXACT_X = np.interp(_UNWRAPPED, _TILE_X, _QUARTERS_X)
EXACT_Y = np.interp(_PIXELS, _TILE_Y, _QUARTERS_Y)
"""[pixel]: in quarter tiles."""


def _pixels_to_tile(pixels: np.ndarray, tiles: np.ndarray, sign: int) -> np.ndarray:
    gaps = sign * (tiles - pixels[:, None])
    return np.where(gaps >= 0, gaps, grid.WIDTH).min(axis=1)


TO_TILE = np.array(
    [
        _pixels_to_tile(_UNWRAPPED, _TILE_X, dx) if dx else _pixels_to_tile(_PIXELS, _TILE_Y, dy)
        for dx, dy in zip(DX[:DIRECTIONS], DY, strict=False)
    ],
    np.uint8,
)
"""[heading, the coordinate that it changes]: pixels to the next tile; 0 on one."""


def points_ahead(exact: np.ndarray, signs: Sequence[int], look: int) -> np.ndarray:
    """[heading, pixel]: the next quarter tile that way, or the next tile if it is so near."""
    table = np.zeros((DIRECTIONS, len(exact)), np.uint8)
    for heading, sign in enumerate(signs[:DIRECTIONS]):
        unit = np.where(TO_TILE[heading] <= look, TILE, 1)
        table[heading] = sign * unit * np.ceil(sign * exact / unit) if sign else exact.round()
    return np.where(table > _LAST_X, 0, table)


GHOST_X, GHOST_Y = points_ahead(EXACT_X, DX, 0), points_ahead(EXACT_Y, DY, 0)
PLAYER_X, PLAYER_Y = points_ahead(EXACT_X, DX, LOOK_ACROSS), points_ahead(EXACT_Y, DY, LOOK_DOWN)


def _point(x: int, y: int) -> Point:
    return round(EXACT_X[x]), round(EXACT_Y[y])


def _tile(row: int, column: int) -> Point:
    return column % grid.COLUMNS * TILE, (row + 1) * TILE


@functools.cache
def cartridge_maze(name: str) -> Maze:
    number = NAMES.index(name)

    def tiles_with(character: str) -> list[Point]:
        return [_tile(*cell) for cell in np.argwhere(grid.CELLS[number] == character).tolist()]

    exits = grid.EXITS[number]
    links = {
        _tile(row, column): {
            way: _tile(row + DY[way], column + DX[way])
            for way in range(DIRECTIONS)
            if exits[row, column] >> way & 1
        }
        for row, column in np.argwhere(SIZE[exits]).tolist()
    }
    return Maze(
        name=name,
        columns=grid.COLUMNS,
        rows=TILE_ROWS,
        links=links,
        pills=frozenset(tiles_with(grid.PELLET)),
        power_pills=tuple(tiles_with(grid.POWER_PILL)),
        start=_point(grid.MIDDLE_X, grid.START_Y),
        ghost_starts=(_point(grid.MIDDLE_X, grid.DOOR_Y),) * GHOSTS,
        lair=_point(grid.MIDDLE_X, (grid.DOOR_Y + grid.START_Y) // 2),
    )


def new_tables(world: Record, graphs: Sequence[Graph]) -> np.ndarray:
    """An array of one TABLES, but for the rule settings."""
    tables = np.zeros(1, TABLES)
    for number, graph in enumerate(graphs):
        nodes = tables["nodes"][0, number]
        x, y = np.transpose(graph.nodes)
        nodes[:] = -1
        nodes[y, x] = world["mazes"][number]["first_node"] + np.arange(len(x))
        while nodes.min() < 0:
            for shift, axis in ((1, 0), (-1, 0), (1, 1), (-1, 1)):
                np.copyto(nodes, np.roll(nodes, shift, axis), where=nodes < 0)
        corners = [_point(*corner) for corner in zip(TARGET_X, TARGET_Y, strict=True)]
        tables["corners"][0, number] = [nodes[y, x] for x, y in corners[:CORNERS]]

        rows, columns = y[: graph.tile_count] // TILE - 1, x[: graph.tile_count] // TILE
        is_pill = grid.CELLS[number, rows, columns] == grid.POWER_PILL
        pellets = ADDRESSES["pellets"] + grid.BYTES_A_ROW * rows + grid.PELLET_BYTE[columns]
        pills = grid.PILL_BITS[rows * 2 // ROWS, columns * 2 // grid.COLUMNS]
        tiles = 0, number, slice(graph.tile_count)
        tables["pill_addresses"][tiles] = np.where(is_pill, ADDRESSES["power_pills"], pellets)
        tables["pill_bits"][tiles] = np.where(is_pill, pills, grid.PELLET_BIT[columns])
    return tables
