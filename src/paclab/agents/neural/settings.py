"""The settings of `neural`, and its presets."""

from typing import Literal

from pydantic import Field

from paclab.agents.agent import Preset
from paclab.agents.exploration import ExplorationSettings, Share
from paclab.agents.nn.network import Activation, Layers, Units
from paclab.rewards.paper import TABLE_3, TABLE_4, RewardSettings

FAULTS = ("trains_greedy_input", "loses_power_pills", "late_combo", "turns_are_reversals")
MAX_CANDIDATE_GAMES = 100_000


class NeuralSettings(RewardSettings, ExplorationSettings):
    epsilon_hold: Share = 0.15
    """Share of the budget after which epsilon starts to fall, in a straight line."""
    epsilon_settle: Share = 0.95
    """Share of the budget at which epsilon has fallen all the way."""
    layers: Layers = 3
    """Hidden layers."""
    units: Units = 150
    """Units in each hidden layer."""
    activation: Activation = "relu"
    """The hidden units' function."""
    learning_rate: float = Field(3e-7, gt=0, le=1e6)
    """Alpha: the size of the plain gradient step that follows each decision."""
    step_limit: float = Field(2.0, ge=0, le=2)
    """A step is shortened if it would move the value by more than this many times its error;
    beyond 2, errors grow. With 0, as in the paper, none is."""
    discount: Share = 0.9
    """Gamma: what a reward one decision later is worth."""
    candidate_games: int | None = Field(None, ge=0, le=MAX_CANDIDATE_GAMES)
    """Games that each of the four candidates plays after training; by default a fifth of the
    training games. With 0 there is no selection, and the last weights are kept."""
    select_by: Literal["wins", "score"] = "wins"
    """What candidates are judged by. Ms. Pac-Man has no wins, so there it is always the score."""
    fair_safety: bool = False
    """Judge junctions by the player's true speed, where the paper takes it to be a tile a round."""
    trains_greedy_input: bool = False
    """A fault of the original: an exploring move's outcome is credited to the greedy direction."""
    loses_power_pills: bool = False
    """A fault of the original: the input for the nearest power pill is always 1."""


_SOUND = {"step_limit": 0, **dict.fromkeys(FAULTS, False)}

PRESETS = {
    "paper": Preset("the paper's exact method, with the rewards of its Table 4", TABLE_4 | _SOUND),
    "ancestor": Preset("the same with the rewards of its Table 3", TABLE_3 | _SOUND),
    "original": Preset(
        "Table 4 with four faults of the original program",
        TABLE_4 | _SOUND | dict.fromkeys(FAULTS, True),
    ),
}
