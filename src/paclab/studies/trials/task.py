"""The work of one trial, wherever it runs: train with one seed, then play fresh games."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from paclab.agents.agent import Agent
from paclab.agents.learner import Diverged
from paclab.agents.loading import AGENT_FILE
from paclab.api.evaluate import resolve
from paclab.errors import PaclabError
from paclab.games.setup import Setup, SetupOptions
from paclab.runs.evaluation import OnProgress, run_evaluation
from paclab.runs.isolation import isolated
from paclab.runs.measures import TEST_FIGURES
from paclab.runs.request import RunRequest
from paclab.runs.spec import RunSpec
from paclab.runs.training import Training
from paclab.studies.identity import program_version
from paclab.studies.sources import Place, Sources
from paclab.studies.trials.outcome import MAX_FIGURE, Outcome, failure


class Product(NamedTuple):
    outcome: Outcome
    agent: bytes | None = None
    """The trained agent's file."""


class Stopped(BaseException):
    """Ends work whose result nobody waits for any more."""


class Opened(NamedTuple):
    """A request with its files read and its defaults filled in."""

    setup: Setup
    spec: RunSpec | None
    """None if `agent` only plays."""
    agent: Agent | None
    """The agent that plays, or that training starts from."""

    @staticmethod
    def of(request: Mapping[str, Any]) -> "Opened":
        if request.get("agent") is None:
            spec = RunSpec.of(
                {key: request[key] for key in request.keys() & RunRequest.model_fields}
            )
            return Opened(spec.setup, spec, spec.start)
        keys = ("agent", "preset", "settings", "features", "kind", *SetupOptions.__optional_keys__)
        agent, setup = resolve(**{key: request[key] for key in keys if key in request})
        return Opened(setup, None, agent)

    @property
    def digests(self) -> dict[str, str]:
        """Of the user's code in it."""
        parts: dict[str, Any] = {"agent": self.agent, "team": getattr(self.setup, "team", None)}
        parts["env"] = self.setup
        found = {key: getattr(part, "digest", None) for key, part in parts.items()}
        return {key: digest for key, digest in found.items() if digest} | (
            {} if self.spec is None else self.spec.digests
        )


@dataclass(frozen=True, eq=False)
class Task:
    """All that a worker needs."""

    request: Mapping[str, Any]
    sources: Sources
    has_objects: bool
    """Whether the request holds a user's Python objects."""
    digests: Mapping[str, str]
    """Of the user's code. They tell if it imports a module that has not come along."""
    test_games: int
    seed: int = 0
    """Of the training, and of the test games, which come from a stream of their own."""
    keep_agent: bool = False
    program: str = field(default_factory=program_version)
    """The paclab that planned it."""

    def run(self, on_progress: OnProgress = lambda share: None) -> Product:
        """Whatever goes wrong is told in the outcome. `on_progress` may raise `Stopped`."""
        try:
            if self.program != program_version():
                raise PaclabError(f"a worker has paclab {program_version()}, not {self.program}")
            with self.sources.opened() as place:
                if not (self.has_objects or self.sources.has_code):
                    return self._run(place, on_progress)
                # There it shares no globals with other trials, and no interpreter lock either.
                return isolated(partial(self._run_alone, place), on_progress, name="the trial")
        except Exception as error:
            return Product(failure(error))

    def _run_alone(self, place: Place, on_progress: OnProgress) -> Product:
        os.chdir(place.of(place.home))  # the user's code may open files by relative paths
        return self._run(place, on_progress)

    def _run(self, place: Place, on_progress: OnProgress) -> Product:
        opened = Opened.of({**place.applied(self.request), "seed": self.seed})
        if not self.has_objects and opened.digests != self.digests:
            raise PaclabError(
                "a module of your code has changed or differs here: list it in `files`"
            )
        if opened.spec is None:
            assert opened.agent is not None
            return Product(Outcome(status="ok", figures=self._test(opened, on_progress)))
        if opened.agent is not None:  # by the name that the user knows, and not that of a copy
            opened.agent.name = str(getattr(self.request["start"], "name", self.request["start"]))
        training = Training(opened.spec)
        try:
            while not training.finished:
                training.advance()
                on_progress(training.learner.progress)
        except Diverged as error:
            return Product(Outcome(status="diverged", message=str(error), **_history(training)))
        agent = training.agent()
        figures = self._test(opened._replace(agent=agent), lambda share: on_progress(1))
        outcome = Outcome(
            status="ok", figures=figures | _training_figures(training), **_history(training)
        )
        return Product(outcome, _file_of(agent) if self.keep_agent else None)

    def _test(self, opened: Opened, on_progress: OnProgress) -> dict[str, float]:
        agent, setup = opened.agent, opened.setup
        assert agent is not None
        played = run_evaluation(
            agent, setup, self.test_games, self.seed, 1, on_progress=on_progress
        )
        found = agent.facts() | {name: getattr(played, name) for name in TEST_FIGURES}
        return {
            name: value
            for name, value in found.items()
            if isinstance(value, int | float) and abs(value) <= MAX_FIGURE
        }


def _file_of(agent: Agent) -> bytes:
    with TemporaryDirectory() as folder:
        agent.save(Path(folder, AGENT_FILE))
        return Path(folder, AGENT_FILE).read_bytes()


def _training_figures(training: Training) -> dict[str, float]:
    figures: dict[str, float] = {f"train_{name}": n for name, n in training.counts().items()}
    curve = training.metrics()
    if games := sum(row.games for row in curve):
        figures["train_mean_score"] = sum(row.mean_score * row.games for row in curve) / games
        figures["train_max_score"] = max(row.max_score for row in curve)
        figures["train_mean_ticks"] = sum(row.mean_ticks * row.games for row in curve) / games
    return figures


def _history(training: Training) -> dict[str, Any]:
    return {"curve": training.metrics(), "cpu_seconds": training.cpu_seconds}
