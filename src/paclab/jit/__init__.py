"""How paclab compiles: the decorators, and choosing an implementation by a NamedTuple's class."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload

from paclab.jit.clock import is_compiling, work_seconds
from paclab.jit.compiler import OPTIONS, new_dispatcher, part_options
from paclab.jit.digest import PACKAGE, depends_on

__all__ = [
    "OPTIONS",
    "PACKAGE",
    "Function",
    "Record",
    "compiled",
    "implements",
    "inlined",
    "is_compiling",
    "method",
    "vectorised",
    "work_seconds",
]

Function = TypeVar("Function", bound=Callable[..., Any])

Record = Any
"""A NumPy structured record; compiled code reads its fields as attributes."""


def compiled(function: Function) -> Function:
    """Compile a function. It runs without the GIL, and may not allocate or return arrays."""
    return _compile(function, forceinline=False)


def inlined(function: Function) -> Function:
    """As `compiled`, for a small function that is merged into its callers."""
    return _compile(function, forceinline=True)


def vectorised(function: Function) -> Function:
    """As `compiled`, and free to reorder floating-point work that meets no NaN. Never for rules."""
    return _compile(function, forceinline=False, fastmath=True)


def method(stub: Callable[..., Any], owner: type) -> Callable[[Function], Function]:
    """Compile a function, and make it what `stub` runs when its first argument is an `owner`.

    That is a NamedTuple class. Only the code for the classes in use is ever compiled.
    """

    def register(function: Function) -> Function:
        implementation = inlined(function)
        depends_on(owner, implementation)

        def call(*arguments: Any) -> Any:
            return implementation(*arguments)

        def select(*arguments: Any) -> Any:
            return call if getattr(arguments[0], "instance_class", None) is owner else None

        implements(stub)(select)
        return implementation

    return register


def implements(stub: Callable[..., Any]) -> Callable[[Function], Function]:
    """Numba's `overload`. The cache cannot see what it picks unless `depends_on` tells it."""
    return overload(stub, jit_options=part_options({**OPTIONS, "forceinline": True}))


def _compile(function: Function, **options: Any) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    # An option that is not given would be taken over from whichever caller is compiled first.
    return cast(Function, new_dispatcher(function, {**OPTIONS, "fastmath": False, **options}))
