"""A Gymnasium environment in the place of a game: which one, and how to make it."""

import contextlib
import functools
import hashlib
import json
import math
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

from paclab import hooks
from paclab.errors import PaclabError
from paclab.files import names_code
from paclab.games.environment_spaces import Spaces

STEP_LIMIT = "max_episode_steps"
DEFAULT_STEP_LIMIT = 10_000
"""For an environment that states none, so that no episode goes on for ever."""
CUSTOM = "custom "
"""Begins the name of an environment that its id alone does not give. No id has a space."""


@dataclass(frozen=True)
class EnvRules:
    """Keywords for `gymnasium.make`."""

    text: str = "{}"
    """As JSON, which can be hashed."""
    can_be_won: ClassVar[bool] = False
    has_levels: ClassVar[bool] = False
    tick_name: ClassVar[str] = "steps"
    least_score: ClassVar[float] = -math.inf

    @staticmethod
    def checked(rules: Any) -> "EnvRules":
        if not isinstance(rules, Mapping):
            raise PaclabError(f"expected a table of rules, such as {{'key': 1}}: {rules!r}")
        values = {key: _as_typed(value) for key, value in rules.items()}
        limit = values.get(STEP_LIMIT, DEFAULT_STEP_LIMIT)
        if type(limit) is not int or limit < 1:
            raise PaclabError(f"rule {STEP_LIMIT} must be a whole number from 1, not {limit!r}")
        try:
            return EnvRules(json.dumps(values, sort_keys=True, allow_nan=False))
        except (TypeError, ValueError):
            raise PaclabError(
                "an environment's rules are plain numbers, text and lists: for others, pass a "
                "function that makes it as env"
            ) from None

    def as_dict(self) -> dict[str, Any]:
        return json.loads(self.text)


