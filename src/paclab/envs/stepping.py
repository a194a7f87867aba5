"""One step of an environment, compiled: the action, its reward, and how the game ended.

`mixture` is a `Mixture.table`, and `rewards` has a REWARD for each of its setups.
"""

import numpy as np

from paclab.games import engine
from paclab.games.dice import TRAINING
from paclab.games.records import OUT_OF_TIME, record
from paclab.jit import Record, compiled, inlined
from paclab.rewards.reward import rewarded_step

SERIES = record(  # an environment plays the games of a seed one after another
    seed="i8",
    next_index="i8",
    steps="i8",  # in this game; counted by the vector environment alone
)

FIGURES = ("score", "tick", "lives", "level", "won", "exits")
"""What `info` is made of."""


@compiled
def restart(
    mixture: np.ndarray, states: np.ndarray, series: np.ndarray, chosen: np.ndarray
) -> None:
    """Start the next game in each chosen slot. It is never one that `evaluate` plays."""
    for slot in range(len(states)):
        if chosen[slot]:
            games = series[slot]
            engine.reset_mixed(mixture, states, slot, games.seed, TRAINING, games.next_index)
            games.next_index += 1
            games.steps = 0


@compiled
def step_one(
    mixture: np.ndarray, rewards: np.ndarray, states: np.ndarray, action: int, whole_move: bool
) -> tuple:
    """Step the only game. Returns the reward, `terminated`, `truncated` and then its FIGURES."""
    state = states[0]
    reward = _step(mixture, rewards, state, action, whole_move)
    truncated = state.ending == OUT_OF_TIME
    return reward, state.over and not truncated, truncated, _figures(mixture, state)


@compiled
def step_all(
    mixture: np.ndarray,
    rewards: np.ndarray,
    states: np.ndarray,
    series: np.ndarray,
    actions: np.ndarray,
    whole_move: bool,
    resting: np.ndarray,
    step_limit: int,
    earned: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
) -> None:
    """Step every game that is not resting, and write what came of it to the last three arrays."""
    for slot in range(len(states)):
        if resting[slot]:
            continue
        state = states[slot]
        earned[slot] = _step(mixture, rewards, state, actions[slot], whole_move)
        series[slot].steps += 1
        out_of_time = state.ending == OUT_OF_TIME
        terminated[slot] = state.over and not out_of_time
        truncated[slot] = out_of_time or series[slot].steps == step_limit


@compiled
def write_figures(mixture: np.ndarray, states: np.ndarray, figures: np.ndarray) -> None:
    """[one of FIGURES, game]."""
    for slot in range(len(states)):
        for row, figure in enumerate(_figures(mixture, states[slot])):
            figures[row, slot] = figure


@inlined
def _figures(mixture: np.ndarray, state: Record) -> tuple:
    exits = engine.world_of(mixture, state).exits[state.pacman.node]
    whole = np.int64
    score, tick, lives = whole(state.score), whole(state.tick), whole(state.lives)
    return score, tick, lives, whole(state.level), whole(state.won), whole(exits)


@inlined
def _step(
    mixture: np.ndarray, rewards: np.ndarray, state: Record, action: int, whole_move: bool
) -> float:
    world = engine.world_of(mixture, state)
    return rewarded_step(rewards[state.setup], world, state, action, whole_move)
