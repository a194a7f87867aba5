"""`dqn`: fast deep Q-learning."""

from paclab.agents.dqn.agent import Dqn

__all__ = ["Dqn"]
