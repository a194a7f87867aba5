"""Where each ghost is heading, as the rules' own functions say."""

import functools
import math
from pkgutil import resolve_name

import numpy as np

from paclab.games.game import Game, states_of
from paclab.games.position import Tile
from paclab.games.setup import Setup
from paclab.mazes.maze import TILE

_function = functools.cache(resolve_name)


def all_targets(setup: Setup, states: np.ndarray) -> np.ndarray:
    """[state, ghost, x or y] in tiles. NaN if it is away, flees, wanders or follows no script."""
    points = np.full((len(states), setup.worlds["ghost_count"].item(), 2), np.nan)
    if setup.rules.targets is not None:
        _function(setup.rules.targets)(setup.worlds, states, points)
    return points / TILE


def ghost_targets(game: Game) -> list[Tile | None]:
    targets = all_targets(game.setup, states_of(game))[0].tolist()
    return [None if math.isnan(x) else (x, y) for x, y in targets]
