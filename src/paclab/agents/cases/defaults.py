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
    "patience": 150,
}
RACE_CBR = {
    "cases": "tactical",
    "neighbours": 4,
    "bandwidth": 0.015,
    "maturity": 50,
    "case_limit": 25_000,
    "scale_reward": False,
    "learning_rate": 0.25,
    "annealing": 0.8,
    "discount": 0.955,
    "gap_increase": 0.6,
    "epsilon_start": 0.01,
    "power_pill_reward": -800.0,
    "death_reward": -1200.0,
    "pills_weight": 0.2,
    "ghosts_weight": 1.2,
    "power_pills_weight": 0.85,
    "edible_ghosts_weight": 0.72,
    "junctions_weight": 0.4,
    "escape_weight": 0.7,
    "crowd_weight": 0.0,
    "shortest_weight": 1.4,
    "reversal_weight": 0.5,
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


def _for_pacman(setup: Setup, race: dict[str, Any]) -> dict[str, Any]:
    world, is_race = setup.worlds[0], setup.rules.can_be_won
    # A power pill is worth saving only for the ghosts' points.
    saves_power_pills = world["ghost_count"] and (world["goal"] or not is_race)
    return (race if is_race else {}) | ({} if saves_power_pills else {"power_pill_reward": 0.0})


class TableLearner(PacmanLearner):
    @classmethod
    def default_settings(cls, setup: Setup) -> dict[str, Any]:
        return _for_pacman(setup, RACE)


class CbrLearner(PacmanLearner):
    @classmethod
    def default_settings(cls, setup: Setup) -> dict[str, Any]:
        return _for_pacman(setup, RACE | RACE_CBR)


class EnvTableLearner(EnvLearner):
    @classmethod
    def default_settings(cls, setup: Any) -> dict[str, Any]:
        return ENVIRONMENT | ENVIRONMENT_TABLE


class EnvCbrLearner(EnvLearner):
    @classmethod
    def default_settings(cls, setup: Any) -> dict[str, Any]:
        return ENVIRONMENT | ENVIRONMENT_CBR
