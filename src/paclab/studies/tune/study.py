"""`paclab.tune`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from paclab.errors import PaclabError
from paclab.files import PathLike, write_text
from paclab.runs.folder import RUNS
from paclab.runs.statistics import Estimate
from paclab.studies.report import PAGE, Report
from paclab.studies.sweep.tidy import write_tidy
from paclab.studies.trials.cluster import Scheduler
from paclab.studies.trials.factors import short_name, shown
from paclab.studies.trials.findings import Findings, paired_lead
from paclab.studies.trials.plan import Plan
from paclab.studies.trials.runner import open_runner
from paclab.studies.trials.study_file import Source
from paclab.studies.tune.report import STARTING, TUNED, tune_report
from paclab.studies.tune.search import import_optuna, search
from paclab.studies.tune.space import WORST, Candidate, Space
from paclab.studies.tune.winnings import BEST_FILE, Winnings
from paclab.version import __version__
from paclab.view.progress import show_progress


@dataclass(frozen=True, repr=False)
class Tuning:
    """The best settings that were found, and how they did on fresh seeds."""

    folder: Path
    objective: str
    """The figure that decided the search: that of the file, or else one of the ranking's."""
    winner: Candidate
    candidates: list[Candidate]
    final: Findings
    """The variants "tuned" and "starting settings", on seeds that the search never saw."""
    report: Report
    winnings: Winnings
    trials_run: int
    trials_found: int

    @property
    def best(self) -> dict[str, Any]:
        """The winner's value for each key of the ranges."""
        return {short_name(key): value for key, value in self.winner.values.items()}

    @property
    def config(self) -> Path:
        """The file for `train --config`."""
        return self.folder / BEST_FILE

    @property
    def score(self) -> Estimate | None:
        """The winner's objective on the fresh seeds."""
        return self.final[TUNED].estimate(self.objective)

    @property
    def gain(self) -> Estimate | None:
        """The winner's objective less that of the starting settings, seed for seed."""
        return paired_lead(self.final[TUNED], self.final[STARTING], self.objective)

    def as_dict(self) -> dict[str, Any]:
        starting_score = self.final[STARTING].estimate(self.objective)
        estimates = {"score": self.score, "starting_score": starting_score, "gain": self.gain}
        return {
            "folder": str(self.folder),
            "report": str(self.folder / PAGE),
            "config": str(self.config),
            "objective": self.objective,
            "command": self.winnings.command,
            "best": {key: shown(value) for key, value in self.best.items()},
            "score_in_search": self.winner.objective,
            "fresh_seeds": self.final.plan.seeds,
            **Estimate.spread_out(estimates),
            "candidates": [
                {
                    "values": {key: shown(value) for key, value in each.values.items()},
                    "objective": each.objective,
                    "status": each.status,
                }
                for each in self.candidates
            ],
            "trials_run": self.trials_run,
            "trials_found": self.trials_found,
            "paclab_version": __version__,
        }

    def __repr__(self) -> str:
        use = f"{self.winnings.introduction}\n{self.winnings.command}"
        return f"{self.report}\n\nReport: {self.folder / PAGE}\n{use}"


def tune(
    file: Source,
    *,
    out: PathLike | None = None,
    trials: int | None = None,
    sampler: str | None = None,
    seeds: int | Sequence[int] | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: Scheduler | None = None,
    progress: bool = True,
) -> Tuning:
    """Search ranges of settings with Optuna, and score the winner again on fresh seeds.

    `file` is a TOML file, or its keys as a dictionary. `trials` is the number of candidates; a
    second run with more goes on from the first. `sampler` is "tpe", "genetic" or "cma". The other
    keywords are `sweep`'s.
    """
    import_optuna()
    space = Space.read(file, trials=trials, sampler=sampler, seeds=seeds)
    folder = RUNS / space.name if out is None else Path(out)
    with open_runner(folder, jobs, scheduler) as runner:
        with show_progress("Searching", progress) as show:
            candidates = search(space, runner, show)
        winner = _winner(space, candidates)
        choices = {TUNED: winner.values, STARTING: {}}
        variants = [space.variant(*choice, space.fresh_seeds) for choice in choices.items()]
        plan = Plan(space.name, space.name, "", space.fresh_seeds, variants)
        with show_progress("Scoring on fresh seeds", progress) as show:
            final = Findings.of(plan, runner.outcomes(plan.trials, show))

        tried = [candidate.finding for candidate in candidates if candidate.finding is not None]
        searched = Plan(space.name, space.name, "", space.seeds, [each.variant for each in tried])
        winnings = Winnings.of(final[TUNED], len(candidates), folder)
        report = tune_report(space, candidates, winner, final, winnings)
        with runner.store.reporting(searched.trials + plan.trials, overwrite) as draft:
            for name, text in winnings.files.items():
                write_text(draft / name, text)
            write_tidy(draft, {"search": Findings(searched, tried), "fresh seeds": final})
            report.write_files(draft)
    objective, counts = space.deciding_figure(candidates), (runner.trials_run, runner.trials_found)
    return Tuning(folder, objective, winner, candidates, final, report, winnings, *counts)


def _winner(space: Space, candidates: list[Candidate]) -> Candidate:
    winner = min(candidates, key=space.standing)
    if space.standing(winner) == WORST:
        outcomes = [] if winner.finding is None else winner.finding.outcomes
        causes = [outcome.message for outcome in outcomes if outcome.message]
        raise PaclabError(
            f"no candidate has a {space.objective or 'result'} with every seed; change the ranges, "
            f"the budget or the objective. The first one: {': '.join([winner.status, *causes[:1]])}"
        )
    return winner
