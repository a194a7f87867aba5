"""Observations as arrays, for environments and for users' bots."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

import numpy as np

from paclab import hooks
from paclab.errors import PaclabError, pick
from paclab.files import names_code
from paclab.games.setup import Setup

OBSERVERS = {
    "state/1": "state:StateObserver",
    "state/2": "state:PaddedStateObserver",
    "features/1": "adapters:FeaturesObserver",
    "features/2": "adapters:WiderFeaturesObserver",
    "case/1": "adapters:CaseObserver",
    "grid/1": "grid:GridObserver",
    "grid/2": "grid:PaddedGridObserver",
    "ram/1": "adapters:RamObserver",
}
"""A version never changes its meaning or its shape. A name without one is version 1."""
DRAWN = ("pixels/1", "pixels/2")
"""Those that the renderer makes."""
FOR_ANY_MAZE = {"state": "state/2", "grid": "grid/2", "pixels": "pixels/2"}
"""Where the shape of version 1 depends on the maze."""
UNBOUNDED = np.finfo(np.float32).max


class Observer(ABC):
    """Turns one setup's states into arrays. It may hold scratch space, so threads share none."""

    shape: tuple[int, ...]
    dtype: Any = np.float32
    low: Any = 0
    high: Any = 1

    def __init__(self, setup: Setup) -> None:
        self.worlds = setup.worlds

    @classmethod
    def for_all(cls, setups: Sequence[Setup]) -> list["Observer"]:
        """One for each setup, all of one shape if that can be."""
        return [cls(setup) for setup in setups]

    def observe(self, states: np.ndarray) -> np.ndarray:
        """A new array with one observation for each STATE."""
        observations = np.empty((len(states), *self.shape), self.dtype)
        self.write(states, observations)
        return observations

    @abstractmethod
    def write(self, states: np.ndarray, observations: np.ndarray) -> None:
        """Fill in every element of `observations`."""


class MixtureObserver(Observer):
    """Observes each state with the observer of the setup that it was started in."""

    def __init__(self, observers: Sequence[Observer]) -> None:
        if len(shapes := {observer.shape for observer in observers}) > 1:
            raise PaclabError(
                f"the observation has several shapes in these games ({min(shapes)} to "
                f"{max(shapes)}). These have one: {', '.join(FOR_ANY_MAZE.values())}, features"
            )
        first, self._observers = observers[0], observers
        self.shape, self.dtype = first.shape, first.dtype
        self.low, self.high = first.low, first.high

    def write(self, states: np.ndarray, observations: np.ndarray) -> None:
        if len(states) == 1:
            self._observers[states["setup"].item()].write(states, observations)
            return
        order = states["setup"].argsort(kind="stable")
        states, grouped = states.take(order), np.empty_like(observations)
        start = 0
        for observer, count in zip(
            self._observers, np.bincount(states["setup"]).tolist(), strict=False
        ):
            if count:
                observer.write(states[start : start + count], grouped[start : start + count])
                start += count
        observations[order] = grouped


def observer_class(observation: Any) -> type[Observer]:
    """Of a name, or of a user's class, function of a view, or FILE.py:NAME."""
    if isinstance(observation, type) and issubclass(observation, Observer):
        return observation
    if callable(observation) or names_code(observation):
        return hooks.find_observer(observation)
    name = observation_name(observation)
    name += "" if "/" in name else "/1"
    if name in DRAWN:
        return hooks.find_observer(name)
    return resolve_name(f"paclab.observations.{OBSERVERS[name]}")


def observation_name(name: object) -> str:
    """A built-in observation's, as it is spelt here."""
    versions = (*OBSERVERS, *DRAWN)
    return pick("observation", name, [*(version.split("/")[0] for version in versions), *versions])


def new_observer(observation: Any, setup: Setup) -> Observer:
    return observer_class(observation)(setup)
