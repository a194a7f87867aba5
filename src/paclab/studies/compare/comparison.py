"""`paclab.compare`."""

import itertools
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import Any

from paclab.agents.loading import AgentLike, load
from paclab.errors import PaclabError, pick, unknown
from paclab.files import PathLike, write_csv, write_json
from paclab.games.dice import MAX_SEED
from paclab.games.setup import Setup
from paclab.runs.claims import claimed
from paclab.runs.evaluation import MAX_GAMES, REPORT_SECONDS, job_count, run_evaluation
from paclab.runs.results import GAME_COLUMNS, Evaluation, game_rows
from paclab.settings import whole_number
from paclab.studies.compare.entrants import Entrant, enter, shared_setups
from paclab.studies.compare.isolation import Failure, Job, play_isolated
from paclab.studies.compare.report import compare_report
from paclab.studies.compare.standings import Difference, Standings
from paclab.studies.report import PAGE, Report
from paclab.studies.trials.trial import Stopped
from paclab.version import __version__
from paclab.view.progress import Reporter, show_progress


@dataclass(frozen=True, repr=False)
class Comparison:
    """Agents' results in the same games. `comparison["name"]` is one agent's `Evaluation`."""

    games: int
    seed: int
    standings: list[Standings]
    """One for each ghost team."""
    folder: Path | None = None

    def against(self, ghosts: str | None = None) -> Standings:
        """The standings against a team; by default, the first."""
        by_team = {each.setup.ghosts: each for each in self.standings}
        return self.standings[0] if ghosts is None else by_team[pick("ghost team", ghosts, by_team)]

    def evaluation(self, agent: str, ghosts: str | None = None) -> Evaluation:
        standings = self.against(ghosts)
        if agent in standings.failures:
            raise PaclabError(standings.failures[agent].message)
        by_name = {result.agent: result for result in standings.ranked}
        if agent not in by_name:
            raise unknown("agent", agent, by_name)
        return by_name[agent]

    def __getitem__(self, agent: str) -> Evaluation:
        return self.evaluation(agent)

    def difference(self, agent: str, other: str, ghosts: str | None = None) -> Difference:
        return Difference.between(self.evaluation(agent, ghosts), self.evaluation(other, ghosts))

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One for each ghost team and agent, best first."""
        return [row for standings in self.standings for row in standings.rows]

    def report(self, plots: bool = True) -> Report:
        return compare_report(self.standings, self.games, self.seed, plots)

    def as_dict(self) -> dict[str, Any]:
        return {
            "games": self.games,
            "seed": self.seed,
            "rows": self.rows,
            "differences": [
                {"ghosts": standings.setup.ghosts, **difference.as_dict()}
                for standings in self.standings
                for difference in standings.differences()
            ],
            "report": None if self.folder is None else str(self.folder / PAGE),
            "paclab_version": __version__,
        }

    def __repr__(self) -> str:
        page = "" if self.folder is None else f"\n\nReport: {self.folder / PAGE}"
        return f"{self.report(plots=False)}{page}"


def compare(
    *agents: AgentLike,
    games: int = 100,
    seed: int = 0,
    game: str | None = None,
    ghosts: str | Sequence[str] | None = None,
    maze: PathLike | None = None,
    rules: Mapping[str, Any] | None = None,
    timeout: float | None = None,
    jobs: int | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> Comparison:
    """Let several agents play the same games, and rank them.

    Each agent is anything that `load` takes; a list of them, or a dictionary by name, will do too.
    `ghosts` is a team, several, or "all". A bot in Python may take `timeout` seconds to import, and
    for each game. One that takes longer or fails gets a row that says so. With `out`, a report is
    written to that folder.
    """
    games, seed = (
        whole_number("games", games, 1, MAX_GAMES),
        whole_number("seed", seed, 0, MAX_SEED),
    )
    if timeout is not None and not (isinstance(timeout, Real) and timeout > 0):
        raise PaclabError(f"the timeout must be a number of seconds above 0, not {timeout!r}")
    entrants = enter(agents, game)
    setups = shared_setups(entrants, ghosts, game=game, maze=maze, rules=rules)
    folder, jobs = None if out is None else Path(out), job_count(jobs)
    with claimed(folder, overwrite):
        with show_progress("Comparing", progress) as report:
            standings = _Contest(entrants, setups, games, seed, timeout, jobs, report).play()
        comparison = Comparison(games, seed, standings, folder)
        if folder is not None:
            _write(comparison, folder)
    return comparison


class _Contest:
    def __init__(
        self,
        entrants: Sequence[Entrant],
        setups: Sequence[Setup],
        games: int,
        seed: int,
        timeout: float | None,
        jobs: int,
        report: Reporter,
    ) -> None:
        self.entrants, self.setups, self.games, self.seed = entrants, setups, games, seed
        self.timeout, self.jobs, self.report = timeout, jobs, report
        self.shares: dict[tuple[str, Setup], float] = {}
        self.stopping = threading.Event()

    def play(self) -> list[Standings]:
        results, isolated = {}, []
        for entrant, setup in itertools.product(self.entrants, self.setups):
            if entrant.agent is None or (self.timeout is not None and not entrant.is_compiled):
                isolated.append((entrant, setup))
            else:
                results[entrant.name, setup] = self._here(entrant, setup)
        with ThreadPoolExecutor(self.jobs) as pool:
            try:
                futures = {(e.name, s): pool.submit(self._isolated, e, s) for e, s in isolated}
                while wait(futures.values(), REPORT_SECONDS).not_done:
                    self._show()
            finally:
                self.stopping.set()
        results |= {match: future.result() for match, future in futures.items()}
        names = [entrant.name for entrant in self.entrants]
        return [Standings.of(s, {name: results[name, s] for name in names}) for s in self.setups]

    def _here(self, entrant: Entrant, setup: Setup) -> Evaluation | Failure:
        def note(share: float) -> None:
            self.shares[entrant.name, setup] = share
            self._show()

        # A file is opened again, as it may name a shipped agent, of which each game has its own.
        agent = load(entrant.source, game=setup.game)
        try:
            played = run_evaluation(
                agent, setup, self.games, self.seed, self.jobs, on_progress=note
            )
        except PaclabError as error:
            return Failure("crashed", str(error))
        finally:
            self.shares[entrant.name, setup] = 1
        return replace(played, agent=entrant.name, actions=[])

    def _isolated(self, entrant: Entrant, setup: Setup) -> Evaluation | Failure:
        def note(share: float) -> None:
            if self.stopping.is_set():
                raise Stopped
            self.shares[entrant.name, setup] = share

        note(0)
        job = Job(entrant.name, entrant.source, setup, self.games, self.seed)
        result = play_isolated(job, self.timeout, note)
        note(1)
        return result

    def _show(self) -> None:
        shares = self.shares.copy()
        done = sum(shares.values()) / (len(self.entrants) * len(self.setups))
        self.report(done, lambda: ", ".join(name for (name, _), x in shares.items() if x < 1))


def _write(comparison: Comparison, folder: Path) -> None:
    write_json(folder / "comparison.json", comparison.as_dict())
    games = (
        (result.agent, result.setup.ghosts, *row)
        for standings in comparison.standings
        for result in standings.ranked
        for row in game_rows(result)
    )
    write_csv(folder / "games.csv", ("agent", "ghosts", *GAME_COLUMNS), games)
    comparison.report().write(folder)
