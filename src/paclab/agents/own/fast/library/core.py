"""What the rest of the library is built on. `primitives` says how the empty ones are compiled."""

import hashlib
import operator
import random
import struct
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, NoReturn, TypeVar

import numpy as np

ITEM = "item"
WITHOUT_SIGN = 2**63 - 1
MAKE_TEXT = {"str", "repr", "format", "join", "add", "mod", "mul", "lower", "upper", "title"}
MAKE_TEXT |= {"capitalize", "strip", "replace", "ljust", "rjust", "center"}
NO_MEMORY = (
    "a compiled function keeps nothing from one answer to the next, so it cannot change a global, "
    "`self` or a default value: work it out from the view, or make the list inside the function"
)

STAND_INS: dict[Any, Any] = {}
STARRED: dict[Any, Any] = {}
"""For `function(*items)` where the number of items is not known: what is given the list."""
TEXTS: dict[int, str] = {}

Thing = TypeVar("Thing")


def replaces(*originals: Any, among: dict[Any, Any] = STAND_INS) -> Callable[[Thing], Thing]:
    def register(thing: Thing) -> Thing:
        among.update(dict.fromkeys(originals, thing))
        return thing

    return register


class Block:
    """Room for some items. In plain Python, those of a constant."""

    def __init__(self, items: Sequence[Any]) -> None:
        self.items = items


class Slice(NamedTuple):
    start: Any
    stop: Any
    step: Any
    stands_for = slice  # type: ignore[misc]


def _primitive(name: str) -> Callable[..., Any]:
    def only_compiled(*arguments: Any) -> NoReturn:
        raise NotImplementedError(name)

    only_compiled.__name__ = name
    return only_compiled


give_up = _primitive("give_up")
refuse, is_fixed = _primitive("refuse"), _primitive("is_fixed")
in_python = _primitive("in_python")
text, lowest_bit = _primitive("text"), _primitive("lowest_bit")
bound_table = _primitive("bound_table")
replace = replaces(Slice._replace.__code__)(_primitive("_replace"))
new_block, grown = _primitive("new_block"), _primitive("grown")
get_item, set_item = _primitive("get_item"), _primitive("set_item")
checked_index, words_of = _primitive("checked_index"), _primitive("words_of")
as_int, as_float, product_of = _primitive("int"), _primitive("float"), _primitive("product_of")
logarithm, floor, nearest = _primitive("log"), _primitive("floor"), _primitive("round")


def scramble(value: Any) -> int:
    """The same for equal numbers and strings, here and compiled. Other constants get 0."""
    if isinstance(value, int | float | np.number):
        return struct.unpack("q", struct.pack("d", value))[0] & WITHOUT_SIGN
    return hash_of_text(value) if isinstance(value, str) else 0


def hash_of_text(string: str) -> int:
    digest = hashlib.sha256(string.encode(errors="surrogatepass")).digest()
    number = int.from_bytes(digest) & WITHOUT_SIGN
    TEXTS[number] = string
    return number


def is_global_chance(thing: Any) -> bool:
    owner = getattr(thing, "__self__", None)
    return isinstance(owner, random.Random | np.random.RandomState | np.random.Generator)


class Changed(Exception):
    """Compiled code was about to change a constant, at this place."""


class Polled(Exception):
    """Compiled code has been looping for a while."""


def refuse_change(place: str) -> None:
    raise Changed(place)


def check_clock(is_first: bool, place: str) -> None:
    raise Polled(is_first, place)


def nothing(*arguments: Any) -> None:
    pass


@replaces(operator.neg)
def negative(number: Any) -> Any:
    return number * -1 if isinstance(number, int | float) else number.__neg__()


def is_among(wanted: Any, items: Iterable[Any]) -> bool:
    for item in items:  # noqa: SIM110
        if item == wanted:
            return True
    return False


def at_least(items: Iterable[Any], count: int) -> list[Any]:
    listed = list(items)
    if len(listed) < count:
        raise ValueError
    return listed


def exactly(items: Any, count: int) -> Any:
    listed = items if isinstance(items, list | tuple) else list(items)
    if len(listed) != count:
        raise ValueError
    return listed
