"""A sweep file, checked and spread out into its trials."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import Field

from paclab.errors import PaclabError
from paclab.files import blaming
from paclab.games.setup import Setup
from paclab.mazes.builtin import MAZE_NAMES
from paclab.runs.spec import overlaid
from paclab.studies.trials.factors import (
    TrialMaker,
    TrialRequest,
    flattened,
    short_name,
    with_values,
)
from paclab.studies.trials.study_file import (
    MAX_TRIALS,
    Source,
    StudyFile,
    check_factors,
    check_role,
    read_source,
    trial_request,
)
from paclab.studies.trials.trial import Trial


class SweepFile(StudyFile):
    grid: dict[str, Any] = Field({})
    """Lists of values, tried in every combination."""
    one_at_a_time: dict[str, Any] = Field({})
    """Lists of values, each tried while the other keys stay as they are."""
    variants: dict[str, dict[str, Any]] = Field({})
    """Named requests, each laid over the file's own."""
    yardsticks: list[str] = Field([])
    """Agents that play the same test games without training."""
    keep_agents: bool = False


@dataclass(frozen=True, eq=False)
class Variant:
    """One row of a sweep: the same settings with each seed."""

    name: str
    values: dict[str, Any]
    """The value of each key that it varies; a named variant's name is under "variant"."""
    trials: list[Trial]
    factor: str | None = None
    """The key of `one_at_a_time` that it belongs to."""
    is_yardstick: bool = False

    @property
    def setup(self) -> Setup:
        return self.trials[0].setup

    def label_without(self, factor: str) -> str:
        """Its other values in words: the line that it lies on in a plot against this key."""
        return label({key: value for key, value in self.values.items() if key != factor})


@dataclass(frozen=True, eq=False)
class Plan:
    name: str
    """The file's, without its suffix."""
    title: str
    description: str
    seeds: list[int]
    variants: list[Variant]

    @staticmethod
    def read(source: Source, **changes: Any) -> "Plan":
        """Check a sweep. `changes` are keys that prevail over all in it; None changes nothing."""
        keys, path = read_source(source, "sweep")
        with blaming(path):
            file = SweepFile.checked(overlaid(keys, changes))
            check_role(file)
            variants = _variants(file, trial_request(keys), trial_request(changes), path.parent)
            title = file.title or path.stem
            return Plan(path.stem, title, file.description, file.seed_list(), variants)

    @property
    def trials(self) -> list[Trial]:
        return [trial for variant in self.variants for trial in variant.trials]


def label(values: Mapping[str, Any]) -> str:
    """Values in words: `thesis-1, discount=0.9`."""
    return ", ".join(
        value if key == "variant" else f"{key}={spelt(value)}" for key, value in values.items()
    )


