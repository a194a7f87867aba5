"""The play loop: a compiled agent plays a row of games, and can pause at any tick."""

from typing import Any

import numpy as np

from paclab.agents.brain import MIND, choose, reset_mind
from paclab.games import engine
from paclab.games.records import STATE, record
from paclab.jit import compiled
from paclab.mazes.maze import MAX_GHOSTS

RESULT = record(score="i4", ticks="i4", level="i2", won="?")

CURSOR = record(  # where a row of games has got to
    seed="i8",
    stream="i8",
    index="i8",  # of the game in play, or of the next
    playing="?",
    every_tick="?",  # ask the agent on every tick, not only at decision points
    mind=MIND,
    states=(STATE, (1,)),
)

TICK = record(  # what a replay needs of one tick
    action="u1",
    options=("u1", (MAX_GHOSTS,)),  # these two as in `state.team`
    requests=("i1", (MAX_GHOSTS,)),
)
NO_LOG = np.zeros(0, TICK)


def new_cursors(seed: int, stream: int, every_tick: bool) -> np.ndarray:
    """An array of one CURSOR, before game 0."""
    cursors = np.zeros(1, CURSOR)
    cursors["seed"], cursors["stream"], cursors["every_tick"] = seed, stream, every_tick
    return cursors


def play_games(
    brain: Any,
    worlds: np.ndarray,
    cursors: np.ndarray,
    results: np.ndarray,
    stop: int,
    ticks: int,
    log: np.ndarray = NO_LOG,
) -> int:
    """Play on, for at most `ticks` ticks, until game `stop` is next. Returns the ticks played.

    Game i's RESULT goes to `results[i]`, and each TICK to `log` for as long as that has room.
    """
    # Numba would compile the loop a second time for calls that leave an argument out.
    return _play(brain, worlds, cursors, results, stop, ticks, log)


@compiled
def _play(
    brain: Any,
    worlds: np.ndarray,
    cursors: np.ndarray,
    results: np.ndarray,
    stop: int,
    ticks: int,
    log: np.ndarray,
) -> int:
    world, cursor = worlds[0], cursors[0]
    state, mind = cursor.states[0], cursor.mind
    played = 0
    while cursor.index < stop:
        if not cursor.playing:
            engine.reset(world, cursor.states, 0, cursor.seed, cursor.stream, cursor.index)
            reset_mind(mind, cursor.seed, cursor.stream, cursor.index)
            cursor.playing = True
        while not state.over:
            if played == ticks:
                return played
            if state.arrived or cursor.every_tick:
                mind.action = choose(brain, world, state, mind)
            engine.tick(world, state, mind.action)
            if played < len(log):
                entry = log[played]
                entry.action = mind.action
                for number in range(MAX_GHOSTS):
                    entry.options[number] = state.team.options[number]
                    entry.requests[number] = state.team.requests[number]
            played += 1
        result = results[cursor.index]
        result.score, result.ticks = state.score, state.tick
        result.level, result.won = state.level, state.won
        cursor.index += 1
        cursor.playing = False
    return played
