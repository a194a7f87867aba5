"""The part of the cycle that play and training share: when to decide, and what the cases advise."""

from typing import NamedTuple, get_args

import numpy as np

from paclab.agents.brain import policy
from paclab.agents.cases.base import CaseBase
from paclab.agents.cases.index import NO_CASE, nearest
from paclab.agents.cases.settings import CaseSettings, Decide, TurnBack
from paclab.agents.cases.similarity import UNBOUNDED, case_distance
from paclab.agents.exploration import greedy
from paclab.games.board import MEMBER, SIZE, holds, onward_exits
from paclab.games.dice import uniform
from paclab.games.records import record
from paclab.games.setup import Setup
from paclab.jit import Record, inlined
from paclab.mazes.directions import DIRECTIONS, NONE
from paclab.observations.case import (
    CASE_SIZE,
    CLOSE,
    GHOSTS,
    NOTHING,
    VERY_CLOSE,
    CaseTables,
    case_tables,
    observe_case,
)
from paclab.observations.direction_case import (
    DirectionSight,
    new_direction_sight,
    observe_directions,
)

MOVE, CHANGE, JUNCTION = range(3)
NEVER, IF_VERY_CLOSE, IF_CLOSE, ALWAYS = range(4)

DECISION = record(  # the last one made
    start="i8",  # deaths and levels until then: a change means that she stands at the start
    features=("i1", (CASE_SIZE,)),  # for the thesis's cases
    cases=("i8", (DIRECTIONS,)),  # the one retrieved for each option, or NO_CASE
    distances=("i8", (DIRECTIONS,)),
)


class CaseBrain(NamedTuple):
    base: CaseBase
    # One of these two is None, and its code is then not even compiled.
    tables: CaseTables | None
    sight: DirectionSight | None
    seen: np.ndarray
    """int8 [direction, feature]: the present cases. The thesis's single one is row 0."""
    advised: np.ndarray
    """[direction]: scratch space for the values of a decision in training."""
    decisions: np.ndarray
    """One DECISION."""
    decide: int
    turn_back: int
    fears_ghosts: bool
    matches_exactly: bool


def new_brain(setup: Setup, settings: CaseSettings, base: CaseBase) -> CaseBrain:
    """It shares the base's cases, and has scratch space of its own."""
    is_thesis = settings.cases == "thesis"
    return CaseBrain(
        base=base._replace(tree=base.tree._replace(path=base.tree.path.copy())),
        tables=case_tables(setup, settings.bins, settings.measure) if is_thesis else None,
        sight=None if is_thesis else new_direction_sight(setup, settings.levels),
        seen=np.zeros((DIRECTIONS, len(settings.feature_groups)), np.int8),
        advised=np.zeros(DIRECTIONS, np.float32),
        decisions=np.zeros(1, DECISION),
        decide=get_args(Decide).index(settings.decide) if is_thesis else MOVE,
        turn_back=get_args(TurnBack).index(settings.turn_back),
        fears_ghosts=settings.weights["ghosts"] > 0,
        matches_exactly=settings.matches_exactly,
    )


@inlined
def look(brain: CaseBrain, world: Record, state: Record, action: int) -> int:
    """Fill in `brain.seen`. Returns the directions to choose from, or none if no choice is due."""
    return _look(brain, brain.tables, brain.sight, world, state, action)


@inlined
def carry_on(brain: CaseBrain, world: Record, state: Record, action: int) -> int:
    """The action between decisions: the last one again, or round the corner."""
    if brain.decide == JUNCTION and state.arrived:
        return int(MEMBER[onward_exits(world, state.pacman.node, state.pacman.heading), 0])
    return action


@inlined
def slot_of(brain: CaseBrain, direction: int) -> tuple[int, int]:
    """A direction's row in `brain.seen`, and its column in the values of a case."""
    return (direction, 0) if brain.base.values.shape[1] == 1 else (0, direction)


@inlined
def retrieve(brain: CaseBrain, options: int, limit: int) -> None:
    """Find each option's nearest case within `limit`, for the decision."""
    base, decision = brain.base, brain.decisions[0]
    case, distance, searched = NO_CASE, 0, -1
    for direction in range(DIRECTIONS):
        decision.cases[direction] = NO_CASE
        if holds(options, direction):
            row, _ = slot_of(brain, direction)
            if row != searched:
                case, distance = nearest(base.tree, base.case_metric, brain.seen[row], limit)
            decision.cases[direction], decision.distances[direction], searched = case, distance, row


@inlined
def advise(brain: CaseBrain, options: int, values: np.ndarray, dice: Record) -> None:
    """Adapt the retrieved cases: write the value of each option, and NaN for other directions."""
    for direction in range(DIRECTIONS):
        case = brain.decisions[0].cases[direction]
        if case != NO_CASE:
            values[direction] = brain.base.values[case, slot_of(brain, direction)[1]]
        else:  # as arbitrary as the values of a case that has just been made
            values[direction] = uniform(dice) if holds(options, direction) else np.nan


@policy(CaseBrain)
def _choose(brain: CaseBrain, world: Record, state: Record, mind: Record) -> int:
    options = look(brain, world, state, mind.action)
    if not options:
        return carry_on(brain, world, state, mind.action)
    retrieve(brain, options, 0 if brain.matches_exactly else UNBOUNDED)
    advise(brain, options, mind.values, mind.dice)
    return greedy(mind.values, options)


@inlined
def _look(
    brain: CaseBrain,
    tables: CaseTables | None,
    sight: DirectionSight | None,
    world: Record,
    state: Record,
    action: int,
) -> int:
    # Numba drops the branch of a None only if that is an argument.
    if sight is not None:
        observe_directions(sight, world, state, brain.seen)
        return world.exits[state.pacman.node]
    if tables is not None:
        observe_case(tables, world, state, brain.seen[0])
    return _thesis_options(brain, world, state, action)


@inlined
def _thesis_options(brain: CaseBrain, world: Record, state: Record, action: int) -> int:
    case, decision, start = brain.seen[0], brain.decisions[0], state.deaths + state.level
    exits = world.exits[state.pacman.node]
    onward = onward_exits(world, state.pacman.node, state.pacman.heading)
    is_fresh = action == NONE or start != decision.start
    if not (is_fresh or _is_due(brain, state, onward)):
        return 0
    decision.start = start
    for n in range(CASE_SIZE):
        decision.features[n] = case[n]
    may_turn = (
        brain.turn_back == ALWAYS
        or (brain.turn_back == IF_CLOSE and _has_ghost_within(case, CLOSE))
        or (brain.turn_back == IF_VERY_CLOSE and _has_ghost_within(case, VERY_CLOSE))
    )
    return exits if may_turn else onward


@inlined
def _is_due(brain: CaseBrain, state: Record, onward: int) -> bool:
    case, case_metric = brain.seen[0], brain.base.case_metric
    if brain.decide == CHANGE:
        return (
            case_distance(case_metric, case, brain.decisions[0].features) > case_metric.change_limit
        )
    if brain.decide == JUNCTION:
        is_alarmed = brain.fears_ghosts and _has_ghost_within(case, VERY_CLOSE)
        return is_alarmed or (state.arrived and SIZE[onward] > 1)
    return True


@inlined
def _has_ghost_within(case: np.ndarray, last_bin: int) -> bool:
    found = False
    for direction in range(DIRECTIONS):
        found |= NOTHING < case[GHOSTS + direction] <= last_bin
    return found
