"""Where the scripted teams' ghosts are heading, for the overlay."""

import numpy as np

from paclab.games.speedrun import ghosts
from paclab.jit import compiled


@compiled
def write_targets(worlds: np.ndarray, states: np.ndarray, points: np.ndarray) -> None:
    world = worlds[0]
    if world.team > world.scripted_teams:
        return
    for slot in range(len(states)):
        state = states[slot]
        for number in range(world.ghost_count):
            is_held = state.level_tick + 1 < world.release_interval * number
            if is_held or state.ghosts[number].away:
                continue
            node = ghosts.target(world, state, number, world.team)
            if node != ghosts.FLEE:
                points[slot, number, 0], points[slot, number, 1] = world.x[node], world.y[node]
