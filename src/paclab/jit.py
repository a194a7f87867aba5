"""How paclab compiles: the decorators, and a disk cache that never serves stale code.

Numba checks only the file that defines a function, not the files of the functions it calls. So
each function is cached in a folder named after all the source that it could reach: its own layer
and the layers below.
"""

import functools
import hashlib
import inspect
import os
import pickle
import shutil
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite.binding import Linkage, parse_assembly
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.extending import overload
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

Record = Any
"""A NumPy structured record; compiled code reads its fields as attributes."""

PACKAGE = Path(__file__).parent
LAYERS = ("mazes", "games", "observations", "agents", "runs", "view", "api", "envs")
CACHE_LIFE_SECONDS = 30 * 24 * 3600


def compiled(function: Function) -> Function:
    """Compile a function. It runs without the GIL, and may not allocate or return arrays."""
    return _compile(function, forceinline=False)


def inlined(function: Function) -> Function:
    """As `compiled`, for a small function that is merged into its callers."""
    return _compile(function, forceinline=True)


def vectorised(function: Function) -> Function:
    """As `compiled`, and free to reorder floating-point work that meets no NaN. Never for rules.

    Numba hands that freedom down to any function that it first compiles for such a caller. So share
    no floating-point arithmetic between these and code whose rounding matters.
    """
    return _compile(function, forceinline=False, fastmath=True)


def implements(stub: Callable[..., Any]) -> Callable[[Function], Function]:
    """Numba's `overload`: the decorated function picks by type what a call of `stub` runs."""
    options = {**OPTIONS, "forceinline": True, "pipeline_class": _PartCompiler}
    return overload(stub, jit_options=options)


def is_compiling() -> bool:
    return _compile_clock.depth > 0


def work_seconds() -> float:
    """This thread's CPU time, less what went into compiling and loading compiled code."""
    return time.thread_time() - _compile_clock.seconds


# Without Numba's runtime (`_nrt`) there is no reference counting, which would cost more than the
# rules themselves.
OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _compile(function: Function, **options: Any) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    return cast(Function, _Entry(function, {"nopython": True, **OPTIONS, **options}))


class _Entry(CPUDispatcher):
    """A function as Python calls it. Compiled callers get its `_Part` instead."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=options)
        _keep_on_disk(self, "entries")

    @functools.cached_property
    def _part(self) -> CPUDispatcher:
        options = {**self.targetoptions, "no_cpython_wrapper": True}
        part = CPUDispatcher(self.py_func, targetoptions=options, pipeline_class=_PartCompiler)
        _keep_on_disk(part, "parts")
        return part

    @property
    def _numba_type_(self) -> Any:
        return self._part._numba_type_


class _PartCompiler(Compiler):
    def __init__(self, typing_context: Any, target: Any, library: Any, *others: Any) -> None:
        library = _Part(target.codegen(), "part")
        library.enable_object_caching()
        super().__init__(typing_context, target, library, *others)


class _Part(JITCodeLibrary):
    """Code that is only there to be linked into its callers.

    Left to itself, Numba optimises and assembles a function again for every level of callers above
    it. Doing that once, for the entry, makes compiling several times quicker.
    """

    _final_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        self._shared_module = code = self._final_module  # what callers link
        for function in code.functions:
            if not function.is_declaration:
                function.linkage = "linkonce_odr"
        # All that is assembled is the slots in which Numba keeps its environments.
        slots = [str(value) for value in code.global_variables if value.linkage == Linkage.common]
        self._final_module = parse_assembly("\n".join(slots))
        self._final_module.triple, self._final_module.data_layout = code.triple, code.data_layout


def _keep_on_disk(dispatcher: CPUDispatcher, kind: str) -> None:
    folder = _cache_folder(dispatcher.py_func.__module__)
    if folder is None:
        return
    with suppress(RuntimeError):  # Numba found nowhere to write, as on a full disk
        dispatcher._cache = _SharedCache(dispatcher.py_func, folder / kind)


class _SharedCache(FunctionCache):
    """Numba's cache in a folder of our choice, safe for several processes at once."""

    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        users_choice, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = users_choice
        self._lock_path = folder / "lock"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except (EOFError, pickle.UnpicklingError):
            # Numba does not wait for the disk, so a power cut can leave its files cut off.
            for path in Path(self.cache_path).glob(f"{self._impl.filename_base}.*"):
                path.unlink(missing_ok=True)
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        from filelock import FileLock

        # Two unlocked writers could give one file name to two signatures. A full disk only means
        # compiling again next time.
        with suppress(OSError), FileLock(self._lock_path):
            super().save_overload(sig, data)


@functools.cache
def _cache_folder(module: str) -> Path | None:
    """Where a module's compiled code is kept; None if it cannot be kept."""
    package, _, rest = module.partition(".")
    if package != PACKAGE.name:
        return None
    root = Path(numba.config.CACHE_DIR or user_cache_path()) / "paclab"
    layer = rest.partition(".")[0]
    folder = root / f"{layer}-{_fingerprint(layer)}"
    with suppress(OSError):
        if not folder.exists():
            folder.mkdir(parents=True, exist_ok=True)
            _forget_unused(root)
        os.utime(folder)
    return folder if os.access(folder, os.W_OK) else None


@functools.cache
def _fingerprint(layer: str) -> str:
    """A digest of this layer's source, of the layers below it and of how they are compiled."""
    position = LAYERS.index(layer)
    if position:
        below = _fingerprint(LAYERS[position - 1])
    else:
        below = f"{numba.__version__} {numba.config.BOUNDSCHECK} {Path(__file__).read_bytes()!r}"
    digest = hashlib.sha256(below.encode())
    for source in sorted((PACKAGE / layer).rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def _forget_unused(root: Path) -> None:
    for layer in LAYERS:
        for folder in root.glob(f"{layer}-{'[0-9a-f]' * 16}"):
            if time.time() - folder.stat().st_mtime > CACHE_LIFE_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)


class _CompileNotice(event.Listener):
    """Says once why the first run is slow."""

    given = False

    def on_start(self, started: Any) -> None:
        source = Path(inspect.getfile(started.data["dispatcher"].py_func))
        if not self.given and source.is_relative_to(PACKAGE):
            self.given = True
            print("Compiling for this machine, once; it takes some seconds...", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


class _CompileClock(event.Listener, threading.local):
    """Each thread's CPU time in Numba's compiler, which also loads cached code."""

    depth = 0
    seconds = 0.0

    def on_start(self, started: Any) -> None:
        if self.depth == 0:
            self.seconds -= time.thread_time()
        self.depth += 1

    def on_end(self, ended: Any) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.seconds += time.thread_time()


_compile_clock = _CompileClock()
event.register("numba:compile", _CompileNotice())
event.register("numba:compiler_lock", _compile_clock)
