"""The inputs that say where a direction leads: to pills, to power pills, to safety."""

import numpy as np

from paclab.games.board import REVERSE, has_pill
from paclab.games.records import WALL
from paclab.jit import Record, vectorised
from paclab.mazes.maze import TILE
from paclab.observations.features.inputs import (
    CLOSE,
    HORIZON,
    NEAR,
    WIDE,
    Features,
    lead,
    nearness,
    set_dial,
    span,
    way_length,
)
from paclab.observations.routes import FAR, plain_length
from paclab.observations.threat import ESCAPE_TILES, explore_escape, ghost_time

ESCAPE_JUNCTIONS = 8
"""About as many as a free escape passes."""


@vectorised
def see_way(features: Features, world: Record, state: Record, direction: int) -> None:
    inputs, routes, times = features.inputs[direction], features.routes, features.threat.times
    her, maze = state.pacman.node, world.mazes[state.maze]
    following, gap = routes.next_tile[her, direction], routes.gap[her, direction]
    inputs.back = direction == REVERSE[state.pacman.heading]
    inputs.straight = direction == state.pacman.heading
    column = features.place_scale * world.x[following]
    row = features.place_scale * world.y[following]
    set_dial(inputs.place[int(row)], column, 1 - row % 1)
    set_dial(inputs.place[int(row) + 1], column, row % 1)

    junction = world.tile[routes.next_junction[her, direction]]
    to_junction = way_length(routes, state, direction, junction)
    inputs.junction_span = span(to_junction, WIDE)
    inputs.junction_lead = lead(times[junction] - to_junction)
    inputs.ghost_start_span = span(plain_length(world, maze.ghost_starts[0], following), HORIZON)

    # The casts keep this loop in narrow numbers, many to a processor vector.
    lengths = routes.onward[routes.row[following], direction]
    nearest, density, territory = np.int32(FAR), np.int32(0), np.int32(0)
    for tile in range(len(lengths)):
        to_pill = np.int32(lengths[tile] | features.no_pill[tile])
        nearest = min(nearest, to_pill)
        density = np.int32(density + max(np.int32(WIDE - to_pill), np.int32(0)))
        territory = np.int32(territory + (np.float32(lengths[tile] + gap) < times[tile]))
    inputs.pill_next = nearest == 0
    inputs.pill_near, inputs.pill_span = nearness(int(nearest), CLOSE), span(int(nearest), HORIZON)
    inputs.pill_density = span(int(density), WIDE * WIDE // TILE)
    inputs.territory = territory / maze.tile_count


@vectorised
def see_escape(features: Features, world: Record, state: Record, direction: int) -> None:
    escape = explore_escape(features.threat, features.routes, world, state, direction)
    inputs = features.inputs[direction]
    inputs.escape_tiles = escape.tiles / ESCAPE_TILES
    inputs.escape_junctions = escape.junctions / ESCAPE_JUNCTIONS
    inputs.escape_depth = span(escape.depth, WIDE)
    inputs.trapped = escape.tiles < ESCAPE_TILES
    inputs.blocked = escape.junctions == 0
    if escape.pill < FAR:
        inputs.safe_pill = nearness(escape.pill, NEAR)
    if escape.power_pill < FAR:
        inputs.safe_power_pill, inputs.safe_power_near = 1, nearness(escape.power_pill, NEAR)


@vectorised
def see_power_pills(features: Features, world: Record, state: Record, direction: int) -> int:
    """Returns the node of the nearest power pill that way, or WALL."""
    inputs, routes, maze = features.inputs[direction], features.routes, world.mazes[state.maze]
    site = second_site = WALL
    nearest = second = FAR
    for n in range(maze.power_pill_count):
        node = maze.power_pills[n]
        if has_pill(world, state, node):
            length = way_length(routes, state, direction, world.tile[node])
            if length < nearest:
                site, nearest, second_site, second = node, length, site, nearest
            elif length < second:
                second_site, second = node, length
    if site == WALL:
        return site
    her = state.pacman.node
    junction = world.tile[routes.next_junction[her, direction]]
    inputs.power_next = site == routes.next_tile[her, direction]
    inputs.power_near, inputs.power_span = nearness(nearest, NEAR), span(nearest, HORIZON)
    inputs.power_lead = lead(features.threat.times[world.tile[site]] - nearest)
    inputs.power_in_corridor = nearest <= way_length(routes, state, direction, junction)
    inputs.site_to_start = span(plain_length(world, maze.ghost_starts[0], site), HORIZON)
    if second_site != WALL:
        inputs.second_power_span = span(second, HORIZON)
        inputs.site_to_site = span(plain_length(world, second_site, site), HORIZON)
    last_ghost = 0.0
    for number in range(world.ghost_count):
        time = ghost_time(features.threat.approaches[number], routes, world.tile[site])
        last_ghost = max(last_ghost, time)
    inputs.power_gathering = span(last_ghost - nearest, HORIZON)
    inputs.power_ready = inputs.power_near * nearness(last_ghost - nearest, WIDE)
    return site
