"""The planner's moves: a direction, held until there is something new to decide.

A turn is asked for a tick or more before its junction, so sticky actions cannot spoil it. Only
turning back and leaving a wall may come late.
"""

import numpy as np

from paclab.games.atari import grid, mazes
from paclab.games.atari.frame import run_frames
from paclab.games.atari.ghosts import TURN_BACK, is_eyes
from paclab.games.atari.memory import (
    EDIBLE,
    FRUIT,
    GHOSTS,
    HEADING,
    NO_PAUSE,
    OPENING_END,
    PLAYER,
    READY_END,
    SWALLOWING_END,
    VERTICAL_IF_CLEAR,
    is_dying,
    is_ending,
    new_memory,
    signed,
)
from paclab.games.atari.player import STICK, pixels_apart
from paclab.games.board import holds
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS, DX, DY
from paclab.mazes.maze import TILE

LONGEST_MOVE = 15
"""In ticks, pauses included."""
LONGEST_RUN_FRAMES = 24
APPROACH = grid.CELL_WIDTH - 1
"""Pixels before a junction from which its turn is chosen."""
SAFE_APPROACH = 2
LATE_FRAMES, LATE_CHECK_FRAMES = 2, 14
NEAR_PIXELS, CLOSE_PIXELS = 36, 20

_COLUMN_AHEAD = mazes.points_ahead(mazes.EXACT_X, DX, grid.WIDTH) // TILE
_ROW_AHEAD = np.clip(mazes.points_ahead(mazes.EXACT_Y, DY, grid.WIDTH) // TILE, 1, grid.ROWS) - 1
_SIDEWAYS = np.array([1 << (way ^ 1) | 1 << (way ^ 3) for way in range(DIRECTIONS)])
_DX, _DY = np.array(DX), np.array(DY)


@inlined
def cell_ahead(ram: Record) -> tuple[int, int, int]:
    """The row and column of the next cell that she comes to or stands on, and the pixels to it."""
    heading, x, y = ram.player & HEADING, ram.x[PLAYER], ram.y[PLAYER]
    pixels = mazes.TO_TILE[heading, x if heading & VERTICAL_IF_CLEAR else y]
    return _ROW_AHEAD[heading, y], _COLUMN_AHEAD[heading, x], pixels


@inlined
def _junction_ahead(ram: Record) -> int:
    """The number of the junction or corner that she is about to reach, or -1."""
    row, column, pixels = cell_ahead(ram)
    turns = grid.EXITS[ram.maze, row, column] & _SIDEWAYS[ram.player & HEADING]
    return signed(row) * grid.COLUMNS + column if turns and pixels <= APPROACH else -1


@inlined
def faces_wall(ram: Record) -> bool:
    row, column, pixels = cell_ahead(ram)
    return pixels <= APPROACH and not holds(grid.EXITS[ram.maze, row, column], ram.player & HEADING)


@inlined
def is_stopped(ram: Record) -> bool:
    return cell_ahead(ram)[2] == 0 and faces_wall(ram)


@inlined
def options(ram: Record) -> int:
    """The set of directions worth trying. Her own heading into a wall is how she waits."""
    heading = ram.player & HEADING
    row, column, pixels = cell_ahead(ram)
    directions = 1 << heading
    if pixels <= APPROACH:
        directions |= grid.EXITS[ram.maze, row, column] & _SIDEWAYS[heading]
    is_busy = grid.has_pellet(ram, row, column) and not ram.power
    if not is_busy or _is_threatened(ram, NEAR_PIXELS) or _is_fruit_near(ram):
        directions |= 1 << (heading ^ TURN_BACK)
    return directions


@inlined
def may_be_late(ram: Record, held: int, direction: int) -> bool:
    """Whether it matters if the joystick stays where it was for two more frames."""
    if direction == held:
        return False
    if ram.pause != NO_PAUSE and ram.pause + 1 not in (OPENING_END, READY_END, SWALLOWING_END):
        return False
    return direction == (ram.player & HEADING) ^ TURN_BACK or cell_ahead(ram)[2] < SAFE_APPROACH


@compiled
def dies_if_late(ram: Record, held: int, direction: int) -> bool:
    if not _is_threatened(ram, CLOSE_PIXELS):
        return False
    late = new_memory()
    late.ram = ram
    hold(late.ram, held, LATE_FRAMES)
    hold(late.ram, direction, LATE_CHECK_FRAMES)
    return is_dying(late.ram)


@inlined
def hold(ram: Record, direction: int, frames: int) -> None:
    run_frames(ram, STICK[direction], frames)


@inlined
def play_move(ram: Record, direction: int, frame_skip: int, most_ticks: int) -> int:
    """Returns the ticks that it took."""
    junction, frames = _junction_ahead(ram), 0
    if direction == (ram.player & HEADING) ^ TURN_BACK:
        junction = -1
    for ticks in range(1, most_ticks):
        eaten, power_pills, was_paused = ram.eaten, ram.power_pills, ram.pause != NO_PAUSE
        hold(ram, direction, frame_skip)
        if ram.pause != NO_PAUSE:
            if not was_paused or is_ending(ram):
                return ticks
            continue
        frames += frame_skip
        ahead = _junction_ahead(ram)
        if ahead >= 0:
            if ahead != junction or (direction == ram.player & HEADING and is_stopped(ram)):
                return ticks
        elif frames >= LONGEST_RUN_FRAMES or (ram.eaten != eaten and _is_trail_over(ram)):
            return ticks
        if ram.power_pills != power_pills:
            return ticks
    hold(ram, direction, frame_skip)
    return most_ticks


@inlined
def _is_trail_over(ram: Record) -> bool:
    """Whether the next two cells straight ahead are bare."""
    row, column, _ = cell_ahead(ram)
    heading = ram.player & HEADING
    if grid.has_pellet(ram, row, column):
        return False
    if not holds(grid.EXITS[ram.maze, row, column], heading):
        return True
    return not grid.has_pellet(ram, row + _DY[heading], (column + _DX[heading]) % grid.COLUMNS)


@inlined
def _is_threatened(ram: Record, pixels: int) -> bool:
    is_near = False
    for ghost in range(GHOSTS):
        flags = ram.ghosts[ghost]
        is_near |= (pixels_apart(ram, ghost) < pixels) & (flags < EDIBLE) & (not is_eyes(flags))
    return is_near


@inlined
def _is_fruit_near(ram: Record) -> bool:
    return ram.x[FRUIT] != 0 and pixels_apart(ram, FRUIT) < NEAR_PIXELS
