"""How `table` and `cbr` learn: retrieve, reuse, revise and retain, one game after another."""

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np

from paclab.agents.agent import Agent
from paclab.agents.budget import Budget
from paclab.agents.cases.base import MAX_VALUE, CaseBase, new_base, stored_cases
from paclab.agents.cases.forgetting import survivors
from paclab.agents.cases.index import NO_CASE, insert
from paclab.agents.cases.reasoning import (
    MOVE,
    CaseBrain,
    advise,
    carry_on,
    look,
    new_brain,
    retrieve,
    slot_of,
)
from paclab.agents.cases.settings import (
    MAX_CASES,
    SPEEDRUN_LEARNING,
    SPEEDRUN_WEIGHTS,
    CaseSettings,
    CbrSettings,
)
from paclab.agents.cases.similarity import UNBOUNDED, similarity
from paclab.agents.exploration import Exploration, epsilon_at, explore, greedy
from paclab.agents.learner import Diverged, Learner, begin_episode, end_episode, progress
from paclab.agents.registry import agent_class
from paclab.agents.storage import Arrays
from paclab.errors import PaclabError
from paclab.games import engine
from paclab.games.board import MEMBER, SIZE
from paclab.games.dice import uniform
from paclab.games.records import STATE, record
from paclab.games.setup import Setup
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import NONE

SLICE_STEPS = 2**15
MIN_ROOM = 1024
EPSILON_STEPS = 100
"""The thesis's code lowers epsilon after every hundred of its 10,000 episodes."""
TRAIL_LENGTH = 8

TRAIL = record(  # the decisions that the next update revises, newest first
    length="i8",
    cases=("i8", (TRAIL_LENGTH,)),
    columns=("i8", (TRAIL_LENGTH,)),
    rates=("f8", (TRAIL_LENGTH,)),  # alpha, times the trace's decay since
    similarity="f8",  # of the newest
    reward="f8",  # gathered since the newest
    action="i8",
)


class CaseLessons(NamedTuple):
    """The settings that only training needs, for compiled code."""

    exploration: Exploration
    learning_rate: float
    settling: int
    discount: float
    trace_decay: float
    gather: bool
    point_reward: float
    tick_reward: float
    power_pill_reward: float
    death_reward: float
    maturity: int = 0
    inherit: bool = False

    @staticmethod
    def of(settings: CaseSettings) -> "CaseLessons":
        values = {key: value for key, value in settings if key in CaseLessons._fields}
        return CaseLessons(**values)._replace(exploration=settings.explorer())


