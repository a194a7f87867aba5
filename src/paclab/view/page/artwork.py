"""The renderer's mazes and sprites as image files for the page."""

import functools
import io
import math
from collections.abc import Iterable
from itertools import product
from typing import Any

from PIL import Image

from paclab.games.setup import WORLDS_KEPT
from paclab.mazes.directions import DIRECTIONS
from paclab.mazes.maze import Maze
from paclab.view.drawing import art
from paclab.view.drawing.scene import Look, bits_of
from paclab.view.drawing.stage import Stage
from paclab.view.drawing.walls import draw_maze, lacks_outer_wall
from paclab.view.renderer import MAX_TILE, MOUTH_STEP

MAZE_PIXELS = 1_150_000
"""Of a maze's picture: sharp on a phone, and on a laptop's full screen."""
SPRITE, SHEET_COLUMNS = 72, 16
SHUT = 180
WEBP = {"lossless": True, "method": 4, "quality": 75}


def draw_artwork(
    stage: Stage, mazes: Iterable[int], fruits: Iterable[int]
) -> tuple[dict[str, bytes], dict[str, Any]]:
    """WebP files by name, and where things are on them."""
    first = stage.mazes[0]
    border = int(lacks_outer_wall(first))
    sheet, names = _sheet(stage.cast, stage.ghost_count, tuple(fruits))
    pictures, sites = {"sprites": sheet}, {}
    for maze in mazes:
        pictures[f"maze{maze}"] = _maze_picture(stage.mazes[maze], border)
        places, power_bits = stage.pill_sites(maze)
        sites[maze] = {"places": places, "power": bits_of(power_bits)}
    return pictures, {
        "columns": first.columns,
        "rows": first.rows,
        "border": border,
        "sites": sites,
        "ghosts": stage.cast.ghosts[: stage.ghost_count],
        "sheet": {"names": names, "side": SPRITE, "columns": SHEET_COLUMNS},
    }


@functools.lru_cache(WORLDS_KEPT)
def _maze_picture(maze: Maze, border: int) -> bytes:
    tile = int(math.sqrt(MAZE_PIXELS / (maze.columns * maze.rows)))
    return _webp(draw_maze(maze, min(max(tile, 2), MAX_TILE), border))


@functools.lru_cache(WORLDS_KEPT)
def _sheet(cast: art.Cast, ghosts: int, fruits: tuple[int, ...]) -> tuple[bytes, dict[str, int]]:
    """All sprites on one picture, and the number of each name's place on it."""
    ways = range(DIRECTIONS)
    sprites = {"pill": art.dot(SPRITE, art.PILL), "life": art.pacman(SPRITE, bow=cast.bow)}
    for way, mouth in product(ways, range(0, SHUT + 1, MOUTH_STEP)):
        sprites[f"pacman {way} {mouth}"] = art.pacman(SPRITE, way, mouth, cast.bow)
    for number, colour in enumerate(cast.ghosts[:ghosts]):
        sprites[f"crosshair {number}"] = art.crosshair(SPRITE, colour)
        for way, look, ripple in product(range(DIRECTIONS + 1), Look, (False, True)):
            name = f"ghost {number} {way} {look:d} {ripple:d}"
            sprites[name] = art.ghost(SPRITE, colour, way, look, ripple)
    arrows = {"chosen": art.GREEN, "other": art.GREY, "escape": art.WHITE}
    for way, (name, colour) in product(ways, arrows.items()):
        sprites[f"arrow {name} {way}"] = art.arrow(SPRITE, way, colour)
    sprites |= {f"fruit {points}": art.fruit(SPRITE, points) for points in fruits}

    # Most ghosts look alike when they are blue or only eyes.
    places: dict[bytes, int] = {}
    names = {name: places.setdefault(it.tobytes(), len(places)) for name, it in sprites.items()}
    sheet = Image.new(
        "RGBA", (SHEET_COLUMNS * SPRITE, math.ceil(len(places) / SHEET_COLUMNS) * SPRITE)
    )
    for name, place in names.items():
        row, column = divmod(place, SHEET_COLUMNS)
        sheet.paste(sprites[name], (column * SPRITE, row * SPRITE))
    return _webp(sheet), names


def _webp(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "WEBP", **WEBP)
    return file.getvalue()
