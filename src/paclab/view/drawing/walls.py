"""The picture of a maze. Walls are whatever its links leave, so any maze has one."""

import math
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from paclab.games.position import Tile
from paclab.mazes.directions import DOWN, DX, DY, LEFT, RIGHT, UP
from paclab.mazes.maze import Maze
from paclab.view.drawing import art
from paclab.view.drawing.scene import LONGEST_STRIDE, in_tiles, lair_centre

# In tiles.
REACH = 0.72
"""From the middle of a corridor to its walls."""
ROUNDING = 0.17
DOOR_THICKNESS = 0.16
LAIR_GAP = 2
"""From the corridors round the lair to where its room begins."""

FINEST_TILE = 32
"""Pixels. Smaller tiles are drawn larger, and then reduced."""
MOST_PIXELS = 4_000_000

# Blurring the floor rounds its corners. Each level of the blur then gets so much of the wall's
# colour: a dark filling, a bright outline, and a faint glow on the floor.
BLUR_LEVELS = (0, 40, 62, 80, 128, 146, 255)
WALL_SHARES = (0.13, 0.2, 0.3, 1, 1, 0.14, 0)


def wall_colour(maze: Maze) -> art.Colour:
    return art.WALLS.get(maze.name, art.USUAL_WALL)


def lacks_outer_wall(maze: Maze) -> bool:
    """Whether a corridor meets the maze's edge anywhere but at a tunnel."""
    edges = {UP: (1, 0), LEFT: (0, 0), DOWN: (1, maze.rows - 1), RIGHT: (0, maze.columns - 1)}
    return any(
        in_tiles(point)[axis] == edge and direction not in links
        for point, links in maze.links.items()
        for direction, (axis, edge) in edges.items()
    )


def draw_maze(maze: Maze, tile: int, border: int) -> Image.Image:
    """The walls and the ghosts' door at `tile` pixels a tile, within `border` tiles of wall."""
    columns, rows = maze.columns + 2 * border, maze.rows + 2 * border
    finest = min(FINEST_TILE, math.sqrt(MOST_PIXELS / (columns * rows)))
    oversampling = math.ceil(finest / tile)
    scale = tile * oversampling

    def box(
        start: Tile, end: Tile, reach_x: float, reach_y: float, scale: int = scale
    ) -> list[int]:
        (left, right), (top, bottom) = map(sorted, zip(start, end, strict=True))
        edges = left - reach_x, top - reach_y, right + reach_x, bottom + reach_y
        return [round((edge + border + 0.5) * scale) - (n > 1) for n, edge in enumerate(edges)]

    floor = Image.new("L", (columns * scale, rows * scale), 255)
    pen = ImageDraw.Draw(floor)
    rim = border + 1 - REACH
    pen.rectangle(box((0, 0), (maze.columns - 1, maze.rows - 1), rim, rim), 0)
    for start, end in corridors(maze):
        pen.rectangle(box(start, end, REACH, REACH), 255)

    shares = np.interp(range(256), BLUR_LEVELS, WALL_SHARES)
    blurred = floor.filter(ImageFilter.GaussianBlur(ROUNDING * scale))
    mask = blurred.point([round(255 * share) for share in shares]).reduce(oversampling)
    picture = Image.new("RGB", mask.size, art.BACKGROUND)
    picture.paste(wall_colour(maze), mask=mask)

    for place, direction in doors(maze):
        thin = max(DOOR_THICKNESS, 1.01 / tile) / 2
        reaches = (thin, REACH) if DX[direction] else (REACH, thin)
        ImageDraw.Draw(picture).rectangle(box(place, place, *reaches, tile), art.DOOR)
    return picture


def corridors(maze: Maze) -> Iterator[tuple[Tile, Tile]]:
    """Opposite corners of the strips and rooms that are open, the ghosts' house included."""
    for point, links in maze.links.items():
        x, y = start = in_tiles(point)
        yield start, start
        for direction, other in links.items():
            end = in_tiles(other)
            along = (end[0] - x) * DX[direction] + (end[1] - y) * DY[direction]
            is_tunnel = not 0 < along <= LONGEST_STRIDE
            yield start, (x + DX[direction], y + DY[direction]) if is_tunnel else end
    if maze.lair is not None:
        (x, y), places = lair_centre(maze), list(map(in_tiles, maze.links))
        across = min(abs(px - x) for px, py in places if abs(py - y) <= 1) - LAIR_GAP
        down = min(abs(py - y) for px, py in places if abs(px - x) <= 1) - LAIR_GAP
        yield (x - across, y - down), (x + across, y + down)
        yield from ((place, place) for place, _ in doors(maze))


def doors(maze: Maze) -> Iterator[tuple[Tile, int]]:
    """The tiles by which ghosts leave their house, each with the way out."""
    for point in maze.house:
        for direction, other in maze.links[point].items():
            if other not in maze.house:
                yield in_tiles(point), direction
    if maze.lair is not None:
        x, y = in_tiles(maze.ghost_starts[0])
        yield from (((x + side, y + 1), UP) for side in (-0.5, 0.5))
