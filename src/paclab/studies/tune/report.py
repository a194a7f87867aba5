"""The report of a search for settings."""

import itertools
from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

from paclab.runs.measures import merit, number_format, ranked_by
from paclab.studies.measures import column, ranking_words
from paclab.studies.report import Block, Code, Column, Heading, Plot, Report, Table, Text, in_words
from paclab.studies.sweep.report import headline, problems
from paclab.studies.trials.factors import label, short_name, spelt
from paclab.studies.trials.findings import Findings, deciding_figure, paired_lead
from paclab.studies.tune.ranges import Choices, Spans
from paclab.studies.tune.space import Candidate, Space
from paclab.studies.tune.winnings import BEST_FILE, Winnings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TUNED, STARTING = "tuned", "starting settings"
PANELS_A_ROW = 3


def tune_report(
    space: Space,
    candidates: Sequence[Candidate],
    winner: Candidate,
    final: Findings,
    winnings: Winnings,
) -> Report:
    objective, seeds = space.deciding_figure(candidates), space.fresh_seeds
    style = number_format(column(objective).style, winner.objective or 0)
    order = space.objective or ranking_words(final.plan.trials[0].setup.rules)
    side = ", for the ghosts," * space.is_opposed
    best = label({short_name(key): value for key, value in winner.values.items()})
    figures = list(dict.fromkeys([objective, *headline(final.all)]))
    rows = [[row.name, *map(row.estimate, figures), row.status] for row in final.all]
    blocks: list[Block] = [Text(space.file.description)] if space.file.description else []
    blocks += [
        Text(
            f"By {order}, the best of {len(candidates):,} candidates{side} is {best}.", printed=True
        ),
        Text(
            f"Its {objective} in the search was {winner.objective:{style}}, which owes something "
            f"to luck. Here it is scored again with the fresh seeds {seeds[0]} to "
            f"{seeds[-1]}; in brackets are 95% confidence intervals across seeds.",
            printed=True,
        ),
        Table(None, ["Settings", *map(column, figures), "Trials"], rows, printed=True),
        *_verdict(space, final),
        *problems(final.all),
        Heading("The search"),
        Plot("search", _history(space, candidates), "Each dot is a candidate's mean over seeds."),
        *_slices(space, candidates, winner),
        Heading("Candidates, best first"),
        _candidate_table(space, candidates, winner),
        Heading(BEST_FILE),
        Code(winnings.files[BEST_FILE]),
        Text(winnings.introduction),
        Code(winnings.command),
    ]
    return Report(space.file.title or space.name, blocks)


def _verdict(space: Space, final: Findings) -> list[Block]:
    figure = space.objective or deciding_figure(final.all)
    gain = paired_lead(final[TUNED], final[STARTING], figure)
    if gain is None or gain.ci95 is None:
        return []
    least, most = sorted(merit(figure, -end if space.is_opposed else end) for end in gain.ci95)
    verdict = "These seeds cannot tell that from chance."
    if least > 0 or most < 0:
        verdict = "The tuned settings are better." if least > 0 else "Keep the starting settings."
    change = in_words(gain, f"+{column(figure).style}")
    return [Text(f"Seed for seed, tuning changed {figure} by {change}. {verdict}", True)]


def _candidate_table(space: Space, candidates: Sequence[Candidate], winner: Candidate) -> Table:
    assert winner.finding is not None
    keys: list[Column | str] = list(map(short_name, space.ranges))
    figures = (
        [space.objective] if space.objective else ranked_by(winner.finding.variant.setup.rules)
    )
    rows = [
        [each.number, *map(_cell, each.values.values()), *map(each.figure, figures), each.status]
        for each in sorted(candidates, key=space.standing)
    ]
    return Table("candidates", ["Candidate", *keys, *map(column, figures), "Trials"], rows)


def _cell(value: Any) -> Any:
    return value if isinstance(value, Real) and not isinstance(value, bool) else spelt(value)


def _history(space: Space, candidates: Sequence[Candidate]) -> "Figure":
    from paclab.studies.charts import measure_on_y
    from paclab.view.plots import COLOURS, add_legend, panels

    scored = [candidate for candidate in candidates if candidate.objective is not None]
    leaders = itertools.accumulate(scored, lambda *pair: min(pair, key=space.standing))
    numbers = [candidate.number for candidate in scored]
    figure, (axes,) = panels(1)
    axes.plot(numbers, _scores(scored), "o", color=COLOURS[0], markersize=4, label="candidate")
    axes.step(numbers, _scores(list(leaders)), where="post", color=COLOURS[1], label="best so far")
    axes.set_xlabel("Candidate")
    axes.locator_params("x", integer=True)
    measure_on_y(axes, space.deciding_figure(candidates))
    add_legend(figure)
    return figure


def _slices(space: Space, candidates: Sequence[Candidate], winner: Candidate) -> list[Block]:
    """The objective against each key, three keys to a plot."""
    from paclab.studies.charts import measure_on_y
    from paclab.view.plots import COLOURS, literal, number_ticks, panels

    scored = [each for each in candidates if each.objective is not None and each is not winner]
    scored.append(winner)
    series = []
    for key, span in space.ranges.items():
        values = [candidate.values[key] for candidate in scored]
        if isinstance(span, Spans):
            series += [(f"{key}[{n}]", s, [v[n] for v in values]) for n, s in enumerate(span.spans)]
        else:
            series.append((key, span, values))
    blocks: list[Block] = []
    for first in range(0, len(series), PANELS_A_ROW):
        shown = series[first : first + PANELS_A_ROW]
        figure, row = panels(len(shown), share_y=True)
        for axes, (key, span, values) in zip(row, shown, strict=True):
            places = values
            if isinstance(span, Choices):
                places = [span.values.index(value) for value in values]
                axes.set_xticks(range(len(span.values)), [literal(spelt(v)) for v in span.values])
            elif span.log:
                axes.set_xscale("log")
            else:
                number_ticks(axes.xaxis)
            axes.plot(places, _scores(scored), "o", color=COLOURS[0], markersize=4, alpha=0.7)
            axes.plot(places[-1:], _scores([winner]), "*", color=COLOURS[1], markersize=13)
            axes.set_xlabel(literal(short_name(key)))
        measure_on_y(row[0], space.deciding_figure(candidates))
        caption = "The other keys vary too. The star is the winner."
        blocks.append(Plot(f"keys-{len(blocks) + 1}", figure, caption))
    return blocks


def _scores(candidates: Sequence[Candidate]) -> list[Any]:
    return [candidate.objective for candidate in candidates]
