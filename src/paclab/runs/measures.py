"""Every figure that paclab reports, declared once, and the one ranking of results."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

from paclab.games.rules import Rules
from paclab.runs.statistics import Interval

WHOLE, TENTHS, SHARE = ",.0f", ",.1f", ".1%"
SCORE = ",.*f"
"""As many decimals as three digits need, since an environment's returns may be fractions."""
STYLES = {"score": SCORE, "spread": SCORE, "seconds": TENTHS, "level": ",.3g", "share": SHARE}


class Measure(NamedTuple):
    title: str
    unit: Literal["score", "spread", "ticks", "seconds", "level", "share", "count"]
    of: Literal["test", "training", "curve"] = "test"
    """Of an evaluation's games, of all training games, or only of a stretch of a learning curve."""
    of_wins: bool = False
    lower_is_better: bool = False

    @property
    def style(self) -> str:
        return STYLES.get(self.unit, WHOLE)

    def applies(self, rules: Rules) -> bool:
        """Whether a game has such a figure."""
        return rules.can_be_won if self.of_wins else self.unit != "level" or rules.has_levels

    def limits(self, rules: Rules) -> Interval:
        """The least and the most that it can be. Not every game has rules that cap it."""
        least = {"level": 1.0, "score": rules.least_score}.get(self.unit, 0.0)
        clock, levels, level_clock = (
            getattr(rules, rule, None) or math.inf
            for rule in ("tick_limit", "levels", "level_limit")
        )
        most = {"share": 1, "level": levels, "ticks": min(clock, levels * level_clock)}
        return least, float(most.get(self.unit, math.inf))


def _win_time(title: str, unit: Literal["ticks", "seconds"] = "ticks") -> Measure:
    return Measure(title, unit, of_wins=True, lower_is_better=True)


MEASURES = {
    "mean_score": Measure("Mean score", "score"),
    "score_sd": Measure("Score SD", "spread", lower_is_better=True),
    "median_score": Measure("Median score", "score"),
    "max_score": Measure("Best score", "score"),
    "mean_ticks": Measure("Mean length (ticks)", "ticks"),
    "max_ticks": Measure("Longest game (ticks)", "ticks"),
    "mean_level": Measure("Mean level", "level"),
    "max_level": Measure("Best level", "level"),
    "win_rate": Measure("Wins", "share", of_wins=True),
    "median_win_ticks": _win_time("Median win (rounds)"),
    "best_win_ticks": _win_time("Fastest win (rounds)"),
    "median_win_seconds": _win_time("Median win (s)", "seconds"),
    "best_win_seconds": _win_time("Fastest win (s)", "seconds"),
    "mean_win_ticks": _win_time("Mean win (rounds)")._replace(of="curve"),
    "train_mean_score": Measure("Mean training score", "score", "training"),
    "train_max_score": Measure("Best training score", "score", "training"),
    "train_mean_ticks": Measure("Mean training length (ticks)", "ticks", "training"),
    "train_decisions": Measure("Training decisions", "count", "training"),
    "train_episodes": Measure("Training games", "count", "training"),
    "train_ticks": Measure("Training ticks", "count", "training"),
}
TEST_FIGURES = tuple(name for name, measure in MEASURES.items() if measure.of == "test")
TRIAL_FIGURES = tuple(name for name, measure in MEASURES.items() if measure.of != "curve")

RANKED_BY = ("win_rate", "median_win_ticks", "mean_score")
"""A result is better if it is better in the first of these in which it differs."""

Standing = tuple[float, ...]


def standing(figure: Callable[[str], float | None]) -> Standing:
    """The key that sorts results best first. `figure` gives a result's figure by name, or None."""
    return tuple(-merit(name, figure(name)) for name in RANKED_BY)


def opposed(standing: Standing) -> Standing:
    """The same results as the ghosts rank them."""
    return tuple(-part for part in standing)


def merit(name: str, value: float | None) -> float:
    """A figure, turned so that higher is better. To lack it is worst."""
    if value is None:
        return -math.inf
    return -value if MEASURES[name].lower_is_better else value


def ranked_by(rules: Rules) -> list[str]:
    """The figures of the ranking that a game has."""
    return [name for name in RANKED_BY if MEASURES[name].applies(rules)]


def number_format(style: str, value: float, interval: Interval | None = None) -> str:
    """The format in which a value, and the interval around it, are written."""
    is_whole = all(number % 1 == 0 for number in (value, *(interval or ())))
    return style.replace("*", str(0 if is_whole else (abs(value) < 100) + (abs(value) < 10)))
