"""Python's built-in functions for going through things, and for text."""

import operator
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from paclab.agents.own.fast.library import core
from paclab.agents.own.fast.library.core import STARRED, replaces
from paclab.agents.own.fast.library.dictionaries import in_any_order
from paclab.agents.own.fast.library.numbers import NAMES, SPELLINGS
from paclab.mazes.directions import Action

LOWER_CASE = {name: name.lower() for name in (*NAMES, *SPELLINGS)}
UPPER_CASE = {name: name.upper() for name in LOWER_CASE}


def _not_given() -> None:
    pass


@replaces(min)
def min_(first: Any, *others: Any, key: Any = None, default: Any = _not_given) -> Any:
    if len(others) == 1 and key is None:
        return others[0] if others[0] < first else first
    return _best(_with(first, others) if others else first, key, default, operator.lt)


@replaces(max)
def max_(first: Any, *others: Any, key: Any = None, default: Any = _not_given) -> Any:
    if len(others) == 1 and key is None:
        return others[0] if others[0] > first else first
    return _best(_with(first, others) if others else first, key, default, operator.gt)


def _with(first: Any, others: Any) -> list[Any]:
    return [first, *others]


def _best(items: Iterable[Any], key: Any, default: Any, beats: Any) -> Any:
    found = False
    for item in in_any_order(items) if key is None else items:
        worth = item if key is None else key(item)
        if not found or beats(worth, best_worth):  # type: ignore[has-type] # noqa: F821
            found, best, best_worth = True, item, worth  # noqa: F841
    if default is _not_given or found:
        return best
    return default


@replaces(any)
def any_(items: Iterable[Any]) -> bool:
    for item in in_any_order(items):  # noqa: SIM110
        if item:
            return True
    return False


@replaces(all)
def all_(items: Iterable[Any]) -> bool:
    for item in in_any_order(items):  # noqa: SIM110
        if not item:
            return False
    return True


@replaces(sorted)
def sorted_(items: Iterable[Any], *, key: Any = None, reverse: bool = False) -> list[Any]:
    listed = list(in_any_order(items) if key is None else items)
    listed.sort(key=key, reverse=reverse)
    return listed


@replaces(reversed)
def reversed_(items: Any) -> Iterator[Any]:
    listed = list(items) if isinstance(items, dict) else items
    for place in range(len(listed) - 1, -1, -1):
        yield listed[place]


@replaces(enumerate)
def enumerate_(items: Iterable[Any], start: int = 0) -> Iterator[tuple[int, Any]]:
    for item in items:
        yield start, item
        start += 1


@replaces(iter)
def iter_(items: Iterable[Any]) -> Iterator[Any]:
    for item in items:  # noqa: UP028
        yield item


@replaces(next)
def next_(items: Iterator[Any], *default: Any) -> Any:
    for item in items:
        return item
    return default[0]


@replaces(zip)
def zip_(*rows: Any, strict: bool = False) -> Iterator[tuple[Any, ...]]:
    return _zipped(rows, strict)


def _zipped(rows: Any, strict: bool) -> Iterator[tuple[Any, ...]]:
    if len(rows) == 1:
        return ((item,) for item in rows[0])
    if len(rows) == 2:
        return _pairs(rows[0], rows[1], strict)
    if len(rows) == 3:
        return (
            (a, b, c) for (a, b), c in _pairs(_pairs(rows[0], rows[1], strict), rows[2], strict)
        )
    pairs = _pairs(rows[0], _zipped(rows[1:], strict), strict)
    return ((first, *rest) for first, rest in pairs)


def _pairs(ones: Iterable[Any], others: Iterable[Any], strict: bool) -> Iterator[tuple[Any, Any]]:
    rest = iter(others)
    for one in ones:
        for other in rest:
            yield one, other
            break
        else:
            if strict:
                raise ValueError
            return
    if strict and any(True for _ in rest):
        raise ValueError


@replaces(zip, among=STARRED)
def _columns(rows: Any) -> Iterator[tuple[Any, ...]]:
    listed = list(rows)
    for place in range(min([len(row) for row in listed], default=0)):
        yield tuple(row[place] for row in listed)


@replaces(map)
def map_(function: Any, items: Iterable[Any], others: Any = None) -> Iterator[Any]:
    if others is None:
        return (function(item) for item in items)
    return (function(one, other) for one, other in _pairs(items, others, False))


@replaces(filter)
def filter_(test: Any, items: Iterable[Any]) -> Iterator[Any]:
    return (item for item in items if (item if test is None else test(item)))


@replaces(str)
def str_(value: Any = "") -> str:
    if isinstance(value, Action):
        return SPELLINGS[value]
    return value if isinstance(value, str) else core.text(str, value)


@replaces(repr)
def repr_(value: Any) -> str:
    return core.text(repr, value)


@replaces(format)
def format_(value: Any, style: str = "") -> str:
    return core.text(format, value, style)


class TextMethods:
    def __add__(self, other: Any) -> str:
        return core.text(operator.add, self, other) if isinstance(other, str) else NotImplemented

    def __mod__(self, values: Any) -> str:
        return core.text(operator.mod, self, values)

    def __mul__(self, times: int) -> str:
        return core.text(operator.mul, self, times)

    def lower(self) -> str:
        return _in_case(self, LOWER_CASE, str.lower)

    def upper(self) -> str:
        return _in_case(self, UPPER_CASE, str.upper)

    def join(self, parts: Iterable[str]) -> str:
        return core.text(str.join, self, list(parts))


def _in_case(string: Any, known: dict[str, str], change: Any) -> str:
    """The names of directions stay strings that can be compared."""
    return known[string] if core.is_fixed(string) and string in known else core.text(change, string)


STARRED |= {min: min_, max: max_}
core.STAND_INS |= {np.min: min_, np.max: max_, print: core.give_up}
