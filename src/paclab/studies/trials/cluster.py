"""Trials on a Dask cluster. All that a trial needs travels with it, so no disk is shared."""

import sys
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any, Self

from paclab.errors import PaclabError
from paclab.studies.extras import import_extra
from paclab.studies.trials.trial import Product, Trial, failure, run_trial
from paclab.studies.trials.workers import OnProduct, OnWork, Workers

CONNECT_SECONDS = 10


class Cluster(Workers):
    def __init__(self, address: str) -> None:
        self.dask = import_extra("distributed", "cluster", "--scheduler")
        self.address = address

    def __enter__(self) -> Self:
        try:
            self.client = self.dask.Client(
                self.address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, TypeError) as error:
            raise PaclabError(
                f"no Dask scheduler answers at {self.address!r} ({error}). Give the address that "
                f"`dask scheduler` prints, such as tcp://127.0.0.1:8786"
            ) from None
        return self

    def __exit__(self, *_: object) -> None:
        self.client.close()

    def run(self, trials: Sequence[Trial], on_product: OnProduct, on_work: OnWork) -> None:
        if trials and not self.client.nthreads():
            print(f"Waiting for a worker to join {self.address}", file=sys.stderr)
        # If a worker dies, the scheduler gives its trials to the others.
        futures = self.client.map(run_trial, trials, pure=False)
        waiting = dict(zip(futures, trials, strict=True))
        for done, future in enumerate(self.dask.as_completed(futures, loop=self.client.loop), 1):
            on_product(waiting[future], self._fetch(future))
            future.release()
            on_work(done)

    def _fetch(self, future: Any) -> Product:
        with suppress(OSError, CancelledError):
            if not future.cancelled():
                error = future.exception()
                return future.result() if error is None else Product(failure(error))
        raise PaclabError(
            f"the scheduler at {self.address} is gone. The finished trials are stored, and the "
            f"same command goes on"
        )
