"""The look that all of paclab's plots share, and the learning curve."""

import io
import math
import warnings
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter, StrMethodFormatter

from paclab.files import PathLike, write_bytes
from paclab.runs.training import Metrics

PANEL_INCHES = (4.4, 3.4)
LEAST_PANELS = 1.5
"""A lone panel is this many panels wide."""
ROW_PANEL_INCHES, ROW_INCHES, MARGIN_INCHES = 3.4, 0.26, 1.0
LETTER_INCHES, LEGEND_KEY_INCHES = 0.085, 0.7
LABEL_LETTERS = 60
TICKS = 5
DOTS_PER_INCH = 110

COLOURS = (  # the first seven suit colour-blind readers
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"),
    *("#7b3294", "#8c564b", "#999933"),
)
GREY = "#777777"


def panels(
    count: int, title: str = "", inches: tuple[float, float] | None = None, share_y: bool = False
) -> tuple[Figure, list[Axes]]:
    """A figure with a row of panels. It needs no display and leaves pyplot's state alone."""
    inches = inches or (PANEL_INCHES[0] * max(count, LEAST_PANELS), PANEL_INCHES[1])
    figure = Figure(figsize=inches, layout="constrained")
    if title:
        figure.suptitle(title, parse_math=False)
    row = list(figure.subplots(1, count, squeeze=False, sharey=share_y)[0])
    for axes in row:
        axes.grid(alpha=0.3)
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
    return figure, row


def row_panels(count: int, names: Sequence[str], title: str = "") -> tuple[Figure, list[Axes]]:
    """Panels whose y axis is a list of names, the first at the top."""
    names = list(map(literal, names))
    width = ROW_PANEL_INCHES * count + LETTER_INCHES * max(map(len, names), default=0)
    figure, row = panels(count, title, (width, MARGIN_INCHES + ROW_INCHES * len(names)), True)
    row[0].set_yticks(range(len(names)), names)
    row[0].set_ylim(len(names) - 0.5, -0.5)
    return figure, row


def add_legend(figure: Figure) -> None:
    """One legend under all the panels. The figure grows to make room for it."""
    lines = {str(line.get_label()): line for axes in figure.axes for line in axes.lines}
    named = {name: line for name, line in lines.items() if name and not name.startswith("_child")}
    if named:
        entry_inches = LEGEND_KEY_INCHES + LETTER_INCHES * max(map(len, named))
        columns = max(1, int(figure.get_figwidth() / entry_inches))
        figure.set_figheight(figure.get_figheight() + ROW_INCHES * math.ceil(len(named) / columns))
        figure.legend(
            named.values(), named, loc="outside lower center", ncols=columns, frameon=False
        )


def number_ticks(axis: Axis, share: bool = False) -> None:
    """A few round ticks, written as 12,000 or, for a share, as 40%."""
    axis.set_major_locator(MaxNLocator(TICKS, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(PercentFormatter(1) if share else StrMethodFormatter("{x:,.9g}"))


def literal(text: str) -> str:
    """Users' text as a label: short enough to fit, and never read as a formula."""
    if len(text) > LABEL_LETTERS:
        text = f"{text[: LABEL_LETTERS // 2]}…{text[-LABEL_LETTERS // 2 :]}"
    return text.replace("$", r"\$")


def png(figure: Figure) -> bytes:
    image = io.BytesIO()
    with warnings.catch_warnings():
        # A letter that the font lacks is drawn as a box, which says enough.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(image, format="png", dpi=DOTS_PER_INCH)
    return image.getvalue()


def save_figure(figure: Figure, path: PathLike) -> None:
    write_bytes(path, png(figure))


def learning_curve(metrics: Sequence[Metrics], title: str) -> Figure:
    """Training games over time. They include exploration, so evaluation scores higher."""
    curves = {"Mean score": "mean_score", "Mean length (ticks)": "mean_ticks"}
    if any(row.win_rate for row in metrics):
        curves = {
            "Mean score": "mean_score",
            "Share of games won": "win_rate",
            "Mean win (rounds)": "mean_win_ticks",
        }
    figure, row = panels(len(curves), f"{title}: training games")
    decisions = [point.decisions for point in metrics]
    for axes, (label, name) in zip(row, curves.items(), strict=True):
        axes.plot(decisions, [getattr(point, name) for point in metrics], marker=".", markersize=3)
        axes.set(xlabel="Decisions", ylabel=label)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    return figure
