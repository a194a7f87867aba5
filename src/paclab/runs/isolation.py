"""Users' code in a process of its own, so that its crash or hang stops nothing else.

This is no sandbox: the code can do whatever its user can. The child reports through a pipe, in
pickles, many times a second, and is killed when it has given its result or falls silent.
"""

import io
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from numbers import Real
from typing import IO, Any, NamedTuple, TypeVar

from paclab.agents.loading import is_python_file
from paclab.agents.own import guard
from paclab.agents.own.guard import CRASHED, DOES_NOT_IMPORT, TIMED_OUT, CodeError
from paclab.errors import PaclabError
from paclab.runs import processes, scored
from paclab.runs.evaluation import OnProgress

POLL_SECONDS = 0.05
GRACE_SECONDS = 2 * guard.STUCK_SECONDS

Result = TypeVar("Result")


class Print(NamedTuple):
    """Something that a user's code wrote to standard output or standard error."""

    who: str
    """Its role, such as "bot" or "team"."""
    index: int | None  # type: ignore[assignment]
    """Of the game; None outside one, as at the import."""
    tick: int
    text: str


class _Status(NamedTuple):
    """What the child is doing."""

    share: float = 0.0
    limit: float = 600.0
    """Seconds for which it may now be silent."""
    role: str = "bot"
    name: str | None = None
    importing: bool = False
    game: tuple[int, int] | None = None


def checked_timeout(timeout: Any) -> float | None:
    if timeout is not None and not (isinstance(timeout, Real) and float(timeout) > 0):
        raise PaclabError(f"the timeout must be a number of seconds above 0, not {timeout!r}")
    return None if timeout is None else float(timeout)


def runs_files(agent: Any, ghosts: Any = None) -> bool:
    """Whether the agent or the ghost team is a user's file that has yet to be run.

    Not if the other is a function or an object of this program, which must see what it learns.
    """
    sides = [getattr(side, "file", None) or side for side in (agent, ghosts)]
    is_live = [callable(side) or hasattr(side, "act") or hasattr(side, "code") for side in sides]
    return any(map(is_python_file, sides)) and not any(is_live)


def isolated(
    work: Callable[[OnProgress], Result],
    on_progress: OnProgress = lambda share: None,
    *,
    name: str,
    timeout: float | None = None,
    on_print: Callable[[Print], None] | None = None,
) -> Result:
    """What `work(on_progress)` returns or raises in another process.

    `timeout` is in seconds, for an import and for each game, in place of the usual limits.
    `on_progress` may raise. Without `on_print`, prints go to standard error.
    """
    try:
        child, pipe = processes.start(_serve, work, name, timeout, on_print is None)
    except pickle.PicklingError as error:
        why = f"it cannot go to another process: {error}"
        raise CodeError(f"{name} does not import", why, DOES_NOT_IMPORT) from None
    news: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
    try:
        threading.Thread(target=_listen, args=(pipe, news), daemon=True).start()
        return _follow(child, news, name, on_progress, on_print or _pass_on)
    finally:
        child.kill()
        child.wait()


def _listen(pipe: IO[bytes], news: "queue.SimpleQueue[tuple[str, Any]]") -> None:
    with pipe, suppress(EOFError, pickle.UnpicklingError):
        while True:
            news.put(pickle.load(pipe))


def _pass_on(printed: Print) -> None:
    print(printed.text, end="", file=sys.stderr, flush=True)


def _follow(
    child: processes.Child,
    news: "queue.SimpleQueue[tuple[str, Any]]",
    name: str,
    on_progress: OnProgress,
    on_print: Callable[[Print], None],
) -> Any:
    status, silence = _Status(), 0.0
    while True:
        exit_status = child.poll()
        try:
            kind, content = news.get(timeout=POLL_SECONDS)
        except queue.Empty:
            kind, content, silence = "silence", None, silence + POLL_SECONDS
        if kind == "result":
            return pickle.loads(content)
        if kind == "error":
            raise pickle.loads(content)
        if kind == "print":
            on_print(Print(*content))
            continue
        if kind == "status":
            status, silence = _Status(*content), 0.0
        on_progress(status.share)
        if kind == "silence" and exit_status is not None:
            how = f"signal {-exit_status}" if exit_status < 0 else f"exit status {exit_status}"
            raise _lost(status, name, f"its process ended with {how}", CRASHED)
        if silence > status.limit + GRACE_SECONDS:
            raise _lost(status, name, f"it took over {status.limit:g} s", TIMED_OUT)


