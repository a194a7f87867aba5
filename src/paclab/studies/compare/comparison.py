"""`paclab.compare`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from paclab.agents.loading import AgentLike
from paclab.errors import PaclabError, pick, unknown
from paclab.files import PathLike, write_csv, write_json, write_text
from paclab.games.dice import MAX_SEED
from paclab.runs.evaluation import MAX_GAMES
from paclab.runs.isolation import checked_timeout
from paclab.runs.results import GAME_COLUMNS, Evaluation, game_rows
from paclab.settings import whole_number
from paclab.studies.compare.contest import Contest, Outcomes
from paclab.studies.compare.entrants import enter, shared_setups
from paclab.studies.compare.handouts import FOLDER, handout, handout_paths
from paclab.studies.compare.pairing import Conditions, Pairing
from paclab.studies.compare.report import compare_blocks
from paclab.studies.compare.standings import Difference, Standings, standings_of
from paclab.studies.compare.tournament import Tournament
from paclab.studies.report import PAGE, Block, Heading, Links, Report, Text
from paclab.threads import job_count
from paclab.version import __version__

FILES_OF_VERSION_1 = (
    *(PAGE, "comparison.json", "games.csv", "distributions*.png"),
    *(f"{table}*.csv" for table in ("standings", "differences", "quartiles")),
)


@dataclass(frozen=True, repr=False)
class Comparison:
    """Agents' results in the same games. `comparison["name"]` is one agent's `Evaluation`."""

    games: int
    seed: int
    standings: list[Standings]
    """One for each ghost team."""
    folder: Path | None = None
    has_handouts: bool = False

    def against(self, ghosts: str | None = None) -> Standings:
        """The standings against a team; by default, the first."""
        by_team = {each.team: each for each in self.standings}
        if ghosts is None or ghosts in by_team:
            return by_team.get(ghosts or "", self.standings[0])
        return by_team[pick("ghost team", ghosts, by_team)]

    @property
    def tournament(self) -> Tournament:
        """Its `bots` and its `teams` are both sides, each ranked over all its games."""
        return Tournament(self.standings)

    def evaluation(self, agent: str, ghosts: str | None = None) -> Evaluation:
        standings = self.against(ghosts)
        if agent in standings.failures:
            failure = standings.failures[agent]
            raise PaclabError(failure.message or f"{agent} was {failure.status}")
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
        return Report("Comparison", self._blocks(plots))

    def write_files(self, folder: Path, complete: bool) -> None:
        write_json(folder / "comparison.json", self.as_dict())
        games = (
            (result.agent, standings.team, *row)
            for standings in self.standings
            for result in standings.ranked
            for row in game_rows(result)
        )
        write_csv(folder / "games.csv", ("agent", "ghosts", *GAME_COLUMNS), games)
        blocks = self._blocks(plots=complete)
        if self.has_handouts and complete:
            paths = handout_paths(self.standings)
            for (side, name), path in paths.items():
                write_text(folder / path, handout(side, name, self.standings, self._method).html())
            links = {f"{name} ({side})": path for (side, name), path in paths.items()}
            blocks += Heading("Hand-outs"), Links(links)
        Report("Comparison", blocks).write_files(folder)

    def as_dict(self) -> dict[str, Any]:
        return {
            "games": self.games,
            "seed": self.seed,
            "rows": self.rows,
            "differences": [
                {"ghosts": standings.team, **difference.as_dict()}
                for standings in self.standings
                for difference in standings.differences()
            ],
            "tournament": self.tournament.as_dict() if len(self.standings) > 1 else None,
            "report": None if self.folder is None else str(self.folder / PAGE),
            "paclab_version": __version__,
        }

    @property
    def _method(self) -> str:
        return (
            f"Every agent played the same games: the first {self.games:,} of seed {self.seed}. In "
            f"brackets are 95% confidence intervals."
        )

    def _blocks(self, plots: bool) -> list[Block]:
        return [Text(self._method, printed=True), *compare_blocks(self.standings, plots)]

    def __repr__(self) -> str:
        page = "" if self.folder is None else f"\n\nReport: {self.folder / PAGE}"
        if self.folder is not None and (self.folder / FOLDER).is_dir():
            page += f"\nHand-outs: {self.folder / FOLDER}" * self.has_handouts
        return f"{self.report(plots=False)}{page}"


def compare(
    *agents: AgentLike,
    games: int = 100,
    seed: int = 0,
    game: str | None = None,
    ghosts: Any = None,
    maze: PathLike | None = None,
    rules: Mapping[str, Any] | None = None,
    env: Any = None,
    timeout: float | None = None,
    forbid_built_in: bool = False,
    jobs: int | None = None,
    out: PathLike | None = None,
    save: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> Comparison:
    """Let several agents play the same games, and rank them.

    Each agent is anything that `load` takes; a list of them, or a dictionary by name, will do too.
    `ghosts` is a team, "all", or several in a list or a dictionary: then both sides are ranked.

    A bot or team in Python that fails, or takes over `timeout` seconds for a game, gets a row that
    says so. So does, with `forbid_built_in`, a bot that asks a built-in agent for its moves.

    With `out`, a report is written to that folder, and with `save` a page for each bot as well.
    After Ctrl-C, the `KeyboardInterrupt` has what was finished as its `result`.
    """
    games, seed = (
        whole_number("games", games, 1, MAX_GAMES),
        whole_number("seed", seed, 0, MAX_SEED),
    )
    if save and out is None:
        raise PaclabError("--save writes a page for each bot: name a folder for them with --out")
    entrants = enter(agents, game)
    if not entrants:
        raise PaclabError("give at least one agent to compare")
    setups = shared_setups(entrants, ghosts, game=game, maze=maze, rules=rules, env=env)
    pairings = [Pairing(each, *match, games) for each in entrants for match in setups.items()]
    folder = None if out is None else Path(out)

    def summed_up(outcomes: Outcomes) -> Comparison:
        return Comparison(games, seed, standings_of(outcomes), folder, bool(save))

    conditions = Conditions(seed, checked_timeout(timeout), bool(forbid_built_in), bool(save))
    where = job_count(jobs), folder, overwrite, progress, FILES_OF_VERSION_1
    return Contest(pairings, conditions, summed_up, *where).play("Comparing")
