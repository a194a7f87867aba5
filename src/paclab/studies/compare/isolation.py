"""A user's bot in a process of its own, so that its crash or hang stops nothing else.

This is no sandbox: the bot can do whatever its user can. The job goes to the child as a pickle, and
its news comes back as lines of JSON.
"""

import json
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, NamedTuple

import numpy as np
from numba.core import event

from paclab.agents.loading import AgentLike, load
from paclab.agents.own.bots import wrap
from paclab.agents.play import RESULT
from paclab.errors import PaclabError
from paclab.games.setup import Setup
from paclab.runs.evaluation import OnProgress, run_evaluation
from paclab.runs.match import Match
from paclab.runs.results import Evaluation

POLL_SECONDS = 0.05
CHILD = """
import json, sys
sys.path[:] = json.loads(sys.argv.pop())
from paclab.studies.compare.isolation import serve
serve()
"""


class Failure(NamedTuple):
    """Why a bot has no results."""

    status: str
    """One of "does not import", "crashed" and "timed out"."""
    message: str
    """A line that says what happened; a traceback may follow it."""


class Job(NamedTuple):
    name: str
    bot: AgentLike
    setup: Setup
    games: int
    seed: int


def play_isolated(job: Job, timeout: float | None, on_progress: OnProgress) -> Evaluation | Failure:
    """`timeout` is in seconds, for the import and for each game. `on_progress` may raise."""
    from joblib import wrap_non_picklable_objects

    try:
        request = pickle.dumps(wrap_non_picklable_objects(job, keep_wrapper=False))
    except Exception as error:
        return Failure("does not import", f"{job.name} cannot go to another process: {error}")
    program = [sys.executable, "-P", "-c", CHILD, json.dumps(list(map(str, sys.path)))]
    child = subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert child.stdin is not None and child.stdout is not None
    try:
        news: queue.SimpleQueue[list[Any]] = queue.SimpleQueue()
        threading.Thread(target=_listen, args=(child.stdout, news), daemon=True).start()
        with suppress(BrokenPipeError):
            child.stdin.write(request)
            child.stdin.flush()
        return _follow(job, child, news, timeout, on_progress)
    finally:
        child.kill()
        child.wait()
        with suppress(BrokenPipeError):
            child.stdin.close()


def _listen(pipe: IO[bytes], news: "queue.SimpleQueue[list[Any]]") -> None:
    with pipe, suppress(json.JSONDecodeError):
        for line in pipe:
            news.put(json.loads(line))


def _follow(
    job: Job,
    child: "subprocess.Popen[bytes]",
    news: "queue.SimpleQueue[list[Any]]",
    timeout: float | None,
    on_progress: OnProgress,
) -> Evaluation | Failure:
    share: float | None = None  # until the bot is imported
    spent, paused, before = 0.0, True, time.monotonic()
    while True:
        status = child.poll()
        try:
            kind, *content = news.get(timeout=POLL_SECONDS)
        except queue.Empty:
            kind, content = "nothing", []
        now = time.monotonic()
        spent, before = spent + (0 if paused else now - before), now
        if kind == "results":
            rows, settings, seconds = content
            results = np.array(list(map(tuple, rows)), RESULT)
            return Evaluation(job.name, settings, job.setup, job.seed, results, seconds)
        if kind == "failure":
            return Failure(*content)
        if kind == "paused":
            paused = content[0]
        elif kind == "played":
            share, spent = content[0], 0.0
        on_progress(share or 0)
        if kind == "nothing" and status is not None:
            how = f"by signal {-status}" if status < 0 else f"with exit status {status}"
            return Failure("crashed", f"{job.name} ended {how} {_when(job, share)}")
        if timeout is not None and spent > timeout:
            return Failure("timed out", f"{job.name} took over {timeout:g} s {_when(job, share)}")


def _when(job: Job, share: float | None) -> str:
    if share is None:
        return "while it was imported"
    return f"in a game (--seed {job.seed} --index {min(round(share * job.games), job.games - 1)})"


def serve() -> None:
    """The child's side."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it too, and ends this process
    # The bot gets an empty standard input, and standard error for its output.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def send(*news: Any) -> None:
        replies.write(json.dumps(news) + "\n")
        replies.flush()

    job = pickle.load(requests)
    threading.Thread(target=_end_with_parent, args=(requests.fileno(),), daemon=True).start()
    # What paclab needs for any bot is made ready before the bot's clock starts.
    Match(wrap(lambda view: 0), job.setup).step()
    event.register("numba:compiler_lock", _PauseForCompiler(send))
    send("paused", False)
    status = "does not import"
    try:
        agent = load(job.bot, game=job.setup.game)
        agent.name, status = job.name, "crashed"
        send("played", 0)
        played = run_evaluation(
            agent, job.setup, job.games, job.seed, 1, on_progress=lambda x: send("played", x)
        )
        send("results", played.results.tolist(), played.settings, played.cpu_seconds)
    except (PaclabError, OSError) as error:
        send("failure", status, str(error))
    threading.Event().wait()  # for the parent, so that the last news cannot be taken for a crash


def _end_with_parent(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(1)


class _PauseForCompiler(event.Listener):
    """Time that goes into compiling paclab is not the bot's."""

    def __init__(self, send: Callable[..., None]) -> None:
        self.send, self.depth = send, 0

    def on_start(self, started: Any) -> None:
        self.depth += 1
        if self.depth == 1:
            self.send("paused", True)

    def on_end(self, ended: Any) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.send("paused", False)
