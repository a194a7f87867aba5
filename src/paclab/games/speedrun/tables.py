"""Tables that the speedrun's ghosts steer by, worked out once for a maze."""

import numpy as np

from paclab.games.board import REVERSE, distance, holds
from paclab.games.records import MAX_LOOK_AHEAD, UNREACHABLE
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS, DOWN, LEFT, NONE, RIGHT, UP

TIE_ORDER = (LEFT, RIGHT, UP, DOWN)

# How the walk to "the tile n ahead" prefers to go, for Pac-Man facing up, right, down and left.
WALK_ORDER = (
    (UP, LEFT, RIGHT, DOWN),
    (RIGHT, UP, DOWN, LEFT),
    (DOWN, RIGHT, LEFT, UP),
    (LEFT, DOWN, UP, RIGHT),
)


@inlined
def first_step(world: Record, origin: int, target: int) -> int:
    """The earliest exit, in the speedrun's order of directions, that starts a shortest path."""
    return world.speedrun.first_steps[np.uint32(world.distance_row[np.uint16(target)] + origin)]


@compiled
def fill_first_steps(world: Record) -> None:
    tiles = world.mazes[0].tile_count
    for target in range(tiles):
        for origin in range(tiles):
            best, least = UP, UNREACHABLE + 1
            for direction in TIE_ORDER:
                if holds(world.exits[origin], direction):
                    steps = distance(world, world.links[origin, direction], target)
                    if steps < least:
                        best, least = direction, steps
            world.speedrun.first_steps[world.distance_row[target] + origin] = best


@compiled
def fill_tiles_ahead(world: Record) -> None:
    for origin in range(world.mazes[0].corridor_count):
        for facing in range(DIRECTIONS):
            tile, came_by = origin, NONE
            for steps in range(MAX_LOOK_AHEAD + 1):
                world.speedrun.ahead[origin, facing, steps] = tile
                # At a dead end no direction qualifies, and the walk stays there.
                for direction in WALK_ORDER[facing]:
                    if holds(world.exits[tile], direction) and direction != REVERSE[came_by]:
                        tile, came_by = world.links[tile, direction], direction
                        break
