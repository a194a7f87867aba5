"""Learning from a batch: its targets, and one pass of gradient descent over them."""

from typing import NamedTuple

import numpy as np

from paclab.agents.dqn.playing import OVERRULED, TAKEN, Batch
from paclab.agents.dqn.values import VALUE_UNIT
from paclab.agents.nn.adam import Adam, adam_step
from paclab.agents.nn.network import Network, backward, forward
from paclab.games.dice import below
from paclab.jit import compiled

WARM_UP_STEPS = 100
"""Adam's first steps move every weight at the full rate, which would wreck a trained network."""


class Returns(NamedTuple):
    """How targets are made of rewards and values."""

    reward_factor: float
    trace_decay: float
    gap_increase: float


@compiled
def lambda_returns(moves: np.ndarray, returns: Returns, targets: np.ndarray) -> None:
    """Watkins's Q(lambda) targets for one game: an exploring move is not held against earlier ones.

    A move of the search's is not exploring, so what it achieves counts.
    """
    future = float(moves[len(targets)].best_value)
    for n in range(len(targets) - 1, -1, -1):
        move = moves[n]
        outcome = returns.reward_factor * move.reward + move.discount * future
        targets[n, TAKEN] = outcome - returns.gap_increase * move.shortfall
        if move.overruled:
            targets[n, OVERRULED] = move.outlook
        trust = 0.0 if move.strayed else returns.trace_decay
        future = trust * outcome + (1 - trust) * move.best_value


@compiled
def draw_samples(batch: Batch, moves: int, returns: Returns, tallies: np.ndarray) -> int:
    """Work out the targets of the first `moves` moves, and shuffle them. Returns their number."""
    _, rollout, places = batch.targets.shape
    count = 0
    for number in range(moves):
        game, made = divmod(number, rollout)
        if made == 0:
            lambda_returns(batch.moves[game], returns, batch.targets[game])
        for place in range(1 + batch.moves[game, made].overruled):
            other = below(tallies[0].dice, count + 1)
            batch.order[count] = batch.order[other]
            batch.order[other] = number * places + place
            count += 1
    return count


@compiled
def learn(
    network: Network,
    adam: Adam,
    inputs: np.ndarray,
    targets: np.ndarray,
    order: np.ndarray,
    batch_size: int,
    learning_rate: float,
) -> None:
    """One pass over the samples in `order`, on the squared error."""
    for first in range(0, len(order), batch_size):
        for sample in order[first : first + batch_size]:
            error = forward(network, inputs[sample]) - targets[sample] / VALUE_UNIT
            backward(network, error / batch_size, adam.gradient)
        warmth = min((adam.steps[0] + 1) / WARM_UP_STEPS, 1.0)
        adam_step(adam, network.weights, warmth * learning_rate)
