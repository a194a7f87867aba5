"""The winner of a tuning as a settings file, and the command that repeats its result."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from paclab.games.environment import EnvSetup
from paclab.runs.measures import SCORE, number_format
from paclab.runs.sides import team_settings
from paclab.studies.sources import UserPath
from paclab.studies.trials.factors import PLAIN, spelt
from paclab.studies.trials.findings import Finding
from paclab.studies.trials.trial import Trial
from paclab.version import __version__

BEST_FILE = "best.toml"
MAZE_FILE = "best.lay"
NAMING_KEYS = ("agent", "start", "learner", "features", "reward", "kind", "ghosts", "env")
"""Their values may be a user's files or Python objects."""


class Winnings(NamedTuple):
    files: dict[str, str]
    """The text of each, by name."""
    introduction: str
    command: str

    @staticmethod
    def of(tuned: Finding, candidates: int, folder: Path) -> "Winnings":
        """From the winner's trials on the fresh seeds. The command repeats the first of them."""
        trial, score = tuned.variant.trials[0], tuned.outcomes[0].figures.get("mean_score")
        request = trial.task.request
        named = {key: _anywhere(request[key]) for key in NAMING_KEYS if key in request}
        objects = [key for key, value in named.items() if _holds_object(value)]
        named = {key: value for key, value in named.items() if key not in objects}
        title = f"# The best of {candidates} candidates that paclab {__version__} tried.\n"
        keys = _training(trial, named) if trial.spec else _playing(trial, named)
        files = {BEST_FILE: title + tomli_w.dumps(keys, multiline_strings=True)}
        words = ["train", "--config", folder / BEST_FILE]
        if trial.spec is None:
            maze: Any = trial.setup.maze
            if maze and "\n" in maze:
                files[MAZE_FILE], maze = maze + "\n", folder / MAZE_FILE
            words = ["eval", folder / BEST_FILE, *_options(trial, named, maze)]
        texts = [word.as_posix() if isinstance(word, Path) else str(word) for word in words]
        command = shlex.join(["paclab", *texts, "--seed", str(trial.seed)])
        introduction = f"This repeats the winner's trial with seed {trial.seed}"
        if score is not None:
            introduction += f" (mean score {score:{number_format(SCORE, score)}})"
        if objects:
            introduction += f", once you add what you gave in Python as {' and '.join(objects)}"
        return Winnings(files, f"{introduction}:", command)


def _training(trial: Trial, named: dict[str, Any]) -> dict[str, Any]:
    """The keys for `train --config`."""
    assert trial.spec is not None
    keys = {key: value for key, value in trial.spec.as_dict().items() if key != "seed"}
    files = {key: value for key, value in named.items() if key not in keys or _is_file(trial, key)}
    keys["settings"] |= _file_settings(trial)
    return keys | files


def _playing(trial: Trial, named: dict[str, Any]) -> dict[str, Any]:
    """The keys of a file that stands for an agent."""
    keys = {key: named[key] for key in ("agent", "features", "kind") if key in named}
    return keys | {"settings": trial.identity["agent"]["settings"] | _file_settings(trial)}


def _options(trial: Trial, named: dict[str, Any], maze: Any) -> Iterator[Any]:
    setup = trial.setup
    if isinstance(setup, EnvSetup):
        yield from ("--env", named.get("env", setup.env))
        rules = setup.rules.as_dict()
    else:
        ghosts = named["ghosts"] if _is_file(trial, "ghosts") else setup.ghosts
        yield from ("--game", setup.game, "--ghosts", ghosts)
        yield from ("--maze", maze) if maze else ()
        # A rule that the request sets back to its default may differ from what the agent learnt.
        wanted = setup.changed_rules.keys() | trial.task.request.get("rules", {}).keys()
        rules = {key: value for key, value in setup.rules.as_dict().items() if key in wanted}
    for option, values in (("--rule", rules), ("--set", team_settings(setup))):
        for key, value in values.items():
            yield from (option, f"{key}={spelt(value)}")
    yield from ("--games", trial.test_games)


def _file_settings(trial: Trial) -> dict[str, str]:
    settings = trial.task.request["settings"]
    return {key: _anywhere(it) for key, it in settings.items() if isinstance(it, UserPath)}


def _is_file(trial: Trial, key: str) -> bool:
    value = trial.task.request.get(key)
    return any(isinstance(it, UserPath) for it in (value if isinstance(value, list) else [value]))


def _anywhere(value: Any) -> Any:
    """As a file in any other folder can name it."""
    if isinstance(value, list):
        return list(map(_anywhere, value))
    return os.path.abspath(value) if isinstance(value, UserPath) else value  # noqa: PTH100


def _holds_object(value: Any) -> bool:
    parts = value if isinstance(value, list) else [value]
    return not all(isinstance(part, (*PLAIN, dict)) for part in parts)
