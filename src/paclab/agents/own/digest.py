"""A digest of what a user's code says, to tell whether it has changed.

Unlike the compile cache's, it is stored in files and compared on other machines. So it is taken
from the source, and is blind to comments, layout, paths, `@paclab.fast` and Python's version.
"""

import ast
import dis
import functools
import hashlib
import linecache
import os
import pickle
import sys
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from paclab.agents.own.decorator import MARK
from paclab.agents.own.imports import is_installed

PLAIN = (int, float, complex, str, bytes, type(None), range, np.generic)
TEXT = "_paclab_text"
"""Where a function keeps its text, for a process that gets it in a pickle and has no source."""
FUNCTION_NODES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)

_once_empty: dict[int, Any] = {}
"""Containers that were empty at first sight are caches and logs, and no part of the code."""


def code_digest(thing: Any, with_state: bool = False) -> str:
    """Of a function, class or object, and all of the user's that it names in turn.

    `with_state` includes what the code has gathered while it ran.
    """
    hashed, seen, pending = hashlib.sha256(), {}, [thing]
    while pending:
        thing = pending.pop()
        if isinstance(thing, PLAIN):
            hashed.update(f"{thing!r};".encode())
        elif isinstance(thing, tuple) or id(thing) not in seen:
            seen[id(thing)] = thing  # held, so that no id is used again
            parts = [] if _is_state(thing) and not with_state else _parts(thing, with_state)
            hashed.update(f"{len(parts)}(".encode())
            pending += parts
    return hashed.hexdigest()[:32]


def _is_state(thing: Any) -> bool:
    if isinstance(thing, list | dict | set) and not thing:
        _once_empty[id(thing)] = thing
    return id(thing) in _once_empty


def _parts(thing: Any, with_state: bool) -> list[Any]:
    if isinstance(thing, np.ndarray):
        return [thing.shape, thing.tolist() if thing.dtype.hasobject else thing.tobytes()]
    if isinstance(thing, tuple | list):
        return [*getattr(thing, "_fields", ()), *thing]
    if isinstance(thing, Mapping):
        return list(thing.items())
    if isinstance(thing, set | frozenset):
        return sorted(map(repr, thing))
    if isinstance(thing, functools.partial):
        return [thing.func, thing.args, tuple(thing.keywords.items())]
    if isinstance(thing, MethodType):
        return [thing.__self__, thing.__func__]
    if isinstance(thing, property):
        return [thing.fget]
    if isinstance(thing, ModuleType):
        return []  # what is taken from it counts
    if isinstance(thing, FunctionType) and not is_installed(thing.__code__.co_filename):
        return _function_parts(thing, with_state)
    if isinstance(thing, type) and is_users(thing):
        members = [item for item in sorted(vars(thing).items()) if _counts(*item)]
        return [*thing.__bases__, *getattr(thing, "_fields", ()), *members]
    if hasattr(thing, "__wrapped__"):
        return [thing.__wrapped__]
    if not isinstance(thing, type) and is_users(type(thing)):
        slots = [(name, getattr(thing, name, None)) for name in getattr(thing, "__slots__", ())]
        return [type(thing), *getattr(thing, "__dict__", {}).items(), *slots]
    name = str(getattr(thing, "__name__", type(thing).__name__))
    return [name, _pickled(thing)] if with_state and not callable(thing) else [name]


def _pickled(thing: Any) -> bytes:
    """What a library's object holds, such as a deque. If it will not say, it may have changed."""
    try:
        return pickle.dumps(thing)
    except Exception:
        return os.urandom(8)


def _counts(name: str, member: Any) -> bool:
    """Python adds members to a class, and differently in each version."""
    code = getattr(member, "__code__", None)
    is_written = (
        code and code.co_qualname.endswith(name) and "__create_fn__" not in code.co_qualname
    )
    return bool(is_written) or not (name.startswith(("__", "_abc")) or name.endswith("_"))


def is_users(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    return module is None or _is_users_module(module)


def _is_users_module(module: ModuleType) -> bool:
    file = vars(module).get("__file__")
    return module.__name__ not in sys.stdlib_module_names and not (file and is_installed(file))


def _function_parts(function: FunctionType, with_state: bool) -> list[Any]:
    codes = list(_nested(function.__code__))
    steps = [step for code in codes for step in dis.get_instructions(code)]
    stored = {step.argval for step in steps if step.opname in ("STORE_GLOBAL", "STORE_DEREF")}
    names = sorted({name for code in codes for name in code.co_names})
    read = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    scope = {name: function.__globals__[name] for name in read & function.__globals__.keys()}
    scope |= {name: cell.cell_contents for name, cell in cells}
    named = [scope[name] for name in sorted(scope) if with_state or name not in stored]
    for thing in named:  # grows, as one module may lead to another
        if isinstance(thing, ModuleType) and _is_users_module(thing):
            found = [vars(thing)[name] for name in names if name in vars(thing)]
            named += [one for one in found if not any(one is other for other in named)]
    marks = sorted(item for item in vars(function).items() if item[0] not in (MARK, TEXT))
    defaults = function.__defaults__, tuple((function.__kwdefaults__ or {}).items())
    return [_text(function), defaults, *marks, *named]


def _text(function: FunctionType) -> Any:
    """Its source, if that is to be had and is what it was compiled from; else its bytecode."""
    code = function.__code__
    source = "".join(linecache.getlines(code.co_filename, function.__globals__))
    bytecode = _bytecode(code)
    nodes, bytecodes = _definitions(source)
    if bytecode not in bytecodes:
        known_bytecode, text = vars(function).get(TEXT, (None, None))
        return text if known_bytecode == bytecode else bytecode
    text = tuple(
        ast.unparse(part)
        for node in nodes
        if min(n.lineno for n in (node, *getattr(node, "decorator_list", ())))
        == code.co_firstlineno
        for part in (node.args, *_body(node))
    )
    vars(function)[TEXT] = bytecode, text
    return text


def _body(node: Any) -> list[ast.AST]:
    if isinstance(node, ast.Lambda):
        return [node.body]
    return node.body[1:] if ast.get_docstring(node) else node.body


@functools.lru_cache(64)
def _definitions(source: str) -> tuple[list[Any], set[str]]:
    try:
        tree = ast.parse(source)
        compiled = compile(tree, "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return [], set()
    nodes = [node for node in ast.walk(tree) if isinstance(node, FUNCTION_NODES)]
    return nodes, set(map(_bytecode, _nested(compiled)))


def _bytecode(code: CodeType) -> str:
    # Whether an attribute is loaded as a method depends on the imports that were compiled with it.
    skipped = ("LOAD_METHOD", "LOAD_ATTR", "PUSH_NULL", "EXTENDED_ARG")
    return repr(
        [
            ("" if step.opname in skipped else step.opname, _argument(step))
            for each in _nested(code)
            for step in dis.get_instructions(each)
            if step.opname not in skipped[2:]
        ]
    )


def _argument(step: dis.Instruction) -> Any:
    if isinstance(step.argval, frozenset):
        return sorted(map(repr, step.argval))
    return None if isinstance(step.argval, CodeType) or step.opcode in dis.hasjrel else step.argval


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
