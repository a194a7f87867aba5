"""The learners' own inputs, offered as observations to everybody else."""

import numpy as np

from paclab.games.setup import Setup
from paclab.jit import compiled
from paclab.mazes.directions import DIRECTIONS
from paclab.observations import case
from paclab.observations.features import INPUT_COUNT, Features, new_features, observe
from paclab.observations.observer import Observer

FEATURE_LIMIT = np.float32(8)
"""Beyond every feature's range; a space needs bounds that are certain."""


class FeaturesObserver(Observer):
    shape = (DIRECTIONS, INPUT_COUNT)
    low, high = -FEATURE_LIMIT, FEATURE_LIMIT

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._features = new_features(setup)

    def write(self, states: np.ndarray, observations: np.ndarray) -> None:
        _write_features(self._features, self.worlds, states, observations)


class CaseObserver(Observer):
    shape, dtype = (case.CASE_SIZE,), np.int8
    low, high = case.NOTHING, case.VERY_CLOSE + len(case.THESIS_BINS)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._tables = case.case_tables(setup)

    def write(self, states: np.ndarray, observations: np.ndarray) -> None:
        _write_cases(self._tables, self.worlds, states, observations)


@compiled
def _write_cases(
    tables: case.CaseTables, worlds: np.ndarray, states: np.ndarray, cases: np.ndarray
) -> None:
    for game in range(len(states)):
        case.observe_case(tables, worlds[0], states[game], cases[game])


@compiled
def _write_features(
    features: Features, worlds: np.ndarray, states: np.ndarray, observations: np.ndarray
) -> None:
    world = worlds[0]
    for game in range(len(states)):
        observe(features, world, states[game], world.exits[states[game].pacman.node])
        for direction in range(DIRECTIONS):
            vector, row = features.vectors[direction], observations[game, direction]
            for n in range(INPUT_COUNT):
                row[n] = min(max(vector[n], -FEATURE_LIMIT), FEATURE_LIMIT)
