"""Exact nearest-case retrieval, by branch and bound in a prefix tree.

The tree branches on the features in order of weight, and only where cases differ. A search tries
the closest branch first, and drops one as soon as the features so far put it beyond the best case
found. Of equally near cases the oldest wins, as in a plain scan.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from paclab.agents.cases.similarity import VALUES, CaseMetric, partial_distance
from paclab.games.records import record
from paclab.jit import compiled, inlined
from paclab.observations.case import CASE_SIZE, NOTHING

NO_CASE = -1

# Adding a case makes at most one fork, which takes the case's number. Fork 0 is the root.
FORK = record(
    depth="i2",  # the place, in the order of weight, of the feature on which it branches
    taken="u2",  # one bit for each value that has a branch
    oldest="i4",  # of the cases below it, which all agree on the features before `depth`
    branches=("i4", (VALUES,)),  # a fork's number, or ~number for a single case
)

VISIT = record(fork="i4", untried="i4", distance="i8")


class CaseIndex(NamedTuple):
    features: np.ndarray
    """int8 [case, feature]."""
    forks: np.ndarray
    hidden: np.ndarray
    """[case]: whether searches pass over it."""
    path: np.ndarray
    """Scratch space: a VISIT for each fork on the way down."""


def new_index(capacity: int, width: int) -> CaseIndex:
    return CaseIndex(
        features=np.zeros((capacity, width), np.int8),
        forks=np.zeros(capacity, FORK),
        hidden=np.zeros(capacity, bool),
        path=np.zeros(CASE_SIZE, VISIT),
    )


@compiled
def insert(index: CaseIndex, case_metric: CaseMetric, case: int) -> bool:
    """Enter the next case, whose features are in place. False if an older one is the same."""
    features, order, fork = index.features[case], case_metric.order, index.forks[0]
    while True:
        value = features[order[fork.depth]] - NOTHING
        if not fork.taken >> value & 1:
            fork.taken |= 1 << value
            fork.branches[value] = ~case
            return True
        branch = fork.branches[value]
        oldest = ~branch if branch < 0 else index.forks[branch].oldest
        end = len(order) if branch < 0 else index.forks[branch].depth
        others, depth = index.features[oldest], fork.depth + 1
        while depth < end and features[order[depth]] == others[order[depth]]:
            depth += 1
        if depth < end:
            fork.branches[value] = case
            fork, theirs = index.forks[case], others[order[depth]] - NOTHING
            fork.depth, fork.oldest = depth, oldest
            fork.taken, fork.branches[theirs] = 1 << theirs, branch
        elif branch < 0:
            return False
        else:
            fork = index.forks[branch]


@compiled
def nearest(
    index: CaseIndex, case_metric: CaseMetric, query: np.ndarray, limit: int
) -> tuple[int, int]:
    """The nearest case at a distance of at most `limit`, or NO_CASE; and its distance."""
    forks, path = index.forks, index.path
    best, least = len(forks), limit
    # The fork in hand is kept in these three; `path` has the `height` forks above it.
    number, untried, so_far, height = 0, int(forks[0].taken), 0, 0
    while untried or height:
        if not untried:
            height -= 1
            visit = path[np.uint64(height)]
            number, untried, so_far = visit.fork, visit.untried, visit.distance
            continue
        fork = forks[np.uint64(number)]
        depth = np.uint64(fork.depth)
        wanted = query[case_metric.order[depth]] - NOTHING
        value = _closest_bit(untried, wanted)
        untried ^= 1 << value
        penalty = case_metric.penalties[np.uint64(abs(value - wanted))]
        distance = so_far + case_metric.weights[depth] * penalty
        if distance > least:
            untried = 0  # the other branches are no closer
            continue
        branch = fork.branches[np.uint64(value)]
        case = ~branch if branch < 0 else forks[np.uint64(branch)].oldest
        end = len(case_metric.order) if branch < 0 else forks[np.uint64(branch)].depth
        features = index.features[np.uint64(case)]
        distance += partial_distance(case_metric, query, features, fork.depth + 1, end)
        if distance > least or (distance == least and case > best):
            continue
        if branch >= 0:
            visit = path[np.uint64(height)]
            visit.fork, visit.untried, visit.distance = number, untried, so_far
            height += untried != 0
            number, untried, so_far = branch, int(forks[np.uint64(branch)].taken), distance
        elif not index.hidden[np.uint64(case)]:
            best, least = case, distance
    return NO_CASE if best == len(forks) else best, least


@inlined
def _closest_bit(bits: int, wanted: int) -> int:
    """The position of the set bit that is closest to `wanted`. Both are below 32."""
    above = trailing_zeros(bits >> wanted)
    below = leading_zeros(bits << (63 - wanted))
    return wanted + above if above <= below else wanted - below
