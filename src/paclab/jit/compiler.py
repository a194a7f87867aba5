"""Choosing between the quick way to compile and plain Numba, which gives the same results."""

from collections.abc import Callable
from typing import Any

from paclab.jit import internals


def new_dispatcher(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    return internals.Entry(function, {"nopython": True, **options})


def part_options() -> dict[str, Any]:
    """For code that only other compiled code calls."""
    return {"pipeline_class": internals.PartCompiler}
