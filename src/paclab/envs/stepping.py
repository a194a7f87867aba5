"""One step of an environment, compiled: the action, its reward, and how the game ended."""

from collections.abc import Mapping
from typing import Any, get_args

import numpy as np

from paclab.agents.agent import Step
from paclab.agents.neural.rewards import TABLES, PaperRewards, RewardSettings, tick_reward
from paclab.errors import pick
from paclab.games import engine
from paclab.games.board import is_cleared
from paclab.games.dice import TRAINING
from paclab.games.records import MSPACMAN, STATE, record
from paclab.jit import Record, compiled, inlined

REWARDS = ("score", "survival", *TABLES)
SCORE, SURVIVAL, TABLE = range(3)

TASK = record(
    whole_move="?",
    reward="i1",
    table=record(**PaperRewards.__annotations__),
    before=(STATE, (1,)),  # scratch
)

SERIES = record(  # an environment plays the games of a seed one after another
    seed="i8",
    next_index="i8",
    steps="i8",  # in this game; counted by the vector environment alone
)


def new_tasks(step: str, reward: str | Mapping[str, Any]) -> np.ndarray:
    """An array of one TASK."""
    tasks = np.zeros(1, TASK)
    tasks["whole_move"] = pick("step", step, get_args(Step)) == "move"
    if not isinstance(reward, Mapping):
        name = pick("reward", reward, REWARDS)
        if name not in TABLES:
            tasks["reward"] = REWARDS.index(name)
            return tasks
        reward = TABLES[name]
    tasks["reward"], tasks["table"] = TABLE, tuple(RewardSettings.checked(reward).rewards())
    return tasks


@compiled
def restart(worlds: np.ndarray, states: np.ndarray, series: np.ndarray, chosen: np.ndarray) -> None:
    """Start the next game in each chosen slot. It is never one that `evaluate` plays."""
    for slot in range(len(states)):
        if chosen[slot]:
            games = series[slot]
            engine.reset(worlds[0], states, slot, games.seed, TRAINING, games.next_index)
            games.next_index += 1
            games.steps = 0


@compiled
def step_one(tasks: np.ndarray, worlds: np.ndarray, states: np.ndarray, action: int) -> tuple:
    """Step the only game. Returns the reward, `terminated`, `truncated` and then its `figures`."""
    world, state = worlds[0], states[0]
    reward = _step(tasks[0], world, state, action)
    truncated = _is_truncated(world, state)
    return reward, state.over and not truncated, truncated, figures(worlds, states)


@compiled
def step_all(
    tasks: np.ndarray,
    worlds: np.ndarray,
    states: np.ndarray,
    series: np.ndarray,
    actions: np.ndarray,
    resting: np.ndarray,
    step_limit: int,
    rewards: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
) -> None:
    """Step every game that is not resting, and write what came of it to the last three arrays."""
    task, world = tasks[0], worlds[0]
    for slot in range(len(states)):
        if resting[slot]:
            continue
        state = states[slot]
        rewards[slot] = _step(task, world, state, actions[slot])
        series[slot].steps += 1
        out_of_time = _is_truncated(world, state)
        terminated[slot] = state.over and not out_of_time
        truncated[slot] = out_of_time or series[slot].steps == step_limit


FIGURES = ("score", "tick", "lives", "level", "won")
"""The fields of the state that `info` holds."""


@inlined
def figures(worlds: np.ndarray, states: np.ndarray) -> tuple:
    """The only game's FIGURES, and the player's exits."""
    state = states[0]
    exits = worlds[0].exits[state.pacman.node]
    return state.score, state.tick, state.lives, state.level, state.won, exits


@inlined
def _step(task: Record, world: Record, state: Record, action: int) -> float:
    score, ticks, deaths, total = state.score, state.tick, state.deaths, 0.0
    while True:
        if task.reward == TABLE:
            task.before[0] = state
        engine.tick(world, state, action)
        if task.reward == TABLE:
            total += tick_reward(task.table, world, task.before[0], state)
        if state.arrived or state.over or not task.whole_move:
            break
    if task.reward == SCORE:
        return state.score - score
    if task.reward == SURVIVAL:
        return (state.tick - ticks) - (state.deaths - deaths)
    return total


@inlined
def _is_truncated(world: Record, state: Record) -> bool:
    """Whether the game is over for no other reason than its `tick_limit`."""
    if not state.over or state.won or state.lives == 0 or is_cleared(state):
        return False
    return not (world.game == MSPACMAN and state.level_tick >= world.mspacman.level_limit)
