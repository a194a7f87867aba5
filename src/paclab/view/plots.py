"""The look that all of paclab's plots share, and the learning curve."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from paclab.files import PathLike, atomic_write
from paclab.runs.training import Metrics

PANEL_INCHES = (4.4, 3.4)
DOTS_PER_INCH = 110


def panels(count: int, title: str = "") -> tuple[Figure, list[Axes]]:
    """A figure with a row of panels. It needs no display and leaves pyplot's state alone."""
    figure = Figure(figsize=(PANEL_INCHES[0] * count, PANEL_INCHES[1]), layout="constrained")
    figure.suptitle(title, parse_math=False)
    row = list(figure.subplots(1, count, squeeze=False)[0])
    for axes in row:
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    return figure, row


def save_figure(figure: Figure, path: PathLike) -> None:
    with atomic_write(path) as file:
        figure.savefig(file, format="png", dpi=DOTS_PER_INCH)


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
