"""What environments draw: their three render modes, and the `pixels` observation."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from paclab.games.game import Game, duplicate
from paclab.games.position import Position
from paclab.games.setup import Setup
from paclab.observations.observer import Observer

if TYPE_CHECKING:
    from paclab.view.player.window import Window
    from paclab.view.renderer import Renderer

RENDER_MODES = ["human", "rgb_array", "ansi"]
PIXELS_A_TILE = 4


def game_in(setup: Setup, states: np.ndarray, slot: int) -> Game:
    """A copy of one of a row of states."""
    return duplicate(Position(setup, states[slot : slot + 1]), Game)


class PixelsObserver(Observer):
    dtype, high = np.uint8, 255

    def __init__(self, setup: Setup) -> None:
        from paclab.view.renderer import Renderer

        super().__init__(setup)
        self._setup = setup
        self._renderer = Renderer(setup, tile=PIXELS_A_TILE, bare=True)
        self.shape = self._renderer.shape

    def write(self, states: np.ndarray, observations: np.ndarray) -> None:
        for slot, picture in enumerate(observations):
            picture[:] = self._renderer.array(game_in(self._setup, states, slot))


class Screen:
    """Draws games in one render mode. Nothing is imported or opened until it does."""

    def __init__(self, setup: Setup, mode: str | None, fps: float) -> None:
        self._setup, self._mode, self._fps = setup, mode, fps

    def render(self, game: Game) -> Any:
        if self._mode == "ansi":
            from paclab.view.text import text_frame

            return text_frame(game)
        if self._mode == "rgb_array":
            return self._renderer.array(game)
        if self._mode == "human":
            self._window.show(self._renderer.array(game), self._fps)
        return None

    def close(self) -> None:
        if "_window" in vars(self):
            vars(self).pop("_window").close()

    @cached_property
    def _renderer(self) -> "Renderer":
        from paclab.view.renderer import Renderer

        return Renderer(self._setup)

    @cached_property
    def _window(self) -> "Window":
        from paclab.view.player.window import Window

        return Window(f"paclab: {self._setup}")

    def __reduce__(self) -> tuple[Any, ...]:
        return Screen, (self._setup, self._mode, self._fps)
