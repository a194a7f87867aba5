"""A network's values for the directions of a state. `dqn` and search both choose by them."""

from typing import NamedTuple

import numpy as np

from paclab.agents.brain import policy
from paclab.agents.dqn.settings import DqnSettings
from paclab.agents.exploration import greedy
from paclab.agents.nn.network import Network, forward, new_network
from paclab.games.board import holds
from paclab.jit import Record, compiled
from paclab.mazes.directions import DIRECTIONS
from paclab.observations.features import INPUT_COUNT, Features, observe

VALUE_UNIT = 1000.0
"""The reward that an output of 1 stands for."""


class DqnBrain(NamedTuple):
    network: Network
    features: Features


def blank_network(settings: DqnSettings) -> Network:
    return new_network(INPUT_COUNT, settings.layers, settings.units)


@compiled
def action_values(
    brain: DqnBrain, world: Record, state: Record, options: int, values: np.ndarray
) -> int:
    """Write the value of each of a set of open directions, NaN for the rest. Returns the best."""
    observe(brain.features, world, state, options)
    for direction in range(DIRECTIONS):
        values[direction] = np.nan
        if holds(options, direction):
            values[direction] = VALUE_UNIT * forward(
                brain.network, brain.features.vectors[direction]
            )
    return greedy(values, options)


@policy(DqnBrain)
def _choose(brain: DqnBrain, world: Record, state: Record, mind: Record) -> int:
    return action_values(brain, world, state, world.exits[state.pacman.node], mind.values)
