"""A piece of a user's code, with its settings: what bots, teams, features and rewards share."""

import copy
import functools
import inspect
import os
import random
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, ConfigDict, create_model

from paclab.agents.own.decorator import is_fast
from paclab.agents.own.digest import code_digest
from paclab.agents.own.guard import Guard
from paclab.agents.own.imports import Imports
from paclab.agents.own.sources import Wanted, find, split_source, takes
from paclab.errors import PaclabError
from paclab.settings import Settings

SETTING_TYPES = (bool, int, float, str)
START = -1
"""As a tick, for a guard: the start of a game."""


class Role(NamedTuple):
    name: str
    example: str
    """How such a function begins."""
    usual_names: tuple[str, ...]
    arguments: int = 1

    def fits(self, thing: Any) -> bool:
        if inspect.isclass(thing) and "__call__" in vars(thing):
            return self.arguments > 1
        has_act = self.arguments == 1 and callable(getattr(thing, "act", None))
        return has_act or takes(thing, self.arguments)


class _Loaded(NamedTuple):
    thing: Any
    source: str | None
    imports: Imports | None


class Code:
    """A function, an object or a class. One in a file is run when it is first needed."""

    def __init__(self, given: Any, role: Role, also: Callable[[Any], bool] | None = None) -> None:
        """`also` admits more things from a file than the role does."""
        self.role, self._also = role, also
        self.changes: dict[str, Any] = {}
        """The settings that were given."""
        self._lock = threading.Lock()
        self._loaded: _Loaded | None = None
        self.file: str | None = None
        self.programs: list[Any] = []
        """What a fast function has been compiled to."""
        if isinstance(given, str | os.PathLike):
            path, name = split_source(given, role.name)
            self.name = os.fspath(given).strip()
            self.file = f"{path.resolve()}:{name}".removesuffix(":")
        else:
            self.name = getattr(given, "__name__", type(given).__name__)
            self._loaded = _Loaded(self._checked(given), None, None)

    @property
    def thing(self) -> Any:
        return self._load().thing

    @property
    def source(self) -> str | None:
        return self._load().source

    @property
    def is_fast(self) -> bool:
        return is_fast(self.thing)

    @functools.cached_property
    def digest(self) -> str:
        return code_digest((self.thing, tuple(sorted(self.changes.items()))))

    @functools.cached_property
    def guard(self) -> Guard:
        limited = self.file is not None or self.is_fast
        return Guard(self.role.name, self.name, self._load().imports, limited)

    @functools.cached_property
    def settings_class(self) -> type[Settings]:
        fields: dict[str, Any] = {
            name: (_annotation(parameter), parameter.default)
            for parameters in self._keywords
            for name, parameter in parameters.items()
        }
        return create_model("OwnSettings", __base__=_Keywords, **fields) if fields else Settings

    @property
    def settings(self) -> Settings:
        return self.settings_class.checked(self.changes)

    def configured(self, settings: Mapping[str, Any]) -> Self:
        checked = self.settings_class.checked({**self.changes, **settings})
        twin = copy.copy(self)
        twin._loaded = self._loaded
        fields = self.settings_class.model_fields
        twin.changes = {name: value for name, value in checked if value != fields[name].default}
        return twin

    def begin(self, key: str | None = None) -> Callable[..., Any]:
        """Get ready for a new game, and return the function to call in it.

        For a file, `key` seeds Python's and NumPy's own random numbers.
        """
        if key is not None and self.file is not None:
            random.seed(f"global/{key}")
            np.random.seed(random.getrandbits(32))
        return self.guard.call(START, self._begin)

    def function_and_settings(self) -> tuple[Callable[..., Any], dict[str, Any]]:
        """As `begin`, with all the keywords that it is to be given kept apart from it."""
        settings = dict(self.settings)
        function = self.guard.call(START, self._function)
        return function, {name: settings[name] for name in self._keywords[1]}

    def _begin(self) -> Callable[..., Any]:
        function, keywords = self._function(), self._changed(self._keywords[1])
        return functools.partial(function, **keywords) if keywords else function

    def _function(self) -> Callable[..., Any]:
        thing = self.thing
        if inspect.isclass(thing):
            thing = thing(**self._changed(self._keywords[0]))
        if callable(getattr(thing, "reset", None)):
            thing.reset()
        return getattr(thing, "act", thing)

    def _changed(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: self.changes[name] for name in names if name in self.changes}

    @functools.cached_property
    def _keywords(self) -> list[dict[str, inspect.Parameter]]:
        """The parameters that are settings: of the class, and of the function that is called."""
        thing = self.thing
        if not inspect.isclass(thing):
            return [{}, _defaults(getattr(thing, "act", thing), self.role.arguments)]
        method = thing.act if hasattr(thing, "act") else thing.__call__
        return [_defaults(thing, 0), _defaults(method, self.role.arguments + 1)]

    def _load(self) -> _Loaded:
        with self._lock:
            if self._loaded is None:
                role, also = self.role, self._also or self.role.fits
                fits = lambda thing: role.fits(thing) or also(thing)  # noqa: E731
                wanted = Wanted(role.name, fits, role.usual_names, role.example)
                found = find(str(self.file), wanted, self.name.rpartition(".py")[0] + ".py")
                thing = found.thing if also(found.thing) else self._checked(found.thing)
                self._loaded = _Loaded(thing, found.source, found.imports)
            return self._loaded

    def _checked(self, thing: Any) -> Any:
        if not (self.role.fits(thing) or (callable(thing) and not inspect.isclass(thing))):
            acts = ", or an object with act(view)" if self.role.arguments == 1 else ""
            raise PaclabError(
                f"{thing!r:.80} is not a {self.role.name}: give a function "
                f"`{self.role.example}`{acts}"
            )
        return thing

    def __getstate__(self) -> dict[str, Any]:
        """A file's code travels as its path, and is run afresh."""
        kept = {name: vars(self)[name] for name in ("role", "_also", "changes", "file", "name")}
        return kept | {"_loaded": None if self.file else self._loaded}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock(), programs=[])


class Owned:
    """For the agents, teams, features and rewards that are a user's code."""

    code: Code

    @property
    def source(self) -> str | None:
        """FILE.py:NAME in full, if it came from a file."""
        return self.code.source


class _Keywords(Settings):
    model_config = ConfigDict(protected_namespaces=(), use_attribute_docstrings=False)


def _defaults(function: Any, skipped: int) -> dict[str, inspect.Parameter]:
    try:
        parameters = list(inspect.signature(function).parameters.values())[skipped:]
    except (TypeError, ValueError):
        return {}
    return {
        each.name: each
        for each in parameters
        if type(each.default) in SETTING_TYPES
        and each.kind != each.POSITIONAL_ONLY
        and not (each.name.startswith("_") or hasattr(Settings, each.name))
    }


def _annotation(parameter: inspect.Parameter) -> Any:
    kind = float if parameter.annotation in (float, "float") else type(parameter.default)
    if kind is not int:
        return kind

    def refuse_fraction(value: Any) -> Any:
        if isinstance(value, float) and not value.is_integer():
            example = f"{parameter.name}={parameter.default}.0"
            raise ValueError(f"should be a whole number, unless its default is written {example}")
        return value

    return Annotated[int, BeforeValidator(refuse_fraction)]
