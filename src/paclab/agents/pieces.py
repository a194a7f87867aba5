"""Finding the features and the reward that a user means."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from paclab.files import names_code
from paclab.games.setup import Setup
from paclab.observations.feature_set import FeatureSet
from paclab.rewards.named import built_in_reward
from paclab.rewards.reward import Reward


def open_features(features: Any, setup: Setup) -> FeatureSet | None:
    """From a function of a view and an action, or FILE.py:NAME. It is tried on `setup`."""
    if features is None or isinstance(features, FeatureSet):
        return features
    return resolve_name("paclab.agents.own.functions:load_features")(features, setup)


def open_reward(reward: Any) -> Reward | None:
    """From a built-in name, the paper's table, a function of two views, or FILE.py:NAME."""
    if reward is None or isinstance(reward, Reward):
        return reward
    if isinstance(reward, str | Mapping) and not names_code(reward):
        return built_in_reward(reward)
    return resolve_name("paclab.agents.own.functions:load_reward")(reward)
