"""The report of the paper's experiments: our results beside its own."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from paclab.runs.measures import WHOLE
from paclab.studies.measures import column
from paclab.studies.paper.published import CITATION, HUMAN_RECORD_SECONDS, RESULTS, Result, seconds
from paclab.studies.report import Block, Column, Heading, Plot, Report, Table, Text
from paclab.studies.sweep.report import method, problems
from paclab.studies.trials.factors import spelt
from paclab.studies.trials.findings import Finding, Findings

TYPICAL = ("win_rate", "median_win_ticks", "mean_score")
"""What the paper leaves out: how a network usually plays."""
OUR_COLUMNS = (
    column("best_win_ticks"),
    column("best_win_seconds"),
    Column("Wins", ".2%"),
    *map(column, TYPICAL[1:]),
)
PLOTTED = ("best_win_seconds", "win_rate", "mean_score")


def report(studies: Mapping[str, Findings], quick: bool) -> Report:
    (findings,) = studies.values()
    blocks: list[Block] = []
    if quick:
        notice = "This is the quick version. It shows that all works, and its figures mean nothing."
        blocks.append(Text(notice, printed=True))
    blocks += [
        Text(f"{_protocol(findings)} {method(findings)}", printed=True),
        _comparison(findings),
        Text(_against_the_record(findings.variants), printed=True),
        *problems(findings.all),
    ]
    for result in RESULTS:
        blocks += _figure(result, findings.varying(result.factor))
    return Report(f"The speedrun paper's experiments: {CITATION}", blocks)


def _protocol(findings: Findings) -> str:
    spec = findings.plan.trials[0].identity
    return (
        f"Each network learnt from {spec['episodes']:,} games, and was the best of up to four "
        f"candidates in {spec['settings']['candidate_games']:,} games each."
    )


def _comparison(findings: Findings) -> Table:
    rows = []
    for result in RESULTS:
        ours = _fastest(findings.varying(result.factor))
        theirs = [result.figure, result.subject, spelt(result.value), result.rounds]
        if ours is None:
            rows.append([*theirs, None, *[None] * len(OUR_COLUMNS)])
        else:
            rows.append([*theirs, spelt(ours.variant.values[result.factor]), *_figures(ours)])
    columns: list[Column | str] = ["Figure", "Varied", "Paper's best"]
    columns += [Column("Paper's fastest (rounds)", WHOLE), "Our best", *OUR_COLUMNS]
    caption = (
        "As in the paper, the best value is the one with the fastest single win. The share of wins "
        "and the median win show how rare such a game is."
    )
    return Table("comparison", columns, rows, caption, printed=True)


def _against_the_record(findings: Sequence[Finding]) -> str:
    theirs, ours = min(result.rounds for result in RESULTS), _fastest(findings)
    text = "No test game was won here."
    if ours is not None:
        rounds = _fastest_win(ours)
        text = f"Our fastest win took {seconds(rounds):.1f} s ({rounds:,} rounds, {ours.name})."
    return (
        f"{text} The paper's fastest took {seconds(theirs):.1f} s ({theirs} rounds). The human "
        f"record that it quotes is {HUMAN_RECORD_SECONDS} s, but that was set on another "
        f"implementation of the game, so the times are only roughly comparable."
    )


def _figure(result: Result, findings: Sequence[Finding]) -> Iterator[Block]:
    from paclab.studies import charts

    name = f"figure-{result.figure}"
    yield Heading(f"Figure {result.figure}: {result.subject} (experiment {result.experiment})")
    plot = charts.response(
        findings,
        result.factor,
        PLOTTED,
        marks={PLOTTED[0]: {"human record, on another implementation": HUMAN_RECORD_SECONDS}},
        published={PLOTTED[0]: {result.value: seconds(result.rounds)}},
    )
    caption = (
        f"Test games. The paper's fastest win took {result.rounds} rounds, with {result.factor} = "
        f"{result.value}. A value that never won has no fastest win."
    )
    yield Plot(name, plot, caption)
    rows = [[spelt(row.variant.values[result.factor]), *_figures(row)] for row in findings]
    yield Table(name, [result.factor, *OUR_COLUMNS], rows)


def _figures(finding: Finding) -> list[Any]:
    records = map(finding.lowest, ("best_win_ticks", "best_win_seconds"))
    return [*records, *map(finding.estimate, TYPICAL)]


def _fastest(findings: Sequence[Finding]) -> Finding | None:
    winners = (finding for finding in findings if _fastest_win(finding) < math.inf)
    return min(winners, key=_fastest_win, default=None)


def _fastest_win(finding: Finding) -> float:
    return finding.lowest("best_win_ticks") or math.inf
