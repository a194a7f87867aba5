"""A tune file, checked, and the search through its ranges with Optuna."""

import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple

from pydantic import Field

from paclab.errors import PaclabError, pick
from paclab.files import blaming
from paclab.games.dice import MAX_SEED
from paclab.runs.spec import overlaid
from paclab.studies.extras import import_extra
from paclab.studies.measures import LOWER_IS_BETTER, applies
from paclab.studies.trials.factors import TrialMaker, flattened, short_name, with_values
from paclab.studies.trials.findings import Finding
from paclab.studies.trials.plan import Variant
from paclab.studies.trials.runner import Runner
from paclab.studies.trials.study_file import (
    MAX_TRIALS,
    Source,
    StudyFile,
    check_factors,
    check_role,
    read_source,
    trial_request,
)
from paclab.studies.trials.trial import FIGURES, Trial
from paclab.studies.tune.ranges import read_range
from paclab.view.progress import Reporter

SAMPLER_SEEDS = 2**32


class TuneFile(StudyFile):
    ranges: dict[str, Any] = Field({})
    trials: int = Field(40, ge=1, le=MAX_TRIALS)
    """Candidates to try. Each is trained with every seed."""
    seeds: Any = 2
    final_seeds: int = Field(5, ge=2, le=1000)
    """Fresh seeds with which the winner and the starting settings are scored."""
    batch: int = Field(4, ge=1, le=MAX_TRIALS)
    """Candidates proposed at once. It does not follow the cores, so `jobs` changes no result."""
    objective: str = "mean_score"
    direction: Literal["maximize", "minimize"] | None = None
    """By default, winning times are minimised and all else is maximised."""


class Candidate(NamedTuple):
    number: int
    values: dict[str, Any]
    """By the keys of `[ranges]`."""
    finding: Finding | None
    """None if its values do not go together."""
    objective: float | None
    """The mean over the seeds; None if any seed has no such figure."""
    status: str


@dataclass(frozen=True)
class Space:
    """What a tune file asks for."""

    name: str
    file: TuneFile
    requested: dict[str, Any]
    maker: TrialMaker
    ranges: Mapping[str, Any]
    objective: str
    seeds: list[int]
    fresh_seeds: list[int]

    @staticmethod
    def read(source: Source, **changes: Any) -> "Space":
        keys, path = read_source(source, "tune")
        with blaming(path):
            file = TuneFile.checked(overlaid(keys, changes))
            check_role(file)
            requested, maker, seeds = trial_request(keys), TrialMaker(path.parent), file.seed_list()
            objective = pick("objective", file.objective, FIGURES)
            if not applies(objective, maker.trial(requested)):
                raise PaclabError(f"objective = {objective!r}: these trials have no such figure")
            entries = dict(flattened(file.ranges))
            if not entries:
                raise PaclabError("add a table [ranges], with a line such as units = [64, 128]")
            check_factors(list(entries))
            if file.trials * len(seeds) > MAX_TRIALS:
                raise PaclabError(f"trials times seeds may be at most {MAX_TRIALS:,}")

            def check(key: str, value: Any) -> Trial:
                return maker.trial(with_values(requested, {key: value}))

            ranges = {key: read_range(key, entries[key], partial(check, key)) for key in entries}
            later = range(max(seeds) + 1, max(seeds) + 1 + file.final_seeds)
            if later[-1] > MAX_SEED:
                raise PaclabError("the fresh seeds follow the highest seed: choose a lower one")
        return Space(path.stem, file, requested, maker, ranges, objective, seeds, list(later))

    @property
    def direction(self) -> str:
        usual = "minimize" if self.objective in LOWER_IS_BETTER else "maximize"
        return self.file.direction or usual

    @property
    def sign(self) -> int:
        """The objective times this is higher for a better candidate."""
        return 1 if self.direction == "maximize" else -1

    def variant(self, name: str, values: Mapping[str, Any], seeds: list[int]) -> Variant:
        trial = self.maker.trial(with_values(self.requested, values))
        named = {short_name(key): value for key, value in values.items()}
        return Variant(name, named, [replace(trial, seed=seed) for seed in seeds])

    def merit(self, candidate: Candidate) -> float:
        return -math.inf if candidate.objective is None else self.sign * candidate.objective


def import_optuna() -> Any:
    return import_extra("optuna", "tune", "paclab tune")


def search(space: Space, runner: Runner, report: Reporter) -> list[Candidate]:
    """Try the candidates.

    The sampler is seeded and is told the outcomes in a fixed order. So a second run proposes the
    same candidates, finds their trials stored, and goes on from where the first one stopped.
    """
    candidates: list[Candidate] = []
    total = space.file.trials

    def note() -> str:
        scores = [each.objective for each in candidates if each.objective is not None]
        best = max(scores, key=lambda score: space.sign * score, default=None)
        return "" if best is None else f"(best {space.objective} so far: {best:,.5g})"

    with _optuna_study(space.seeds[0]) as study:
        while (done := len(candidates)) < total:
            asked = [study.ask() for _ in range(min(space.file.batch, total - done))]
            proposals = {
                trial.number: {key: span.suggest(trial, key) for key, span in space.ranges.items()}
                for trial in asked
            }

            def show(share: float, _: Any = None, done: int = done, size: int = len(asked)) -> None:
                report((done + share * size) / total, note)

            for trial, candidate in zip(asked, _tried(space, proposals, runner, show), strict=True):
                study.tell(trial, space.merit(candidate))
                candidates.append(candidate)
    return candidates


def _tried(
    space: Space, proposals: Mapping[int, dict[str, Any]], runner: Runner, report: Any
) -> Iterator[Candidate]:
    variants, refusals = {}, {}
    for number, values in proposals.items():
        try:
            variants[number] = space.variant(f"candidate {number}", values, space.seeds)
        except PaclabError as error:
            refusals[number] = f"refused: {error}"
    outcomes = runner.outcomes([t for variant in variants.values() for t in variant.trials], report)
    for number, values in proposals.items():
        if number in refusals:
            yield Candidate(number, values, None, None, refusals[number])
            continue
        finding = Finding.of(variants[number], outcomes)
        samples = finding.samples(space.objective)
        mean = sum(samples) / len(samples) if len(samples) == len(space.seeds) else None
        yield Candidate(number, values, finding, mean, finding.status)


@contextmanager
def _optuna_study(seed: int) -> Iterator[Any]:
    """A study in memory that maximises, and prints nothing."""
    optuna = import_optuna()
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
            # The "constant liar" keeps the candidates of one batch apart.
            sampler = optuna.samplers.TPESampler(
                seed=seed % SAMPLER_SEEDS, multivariate=True, constant_liar=True
            )
        yield optuna.create_study(direction="maximize", sampler=sampler)
    finally:
        optuna.logging.set_verbosity(verbosity)
