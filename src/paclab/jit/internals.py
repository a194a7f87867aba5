"""All that builds on Numba's internals: quicker compiling, and the hooks for paclab's cache."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite.binding import Linkage, parse_assembly
from numba.core import sigutils
from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from paclab.jit import cache
from paclab.jit.digest import classes_in, digest, is_own

_TOOLS = (sys.version, numba.__version__, np.__version__, Path(__file__).read_bytes())


class _Cached(CPUDispatcher):
    def __init__(self, function: Callable[..., Any], options: dict[str, Any], **more: Any) -> None:
        super().__init__(function, targetoptions=options, **more)
        self._cache = _DigestCache()

    def compile(self, sig: Any) -> Any:
        arguments = tuple(sigutils.normalize_signature(sig)[0])
        with global_compiler_lock:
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


class _DigestCache(NullCache):
    key: str | None = None

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba's own cache readies the whole compiler here, which takes a third of a second.
        rtsys.initialize(target_context)
        stored = self.key and cache.read(self.key)
        return stored and CompileResult._rebuild(target_context, *stored)

    def save_overload(self, sig: Any, result: Any) -> None:
        if self.key and not result.library.has_dynamic_globals:
            cache.write(self.key, dumps(result._reduce()))


class Entry(_Cached):
    """A function as Python calls it. Compiled callers get its `_Part` instead."""

    @functools.cached_property
    def _part(self) -> CPUDispatcher:
        options = {**self.targetoptions, "no_cpython_wrapper": True}
        return _Cached(self.py_func, options, pipeline_class=PartCompiler)

    @property
    def _numba_type_(self) -> Any:
        return self._part._numba_type_


class PartCompiler(Compiler):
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
