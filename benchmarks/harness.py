"""How benchmarks measure: CPU time, medians of repeats, and peak memory for whole commands."""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any, NamedTuple

REPEATS = 3


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    peak_mb: float | None = None

    @property
    def missed(self) -> bool:
        too_low = self.at_least is not None and self.value < self.at_least
        return too_low or (self.at_most is not None and self.value > self.at_most)


class Cost(NamedTuple):
    cpu: float
    wall: float
    peak_mb: float
    output: str

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def cpu_seconds(work: Callable[[], object], repeats: int = REPEATS) -> float:
    """The median CPU time of a call, after one that is not timed and so may compile."""
    work()
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return statistics.median(times)


def command(*arguments: object, repeats: int = 1, **environment: str) -> Cost:
    """The cost of `paclab ARGUMENTS`, run in an empty folder; of several, the median run's."""
    program = [sys.executable, "-m", "paclab", *map(str, arguments)]
    costs = [process(program, **environment) for _ in range(repeats)]
    return sorted(costs, key=lambda cost: cost.wall)[repeats // 2]


def process(program: list[str], **environment: str) -> Cost:
    """The cost of any program, on Linux or macOS."""
    # A child starts with its parent's peak memory, so a small process in between measures it.
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [sys.executable, __file__, *program],
            cwd=folder,
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )
    if done.returncode:
        raise RuntimeError(f"{' '.join(program)} failed:\n{done.stderr}")
    return Cost(*json.loads(done.stdout))


def _measure(program: list[str]) -> Cost:
    started = time.perf_counter()
    output = subprocess.run(program, stdout=subprocess.PIPE, text=True, check=True).stdout
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak_mb = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, peak_mb, output)


if __name__ == "__main__":
    print(json.dumps(_measure(sys.argv[1:])))
