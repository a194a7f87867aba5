"""`champion` on the cartridge: it plans a whole level, and follows the plan while the game does.

The game has no chance of its own, so a plan fails only when a sticky action comes late.
"""

from typing import NamedTuple

import numpy as np

from paclab.agents.agent import Step
from paclab.agents.brain import CompiledAgent, policy
from paclab.agents.search.cartridge import moves
from paclab.agents.search.cartridge.beam import MOST_WIDTH, Beam, new_beam, search, write_line
from paclab.agents.search.settings import ChampionSettings
from paclab.errors import PaclabError
from paclab.games.atari.mazes import tables_at
from paclab.games.atari.memory import (
    HEADING,
    RAM,
    SPARE_LIVES,
    is_dying,
    is_ending,
    is_same,
    ram_of,
)
from paclab.games.atari.player import STICK
from paclab.games.atari.tick import FIRST_POSITION
from paclab.games.board import holds
from paclab.games.records import record
from paclab.games.setup import Setup
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import NONE

PLAN = record(
    expected=RAM,  # the present, as the plan foresaw it
    late=RAM,
    length="i4",
    done="i4",
    held="i4",  # the direction last asked for
    is_doomed="?",
)
ESCAPE_WIDTH, ENOUGH_LIVES = 8, 2
DEFAULTS = {"budget": 300_000, "depth": 1000, "commitment": 1000, "horizon": 30}
"""All but the budget are in ticks. The beam's width is the budget over the depth."""


class CartridgeBrain(NamedTuple):
    beam: Beam
    width: int
    depth: int
    commitment: int
    horizon: int
    plans: np.ndarray
    """One PLAN."""
    directions: np.ndarray
    """The plan's, for each tick."""


class CartridgePlanner(CompiledAgent):
    kind = "champion"
    settings_class = ChampionSettings

    def brain(self, setup: Setup) -> CartridgeBrain:
        given = self.settings.as_dict()
        for name in sorted(given.keys() - DEFAULTS):
            raise PaclabError(
                f"on {setup.game}, champion samples no futures and has no guide, so it takes no "
                f"`{name}`. Its settings there are {', '.join(DEFAULTS)}"
            )
        budget, depth, commitment, horizon = (DEFAULTS | given).values()
        width = min(max(budget // depth, 1), MOST_WIDTH)
        beam = new_beam(max(width, ESCAPE_WIDTH), max(depth, horizon))
        plans, directions = np.zeros(1, PLAN), np.zeros(depth + moves.LONGEST_MOVE, np.int8)
        return CartridgeBrain(beam, width, depth, commitment, horizon, plans, directions)

    def step(self, setup: Setup) -> Step:
        return "tick"


@policy(CartridgeBrain)
def _choose(brain: CartridgeBrain, world: Record, state: Record, mind: Record) -> int:
    plan, ram = brain.plans[0], ram_of(state)
    if mind.action == NONE:
        plan.length, plan.held = 0, ram.player & HEADING
    if not is_ending(ram):
        plan.held = _next_direction(brain, world, ram, world.tick_limit - state.tick)
    return FIRST_POSITION + STICK[plan.held]


@compiled
def _next_direction(brain: CartridgeBrain, world: Record, ram: Record, ticks_left: int) -> int:
    plan, options = brain.plans[0], moves.options(ram)
    if plan.done >= plan.length or not is_same(plan.expected, ram):
        _make_plan(brain, world, ram, options, ticks_left)
    # Rule out risky first moves until a plan is safe. If none is, take the least risk.
    allowed, safest, least_risk = options, 0, np.inf
    while not plan.is_doomed or allowed == options:
        direction = brain.directions[plan.done]
        risk = _risk(brain, world, ram, direction, ticks_left)
        if risk < least_risk:
            safest, least_risk = direction, risk
        if not risk or not holds(allowed, direction):
            break
        allowed ^= 1 << direction
        _make_plan(brain, world, ram, allowed, ticks_left)
    if least_risk:
        _make_plan(brain, world, ram, 1 << safest, ticks_left)
    plan.done += 1
    plan.expected = ram
    moves.hold(plan.expected, safest, tables_at(world.tables).frame_skip)
    return safest


@compiled
def _make_plan(
    brain: CartridgeBrain, world: Record, ram: Record, allowed: int, ticks_left: int
) -> None:
    plan = brain.plans[0]
    line = search(brain.beam, world, ram, plan.held, allowed, brain.width, brain.depth, ticks_left)
    brain.directions[0] = plan.held
    write_line(brain.beam, line, brain.directions)
    # A line that is not whole may end in a trap.
    plan.length = min(line.ticks if line.is_whole else (line.ticks + 1) // 2, brain.commitment)
    plan.done, plan.is_doomed = 0, not _outlives(line, min(brain.horizon, brain.depth))


@inlined
def _risk(
    brain: CartridgeBrain, world: Record, ram: Record, direction: int, ticks_left: int
) -> float:
    """About the chance that this direction comes so late that no way out is left."""
    plan, tables = brain.plans[0], tables_at(world.tables)
    if direction == plan.held or not tables.sticky_chance or ticks_left == 1:
        return 0.0
    plan.expected = ram
    moves.hold(plan.expected, direction, tables.frame_skip)
    # She reads the joystick on every other frame. Twice late is rare: spare lives can pay for it.
    most_stuck = 1 if ram.status & SPARE_LIVES >= ENOUGH_LIVES else tables.frame_skip
    for stuck in range(1, most_stuck + 1, moves.LATE_FRAMES):
        plan.late = ram
        moves.hold(plan.late, plan.held, stuck)
        moves.hold(plan.late, direction, tables.frame_skip - stuck)
        matters = not is_same(plan.late, plan.expected)
        if matters and not _escapes(brain, world, direction, ticks_left - 1):
            return tables.sticky_chance**stuck
    return 0.0


@inlined
def _escapes(brain: CartridgeBrain, world: Record, held: int, ticks_left: int) -> bool:
    late = brain.plans[0].late
    if is_ending(late):
        return not is_dying(late)
    line = search(
        brain.beam, world, late, held, moves.options(late), ESCAPE_WIDTH, brain.horizon, ticks_left
    )
    return _outlives(line, brain.horizon)


@inlined
def _outlives(line: Record, ticks: int) -> bool:
    return line.is_whole or line.ticks >= ticks
