"""What `dqn` is paid for a move."""

from typing import NamedTuple

from paclab.agents.dqn.settings import DqnSettings
from paclab.games import engine
from paclab.games.records import SPEEDRUN
from paclab.jit import Record, compiled


class Rewards(NamedTuple):
    point: float
    move: float
    win: float
    par_ticks: int
    par: float
    loss: float
    discount: float
    separate_levels: bool

    @staticmethod
    def of(settings: DqnSettings) -> "Rewards":
        return Rewards(
            settings.point_reward,
            settings.move_reward,
            settings.win_reward,
            settings.par_ticks,
            settings.par_reward,
            settings.loss_reward,
            settings.discount,
            settings.separate_levels,
        )


@compiled
def rewarded_move(
    rewards: Rewards, world: Record, state: Record, action: int
) -> tuple[float, float]:
    """Make a move. Returns its reward and the discount of what follows: 0 if nothing does."""
    score, deaths, level = state.score, state.deaths, state.level
    engine.move(world, state, action)
    is_race = world.game == SPEEDRUN
    goal = world.speedrun.goal if is_race else 0
    counted = min(state.score, goal) if goal else state.score  # points past the goal win nothing
    reward = rewards.move + rewards.point * (counted - score)
    died = state.deaths > deaths
    if state.won:
        reward += rewards.win + (rewards.par if state.tick <= rewards.par_ticks else 0)
    elif died or (is_race and state.over):
        reward += rewards.loss
    ends = died or state.over or (rewards.separate_levels and state.level > level)
    return reward, 0.0 if ends else rewards.discount
