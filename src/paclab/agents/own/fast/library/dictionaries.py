"""Dicts and sets. They also run as plain Python, to lay out the constant ones."""

import collections
from collections.abc import Iterable, Iterator
from typing import Any, Self

from paclab.agents.own.fast.library import core
from paclab.agents.own.fast.library.core import WITHOUT_SIGN, replaces

FIRST_SLOTS = 8
EMPTY = -1
SMALLEST_SET = 8
"""Python keeps whole numbers below this, such as directions, in their order."""
SPREAD, HALF = 0x1E3779B97F4A7C15, 32
NO_ORDER = "a set has no fixed order: go through `sorted(...)` of it, or use a list or a dict"


@replaces(hash)
def hash_of(key: Any) -> int:
    if not isinstance(key, tuple):
        return core.scramble(key)
    total = 0
    for item in key:
        total = _mixed(total + hash_of(item))
    return total


def _mixed(number: int) -> int:
    number &= WITHOUT_SIGN
    return (number ^ number >> HALF) * SPREAD & WITHOUT_SIGN


class Table:
    """Keys in the order in which they came, and slots that lead from a hash to a key's place."""

    def __init__(self) -> None:
        self._keys: list[Any] = []
        self._hashes: list[int] = []
        self._slots = [EMPTY] * FIRST_SLOTS

    def _find(self, key: Any, hashed: int) -> int:
        slots, slot = self._slots, hashed
        while (place := slots[slot & len(slots) - 1]) != EMPTY:
            if self._keys[place] == key:
                break
            slot += 1
        return place

    def _place(self, key: Any) -> int:
        return self._find(key, _mixed(hash_of(key)) >> HALF)

    def _claim(self, key: Any) -> int:
        """The place of a key, which is added if it is new."""
        hashed = _mixed(hash_of(key)) >> HALF
        place = self._find(key, hashed)
        if place == EMPTY:
            place = len(self._keys)
            self._keys.append(key)
            self._hashes.append(hashed)
            self._index_from(place if 2 * place < len(self._slots) else EMPTY)
        return place

    def _index_from(self, first: int) -> None:
        """From EMPTY, it starts again with slots to spare."""
        if first == EMPTY:
            size = len(self._slots)
            self._slots, first = [EMPTY] * (4 * size if 2 * len(self._keys) > size else size), 0
        slots = self._slots
        for place in range(first, len(self._keys)):
            slot = self._hashes[place]
            while slots[slot & len(slots) - 1] != EMPTY:
                slot += 1
            slots[slot & len(slots) - 1] = place

    def _drop(self, place: int) -> None:
        self._keys.pop(place)
        self._hashes.pop(place)
        self._index_from(EMPTY)

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, key: Any) -> bool:
        return self._place(key) != EMPTY


class Entries:
    """A dictionary's keys or items. They have an order, but it plays no part in equality."""

    def __init__(self, entries: list[Any]) -> None:
        self._entries = entries

    def __iter__(self) -> Any:
        return self._entries

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, place: int) -> Any:
        """For `reversed`."""
        return self._entries[place]

    def __contains__(self, entry: Any) -> bool:
        return entry in self._entries

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, set | Entries):
            return False
        return len(self) == len(other) and all(entry in other for entry in self._entries)

    __hash__ = None  # type: ignore[assignment]


