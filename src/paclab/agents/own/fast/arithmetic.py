"""Operators on numbers, with Python's results to the last bit."""

import math
from typing import Any

import numpy as np

from paclab.agents.own.fast.heap import Heap
from paclab.agents.own.fast.kinds import (
    ACTION,
    BOOL,
    FLOAT,
    INT,
    NUMBERS,
    Literal,
    Unsupported,
    Value,
    Word,
    literal,
    options,
    scalar_of,
)

BITS = 64
POWERS = 256
BASIC = {"+": "add", "-": "sub", "*": "mul"}
BITWISE = {"&": "and", "|": "or", "^": "xor"}
COMPARISONS = {"==", "!=", "<", "<=", ">", ">="}
NOT_WHOLE = (
    "a whole number is needed here, but this may be a float: use int(...), or do not keep floats "
    "in the same variable or list"
)


def is_number(value: Value) -> bool:
    return getattr(value.kind, "family", None) in NUMBERS


class Arithmetic(Heap):
    @property
    def in_users_code(self) -> bool:
        raise NotImplementedError

    def as_number(self, value: Value) -> Value:
        """Where it is an action or a whole number, which is all the same to arithmetic."""
        kinds = [scalar_of(option) for option in options(value.kind)]
        if len(kinds) > 1 and all(kind in (ACTION, INT) for kind in kinds):
            return Value(INT, self.converted(value, INT))
        return value

    def calculate(self, symbol: str, left: Value, right: Value) -> Value | None:
        """None for what the library does."""
        kinds = scalar_of(left.kind), scalar_of(right.kind)
        if symbol == "**" and kinds == (FLOAT, INT) and _is_discount(left):
            return self._discounted(left, self.word(right))
        if FLOAT in kinds or symbol == "/" or (symbol == "**" and _is_negative(right)):
            return self._with_floats(symbol, self.as_float(left), self.as_float(right))
        one, other = self.word(left), self.word(right)
        if symbol in COMPARISONS:
            return self.flag(self.op("compare", symbol, one, other))
        if symbol in BITWISE:
            word = self.op(BITWISE[symbol], one, other)
            return Value(BOOL if kinds == (BOOL, BOOL) else INT, (word,))
        if symbol in BASIC:
            # paclab's own code counts within bounds, and its random numbers mean to wrap round.
            work = self.exactly if self.in_users_code else self.op
            return Value(INT, (work(BASIC[symbol], one, other),))
        if symbol in ("//", "%"):
            return Value(INT, (self._divide(one, other)[symbol == "%"],))
        return Value(INT, (self._shift(symbol, one, other),)) if symbol in ("<<", ">>") else None

    def exactly(self, action: str, one: Word, other: Word) -> str:
        self.require(self.op("fits", action, one, other))
        return self.op(action, one, other)

    def whole(self, value: Value) -> Word:
        if not is_number(value):
            raise Unsupported("a whole number is needed here")
        if scalar_of(value.kind) is FLOAT:
            raise Unsupported(NOT_WHOLE)
        return self.word(value)

    def truncated(self, word: Word) -> Value:
        size = self.op("math", "fabs", word)
        self.require(self.op("float_compare", "<", size, self.word(literal(2.0 ** (BITS - 1)))))
        return Value(INT, (self.op("to_int", word),))

    def checked_math(self, name: str, *words: Word) -> Value:
        """A function of C's library. Python raises where that makes NaN or infinity of numbers."""
        result, infinity = self.op("math", name, *words), self.word(literal(math.inf))

        def is_finite(word: Word) -> str:
            return self.op("float_compare", "<", self.op("math", "fabs", word), infinity)

        is_fine: Any = is_finite(result)
        for word in words:
            is_fine = self.op("or", is_fine, self.op("xor", is_finite(word), 1))
        self.require(self.op("and", is_fine, self.op("float_compare", "==", result, result)))
        return Value(FLOAT, (result,))

    def _with_floats(self, symbol: str, one: Word, other: Word) -> Value | None:
        if symbol in COMPARISONS:
            return self.flag(self.op("float_compare", symbol, one, other))
        if symbol in BASIC:
            return Value(FLOAT, (self.op("float", f"f{BASIC[symbol]}", one, other),))
        if symbol == "/":
            self.require(self.op("float_compare", "!=", other, 0))
            return Value(FLOAT, (self.op("float", "fdiv", one, other),))
        if symbol == "**":
            return self.checked_math("pow", one, other)
        if symbol not in ("//", "%"):
            raise Unsupported(NOT_WHOLE)
        return None

    def _discounted(self, discount: Value, steps: Word) -> Value:
        """From a table, as `pow` would take a fifth of the time of a move that is looked ahead."""
        powers = np.array([discount.kind.value**power for power in range(POWERS)])
        address, _ = self.entry(discount.kind, powers, lambda _: powers).words
        listed, other = self.fork(self.op("below", steps, POWERS))
        self.enter(listed)
        place = self.op("add", address, self.op("mul", steps, powers.itemsize))
        found = self.load(FLOAT, place, fixed=True)
        self.enter(other)
        computed = self.checked_math("pow", self.word(discount), self.op("to_float", steps))
        return self.one_of([(listed, found), (self.routine.block, computed)])

    def _divide(self, one: Word, other: Word) -> tuple[Word, Word]:
        """The machine rounds towards zero, and Python down."""
        self.require(self.op("compare", "!=", other, 0))
        self.require(self.op("compare", "!=", one, -(2 ** (BITS - 1))))
        quotient, rest = self.op("sdiv", one, other), self.op("srem", one, other)
        signs_differ = self.op("compare", "<", self.op("xor", rest, other), 0)
        is_off = self.op("and", signs_differ, self.op("compare", "!=", rest, 0))
        return self.op("sub", quotient, is_off), self.op("add", rest, self.op("mul", is_off, other))

    def _shift(self, symbol: str, bits: Word, by: Word) -> Word:
        self.require(self.op("below", by, BITS))
        if symbol == ">>":
            return self.op("ashr", bits, by)
        shifted = self.op("shl", bits, by)
        self.require(self.op("compare", "==", self.op("ashr", shifted, by), bits))
        return shifted


def _is_discount(value: Value) -> bool:
    return isinstance(value.kind, Literal) and 0 < value.kind.value < 1


def _is_negative(value: Value) -> bool:
    return isinstance(value.kind, Literal) and value.kind.value < 0
