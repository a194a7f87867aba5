"""`paclab.leaderboard`: every built-in agent on both games, against every team."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from paclab.agents.loading import built_in_names, load
from paclab.api.replays import RECORD, as_replay
from paclab.api.tas import DEFAULT_SECONDS, check_seconds, tas
from paclab.files import PathLike, write_json
from paclab.games.setup import GAMES, Setup
from paclab.runs.claims import claimed
from paclab.runs.evaluation import MAX_GAMES, run_evaluation
from paclab.runs.replay import Replay
from paclab.runs.results import Evaluation
from paclab.runs.statistics import Estimate, median_interval
from paclab.settings import whole_number
from paclab.studies.compare.isolation import Failure
from paclab.studies.compare.standings import Standings
from paclab.studies.measures import WHOLE, column, estimate
from paclab.studies.report import PAGE, Block, Column, Heading, Report, Table, Text
from paclab.view.progress import show_progress

SEARCHERS = ("mcts", "champion")
"""These think for so long that they play fewer games."""
STRANGE_MAZES = {"speedrun": "A", "mspacman": "speedrun"}
"""Each game on a maze of the other, which none of its agents trained on."""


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
        for standings in self.live:
            blocks += Heading(f"Live play: {standings.setup}", printed=True), _live_table(standings)
        return Report("paclab leaderboard", [*blocks, *self._assisted_blocks()])

    def as_dict(self) -> dict[str, Any]:
        return {
            "live": [result.as_dict() for standings in self.live for result in standings.ranked],
            "tool_assisted": {
                "seconds": self.tas_seconds,
                "ticks": [replay.result.ticks for replay in self.assisted],
            },
            "report": None if self.folder is None else str(self.folder / PAGE),
        }

    def _assisted_blocks(self) -> Iterator[Block]:
        yield Heading("Tool-assisted speedruns", printed=True)
        ticks = [replay.result.ticks for replay in self.assisted]
        median = Estimate(float(np.median(ticks)), median_interval(ticks))
        yield Table(
            "tool-assisted",
            ["Run", "Games", column("median_win_ticks"), column("best_win_ticks")],
            [
                [f"tas, {self.tas_seconds:g} s a game", len(ticks), median, min(ticks)],
                ["the shipped record", None, None, as_replay(RECORD).result.ticks],
            ],
            "These know each game's future, so they cannot be compared with live play.",
            printed=True,
        )

    def __repr__(self) -> str:
        page = "" if self.folder is None else f"\n\nReport: {self.folder / PAGE}"
        return f"{self.report()}{page}"


def leaderboard(
    *,
    games: int = 200,
    search_games: int = 20,
    tas_seconds: float = DEFAULT_SECONDS,
    seed: int = 0,
    jobs: int | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> Leaderboard:
    """Rank the built-in agents on both games, against every team, and on a strange maze.

    `mcts`, `champion` and `tas` play `search_games` games, the others `games`. With `out`, the
    page is written to that folder.
    """
    games = whole_number("games", games, 1, MAX_GAMES)
    search_games = whole_number("search_games", search_games, 1, MAX_GAMES)
    check_seconds(tas_seconds)
    setups, folder = list(_setups()), None if out is None else Path(out)
    with claimed(folder, overwrite), show_progress("Leaderboard", progress) as report:
        live, assisted, parts = [], [], len(setups) + 1
        for done, setup in enumerate(setups):
            results: dict[str, Evaluation | Failure] = {}
            for name in built_in_names():
                report(done / parts, f"{name}: {setup}".__str__)
                count = search_games if name in SEARCHERS else games
                results[name] = run_evaluation(
                    load(name, game=setup.game), setup, count, seed, jobs
                )
            live.append(Standings.of(setup, results))
        for index in range(search_games):
            report((len(setups) + index / search_games) / parts, "tas".__str__)
            assisted.append(tas(seconds=tas_seconds, seed=seed, index=index))
        board = Leaderboard(seed, live, assisted, tas_seconds, folder)
        if folder is not None:
            write_json(folder / "leaderboard.json", board.as_dict())
            board.report().write(folder)
    return board


def _setups() -> Iterator[Setup]:
    for game, rules in GAMES.items():
        for team in rules.teams:
            yield Setup.of(game, team)
        yield Setup.of(game, maze=STRANGE_MAZES[game])


def _live_table(standings: Standings) -> Table:
    setup = standings.setup
    figures = ["mean_score", "mean_level"]
    if setup.rules.can_be_won:
        figures = ["win_rate", "median_win_ticks", "mean_score"]
    rows = [
        [result.agent, result.games, *(estimate(result, f) for f in figures), _microseconds(result)]
        for result in standings.ranked
    ]
    columns: list[Column | str] = [
        "Agent",
        Column("Games", WHOLE),
        *map(column, figures),
        Column("CPU µs a tick", ",.2f"),
    ]
    name = f"{setup.game}-{setup.ghosts if setup.maze is None else 'strange-maze'}"
    return Table(name, columns, rows, printed=True)


def _microseconds(result: Evaluation) -> float | None:
    return 1e6 / result.ticks_per_cpu_second if result.ticks_per_cpu_second else None
