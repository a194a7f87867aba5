"""The four directions. Compiled code uses the plain integers, Python code the enum."""

from enum import IntEnum
from numbers import Integral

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


ActionLike = Action | int | str

ACTIONS = tuple(Action)
_BY_NAME = {str(action): action for action in Action}


def as_action(action: object) -> Action:
    """The action that a number from 0 to 3 or a direction's name stands for."""
    if isinstance(action, str):
        if (named := _BY_NAME.get(action.strip().lower())) is not None:
            return named
    elif (
        isinstance(action, int | Integral)
        and not isinstance(action, bool)
        and 0 <= int(action) < DIRECTIONS
    ):
        return ACTIONS[int(action)]
    raise PaclabError(
        f"{action!r} is not an action: use 0 or 'up', 1 or 'right', 2 or 'down', 3 or 'left'"
    )
