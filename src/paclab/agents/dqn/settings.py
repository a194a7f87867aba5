"""The settings of `dqn`."""

from pydantic import Field

from paclab.agents.exploration import ExplorationSettings, Share
from paclab.agents.network import Layers, Units

MAX_REWARD = 1e6


class DqnSettings(ExplorationSettings):
    layers: Layers = 2
    """Hidden layers."""
    units: Units = 128
    """ReLU units in each hidden layer. Multiples of 64 make the best use of the time."""
    learning_rate: float = Field(0.001, gt=0, le=1e6)
    """Adam's step size at the start. It falls in a straight line to zero."""
    discount: Share = 0.99
    """Gamma: what a reward one move later is worth."""
    trace_decay: Share = 0.85
    """Lambda: 0 trusts the next state's value, 1 the rewards that really followed."""
    parallel_games: int = Field(256, ge=1, le=1024)
    """Games in play at once, so that a batch holds unrelated positions."""
    rollout: int = Field(32, ge=1, le=128)
    """Moves that each game makes between two rounds of learning."""
    batch_size: int = Field(256, ge=1, le=65536)
    """Moves in one step of Adam."""
    point_reward: float = Field(1.0, ge=-1000, le=1000)
    """Reward for each point scored."""
    move_reward: float = Field(0.0, ge=-MAX_REWARD, le=MAX_REWARD)
    """Reward for each move; below zero, the cost of time."""
    win_reward: float = Field(3000.0, ge=-MAX_REWARD, le=MAX_REWARD)
    """Reward for reaching the speedrun's goal."""
    loss_reward: float = Field(-1000.0, ge=-MAX_REWARD, le=MAX_REWARD)
    """Reward for a death, and for a speedrun that is lost in any other way."""
    epsilon_start: Share = 0.1
    """Epsilon at the start of training."""
    epsilon_settle: Share = 0.8
    """Share of the budget at which epsilon has fallen all the way."""