class CaseLearner(Learner):
    kind: ClassVar[str]

    def __init__(
        self, setup: Setup, settings: CaseSettings, budget: Budget, seed: int, start: Agent | None
    ) -> None:
        super().__init__(setup, settings, budget, seed, start)
        self.lessons = CaseLessons.of(settings)
        self.case_limit = settings.case_limit if isinstance(settings, CbrSettings) else MAX_CASES
        self.brain = new_brain(setup, settings, new_base(settings))
        self._hold(self._cases() if start is None else start.arrays)
        self.states = np.zeros(1, STATE)
        self.trails = np.zeros(1, TRAIL)
        self.trails["action"] = NONE
        begin_episode(setup.worlds[0], self.states, 0, self.tally)

    @classmethod
    def default_budget(cls, setup: Setup) -> Budget:
        return Budget(decisions=5_000_000)

    def advance(self) -> None:
        (size,) = self.brain.base.size
        if size >= self.case_limit:
            self._forget()
        elif size == len(self.brain.base.values):
            self._hold(self._cases())
        _train(self.brain, self.lessons, self.setup.worlds, self.states, self.tallies, self.trails)
        # Without traces each value is an average of bounded ones.
        if self.lessons.trace_decay and not abs(self.brain.base.values).max() <= MAX_VALUE:
            raise Diverged("learning has diverged: lower learning_rate or trace_decay")

    def agent(self) -> Agent:
        return agent_class(self.kind)(self.settings, self._cases())

    def memory(self) -> dict[str, np.ndarray]:
        playing = {"states": self.states, "trail": self.trails, "decision": self.brain.decisions}
        return super().memory() | playing | self._cases()

    def restore(self, stored: Arrays) -> None:
        self._hold(stored)
        super().restore(stored)
        trail, (size,) = self.trails[0], self.brain.base.size
        length = trail["length"]
        bounds = (
            (length, TRAIL_LENGTH + 1),
            (trail["action"], NONE + 1),
            (trail["cases"][:length], size),
            (trail["columns"], self.settings.actions),
        )
        if any(np.any((numbers < 0) | (numbers >= end)) for numbers, end in bounds):
            raise PaclabError("its last decisions name cases or actions that do not exist")
        if self.states["over"][0]:
            raise PaclabError("its game is already over")
        if self.settings.cases == "thesis":
            self.settings.check_features(self.brain.decisions["features"])

    def _cases(self) -> dict[str, np.ndarray]:
        return stored_cases(self.brain.base, self.settings)

    def _hold(self, cases: Arrays) -> None:
        """Take these cases as the base, with room to double but not to pass the limit."""
        size = np.size(cases.get("uses", ()))
        room = max(min(size + MIN_ROOM, self.case_limit - size), 1)
        self.brain = self.brain._replace(base=new_base(self.settings, cases, room))

    def _forget(self) -> None:
        if not isinstance(self.settings, CbrSettings):
            raise PaclabError(
                f"the table has reached its limit of {MAX_CASES:,} states: "
                f"use fewer groups or bins, or train cbr"
            )
        kept = survivors(self.brain.base, self.settings, self.tally["dice"])
        self._hold(stored_cases(self.brain.base, self.settings, kept))
        self.trails["length"] = 0  # its cases are gone or have new numbers


class TableLearner(CaseLearner):
    kind = "table"

    @classmethod
    def default_settings(cls, setup: Setup) -> dict[str, Any]:
        return dict(SPEEDRUN_LEARNING) if setup.game == "speedrun" else {}


class CbrLearner(CaseLearner):
    kind = "cbr"

    @classmethod
    def default_settings(cls, setup: Setup) -> dict[str, Any]:
        return SPEEDRUN_LEARNING | SPEEDRUN_WEIGHTS if setup.game == "speedrun" else {}


@compiled
def _train(
    brain: CaseBrain,
    lessons: CaseLessons,
    worlds: np.ndarray,
    states: np.ndarray,
    tallies: np.ndarray,
    trails: np.ndarray,
) -> None:
    """Play and learn until the slice or the budget ends, or the base has no more room."""
    world, state, tally, trail, base = worlds[0], states[0], tallies[0], trails[0], brain.base
    for _ in range(SLICE_STEPS):
        if progress(tally) >= 1 or base.size[0] == len(base.values):
            return
        options = look(brain, world, state, trail.action)
        if options:
            trail.action = _decide(brain, lessons, tally, trail, options)
        else:
            trail.action = carry_on(brain, world, state, trail.action)

        tick, deaths, earned = state.tick, state.deaths, _earnings(lessons, state)
        if brain.decide == MOVE:
            engine.move(world, state, trail.action)
        else:
            engine.tick(world, state, trail.action)
        tally.ticks += state.tick - tick
        trail.reward += _earnings(lessons, state) - earned
        if state.deaths > deaths or state.over:
            revise(base, trail, 0.0)
            trail.length, trail.action = 0, NONE
        if state.over:
            end_episode(tally, state)
            begin_episode(world, states, 0, tally)


@inlined
def _earnings(lessons: CaseLessons, state: Record) -> float:
    """All the reward of the game so far."""
    return (
        lessons.point_reward * state.score
        + lessons.tick_reward * state.tick
        + lessons.power_pill_reward * state.power_pills_eaten
        + lessons.death_reward * state.deaths
    )


