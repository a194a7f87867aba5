"""A report is a list of blocks. It becomes one HTML page, CSV and PNG files, and terminal text."""

import base64
import io
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from paclab.files import PathLike, write_bytes, write_csv, write_text
from paclab.outputs import numbered, output
from paclab.runs.measures import number_format
from paclab.runs.replay import Replay
from paclab.runs.statistics import Estimate
from paclab.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAGE = "report.html"
TEMPLATE = Path(__file__).with_name("report.html.jinja")
NO_VALUE = "-"
MAX_FILE_LETTERS = 60
PIPE_COLUMNS = 10_000
"""Outside a terminal no cell is folded."""


@dataclass(frozen=True)
class Heading:
    text: str
    printed: bool = False


@dataclass(frozen=True)
class Text:
    text: str
    printed: bool = False
    """Whether the terminal shows it too."""


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Links:
    targets: Mapping[str, str]
    """By its text, the relative path of each."""


@dataclass(frozen=True)
class Film:
    """A game in the replay page's player."""

    replay: Replay
    caption: str = ""
    crash: str = ""
    """Why it ends before its time."""

    def html(self) -> str:
        from paclab.view.page import replay_frame

        return replay_frame(self.replay, crash=self.crash)


@dataclass(frozen=True)
class Plot:
    name: str
    """Of its PNG file, without the suffix."""
    figure: "Figure"
    caption: str = ""


class Column(NamedTuple):
    title: str
    style: str = ",.6g"
    """The format of its numbers."""


class Cell(NamedTuple):
    text: str
    interval: str = ""


