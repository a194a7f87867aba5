"""Agents' results in the same games: their order, and the differences between them."""

import itertools
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from paclab.games.setup import Setup
from paclab.runs.results import Evaluation
from paclab.runs.statistics import Estimate, paired_share_interval
from paclab.studies.compare.isolation import Failure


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

    setup: Setup
    ranked: list[Evaluation]
    """Best first: by share of wins, then by median win, then by mean score."""
    failures: dict[str, Failure]

    @staticmethod
    def of(setup: Setup, results: dict[str, Evaluation | Failure]) -> "Standings":
        played = [result for result in results.values() if isinstance(result, Evaluation)]
        failures = {name: why for name, why in results.items() if isinstance(why, Failure)}
        return Standings(setup, sorted(played, key=_standing), failures)

    @property
    def ranks(self) -> list[int]:
        """Of `ranked`. Agents with equal figures share one."""
        standings = list(map(_standing, self.ranked))
        return [standings.index(standing) + 1 for standing in standings]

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
        return played + failed


def _standing(result: Evaluation) -> tuple[float, float, float]:
    return -(result.win_rate or 0), result.median_win_ticks or math.inf, -result.mean_score
