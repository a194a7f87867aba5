"""The two ways to breed. A genome is a policy's weights; a generation has one in each row."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from paclab.agents.evolve.settings import EvolveSettings


class Breeder(Protocol):
    """Its state follows from its seed and from what it has been asked and told."""

    @property
    def best(self) -> np.ndarray:
        """The genome that it would bet on now."""

    def ask(self) -> np.ndarray:
        """The next generation."""

    def tell(self, genomes: np.ndarray, fitness: np.ndarray) -> None: ...


class GeneticAlgorithm:
    """Elitism, tournament selection, uniform crossover and Gaussian mutation."""

    def __init__(self, settings: EvolveSettings, centre: np.ndarray, seed: int) -> None:
        self.best = centre
        self._settings, self._random = settings, np.random.default_rng(seed)
        self._ranked: np.ndarray | None = None

    def ask(self) -> np.ndarray:
        settings, random = self._settings, self._random
        if self._ranked is None:
            genomes = random.normal(
                self.best, settings.spread, (settings.population, len(self.best))
            )
            genomes[0] = self.best
            return genomes
        births = settings.population - settings.elite
        entrants = random.integers(settings.population, size=(2, births, settings.tournament))
        mothers, fathers = self._ranked[entrants.min(axis=2)]
        is_crossed = random.random((births, 1)) < settings.crossover_rate
        children = np.where(is_crossed & (random.random(mothers.shape) < 0.5), fathers, mothers)
        mutates = random.random(children.shape) < settings.mutation_rate
        children += mutates * random.normal(0, settings.mutation_size, children.shape)
        return np.concatenate([self._ranked[: settings.elite], children])

    def tell(self, genomes: np.ndarray, fitness: np.ndarray) -> None:
        self._ranked = genomes[np.argsort(-fitness, kind="stable")]
        self.best = self._ranked[0]


class CmaEs:
    """Its bet is the mean of its distribution, in which single policies' luck averages out."""

    def __init__(self, settings: EvolveSettings, centre: np.ndarray, seed: int) -> None:
        from cmaes import CMA

        self._strategy = CMA(
            centre.copy(), settings.spread, seed=seed, population_size=settings.population
        )

    @property
    def best(self) -> np.ndarray:
        return self._strategy.mean

    def ask(self) -> np.ndarray:
        return np.array([self._strategy.ask() for _ in range(self._strategy.population_size)])

    def tell(self, genomes: np.ndarray, fitness: np.ndarray) -> None:
        self._strategy.tell(list(zip(genomes, -fitness, strict=True)))


BREEDERS: dict[str, Callable[..., Breeder]] = {"genetic": GeneticAlgorithm, "cma": CmaEs}
