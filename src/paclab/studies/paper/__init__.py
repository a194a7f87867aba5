"""The speedrun paper's four experiments, for `paclab reproduce paper`."""

from pathlib import Path

from paclab.studies.paper.results import report
from paclab.studies.trials.plan import Plan

__all__ = ["plans", "report"]

EXPERIMENTS = Path(__file__).with_name("experiments.toml")
QUICK = {"episodes": 120, "test_games": 10, "settings": {"candidate_games": 2}}


def plans(quick: bool, seeds: int | None) -> dict[str, Plan]:
    return {EXPERIMENTS.stem: Plan.read(EXPERIMENTS, seeds=seeds, **(QUICK if quick else {}))}
