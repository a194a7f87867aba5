"""Agents that look ahead: `mcts`, `champion`, and the beam search that `tas` uses too."""

from paclab.agents.search.planners import Champion
from paclab.agents.search.mcts import Mcts

__all__ = ["Champion", "Mcts"]
