"""States in forms that are quick from Python. `@paclab.fast` has its own versions of these."""

import ctypes
from collections.abc import Sequence
from functools import cache, reduce
from itertools import compress
from operator import mul
from typing import Any

import numpy as np

from paclab.games.records import STATE
from paclab.jit import Record


@cache
def structure(dtype: np.dtype) -> Any:
    """A record as a ctypes structure, whose fields Python reads as compiled code does."""
    if dtype.subdtype:
        return reduce(mul, reversed(dtype.shape), structure(dtype.base))
    if dtype.names is None:
        return np.ctypeslib.as_ctypes_type(dtype)
    # Records are aligned as in C. NumPy would make packed structures, of which Python 3.14 warns.
    fields = [(name, structure(dtype[name])) for name in dtype.names]
    return type("Structure", (ctypes.Structure,), {"_fields_": fields})


state_in = structure(STATE).from_buffer
"""The first STATE of an array, sharing its memory."""
_copy_of = structure(STATE).from_buffer_copy


def copied(state: Record) -> tuple[Record, np.ndarray]:
    """A copy of a state: as a structure, and as the array of one that compiled functions take."""
    copy = _copy_of(state)
    return copy, np.frombuffer(copy, STATE)


def masked(state: Record, mask: np.ndarray) -> bytes:
    """A state's bytes, of which the mask's words keep some."""
    return (np.frombuffer(state, mask.dtype) & mask).tobytes()


_last_selection: tuple[Any, ...] = (None, None, b"", ())
"""Features ask for the same pills once for each direction, and most moves eat none."""


def selected(items: Sequence[Any], words: Record, mask: np.ndarray) -> tuple[Any, ...]:
    """The items whose bit is set in both the words and the mask."""
    global _last_selection
    last_items, last_mask, last_bits, found = _last_selection
    bits = bytes(words)
    if items is not last_items or mask is not last_mask or bits != last_bits:
        both = (np.frombuffer(bits, mask.dtype) & mask).view(np.uint8)
        found = tuple(compress(items, np.unpackbits(both, bitorder="little").tobytes()))
        _last_selection = items, mask, bits, found
    return found
