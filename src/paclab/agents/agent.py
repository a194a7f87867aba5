"""What every agent is: settings, perhaps learnt arrays, and a way to play a game."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from paclab.agents.budget import Budget
from paclab.agents.storage import Arrays, write_stored
from paclab.errors import PaclabError, pick
from paclab.files import PathLike
from paclab.games.game import Game
from paclab.games.setup import Setup
from paclab.settings import Settings

if TYPE_CHECKING:
    from paclab.agents.learner import Learner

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
    learner_class: ClassVar["type[Learner] | None"] = None
    observation: ClassVar[str | None] = None
    """The name and version of what it sees, such as "features/1"; stored in its files."""

    def __init__(self, settings: Any = None, arrays: Arrays | None = None) -> None:
        """A subclass checks that the arrays fit the settings: they may come from any file."""
        self.settings: Any = self.settings_class() if settings is None else settings
        self.arrays: Arrays = arrays or {}
        self.name = self.kind
        self.origin: Origin | None = None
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

    def facts(self) -> dict[str, Any]:
        """Figures that describe what it has learnt, such as its size."""
        return {}

    @property
    def setup(self) -> Setup:
        """What it plays unless told otherwise: the game that it learnt."""
        return Setup.of() if self.origin is None else Setup.from_dict(self.origin.setup)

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
        twin = type(self)(self.settings_class.checked(values), self.arrays)
        twin.name, twin.origin, twin.shipped = self.name, self.origin, self.shipped
        return twin

    def save(self, path: PathLike) -> None:
        """Write the agent to a file that `paclab.load` opens."""
        if Path(path).is_dir():
            raise PaclabError(f"{path} is a folder: name a file, such as bot.safetensors")
        header = {
            "kind": self.kind,
            "observation": self.observation,
            "settings": self.settings.as_dict(),
            "origin": None if self.origin is None else self.origin.as_dict(),
        }
        write_stored(path, "agent", header, self.arrays)

    def __repr__(self) -> str:
        trained = "" if self.origin is None else f", trained on {self.setup}"
        return f"<{self.kind} agent {self.name!r}{trained}>"
