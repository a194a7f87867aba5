"""`paclab.sweep`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from paclab.files import PathLike
from paclab.runs.folder import RUNS
from paclab.studies.report import PAGE, Report
from paclab.studies.sweep.report import sweep_report
from paclab.studies.sweep.tidy import summary_rows, trial_rows, write_tidy
from paclab.studies.trials.cluster import Scheduler
from paclab.studies.trials.findings import Finding, Findings, by_name
from paclab.studies.trials.plan import Plan
from paclab.studies.trials.runner import open_runner
from paclab.studies.trials.study_file import Source
from paclab.version import __version__
from paclab.view.progress import show_progress


@dataclass(frozen=True, repr=False)
class Study:
    """One or more finished sweeps, and their report. `study["name"]` is one variant's finding."""

    folder: Path
    sweeps: dict[str, Findings]
    report: Report
    trials_run: int
    trials_found: int
    """Those that were in the folder already."""

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One row a trial, as in trials.csv."""
        return trial_rows(self.sweeps)

    @property
    def findings(self) -> list[Finding]:
        return [finding for found in self.sweeps.values() for finding in found.all]

    def __getitem__(self, name: str) -> Finding:
        return by_name(self.findings, name)

    def as_dict(self) -> dict[str, Any]:
        return {
            "title": self.report.title,
            "folder": str(self.folder),
            "report": str(self.folder / PAGE),
            "trials_run": self.trials_run,
            "trials_found": self.trials_found,
            "summary": summary_rows(self.sweeps),
            "rows": self.rows,
            "paclab_version": __version__,
        }

    def __repr__(self) -> str:
        return (
            f"{self.report}\n\nTrials run: {self.trials_run:,}. Stored already: "
            f"{self.trials_found:,}. Report: {self.folder / PAGE}"
        )


def sweep(
    file: Source,
    *,
    out: PathLike | None = None,
    seeds: int | Sequence[int] | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: Scheduler | None = None,
    progress: bool = True,
) -> Study:
    """Train and test every variant of a sweep with each seed, and write a report.

    `file` is a TOML file, or its keys as a dictionary. Each finished trial is stored in `out`, by
    default `runs/` and the file's name, and is not run again. `jobs` trials run at once, by default
    one a core; or all go to the Dask `scheduler`: an address such as "tcp://127.0.0.1:8786" or a
    `Client`. A file of the report that you have edited is replaced only with `overwrite`.
    """
    plan = Plan.read(file, seeds=seeds)
    return run_study(
        {plan.name: plan},
        lambda sweeps: sweep_report(sweeps[plan.name]),
        RUNS / plan.name if out is None else Path(out),
        jobs,
        scheduler,
        progress,
        overwrite,
    )


def run_study(
    plans: Mapping[str, Plan],
    report_on: Callable[[dict[str, Findings]], Report],
    folder: Path,
    jobs: int | None,
    scheduler: Scheduler | None,
    progress: bool,
    overwrite: bool = False,
) -> Study:
    """Run the trials of all the plans in one pool, and write the files."""
    trials = [trial for plan in plans.values() for trial in plan.trials]
    with open_runner(folder, jobs, scheduler) as runner:
        with show_progress("Trials", progress) as show:
            outcomes = runner.outcomes(trials, show)
        sweeps = {name: Findings.of(plan, outcomes) for name, plan in plans.items()}
        report = report_on(sweeps)
        with runner.store.reporting(trials, overwrite) as draft:
            write_tidy(draft, sweeps)
            report.write_files(draft)
    return Study(folder, sweeps, report, runner.trials_run, runner.trials_found)