@replaces(dict, collections.OrderedDict)
class Dict(Table):
    stands_for: Any = dict

    def __init__(self, items: Any = None) -> None:
        super().__init__()
        self._values: list[Any] = []
        if items is not None:
            self.update(items)

    def update(self, items: Any) -> None:
        for key, value in items.items() if isinstance(items, dict) else items:
            self[key] = value

    def __setitem__(self, key: Any, value: Any) -> None:
        place = self._claim(key)
        if place == len(self._values):
            self._values.append(value)
        else:
            self._values[place] = value

    def __getitem__(self, key: Any) -> Any:
        place = self._place(key)
        return self.__missing__(key) if place == EMPTY else self._values[place]

    def __missing__(self, key: Any) -> Any:
        raise KeyError

    def get(self, key: Any, default: Any = None) -> Any:
        place = self._place(key)
        return default if place == EMPTY else self._values[place]

    def setdefault(self, key: Any, default: Any = None) -> Any:
        place = self._claim(key)
        if place == len(self._values):
            self._values.append(default)
        return self._values[place]

    def pop(self, key: Any, *default: Any) -> Any:
        place = self._place(key)
        if place == EMPTY:
            return default[0]
        self._drop(place)
        return self._values.pop(place)

    __delitem__ = pop

    def __iter__(self) -> Any:
        return self._keys

    def keys(self) -> Entries:
        return Entries(self._keys)

    def values(self) -> list[Any]:
        return self._values

    def items(self) -> Entries:
        return Entries([(self._keys[n], self._values[n]) for n in range(len(self._keys))])

    def copy(self) -> "Dict":
        return Dict(self)

    def __or__(self, other: Any) -> "Dict":
        both = Dict(self)
        both.update(other)
        return both

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, dict):
            return NotImplemented
        return len(self) == len(other) and all(
            k in other and other[k] == v for k, v in self.items()
        )


@replaces(dict.fromkeys)
def from_keys(keys: Iterable[Any], value: Any = None) -> Dict:
    return Dict((key, value) for key in keys)


@replaces(collections.defaultdict)
class DefaultDict(Dict):
    stands_for = collections.defaultdict

    def __init__(self, default_factory: Any, items: Any = None) -> None:
        super().__init__(items)
        self._make = default_factory

    def __missing__(self, key: Any) -> Any:
        return self.setdefault(key, self._make())


@replaces(collections.Counter)
class Counter(Dict):
    stands_for = collections.Counter

    def update(self, items: Any) -> None:
        for key in items:
            self[key] += items[key] if isinstance(items, dict) else 1

    def __missing__(self, key: Any) -> int:
        return 0

    def most_common(self, n: int | None = None) -> list[tuple[Any, int]]:
        return sorted(self.items(), key=lambda pair: pair[1], reverse=True)[:n]


@replaces(set, frozenset)
class Set(Table):
    stands_for = set

    def __init__(self, items: Any = None) -> None:
        super().__init__()
        if items is not None:
            self.update(items)

    def add(self, item: Any) -> None:
        self._claim(item)

    def update(self, items: Any) -> None:
        if isinstance(items, list | tuple) and 2 * len(items) > len(self._slots):
            self._slots = [EMPTY] * (2 << len(items).bit_length())
            self._index_from(0)
        for item in in_any_order(items):
            self._claim(item)

    def discard(self, item: Any) -> None:
        if (place := self._place(item)) != EMPTY:
            self._drop(place)

    def remove(self, item: Any) -> None:
        if item not in self:
            raise KeyError
        self.discard(item)

    def __iter__(self) -> Any:
        for key in self._keys:
            if not isinstance(key, int):
                core.refuse(NO_ORDER)
            if not 0 <= key < SMALLEST_SET:
                raise ValueError
        return sorted(self._keys)

    def copy(self) -> "Set":
        return Set(self)

    def union(self, other: Any) -> "Set":
        both = Set(self)
        both.update(other)
        return both

    def intersection(self, other: Any) -> "Set":
        return Set(item for item in in_any_order(other) if item in self)

    def difference(self, other: Any) -> "Set":
        others = other if isinstance(other, set) else Set(other)
        return Set(item for item in self._keys if item not in others)

    def issubset(self, other: Any) -> bool:
        return len(self.difference(other)) == 0

    def __ior__(self, other: Any) -> Self:  # type: ignore[misc]
        self.update(other)
        return self

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, set) and len(self) == len(other) and self.issubset(other)

    def __hash__(self) -> int:
        return len(self)

    __or__, __and__, __sub__, __le__ = union, intersection, difference, issubset


class FixedSet(Set):
    """A constant, whose order is known."""

    def __iter__(self) -> Iterator[Any]:
        return self._keys  # type: ignore[return-value]


def in_any_order(items: Any) -> Any:
    """For those whose result does not depend on the order."""
    return items._keys if hasattr(items, "_claim") else items
