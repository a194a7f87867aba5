"""The whole translation, which also knows the primitives and the engine's compiled functions."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from paclab.agents.own.fast.arithmetic import is_number
from paclab.agents.own.fast.iteration import Iteration
from paclab.agents.own.fast.kinds import (
    ACTION,
    BOOL,
    FLOAT,
    INT,
    NONE,
    Record,
    Row,
    Unsupported,
    Value,
    literal,
    scalar_of,
)
from paclab.jit.digest import is_own
from paclab.jit.pointers import function_address

Primitive = Callable[..., Value]


class Translator(Iteration):
    def __init__(self, primitives: dict[Any, Primitive], sample: Any) -> None:
        """The kinds of what the code is bound to are taken from the `sample`."""
        super().__init__()
        self.primitives, self.sample = primitives, sample

    def call_known(self, thing: Any, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        if thing in self.primitives:
            try:
                inspect.signature(self.primitives[thing]).bind(self, *arguments, **keywords)
            except TypeError:
                raise Unsupported(f"`{thing.__name__}` does not take these arguments") from None
            return self.primitives[thing](self, *arguments, **keywords)
        if not hasattr(thing, "py_func"):
            return super().call_known(thing, arguments, keywords)
        if is_own(thing.py_func):
            return self._call_engine(thing, arguments)
        return self.call(literal(thing.py_func), arguments, keywords)

    def _call_engine(self, function: Any, arguments: list[Value]) -> Value:
        """One of paclab's compiled functions, the very one that plain Python calls."""
        arguments = [self.each(each, functools.partial(_for_engine, self)) for each in arguments]
        types = tuple(_numba_type(each.kind) for each in arguments)
        function.compile(types)
        address = function_address(function, types)
        (pointer,) = self.entry((function, types), 0, lambda _: address).words
        result = function.overloads[types].signature.return_type
        words = [word for each in arguments for word in each.words]
        word = self.op("call_address", pointer, result, types, *words)
        kind = {numba.types.boolean: BOOL, numba.types.float64: FLOAT}.get(result, INT)
        return NONE if result == numba.types.none else Value(kind, (word,))


def _for_engine(machine: Translator, value: Value) -> Value:
    if isinstance(value.kind, Record | Row):
        return value
    if not is_number(value):
        return machine.refuse("hand {} to the engine", value)
    kind = scalar_of(value.kind)
    return Value(INT if kind is ACTION else kind, (machine.word(value),))


def _numba_type(kind: Any) -> Any:
    if isinstance(kind, Row):
        return numba.types.Array(numba.from_dtype(kind.dtype), 1, "C", readonly=not kind.writable)
    return numba.from_dtype(kind.dtype if isinstance(kind, Record) else np.dtype(kind.cls))
