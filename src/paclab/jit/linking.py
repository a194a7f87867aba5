"""Linking and optimising once, for the function that Python calls. It builds on Numba's internals.

Left to itself, Numba links, optimises and assembles a function again for every level of callers
above it, which takes several times as long.
"""

import functools
from typing import Any, ClassVar

from llvmlite.binding import Linkage, parse_assembly, parse_bitcode
from numba.core import cgutils, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Library(JITCodeLibrary):
    _final_module: Any
    _shared_module: Any
    _linking_libraries: list[Any]

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class Whole(_Library):
    """A function with all that it calls, as machine code."""

    def _optimize_final_module(self) -> None:
        # Nothing else calls its parts, so they need not be passed what they do not use.
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = "internal"
        made = self._codegen._module_pass_manager()
        passes, *builder = made if isinstance(made, tuple) else (made,)  # Numba 0.61 has no builder
        passes.run(self._final_module, *builder)


class Part(_Library):
    """Code that is only there to be linked into its callers."""

    modules: list[bytes]
    """Its bitcode, after that of all that it calls."""

    @classmethod
    def of(cls, codegen: Any, modules: list[bytes]) -> "Part":
        part = cls(codegen, "part")
        part.modules, part._finalized = modules, True
        return part

    def finalize(self) -> None:
        code, callees = self._final_module, dict.fromkeys(self._linking_libraries)
        for function in code.functions:
            if not function.is_declaration:
                function.linkage = "linkonce_odr"
        called = dict.fromkeys(module for callee in callees for module in _modules(callee))
        self.modules = [*called, code.as_bitcode()]
        # An address in the code would not hold in another process, so such code is not cached.
        self._finalize_dynamic_globals()
        self._dynamic_globals += [name for callee in callees for name in callee._dynamic_globals]

        # All that is assembled is the slot in which Numba keeps the function's environment.
        slots = [str(value) for value in code.global_variables if value.linkage == Linkage.common]
        self._final_module = parse_assembly("\n".join(slots))
        self._final_module.triple, self._final_module.data_layout = code.triple, code.data_layout
        self._finalize_final_module()

    def serialize_using_object_code(self) -> Any:
        return self.name, "object", (self._get_compiled_object(), self._final_module.as_bitcode())

    def _get_module_for_linking(self) -> Any:
        if self._shared_module is None:
            # Callers come first, as the linker leaves out a function that nothing has called yet.
            self._shared_module, *others = map(parse_bitcode, reversed(self.modules))
            for module in others:
                self._shared_module.link_in(module)
        return self._shared_module


def _modules(library: Any) -> list[bytes]:
    if isinstance(library, Part):
        return library.modules
    return [library._get_module_for_linking().as_bitcode()]


class EntryCompiler(Compiler):
    library_class: ClassVar[type[_Library]] = Whole

    def __init__(self, typing_context: Any, target: Any, library: Any, *others: Any) -> None:
        library = self.library_class(target.codegen(), "paclab")
        library.enable_object_caching()
        super().__init__(typing_context, target, library, *others)
        context = self.state.targetctx  # this function's own copy
        context.pack_value = functools.partial(_store, context.pack_value)


def _store(usual: Any, builder: Any, kind: Any, value: Any, to: Any, align: Any = None) -> None:
    """Numba would copy a record byte by byte, which is slow to compile and to run."""
    if isinstance(kind, types.Record):
        cgutils.raw_memcpy(builder, to, value, cgutils.intp_t(kind.size), 1)
    else:
        usual(builder, kind, value, to, align)


class PartCompiler(EntryCompiler):
    library_class = Part
