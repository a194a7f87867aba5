"""Reaching functions and records by their address, so that callers are compiled only once.

This is how compiled loops run a game, a ghost team or a user's function that they do not import.
An address holds in one process only, and for as long as its owner lives: never store or send one.
"""

import ctypes
import functools
import operator
import threading
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from paclab.jit import compiled

_NUMBA_TYPES = {None: types.none, int: types.int64, float: types.float64}
_C_TYPES: dict[Any, Any] = {int: ctypes.c_int64, float: ctypes.c_double}
_RECORDS_KEPT = 4096

Kind = Any
"""`int`, `float` or a record's dtype; for a result, `int`, `float` or None."""


class Signature:
    """The arguments and the result of a family of functions.

        TICK = Signature(None, WORLD, STATE, int)
        call_tick = TICK.call  # compiled code can name a function, but not an attribute of TICK
        world["tick"] = TICK.address(tick)
        call_tick(world.tick, world, state, action)

    An exception passes through the compiled callers and reaches Python as it was raised.
    """

    def __init__(self, result: Kind, *arguments: Kind) -> None:
        self.result, self.arguments = result, arguments
        self._result, *others = map(_numba_type, (result, *arguments))
        self._arguments = tuple(others)
        self.call = _caller(self._result, self._arguments)

    def address(self, function: Any) -> int:
        """Of a `compiled` function, which is compiled or loaded now."""
        function.compile(self._result(*self._arguments))
        return function_address(function, self._arguments)

    def callback(self, function: Callable[..., Any]) -> "Callback":
        """A Python function that compiled code can call. A record arrives as an array of one."""
        return Callback(self, function)


class Callback:
    """Keep it for as long as its `address` may be called."""

    def __init__(self, signature: Signature, function: Callable[..., Any]) -> None:
        fail = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p)(_failure())
        result_type = _C_TYPES.get(signature.result)
        readers = [kind if kind in _C_TYPES else _reader(kind) for kind in signature.arguments]
        reads = any(kind not in _C_TYPES for kind in signature.arguments)

        def run(result: int, error_details: int, *arguments: Any) -> int:
            try:
                value = function(*(map(operator.call, readers, arguments) if reads else arguments))
                if result_type:
                    result_type.from_address(result).value = value
            except BaseException as error:  # Ctrl-C too
                _pending.error = error
                return fail(result, error_details)
            return 0

        # Numba's convention: where to put the result and an error, the arguments, and a status.
        c_types = [_C_TYPES.get(kind, ctypes.c_void_p) for kind in signature.arguments]
        self._run = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 2, *c_types)(run)
        self.address: int = ctypes.cast(self._run, ctypes.c_void_p).value or 0


def record_at(dtype: np.dtype) -> Any:
    """A function for compiled code: the record at an address, such as `array.ctypes.data`."""
    record = numba.from_dtype(dtype)

    @intrinsic
    def at(typing: Any, address: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.inttoptr(args[0], context.get_value_type(record))

        return record(types.int64), build

    return at


def stack_record(dtype: np.dtype) -> Any:
    """A function for compiled code: scratch space that lasts until its caller returns.

    Each place that calls it has one record, which holds rubbish at first. Keep it under 200 kB, as
    threads on macOS have small stacks.
    """
    record = numba.from_dtype(dtype)

    @intrinsic
    def new(typing: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            # Not `alloca_once`, whose zeroing takes minutes to compile for a large record.
            with builder.goto_entry_block():
                room = builder.alloca(context.get_data_type(record))
            room.align = 8
            return room

        return record(), build

    return new


def _numba_type(kind: Kind) -> Any:
    return numba.from_dtype(kind) if isinstance(kind, np.dtype) else _NUMBA_TYPES[kind]


def _caller(result: Any, arguments: tuple[Any, ...]) -> Any:
    packed = types.StarArgTuple(arguments)

    @intrinsic
    def call(typing: Any, address: Any, *values: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            convention = context.call_conv
            pointer = convention.get_function_type(result, arguments).as_pointer()
            status, value = convention.call_function(
                builder,
                builder.inttoptr(args[0], pointer),
                result,
                arguments,
                cgutils.unpack_tuple(builder, args[1]),
            )
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
            return value

        return result(types.int64, packed), build

    return call


def function_address(function: Any, arguments: tuple[Any, ...]) -> int:
    """Of a compiled function, for Numba types that it is compiled for."""
    code = function.overloads[arguments]
    return code.library.get_pointer_to_function(code.fndesc.llvm_func_name)


def _reader(dtype: np.dtype) -> Callable[[int], np.ndarray]:
    memory = ctypes.c_char * dtype.itemsize

    @functools.lru_cache(_RECORDS_KEPT)
    def read(address: int) -> np.ndarray:
        return np.frombuffer(memoryview(memory.from_address(address)), dtype)

    return read


_pending = threading.local()


class _PendingError(Exception):
    """Compiled code can only raise a class. Making this one raises the callback's own error."""

    def __new__(cls) -> Any:
        raise vars(_pending).pop("error")


@compiled
def _raise_pending() -> None:
    raise _PendingError()


@functools.cache
def _failure() -> int:
    return Signature(None).address(_raise_pending)
