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

MetricName = Literal["mismatches", "absolute", "euclidean"]

LEAST_BIN, MAX_BINS = -1, 62
"""No feature is below LEAST_BIN, or as high as MAX_BINS."""
WEIGHT_UNITS = 1_000_000
"""What the weights add up to. Those of the thesis then come out whole."""
UNBOUNDED = 2**62
CATEGORY_STEP = 8
"""In greatest distances: past the widest kernel, so that categories are never blended."""


class Feature(NamedTuple):
    """One of a case's small whole numbers."""

    name: str
    weight: float
    most: int
    least: int = 0
    is_category: bool = False
    """Cases that differ in a category are farther apart than any that do not."""


class Metric(NamedTuple):
    order: np.ndarray
    """The features, heaviest first."""
    weights: np.ndarray
    """In that order."""
    penalties: np.ndarray
    """[difference]: what it counts for, before the weight. It never falls."""
    weighted: int
    """How many features have any weight."""
    farthest: int
    """The greatest distance between cases of the same categories."""
    is_squared: bool
    reuse_limit: int
    """The greatest distance that is below the threshold; at least 0."""
    change_limit: int
    """The greatest distance that is not above it."""
    bandwidth: int
    """Of the kernel that weighs neighbours; at least 1."""


def new_metric(
    features: Sequence[Feature], name: MetricName, threshold: float = 0, bandwidth: float = 0
) -> Metric:
    """`threshold` and `bandwidth` are shares of the greatest distance."""
    differences = np.arange(MAX_BINS - LEAST_BIN, dtype=np.int64)
    penalties = {
        "mismatches": np.sign(differences),
        "absolute": differences,
        "euclidean": differences**2,
    }[name]
    widest = penalties[[max(feature.most - feature.least, 1) for feature in features]]
    weights = np.array([0 if feature.is_category else feature.weight for feature in features])
    # A feature's whole range counts for its weight, however many bins it has.
    shares = weights / (math.fsum(weights) or 1) * (widest.max() / widest)
    whole = np.maximum(np.rint(shares * WEIGHT_UNITS), shares > 0).astype(np.int64)
    farthest, power = max(int(whole @ widest), 1), 2 if name == "euclidean" else 1
    whole[[feature.is_category for feature in features]] = CATEGORY_STEP * farthest
    order = np.argsort(-whole, kind="stable")
    # By way of its text, 0.025 is one fortieth and not the float next to that.
    limit = Fraction(str(threshold)) ** power * farthest
    return Metric(
        order=order.astype(np.uint16),
        weights=whole[order],
        penalties=penalties,
        weighted=int(np.count_nonzero(whole)),
        farthest=farthest,
        is_squared=power == 2,
        reuse_limit=max(math.ceil(limit) - 1, 0),
        change_limit=math.floor(limit),
        bandwidth=max(round(bandwidth**power * farthest), 1),
    )


@inlined
def partial_distance(
    metric: Metric, one: np.ndarray, other: np.ndarray, start: int, stop: int
) -> int:
    """The distance over the features `order[start:stop]`."""
    distance = 0
    for place in range(start, min(stop, metric.weighted)):
        feature = metric.order[np.uint64(place)]
        difference = np.uint64(abs(one[feature] - other[feature]))
        distance += metric.weights[np.uint64(place)] * metric.penalties[difference]
    return distance


@inlined
def case_distance(metric: Metric, one: np.ndarray, other: np.ndarray) -> int:
    return partial_distance(metric, one, other, 0, metric.weighted)


def similarity_of(metric: Metric, distance: int) -> float:
    """1 for equal cases, 0 for cases as unlike as can be."""
    share = min(distance / metric.farthest, 1.0)
    return 1 - (math.sqrt(share) if metric.is_squared else share)


similarity = inlined(similarity_of)
"""For compiled code. From Python, the plain function is the quicker."""
