"""`features`, the inputs of `dqn`: one vector for each direction, seen from that direction.

Lengths appear as a *nearness*, which is 1 at no distance and falls towards 0, or as a *span*, which
grows in proportion up to a cap. A *lead* is how much sooner than a ghost the player gets somewhere.
"""

from typing import NamedTuple

import numpy as np

from paclab.games.board import MEMBER, REVERSE, SIZE, has_pill, holds
from paclab.games.records import (
    GHOST_POINTS,
    MSPACMAN,
    PILL_POINTS,
    POWER_PILL_POINTS,
    WORD_BITS,
    record,
)
from paclab.games.setup import Setup
from paclab.jit import Record, compiled, inlined, vectorised
from paclab.mazes.directions import DIRECTIONS
from paclab.mazes.maze import MAX_GHOSTS, TILE
from paclab.observations.routes import FAR, Routes, plain_length, routes_of
from paclab.observations.threat import (
    ESCAPE_TILES,
    Threat,
    assess,
    explore_escape,
    ghost_time,
    new_threat,
    pace,
)

NAME = "features/1"
SEEN_GHOSTS = 4
"""The nearest ghosts that get inputs of their own. All ghosts count in leads and escapes."""

# Scales, in quarter tiles.
CLOSE, NEAR, WIDE, HORIZON = 2 * TILE, 6 * TILE, 16 * TILE, 40 * TILE
FULL_CHAIN_POINTS = 15 * GHOST_POINTS
USUAL_POWER_PILLS = 4
FEW_PILLS = 8
USUAL_GOAL = 10_000


def _floats(names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), "f4")


GHOST_INPUTS = record(
    # While it is dangerous:
    **_floats("ahead coming coming_span closing junction_lead power_lead scattering mode_ending"),
    role=("f4", (3,)),  # its personality, if not the first
    # While it is edible:
    **_floats("prey_near prey_span prey_closing prey_coming prey_slack prey_fading prey_spread"),
    # While it is in the lair or dead:
    **_floats("returning away_span"),
)

INPUTS = record(
    # The same for every direction:
    **_floats("pills_left few_pills power_pills_left no_power_pill last_power_pill"),
    **_floats("edible_left power_length time_left time_ending last_level"),
    **_floats("points_needed nearly_won spare_points dangerous edible away farthest_ghost"),
    chain=("f4", (3,)),  # whether the next ghost pays 400, 800 or more
    # The way itself:
    **_floats("back straight x y junction_span junction_lead ghost_start_span"),
    **_floats("pill_next pill_near pill_span pill_density"),
    **_floats("power_next power_near power_span power_lead power_in_corridor second_power_span"),
    **_floats("power_gathering site_to_start"),
    # What can be reached that way ahead of every ghost:
    **_floats("escape_tiles escape_junctions escape_depth trapped blocked territory"),
    **_floats("safe_pill safe_power_pill safe_power_near"),
    ghosts=(GHOST_INPUTS, (SEEN_GHOSTS,)),  # nearest first
)
INPUT_COUNT = INPUTS.itemsize // np.dtype("f4").itemsize


class Features(NamedTuple):
    vectors: np.ndarray
    """float32 [direction, INPUT_COUNT]: what `observe` writes. Zeros for a wall."""
    inputs: np.ndarray
    """The same memory as one INPUTS a direction."""
    routes: Routes
    threat: Threat
    no_pill: np.ndarray
    """[tile]: 0 where an ordinary pill lies, otherwise FAR."""
    order: np.ndarray
    """Sort keys of the ghosts."""


