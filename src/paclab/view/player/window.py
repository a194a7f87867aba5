"""A window that shows pictures. This is the only module that uses pygame.

It keeps to what pygame-ce shares with plain pygame, which other packages install over it.
"""

import os
import sys
from collections.abc import Container, Iterator

import numpy as np
from PIL import Image

from paclab.errors import PaclabError
from paclab.view.drawing.art import BACKGROUND

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # its greeting goes to standard output
os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")  # or SDL swallows requests to terminate

try:
    import pygame
    import pygame.display
except ImportError as error:  # the two share a folder, so removing either breaks the other
    raise PaclabError(
        f"a window needs pygame ({error}). Run: pip install --force-reinstall pygame-ce"
    ) from None

UNSEEN_DRIVERS = ("dummy", "offscreen", "evdev")
"""What SDL falls back on where there is no display."""
KEY_DELAY_MS, KEY_REPEAT_MS = 300, 50

Event = str | tuple[float, float]
"""A key's name, or the pixel of the picture on which the mouse button is down."""
CLOSE = "close"
"""In place of a key: the window is to close."""


def has_display() -> bool:
    # Asking SDL first would make its Wayland library complain on standard error.
    named = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if sys.platform not in ("darwin", "win32") and not named:
        return False
    try:
        pygame.display.init()
    except pygame.error:
        return False
    if pygame.display.get_driver() in UNSEEN_DRIVERS:
        pygame.display.quit()
        return False
    return True


def screen_size() -> tuple[int, int]:
    pygame.display.init()
    return pygame.display.get_desktop_sizes()[0]


class Window:
    """Opens with its first picture, at that picture's size."""

    def __init__(self, title: str = "paclab") -> None:
        self._title = title
        self._is_open = False
        self._clock = pygame.time.Clock()
        self._corner = (0, 0)
        self._held: set[int] = set()

    @property
    def size(self) -> tuple[int, int] | None:
        return pygame.display.get_window_size() if self._is_open else None

    def show(self, pixels: np.ndarray, fps: float | None = None) -> None:
        """Show an RGB array and ignore all input. With `fps`, wait so as to keep that pace."""
        self.draw(Image.fromarray(pixels))
        pygame.event.clear()
        if fps:
            self.wait(fps)

    def draw(self, picture: Image.Image) -> None:
        surface = (self._is_open and pygame.display.get_surface()) or self._open(picture.size)
        surface.fill(BACKGROUND)
        image = pygame.image.frombuffer(picture.tobytes("raw", "RGBX"), picture.size, "RGBX")
        self._corner = surface.blit(image, image.get_rect(center=surface.get_rect().center)).topleft
        pygame.display.flip()

    def wait(self, fps: float) -> float:
        """Sleep until the next frame is due. Returns the seconds since the last one."""
        return self._clock.tick(fps) / 1000

    def events(self, repeating: Container[str] = ()) -> Iterator[Event]:
        """What has happened since the last call. The `repeating` keys come again while held."""
        for event in pygame.event.get():
            if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                yield CLOSE
            elif event.type == pygame.KEYDOWN:
                # By character where there is one, so that `+` and `?` work on any keyboard.
                typed = event.unicode.strip()
                name = typed if typed and typed.isprintable() else pygame.key.name(event.key)
                if event.key not in self._held or name in repeating:
                    yield name
                self._held.add(event.key)
            elif event.type == pygame.KEYUP:
                self._held.discard(event.key)
            elif (event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT) or (
                event.type == pygame.MOUSEMOTION and event.buttons[0]
            ):
                yield event.pos[0] - self._corner[0], event.pos[1] - self._corner[1]

    def close(self) -> None:
        if self._is_open:
            pygame.display.quit()
            self._is_open = False

    def _open(self, size: tuple[int, int]) -> pygame.Surface:
        if os.environ.get("SDL_VIDEODRIVER") not in UNSEEN_DRIVERS and not has_display():
            raise PaclabError("there is no display to open a window on; render to an array instead")
        pygame.display.init()
        pygame.key.set_repeat(KEY_DELAY_MS, KEY_REPEAT_MS)
        pygame.display.set_caption(self._title)
        surface = pygame.display.set_mode(size, pygame.RESIZABLE)
        self._is_open = True
        self._clock.tick()
        return surface
