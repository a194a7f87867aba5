"""Starting a function in a child process, which writes to a pipe.

`multiprocessing` would run the user's script again, and cannot be used within a Dask worker.
"""

import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import IO, Any, Protocol

from paclab.jit import PACKAGE

UNSAFE_TO_FORK = ("torch", "tensorflow", "jax")
"""Their pools of threads would hang in the child."""
FORK_ATTEMPTS, PAUSE_SECONDS = 20, 0.01
WAITING = {
    "threading",
    "queue",
    "paclab.threads",
    "paclab.cli.watchdog",
    "paclab.agents.own.guard",
    "paclab.runs.isolation",
    __name__,
}
"""A thread that is in one of these modules holds no lock that a child needs."""
PROGRAM = f"""
import json, sys
sys.path[:] = json.loads(sys.argv.pop())
from {__name__} import _run_piped
_run_piped()
"""

_starting = threading.Lock()


class Child(Protocol):
    def poll(self) -> int | None: ...

    def kill(self) -> None: ...

    def wait(self) -> int: ...


def start(function: Callable[..., None], *arguments: Any) -> tuple[Child, IO[bytes]]:
    """Run `function(pipe, *arguments)`. Returns the process, and the other end of the pipe.

    Forking takes a fiftieth of the time of starting Python and Numba again.
    """
    for _ in range(FORK_ATTEMPTS if _may_fork() else 0):
        with _starting:
            if not _others_are_at_work():
                return _fork(function, arguments)
        time.sleep(PAUSE_SECONDS)
    request = pickled((function, arguments))
    program = [sys.executable, "-P", "-c", PROGRAM, json.dumps(list(map(str, sys.path)))]
    with _starting:  # or a forked child might hold its pipes open
        child = subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert child.stdin is not None and child.stdout is not None
    with child.stdin:
        child.stdin.write(request)
    return child, child.stdout


def pickled(thing: Any) -> bytes:
    """Also what `pickle` refuses, or could only name, such as a notebook's functions."""
    import cloudpickle

    try:
        return cloudpickle.dumps(thing)
    except Exception as error:
        raise pickle.PicklingError(error) from error


def _may_fork() -> bool:
    return sys.platform == "linux" and not any(name in sys.modules for name in UNSAFE_TO_FORK)


def _others_are_at_work() -> bool:
    frames = sys._current_frames()
    del frames[threading.get_ident()]
    return any(map(_is_at_work, frames.values()))


def _is_at_work(frame: FrameType | None) -> bool:
    if frame and frame.f_globals.get("__name__") in WAITING:
        return False
    while frame and not Path(frame.f_code.co_filename).is_relative_to(PACKAGE):
        frame = frame.f_back
    return frame is not None


def _fork(function: Callable[..., None], arguments: tuple[Any, ...]) -> tuple[Child, IO[bytes]]:
    reading, writing = os.pipe()
    if process := os.fork():
        os.close(writing)
        return _Forked(process), os.fdopen(reading, "rb")
    try:
        _starting.release()
        os.close(reading)
        os.dup2(2, 1)
        function(os.fdopen(writing, "wb"), *arguments)
    finally:
        os._exit(1)


def _run_piped() -> None:
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    function, arguments = pickle.load(sys.stdin.buffer)
    function(pipe, *arguments)


class _Forked:
    def __init__(self, process: int) -> None:
        self._process = process
        self._status: int | None = None

    def poll(self, options: int = 1) -> int | None:
        if self._status is None:
            ended, status = os.waitpid(self._process, options and os.WNOHANG)
            self._status = os.waitstatus_to_exitcode(status) if ended else None
        return self._status

    def kill(self) -> None:
        if self._status is None:
            os.kill(self._process, signal.SIGKILL)

    def wait(self) -> int:
        return self.poll(options=0) or 0
