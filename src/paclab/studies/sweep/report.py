"""The report of a sweep."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import tomli_w

from paclab.runs.measures import MEASURES, merit
from paclab.studies.measures import column, ranking_words
from paclab.studies.report import (
    Block,
    Code,
    Column,
    Heading,
    Plot,
    Report,
    Table,
    Text,
    file_name,
    in_words,
)
from paclab.studies.trials.factors import spelt
from paclab.studies.trials.findings import Finding, Findings, deciding_figure, paired_lead

MOST_ROWS_PLOTTED = 30
MOST_LINES = 10
MOST_ROWS_PRINTED = 40


def sweep_report(findings: Findings) -> Report:
    plan = findings.plan
    blocks: list[Block] = [Text(plan.description)] if plan.description else []
    blocks.append(Text(method(findings), printed=True))
    # Scores of different games make no contest, so each has a section of its own.
    games = dict.fromkeys(finding.variant.setup.game for finding in findings.all)
    for game in games:
        own = Findings(plan, [row for row in findings.all if row.variant.setup.game == game])
        blocks += _section(own, game if len(games) > 1 else "")
    blocks += problems(findings.all)
    shared = _common([finding.variant.trials[0].identity for finding in findings.variants])
    for key in ("seed", "files"):
        shared.pop(key, None)
    blocks += [
        Heading("What all variants share"),
        Code(tomli_w.dumps(shared, multiline_strings=True)),
    ]
    return Report(plan.title, blocks)


def _section(findings: Findings, game: str) -> Iterator[Block]:
    ranked = findings.ranked
    if game:
        yield Heading(game, printed=True)
    yield from _verdict(findings, [row for row in ranked if not row.variant.is_yardstick])
    yield summary_table(ranked[:MOST_ROWS_PRINTED], True, _order(findings))
    if long := len(ranked) > MOST_ROWS_PRINTED:
        yield Text(f"These are the best {MOST_ROWS_PRINTED} of {len(ranked):,}.", True)
    if any(finding.count("ok") for finding in ranked):
        yield from _plots(findings, ranked, game)
    if long:
        yield from (Heading("Every variant"), summary_table(findings.all))


def _order(findings: Findings) -> str:
    side = ", as the ghosts would have it" * findings.plan.for_ghosts
    return f"Best first, by {ranking_words(findings.all[0].variant.setup.rules)}{side}. "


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
    if any(finding.highest("win_rate") for finding in findings):
        return "win_rate", "median_win_ticks", "mean_score"
    return "mean_score", "mean_ticks"


def summary_table(findings: Sequence[Finding], printed: bool = False, caption: str = "") -> Table:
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
    caption += f"{column(record).title} is the best single game of any seed."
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


def _verdict(findings: Findings, ranked: Sequence[Finding]) -> Iterator[Block]:
    for_ghosts = findings.plan.for_ghosts
    if len(ranked) < 2 or not ranked[1].is_sound:
        return
    if not for_ghosts and len({finding.variant.test for finding in ranked}) > 1:
        return  # results under different rules make no contest
    first, second = ranked[:2]
    figure = deciding_figure([first, second])
    text = f"{first.name} leads {second.name}"
    if first.standing == second.standing:
        text = f"{first.name} and {second.name} share the lead"
    elif (lead := paired_lead(first, second, figure)) and lead.ci95:
        is_clear = all((merit(figure, end) > 0) != for_ghosts and end for end in lead.ci95)
        text += f": seed for seed, its {figure} differs by "
        text += in_words(lead, f"+{MEASURES[figure].style}")
        text += ", which these seeds cannot tell from chance" * (not is_clear)
    yield Text(f"{text}.", printed=True)


def _plots(findings: Findings, ranked: Sequence[Finding], game: str) -> Iterator[Block]:
    from paclab.studies import charts

    figures, shown = headline(ranked), ranked[:MOST_ROWS_PLOTTED]
    prefix, suffix = (f"{game}: ", f"-{file_name(game)}") if game else ("", "")
    yield Heading(f"{prefix}Ranking")
    caption = "Large dots are means, bars their 95% intervals, and small dots single seeds."
    yield Plot(f"ranking{suffix}", charts.ranking(shown, figures), caption + _only(shown, ranked))

    for factor in findings.factors:
        varied = [row for row in ranked if factor in row.variant.values]
        if len({spelt(row.variant.values[factor]) for row in varied}) < 2:
            continue
        lines = list(dict.fromkeys(row.variant.label_without(factor) for row in varied))
        kept = set(lines[:MOST_LINES])
        shown = [
            row for row in findings.varying(factor) if row.variant.label_without(factor) in kept
        ]
        caption = "Test games, with 95% intervals across seeds." + _only(lines[:MOST_LINES], lines)
        marks = charts.yardstick_marks(_yardsticks_of(shown, findings), figures)
        yield Heading(f"{prefix}The effect of {factor}")
        yield Plot(
            f"effect-{factor}{suffix}",
            charts.response(shown, factor, figures, marks=marks),
            caption,
        )

    learnt = [row for row in ranked if any(outcome.curve for outcome in row.outcomes)]
    learnt = [row for row in learnt if row.count("ok")]
    if learnt:
        yield Heading(f"{prefix}Learning curves")
    for group in dict.fromkeys(row.variant.factor for row in learnt):
        members = [row for row in learnt if row.variant.factor == group]
        shown = [row for row in findings.all if row in members[:MOST_LINES]]
        drawn = ("win_rate", "mean_score") if "win_rate" in figures else figures
        yardsticks = _yardsticks_of(shown, findings)
        plot = charts.curves(shown, drawn, yardsticks=yardsticks, x=_budget_axis(shown))
        caption = "Training games, exploration included. Bands are 95% intervals across seeds."
        name = f"curves-{group}" if group else "curves"
        yield Plot(name + suffix, plot, caption + _only(shown, members))


def _budget_axis(findings: Sequence[Finding]) -> str:
    """Curves are drawn against what their budgets count."""
    units = (
        unit
        for unit in ("episodes", "seconds")
        if all(unit in row.variant.trials[0].identity for row in findings)
    )
    return next(units, "decisions")


def _yardsticks_of(shown: Sequence[Finding], findings: Findings) -> list[Finding]:
    tests = {finding.variant.test for finding in shown}
    return [row for row in findings.yardsticks if row.variant.test in tests][:MOST_LINES]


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