def spelt(value: Any) -> str:
    """A value as one would type it."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(spelt, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _variants(
    file: SweepFile, base: dict[str, Any], changes: dict[str, Any], folder: Path
) -> list[Variant]:
    grid, singles = _lists("grid", file.grid), _lists("one_at_a_time", file.one_at_a_time)
    seeds, maker = file.seed_list(), TrialMaker(folder)
    check_factors([*grid, *singles], [key for key in changes if changes[key] is not None])
    count = math.prod(map(len, grid.values())) * max(sum(map(len, singles.values())), 1)
    _check_size(count * max(len(file.variants), 1) * len(seeds))

    def seeded(trial: Trial) -> list[Trial]:
        keep = file.keep_agents and trial.spec is not None
        return [replace(trial, seed=seed, keep_agent=keep) for seed in seeds]

    variants = []
    for name, requested in _named(file.variants, base):
        for factor, chosen in _choices(grid, singles):
            values = {} if name is None else {"variant": name}
            values |= {short_name(key): value for key, value in chosen.items()}
            with blaming(label(values)) if values else nullcontext():
                trial = maker.trial(overlaid(with_values(requested, chosen), changes))
            variants.append(Variant(label(values) or _player(trial), values, seeded(trial), factor))

    tests = _tests(variants)
    _check_size((len(variants) + len(file.yardsticks) * len(tests)) * len(seeds))
    for agent, (setup, games) in itertools.product(dict.fromkeys(file.yardsticks), tests):
        with blaming("yardsticks"):
            trial = maker.trial({"agent": agent, "game": setup.game, "test_games": games})
        name = agent if len(tests) == 1 else f"{agent}, {tests[setup, games]}"
        variants.append(Variant(name, {}, seeded(replace(trial, setup=setup)), is_yardstick=True))
    return variants


def _tests(variants: Sequence[Variant]) -> dict[tuple[Setup, int], str]:
    """Each setup and number of games in which variants are tested, with what tells it apart."""
    tests = dict.fromkeys((row.setup, row.trials[0].test_games) for row in variants)
    drawings = list(dict.fromkeys(s.maze for s, _ in tests if s.maze not in (None, *MAZE_NAMES)))
    details: list[dict[str, Any]] = []
    for setup, games in tests:
        maze = f"drawing {drawings.index(setup.maze) + 1}" if setup.maze in drawings else setup.maze
        detail = {"game": setup.game, "ghosts": setup.ghosts, "maze": maze, "test_games": games}
        details.append(detail | setup.rules.as_dict())
    # Between two games nearly everything differs, so there the game's name is enough.
    by_game = {detail["game"]: detail for detail in details}
    telling = ["game"] * (len(by_game) > 1) + [
        key
        for detail in details
        for key in (*detail, *by_game[detail["game"]])
        if detail.get(key) != by_game[detail["game"]].get(key)
    ]
    return {
        test: label({key: detail[key] for key in telling if detail.get(key) is not None}) or "usual"
        for test, detail in zip(tests, details, strict=True)
    }


def _player(trial: Trial) -> str:
    return trial.spec.learner if trial.spec else trial.identity["agent"]["kind"]


def _named(
    variants: Mapping[str, dict[str, Any]], base: dict[str, Any]
) -> Iterator[tuple[str | None, dict[str, Any]]]:
    if not variants:
        yield None, base
    for name, requested in variants.items():
        with blaming(f"variants.{name}"):
            check_role(TrialRequest.checked(requested))
            if "seed" in requested:
                raise PaclabError("all variants have the same seeds: set them at the top")
        # The file's own settings are for its own learner or agent.
        replaced = {"agent": ("settings", "preset"), "learner": ("agent",)}
        foreign = {key for wanted, keys in replaced.items() if wanted in requested for key in keys}
        if "agent" in base:
            foreign -= {"settings", "preset"}
        yield name, overlaid({key: base[key] for key in base.keys() - foreign}, requested)


def _choices(
    grid: Mapping[str, list[Any]], singles: Mapping[str, list[Any]]
) -> Iterator[tuple[str | None, dict[str, Any]]]:
    """Each row's one-at-a-time key, and its values."""
    for combination in itertools.product(*grid.values()):
        chosen = dict(zip(grid, combination, strict=True))
        if not singles:
            yield None, chosen
        for key, values in singles.items():
            yield from ((short_name(key), chosen | {key: value}) for value in values)


def _lists(section: str, factors: Mapping[str, Any]) -> dict[str, list[Any]]:
    lists = {}
    for key, values in flattened(factors):
        if not isinstance(values, list | tuple | range) or not values:
            raise PaclabError(f"{section}.{key} = {values!r:.80}: should be a list of values")
        _check_size(len(values))
        if len(set(map(spelt, values))) < len(values):
            raise PaclabError(f"{section}.{key} lists a value twice")
        lists[key] = list(values)
    return lists


def _check_size(trials: int) -> None:
    if trials > MAX_TRIALS:
        raise PaclabError(
            f"this sweep has {trials:,} trials or more, and the limit is {MAX_TRIALS:,}. "
            f"List fewer values or seeds, vary them [one_at_a_time], or search with `paclab tune`"
        )
