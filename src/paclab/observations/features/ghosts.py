"""The inputs that describe the ghosts, as seen from the next tile in a direction."""

from paclab.games.records import WALL
from paclab.jit import Record, inlined, vectorised
from paclab.mazes.maze import MAX_GHOSTS, TILE
from paclab.observations.features.inputs import (
    CLOSE,
    HORIZON,
    NEAR,
    SEEN_GHOSTS,
    WIDE,
    Features,
    lead,
    nearness,
    span,
    way_length,
)
from paclab.observations.routes import FAR, plain_length
from paclab.observations.threat import ghost_time


@vectorised
def see_ghosts(features: Features, world: Record, state: Record, direction: int, site: int) -> None:
    """`site` is the node of the nearest power pill that way, or WALL."""
    inputs, routes, order = features.inputs[direction], features.routes, features.order
    following = routes.next_tile[state.pacman.node, direction]
    for number in range(world.ghost_count):
        approach = features.threat.approaches[number]
        length = plain_length(world, approach.node, following)
        order[number] = (length + FAR * (state.ghosts[number].away > 0)) * MAX_GHOSTS + number
        share = 1 / world.ghost_count
        inputs.pack_x += share * span(world.x[approach.node] - world.x[following], WIDE)
        inputs.pack_y += share * span(world.y[approach.node] - world.y[following], WIDE)
        inputs.pack_span += share * span(length, HORIZON)
        coming = ghost_time(approach, routes, world.tile[following])
        inputs.pack_coming += share * span(coming, HORIZON)
    for number in range(world.ghost_count):
        rank = 0
        for other in range(world.ghost_count):
            rank += order[other] < order[number]
        if rank < SEEN_GHOSTS:
            features.ways[direction].ghosts[rank] = number
            _see_ghost(inputs.ghosts[rank], features, world, state, direction, number, site)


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
    if number % SEEN_GHOSTS:
        inputs.role[number % SEEN_GHOSTS - 1] = 1
    if ghost.edible:
        inputs.prey_fading = nearness(approach.harmless, NEAR)
    if ghost.away:
        inputs.returning = nearness(ghost.away * world.pace, NEAR)
        inputs.away_span = span(ghost.away * world.pace, WIDE)
        return
    apart = plain_length(world, ghost.node, following)
    closing = span(plain_length(world, ghost.node, her) - apart, TILE)
    ahead = way_length(routes, state, direction, world.tile[approach.tile])
    coming = ghost_time(approach, routes, world.tile[following])
    if ghost.edible:
        inputs.prey_near, inputs.prey_span = nearness(apart, CLOSE), span(ahead, HORIZON)
        inputs.prey_closing, inputs.prey_coming = closing, span(coming - apart, WIDE)
        inputs.prey_slack = span(approach.harmless - ahead, HORIZON)
        inputs.prey_spread = span(_spread(world, state, ghost), HORIZON)
        inputs.prey_x = span(world.x[ghost.node] - world.x[following], WIDE)
        inputs.prey_y = span(world.y[ghost.node] - world.y[following], WIDE)
        return
    inputs.ahead, inputs.closing = nearness(ahead, NEAR), closing
    inputs.coming, inputs.coming_span = nearness(coming, CLOSE), span(coming, HORIZON)
    junction = world.tile[routes.next_junction[her, direction]]
    to_junction = way_length(routes, state, direction, junction)
    inputs.junction_lead = lead(ghost_time(approach, routes, junction) - to_junction) - 1
    if site != WALL:
        to_site = way_length(routes, state, direction, world.tile[site])
        inputs.power_lead = span(ghost_time(approach, routes, world.tile[site]) - to_site, HORIZON)
    if features.has_modes:
        inputs.mode_ending = nearness(ghost.mode_timer * world.pace, WIDE)
    if ghost.scattering:
        _see_target(inputs, world, ghost, following)


@inlined
def _see_target(inputs: Record, world: Record, ghost: Record, following: int) -> None:
    to_target = plain_length(world, ghost.target, following)
    inputs.scattering, inputs.target_span = 1, span(to_target, HORIZON)
    # How far out of its way the ghost would have to go to meet the player: 0 if on its path.
    detour = plain_length(world, ghost.node, following) + to_target
    inputs.on_its_path = nearness(detour - plain_length(world, ghost.node, ghost.target), NEAR)


@inlined
def _spread(world: Record, state: Record, ghost: Record) -> int:
    """How far the farthest other edible ghost is from this one."""
    farthest = 0
    for number in range(world.ghost_count):
        other = state.ghosts[number]
        if other.edible and not other.away:
            # One of the two may be in the house, to which no path leads.
            there = plain_length(world, other.node, ghost.node)
            farthest = max(farthest, min(there, plain_length(world, ghost.node, other.node)))
    return farthest
