"""The settings of `table` and `cbr`. Presets give the thesis's; the defaults improve on them.

The default weights, rewards, alpha and gamma were found by the searches in examples/cbr.
"""

import re
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, field_validator, model_validator

from paclab.agents.cases.similarity import MAX_BIN, CaseMetric, Metric, new_case_metric
from paclab.agents.exploration import ExplorationSettings, Share
from paclab.errors import PaclabError, pick
from paclab.mazes.directions import DIRECTIONS
from paclab.observations.case import GROUPS, NOTHING, THESIS_BINS, Measure
from paclab.observations.direction_case import FEATURES

MAX_CASES = 5_000_000
MIN_CASE_LIMIT = 50

Decide = Literal["move", "change", "junction"]
TurnBack = Literal["never", "very-close", "close", "always"]


def _listed(value: Any) -> Any:
    """A list as it is typed after `--set`, such as `4,49,225`."""
    return re.findall(r"[^\s,()\[\]'\"]+", value) if isinstance(value, str) else value


Listed = BeforeValidator(_listed)
Edge = Annotated[int, Field(ge=1, le=10**6)]
Levels = Annotated[int, Field(ge=2, le=MAX_BIN + 1)]
Reward = Annotated[float, Field(ge=-1e6, le=1e6)]
Weight = Annotated[float, Field(ge=0, le=1e6)]

SPEEDRUN_LEARNING = {
    "learning_rate": 0.15,
    "discount": 0.947,
    "power_pill_reward": -560.0,
    "death_reward": -700.0,
}
SPEEDRUN_WEIGHTS = {
    "pills_weight": 0.71,
    "ghosts_weight": 1.2,
    "power_pills_weight": 0.85,
    "edible_ghosts_weight": 0.72,
    "junctions_weight": 0.11,
    "escape_weight": 0.2,
    "crowd_weight": 0.64,
    "shortest_weight": 1.4,
    "reversal_weight": 0.23,
}
"""With the above, the speedrun's defaults. Those below are Ms. Pac-Man's."""


class CaseSettings(ExplorationSettings):
    """What both learners have."""

    matches_exactly: ClassVar[bool]

    cases: Literal["direction", "thesis"] = "direction"
    """`thesis`: one case for the position, with four values. `direction`: one case, with one
    value, for each open direction."""
    levels: Levels = 8
    """For `direction` cases: the bins of each feature."""
    bins: Annotated[tuple[Edge, ...], Listed, Field(min_length=1, max_length=MAX_BIN - 1)] = (
        THESIS_BINS
    )
    """For `thesis` cases: the rising distances at which the second and later bins begin."""
    measure: Measure = "rank"
    """For `thesis` cases: a distance is a node's `rank` in a breadth-first search, or `steps`."""
    decide: Decide = "move"
    """For `thesis` cases: choose at every `move`, on a `change` of case beyond the threshold, or
    at each `junction` and whenever a ghost that she sees is in the first bin."""
    turn_back: TurnBack = "always"
    """For `thesis` cases: when she may reverse. `very-close` needs a dangerous ghost in the first
    bin, `close` in the first two."""
    learning_rate: float = Field(0.084, gt=0, le=1)
    """Alpha: how far an update moves a value."""
    settling: int = Field(500, ge=0, le=10**9)
    """Updates of a case after which its alpha has halved. 0 keeps alpha constant."""
    discount: float = Field(0.875, ge=0, lt=1)
    """Gamma: what a reward one decision later is worth."""
    trace_decay: Share = 0.6
    """Lambda: how much of an update reaches the decision before. 0 is plain Q-learning."""
    gather: bool = False
    """Whether reward gathers, with no update, for as long as case and action stay the same."""
    point_reward: Reward = 1.0
    """Reward for each point scored."""
    tick_reward: Reward = 0.0
    """Reward for each tick."""
    power_pill_reward: Reward = -390.0
    """Reward for a power pill, besides its points. Below zero, she saves it until it pays."""
    death_reward: Reward = -8500.0
    """Reward for a death."""
    epsilon_start: Share = 0.005
    """Epsilon at the start of training."""

    @field_validator("bins")
    @classmethod
    def _rise(cls, bins: tuple[int, ...]) -> tuple[int, ...]:
        if any(low >= high for low, high in pairwise(bins)):
            raise ValueError("should rise, as 4,49,225 does")
        return bins

    @model_validator(mode="after")
    def _sees_something(self) -> Self:
        if not any(self.weights.values()):
            raise ValueError(f"{self.cases} cases need at least one of {', '.join(self.weights)}")
        return self

    @property
    def feature_groups(self) -> tuple[str, ...]:
        """The group of each feature of a case."""
        if self.cases == "direction":
            return FEATURES
        return tuple(group for group in GROUPS for _ in range(DIRECTIONS))

    @property
    def weights(self) -> dict[str, float]:
        """Of each group that its kind of case has."""
        raise NotImplementedError

    @property
    def actions(self) -> int:
        """Values in a case."""
        return 1 if self.cases == "direction" else DIRECTIONS

    @property
    def extremes(self) -> tuple[int, int]:
        """The least and the greatest value of a feature."""
        return (0, self.levels - 1) if self.cases == "direction" else (NOTHING, len(self.bins) + 1)

    @property
    def binning(self) -> np.ndarray:
        """The settings that give a stored case its meaning, as numbers that are stored with it."""
        by_rank = self.measure == "rank"
        return np.array([self.levels] if self.cases == "direction" else [by_rank, *self.bins], "i8")

    def case_metric(self) -> CaseMetric:
        return self._case_metric("mismatches", 0.0)

    def check_features(self, features: np.ndarray) -> None:
        least, most = self.extremes
        if ((features < least) | (features > most)).any():
            raise PaclabError(f"its cases have features outside {least} to {most}")

    def _case_metric(self, metric: Metric, threshold: float) -> CaseMetric:
        least, most = self.extremes
        weights = [self.weights[group] for group in self.feature_groups]
        return new_case_metric(weights, metric, most - least, threshold)


