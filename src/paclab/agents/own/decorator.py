"""`@paclab.fast`."""

import functools
import inspect
from typing import Any, TypeVar

from paclab.errors import PaclabError

MARK = "_paclab_fast"

Thing = TypeVar("Thing")


def fast(function: Thing) -> Thing:
    """Have a bot, a ghost team, features or a reward compiled, with all that it calls.

    It plays the same games as without the decorator. Called from your own Python, it is still the
    plain function.
    """
    if not (inspect.isfunction(function) or inspect.isclass(function)):
        raise PaclabError(
            f"write @paclab.fast right above a `def`; {function!r:.80} is no function"
        )
    setattr(function, MARK, True)
    return function


def is_fast(thing: Any) -> bool:
    if isinstance(thing, functools.partial):
        return is_fast(thing.func)
    ways_in = thing, getattr(thing, "act", None), getattr(thing, "__call__", None)  # noqa: B004
    return any(getattr(way, MARK, False) is True for way in ways_in)
