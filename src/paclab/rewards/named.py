"""The built-in rewards, by name."""

from collections.abc import Mapping
from typing import Any

from paclab.errors import pick
from paclab.rewards.paper import TABLES, PaperReward, RewardSettings
from paclab.rewards.reward import Reward, Weights

_WEIGHTS = (Weights(name="score", point=1), Weights(name="survival", tick=1, death=-1))
REWARDS = (*(reward.name for reward in _WEIGHTS), *TABLES)


def built_in_reward(choice: str | Mapping[str, Any]) -> Reward:
    """One of REWARDS, or the paper's with the values in this table changed."""
    if isinstance(choice, Mapping):
        return PaperReward(RewardSettings.checked(choice))
    name = pick("reward", choice, REWARDS)
    if name in TABLES:
        return PaperReward(RewardSettings.checked(TABLES[name]), name)
    return _WEIGHTS[REWARDS.index(name)]
