"""The paper's rewards: its Tables 3 and 4, and what a tick pays under either."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from paclab.games.board import REVERSE, lowest_bit
from paclab.games.records import SPEEDRUN, record
from paclab.games.setup import Setup
from paclab.games.speedrun.rules import LONGEST_CHAIN
from paclab.jit import Record, compiled, inlined
from paclab.jit.pointers import record_at
from paclab.mazes.directions import NONE
from paclab.mazes.maze import TILE
from paclab.rewards.reward import REWARD_FUNCTION, Amount, Reward, function_records
from paclab.settings import Settings

Factor = Annotated[float, Field(ge=0, le=100)]


class RewardSettings(Settings):
    """The defaults are the paper's Table 4."""

    pill_reward: Amount = 30.0
    """Reward for a pill."""
    power_pill_reward: Amount = 500.0
    """Reward for a power pill."""
    ghost_reward: Amount = 3000.0
    """Reward for the first ghost of a chain."""
    second_ghost_factor: Factor = 2.0
    """The second ghost of a chain pays this many times `ghost_reward`."""
    third_ghost_factor: Factor = 3.0
    """The same for the third."""
    fourth_ghost_factor: Factor = 4.0
    """The same for the fourth."""
    win_reward: Amount = 3000.0
    """Reward for winning the speedrun, or for clearing a maze of Ms. Pac-Man."""
    loss_reward: Amount = -9000.0
    """Reward for a death, and for a speedrun that is lost in any other way."""
    step_reward: Amount = -10.0
    """Reward for the time that a tile takes. Each tick pays its share, moving or not."""
    reversal_reward: Amount = -200.0
    """Reward for turning back."""
    late_combo: bool = False
    """A fault of the original: the second ghost pays as the first, and a fifth as the fourth."""
    turns_are_reversals: bool = False
    """A fault of the original: every turn pays `reversal_reward`."""

    def table(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in RewardSettings.model_fields}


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


_TABLE = record(**{name: type(value) for name, value in TABLE_4.items()})
_table_at = record_at(_TABLE)


class PaperReward(Reward):
    def __init__(self, settings: RewardSettings, name: str = "the paper's, changed") -> None:
        self.name, self._table = name, settings.table()
        self._tables = np.array([tuple(self._table.values())], _TABLE)

    def records(self, setup: Setup) -> np.ndarray:
        address = REWARD_FUNCTION.address(tick_reward)
        return function_records(address, self._tables.ctypes.data, every_tick=True)

    @property
    def stored(self) -> Any:
        return self.name if self.name in TABLES else self._table


@compiled
def tick_reward(table: int, world: Record, before: Record, after: Record) -> float:
    """The reward for the one tick that led from `before` to `after`."""
    rewards = _table_at(table)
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
def _chain_factor(rewards: Record, earlier: int, is_race: bool) -> float:
    """The factor of a ghost that follows `earlier` others. The speedrun's chains start over."""
    place = earlier % LONGEST_CHAIN if is_race else min(earlier, LONGEST_CHAIN - 1)
    if rewards.late_combo and place == 1:
        place = 0
    elif rewards.late_combo and place == 0 and earlier:
        place = LONGEST_CHAIN - 1
    later = rewards.second_ghost_factor, rewards.third_ghost_factor, rewards.fourth_ghost_factor
    return later[place - 1] if place else 1.0


@inlined
def _is_reversal(rewards: Record, heading: int, new_heading: int) -> bool:
    if heading == NONE or new_heading == NONE:
        return False
    return (
        new_heading != heading if rewards.turns_are_reversals else new_heading == REVERSE[heading]
    )
