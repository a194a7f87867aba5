"""`territory`: each ghost takes the turn that leaves the player the least area to reach first."""

from typing import TYPE_CHECKING, ClassVar

import numpy as np

from paclab.games.board import MEMBER, REVERSE, SIZE, any_of, distance
from paclab.games.dice import uniform
from paclab.games.engine import team_tables
from paclab.games.records import UNREACHABLE
from paclab.games.teams.corridors import (
    corridor_maps_at,
    find_ways,
    map_corridors,
    new_ways,
    steps_to_player,
    territory,
)
from paclab.games.teams.team import DECIDE, Team, TeamCode
from paclab.jit import Record, compiled, inlined
from paclab.mazes.maze import TILE

if TYPE_CHECKING:
    from paclab.games.setup import Setup

NEAR = 8 * TILE
"""In quarter tiles. A ghost that is allowed to turn back considers it this near the player."""
TIE_WEIGHT = 0.01
"""Of a ghost's own distance from the player, beside the area."""
SPREAD_WEIGHT = 0.25
"""Of an edible ghost's distance from the next one, beside its distance from the player."""
POWER_PILL_AREA = 100.0
"""What a power pill within the player's area counts as, in quarter tiles."""
NOISY_STYLES = np.array([(100, 0), (100, 0.05), (100, 0.1), (100, 0.25), (0, 0.03), (400, 0.03)])
"""That area, and the chance of a random turn."""


@compiled
def _decide(world: Record, state: Record) -> None:
    maps = corridor_maps_at(team_tables(world, state))
    choose_turns(maps, world, state, POWER_PILL_AREA, 0.0)


@compiled
def _decide_in_any_style(world: Record, state: Record) -> None:
    style = state.team.game % np.uint64(len(NOISY_STYLES))
    maps = corridor_maps_at(team_tables(world, state))
    choose_turns(maps, world, state, NOISY_STYLES[style, 0], NOISY_STYLES[style, 1])


class Territory(Team):
    name = "territory"
    decide: ClassVar = _decide

    def prepare(self, setup: "Setup", worlds: np.ndarray) -> TeamCode:
        maps = map_corridors(worlds[0])
        return TeamCode(DECIDE.address(type(self).decide), maps.ctypes.data, owners=maps)


class NoisyTerritory(Territory):
    """For training: each game draws one of several styles, most of which make mistakes."""

    name = "territory-noisy"
    decide: ClassVar = _decide_in_any_style


@compiled
def choose_turns(
    maps: Record, world: Record, state: Record, power_pill_area: float, noise: float
) -> None:
    """The ghosts choose one after another, each knowing the choices before its own."""
    layout, team, ways = maps.mazes[state.maze], state.team, new_ways()
    find_ways(world, state, ways)
    for number in range(world.ghost_count):
        if not team.options[number]:
            continue
        options = turns_to_consider(world, state, number)
        if SIZE[options] == 1:
            turn = MEMBER[options, 0]
        elif noise and uniform(team.dice) < noise:
            turn = any_of(options, team.dice)
        elif _is_in_danger(world, state, number):
            turn = _flee(layout, world, state, number, options)
        else:
            turn = _hunt(layout, world, state, ways, number, options, power_pill_area)
        team.requests[number], ways.ghosts[number] = turn, 1 << turn


@inlined
def turns_to_consider(world: Record, state: Record, number: int) -> int:
    """A ghost's options, without turning back unless the player is near or it is edible."""
    ghost = state.ghosts[number]
    if world.ghosts_turn_back and not ghost.edible:
        apart = distance(world, ghost.node, state.pacman.node) * world.node_length
        if apart > NEAR:
            return onward_options(world, state, number)
    return state.team.options[number]


@inlined
def onward_options(world: Record, state: Record, number: int) -> int:
    options = state.team.options[number]
    onward = options & ~(1 << REVERSE[state.ghosts[number].heading])
    return onward if onward and world.ghosts_turn_back else options


@inlined
def _is_in_danger(world: Record, state: Record, number: int) -> bool:
    """Whether a ghost that came towards the player would meet her while it is still edible."""
    ghost = state.ghosts[number]
    closing = ghost.edible * (world.pace + world.edible_pace) / world.node_length
    return ghost.edible > 0 and distance(world, ghost.node, state.pacman.node) < closing


@inlined
def _hunt(
    layout: Record,
    world: Record,
    state: Record,
    ways: Record,
    number: int,
    options: int,
    power_pill_area: float,
) -> int:
    best, least = MEMBER[options, 0], np.inf
    for n in range(SIZE[options]):
        turn = MEMBER[options, n]
        ways.ghosts[number] = 1 << turn
        area, power_pills = territory(layout, world, state, ways)
        tie = TIE_WEIGHT * steps_to_player(layout, world, state, state.ghosts[number].node, turn)
        # A ghost that blocks nothing keeps its distance while she can get to a power pill.
        cost = area + (power_pill_area / world.node_length - tie if power_pills else tie)
        if cost < least:
            best, least = turn, cost
    return best


@compiled
def _flee(layout: Record, world: Record, state: Record, number: int, options: int) -> int:
    """The turn that leads away from the player, and from other edible ghosts."""
    node, her = state.ghosts[number].node, state.pacman.node
    best, most = MEMBER[options, 0], -np.inf
    for n in range(SIZE[options]):
        turn = MEMBER[options, n]
        place = layout.places[node, turn]
        corridor = layout.corridors[place.corridor]
        end, rest = layout.junctions[corridor.end].node, corridor.length - place.offset
        company = UNREACHABLE
        for other in range(world.ghost_count):
            ghost = state.ghosts[other]
            if other != number and ghost.edible and not ghost.away:
                company = min(company, distance(world, ghost.node, end) - rest)
        # Her lead shrinks by this much if she goes round to meet it at the corridor's end.
        gain = distance(world, her, end) - distance(world, her, node) - rest
        away = distance(world, her, world.links[node, turn])
        safety = away * NEAR / world.node_length + gain
        safety += SPREAD_WEIGHT * company * (company < UNREACHABLE)
        if safety > most:
            best, most = turn, safety
    return best
