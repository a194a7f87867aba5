"""NumPy's arrays, as far as the results are NumPy's to the last digit."""

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

from paclab.agents.own.fast.library import core
from paclab.agents.own.fast.library.core import replaces
from paclab.agents.own.fast.library.sequences import sliced

PAIRWISE_FROM = 8
"""NumPy adds up so many numbers in another order."""


def _single(number: Any) -> Any:
    if not isinstance(number, int | float):
        core.refuse("an array of several dimensions can only be indexed: go through its rows")
    return number


def _for_each(operation: Any) -> Any:
    def on_arrays(self: Any, other: Any) -> "Array":
        if isinstance(other, int | float):
            return Array(operation(_single(number), other) for number in self)
        pairs = zip(self, other, strict=True)
        return Array(operation(_single(a), _single(b)) for a, b in pairs)

    return on_arrays


class ArrayMethods:
    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Array(sliced(self, index))
        if not isinstance(index, tuple):
            return self[operator.index(index)]
        return self[index[0]] if len(index) == 1 else self[index[0]][index[1:]]

    def item(self, index: int) -> Any:
        return self[index]

    @property
    def size(self: Any) -> int:
        return len(self) * (self[0].size if isinstance(self[0], np.ndarray) else 1)

    def tolist(self: Any) -> list[Any]:
        return [item.tolist() if isinstance(item, np.ndarray) else item for item in self]

    def sum(self: Any) -> Any:
        if len(self) >= PAIRWISE_FROM:
            raise ValueError
        total = 0
        for number in self:
            total += _single(number)
        return total

    def mean(self) -> float:
        return self.sum() / self.size

    def min(self: Any) -> Any:
        return self[self.argmin()]

    def max(self: Any) -> Any:
        return self[self.argmax()]

    def __neg__(self: Any) -> "Array":
        return Array(-number for number in self)

    __add__ = __radd__ = _for_each(operator.add)
    __mul__ = __rmul__ = _for_each(operator.mul)
    __sub__, __rsub__ = _for_each(operator.sub), _for_each(lambda one, other: other - one)
    __truediv__ = _for_each(lambda one, other: one / other)
    __rtruediv__ = _for_each(lambda one, other: other / one)

    def __iadd__(self, other: Any) -> Any:  # type: ignore[misc]
        return core.refuse("an array cannot be changed as a whole: write `a = a + b`")

    __isub__ = __imul__ = __itruediv__ = __iadd__

    def __eq__(self, other: Any) -> Any:
        return core.refuse("arrays cannot be compared: go through them in a loop")

    def argmax(self: Any) -> int:
        return max(range(len(self)), key=lambda place: _single(self[place]))

    def argmin(self: Any) -> int:
        return min(range(len(self)), key=lambda place: _single(self[place]))


class Array(ArrayMethods):
    """One that compiled code makes, of one dimension."""

    stands_for = np.ndarray

    def __init__(self, items: Iterable[Any]) -> None:
        self._items = list(items)

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        return Array(self._items[index]) if isinstance(index, slice) else self._items[index]

    def __setitem__(self, index: int, number: float) -> None:
        self._items[index] = number if isinstance(self._items[0], float) else int(number)


@replaces(np.array, np.asarray)
def array(numbers: Iterable[Any], dtype: Any = None) -> Array:
    if dtype is not None and dtype is not float and dtype is not np.float64:
        core.refuse("compiled code makes arrays of plain floats only: leave out `dtype`")
    return Array(_single(number) + (0 if dtype is None else 0.0) for number in numbers)


@replaces(np.zeros)
def zeros(size: int) -> Array:
    return Array([0.0] * size)


core.STAND_INS |= {
    np.argmax: lambda numbers: array(numbers).argmax(),
    np.argmin: lambda numbers: array(numbers).argmin(),
    np.sum: lambda numbers: array(numbers).sum(),
    np.mean: lambda numbers: array(numbers).mean(),
}
