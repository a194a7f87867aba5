"""The paper's rewards: its Tables 3 and 4, and what a tick pays under either."""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from paclab.games.board import REVERSE, lowest_bit
from paclab.games.records import SPEEDRUN
from paclab.games.speedrun.rules import LONGEST_CHAIN
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import NONE
from paclab.mazes.maze import TILE
from paclab.settings import Settings

Reward = Annotated[float, Field(ge=-1e6, le=1e6)]
Factor = Annotated[float, Field(ge=0, le=100)]


class PaperRewards(NamedTuple):
    """The settings below, for compiled code."""

    pill_reward: float
    power_pill_reward: float
    ghost_reward: float
    second_ghost_factor: float
    third_ghost_factor: float
    fourth_ghost_factor: float
    win_reward: float
    loss_reward: float
    step_reward: float
    reversal_reward: float
    late_combo: bool
    turns_are_reversals: bool


class RewardSettings(Settings):
    """The defaults are the paper's Table 4."""

    pill_reward: Reward = 30.0
    """Reward for a pill."""
    power_pill_reward: Reward = 500.0
    """Reward for a power pill."""
    ghost_reward: Reward = 3000.0
    """Reward for the first ghost of a chain."""
    second_ghost_factor: Factor = 2.0
    """The second ghost of a chain pays this many times `ghost_reward`."""
    third_ghost_factor: Factor = 3.0
    """The same for the third."""
    fourth_ghost_factor: Factor = 4.0
    """The same for the fourth."""
    win_reward: Reward = 3000.0
    """Reward for winning the speedrun, or for clearing a maze of Ms. Pac-Man."""
    loss_reward: Reward = -9000.0
    """Reward for a death, and for a speedrun that is lost in any other way."""
    step_reward: Reward = -10.0
    """Reward for the time that a tile takes. Each tick pays its share, moving or not."""
    reversal_reward: Reward = -200.0
    """Reward for turning back."""
    late_combo: bool = False
    """A fault of the original: the second ghost pays as the first, and a fifth as the fourth."""
    turns_are_reversals: bool = False
    """A fault of the original: every turn pays `reversal_reward`."""

    def rewards(self) -> PaperRewards:
        return PaperRewards(*(getattr(self, name) for name in PaperRewards._fields))


TABLE_4 = {name: field.default for name, field in RewardSettings.model_fields.items()}
TABLE_3 = TABLE_4 | {
    "pill_reward": 9.0,
    "power_pill_reward": 1.0,
    "ghost_reward": 2.0,
    "second_ghost_factor": 1.0,
    "third_ghost_factor": 1.0,
    "fourth_ghost_factor": 1.0,
    "win_reward": 100.0,
    "loss_reward": -400.0,
    "step_reward": -5.0,
    "reversal_reward": -0.5,
}
TABLES = {"paper": TABLE_4, "ancestor": TABLE_3}


@compiled
def tick_reward(rewards: PaperRewards, world: Record, before: Record, after: Record) -> float:
    """The reward for the one tick that led from `before` to `after`."""
    is_race, died = world.game == SPEEDRUN, after.deaths > before.deaths
    pills = after.pills_eaten - before.pills_eaten
    power_pills = after.power_pills_eaten - before.power_pills_eaten
    reward = rewards.step_reward * (world.speedrun.pacman_speed if is_race else 1 / TILE)
    reward += rewards.pill_reward * pills + rewards.power_pill_reward * power_pills

    # A power pill starts a new chain in Ms. Pac-Man, but not in the speedrun.
    earlier = 0 if power_pills and not is_race else lowest_bit(np.uint64(before.multiplier))
    if is_race and before.combo and not earlier:
        earlier = LONGEST_CHAIN
    for n in range(after.ghosts_eaten - before.ghosts_eaten):
        reward += rewards.ghost_reward * _chain_factor(rewards, earlier + n, is_race)

    cleared = pills + power_pills == before.pills_left + before.power_pills_left
    if after.won or (cleared and not is_race):
        reward += rewards.win_reward
    if died or (is_race and after.over and not after.won):
        reward += rewards.loss_reward

    put_back = (died and not after.over) or after.level != before.level
    if not put_back and _is_reversal(rewards, before.pacman.heading, after.pacman.heading):
        reward += rewards.reversal_reward
    return reward


@inlined
def _chain_factor(rewards: PaperRewards, earlier: int, is_race: bool) -> float:
    """The factor of a ghost that follows `earlier` others. The speedrun's chains start over."""
    place = earlier % LONGEST_CHAIN if is_race else min(earlier, LONGEST_CHAIN - 1)
    if rewards.late_combo and place == 1:
        place = 0
    elif rewards.late_combo and place == 0 and earlier:
        place = LONGEST_CHAIN - 1
    later = rewards.second_ghost_factor, rewards.third_ghost_factor, rewards.fourth_ghost_factor
    return later[place - 1] if place else 1.0


@inlined
def _is_reversal(rewards: PaperRewards, heading: int, new_heading: int) -> bool:
    if heading == NONE or new_heading == NONE:
        return False
    return (
        new_heading != heading if rewards.turns_are_reversals else new_heading == REVERSE[heading]
    )
