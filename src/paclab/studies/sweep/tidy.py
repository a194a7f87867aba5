"""Sweeps as tidy CSV files: a row for each trial, each estimate and each point of a curve."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from paclab.agents.learner import Metrics
from paclab.files import write_csv
from paclab.studies.report import value_and_bounds
from paclab.studies.trials.factors import spelt
from paclab.studies.trials.findings import Findings

Row = dict[str, Any]


def write_tidy(folder: Path, sweeps: Mapping[str, Findings]) -> None:
    """The column `sweep` tells several sweeps apart."""
    for name, rows in {"trials": trial_rows(sweeps), "summary": summary_rows(sweeps)}.items():
        header = list(dict.fromkeys(key for row in rows for key in row))
        write_csv(
            folder / f"{name}.csv", header, ([_plain(r.get(k)) for k in header] for r in rows)
        )
    points = (
        (key, finding.name, trial.seed, *point)
        for key, found in sweeps.items()
        for finding in found.all
        for trial, outcome in zip(finding.variant.trials, finding.outcomes, strict=True)
        for point in outcome.curve
    )
    write_csv(folder / "curves.csv", ("sweep", "variant", "seed", *Metrics._fields), points)


def trial_rows(sweeps: Mapping[str, Findings]) -> list[Row]:
    return [{"sweep": key} | row for key, found in sweeps.items() for row in found.rows]


def summary_rows(sweeps: Mapping[str, Findings]) -> list[Row]:
    return [{"sweep": key} | row for key, found in sweeps.items() for row in _estimates(found)]


def _estimates(findings: Findings) -> Iterator[Row]:
    factors, figures = findings.factors, findings.figures
    for finding in findings.all:
        for figure in figures:
            mean, low, high = value_and_bounds(finding.estimate(figure))
            if mean is not None:
                yield {
                    "variant": finding.name,
                    **{key: finding.variant.values.get(key) for key in factors},
                    "figure": figure,
                    "seeds": len(finding.samples(figure)),
                    "mean": mean,
                    "ci95_low": low,
                    "ci95_high": high,
                }


def _plain(value: Any) -> Any:
    return spelt(value) if isinstance(value, list | tuple | bool) else value
