"""The three exploration rules, against the chances that their definitions give."""

import numpy as np
import pytest

from paclab.agents.exploration import ExplorationSettings, epsilon_at, explore, stray
from paclab.games.records import DICE
from paclab.jit import compiled

DRAWS = 100_000
VALUES = np.array([100, 0, 900, 200], np.float32)
ALL_BUT_DOWN = 0b1011
RULES = pytest.mark.parametrize("rule", ["epsilon-greedy", "epsilon-soft", "softmax"])


@compiled
def _count(exploration, epsilon, values, best, options, dice, counts):
    for _ in range(DRAWS):
        if best < 0:
            counts[explore(exploration, epsilon, values, options, dice[0])] += 1
        else:
            counts[stray(exploration, epsilon, values, best, options, dice[0])] += 1


def chances(rule, epsilon, options=ALL_BUT_DOWN, best=-1, values=VALUES):
    exploration = ExplorationSettings(exploration=rule, temperature=200).explorer()
    counts = np.zeros(4, int)
    _count(exploration, float(epsilon), values, best, options, np.zeros(1, DICE), counts)
    return counts / DRAWS


def test_epsilon_greedy_takes_any_option_with_chance_epsilon():
    assert chances("epsilon-greedy", 0.3) == pytest.approx([0.1, 0.1, 0, 0.8], abs=0.005)


def test_epsilon_soft_takes_the_best_with_chance_one_less_epsilon():
    assert chances("epsilon-soft", 0.3) == pytest.approx([0.15, 0.15, 0, 0.7], abs=0.005)


def test_softmax_weighs_options_by_their_values():
    weights = np.array([np.e, 1, 0, np.e**2])  # the temperature is 0.5 x 200
    assert chances("softmax", 0.5) == pytest.approx(weights / weights.sum(), abs=0.005)


def test_softmax_does_not_overflow():
    assert chances("softmax", 1e-9, values=VALUES * 1e30).tolist() == [0, 0, 0, 1]


@RULES
def test_without_epsilon_the_first_of_the_best_is_taken(rule):
    assert chances(rule, 0, values=np.float32([1, 5, 9, 5])).tolist() == [0, 1, 0, 0]


@RULES
def test_a_single_option_is_always_taken(rule):
    assert chances(rule, 1, options=0b0010).tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize("rule", ["epsilon-greedy", "epsilon-soft"])
def test_straying_keeps_to_its_options_though_the_best_is_not_among_them(rule):
    assert chances(rule, 0.4, 0b0011, best=2) == pytest.approx([0.2, 0.2, 0.6, 0], abs=0.005)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"epsilon_hold": 0.15, "epsilon_settle": 0.95}, [1, 1, 0.5, 0, 0]),
        (
            {"epsilon_start": 0.25, "epsilon_hold": 0.95, "epsilon_settle": 0.95},
            [0.25] * 3 + [0, 0],
        ),
    ],
    ids=["annealed", "fixed"],
)
def test_the_papers_two_schedules(settings, expected):
    exploration = ExplorationSettings(**settings).explorer()
    found = [epsilon_at(exploration, share) for share in (0.0, 0.15, 0.55, 0.95, 1.0)]
    assert found == pytest.approx(expected)