def _lost(status: _Status, name: str, why: str, how: str) -> CodeError:
    what = "does not import" if status.importing else "failed"
    error = CodeError(f"{status.name or name} {what}", why, how, status.role)
    if status.game:
        error.place(*status.game)
    return error


def _serve(
    pipe: IO[bytes], work: Callable[[OnProgress], Any], name: str, timeout: float | None, ask: bool
) -> None:
    """The child's side. With `ask` it keeps standard input, for a debugger."""
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it too, and ends this process
    if not ask:
        sys.stdin = io.StringIO()
    guard.limits.for_all = True
    if timeout is not None:
        guard.limits.answer_seconds = guard.limits.import_seconds = timeout
    reporter = _Reporter(pipe, name, timeout)
    sys.stdout = sys.stderr = _Output(reporter)
    guard.on_begin.append(reporter.report)
    threading.Thread(target=reporter.watch, daemon=True).start()
    try:
        reporter.finish("result", work(reporter.note_progress))
    except BaseException as error:
        if not isinstance(error, PaclabError | OSError):
            error.add_note("".join(traceback.format_tb(error.__traceback__)))
        reporter.finish("error", error)


class _Reporter:
    def __init__(self, pipe: IO[bytes], name: str, timeout: float | None) -> None:
        self.pipe, self.name, self.timeout = pipe, name, timeout
        self.thread, self.share = threading.get_ident(), 0.0
        self.lock = threading.RLock()

    def note_progress(self, share: float) -> None:
        self.share = share

    def send(self, kind: str, content: Any) -> None:
        with self.lock:
            try:
                self.pipe.write(pickle.dumps((kind, content)))
                self.pipe.flush()
            except OSError:  # the parent is gone
                os._exit(1)

    def finish(self, kind: str, content: Any) -> None:
        if isinstance(content, CodeError):
            content.asked = sorted(guard.asked)
        self.send(kind, processes.pickled(content))
        while True:  # until the parent has read it, so that the end is not taken for a crash
            time.sleep(POLL_SECONDS)
            self.send("silence", None)

    def report(self) -> None:
        game, call = scored.playing.get(self.thread), guard.current_call(self.thread)
        place = None if game is None else (game.seed, game.index)
        status = _Status(self.share, guard.limits.import_seconds, game=place)
        if call:
            limit, importing = guard.limit_at(call.tick), call.tick is None
            status = _Status(self.share, limit, call.guard.role, call.guard.name, importing, place)
        self.send("status", tuple(status))

    def watch(self) -> None:
        last, seconds = None, dict[str, float]()
        while True:
            time.sleep(POLL_SECONDS)
            self.report()
            game, call = scored.playing.get(self.thread), guard.current_call(self.thread)
            error = guard.stuck_call()
            if game is not last:
                last, seconds = game, {}
            if game and not guard.anyone_compiles():
                role = call.guard.role if call else "bot"
                seconds[role] = seconds.get(role, 0.0) + POLL_SECONDS
            if (
                self.timeout is not None
                and sum(seconds.values()) > self.timeout + 2 * guard.POLL_SECONDS
            ):
                slowest = max(seconds, key=seconds.__getitem__)
                name = self.name if slowest == "bot" else "the ghost team"
                why = f"it took over {self.timeout:g} s for one game"
                error = error or CodeError(f"{name} failed", why, TIMED_OUT, slowest)
            if error:
                if game:
                    game.explain(error)
                self.finish("error", error)


class _Output(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, reporter: _Reporter) -> None:
        self.reporter = reporter

    def write(self, text: str) -> int:
        call, game = guard.current_call(), scored.playing.get(self.reporter.thread)
        who, tick = (call.guard.role, max(call.tick or 0, 0)) if call else ("paclab", 0)
        self.reporter.send("print", (who, game and game.index, tick, text))
        return len(text)

    def fileno(self) -> int:
        return 2
