"""What a position is still worth on this level, in points, with time at a price."""

import numpy as np

from paclab.agents.search.cartridge.tour import NODE_FRAMES
from paclab.agents.search.cartridge.weights import FRAME_POINTS
from paclab.games.atari import fruit, grid, mazes
from paclab.games.atari.frame import BEST_FRUIT, run_frames
from paclab.games.atari.ghosts import is_eyes
from paclab.games.atari.memory import (
    CHAIN_SHIFT,
    CHASING,
    CLEARED,
    EDIBLE,
    FIRST_HAS_COME,
    FRUIT,
    GHOSTS,
    HEADING,
    IN_LAIR,
    LATE_LEVEL,
    MODE,
    PLAYER,
    POWER_FRAMES,
    fruit_kind,
)
from paclab.games.atari.player import CENTRED, frames_of_power, full_power
from paclab.games.board import distance, holds
from paclab.games.records import GHOST_POINTS
from paclab.jit import Record, compiled, inlined
from paclab.mazes.maze import TILE

SWALLOWING_FRAMES = 20
LAIR_FRAMES = 100
FRUITS_A_LEVEL = 2
FRUIT_PELLETS = 25
"""About as many as she eats while she waits for a fruit."""
LURE_RANGE = 3
"""Times `lure_frames`. From further away, a power pill lures no ghost."""


@inlined
def node_of(world: Record, ram: Record, actor: int, heading: int) -> int:
    x, y = mazes.GHOST_X[heading, ram.x[actor]], mazes.GHOST_Y[heading, ram.y[actor]]
    return mazes.tables_at(world.tables).nodes[ram.maze, y, x]


@inlined
def prospects(weights: Record, world: Record, ram: Record) -> float:
    """Of the fruit, the power pills and the ghosts."""
    her = node_of(world, ram, PLAYER, ram.player & HEADING)
    points = _fruit_prospects(weights, world, ram, her)
    nodes, power = mazes.tables_at(world.tables).nodes, full_power(ram) * POWER_FRAMES
    to_pill, pills = np.inf, 0
    for bottom in range(2):
        for right in range(2):
            if ram.power_pills & grid.PILL_BITS[bottom, right]:
                row, column = grid.PILL_ROWS[bottom], grid.PILL_COLUMNS[right]
                pill = nodes[ram.maze, (row + 1) * TILE, column * TILE]
                to_pill = min(to_pill, NODE_FRAMES * distance(world, her, pill))
                pills += 1
    # With few pellets left to eat, waiting for the ghosts is all loss.
    left = grid.TO_EAT[ram.maze] - ram.eaten - pills
    points += pills * weights.pill * left / (left + pills * weights.pill_pellets + 1)
    if ram.power:
        points += _chain(weights, world, ram, her, weights.reach * frames_of_power(ram))
    elif to_pill < LURE_RANGE * weights.lure_frames:
        chain = _chain(weights, world, ram, her, weights.lure_reach * power)
        points += weights.lure * _fading(to_pill, weights.lure_frames) * chain
    return points


@inlined
def _fading(frames: float, half: float) -> float:
    return half * half / (half * half + frames * frames + 1)


@compiled
def _chain(weights: Record, world: Record, ram: Record, her: int, reach: float) -> float:
    """What the ghosts will pay if she goes for the nearest, and then the nearest to that."""
    prey = 0
    for ghost in range(GHOSTS):
        flags = ram.ghosts[ghost]
        prey |= (flags >= EDIBLE if ram.power else not is_eyes(flags)) << ghost
    pay, frames, points, best = GHOST_POINTS << (ram.power >> CHAIN_SHIFT), 0.0, 0.0, 0.0
    stray = 0.0 if ram.power else weights.stray_frames
    while prey:
        nearest, nearest_node, least = 0, her, np.inf
        for ghost in range(GHOSTS):
            if holds(prey, ghost):
                node = node_of(world, ram, ghost, ram.ghosts[ghost] & HEADING)
                away = NODE_FRAMES * distance(world, node, her)
                away += LAIR_FRAMES * (ram.ghosts[ghost] & MODE == IN_LAIR)
                away += stray * (ram.ghosts[ghost] & MODE != CHASING)
                if away < least:
                    nearest, nearest_node, least = ghost, node, away
        prey, her, frames = prey ^ 1 << nearest, nearest_node, frames + least
        gain = pay - FRAME_POINTS * (SWALLOWING_FRAMES + weights.chase * least)
        points += _fading(frames, reach) * gain
        pay, best = 2 * pay, max(best, points)
    return best


@inlined
def fruits_to_come(ram: Record) -> int:
    if ram.fruit & FIRST_HAS_COME:
        return 1
    return FRUITS_A_LEVEL if ram.eaten <= fruit.FIRST_AT else 0


@inlined
def _fruit_prospects(weights: Record, world: Record, ram: Record, her: int) -> float:
    gain = fruit.POINTS[fruit_kind(ram)] - FRAME_POINTS * SWALLOWING_FRAMES
    price, coming = FRAME_POINTS * weights.fruit_chase, fruits_to_come(ram)
    points = coming * max(gain - price * weights.fruit_frames, 0.0)
    if ram.x[FRUIT]:
        # The way to it is a pure detour once the pellets that could be eaten meanwhile run out.
        overdue = ram.eaten - fruit.SECOND_AT - (0 if coming else FRUIT_PELLETS)
        price += FRAME_POINTS * (min(max(overdue, 0) / FRUIT_PELLETS, 1.0) + fruit.is_leaving(ram))
        frames = NODE_FRAMES * distance(world, node_of(world, ram, FRUIT, 0), her)
        points += max(gain - price * frames, 0.0)
    return points


@compiled
def next_fruit_loss(ram: Record) -> float:
    """Play a cleared level to its end. Returns what the next one's fruit lacks of the best."""
    while ram.pause >= CLEARED:
        run_frames(ram, CENTRED, POWER_FRAMES)
    lack = fruit.POINTS[BEST_FRUIT] - fruit.POINTS[fruit_kind(ram)]
    return FRUITS_A_LEVEL * lack if ram.clock & LATE_LEVEL else 0
