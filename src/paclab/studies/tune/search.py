"""The search through a tune file's ranges, with one of Optuna's samplers."""

import bisect
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from paclab.errors import PaclabError
from paclab.extras import import_extra
from paclab.runs.measures import Standing
from paclab.studies.trials.findings import Finding
from paclab.studies.trials.runner import Runner
from paclab.studies.tune.space import Candidate, Space
from paclab.view.progress import Reporter

SAMPLER_SEEDS = 2**32
FAILURES_TO_STOP = 8
MUTATIONS_A_CHILD = 0.25
"""Optuna's mutation draws a value anew, so its usual rate of one a child undoes most breeding."""


def import_optuna() -> Any:
    return import_extra("optuna", "tune", "paclab tune")


def search(space: Space, runner: Runner, report: Reporter) -> list[Candidate]:
    """Try the candidates.

    The sampler is seeded and is told the outcomes in a fixed order. So a second run proposes the
    same candidates, finds their trials stored, and goes on from where the first one stopped.
    """
    candidates: list[Candidate] = []
    total, fitness = space.file.trials, _Fitness()

    def note() -> str:
        best = min(candidates, key=space.standing, default=None)
        figure = space.deciding_figure(candidates)
        value = None if best is None else best.figure(figure)
        return "" if value is None else f"(best {figure} so far: {value:,.5g})"

    with _optuna_study(space) as study:
        while (done := len(candidates)) < total and not _all_fail_alike(candidates):
            asked = [study.ask() for _ in range(min(space.batch, total - done))]
            proposals = {
                trial.number: {key: span.suggest(trial, key) for key, span in space.ranges.items()}
                for trial in asked
            }

            def show(share: float, _: Any = None, done: int = done, size: int = len(asked)) -> None:
                report((done + share * size) / total, note)

            for trial, candidate in zip(asked, _tried(space, proposals, runner, show), strict=True):
                study.tell(trial, fitness.of(space.standing(candidate)))
                candidates.append(candidate)
    figure = space.deciding_figure(candidates)
    return [candidate._replace(objective=candidate.figure(figure)) for candidate in candidates]


def _all_fail_alike(candidates: list[Candidate]) -> bool:
    """Then the fault is not in their values, and more of them would fail too."""
    outcomes = [outcome for each in candidates if each.finding for outcome in each.finding.outcomes]
    endings = {(outcome.status, outcome.message) for outcome in outcomes}
    is_shared = len(candidates) >= FAILURES_TO_STOP and len(endings) == 1
    return is_shared and outcomes[0].status == "failed"


class _Fitness:
    """Numbers in the order of standings. The samplers need one number, but use only the order."""

    def __init__(self) -> None:
        self.standings: list[Standing] = []
        self.numbers: list[float] = []

    def of(self, standing: Standing) -> float:
        """Lower is better."""
        place, numbers = bisect.bisect_left(self.standings, standing), self.numbers
        if self.standings[place : place + 1] != [standing]:
            ends = [min(numbers, default=0) - 2, *numbers, max(numbers, default=0) + 2]
            self.standings.insert(place, standing)
            numbers.insert(place, (ends[place] + ends[place + 1]) / 2)
        return numbers[place]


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
        finding = Finding.of(variants[number], outcomes) if number in variants else None
        yield Candidate(
            number, values, finding, refusals[number] if not finding else finding.status
        )


@contextmanager
def _optuna_study(space: Space) -> Iterator[Any]:
    """A study in memory that minimises, and prints nothing."""
    optuna = import_optuna()
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
            sampler = _sampler(optuna.samplers, space)
        yield optuna.create_study(direction="minimize", sampler=sampler)
    finally:
        optuna.logging.set_verbosity(verbosity)


def _sampler(samplers: Any, space: Space) -> Any:
    seed = space.seeds[0] % SAMPLER_SEEDS
    if space.sampler == "genetic":
        return samplers.NSGAIISampler(
            seed=seed,
            population_size=space.batch,
            crossover=samplers.nsgaii.BLXAlphaCrossover(),
            mutation_prob=MUTATIONS_A_CHILD / space.dimensions,
        )
    if space.sampler == "cma":
        return samplers.CmaEsSampler(seed=seed, popsize=space.batch)
    # The "constant liar" keeps the candidates of one batch apart.
    return samplers.TPESampler(seed=seed, multivariate=True, constant_liar=True)
