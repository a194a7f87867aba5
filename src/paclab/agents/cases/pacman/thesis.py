"""The thesis's case, which describes the whole position, and when its bots decide."""

from collections.abc import Sequence
from typing import Any, NamedTuple, get_args

import numpy as np

from paclab.agents.cases.base import check_features
from paclab.agents.cases.pacman.brain import PacmanKind, look
from paclab.agents.cases.retrieval import Reasoner
from paclab.agents.cases.settings import Decide, TurnBack
from paclab.agents.cases.similarity import Feature, case_distance
from paclab.agents.storage import Arrays
from paclab.games.board import MEMBER, SIZE, onward_exits
from paclab.games.records import record
from paclab.games.setup import Setup
from paclab.jit import Record, inlined, method
from paclab.mazes.directions import ACTIONS, DIRECTIONS, NONE
from paclab.observations.case import (
    CASE_SIZE,
    CLOSE,
    GHOSTS,
    GROUPS,
    NAME,
    NOTHING,
    THESIS_BINS,
    VERY_CLOSE,
    CaseTables,
    case_tables,
    observe_case,
)

MOVE, CHANGE, JUNCTION = range(3)
NEVER, IF_VERY_CLOSE, IF_CLOSE, ALWAYS = range(4)
BIN_NAMES = ("very close", "close", "medium", "far")

DECISION = record(  # the last one made
    start="i8",  # deaths and levels until then: a change means that she stands at the start
    features=("i1", (CASE_SIZE,)),
)


class ThesisSight(NamedTuple):
    tables: CaseTables
    decisions: np.ndarray
    """One DECISION."""
    decide: int
    turn_back: int
    fears_ghosts: bool


class ThesisKind(PacmanKind):
    observation = NAME
    has_case_per_action = False

    @property
    def decides_within_moves(self) -> bool:  # type: ignore[override]
        return self.settings.decide != "move"

    def binned_features(self) -> list[Feature]:
        farthest = len(self.settings.bins) + VERY_CLOSE
        return [
            Feature(f"{group}_{action}", self.settings.weight(group), farthest, NOTHING)
            for group in GROUPS
            for action in ACTIONS
        ]

    def phrases(self, bins: Sequence[int]) -> list[str]:
        return [
            self._phrase(group, bins[n * DIRECTIONS : (n + 1) * DIRECTIONS])
            for n, group in enumerate(GROUPS)
            if self.settings.weight(group)
        ]

    def labels(self) -> dict[str, np.ndarray]:
        return {"binning": np.array([self.settings.measure == "rank", *self.settings.bins], "i8")}

    def sight(self, setup: Setup) -> ThesisSight:
        return ThesisSight(
            tables=case_tables(setup, self.settings.bins, self.settings.measure),
            decisions=np.zeros(1, DECISION),
            decide=get_args(Decide).index(self.settings.decide),
            turn_back=get_args(TurnBack).index(self.settings.turn_back),
            fears_ghosts=self.settings.weight("ghosts") > 0,
        )

    def memory(self, sight: ThesisSight) -> Arrays:
        return {"decision": sight.decisions}

    def check_memory(self, sight: ThesisSight) -> None:
        check_features(self, sight.decisions["features"])

    def _phrase(self, group: str, bins: Sequence[int]) -> str:
        has_names = len(self.settings.bins) == len(THESIS_BINS)
        sightings = [
            f"{action} {BIN_NAMES[value - VERY_CLOSE] if has_names else f'bin {value}'}"
            for action, value in zip(ACTIONS, bins, strict=True)
            if value != NOTHING
        ]
        return f"{group.replace('_', ' ')}: {', '.join(sightings) or 'none'}"


@method(look, ThesisSight)
def _look(
    sight: ThesisSight, reasoner: Reasoner, world: Record, state: Record, action: int
) -> tuple[Any, Any]:
    case, decision, start = reasoner.seen[0], sight.decisions[0], state.deaths + state.level
    observe_case(sight.tables, world, state, case)
    onward = onward_exits(world, state.pacman.node, state.pacman.heading)
    is_fresh = action == NONE or start != decision.start
    if not (is_fresh or _is_due(sight, reasoner, state, onward)):
        follows_corridor = sight.decide == JUNCTION and state.arrived
        return 0, np.int64(MEMBER[onward, 0] if follows_corridor else action)
    decision.start = start
    for n in range(CASE_SIZE):
        decision.features[n] = case[n]
    may_turn = (
        sight.turn_back == ALWAYS
        or (sight.turn_back == IF_CLOSE and _has_ghost_within(case, CLOSE))
        or (sight.turn_back == IF_VERY_CLOSE and _has_ghost_within(case, VERY_CLOSE))
    )
    return np.int64(world.exits[state.pacman.node] if may_turn else onward), NONE


@inlined
def _is_due(sight: ThesisSight, reasoner: Reasoner, state: Record, onward: int) -> bool:
    case, metric = reasoner.seen[0], reasoner.base.metric
    if sight.decide == CHANGE:
        return case_distance(metric, case, sight.decisions[0].features) > metric.change_limit
    if sight.decide == JUNCTION:
        is_alarmed = sight.fears_ghosts and _has_ghost_within(case, VERY_CLOSE)
        return is_alarmed or (state.arrived and SIZE[onward] > 1)
    return True


@inlined
def _has_ghost_within(case: np.ndarray, last_bin: int) -> bool:
    found = False
    for direction in range(DIRECTIONS):
        found |= NOTHING < case[GHOSTS + direction] <= last_bin
    return found
