"""An environment's actions: the four directions, or those of a game's own joystick."""

import operator
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from paclab.errors import PaclabError
from paclab.games.rules import Rules
from paclab.mazes.directions import DIRECTIONS

KEYS = {"UP": "w", "RIGHT": "d", "DOWN": "s", "LEFT": "a"}
WHOLE_NUMBERS = frozenset((int, np.int64))
"""The usual types of action, which take the short way."""
EXIT_SETS = np.arange(1 << DIRECTIONS)


def has_joystick(rules: Rules) -> bool:
    return len(rules.actions) > DIRECTIONS


class Actions:
    def __init__(self, rules: Rules, whole_move: bool) -> None:
        by_joystick = has_joystick(rules) and not whole_move
        self.first = DIRECTIONS if by_joystick else 0
        """The game's number for the environment's action 0."""
        names = rules.actions[DIRECTIONS:] if by_joystick else rules.actions[:DIRECTIONS]
        self.meanings = [_meaning(name) for name in names]
        self.masks = np.ones((len(EXIT_SETS), len(names)), np.int8)
        """[a node's exits]: its action mask. A joystick can always be held any way."""
        if not by_joystick:
            self.masks[:] = EXIT_SETS[:, None] >> np.arange(DIRECTIONS) & 1
        self._numbers: dict[int | str, int] = {
            key: self.first + n for n, name in enumerate(self.meanings) for key in (n, name)
        }

    def space(self) -> Discrete:
        return Discrete(len(self.meanings))

    def keys(self) -> dict[tuple[str, ...], int]:
        """W, A, S and D, alone or together."""
        pressed = (tuple(KEYS[way] for way in KEYS if way in name) for name in self.meanings)
        return {keys: action for action, keys in enumerate(pressed) if keys}

    def checked(self, action: Any) -> int:
        """The game's number for an action's number or name."""
        try:
            if type(action) in WHOLE_NUMBERS:
                return self._numbers[action]
            if isinstance(action, str):
                return self._numbers[action.strip().upper()]
            if not isinstance(action, bool | np.bool_):
                return self._numbers[operator.index(action)]
        except (KeyError, TypeError):
            pass
        choices = ", ".join(f"{n} or {name.lower()!r}" for n, name in enumerate(self.meanings))
        raise PaclabError(f"{action!r:.80} is not an action: use {choices}")

    def all_checked(self, actions: Any, count: int) -> np.ndarray:
        given = np.asarray(actions, object if isinstance(actions, list | tuple) else None)
        if given.shape != (count,):
            raise PaclabError(
                f"expected {count} actions, one for each game, but got the shape {given.shape}"
            )
        if given.dtype.kind in "iu":
            numbers = given.astype(np.int64)
            if numbers.view(np.uint64).max() < len(self.meanings):  # a negative one turns huge
                return numbers + self.first if self.first else numbers
        return np.array([self.checked(action) for action in given], np.int64)


def _meaning(name: str) -> str:
    """As ALE spells them: the directions in a name, such as UPRIGHT, or else the name."""
    words = name.upper().split("-")
    return "".join(word for word in words if word in KEYS) or name.upper()
