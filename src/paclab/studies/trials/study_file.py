"""What sweep and tune files share: their common keys, and how they are read and checked."""

from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import Any

from paclab.errors import PaclabError
from paclab.files import PathLike, read_toml
from paclab.games.dice import MAX_SEED
from paclab.settings import whole_number
from paclab.studies.trials.factors import TrialRequest, short_name

MAX_TRIALS = 10_000

Source = PathLike | Mapping[str, Any]
"""A TOML file, or the same keys as a dictionary."""


class StudyFile(TrialRequest):
    """The keys that sweep and tune files share."""

    title: str = ""
    description: str = ""
    seeds: Any = 3
    """How many training seeds, counted up from `seed`; or a list of them."""

    def seed_list(self) -> list[int]:
        seeds = self.seeds
        if not isinstance(seeds, list | tuple | range):
            seeds = range(self.seed, self.seed + whole_number("seeds", seeds, 1, MAX_TRIALS))
        if not seeds or len(seeds) > MAX_TRIALS:
            raise PaclabError(f"seeds must list from 1 to {MAX_TRIALS:,} seeds")
        checked = [whole_number("each of the seeds", seed, 0, MAX_SEED) for seed in seeds]
        if len(set(checked)) < len(checked):
            raise PaclabError(f"seeds = {checked!r:.80} lists a seed twice")
        return checked


def read_source(source: Source, name: str) -> tuple[dict[str, Any], Path]:
    """A study's keys and its file. A dictionary counts as a file `name` in the current folder."""
    if isinstance(source, Mapping):
        return dict(source), Path(name)
    return read_toml(source), Path(source)


def trial_request(keys: Mapping[str, Any]) -> dict[str, Any]:
    return {key: keys[key] for key in TrialRequest.model_fields.keys() & keys.keys() - {"seed"}}


def check_role(request: TrialRequest) -> None:
    if request.agent is not None and (request.learner is not None or request.start is not None):
        raise PaclabError("an `agent` only plays. To train it further, name it as `start` instead")
    if request.agent is not None and request.reward is not None:
        raise PaclabError("an `agent` only plays, so a `reward` changes nothing: leave it out")


def check_factors(factors: Sequence[str], fixed: Container[str] = ()) -> None:
    names = list(map(short_name, factors))
    for name in names:
        if names.count(name) > 1:
            raise PaclabError(f"{name} is varied twice: keep one of the two")
        if name in fixed:
            raise PaclabError(f"{name} is varied by the sweep, so it cannot be set as well")
