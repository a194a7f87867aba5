"""Agents' results in the same games: their order, and the differences between them."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from paclab.games.setup import Setup
from paclab.runs.contestant import Failure, Outcome
from paclab.runs.measures import Standing
from paclab.runs.results import Evaluation
from paclab.runs.statistics import Estimate, paired_share_interval
from paclab.studies.compare.pairing import Pairing


class Difference(NamedTuple):
    """One agent's results less another's, game for game."""

    agent: str
    other: str
    score: Estimate
    ticks: Estimate
    win_rate: Estimate | None
    win_ticks: Estimate | None
    """Over the games that both won."""

    @staticmethod
    def between(first: Evaluation, second: Evaluation) -> "Difference":
        score = Estimate.of_mean(first.scores.astype(float) - second.scores)
        ticks = first.ticks.astype(float) - second.ticks
        length = Estimate.of_mean(ticks)
        assert score is not None and length is not None
        won, other_won = first.results["won"], second.results["won"]
        ahead, behind = int(np.sum(won & ~other_won)), int(np.sum(other_won & ~won))
        wins = Estimate(
            (ahead - behind) / first.games, paired_share_interval(ahead, behind, first.games)
        )
        win_rate = wins if first.setup.rules.can_be_won else None
        win_ticks = Estimate.of_mean(ticks[won & other_won])
        return Difference(first.agent, second.agent, score, length, win_rate, win_ticks)

    def as_dict(self) -> dict[str, Any]:
        estimates = self._asdict()
        return {key: estimates.pop(key) for key in ("agent", "other")} | Estimate.spread_out(
            estimates
        )


@dataclass(frozen=True)
class Standings:
    """The results against one ghost team."""

    team: str
    setup: Setup
    outcomes: Mapping[str, Outcome]
    """By agent."""

    @property
    def title(self) -> str:
        return self.title_against(self.team)

    def title_against(self, teams: str) -> str:
        """The setup in words, with another name for its team."""
        return str(self.setup).replace(f" against {self.setup.ghosts}", f" against {teams}", 1)

    @cached_property
    def ranked(self) -> list[Evaluation]:
        """Best first: by share of wins, then by median win, then by mean score."""
        results = (outcome.result for outcome in self.outcomes.values())
        played = (result for result in results if isinstance(result, Evaluation))
        return sorted(played, key=lambda result: result.standing)

    @property
    def failures(self) -> dict[str, Failure]:
        results = {name: outcome.result for name, outcome in self.outcomes.items()}
        return {name: why for name, why in results.items() if isinstance(why, Failure)}

    @property
    def ranks(self) -> list[int]:
        """Of `ranked`."""
        return ranks([result.standing for result in self.ranked])

    def differences(self, neighbours_only: bool = False) -> list[Difference]:
        ranked = self.ranked
        pairs = itertools.pairwise(ranked) if neighbours_only else itertools.combinations(ranked, 2)
        return [Difference.between(*pair) for pair in pairs]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One for each agent, with the figures of `eval --json` if it has any."""
        played = [
            {"agent": result.agent, "rank": rank, "status": "ok", **result.as_dict()}
            for rank, result in zip(self.ranks, self.ranked, strict=True)
        ]
        failed = [
            {"agent": name, "rank": None, **failure._asdict(), **self.setup.as_dict()}
            for name, failure in self.failures.items()
        ]
        return [
            row | {"ghosts": self.team, "asks_built_in": sorted(self.outcomes[row["agent"]].asked)}
            for row in played + failed
        ]


def standings_of(outcomes: Mapping[Pairing, Outcome]) -> list[Standings]:
    """One for each setup and team, in the order in which they come."""
    tables: dict[tuple[str, Setup], dict[str, Outcome]] = {}
    for pairing, outcome in outcomes.items():
        tables.setdefault((pairing.team, pairing.setup), {})[pairing.entrant.name] = outcome
    return [Standings(*match, table) for match, table in tables.items()]


def ranks(standings: Sequence[Standing]) -> list[int]:
    """Of sorted standings. Equal ones share a rank."""
    return [standings.index(standing) + 1 for standing in standings]