@dataclass(frozen=True)
class EnvSetup:
    """It stands in for a `Setup`. Make one with `EnvSetup.of`."""

    env: str
    """A registered id, or a name that begins with CUSTOM."""
    rules: EnvRules
    source: Any = field(default=None, compare=False, repr=False)
    """What the user gave. It is never stored, so a file cannot have anything imported."""

    ghosts: ClassVar[str] = ""
    maze: ClassVar[None] = None

    @staticmethod
    def of(env: Any, rules: Mapping[str, Any] | None = None) -> "EnvSetup":
        """`env` is an id, an environment, a function that makes one, or that as FILE.py:NAME."""
        env = os.fspath(env) if isinstance(env, os.PathLike) else env
        setup = env if isinstance(env, EnvSetup) else EnvSetup("", EnvRules(), env)
        if isinstance(rules, Mapping | None):
            rules = {**setup.rules.as_dict(), **(rules or {})}
        setup = replace(setup, rules=EnvRules.checked(rules))
        with setup.opened() as made:
            Spaces.of(made)
            if isinstance(setup.source, str | None) and not names_code(setup.source):
                return replace(setup, env=made.spec.id)
            return replace(setup, env=CUSTOM + _name(made))

    @staticmethod
    def chosen(env: Any, rules: Mapping[str, Any] | None = None, **others: Any) -> "EnvSetup":
        """As `of`, given all the options that choose a setup."""
        if given := [key for key, value in others.items() if value is not None]:
            raise PaclabError(f"an environment is not a Pac-Man game: leave out {', '.join(given)}")
        return EnvSetup.of(env, rules)

    @staticmethod
    def from_dict(stored: Any) -> "EnvSetup":
        """The inverse of `as_dict`. Nothing is made, and nothing that it names is ever imported."""
        if not (isinstance(stored.get("env"), str) and stored.keys() <= {"env", "rules"}):
            raise PaclabError("expected a table of env and rules")
        return EnvSetup(stored["env"], EnvRules.checked(stored.get("rules", {})))

    def as_dict(self) -> dict[str, Any]:
        return {"env": self.env, "rules": self.rules.as_dict()}

    def but(
        self, env: Any = None, rules: Mapping[str, Any] | None = None, **others: Any
    ) -> "EnvSetup":
        """This setup with some choices changed. Another environment starts from its own rules."""
        if env is None:
            is_changed = rules or any(value is not None for value in others.values())
            return EnvSetup.chosen(self, rules, **others) if is_changed else self
        other = EnvSetup.chosen(env, rules, **others)
        if other.env != self.env:
            return other
        return EnvSetup.of(replace(other, rules=self.rules), other.rules.as_dict())

    @property
    def game(self) -> str:
        """Its name, fit for a folder's."""
        return re.sub(r"[^\w.]+", "-", self.env)

    @property
    def digest(self) -> str | None:
        """Of a user's environment, whose name does not tell it from others of its class."""
        import cloudpickle  # comes with Gymnasium

        if not self.env.startswith(CUSTOM):
            return None
        source = self.source
        if names_code(source):
            source = source, Path(re.sub(r"(?i)(?<=\.py):\w*$", "", source)).read_bytes()
        return hashlib.sha256(cloudpickle.dumps(source)).hexdigest()

    @functools.cached_property
    def spaces(self) -> Spaces:
        with self.opened() as env:
            return Spaces.of(env)

    @contextlib.contextmanager
    def opened(self) -> Iterator[Any]:
        """The environment, which is closed afterwards unless it is the user's own object."""
        env = self.make()
        try:
            yield env
        finally:
            if env is not self.source:
                env.close()

    def make(self) -> Any:
        import gymnasium

        keywords = {key: it for key, it in self.rules.as_dict().items() if key != STEP_LIMIT}
        if isinstance(self.source, gymnasium.Env) and keywords:
            raise PaclabError(f"that environment is already made: leave out {', '.join(keywords)}")
        if isinstance(self.source, gymnasium.Env):
            return self.source
        maker = self._maker()
        try:
            env = maker(**keywords)
        except (gymnasium.error.Error, ImportError, TypeError, KeyError, ValueError) as error:
            name = self.env or getattr(self.source, "__name__", self.source)
            raise PaclabError(f"cannot make the environment {name}: {error}") from error
        if not isinstance(env, gymnasium.Env):
            raise PaclabError(f"env must make a single gymnasium.Env, not {env!r:.80}")
        return env

    def step_limit(self, env: Any) -> int:
        """The most steps of an episode."""
        own = env.spec and env.spec.max_episode_steps
        return self.rules.as_dict().get(STEP_LIMIT) or own or DEFAULT_STEP_LIMIT

    def _maker(self) -> Callable[..., Any]:
        import gymnasium

        if callable(self.source):
            return self.source
        if names_code(self.source):
            return hooks.load_named(self.source, "environment's class or function", _makes_env)
        if not isinstance(self.source, str | None):
            raise PaclabError(
                f"env is an id such as 'CartPole-v1', a single gymnasium.Env or a function that "
                f"makes one, not {self.source!r:.80}"
            )
        # Gymnasium imports what stands before a colon, in an id or in a keyword that is one.
        has_colon = ":" in self.env + "".join(map(repr, self.rules.as_dict().values()))
        if self.source is None and (has_colon or self.env not in gymnasium.registry):
            raise PaclabError(
                f"the environment {self.env!r:.80} is not one of Gymnasium's own, and paclab runs "
                f"no code that a file names: pass it again with --env (env=... in Python)"
            )
        name = self.env if self.source is None else self.source.strip()
        spellings = {known.lower(): known for known in gymnasium.registry}
        limit = self.rules.as_dict().get(STEP_LIMIT)
        return functools.partial(
            gymnasium.make, spellings.get(name.lower(), name), limit, disable_env_checker=True
        )

    def __str__(self) -> str:
        details = ", ".join(f"{key}={value}" for key, value in self.rules.as_dict().items())
        return self.env + f" ({details})" * bool(details)


def _makes_env(thing: Any) -> bool:
    import gymnasium

    return issubclass(thing, gymnasium.Env) if isinstance(thing, type) else callable(thing)


def _name(env: Any) -> str:
    return type(env.unwrapped).__name__ if env.spec is None else env.spec.id


def _as_typed(value: Any) -> Any:
    """A value as it is typed after `--rule`: `false`, `9.8` or `[1, 2]`, and otherwise text."""
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            return json.loads(value.lower() if value.lower() in ("true", "false") else value)
    return value
