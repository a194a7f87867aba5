"""The renderer's picture with a panel of notes beside it and, for the window, a time bar."""

import re

from PIL import Image, ImageDraw

from paclab.games.setup import Setup
from paclab.view.drawing import art
from paclab.view.drawing.notes import Note, wrapped
from paclab.view.drawing.scene import Scene
from paclab.view.renderer import Renderer

# In the renderer's units.
PANEL_WIDTH, LEAST_HEIGHT = 17, 24
PADDING, LINE_HEIGHT, TEXT_SIZE, LABEL_WIDTH = 0.9, 1.15, 0.8, 4.8
CHARACTER_WIDTH, BAR_HEIGHT = 0.46, 0.9

LINE_CHARACTERS = 38


class Screen:
    def __init__(self, setup: Setup, tile: int, time_bar: bool = False) -> None:
        self._renderer = Renderer(setup, tile)
        self._unit = tile
        width, height = self._renderer.size
        self._panel_size = PANEL_WIDTH * tile, max(height, LEAST_HEIGHT * tile)
        self._bar_height = round(BAR_HEIGHT * tile) if time_bar else 0
        self.size = width + self._panel_size[0], self._panel_size[1] + self._bar_height
        self._notes: list[Note] = []
        self._panel = self._draw_panel()

    def draw(self, scene: Scene, notes: list[Note], progress: float = 0) -> Image.Image:
        if notes != self._notes:
            self._notes = notes
            self._panel = self._draw_panel()
        picture, game = Image.new("RGB", self.size, art.BACKGROUND), self._renderer.draw(scene)
        picture.paste(game, (0, (self._panel.height - game.height) // 2))
        picture.paste(self._panel, (game.width, 0))
        if self._bar_height:
            self._draw_bar(picture, progress)
        return picture

    def progress_at(self, x: float, y: float) -> float | None:
        """The share of the game that a pixel of the time bar stands for; None for other pixels."""
        return min(max(x / self.size[0], 0), 1) if y >= self._panel.height - self._unit else None

    def _draw_bar(self, picture: Image.Image, progress: float) -> None:
        (width, bottom), top = self.size, self._panel.height
        inset = self._bar_height // 3
        picture.paste(art.PANEL, (0, top, width, bottom))
        for colour, share in ((art.mix(art.PANEL, art.GREY, 0.35), 1), (art.YELLOW, progress)):
            picture.paste(colour, (0, top + inset, round(share * width), bottom - inset))

    def _draw_panel(self) -> Image.Image:
        panel, unit = Image.new("RGB", self._panel_size, art.PANEL), self._unit
        left, right, size = PADDING * unit, panel.width - PADDING * unit, round(TEXT_SIZE * unit)
        for row, note in enumerate(wrapped(self._notes, LINE_CHARACTERS)):
            x, y = left, (PADDING + LINE_HEIGHT * (row + 0.5)) * unit
            if note.label:
                art.write(panel, art.lettering(note.label, size, bold=True), x, y, art.WHITE)
                x += LABEL_WIDTH * unit
            if note.bar is not None:
                bar = x - unit / 4, y - unit / 2, x + note.bar * (right - x), y + unit / 2
                colour = art.mix(art.PANEL, note.colour, 0.22)
                ImageDraw.Draw(panel).rounded_rectangle(bar, unit // 5, colour)
            for words, column, align in _columns(note.text):
                mask = art.lettering(words, size, bold=row == 0)
                art.write(panel, mask, x + column * CHARACTER_WIDTH * unit, y, note.colour, align)
        return panel


def _columns(text: str) -> list[tuple[str, int, int]]:
    """Pieces of a line, each with its character column and whether it ends there.

    The font is proportional, so a row of a table that is padded with spaces is set word by word.
    """
    if "  " not in text:
        return [(text, 0, 0)]
    words = re.finditer(r"\S+", text)
    return [(word[0], word.end(), 1) if word.start() else (word[0], 0, 0) for word in words]
