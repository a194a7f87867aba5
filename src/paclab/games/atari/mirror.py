"""Keeping the fields that every game's state has true to the RAM. It needs nothing else, so it
serves the emulator as well as the model.

She counts as on a tile from a few pixels before it, and its pellet then counts as gone: that is
when an agent must choose its way on.
"""

import numpy as np

from paclab.games.atari import grid, mazes
from paclab.games.atari.frame import is_over
from paclab.games.atari.fruit import POINTS
from paclab.games.atari.ghosts import frames_to_scatter, is_eyes
from paclab.games.atari.mazes import TILE_WORDS, tables_at
from paclab.games.atari.memory import (
    CHAIN_SHIFT,
    CLEARED,
    EDIBLE,
    ENTERING,
    EYES,
    FRUIT,
    GHOSTS,
    HEADING,
    IN_LAIR,
    LAPS,
    LEAVING,
    MODE,
    MODE_SHIFT,
    NO_PAUSE,
    PLAYER,
    SPARE_LIVES,
    WANDERING,
    fruit_kind,
    is_dying,
    is_ending,
    power_pills_left,
    score_of,
)
from paclab.games.atari.player import WISH, frames_of_power
from paclab.games.board import distance, end_game, has_pill, holds
from paclab.games.records import DIED, NO_TILE, OUT_OF_TIME, WORD_BITS
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import LEFT, NONE

# Rough numbers of frames, for how long a ghost will be away.
FRAMES_A_NODE, LAP_FRAMES, DOOR_FRAMES = 3, 80, 20
LONGEST_AWAY_FRAMES = 5 * LAP_FRAMES


@compiled
def mirror(world: Record, state: Record, before: Record, ram: Record) -> None:
    """Count a tick that took the RAM from `before` to `ram`."""
    is_new_level = ram.eaten < before.eaten
    state.tick += 1
    state.level += is_new_level
    state.level_tick = 0 if is_new_level else state.level_tick + 1
    state.deaths += is_dying(ram) and not is_dying(before)
    if ram.eaten > before.eaten:
        power_pills = power_pills_left(before) - power_pills_left(ram)
        state.power_pills_eaten += power_pills
        state.pills_eaten += ram.eaten - before.eaten - power_pills
    if ram.pause != before.pause:
        for ghost in range(GHOSTS):
            state.ghosts_eaten += is_eyes(ram.ghosts[ghost]) and not is_eyes(before.ghosts[ghost])

    node = state.pacman.node
    describe(world, state, ram, ram.eaten != before.eaten)
    is_placed = ram.pause < CLEARED <= before.pause != NO_PAUSE
    has_come = state.pacman.node != node and world.tile[state.pacman.node] != NO_TILE
    is_stopped = state.pacman.heading == NONE
    state.arrived = (is_placed or has_come or is_stopped) and not is_ending(ram)
    if is_over(ram):
        end_game(state, DIED)
    elif state.tick >= world.tick_limit:
        end_game(state, OUT_OF_TIME)


@compiled
def describe(world: Record, state: Record, ram: Record, has_eaten: bool) -> None:
    """All that a single RAM tells."""
    tables, heading, former = tables_at(world.tables), ram.player & HEADING, state.pacman.node
    nodes = tables.nodes[ram.maze]
    state.maze, state.score = ram.maze, score_of(ram)
    state.lives = (ram.status & SPARE_LIVES) + (not is_dying(ram))
    state.extra_life_given = state.score & 1
    state.multiplier = 1 << (ram.power >> CHAIN_SHIFT)
    x, y = mazes.PLAYER_X[heading, ram.x[PLAYER]], mazes.PLAYER_Y[heading, ram.y[PLAYER]]
    state.pacman.node, state.pacman.heading = nodes[y, x], heading
    if ram.pause == NO_PAUSE and _is_stopped(ram, state.joystick):
        state.pacman.heading = NONE
    if has_eaten or state.pacman.node != former:
        _describe_pills(world, state, ram)
    for number in range(GHOSTS):
        _describe_ghost(world, state.ghosts[number], ram, number)

    fruit = state.fruit
    fruit.points = fruit.kind = fruit.node = fruit.x = fruit.y = 0
    if ram.x[FRUIT]:
        fruit.points, fruit.kind = POINTS[fruit_kind(ram)], fruit_kind(ram) + 1
        fruit.x, fruit.y = mazes.EXACT_X[ram.x[FRUIT]], mazes.EXACT_Y[ram.y[FRUIT]]
        fruit.node = nodes[fruit.y, fruit.x]


@inlined
def _describe_pills(world: Record, state: Record, ram: Record) -> None:
    tables, maze = tables_at(world.tables), ram.maze
    for word in range(TILE_WORDS):
        bits = np.uint64(0)
        for bit in range(WORD_BITS):
            tile = np.uint8(word * WORD_BITS + bit)
            is_there = state.ram[tables.pill_addresses[maze, tile]] & tables.pill_bits[maze, tile]
            bits |= np.uint64(is_there != 0) << np.uint64(bit)
        state.pills[word] = bits
    left, node = grid.TO_EAT[maze] - ram.eaten, state.pacman.node
    if left > 1 and has_pill(world, state, node) and not world.power_site[node]:
        word, bit = divmod(world.tile[node], WORD_BITS)
        state.pills[word] ^= np.uint64(1) << np.uint64(bit)
        left -= 1
    state.power_pills_left = power_pills_left(ram)
    state.pills_left = left - state.power_pills_left


@inlined
def _describe_ghost(world: Record, ghost: Record, ram: Record, number: int) -> None:
    tables, flags, maze = tables_at(world.tables), ram.ghosts[number], world.mazes[ram.maze]
    mode, heading = flags & MODE, flags & HEADING
    x, y = mazes.GHOST_X[heading, ram.x[number]], mazes.GHOST_Y[heading, ram.y[number]]
    ghost.node, ghost.heading = tables.nodes[ram.maze, y, x], heading
    ghost.eyes, ghost.scattering = mode == EYES, mode < EYES and not flags & WANDERING
    ghost.mode_timer = _ticks(tables, frames_to_scatter(ram))
    ghost.target = tables.corners[ram.maze, mode >> MODE_SHIFT] if ghost.scattering else 0

    away = 0
    if mode == EYES:
        away = FRAMES_A_NODE * distance(world, ghost.node, maze.ghost_starts[0]) + 2 * LAP_FRAMES
    elif mode in (ENTERING, IN_LAIR):
        laps = 2 if mode == ENTERING else 0 if flags & LEAVING else (flags & LAPS) + 1
        away = laps * LAP_FRAMES + DOOR_FRAMES
        ghost.node, ghost.heading = maze.lair, LEFT
    ghost.away = _ticks(tables, away)
    ghost.edible = _ticks(tables, frames_of_power(ram)) if flags & EDIBLE and not away else 0


@inlined
def _ticks(tables: Record, frames: int) -> int:
    return int(np.uint32(frames + tables.frame_skip - 1) // np.uint32(tables.frame_skip))


@inlined
def _is_stopped(ram: Record, joystick: int) -> bool:
    heading = ram.player & HEADING
    if not grid.is_on_grid(ram, PLAYER, heading):
        return False
    exits = grid.exits_at(ram, PLAYER)
    return not (holds(exits, heading) or holds(exits, WISH[joystick, heading]))
