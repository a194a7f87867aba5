"""A few features of each open direction, seen from there, so that all four share what they learn.

Each built-in one is a share from 0 to 1. A user's features come beside them, unscaled.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from paclab.games.board import MEMBER, REVERSE, SIZE, has_pill, holds, nearest_pill, towards
from paclab.games.facts import ghost_wait, ticks_left
from paclab.games.setup import Setup
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS, NONE
from paclab.mazes.maze import TILE
from paclab.observations.feature_set import VECTORS, FeatureSet, call_features
from paclab.observations.routes import FAR, Routes, plain_length, routes_of
from paclab.observations.threat import (
    ESCAPE_TILES,
    Threat,
    assess,
    explore_escape,
    ghost_time,
    new_threat,
)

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
    "gathering",
    "straggler",
    "scatter",
    "refuge",
    "lure",
    "urgency",
    "chain",
)
PILL, GHOST, POWER_PILL, PREY, LEAD, ESCAPE, CROWD, SHORTEST, REVERSAL = range(9)
GATHERING, STRAGGLER, SCATTER, REFUGE, LURE, URGENCY, CHAIN = range(REVERSAL + 1, len(FEATURES))
FEATURE_SETS = {"direction": FEATURES[:GATHERING], "tactical": FEATURES}

# The lengths, in quarter tiles, whose share is a half.
PILL_SCALE, GHOST_SCALE, POWER_SCALE = 2 * TILE, 4 * TILE, 4 * TILE
PREY_SCALE, LEAD_SCALE, CROWD_SCALE = 8 * TILE, 3 * TILE, 12 * TILE
GATHERING_SCALE, URGENCY_SCALE = 24 * TILE, 60 * TILE
NOT_THERE = 0.01
"""The nearness of anything that is FAR is below this."""
LATE_COST = 4
"""In choosing a refuge: how much more than its distance it counts that she would be late."""
NO_FUNCTION = 0


class DirectionInputs(NamedTuple):
    routes: Routes
    threat: Threat
    shares: np.ndarray
    """[direction, feature]."""
    built_in: int
    """How many of FEATURES are measured: none, or those of one of FEATURE_SETS."""
    own_function: int
    own: np.ndarray
    """One VECTORS: the user's features."""


def new_direction_inputs(setup: Setup, built_in: int, own: FeatureSet | None) -> DirectionInputs:
    """Tables and scratch space for one game at a time."""
    routes = routes_of(setup)
    return DirectionInputs(
        routes=routes,
        threat=new_threat(routes),
        shares=np.zeros((DIRECTIONS, len(FEATURES))),
        built_in=built_in,
        own_function=NO_FUNCTION if own is None else own.address(setup),
        own=np.zeros(1, VECTORS),
    )


def named_lines(values: Mapping[str, float]) -> list[str]:
    """A user's features in lines that fit the overlay."""
    return [f"{name:<20.20}{value:>13.4g}" for name, value in values.items()]


@inlined
def observe_directions(inputs: DirectionInputs, world: Record, state: Record) -> None:
    """Fill in `inputs.shares` and `inputs.own` for the open directions."""
    if inputs.built_in:
        _measure(inputs, world, state)
    if inputs.own_function != NO_FUNCTION:
        exits = int(np.int64(world.exits[state.pacman.node]))
        call_features(inputs.own_function, world, state, exits, inputs.own[0])


@compiled
def _measure(inputs: DirectionInputs, world: Record, state: Record) -> None:
    routes, threat, shares, her = inputs.routes, inputs.threat, inputs.shares, state.pacman.node
    assess(threat, routes, world, state)
    exits, crowd, is_tactical = world.exits[her], _crowd(world, state), inputs.built_in > GATHERING
    power_pills_are_spare = is_tactical and _has_no_use_for_power(world, state)
    to_prey, to_pill, nearest_prey, nearest_safe_pill = NONE, NONE, FAR, FAR
    for n in range(SIZE[exits]):
        direction = MEMBER[exits, n]
        escape = explore_escape(threat, routes, world, state, direction)
        pill, power_pill = escape.pill, escape.power_pill
        if power_pills_are_spare:
            pill, power_pill = min(pill, power_pill), FAR
        way, gap = shares[direction], routes.gap[her, direction]
        following = routes.next_tile[her, direction]
        lengths = routes.onward[routes.row[following], direction]
        junction = world.tile[routes.next_junction[her, direction]]
        lead = threat.times[junction] - gap - lengths[junction]
        prey = _prey(threat, world, state, lengths)

        way[PILL] = _nearness(pill - gap, PILL_SCALE)
        way[GHOST] = _nearness(threat.times[world.tile[following]], GHOST_SCALE)
        way[POWER_PILL] = _nearness(power_pill - gap, POWER_SCALE)
        way[PREY] = _nearness(prey, PREY_SCALE)
        way[LEAD] = _lead_share(lead)
        way[ESCAPE] = np.sqrt(escape.tiles / ESCAPE_TILES)
        way[CROWD] = crowd
        way[REVERSAL] = direction == REVERSE[state.pacman.heading]
        way[SHORTEST] = 0
        if prey < nearest_prey:
            to_prey, nearest_prey = direction, prey
        if pill < nearest_safe_pill:
            to_pill, nearest_safe_pill = direction, pill
    if is_tactical:
        _measure_pack(inputs, world, state)
        _measure_refuges(inputs, world, state, to_prey == NONE and not power_pills_are_spare)
        to_prey = NONE if to_prey == NONE else _start_of_chase(inputs, world, state)
    shortest = to_pill if to_prey == NONE else to_prey
    if shortest == NONE:
        shortest = towards(world, her, exits, nearest_pill(world, state, her))
    shares[shortest, SHORTEST] = 1


