"""The `pixels` observation: the renderer's bare picture, put together in compiled code."""

import math
from itertools import product

import numpy as np

from paclab.games.records import WORD_BITS, record
from paclab.games.setup import Setup
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS, LEFT, NONE
from paclab.mazes.maze import MAX_TILES
from paclab.observations.observer import Observer
from paclab.observations.padding import Padded
from paclab.view.drawing import art
from paclab.view.drawing.scene import Look, bits_of
from paclab.view.renderer import (
    ACTOR,
    CHOMP_LENGTH,
    MOUTH_STEP,
    PILL,
    POWER_PILL,
    WIDEST_MOUTH,
    Renderer,
)

PIXELS_A_TILE = 4
COLOURS = ALPHA = 3
OPAQUE = 255
MOUTHS = range(0, WIDEST_MOUTH + 1, MOUTH_STEP)
_FRUIT_POINTS = np.array(list(art.FRUITS))

SITE = record(tile="i2", left="i2", top="i2")
"""A place for a pill, and the corner of its sprite."""


class PixelsObserver(Observer):
    dtype, high = np.uint8, OPAQUE

    def __init__(self, setup: Setup, size: tuple[int, int] | None = None) -> None:
        """`size` is the picture's rows and columns of tiles, if more than the maze has."""
        super().__init__(setup)
        renderer = Renderer(setup, PIXELS_A_TILE, bare=True)
        self._stage = stage = renderer.stage
        self._height, self._width, _ = renderer.shape
        rows, columns = (PIXELS_A_TILE * n for n in size) if size else renderer.shape[:2]
        self.shape = rows, columns, COLOURS

        mazes = range(len(stage.mazes))
        self._backgrounds = np.full((len(mazes), *self.shape), art.BACKGROUND, np.uint8)
        self._backgrounds[:, : self._height, : self._width] = np.array(
            [*map(renderer.empty_maze, mazes)]
        )
        self._pills = [_Pills(renderer, power) for power in (False, True)]

        side, cast = renderer.pixels(ACTOR), stage.cast
        pacman = [art.pacman(side, *pose, cast.bow) for pose in product(range(DIRECTIONS), MOUTHS)]
        poses = product(cast.ghosts, range(DIRECTIONS + 1), Look)
        ghosts = [art.ghost(side, *pose, False) for pose in poses]
        sprite = side, side, COLOURS + 1
        self._pacman = np.array(pacman).reshape(DIRECTIONS, len(MOUTHS), *sprite)
        self._ghosts = np.array(ghosts).reshape(-1, DIRECTIONS + 1, len(Look), *sprite)
        self._fruits = np.array([art.fruit(side, points) for points in art.FRUITS])

    def write(self, states: np.ndarray, observations: np.ndarray) -> None:
        self._backgrounds.take(states["maze"], axis=0, out=observations, mode="clip")
        room = self._height, self._width
        for pills in self._pills:
            _paint_pills(pills.sites, pills.counts, pills.sprite, states, observations, *room)
        if states["fruit"]["points"].any():
            places, points = self._stage.fruits(states)
            _paint_fruits(self._fruits, _FRUIT_POINTS, places, points.copy(), observations, *room)
        figures = self._stage.figures(states)
        _paint_actors(self._pacman, self._ghosts, figures, observations, *room)


class PaddedPixelsObserver(Padded, PixelsObserver):
    """The same picture, in the top left corner of one that any maze fits."""


class _Pills:
    """The small pills or the power pills of each maze, in the order in which they are drawn."""

    def __init__(self, renderer: Renderer, power: bool) -> None:
        side, mazes = renderer.pixels(POWER_PILL if power else PILL), len(renderer.stage.mazes)
        self.sprite = np.array(art.dot(side, art.PILL))
        self.sites, self.counts = np.zeros((mazes, MAX_TILES), SITE), np.zeros(mazes, int)
        for maze in range(mazes):
            places, power_bits = renderer.stage.pill_sites(maze)
            tiles = bits_of(power_bits if power else (1 << len(places)) - 1 & ~power_bits)
            self.counts[maze] = len(tiles)
            self.sites[maze, : len(tiles)] = [
                (tile, *art.corner(side, *renderer.pixel(places[tile]))) for tile in tiles
            ]


@compiled
def _paint_pills(
    sites: np.ndarray,
    counts: np.ndarray,
    sprite: np.ndarray,
    states: np.ndarray,
    pictures: np.ndarray,
    height: int,
    width: int,
) -> None:
    for slot in range(len(states)):
        state, picture = states[slot], pictures[slot]
        for site in sites[state.maze, : counts[state.maze]]:
            word, bit = divmod(site.tile, WORD_BITS)
            if state.pills[word] >> np.uint64(bit) & np.uint64(1):
                _stamp(picture, sprite, site.left, site.top, height, width)


@compiled
def _paint_fruits(
    sprites: np.ndarray,
    kinds: np.ndarray,
    places: np.ndarray,
    points: np.ndarray,
    pictures: np.ndarray,
    height: int,
    width: int,
) -> None:
    side = sprites.shape[1]
    for slot in range(len(pictures)):
        for kind in range(len(kinds)):
            if kinds[kind] == points[slot]:
                left, top = _corner(places[slot, 0], side), _corner(places[slot, 1], side)
                _stamp(pictures[slot], sprites[kind], left, top, height, width)


@compiled
def _paint_actors(
    pacmen: np.ndarray,
    ghosts: np.ndarray,
    figures: np.ndarray,
    pictures: np.ndarray,
    height: int,
    width: int,
) -> None:
    for slot in range(len(figures)):
        for number in range(figures.shape[1]):
            figure = figures[slot, number]
            if number:
                sprite = ghosts[number - 1, figure.heading, figure.look]
            else:
                sprite = pacmen[LEFT if figure.heading == NONE else figure.heading, _mouth(figure)]
            left, top = _corner(figure.x, len(sprite)), _corner(figure.y, len(sprite))
            _stamp(pictures[slot], sprite, left, top, height, width)


@inlined
def _mouth(figure: Record) -> int:
    opening = abs((figure.x + figure.y - 0.5) % CHOMP_LENGTH * 2 / CHOMP_LENGTH - 1)
    return round(WIDEST_MOUTH * opening / MOUTH_STEP)


@inlined
def _corner(tiles: float, side: int) -> int:
    return math.floor((tiles + 0.5) * PIXELS_A_TILE - side / 2 + 0.5)


@inlined
def _stamp(
    picture: np.ndarray, sprite: np.ndarray, left: int, top: int, height: int, width: int
) -> None:
    """Blend as Pillow's `paste` does, rounding to the nearest."""
    for y in range(max(top, 0), min(top + len(sprite), height)):
        for x in range(max(left, 0), min(left + len(sprite), width)):
            # Unsigned indices spare the test for negative ones.
            under, over = (
                picture[np.uint32(y), np.uint32(x)],
                sprite[np.uint32(y - top), np.uint32(x - left)],
            )
            alpha = np.uint32(over[ALPHA])
            for colour in range(COLOURS):
                mixed = under[colour] * np.uint32(OPAQUE - alpha) + over[colour] * alpha
                under[colour] = np.uint32(mixed + np.uint32(OPAQUE // 2)) // np.uint32(OPAQUE)
