"""Choosing between the quick way to compile and plain Numba, which gives the same results.

The quick way builds on Numba's internals. With a Numba that is newer than any that paclab was
tested with, it is tried on a small function first.
"""

import functools
import warnings
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numba
import numpy as np

NEWEST_TESTED = (0, 68)
PUBLIC_OPTIONS = ("nogil", "error_model", "fastmath", "forceinline")

# Without Numba's runtime (`_nrt`) there is no reference counting, which would cost more than the
# rules themselves.
OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def new_dispatcher(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    if internals := _internals():
        return internals.Entry(function, {"nopython": True, **options})
    return numba.njit(**_public(options))(function)


def part_options(options: dict[str, Any]) -> dict[str, Any]:
    """For code that only other compiled code calls."""
    internals = _internals()
    return options | {"pipeline_class": internals.PartCompiler} if internals else _public(options)


def _public(options: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in options.items() if key in PUBLIC_OPTIONS}


@functools.cache
def _internals() -> Any:
    try:
        internals = import_module("paclab.jit.internals")
        if numba.version_info.short > NEWEST_TESTED:
            _try_out(internals.Entry)
    except Exception as error:  # there is no telling how moved internals fail
        warnings.warn(
            f"paclab does not know Numba {numba.__version__} ({type(error).__name__}), so it "
            f"compiles slowly, and anew each time. The results are the same. Upgrade paclab.",
            stacklevel=1,
        )
        return None
    return internals


def _try_out(entry: Any) -> None:
    """Compile a call, or load it. Twice, as the second comes from the disk."""
    for _ in range(2):
        if _doubler(entry)(np.array([21])) != 42:
            raise ArithmeticError


def _doubler(entry: Any) -> Any:
    options = {"nopython": True, **OPTIONS}
    first = entry(lambda numbers: numbers[0], options)
    return entry(lambda numbers: 2 * first(numbers), options)
