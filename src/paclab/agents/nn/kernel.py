"""Sixty-four float32 numbers at a time, for the network's inner loops.

Numba keeps the running sums of a plain loop in memory. With this type they stay in the processor's
vector registers, whichever kind it has. All of it is for compiled code only.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 64
_ALIGNMENT = 64  # bytes in a cache line
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)


def padded(count: int) -> int:
    return -(-count // LANES) * LANES


def aligned_zeros(*shape: int) -> np.ndarray:
    """A float32 array that starts on a cache line, so that no load straddles two."""
    size = int(np.prod(shape))
    room = np.zeros(size + _ALIGNMENT, np.float32)
    skip = -room.ctypes.data % _ALIGNMENT // room.itemsize
    return room[skip : skip + size].reshape(shape)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes = _Lanes()
_floats = types.float32[::1]


def _address(context: Any, builder: Any, array: Any, at: Any) -> Any:
    fields = context.make_array(_floats)(context, builder, array)
    if context.enable_boundscheck:
        for index in (at, builder.add(at, at.type(LANES - 1))):
            cgutils.do_boundscheck(context, builder, index, fields.nitems, 0)
    return builder.bitcast(builder.gep(fields.data, [at]), _VECTOR.as_pointer())


def _shuffled(builder: Any, vector: Any, order: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(order))(list(order)))


@intrinsic
def load(typing: Any, array: Any, at: Any) -> Any:
    """`array[at : at + LANES]`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, *args), align=4)

    return _lanes(_floats, types.intp), build


@intrinsic
def store(typing: Any, array: Any, at: Any, lanes: Any) -> Any:
    """`array[at : at + LANES] = lanes`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, *args[:2]), align=4)
        return context.get_dummy_value()

    return types.void(_floats, types.intp, _lanes), build


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    """One number in every lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), args[0], _INDEX(0))
        return _shuffled(builder, first, [0] * LANES)

    return _lanes(types.float32), build


@intrinsic
def multiply_add(typing: Any, one: Any, other: Any, addend: Any) -> Any:
    """`one * other + addend`, lane by lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fadd(
            builder.fmul(*args[:2], flags=["contract"]), args[2], flags=["contract"]
        )

    return _lanes(_lanes, _lanes, _lanes), build


@intrinsic
def positive_part(typing: Any, lanes: Any) -> Any:
    """`max(lanes, 0)`, lane by lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(
            builder.fcmp_ordered("<", args[0], _VECTOR(None)), _VECTOR(None), args[0]
        )

    return _lanes(_lanes), build


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    """The sum of all lanes, added half to half."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = args[0]
        while (half := vector.type.count // 2) > 0:
            halves = range(half), range(half, 2 * half)
            vector = builder.fadd(*(_shuffled(builder, vector, order) for order in halves))
        return builder.extract_element(vector, _INDEX(0))

    return types.float32(_lanes), build


@intrinsic
def nonzero_bits(typing: Any, lanes: Any) -> Any:
    """A uint64 with bit i set if lane i is not zero."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        nonzero = builder.fcmp_unordered("!=", args[0], _VECTOR(None))
        return builder.bitcast(nonzero, ir.IntType(LANES))

    return types.uint64(_lanes), build
