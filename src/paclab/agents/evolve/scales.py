"""The centre and the spread of each of a user's features, from a short survey of the game."""

import numpy as np

from paclab.agents.evolve.policy import SPREAD
from paclab.agents.storage import Arrays, take
from paclab.errors import PaclabError
from paclab.games import engine
from paclab.games.board import MEMBER, SIZE, any_of, nearest_pill, towards
from paclab.games.dice import SELECTION, uniform
from paclab.games.records import STATE
from paclab.games.setup import Setup
from paclab.jit import Record, compiled
from paclab.observations.direction_case import (
    DirectionInputs,
    new_direction_inputs,
    observe_directions,
)
from paclab.observations.feature_set import FeatureSet

SURVEY_ROWS = 4096
RANDOM_MOVES = 0.2
"""The rest head for the nearest pill, so that power pills and edible ghosts are seen too."""


def surveyed_scales(setup: Setup, own: FeatureSet | None, tally: Record) -> np.ndarray:
    """[CENTRE or SPREAD, feature]."""
    if own is None:
        return np.zeros((2, 0))
    rows = np.zeros((SURVEY_ROWS, len(own.names)))
    _survey(new_direction_inputs(setup, 0, own), setup.worlds, np.zeros(1, STATE), tally, rows)
    return np.ascontiguousarray(np.transpose([_scale(column) for column in rows.T]))


def checked_scales(arrays: Arrays, own: FeatureSet | None) -> np.ndarray:
    if own is None:
        return np.zeros((2, 0))
    scales = take(arrays, "scales", float, (2, len(own.names)))
    if (scales[SPREAD] <= 0).any():
        raise PaclabError("the spreads of its features are impossible")
    return scales


def _scale(column: np.ndarray) -> tuple[float, float]:
    """Of the distinct values, as a number that stands for "none" may be the commonest."""
    values = np.unique(column[np.isfinite(column)])
    if len(values) < 2:
        return (values[0], abs(values[0]) or 1.0) if len(values) else (0.0, 1.0)
    low, high = np.quantile(values, [0.25, 0.75])
    return low, (high - low) / 2


@compiled
def _survey(
    inputs: DirectionInputs, worlds: np.ndarray, states: np.ndarray, tally: Record, rows: np.ndarray
) -> None:
    world, state, filled, games = worlds[0], states[0], 0, 0
    while filled < len(rows):
        if state.over or not games:
            engine.reset(world, states, 0, tally.seed, SELECTION, games)
            games += 1
        her = state.pacman.node
        exits = world.exits[her]
        observe_directions(inputs, world, state)
        for n in range(min(SIZE[exits], len(rows) - filled)):
            for feature in range(rows.shape[1]):
                rows[filled, feature] = inputs.own[0].values[MEMBER[exits, n], feature]
            filled += 1
        if uniform(tally.dice) < RANDOM_MOVES:
            engine.move(world, state, any_of(exits, tally.dice))
        else:
            engine.move(world, state, towards(world, her, exits, nearest_pill(world, state, her)))
