"""Where the scripted teams' ghosts are heading, for the overlay."""

import numpy as np

from paclab.games.mspacman import arcade, teams
from paclab.games.mspacman.rules import AGGRESSIVE, ARCADE, LEGACY, RECKONING, STARTER
from paclab.games.records import STATE, record
from paclab.jit import Record, compiled, inlined
from paclab.jit.pointers import stack_record

_new_copy = stack_record(record(states=(STATE, (1,))))


@compiled
def write_targets(worlds: np.ndarray, states: np.ndarray, points: np.ndarray) -> None:
    world, copy = worlds[0], _new_copy().states
    for slot in range(len(states)):
        copy[0] = states[slot]
        state = copy[0]
        teams.plan(world, state)  # what the team will know in the coming tick
        teams.note_crowding(world, state)
        for number in range(world.ghost_count):
            if not state.ghosts[number].away:
                _write_target(world, state, number, points[slot, number])


@inlined
def _write_target(world: Record, state: Record, number: int, point: np.ndarray) -> None:
    team, node = world.team, state.pacman.node
    if team == ARCADE:
        if not state.ghosts[number].edible:
            point[0], point[1] = arcade.target(world, state, number)
        return
    if team == RECKONING and teams.retreats(world, state, number):
        node, aims = teams.retreat_site(world, state, number), True
    elif team == LEGACY:
        aims = number % teams.ROLES != teams.BY_CHANCE
    else:
        hunts = team in (AGGRESSIVE, RECKONING, STARTER)
        aims = hunts and not teams.flees(world, state, team, number)
    if aims:
        point[0], point[1] = world.x[node], world.y[node]
