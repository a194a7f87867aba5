"""A training run in memory: its learner, its clock, its metrics and its checkpoints."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from paclab.agents.agent import Agent, Origin, own_name
from paclab.agents.learner import Metrics
from paclab.agents.registry import stored_class
from paclab.agents.storage import read_stored, write_stored
from paclab.errors import PaclabError
from paclab.files import PathLike, blaming
from paclab.games.mixture import Mixture
from paclab.games.setup import Setup, SetupOptions
from paclab.runs.request import CODE_KEYS, RunRequest, holds_code
from paclab.runs.sides import GHOSTS
from paclab.runs.spec import RunSpec
from paclab.settings import Settings
from paclab.threads import cpu_seconds
from paclab.version import __version__


class _Header(Settings):
    noun = "checkpoint field"

    recipe: dict[str, Any]
    started_from: str | None = None
    cpu_seconds: float = Field(ge=0)


class Training:
    def __init__(self, spec: RunSpec, jobs: int = 1) -> None:
        self.spec = spec
        self.started_from = None if spec.start is None else spec.start.name
        self.cpu_seconds = 0.0
        self.learner = spec.kind.learner(
            spec.setup, spec.settings, spec.budget, spec.seed, spec.start, **spec.extras
        )
        self.learner.jobs = jobs if spec.thread_safe else 1

    @property
    def finished(self) -> bool:
        return self.learner.finished

    def advance(self) -> None:
        """Train for one short slice."""
        started, within_budget = cpu_seconds(), self.learner.progress < 1
        self.learner.advance()
        if within_budget:  # what follows, such as choosing among candidates, is not training
            self.cpu_seconds += cpu_seconds() - started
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
            mixture=self.spec.mixture and self.spec.mixture.as_dict(),
            reward=self.spec.reward and self.spec.reward.name,
            paclab_version=__version__,
            **self.counts(),
        )
        agent.trained_on = self.spec.setup
        return agent

    def metrics(self) -> list[Metrics]:
        return self.learner.metrics()

    def save(self, path: PathLike) -> None:
        """Write a checkpoint, from which training goes on exactly as it would have."""
        header = _Header(
            recipe=self.spec.as_dict(),
            started_from=self.started_from,
            cpu_seconds=self.cpu_seconds,
        )
        kind = {"kind": self.spec.kind.kind, "class": own_name(self.spec.kind)}
        write_stored(path, "checkpoint", {"run": header.as_dict(), **kind}, self.learner.memory())

    @staticmethod
    def load(path: PathLike, given: Mapping[str, Any] | None = None, jobs: int = 1) -> "Training":
        """Take up a checkpoint. It holds no code, so a user's is taken from the request `given`."""
        stored, arrays = read_stored(path, "checkpoint")
        with blaming(path):
            header, version = _Header.checked(stored.get("run", {})), stored["format_version"]
            request = RunRequest.checked(header.recipe)
            code = _code_again(request, given or {})
            kind = stored_class({"kind": request.learner, **stored}, code.get("learner"))
            code["learner"] = code.get("learner") or kind
            settings = kind.upgraded(version, request.settings)
            # Nothing may be filled in from today's defaults.
            own = {key: it for key, it in settings.items() if not key.startswith(GHOSTS)}
            settings |= kind.settings_class.checked(own).model_dump()
            played = _stored_setup(header.recipe, code, request.seed)
            spec = RunSpec.of(header.recipe | code | {"settings": settings}, played)
            training = Training(spec, jobs)
            training.learner.restore(training.learner.upgraded(version, arrays))
        training.started_from, training.cpu_seconds = header.started_from, header.cpu_seconds
        return training


def _code_again(stored: RunRequest, given: Mapping[str, Any]) -> dict[str, Any]:
    """What `given` has for each key that was a user's code. Stored data may run or read no file."""
    if stored.start is not None:
        raise PaclabError("it names a starting agent, which no checkpoint does")
    code = {"env": given["env"]} if stored.env and given.get("env") else {}
    for key in CODE_KEYS:
        value = getattr(stored, key)
        if key in stored.digests or holds_code(value) or (key == "features" and value is not None):
            if given.get(key) is None and key != "learner":
                raise PaclabError(
                    f"that run uses your own code, which a checkpoint does not hold: pass "
                    f"--{key} {value} again ({key}=... in Python)"
                )
            code[key] = given.get(key)
    return code


def _stored_setup(recipe: Mapping[str, Any], code: Mapping[str, Any], seed: int) -> Any:
    """The setup or mixture, checked as stored data, which names no file and no module."""
    keys = {key: recipe[key] for key in SetupOptions.__optional_keys__ & recipe.keys()}
    if isinstance(keys.get("maze"), list):
        mixture = Mixture.from_dict(keys, seed)
        given = {"ghosts": code["ghosts"], "seed": seed} if "ghosts" in code else {}
        return Mixture.of(**mixture.as_dict() | given) if given else mixture
    return Setup.from_dict(keys).but(**{key: code[key] for key in code.keys() & keys.keys()})
