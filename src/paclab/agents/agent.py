"""What every agent is: settings, perhaps learnt arrays, and a way to play a game."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Self

from paclab.agents.budget import Budget
from paclab.agents.storage import Arrays, write_stored
from paclab.errors import pick
from paclab.files import PathLike
from paclab.games.game import Game
from paclab.games.setup import Setup
from paclab.jit.digest import is_own
from paclab.observations.feature_set import FeatureSet
from paclab.outputs import output
from paclab.settings import Settings

Step = Literal["move", "tick"]


@dataclass(frozen=True)
class Preset:
    """A named set of settings, and perhaps the training budget that goes with it."""

    summary: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    budget: Budget | None = None


class Origin(Settings):
    """How an agent was trained."""

    noun = "origin field"

    setup: dict[str, Any]
    seed: int
    budget: Budget
    decisions: int
    episodes: int
    ticks: int
    started_from: str | None = None
    mixture: dict[str, Any] | None = None
    """All that it was trained on, where `setup` is only the first of them."""
    reward: str | None = None
    """The name of a reward that replaced the learner's own."""
    paclab_version: str


class Player(ABC):
    """An agent at play in one game."""

    @abstractmethod
    def act(self, game: Game) -> int:
        """The direction to take now."""

    @property
    def values(self) -> dict[int, float]:
        """What the last choice took each open direction to be worth, if the agent has values."""
        return {}

    def explain(self, game: Game) -> str | None:
        """Why the last choice was made, in a few short lines, if the agent can say."""
        return None


class Agent(ABC):
    """A bot. It never changes, so any number of games can use it at once."""

    kind: ClassVar[str]
    settings_class: ClassVar[type[Settings]] = Settings
    presets: ClassVar[Mapping[str, Preset]] = {}
    learner_class: ClassVar[Any] = None
    """The `Learner` that trains it, if it learns."""
    observation: Any = None
    """The name and version of what it sees, such as "features/1"; stored in its files. It is a
    property where that depends on the settings."""

    def __init__(
        self, settings: Any = None, arrays: Arrays | None = None, features: FeatureSet | None = None
    ) -> None:
        """A subclass checks that the arrays fit the settings: they may come from any file."""
        self.settings: Any = self.settings_class() if settings is None else settings
        self.arrays: Arrays = arrays or {}
        self.features = features
        """The user's features that it learnt with, if any."""
        self.name = self.kind
        self.origin: Origin | None = None
        self.trained_on: Any = None
        """The live setup of its training, which unlike `origin` may hold a user's code."""
        self.shipped = False
        """Whether it is the built-in one of its name, of which each game has its own."""
        self.run: Any = None
        """On the agent that `train` returns: the run's folder, metrics and evaluation."""

    @abstractmethod
    def player(self, setup: Setup, seed: int, index: int) -> Player:
        """A player for game `index` of `seed`."""

    def step(self, setup: Setup) -> Step:
        """Whether it is asked at each decision point or on every tick."""
        return "move"

    def suited(self, setup: Setup) -> "Agent":
        """The agent that really plays this setup: another, if a name stands for several."""
        return self

    def facts(self) -> dict[str, Any]:
        """Figures that describe what it has learnt, such as its size."""
        return {}

    @property
    def setup(self) -> Setup:
        """What it plays unless told otherwise: the game that it learnt."""
        if self.trained_on is not None:
            return self.trained_on
        return Setup.of() if self.origin is None else Setup.from_dict(self.origin.setup)

    @property
    def thread_safe(self) -> bool:
        """Whether several threads should play its games at once."""
        return self.features is None or self.features.thread_safe

    @classmethod
    def make(cls, settings: Any, arrays: Arrays, features: FeatureSet | None = None) -> Self:
        """The constructor. A kind that takes no features need not have that parameter."""
        return cls(settings, arrays) if features is None else cls(settings, arrays, features)

    @classmethod
    def learner(cls, setup: Setup, *arguments: Any, **options: Any) -> Any:
        """A new `Learner`, which makes agents of this class."""
        learner = cls.learner_for(setup)(setup, *arguments, **options)
        learner.agent_class = cls
        return learner

    @classmethod
    def learner_for(cls, setup: Setup) -> Any:
        return cls.learner_class

    @classmethod
    def upgraded(cls, version: int, settings: dict[str, Any]) -> dict[str, Any]:
        """The settings of an agent or checkpoint of this format version, as they are meant today.

        A setting that is newer than the file gets the value that keeps the old behaviour.
        """
        return settings

    @classmethod
    def upgraded_arrays(cls, version: int, settings: Any, arrays: Arrays) -> Arrays:
        """The arrays of an agent file of this format version, as they are named today."""
        return arrays

    @classmethod
    def preset(cls, name: str | None) -> Preset:
        if name is None:
            return Preset("no changes")
        return cls.presets[pick(f"{cls.kind} preset", name, cls.presets)]

    def configured(
        self, preset: str | None = None, settings: Mapping[str, Any] | None = None
    ) -> Self:
        """The same agent with a preset, and then single settings, laid over its own."""
        if preset is None and not settings:
            return self
        values = {**self.settings.as_dict(), **self.preset(preset).settings, **(settings or {})}
        return self.remade(self.settings_class.checked(values), self.features)

    def remade(self, settings: Any, features: FeatureSet | None) -> Self:
        """The same arrays, name and origin with these settings and features."""
        twin = self.make(settings, self.arrays, features)
        twin.name, twin.origin, twin.shipped = self.name, self.origin, self.shipped
        twin.trained_on = self.trained_on
        return twin

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        """Write the agent to a file that `paclab.load` opens, such as bot.safetensors."""
        header = {
            "kind": self.kind,
            "class": own_name(type(self)),
            "observation": self.observation,
            "settings": self.settings.as_dict(),
            "origin": None if self.origin is None else self.origin.as_dict(),
            "features": None if self.features is None else self.features.stamp.as_dict(),
        }
        with output(path, overwrite) as draft:
            write_stored(draft, "agent", header, self.arrays)

    def __repr__(self) -> str:
        trained = "" if self.origin is None else f", trained on {self.setup}"
        return f"<{self.kind} agent {self.name!r}{trained}>"


def own_name(kind: type[Agent]) -> str | None:
    """The name of a user's class of agent; None for one of paclab's."""
    return None if is_own(kind) else kind.__name__