@inlined
def _measure_pack(inputs: DirectionInputs, world: Record, state: Record) -> None:
    """The features that tell when a power pill pays."""
    her, approaches, routes = state.pacman.node, inputs.threat.approaches, inputs.routes
    edible, scatter, waits = False, 0, 0
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        edible |= ghost.edible > 0
        scatter += ghost.scattering or ghost.away > 0
        waits += ghost_wait(world, state, number)
    gathering, chain = 0.0, 1 - 1 / (1 + state.multiplier) if edible else 0.0
    if not edible:
        tour = _tour(inputs.threat, world, her, (1 << world.ghost_count) - 1)
        gathering = _nearness(tour + waits * world.pace, GATHERING_SCALE)
    time_for_each = ticks_left(world, state) * world.pace / max(state.power_pills_left, 1)
    urgency = _nearness(time_for_each, URGENCY_SCALE) if state.power_pills_left else 0.0
    for n in range(SIZE[world.exits[her]]):
        direction, last = MEMBER[world.exits[her], n], 0.0
        way, tile = inputs.shares[direction], world.tile[routes.next_tile[her, direction]]
        for number in range(world.ghost_count):
            last = max(last, ghost_time(approaches[number], routes, tile))
        way[STRAGGLER] = 0.0 if edible else _nearness(last, CROWD_SCALE)
        way[GATHERING], way[URGENCY], way[CHAIN] = gathering, urgency, chain
        way[SCATTER] = scatter / max(world.ghost_count, 1)


@inlined
def _measure_refuges(inputs: DirectionInputs, world: Record, state: Record, lures: bool) -> None:
    """Her lead at the safest power pill after a move, even if she must turn back to get there."""
    her, routes, maze = state.pacman.node, inputs.routes, world.mazes[state.maze]
    exits, lure, least_cost = world.exits[her], NONE, np.inf
    for direction in range(DIRECTIONS):
        inputs.shares[direction, REFUGE] = inputs.shares[direction, LURE] = 0
    for number in range(maze.power_pill_count):
        site = maze.power_pills[number]
        if not has_pill(world, state, site):
            continue
        deadline = _earliest_ghost(inputs, world, world.tile[site])
        for n in range(SIZE[exits]):
            direction = MEMBER[exits, n]
            way, following = inputs.shares[direction], routes.next_tile[her, direction]
            length = routes.gap[her, direction] + plain_length(world, following, site)
            way[REFUGE] = max(way[REFUGE], _lead_share(deadline - length))
            cost = length + LATE_COST * max(length + TILE - deadline, 0)
            if cost < least_cost:
                lure, least_cost = direction, cost
    if lures and lure != NONE:
        inputs.shares[lure, LURE] = 1


@inlined
def _earliest_ghost(inputs: DirectionInputs, world: Record, tile: int) -> float:
    """If they were as fast as she is. To be there sooner then means that none can bar her way."""
    earliest = float(FAR)
    for number in range(world.ghost_count):
        approach = inputs.threat.approaches[number]
        length = inputs.routes.onward[approach.row, approach.heading, tile]
        earliest = min(earliest, approach.delay + approach.lag + length)
    return earliest


@inlined
def _start_of_chase(inputs: DirectionInputs, world: Record, state: Record) -> int:
    """The direction of the shortest way past all the edible ghosts."""
    her, routes, prey = state.pacman.node, inputs.routes, 0
    for number in range(world.ghost_count):
        prey |= (state.ghosts[number].edible > 0 and not state.ghosts[number].away) << number
    start, least = NONE, np.inf
    for number in range(world.ghost_count):
        if not holds(prey, number):
            continue
        approach = inputs.threat.approaches[number]
        rest = _tour(inputs.threat, world, approach.node, prey ^ 1 << number)
        for n in range(SIZE[world.exits[her]]):
            direction = MEMBER[world.exits[her], n]
            row = routes.row[routes.next_tile[her, direction]]
            length = routes.onward[row, direction, world.tile[approach.tile]]
            if length < approach.harmless and length + rest < least:
                start, least = direction, length + rest
    return start


@inlined
def _has_no_use_for_power(world: Record, state: Record) -> bool:
    """Whether power pills are only more pills to clear."""
    return world.ghost_count == 0 or (world.can_be_won and not world.goal and not state.pills_left)


@inlined
def _nearness(length: float, scale: float) -> float:
    """Apart from that of `features`, which is `vectorised` and so may round otherwise."""
    return scale / (scale + max(length, 0))


@inlined
def _lead_share(lead: float) -> float:
    return 0.5 + 0.5 * lead / (abs(lead) + LEAD_SCALE)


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
    """The ghosts' mean nearness."""
    total = 0.0
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        if not ghost.away:
            total += _nearness(plain_length(world, ghost.node, state.pacman.node), CROWD_SCALE)
    return total / max(world.ghost_count, 1)


@inlined
def _tour(threat: Threat, world: Record, start: int, ghosts: int) -> int:
    """The length of a way past a set of ghosts, always on to the nearest."""
    at, left, total = int(start), int(ghosts), 0
    while left:
        nearest, least = 0, FAR + 1
        for number in range(world.ghost_count):
            node = threat.approaches[number].node
            # One of the two may be in the house, to which no path leads.
            length = min(plain_length(world, node, at), plain_length(world, at, node))
            if holds(left, number) and length < least:
                nearest, least = number, length
        at, left, total = threat.approaches[nearest].node, left ^ 1 << nearest, total + least
    return total
