"""Playing either game from compiled code. Everything above this layer goes through here."""

import numpy as np

from paclab.games.board import refill
from paclab.games.dice import roll, seed_dice
from paclab.games.mspacman import tick as mspacman
from paclab.games.records import MSPACMAN, STATE
from paclab.games.speedrun import tick as speedrun
from paclab.jit import Record, compiled, inlined

_BLANK = np.zeros(1, STATE)


@compiled
def reset(world: Record, states: np.ndarray, slot: int, seed: int, stream: int, index: int) -> None:
    """Make `states[slot]` the start of game `index` of a seed's stream."""
    states[slot] = _BLANK[0]
    state = states[slot]
    seed_dice(state.dice, seed, stream, index)
    state.level, state.lives = 1, world.lives
    refill(world, state)
    if world.game == MSPACMAN:
        mspacman.start(world, state)
    else:
        speedrun.start(world, state)


@compiled
def tick(world: Record, state: Record, action: int) -> None:
    """One step of the rules. The game must not be over, and the action must be a direction."""
    if world.game == MSPACMAN:
        mspacman.tick(world, state, action)
    else:
        speedrun.tick(world, state, action)


@compiled
def move(world: Record, state: Record, action: int) -> None:
    """Repeat an action up to the next decision point, or the end of the game."""
    tick(world, state, action)
    while not (state.arrived or state.over):
        tick(world, state, action)


@inlined
def imagine(states: np.ndarray, slot: int, state: Record, dice: Record) -> None:
    """Copy a state into `states[slot]` with fresh chance from `dice`: what agents may simulate."""
    states[slot] = state
    states[slot].dice.bits = roll(dice)
