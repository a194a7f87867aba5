"""Revise: Watkins's Q(λ), shared among the cases that each decision reused."""

from typing import NamedTuple

from paclab.agents.cases.base import CaseBase
from paclab.agents.cases.index import MAX_NEIGHBOURS
from paclab.agents.cases.retrieval import blend
from paclab.games.records import record
from paclab.jit import Record, inlined

TRACE_LENGTH = 8
OWN_ERROR = 0.15
"""In replay, the share of a case's step that goes by its own error and not the blend's. Without it
neighbours can cancel each other's ever larger values."""

TRACE = record(  # the decisions that the next update revises, newest first
    length="i8",
    counts=("i8", (TRACE_LENGTH,)),  # of the cases that each reused
    columns=("i8", (TRACE_LENGTH,)),
    cases=("i8", (TRACE_LENGTH, MAX_NEIGHBOURS)),
    rates=("f8", (TRACE_LENGTH, MAX_NEIGHBOURS)),  # alpha, times share, times the decay since
    shares=("f4", (MAX_NEIGHBOURS,)),  # of the newest
    similarity="f8",  # of the newest: it scales the reward
    penalty="f8",  # of the newest, for not being the best
    reward="f8",  # gathered since the newest
    action="i8",  # the newest
    repeats="i8",  # for how many more decisions that exploring action is kept
)


class Revision(NamedTuple):
    """Settings, for compiled code."""

    learning_rate: float
    annealing: float
    settling: int
    discount: float
    trace_decay: float
    gap_increase: float


@inlined
def alpha(base: CaseBase, revision: Revision, used: float, case: int) -> float:
    """A case's learning rate when this share of the budget is used."""
    rate = revision.learning_rate * (1 - revision.annealing * used)
    if revision.settling:
        rate *= revision.settling / (revision.settling + base.updates[case])
    return rate


@inlined
def revise(base: CaseBase, trace: Record, future: float) -> None:
    """Move the last decision's value towards `similarity * reward + future - penalty`."""
    if trace.length:
        value = 0.0
        for n in range(trace.counts[0]):
            value += trace.shares[n] * base.values[trace.cases[0, n], trace.columns[0]]
        error = trace.similarity * trace.reward + future - value - trace.penalty
        for age in range(trace.length):
            for n in range(trace.counts[age]):
                base.values[trace.cases[age, n], trace.columns[age]] += trace.rates[age, n] * error
    trace.reward = 0


@inlined
def revise_again(
    base: CaseBase, revision: Revision, used: float, found: Record, column: int, target: float
) -> None:
    """Move the value of a remembered decision towards a target."""
    error = target - blend(base, found, column)
    for n in range(found.count):
        case = found.cases[n]
        step = error + OWN_ERROR * (target - base.values[case, column] - error)
        base.values[case, column] += alpha(base, revision, used, case) * found.shares[n] * step


@inlined
def end_trace(base: CaseBase, trace: Record, future: float) -> None:
    """Revise for the last time, after a death or at the end of an episode."""
    revise(base, trace, future)
    trace.length = trace.repeats = 0


@inlined
def is_newest(trace: Record, found: Record, column: int) -> bool:
    return trace.length > 0 and (found.cases[0], column) == (trace.cases[0, 0], trace.columns[0])


@inlined
def extend(
    base: CaseBase, revision: Revision, used: float, trace: Record, found: Record, column: int
) -> None:
    """Put a decision at the head of the trace."""
    decay = revision.discount * revision.trace_decay
    trace.length = min(trace.length + 1, TRACE_LENGTH if decay else 1)
    for age in range(trace.length - 1, 0, -1):
        trace.counts[age], trace.columns[age] = trace.counts[age - 1], trace.columns[age - 1]
        # A case that is already in the trace would otherwise be moved twice, and overshoot.
        is_again = (found.cases[0], column) == (trace.cases[age - 1, 0], trace.columns[age])
        for n in range(trace.counts[age]):
            trace.cases[age, n] = trace.cases[age - 1, n]
            trace.rates[age, n] = 0.0 if is_again else decay * trace.rates[age - 1, n]
    trace.counts[0], trace.columns[0] = found.count, column
    for n in range(found.count):
        trace.cases[0, n], trace.shares[n] = found.cases[n], found.shares[n]
        trace.rates[0, n] = alpha(base, revision, used, found.cases[n]) * found.shares[n]
    base.updates[found.cases[0]] += 1
