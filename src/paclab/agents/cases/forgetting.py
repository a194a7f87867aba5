"""Forget: which cases go when the base is full."""

import numpy as np

from paclab.agents.cases.base import CaseBase
from paclab.agents.cases.index import NEIGHBOURS, find_nearest
from paclab.agents.cases.settings import CbrSettings
from paclab.agents.cases.similarity import UNBOUNDED
from paclab.agents.exploration import ALL_ACTIONS, greedy
from paclab.games.dice import below
from paclab.jit import Record, compiled, inlined
from paclab.jit.pointers import stack_record

FORGOTTEN_SHARE = 0.1
ATTEMPTS_PER_DELETION = 20
"""The thesis's algorithm has no bound, and never ends if no two neighbours agree."""
NO_CASE = -1
_new_neighbours = stack_record(NEIGHBOURS)


def survivors(base: CaseBase, settings: CbrSettings, dice: Record) -> np.ndarray:
    """The numbers of the cases to keep, oldest first: nine tenths of the limit."""
    size = int(base.size[0])
    excess = max(size - round(settings.case_limit * (1 - FORGOTTEN_SHARE)), 0)
    if settings.forgetting == "thesis":
        _hide_redundant(base, excess, dice)
        # If the attempts run out, the least used make up the number.
        worth = np.where(base.tree.hidden[:size], -1, base.uses[:size])
    else:
        worth = _losses(base)
    return np.sort(np.argsort(worth, kind="stable")[excess:])


def _losses(base: CaseBase) -> np.ndarray:
    """How much the advice would change, over all its uses, if each case gave way to the nearest."""
    cases = np.arange(base.size[0])
    neighbours = np.zeros_like(cases)
    _find_neighbours(base, neighbours)
    losses = base.uses[cases] * abs(base.values[cases] - base.values[neighbours]).max(axis=1)
    # Two cases that stand in for each other must not both go.
    is_mutual, ranks = neighbours[neighbours] == cases, np.argsort(np.argsort(losses, stable=True))
    return np.where(is_mutual & (ranks > ranks[neighbours]), np.inf, losses)


@compiled
def _find_neighbours(base: CaseBase, neighbours: np.ndarray) -> None:
    for case in range(len(neighbours)):
        neighbours[case] = _neighbour(base, case)


@compiled
def _hide_redundant(base: CaseBase, wanted: int, dice: Record) -> None:
    """The thesis's algorithm 4: if a random case and its neighbour agree, the less used goes."""
    hidden, attempts = base.tree.hidden, wanted * ATTEMPTS_PER_DELETION
    while wanted and attempts:
        attempts -= 1
        case = below(dice, base.size[0])
        other = NO_CASE if hidden[case] else _neighbour(base, case)
        if other == NO_CASE:
            continue
        if greedy(base.values[case], ALL_ACTIONS) == greedy(base.values[other], ALL_ACTIONS):
            hidden[case if base.uses[case] <= base.uses[other] else other] = True
            wanted -= 1


@inlined
def _neighbour(base: CaseBase, case: int) -> int:
    found, base.tree.hidden[case] = _new_neighbours(), True
    find_nearest(base.tree, base.metric, base.tree.features[case], UNBOUNDED, 1, found)
    base.tree.hidden[case] = False
    return found.cases[0] if found.count else NO_CASE
