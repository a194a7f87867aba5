"""The rows of symbols in a layout file, without its header and its margins."""

import re
import statistics
from dataclasses import dataclass

from paclab.errors import PaclabError

WALL, FLOOR = "%", " "

MAX_SIDE = 2000
MAX_AREA = 40_000

_PACAI_SEPARATOR = re.compile(r"\s*-{3,}")
_SIZE_HEADER = re.compile(r"\s*([0-9]{1,6})\s+([0-9]{1,6})")

Cell = tuple[int, int]
"""(column, row), counted from 0."""


@dataclass(frozen=True)
class Drawing:
    rows: tuple[str, ...]
    first_line: int
    """The line of the text that holds the first row, counted from 1."""
    indents: tuple[int, ...]
    """How much was cut from the start of each row."""

    @property
    def columns(self) -> int:
        return max(map(len, self.rows))

    def place(self, cell: Cell) -> str:
        """Where an editor shows a cell."""
        column, row = cell
        return f"line {self.first_line + row}, column {self.indents[row] + column + 1}"

    def __str__(self) -> str:
        """The same text for every way of saving the same maze."""
        return "\n".join(self.rows) + "\n"


def read_drawing(text: str) -> Drawing:
    lines = [line.rstrip() for line in re.split(r"\r*\n|\r", text.removeprefix("\ufeff"))]
    first = _next_filled(lines, _after_pacai_header(lines))
    size_line, size = first + 1, _SIZE_HEADER.fullmatch(lines[first])
    if size:
        first = _next_filled(lines, first + 1)
    while not lines[-1]:
        lines.pop()
    lines = lines[first:]
    if "" in lines:
        # It could be a slip, or a bare tunnel right across.
        raise PaclabError(
            f"line {first + 1 + lines.index('')} is blank, inside the maze: delete it, or draw a "
            "wall or a pill in it"
        )
    indents = _indents(lines)
    rows = tuple(line[indent:] for line, indent in zip(lines, indents, strict=True))
    drawing = Drawing(rows, first + 1, indents)

    drawn = len(rows), drawing.columns
    found = "{:,} rows of {:,} columns".format(*drawn)
    if max(drawn) > MAX_SIDE or len(rows) * drawing.columns > MAX_AREA:
        raise PaclabError(
            f"the maze is too large: it has {found}, and the limit is {MAX_SIDE:,} a side and "
            f"{MAX_AREA:,} cells, walls included"
        )
    if size and tuple(map(int, size.groups())) != drawn:
        raise PaclabError(
            f"line {size_line} announces {size[1]} rows of {size[2]} columns, but {found} follow; "
            "correct that line or delete it"
        )
    return drawing


def _after_pacai_header(lines: list[str]) -> int:
    """A pacai board opens with options in JSON, if any, and a line of dashes."""
    first = _next_filled(lines, 0)
    if lines[first].lstrip().startswith(("{", "-")):
        for number, line in enumerate(lines):
            if _PACAI_SEPARATOR.fullmatch(line):
                return number + 1
    return 0


def _next_filled(lines: list[str], start: int) -> int:
    for number in range(start, len(lines)):
        if lines[number]:
            return number
    raise PaclabError("the maze is empty")


def _indents(lines: list[str]) -> tuple[int, ...]:
    indents = tuple(len(line) - len(line.lstrip()) for line in lines)
    rows = [line.lstrip() for line in lines]
    # Berkeley and pacai strip every row, so their walled rectangles may have stray indents.
    is_rectangle = all(len(row) == len(rows[0]) and row[0] == row[-1] == WALL for row in rows)
    if is_rectangle and indents.count(statistics.mode(indents)) > len(lines) / 2:
        return indents
    return (min(indents),) * len(lines)
