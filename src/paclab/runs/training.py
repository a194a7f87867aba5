"""A training run in memory: its learner, its clock, its metrics and its checkpoints."""

from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from paclab.agents.agent import Agent, Origin
from paclab.agents.learner import CURVE_POINTS
from paclab.agents.storage import read_stored, write_stored
from paclab.errors import PaclabError
from paclab.files import PathLike, blaming
from paclab.games.setup import Setup, SetupOptions
from paclab.jit import work_seconds
from paclab.runs.spec import RunSpec, learner_class
from paclab.settings import Settings
from paclab.version import __version__


class Metrics(NamedTuple):
    """The training games, exploration and all, that ended in one hundredth of the budget."""

    progress: float
    decisions: int
    episodes: int
    """Like `decisions`, counted from the start of training."""
    games: int
    mean_score: float
    max_score: int
    mean_ticks: float
    win_rate: float | None
    mean_win_ticks: float | None
    best_win_ticks: int | None


class _Header(Settings):
    noun = "checkpoint field"

    recipe: dict[str, Any]
    started_from: str | None = None
    cpu_seconds: float = Field(ge=0)


class Training:
    def __init__(self, spec: RunSpec) -> None:
        self.spec = spec
        self.started_from = None if spec.start is None else spec.start.name
        self.cpu_seconds = 0.0
        self.learner = learner_class(spec.learner)(
            spec.setup, spec.settings, spec.budget, spec.seed, spec.start
        )

    @property
    def finished(self) -> bool:
        return self.learner.finished

    def advance(self) -> None:
        """Train for one short slice."""
        started, within_budget = work_seconds(), self.learner.progress < 1
        self.learner.advance()
        if within_budget:  # what follows, such as choosing among candidates, is not training
            self.cpu_seconds += work_seconds() - started
        if self.spec.budget.seconds:
            self.learner.tally["clock"] = self.cpu_seconds / self.spec.budget.seconds

    def counts(self) -> dict[str, int]:
        return {name: int(self.learner.tally[name]) for name in ("decisions", "episodes", "ticks")}

    def agent(self) -> Agent:
        """The agent as it is now. Nothing in it depends on how fast training went."""
        agent = self.learner.agent()
        agent.origin = Origin(
            setup=self.spec.setup.as_dict(),
            seed=self.spec.seed,
            budget=self.spec.budget,
            started_from=self.started_from,
            paclab_version=__version__,
            **self.counts(),
        )
        return agent

    def metrics(self) -> list[Metrics]:
        """The learning curve so far. A hundredth in which no game ended has no row."""
        curve = self.learner.tally["curve"]
        episodes = np.cumsum(curve["episodes"]).tolist()
        can_be_won = self.spec.setup.rules.can_be_won
        rows = []
        for point in np.flatnonzero(curve["episodes"]).tolist():
            stretch = dict(zip(curve.dtype.names, curve[point].item(), strict=True))
            games, wins = stretch["episodes"], stretch["wins"]
            row = Metrics(
                progress=(point + 1) / CURVE_POINTS,
                decisions=stretch["decisions"],
                episodes=episodes[point],
                games=games,
                mean_score=stretch["score"] / games,
                max_score=stretch["max_score"],
                mean_ticks=stretch["ticks"] / games,
                win_rate=wins / games if can_be_won else None,
                mean_win_ticks=stretch["win_ticks"] / wins if wins else None,
                best_win_ticks=stretch["best_win_ticks"] if wins else None,
            )
            rows.append(row)
        return rows

    def save(self, path: PathLike) -> None:
        """Write a checkpoint, from which training goes on exactly as it would have."""
        header = _Header(
            recipe=self.spec.as_dict(),
            started_from=self.started_from,
            cpu_seconds=self.cpu_seconds,
        )
        write_stored(path, "checkpoint", {"run": header.as_dict()}, self.learner.memory())

    @staticmethod
    def load(path: PathLike) -> "Training":
        stored, arrays = read_stored(path, "checkpoint")
        with blaming(path):
            header = _Header.checked(stored.get("run", {}))
            # Stored data may not send us to any other file.
            if "start" in header.recipe:
                raise PaclabError("its spec names a starting agent, which no checkpoint does")
            setup_keys = SetupOptions.__optional_keys__ & header.recipe.keys()
            Setup.from_dict({key: header.recipe[key] for key in setup_keys})
            training = Training(RunSpec.of(header.recipe))
            training.learner.restore(arrays)
        training.started_from, training.cpu_seconds = header.started_from, header.cpu_seconds
        return training
