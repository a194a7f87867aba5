"""The Adam optimiser (Kingma and Ba, 2015)."""

import math
from typing import NamedTuple

import numpy as np

from paclab.agents.nn.kernel import aligned_zeros
from paclab.jit import vectorised

FIRST_DECAY, SECOND_DECAY, EPSILON = 0.9, 0.999, 1e-8
TINY = 1e-30
"""Keeps the moments of idle weights from decaying into denormal numbers, which are slow."""


class Adam(NamedTuple):
    gradient: np.ndarray
    first_moment: np.ndarray
    second_moment: np.ndarray
    steps: np.ndarray


def new_adam(weights: np.ndarray) -> Adam:
    gradient, first, second = (aligned_zeros(len(weights)) for _ in range(3))
    return Adam(gradient, first, second, np.zeros(1, np.int64))


@vectorised
def adam_step(adam: Adam, weights: np.ndarray, learning_rate: float, second_decay: float) -> None:
    """Move the weights against the gathered gradient, and clear it."""
    adam.steps[0] += 1
    steps = float(adam.steps[0])
    size = np.float32(learning_rate * math.sqrt(1 - second_decay**steps) / (1 - FIRST_DECAY**steps))
    first_share, second_share = np.float32(1 - FIRST_DECAY), np.float32(1 - second_decay)
    for n in range(len(weights)):
        gradient, first, second = adam.gradient[n], adam.first_moment[n], adam.second_moment[n]
        first += first_share * (gradient + np.float32(TINY) - first)
        second += second_share * (gradient * gradient + np.float32(TINY) - second)
        weights[n] -= size * first / (np.sqrt(second) + np.float32(EPSILON))
        adam.gradient[n], adam.first_moment[n], adam.second_moment[n] = 0, first, second
