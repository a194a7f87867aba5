"""Plots of a sweep's findings. Bars and bands are 95% intervals across training seeds."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullLocator

from paclab.runs.measures import SHARE
from paclab.runs.statistics import Estimate
from paclab.studies.measures import column
from paclab.studies.trials.factors import spelt
from paclab.studies.trials.findings import Finding
from paclab.view.plots import COLOURS, GREY, add_legend, literal, number_ticks, panels, row_panels

EVEN_SPACING = 0.4
"""Numbers get a true scale only if the least gap is this share of the mean gap."""
DODGE = 0.012
"""Lines are set off sideways by this share of the width, so that their bars do not coincide."""
DASHES = ("--", ":", "-.", (0, (8, 3)), (0, (5, 1, 1, 1, 1, 1)))
LEVEL_LABEL_LETTERS = 36

Marks = Mapping[str, Mapping[Any, float]]


def curves(
    findings: Sequence[Finding],
    figures: Sequence[str] = ("mean_score", "mean_ticks"),
    *,
    yardsticks: Sequence[Finding] = (),
    x: str = "episodes",
    title: str = "",
) -> Figure:
    """Learning curves, with a panel for each figure and a level line for each yardstick."""
    figure, row = panels(len(figures), title)
    for axes, name in zip(row, figures, strict=True):
        for place, finding in enumerate(findings):
            curve, colour = finding.curve(name, x), COLOURS[place % len(COLOURS)]
            marker = "." if len(curve.x) == 1 else ""
            axes.plot(curve.x, curve.mean, color=colour, marker=marker, label=literal(finding.name))
            axes.fill_between(curve.x, curve.low, curve.high, color=colour, alpha=0.15, linewidth=0)
        _levels(axes, yardstick_marks(yardsticks, [name])[name])
        axes.set_xlabel(
            {"episodes": "Training games", "seconds": "CPU seconds"}.get(x, x.capitalize())
        )
        if x in ("episodes", "decisions"):
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        measure_on_y(axes, name)
    add_legend(figure)
    return figure


def response(
    findings: Sequence[Finding],
    factor: str,
    figures: Sequence[str] = ("mean_score",),
    *,
    marks: Marks | None = None,
    published: Marks | None = None,
    title: str = "",
) -> Figure:
    """Figures against one key, with a line for each choice of the other keys.

    By figure, `marks` names level lines, and `published` maps the key's values to others' results.
    """
    findings = [finding for finding in findings if factor in finding.variant.values]
    lines = defaultdict(list)
    for finding in findings:
        lines[finding.variant.label_without(factor)].append(finding)
    values = [finding.variant.values[factor] for finding in findings]
    places = _places(values + [key for marked in (published or {}).values() for key in marked])
    dodge = DODGE * (max(places.values(), default=0) - min(places.values(), default=0))

    figure, row = panels(len(figures), title)
    for axes, name in zip(row, figures, strict=True):
        for number, (choice, line) in enumerate(lines.items()):
            shift = dodge * (number - (len(lines) - 1) / 2)
            points = [(places[spelt(f.variant.values[factor])] + shift, f) for f in line]
            line_name = choice or ("paclab" if published else "")
            _line(axes, points, name, COLOURS[number % len(COLOURS)], line_name)
        if theirs := (published or {}).get(name):
            their_places = [places[spelt(value)] for value in theirs]
            axes.plot(their_places, list(theirs.values()), "x", color="black", label="published")
        _levels(axes, (marks or {}).get(name, {}))
        crowded = sum(map(len, places)) > LEVEL_LABEL_LETTERS
        slant: dict[str, Any] = {"rotation": 40, "ha": "right"} if crowded else {}
        axes.set_xticks(list(places.values()), list(map(literal, places)), **slant)
        axes.set_xlabel(literal(factor))
        measure_on_y(axes, name)
    add_legend(figure)
    return figure


def ranking(
    findings: Sequence[Finding], figures: Sequence[str] = ("mean_score",), *, title: str = ""
) -> Figure:
    """A row for each finding, in the order given: the mean, its interval, and a dot a seed."""
    figure, row = row_panels(len(figures), [finding.name for finding in findings], title)
    for axes, name in zip(row, figures, strict=True):
        colours = [GREY if finding.variant.is_yardstick else COLOURS[0] for finding in findings]
        interval_rows(axes, [finding.estimate(name) for finding in findings], colours, name)
        dots = [(value, y) for y, finding in enumerate(findings) for value in finding.samples(name)]
        axes.plot([x for x, _ in dots], [y for _, y in dots], ".", color="black", alpha=0.45, ms=4)
    return figure


def interval_rows(
    axes: Axes, estimates: Sequence[Estimate | None], colours: Sequence[str], figure: str
) -> None:
    """Draw estimate `y` of a figure on row `y`."""
    known = [(y, estimate) for y, estimate in enumerate(estimates) if estimate is not None]
    rows, inks = [y for y, _ in known], [colours[y] for y, _ in known]
    bounds = [estimate.bounds for _, estimate in known]
    axes.hlines(rows, [b[0] for b in bounds], [b[1] for b in bounds], colors=inks, linewidth=2)
    axes.scatter([estimate.value for _, estimate in known], rows, color=inks, zorder=2)
    axes.set_xlabel(literal(column(figure).title))
    number_ticks(axes.xaxis, share=column(figure).style == SHARE)


def yardstick_marks(yardsticks: Sequence[Finding], figures: Sequence[str]) -> Marks:
    """The yardsticks' means, as the `marks` of `response`."""
    return {
        figure: {row.name: mean.value for row in yardsticks if (mean := row.estimate(figure))}
        for figure in figures
    }


def _line(
    axes: Axes, points: list[tuple[float, Finding]], figure: str, colour: str, name: str
) -> None:
    points = sorted(points, key=lambda point: point[0])
    places = [place for place, _ in points]
    gap = Estimate(float("nan"))
    estimates = [finding.estimate(figure) or gap for _, finding in points]
    means = [estimate.value for estimate in estimates]
    axes.plot(places, means, "o-", color=colour, markersize=4, label=literal(name))
    lows, highs = zip(*(estimate.bounds for estimate in estimates), strict=True)
    axes.vlines(places, lows, highs, color=colour, alpha=0.6)


def _places(values: Sequence[Any]) -> dict[str, float]:
    """Where each value goes: to scale if they are numbers that leave room, else side by side."""
    if all(isinstance(value, Real) and not isinstance(value, bool) for value in values):
        ordered = sorted(set(values))
        gaps = [high - low for low, high in pairwise(ordered)]
        to_scale = not gaps or min(gaps) >= EVEN_SPACING * sum(gaps) / len(gaps)
        return {spelt(v): v if to_scale else ordered.index(v) for v in sorted(values)}
    return {text: place for place, text in enumerate(dict.fromkeys(map(spelt, values)))}


def _levels(axes: Axes, levels: Mapping[str, float]) -> None:
    for number, (name, level) in enumerate(levels.items()):
        dashes = DASHES[number % len(DASHES)]
        axes.axhline(level, color=GREY, linestyle=dashes, label=literal(name))


def measure_on_y(axes: Axes, figure: str) -> None:
    axes.set_ylabel(literal(column(figure).title))
    number_ticks(axes.yaxis, share=column(figure).style == SHARE)
    if not any(np.isfinite(line.get_ydata()).any() for line in axes.lines):
        axes.yaxis.set_major_locator(NullLocator())
        axes.text(0.5, 0.5, "no values", color=GREY, ha="center", transform=axes.transAxes)
