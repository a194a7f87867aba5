"""One decision in training: retrieve, reuse, retain and revise. It knows nothing of any game."""

from typing import NamedTuple

from paclab.agents.cases.retention import Retention, is_novel, retain
from paclab.agents.cases.retrieval import Reasoner, column_of, retrieve, reuse, row_count, row_of
from paclab.agents.cases.revision import Revision, extend, is_newest, revise
from paclab.agents.cases.scales import Sample, new_sample, note
from paclab.agents.cases.settings import CaseSettings
from paclab.agents.cases.similarity import similarity
from paclab.agents.exploration import (
    ALL_ACTIONS,
    Exploration,
    epsilon_at,
    explore,
    greedy,
    nth_option,
)
from paclab.agents.learner import progress
from paclab.games.board import holds
from paclab.games.dice import uniform
from paclab.jit import Record, inlined

EPSILON_STEPS = 100
"""The thesis's code lowers epsilon after every hundred of its 10,000 episodes."""
SURVEY_SHARE = 0.2
"""The most of the budget that a survey takes."""


class Cycle(NamedTuple):
    """What only training needs."""

    exploration: Exploration
    persistence: int
    revision: Revision
    retention: Retention
    gather: bool
    scale_reward: bool
    sample: Sample
    survey: int = 0
    """The first decisions, which are random, and all of whose cases are retained."""


def new_cycle(settings: CaseSettings, quantities: int) -> Cycle:
    values = dict(settings)
    return Cycle(
        exploration=settings.explorer(),
        persistence=settings.persistence,
        revision=Revision(*(values[name] for name in Revision._fields)),
        retention=Retention(**{name: values[name] for name in Retention._fields if name in values}),
        gather=settings.gather,
        scale_reward=values.get("scale_reward", False),
        sample=new_sample(quantities),
    )


@inlined
def has_room(reasoner: Reasoner) -> bool:
    """Whether the base could take the case of another decision."""
    return reasoner.base.size[0] < len(reasoner.base.values)


@inlined
def training_limit(reasoner: Reasoner, cycle: Cycle) -> int:
    """How far off a case may be and still be of use in training."""
    needs_nearest = cycle.retention.inherit or cycle.retention.maturity > 0
    return reasoner.base.metric.farthest if needs_nearest else reasoner.base.metric.reuse_limit


@inlined
def decide(reasoner: Reasoner, cycle: Cycle, tally: Record, trace: Record, options: int) -> None:
    """Learn from what the reasoner now sees, and choose `trace.action` among the options."""
    base, values = reasoner.base, reasoner.advised
    retrieve(reasoner, options, training_limit(reasoner, cycle))
    _keep_records(reasoner, cycle, options, tally.dice)
    reuse(reasoner, options, values, tally.dice)
    best = greedy(values, options)
    used = int(progress(tally) * EPSILON_STEPS + 1e-9) / EPSILON_STEPS
    surveys = tally.decisions < cycle.survey and used < SURVEY_SHARE
    epsilon = 1.0 if surveys else epsilon_at(cycle.exploration, used)
    action = trace.action = _explore(reasoner, cycle, epsilon, trace, options, best, tally.dice)
    tally.decisions += 1

    found, column = reasoner.found[row_of(reasoner, action)], column_of(reasoner, action)
    if is_novel(base, 0 if surveys else cycle.retention.maturity, found):
        retain(reasoner, cycle.retention, action, tally.dice)
    if cycle.gather and is_newest(trace, found, column):
        return
    revise(base, trace, cycle.revision.discount * values[best])
    if action != best:
        trace.length = 0  # what follows an exploring move is not held against earlier ones
    extend(base, cycle.revision, used, trace, found, column)
    trace.penalty = cycle.revision.gap_increase * (values[best] - values[action])
    trace.similarity = similarity(base.metric, found.distances[0]) if cycle.scale_reward else 1.0


@inlined
def _keep_records(reasoner: Reasoner, cycle: Cycle, options: int, dice: Record) -> None:
    for n in range(row_count(reasoner, options)):
        row = row_of(reasoner, nth_option(options, n))
        if reasoner.found[row].count:
            reasoner.base.uses[reasoner.found[row].cases[0]] += 1
        if reasoner.quantities.shape[1]:
            note(cycle.sample, reasoner.quantities[row], dice)


@inlined
def _explore(
    reasoner: Reasoner,
    cycle: Cycle,
    epsilon: float,
    trace: Record,
    options: int,
    best: int,
    dice: Record,
) -> int:
    if trace.repeats and (options == ALL_ACTIONS or holds(options, trace.action)):
        trace.repeats -= 1
        return trace.action
    action = explore(cycle.exploration, epsilon, reasoner.advised, options, dice)
    trace.repeats = 0
    if action != best and cycle.persistence > 1:
        # It is kept for n decisions or more with chance 1 / n.
        trace.repeats = int(min(1 / (1 - uniform(dice)), cycle.persistence)) - 1
    return action
