"""The observations that need more than a state: the renderer's, and users' own."""

from collections.abc import Callable
from typing import Any

import numpy as np

from paclab.agents.own.bot_view import View
from paclab.errors import PaclabError
from paclab.games.game import Game, game_at
from paclab.games.setup import Setup
from paclab.observations.observer import DRAWN, UNBOUNDED, Observer


def find_observer(observation: Any) -> type[Observer]:
    if observation in DRAWN:
        from paclab.view.pixels import PaddedPixelsObserver, PixelsObserver

        return (PixelsObserver, PaddedPixelsObserver)[DRAWN.index(observation)]
    if not callable(observation):
        from paclab.agents.own.sources import load_named

        observation = load_named(observation, "observation", _is_observation)
    if isinstance(observation, type) and issubclass(observation, Observer):
        return observation
    return type("FunctionObserver", (_FunctionObserver,), {"function": staticmethod(observation)})


def _is_observation(thing: Any) -> bool:
    return issubclass(thing, Observer) if isinstance(thing, type) else callable(thing)


class _FunctionObserver(Observer):
    """A function of a view. What it gives at the start of a game sets the shape and the type."""

    function: Callable[[View], Any]

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._setup = setup
        first = self._seen(Game(setup))
        self.shape = first.shape
        if first.dtype == np.uint8:
            self.dtype, self.high = np.uint8, np.iinfo(np.uint8).max
        else:
            self.low, self.high = -UNBOUNDED, UNBOUNDED

    def write(self, states: np.ndarray, observations: np.ndarray) -> None:
        for slot in range(len(states)):
            seen = self._seen(game_at(self._setup, states, slot))
            if seen.shape != self.shape:
                raise PaclabError(
                    f"an observation must keep its shape, but {self.shape} became {seen.shape}"
                )
            observations[slot] = seen

    def _seen(self, game: Game) -> np.ndarray:
        answer = self.function(View(game))
        try:
            seen = np.atleast_1d(answer)
        except ValueError:  # rows of different lengths
            seen = np.array([None])
        if seen.dtype.kind not in "biuf" or not np.isfinite(seen).all():
            raise PaclabError(f"an observation must be finite numbers, not {answer!r:.80}")
        return seen
