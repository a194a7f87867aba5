"""What environments draw in their three render modes."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from paclab.games.game import Game
from paclab.games.setup import Setup

if TYPE_CHECKING:
    from paclab.view.player.window import Window
    from paclab.view.renderer import Renderer

RENDER_MODES = ["human", "rgb_array", "ansi"]


class Screen:
    """Draws games in one render mode. Nothing is imported or opened until it does."""

    def __init__(self, mode: str | None, fps: float) -> None:
        self._mode, self._fps = mode, fps
        self._renderers: dict[Setup, Renderer] = {}

    def render(self, game: Game) -> Any:
        if self._mode == "ansi":
            from paclab.view.text import text_frame

            return text_frame(game)
        if self._mode == "rgb_array":
            return self._picture(game)
        if self._mode == "human":
            self._window.show(self._picture(game), self._fps)
        return None

    def close(self) -> None:
        if "_window" in vars(self):
            vars(self).pop("_window").close()

    def _picture(self, game: Game) -> np.ndarray:
        if game.setup not in self._renderers:
            from paclab.view.renderer import Renderer

            self._renderers[game.setup] = Renderer(game.setup)
        return self._renderers[game.setup].array(game)

    @cached_property
    def _window(self) -> "Window":
        from paclab.view.player.window import Window

        return Window()

    def __reduce__(self) -> tuple[Any, ...]:
        return Screen, (self._mode, self._fps)
