"""Colours, sprites and lettering, all drawn in code. Sizes are in pixels."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import combining, normalize

from PIL import Image, ImageDraw, ImageFont

from paclab.mazes.directions import DX, DY, LEFT, RIGHT
from paclab.view.drawing.scene import Look

Colour = tuple[int, int, int]
Points = Sequence[tuple[float, float]]

BACKGROUND = (6, 7, 16)
PANEL = (18, 20, 36)
WHITE = (245, 246, 255)
GREY = (138, 144, 172)
YELLOW = (255, 222, 33)
GREEN = (84, 230, 140)
PILL = (255, 208, 176)
DOOR = (255, 176, 222)
SCARED = (44, 70, 255)
PUPIL = (24, 36, 150)
RED, PINK, CYAN, ORANGE = (255, 48, 48), (255, 150, 216), (48, 226, 255), (255, 168, 56)
MORE_GHOSTS = ((110, 230, 80), (184, 110, 255), (200, 200, 210), (190, 130, 90))
STEM, LEAF = MORE_GHOSTS[3], MORE_GHOSTS[0]
FRUITS = {  # by their points
    **{100: "cherries", 200: "strawberry", 500: "orange", 700: "pretzel"},
    **{1000: "apple", 2000: "pear", 5000: "banana"},
}
WALLS = {"A": (255, 128, 150), "B": (72, 190, 255), "C": (236, 158, 82), "D": (140, 116, 255)}
WALLS |= {f"atari-{number}": WALLS[name] for number, name in enumerate("ABCD", 1)}
USUAL_WALL = (58, 104, 255)

OVERSAMPLING, LETTERING_OVERSAMPLING = 4, 3
PLAIN_STROKE, BOLD_STROKE = 0.008, 0.03
SPRITES_KEPT = 2048


class Cast(NamedTuple):
    """How a game's actors look."""

    ghosts: tuple[Colour, ...] = (RED, PINK, ORANGE, CYAN, *MORE_GHOSTS)
    """In the order of the game's roles."""
    bow: bool = True
    waiting_look: Look = Look.USUAL
    """Of a ghost that is dead or in the lair."""


CASTS = {
    "speedrun": Cast((RED, PINK, CYAN, ORANGE, *MORE_GHOSTS), bow=False, waiting_look=Look.EYES),
    "atari": Cast((ORANGE, CYAN, PINK, RED)),
}


def cast_of(game: str) -> Cast:
    return CASTS.get(game, Cast())


def mix(start: Colour, end: Colour, share: float) -> Colour:
    red, green, blue = (round(a + share * (b - a)) for a, b in zip(start, end, strict=True))
    return red, green, blue


class _Sketch:
    """A square to draw on, with coordinates from -1 to 1."""

    def __init__(self, size: int) -> None:
        self._image = Image.new("RGBA", (size * OVERSAMPLING,) * 2)
        self._pen = ImageDraw.Draw(self._image)
        self._half = size * OVERSAMPLING / 2

    def polygon(self, points: Points, colour: Colour) -> None:
        self._pen.polygon(self._pixels(points), colour)

    def line(self, points: Points, width: float, colour: Colour) -> None:
        self._pen.line(self._pixels(points), colour, round(width * self._half), "curve")

    def oval(self, x: float, y: float, width: float, height: float, colour: Colour) -> None:
        self.polygon([(x + width * dx, y + height * dy) for dx, dy in _arc(0, math.tau)], colour)

    def finish(self) -> Image.Image:
        return self._image.reduce(OVERSAMPLING)

    def _pixels(self, points: Points) -> Points:
        return [((x + 1) * self._half - 0.5, (y + 1) * self._half - 0.5) for x, y in points]


def _arc(start: float, end: float, radius: float = 1, corners: int = 40) -> Points:
    angles = (start + (end - start) * n / corners for n in range(corners + 1))
    return [(radius * math.cos(angle), radius * math.sin(angle)) for angle in angles]


def _facing(heading: int, points: Points) -> Points:
    """Points drawn for someone who faces right, turned to a heading. Left is a mirror image."""
    if heading == LEFT:
        return [(-x, y) for x, y in points]
    dx, dy = DX[heading], DY[heading]
    return [(x * dx - y * dy, x * dy + y * dx) for x, y in points]


@functools.lru_cache(SPRITES_KEPT)
def pacman(size: int, heading: int = RIGHT, mouth: int = 40, bow: bool = False) -> Image.Image:
    """`mouth` is half its opening in degrees; at 180 nothing is left."""
    sketch, angle = _Sketch(size), math.radians(mouth)
    if mouth < 180:
        throat = (-0.25 * max(math.cos(angle), 0), 0)
        rim = _arc(angle, math.tau - angle, 0.95)
        sketch.polygon(_facing(heading, [throat, *rim] if mouth else rim), YELLOW)
    if mouth < 60 and bow:
        sketch.oval(*_facing(heading, [(0, -0.5)])[0], 0.12, 0.12, BACKGROUND)
        knot = (-0.56, -0.56)
        for loop in ([(-0.36, -1), (-0.02, -0.66)], [(-1, -0.36), (-0.66, -0.02)]):
            sketch.polygon(_facing(heading, [knot, *loop]), RED)
        sketch.oval(*_facing(heading, [knot])[0], 0.14, 0.14, RED)
    return sketch.finish()


