"""Making the ids known to Gymnasium without importing it, which would slow every command."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

from paclab.games.ids import IDS


def register() -> None:
    """Register the ids now if Gymnasium is imported, and otherwise as soon as it is."""
    if "gymnasium" in sys.modules:
        _register_with(sys.modules["gymnasium"])
    else:
        sys.meta_path.insert(0, _Lookout())


def _register_with(gymnasium: ModuleType) -> None:
    for name, game in IDS.items():
        if name not in gymnasium.registry:
            gymnasium.register(
                name,
                entry_point="paclab.envs.single:PacmanEnv",
                vector_entry_point="paclab.envs.vector:PacmanVectorEnv",
                kwargs={"game": game},
            )


class _Lookout:
    """An import finder that lets the others find Gymnasium, and registers once it has run."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec is not None and spec.loader is not None:
            run = spec.loader.exec_module

            def run_and_register(module: ModuleType) -> None:
                run(module)
                if module.__name__ == name:  # a zip file's loader serves all its modules
                    _register_with(module)

            spec.loader.exec_module = run_and_register  # type: ignore[method-assign]
        return spec
