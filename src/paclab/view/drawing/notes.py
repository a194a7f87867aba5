"""Lines of text for the panel beside the maze, and a bot's reasons as such lines."""

import math
from collections.abc import Iterator
from textwrap import wrap
from typing import NamedTuple

from paclab.mazes.directions import ACTIONS
from paclab.view.drawing import art
from paclab.view.drawing.scene import Insight

SHORTEST_BAR = 0.3
TABLE_WIDTH, SHORTEST_NAME, COLUMN_GAP = 33, 12, 2
WHOLE_FROM, DIGITS = 100, 3


class Note(NamedTuple):
    text: str = ""
    colour: art.Colour = art.WHITE
    label: str = ""
    """Stands before the text, in a column of its own."""
    bar: float | None = None
    """The length of a bar behind the text, from 0 to 1."""


def wrapped(notes: list[Note], width: int) -> Iterator[Note]:
    """The notes, with those that have no label broken into lines of `width` characters."""
    for note in notes:
        if note.label or len(note.text) <= width:
            yield note
        else:
            lines = wrap(note.text, width, break_on_hyphens=False)
            yield from (Note(line, note.colour) for line in lines)


def figure(value: float) -> str:
    """A bot's number, as short as it can usefully be."""
    return f"{value:,.0f}" if abs(value) >= WHOLE_FROM else f"{value:.{DIGITS}g}"


def reasons(insight: Insight | None) -> Iterator[Note]:
    if insight is None:
        return
    thought = insight.thought
    values = {way: value for way, value in thought.values.items() if math.isfinite(value)}
    if values:
        yield from (Note(), Note("VALUE OF EACH DIRECTION", art.GREY))
        least, most = min(values.values()), max(values.values())
        for action in ACTIONS:
            if action not in values:
                yield Note("-", art.GREY, str(action))
                continue
            value = values[action]
            share = (value - least) / (most - least) if most > least else 1
            colour = art.GREEN if action == insight.choice else art.WHITE
            bar = SHORTEST_BAR + (1 - SHORTEST_BAR) * share
            yield Note(figure(value), colour, str(action), bar)
    if thought.explanation:
        yield from (Note(), Note("WHY", art.GREY))
        yield from map(Note, thought.explanation.splitlines())
    if thought.features:
        yield from (Note(), Note("FEATURES", art.GREY))
        yield from map(Note, _table(thought.features))


def _table(features: dict[str, dict[int, float]]) -> Iterator[str]:
    """A row for each feature, and a column for each open direction: side by side if they fit."""
    ways = list(next(iter(features.values())))
    rows = {"": [str(ACTIONS[way]) for way in ways]}
    rows |= {name: [figure(values[way]) for way in ways] for name, values in features.items()}
    width = COLUMN_GAP + max(len(cell) for cells in rows.values() for cell in cells)
    count = min(max((TABLE_WIDTH - SHORTEST_NAME) // width, 1), len(ways))
    room = max(TABLE_WIDTH - width * count, SHORTEST_NAME)
    for first in range(0, len(ways), count):
        for name, cells in rows.items():
            line = "".join(cell.rjust(width) for cell in cells[first : first + count])
            yield name[:room].ljust(room) + line
