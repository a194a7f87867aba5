"""How each figure is named, estimated and written, and which way is better."""

from collections.abc import Iterable
from typing import Any

from paclab.games.setup import Setup
from paclab.runs.results import Evaluation
from paclab.runs.statistics import Estimate
from paclab.studies.report import Column
from paclab.studies.trials.trial import TRAINING_FIGURES, Trial

WHOLE, TENTHS, SHARE = ",.0f", ",.1f", ".1%"

COLUMNS = {
    "mean_score": Column("Mean score", WHOLE),
    "score_sd": Column("Score SD", WHOLE),
    "median_score": Column("Median score", WHOLE),
    "max_score": Column("Best score", WHOLE),
    "mean_ticks": Column("Mean length (ticks)", WHOLE),
    "max_ticks": Column("Longest game (ticks)", WHOLE),
    "mean_level": Column("Mean level", TENTHS),
    "max_level": Column("Best level", WHOLE),
    "win_rate": Column("Wins", SHARE),
    "mean_win_ticks": Column("Mean win (rounds)", WHOLE),
    "median_win_ticks": Column("Median win (rounds)", WHOLE),
    "best_win_ticks": Column("Fastest win (rounds)", WHOLE),
    "median_win_seconds": Column("Median win (s)", TENTHS),
    "best_win_seconds": Column("Fastest win (s)", TENTHS),
    "train_mean_score": Column("Mean training score", WHOLE),
    "train_max_score": Column("Best training score", WHOLE),
    "train_mean_ticks": Column("Mean training length (ticks)", WHOLE),
}
LOWER_IS_BETTER = frozenset(
    {"median_win_ticks", "best_win_ticks", "median_win_seconds", "best_win_seconds", "score_sd"}
)


def column(figure: str) -> Column:
    return COLUMNS.get(figure, Column(figure))


def applies(figure: str, trial: Trial) -> bool:
    """Whether such a trial can have the figure."""
    if figure in TRAINING_FIGURES:
        return trial.spec is not None
    return ("level" if trial.setup.rules.can_be_won else "win") not in figure


def are_races(setups: Iterable[Setup]) -> bool:
    return any(setup.rules.can_be_won for setup in setups)


def estimate(result: Evaluation, figure: str) -> Any:
    """One of an evaluation's figures, as an `Estimate` if it has an interval."""
    value = getattr(result, figure)
    if value is None:
        return None
    if figure in ("mean_score", "mean_ticks"):
        return Estimate.of_mean(result.scores if figure == "mean_score" else result.ticks)
    has_interval = figure in ("win_rate", "median_win_ticks")
    return Estimate(value, getattr(result, f"{figure}_ci95")) if has_interval else value
