"""Running a user's file, and finding the function, object or class in it that is meant."""

import hashlib
import inspect
import linecache
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from paclab.agents.own.guard import Guard
from paclab.agents.own.imports import Imports
from paclab.errors import PaclabError, unknown
from paclab.files import MEGABYTE, PathLike, check_file

MAX_SOURCE_BYTES = 100 * MEGABYTE
MODULE_PREFIX = "paclab_user_"


class Wanted(NamedTuple):
    """What is looked for in a file."""

    role: str
    fits: Callable[[Any], bool]
    usual_names: tuple[str, ...] = ()
    example: str = ""


class Found(NamedTuple):
    thing: Any
    source: str
    """FILE.py:NAME in full."""
    imports: Imports


def split_source(source: PathLike, role: str) -> tuple[Path, str]:
    """The file, which must be there, and the name after it, if any."""
    text = os.fspath(source).strip()
    parts = re.fullmatch(r"(.*\.py)(?::(.*))?", text, re.IGNORECASE | re.DOTALL)
    if parts is None:
        raise PaclabError(f"expected FILE.py or FILE.py:NAME, but got {text!r}")
    return check_file(parts[1], f"{role} file", MAX_SOURCE_BYTES), parts[2] or ""


def find(source: PathLike, wanted: Wanted, shown: str | None = None) -> Found:
    """Run a file afresh, and take what FILE.py:NAME names, or else the only thing that fits."""
    path, name = split_source(source, wanted.role)
    imports = Imports(path.resolve().parent)
    module = _new_module(path.resolve(), imports)
    Guard(wanted.role, shown or str(path), imports, limited=True).call(None, _run, module)
    name = name or _only(module, path, wanted)
    if name not in vars(module):
        raise unknown(f"{wanted.role} in {path}", name, _candidates(module, wanted))
    return Found(vars(module)[name], f"{path.resolve()}:{name}", imports)


def load_named(source: PathLike, what: str, wanted: Callable[[Any], bool]) -> Any:
    """The object of FILE.py[:NAME], which must be a `what`."""
    thing = find(source, Wanted(what, wanted)).thing
    if not wanted(thing):
        raise PaclabError(f"{source} is no {what}")
    return thing


def is_from_file(thing: Any) -> bool:
    """Whether a class or a function was defined by a file that `find` ran."""
    return str(getattr(thing, "__module__", "")).startswith(MODULE_PREFIX)


def takes(thing: Any, count: int) -> bool:
    """Whether it is a function that can be called with so many arguments."""
    try:
        inspect.signature(thing).bind(*range(count))
    except (TypeError, ValueError):
        return False
    return not inspect.isclass(thing)


def _new_module(path: Path, imports: Imports) -> ModuleType:
    # A name of its own, as two students' files may both be bot.py, and one may be random.py.
    module = ModuleType(MODULE_PREFIX + hashlib.sha256(bytes(path)).hexdigest()[:16])
    vars(module).update(__file__=str(path), __builtins__=imports.builtins)
    sys.modules[module.__name__] = module
    return module


def _run(module: ModuleType) -> None:
    linecache.checkcache()
    path = Path(str(module.__file__))
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))


def _only(module: ModuleType, path: Path, wanted: Wanted) -> str:
    things, candidates = vars(module), _candidates(module, wanted)
    for name in (*wanted.usual_names, path.stem):
        if name in candidates:
            return name
    own = [n for n in candidates if getattr(things[n], "__module__", None) == module.__name__]
    actors = [name for name in own if hasattr(things[name], "act")]
    objects = [name for name in actors if not inspect.isclass(things[name])]
    likeliest = objects or actors or own
    if not likeliest:
        advice = f": define a function `{wanted.example}` in it" if wanted.example else ""
        raise PaclabError(f"{path} holds no {wanted.role}{advice}")
    if len(likeliest) > 1:
        several = wanted.role if wanted.role.endswith("s") else f"{wanted.role}s"
        rename = f", or call it `{wanted.usual_names[0]}`" if wanted.usual_names else ""
        raise PaclabError(
            f"{path} may hold several {several} ({', '.join(likeliest)}): name one, as in "
            f"{path}:{likeliest[-1]}{rename}"
        )
    return likeliest[0]


def _candidates(module: ModuleType, wanted: Wanted) -> list[str]:
    return [
        name
        for name, thing in vars(module).items()
        if name[0] != "_" and not inspect.ismodule(thing) and wanted.fits(thing)
    ]
