"""The report of a sweep."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import tomli_w

from paclab.studies.measures import are_races, column
from paclab.studies.report import Block, Code, Column, Heading, Plot, Report, Table, Text, in_words
from paclab.studies.trials.findings import Finding, Findings, paired_lead

MOST_ROWS_PLOTTED = 30
MOST_LINES = 10
MOST_ROWS_PRINTED = 40


def sweep_report(findings: Findings) -> Report:
    plan, ranked = findings.plan, best_first(findings.all)
    long = len(ranked) > MOST_ROWS_PRINTED
    blocks: list[Block] = [Text(plan.description)] if plan.description else []
    blocks.append(Text(method(findings), printed=True))
    blocks += _verdict([row for row in ranked if not row.variant.is_yardstick])
    blocks.append(summary_table(ranked[:MOST_ROWS_PRINTED] if long else findings.all, True))
    if long:
        blocks.append(Text(f"These are the best {MOST_ROWS_PRINTED} of {len(ranked):,}.", True))
    blocks += problems(findings.all)
    if any(finding.count("ok") for finding in ranked):
        blocks += _plots(findings, ranked)
    if long:
        blocks += [Heading("Every variant"), summary_table(findings.all)]
    shared = _common([finding.variant.trials[0].identity for finding in findings.variants])
    shared.pop("seed")
    blocks += [
        Heading("What all variants share"),
        Code(tomli_w.dumps(shared, multiline_strings=True)),
    ]
    return Report(plan.title, blocks)


def method(findings: Findings) -> str:
    seeds = findings.plan.seeds
    games = sorted({trial.test_games for trial in findings.plan.trials})
    played = f"{' or '.join(f'{count:,}' for count in games)} fresh games"
    if len(seeds) == 1:
        return f"Each variant had one seed and {played}. With one seed there are no intervals."
    return (
        f"Each variant had {len(seeds)} seeds, and {played} for each. Figures are means over the "
        f"seeds, with 95% confidence intervals across seeds in brackets."
    )


def headline(findings: Sequence[Finding]) -> tuple[str, ...]:
    """The figures that matter most in these findings' game."""
    if are_races(finding.variant.setup for finding in findings):
        won = any(finding.highest("win_rate") for finding in findings)
        if won:
            return "mean_score", "win_rate", "median_win_ticks"
    return "mean_score", "mean_ticks"


def best_first(findings: Sequence[Finding]) -> list[Finding]:
    """By mean score; those with a trial that went wrong come after those without."""

    def standing(finding: Finding) -> tuple[bool, float]:
        scores = finding.samples("mean_score")
        return len(scores) < len(finding.outcomes), -sum(scores) / max(len(scores), 1)

    return sorted(findings, key=standing)


def summary_table(findings: Sequence[Finding], printed: bool = False) -> Table:
    figures = headline(findings)
    timed = "median_win_ticks" in figures
    record = "best_win_ticks" if timed else "max_score"
    rows = [
        [
            finding.name,
            *map(finding.estimate, figures),
            finding.lowest(record) if timed else finding.highest(record),
            finding.status,
        ]
        for finding in findings
    ]
    caption = f"{column(record).title} is the best single game of any seed."
    caption += " Median win counts only the seeds that won a game." * timed
    columns: list[Column | str] = ["Variant", *map(column, (*figures, record)), "Trials"]
    return Table(None, columns, rows, caption, printed)


def problems(findings: Sequence[Finding]) -> list[Block]:
    """The trials that diverged or failed, if any did."""
    seeds: dict[tuple[str, str, str], list[str]] = {}
    for finding in findings:
        for trial, outcome in zip(finding.variant.trials, finding.outcomes, strict=True):
            if outcome.status != "ok":
                problem = finding.name, outcome.status, outcome.message
                seeds.setdefault(problem, []).append(str(trial.seed))
    if not seeds:
        return []
    rows = [(name, ", ".join(which), *how) for (name, *how), which in seeds.items()]
    caption = "They are left out of every figure. Running again retries those that failed."
    table = Table(None, ["Variant", "Seeds", "Status", "Cause"], rows, caption, printed=True)
    return [Heading("Trials that went wrong"), table]


def _verdict(ranked: Sequence[Finding]) -> list[Block]:
    if len(ranked) < 2 or len({finding.variant.setup for finding in ranked}) > 1:
        return []  # scores under different rules make no contest
    lead = paired_lead(ranked[0], ranked[1], "mean_score")
    if lead is None or lead.ci95 is None:
        return []
    doubt = "" if lead.ci95[0] > 0 else ", which these seeds cannot tell from chance"
    text = (
        f"The highest mean score is that of {ranked[0].name}. Seed for seed it leads "
        f"{ranked[1].name} by {in_words(lead, ',.0f')}{doubt}."
    )
    return [Text(text, printed=True)]


def _plots(findings: Findings, ranked: Sequence[Finding]) -> Iterator[Block]:
    from paclab.studies import charts

    figures, shown = headline(ranked), ranked[:MOST_ROWS_PLOTTED]
    yield Heading("Ranking")
    caption = "Large dots are means, bars their 95% intervals, and small dots single seeds."
    yield Plot("ranking", charts.ranking(shown, figures), caption + _only(shown, ranked))

    for factor in findings.factors:
        varied = [row for row in ranked if factor in row.variant.values]
        lines = list(dict.fromkeys(row.variant.label_without(factor) for row in varied))
        kept = set(lines[:MOST_LINES])
        shown = [
            row for row in findings.varying(factor) if row.variant.label_without(factor) in kept
        ]
        caption = "Test games, with 95% intervals across seeds." + _only(lines[:MOST_LINES], lines)
        marks = charts.yardstick_marks(_yardsticks_of(shown, findings), figures)
        yield Heading(f"The effect of {factor}")
        yield Plot(
            f"effect-{factor}", charts.response(shown, factor, figures, marks=marks), caption
        )

    learnt = [row for row in ranked if any(outcome.curve for outcome in row.outcomes)]
    learnt = [row for row in learnt if row.count("ok")]
    if learnt:
        yield Heading("Learning curves")
    for group in dict.fromkeys(row.variant.factor for row in learnt):
        members = [row for row in learnt if row.variant.factor == group]
        shown = [row for row in findings.all if row in members[:MOST_LINES]]
        by_games = all(row.variant.trials[0].identity.get("episodes") for row in shown)
        x = "episodes" if by_games else "decisions"
        plot = charts.curves(shown, figures[:2], yardsticks=_yardsticks_of(shown, findings), x=x)
        caption = "Training games, exploration included. Bands are 95% intervals across seeds."
        yield Plot(f"curves-{group}" if group else "curves", plot, caption + _only(shown, members))


def _yardsticks_of(shown: Sequence[Finding], findings: Findings) -> list[Finding]:
    setups = {finding.variant.setup for finding in shown}
    return [row for row in findings.yardsticks if row.variant.setup in setups][:MOST_LINES]


def _only(shown: Sequence[Any], everything: Sequence[Any]) -> str:
    return f" The best {len(shown)} of {len(everything):,} are shown." * (
        len(shown) < len(everything)
    )


def _common(tables: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The entries that all the tables agree on."""
    common = {}
    for key, value in tables[0].items():
        values = [table.get(key) for table in tables]
        if all(isinstance(each, Mapping) for each in values):
            common[key] = _common(values)  # type: ignore[arg-type]
        elif all(each == value for each in values):
            common[key] = value
    return common
