"""`neural`: the neural Q-learning of the speedrun paper (Santos Junior and Souza, 2018)."""

from paclab.agents.neural.agent import Neural
from paclab.agents.neural.original import read_original

__all__ = ["Neural", "read_original"]
