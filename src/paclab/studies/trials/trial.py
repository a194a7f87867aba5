"""One trial: train with one seed, then play fresh games. It reads and writes no file."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from paclab.agents.agent import Agent, Origin
from paclab.agents.learner import Diverged
from paclab.agents.registry import KINDS, agent_class
from paclab.agents.search.guide import open_guide
from paclab.agents.storage import Arrays
from paclab.errors import PaclabError
from paclab.games.setup import Setup
from paclab.jit import PACKAGE
from paclab.runs.evaluation import OnProgress, run_evaluation
from paclab.runs.spec import RunSpec
from paclab.runs.training import Metrics, Training
from paclab.settings import Settings
from paclab.version import __version__

KEY_DIGITS = 20
MAX_FIGURE = 1e100
DECIDING_LAYERS = ("mazes", "games", "observations", "agents")

TEST_FIGURES = (
    "mean_score",
    "score_sd",
    "median_score",
    "max_score",
    "mean_ticks",
    "max_ticks",
    "mean_level",
    "max_level",
    "win_rate",
    "median_win_ticks",
    "best_win_ticks",
    "median_win_seconds",
    "best_win_seconds",
)
TRAINING_FIGURES = (
    "train_mean_score",
    "train_max_score",
    "train_mean_ticks",
    "train_decisions",
    "train_episodes",
    "train_ticks",
)
FIGURES = TEST_FIGURES + TRAINING_FIGURES


@cache
def program_version() -> str:
    """paclab's version, and a digest of the code that trains and plays, which users may edit."""
    digest = hashlib.sha256()
    for layer in DECIDING_LAYERS:
        for source in sorted((PACKAGE / layer).rglob("*"), key=Path.as_posix):
            if source.suffix in (".py", ".toml", ".safetensors"):
                # A checkout on Windows may have other line ends.
                digest.update(source.read_bytes().replace(b"\r\n", b"\n"))
    return f"{__version__}+{digest.hexdigest()[:8]}"


class Outcome(Settings):
    """What a trial found."""

    noun = "trial field"

    status: Literal["ok", "diverged", "failed"]
    message: str = ""
    """Why it diverged or failed."""
    figures: dict[str, int | float] = Field({})
    """Those of `FIGURES` that apply, and the numbers among the trained agent's `facts`."""
    curve: list[Metrics] = Field([])
    cpu_seconds: float = 0.0
    """Of training."""

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        counts = [value for name, value in self.figures.items() if name in FIGURES]
        counts += [value for row in self.curve for value in row if value is not None]
        too_large = any(abs(value) > MAX_FIGURE for value in [*counts, *self.figures.values()])
        if too_large or min(counts, default=0) < 0 or any(row.games < 1 for row in self.curve):
            raise ValueError("it holds a figure that no game can give")
        if self.figures.get("win_rate", 0) > 1:
            raise ValueError("its share of wins is above 1")
        return self


@dataclass(frozen=True, eq=False)
class PackedAgent:
    """An agent as plain values, so that it can travel to another machine."""

    kind: str
    name: str
    settings: Any
    arrays: Arrays
    origin: Origin | None

    @staticmethod
    def of(agent: Agent) -> "PackedAgent":
        if agent.kind not in KINDS:
            raise PaclabError(f"{agent.name} is written in Python: use `paclab compare` for it")
        return PackedAgent(agent.kind, agent.name, agent.settings, agent.arrays, agent.origin)

    def open(self) -> Agent:
        agent = agent_class(self.kind)(self.settings, self.arrays)
        agent.name, agent.origin = self.name, self.origin
        return agent

    @cached_property
    def identity(self) -> dict[str, Any]:
        """What it is, whatever its file is called."""
        digest, guide = hashlib.sha256(), getattr(self.settings, "guide", None)
        # A search has no arrays of its own, but its guide's file may be trained anew.
        learnt = self.arrays if guide is None else open_guide(guide).arrays
        for name in sorted(learnt):
            digest.update(name.encode() + learnt[name].tobytes())
        arrays = digest.hexdigest()[:KEY_DIGITS]
        return {"kind": self.kind, "settings": self.settings.as_dict(), "arrays": arrays}


class Product(NamedTuple):
    outcome: Outcome
    agent: PackedAgent | None = None


class Stopped(BaseException):
    """Ends a trial whose result nobody waits for any more."""


@dataclass(frozen=True, eq=False)
class Trial:
    setup: Setup
    seed: int
    """Of the training, and of the test games, which come from a stream of their own."""
    test_games: int
    spec: RunSpec | None
    """None if `agent` only plays."""
    agent: PackedAgent | None
    """The agent that plays, or that training starts from."""
    keep_agent: bool = False
    program: str = field(default_factory=program_version)
    """The paclab that planned it."""

    @cached_property
    def identity(self) -> dict[str, Any]:
        """Everything that determines the outcome."""
        return {
            **({} if self.spec is None else self.spec.as_dict()),
            **({} if self.agent is None else {"agent": self.agent.identity}),
            **self.setup.as_dict(),
            "seed": self.seed,
            "test_games": self.test_games,
            "paclab_version": self.program,
        }

    @cached_property
    def key(self) -> str:
        text = json.dumps(self.identity, sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:KEY_DIGITS]


def run_trial(trial: Trial, on_progress: OnProgress = lambda share: None) -> Product:
    """Whatever goes wrong is told in the outcome. `on_progress` may raise `Stopped`."""
    training = None
    try:
        if trial.program != program_version():
            raise PaclabError(f"a worker has paclab {program_version()}, not {trial.program}")
        agent = None if trial.agent is None else trial.agent.open()
        if trial.spec is not None:
            training = Training(replace(trial.spec, seed=trial.seed, start=agent))
            while not training.finished:
                training.advance()
                on_progress(training.learner.progress)
            agent = training.agent()
        assert agent is not None
        return _test(trial, agent, training, on_progress)
    except Diverged as error:
        return Product(Outcome(status="diverged", message=str(error), **_history(training)))
    except Exception as error:
        return Product(failure(error))


def failure(error: BaseException) -> Outcome:
    kind = "" if isinstance(error, PaclabError) else f"{type(error).__name__}: "
    return Outcome(status="failed", message=f"{kind}{error}")


def _test(
    trial: Trial, agent: Agent, training: Training | None, on_progress: OnProgress
) -> Product:
    evaluation = run_evaluation(
        agent,
        trial.setup,
        trial.test_games,
        trial.seed,
        jobs=1,
        on_progress=lambda share: on_progress(share if training is None else 1),
    )
    found = agent.facts() | {name: getattr(evaluation, name) for name in TEST_FIGURES}
    if training is not None:
        found |= _training_figures(training)
    figures = {
        name: value
        for name, value in found.items()
        if isinstance(value, int | float) and abs(value) <= MAX_FIGURE
    }
    outcome = Outcome(status="ok", figures=figures, **_history(training))
    return Product(outcome, PackedAgent.of(agent) if trial.keep_agent else None)


def _training_figures(training: Training) -> dict[str, float]:
    figures: dict[str, float] = {f"train_{name}": n for name, n in training.counts().items()}
    curve = training.learner.tally["curve"]
    if games := int(curve["episodes"].sum()):
        figures["train_mean_score"] = int(curve["score"].sum()) / games
        figures["train_max_score"] = int(curve["max_score"].max())
        figures["train_mean_ticks"] = int(curve["ticks"].sum()) / games
    return figures


def _history(training: Training | None) -> dict[str, Any]:
    if training is None:
        return {}
    return {"curve": training.metrics(), "cpu_seconds": training.cpu_seconds}
