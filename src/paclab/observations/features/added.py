"""Filling in what version 2 adds: the goal and the team, all the pills, fruit, and chains."""

import numpy as np

from paclab.games.board import MEMBER, REVERSE, SIZE, has_pill, team_number
from paclab.games.facts import is_hurried, ticks_left
from paclab.jit import Record, inlined, vectorised
from paclab.mazes.directions import DIRECTIONS, NONE
from paclab.mazes.maze import TILE
from paclab.observations.features.chains import see_chains
from paclab.observations.features.inputs import (
    ADDED_COUNT,
    CLOSE,
    HORIZON,
    INPUT_COUNT,
    NEAR,
    NO_ENTRY,
    WIDE,
    Features,
    nearness,
    span,
    way_length,
)
from paclab.observations.routes import FAR

USUAL_PILLS = 250
BEST_FRUIT = 5000
TEAM_HORIZON = 125 * TILE
AROUND = 3 * TILE
PILLS_AROUND = 8
"""About as many as lie within AROUND of a junction."""
CORRIDOR_TILES = 8
"""How far a corridor is followed."""


@vectorised
def observe_added(features: Features, world: Record, state: Record, directions: int) -> None:
    """Fill in the rest of version 2, after `observe` and for the same directions."""
    for direction in range(DIRECTIONS):
        for n in range(INPUT_COUNT, INPUT_COUNT + ADDED_COUNT):
            features.vectors[direction, n] = 0
    nearest = FAR
    for n in range(SIZE[directions]):
        direction = MEMBER[directions, n]
        _see_game(features.added[direction], features.names[0], world, state)
        _see_corridor(features, world, state, direction)
        _see_all_pills(features, world, state, direction)
        nearest = min(nearest, features.ways[direction].food)
    for n in range(SIZE[directions]):
        direction = MEMBER[directions, n]
        features.added[direction].food_detour = span(features.ways[direction].food - nearest, CLOSE)
    see_chains(features, world, state, directions)


@inlined
def _see_game(inputs: Record, names: Record, world: Record, state: Record) -> None:
    pills = state.pills_left + state.power_pills_left
    inputs.must_clear = world.can_be_won and world.goal == 0
    inputs.hurried = is_hurried(world)
    inputs.pill_count = span(pills, USUAL_PILLS)
    inputs.time_per_pill = nearness(ticks_left(world, state) * world.pace / max(pills, 1), NEAR)
    inputs.fruit_worth = span(state.fruit.points, BEST_FRUIT)
    inputs.team_scattering = state.team.scattering
    inputs.team_timer = span(state.team.timer * world.pace, TEAM_HORIZON)
    team, maze = names.teams[team_number(world, state)], names.mazes[state.maze]
    if team != NO_ENTRY:
        inputs.team[team] = 1
    if maze != NO_ENTRY:
        inputs.maze[maze] = 1


@inlined
def _see_corridor(features: Features, world: Record, state: Record, direction: int) -> None:
    inputs, routes, node = features.added[direction], features.routes, state.pacman.node
    inputs.dead_end = SIZE[world.exits[routes.next_junction[node, direction]]] == 1
    if state.fruit.points:
        # It may be between two tiles.
        fruit = state.fruit.node
        if world.tile[fruit] < 0:
            fruit = routes.next_tile[fruit, MEMBER[world.exits[fruit], 0]]
        length = way_length(routes, state, direction, world.tile[fruit])
        inputs.fruit_near, inputs.fruit_span = nearness(length, NEAR), span(length, HORIZON)
    heading, pills = direction, 0
    for _ in range(CORRIDOR_TILES):
        node = routes.next_tile[node, heading]
        pills += features.no_pill[world.tile[node]] == 0
        ways = world.exits[node] & ~(1 << REVERSE[heading])
        if SIZE[ways] != 1:
            break
        heading = MEMBER[ways, 0]
    inputs.corridor_pills = pills / CORRIDOR_TILES


@inlined
def _see_all_pills(features: Features, world: Record, state: Record, direction: int) -> None:
    inputs, routes, times = features.added[direction], features.routes, features.threat.times
    her, maze = state.pacman.node, world.mazes[state.maze]
    row, gap = routes.row[routes.next_tile[her, direction]], routes.gap[her, direction]
    onward, plain = routes.onward[row, direction], routes.onward[row, NONE]
    # Between two tiles, as at the start, the one behind stands in for hers.
    here = her if world.tile[her] >= 0 else routes.next_tile[her, REVERSE[direction]]
    from_here = routes.onward[routes.row[here], NONE]

    # The casts keep this loop in narrow numbers, many to a processor vector.
    food, best_lead = np.int32(FAR), np.int32(-FAR)
    beside = around = closer = total = safe = np.int32(0)
    for tile in range(len(plain)):
        absent = np.int32(features.no_pill[tile])
        to_pill, is_pill = np.int32(plain[tile] | absent), np.int32(absent == 0)
        lead = np.int32(np.int32(times[tile]) - np.int32(onward[tile] + gap))
        food = min(food, to_pill)
        beside = np.int32(beside + (to_pill <= np.int32(TILE)))
        around = np.int32(around + (to_pill <= np.int32(AROUND)))
        closer = np.int32(closer + (to_pill < np.int32(from_here[tile])))
        total = np.int32(total + np.int32(is_pill * np.int32(onward[tile])))
        safe = np.int32(safe + np.int32(is_pill & np.int32(lead > 0)))
        best_lead = max(best_lead, lead if is_pill else np.int32(-FAR))

    nearest = int(food)
    for n in range(maze.power_pill_count):
        if has_pill(world, state, maze.power_pills[n]):
            nearest = min(nearest, plain[world.tile[maze.power_pills[n]]])
    features.ways[direction].food = nearest + gap
    inputs.food_near, inputs.food_span = nearness(nearest, NEAR), span(nearest, HORIZON)
    if state.pills_left:
        share = 1 / state.pills_left
        inputs.pills_beside = beside / DIRECTIONS
        inputs.pills_around = span(int(around), PILLS_AROUND)
        inputs.pills_closer, inputs.pills_safe = closer * share, safe * share
        inputs.pills_span = span(total * share, HORIZON)
        inputs.pills_best_lead = span(int(best_lead), WIDE)
