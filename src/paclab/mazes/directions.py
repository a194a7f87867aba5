"""The four directions. Compiled code uses the plain integers, Python code the enum."""

import operator
from enum import IntEnum
from typing import Any, SupportsIndex

from paclab.errors import PaclabError

UP, RIGHT, DOWN, LEFT = range(4)
DIRECTIONS = 4
NONE = 4
"""No direction: the heading of Ms. Pac-Man while a wall stops her."""

DX = (0, 1, 0, -1, 0)
DY = (-1, 0, 1, 0, 0)
OPPOSITE = (DOWN, LEFT, UP, RIGHT, NONE)


class Action(IntEnum):
    """A direction to go in."""

    UP = UP
    RIGHT = RIGHT
    DOWN = DOWN
    LEFT = LEFT

    def __str__(self) -> str:
        return self.name.lower()


ActionLike = SupportsIndex | str

ACTIONS = tuple(Action)
_NUMBERS: dict[int | str, int] = {key: int(a) for a in Action for key in (int(a), str(a))}


def as_action(action: object) -> Action:
    """The action that a number from 0 to 3 or a direction's name stands for."""
    return ACTIONS[as_direction(action)]


def as_direction(action: Any) -> int:
    """`as_action`, as the plain integer that compiled code takes."""
    try:
        if isinstance(action, str):
            return _NUMBERS[action.strip().lower()]
        if not isinstance(action, bool):
            return _NUMBERS[operator.index(action)]
    except (KeyError, TypeError):
        pass
    raise PaclabError(
        f"{action!r:.80} is not an action: use 0 or 'up', 1 or 'right', 2 or 'down', 3 or 'left'"
    )
