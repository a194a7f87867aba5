"""Images of one size for every maze."""

from collections.abc import Sequence

from paclab.games.setup import Setup
from paclab.observations.observer import Observer

PADDED_SIDE = 36
"""Tiles. Every built-in and random maze fits, and the usual convolutional networks need as many."""


class Padded(Observer):
    """Goes before an observer of images that takes a `size`, and makes that fit every maze."""

    def __init__(self, setup: Setup, size: tuple[int, int] | None = None) -> None:
        super().__init__(setup, size or _common_size([setup]))  # type: ignore[call-arg]

    @classmethod
    def for_all(cls, setups: Sequence[Setup]) -> list[Observer]:
        size = _common_size(setups)
        return [cls(setup, size) for setup in setups]


def _common_size(setups: Sequence[Setup]) -> tuple[int, int]:
    """Rows and columns: PADDED_SIDE, or more if one of these mazes has more."""
    mazes = [maze for setup in setups for maze in setup.mazes]
    return (
        max(PADDED_SIDE, *(maze.rows for maze in mazes)),
        max(PADDED_SIDE, *(maze.columns for maze in mazes)),
    )
