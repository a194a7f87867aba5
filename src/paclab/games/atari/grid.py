"""The four mazes in the cartridge's pixels, as tables."""

import numpy as np

from paclab.games.atari.memory import BYTES_A_ROW, ROWS, VERTICAL_IF_CLEAR
from paclab.jit import Record, inlined
from paclab.mazes.directions import DIRECTIONS, DX, DY

PELLET, POWER_PILL, WALL = ".O#"

# The left halves. `-` is bare; a tunnel's two columns are the first and the last.
_HALVES = """
    #....#....-  #.........-  #......#..-  #.........-
    #O##.#.####  #O####.###-  #O##.#...##  #O#.##.####
    #.........-  #..#...#..-  #....#.#..-  #.#....#..-
    ##.#.##.###  ##.#.#.#.##  ###.##.###-  #.##.#.#.##
    -..#......-  ##.#.#....-  #.........-  #....#....-
    ##.####.###  -....##.###  #.##.##.###  ##.#.##.###
    ##......###  #.##....###  #.#...#.###  -..#....###
    ##.####.###  #.##.##.###  #.#.#.#.###  ####.##.###
    -..#......-  #.##.#....-  -...#.....-  -..#.#....-
    ##.#.#.#.##  #......####  ###.##.#.##  ##.#.#.#.##
    #....#.#..-  ###.##.#..-  #......#..-  #......#..-
    #.##.#...##  #....#...#-  #.#.##...##  #.#.##.###-
    #O##.###.##  #O##.#.###-  #O#.##.#.##  #O#.##.#..-
    #.........-  -....#....-  #......#..-  #........##
"""
CELLS = np.array(
    [[list(half + half[-2::-1]) for half in row.split()] for row in _HALVES.strip().splitlines()]
).transpose(1, 0, 2)
"""[maze, row, column]: one character."""
MAZES, _, COLUMNS = CELLS.shape

CELL_WIDTH, CELL_HEIGHT = 8, 12
LEFT_EDGE, RIGHT_EDGE = 12, 171
"""A step beyond either comes out at the other."""
WIDTH = RIGHT_EDGE + 1 - LEFT_EDGE
LEFT_X, MIDDLE_X, RIGHT_X, TOP_Y = 18, 88, 158, 2
COLUMN_X = np.array([*range(10, 83, CELL_WIDTH), MIDDLE_X, *range(94, 167, CELL_WIDTH)])
"""Column 0 lies beyond the left edge, so it appears at the right."""
ROW_Y = TOP_Y + CELL_HEIGHT * np.arange(ROWS)
MIDDLE_COLUMN = COLUMNS // 2
PILL_ROWS, PILL_COLUMNS = np.array([1, 12]), np.array([1, COLUMNS - 2])

START_Y, DOOR_Y = 98, 50
LAIR_LEFT, LAIR_RIGHT, LAIR_TOP, LAIR_BOTTOM = 82, 94, 66, 80

TO_EAT = np.isin(CELLS, (PELLET, POWER_PILL)).sum(axis=(1, 2))
"""[maze]: its pellets and power pills."""

_OPEN = np.pad(CELLS != WALL, ((0, 0), (0, 1), (0, 0)))
_AHEAD = [np.roll(_OPEN, (-DY[way], -DX[way]), axis=(1, 2)) for way in range(DIRECTIONS)]
EXITS = np.packbits(_OPEN & _AHEAD, axis=0, bitorder="little")[0, :, :ROWS].copy()
"""[maze, row, column]: a set of directions."""

_COORDINATES = np.arange(256)
ROW_OF = np.minimum(_COORDINATES // CELL_HEIGHT, ROWS - 1).astype(np.uint8)
COLUMN_OF = np.abs(_COORDINATES[:, None] - COLUMN_X).argmin(axis=1).astype(np.uint8)
# The columns on either side of the middle one hold pellets, but only the left is a grid point.
_TURNING_X = np.isin(_COORDINATES, np.delete(COLUMN_X, MIDDLE_COLUMN + 1))
_ON_GRID = np.array([np.isin(_COORDINATES, ROW_Y), _TURNING_X])

_NEXT_X = np.array([(_COORDINATES + dx - LEFT_EDGE) % WIDTH + LEFT_EDGE for dx in DX], np.uint8)
_DY = np.array(DY, np.int8)

PELLET_BYTE = np.array([0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 0, 1, 1, 1, 1, 2, 2, 2, 2, 0, 0], np.uint8)
PELLET_BIT = np.array(
    [0, 64, 128, 32, 8, 2, 1, 4, 16, 64, 0, 64, 16, 4, 1, 2, 8, 32, 128, 16, 0], np.uint8
)
"""[column]: where its pellet is among the bytes of a row; they are laid out for the picture."""
PILL_BITS = np.array([[0x20, 0x08], [0x10, 0x04]], np.int8)
"""[bottom, right]"""

FULL_PELLETS = np.zeros((ROWS, BYTES_A_ROW), np.uint8)
"""The same for every maze: there are pellets inside the walls too."""
for _row, _column in np.ndindex(ROWS, COLUMNS):
    _in_lair = DOOR_Y < ROW_Y[_row] < START_Y and LAIR_LEFT <= COLUMN_X[_column] <= LAIR_RIGHT
    if not _in_lair and CELLS[0, _row, _column] != POWER_PILL:
        FULL_PELLETS[_row, PELLET_BYTE[_column]] |= PELLET_BIT[_column]


@inlined
def is_on_grid(ram: Record, actor: int, heading: int) -> bool:
    """Whether the actor stands where it may turn."""
    across = heading & VERTICAL_IF_CLEAR
    return _ON_GRID[across, ram.x[actor] if across else ram.y[actor]]


@inlined
def exits_at(ram: Record, actor: int) -> int:
    return EXITS[ram.maze, ROW_OF[ram.y[actor]], COLUMN_OF[ram.x[actor]]]


@inlined
def advance(ram: Record, actor: int, heading: int) -> None:
    """Move an actor by one pixel."""
    ram.x[actor] = _NEXT_X[np.uint8(heading), ram.x[actor]]
    ram.y[actor] += _DY[np.uint8(heading)]


@inlined
def has_pellet(ram: Record, row: int, column: int) -> bool:
    return ram.pellets[row, PELLET_BYTE[column]] & PELLET_BIT[column] != 0
