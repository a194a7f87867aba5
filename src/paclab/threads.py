"""Work on several cores. Compiled code runs without the GIL, so threads are enough."""

import functools
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

from paclab.jit import work_seconds
from paclab.settings import whole_number

Task = TypeVar("Task")
Result = TypeVar("Result")

MAX_JOBS = 1024
WAIT_SECONDS = 0.1


class _Delegated(threading.local):
    seconds = 0.0


_delegated = _Delegated()


def job_count(jobs: int | None) -> int:
    """`jobs`, checked; by default the cores that this process may use, within any quota."""
    return _cores() if jobs is None else whole_number("jobs", jobs, 1, MAX_JOBS)


def cpu_seconds() -> float:
    """A clock of this thread's work and of the finished tasks that it gave to others."""
    return work_seconds() + _delegated.seconds


def run_all(
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    jobs: int,
    *,
    on_wait: Callable[[], None] | None = None,
    stop: threading.Event | None = None,
) -> list[Result]:
    """Each task's result, in the tasks' order. See `as_finished`."""
    tasks = list(tasks)
    if on_wait is None and min(jobs, len(tasks)) <= 1:
        return list(map(function, tasks))
    numbers = range(len(tasks))
    finished = as_finished(lambda n: function(tasks[n]), numbers, jobs, on_wait=on_wait, stop=stop)
    with closing(finished):
        results = dict(finished)
    return [results[n] for n in numbers]


def as_finished(
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    jobs: int,
    *,
    on_wait: Callable[[], None] | None = None,
    stop: threading.Event | None = None,
) -> Generator[tuple[Task, Result], None, None]:
    """Each task with its result, as soon as one of `jobs` threads has it.

    `on_wait` is called in this thread every tenth of a second. After an error or Ctrl-C no more
    tasks begin, `stop` is set, and those that have begun are waited for: long ones should watch it.
    """

    def timed(task: Task) -> tuple[Result, float]:
        started = cpu_seconds()
        return function(task), cpu_seconds() - started

    pool = ThreadPoolExecutor(jobs)
    finished: SimpleQueue[Future] = SimpleQueue()
    try:
        pending = {pool.submit(timed, task): task for task in tasks}
        for future in pending:
            future.add_done_callback(finished.put)
        while pending:
            future = _next(finished, on_wait)
            result, seconds = future.result()
            _delegated.seconds += seconds
            yield pending.pop(future), result
    except BaseException:
        if stop:
            stop.set()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _next(finished: SimpleQueue[Future], on_wait: Callable[[], None] | None) -> Future:
    while True:  # in short waits, as Windows hears no Ctrl-C during one
        if on_wait:
            on_wait()
        with suppress(Empty):
            return finished.get(timeout=WAIT_SECONDS)


@functools.cache
def _cores() -> int:
    from joblib import cpu_count

    return cpu_count()
