"""A session in the terminal."""

import functools
import sys
import time
from contextlib import nullcontext
from itertools import groupby, zip_longest

from rich.color import Color
from rich.console import Console
from rich.live import Live
from rich.segment import Segment, SegmentLines
from rich.style import Style

from paclab.view import text
from paclab.view.drawing import art
from paclab.view.drawing.notes import Note, wrapped
from paclab.view.drawing.scene import Scene
from paclab.view.player import bindings
from paclab.view.player.commentary import session_notes
from paclab.view.player.session import Session
from paclab.view.player.terminal_input import keyboard

FRAME_SECONDS = 1 / 30
CELL_WIDTH, LABEL_WIDTH, BAR_WIDTH, NOTES_WIDTH = 2, 9, 6, 22
WALL_SHADE = 0.55

Line = list[Segment]


def run_in_terminal(session: Session) -> None:
    """Show the session until it is closed or, where no keys can be read, until it ends."""
    console, has_keys = Console(), sys.stdin.isatty()
    shown = None
    # Windows' classic console has no second screen; there, this draws over its own lines.
    live = Live(console=console, screen=True, auto_refresh=False, transient=True)
    with keyboard() if has_keys else nullcontext(list) as read_keys, live:
        then = time.monotonic()
        while not session.closed:
            size = console.size
            lines = frame(session, *size, console.encoding)
            if (size, lines) != shown:
                shown = size, lines
                live.update(SegmentLines(lines, new_lines=True), refresh=True)
            if session.playback.finished and not has_keys:
                break
            time.sleep(max(then + FRAME_SECONDS - time.monotonic(), 0))
            for key in read_keys():
                bindings.press(session, key)
            then, before = time.monotonic(), then
            session.advance(then - before)


def frame(session: Session, width: int, height: int, encoding: str = "utf-8") -> list[Line]:
    """The lines of a terminal of this size."""
    scene = session.scene()
    room = max(width - NOTES_WIDTH, width // 2) // CELL_WIDTH
    maze = [[]] if session.helping else _maze(scene, room, height - 1)
    maze_width = Segment.get_line_length(maze[0])
    said = [it._replace(text=_safe(it.text, encoding)) for it in session_notes(session, scene)]
    notes = wrapped(said, max(width - maze_width - 1, 1))
    headline = [
        Segment(text.headline(scene), _style(art.WHITE)),
        Segment(f"  {scene.banner}", _style(art.YELLOW)),
    ]
    lines = [headline]
    for left, note in zip_longest(maze, notes):
        lines.append([*(left or [Segment(" " * maze_width)]), *_note_line(note or Note())])
    lines += [[]] * (height - len(lines))
    backdrop = _style(art.WHITE)
    return [
        Segment.adjust_line_length(list(Segment.apply_style(line, backdrop)), width, backdrop)
        for line in lines[:height]
    ]


def _maze(scene: Scene, columns: int, rows: int) -> list[Line]:
    """As much of the maze as fits, round Pac-Man."""
    cells = text.cells(scene)
    x, y = map(text.nearest, scene.pacman[:2])
    visible = _around(x, len(cells[0]), columns)
    return [_maze_line(row[visible]) for row in cells[_around(y, len(cells), rows)]]


def _around(middle: int, length: int, room: int) -> slice:
    room = max(room, 1)
    first = max(min(middle - room // 2, length - room), 0)
    return slice(first, first + room)


def _maze_line(cells: list[text.Cell]) -> Line:
    line = []
    for cell, run in groupby(cells):
        shade = art.mix(art.BACKGROUND, cell.colour, WALL_SHADE)
        # Walls are solid where there is colour, and still `#` where there is none.
        style = _style(shade, shade) if cell.text == text.WALL else _style(cell.colour)
        line.append(Segment(cell.text * len(list(run)), style))
    return line


def _safe(words: str, encoding: str) -> str:
    """Users' text, without letters that the terminal lacks or would take for commands."""
    if not words.isprintable():
        words = "".join(letter if letter.isprintable() else " " for letter in words)
    return words.encode(encoding, "replace").decode(encoding)


def _note_line(note: Note) -> Line:
    label = note.label and f"{note.label:<{LABEL_WIDTH}}"
    bar = "" if note.bar is None else f"{'=' * round(note.bar * BAR_WIDTH):<{BAR_WIDTH}} "
    return [Segment(f" {label}", _style(art.WHITE)), Segment(bar + note.text, _style(note.colour))]


@functools.cache
def _style(colour: art.Colour, background: art.Colour = art.BACKGROUND) -> Style:
    return Style(color=Color.from_rgb(*colour), bgcolor=Color.from_rgb(*background), bold=True)
