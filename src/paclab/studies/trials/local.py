"""Trials on this machine's cores."""

import threading
from collections.abc import Sequence

from paclab.studies.trials.task import Stopped
from paclab.studies.trials.trial import Trial
from paclab.studies.trials.workers import OnProduct, OnWork, Workers
from paclab.threads import run_all


class Threads(Workers):
    """Compiled code runs without the GIL, so threads use every core and share what is compiled."""

    def __init__(self, jobs: int) -> None:
        self.jobs = jobs

    def run(self, trials: Sequence[Trial], on_product: OnProduct, on_work: OnWork) -> None:
        stop, lock = threading.Event(), threading.Lock()
        shares: dict[Trial, float] = {}

        def work(trial: Trial) -> None:
            def note(share: float) -> None:
                if stop.is_set():
                    raise Stopped
                shares[trial] = share

            note(0)
            product = trial.task.run(note)
            # Not in the main thread: while that is idle, the next trial's process can be forked.
            with lock:
                on_product(trial, product)
            shares[trial] = 1

        def show() -> None:
            on_work(sum(shares.copy().values()))

        run_all(work, trials, self.jobs, on_wait=show, stop=stop)
