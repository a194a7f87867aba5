"""The settings of `dqn`."""

from pydantic import Field

from paclab.agents.exploration import ExplorationSettings, Share
from paclab.agents.nn.network import Layers, Units
from paclab.games.rules import MAX_TICKS

MAX_REWARD = 1e6

DEFAULT_DECISIONS = {"speedrun": 30_000_000, "mspacman": 25_000_000}

RACE_DEFAULTS = {
    "discount": 1.0,
    "move_reward": -20.0,
    "win_reward": 1000.0,
    "par_ticks": 580,
    "par_reward": 1500.0,
    "learning_rate": 0.001,
}
"""For a speedrun to 10,000 points or more."""
MSPACMAN_DEFAULTS = {
    "discount": 0.993,
    "loss_reward": -2000.0,
    "exploration": "softmax",
    "epsilon_start": 1.0,
    "epsilon_settle": 1.0,
    "temperature": 20.0,
}


class DqnSettings(ExplorationSettings):
    layers: Layers = 2
    """Hidden layers."""
    units: Units = 128
    """ReLU units in each hidden layer. Multiples of 64 make the best use of the time."""
    learning_rate: float = Field(0.0015, gt=0, le=1e6)
    """Adam's step size at the start. It falls in a straight line to zero."""
    discount: Share = 0.99
    """Gamma: what a reward one move later is worth."""
    separate_levels: bool = False
    """Value each level of Ms. Pac-Man by itself, so that there is no hurry to reach the next."""
    trace_decay: Share = 0.9
    """Lambda: 0 trusts the next state's value, 1 the rewards that really followed."""
    gap_increase: float = Field(0.0, ge=0, lt=1)
    """Advantage learning: the share of an exploring move's shortfall that is added to it again."""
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
    par_ticks: int = Field(0, ge=0, le=MAX_TICKS)
    """A time to beat, in rounds."""
    par_reward: float = Field(0.0, ge=-MAX_REWARD, le=MAX_REWARD)
    """Further reward for a win within `par_ticks`."""
    loss_reward: float = Field(-1000.0, ge=-MAX_REWARD, le=MAX_REWARD)
    """Reward for a death, and for a speedrun that is lost in any other way."""
    epsilon_start: Share = 0.02
    """Epsilon at the start of training."""
    epsilon_settle: Share = 0.8
    """Share of the budget at which epsilon has fallen all the way."""
