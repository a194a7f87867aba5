"""`paclab.leaderboard`: every built-in agent and the user's, on every game, against every team."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from paclab.agents.loading import AgentLike, built_in, built_in_names
from paclab.api.replays import RECORD, as_replay
from paclab.api.tas import DEFAULT_SECONDS, check_seconds, tas
from paclab.errors import BUILT_IN, PaclabError, pick
from paclab.files import PathLike, write_json
from paclab.games.dice import MAX_SEED
from paclab.games.setup import GAMES, Setup
from paclab.runs import interrupts
from paclab.runs.evaluation import MAX_GAMES
from paclab.runs.isolation import checked_timeout
from paclab.runs.measures import MEASURES, ranked_by
from paclab.runs.replay import Replay
from paclab.runs.statistics import Estimate, median_interval
from paclab.settings import whole_number
from paclab.studies.compare.contest import Contest, Outcomes
from paclab.studies.compare.entrants import ALL_TEAMS, Entrant, enter, named_teams, setups_against
from paclab.studies.compare.pairing import Conditions, Pairing
from paclab.studies.compare.report import failure_blocks, standings_table
from paclab.studies.compare.standings import Standings, standings_of
from paclab.studies.measures import column
from paclab.studies.report import PAGE, Block, Heading, Report, Table, Text, file_names
from paclab.threads import job_count
from paclab.view.progress import show_progress

SEARCHERS = ("mcts", "champion")
"""These think for so long that they play fewer games."""
TAS = "tas"
STRANGE_MAZE = "random:2027"
"""No shipped agent has trained on it."""
FILES_OF_VERSION_1 = (PAGE, "leaderboard.json", "tool-assisted.csv", *(f"{g}-*.csv" for g in GAMES))


@dataclass(frozen=True, repr=False)
class Leaderboard:
    seed: int
    live: list[Standings]
    assisted: list[Replay]
    """The fastest wins that `tas` found."""
    tas_seconds: float
    folder: Path | None

    def report(self) -> Report:
        method = (
            f"Each agent played the first games of seed {self.seed} with its default settings. In "
            f"brackets are 95% confidence intervals. CPU time includes the game's own."
        )
        blocks: list[Block] = [Text(method, printed=True)]
        names = file_names(map(_short_title, self.live))
        for standings in self.live:
            blocks += _live_blocks(standings, names[_short_title(standings)])
        return Report("paclab leaderboard", [*blocks, *self._assisted_blocks()])

    def as_dict(self) -> dict[str, Any]:
        return {
            "live": [row for standings in self.live for row in standings.rows],
            "tool_assisted": {
                "seconds": self.tas_seconds,
                "ticks": [replay.result.ticks for replay in self.assisted],
            },
            "report": None if self.folder is None else str(self.folder / PAGE),
        }

    def write_files(self, folder: Path, complete: bool) -> None:
        write_json(folder / "leaderboard.json", self.as_dict())
        self.report().write_files(folder)

    def _assisted_blocks(self) -> Iterator[Block]:
        if not self.assisted:
            return
        yield Heading("Tool-assisted speedruns", printed=True)
        ticks = [replay.result.ticks for replay in self.assisted]
        median = Estimate(float(np.median(ticks)), median_interval(ticks))
        yield Table(
            "tool-assisted",
            ["Run", "Games", column("median_win_ticks"), column("best_win_ticks")],
            [
                [f"tas, {self.tas_seconds:g} s a game", len(ticks), median, min(ticks)],
                ["the shipped record", None, None, as_replay(BUILT_IN + RECORD).result.ticks],
            ],
            "These know each game's future, so they cannot be compared with live play.",
            printed=True,
        )

    def __repr__(self) -> str:
        page = "" if self.folder is None else f"\n\nReport: {self.folder / PAGE}"
        return f"{self.report()}{page}"


def leaderboard(
    *agents: AgentLike,
    game: str | Sequence[str] | None = None,
    ghosts: Any = None,
    without: str | Sequence[str] = (),
    games: int = 200,
    search_games: int = 3,
    tas_seconds: float = DEFAULT_SECONDS,
    timeout: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> Leaderboard:
    """Rank the built-in agents and your `agents` on every game, against every team.

    `game` and `ghosts` choose some games, and some teams or your own. Unless teams are chosen, all
    also play a strange maze, and `tas` runs. `without` leaves out built-in agents, or "tas". Where
    either side searches, `search_games` are played in place of `games`. The rest is as for
    `compare`.
    """
    games = whole_number("games", games, 1, MAX_GAMES)
    search_games = whole_number("search_games", search_games, 1, MAX_GAMES)
    conditions = Conditions(whole_number("seed", seed, 0, MAX_SEED), checked_timeout(timeout))
    check_seconds(tas_seconds)
    chosen = list(dict.fromkeys(map(Setup.of, _listed(game) or GAMES)))
    left_out = {pick("built-in agent", name, [*built_in_names(), TAS]) for name in _listed(without)}
    teams, folder = named_teams(ghosts), None if out is None else Path(out)
    own = enter(agents, None)
    pairings = [
        Pairing(entrant, team, setup, search_games if _searches(entrant, setup) else games)
        for team, setup in _setups(chosen, teams)
        for entrant in _entrants(setup, own)
        if entrant.name not in left_out
    ]
    if not pairings:
        raise PaclabError("that leaves no agent to rank")
    assisted: list[Replay] = []

    def run_tas() -> None:
        if teams or TAS in left_out or Setup.of() not in chosen:
            return
        interrupts.unhurried.clear()
        with show_progress("tas", progress) as report:
            for index in range(search_games):
                report(index / search_games)
                found = tas(seconds=tas_seconds, seed=seed, index=index)
                if interrupts.unhurried.is_set():  # Ctrl-C has cut that search short
                    raise KeyboardInterrupt
                assisted.append(found)

    def summed_up(outcomes: Outcomes) -> Leaderboard:
        return Leaderboard(seed, standings_of(outcomes), assisted, tas_seconds, folder)

    where = job_count(jobs), folder, overwrite, progress, FILES_OF_VERSION_1
    return Contest(pairings, conditions, summed_up, *where).play("Leaderboard", run_tas)


def _listed(names: str | Sequence[str] | None) -> list[str]:
    texts = [names] if isinstance(names, str) else names or ()
    return [name for text in texts for name in str(text).split(",")]


def _setups(games: Sequence[Setup], teams: Sequence[Any]) -> Iterator[tuple[str, Setup]]:
    """Each with its team's name. A team plays in those games that can have it."""
    for usual in games if not teams else ():
        yield from setups_against(usual, [(None, ALL_TEAMS)]).items()
        if usual.rules.takes_other_mazes:
            yield usual.ghosts, usual.but(maze=STRANGE_MAZE)
    for team in teams:
        found: list[tuple[str, Setup]] = []
        refusals = []
        for usual in games:
            try:
                found += setups_against(usual, [team]).items()
            except PaclabError as error:
                refusals.append(error)
        if not found:
            raise refusals[0]
        yield from found


def _entrants(setup: Setup, own: Sequence[Entrant]) -> Iterator[Entrant]:
    names = built_in_names()
    for name in names:
        with suppress(PaclabError):  # not every agent is shipped for every game
            yield Entrant(name, BUILT_IN + name, built_in(name, setup.game))
    for entrant in own:
        yield entrant._replace(name=entrant.name + " (yours)" * (entrant.name in names))


def _searches(entrant: Entrant, setup: Setup) -> bool:
    return setup.team.searches or (entrant.agent is not None and entrant.agent.kind in SEARCHERS)


def _short_title(standings: Standings) -> str:
    setup = standings.setup
    return f"{setup.game}-{standings.team if setup.maze is None else 'strange-maze'}"


def _live_blocks(standings: Standings, name: str) -> Iterator[Block]:
    rules = standings.setup.rules
    levels = ["mean_level"] * MEASURES["mean_level"].applies(rules)
    figures = ["games", *ranked_by(rules), *levels, "cpu_microseconds_a_tick"]
    yield Heading(f"Live play: {standings.title}", printed=True)
    yield standings_table(name, standings, figures)
    yield from failure_blocks(*standings.failures.values())
