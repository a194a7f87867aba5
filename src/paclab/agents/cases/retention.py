"""Retain: when the present problem becomes a case, and with which values."""

import math
from typing import NamedTuple

from paclab.agents.cases.base import CaseBase
from paclab.agents.cases.index import insert
from paclab.agents.cases.retrieval import Reasoner, blend, row_of
from paclab.games.dice import uniform
from paclab.jit import Record, inlined


class Retention(NamedTuple):
    """Settings, for compiled code."""

    maturity: int = 0
    inherit: bool = False


@inlined
def is_novel(base: CaseBase, maturity: int, found: Record) -> bool:
    if not found.count:
        return True
    if found.distances[0] <= base.metric.reuse_limit:
        return False
    if maturity == 0:
        return True
    if (base.updates[found.cases[0]] + 1) % maturity:
        return False
    base.updates[found.cases[0]] += 1  # or its very next use would make another case
    return True


@inlined
def retain(reasoner: Reasoner, retention: Retention, action: int, dice: Record) -> None:
    """Store the action's row as a new case, and make that its only neighbour."""
    base, row = reasoner.base, row_of(reasoner, action)
    new, found = base.size[0], reasoner.found[row]
    for n in range(reasoner.seen.shape[1]):
        base.tree.features[new, n] = reasoner.seen[row, n]
    for n in range(reasoner.quantities.shape[1]):
        base.quantities[new, n] = reasoner.quantities[row, n]
    for column in range(base.values.shape[1]):
        advised = reasoner.advised[action if reasoner.has_case_per_action else column]
        if not found.count and not math.isnan(advised):
            base.values[new, column] = advised  # the random value that it has just gone by
        elif found.count and retention.inherit:
            base.values[new, column] = blend(base, found, column)
        else:
            base.values[new, column] = uniform(dice)
    insert(base.tree, base.metric, new)
    base.uses[new] = 1
    base.size[0] += 1
    found.count, found.cases[0], found.shares[0], found.distances[0] = 1, new, 1, 0
