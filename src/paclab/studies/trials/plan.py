"""A sweep file, checked and spread out into its trials."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from paclab.errors import BUILT_IN, PaclabError
from paclab.files import blaming
from paclab.games.setup import Setup
from paclab.runs.request import overlaid
from paclab.runs.sides import team_settings
from paclab.studies.trials.factors import TrialRequest, flattened, label, short_name, shown, spelt
from paclab.studies.trials.maker import TrialMaker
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
    yardsticks: list[Any] = Field([])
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

    @property
    def test(self) -> str:
        return self.trials[0].test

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
    for_ghosts: bool = False
    """Whether only a ghost team's settings are varied, so that the worst for Pac-Man is best."""

    @staticmethod
    def read(source: Source, **changes: Any) -> "Plan":
        """Check a sweep. `changes` are keys that prevail over all in it; None changes nothing."""
        keys, path = read_source(source, "sweep")
        with blaming(path):
            file = SweepFile.checked(overlaid(keys, changes))
            check_role(file)
            if all(keys[key] in ({}, [], None) for key in keys.keys() - {"title", "description"}):
                raise PaclabError(
                    "there is nothing to sweep: name a `learner` or an `agent`, and list values "
                    "in a table [grid], such as discount = [0.9, 0.99]"
                )
            maker = TrialMaker(path.parent)
            variants, for_ghosts = _variants(
                file, trial_request(keys), trial_request(changes), maker
            )
            variants += _yardsticks(file, variants, maker)
            title = file.title or path.stem
            return Plan(path.stem, title, file.description, file.seed_list(), variants, for_ghosts)

    @property
    def trials(self) -> list[Trial]:
        return [trial for variant in self.variants for trial in variant.trials]


def _variants(
    file: SweepFile, base: dict[str, Any], changes: dict[str, Any], maker: TrialMaker
) -> tuple[list[Variant], bool]:
    """The variants, and whether they differ only in the settings of a team."""
    grid, singles = _lists("grid", file.grid), _lists("one_at_a_time", file.one_at_a_time)
    seeds = file.seed_list()
    check_factors([*grid, *singles], [key for key in changes if changes[key] is not None])
    count = math.prod(map(len, grid.values())) * max(sum(map(len, singles.values())), 1)
    _check_size(count * max(len(file.variants), 1) * len(seeds))

    variants, of_team = [], []
    for name, requested in _named(file.variants, base):
        for factor, chosen in _choices(grid, singles):
            values = {} if name is None else {"variant": name}
            values |= {short_name(key): shown(value) for key, value in chosen.items()}
            with blaming(label(values)) if values else nullcontext():
                request = overlaid(maker.with_values(requested, chosen), changes)
                trial = maker.trial(request)
                of_team += [name is None and maker.is_of_team(key, request) for key in chosen]
            trials = [trial.seeded(seed, file.keep_agents) for seed in seeds]
            variants.append(
                Variant(label(values) or _player(trial, request), values, trials, factor)
            )
    return variants, bool(of_team) and all(of_team)


def _yardsticks(file: SweepFile, variants: Sequence[Variant], maker: TrialMaker) -> list[Variant]:
    tests = {row.test: row.trials[0] for row in variants}
    seeds, agents = file.seed_list(), {spelt(agent): agent for agent in file.yardsticks}
    _check_size((len(variants) + len(agents) * len(tests)) * len(seeds))
    labels = _labels(list(tests.values())) if agents else {}
    yardsticks = []
    for (name, agent), test in itertools.product(agents.items(), tests):
        with blaming("yardsticks"):
            trials = list(map(maker.yardstick(agent, tests[test]).seeded, seeds))
        title = name if len(tests) == 1 else f"{name}, {labels[test]}"
        yardsticks.append(Variant(title, {}, trials, is_yardstick=True))
    return yardsticks


def _labels(trials: Sequence[Trial]) -> dict[str, str]:
    """For the `test` of each trial, what tells it from the others."""
    tests = [(trial.setup, trial.test_games) for trial in trials]
    drawings = list(dict.fromkeys(s.maze for s, _ in tests if "\n" in (s.maze or "")))
    details: list[dict[str, Any]] = []
    for setup, games in tests:
        maze = f"drawing {drawings.index(setup.maze) + 1}" if setup.maze in drawings else setup.maze
        detail = {"game": setup.game, "ghosts": setup.ghosts, "maze": maze, "test_games": games}
        details.append(detail | setup.rules.as_dict() | team_settings(setup))
    # Between two games nearly everything differs, so there the game's name is enough.
    by_game = {detail["game"]: detail for detail in details}
    telling = ["game"] * (len(by_game) > 1) + [
        key
        for detail in details
        for key in (*detail, *by_game[detail["game"]])
        if detail.get(key) != by_game[detail["game"]].get(key)
    ]
    return {
        trial.test: label({key: detail[key] for key in telling if detail.get(key) is not None})
        or "usual"
        for trial, detail in zip(trials, details, strict=True)
    }


def _player(trial: Trial, request: Mapping[str, Any]) -> str:
    return trial.spec.learner if trial.spec else spelt(request["agent"]).removeprefix(BUILT_IN)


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
        replaced = {"agent": ("settings", "preset", "reward"), "learner": ("agent",)}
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
            raise PaclabError(f"{section}.{key} lists a value twice, or two of one name")
        lists[key] = list(values)
    return lists


def _check_size(trials: int) -> None:
    if trials > MAX_TRIALS:
        raise PaclabError(
            f"this sweep has {trials:,} trials or more, and the limit is {MAX_TRIALS:,}. "
            f"List fewer values or seeds, vary them [one_at_a_time], or search with `paclab tune`"
        )
