"""The settings of `dqn`, and the defaults that suit each goal."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field

from paclab.agents.budget import Budget
from paclab.agents.exploration import ExplorationSettings, Rule, Share
from paclab.agents.nn.network import Layers, Units
from paclab.games.facts import is_hurried
from paclab.games.rules import MAX_TICKS
from paclab.games.setup import Setup
from paclab.observations.features import INPUT_COUNTS
from paclab.rewards.reward import Amount

LONG_RACE = 10_000
"""A goal of so many points takes several whole chains."""

_PLAIN = {
    "discount": 1.0,
    "separate_levels": False,
    "point_reward": 1.0,
    "pill_reward": 0.0,
    "move_reward": 0.0,
    "hurry_ticks": 0,
    "win_reward": 3000.0,
    "par_ticks": 0,
    "par_reward": 0.0,
    "loss_reward": -1000.0,
}

_LONG_RACE = {
    # A loss already pays for the rest of the race. With less hurry it would make the bot timid.
    "move_reward": -40.0,
    "loss_reward": -300.0,
    "hurry_ticks": 800,
    "win_reward": 1500.0,
    "par_ticks": 580,
    "par_reward": 1500.0,
    "exploration": "epsilon-greedy",
    "epsilon_start": 0.02,
    "epsilon_end": 0.0,
    "epsilon_settle": 0.8,
    "gap_increase": 0.0,
}
_SHORT_RACE = {"discount": 0.99}
_CLEARING = {"discount": 0.98, "point_reward": 0.0, "pill_reward": 60.0, "loss_reward": -3000.0}
CAREFUL_CLEARING = {"discount": 0.997, "pill_reward": 20.0, "loss_reward": -7000.0}
"""It dies less, but only in a long run does it learn to get on with the pills."""
_HURRIED_SCORE = {"discount": 0.996, "loss_reward": -3000.0}
_PATIENT_SCORE = {"separate_levels": True, "loss_reward": -3000.0}

GOAL_SETTINGS = tuple(dict.fromkeys([*_PLAIN, *_LONG_RACE, "learning_rate", "temperature"]))
"""With the rewards go the settings that suit their size, or only the last polish of a network."""


def goal_defaults(setup: Setup) -> dict[str, Any]:
    world = setup.worlds[0]
    if not world["can_be_won"]:
        return _PLAIN | (_HURRIED_SCORE if is_hurried(world) else _PATIENT_SCORE)
    if not world["goal"]:
        return _PLAIN | _CLEARING
    return _PLAIN | (_LONG_RACE if world["goal"] >= LONG_RACE else _SHORT_RACE)


LONG_RUN = {"decisions": 20_000_000, "seconds": 150}
BATCH_SIZES = {"adam": 256, "soap": 2048}


def optimiser_defaults(budget: Budget, given: Mapping[str, Any]) -> dict[str, Any]:
    """SOAP starts slower than Adam and ends stronger, if it is given large batches."""
    keys = given.keys() & {"optimiser", "batch_size", "parallel_games", "rollout"}
    chosen = DqnSettings.checked(
        {"batch_size": BATCH_SIZES["soap"], **{key: given[key] for key in keys}}
    )
    batch = min(chosen.batch_size, chosen.parallel_games * chosen.rollout)
    is_long = any(budget.as_dict().get(unit, 0) >= least for unit, least in LONG_RUN.items())
    suited = "soap" if is_long and batch >= BATCH_SIZES["soap"] else "adam"
    optimiser = chosen.optimiser if "optimiser" in given else suited
    return {"optimiser": optimiser, "batch_size": BATCH_SIZES[optimiser]}


class DqnSettings(ExplorationSettings):
    inputs: int = Field(max(INPUT_COUNTS), ge=min(INPUT_COUNTS), le=max(INPUT_COUNTS))
    """The version of the observation `features` that it sees."""
    layers: Layers = 2
    """Hidden layers."""
    units: Units = 128
    """ReLU units in each hidden layer. Multiples of 64 make the best use of the time."""
    optimiser: Literal["adam", "soap"] = "adam"
    """By default `soap` in a run of 20 million decisions or more, as the default run is."""
    learning_rate: float = Field(0.001, gt=0, le=1e6)
    """The optimiser's step size at the start. It falls in a straight line to zero."""
    trace_decay: Share = 0.9
    """Lambda: 0 trusts the next state's value, 1 the rewards that really followed."""
    gap_increase: float = Field(0.5, ge=0, lt=1)
    """Advantage learning: the share of an exploring move's shortfall that is added to it again."""
    lookahead: int = Field(0, ge=0, le=32)
    """Learn from search: each direction is first tried for so many moves, in an imagined future."""
    parallel_games: int = Field(256, ge=1, le=1024)
    """Games in play at once, so that a batch holds unrelated positions."""
    rollout: int = Field(32, ge=1, le=128)
    """Moves that each game makes between two rounds of learning."""
    batch_size: int = Field(256, ge=1, le=65536)
    """Moves in one step of the optimiser. With `soap`, 2,048 by default."""
    patience: int = Field(100, ge=0, le=MAX_TICKS)
    """Moves without a meal after which it is urged towards the nearest pill. 0: it never is."""

    # Where these are not set, each setup's goal decides: a mixture may hold several.
    discount: Share | None = None
    """Gamma: what a reward one move later is worth."""
    separate_levels: bool | None = None
    """Value each level by itself, so that there is no hurry to reach the next."""
    separate_lives: bool = True
    """Value each life by itself: a death ends the return, even if lives remain."""
    point_reward: float | None = Field(None, ge=-1000, le=1000)
    """Reward for each point scored."""
    pill_reward: Amount | None = None
    """Further reward for each pill and power pill."""
    move_reward: Amount | None = None
    """Reward for each move; below zero, the cost of time, of which a loss saves nothing."""
    hurry_ticks: int | None = Field(None, ge=0, le=MAX_TICKS)
    """Moves after this tick of the game get no `move_reward`. 0: all get it."""
    win_reward: Amount | None = None
    """Reward for reaching the goal."""
    par_ticks: int | None = Field(None, ge=0, le=MAX_TICKS)
    """A time to beat, in ticks."""
    par_reward: Amount | None = None
    """Further reward for a win within `par_ticks`."""
    loss_reward: Amount | None = None
    """Reward for a death, and for a race that is lost in any other way."""

    exploration: Rule = "softmax"
    """With chance epsilon, `epsilon-greedy` takes any open direction and `epsilon-soft` any but
    the best. `softmax` weighs each by exp(value / (epsilon x temperature))."""
    epsilon_end: Share = 0.1
    """Epsilon at the end of training."""
    temperature: float = Field(30.0, gt=0, le=1e9)
    """For `softmax`: the temperature at epsilon 1, in units of reward."""

    def for_goal(self, setup: Setup) -> "DqnSettings":
        """With a value for each setting that the goal may decide."""
        return self.model_copy(update=goal_defaults(setup) | self.as_dict())
