"""A scene as text, two characters a tile, for terminals and Gymnasium's `ansi` mode."""

import functools
import math
from typing import NamedTuple

from paclab.games.game import Game
from paclab.games.position import Tile
from paclab.games.setup import WORLDS_KEPT, Setup
from paclab.mazes.maze import Maze
from paclab.view.drawing import art
from paclab.view.drawing.scene import Look, Scene, bits_of
from paclab.view.drawing.stage import Stage
from paclab.view.drawing.walls import corridors, doors, wall_colour

PACMAN = ("\\/", "(<", "/\\", ">)", "()")
"""By heading; the last has none."""
GHOSTS = {Look.USUAL: "MM", Look.BLUE: "ww", Look.FLASHING: "ww", Look.EYES: "''"}
WALL, FLOOR, DOOR, PILL, POWER_PILL, TARGET, DEAD = "##", "  ", "--", ". ", "o ", "+ ", "><"
FRUIT = "%%"


class Cell(NamedTuple):
    text: str
    colour: art.Colour


def text_frame(game: Game) -> str:
    """The scoreboard and the maze as plain lines."""
    return plain_text(_stage(game.setup).scene(game))


def plain_text(scene: Scene) -> str:
    rows = ("".join(cell.text for cell in row).rstrip() for row in cells(scene))
    return "\n".join([headline(scene), *rows])


def headline(scene: Scene) -> str:
    figures = scene.scoreboard | {"LIVES": str(scene.game.lives)}
    return "  ".join(f"{name} {value}" for name, value in figures.items())


def cells(scene: Scene) -> list[list[Cell]]:
    """[row][column]: what is on each tile."""
    setup = scene.game.setup
    stage = _stage(setup)
    rows = [row.copy() for row in _empty_maze(stage.mazes[scene.maze])]
    places, power_bits = stage.pill_sites(scene.maze)
    for tile in bits_of(scene.pills):
        _put(rows, places[tile], Cell(POWER_PILL if power_bits >> tile & 1 else PILL, art.PILL))
    colours = stage.cast.ghosts
    for target, colour in zip(
        scene.insight.targets if scene.insight else (), colours, strict=False
    ):
        if target is not None:
            _put(rows, target, Cell(TARGET, colour))
    if scene.fruit:
        _put(rows, scene.fruit[:2], Cell(FRUIT, art.RED))
    for ghost, colour in zip(scene.ghosts, colours, strict=False):
        shown = {Look.USUAL: colour, Look.BLUE: art.mix(art.SCARED, art.WHITE, 0.3)}
        _put(rows, ghost[:2], Cell(GHOSTS[ghost.look], shown.get(ghost.look, art.WHITE)))
    pacman = DEAD if scene.dying else PACMAN[scene.pacman.heading]
    _put(rows, scene.pacman[:2], Cell(pacman, art.YELLOW))
    return rows


def nearest(along: float) -> int:
    """The row or column in which something is shown."""
    return math.floor(along + 0.5)


@functools.lru_cache(WORLDS_KEPT)
def _stage(setup: Setup) -> Stage:
    return Stage(setup)


@functools.lru_cache(WORLDS_KEPT)
def _empty_maze(maze: Maze) -> list[list[Cell]]:
    rows = [[Cell(WALL, wall_colour(maze))] * maze.columns for _ in range(maze.rows)]
    for start, end in corridors(maze):
        (left, right), (top, bottom) = (
            sorted(map(nearest, ends)) for ends in zip(start, end, strict=True)
        )
        for y in range(top, bottom + 1):
            for x in range(left, right + 1):
                _put(rows, (x, y), Cell(FLOOR, art.BACKGROUND))
    for place, _ in doors(maze):
        _put(rows, place, Cell(DOOR, art.DOOR))
    return rows


def _put(rows: list[list[Cell]], place: Tile, cell: Cell) -> None:
    """What lies beyond the maze is shown at its edge."""
    row = rows[min(max(nearest(place[1]), 0), len(rows) - 1)]
    row[min(max(nearest(place[0]), 0), len(row) - 1)] = cell
