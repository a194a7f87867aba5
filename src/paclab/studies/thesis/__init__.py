"""The thesis's five experiments, for `paclab reproduce thesis`."""

from pathlib import Path

from paclab.studies.thesis import published
from paclab.studies.thesis.results import report
from paclab.studies.trials.plan import Plan

__all__ = ["plans", "report"]

EXPERIMENTS = Path(__file__).with_name("experiments.toml")
QUICK = {"episodes": 200, "test_games": published.TEST_GAMES, "seeds": 2}


def plans(quick: bool, seeds: int | None) -> dict[str, Plan]:
    changes = (QUICK if quick else {}) | ({} if seeds is None else {"seeds": seeds})
    return {"thesis": Plan.read(EXPERIMENTS, **changes)}
