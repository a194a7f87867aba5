"""Everything that determines a training run."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from paclab.agents.agent import Agent
from paclab.agents.budget import Budget
from paclab.agents.learner import Learner
from paclab.agents.loading import load
from paclab.agents.registry import DEFAULT_LEARNER, LEARNERS, agent_class
from paclab.errors import PaclabError, pick
from paclab.files import PathLike, blaming, read_toml
from paclab.games.dice import MAX_SEED
from paclab.games.setup import Setup
from paclab.runs.evaluation import MAX_GAMES
from paclab.settings import Settings

BUDGET_KEYS = frozenset(Budget.model_fields)


class RunRequest(Settings):
    """What a user asks of a run: the keys of a `--config` file and the keywords of `train`."""

    noun = "key"

    learner: str | None = None
    game: str | None = None
    ghosts: str | None = None
    maze: str | Path | None = None
    rules: dict[str, Any] = {}
    preset: str | None = None
    settings: dict[str, Any] = {}
    decisions: Any = None
    episodes: Any = None
    seconds: Any = None
    seed: int = Field(0, ge=0, le=MAX_SEED)
    test_games: int = Field(1000, ge=1, le=MAX_GAMES)
    start: Any = None


@dataclass(frozen=True)
class RunSpec:
    """A run with every default filled in. Make one with `RunSpec.of`."""

    learner: str
    setup: Setup
    settings: Any
    budget: Budget
    seed: int
    test_games: int
    """Fresh games in the closing evaluation."""
    start: Agent | None = None
    """The trained agent that the run goes on from."""

    @staticmethod
    def of(requested: Mapping[str, Any]) -> "RunSpec":
        """Check a request and complete it: from the starting agent, else from the defaults."""
        request = RunRequest.checked(requested)
        start = None if request.start is None else load(request.start, game=request.game)
        learner = _learner_name(request.learner, start)
        kind, trainer = agent_class(learner), learner_class(learner)
        base = Setup.of() if start is None else start.setup
        setup = base.but(request.game, request.ghosts, request.maze, request.rules)
        preset = kind.preset(request.preset)
        inherited = trainer.default_settings(setup) if start is None else start.settings.as_dict()
        settings = kind.settings_class.checked({**inherited, **preset.settings, **request.settings})
        limits = {key: value for key in BUDGET_KEYS if (value := getattr(request, key)) is not None}
        budget = Budget.checked(limits) if limits else preset.budget
        budget = budget or trainer.default_budget(setup)
        return RunSpec(learner, setup, settings, budget, request.seed, request.test_games, start)

    def as_dict(self) -> dict[str, Any]:
        """The request that gives this spec again, but for the starting agent."""
        return {
            "learner": self.learner,
            "seed": self.seed,
            **self.budget.as_dict(),
            "test_games": self.test_games,
            **self.setup.as_dict(),
            "settings": self.settings.as_dict(),
        }


def learner_class(name: str) -> type[Learner]:
    found = agent_class(name).learner_class
    assert found is not None, f"{name} is registered as a learner"
    return found


def read_request(path: PathLike) -> dict[str, Any]:
    """A `--config` file. Files that it names are looked for beside it first."""
    requested = read_toml(path)
    with blaming(path):
        RunRequest.checked(requested)
    return located(requested, Path(path).parent)


def located(requested: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The request, with the files that it names taken from `folder` if they are there."""
    names = {key: requested.get(key) for key in ("maze", "start")}
    found = {
        key: str(folder / name)
        for key, name in names.items()
        if isinstance(name, str) and "\n" not in name and (folder / name).exists()
    }
    return {**requested, **found}


def overlaid(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """One request laid over another. Tables merge, a budget replaces, and None is ignored."""
    changes = {key: value for key, value in changes.items() if value is not None}
    replaced = BUDGET_KEYS if BUDGET_KEYS & changes.keys() else ()
    merged = {key: value for key, value in base.items() if key not in replaced} | changes
    for table in ("rules", "settings"):
        if isinstance(base.get(table), Mapping) and isinstance(changes.get(table), Mapping):
            merged[table] = {**base[table], **changes[table]}
    return merged


def _learner_name(wanted: str | None, start: Agent | None) -> str:
    if start is None:
        return pick("learner", DEFAULT_LEARNER if wanted is None else wanted, LEARNERS)
    if start.kind not in LEARNERS:
        raise PaclabError(f"cannot start from {start.name}: it is not a trained agent")
    if wanted is not None and pick("learner", wanted, LEARNERS) != start.kind:
        raise PaclabError(f"cannot start {wanted} from {start.name}, which is a {start.kind} agent")
    return start.kind
