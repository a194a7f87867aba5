"""Experience replay. An environment's step in Python costs as much as hundreds of revisions.

The remembered steps are gone through again and again from the newest to the oldest, so that a
reward reaches the start of its episode in one pass.
"""

from typing import NamedTuple

import numpy as np

from paclab.agents.cases.cycle import Cycle, training_limit
from paclab.agents.cases.gym.kind import EnvSight, see
from paclab.agents.cases.index import MAX_NEIGHBOURS
from paclab.agents.cases.retrieval import Reasoner, blend, retrieve
from paclab.agents.cases.revision import revise_again
from paclab.agents.exploration import ALL_ACTIONS
from paclab.games.records import record
from paclab.jit import Record, compiled, inlined

MAX_STEPS, MAX_NUMBERS = 2**15, 2**20
NO_ACTION = -1
"""Of an observation from which no step has been taken."""

STEP = record(
    count="i4",  # of its neighbours, as are `cases` and `shares`
    action="i4",
    reward="f4",
    terminated="?",
    was_best="?",  # by the values of that time
    cases=("i4", (MAX_NEIGHBOURS,)),
    shares=("f4", (MAX_NEIGHBOURS,)),
)

PASS = record(
    stored="i8",  # steps ever remembered
    next="i8",  # the number of the step that was revised last
    future="f8",  # the return from that step on
)


class Replay(NamedTuple):
    """Step number n is in row n of the arrays, counting round."""

    observations: np.ndarray
    steps: np.ndarray
    passes: np.ndarray
    """One PASS."""


def new_replay(width: int) -> Replay:
    length = min(MAX_STEPS, MAX_NUMBERS // width)
    return Replay(np.zeros((length, width)), np.zeros(length, STEP), np.zeros(1, PASS))


@inlined
def remember(replay: Replay, observation: np.ndarray, found: Record) -> Record:
    """A new step, whose action and outcome the caller may fill in."""
    row = replay.passes[0].stored % len(replay.steps)
    replay.passes[0].stored += 1
    for n in range(len(observation)):
        replay.observations[row, n] = observation[n]
    _keep(replay.steps[row], found)
    replay.steps[row].action = NO_ACTION
    return replay.steps[row]


@compiled
def retrieve_anew(replay: Replay, sight: EnvSight, reasoner: Reasoner, cycle: Cycle) -> None:
    for row in range(min(replay.passes[0].stored, len(replay.steps))):
        see(sight, reasoner, replay.observations[row])
        retrieve(reasoner, ALL_ACTIONS, training_limit(reasoner, cycle))
        _keep(replay.steps[row], reasoner.found[0])


@compiled
def rehearse(replay: Replay, reasoner: Reasoner, cycle: Cycle, used: float, count: int) -> None:
    """Revise `count` steps, each towards its λ-return as the cases now have it."""
    base, revision, now = reasoner.base, cycle.revision, replay.passes[0]
    for _ in range(count):
        begins_pass = now.next <= max(now.stored - len(replay.steps), 0)
        now.next = (now.stored if begins_pass else now.next) - 1
        step, best, taken = replay.steps[now.next % len(replay.steps)], -np.inf, -np.inf
        for action in range(base.values.shape[1]):
            value = blend(base, step, action)
            best, taken = max(best, value), value if action == step.action else taken
        is_known = step.action != NO_ACTION and (step.terminated or not begins_pass)
        if is_known:
            target = step.reward + (0.0 if step.terminated else revision.discount * now.future)
            penalty = revision.gap_increase * (best - taken)
            revise_again(base, revision, used, step, step.action, target - penalty)
            # The return is cut at a worse action, but a blend is too rough to overrule the past.
            if taken == best or (step.was_best and step.count > 1):
                best += revision.trace_decay * (target - best)
        now.future = best


@inlined
def _keep(step: Record, found: Record) -> None:
    step.count = found.count
    for n in range(found.count):
        step.cases[n], step.shares[n] = found.cases[n], found.shares[n]
