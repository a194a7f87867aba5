"""The settings of `table` and `cbr`. Presets give the thesis's; the defaults improve on them.

The defaults here were found by the search in examples/cbr. `defaults.py` has those that differ.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from paclab.agents.cases.index import MAX_NEIGHBOURS
from paclab.agents.cases.similarity import MAX_BINS, Feature, Metric, MetricName, new_metric
from paclab.agents.exploration import ExplorationSettings, Share
from paclab.errors import pick
from paclab.observations.case import GROUPS, THESIS_BINS, Measure
from paclab.observations.direction_case import FEATURE_SETS, FEATURES
from paclab.rewards.reward import Amount

MAX_EDGES = 13
MAX_CASES = 5_000_000
MIN_CASE_LIMIT = 50

Decide = Literal["move", "change", "junction"]
TurnBack = Literal["never", "very-close", "close", "always"]


def _listed(value: Any) -> Any:
    """A list as it is typed after `--set`, such as `4,49,225`."""
    return re.findall(r"[^\s,()\[\]'\"]+", value) if isinstance(value, str) else value


Listed = BeforeValidator(_listed)
Edge = Annotated[int, Field(ge=1, le=10**6)]
Levels = Annotated[int, Field(ge=2, le=MAX_BINS)]
Weight = Annotated[float, Field(ge=0, le=1e6)]


class CaseSettings(ExplorationSettings):
    """What both learners have."""

    matches_exactly: ClassVar[bool]

    cases: Literal["direction", "tactical", "thesis", "environment"] = "direction"
    """`thesis`: one case for the position, with four values. `direction`: one case, with one
    value, for each open direction. `tactical`: the same, with more features. `environment`: the
    observation of an environment."""
    levels: Levels = 8
    """For `direction` and `tactical` cases: the bins of each built-in feature."""
    resolution: Levels = 32
    """The bins of each feature of your own, and of each quantity that an environment shows."""
    bins: Annotated[tuple[Edge, ...], Listed, Field(min_length=1, max_length=MAX_EDGES)] = (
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
    annealing: Share = 0.0
    """The share by which alpha falls over the budget, in a straight line."""
    settling: int = Field(500, ge=0, le=10**9)
    """Updates of a case after which its alpha has halved. 0 keeps alpha constant."""
    discount: float = Field(0.875, ge=0, lt=1)
    """Gamma: what a reward one decision later is worth."""
    trace_decay: Share = 0.6
    """Lambda: how much of an update reaches the decision before. 0 is plain Q-learning."""
    gap_increase: float = Field(0.0, ge=0, lt=1)
    """Advantage learning: an action's target is lowered by this share of what it falls short of
    the best, so that noise in the values changes the choice less often."""
    gather: bool = False
    """Whether reward gathers, with no update, for as long as case and action stay the same."""
    replay: int = Field(24, ge=0, le=10_000)
    """For an environment: how many remembered steps are revised again after each new one."""
    point_reward: Amount = 1.0
    """Reward for each point scored."""
    tick_reward: Amount = 0.0
    """Reward for each tick."""
    power_pill_reward: Amount = -390.0
    """Reward for a power pill, besides its points. Below zero, she saves it until it pays."""
    death_reward: Amount = -8500.0
    """Reward for a death."""
    epsilon_start: Share = 0.005
    """Epsilon at the start of training."""
    persistence: int = Field(1, ge=1, le=10**6)
    """An exploring action is kept for n decisions with chance 1 / n, up to this many."""

    patience: int = Field(1000, ge=0, le=10**6)
    """Moves without a meal after which a trained agent is urged towards the nearest pill. 0 never
    urges her."""

    @field_validator("bins")
    @classmethod
    def _rise(cls, bins: tuple[int, ...]) -> tuple[int, ...]:
        if any(low >= high for low, high in pairwise(bins)):
            raise ValueError("should rise, as 4,49,225 does")
        return bins

    @model_validator(mode="after")
    def _sees_something(self) -> Self:
        groups = {"thesis": GROUPS, **FEATURE_SETS}.get(self.cases)
        if groups and not any(map(self.weight, groups)):
            raise ValueError(f"{self.cases} cases need at least one of {', '.join(groups)}")
        return self

    @property
    def neighbour_count(self) -> int:
        return 1

    def weight(self, group: str) -> float:
        """Of a built-in feature, or of a group of the thesis's."""
        raise NotImplementedError

    def metric_for(self, features: Sequence[Feature]) -> Metric:
        return new_metric(features, "mismatches")


class TableSettings(CaseSettings):
    matches_exactly = True

    levels: Levels = 4
    """For `direction` and `tactical` cases: the bins of each built-in feature."""
    resolution: Levels = 8
    """The bins of each feature of your own, and of each quantity that an environment shows."""
    groups: Annotated[tuple[str, ...], Listed] = FEATURES
    """What a state is made of. `thesis` cases have only the first five."""
    gather: bool = True
    """Whether reward gathers, with no update, for as long as state and action stay the same."""

    @field_validator("groups")
    @classmethod
    def _are_known(cls, groups: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(pick("group", group.replace("-", "_"), FEATURES) for group in groups)

    def weight(self, group: str) -> float:
        return float(group in self.groups)


class CbrSettings(CaseSettings):
    matches_exactly = False

    metric: MetricName = "absolute"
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
    """For a direction's case: weight of the room that she can reach before any ghost."""
    crowd_weight: Weight = 1.0
    """For a direction's case: weight of how near all the ghosts are."""
    shortest_weight: Weight = 0.25
    """For a direction's case: weight of being the shortest way to an edible ghost, else a pill."""
    reversal_weight: Weight = 1.5
    """For a direction's case: weight of turning back."""
    gathering_weight: Weight = 1.0
    """For `tactical` cases: weight of how short a way past all the ghosts would be."""
    straggler_weight: Weight = 0.7
    """For `tactical` cases: weight of how soon the last ghost can be on the next tile."""
    scatter_weight: Weight = 0.8
    """For `tactical` cases: weight of the share of the ghosts that are not hunting."""
    refuge_weight: Weight = 1.5
    """For `tactical` cases: weight of her lead at the safest power pill."""
    lure_weight: Weight = 0.8
    """For `tactical` cases: weight of being the way to the best power pill to wait at."""
    urgency_weight: Weight = 0.0
    """For `tactical` cases: weight of the time that is left for each power pill."""
    chain_weight: Weight = 0.3
    """For `tactical` cases: weight of how far the running chain of ghosts has got."""
    neighbours: int = Field(1, ge=1, le=MAX_NEIGHBOURS)
    """How many of the nearest cases are reused together, the nearer with the larger share."""
    bandwidth: Share = 0.03
    """With several `neighbours`: the distance over which a case's share falls to 1 / e, where the
    nearest one matches exactly. It widens by the nearest one's distance."""
    scale_reward: bool = True
    """Whether a reward counts only by the similarity of the nearest case, as in the thesis."""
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
    def neighbour_count(self) -> int:
        return self.neighbours

    def weight(self, group: str) -> float:
        return getattr(self, f"{group}_weight")

    def metric_for(self, features: Sequence[Feature]) -> Metric:
        return new_metric(features, self.metric, self.threshold, self.bandwidth)
