"""The report of the thesis's experiments: our figures beside the published ones."""

from collections.abc import Iterator

from paclab.runs.measures import WHOLE
from paclab.runs.statistics import Estimate
from paclab.studies.measures import column
from paclab.studies.report import Block, Column, Heading, Plot, Report, Table, Text
from paclab.studies.sweep.report import method, problems, summary_table
from paclab.studies.thesis import published
from paclab.studies.trials.findings import Findings, paired_lead

UNDECIDED = "cannot tell"

QUICK_WARNING = (
    "This is the quick version, with a fiftieth of the training. It shows that everything runs, "
    "and says nothing about the thesis."
)
CAVEATS = (
    "The thesis's own code does not reach its table either. Run again with the weights of "
    "experiment 1 for 10,000 episodes, it scored a mean of 2,071, against the published 3,438. It "
    "also enters a game length at every finished level, which makes the published times doubtful. "
    "The thesis names no ghost team; its code trains against legacy, as every bot does here."
)


def report(findings: dict[str, Findings], quick: bool) -> Report:
    found = findings["thesis"]
    blocks: list[Block] = [Text(QUICK_WARNING, printed=True)] if quick else []
    blocks += [Text(method(found), printed=True), summary_table(found.all, printed=True)]
    blocks += problems(found.all)
    blocks += [Heading("Table 5.1"), _table(found), Text(CAVEATS, printed=True)]
    blocks += [Heading("The thesis's conclusions"), _claims(found)]
    return Report(found.plan.title, [*blocks, *_curves(found)])


def _table(found: Findings) -> Table:
    rows = []
    for name, theirs in published.TABLE.items():
        for figure, value in zip(published.TABLE_FIGURES, theirs, strict=True):
            ours = found[name].estimate(figure)
            verdict = "" if figure.startswith("max") else _agreement(ours, value)
            rows.append([name, column(figure).title, value, ours, verdict])
    games = found.plan.trials[0].test_games
    caption = (
        f"The thesis gives one run of each, tested on {published.TEST_GAMES} games. Ours are means "
        f"over seeds, each tested on {games:,}. The best of more games is higher by itself, so "
        f"only the means get a verdict: whether the published one lies within our interval."
    )
    columns: list[Column | str] = ["Experiment", "Figure", Column("Published", WHOLE)]
    columns += [Column("Ours", WHOLE), "Verdict"]
    return Table("table-5.1", columns, rows, caption, printed=True)


def _agreement(ours: Estimate | None, theirs: float) -> str:
    if ours is None or ours.ci95 is None:
        return UNDECIDED
    low, high = ours.ci95
    return "ours is lower" if high < theirs else "ours is higher" if low > theirs else "agrees"


def _claims(found: Findings) -> Table:
    rows = []
    for claim in published.CLAIMS:
        lead = paired_lead(found[claim.higher], found[claim.lower], claim.figure)
        verb = "outscores" if claim.figure == "mean_score" else "outlives"
        rows.append([claim.section, f"{claim.higher} {verb} {claim.lower}", lead, _verdict(lead)])
    columns: list[Column | str] = ["Section", "Claim", Column("Lead here", WHOLE), "Verdict"]
    caption = "Leads are in mean points or ticks, seed for seed."
    return Table("claims", columns, rows, caption, printed=True)


def _verdict(lead: Estimate | None) -> str:
    if lead is None or lead.ci95 is None:
        return UNDECIDED
    low, high = lead.ci95
    return "reproduces" if low > 0 else "does not reproduce" if high < 0 else UNDECIDED


def _curves(found: Findings) -> Iterator[Block]:
    from paclab.studies import charts

    for experiment in published.EXPERIMENTS:
        shown = [found[name] for name in (experiment.name, *experiment.rivals)]
        score, time = experiment.figures
        caption = (
            f"Figures {score} and {time}: training games, exploration included, in stretches of "
            f"a hundredth. Bands are 95% intervals across seeds."
        )
        yield Heading(f"Section {experiment.section}: {experiment.summary}")
        plot = charts.curves(shown, yardsticks=found.yardsticks)
        yield Plot(f"figures-{score}-{time}", plot, caption)
