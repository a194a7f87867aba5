"""`evolve`: a small policy, bred by a genetic algorithm or by CMA-ES."""

from paclab.agents.evolve.agent import Evolve

__all__ = ["Evolve"]
