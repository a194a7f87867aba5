"""Bringing a user's features and reward to the sizes that the network learns best from."""

import math

import numpy as np

from paclab.agents.storage import Arrays, fill
from paclab.errors import PaclabError
from paclab.jit import inlined

MOST_DEVIATIONS = 5.0
LEAST_VARIANCE = 1e-12
"""As a share of the mean square. Below it, a feature has never varied but by rounding."""
LARGEST_REWARD = 5000.0
"""In points."""
DEATH_POINTS = 1000.0
USUAL_HORIZON = 100
"""Moves."""


class Scales:
    """Sums over all the training so far, and the scales that follow from them."""

    def __init__(self, feature_count: int) -> None:
        self.feature_sums = np.zeros((3, feature_count))
        """Of the squashed features to the powers 0, 1 and 2."""
        self.reward_sums = np.zeros(3)
        """The sizes of the rewards, those of the points and deaths beside them, and the largest."""
        self.means = np.zeros(feature_count, np.float32)
        self.factors = np.ones(feature_count, np.float32)

    def arrays(self) -> dict[str, np.ndarray]:
        """Those that are in use."""
        named = {"feature_sums": self.feature_sums, "reward_sums": self.reward_sums}
        return {name: array for name, array in named.items() if array.any()}

    def restore(self, stored: Arrays) -> None:
        named = {"feature_sums": self.feature_sums, "reward_sums": self.reward_sums}
        fill(stored, {name: array for name, array in named.items() if name in stored})
        if (self.reward_sums < 0).any() or (self.feature_sums[0] < 0).any():
            raise PaclabError("its sums of features or rewards are impossible")
        self._standardise()

    def add_features(self, squashed: np.ndarray) -> None:
        """[sample, feature]. Infinities are left out, and end up at the edge of the range."""
        finite = np.isfinite(squashed)
        values = np.where(finite, squashed, 0).astype(float)
        self.feature_sums[0] += finite.sum(axis=0)
        self.feature_sums[1] += values.sum(axis=0)
        self.feature_sums[2] += (values * values).sum(axis=0)
        self._standardise()

    def add_rewards(self, moves: np.ndarray, discount: float) -> None:
        """An array of MOVE. A low discount sums fewer rewards, so each must be larger."""
        sizes = np.abs(moves["reward"])
        points = np.abs(moves["points"]).sum() + DEATH_POINTS * moves["died"].sum()
        self.reward_sums[0] += sizes.sum()
        self.reward_sums[1] += points * max(USUAL_HORIZON * (1 - discount), 1)
        self.reward_sums[2] = sizes.max(initial=self.reward_sums[2])

    @property
    def reward_factor(self) -> float:
        """What makes the reward about as large as the game's points."""
        rewards, points, largest = self.reward_sums.tolist()
        if not (rewards and largest):
            return 1.0
        return min(max(points, DEATH_POINTS) / rewards, LARGEST_REWARD / largest)

    def _standardise(self) -> None:
        _, mean, square = self.feature_sums / np.maximum(self.feature_sums[0], 1)
        variance = square - mean * mean
        self.means[:] = mean
        self.factors[:] = np.where(variance > LEAST_VARIANCE * square, variance, 1) ** -0.5


@inlined
def squash(value: float) -> float:
    """So that a huge number which stands for "none" leaves the small ones apart."""
    return math.copysign(math.log1p(abs(value)), value)


@inlined
def standardised(squashed: float, mean: float, factor: float) -> float:
    return max(min((squashed - mean) * factor, MOST_DEVIATIONS), -MOST_DEVIATIONS)
