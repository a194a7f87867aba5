"""A tune file, checked: its ranges, and which of two candidates is the better."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

from pydantic import Field

from paclab.errors import PaclabError, pick
from paclab.files import blaming
from paclab.games.dice import MAX_SEED
from paclab.runs.measures import MEASURES, RANKED_BY, TRIAL_FIGURES, Standing, merit, opposed
from paclab.runs.request import overlaid
from paclab.studies.trials.factors import flattened, short_name, shown
from paclab.studies.trials.findings import Finding, deciding_figure
from paclab.studies.trials.maker import TrialMaker
from paclab.studies.trials.plan import Variant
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
from paclab.studies.tune.ranges import Spans, read_range

BATCHES = {"tpe": 4, "genetic": 10, "cma": 8}
"""By sampler, how many candidates it proposes at once."""
LEAST_GENERATION = 4
WORST = (math.inf,)


class TuneFile(StudyFile):
    ranges: dict[str, Any] = Field({})
    trials: int = Field(40, ge=1, le=MAX_TRIALS)
    """Candidates to try. Each is trained with every seed."""
    seeds: Any = 2
    final_seeds: int = Field(5, ge=2, le=1000)
    """Fresh seeds with which the winner and the starting settings are scored."""
    sampler: str = "tpe"
    batch: int | None = Field(None, ge=1, le=MAX_TRIALS)
    """Candidates proposed at once. It does not follow the cores, so `jobs` changes no result."""
    objective: str | None = None
    """By default, candidates are ranked as `compare` ranks agents."""
    direction: Literal["maximize", "minimize"] | None = None
    """By default, whichever is better for the side that is tuned."""


class Candidate(NamedTuple):
    number: int
    values: dict[str, Any]
    """By the keys of `[ranges]`."""
    finding: Finding | None
    """None if its values do not go together."""
    status: str
    objective: float | None = None
    """Its figure that decided the search."""

    def figure(self, name: str) -> float | None:
        """The mean over the seeds; None if any seed has no such figure."""
        finding = self.finding
        is_whole = finding is not None and len(finding.samples(name)) == len(finding.outcomes)
        return finding.mean(name) if finding and is_whole else None


@dataclass(frozen=True)
class Space:
    """What a tune file asks for."""

    name: str
    file: TuneFile
    requested: dict[str, Any]
    maker: TrialMaker
    ranges: Mapping[str, Any]
    sampler: str
    objective: str | None
    is_opposed: bool
    """Whether the best candidate is the one with the worst results for Pac-Man."""
    seeds: list[int]
    fresh_seeds: list[int]

    @staticmethod
    def read(source: Source, **changes: Any) -> "Space":
        keys, path = read_source(source, "tune")
        with blaming(path):
            file = TuneFile.checked(overlaid(keys, changes))
            check_role(file)
            requested, maker, seeds = trial_request(keys), TrialMaker(path.parent), file.seed_list()
            entries = dict(flattened(file.ranges))
            if not entries:
                raise PaclabError("add a table [ranges], with a line such as units = [64, 128]")
            check_factors(list(entries))
            sampler, objective = _sampler(file), _objective(file, maker.trial(requested))
            if file.trials * len(seeds) > MAX_TRIALS:
                raise PaclabError(f"trials times seeds may be at most {MAX_TRIALS:,}")

            def check(key: str, value: Any) -> Trial:
                return maker.trial(maker.with_values(requested, {key: value}))

            ranges = {key: read_range(key, entries[key], partial(check, key)) for key in entries}
            is_opposed = _is_opposed(
                file, objective, {maker.is_of_team(k, requested) for k in ranges}
            )
            later = range(max(seeds) + 1, max(seeds) + 1 + file.final_seeds)
            if later[-1] > MAX_SEED:
                raise PaclabError("the fresh seeds follow the highest seed: choose a lower one")
        choices = sampler, objective, is_opposed
        return Space(path.stem, file, requested, maker, ranges, *choices, seeds, list(later))

    @property
    def batch(self) -> int:
        return self.file.batch or BATCHES[self.sampler]

    @property
    def dimensions(self) -> int:
        return sum(len(r.spans) if isinstance(r, Spans) else 1 for r in self.ranges.values())

    def variant(self, name: str, values: Mapping[str, Any], seeds: list[int]) -> Variant:
        trial = self.maker.trial(self.maker.with_values(self.requested, values))
        named = {short_name(key): shown(value) for key, value in values.items()}
        return Variant(name, named, list(map(trial.seeded, seeds)))

    def standing(self, candidate: Candidate) -> Standing:
        """Sorts candidates best first."""
        value = candidate.figure(self.objective or RANKED_BY[-1])
        if candidate.finding is None or value is None:
            return WORST
        own = (-merit(self.objective, value),) if self.objective else candidate.finding.standing
        return 0, *(opposed(own) if self.is_opposed else own)

    def deciding_figure(self, candidates: Sequence[Candidate]) -> str:
        scored = [each.finding for each in candidates if each.finding and each.finding.is_sound]
        return self.objective or deciding_figure(scored)


def _sampler(file: TuneFile) -> str:
    sampler = pick("sampler", file.sampler, BATCHES)
    if sampler != "tpe" and (file.batch or LEAST_GENERATION) < LEAST_GENERATION:
        raise PaclabError(
            f"with {sampler} a batch is a generation: make it {LEAST_GENERATION} or more"
        )
    return sampler


def _objective(file: TuneFile, trial: Trial) -> str | None:
    if file.objective is None:
        return None
    objective = pick("objective", file.objective, TRIAL_FIGURES)
    measure = MEASURES[objective]
    if not measure.applies(trial.setup.rules) or (measure.of == "training" and not trial.spec):
        raise PaclabError(f"objective = {objective!r}: these trials have no such figure")
    return objective


def _is_opposed(file: TuneFile, objective: str | None, of_team: set[bool]) -> bool:
    if file.direction is not None:
        lower_is_better = objective is not None and MEASURES[objective].lower_is_better
        return (file.direction == "minimize") != lower_is_better
    if len(of_team) > 1:
        raise PaclabError(
            "[ranges] has settings of the ghost team and others: tune one side at a time, or give "
            "a `direction`"
        )
    return True in of_team
