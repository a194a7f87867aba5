"""What a user asks of a training run, before any default is filled in."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from paclab.agents.budget import Budget
from paclab.files import PathLike, beside, blaming, names_code, read_toml
from paclab.games.dice import MAX_SEED
from paclab.runs.evaluation import MAX_GAMES
from paclab.settings import Settings

BUDGET_KEYS = frozenset(Budget.model_fields)


CODE_KEYS = ("learner", "features", "reward", "ghosts")
"""The keys whose value may be a user's code."""
PATH_KEYS = ("maze", "start")


class RunRequest(Settings):
    """The keys of a `--config` file and the keywords of `train`."""

    noun = "key"

    learner: Any = None
    game: str | None = None
    ghosts: Any = None
    maze: Any = None
    env: Any = None
    rules: dict[str, Any] = {}
    preset: str | None = None
    settings: dict[str, Any] = {}
    features: Any = None
    reward: Any = None
    decisions: Any = None
    episodes: Any = None
    seconds: Any = None
    seed: int = Field(0, ge=0, le=MAX_SEED)
    test_games: int = Field(1000, ge=1, le=MAX_GAMES)
    start: Any = None
    digests: dict[str, str] = {}
    """For each of CODE_KEYS: the digest that the code must have, so that a run is repeated."""


def read_request(path: PathLike) -> dict[str, Any]:
    """A `--config` file. Files that it names are looked for beside it first."""
    requested = read_toml(path)
    with blaming(path):
        RunRequest.checked(requested)
    return located(requested, Path(path).parent)


def located(requested: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The request, with the files that it names taken from `folder` if they are there."""
    found = {
        key: beside(folder, value)
        for key in (*PATH_KEYS, *CODE_KEYS, "env")
        if (value := requested.get(key)) and (key in PATH_KEYS or holds_code(value))
    }
    return {**requested, **found}


def holds_code(value: Any) -> bool:
    return any(map(names_code, value if isinstance(value, list) else str(value).split(",")))


def overlaid(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """One request laid over another. Tables merge, a budget replaces, and None is ignored."""
    changes = {key: value for key, value in changes.items() if value is not None}
    replaced = BUDGET_KEYS if BUDGET_KEYS & changes.keys() else ()
    merged = {key: value for key, value in base.items() if key not in replaced} | changes
    for table in ("rules", "settings"):
        if isinstance(base.get(table), Mapping) and isinstance(changes.get(table), Mapping):
            merged[table] = {**base[table], **changes[table]}
    if isinstance(base.get("digests"), Mapping):  # they speak of the code that `base` names
        kept = {key: digest for key, digest in base["digests"].items() if key not in changes}
        merged["digests"] = changes.get("digests", kept)
    return merged
