"""Bots against several ghost teams: both sides ranked by all their games together."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from paclab.runs.contestant import Failure
from paclab.runs.measures import MEASURES, Standing, opposed, ranked_by
from paclab.runs.results import Evaluation
from paclab.runs.statistics import Estimate, share_interval
from paclab.studies.compare.standings import Standings, ranks


class Place(NamedTuple):
    """A bot's or a team's place on its side."""

    name: str
    rank: int | None
    status: str
    figures: dict[str, Estimate | None]
    """Pac-Man's, over its games against all ranked opponents."""

    def as_dict(self) -> dict[str, Any]:
        fields = self._asdict()
        return fields | Estimate.spread_out(fields.pop("figures"))


@dataclass(frozen=True)
class Tournament:
    """Whoever fails in any game has no rank, and its games count for nobody.

    So all bots are ranked against the same teams, and all teams against the same bots.
    """

    standings: Sequence[Standings]

    def result(self, bot: str, team: str) -> Evaluation | Failure:
        return self._by_team[team].outcomes[bot].result

    @cached_property
    def bots(self) -> list[Place]:
        """Best first."""
        games = {
            bot: [self.result(bot, t) for t in self._sound("team")] for bot in self._sound("bot")
        }
        return self._places(games, self._faults("bot"), lambda standing: standing)

    @cached_property
    def teams(self) -> list[Place]:
        """Best first, which is where Pac-Man does worst."""
        games = {
            t: [self.result(bot, t) for bot in self._sound("bot")] for t in self._sound("team")
        }
        return self._places(games, self._faults("team"), opposed)

    def as_dict(self) -> dict[str, Any]:
        sides = {"bots": self.bots, "teams": self.teams}
        return {side: [place.as_dict() for place in places] for side, places in sides.items()}

    @cached_property
    def _by_team(self) -> dict[str, Standings]:
        return {each.team: each for each in self.standings}

    def _faults(self, side: str) -> dict[str, str]:
        """The status of each that failed."""
        return {
            (each.team if side == "team" else bot): failure.status
            for each in reversed(self.standings)
            for bot, failure in each.failures.items()
            if (failure.culprit == "team") == (side == "team")
        }

    def _sound(self, side: str) -> list[str]:
        names = self._by_team if side == "team" else self.standings[0].outcomes
        faults = self._faults(side)
        return [name for name in names if name not in faults]

    @staticmethod
    def _places(
        games: Mapping[str, Sequence[Any]],
        faults: Mapping[str, str],
        seen_from_side: Callable[[Standing], Standing],
    ) -> list[Place]:
        pooled = {name: _pooled(results) for name, results in games.items() if results}
        standings = {name: seen_from_side(result.standing) for name, result in pooled.items()}
        names = sorted(standings, key=standings.__getitem__)
        unranked = {name: "no opponent" for name in games if name not in pooled} | dict(faults)
        return [
            Place(name, rank, "ok", _figures(pooled[name], len(games[name])))
            for name, rank in zip(names, ranks(sorted(standings.values())), strict=True)
        ] + [Place(name, None, status, {}) for name, status in unranked.items()]


def _pooled(results: Sequence[Evaluation]) -> Evaluation:
    return replace(results[0], results=np.concatenate([result.results for result in results]))


def _figures(pooled: Evaluation, opponents: int) -> dict[str, Estimate | None]:
    """Every opponent met the same games, so the intervals count each game only once."""
    rules, games = pooled.setup.rules, pooled.games // opponents
    score = Estimate.of_mean(pooled.scores.reshape(opponents, games).mean(axis=0))
    wins, median = pooled.win_rate or 0.0, pooled.median_win_ticks
    figures = {
        "win_rate": Estimate(wins, share_interval(wins * games, games)),
        "median_win_ticks": None if median is None else Estimate(median),
        "mean_score": score and score.within(*MEASURES["mean_score"].limits(rules)),
    }
    return {name: figures[name] for name in ranked_by(rules)}
