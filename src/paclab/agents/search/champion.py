"""`champion`: plans by beam search with a trained network, and checks each move for danger.

A plan is made in one sampled future and followed while the real game agrees with it. Since that
future may have been a lucky one, every move is first tried in many others.
"""

from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from paclab.agents.brain import CompiledAgent, policy
from paclab.agents.dqn.values import action_values
from paclab.agents.exploration import greedy
from paclab.agents.search.beam import (
    Beam,
    Heuristic,
    begin,
    best_line,
    deepen,
    fingerprint,
    new_beam,
)
from paclab.agents.search.guide import guide_for
from paclab.agents.search.safety import Lookout, new_lookout, risk
from paclab.games import engine
from paclab.games.board import MEMBER, SIZE
from paclab.games.dice import roll
from paclab.games.records import STATE, record
from paclab.games.setup import Setup
from paclab.jit import Record, compiled
from paclab.mazes.directions import NONE
from paclab.settings import Settings

PLAN = record(length="i4", done="i4")

HEURISTIC = Heuristic(haste=0.3, stage_share=1.0, place_share=0.1)

PLAN_DEFAULTS = {
    "speedrun": {"budget": 10_000, "depth": 50, "commitment": 8},
    "mspacman": {"budget": 600, "depth": 20, "commitment": 6},
}
NO_PLANS = {"budget": 1, "depth": 1, "commitment": 1}
"""Against `random` ghosts one sampled future says less than the network's values alone."""


def _plan_setting(name: str, meaning: str, most: int) -> Any:
    defaults = ", ".join(f"{values[name]:,} on {game}" for game, values in PLAN_DEFAULTS.items())
    description = f"{meaning} By default {defaults}, and 1 against the team `random`."
    return Field(None, ge=1, le=most, description=description)


class ChampionSettings(Settings):
    budget: int | None = _plan_setting("budget", "Simulated moves for one plan.", 1_000_000)
    depth: int | None = _plan_setting("depth", "Moves in a plan.", 1000)
    commitment: int | None = _plan_setting("commitment", "Moves until it plans again.", 1000)
    futures: int = Field(32, ge=0, le=10_000)
    """Sampled futures in which each move is checked for a way out."""
    horizon: int = Field(14, ge=1, le=100)
    """Moves for which a way out must last."""
    death_cost: float = Field(10_000.0, ge=0, le=1e9)
    """Reward that a certain death counts against a move."""
    guide: str | None = None
    """A `dqn` run folder or agent file. By default the shipped network."""


class ChampionBrain(NamedTuple):
    beam: Beam
    lookout: Lookout
    moves_per_layer: int
    commitment: int
    death_cost: float
    plans: np.ndarray
    """One PLAN."""
    actions: np.ndarray
    expected: np.ndarray
    """One STATE: the present, as the plan foresaw it."""


class Champion(CompiledAgent):
    kind = "champion"
    settings_class = ChampionSettings

    def brain(self, setup: Setup) -> ChampionBrain:
        defaults = NO_PLANS if setup.ghosts == "random" else PLAN_DEFAULTS[setup.game]
        settings = self.settings.model_copy(update=defaults | self.settings.as_dict())
        moves_per_layer = max(settings.budget // settings.depth, 1)
        guide = guide_for(setup, settings.guide)
        heuristic = HEURISTIC if setup.rules.can_be_won else HEURISTIC._replace(haste=0.0)
        return ChampionBrain(
            beam=new_beam(guide, setup, moves_per_layer, settings.depth, heuristic),
            lookout=new_lookout(settings.futures, settings.horizon),
            moves_per_layer=moves_per_layer,
            commitment=settings.commitment,
            death_cost=settings.death_cost,
            plans=np.zeros(1, PLAN),
            actions=np.zeros(settings.depth, np.int8),
            expected=np.zeros(1, STATE),
        )


@policy(ChampionBrain)
def _choose(brain: ChampionBrain, world: Record, state: Record, mind: Record) -> int:
    plan, expected = brain.plans[0], brain.expected[0]
    if mind.action == NONE:
        plan.length = plan.done = 0
    is_used_up = plan.done >= min(plan.length, brain.commitment)
    if is_used_up or fingerprint(world, expected) != fingerprint(world, state):
        _make_plan(brain, world, state, mind.dice)
    planned = brain.actions[plan.done]
    plan.done += 1
    engine.move(world, expected, planned)
    return _safest(brain, world, state, mind, planned)


@compiled
def _make_plan(brain: ChampionBrain, world: Record, state: Record, dice: Record) -> None:
    plan = brain.plans[0]
    engine.imagine(brain.expected, 0, state, dice)
    begin(brain.beam, brain.expected)
    for move in range(plan.done, plan.done + len(brain.actions)):
        former = brain.actions[move] if move < plan.length else NONE
        if not deepen(brain.beam, world, brain.moves_per_layer, former):
            break
    plan.length, plan.done = best_line(brain.beam, brain.actions), 0


@compiled
def _safest(brain: ChampionBrain, world: Record, state: Record, mind: Record, planned: int) -> int:
    """The planned move if it is safe, and otherwise the best once risks are counted."""
    options, values, futures = world.exits[state.pacman.node], mind.values, roll(mind.dice)
    # The search has seen further than the network, so its move is worth at least the network's.
    values[planned] = values[action_values(brain.beam.guide, world, state, options, values)]
    planned_risk = risk(brain.lookout, world, state, planned, futures)
    if planned_risk == 0:
        return planned
    for n in range(SIZE[options]):
        action = MEMBER[options, n]
        chance = (
            planned_risk
            if action == planned
            else risk(brain.lookout, world, state, action, futures)
        )
        values[action] -= brain.death_cost * chance
    best = greedy(values, options)
    return planned if values[planned] >= values[best] else best
