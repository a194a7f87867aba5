"""Random mazes, played with bounds checks on. test_random_mazes.py runs this as a program."""

import math

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from paclab.envs.stepping import SERIES, restart, step_one
from paclab.games.game import Game, duplicate
from paclab.games.mixture import Mixture
from paclab.games.position import Position
from paclab.games.records import STATE
from paclab.games.setup import GAMES, Setup
from paclab.games.validity import check_states
from paclab.observations.observer import OBSERVERS, new_observer
from paclab.rewards.named import built_in_reward

REWARD = built_in_reward("paper")
TICKS = 300
HURRIED = {
    "speedrun": {"lives": 20, "release_interval": 2, "revival_time": 3, "scatter_time": 9},
    "mspacman": {"lives": 20, "lair_time": 2, "lair_interval": 1, "level_limit": 120},
}
TEAMS = [(game, team) for game in HURRIED for team in GAMES[game].teams]
EXTREMES = [
    "%P.%",
    "%GP.G%",
    "Po.GGGGGGGG\n",  # a ring
    "P\n.\nG\n",
    "%Po" + "." * 1014 + "G" * 8 + "%",
    "Po" + "." * 1021 + "G\n",
    "\n".join(["PoGGGGGGGG" + "o" * 22] + ["." * 32] * 31),  # the most nodes there can be
    "%%%%%%\n%P.o.%\n%X%%X%\n%GXXG%\n%%%%%%",
]


@st.composite
def drawings(draw):
    """Any scatter of symbols, less what Pac-Man could not reach."""
    dice = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = draw(st.integers(1, 12)), draw(st.integers(2, 12))
    cells = dice.choice(list(draw(st.sampled_from(["%%.. ", "%....o ", "%... X", ". "]))), shape)
    ghosts = dice.choice(cells.size, min(draw(st.integers(0, 8)), cells.size), replace=False)
    cells.flat[ghosts] = "G"
    y, x = dice.integers(shape[0]), dice.integers(shape[1] - 1)
    cells[y, x : x + 2] = "P", draw(st.sampled_from(".o"))
    if draw(st.booleans()):
        cells = np.pad(cells, 1, constant_values="%")
    edges = cells[:, [0, -1]]
    cells[:, [0, -1]] = np.where(edges == " ", ".", edges)  # spaces there would be margins
    cells[np.isin(cells, list(".o")) & ~_reached(cells, "%X")] = "X"
    cells[~_reached(cells, "%")] = "%"
    return "".join("".join(row) + "\n" for row in cells)


def _reached(cells, barriers):
    """By flooding without tunnels, which can only add to it."""
    reached = cells == "P"
    for _ in range(cells.size):
        wide = np.pad(reached, 1)
        beside = wide[:-2, 1:-1] | wide[2:, 1:-1] | wide[1:-1, :-2] | wide[1:-1, 2:]
        reached |= beside & ~np.isin(cells, list(barriers))
    return reached


def check_that_nobody_jumps(before, now):
    if all(getattr(before, n) == getattr(now, n) for n in ("deaths", "level", "ghosts_eaten")):
        actors = zip((before.pacman, *before.ghosts), (now.pacman, *now.ghosts), strict=True)
        for places in ((was.position, is_now.position) for was, is_now in actors):
            assert None in places or now.distance(*places) <= 1, (now, places)


def play(maze, game, team, ghost_count, seed):
    edition = {"edition": 2012} if game == "mspacman" and team != "arcade" and seed % 2 else {}
    setup = Setup.of(game, team, maze, HURRIED[game] | edition | {"ghost_count": ghost_count})
    observers = [new_observer(name, setup) for name in OBSERVERS if name != "ram/1"]
    mixture, rewards = Mixture.of(base=setup), REWARD.records(setup)
    states, series = np.zeros(1, STATE), np.zeros(1, SERIES)
    series["seed"], now = seed, Position(setup, states)
    dice, action = np.random.default_rng(seed), 0
    restart(mixture.table, states, series, np.ones(1, bool))
    for tick in range(TICKS):
        before = duplicate(now, Game)
        if now.at_decision:
            action = int(dice.choice(now.legal_actions if dice.random() < 0.9 else 4))
        if seed % 3 == 1:  # any request at all, as a user's compiled team may make
            states["team"]["steered"] = True
            states["team"]["requests"] = dice.integers(-2, 26, 8)
        reward, *_ = step_one(mixture.table, rewards, states, action, False)
        assert math.isfinite(reward)
        assert now.score >= before.score
        check_that_nobody_jumps(before, now)
        for observer in observers:
            seen = observer.observe(states)
            assert observer.low <= seen.min() and seen.max() <= observer.high, observer
        if tick % 10 == 0 or now.over:
            check_states(setup, states)
        restart(mixture.table, states, series, states["over"].copy())


@settings(derandomize=True, deadline=None, database=None, max_examples=80)
@given(drawings(), st.sampled_from(TEAMS), st.none() | st.integers(0, 8), st.integers(0, 1000))
@example("%P.%", ("mspacman", "reckoning"), 8, 0)
def check_random_mazes(maze, match, ghost_count, seed):
    play(maze, *match, ghost_count, seed)


def check_that_an_overrun_raises():
    setup = Setup.of("mspacman")
    mixture = Mixture.of(base=setup)
    states, series = np.zeros(1, STATE), np.zeros(1, SERIES)
    restart(mixture.table, states, series, np.ones(1, bool))
    states["pacman"]["node"] = len(setup.worlds["exits"][0])
    with pytest.raises(IndexError):
        step_one(mixture.table, REWARD.records(setup), states, 0, False)


if __name__ == "__main__":
    check_that_an_overrun_raises()
    for maze in EXTREMES:
        for game in HURRIED:
            play(maze, game, None, None, 0)
    check_random_mazes()
    print("all in bounds")