def new_features(setup: Setup) -> Features:
    """Tables and scratch space for one game at a time."""
    routes = routes_of(setup)
    vectors = np.zeros((DIRECTIONS, INPUT_COUNT), np.float32)
    words = -(-routes.onward.shape[-1] // WORD_BITS)
    return Features(
        vectors=vectors,
        inputs=vectors.reshape(-1).view(INPUTS),
        routes=routes,
        threat=new_threat(routes),
        no_pill=np.zeros(words * WORD_BITS, np.int16),
        order=np.zeros(MAX_GHOSTS, np.int64),
    )


@compiled
def observe(features: Features, world: Record, state: Record, directions: int) -> None:
    """Fill in `features.vectors` for a set of open directions."""
    assess(features.threat, features.routes, world, state)
    _mark_pills(features.no_pill, world, state)
    for direction in range(DIRECTIONS):
        for n in range(INPUT_COUNT):
            features.vectors[direction, n] = 0
    first = MEMBER[directions, 0]
    _see_game(features.inputs[first], features, world, state)
    for n in range(1, SIZE[directions]):
        features.inputs[MEMBER[directions, n]] = features.inputs[first]
    for direction in range(DIRECTIONS):
        if holds(directions, direction):
            _see_way(features, world, state, direction)
            _see_escape(features, world, state, direction)
            _see_ghosts(
                features, world, state, direction, _see_power(features, world, state, direction)
            )


@inlined
def _nearness(length: float, scale: float) -> float:
    return scale / (scale + max(length, 0))


@inlined
def _span(length: float, scale: float) -> float:
    return max(min(length * (1 / scale), 1.5), -1.5)


@inlined
def _lead(lead: float) -> float:
    """From -1 to 1, and steepest around 0, where it decides between life and death."""
    return lead / (abs(lead) + CLOSE)


@inlined
def _way_length(routes: Routes, state: Record, direction: int, tile: int) -> int:
    """How far a tile is for the player who sets off in this direction and never turns back."""
    her = state.pacman.node
    row = routes.row[routes.next_tile[her, direction]]
    return routes.gap[her, direction] + routes.onward[row, direction, tile]


@vectorised
def _mark_pills(no_pill: np.ndarray, world: Record, state: Record) -> None:
    for word in range(len(no_pill) // WORD_BITS):
        bits, marks = state.pills[word], no_pill[word * WORD_BITS : (word + 1) * WORD_BITS]
        for bit in range(WORD_BITS):
            marks[bit] = 0 if (bits >> np.uint64(bit)) & np.uint64(1) else FAR
    maze = world.mazes[state.maze]
    for n in range(maze.power_pill_count):
        no_pill[world.tile[maze.power_pills[n]]] = FAR


@vectorised
def _see_game(inputs: Record, features: Features, world: Record, state: Record) -> None:
    inputs.pills_left = state.pills_left / max(world.mazes[state.maze].pill_count, 1)
    inputs.few_pills = _nearness(state.pills_left, FEW_PILLS)
    inputs.power_pills_left = _span(state.power_pills_left, USUAL_POWER_PILLS)
    inputs.no_power_pill = state.power_pills_left == 0
    inputs.last_power_pill = state.power_pills_left == 1

    edible_left = 0
    for number in range(world.ghost_count):
        ghost, node = state.ghosts[number], features.threat.approaches[number].node
        edible_left = max(edible_left, ghost.edible)
        inputs.away += (ghost.away > 0) / SEEN_GHOSTS
        inputs.edible += (ghost.edible > 0) / SEEN_GHOSTS
        inputs.dangerous += (ghost.edible == 0 and ghost.away == 0) / SEEN_GHOSTS
        length = plain_length(world, node, state.pacman.node) + ghost.away * pace(world)
        inputs.farthest_ghost = max(inputs.farthest_ghost, _span(length, HORIZON))

    if world.game == MSPACMAN:
        rules = world.mspacman
        power_time, limit, played = (
            rules.edible_times[state.level],
            rules.level_limit,
            state.level_tick,
        )
        inputs.last_level = state.level == rules.levels
    else:
        power_time, limit, played = world.speedrun.power_time, world.tick_limit, state.tick
        edible_left = state.power_timer
        _see_goal(inputs, world, state)
    inputs.edible_left = _span(edible_left * pace(world), HORIZON)
    inputs.power_length = _span(power_time * pace(world), HORIZON)
    inputs.time_left = 1 - played / limit
    inputs.time_ending = _nearness((limit - played) * pace(world), HORIZON)
    if edible_left and state.multiplier > 1:
        inputs.chain[min(state.multiplier // 4, 2)] = 1


@inlined
def _see_goal(inputs: Record, world: Record, state: Record) -> None:
    if world.speedrun.goal:
        needed = world.speedrun.goal - state.score
        inputs.points_needed = _span(needed, USUAL_GOAL)
        inputs.nearly_won = _nearness(needed, GHOST_POINTS)
        left = PILL_POINTS * state.pills_left
        left += (POWER_PILL_POINTS + FULL_CHAIN_POINTS) * state.power_pills_left
        inputs.spare_points = _span(left - needed, FULL_CHAIN_POINTS)


@vectorised
def _see_way(features: Features, world: Record, state: Record, direction: int) -> None:
    inputs, routes, times = features.inputs[direction], features.routes, features.threat.times
    her, maze = state.pacman.node, world.mazes[state.maze]
    following, gap = routes.next_tile[her, direction], routes.gap[her, direction]
    inputs.back = direction == REVERSE[state.pacman.heading]
    inputs.straight = direction == state.pacman.heading
    inputs.x, inputs.y = _span(world.x[following], HORIZON), _span(world.y[following], HORIZON)
    junction = world.tile[routes.next_junction[her, direction]]
    to_junction = _way_length(routes, state, direction, junction)
    inputs.junction_span = _span(to_junction, WIDE)
    inputs.junction_lead = _lead(times[junction] - to_junction)
    inputs.ghost_start_span = _span(plain_length(world, maze.ghost_starts[0], following), HORIZON)

    lengths = routes.onward[routes.row[following], direction]
    nearest, density, territory = np.int32(FAR), np.int32(0), np.int32(0)
    for tile in range(len(lengths)):
        to_pill = np.int32(lengths[tile] | features.no_pill[tile])
        nearest = min(nearest, to_pill)
        density = np.int32(density + max(np.int32(WIDE - to_pill), np.int32(0)))
        territory = np.int32(territory + (np.float32(lengths[tile] + gap) < times[tile]))
    inputs.pill_next = nearest == 0
    inputs.pill_near, inputs.pill_span = _nearness(nearest, CLOSE), _span(nearest, HORIZON)
    inputs.pill_density = _span(density, WIDE * WIDE // TILE)
    inputs.territory = territory / maze.tile_count


@vectorised
def _see_escape(features: Features, world: Record, state: Record, direction: int) -> None:
    explore_escape(features.threat, features.routes, world, state, direction)
    inputs, escape = features.inputs[direction], features.threat.escapes[0]
    inputs.escape_tiles = escape.tiles / ESCAPE_TILES
    inputs.escape_junctions = escape.junctions / (ESCAPE_TILES / 6)
    inputs.escape_depth = _span(escape.depth, WIDE)
    inputs.trapped = escape.tiles < ESCAPE_TILES
    inputs.blocked = escape.junctions == 0
    if escape.pill < FAR:
        inputs.safe_pill = _nearness(escape.pill, NEAR)
    if escape.power_pill < FAR:
        inputs.safe_power_pill, inputs.safe_power_near = 1, _nearness(escape.power_pill, NEAR)


@vectorised
def _see_power(features: Features, world: Record, state: Record, direction: int) -> int:
    """Returns the node of the nearest power pill that way, or -1."""
    inputs, routes, maze = features.inputs[direction], features.routes, world.mazes[state.maze]
    site, nearest, second = -1, FAR, FAR
    for n in range(maze.power_pill_count):
        if has_pill(world, state, maze.power_pills[n]):
            length = _way_length(routes, state, direction, world.tile[maze.power_pills[n]])
            second = min(second, max(nearest, length))
            if length < nearest:
                site, nearest = maze.power_pills[n], length
    if site < 0:
        return site
    her = state.pacman.node
    junction = world.tile[routes.next_junction[her, direction]]
    inputs.power_next = site == routes.next_tile[her, direction]
    inputs.power_near, inputs.power_span = _nearness(nearest, NEAR), _span(nearest, HORIZON)
    inputs.power_lead = _lead(features.threat.times[world.tile[site]] - nearest)
    inputs.power_in_corridor = nearest <= _way_length(routes, state, direction, junction)
    inputs.second_power_span = _span(second, HORIZON) if second < FAR else 0
    inputs.site_to_start = _span(plain_length(world, maze.ghost_starts[0], site), HORIZON)
    last = 0.0
    for number in range(world.ghost_count):
        last = max(last, ghost_time(features.threat.approaches[number], routes, world.tile[site]))
    inputs.power_gathering = _span(last - nearest, HORIZON)
    return site


@vectorised
def _see_ghosts(
    features: Features, world: Record, state: Record, direction: int, site: int
) -> None:
    approaches, order = features.threat.approaches, features.order
    following = features.routes.next_tile[state.pacman.node, direction]
    for number in range(world.ghost_count):
        length = plain_length(world, approaches[number].node, following)
        order[number] = (length + FAR * (state.ghosts[number].away > 0)) * MAX_GHOSTS + number
    for number in range(world.ghost_count):
        rank = 0
        for other in range(world.ghost_count):
            rank += order[other] < order[number]
        if rank < SEEN_GHOSTS:
            inputs = features.inputs[direction].ghosts[rank]
            _see_ghost(inputs, features, world, state, direction, number, site)


@inlined
def _see_ghost(
    inputs: Record,
    features: Features,
    world: Record,
    state: Record,
    direction: int,
    number: int,
    site: int,
) -> None:
    routes, ghost, her = features.routes, state.ghosts[number], state.pacman.node
    approach, following = features.threat.approaches[number], routes.next_tile[her, direction]
    if ghost.away:
        inputs.returning = _nearness(ghost.away * pace(world), NEAR)
        inputs.away_span = _span(ghost.away * pace(world), WIDE)
        inputs.prey_fading = _nearness(approach.harmless, NEAR) if ghost.edible else 0
        return
    apart = plain_length(world, ghost.node, following)
    closing = _span(plain_length(world, ghost.node, her) - apart, TILE)
    ahead = _way_length(routes, state, direction, world.tile[approach.tile])
    coming = ghost_time(approach, routes, world.tile[following])
    if number % SEEN_GHOSTS:
        inputs.role[number % SEEN_GHOSTS - 1] = 1
    if ghost.edible:
        inputs.prey_near, inputs.prey_span = _nearness(apart, CLOSE), _span(ahead, HORIZON)
        inputs.prey_closing, inputs.prey_coming = closing, _span(coming - apart, WIDE)
        inputs.prey_slack = _span(approach.harmless - ahead, WIDE * 2)
        inputs.prey_fading = _nearness(approach.harmless, NEAR)
        inputs.prey_spread = _span(_spread(world, state, ghost), HORIZON)
        return
    junction = world.tile[routes.next_junction[her, direction]]
    to_junction = _way_length(routes, state, direction, junction)
    inputs.ahead, inputs.closing = _nearness(ahead, NEAR), closing
    inputs.coming, inputs.coming_span = _nearness(coming, CLOSE), _span(coming, HORIZON)
    inputs.junction_lead = _lead(ghost_time(approach, routes, junction) - to_junction) - 1
    if site >= 0:
        to_site = _way_length(routes, state, direction, world.tile[site])
        inputs.power_lead = _span(
            ghost_time(approach, routes, world.tile[site]) - to_site, WIDE * 2
        )
    if world.game != MSPACMAN:
        inputs.mode_ending = _nearness(ghost.mode_timer * pace(world), WIDE)
        if ghost.scattering:
            inputs.scattering = 0.5 + _nearness(plain_length(world, ghost.target, following), WIDE)


@inlined
def _spread(world: Record, state: Record, ghost: Record) -> int:
    """How far the farthest other edible ghost is from this one."""
    farthest = 0
    for number in range(world.ghost_count):
        other = state.ghosts[number]
        if other.edible and not other.away:
            there = min(
                plain_length(world, other.node, ghost.node),
                plain_length(world, ghost.node, other.node),
            )
            farthest = max(farthest, there)
    return farthest
