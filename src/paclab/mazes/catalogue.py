"""Finding a maze by its name, its file or its drawing."""

import functools
import os
import re
from dataclasses import replace

from paclab.errors import BUILT_IN, PaclabError, ambiguous, pick, unknown
from paclab.files import PathLike, blaming, read_text
from paclab.mazes.builtin import MAZE_NAMES, builtin_maze
from paclab.mazes.drawing import WALL, read_drawing
from paclab.mazes.generator import random_maze
from paclab.mazes.layout import read_layout
from paclab.mazes.maze import Maze

MAZES_KEPT = 512
RANDOM = "random"
_RANDOM_NAME = re.compile(rf"{RANDOM}\s*:\s*([0-9]{{1,19}})")


class Spelling(str):
    """A maze as paclab has spelt it, which no file can shadow."""

    __slots__ = ()


@functools.lru_cache(MAZES_KEPT)
def find_maze(name: str) -> Maze:
    """From what `name_or_drawing` returned."""
    if found := _RANDOM_NAME.fullmatch(name):
        return replace(read_layout(random_maze(int(found[1]))), name=name)
    return builtin_maze(name) if name in MAZE_NAMES else read_layout(name)


def name_or_drawing(maze: PathLike, may_read: bool = True) -> str:
    """Check a maze, and spell it so that equal mazes give equal setups."""
    if not isinstance(maze, str | os.PathLike):
        raise PaclabError(f"a maze is a name, a file or a drawing, not {maze!r}")
    text = os.fspath(maze)
    if "\n" in text or (text.startswith(WALL) and text.endswith(WALL)):
        return _tidy(text)
    if not (may_read and os.path.isfile(text)) or isinstance(maze, Spelling):  # noqa: PTH113
        return Spelling(_name(text, "maze or maze file" if may_read else "maze"))
    if isinstance(maze, str) and text.strip().lower() in map(str.lower, MAZE_NAMES):
        raise ambiguous("maze", text)
    drawing = read_text(text, "maze file")
    with blaming(text):
        return _tidy(drawing)


def _name(text: str, what: str) -> str:
    word = text.strip().lower().removeprefix(BUILT_IN)
    if found := _RANDOM_NAME.fullmatch(word):
        return find_maze(f"{RANDOM}:{int(found[1])}").name
    if word == RANDOM or "," in word:
        raise PaclabError(
            f"{text!r:.80} stands for many mazes, which only training and the environments take: "
            f"name one, such as {RANDOM}:7"
        )
    if word not in map(str.lower, MAZE_NAMES):
        raise unknown(what, text, [*MAZE_NAMES, f"{RANDOM}:SEED"])
    return pick(what, word, MAZE_NAMES)


@functools.lru_cache(MAZES_KEPT)
def _tidy(drawing: str) -> str:
    read_layout(drawing)
    return str(read_drawing(drawing))
