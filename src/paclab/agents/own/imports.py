"""The modules that a user's file imports from beside it, kept apart from everybody else's."""

import builtins
import os
import sys
import sysconfig
import threading
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from paclab.jit import PACKAGE

PACKAGE_FOLDERS = {"site-packages", "dist-packages"}

_lock = threading.RLock()
_active: list["Imports"] = []


class Imports:
    """Within `with imports:` the file's own modules are in `sys.modules`, and outside they are not.

    They are the real thing, so `importlib` and `pickle` find them. What the file prints there goes
    to standard error. One thread at a time is within such a block.
    """

    def __init__(self, folder: Path) -> None:
        self.modules: dict[str, ModuleType] = {}
        self.builtins = {**vars(builtins), "__import__": self._import}
        self._folder = str(folder)
        self._usual_path = list(sys.path)
        self._path = list(sys.path)
        self._outside: tuple[Any, Any] = sys.path, sys.stdout
        self._hidden: dict[str, ModuleType] = {}
        offered = {path.stem for path in folder.iterdir()}
        self._names = {name for name in offered if _is_users(sys.modules.get(name))}
        self._names |= {name for name in sys.modules if name.partition(".")[0] in self._names}
        self._names -= {"__main__"}
        if _Finder not in sys.meta_path:
            sys.meta_path.insert(0, _Finder)
        PathFinder.invalidate_caches()

    def __enter__(self) -> None:
        _lock.acquire()
        if _active:
            _active[-1]._withdraw()
        _active.append(self)
        self._install()

    def __exit__(self, *error: object) -> None:
        try:
            _active.pop()._withdraw()
            if _active:
                _active[-1]._install()
        finally:
            _lock.release()

    def _install(self) -> None:
        if self._names:
            self._hidden = self._exchange(self.modules)
        self._outside = sys.path, sys.stdout
        sys.path, sys.stdout = self._path, sys.stderr

    def _withdraw(self) -> None:
        if self._names:
            self.modules = self._exchange(self._hidden)
        self._path = sys.path
        sys.path, sys.stdout = self._outside

    def _exchange(self, others: dict[str, ModuleType]) -> dict[str, ModuleType]:
        modules = sys.modules
        taken = {name: modules.pop(name) for name in self._names if name in modules}
        modules.update(others)
        return taken

    def _import(self, *arguments: Any, **keywords: Any) -> ModuleType:
        """For the `import` statements in functions that paclab calls outside such a block."""
        if _active and _active[-1] is self:
            return builtins.__import__(*arguments, **keywords)
        with self:
            return builtins.__import__(*arguments, **keywords)

    def _find(self, name: str, package_path: Any) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names or (top != name and top not in self._names):
            return None
        added = [entry for entry in sys.path if entry not in self._usual_path]
        spec = PathFinder.find_spec(name, package_path or [*added, self._folder])
        if spec is None or (spec.origin and is_installed(spec.origin)):
            return None
        if spec.origin is None and top == name and _is_elsewhere(name, self._usual_path):
            return None  # a mere folder, which happens to have a library's name
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _FreshLoader(name, spec.loader.path, self.builtins)
        self._names.add(name)
        return spec


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        return _active[-1]._find(name, path) if _active else None


class _FreshLoader(SourceFileLoader):
    """Never takes a .pyc file, which misses an edit within the same second."""

    def __init__(self, name: str, path: str, own_builtins: dict[str, Any]) -> None:
        super().__init__(name, path)
        self._builtins = own_builtins

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        super().exec_module(module)


@cache
def is_installed(file: str) -> bool:
    """Whether a source file is Python's, paclab's or another installed package's."""
    path = Path(os.path.realpath(file))
    homes = (PACKAGE, Path(sysconfig.get_path("stdlib")))
    return (
        file.startswith("<frozen")
        or not PACKAGE_FOLDERS.isdisjoint(path.parts)
        or any(path.is_relative_to(home.resolve()) for home in homes)
    )


def _is_users(module: ModuleType | None) -> bool:
    file = getattr(module, "__file__", None)
    return file is not None and not is_installed(file)


def _is_elsewhere(name: str, usual_path: list[str]) -> bool:
    spec = PathFinder.find_spec(name, usual_path)
    places = [] if spec is None else [spec.origin, *(spec.submodule_search_locations or ())]
    return name == PACKAGE.name or any(place and is_installed(place) for place in places)
