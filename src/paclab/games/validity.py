"""Checking states that come from a file, since compiled code trusts every index in them."""

import numpy as np

from paclab.errors import PaclabError
from paclab.games.records import MSPACMAN
from paclab.games.setup import Setup
from paclab.jit import Record
from paclab.mazes.directions import DIRECTIONS


def check_states(setup: Setup, states: np.ndarray) -> None:
    """Refuse an array of STATE that this setup's rules could not play on from."""
    world = setup.worlds[0]
    if not all(_is_possible(world, state) for state in states):
        raise PaclabError("it holds a game position that is impossible in its maze")


def _is_possible(world: Record, state: Record) -> bool:
    is_mspacman = world["game"] == MSPACMAN
    levels = world["mspacman"]["levels"] if is_mspacman else 1
    if not (0 <= state["maze"] < world["maze_count"] and 1 <= state["level"] <= levels):
        return False
    maze, pacman = world["mazes"][state["maze"]], state["pacman"]
    ghosts = state["ghosts"][: world["ghost_count"]]
    walkable = maze["node_count"] if is_mspacman else maze["corridor_count"]
    away = ghosts["away"] > 0
    return (
        _within(pacman["node"] - maze["first_node"], walkable)
        and _within(pacman["heading"], DIRECTIONS + is_mspacman)
        and _within(ghosts["node"][~away] - maze["first_node"], maze["node_count"])
        and bool(np.all(ghosts["node"][away] == maze["lair"]))
        and _within(ghosts["heading"], DIRECTIONS)
        and _within(ghosts["target"], maze["corridor_count"])
        and _within(state["team"]["leader_node"], len(world["x"]))
        and not np.any(state["pills"] & ~maze["pills"])
        and np.bitwise_count(state["pills"]).sum()
        == int(state["pills_left"]) + int(state["power_pills_left"])
        and min(state["tick"], state["level_tick"], state["power_pills_left"]) >= 0
        and all(np.all(ghosts[timer] >= 0) for timer in ("away", "edible", "mode_timer"))
    )


def _within(values: np.ndarray, count: int) -> bool:
    return bool(np.all((values >= 0) & (values < count)))
