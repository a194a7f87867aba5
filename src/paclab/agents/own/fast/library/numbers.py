"""What numbers can do beyond the machine's own operators, and `math`."""

import math
import sys
from collections.abc import Iterable
from typing import Any

import numpy as np

from paclab.agents.own.fast.library import core
from paclab.agents.own.fast.library.core import replaces
from paclab.mazes.directions import ACTIONS

NAMES = tuple(way.name for way in ACTIONS)
SPELLINGS = tuple(map(str, ACTIONS))
COMPENSATES = sys.version_info >= (3, 12)
"""Whether `sum` makes up for rounding."""
MAX_DIGITS, MAX_EXACT = 15, 2.0**40
NEARLY_HALF = 0.499


class FloatMethods:
    def __mod__(self: Any, other: Any) -> float:
        if not isinstance(other, int | float):
            return NotImplemented
        rest = math.fmod(self, other)
        if rest == 0:
            return math.copysign(0.0, other)
        return rest + other if (other < 0) != (rest < 0) else rest

    def __floordiv__(self: Any, other: Any) -> float:
        return core.nearest((self - self % other) / other)

    def is_integer(self: Any) -> bool:
        return isfinite(self) and core.floor(self) == self


class IntMethods(FloatMethods):
    def __pow__(self: Any, exponent: int) -> int:
        if exponent < 0:
            raise ValueError
        result, factor = 1, int(self)
        while exponent:
            if exponent & 1:
                result = core.product_of(result, factor)
            exponent >>= 1
            if exponent:
                factor = core.product_of(factor, factor)
        return result

    def bit_length(self: Any) -> int:
        rest, length = abs(self), 0
        while rest:
            rest, length = rest >> 1, length + 1
        return length


class ActionMethods:
    @property
    def name(self: Any) -> str:
        return NAMES[self]

    @property
    def value(self: Any) -> int:
        return int(self)


@replaces(int)
def int_(number: Any = 0) -> int:
    return core.as_int(number)


@replaces(float, np.float64)
def float_(number: Any = 0.0) -> float:
    return core.as_float(number)


@replaces(abs, np.abs)
def abs_(number: Any) -> Any:
    return math.fabs(number) if isinstance(number, float) else -number if number < 0 else number + 0


@replaces(round)
def round_(number: Any, ndigits: Any = None) -> Any:
    if ndigits is None:
        return int(core.nearest(number))
    if not 0 <= ndigits <= MAX_DIGITS:
        raise ValueError
    if not isinstance(number, float) or not isfinite(number):
        return number
    scale = 10**ndigits
    rounded = core.nearest(number * scale)
    # Near a tie only the decimal digits can tell, unless the number is a few halves of halves.
    is_exact = (number * 1024).is_integer() and ndigits < MAX_DIGITS // 4
    if abs(rounded) > MAX_EXACT or (abs(number * scale - rounded) > NEARLY_HALF and not is_exact):
        raise ValueError
    return rounded / scale


@replaces(divmod)
def divmod_(one: Any, other: Any) -> tuple[Any, Any]:
    return one // other, one % other


@replaces(pow)
def pow_(base: Any, exp: Any) -> Any:
    return base**exp


@replaces(sum)
def sum_(items: Iterable[Any], start: Any = 0) -> Any:
    total, lost = start, 0.0
    for item in items:
        after = total + item
        if COMPENSATES and isinstance(item, float):
            lost += (total - after) + item if abs(total) >= abs(item) else (item - after) + total
        total = after
    if COMPENSATES and isinstance(total, float) and isfinite(lost):
        return total + lost
    return total


@replaces(math.prod)
def prod(items: Iterable[Any], *, start: Any = 1) -> Any:
    for item in items:
        is_whole = isinstance(item, int) and isinstance(start, int)
        start = core.product_of(start, item) if is_whole else start * item
    return start


@replaces(math.floor)
def floor(number: float) -> int:
    return int(core.floor(number))


@replaces(math.ceil)
def ceil(number: float) -> int:
    return -floor(-number)


@replaces(math.log)
def log(number: float, base: Any = None) -> float:
    return core.logarithm(number) if base is None else core.logarithm(number) / core.logarithm(base)


@replaces(math.isfinite, np.isfinite)
def isfinite(number: float) -> bool:
    return -math.inf < number < math.inf


@replaces(math.isinf, np.isinf)
def isinf(number: float) -> bool:
    return number == math.inf or number == -math.inf


@replaces(math.isnan, np.isnan)
def isnan(number: float) -> bool:
    return number != number


@replaces(math.isclose)
def isclose(a: float, b: float, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    room = max(rel_tol * max(abs(a), abs(b)), abs_tol)
    return a == b or (isfinite(a) and isfinite(b) and abs(a - b) <= room)


@replaces(math.hypot)
def hypot(*sides: float) -> float:
    """Exact squares, as of positions, give Python's very result. Others are left to it."""
    total = 0.0
    for side in sides:
        if not (float(side) * 1024).is_integer() or abs(side) > 1024:
            raise ValueError
        total += side * side
    return math.sqrt(total)


@replaces(math.dist)
def dist(one: Any, other: Any) -> float:
    (x, y), (other_x, other_y) = one, other
    return hypot(x - other_x, y - other_y)


@replaces(np.clip)
def clip(number: float, least: float, most: float) -> float:
    return min(max(number, least), most)


@replaces(np.sign)
def sign(number: float) -> Any:
    return (number > 0) - (number < 0) + (0.0 if isinstance(number, float) else 0)


core.STAND_INS |= {np.sqrt: math.sqrt, math.trunc: int_}
