"""One bot's games against one team, for a contest in which users' faults are results too."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from paclab.agents.loading import AgentLike, load
from paclab.agents.own import guard
from paclab.agents.own.guard import CRASHED, DOES_NOT_IMPORT, FORBIDDEN, CodeError
from paclab.errors import PaclabError
from paclab.games.setup import Setup
from paclab.runs.evaluation import OnProgress, must_be_timed, run_evaluation
from paclab.runs.isolation import Print, isolated
from paclab.runs.replay import Replay
from paclab.runs.results import Evaluation
from paclab.runs.scored import best_and_worst
from paclab.runs.sides import team_keys

MAX_PRINTED = 50_000
"""Characters that are kept for each side: half from the start, and half from the end."""


class Job(NamedTuple):
    name: str
    agent: AgentLike
    setup: Setup
    games: int
    seed: int
    jobs: int = 1
    timeout: float | None = None
    """Seconds for an import and for each game."""
    forbid_built_in: bool = False
    """Whether it is a failure if the bot asks a built-in agent for a move."""
    keep_games: bool = True
    """Whether the best and the worst game are wanted as replays."""


class Failure(NamedTuple):
    """Why there are no results."""

    status: str
    """One of "does not import", "crashed", "timed out" and "forbidden"."""
    message: str
    """A line that says what happened; a traceback may follow it."""
    culprit: str = "bot"
    """Or "team"."""

    @property
    def verdict(self) -> str:
        return "team " * (self.culprit == "team") + self.status


class Outcome(NamedTuple):
    result: Evaluation | Failure
    replays: dict[str, Replay]
    """Of the "best" and the "worst" game, or of the one that "crashed"."""
    prints: list[Print]
    asked: list[str]
    """The built-in agents that the bot asked for moves."""


def play_contestant(job: Job, on_progress: OnProgress = lambda share: None) -> Outcome:
    """Play in a process of its own. `on_progress` may raise."""
    prints = _Prints()
    options: dict[str, Any] = {"name": job.name, "timeout": job.timeout, "on_print": prints.add}
    try:
        outcome = isolated(partial(_play, job), on_progress, **options)
    except CodeError as error:
        culprit = "team" if error.culprit == "team" else "bot"
        replays = {} if error.replay is None else {"crashed": error.replay}
        outcome = Outcome(Failure(error.status, str(error), culprit), replays, [], error.asked)
    if isinstance(outcome.result, Evaluation):
        outcome = outcome._replace(result=replace(outcome.result, setup=job.setup))
    return outcome._replace(prints=prints.kept())


def _play(job: Job, on_progress: OnProgress) -> Outcome:
    guard.limits.forbid_built_in = job.forbid_built_in
    status, culprit = DOES_NOT_IMPORT, "team"
    try:
        team_keys(job.setup)  # runs a user's file
        culprit = "bot"
        game = job.setup.game if isinstance(job.setup, Setup) else None
        agent = load(job.agent, game=game)
        agent.name, status = job.name, CRASHED
        timed = must_be_timed(agent, job.timeout)
        games = job.setup, job.games, job.seed, job.jobs
        played = run_evaluation(agent, *games, one_by_one=timed, on_progress=on_progress)
    except CodeError:
        raise
    except (PaclabError, OSError) as error:
        return Outcome(Failure(status, str(error), culprit), {}, [], sorted(guard.asked))
    if job.forbid_built_in and guard.asked:  # and it caught the error
        why = f"it asked {min(guard.asked)} for a move"
        raise CodeError(f"{job.name} failed", why, FORBIDDEN)
    replays = best_and_worst(agent, played) if job.keep_games else {}
    return Outcome(played, replays, [], sorted(guard.asked))


class _Prints:
    def __init__(self) -> None:
        self._first: list[Print] = []
        self._last: dict[str, list[Print]] = {}
        self._sizes: dict[str, int] = {}

    def add(self, printed: Print) -> None:
        if printed.who == "paclab":
            return
        printed = printed._replace(who="team" if printed.who == "team" else "bot")
        size = self._sizes[printed.who] = self._sizes.get(printed.who, 0) + len(printed.text)
        kept = self._first if size <= MAX_PRINTED // 2 else self._last.setdefault(printed.who, [])
        if kept and kept[-1][:-1] == printed[:-1]:  # `print` writes each of its parts alone
            printed = printed._replace(text=kept.pop().text + printed.text)
        kept.append(printed._replace(text=printed.text[-(MAX_PRINTED // 2) :]))
        if kept is not self._first and len(kept) > MAX_PRINTED:
            del kept[: MAX_PRINTED // 2]

    def kept(self) -> list[Print]:
        prints = list(self._first)
        for who, last in self._last.items():
            room, start = MAX_PRINTED // 2, len(last)
            while start and len(last[start - 1].text) <= room:
                start -= 1
                room -= len(last[start].text)
            shown = sum(len(each.text) for each in (*prints, *last[start:]) if each.who == who)
            if left_out := self._sizes[who] - shown:
                prints.append(last[start]._replace(text=f"[{left_out:,} characters left out]\n"))
            prints += last[start:]
        return prints
