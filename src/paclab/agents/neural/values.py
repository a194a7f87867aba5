"""How `neural` values the directions of a state, and chooses among them."""

from typing import NamedTuple

import numpy as np

from paclab.agents.brain import policy
from paclab.agents.neural.settings import NeuralSettings
from paclab.agents.nn.kernel import padded
from paclab.agents.nn.network import Network, forward, new_network
from paclab.games.board import holds
from paclab.games.setup import Setup
from paclab.games.speedrun.tables import TIE_ORDER
from paclab.jit import Record, compiled
from paclab.mazes.directions import NONE
from paclab.observations.paper import (
    ABSENT,
    INPUT_COUNT,
    POWER_PILL,
    PaperInputs,
    new_inputs,
    observe,
)


class NeuralBrain(NamedTuple):
    network: Network
    inputs: PaperInputs
    loses_power_pills: bool


def blank_network(settings: NeuralSettings) -> Network:
    return new_network(INPUT_COUNT, settings.layers, settings.units, settings.activation)


def new_brain(network: Network, settings: NeuralSettings, setup: Setup) -> NeuralBrain:
    inputs = new_inputs(setup, padded(INPUT_COUNT), settings.fair_safety)
    return NeuralBrain(network, inputs, settings.loses_power_pills)


def decides_every_tick(setup: Setup) -> bool:
    """It does in the speedrun, as in the paper. In Ms. Pac-Man it decides once a move."""
    return setup.game == "speedrun"


@compiled
def action_values(brain: NeuralBrain, world: Record, state: Record, values: np.ndarray) -> int:
    """Write the value of each open direction, NaN for the rest. Returns the best."""
    observe(brain.inputs, world, state)
    best = NONE
    for direction in TIE_ORDER:
        values[direction] = np.nan
        if holds(world.exits[state.pacman.node], direction):
            vector = brain.inputs.vectors[direction]
            if brain.loses_power_pills:
                vector[POWER_PILL] = ABSENT
            values[direction] = forward(brain.network, vector)
            if best == NONE or values[direction] > values[best]:
                best = direction
    return best


@policy(NeuralBrain)
def _choose(brain: NeuralBrain, world: Record, state: Record, mind: Record) -> int:
    return action_values(brain, world, state, mind.values)