@functools.lru_cache(SPRITES_KEPT)
def ghost(size: int, colour: Colour, heading: int, look: Look, ripple: bool) -> Image.Image:
    sketch = _Sketch(size)
    if look is not Look.EYES:
        steps = (n / 24 for n in range(24, -25, -1))
        swing = 0.13 if ripple else -0.13
        hem = [(0.92 * x, 0.82 + swing * math.cos(3 * math.pi * x)) for x in steps]
        cloth = {Look.USUAL: colour, Look.BLUE: SCARED, Look.FLASHING: WHITE}[look]
        sketch.polygon([*_arc(math.pi, math.tau, 0.92), *hem], cloth)
    if look in (Look.BLUE, Look.FLASHING):
        face = PILL if look is Look.BLUE else RED
        for x in (-0.3, 0.3):
            sketch.oval(x, -0.2, 0.15, 0.15, face)
        sketch.line([(0.2 * n, 0.42 - 0.17 * (n % 2 == 0)) for n in range(-3, 4)], 0.11, face)
    else:
        dx, dy = DX[heading], DY[heading]
        for x in (-0.36, 0.36):
            sketch.oval(x + 0.1 * dx, -0.17 + 0.1 * dy, 0.27, 0.34, WHITE)
            sketch.oval(x + 0.22 * dx, -0.17 + 0.28 * dy, 0.16, 0.17, PUPIL)
    return sketch.finish()


@functools.lru_cache(SPRITES_KEPT)
def fruit(size: int, points: int) -> Image.Image:
    sketch = _Sketch(size)
    name = FRUITS.get(points, "cherries")
    if name == "cherries":
        for x, y in ((-0.42, 0.3), (0.3, 0.5)):
            sketch.line([(x, y), (x / 2 + 0.15, -0.4), (0.65, -0.8)], 0.11, STEM)
            sketch.oval(x, y, 0.38, 0.38, RED)
    elif name == "pretzel":
        for x in (-0.33, 0.33):
            sketch.line([(x + dx, 1.1 * dy) for dx, dy in _arc(0, math.tau, 0.52)], 0.2, STEM)
    elif name == "banana":
        outer, inner = _arc(-0.9, 2.5, 0.85), _arc(2.5, -0.9, 0.85)
        sketch.polygon([*outer, *((0.7 * x - 0.1, 0.7 * y - 0.25) for x, y in inner[8:-8])], YELLOW)
    else:
        colour = {"orange": ORANGE, "pear": LEAF}.get(name, RED)
        if name == "strawberry":
            sketch.polygon([(-0.68, 0), (0.68, 0), (0.3, 0.65), (0, 0.9), (-0.3, 0.65)], colour)
            sketch.oval(0, -0.12, 0.7, 0.48, colour)
            for x, y in ((-0.35, -0.1), (0, 0), (0.35, -0.1), (-0.18, 0.35), (0.18, 0.35)):
                sketch.oval(x, y, 0.06, 0.08, WHITE)
        elif name == "pear":
            sketch.oval(0, 0.38, 0.58, 0.52, colour)
            sketch.oval(0, -0.2, 0.33, 0.45, colour)
        else:
            sketch.oval(0, 0.15, 0.74, 0.7, colour)
        sketch.line([(0, -0.5), (0.05, -0.88)], 0.11, STEM)
        sketch.oval(0.32, -0.68, 0.27, 0.13, GREEN)
    return sketch.finish()


@functools.lru_cache(SPRITES_KEPT)
def dot(size: int, colour: Colour) -> Image.Image:
    sketch = _Sketch(size)
    sketch.oval(0, 0, 1, 1, colour)
    return sketch.finish()


@functools.lru_cache(SPRITES_KEPT)
def arrow(size: int, heading: int, colour: Colour) -> Image.Image:
    sketch = _Sketch(size)
    sketch.polygon(_facing(heading, [(0.9, 0), (-0.8, 0.9), (-0.4, 0), (-0.8, -0.9)]), colour)
    return sketch.finish()


@functools.lru_cache(SPRITES_KEPT)
def crosshair(size: int, colour: Colour) -> Image.Image:
    sketch = _Sketch(size)
    sketch.line(_arc(0, math.tau, 0.84), 0.11, colour)
    for heading in range(4):
        sketch.line(_facing(heading, [(0.45, 0), (1, 0)]), 0.11, colour)
    return sketch.finish()


@functools.lru_cache(SPRITES_KEPT)
def lettering(text: str, size: int, bold: bool = False) -> Image.Image:
    """A mask of one line of text. All masks of one size are equally high."""
    # The font has no accents, and would show a box for the whole letter.
    text = "".join(part for part in normalize("NFKD", text) if not combining(part))
    # Drawn large and reduced, since at small sizes the font spaces its letters unevenly.
    large = size * LETTERING_OVERSAMPLING
    font, stroke = _font(large), large * (BOLD_STROKE if bold else PLAIN_STROKE)
    mask = Image.new("L", (round(font.getlength(text) + 2 * stroke) + 1, round(1.3 * large)))
    place = (stroke, mask.height // 2)
    ImageDraw.Draw(mask).text(place, text, 255, font, "lm", stroke_width=stroke)
    return mask.reduce(LETTERING_OVERSAMPLING)


@functools.cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def stamp(picture: Image.Image, sprite: Image.Image, x: float, y: float) -> None:
    """Put a sprite on a picture, with its middle at (x, y)."""
    picture.paste(sprite, corner(sprite.width, x, y), sprite)


def corner(size: int, x: float, y: float) -> tuple[int, int]:
    """Of a sprite whose middle is at (x, y)."""
    return math.floor(x - size / 2 + 0.5), math.floor(y - size / 2 + 0.5)


def write(
    picture: Image.Image, mask: Image.Image, x: float, y: float, colour: Colour, align: float = 0
) -> None:
    """Put lettering on a picture. (x, y) is its left end, middle or right end: align 0, 0.5, 1."""
    picture.paste(colour, (round(x - align * mask.width), round(y - mask.height / 2)), mask)
