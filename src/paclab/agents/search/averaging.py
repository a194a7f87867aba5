"""Values that are means over many futures, for the choices on which one future misleads."""

import numpy as np

from paclab.agents.dqn.rewards import rewarded_move
from paclab.agents.dqn.values import action_values
from paclab.agents.search.beam import LOSS, Beam, begin, best_value, deepen
from paclab.agents.search.guide import Guide
from paclab.agents.search.heuristic import has_prey
from paclab.games import engine
from paclab.games.board import MEMBER, SIZE, distance, has_pill
from paclab.games.records import DICE, STATE, record
from paclab.jit import Record, compiled, inlined
from paclab.jit.pointers import stack_record
from paclab.mazes.directions import DIRECTIONS, NONE
from paclab.mazes.maze import TILE

_new_rollout = stack_record(record(dice=DICE, states=(STATE, (1,)), values=("f4", (DIRECTIONS,))))


@inlined
def ghosts_are_at_stake(world: Record, state: Record, tiles: int) -> bool:
    """Whether one is edible, or a power pill so near. Elsewhere sampling adds only noise."""
    maze, found = world.mazes[state.maze], has_prey(world, state)
    for site in maze.power_pills[: maze.power_pill_count]:
        is_near = distance(world, site, state.pacman.node) * world.node_length <= tiles * TILE
        found |= is_near and has_pill(world, state, site)
    return found


@compiled
def mean_values(
    guide: Guide,
    tactics: Record,
    world: Record,
    state: Record,
    bits: np.uint64,
    values: np.ndarray,
) -> None:
    """Write the value of each open direction, with the guide playing on in the same futures."""
    rollout, exits = _new_rollout(), world.exits[state.pacman.node]
    future, futures, depth = rollout.states[0], tactics.rollouts, tactics.rollout_depth
    for n in range(SIZE[exits]):
        rollout.dice.bits, total = bits, 0.0
        for _ in range(futures):
            engine.imagine(rollout.states, 0, state, rollout.dice)
            action, weight = int(MEMBER[exits, n]), 1.0
            for _ in range(depth):
                reward, discount = rewarded_move(guide.rewards, world, future, action)
                total, weight = total + weight * reward, weight * discount
                if weight == 0:
                    break
                options = world.exits[future.pacman.node]
                action = action_values(guide.brain, world, future, options, rollout.values)
            if weight:
                total += weight * rollout.values[action]
        values[MEMBER[exits, n]] = total / futures


@compiled
def mean_plan_value(
    beam: Beam,
    guide: Guide,
    tactics: Record,
    world: Record,
    state: Record,
    action: int,
    bits: np.uint64,
) -> float:
    """A move's value, with a narrow beam playing on. The same `bits` give the same futures."""
    rollout, total = _new_rollout(), 0.0
    rollout.dice.bits = bits
    for _ in range(tactics.chain_futures):
        engine.imagine(rollout.states, 0, state, rollout.dice)
        begin(beam, tactics.heuristic, rollout.states[0], 1 << action)
        for _ in range(min(tactics.chain_depth, len(beam.links))):
            if not deepen(beam, guide, world, tactics.chain_width, NONE):
                break
        search = beam.searches[0]
        total += best_value(beam)[0] if search.count or search.end != LOSS else -tactics.death_cost
    return total / tactics.chain_futures
