"""What to tell a user whose code cannot be compiled."""

import difflib
import enum
import inspect
from collections.abc import Iterable
from types import CodeType
from typing import Any

from paclab.agents.own.digest import is_users
from paclab.agents.own.fast.frames import Bound, Definition, Frame
from paclab.agents.own.fast.kinds import Literal, Object, Row
from paclab.agents.own.fast.library import core
from paclab.agents.own.imports import is_installed

MADE_TEXT = (
    "text that the code puts together can only go to `view.note`: compare and look up directions, "
    "numbers or fixed strings instead"
)
PASSED_TO_RECURSION = (
    "a function that calls itself cannot be given a generator, or an inner function from its own "
    "body: give it a list, or define that function outside"
)
TOO_INTRICATE = (
    "its values nest without end, as in `path = (step, path)`, or it is too long: use a list"
)
INSTEAD = {
    "random": "use `view.random`, as in `view.random.choice(...)`, so that games repeat",
    "numpy": "use lists and loops, as in `sum(w * x for w, x in zip(weights, inputs))`",
    "statistics": "write it out, as in `sum(numbers) / len(numbers)`",
    "time": "count steps instead of seconds, so that games repeat",
    "functools": "leave it out; a dict that is made within one answer can keep results",
    "queue": "use a list with `heapq`, or a `collections.deque`",
    "io": "read files at the top of your file, into a global",
}
INSTRUCTIONS = {
    "STORE_GLOBAL": core.NO_MEMORY,
    "DICT_MERGE": "`**` in a call cannot be compiled: write the keywords out",
    "GET_YIELD_FROM_ITER": "`yield from` cannot be compiled: write `for x in ...: yield x`",
    "LOAD_BUILD_CLASS": "define the class at the top of the file, outside any function",
    "BEFORE_WITH": "`with` cannot be compiled: do this outside the function",
    "LOAD_SPECIAL": "`with` cannot be compiled: do this outside the function",
    "MATCH": "this `match` cannot be compiled: use `if` and `elif`",
}
FOLLOWED = ("paclab", "random")
"""The installed packages whose Python is compiled as it stands."""


def can_be_followed(thing: Any) -> bool:
    if inspect.isclass(thing):
        bases = [base for base in thing.__mro__ if base not in (object, tuple)]
        is_plain = all(
            _package(base) in (*FOLLOWED, "abc", "typing") or is_users(base) for base in bases
        )
        return bool(bases) and is_plain and not issubclass(thing, enum.Enum)
    if not inspect.isfunction(thing):
        return False
    return _package(thing) in FOLLOWED or not is_installed(thing.__code__.co_filename)


def for_function(thing: Any) -> str:
    if core.is_global_chance(thing):
        return f"`{thing.__name__}` draws on chance that all games share: {INSTEAD['random']}"
    package = _package(thing)
    if hasattr(thing, "cache_info"):
        return f"`functools.cache` on `{thing.__name__}` cannot be compiled: {INSTEAD['functools']}"
    prefix = "" if package in ("builtins", "", "None") else f"{package}."
    name = getattr(thing, "__name__", type(thing).__name__)
    instead = INSTEAD.get(package, "write what it does in plain Python, or do it outside")
    return f"`{prefix}{name}` cannot be compiled: {instead}"


def for_instruction(name: str) -> str:
    known = [advice for start, advice in INSTRUCTIONS.items() if name.startswith(start)]
    return known[0] if known else f"this kind of statement ({name}) cannot be compiled: reword it"


def cannot(doing: str, kinds: list[Any]) -> str:
    arrays = any(isinstance(kind, Row) or describe(kind) == "an array" for kind in kinds)
    instead = INSTEAD["numpy"] if arrays else "check what these values are, or use a loop"
    return f"compiled code cannot {doing.format(*map(describe, kinds))}: {instead}"


def no_attribute(kind: Any, name: str) -> str:
    owner = kind.value if isinstance(kind, Literal) else kind.cls
    if not isinstance(kind, Literal) and hasattr(getattr(owner, "stands_for", owner), name):
        return cannot(f"use `{name}` of {{}}", [kind])
    fields = kind.root.fields if isinstance(kind, Object) else ()
    return f"{describe(kind)} has no `{name}`{_suggestion(name, [*dir(owner), *fields])}"


def no_name(name: str, known: Iterable[str]) -> str:
    return f"`{name}` is not defined{_suggestion(name, known)}"


def describe(kind: Any) -> str:
    if isinstance(kind.cls, Bound | Definition):
        return "a function"
    if isinstance(kind, Frame):
        return "a generator"
    if isinstance(kind, Literal) and hasattr(kind.value, "__name__"):
        return f"`{kind.value.__name__}`"
    name = getattr(getattr(kind.cls, "stands_for", kind.cls), "__name__", "value")
    name = name.replace("ndarray", "array")
    return f"{'an' if name[0] in 'aeiouAEIO' else 'a'} {name}"


def title_of(code: CodeType) -> str:
    return code.co_qualname.rpartition("<locals>.")[2].removesuffix(".__init__").rstrip("_")


def _suggestion(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, [each for each in known if each[0] != "_"], n=1)
    return f": did you mean `{close[0]}`?" if close else ""


def _package(thing: Any) -> str:
    module = getattr(thing, "__module__", None) or type(thing).__module__
    return str(module).partition(".")[0].lstrip("_")
