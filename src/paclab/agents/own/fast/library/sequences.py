"""Lists, tuples of any length, deques and ranges."""

import collections
import operator
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self

from paclab.agents.own.fast.library import core
from paclab.agents.own.fast.library.core import checked_index, get_item, replaces, set_item

FIRST_ROOM = 4


class Common:
    """What every sequence can do."""

    def index(self: Any, wanted: Any) -> int:
        for place in range(len(self)):
            if self[place] == wanted:
                return place
        raise ValueError

    def count(self: Any, wanted: Any) -> int:
        return sum(item == wanted for item in self)


class Ordered(Common):
    def __eq__(self: Any, other: Any) -> bool:
        if not isinstance(other, list if isinstance(self, list) else tuple):
            return NotImplemented
        return len(self) == len(other) and _first_difference(self, other) == len(self)

    def __lt__(self, other: Any) -> bool:
        return _precedes(self, other, False)

    def __le__(self, other: Any) -> bool:
        return _precedes(self, other, True)

    def __add__(self: Any, other: Any) -> Any:
        if not isinstance(other, list if isinstance(self, list) else tuple):
            return NotImplemented
        joined: Any = list(self) if isinstance(self, list) else Series(self)
        joined._extend(other)
        return joined

    def __mul__(self: Any, times: int) -> Any:
        room = core.product_of(len(self), max(operator.index(times), 0))
        repeated = List(None, room) if isinstance(self, list) else Series(None, room)
        for place in range(len(self)):
            item = self[place]
            for time in range(times):
                set_item(repeated._block, time * len(self) + place, item)
        repeated._size = room
        return repeated

    __rmul__ = __mul__


def _first_difference(one: Any, other: Any) -> int:
    place = 0
    while place < len(one) and place < len(other) and one[place] == other[place]:
        place += 1
    return place


def _precedes(one: Any, other: Any, if_equal: bool) -> bool:
    place = _first_difference(one, other)
    if place < len(one) and place < len(other):
        return one[place] < other[place]
    return len(one) < len(other) or (if_equal and len(one) == len(other))


def sliced(items: Any, part: Any) -> Iterator[Any]:
    size, step = len(items), 1 if part.step is None else part.step
    least = -1 if step < 0 else 0
    first, last = (size - 1, -1) if step < 0 else (0, size)
    start = first if part.start is None else _clamped(part.start, size, least)
    stop = last if part.stop is None else _clamped(part.stop, size, least)
    for place in range(start, stop, step):
        yield items[place]


def _clamped(place: int, size: int, least: int) -> int:
    return max(place + size, least) if place < 0 else min(place, size + least)


class TupleMethods(Ordered):
    """For a tuple whose length is known. Its items may be of different kinds."""

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return self[operator.index(index)]
        return Series(sliced(self, index))

    def __lt__(self, other: Any) -> bool:
        return _tuple_precedes(self, other, False)

    def __le__(self, other: Any) -> bool:
        return _tuple_precedes(self, other, True)


@replaces(core.Slice._asdict.__code__)
def _as_dict(named: Any) -> dict[str, Any]:
    return dict(zip(named._fields, named, strict=True))


def _tuple_precedes(one: Any, other: Any, if_equal: bool) -> bool:
    if hasattr(other, "_extend"):
        return _precedes(one, other, if_equal)
    if len(one) == 0 or len(other) == 0:
        return len(one) < len(other) or (if_equal and len(one) == len(other))
    if one[0] == other[0]:
        return _tuple_precedes(one[1:], other[1:], if_equal)
    return one[0] < other[0]


@replaces(tuple)
class Series(Ordered):
    """A tuple whose length is not known while compiling."""

    stands_for: Any = tuple

    def __init__(self, items: Any = None, room: int = FIRST_ROOM) -> None:
        self._size, self._room, self._block = 0, room, core.new_block(room)
        if items is not None:
            self._extend(items)

    @classmethod
    def holding(cls, items: Any) -> Self:
        """In plain Python: a constant."""
        series = object.__new__(cls)
        series._size, series._room, series._block = len(items), len(items), core.Block(items)
        return series

    def _append(self, item: Any) -> None:
        size = self._size
        self._size = size + 1
        if size == self._room:
            self._room = 2 * (size + FIRST_ROOM)
            self._block = core.grown(self._block, size, self._room)
        set_item(self._block, size, item)

    def _extend(self, items: Iterable[Any]) -> None:
        for item in items:
            self._append(item)

    def __len__(self) -> int:
        return self._size

    def __at__(self, place: int) -> Any:
        """For loops, which keep within the length."""
        return get_item(self._block, place)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return self.__class__(sliced(self, index))
        return get_item(self._block, checked_index(index, self._size))


