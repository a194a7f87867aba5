"""Python's containers and everyday functions, in Python that is compiled in their place.

A test such as `isinstance(key, tuple)` or `key is None` is settled while compiling, so only the
branch that applies becomes code. A `raise` gives up, and plain Python then raises the real error.
"""

from typing import Any

import numpy as np

from paclab.agents.own.fast.library import arrays, builtins, game, modules, numbers, sequences
from paclab.agents.own.fast.library.core import STAND_INS, STARRED
from paclab.mazes.directions import Action

__all__ = ["STARRED", "builtins", "game", "methods_for", "modules", "stand_in"]

METHODS: dict[type, type] = {
    Action: numbers.ActionMethods,
    int: numbers.IntMethods,
    float: numbers.FloatMethods,
    str: builtins.TextMethods,
    tuple: sequences.TupleMethods,
    np.ndarray: arrays.ArrayMethods,
}


def stand_in(function: Any) -> Any:
    """What is compiled in place of a function or a class: the library's, or else itself."""
    # Each named tuple has methods of its own, with the same code.
    return STAND_INS.get(function) or STAND_INS.get(getattr(function, "__code__", None), function)


def methods_for(cls: Any) -> list[type]:
    """The library's classes that hold the methods of one of Python's."""
    owners = [METHODS[base] for base in getattr(cls, "__mro__", ()) if base in METHODS]
    return [each for owner in owners for each in owner.__mro__[:-1]]
