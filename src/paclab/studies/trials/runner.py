"""Running the trials that a folder does not hold yet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from paclab.files import PathLike
from paclab.studies.trials.cluster import Scheduler, open_cluster
from paclab.studies.trials.local import Threads
from paclab.studies.trials.outcome import Outcome
from paclab.studies.trials.store import TrialStore
from paclab.studies.trials.task import Product
from paclab.studies.trials.trial import Trial
from paclab.studies.trials.workers import Workers
from paclab.threads import job_count
from paclab.view.progress import Reporter


@dataclass
class Runner:
    store: TrialStore
    workers: Workers
    trials_run: int = 0
    trials_found: int = 0

    def outcomes(self, trials: Sequence[Trial], report: Reporter) -> dict[str, Outcome]:
        """Each trial's outcome, by its key. Trials with the same settings are run once."""
        distinct = {trial.key: trial for trial in sorted(trials, key=lambda t: t.task.keep_agent)}
        known = {key: found for key, trial in distinct.items() if (found := self.store.find(trial))}
        missing = [trial for key, trial in distinct.items() if key not in known]
        self.trials_found += len(known)

        def keep(trial: Trial, product: Product) -> None:
            self.store.add(trial, product)
            known[trial.key] = product.outcome
            self.trials_run += 1

        def show(done: float) -> None:
            report(done / len(missing), lambda: f"({len(known):,} of {len(distinct):,} trials)")

        if missing:
            self.workers.run(missing, keep, show)
        return known


@contextmanager
def open_runner(
    folder: PathLike, jobs: int | None, scheduler: Scheduler | None
) -> Iterator[Runner]:
    place = nullcontext(Threads(job_count(jobs))) if scheduler is None else open_cluster(scheduler)
    with place as workers, TrialStore(folder).opened() as store:
        yield Runner(store, workers)
