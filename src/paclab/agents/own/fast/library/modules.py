"""The parts of `operator`, `itertools`, `heapq`, `bisect` and `copy` that bots use."""

import bisect
import copy
import functools
import heapq
import itertools
import operator
from collections.abc import Iterable, Iterator
from typing import Any

from paclab.agents.own.fast.library import core
from paclab.agents.own.fast.library.core import STARRED, replaces

core.STAND_INS |= {
    operator.lt: lambda one, other: one < other,
    operator.gt: lambda one, other: one > other,
    operator.eq: lambda one, other: one == other,
    operator.add: lambda one, other: one + other,
    operator.sub: lambda one, other: one - other,
    operator.mul: lambda one, other: one * other,
    operator.itemgetter: lambda index: functools.partial(_item, index),
    operator.attrgetter: lambda name: functools.partial(_attribute, name),
    copy.copy: lambda thing: thing.__copy__(),
    copy.deepcopy: lambda thing: thing.__deepcopy__(None),
}


def _item(index: Any, holder: Any) -> Any:
    return holder[index]


def _attribute(name: str, holder: Any) -> Any:
    return getattr(holder, name)


@replaces(functools.reduce)
def reduce(function: Any, items: Iterable[Any], *initial: Any) -> Any:
    rest = iter(items)
    total = initial[0] if initial else next(rest)
    for item in rest:
        total = function(total, item)
    return total


@replaces(itertools.count)
class Count:
    def __init__(self, start: Any = 0, step: Any = 1) -> None:
        self._next, self._step = start, step

    def __next__(self) -> Any:
        number = self._next
        self._next = number + self._step
        return number


@replaces(itertools.repeat)
def repeat(item: Any, times: int | None = None) -> Iterator[Any]:
    for _ in itertools.count() if times is None else range(times):
        yield item


@replaces(itertools.chain)
def chain(*rows: Iterable[Any]) -> Iterator[Any]:
    return _flattened(rows)


@replaces(itertools.chain.from_iterable)
@replaces(itertools.chain, among=STARRED)
def _flattened(rows: Iterable[Iterable[Any]]) -> Iterator[Any]:
    return (item for row in rows for item in row)


@replaces(itertools.islice)
def islice(items: Iterable[Any], stop: int) -> Iterator[Any]:
    return (item for _, item in zip(range(stop), items))  # noqa: B905


@replaces(itertools.accumulate)
def accumulate(items: Iterable[Any]) -> Iterator[Any]:
    total = 0
    for item in items:
        total += item
        yield total


@replaces(itertools.pairwise)
def pairwise(items: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    listed = list(items)
    return ((listed[place - 1], listed[place]) for place in range(1, len(listed)))


@replaces(itertools.product)
def product(*rows: Iterable[Any], repeat: Any = None) -> Iterator[tuple[Any, ...]]:
    if repeat is not None:
        return _product([list(row) for row in rows] * repeat)
    if len(rows) == 2:
        others = list(rows[1])
        return ((one, other) for one in rows[0] for other in others)
    return _product(rows)


@replaces(itertools.product, among=STARRED)
def _product(rows: Iterable[Iterable[Any]]) -> Iterator[tuple[Any, ...]]:
    pools = [list(row) for row in rows]
    places, more = [0] * len(pools), all(pools)
    while more:
        yield tuple(pools[number][places[number]] for number in range(len(pools)))
        more = False
        for number in range(len(pools) - 1, -1, -1):
            places[number] = (places[number] + 1) % len(pools[number])
            if more := places[number] > 0:
                break


@replaces(itertools.combinations)
def combinations(items: Iterable[Any], r: int) -> Iterator[tuple[Any, ...]]:
    pool = list(items)
    for places in _product([range(len(pool))] * r):
        if all(one < other for one, other in pairwise(places)):
            yield tuple(pool[place] for place in places)


@replaces(itertools.permutations)
def permutations(items: Iterable[Any], r: int | None = None) -> Iterator[tuple[Any, ...]]:
    pool = list(items)
    for places in _product([range(len(pool))] * (len(pool) if r is None else r)):
        if all(places.count(place) == 1 for place in places):
            yield tuple(pool[place] for place in places)


@replaces(bisect.bisect_right)
def bisect_right(items: Any, wanted: Any, lo: int = 0, hi: int | None = None) -> int:
    end = len(items) if hi is None else hi
    while lo < end:
        middle = (lo + end) // 2
        lo, end = (lo, middle) if wanted < items[middle] else (middle + 1, end)
    return lo


@replaces(bisect.bisect_left)
def bisect_left(items: Any, wanted: Any, lo: int = 0, hi: int | None = None) -> int:
    end = len(items) if hi is None else hi
    while lo < end:
        middle = (lo + end) // 2
        lo, end = (middle + 1, end) if items[middle] < wanted else (lo, middle)
    return lo


# A heap makes the very comparisons that Python's does, so equal items come out in the same order.


@replaces(heapq.heappush)
def heappush(heap: list[Any], item: Any) -> None:
    heap.append(item)
    _rise(heap, len(heap) - 1, 0, item)


@replaces(heapq.heappop)
def heappop(heap: list[Any]) -> Any:
    least, last = heap[0], heap.pop()
    if heap:
        _sink(heap, 0, last)
    return least


@replaces(heapq.heapify)
def heapify(heap: list[Any]) -> None:
    for place in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, place, heap[place])


@replaces(heapq.nsmallest)
def nsmallest(n: int, items: Iterable[Any], key: Any = None) -> list[Any]:
    return sorted(items, key=key)[: max(n, 0)]


@replaces(heapq.nlargest)
def nlargest(n: int, items: Iterable[Any], key: Any = None) -> list[Any]:
    return sorted(items, key=key, reverse=True)[: max(n, 0)]


def _rise(heap: list[Any], place: int, top: int, item: Any) -> None:
    while place > top and item < heap[(place - 1) // 2]:
        heap[place] = heap[(place - 1) // 2]
        place = (place - 1) // 2
    heap[place] = item


def _sink(heap: list[Any], top: int, item: Any) -> None:
    place = top
    while (child := 2 * place + 1) < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[place], place = heap[child], child
    _rise(heap, place, top, item)
