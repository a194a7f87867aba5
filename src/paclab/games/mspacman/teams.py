"""Where Ms. Pac-Man's ghosts turn. Beyond the fourth, ghosts take the four roles again."""

from paclab.games import chance
from paclab.games.board import MEMBER, SIZE, distance, has_pill, holds, towards
from paclab.games.mspacman import arcade
from paclab.games.mspacman.rules import AGGRESSIVE, ARCADE, LEGACY, RECKONING
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS, NONE

ROLES = 4
ALL_DIRECTIONS = (1 << DIRECTIONS) - 1
BY_PATH, BY_EUCLID, BY_MANHATTAN, BY_CHANCE = range(ROLES)  # the roles of `legacy`

# `reckoning`, in steps
CROWDED_MEAN_DISTANCE = 30
RETREAT_DISTANCE = 10
POWER_PILL_DISTANCE = 15


@inlined
def plan(world: Record, state: Record) -> None:
    """Note what the team must know before any ghost has moved."""
    if world.team == ARCADE:
        arcade.plan(state)
    elif world.team == RECKONING:
        state.team.crowded = _is_crowded(world, state)


@compiled
def turn(world: Record, state: Record, number: int, options: int) -> int:
    """The option that a ghost takes when it has several."""
    request = _request(world, state, number, options)
    if holds(options, request):
        return request
    if holds(options, state.ghosts[number].heading):
        return state.ghosts[number].heading
    return chance.direction(world, state, number, options)


@inlined
def _request(world: Record, state: Record, number: int, options: int) -> int:
    if world.team == LEGACY:
        return _legacy(world, state, number, options)
    if world.team == ARCADE:
        return arcade.request(world, state, number, options)
    if world.team == RECKONING:
        return _reckoning(world, state, number, options)
    if world.team == AGGRESSIVE and not chance.wanders(world, state, number):
        return towards(world, state.ghosts[number].node, options, state.pacman.node)
    return chance.direction(world, state, number, options)


@inlined
def _legacy(world: Record, state: Record, number: int, options: int) -> int:
    role, node, her = number % ROLES, state.ghosts[number].node, state.pacman.node
    if role == BY_PATH:
        return towards(world, node, options, her)
    if role == BY_CHANCE:
        return chance.direction(world, state, number, ALL_DIRECTIONS)
    best, least = NONE, 0
    for n in range(SIZE[options]):
        following = world.links[node, MEMBER[options, n]]
        dx, dy = world.x[following] - world.x[her], world.y[following] - world.y[her]
        gap = dx * dx + dy * dy if role == BY_EUCLID else abs(dx) + abs(dy)
        if n == 0 or gap < least:
            best, least = MEMBER[options, n], gap
    return best


@inlined
def _reckoning(world: Record, state: Record, number: int, options: int) -> int:
    ghost, her = state.ghosts[number], state.pacman.node
    if retreats(world, state, number):
        return towards(world, ghost.node, options, retreat_site(world, state, number))
    if ghost.edible or is_near_power_pill(world, state):
        return _away_from(world, ghost.node, options, her)
    return towards(world, ghost.node, options, her)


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
    return maze.power_pills[number % maze.power_pill_count]


@compiled
def _is_crowded(world: Record, state: Record) -> bool:
    total = pairs = 0
    for first in range(world.ghost_count):
        for second in range(first):
            one, other = state.ghosts[first], state.ghosts[second]
            pairs += 1
            if not one.away and not other.away:
                total += distance(world, one.node, other.node)
            elif not one.away or not other.away:
                total -= 1  # the original's distance between the lair and a node
    return total < CROWDED_MEAN_DISTANCE * pairs


@inlined
def is_near_power_pill(world: Record, state: Record) -> bool:
    maze = world.mazes[state.maze]
    for n in range(maze.power_pill_count):
        site = maze.power_pills[n]
        near = distance(world, site, state.pacman.node) < POWER_PILL_DISTANCE
        if near and has_pill(world, state, site):
            return True
    return False


@inlined
def _away_from(world: Record, node: int, options: int, target: int) -> int:
    best, most = NONE, -1
    for n in range(SIZE[options]):
        steps = distance(world, world.links[node, MEMBER[options, n]], target)
        if steps > most:
            best, most = MEMBER[options, n], steps
    return best
