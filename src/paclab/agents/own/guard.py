"""Calling users' code: its errors, its time limit, and knowing whose turn it is."""

import ctypes
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from numba.core import event

from paclab.agents.own.imports import Imports
from paclab.errors import PaclabError
from paclab.jit import PACKAGE

DOES_NOT_IMPORT, CRASHED = "does not import", "crashed"
TIMED_OUT, FORBIDDEN = "timed out", "forbidden"
POLL_SECONDS = 0.1
STUCK_SECONDS = 1.0
"""Past its limit by this much, a call is taken to be beyond the reach of an exception."""


@dataclass
class Limits:
    """For all users' code in this process."""

    answer_seconds: float = 20.0
    import_seconds: float = 60.0
    """Also for getting ready for a game, where a bot may load its network."""
    for_all: bool = False
    """Whether they also hold for this program's own functions, and not only for files'."""
    forbid_built_in: bool = False


limits = Limits()
asked: set[str] = set()
"""The built-in agents that users' bots have asked for moves."""
on_begin: list[Callable[[], None]] = []
"""Told as an import or a game begins, in case the process does not survive it."""


class CodeError(PaclabError):
    """A user's code failed. The first line says how and when; its own traceback follows."""

    def __init__(
        self, what: str, why: str, status: str = CRASHED, culprit: str = "bot", game: str = ""
    ) -> None:
        super().__init__(what, why)
        self.what, self.why, self.status, self.culprit, self.game = what, why, status, culprit, game
        self.replay: Any = None
        """The game up to here."""
        self.asked: list[str] = []

    def place(self, seed: int, index: int) -> None:
        self.game = f" (--seed {seed} --index {index})"

    def __str__(self) -> str:
        return f"{self.what}{self.game}: {self.why}"


class BadAnswer(Exception):
    """What a user's function returned is of no use. The message goes on from "its answer"."""


class Guard:
    """Stands between paclab and one piece of a user's code."""

    def __init__(
        self, role: str, name: str, imports: Imports | None = None, limited: bool = False
    ) -> None:
        self.role, self.name, self.imports, self.limited = role, name, imports, limited

    def call(self, tick: int | None, function: Callable[..., Any], *arguments: Any) -> Any:
        """A `tick` of None is the import, and a negative one the start of a game."""
        thread = threading.get_ident()
        outer = _calls.get(thread)
        if not _Watchdog.started and (self.limited or limits.for_all):
            _Watchdog.start()
        try:
            call: list[Any] = [self, tick, 0.0]  # a `Call`, but quicker to make
            if self.imports is None:
                _calls[thread] = call
                result = function(*arguments)
            else:
                with self.imports:
                    _calls[thread] = call
                    if tick is None or tick <= 0:
                        for listener in on_begin:
                            listener()
                    result = function(*arguments)
            if call[-1] and Call(*call).is_late():  # it has swallowed the exception
                raise _Overtime
        except CodeError:
            raise
        except _Overtime as error:
            raise self.overtime(tick, traceback.extract_tb(error.__traceback__)) from None
        except BadAnswer as error:
            raise self.error(tick, f"its answer {error}") from None
        except (Exception, SystemExit) as error:
            raise self.error(tick, _report(error)) from error
        finally:
            _calls.pop(thread, None)
            if outer:
                _calls[thread] = outer
        return result

    def error(self, tick: int | None, why: str, status: str = CRASHED) -> CodeError:
        if tick is None:
            status = DOES_NOT_IMPORT if status == CRASHED else status
            return CodeError(f"{self.name} does not import", why, status, self.role)
        return CodeError(f"{self.name} failed at tick {max(tick, 0)}", why, status, self.role)

    def overtime(self, tick: int | None, stack: list[traceback.FrameSummary]) -> CodeError:
        lines = "".join(traceback.format_list(_users_frames(stack))).rstrip()
        return self.error(tick, too_slow(limit_at(tick), lines), TIMED_OUT)


def too_slow(seconds: float, place: str) -> str:
    """The first line is whole, as a report may show no more."""
    return f"it took over {seconds:g} s" + (f"\nIt was at\n{place}" if place else "")


class Call(NamedTuple):
    guard: Guard
    tick: int | None
    seconds: float

    def is_late(self, by: float = 0.0) -> bool:
        return (self.guard.limited or limits.for_all) and self.seconds > limit_at(self.tick) + by


_calls: dict[int, list[Any]] = {}


def current_call(thread: int | None = None) -> Call | None:
    """What a thread is in the middle of; by default this one."""
    call = _calls.get(thread or threading.get_ident())
    return Call(*call) if call else None


def stuck_call() -> CodeError | None:
    """The error of a call that is over its limit and does not end, such as a long `sleep`."""
    for thread, frame in sys._current_frames().items():
        if (call := current_call(thread)) and call.is_late(STUCK_SECONDS):
            return call.guard.overtime(call.tick, traceback.extract_stack(frame))
    return None


def note_asking(agent: str) -> None:
    """A built-in agent is about to choose a move. That counts if a user's bot wants it."""
    if _calls and (call := current_call()) and call.guard.role == "bot":
        asked.add(agent)
        if limits.forbid_built_in:
            raise call.guard.error(call.tick, f"it asked {agent} for a move", FORBIDDEN)


class _Overtime(BaseException):
    """Raised within a call that is over its limit."""


class _Watchdog(event.Listener):
    """Adds up how long each call lasts. Compiling, a debugger and Ctrl-Z stop the clock."""

    started = False
    compilers = 0

    def on_start(self, started: Any) -> None:
        _Watchdog.compilers += 1

    def on_end(self, ended: Any) -> None:
        _Watchdog.compilers = max(_Watchdog.compilers - 1, 0)

    @classmethod
    def start(cls) -> None:
        cls.started = True
        threading.Thread(target=cls._watch, daemon=True).start()

    @classmethod
    def _watch(cls) -> None:
        while True:
            time.sleep(POLL_SECONDS)
            for thread, call in list(_calls.items()):
                if cls.compilers or _is_debugged(sys._current_frames().get(thread)):
                    continue
                call[-1] += POLL_SECONDS
                if Call(*call).is_late() and _calls.get(thread) is call:
                    raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
                    raise_in(ctypes.c_ulong(thread), ctypes.py_object(_Overtime))


def anyone_compiles() -> bool:
    return _Watchdog.compilers > 0


def limit_at(tick: int | None) -> float:
    return limits.import_seconds if tick is None or tick < 0 else limits.answer_seconds


def _is_debugged(frame: FrameType | None) -> bool:
    while frame and frame.f_globals.get("__name__") not in ("bdb", "_pydevd_bundle.pydevd_frame"):
        frame = frame.f_back
    return frame is not None


def _report(error: BaseException) -> str:
    # A failed game is played again for its replay, while the first failure is being handled.
    first = error
    while first.__context__ and not isinstance(first.__context__, CodeError):
        first = first.__context__
    first.__context__ = None
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = _users_frames(report.stack)
    summary = f"{type(error).__name__}: {error}".splitlines()[0]
    return f"{summary}\n{''.join(report.format()).rstrip()}"


def _users_frames(stack: list[traceback.FrameSummary]) -> list[traceback.FrameSummary]:
    """Those that the last guard called, without paclab's own."""
    guards = [n for n, frame in enumerate(stack) if frame.filename == __file__]
    inner = stack[guards[-1] :] if guards else stack
    return [frame for frame in inner if not Path(frame.filename).is_relative_to(PACKAGE)]


def _after_fork() -> None:
    _Watchdog.started = False
    _calls.clear()
    asked.clear()


event.register("numba:compiler_lock", _Watchdog())
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
