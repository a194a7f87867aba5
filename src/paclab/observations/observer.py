"""The built-in observations as arrays, for environments and for users' bots."""

from abc import ABC, abstractmethod
from pkgutil import resolve_name
from typing import Any

import numpy as np

from paclab.errors import pick
from paclab.games.setup import Setup

OBSERVERS = {
    "state": "state:StateObserver",
    "features": "adapters:FeaturesObserver",
    "case": "adapters:CaseObserver",
    "grid": "grid:GridObserver",
}


class Observer(ABC):
    """Turns one setup's states into arrays. It may hold scratch space, so threads share none."""

    shape: tuple[int, ...]
    dtype: Any = np.float32
    low: Any = 0
    high: Any = 1

    def __init__(self, setup: Setup) -> None:
        self.worlds = setup.worlds

    def observe(self, states: np.ndarray) -> np.ndarray:
        """A new array with one observation for each STATE."""
        observations = np.empty((len(states), *self.shape), self.dtype)
        self.write(states, observations)
        return observations

    @abstractmethod
    def write(self, states: np.ndarray, observations: np.ndarray) -> None:
        """Fill in every element of `observations`."""


def new_observer(name: str, setup: Setup) -> Observer:
    location = OBSERVERS[pick("observation", name, OBSERVERS)]
    return resolve_name(f"paclab.observations.{location}")(setup)
