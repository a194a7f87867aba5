"""Where Ms. Pac-Man's ghosts turn. Beyond the fourth, ghosts take the four roles again."""

from paclab.games import chance
from paclab.games.board import (
    MEMBER,
    SIZE,
    away_from,
    distance,
    has_pill,
    onward_exits,
    team_number,
    towards,
)
from paclab.games.mspacman import arcade
from paclab.games.mspacman.rules import AGGRESSIVE, ARCADE, LEGACY, RANDOM, RECKONING, STARTER
from paclab.games.records import HANDED
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import NONE

ROLES = 4
BY_PATH, BY_EUCLID, BY_MANHATTAN, BY_CHANCE = range(ROLES)  # the roles of `legacy`

# `reckoning`, in steps
CROWDED_MEAN_DISTANCE = 30
RETREAT_DISTANCE = 10
POWER_PILL_DISTANCE = 15
CORNERS_2012 = (0, 2, 1, 3)


@inlined
def plan(world: Record, state: Record) -> None:
    """Note what the team must know before any ghost has moved."""
    team = team_number(world, state)
    if state.team.steered:
        _plan_for_any(world, state)
    elif team == ARCADE:
        arcade.plan(state)
    elif team == RECKONING and _any_may_choose(world, state):
        note_crowding(world, state)


@inlined
def _any_may_choose(world: Record, state: Record) -> bool:
    """Far quicker than the six distances that it usually spares."""
    found = False
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        found |= SIZE[onward_exits(world, ghost.node, ghost.heading)] > 1 or ghost.must_choose
    return found


@compiled
def _plan_for_any(world: Record, state: Record) -> None:
    """A ghost may be handed to any team at any time, so `arcade`'s clock keeps running."""
    arcade.plan(state)
    for number in range(world.ghost_count):
        if state.team.options[number] and state.team.requests[number] == HANDED + RECKONING:
            note_crowding(world, state)


@compiled
def turn(world: Record, state: Record, number: int, options: int) -> int:
    """The option that a ghost takes when it has several."""
    request = HANDED + team_number(world, state)
    if state.team.steered:
        request = state.team.requests[number]
    if request > HANDED:
        request = _request(world, state, request - HANDED, number, options)
    return chance.granted(world, state, number, options, request)


@inlined
def _request(world: Record, state: Record, team: int, number: int, options: int) -> int:
    ghost, her, is_2012 = state.ghosts[number], state.pacman.node, world.mspacman.is_2012
    if team == LEGACY:
        return _legacy(world, state, number, options)
    if team == ARCADE:
        return arcade.request(world, state, number, options)
    if team == RECKONING and retreats(world, state, number):
        return towards(world, ghost.node, options, retreat_site(world, state, number))
    if team == RANDOM and is_2012:
        return chance.blind_request(world, state, number)
    if flees(world, state, team, number):
        return away_from(world, ghost.node, options, her)
    may_wander = team == STARTER or (team == AGGRESSIVE and not is_2012)
    if team == RANDOM or (may_wander and chance.wanders(world, state, number)):
        return chance.direction(world, state, number, options)
    return towards(world, ghost.node, options, her)


@inlined
def flees(world: Record, state: Record, team: int, number: int) -> bool:
    is_wary = team in (RECKONING, STARTER)
    return is_wary and (state.ghosts[number].edible > 0 or is_near_power_pill(world, state))


@inlined
def _legacy(world: Record, state: Record, number: int, options: int) -> int:
    role, node, her = number % ROLES, state.ghosts[number].node, state.pacman.node
    if role == BY_PATH:
        return towards(world, node, options, her)
    if role == BY_CHANCE:
        return chance.blind_request(world, state, number)
    best, least = NONE, 0
    for n in range(SIZE[options]):
        following = world.links[node, MEMBER[options, n]]
        dx, dy = world.x[following] - world.x[her], world.y[following] - world.y[her]
        gap = dx * dx + dy * dy if role == BY_EUCLID else abs(dx) + abs(dy)
        if n == 0 or gap < least:
            best, least = MEMBER[options, n], gap
    return best


@inlined
def retreats(world: Record, state: Record, number: int) -> bool:
    """Whether a `reckoning` ghost leaves the crowd for its own power pill's site."""
    return (
        state.team.crowded
        and world.mazes[state.maze].power_pill_count > 0
        and distance(world, state.ghosts[number].node, state.pacman.node) >= RETREAT_DISTANCE
    )


@inlined
def retreat_site(world: Record, state: Record, number: int) -> int:
    maze = world.mazes[state.maze]
    if world.mspacman.is_2012:
        number += CORNERS_2012[number % ROLES] - number % ROLES
    return maze.power_pills[number % maze.power_pill_count]


@compiled
def note_crowding(world: Record, state: Record) -> None:
    total = pairs = 0
    for first in range(world.ghost_count):
        for second in range(first):
            one, other = state.ghosts[first], state.ghosts[second]
            pairs += 1
            if not one.away and not other.away:
                total += distance(world, one.node, other.node)
            elif not one.away or not other.away:
                total -= 1  # the original's distance between the lair and a node
    state.team.crowded = total < CROWDED_MEAN_DISTANCE * pairs


@inlined
def is_near_power_pill(world: Record, state: Record) -> bool:
    maze = world.mazes[state.maze]
    for n in range(maze.power_pill_count):
        site = maze.power_pills[n]
        near = distance(world, site, state.pacman.node) < POWER_PILL_DISTANCE
        if near and has_pill(world, state, site):
            return True
    return False
