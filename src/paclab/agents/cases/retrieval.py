"""Retrieve and reuse: the half of the cycle that play and training share."""

from typing import NamedTuple

import numpy as np

from paclab.agents.cases.base import CaseBase
from paclab.agents.cases.index import NEIGHBOURS, find_nearest
from paclab.agents.cases.kind import CaseKind
from paclab.agents.cases.similarity import UNBOUNDED
from paclab.agents.exploration import greedy, nth_option, option_count
from paclab.games.dice import uniform
from paclab.jit import Record, inlined


class Reasoner(NamedTuple):
    """A case base and the present problem, which has one row, or else one for each action."""

    base: CaseBase
    seen: np.ndarray
    """int8 [row, feature]."""
    quantities: np.ndarray
    """float32 [row, quantity]."""
    found: np.ndarray
    """[row]: its NEIGHBOURS."""
    advised: np.ndarray
    """[action]: scratch space for the values of a decision."""
    has_case_per_action: bool
    neighbours: int
    matches_exactly: bool


def new_reasoner(kind: CaseKind, base: CaseBase) -> Reasoner:
    """It shares the base's cases, and has scratch space of its own."""
    rows = len(kind.actions) if kind.has_case_per_action else 1
    return Reasoner(
        base=base._replace(tree=base.tree._replace(path=base.tree.path.copy())),
        seen=np.zeros((rows, len(kind.features)), np.int8),
        quantities=np.zeros((rows, len(kind.quantities)), np.float32),
        found=np.zeros(rows, NEIGHBOURS),
        advised=np.zeros(len(kind.actions), np.float32),
        has_case_per_action=kind.has_case_per_action,
        neighbours=kind.settings.neighbour_count,
        matches_exactly=kind.settings.matches_exactly,
    )


@inlined
def row_of(reasoner: Reasoner, action: int) -> int:
    return action if reasoner.has_case_per_action else 0


@inlined
def column_of(reasoner: Reasoner, action: int) -> int:
    """Where a case holds the action's value."""
    return 0 if reasoner.has_case_per_action else action


@inlined
def row_count(reasoner: Reasoner, options: int) -> int:
    """The first this many options have a row each."""
    return option_count(options, reasoner.advised) if reasoner.has_case_per_action else 1


@inlined
def retrieve(reasoner: Reasoner, options: int, limit: int) -> None:
    """Find the options' neighbours within the distance `limit`."""
    base = reasoner.base
    for n in range(row_count(reasoner, options)):
        row = row_of(reasoner, nth_option(options, n))
        query, found = reasoner.seen[row], reasoner.found[row]
        find_nearest(base.tree, base.metric, query, limit, reasoner.neighbours, found)


@inlined
def blend(base: CaseBase, found: Record, column: int) -> float:
    """The neighbours' values, each by its share."""
    value = 0.0
    for n in range(found.count):
        value += found.shares[n] * base.values[np.uint32(found.cases[n]), np.uint64(column)]
    return value


@inlined
def reuse(reasoner: Reasoner, options: int, values: np.ndarray, dice: Record) -> None:
    """Write the value of each option, and NaN for other actions."""
    for action in range(len(values)):
        values[action] = np.nan
    for n in range(option_count(options, values)):
        action = nth_option(options, n)
        found = reasoner.found[row_of(reasoner, action)]
        if found.count:
            values[action] = blend(reasoner.base, found, column_of(reasoner, action))
        else:  # as arbitrary as the values of a case that has just been made
            values[action] = uniform(dice)


@inlined
def best_action(reasoner: Reasoner, options: int, values: np.ndarray, dice: Record) -> int:
    """How a trained agent chooses. It leaves the options' values in `values`."""
    retrieve(reasoner, options, 0 if reasoner.matches_exactly else UNBOUNDED)
    reuse(reasoner, options, values, dice)
    return greedy(values, options)
