"""The report of a comparison."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from paclab.games.rules import Rules
from paclab.runs.contestant import Failure
from paclab.runs.measures import MEASURES, SCORE, SHARE, WHOLE, ranked_by
from paclab.runs.results import WITH_INTERVALS, Evaluation
from paclab.studies.compare.standings import Standings
from paclab.studies.compare.tournament import Place, Tournament
from paclab.studies.measures import column, ranking_words
from paclab.studies.report import Block, Code, Column, Heading, Plot, Table, Text, file_names

MOST_FOR_ALL_PAIRS = 4
MOST_ROWS_PLOTTED = 60
QUARTILES = {"Least": 0, "25%": 25, "Median": 50, "75%": 75, "Most": 100}


def compare_blocks(teams: Sequence[Standings], plots: bool) -> Iterator[Block]:
    if len(teams) == 1:
        yield from _section(teams[0], "", plots, printed=True)
        return
    yield from _tournament(Tournament(teams))
    stems = file_names(standings.team for standings in teams)
    for standings in teams:
        yield from _section(standings, f"-{stems[standings.team]}", plots, printed=False)


def shown_figures(rules: Rules) -> list[str]:
    if rules.can_be_won:
        return ["win_rate", "median_win_ticks", "best_win_ticks", "mean_score"]
    figures = ("mean_score", "max_score", "mean_ticks", "mean_level")
    return [name for name in figures if MEASURES[name].applies(rules)]


def asking(asked: Collection[str]) -> str:
    return f"asks {' and '.join(sorted(asked))}"


def failure_blocks(*failures: Failure) -> Iterator[Block]:
    for message in filter(None, dict.fromkeys(failure.message for failure in failures)):
        summary, _, traceback = message.partition("\n")
        yield Text(summary, printed=True)
        if traceback:
            yield Code(traceback)


def standings_table(
    name: str, standings: Standings, figures: Sequence[str], printed: bool = True
) -> Table:
    columns: list[Column | str] = ["Rank", "Agent", *map(column, figures)]
    rows: list[list[Any]] = [
        [rank, result.agent, *(_figure(result, figure) for figure in figures)]
        for rank, result in zip(standings.ranks, standings.ranked, strict=True)
    ]
    rows += [[None, agent, *(None for _ in figures)] for agent in standings.failures]
    notes = [_note(standings, agent) for _, agent, *_ in rows]
    if set(notes) != {"ok"}:
        columns.append("Status")
        rows = [[*row, note] for row, note in zip(rows, notes, strict=True)]
    return Table(name, columns, rows, f"Ranked by {ranking_words(standings.setup.rules)}.", printed)


def _figure(result: Evaluation, figure: str) -> Any:
    """A plain number where there never is an interval, so that a CSV file has one column for it."""
    return result.estimate(figure) if figure in WITH_INTERVALS else getattr(result, figure)


def _note(standings: Standings, agent: str) -> str:
    outcome = standings.outcomes[agent]
    if isinstance(outcome.result, Failure):
        return outcome.result.verdict
    return asking(outcome.asked) if outcome.asked else "ok"


def _tournament(tournament: Tournament) -> Iterator[Block]:
    first = tournament.standings[0]
    rules, teams = first.setup.rules, [place.name for place in tournament.teams]
    yield Heading(first.title_against(f"{len(teams)} teams"), printed=True)
    for figure in (name for name in ranked_by(rules) if name != "median_win_ticks"):
        rows = [
            [bot.name, *(_cell(tournament.result(bot.name, team), figure) for team in teams)]
            for bot in tournament.bots
        ]
        title, style = column(figure)
        columns = [Column(title), *(Column(team, style) for team in teams)]
        caption = "The best bot is at the top, and the best team on the left."
        yield Table(f"tournament-{figure}", columns, rows, caption, printed=True)
    asked = {
        bot: {name for each in tournament.standings for name in each.outcomes[bot].asked}
        for bot in first.outcomes
    }
    bots = [
        place._replace(status=asking(asked[place.name]))
        if place.rank and asked[place.name]
        else place
        for place in tournament.bots
    ]
    caption = f"Ranked by {ranking_words(rules)}, over the games against all ranked teams."
    yield _side("Bot", bots, rules, caption)
    caption = (
        "Pac-Man's figures, over the games of all ranked bots. The worse, the better the team."
    )
    yield _side("Team", tournament.teams, rules, caption)


def _cell(result: Evaluation | Failure, figure: str) -> Any:
    return result.verdict if isinstance(result, Failure) else getattr(result, figure)


def _side(side: str, places: Sequence[Place], rules: Rules, caption: str) -> Table:
    figures = ranked_by(rules)
    rows = [[p.rank, p.name, *map(p.figures.get, figures), p.status] for p in places]
    columns: list[Column | str] = ["Rank", side, *map(column, figures), "Status"]
    return Table(f"{side.lower()}s", columns, rows, caption, printed=True)


def _section(standings: Standings, suffix: str, plots: bool, printed: bool) -> Iterator[Block]:
    yield Heading(standings.title, printed=printed or bool(standings.failures))
    figures = shown_figures(standings.setup.rules)
    yield standings_table(f"standings{suffix}", standings, figures, printed)
    yield from failure_blocks(*standings.failures.values())
    if len(standings.ranked) > 1:
        yield _differences(f"differences{suffix}", standings, printed)
    if standings.ranked:
        yield _quartiles(f"quartiles{suffix}", standings, printed)
    if standings.ranked and plots:
        yield _distributions(f"distributions{suffix}", standings.ranked[:MOST_ROWS_PLOTTED])


def _differences(name: str, standings: Standings, printed: bool) -> Table:
    differences = standings.differences(len(standings.ranked) > MOST_FOR_ALL_PAIRS)
    figures = {
        "score": Column("Score", f"+{SCORE}"),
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
    return Table(name, ["Agent", "Minus", *figures.values()], rows, caption, printed)


def _samples(result: Evaluation) -> dict[str, np.ndarray]:
    samples = {"Score": result.scores, "Length (ticks)": result.ticks}
    return samples | {"Win (rounds)": result.win_ticks}


def _quartiles(name: str, standings: Standings, printed: bool) -> Table:
    rows = [
        [what, result.agent, *np.percentile(values, list(QUARTILES.values())).tolist()]
        for what in _samples(standings.ranked[0])
        for result in standings.ranked
        if len(values := _samples(result)[what])
    ]
    columns: list[Column | str] = ["Spread of", "Agent", *(Column(q, SCORE) for q in QUARTILES)]
    return Table(
        name, columns, rows, printed=printed and len(standings.ranked) <= MOST_FOR_ALL_PAIRS
    )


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
