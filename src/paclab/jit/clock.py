"""Time spent compiling: telling the user of it, and keeping it out of measurements."""

import inspect
import sys
import threading
import time
from pathlib import Path
from typing import Any

from numba.core import event

from paclab.jit.digest import PACKAGE


def is_compiling() -> bool:
    return _compile_clock.depth > 0


def work_seconds() -> float:
    """This thread's CPU time, less what went into compiling and loading compiled code."""
    return time.thread_time() - _compile_clock.seconds


class _CompileNotice(event.Listener):
    """Says once why the first run is slow."""

    given = False

    def on_start(self, started: Any) -> None:
        source = Path(inspect.getfile(started.data["dispatcher"].py_func))
        if not self.given and source.is_relative_to(PACKAGE):
            self.given = True
            print("Compiling for this machine, once; it takes some seconds...", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


class _CompileClock(event.Listener, threading.local):
    """Each thread's CPU time in Numba's compiler, which also loads cached code."""

    depth = 0
    seconds = 0.0

    def on_start(self, started: Any) -> None:
        if self.depth == 0:
            self.seconds -= time.thread_time()
        self.depth += 1

    def on_end(self, ended: Any) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.seconds += time.thread_time()


_compile_clock = _CompileClock()
event.register("numba:compile", _CompileNotice())
event.register("numba:compiler_lock", _compile_clock)
