"""The thesis's five experiments. What its text leaves open is taken from its published code."""

from typing import Any

from paclab.agents.agent import Preset
from paclab.agents.budget import Budget
from paclab.agents.cases.settings import MAX_CASES
from paclab.observations.case import GROUPS, THESIS_BINS

EPISODES = Budget(episodes=10_000)

_Q_LEARNING = {
    "cases": "thesis",
    "bins": THESIS_BINS,
    "measure": "rank",
    "learning_rate": 0.2,
    "annealing": 0.0,
    "settling": 0,
    "discount": 0.8,
    "trace_decay": 0.0,
    "power_pill_reward": 0.0,
    "death_reward": 0.0,
    "exploration": "epsilon-greedy",
    "epsilon_start": 1.0,
    "epsilon_end": 0.0,
    "epsilon_hold": 0.0,
    "epsilon_settle": 1.0,
    "persistence": 1,
    "gap_increase": 0.0,
    "patience": 0,
}
_CASE_CYCLE = {
    "decide": "change",
    "turn_back": "close",
    "metric": "mismatches",
    "neighbours": 1,
    "scale_reward": True,
    "threshold": 0.025,
    "maturity": 0,
    "gather": False,
    "inherit": False,
    "case_limit": MAX_CASES,
    "forgetting": "thesis",
}


def _experiment(summary: str, points: float, ticks: float, **settings: Any) -> Preset:
    rewards = {"point_reward": points, "tick_reward": ticks}
    return Preset(summary, _Q_LEARNING | rewards | settings, EPISODES)


def _table(summary: str, points: float, ticks: float, group: str, turn_back: str) -> Preset:
    habits = {"decide": "junction", "turn_back": turn_back, "gather": True}
    return _experiment(summary, points, ticks, groups=(group,), **habits)


def _cbr(summary: str, points: float, ticks: float, *weights: float) -> Preset:
    named = {f"{group}_weight": weight for group, weight in zip(GROUPS, weights, strict=True)}
    return _experiment(summary, points, ticks, **_CASE_CYCLE, **named)


TABLE_PRESETS = {
    "thesis-1": _table("section 5.1.1: sees pills, is paid in points", 1, 0, "pills", "never"),
    "thesis-2": _table("section 5.1.2: sees ghosts, is paid in time", 0, 1, "ghosts", "very-close"),
}
CBR_PRESETS = {
    "thesis-1": _cbr("section 5.2.1: weighs pills, is paid in points", 1, 0, 0.9, 0, 0.05, 0.05, 0),
    "thesis-2": _cbr("section 5.2.2: weighs ghosts, is paid in time", 0, 1, 0, 0.95, 0, 0.05, 0),
    "thesis-3": _cbr(
        "section 5.2.3: weighs both, is paid in both", 0.2, 0.7, 0.2, 0.7, 0.05, 0.05, 0
    ),
}