@dataclass(frozen=True)
class Table:
    name: str | None
    """Of its CSV file, without the suffix; None for no file."""
    columns: Sequence[Column | str]
    rows: Sequence[Sequence[Any]]
    """Text, numbers, `Estimate`s, and None where there is no value."""
    caption: str = ""
    printed: bool = False

    @property
    def header(self) -> list[Column]:
        return [Column(column) if isinstance(column, str) else column for column in self.columns]

    @property
    def numeric(self) -> list[bool]:
        with_text, with_numbers = self._columns_with(str), self._columns_with(Real | Estimate)
        return [numbers or not text for text, numbers in zip(with_text, with_numbers, strict=True)]

    def cells(self) -> Iterator[list[Cell]]:
        styles = [column.style for column in self.header]
        return ([_cell(*pair) for pair in zip(row, styles, strict=True)] for row in self.rows)

    def write_csv(self, path: PathLike) -> None:
        """Unrounded. A column of estimates becomes three."""
        wide = self._columns_with(Estimate)
        header = [
            column.title + suffix
            for column, is_wide in zip(self.header, wide, strict=True)
            for suffix in (("", " low", " high") if is_wide else ("",))
        ]
        rows = (
            [
                part
                for value, is_wide in zip(row, wide, strict=True)
                for part in (value_and_bounds(value) if is_wide else (value,))
            ]
            for row in self.rows
        )
        write_csv(path, header, rows)

    def __str__(self) -> str:
        from rich import box, console, table, text

        # A rule of hyphens, as the text may be printed in any encoding.
        rule = box.Box(str(box.SIMPLE_HEAD).replace("\N{BOX DRAWINGS LIGHT HORIZONTAL}", "-"))
        grid = table.Table(box=rule, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for column, numeric in zip(self.header, self.numeric, strict=True):
            justify: Any = "right" if numeric else "left"
            grid.add_column(text.Text(column.title), justify=justify, overflow="fold")
        # In a terminal an interval gets a line of its own, so that the table fits.
        in_terminal = sys.stdout.isatty()
        joint = "\n" if in_terminal else " "
        for row in self.cells():
            grid.add_row(*(text.Text(joint.join(filter(None, cell))) for cell in row))
        page = io.StringIO()
        width = None if in_terminal else PIPE_COLUMNS
        # In a notebook, Rich would display the table and write nothing.
        console.Console(file=page, width=width, force_jupyter=False, color_system=None).print(grid)
        return "\n".join(line.rstrip() for line in page.getvalue().splitlines())

    def _columns_with(self, kind: Any) -> list[bool]:
        places = range(len(self.columns))
        return [any(isinstance(row[place], kind) for row in self.rows) for place in places]


Block = Heading | Text | Bullets | Code | Links | Film | Plot | Table


@dataclass(frozen=True)
class Report:
    """All text in it is plain text, never markup."""

    title: str
    blocks: Sequence[Block]

    def write(self, folder: PathLike, overwrite: bool = False) -> Path:
        """Write the page, and a file for each table and plot. Returns the page's path."""
        with TemporaryDirectory() as drafts:
            self.write_files(Path(drafts))
            for draft in sorted(Path(drafts).iterdir()):
                with output(Path(folder, draft.name), overwrite) as path:
                    write_bytes(path, draft.read_bytes())
        return Path(folder) / PAGE

    def write_files(self, folder: Path) -> None:
        """Into a folder of drafts, whose maker sees to it that nothing is replaced."""
        images = self._images()
        for name, image in images.items():
            write_bytes(folder / f"{name}.png", image)
        for block in self.blocks:
            if isinstance(block, Table) and block.name is not None:
                block.write_csv(folder / f"{block.name}.csv")
        write_text(folder / PAGE, self._page(images))

    def html(self) -> str:
        """The page. It needs no other file, and holds no script but the player of a `Film`."""
        return self._page(self._images())

    def __str__(self) -> str:
        printed = (b for b in self.blocks if isinstance(b, Heading | Text | Table) and b.printed)
        return "\n\n".join(
            [self.title, *(str(b) if isinstance(b, Table) else b.text for b in printed)]
        )

    def _images(self) -> dict[str, bytes]:
        plots = [block for block in self.blocks if isinstance(block, Plot)]
        if not plots:
            return {}
        from paclab.view.plots import png

        return {plot.name: png(plot.figure) for plot in plots}

    def _page(self, images: dict[str, bytes]) -> str:
        import jinja2

        pages = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
        return pages.from_string(TEMPLATE.read_text("utf-8")).render(
            title=self.title,
            blocks=[(type(block).__name__, block) for block in self.blocks],
            images={name: base64.b64encode(image).decode() for name, image in images.items()},
            has_films=any(isinstance(block, Film) for block in self.blocks),
            version=__version__,
        )


def value_and_bounds(value: Any) -> tuple[Any, float | None, float | None]:
    if not isinstance(value, Estimate):
        return value, None, None
    low, high = value.ci95 or (None, None)
    return value.value, low, high


def in_words(estimate: Estimate, style: str) -> str:
    return " ".join(filter(None, _cell(estimate, style)))


def _cell(value: Any, style: str) -> Cell:
    interval = value.ci95 if isinstance(value, Estimate) else None
    value, low, high = value_and_bounds(value)
    if value is None:
        return Cell(NO_VALUE)
    if isinstance(value, bool) or not isinstance(value, Real):
        return Cell(str(value))
    if isinstance(value, int) and style == Column._field_defaults["style"]:
        style = ","
    style = number_format(style, cast(float, value), interval)
    return Cell(format(value, style), "" if low is None else f"({low:{style}} to {high:{style}})")


def file_name(name: str) -> str:
    """A name as a part of a file's name on any system."""
    return re.sub(r"[^\w.]+", "-", name).strip("-.")[-MAX_FILE_LETTERS:] or "unnamed"


def file_names(names: Iterable[str]) -> dict[str, str]:
    """A `file_name` for each, different from the others in any letter case."""
    found: dict[str, str] = {}
    taken = set()
    for name in names:
        found[name] = next(stem for stem in numbered(file_name(name)) if stem.lower() not in taken)
        taken.add(found[name].lower())
    return found
