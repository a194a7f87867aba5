"""Version 2's inputs on the ghosts: where they are bound, and how many one power pill can catch."""

from paclab.games.board import MEMBER, REVERSE, SIZE, onward_exits
from paclab.games.facts import power_time
from paclab.games.records import WALL, record
from paclab.jit import Record, inlined, vectorised
from paclab.jit.pointers import stack_record
from paclab.mazes.maze import MAX_GHOSTS
from paclab.observations.features.inputs import (
    HORIZON,
    LONGEST_CHAIN,
    NEAR,
    SEEN_GHOSTS,
    WIDE,
    Features,
    span,
)
from paclab.observations.routes import FAR, Routes, plain_length

PACK = record(  # the ghosts that are in play, whichever way the player goes
    hunted="i8",  # a bit for each that is edible or, if none is, for each
    spread="i8",  # the greatest distance between two
    between=("i2", (MAX_GHOSTS, MAX_GHOSTS)),
    turn=("i2", (MAX_GHOSTS,)),  # the node of its next junction
    to_turn=("i2", (MAX_GHOSTS,)),
    to_last_turn=("i2", (MAX_GHOSTS,)),
)
_new_pack = stack_record(PACK)


@vectorised
def see_chains(features: Features, world: Record, state: Record, directions: int) -> None:
    pack = _new_pack()
    _survey(pack, features.routes, world, state)
    for n in range(SIZE[directions]):
        direction = MEMBER[directions, n]
        inputs, way = features.added[direction], features.ways[direction]
        following = features.routes.next_tile[state.pacman.node, direction]
        inputs.pack_spread = span(pack.spread, HORIZON)
        _see_tour(inputs, pack, world, state, following)
        for rank in range(min(world.ghost_count, SEEN_GHOSTS)):
            number = way.ghosts[rank]
            if not state.ghosts[number].away:
                _see_ghost(inputs.ghosts[rank], pack, world, state, number, following, way.site)


@inlined
def _survey(pack: Record, routes: Routes, world: Record, state: Record) -> None:
    in_play = edible = pack.spread = 0
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        if ghost.away:
            continue
        in_play |= 1 << number
        edible |= (ghost.edible > 0) << number
        node, ways = ghost.node, onward_exits(world, ghost.node, ghost.heading)
        turn = routes.next_junction[node, MEMBER[ways, 0]] if SIZE[ways] == 1 else node
        last_turn = routes.next_junction[node, REVERSE[ghost.heading]]
        pack.turn[number], pack.to_turn[number] = turn, plain_length(world, node, turn)
        pack.to_last_turn[number] = 0 if last_turn == WALL else plain_length(world, node, last_turn)
        for other in range(number):
            if in_play >> other & 1:
                length = plain_length(world, state.ghosts[other].node, node)
                if length == FAR:  # no path leads into the house
                    length = plain_length(world, node, state.ghosts[other].node)
                pack.between[number, other] = pack.between[other, number] = length
                pack.spread = max(pack.spread, length)
    pack.hunted = edible if edible else in_play


@inlined
def _see_tour(inputs: Record, pack: Record, world: Record, state: Record, start: int) -> None:
    """Go from ghost to nearest ghost, as if they stood still."""
    left, travelled, last = pack.hunted, 0, -1
    for link in range(LONGEST_CHAIN):
        if not left:
            return
        nearest, least = 0, FAR + 1
        for number in range(world.ghost_count):
            if left >> number & 1:
                if link:
                    length = pack.between[last, number]
                else:
                    length = plain_length(world, state.ghosts[number].node, start)
                if length < least:
                    nearest, least = number, length
        left, travelled, last = left & ~(1 << nearest), travelled + least, nearest
        edible = state.ghosts[nearest].edible
        if edible:
            inputs.hunt[link] = _suffices(edible * world.pace - travelled)
        else:
            inputs.ambush[link] = _suffices(power_time(world, state) * world.pace - travelled)


@inlined
def _suffices(slack: float) -> float:
    """From 0 to 1, and a half where there is just enough time."""
    return 0.5 + 0.5 * slack / (abs(slack) + WIDE)


@inlined
def _see_ghost(
    inputs: Record,
    pack: Record,
    world: Record,
    state: Record,
    number: int,
    following: int,
    site: int,
) -> None:
    ghost = state.ghosts[number]
    node, apart = ghost.node, plain_length(world, ghost.node, following)
    straight = abs(world.x[node] - world.x[following]) + abs(world.y[node] - world.y[following])
    inputs.apart, inputs.straight_span = span(apart, WIDE), span(straight, WIDE)
    inputs.turn_span = span(pack.to_turn[number], NEAR)
    inputs.turn_closing = span(apart - plain_length(world, pack.turn[number], following), NEAR)
    if site != WALL and not ghost.edible:
        inputs.site_span = span(plain_length(world, node, site), WIDE)
        inputs.back_span = span(pack.to_last_turn[number], NEAR)
