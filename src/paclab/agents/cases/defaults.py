"""The learners of `table` and `cbr`, which differ in their defaults.

The settings' own defaults suit a game that is played for its score.
"""

from typing import Any

from paclab.agents.cases.gym.learner import EnvLearner
from paclab.agents.cases.pacman.learner import PacmanLearner
from paclab.games.setup import Setup

RACE = {
    "learning_rate": 0.15,
    "discount": 0.947,
    "power_pill_reward": -560.0,
    "death_reward": -700.0,
}
RACE_CBR = {
    "pills_weight": 0.71,
    "ghosts_weight": 1.2,
    "power_pills_weight": 0.85,
    "edible_ghosts_weight": 0.72,
    "junctions_weight": 0.11,
    "escape_weight": 0.2,
    "crowd_weight": 0.0,
    "shortest_weight": 1.4,
    "reversal_weight": 0.23,
}
ENVIRONMENT = {
    "cases": "environment",
    "learning_rate": 0.25,
    "annealing": 0.9,
    "settling": 200,
    "discount": 0.995,
    "trace_decay": 0.95,
    "gap_increase": 0.8,
    "gather": False,
    "epsilon_start": 0.5,
    "epsilon_end": 0.08,
    "epsilon_settle": 0.5,
    "persistence": 50,
}
ENVIRONMENT_TABLE = {"resolution": 12}
ENVIRONMENT_CBR = {
    "metric": "euclidean",
    "resolution": 60,
    "neighbours": 8,
    "bandwidth": 0.05,
    "maturity": 50,
    "scale_reward": False,
}


class TableLearner(PacmanLearner):
    @classmethod
    def default_settings(cls, setup: Setup) -> dict[str, Any]:
        world = setup.worlds[0]
        is_race = setup.rules.can_be_won
        # A power pill is worth saving only for the ghosts' points.
        saves_power_pills = world["ghost_count"] and (world["goal"] or not is_race)
        return (RACE if is_race else {}) | ({} if saves_power_pills else {"power_pill_reward": 0.0})


class CbrLearner(TableLearner):
    @classmethod
    def default_settings(cls, setup: Setup) -> dict[str, Any]:
        return super().default_settings(setup) | (RACE_CBR if setup.rules.can_be_won else {})


class EnvTableLearner(EnvLearner):
    @classmethod
    def default_settings(cls, setup: Any) -> dict[str, Any]:
        return ENVIRONMENT | ENVIRONMENT_TABLE


class EnvCbrLearner(EnvLearner):
    @classmethod
    def default_settings(cls, setup: Any) -> dict[str, Any]:
        return ENVIRONMENT | ENVIRONMENT_CBR
