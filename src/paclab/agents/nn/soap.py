"""The SOAP optimiser (Vyas and others, 2024): Adam, on the principal axes of a layer's gradients.

A network's inputs are much alike, and what tells two directions apart is a small part of them. Adam
scales each weight by itself, so it learns that part slowly.
"""

import functools
from typing import Any

import numpy as np

from paclab.agents.nn.adam import Adam, adam_step
from paclab.agents.nn.kernel import aligned_zeros
from paclab.agents.nn.network import Network

SECOND_DECAY = 0.99
"""Of Adam's second moment and of the covariances. Its batches are large, and its steps few."""
STEPS_PER_AXES = 40
"""Finding the axes is dear, and they change slowly. At first it is after 1, 2, 4, ... steps."""
BOOST = 3
"""Steps on the axes can be so much longer, so one learning rate suits both this and plain Adam."""
NEGLIGIBLE = 1e-20
"""Less is taken for zero, before it decays into denormal numbers, which are slow."""


class Soap:
    """`adam` gathers the gradient and keeps the moments. The output layer has no axes."""

    def __init__(self, network: Network, adam: Adam) -> None:
        self.network, self.adam = network, adam
        self.change = aligned_zeros(len(network.weights))
        shapes = [matrix.shape for matrix in self._matrices(network.weights)]
        # [layer][side]: of the inputs, and of the outputs
        self.covariances = [[np.zeros((n, n), np.float32) for n in shape] for shape in shapes]
        self.axes = [[np.eye(n, dtype=np.float32) for n in shape] for shape in shapes]

    def memory(self) -> dict[str, np.ndarray]:
        return {
            f"{name}{layer}_{side}": array
            for name, layers in (("covariance", self.covariances), ("axes", self.axes))
            for layer, sides in enumerate(layers)
            for side, array in enumerate(sides)
        }

    def step(self, learning_rate: float) -> None:
        """Move the weights against the gathered gradient, and clear it."""
        number = int(self.adam.steps[0]) + 1
        is_early = number < STEPS_PER_AXES
        is_due = number.bit_count() == 1 if is_early else number % STEPS_PER_AXES == 0
        # A network that diverges is refused by its learner, not by NumPy.
        with _libraries().limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
            for layer, gradient in enumerate(self._matrices(self.adam.gradient)):
                sides = gradient, gradient.T
                for covariance, rows in zip(self.covariances[layer], sides, strict=True):
                    covariance *= SECOND_DECAY
                    covariance += rows @ rows.T
                if is_due:
                    self._find_axes(layer)
                inputs, outputs = self.axes[layer]
                gradient[:] = inputs.T @ gradient @ outputs
            self.change[:] = 0
            adam_step(self.adam, self.change, learning_rate, SECOND_DECAY)
            for layer, change in enumerate(self._matrices(self.change)):
                inputs, outputs = self.axes[layer]
                change[:] = inputs @ (BOOST * change) @ outputs.T
            self.network.weights[:] += self.change

    def _find_axes(self, layer: int) -> None:
        """Turn the axes to the covariances' eigenvectors, and the moments with them."""
        turns = []
        for covariance, axes in zip(self.covariances[layer], self.axes[layer], strict=True):
            found = _eigenvectors(covariance)
            turns.append(axes.T @ found)
            axes[:] = found
        first = self._matrices(self.adam.first_moment)[layer]
        second = self._matrices(self.adam.second_moment)[layer]
        first[:] = turns[0].T @ first @ turns[1]
        second[:] = np.square(turns[0].T) @ second @ np.square(turns[1])

    def _matrices(self, flat: np.ndarray) -> list[np.ndarray]:
        """Views of the hidden layers, as [input or bias, output]."""
        starts, widths = self.network.starts, self.network.widths
        return [
            flat[start:stop].reshape(-1, self.network.stride)[:, :width]
            for start, stop, width in zip(starts[:-1], starts[1:], widths[1:], strict=True)
        ]


def _eigenvectors(covariance: np.ndarray) -> np.ndarray:
    """An input or a unit that has never been active keeps its own axis, and so its weights."""
    vectors = np.eye(len(covariance), dtype=np.float32)
    covariance[~(np.abs(covariance) > NEGLIGIBLE)] = 0
    used = np.ix_(*[np.flatnonzero(covariance.diagonal())] * 2)
    if np.isfinite(covariance).all():
        vectors[used] = np.linalg.eigh(covariance[used].astype(float)).eigenvectors
    vectors[np.abs(vectors) < NEGLIGIBLE**0.5] = 0
    return vectors


@functools.cache
def _libraries() -> Any:
    """Their own threads would fight the learner's for the cores, and might change its sums."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
