"""A network's values for the directions of a state. `dqn` and search both choose by them."""

from typing import NamedTuple

import numpy as np

from paclab.agents.brain import policy
from paclab.agents.circling import Guard, guarded, new_guard
from paclab.agents.dqn.scales import Scales, squash, standardised
from paclab.agents.dqn.settings import DqnSettings
from paclab.agents.exploration import greedy
from paclab.agents.nn.network import Network, forward_pair, new_network
from paclab.games.board import MEMBER, SIZE
from paclab.games.setup import Setup
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS, NONE
from paclab.observations.feature_set import VECTORS, FeatureSet, call_features
from paclab.observations.features import (
    INPUT_COUNT,
    INPUT_COUNTS,
    Features,
    new_features,
    observe,
    observe_added,
)

VALUE_UNIT = 1000.0
"""The reward that an output of 1 stands for."""
URGE = 5.0
"""Points a move, for the guard against circling."""


class OwnInputs(NamedTuple):
    """A user's features. They follow the built-in inputs, if there are any."""

    address: int
    vectors: np.ndarray
    """One VECTORS, as the user's function wrote it."""
    means: np.ndarray
    factors: np.ndarray


class DqnBrain(NamedTuple):
    network: Network
    features: Features
    built_in_count: int
    own: OwnInputs
    guard: Guard
    reward_factor: float


def built_in_count(settings: DqnSettings, features: FeatureSet | None) -> int:
    return INPUT_COUNTS[settings.inputs] if features is None or features.extends else 0


def own_count(features: FeatureSet | None) -> int:
    return 0 if features is None else len(features.names)


def blank_network(settings: DqnSettings, features: FeatureSet | None) -> Network:
    inputs = built_in_count(settings, features) + own_count(features)
    return new_network(inputs, settings.layers, settings.units)


def new_brain(
    network: Network,
    setup: Setup,
    settings: DqnSettings,
    features: FeatureSet | None,
    scales: Scales,
) -> DqnBrain:
    """It follows any change in the network's weights and in the scales of the features."""
    address = 0 if features is None else features.address(setup)
    return DqnBrain(
        network=network,
        features=new_features(setup),
        built_in_count=built_in_count(settings, features),
        own=OwnInputs(address, np.zeros(1, VECTORS), scales.means, scales.factors),
        guard=new_guard(settings.patience, URGE),
        reward_factor=scales.reward_factor,
    )


@compiled
def action_values(
    brain: DqnBrain, world: Record, state: Record, options: int, values: np.ndarray
) -> int:
    """Write the value of each of a set of open directions, NaN for the rest. Returns the best."""
    if brain.built_in_count:
        observe(brain.features, world, state, options)
    if brain.built_in_count > INPUT_COUNT:
        observe_added(brain.features, world, state, options)
    if len(brain.own.means):
        _observe_own(brain, world, state, options)
    for direction in range(DIRECTIONS):
        values[direction] = np.nan
    vectors, last = brain.features.vectors, SIZE[options] - 1
    for n in range(0, last + 1, 2):
        one, other = MEMBER[options, n], MEMBER[options, min(n + 1, last)]
        outputs = forward_pair(brain.network, vectors[one], vectors[other])
        values[one], values[other] = VALUE_UNIT * outputs[0], VALUE_UNIT * outputs[1]
    return greedy(values, options)


@inlined
def _observe_own(brain: DqnBrain, world: Record, state: Record, options: int) -> None:
    own = brain.own
    call_features(own.address, world, state, options, own.vectors[0])
    for n in range(SIZE[options]):
        direction = MEMBER[options, n]
        for feature in range(len(own.means)):
            squashed = squash(own.vectors[0].values[direction, feature])
            brain.features.vectors[direction, brain.built_in_count + feature] = standardised(
                squashed, own.means[feature], own.factors[feature]
            )


@policy(DqnBrain)
def _choose(brain: DqnBrain, world: Record, state: Record, mind: Record) -> int:
    best = action_values(brain, world, state, world.exits[state.pacman.node], mind.values)
    action = guarded(brain.guard, world, state, mind.action == NONE, mind.values, best)
    for direction in range(DIRECTIONS):
        mind.values[direction] /= brain.reward_factor  # shown in the units of the user's reward
    return action
