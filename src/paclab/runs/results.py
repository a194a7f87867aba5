"""What an evaluation found."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from paclab.files import PathLike, write_csv
from paclab.games.records import record
from paclab.games.setup import Setup
from paclab.outputs import output
from paclab.runs.measures import MEASURES, TEST_FIGURES, Standing, number_format, standing
from paclab.runs.statistics import Estimate, Interval, median_interval, share_interval
from paclab.version import __version__

GAME_COLUMNS = ("seed", "index", "score", "ticks", "level", "won")
EPISODE = record(score="f8", ticks="i4", level="i2", won="?")
"""The result of an environment's episode, whose return may be negative or a fraction."""
INTERVALS = {
    "mean_score": "score_ci95",
    "win_rate": "win_rate_ci95",
    "median_win_ticks": "median_win_ticks_ci95",
}
WITH_INTERVALS = (*INTERVALS, "mean_ticks")


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Raw results of whole games. A figure that does not apply to the game is None."""

    agent: str
    settings: dict[str, Any]
    setup: Setup
    seed: int
    results: np.ndarray
    """One record a game, with the fields `score`, `ticks`, `level` and `won`."""
    cpu_seconds: float
    """Spent in play, thinking included; start-up is not."""
    actions: list[bytes] = field(default_factory=list)
    """Each game's action on every tick, if they were recorded."""
    ghost_moves: list[bytes | None] = field(default_factory=list)
    """Beside `actions`: the choices of a team that is not scripted."""

    @property
    def games(self) -> int:
        return len(self.results)

    @property
    def scores(self) -> np.ndarray:
        return self.results["score"]

    @property
    def ticks(self) -> np.ndarray:
        return self.results["ticks"]

    @property
    def win_ticks(self) -> np.ndarray:
        """The length of each game that was won."""
        return self.ticks[self.results["won"]]

    @property
    def mean_score(self) -> float:
        return float(self.scores.mean())

    @property
    def score_ci95(self) -> Interval | None:
        """The 95% confidence interval of the mean score, as (low, high)."""
        return self._mean(self.scores, "mean_score").ci95

    @property
    def score_sd(self) -> float | None:
        return float(self.scores.std(ddof=1)) if self.games > 1 else None

    @property
    def median_score(self) -> float:
        return float(np.median(self.scores))

    @property
    def max_score(self) -> float:
        return self.scores.max().item()

    @property
    def mean_ticks(self) -> float:
        return float(self.ticks.mean())

    @property
    def max_ticks(self) -> int:
        return int(self.ticks.max())

    @property
    def mean_level(self) -> float | None:
        return float(self.results["level"].mean()) if self._has("mean_level") else None

    @property
    def max_level(self) -> int | None:
        return int(self.results["level"].max()) if self._has("max_level") else None

    @property
    def win_rate(self) -> float | None:
        return len(self.win_ticks) / self.games if self._has("win_rate") else None

    @property
    def win_rate_ci95(self) -> Interval | None:
        return share_interval(len(self.win_ticks), self.games) if self._has("win_rate") else None

    @property
    def median_win_ticks(self) -> float | None:
        return float(np.median(self.win_ticks)) if self.win_rate else None

    @property
    def median_win_ticks_ci95(self) -> Interval | None:
        return median_interval(self.win_ticks)

    @property
    def median_win_seconds(self) -> float | None:
        return self._seconds(self.median_win_ticks)

    @property
    def best_win_ticks(self) -> int | None:
        return int(self.win_ticks.min()) if self.win_rate else None

    @property
    def best_win_seconds(self) -> float | None:
        return self._seconds(self.best_win_ticks)

    @property
    def ticks_per_cpu_second(self) -> float | None:
        """None if the games took less time than the system's clock can tell."""
        return (
            float(self.ticks.sum(dtype=np.int64)) / self.cpu_seconds if self.cpu_seconds else None
        )

    @property
    def cpu_microseconds_a_tick(self) -> float | None:
        return 1e6 / self.ticks_per_cpu_second if self.ticks_per_cpu_second else None

    def estimate(self, figure: str) -> Estimate | None:
        """One of its figures, with its interval if it has one."""
        if figure == "mean_ticks":
            return self._mean(self.ticks, figure)
        if (value := getattr(self, figure)) is None:
            return None
        return Estimate(value, getattr(self, INTERVALS[figure]) if figure in INTERVALS else None)

    @property
    def standing(self) -> Standing:
        """Sorts evaluations best first: by share of wins, then median win, then mean score."""
        return standing(lambda figure: getattr(self, figure))

    def ranking(self) -> np.ndarray:
        """The games' indices, best first: wins by their speed, then the rest by their score."""
        won = self.results["won"]
        return np.lexsort((np.where(won, self.ticks, -self.scores), ~won))

    def as_dict(self) -> dict[str, Any]:
        """Every figure, with all that is needed to get it again."""
        names = (name for figure in TEST_FIGURES for name in (figure, INTERVALS.get(figure)))
        return {
            "agent": self.agent,
            "settings": self.settings,
            "maze": None,
            **self.setup.as_dict(),
            "games": self.games,
            "seed": self.seed,
            **{name: getattr(self, name) for name in names if name},
            "ticks_per_cpu_second": self.ticks_per_cpu_second,
            "paclab_version": __version__,
        }

    def to_csv(self, path: PathLike, overwrite: bool = False) -> None:
        """One row a game. `Game(seed=..., index=...)` starts that game again."""
        with output(path, overwrite) as draft:
            write_csv(draft, GAME_COLUMNS, game_rows(self))

    def _has(self, figure: str) -> bool:
        return MEASURES[figure].applies(self.setup.rules)

    def _mean(self, values: np.ndarray, figure: str) -> Estimate:
        mean = Estimate.of_mean(values)
        assert mean is not None, "there is at least one game"
        return mean.within(*MEASURES[figure].limits(self.setup.rules))

    def _written(self, figure: str) -> str:
        value, interval = self.estimate(figure) or Estimate(0)
        style = number_format(MEASURES[figure].style, value, interval)
        return f"{value:{style}}{_within(interval, style)}"

    def _seconds(self, ticks: float | None) -> float | None:
        return None if ticks is None else ticks / self.setup.rules.ticks_per_second

    def __repr__(self) -> str:
        title = f"{self.agent}: {self.setup}, seed {self.seed}, {self.games:,} game"
        title += "s" * (self.games > 1)
        lines = {"Score": f"mean {self._written('mean_score')}, best {self._written('max_score')}"}
        if self.win_rate is not None:
            lines["Wins"] = self._written("win_rate")
        if self.mean_level is not None:
            lines["Level"] = f"mean {self.mean_level:.1f}, best {self.max_level}"
        unit = self.setup.rules.tick_name
        if self.win_rate:
            lines["Median win"] = (
                f"{self.median_win_ticks:,g} {unit}, {self.median_win_seconds:.1f} s"
                f"{_within(self.median_win_ticks_ci95, ',.0f')}"
            )
            lines["Best win"] = f"{self.best_win_ticks:,} {unit}, {self.best_win_seconds:.1f} s"
        lines["Length"] = f"mean {self.mean_ticks:,.0f} {unit}, longest {self.max_ticks:,}"
        if self.ticks_per_cpu_second:
            lines["Speed"] = f"{self.ticks_per_cpu_second:,.0f} {unit} a CPU second"
        return "\n".join([title, *(f"  {label:<11}{text}" for label, text in lines.items())])


def game_rows(evaluation: Evaluation) -> Iterator[tuple[float, ...]]:
    """Each game's GAME_COLUMNS."""
    for index, (score, ticks, level, won) in enumerate(map(np.void.item, evaluation.results)):
        yield evaluation.seed, index, score, ticks, level, int(won)


def _within(interval: Interval | None, style: str) -> str:
    return "" if interval is None else f" (95% CI {interval[0]:{style}} to {interval[1]:{style}})"
