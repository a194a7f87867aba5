"""A digest of all that decides what a function compiles to.

That is its bytecode and, in turn, every function and constant that it names. Numba's own cache
looks only at the file that defines a function, so it would serve stale code.
"""

import enum
import functools
import hashlib
import inspect
import sys
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types

PACKAGE = Path(__file__).parents[1]
LIBRARIES = frozenset({"numba", "llvmlite", "numpy", *sys.stdlib_module_names}) - {"__main__"}
"""Known by their versions alone."""
PLAIN = (int, float, complex, str, bytes, type(None), type(...), range, enum.Enum, np.generic)

_dependencies: weakref.WeakKeyDictionary[Any, list[Any]] = weakref.WeakKeyDictionary()


def depends_on(owner: Any, *others: Any) -> None:
    """Declare what a class or a function brings into compiled code without naming it."""
    _dependencies.setdefault(owner, []).extend(others)


def digest(*things: Any) -> str:
    """The same in every process for as long as these would compile to the same code."""
    hashed = hashlib.sha256()
    numbers: dict[int, tuple[int, Any]] = {}  # holds each object, so that no id is used again
    pending = list(things)
    while pending:
        thing = pending.pop()
        if isinstance(thing, PLAIN):
            hashed.update(f"{thing!r};".encode())
        elif isinstance(thing, tuple | list):
            hashed.update(f"{type(thing).__name__}{len(thing)};".encode())
            pending += [*thing, getattr(thing, "_fields", None) and type(thing)]
        elif id(thing) in numbers:
            hashed.update(f"#{numbers[id(thing)][0]};".encode())
        else:
            # Whether two equal values are one object differs from process to process.
            if isinstance(thing, FunctionType | type) or type(thing).__module__ == "__main__":
                numbers[id(thing)] = len(numbers), thing
            hashed.update(f"{type(thing).__name__};".encode())
            pending += _parts(thing)
    return hashed.hexdigest()[:32]


def is_own(thing: Any) -> bool:
    """Whether a function or a class is paclab's."""
    return _package_of(thing) == PACKAGE.name


def classes_in(kind: Any) -> Iterator[type]:
    """The NamedTuple classes within a Numba type, or within a tuple of them."""
    if isinstance(kind, types.BaseNamedTuple):
        yield kind.instance_class
    if isinstance(kind, tuple | types.BaseTuple):
        for member in kind:
            yield from classes_in(member)


def _parts(thing: Any) -> list[Any]:
    if isinstance(thing, np.ndarray):
        return [thing.dtype, thing.shape, hashlib.sha256(thing.tobytes()).digest()]
    if isinstance(thing, np.dtype):
        return [_text(thing)]
    if isinstance(thing, types.Dispatcher):
        return [thing.dispatcher]
    if isinstance(thing, types.Type):
        return [_text(thing), *classes_in(thing)]
    if isinstance(thing, CodeType):
        return [thing.co_code, thing.co_names, thing.co_consts, thing.co_exceptiontable]
    if isinstance(thing, FunctionType) and _package_of(thing) not in LIBRARIES:
        return _function_parts(thing)
    if isinstance(thing, type) and _package_of(thing) not in LIBRARIES:
        return _class_parts(thing)
    if hasattr(thing, "py_func"):  # compiled
        return [thing.py_func, repr(sorted(thing.targetoptions.items()))]
    if hasattr(thing, "_defn"):  # an intrinsic
        return [thing._defn]
    if isinstance(thing, Mapping):
        return list(thing.items())
    if isinstance(thing, set | frozenset):
        return sorted(map(repr, thing))
    # Compiled code can take nothing from any other object but what its name stands for.
    return [_package_of(thing), str(getattr(thing, "__name__", ""))]


@functools.cache
def _text(kind: Any) -> str:
    """Of a type. That of a whole record takes milliseconds."""
    return str(kind)


def _function_parts(function: FunctionType) -> list[Any]:
    code = function.__code__
    names = list(dict.fromkeys(_names(code)))
    named = [function.__globals__[name] for name in names if name in function.__globals__]
    named += [cell.cell_contents for cell in function.__closure__ or ()]
    for thing in named:  # grows, as one module may lead to another
        if isinstance(thing, ModuleType) and _package_of(thing) not in LIBRARIES:
            found = [getattr(thing, name) for name in names if _offers(thing, name)]
            named += [one for one in found if not any(one is other for other in named)]
    # Errors in users' code are reported by file and line.
    place = None if is_own(function) else (code.co_filename, list(code.co_lines()))
    title = (function.__module__, code.co_qualname, place)
    defaults = (function.__defaults__, function.__kwdefaults__)
    return [title, code, defaults, named, _dependencies.get(function)]


def _offers(module: ModuleType, name: str) -> bool:
    """A package gains an attribute for each module that anybody imports; those do not count."""
    found = vars(module).get(name, module)
    return found is not module and not (isinstance(found, ModuleType) and is_own(found))


def _class_parts(kind: type) -> list[Any]:
    title = (kind.__module__, kind.__qualname__)
    if issubclass(kind, tuple):
        fields = getattr(kind, "_fields", ()), getattr(kind, "_field_defaults", None)
        return [title, fields, _dependencies.get(kind)]
    if issubclass(kind, enum.Enum):
        return [title, list(kind)]
    # How a Numba type of ours is lowered is registered beside it.
    lowering = (
        _source(inspect.getfile(kind)) if is_own(kind) and issubclass(kind, types.Type) else None
    )
    return [title, lowering, _dependencies.get(kind)]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _package_of(thing: Any) -> str:
    module = thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", "")
    return str(module).partition(".")[0]


@functools.cache
def _source(file: str) -> bytes:
    return Path(file).read_bytes()