@inlined
def _decide(
    brain: CaseBrain, lessons: CaseLessons, tally: Record, trail: Record, options: int
) -> int:
    base, decision, values = brain.base, brain.decisions[0], brain.advised
    needs_nearest = lessons.inherit or lessons.maturity > 0
    retrieve(brain, options, UNBOUNDED if needs_nearest else base.case_metric.reuse_limit)
    _count_uses(brain, options)
    advise(brain, options, values, tally.dice)
    used = int(progress(tally) * EPSILON_STEPS + 1e-9) / EPSILON_STEPS
    epsilon = epsilon_at(lessons.exploration, used)
    action = explore(lessons.exploration, epsilon, values, options, tally.dice)
    tally.decisions += 1

    if _is_novel(base, lessons, decision.cases[action], decision.distances[action]):
        _retain(brain, lessons, action, tally.dice)
    case, column = decision.cases[action], slot_of(brain, action)[1]
    is_same = trail.length > 0 and (case, column) == (trail.cases[0], trail.columns[0])
    if is_same and lessons.gather:
        return action
    best = greedy(values, options)
    revise(base, trail, lessons.discount * values[best])
    if action != best:
        trail.length = 0  # what follows an exploring move is not held against earlier ones
    _follow(base, lessons, trail, case, column)
    trail.similarity = similarity(base.case_metric, decision.distances[action])
    return action


@inlined
def _count_uses(brain: CaseBrain, options: int) -> None:
    for n in range(SIZE[options] if brain.base.values.shape[1] == 1 else 1):
        case = brain.decisions[0].cases[MEMBER[options, n]]
        if case != NO_CASE:
            brain.base.uses[case] += 1


@inlined
def _is_novel(base: CaseBase, lessons: CaseLessons, case: int, distance: int) -> bool:
    if case == NO_CASE:
        return True
    if distance <= base.case_metric.reuse_limit:
        return False
    if lessons.maturity == 0:
        return True
    if (base.updates[case] + 1) % lessons.maturity:
        return False
    base.updates[case] += 1  # or its very next use would make another case
    return True


@inlined
def _retain(brain: CaseBrain, lessons: CaseLessons, action: int, dice: Record) -> None:
    """Store what she sees that way as a new case, and make it the decision's."""
    base, decision = brain.base, brain.decisions[0]
    new, parent, (row, _) = base.size[0], decision.cases[action], slot_of(brain, action)
    for n in range(brain.seen.shape[1]):
        base.tree.features[new, n] = brain.seen[row, n]
    for column in range(base.values.shape[1]):
        advised = brain.advised[action if base.values.shape[1] == 1 else column]
        if parent == NO_CASE and not math.isnan(advised):
            base.values[new, column] = advised  # the random value that she has just gone by
        elif parent != NO_CASE and lessons.inherit:
            base.values[new, column] = base.values[parent, column]
        else:
            base.values[new, column] = uniform(dice)
    insert(base.tree, base.case_metric, new)
    base.uses[new] = 1
    base.size[0] += 1
    decision.cases[action], decision.distances[action] = new, 0


@inlined
def revise(base: CaseBase, trail: Record, future: float) -> None:
    """Move the last decision's value towards `similarity * reward + future`."""
    if trail.length:
        target = trail.similarity * trail.reward + future
        error = target - base.values[trail.cases[0], trail.columns[0]]
        for n in range(trail.length):
            base.values[trail.cases[n], trail.columns[n]] += trail.rates[n] * error
    trail.reward = 0


@inlined
def _follow(base: CaseBase, lessons: CaseLessons, trail: Record, case: int, column: int) -> None:
    """Put a decision at the head of the trail."""
    decay = lessons.discount * lessons.trace_decay
    trail.length = min(trail.length + 1, TRAIL_LENGTH if decay else 1)
    for n in range(trail.length - 1, 0, -1):
        trail.cases[n], trail.columns[n] = trail.cases[n - 1], trail.columns[n - 1]
        # A case that is already in the trail would otherwise be moved twice, and overshoot.
        is_again = (case, column) == (trail.cases[n], trail.columns[n])
        trail.rates[n] = 0.0 if is_again else decay * trail.rates[n - 1]
    rate = lessons.learning_rate
    if lessons.settling:
        rate *= lessons.settling / (lessons.settling + base.updates[case])
    trail.cases[0], trail.columns[0], trail.rates[0] = case, column, rate
    base.updates[case] += 1