@replaces(list)
class List(Series):
    stands_for = list
    append, extend = Series._append, Series._extend

    def __setitem__(self, index: Any, item: Any) -> None:
        if isinstance(index, slice):
            self._replace(index, list(item))
        else:
            set_item(self._block, checked_index(index, self._size), item)

    def _replace(self, part: Any, items: list[Any]) -> None:
        if part.step is not None:
            raise ValueError
        start = 0 if part.start is None else _clamped(part.start, self._size, 0)
        stop = self._size if part.stop is None else _clamped(part.stop, self._size, 0)
        items.extend(self[max(start, stop) :])
        self._size = start
        self._extend(items)

    def __iadd__(self, items: Iterable[Any]) -> Self:  # type: ignore[misc]
        self._extend(items)
        return self

    def pop(self, index: int = -1) -> Any:
        item = self[index]
        for place in range(checked_index(index, self._size), self._size - 1):
            set_item(self._block, place, get_item(self._block, place + 1))
        self._size -= 1
        return item

    __delitem__ = pop

    def insert(self, index: int, item: Any) -> None:
        place = _clamped(index, self._size, 0)
        self._append(item)
        for later in range(self._size - 1, place, -1):
            self[later] = self[later - 1]
        self[place] = item

    def remove(self, item: Any) -> None:
        self.pop(self.index(item))

    def clear(self) -> None:
        self._size = 0

    def copy(self) -> Self:
        return self.__class__(self)

    __copy__ = copy

    def reverse(self) -> None:
        for place in range(self._size // 2):
            self[place], self[-1 - place] = self[-1 - place], self[place]

    def sort(self, *, key: Any = None, reverse: bool = False) -> None:
        items = list(self)  # type: ignore[call-overload]
        order = _sorted_places(items if key is None else [key(item) for item in items], reverse)
        for place in range(self._size):
            self[place] = items[order[place]]


def _sorted_places(keys: list[Any], reverse: bool) -> list[int]:
    """A merge sort, which like Python's leaves equal items in their order."""
    size, width = len(keys), 1
    order, merged = list(range(size)), [0] * size
    while width < size:
        for start in range(0, size, 2 * width):
            left, middle, end = start, min(start + width, size), min(start + 2 * width, size)
            right = middle
            for place in range(start, end):
                takes_right = left == middle
                if not takes_right and right < end:
                    one, other = (left, right) if reverse else (right, left)
                    takes_right = keys[order[one]] < keys[order[other]]
                merged[place] = order[right if takes_right else left]
                left, right = left + (not takes_right), right + takes_right
        order, merged, width = merged, order, 2 * width
    return order


@replaces(collections.deque)
class Deque(Common):
    stands_for = collections.deque

    def __init__(self, iterable: Any = None) -> None:
        self._items, self._first = list(iterable), 0

    def __len__(self) -> int:
        return len(self._items) - self._first

    def __getitem__(self, index: int) -> Any:
        return self._items[self._first + checked_index(index, len(self))]

    def append(self, item: Any) -> None:
        self._items.append(item)

    def extend(self, items: Iterable[Any]) -> None:
        self._items.extend(items)

    def appendleft(self, item: Any) -> None:
        self._items.insert(self._first, item)

    def pop(self) -> Any:
        checked_index(0, len(self))
        return self._items.pop()

    def popleft(self) -> Any:
        self._first += 1
        return self._items[self._first - 1]


class Range(NamedTuple):
    start: int
    step: int
    size: int

    def __len__(self) -> int:
        return self.size

    def __at__(self, place: int) -> int:
        return self.start + place * self.step

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Series(sliced(self, index))
        return self.__at__(checked_index(index, self.size))


Range.stands_for = range  # type: ignore[attr-defined]


@replaces(range)
def range_(start: int, stop: Any = None, step: int = 1) -> Range:
    if stop is None:
        return Range(0, 1, max(operator.index(start), 0))
    start, stop, step = operator.index(start), operator.index(stop), operator.index(step)
    return Range(start, step, max(-((start - stop) // step), 0))
