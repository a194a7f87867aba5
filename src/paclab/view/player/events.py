"""What happened in a row of states, one tick apart."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from paclab.games.position import Tile
from paclab.games.records import PILL_POINTS, POWER_PILL_POINTS
from paclab.view.drawing.stage import Stage

SHORTEST_CHAIN = 2


class Break(Enum):
    DEATH = auto()
    NEW_LEVEL = auto()


class Prize(NamedTuple):
    tick: int
    position: Tile
    points: int


def breaks_in(states: np.ndarray) -> dict[int, Break]:
    """By the first tick whose state counts them."""
    counts = {Break.NEW_LEVEL: states["level"], Break.DEATH: states["deaths"]}
    return {
        tick: kind
        for kind, count in counts.items()
        for tick in states["tick"][1:][np.diff(count) > 0].tolist()
    }


def prizes_in(states: np.ndarray, stage: Stage) -> list[Prize]:
    """The ghosts, power pills and fruit that were eaten."""
    bonus = states["score"] - PILL_POINTS * states["pills_eaten"]
    if bonus[0] == bonus[-1]:
        return []
    points = np.diff(bonus)
    goes_on = (np.diff(states["level"]) == 0) & (np.diff(states["deaths"]) == 0)
    found = np.flatnonzero(goes_on & (points >= POWER_PILL_POINTS))
    after, points = states[found + 1], points[found] // PILL_POINTS * PILL_POINTS
    places = map(tuple, stage.places(after["pacman"]["node"]).tolist())
    return list(map(Prize, after["tick"].tolist(), places, points.tolist()))


def chains_in(states: np.ndarray) -> list[tuple[int, int]]:
    """The tick and the length of each run of ghosts that were eaten on one power pill."""
    meals = np.diff(states["ghosts_eaten"])
    chains: dict[int, tuple[int, int]] = {}
    for n in np.flatnonzero(meals).tolist():
        pill = int(states["power_pills_eaten"][n + 1])
        first_tick, length = chains.get(pill, (int(states["tick"][n + 1]), 0))
        chains[pill] = first_tick, length + int(meals[n])
    return [chain for chain in chains.values() if chain[1] >= SHORTEST_CHAIN]
