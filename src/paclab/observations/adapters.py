"""The learners' own inputs, offered as observations to everybody else."""

import numpy as np

from paclab.errors import PaclabError
from paclab.games.records import RAM_BYTES
from paclab.games.setup import Setup
from paclab.jit import compiled, inlined
from paclab.jit.pointers import stack_record
from paclab.mazes.directions import DIRECTIONS
from paclab.observations import case
from paclab.observations.feature_set import VECTORS, FeatureSet, call_features
from paclab.observations.features import (
    INPUT_COUNTS,
    Features,
    new_features,
    observe,
    observe_added,
)
from paclab.observations.observer import UNBOUNDED, Observer

FEATURE_LIMIT = np.float32(8)
"""Beyond every feature's range; a space needs bounds that are certain."""

_new_vectors = stack_record(VECTORS)


class FeaturesObserver(Observer):
    shape = (DIRECTIONS, INPUT_COUNTS[1])
    low, high = -FEATURE_LIMIT, FEATURE_LIMIT

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._features = new_features(setup)

    def write(self, states: np.ndarray, observations: np.ndarray) -> None:
        _write_features(self._features, self.worlds, states, observations)


class WiderFeaturesObserver(FeaturesObserver):
    shape = (DIRECTIONS, INPUT_COUNTS[2])

    def write(self, states: np.ndarray, observations: np.ndarray) -> None:
        _write_wider_features(self._features, self.worlds, states, observations)


class CaseObserver(Observer):
    shape, dtype = (case.CASE_SIZE,), np.int8
    low, high = case.NOTHING, case.VERY_CLOSE + len(case.THESIS_BINS)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._tables = case.case_tables(setup)

    def write(self, states: np.ndarray, observations: np.ndarray) -> None:
        _write_cases(self._tables, self.worlds, states, observations)


class RamObserver(Observer):
    shape, dtype, high = (RAM_BYTES,), np.uint8, np.iinfo(np.uint8).max

    def __init__(self, setup: Setup) -> None:
        if not setup.rules.has_ram:
            raise PaclabError(f"{setup.game} runs on no machine, so it has no observation 'ram'")
        super().__init__(setup)

    def write(self, states: np.ndarray, observations: np.ndarray) -> None:
        observations[:] = states["ram"]


class FeatureSetObserver(Observer):
    """A user's features, after the `built_in` ones if any. A wall's row is zeros."""

    low, high = -UNBOUNDED, UNBOUNDED

    def __init__(
        self, setup: Setup, features: FeatureSet, built_in: type[Observer] | None = None
    ) -> None:
        super().__init__(setup)
        self._features, self._address = features, features.address(setup)
        self._built_in = built_in(setup) if built_in else None
        self._first = self._built_in.shape[1] if self._built_in else 0
        self.shape = (DIRECTIONS, self._first + len(features.names))

    def write(self, states: np.ndarray, observations: np.ndarray) -> None:
        if self._built_in:
            observations[:, :, : self._first] = self._built_in.observe(states)
        _write_feature_set(self._address, self.worlds, states, observations, self._first)


@compiled
def _write_feature_set(
    address: int, worlds: np.ndarray, states: np.ndarray, observations: np.ndarray, first: int
) -> None:
    world, vectors = worlds[0], _new_vectors()
    for game in range(len(states)):
        exits = world.exits[states[game].pacman.node]
        call_features(address, world, states[game], exits, vectors)
        for direction in range(DIRECTIONS):
            row = observations[game, direction, first:]
            for n in range(len(row)):
                row[n] = vectors.values[direction, n] if exits >> direction & 1 else 0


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
        _copy_rows(features, observations[game])


@compiled
def _write_wider_features(
    features: Features, worlds: np.ndarray, states: np.ndarray, observations: np.ndarray
) -> None:
    world = worlds[0]
    for game in range(len(states)):
        exits = world.exits[states[game].pacman.node]
        observe(features, world, states[game], exits)
        observe_added(features, world, states[game], exits)
        _copy_rows(features, observations[game])


@inlined
def _copy_rows(features: Features, rows: np.ndarray) -> None:
    for direction in range(DIRECTIONS):
        vector, row = features.vectors[direction], rows[direction]
        for n in range(len(row)):
            row[n] = min(max(vector[n], -FEATURE_LIMIT), FEATURE_LIMIT)
