"""Filling in version 1's inputs: those that all directions share, then each direction's own."""

import numpy as np

from paclab.games.board import MEMBER, SIZE, has_pill
from paclab.games.facts import clock_length, clock_used, power_time
from paclab.games.records import GHOST_POINTS, PILL_POINTS, POWER_PILL_POINTS, WORD_BITS
from paclab.jit import Record, inlined, vectorised
from paclab.mazes.directions import DIRECTIONS
from paclab.mazes.maze import TILE
from paclab.observations.features.ghosts import see_ghosts
from paclab.observations.features.inputs import (
    HORIZON,
    INPUT_COUNT,
    LONGEST_CHAIN,
    SEEN_GHOSTS,
    Features,
    nearness,
    set_dial,
    span,
)
from paclab.observations.features.way import see_escape, see_power_pills, see_way
from paclab.observations.routes import FAR, plain_length
from paclab.observations.threat import assess

USUAL_GOAL = 10_000
CHAIN_POINTS = GHOST_POINTS * (2**LONGEST_CHAIN - 1)
USUAL_POWER_PILLS = 4
FEW_PILLS = 8
CLOCK_STEP = 20 * TILE
MODE_HORIZON = 100 * TILE


@vectorised
def observe(features: Features, world: Record, state: Record, directions: int) -> None:
    """Fill in the inputs of version 1, for a set of open directions."""
    assess(features.threat, features.routes, world, state)
    _mark_pills(features.no_pill, world, state)
    for direction in range(DIRECTIONS):
        for n in range(INPUT_COUNT):
            features.vectors[direction, n] = 0
    shared = features.inputs[MEMBER[directions, 0]]
    _see_pills(shared, world, state)
    _see_team(shared, features, world, state)
    _see_time(shared, world, state)
    if world.goal:
        _see_goal(shared, world, state)
    for n in range(1, SIZE[directions]):
        features.inputs[MEMBER[directions, n]] = shared
    for n in range(SIZE[directions]):
        direction = MEMBER[directions, n]
        see_way(features, world, state, direction)
        see_escape(features, world, state, direction)
        site = see_power_pills(features, world, state, direction)
        see_ghosts(features, world, state, direction, site)
        features.ways[direction].site = site


@inlined
def _mark_pills(no_pill: np.ndarray, world: Record, state: Record) -> None:
    for word in range(len(no_pill) // WORD_BITS):
        bits, marks = state.pills[word], no_pill[word * WORD_BITS :]
        for bit in range(WORD_BITS):
            marks[bit] = 0 if (bits >> np.uint64(bit)) & np.uint64(1) else FAR
    maze = world.mazes[state.maze]
    for n in range(maze.power_pill_count):
        no_pill[world.tile[maze.power_pills[n]]] = FAR


@inlined
def _see_pills(inputs: Record, world: Record, state: Record) -> None:
    maze = world.mazes[state.maze]
    inputs.pills_left = state.pills_left / max(maze.pill_count, 1)
    inputs.few_pills = nearness(state.pills_left, FEW_PILLS)
    inputs.power_pills_left = span(state.power_pills_left, USUAL_POWER_PILLS)
    inputs.no_power_pill = state.power_pills_left == 0
    inputs.last_power_pill = state.power_pills_left == 1
    for n in range(min(maze.power_pill_count, USUAL_POWER_PILLS)):
        inputs.sites_eaten[n] = not has_pill(world, state, maze.power_pills[n])


@inlined
def _see_team(inputs: Record, features: Features, world: Record, state: Record) -> None:
    edible_left = state.power_timer
    for number in range(world.ghost_count):
        ghost, node = state.ghosts[number], features.threat.approaches[number].node
        edible_left = max(edible_left, ghost.edible)
        inputs.away += (ghost.away > 0) / SEEN_GHOSTS
        inputs.edible += (ghost.edible > 0) / SEEN_GHOSTS
        inputs.dangerous += (ghost.edible == 0 and ghost.away == 0) / SEEN_GHOSTS
        length = plain_length(world, node, state.pacman.node) + ghost.away * world.pace
        inputs.farthest_ghost = max(inputs.farthest_ghost, span(length, HORIZON))
        mode_left = span(ghost.mode_timer * world.pace, MODE_HORIZON) / SEEN_GHOSTS
        if ghost.scattering:
            inputs.scattering += 1 / SEEN_GHOSTS
            inputs.scatter_left += 2 * mode_left  # scatters are the shorter
        else:
            inputs.chase_left += mode_left
    inputs.edible_left = span(edible_left * world.pace, HORIZON)
    if edible_left and state.multiplier > 1:
        inputs.chain[min(state.multiplier // 4, 2)] = 1


@inlined
def _see_time(inputs: Record, world: Record, state: Record) -> None:
    limit, played = clock_length(world), clock_used(world, state)
    inputs.last_level = state.level == world.levels and not world.can_be_won
    inputs.power_length = span(power_time(world, state) * world.pace, HORIZON)
    inputs.time_left = 1 - played / limit
    inputs.time_ending = nearness((limit - played) * world.pace, HORIZON)
    set_dial(inputs.clock, state.level_tick * world.pace / CLOCK_STEP, 1.0)


@inlined
def _see_goal(inputs: Record, world: Record, state: Record) -> None:
    needed = world.goal - state.score
    inputs.points_needed = span(needed, USUAL_GOAL)
    inputs.nearly_won = nearness(needed, GHOST_POINTS)
    left = PILL_POINTS * state.pills_left
    left += (POWER_PILL_POINTS + CHAIN_POINTS) * state.power_pills_left
    inputs.spare_points = span(left - needed, CHAIN_POINTS)

    # Count from the start of the running chain, as if every chain from there on were whole.
    chains, rest = divmod(needed + GHOST_POINTS * (state.multiplier - 1), CHAIN_POINTS)
    inputs.pills_short = span(rest, CHAIN_POINTS // 3)
    eaten = min(state.multiplier // 2, LONGEST_CHAIN - 1)
    set_dial(inputs.ghosts_needed, chains * LONGEST_CHAIN - eaten, 1.0)
