"""Learning from a batch: its targets, and one pass of gradient descent over them."""

from typing import NamedTuple

import numpy as np

from paclab.agents.dqn.playing import OVERRULED, TAKEN, Batch
from paclab.agents.dqn.settings import DqnSettings
from paclab.agents.dqn.values import VALUE_UNIT
from paclab.agents.nn.adam import SECOND_DECAY, Adam, adam_step, new_adam
from paclab.agents.nn.network import Network, backward, forward
from paclab.agents.nn.soap import Soap
from paclab.games.dice import below
from paclab.jit import compiled, inlined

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


class Optimiser:
    """One pass over a batch's samples, on the squared error."""

    def __init__(self, network: Network, settings: DqnSettings) -> None:
        self.network, self.batch_size = network, settings.batch_size
        self.adam = new_adam(network.weights)
        self.soap = Soap(network, self.adam) if settings.optimiser == "soap" else None

    def memory(self) -> dict[str, np.ndarray]:
        moments = {
            name: getattr(self.adam, name) for name in ("first_moment", "second_moment", "steps")
        }
        return moments | (self.soap.memory() if self.soap else {})

    def learn(self, batch: Batch, order: np.ndarray, learning_rate: float) -> None:
        network, adam, size = self.network, self.adam, self.batch_size
        inputs, targets = batch.inputs.reshape(batch.targets.size, -1), batch.targets.ravel()
        if self.soap is None:
            _learn_with_adam(network, adam, inputs, targets, order, size, learning_rate)
            return
        for first in range(0, len(order), size):
            _add_gradient(network, adam, inputs, targets, order[first : first + size], size)
            self.soap.step(_warmth(adam) * learning_rate)


@compiled
def _learn_with_adam(
    network: Network,
    adam: Adam,
    inputs: np.ndarray,
    targets: np.ndarray,
    order: np.ndarray,
    batch_size: int,
    learning_rate: float,
) -> None:
    for first in range(0, len(order), batch_size):
        _add_gradient(network, adam, inputs, targets, order[first : first + batch_size], batch_size)
        adam_step(adam, network.weights, _warmth(adam) * learning_rate, SECOND_DECAY)


@compiled
def _add_gradient(
    network: Network,
    adam: Adam,
    inputs: np.ndarray,
    targets: np.ndarray,
    samples: np.ndarray,
    batch_size: int,
) -> None:
    for sample in samples:
        error = forward(network, inputs[sample]) - targets[sample] / VALUE_UNIT
        backward(network, error / batch_size, adam.gradient)


@inlined
def _warmth(adam: Adam) -> float:
    return min((adam.steps[0] + 1) / WARM_UP_STEPS, 1.0)
