"""What a sweep found: each variant's figures, with their uncertainty across training seeds."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from paclab.agents.learner import CURVE_POINTS, Metrics
from paclab.errors import unknown
from paclab.games.rules import Rules
from paclab.runs.measures import MEASURES, RANKED_BY, TRIAL_FIGURES, Standing, opposed, standing
from paclab.runs.statistics import Estimate, share_interval
from paclab.studies.trials.outcome import Outcome
from paclab.studies.trials.plan import Plan, Variant

POOLINGS = (1, 2, 4, 5, 10)
GAMES_A_POINT = 100
MEAN_DECIMALS = 10
"""Equal means must tie, in whatever order their seeds were added up."""


class Curve(NamedTuple):
    """A figure of the training games as training went on: its mean over seeds, and its 95% band."""

    x: list[float]
    mean: list[float]
    low: list[float]
    high: list[float]


@dataclass(frozen=True, eq=False)
class Finding:
    """One variant's outcomes. Its figures leave out the trials that diverged or failed."""

    variant: Variant
    outcomes: list[Outcome]
    """One for each seed."""

    @staticmethod
    def of(variant: Variant, outcomes: Mapping[str, Outcome]) -> "Finding":
        return Finding(variant, [outcomes[trial.key] for trial in variant.trials])

    @property
    def name(self) -> str:
        return self.variant.name

    def samples(self, figure: str) -> list[float]:
        """The figure of each seed that has it: one without a win has no `median_win_ticks`."""
        return [outcome.figures[figure] for outcome in self.outcomes if figure in outcome.figures]

    def estimate(self, figure: str) -> Estimate | None:
        """The mean over seeds with its 95% interval; None if no seed has the figure."""
        samples = self.samples(figure)
        estimate = _mean(samples, figure, self.variant.setup.rules)
        if figure != "win_rate" or estimate is None or estimate.ci95 is None:
            return estimate
        # Seeds that all lose every game agree, but prove no more than that many games can.
        games = len(samples) * self.variant.trials[0].test_games
        bounds = *estimate.ci95, *share_interval(round(estimate.value * games), games)
        return Estimate(estimate.value, (min(bounds), max(bounds)))

    def mean(self, figure: str) -> float | None:
        samples = self.samples(figure)
        return round(sum(samples) / len(samples), MEAN_DECIMALS) if samples else None

    @property
    def standing(self) -> Standing:
        """Sorts findings as evaluations are sorted, by their means over the seeds."""
        return standing(self.mean)

    @property
    def is_sound(self) -> bool:
        return self.count("ok") == len(self.outcomes)

    def highest(self, figure: str) -> float | None:
        return max(self.samples(figure), default=None)

    def lowest(self, figure: str) -> float | None:
        return min(self.samples(figure), default=None)

    def count(self, status: str) -> int:
        return sum(outcome.status == status for outcome in self.outcomes)

    @property
    def status(self) -> str:
        """How its trials ended, such as "4 ok, 1 diverged"."""
        counts = {status: self.count(status) for status in ("ok", "diverged", "failed")}
        return ", ".join(f"{count} {status}" for status, count in counts.items() if count)

    def curve(self, figure: str = "mean_score", x: str = "episodes") -> Curve:
        """A figure of `Metrics` against "episodes", "decisions", "seconds" or "progress".

        Where games are few, each point pools several hundredths of the training.
        """
        outcomes = [each for each in self.outcomes if each.status == "ok" and each.curve]
        games = min((outcome.curve[-1].episodes for outcome in outcomes), default=0)
        width = next(
            (n for n in POOLINGS if n * games >= GAMES_A_POINT * CURVE_POINTS), POOLINGS[-1]
        )
        points = defaultdict(list)
        for outcome in outcomes:
            for place, members in groupby(outcome.curve, lambda row: _hundredth(row) // width):
                pool = list(members)
                if (value := _pooled(pool, figure)) is not None:
                    seconds = pool[-1].progress * outcome.cpu_seconds
                    points[place].append(
                        (seconds if x == "seconds" else getattr(pool[-1], x), value)
                    )
        curve = Curve([], [], [], [])
        for place in sorted(points):
            places, values = zip(*points[place], strict=True)
            estimate = _mean(values, figure, self.variant.setup.rules)
            assert estimate is not None
            point = float(np.mean(places)), estimate.value, *estimate.bounds
            for column, number in zip(curve, point, strict=True):
                column.append(number)
        return curve


@dataclass(frozen=True, eq=False)
class Findings:
    """A plan's findings in its order. `findings["name"]` is one variant's."""

    plan: Plan
    all: list[Finding]

    @staticmethod
    def of(plan: Plan, outcomes: Mapping[str, Outcome]) -> "Findings":
        return Findings(plan, [Finding.of(variant, outcomes) for variant in plan.variants])

    def __getitem__(self, name: str) -> Finding:
        return by_name(self.all, name)

    @property
    def variants(self) -> list[Finding]:
        return [finding for finding in self.all if not finding.variant.is_yardstick]

    @property
    def yardsticks(self) -> list[Finding]:
        return [finding for finding in self.all if finding.variant.is_yardstick]

    @property
    def ranked(self) -> list[Finding]:
        """Best first. Those with a trial that went wrong come after those without."""

        def place(finding: Finding) -> tuple[bool, Standing]:
            standing = finding.standing
            return not finding.is_sound, opposed(standing) if self.plan.for_ghosts else standing

        return sorted(self.all, key=place)

    def varying(self, factor: str) -> list[Finding]:
        """The findings in which a key is varied."""
        return [finding for finding in self.all if factor in finding.variant.values]

    @property
    def factors(self) -> list[str]:
        keys = (key for finding in self.all for key in finding.variant.values)
        return [key for key in dict.fromkeys(keys) if key != "variant"]

    @property
    def figures(self) -> list[str]:
        """The names of the figures that any trial has."""
        found = {name for row in self.all for outcome in row.outcomes for name in outcome.figures}
        return [
            *(name for name in TRIAL_FIGURES if name in found),
            *sorted(found - MEASURES.keys()),
        ]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One row a trial. Nothing in it depends on where or how fast the trial ran."""
        factors, figures = self.factors, self.figures
        return [
            {
                "variant": finding.name,
                **{key: finding.variant.values.get(key) for key in factors},
                "seed": trial.seed,
                "status": outcome.status,
                **{name: outcome.figures.get(name) for name in figures if name not in factors},
                "message": outcome.message,
                "trial": trial.key,
            }
            for finding in self.all
            for trial, outcome in zip(finding.variant.trials, finding.outcomes, strict=True)
        ]


def by_name(findings: Sequence[Finding], name: str) -> Finding:
    for finding in findings:
        if finding.name == name:
            return finding
    raise unknown("variant", name, (finding.name for finding in findings))


def paired_lead(first: Finding, second: Finding, figure: str) -> Estimate | None:
    """The first's figure less the second's, seed for seed; None unless every seed has both."""
    ours, theirs = first.samples(figure), second.samples(figure)
    complete = len(ours) == len(theirs) == len(first.outcomes)
    lead = Estimate.of_mean(np.subtract(ours, theirs)) if complete else None
    if lead is None or figure not in MEASURES:
        return lead
    least, most = MEASURES[figure].limits(first.variant.setup.rules)
    other_least, other_most = MEASURES[figure].limits(second.variant.setup.rules)
    return lead.within(least - other_most, most - other_least)


def deciding_figure(findings: Sequence[Finding]) -> str:
    """The first figure of the ranking in which the findings differ; else its last."""
    differing = (name for name in RANKED_BY if len({row.mean(name) for row in findings}) > 1)
    return next(differing, RANKED_BY[-1])


def _hundredth(row: Metrics) -> int:
    """The hundredth of the budget in which a row ends, from 0."""
    return math.ceil(round(row.progress * CURVE_POINTS, MEAN_DECIMALS)) - 1


def _pooled(rows: Sequence[Metrics], figure: str) -> float | None:
    known = [row for row in rows if getattr(row, figure) is not None]
    values = [getattr(row, figure) for row in known]
    if not known or figure == "max_score":
        return max(values, default=None)
    wins_only = figure == "mean_win_ticks"
    weights = [row.games * (row.win_rate or 1 if wins_only else 1) for row in known]
    return float(np.average(values, weights=weights))


def _mean(values: Sequence[float], figure: str, rules: Rules) -> Estimate | None:
    """The mean, with its interval cut to what the figure can be."""
    estimate = Estimate.of_mean(values)
    if estimate is None or figure not in MEASURES:
        return estimate
    return estimate.within(*MEASURES[figure].limits(rules))
