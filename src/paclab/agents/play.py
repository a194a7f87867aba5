"""The play loop: a compiled agent plays a row of games, and can pause at any tick."""

from typing import Any

import numpy as np

from paclab.agents.brain import MIND, choose, reset_mind
from paclab.games import engine
from paclab.games.records import STATE, record
from paclab.jit import compiled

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


def new_cursors(seed: int, stream: int, every_tick: bool) -> np.ndarray:
    """An array of one CURSOR, before game 0."""
    cursors = np.zeros(1, CURSOR)
    cursors["seed"], cursors["stream"], cursors["every_tick"] = seed, stream, every_tick
    return cursors


@compiled
def play_games(
    brain: Any, worlds: np.ndarray, cursors: np.ndarray, results: np.ndarray, stop: int, ticks: int
) -> bool:
    """Play on, for at most `ticks` ticks, until game `stop` is next. True if it is.

    Game i's RESULT goes to `results[i]`.
    """
    world, cursor = worlds[0], cursors[0]
    state, mind = cursor.states[0], cursor.mind
    while cursor.index < stop:
        if not cursor.playing:
            engine.reset(world, cursor.states, 0, cursor.seed, cursor.stream, cursor.index)
            reset_mind(mind, cursor.seed, cursor.stream, cursor.index)
            cursor.playing = True
        while not state.over:
            if ticks == 0:
                return False
            ticks -= 1
            if state.arrived or cursor.every_tick:
                mind.action = choose(brain, world, state, mind)
            engine.tick(world, state, mind.action)
        result = results[cursor.index]
        result.score, result.ticks = state.score, state.tick
        result.level, result.won = state.level, state.won
        cursor.index += 1
        cursor.playing = False
    return True
