"""Where the speedrun's ghosts go. Beyond the fourth, ghosts take the four personalities again."""

import numpy as np

from paclab.games import chance
from paclab.games.board import MEMBER, team_number
from paclab.games.records import HANDED, MAX_LOOK_AHEAD
from paclab.games.speedrun.rules import PLAIN
from paclab.games.speedrun.tables import TIE_ORDER, first_step
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS, OPPOSITE
from paclab.mazes.maze import TILE

ROLES = 4
BLINKY, PINKY, INKY, CLYDE = range(ROLES)

NEAR_TILES = 4
PINKY_LOOK_AHEAD = 4
FLEE = -1
"""In place of a target."""


def _escape(exits: int, danger: int) -> int:
    preferences = (OPPOSITE[danger], *TIE_ORDER)
    return next((d for d in preferences if exits >> d & 1 and d != danger), danger)


ESCAPE = np.array(
    [[_escape(exits, danger) for danger in range(DIRECTIONS)] for exits in range(1 << DIRECTIONS)],
    np.int8,
)
"""[a tile's exits, the first step towards Pac-Man]: the way that a ghost flees."""


@inlined
def choose(world: Record, state: Record, number: int) -> int:
    node, team = state.ghosts[number].node, team_number(world, state)
    if state.team.steered:
        request = state.team.requests[number]
        if request <= HANDED or not state.team.options[number]:
            return _granted(world, state, number, request)
        team = request - HANDED
    goal = target(world, state, number, team)
    if goal == FLEE:
        return int(ESCAPE[world.exits[node], first_step(world, node, state.pacman.node)])
    return first_step(world, node, goal)


@compiled
def _granted(world: Record, state: Record, number: int, request: int) -> int:
    options = state.team.options[number]
    if not options:
        return int(MEMBER[world.exits[state.ghosts[number].node], 0])
    return chance.granted(world, state, number, options, request)


@inlined
def target(world: Record, state: Record, number: int, team: int = 0) -> int:
    """The tile that a living ghost heads for, or FLEE."""
    ghost, him, role = state.ghosts[number], state.pacman.node, number % ROLES
    if ghost.edible:
        return FLEE
    if ghost.scattering:
        return ghost.target
    if role == BLINKY or (team or world.team) == PLAIN:
        return him
    near = _tiles_apart(world, ghost.node, him) <= NEAR_TILES
    if role == CLYDE:
        return FLEE if near else him
    if near:
        return him
    look_ahead = PINKY_LOOK_AHEAD
    if role == INKY:
        blinky = state.ghosts[BLINKY]
        if blinky.scattering:
            return FLEE
        look_ahead = min(MAX_LOOK_AHEAD, 2 * _tiles_apart(world, blinky.node, him))
    ahead = world.speedrun.ahead[him, state.pacman.heading, look_ahead]
    return him if ahead == ghost.node else ahead


@inlined
def _tiles_apart(world: Record, one: int, other: int) -> int:
    return (abs(world.x[one] - world.x[other]) + abs(world.y[one] - world.y[other])) // TILE
