"""Trials on a Dask cluster. All that a trial needs travels with it, so no disk is shared."""

import pickle
import queue
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from paclab.agents.own.imports import is_installed
from paclab.errors import PaclabError
from paclab.extras import import_extra
from paclab.studies.trials.outcome import failure
from paclab.studies.trials.task import Product, Task
from paclab.studies.trials.trial import Trial
from paclab.studies.trials.workers import OnProduct, OnWork, Workers

CONNECT_SECONDS = 10
POLL_SECONDS = 1
PATIENCE_SECONDS = 30
"""For another worker, once the last has gone. One that Dask restarts is back much sooner."""
RESUMING = "The finished trials are stored, and the same command goes on"

Scheduler = Any
"""A Dask scheduler's address, a cluster, or a `Client`."""


@contextmanager
def open_cluster(scheduler: Scheduler) -> Iterator["Cluster"]:
    """A `Client` of the caller's is left open."""
    dask = import_extra("distributed", "cluster", "--scheduler")
    if isinstance(scheduler, dask.Client):
        if scheduler.status != "running":
            raise PaclabError("this Dask client is closed: make a new one")
        yield Cluster(scheduler)
        return
    try:
        client = dask.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise PaclabError(
            f"no Dask scheduler answers at {scheduler!r} ({error}). Give the address that "
            f"`dask scheduler` prints, such as tcp://127.0.0.1:8786"
        ) from None
    try:
        yield Cluster(client)
    finally:
        client.close()


class Cluster(Workers):
    def __init__(self, client: Any) -> None:
        self.client, self.address = client, client.scheduler.address
        self.last_worker_seen: float | None = None
        self.is_waiting = False

    def run(self, trials: Sequence[Trial], on_product: OnProduct, on_work: OnWork) -> None:
        self._check_workers()
        # If a worker dies, the scheduler gives its trials to the others.
        futures = self.client.map(_run_packed, _packed(trials), pure=False)
        waiting = dict(zip(futures, trials, strict=True))
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        for future in waiting:
            future.add_done_callback(finished.put)
        try:
            while waiting:
                try:
                    future = finished.get(timeout=POLL_SECONDS)
                except queue.Empty:
                    self._check_workers()
                    continue
                if (product := self._fetch(future)) is None:
                    self._check_workers()
                    future.add_done_callback(finished.put)
                    continue
                self.last_worker_seen = time.monotonic()
                on_product(waiting.pop(future), product)
                future.release()
                on_work(len(trials) - len(waiting))
        finally:
            for future in waiting:
                future.release()

    def _fetch(self, future: Any) -> Product | None:
        """None if the product was lost with its worker, so that the trial has to run again."""
        with self._connected():
            try:
                return future.result(timeout=PATIENCE_SECONDS)
            except Exception as error:
                if future.status == "error":
                    return Product(failure(error))
                if isinstance(error, TimeoutError):
                    return None
                raise

    def _check_workers(self) -> None:
        """Wait for the first worker for as long as it takes, but not for one after the last."""
        with self._connected():
            has_workers = bool(self.client.nthreads())
        if has_workers:
            self.last_worker_seen = time.monotonic()
        elif self.last_worker_seen is None:
            self._say(f"Waiting for a worker to join {self.address}")
        elif time.monotonic() < self.last_worker_seen + PATIENCE_SECONDS:
            self._say(f"The last worker is gone. Waiting {PATIENCE_SECONDS} s for another")
        else:
            raise PaclabError(f"{self.address} has no workers any more. {RESUMING}")
        self.is_waiting = not has_workers

    def _say(self, text: str) -> None:
        if not self.is_waiting:
            print(text, file=sys.stderr, flush=True)

    @contextmanager
    def _connected(self) -> Iterator[None]:
        # A client that has lost its scheduler says so in each of these ways.
        with suppress(OSError, CancelledError, RuntimeError, AttributeError):
            yield
            return
        raise PaclabError(f"the scheduler at {self.address} is gone. {RESUMING}")


def _packed(trials: Sequence[Trial]) -> list[bytes]:
    """As bytes, which the scheduler does not open. The user's modules travel within them."""
    import cloudpickle

    modules = [module for module in list(sys.modules.values()) if _is_users(module)]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return [cloudpickle.dumps(trial.task) for trial in trials]
    except (pickle.PicklingError, TypeError, ValueError) as error:
        raise PaclabError(f"your code cannot go to a worker ({error}): put it in a file") from None
    finally:
        for name in cloudpickle.list_registry_pickle_by_value() & {m.__name__ for m in modules}:
            cloudpickle.unregister_pickle_by_value(sys.modules[name])


def _is_users(module: Any) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__")
    is_imported = isinstance(file, str) and sys.modules.get(module.__name__) is module
    return is_imported and str(file).endswith(".py") and not is_installed(file)


def _run_packed(packed: bytes) -> Product:
    task: Task = pickle.loads(packed)
    return task.run()
