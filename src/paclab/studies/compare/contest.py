"""Playing each agent against each team, so that nothing that has finished is ever lost."""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from paclab.agents.loading import load
from paclab.errors import PaclabError
from paclab.games.environment import EnvSetup
from paclab.outputs import output_folder
from paclab.runs import interrupts
from paclab.runs.contestant import Failure, Job, Outcome, play_contestant
from paclab.runs.evaluation import run_evaluation
from paclab.runs.measures import ranked_by
from paclab.runs.results import Evaluation
from paclab.runs.scored import best_and_worst
from paclab.studies.compare.finished import Finished
from paclab.studies.compare.pairing import Conditions, Pairing
from paclab.studies.measures import column
from paclab.studies.report import in_words
from paclab.studies.trials.task import Stopped
from paclab.threads import run_all
from paclab.view.progress import show_progress

QUIET_SECONDS = 2.0
"""A contest that lasts longer tells each result as it comes, and writes its tables so far."""
REST_FACTOR = 10
"""Between two such writings lies so many times as long as the first took."""
STOPPED = Outcome(Failure("stopped", "", "bot"), {}, [], [])

Outcomes = dict[Pairing, Outcome]


class Results(Protocol):
    def write_files(self, folder: Path, complete: bool) -> None:
        """Without `complete`, only what is quick to write."""


Result = TypeVar("Result", bound=Results)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C in a contest. `result` has all that had finished, and the rest as "stopped"."""

    def __init__(self, advice: str, result: Results) -> None:
        super().__init__(advice)
        self.result = result
        self.add_note(str(result))


@dataclass
class Contest(Generic[Result]):
    pairings: Sequence[Pairing]
    conditions: Conditions
    summed_up: Callable[[Outcomes], Result]
    jobs: int
    folder: Path | None
    overwrite: bool
    progress: bool
    earlier_files: Iterable[str]
    """Patterns of what paclab 0.1 wrote in such a folder."""
    outcomes: Outcomes = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self._finished = Finished(self.folder, self.conditions)
        self._shares: dict[Pairing, float] = {}
        self._untold: list[Pairing] = []
        self._stop = threading.Event()
        self._written = 0
        self._quiet_until = self._writing_due = time.monotonic() + QUIET_SECONDS

    def play(self, title: str, then: Callable[[], None] = lambda: None) -> Result:
        """`then` is more work that belongs to the results."""
        with self._finished.opened(self.pairings, self.overwrite), self._interruptible():
            self.outcomes |= self._finished.found()
            with show_progress(title, self.progress) as self._report:
                self._play([each for each in self.pairings if each not in self.outcomes])
            then()
            result = self._publish(complete=True)
            self._finished.discard()
        return result

    def _play(self, pairings: Sequence[Pairing]) -> None:
        for pairing in pairings:
            if not pairing.has_code:
                self._keep(pairing, self._play_here(pairing))
        apart = [pairing for pairing in pairings if pairing.has_code]
        jobs = max(1, self.jobs // max(len(apart), 1))

        def play(pairing: Pairing) -> None:
            self._keep(pairing, self._play_apart(pairing, jobs))

        run_all(play, apart, self.jobs, on_wait=self._show, stop=self._stop)

    def _play_here(self, pairing: Pairing) -> Outcome:
        def note(share: float) -> None:
            self._shares[pairing] = share
            self._show()

        setup, seed = pairing.setup, self.conditions.seed
        try:
            # It is opened again, as it may name a shipped agent, of which each game has its own.
            game = None if isinstance(setup, EnvSetup) else setup.game
            agent = load(pairing.entrant.source, game=game)
            played = run_evaluation(agent, setup, pairing.games, seed, self.jobs, on_progress=note)
        except PaclabError as error:
            return Outcome(Failure("cannot play", str(error), "bot"), {}, [], [])
        replays = best_and_worst(agent, played) if self.conditions.keep_games else {}
        return Outcome(played, replays, [], [])

    def _play_apart(self, pairing: Pairing, jobs: int) -> Outcome:
        def note(share: float) -> None:
            if self._stop.is_set():
                raise Stopped
            self._shares[pairing] = share

        note(0)
        entrant, conditions = pairing.entrant, self.conditions
        job = Job(
            *(entrant.name, entrant.source, pairing.setup, pairing.games, conditions.seed),
            jobs=jobs,
            timeout=conditions.timeout,
            keep_games=conditions.keep_games,
            forbid_built_in=conditions.forbid_built_in and entrant.has_code,
        )
        outcome = play_contestant(job, note)
        return outcome if entrant.has_code else outcome._replace(asked=[])

    def _keep(self, pairing: Pairing, outcome: Outcome) -> None:
        if isinstance(outcome.result, Evaluation):
            named = replace(
                outcome.result,
                agent=pairing.entrant.name,
                setup=pairing.setup,
                actions=[],
                ghost_moves=[],
            )
            outcome = outcome._replace(result=named)
        self.outcomes[pairing] = outcome
        self._finished.add(pairing, outcome)
        self._shares.pop(pairing, None)
        self._untold.append(pairing)

    def _show(self) -> None:
        shares = self._shares.copy()
        done = (len(self.outcomes) + sum(shares.values())) / len(self.pairings)
        self._report(done, lambda: ", ".join(pairing.entrant.name for pairing in shares))
        now = time.monotonic()
        while self.progress and self._untold and now > self._quiet_until:
            pairing = self._untold.pop(0)
            print(_news(pairing, self.outcomes[pairing]), file=sys.stderr, flush=True)
        if self.folder and self._written < len(self.outcomes) and now > self._writing_due:
            self._written = len(self.outcomes)
            self._publish(complete=False)
            self._writing_due = now + REST_FACTOR * (time.monotonic() - now)

    def _publish(self, complete: bool) -> Result:
        result = self.summed_up({each: self.outcomes.get(each, STOPPED) for each in self.pairings})
        if self.folder is not None:
            with output_folder(self.folder, self.overwrite, self.earlier_files) as draft:
                result.write_files(draft, complete)
        return result

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            if not self.outcomes:
                raise
            interrupts.unhurried.set()
            advice = f"{len(self.outcomes):,} of {len(self.pairings):,} results are complete."
            if self.folder is not None:
                advice += f" They are in {self.folder}, and the same command goes on."
            raise Interrupted(advice, self._publish(complete=False)) from None


def _news(pairing: Pairing, outcome: Outcome) -> str:
    result = outcome.result
    if isinstance(result, Failure):
        return f"{pairing}: {result.verdict}"
    estimates = {name: result.estimate(name) for name in ranked_by(pairing.setup.rules)}
    figures = (f"{name} {in_words(it, column(name).style)}" for name, it in estimates.items() if it)
    return f"{pairing}: {', '.join(figures)}"
