"""`grid`: the maze as an image with a cell for each tile and a channel for each kind of thing."""

import numpy as np

from paclab.games.board import lowest_bit, without_lowest_bit
from paclab.games.records import PILL_WORDS, WORD_BITS
from paclab.games.setup import Setup
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DX, DY
from paclab.mazes.maze import TILE
from paclab.observations.observer import Observer
from paclab.observations.padding import Padded

CHANNELS = 8
WALLS, PILLS, POWER_PILLS, PACMAN, PACMAN_TRAIL, GHOSTS, PREY, GHOST_TRAILS = range(CHANNELS)
"""A trail is the cell behind an actor, which shows its heading."""
HALF_TILE = TILE // 2
FULL = 255
FAINTEST_PREY = 64
"""An edible ghost fades from FULL to this as its time runs out."""


class GridObserver(Observer):
    dtype, high = np.uint8, FULL

    def __init__(self, setup: Setup, size: tuple[int, int] | None = None) -> None:
        """`size` is the image's rows and columns, if more than the maze has."""
        super().__init__(setup)
        world, mazes = self.worlds[0], setup.mazes
        self._size = max(maze.rows for maze in mazes), max(maze.columns for maze in mazes)
        self.shape = (CHANNELS, *(size or self._size))
        self._backgrounds = np.zeros((len(mazes), *self.shape), np.uint8)
        for background, maze in zip(self._backgrounds, world["mazes"], strict=False):
            walkable = slice(maze["first_node"], maze["first_node"] + maze["walkable_count"])
            background[WALLS] = FULL
            x, y = ((world[axis][walkable] + HALF_TILE) // TILE for axis in "xy")
            background[WALLS, y, x] = 0

    def write(self, states: np.ndarray, observations: np.ndarray) -> None:
        _write(self._backgrounds, self.worlds, states, observations, self._size)


class PaddedGridObserver(Padded, GridObserver):
    """The same image, in the top left corner of one that is filled up with wall."""


@inlined
def _cell(quarters: int) -> int:
    """The nearest row or column."""
    return (quarters + HALF_TILE) // TILE


@compiled
def _write(
    backgrounds: np.ndarray, worlds: np.ndarray, states: np.ndarray, grids: np.ndarray, size: tuple
) -> None:
    world = worlds[0]
    for game in range(len(states)):
        state, grid = states[game], grids[game]
        cells, background = grid.flat, backgrounds[state.maze].flat
        for cell in range(grid.size):
            cells[cell] = background[cell]
        _draw_pills(grid, world, state)
        _draw_actor(grid, size, world, state.pacman, PACMAN, PACMAN_TRAIL, FULL)
        longest = world.power_times[1]
        for number in range(world.ghost_count):
            ghost = state.ghosts[number]
            if ghost.away:
                continue
            if ghost.edible:
                left = min(ghost.edible, longest)  # the cartridge's timer can run a tick over
                shade = FAINTEST_PREY + (FULL - FAINTEST_PREY) * left // longest
                _draw_actor(grid, size, world, ghost, PREY, GHOST_TRAILS, shade)
            else:
                _draw_actor(grid, size, world, ghost, GHOSTS, GHOST_TRAILS, FULL)


@inlined
def _draw_pills(grid: np.ndarray, world: Record, state: Record) -> None:
    first_node = world.mazes[state.maze].first_node
    for word in range(PILL_WORDS):
        bits = state.pills[word]
        while bits:
            node, bits = first_node + word * WORD_BITS + lowest_bit(bits), without_lowest_bit(bits)
            channel = POWER_PILLS if world.power_site[node] else PILLS
            grid[channel, _cell(world.y[node]), _cell(world.x[node])] = FULL


@inlined
def _draw_actor(
    grid: np.ndarray,
    size: tuple,
    world: Record,
    actor: Record,
    channel: int,
    trail: int,
    shade: int,
) -> None:
    rows, columns = size
    row, column = _cell(world.y[actor.node]), _cell(world.x[actor.node])
    grid[channel, row, column] = max(grid[channel, row, column], shade)
    grid[trail, (row - DY[actor.heading]) % rows, (column - DX[actor.heading]) % columns] = FULL
