"""The play loop: a compiled agent plays a row of games, and can pause at any tick."""

from typing import Any

import numpy as np

from paclab.agents.brain import MIND, choose, wake
from paclab.games import engine
from paclab.games.records import STATE, record
from paclab.jit import compiled

RESULT = record(score="i4", ticks="i4", level="i2", won="?")

SEAT = record(  # where a row of games has got to
    seed="i8",
    stream="i8",
    index="i8",  # of the game in play, or of the next
    playing="?",
    every_tick="?",  # ask the agent on every tick, not only at decision points
    mind=MIND,
    states=(STATE, (1,)),
)


def new_seats(seed: int, stream: int, every_tick: bool) -> np.ndarray:
    """An array of one SEAT, before game 0."""
    seats = np.zeros(1, SEAT)
    seats["seed"], seats["stream"], seats["every_tick"] = seed, stream, every_tick
    return seats


@compiled
def play_games(
    brain: Any, worlds: np.ndarray, seats: np.ndarray, results: np.ndarray, stop: int, ticks: int
) -> bool:
    """Play on, for at most `ticks` ticks, until game `stop` is next. True if it is.

    Game i's RESULT goes to `results[i]`.
    """
    world, seat = worlds[0], seats[0]
    state, mind = seat.states[0], seat.mind
    while seat.index < stop:
        if not seat.playing:
            engine.reset(world, seat.states, 0, seat.seed, seat.stream, seat.index)
            wake(mind, seat.seed, seat.stream, seat.index)
            seat.playing = True
        while not state.over:
            if ticks == 0:
                return False
            ticks -= 1
            if state.arrived or seat.every_tick:
                mind.action = choose(brain, world, state, mind)
            engine.tick(world, state, mind.action)
        result = results[seat.index]
        result.score, result.ticks = state.score, state.tick
        result.level, result.won = state.level, state.won
        seat.index += 1
        seat.playing = False
    return True
