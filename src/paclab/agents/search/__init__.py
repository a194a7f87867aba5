"""Agents that look ahead: `mcts`, `champion`, and the beam search that `tas` uses too."""

from paclab.agents.search import cartridge
from paclab.agents.search.mcts import Mcts
from paclab.agents.search.planners import Champion

__all__ = ["Champion", "Mcts", "cartridge"]
