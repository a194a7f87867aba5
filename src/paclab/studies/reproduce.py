"""`paclab.reproduce`."""

from importlib import import_module
from pathlib import Path

from paclab.errors import pick
from paclab.files import PathLike
from paclab.runs.folder import RUNS
from paclab.studies.sweep.study import Study, run_study
from paclab.studies.trials.cluster import Scheduler

PUBLICATIONS = ("thesis", "paper")
"""Each is a package beside this file, with `plans(quick, seeds)` and `report(findings, quick)`."""


def reproduce(
    publication: str,
    *,
    quick: bool = False,
    seeds: int | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: Scheduler | None = None,
    progress: bool = True,
) -> Study:
    """Run the experiments of the "thesis" or the "paper", and report ours beside its figures.

    `quick` is a small version that only shows that all works. The other keywords are `sweep`'s.
    """
    name = pick("publication", publication, PUBLICATIONS)
    experiments = import_module(f"paclab.studies.{name}")
    return run_study(
        experiments.plans(quick, seeds),
        lambda findings: experiments.report(findings, quick),
        RUNS / (f"{name}-quick" if quick else name) if out is None else Path(out),
        jobs,
        scheduler,
        progress,
        overwrite,
    )
