"""Checking states that come from a file, since compiled code trusts every index in them."""

import numpy as np

from paclab.errors import PaclabError
from paclab.games.setup import Setup
from paclab.jit import Record
from paclab.mazes.directions import DIRECTIONS


def check_states(setup: Setup, states: np.ndarray) -> None:
    """Refuse an array of STATE that this setup's rules could not play on from."""
    world = setup.worlds[0]
    if not all(_is_possible(world, it) and setup.rules.is_possible(world, it) for it in states):
        raise PaclabError("it holds a game position that is impossible in its maze")


def _is_possible(world: Record, state: Record) -> bool:
    if not (0 <= state["maze"] < world["maze_count"] and 1 <= state["level"] <= world["levels"]):
        return False
    maze, pacman, team = world["mazes"][state["maze"]], state["pacman"], state["team"]
    ghosts, fruit = state["ghosts"][: world["ghost_count"]], state["fruit"]
    hidden = (ghosts["away"] > 0) & ~ghosts["eyes"]
    targets = ghosts["target"][ghosts["scattering"]]
    return (
        _within(pacman["node"] - maze["first_node"], maze["walkable_count"])
        and _within(pacman["heading"], DIRECTIONS + (not world["walls_stop"]))
        and _within(ghosts["node"][~hidden] - maze["first_node"], maze["node_count"])
        and bool(np.all(ghosts["node"][hidden] == maze["lair"]))
        and _within(ghosts["heading"], DIRECTIONS)
        and _within(ghosts["target"], maze["lair"])
        and _within(targets - maze["first_node"], maze["corridor_count"])
        and (not fruit["points"] or _within(fruit["node"] - maze["first_node"], maze["node_count"]))
        and _within(team["leader_node"], len(world["x"]))
        and _within(team["options"], 1 << DIRECTIONS)
        and _within(team["model"], world["scripted_teams"] + 1)
        and not team["steered"]
        and not np.any(state["pills"] & ~maze["pills"])
        and np.bitwise_count(state["pills"]).sum()
        == int(state["pills_left"]) + int(state["power_pills_left"])
        and min(state["tick"], state["level_tick"], state["power_pills_left"]) >= 0
        and all(np.all(ghosts[timer] >= 0) for timer in ("away", "edible", "mode_timer"))
    )


def _within(values: np.ndarray, count: int) -> bool:
    return bool(np.all((values >= 0) & (values < count)))