class TableSettings(CaseSettings):
    matches_exactly = True

    levels: Levels = 4
    """For `direction` cases: the bins of each feature."""
    groups: Annotated[tuple[str, ...], Listed] = FEATURES
    """What a state is made of. `thesis` cases have only the first five."""
    gather: bool = True
    """Whether reward gathers, with no update, for as long as state and action stay the same."""

    @field_validator("groups")
    @classmethod
    def _are_known(cls, groups: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(pick("group", group.replace("-", "_"), FEATURES) for group in groups)

    @property
    def weights(self) -> dict[str, float]:
        return {group: float(group in self.groups) for group in self.feature_groups}


class CbrSettings(CaseSettings):
    matches_exactly = False

    metric: Metric = "absolute"
    """How features differ: by the count of `mismatches`, the sum of `absolute` differences, or
    `euclidean` distance."""
    pills_weight: Weight = 0.11
    """Weight of the nearest pill. Weights count in proportion, and 0 leaves a group out."""
    ghosts_weight: Weight = 0.21
    """Weight of the nearest dangerous ghost."""
    power_pills_weight: Weight = 0.71
    """Weight of the nearest power pill."""
    edible_ghosts_weight: Weight = 0.68
    """Weight of the nearest edible ghost."""
    junctions_weight: Weight = 0.2
    """Weight of the next junction: its distance, or for `direction` cases her lead there."""
    escape_weight: Weight = 2.0
    """For `direction` cases: weight of the room that she can reach before any ghost."""
    crowd_weight: Weight = 1.0
    """For `direction` cases: weight of how near all the ghosts are."""
    shortest_weight: Weight = 0.25
    """For `direction` cases: weight of being the shortest way to an edible ghost, else a pill."""
    reversal_weight: Weight = 1.5
    """For `direction` cases: weight of turning back."""
    threshold: Share = 0.0
    """A case is reused if its distance, which is 1 less its similarity, is below this."""
    maturity: int = Field(100, ge=0, le=10**9)
    """A case is also reused, however unlike, except on one in this many of its updates. So cases
    grow dense where play is frequent. 0 leaves it to the threshold."""
    inherit: bool = True
    """Whether a new case starts with the values of the nearest, and not with random ones."""
    case_limit: int = Field(MAX_CASES, ge=MIN_CASE_LIMIT, le=MAX_CASES)
    """When the base is this large, a tenth of it is forgotten."""
    forgetting: Literal["least-missed", "thesis"] = "least-missed"
    """`thesis` drops the less used of two neighbours that give the same advice. `least-missed`
    drops the cases whose uses times their difference in value from their neighbour is least."""

    @property
    def weights(self) -> dict[str, float]:
        return {group: getattr(self, f"{group}_weight") for group in self.feature_groups}

    def case_metric(self) -> CaseMetric:
        return self._case_metric(self.metric, self.threshold)
