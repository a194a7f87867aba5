"""What `dqn`'s values are sums of: a reward, a discount, and where the sum ends."""

from typing import Any, NamedTuple

import numpy as np

from paclab.agents.dqn.settings import DqnSettings
from paclab.games.facts import ticks_left
from paclab.games.rules import MAX_TICKS
from paclab.games.setup import Setup
from paclab.jit import Record, compiled
from paclab.mazes.maze import TILE
from paclab.rewards.reward import Reward, Weights, rewarded_step


class Rewards(NamedTuple):
    records: np.ndarray
    """One REWARD."""
    discount: float
    separate_levels: bool
    separate_lives: bool
    move: float
    hurry_ticks: int

    @staticmethod
    def of(settings: DqnSettings, setup: Setup, given: Reward | None = None) -> "Rewards":
        """`given` replaces the reward that the settings describe. Keep it for as long as this."""
        chosen: Any = settings.for_goal(setup)
        weights = Weights(
            point=chosen.point_reward,
            pill=chosen.pill_reward,
            power_pill=chosen.pill_reward,
            death=chosen.loss_reward,
            defeat=chosen.loss_reward,
            win=chosen.win_reward,
            par=chosen.par_reward,
            par_ticks=chosen.par_ticks,
            up_to_goal=True,
        )
        return Rewards(
            records=(weights if given is None else given).records(setup),
            discount=chosen.discount,
            separate_levels=chosen.separate_levels,
            separate_lives=chosen.separate_lives,
            move=chosen.move_reward if given is None else 0.0,
            hurry_ticks=chosen.hurry_ticks or MAX_TICKS,
        )


@compiled
def rewarded_move(
    rewards: Rewards, world: Record, state: Record, action: int
) -> tuple[float, float]:
    """Make a move. Returns its reward and the discount of what follows: 0 if nothing does."""
    deaths, level = state.deaths, state.level
    reward = rewards.move if state.tick < rewards.hurry_ticks else 0.0
    reward += rewarded_step(rewards.records[0], world, state, action, True)
    died = state.deaths > deaths and (rewards.separate_lives or state.over)
    if died or (state.over and world.can_be_won and not state.won):
        # Dying must never pay, so it saves none of the cost of the moves that the clock allows.
        ticks = min(ticks_left(world, state), max(rewards.hurry_ticks - state.tick, 0))
        moves = ticks * world.pace / TILE
        if rewards.discount < 1:
            moves = min(moves, rewards.discount / (1 - rewards.discount))
        return reward + min(rewards.move, 0) * moves, 0.0
    ends = state.over or (rewards.separate_levels and state.level > level)
    return reward, 0.0 if ends else rewards.discount
