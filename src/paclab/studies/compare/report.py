"""The report of a comparison."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from paclab.runs.results import Evaluation
from paclab.studies.compare.standings import Standings
from paclab.studies.measures import SHARE, WHOLE, column, estimate
from paclab.studies.report import Block, Code, Column, Heading, Plot, Report, Table, Text

MOST_FOR_ALL_PAIRS = 4
MOST_ROWS_PLOTTED = 60
QUARTILES = {"Least": 0, "25%": 25, "Median": 50, "75%": 75, "Most": 100}


def compare_report(teams: Sequence[Standings], games: int, seed: int, plots: bool) -> Report:
    method = (
        f"Every agent played the same games: the first {games:,} of seed {seed}. In brackets are "
        f"95% confidence intervals."
    )
    blocks: list[Block] = [Text(method, printed=True)]
    for standings in teams:
        blocks += _section(standings, f"-{standings.setup.ghosts}" * (len(teams) > 1), plots)
    return Report("Comparison", blocks)


def _standings_table(name: str, standings: Standings) -> Table:
    is_race = standings.setup.rules.can_be_won
    figures = ["win_rate", "median_win_ticks", "best_win_ticks"] if is_race else []
    figures += (
        ["mean_score"] if is_race else ["mean_score", "max_score", "mean_ticks", "mean_level"]
    )
    columns: list[Column | str] = ["Rank", "Agent", *map(column, figures)]
    rows: list[list[Any]] = [
        [rank, result.agent, *(estimate(result, figure) for figure in figures)]
        for rank, result in zip(standings.ranks, standings.ranked, strict=True)
    ]
    if standings.failures:
        columns.append("Status")
        rows = [[*row, "ok"] for row in rows]
        for agent, failure in standings.failures.items():
            rows.append([None, agent, *(None for _ in figures), failure.status])
    order = "share of wins, then median win, then mean score" if is_race else "mean score"
    return Table(name, columns, rows, f"Ranked by {order}.", printed=True)


def _section(standings: Standings, suffix: str, plots: bool) -> Iterator[Block]:
    yield Heading(str(standings.setup), printed=True)
    yield _standings_table(f"standings{suffix}", standings)
    for failure in standings.failures.values():
        summary, _, traceback = failure.message.partition("\n")
        yield Text(summary, printed=True)
        if traceback:
            yield Code(traceback)
    if len(standings.ranked) > 1:
        yield _differences(f"differences{suffix}", standings)
    if standings.ranked:
        yield _quartiles(f"quartiles{suffix}", standings)
    if standings.ranked and plots:
        yield _distributions(f"distributions{suffix}", standings.ranked[:MOST_ROWS_PLOTTED])


def _differences(name: str, standings: Standings) -> Table:
    differences = standings.differences(len(standings.ranked) > MOST_FOR_ALL_PAIRS)
    figures = {
        "score": Column("Score", f"+{WHOLE}"),
        "ticks": Column("Length (ticks)", f"+{WHOLE}"),
    }
    if standings.setup.rules.can_be_won:
        figures = {
            "win_rate": Column("Wins", f"+{SHARE}"),
            "win_ticks": Column("Rounds, where both won", f"+{WHOLE}"),
            "score": figures["score"],
        }
    rows = [[d.agent, d.other, *(getattr(d, figure) for figure in figures)] for d in differences]
    caption = "Differences game for game. One whose interval spans 0 may be chance."
    return Table(name, ["Agent", "Minus", *figures.values()], rows, caption, printed=True)


def _samples(result: Evaluation) -> dict[str, np.ndarray]:
    samples = {"Score": result.scores, "Length (ticks)": result.ticks}
    return samples | {"Win (rounds)": result.win_ticks}


def _quartiles(name: str, standings: Standings) -> Table:
    rows = [
        [what, result.agent, *np.percentile(values, list(QUARTILES.values())).tolist()]
        for what in _samples(standings.ranked[0])
        for result in standings.ranked
        if len(values := _samples(result)[what])
    ]
    columns: list[Column | str] = ["Spread of", "Agent", *(Column(q, WHOLE) for q in QUARTILES)]
    return Table(name, columns, rows, printed=len(standings.ranked) <= MOST_FOR_ALL_PAIRS)


def _distributions(name: str, ranked: Sequence[Evaluation]) -> Plot:
    from paclab.view.plots import COLOURS, number_ticks, row_panels

    samples = list(map(_samples, ranked))
    kinds = [what for what in samples[0] if any(len(each[what]) for each in samples)]
    figure, row = row_panels(len(kinds), [result.agent for result in ranked])
    for axes, what in zip(row, kinds, strict=True):
        rows = [y for y, each in enumerate(samples) if len(each[what])]
        points = [np.percentile(samples[y][what], list(QUARTILES.values())) for y in rows]
        least, lower, median, upper, most = np.transpose(points)
        axes.hlines(rows, least, most, color=COLOURS[0], linewidth=1)
        axes.hlines(rows, lower, upper, color=COLOURS[0], linewidth=9, alpha=0.6)
        axes.plot(median, rows, "|", color="black", markersize=11, markeredgewidth=2)
        axes.set_xlabel(what)
        number_ticks(axes.xaxis)
    caption = "Thin lines span all games, thick ones the middle half; the mark is the median."
    return Plot(name, figure, caption)
