"""How alike two cases are.

Distances are whole numbers, so that ties and the threshold are exact. Each is a sum over the
features, which is what lets the index rule out a branch after a few of them.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from paclab.jit import inlined
from paclab.observations.case import NOTHING

Metric = Literal["mismatches", "absolute", "euclidean"]

MAX_BIN = 14
VALUES = MAX_BIN - NOTHING + 1
"""How many values a feature can take, from NOTHING to MAX_BIN."""
WEIGHT_UNITS = 1_000_000
"""What the weights add up to. Those of the thesis then come out whole."""
UNBOUNDED = 2**62


class CaseMetric(NamedTuple):
    order: np.ndarray
    """The features, heaviest first."""
    weights: np.ndarray
    """In that order."""
    penalties: np.ndarray
    """[difference]: what it counts for, before the weight. It never falls."""
    weighted: int
    """How many features have any weight."""
    farthest: int
    """The greatest distance possible."""
    is_squared: bool
    reuse_limit: int
    """The greatest distance that is below the threshold; at least 0."""
    change_limit: int
    """The greatest distance that is not above it."""


def new_case_metric(
    weights: Sequence[float], metric: Metric, span: int, threshold: float
) -> CaseMetric:
    """`weights` has one for each feature, whose values differ by at most `span`."""
    shares = np.array(weights) / math.fsum(weights)
    whole = np.maximum(np.rint(shares * WEIGHT_UNITS), shares > 0).astype(np.int64)
    order = np.argsort(-whole, kind="stable")
    differences = np.arange(VALUES, dtype=np.int64)
    penalties = {
        "mismatches": np.sign(differences),
        "absolute": differences,
        "euclidean": differences**2,
    }[metric]
    farthest, is_squared = int(whole.sum() * penalties[span]), metric == "euclidean"
    # By way of its text, 0.025 is one fortieth and not the float next to that.
    limit = Fraction(str(threshold)) ** (2 if is_squared else 1) * farthest
    return CaseMetric(
        order=order.astype(np.uint8),
        weights=whole[order],
        penalties=penalties,
        weighted=int(np.count_nonzero(whole)),
        farthest=farthest,
        is_squared=is_squared,
        reuse_limit=max(math.ceil(limit) - 1, 0),
        change_limit=math.floor(limit),
    )


@inlined
def partial_distance(
    case_metric: CaseMetric, one: np.ndarray, other: np.ndarray, start: int, stop: int
) -> int:
    """The distance over the features `order[start:stop]`."""
    distance = 0
    for place in range(start, min(stop, case_metric.weighted)):
        feature = case_metric.order[np.uint64(place)]
        difference = np.uint64(abs(one[feature] - other[feature]))
        distance += case_metric.weights[np.uint64(place)] * case_metric.penalties[difference]
    return distance


@inlined
def case_distance(case_metric: CaseMetric, one: np.ndarray, other: np.ndarray) -> int:
    return partial_distance(case_metric, one, other, 0, case_metric.weighted)


@inlined
def similarity(case_metric: CaseMetric, distance: int) -> float:
    """1 for equal cases, 0 for cases as unlike as can be."""
    share = distance / case_metric.farthest
    return 1 - (math.sqrt(share) if case_metric.is_squared else share)
