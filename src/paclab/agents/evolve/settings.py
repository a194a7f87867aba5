"""The settings of `evolve`."""

from typing import Literal, Self

from pydantic import Field, model_validator

from paclab.agents.exploration import Share
from paclab.rewards.reward import Amount
from paclab.settings import Settings


class EvolveSettings(Settings):
    method: Literal["cma", "genetic"] = "cma"
    """How the next generation is bred: by CMA-ES, or by a genetic algorithm."""
    population: int = Field(24, ge=4, le=1000)
    """Policies in a generation."""
    generations: int = Field(60, ge=1, le=10_000)
    """How many the budget is shared among, the later ones with more games for each policy. A
    small budget gives fewer, as each policy plays at least one game."""
    hidden: int = Field(0, ge=0, le=16)
    """Hidden units beside the policy's weighted sum, which let it combine its inputs."""
    refuges: bool = False
    """Whether the policy sees her lead at distant power pills. It pays where one death loses the
    game; elsewhere the seven more weights only slow the search."""
    spread: float = Field(1.0, gt=0, le=1000)
    """Standard deviation of the first generation's weights."""
    elite: int = Field(2, ge=0, le=1000)
    """For `genetic`: the best policies, which go on unchanged."""
    tournament: int = Field(3, ge=1, le=1000)
    """For `genetic`: each parent is the best of this many, drawn at random."""
    crossover_rate: Share = 0.9
    """For `genetic`: the chance that a child mixes the weights of two parents."""
    mutation_rate: Share = 0.2
    """For `genetic`: the chance that a weight mutates."""
    mutation_size: float = Field(0.5, gt=0, le=1000)
    """For `genetic`: standard deviation of a mutation."""
    point_reward: Amount = 1.0
    """Fitness for each point scored, up to the goal if there is one."""
    pill_reward: Amount = 0.0
    """Fitness for each pill or power pill, besides its points."""
    win_reward: Amount = 5000.0
    """Fitness for a win."""
    death_reward: Amount = 0.0
    """Fitness for a death."""
    patience: int = Field(200, ge=0, le=10**6)
    """Moves without a meal after which she is urged towards the nearest pill. 0 never urges her."""

    @model_validator(mode="after")
    def _breeds(self) -> Self:
        if self.method == "genetic" and self.elite >= self.population:
            raise ValueError("elite must be below population, or nothing is bred")
        return self
