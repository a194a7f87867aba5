"""How likely a move is to be fatal: in sampled futures, or if the ghosts do their worst."""

import numpy as np

from paclab.games import engine
from paclab.games.board import MEMBER, REVERSE, onward_exits
from paclab.games.records import DICE, STATE, WORLD, record
from paclab.games.teams.minimax_tree import DEAD, EVALUATION, PLAYER, deepen, new_tree, set_root
from paclab.jit import Record, compiled, inlined
from paclab.jit.pointers import Signature, stack_record

MAX_HORIZON = 100
CRAMPED_RISK = 0.1
"""Of a move after which the ghosts can leave her no room at all, though no death is in sight."""
TRIES_PER_MOVE = 12
"""A search that needs more tries than this for each move of the horizon has found no way out."""

WORST_RISK = Signature(float, EVALUATION, WORLD, STATE, int, int, DICE)

_new_line = stack_record(
    record(
        dice=DICE,
        states=(STATE, (MAX_HORIZON + 1,)),  # one a move
        untried=("i8", (MAX_HORIZON + 1,)),  # the directions still to try from each
    )
)


@compiled
def sampled_risk(
    world: Record, state: Record, action: int, futures: int, horizon: int, bits: np.uint64
) -> float:
    """The share of futures that leave no way out. The same `bits` give the same futures."""
    line, fatal = _new_line(), 0
    line.dice.bits = bits
    for _ in range(futures):
        engine.imagine(line.states, 0, state, line.dice)
        line.states[0].calm = False
        fatal += not _has_way_out(line.states[: horizon + 1], line.untried, world, action)
    return fatal / max(futures, 1)


@compiled
def worst_risk(
    evaluation: Record, world: Record, state: Record, action: int, steps: int, dice: Record
) -> float:
    """1 if the ghosts can force a death, as far as alpha-beta sees. A value of 1 is room enough."""
    tree = new_tree()
    set_root(tree, world, state, dice, steps)
    value, _ = deepen(tree, evaluation, world, PLAYER, 1 << action, action, (-np.inf, 1.0))
    return 1.0 if value < DEAD / 2 else CRAMPED_RISK * max(1 - value, 0.0)


@inlined
def _has_way_out(states: np.ndarray, untried: np.ndarray, world: Record, first: int) -> bool:
    """Search depth-first for a line that is alive at the horizon."""
    depth, untried[0] = 0, 1 << first
    for _ in range(TRIES_PER_MOVE * len(states)):
        while untried[depth] == 0:
            depth -= 1
            if depth < 0:
                return False
        action = _next_try(states[depth], untried[depth])
        untried[depth] &= ~(1 << action)
        states[depth + 1] = states[depth]
        future = states[depth + 1]
        engine.move(world, future, action)
        if future.deaths == states[0].deaths:
            depth += 1
            if depth == len(states) - 1 or future.over:
                return True
            untried[depth] = _worth_trying(world, states[depth - 1], future, depth)
    return False


@inlined
def _next_try(state: Record, untried: int) -> int:
    """Turning back comes last."""
    onward = untried & ~(1 << REVERSE[state.pacman.heading])
    return int(MEMBER[onward if onward else untried, 0])


@inlined
def _worth_trying(world: Record, before: Record, state: Record, depth: int) -> int:
    """Every way at first and after a power pill. Later, turning back would only repeat a line."""
    her = state.pacman
    if depth == 1 or state.power_pills_eaten > before.power_pills_eaten:
        return world.exits[her.node]
    return onward_exits(world, her.node, her.heading)
