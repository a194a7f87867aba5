"""Finding a maze by its name, its file or its drawing."""

import functools
import os
from pathlib import Path

from paclab.errors import PaclabError, pick, unknown
from paclab.files import PathLike, blaming, read_text
from paclab.mazes.builtin import MAZE_NAMES, builtin_maze
from paclab.mazes.drawing import WALL, read_drawing
from paclab.mazes.layout import read_layout
from paclab.mazes.maze import Maze

MAZES_KEPT = 256


@functools.lru_cache(MAZES_KEPT)
def find_maze(name: str) -> Maze:
    """From what `name_or_drawing` returned."""
    return builtin_maze(name) if name in MAZE_NAMES else read_layout(name)


def name_or_drawing(maze: PathLike, may_read: bool = True) -> str:
    """Check a maze, and spell it so that equal mazes give equal setups."""
    if not isinstance(maze, str | os.PathLike):
        raise PaclabError(f"a maze is a name, a file or a drawing, not {maze!r}")
    text = os.fspath(maze)
    if "\n" in text or (text.startswith(WALL) and text.endswith(WALL)):
        return _tidy(text)
    if text.strip().lower() in map(str.lower, MAZE_NAMES) or not may_read:
        return pick("maze", text, MAZE_NAMES)
    if not Path(text).exists():
        raise unknown("maze or maze file", text, MAZE_NAMES)
    drawing = read_text(text, "maze file")
    with blaming(text):
        return _tidy(drawing)


@functools.lru_cache(MAZES_KEPT)
def _tidy(drawing: str) -> str:
    read_layout(drawing)
    return str(read_drawing(drawing))
