"""A map of where a bot dies."""

import io
import math
from collections import Counter
from collections.abc import Iterable

import numpy as np
from PIL import Image

from paclab.games.position import Tile
from paclab.games.setup import Setup
from paclab.runs.replay import Replay
from paclab.view.drawing import art
from paclab.view.drawing.stage import Stage
from paclab.view.renderer import MARGIN, Renderer
from paclab.view.text import nearest

MAP_TILE, MAPS_A_ROW = 18, 2
SMALLEST_MARK, LARGEST_MARK, COUNTED_FROM = 0.45, 2.0, 1.0
"""In tiles. A mark that is large enough has its count written on it."""

Place = tuple[int, Tile]
"""A maze's number among its setup's, and a position in it."""


def death_places(replay: Replay) -> list[Place]:
    """Where the player last stood before each death."""
    states = replay.states()
    before = states[:-1][np.diff(states["deaths"]) > 0]
    places = Stage(replay.setup).places(before["pacman"]["node"]).tolist()
    return [(maze, (x, y)) for maze, (x, y) in zip(before["maze"].tolist(), places, strict=True)]


def death_map(setup: Setup, places: Iterable[Place], title: str = "") -> bytes:
    """A PNG file with each maze that saw a death. A mark's area goes by the deaths on its tile."""
    counts = Counter((maze, (nearest(x), nearest(y))) for maze, (x, y) in places)
    renderer = Renderer(setup, MAP_TILE)
    mazes = sorted({maze for maze, _ in counts}) or [0]
    (width, height), columns = renderer.size, min(len(mazes), MAPS_A_ROW)
    size = columns * width, math.ceil(len(mazes) / columns) * height
    sheet = Image.new("RGB", size, art.BACKGROUND)
    for number, maze in enumerate(mazes):
        row, column = divmod(number, columns)
        sheet.paste(_one_map(renderer, maze, counts), (column * width, row * height))
    heading = art.lettering(title or "Deaths", MAP_TILE, bold=True)
    art.write(sheet, heading, MARGIN * MAP_TILE, MAP_TILE, art.WHITE)
    sheet.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _one_map(
    renderer: Renderer, maze: int, counts: Counter[tuple[int, tuple[int, int]]]
) -> Image.Image:
    picture, most = renderer.empty_maze(maze), max(counts.values(), default=1)
    here = sorted((count, tile) for (number, tile), count in counts.items() if number == maze)
    for count, tile in here:
        side = max(LARGEST_MARK * math.sqrt(count / most), SMALLEST_MARK)
        colour = art.mix(art.RED, art.YELLOW, count / most)
        art.stamp(picture, art.dot(renderer.pixels(side), colour), *renderer.pixel(tile))
        if side >= COUNTED_FROM:
            letters = max(round(renderer.tile * side / max(len(str(count)) * 0.7, 1.8)), 1)
            figure = art.lettering(str(count), letters, bold=True)
            art.write(picture, figure, *renderer.pixel(tile), art.BACKGROUND, align=0.5)
    total, name = sum(count for count, _ in here), renderer.stage.mazes[maze].name
    caption = f"Maze {name}: {total:,} of {counts.total():,} deaths" if counts else "No deaths"
    mask = art.lettering(caption, round(0.8 * MAP_TILE))
    art.write(picture, mask, MARGIN * MAP_TILE, 2.3 * MAP_TILE, art.GREY)
    return picture
