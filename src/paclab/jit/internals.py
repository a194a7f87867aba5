"""Dispatchers that compile the quick way, with paclab's cache. They use Numba's internals."""

import functools
import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import sigutils, types
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from paclab.jit import cache, linking
from paclab.jit.digest import classes_in, digest, is_own
from paclab.jit.linking import EntryCompiler, Part, PartCompiler

_SOURCES = [Path(file).read_bytes() for file in (__file__, linking.__file__)]
_TOOLS = digest(sys.version, numba.__version__, np.__version__, _SOURCES)


class _Cached(CPUDispatcher):
    def __init__(self, function: Callable[..., Any], options: dict[str, Any], **more: Any) -> None:
        super().__init__(function, targetoptions=options, **more)
        self._cache = _DigestCache()

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Compile once for all integers, not again for each width and each constant."""
        if is_own(self.py_func):
            args = tuple(map(_widened, args))
        return super().get_call_template(args, kws)

    def compile(self, sig: Any) -> Any:
        arguments = tuple(sigutils.normalize_signature(sig)[0])
        with global_compiler_lock, _without_collection():
            if arguments in self.overloads:
                return self.overloads[arguments].entry_point
            machine = self.targetctx.codegen().magic_tuple(), numba.config.BOUNDSCHECK
            key = digest(self, arguments, machine, _TOOLS)
            function, name, outer_key = self.py_func, self.py_func.__qualname__, self._cache.key
            # A user's class would come back from the disk as another class.
            self._cache.key = key if all(map(is_own, classes_in(arguments))) else None
            # Code from different processes meets here, and must not share a symbol.
            function.__qualname__ = f"{name}_{key[:12]}"
            try:
                return super().compile(sig)
            finally:
                function.__qualname__, self._cache.key = name, outer_key


def _widened(kind: Any) -> Any:
    if isinstance(kind, types.Integer) and kind != types.uint64:
        return types.int64
    return types.boolean if isinstance(kind, types.Boolean) else kind


@contextmanager
def _without_collection() -> Iterator[None]:
    """The compiler makes millions of objects, and Python would search them for cycles in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class _DigestCache(NullCache):
    key: str | None = None

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba's own cache readies the whole compiler here, which takes a third of a second.
        rtsys.initialize(target_context)
        stored = self.key and cache.read(self.key)
        if not stored:
            return None
        reduced, modules = stored
        result = CompileResult._rebuild(target_context, *reduced)
        return result._replace(library=Part.of(result.codegen, modules)) if modules else result

    def save_overload(self, sig: Any, result: Any) -> None:
        if self.key and not result.library.has_dynamic_globals:
            modules = result.library.modules if isinstance(result.library, Part) else None
            cache.write(self.key, dumps((result._reduce(), modules)))


class Entry(_Cached):
    """A function as Python calls it. Compiled callers get its `_part` instead."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, options, pipeline_class=EntryCompiler)

    @functools.cached_property
    def _part(self) -> CPUDispatcher:
        options = {**self.targetoptions, "no_cpython_wrapper": True}
        return _Cached(self.py_func, options, pipeline_class=PartCompiler)

    @property
    def _numba_type_(self) -> Any:
        return self._part._numba_type_
