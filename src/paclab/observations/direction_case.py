"""A case for each direction, seen from that direction, so that all four share what they learn.

Each feature is a share from 0 to 1, cut into equal bins that count from 0.
"""

from typing import NamedTuple

import numpy as np

from paclab.games.board import MEMBER, REVERSE, SIZE, nearest_pill, towards
from paclab.games.setup import Setup
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import NONE
from paclab.mazes.maze import TILE
from paclab.observations.routes import FAR, Routes, plain_length, routes_of
from paclab.observations.threat import ESCAPE_TILES, Threat, assess, explore_escape, new_threat

NAME = "direction-case/1"
FEATURES = (
    "pills",
    "ghosts",
    "power_pills",
    "edible_ghosts",
    "junctions",
    "escape",
    "crowd",
    "shortest",
    "reversal",
)
PILL, GHOST, POWER_PILL, PREY, LEAD, ESCAPE, CROWD, SHORTEST, REVERSAL = range(len(FEATURES))

# The lengths, in quarter tiles, that fall in the middle bin.
PILL_SCALE, GHOST_SCALE, POWER_SCALE = 2 * TILE, 4 * TILE, 4 * TILE
PREY_SCALE, LEAD_SCALE, CROWD_SCALE = 8 * TILE, 3 * TILE, 12 * TILE


class DirectionSight(NamedTuple):
    routes: Routes
    threat: Threat
    levels: int
    """Bins a feature."""


def new_direction_sight(setup: Setup, levels: int) -> DirectionSight:
    """Tables and scratch space for one game at a time."""
    routes = routes_of(setup)
    return DirectionSight(routes, new_threat(routes), levels)


@compiled
def observe_directions(
    sight: DirectionSight, world: Record, state: Record, cases: np.ndarray
) -> None:
    """Write the case of each open direction into `cases[direction]`."""
    routes, threat, levels, her = sight.routes, sight.threat, sight.levels, state.pacman.node
    assess(threat, routes, world, state)
    exits, crowd = world.exits[her], _crowd(world, state)
    to_prey, to_pill, nearest_prey, nearest_safe_pill = NONE, NONE, FAR, FAR
    for n in range(SIZE[exits]):
        direction = MEMBER[exits, n]
        escape = explore_escape(threat, routes, world, state, direction)
        case, gap = cases[direction], routes.gap[her, direction]
        following = routes.next_tile[her, direction]
        lengths = routes.onward[routes.row[following], direction]
        junction = world.tile[routes.next_junction[her, direction]]
        lead = threat.times[junction] - gap - lengths[junction]
        prey = _prey(threat, world, state, lengths)

        case[PILL] = _bin(_nearness(escape.pill - gap, PILL_SCALE), levels)
        case[GHOST] = _bin(_nearness(threat.times[world.tile[following]], GHOST_SCALE), levels)
        case[POWER_PILL] = _bin(_nearness(escape.power_pill - gap, POWER_SCALE), levels)
        case[PREY] = _bin(_nearness(prey, PREY_SCALE), levels)
        case[LEAD] = _bin(0.5 + 0.5 * lead / (abs(lead) + LEAD_SCALE), levels)
        # The last bin is kept for a way out that no ghost can close.
        case[ESCAPE] = int(np.sqrt(escape.tiles / ESCAPE_TILES) * (levels - 1))
        case[CROWD] = _bin(crowd, levels)
        case[REVERSAL] = _bin(direction == REVERSE[state.pacman.heading], levels)
        case[SHORTEST] = 0
        if prey < nearest_prey:
            to_prey, nearest_prey = direction, prey
        if escape.pill < nearest_safe_pill:
            to_pill, nearest_safe_pill = direction, escape.pill
    shortest = to_pill if to_prey == NONE else to_prey
    if shortest == NONE:
        shortest = towards(world, her, exits, nearest_pill(world, state, her))
    cases[shortest, SHORTEST] = levels - 1


@inlined
def _nearness(length: float, scale: float) -> float:
    """Apart from that of `features`, which is `vectorised` and so may round otherwise."""
    return scale / (scale + max(length, 0))


@inlined
def _bin(share: float, levels: int) -> int:
    return min(int(share * levels), levels - 1)


@inlined
def _prey(threat: Threat, world: Record, state: Record, lengths: np.ndarray) -> int:
    """How far the nearest ghost is that stays edible until she is there, or FAR."""
    nearest = FAR
    for number in range(world.ghost_count):
        ghost, approach = state.ghosts[number], threat.approaches[number]
        length = lengths[world.tile[approach.tile]]
        if ghost.edible and not ghost.away and length < approach.harmless:
            nearest = min(nearest, length)
    return nearest


@inlined
def _crowd(world: Record, state: Record) -> float:
    """The ghosts' mean nearness: how much a power pill would bring now."""
    total = 0.0
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        if not ghost.away:
            total += _nearness(plain_length(world, ghost.node, state.pacman.node), CROWD_SCALE)
    return total / max(world.ghost_count, 1)
