"""Where trials run: on this machine's cores, or on a Dask cluster."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from paclab.runs.evaluation import job_count
from paclab.studies.trials.trial import Product, Stopped, Trial, run_trial

OnProduct = Callable[[Trial, Product], None]
OnWork = Callable[[float], None]
"""Told how many trials' worth of work is done."""


class Workers(ABC):
    @abstractmethod
    def run(self, trials: Sequence[Trial], on_product: OnProduct, on_work: OnWork) -> None:
        """Run the trials, and hand over each one's product as soon as it is ready."""


@contextmanager
def open_workers(jobs: int | None, scheduler: str | None) -> Iterator[Workers]:
    if scheduler is None:
        yield Threads(job_count(jobs))
    else:
        from paclab.studies.trials.cluster import Cluster

        with Cluster(scheduler) as cluster:
            yield cluster


class Threads(Workers):
    """Compiled code runs without the GIL, so threads use every core and share what is compiled."""

    def __init__(self, jobs: int) -> None:
        self.jobs = jobs

    def run(self, trials: Sequence[Trial], on_product: OnProduct, on_work: OnWork) -> None:
        from joblib import Parallel, delayed

        stopping, lock = threading.Event(), threading.Lock()
        shares: dict[Trial, float] = {}
        finished = 0

        def work(trial: Trial) -> None:
            nonlocal finished

            def note(share: float) -> None:
                with lock:
                    if stopping.is_set():
                        raise Stopped
                    shares[trial] = share
                    on_work(finished + sum(shares.values()))

            note(0)
            product = run_trial(trial, note)
            with lock:
                if not stopping.is_set():
                    on_product(trial, product)
                    finished += 1
                    del shares[trial]

        try:
            Parallel(self.jobs, backend="threading", batch_size=1)(map(delayed(work), trials))
        finally:
            with lock:
                stopping.set()
