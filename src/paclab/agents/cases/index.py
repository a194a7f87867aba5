"""Exact retrieval of the nearest cases, by branch and bound in a prefix tree.

The tree branches on the features in order of weight, and only where cases differ. A search tries
the closest branch first, and drops one as soon as the features so far put it beyond the cases
found. Of equally near cases the oldest wins, as in a plain scan.
"""

import math
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from paclab.agents.cases.similarity import LEAST_BIN, Metric, partial_distance
from paclab.games.records import record
from paclab.jit import Record, compiled, inlined

MAX_NEIGHBOURS = 16
KERNEL_WIDTHS = 3
"""A case this many widths of the kernel beyond the nearest has too small a share to count."""

# Adding a case makes at most one fork, which takes the case's number. Fork 0 is the root.
FORK = record(
    taken="i8",  # one bit for each value that has a branch
    depth="i4",  # the place, in the order of weight, of the feature on which it branches
    oldest="i4",  # of the cases below it, which all agree on the features before `depth`
)

VISIT = record(fork="i8", untried="i8", distance="i8")

NEIGHBOURS = record(  # nearest first
    count="i8",
    cases=("i4", (MAX_NEIGHBOURS,)),
    shares=("f4", (MAX_NEIGHBOURS,)),  # they add up to 1
    distances=("i8", (MAX_NEIGHBOURS,)),
)


class CaseIndex(NamedTuple):
    features: np.ndarray
    """int8 [case, feature]."""
    forks: np.ndarray
    branches: np.ndarray
    """[fork, value - LEAST_BIN]: a fork's number, or ~number for a single case."""
    hidden: np.ndarray
    """[case]: whether searches pass over it."""
    path: np.ndarray
    """Scratch space: a VISIT for each fork on the way down."""


def new_index(capacity: int, width: int, most: int) -> CaseIndex:
    """For cases of `width` features, none above `most`."""
    return CaseIndex(
        features=np.zeros((capacity, width), np.int8),
        forks=np.zeros(capacity, FORK),
        branches=np.zeros((capacity, most - LEAST_BIN + 1), np.int32),
        hidden=np.zeros(capacity, bool),
        path=np.zeros(width, VISIT),
    )


@compiled
def insert(index: CaseIndex, metric: Metric, case: int) -> bool:
    """Enter the next case, whose features are in place. False if an older one is the same."""
    features, order, number = index.features[case], metric.order, 0
    while True:
        fork = index.forks[number]
        value = features[order[fork.depth]] - LEAST_BIN
        if not fork.taken >> value & 1:
            fork.taken |= 1 << value
            index.branches[number, value] = ~case
            return True
        branch = index.branches[number, value]
        oldest = ~branch if branch < 0 else index.forks[branch].oldest
        end = len(order) if branch < 0 else index.forks[branch].depth
        others, depth = index.features[oldest], fork.depth + 1
        while depth < end and features[order[depth]] == others[order[depth]]:
            depth += 1
        if depth < end:
            index.branches[number, value], number = case, case
            fork, theirs = index.forks[case], others[order[depth]] - LEAST_BIN
            fork.depth, fork.oldest, fork.taken = depth, oldest, 1 << theirs
            index.branches[case, theirs] = branch
        elif branch < 0:
            return False
        else:
            number = branch


@compiled
def find_nearest(
    index: CaseIndex, metric: Metric, query: np.ndarray, limit: int, wanted: int, found: Record
) -> None:
    """Fill in the NEIGHBOURS `found`: up to `wanted` cases, at a distance of at most `limit`."""
    forks, path = index.forks, index.path
    # A case must come before this one, by distance and then by age.
    last, least, found.count = len(forks), limit, 0
    # The fork in hand is kept in these three; `path` has the `height` forks above it.
    number, untried, so_far, height = 0, forks[0].taken, 0, 0
    while untried or height:
        if not untried:
            height -= 1
            visit = path[np.uint64(height)]
            number, untried, so_far = visit.fork, visit.untried, visit.distance
            continue
        fork = forks[np.uint64(number)]
        depth = np.uint64(fork.depth)
        own = query[metric.order[depth]] - LEAST_BIN
        value = _closest_bit(untried, own)
        untried ^= 1 << value
        distance = so_far + metric.weights[depth] * metric.penalties[np.uint64(abs(value - own))]
        if distance > least:
            untried = 0  # the other branches are no closer
            continue
        branch = index.branches[np.uint64(number), np.uint64(value)]
        case = ~branch if branch < 0 else forks[np.uint64(branch)].oldest
        end = len(metric.order) if branch < 0 else forks[np.uint64(branch)].depth
        features = index.features[np.uint64(case)]
        distance += partial_distance(metric, query, features, fork.depth + 1, end)
        if distance > least or (distance == least and case > last):
            continue
        if branch >= 0:
            visit = path[np.uint64(height)]
            visit.fork, visit.untried, visit.distance = number, untried, so_far
            height += untried != 0
            number, untried, so_far = branch, forks[np.uint64(branch)].taken, distance
        elif not index.hidden[np.uint64(case)]:
            _enter(found, wanted, case, distance)
            last, least = len(forks), min(limit, _horizon(metric, found.distances[0]))
            if found.count == wanted and found.distances[wanted - 1] <= least:
                last, least = found.cases[wanted - 1], found.distances[wanted - 1]
    while found.count and found.distances[found.count - 1] > least:
        found.count -= 1
    _share_out(metric, found)


@inlined
def _enter(found: Record, wanted: int, case: int, distance: int) -> None:
    found.count = min(found.count + 1, wanted)
    place = found.count - 1
    while place and (found.distances[place - 1], found.cases[place - 1]) > (distance, case):
        found.cases[place] = found.cases[place - 1]
        found.distances[place] = found.distances[place - 1]
        place -= 1
    found.cases[place], found.distances[place] = case, distance


@inlined
def _kernel_width(metric: Metric, nearest: int) -> int:
    """It widens where cases are sparse, so that it suits any number of features."""
    return metric.bandwidth + nearest


@inlined
def _horizon(metric: Metric, nearest: int) -> int:
    return nearest + KERNEL_WIDTHS * _kernel_width(metric, nearest)


@inlined
def _share_out(metric: Metric, found: Record) -> None:
    """Shares fall exponentially with distance. For Euclidean distance, that is a Gaussian."""
    nearest, total, found.shares[0] = found.distances[0], 1.0, 1
    for n in range(1, found.count):
        found.shares[n] = math.exp((nearest - found.distances[n]) / _kernel_width(metric, nearest))
        total += found.shares[n]
    for n in range(found.count):
        found.shares[n] /= total


@inlined
def _closest_bit(bits: int, wanted: int) -> int:
    """The position of the set bit that is closest to `wanted`. The sign bit is not set."""
    above = trailing_zeros(bits >> wanted)
    below = leading_zeros(bits << (63 - wanted))
    return wanted + above if above <= below else wanted - below
