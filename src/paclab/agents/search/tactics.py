"""How `champion` searches in each kind of game. The settings that a user gives are laid over it."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from paclab.agents.search.heuristic import HEURISTIC, Heuristic
from paclab.agents.search.settings import ChampionSettings
from paclab.games.records import record


@dataclass(frozen=True)
class Tactics:
    heuristic: Heuristic
    budget: int
    depth: int
    commitment: int
    futures: int = 32
    horizon: int = 14
    death_cost: float = 10_000.0
    patience: int = 200
    """Moves without a point after which she minds only the pills; after twice that, the nearest."""
    worst_case_steps: int = 0
    """Of the alpha-beta search with which each move is checked, if the ghosts are unknown."""
    stake_tiles: int = 1
    """Ghosts are *at stake* while one is edible, or a power pill is this near."""
    rollouts: int = 0
    """Futures in which the guide then plays on from each move, in place of a plan."""
    rollout_depth: int = 0
    chain_futures: int = 0
    """Futures in which a narrow beam then plays on from each way at a junction, as a check."""
    chain_depth: int = 24
    chain_width: int = 10
    """Simulated moves a layer in that beam."""

    def under(self, settings: ChampionSettings) -> "Tactics":
        return replace(self, **settings.model_dump(exclude_none=True, exclude={"guide"}))

    def as_record(self, maps: np.ndarray) -> tuple[Any, ...]:
        return self.heuristic.record(maps), *(getattr(self, name) for name in _NUMBERS)


_NUMBERS = {field.name: field.type for field in fields(Tactics) if field.type is not Heuristic}
TACTICS = record(heuristic=HEURISTIC, **_NUMBERS)

RACING = Tactics(
    Heuristic(haste=0.3, stage_share=0.5, place_share=0.03), budget=40_000, depth=80, commitment=12
)
"""To a goal in points."""

LONG_WAIT = 600
"""Moves. Where only levels have a clock, waiting for the ghosts to gather costs nothing."""

SCORING = Tactics(
    Heuristic(),
    budget=1500,
    depth=30,
    commitment=8,
    patience=LONG_WAIT,
    stake_tiles=9,
    chain_futures=24,
)
"""For points, against ghosts that mostly follow a script."""

CLEARING = Tactics(
    Heuristic(
        guide=0,
        discount=0.995,
        pill=20,
        power_pill=90,
        pill_group=30,
        pill_distance=0.5,  # so little that finishing a group pays, however far the next one is
        cramped=5,
        room=12,
        level=10_000,
        place_share=0.02,
    ),
    budget=8000,
    depth=70,
    commitment=8,
    futures=12,
    horizon=28,
)
"""When only the pills matter. It needs no network, so no maze is strange to it."""

HURRYING = replace(
    SCORING,
    heuristic=Heuristic(pill_group=20, pill_distance=2, power_pill=200),
    budget=4000,
    depth=40,
    patience=Tactics.patience,
    chain_futures=0,  # their narrow beams would cost her the plan's haste
)
"""The same, when the game's clock ends it before its levels do."""

AVERAGING = Tactics(
    Heuristic(),
    budget=1,
    depth=1,
    commitment=1,
    patience=LONG_WAIT,
    stake_tiles=5,
    rollouts=64,
    rollout_depth=14,
)
"""Against `random` ghosts, where one sampled future says less than the guide's values."""

EVADING = Tactics(
    Heuristic(pill=10, pill_group=20, cramped=60, room=100),
    budget=2800,
    depth=50,
    commitment=8,
    futures=4,
    horizon=20,
    patience=400,
    worst_case_steps=500,
)
"""Against ghosts that hunt as a team."""
