"""The speedrun's rule settings."""

import functools
from collections.abc import Sequence
from statistics import NormalDist
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from paclab.games.records import GHOST_POINTS, PILL_POINTS, POWER_PILL_POINTS, QUANTILES, SPEEDRUN
from paclab.games.rules import Lives, Rules, TickLimit, Timer
from paclab.games.speedrun.tables import fill_first_steps, fill_tiles_ahead
from paclab.jit import Record
from paclab.mazes.graph import Graph, tile_graph
from paclab.mazes.maze import TILE, Maze

TEAMS = ("personalities", "plain")
PERSONALITIES, PLAIN = range(1, len(TEAMS) + 1)

USUAL_GOAL = 10_000
CLEAR = 0
"""The compiled rules' goal when it is to clear the maze."""
LONGEST_CHAIN = 4

Share = Annotated[float, Field(ge=0.01, le=1)]


class SpeedrunRules(Rules):
    module = "paclab.games.speedrun.tick"
    targets = "paclab.games.speedrun.targets:write_targets"
    teams = TEAMS
    default_mazes = ("speedrun",)
    ticks_per_second = 13.5
    can_be_won = True
    has_levels = False
    has_ghost_modes = True
    tick_name = "rounds"

    goal: Annotated[int, Field(ge=1, le=10**9)] | Literal["clear"] | None = None
    """Points that win, or `clear` to win by eating every pill. By default 10,000 where the maze
    allows that many, and otherwise `clear`."""
    lives: Lives = 1
    """Lives. After a death everyone starts again; pills, score and clock stay."""
    tick_limit: TickLimit = 1621
    """The game is lost when this round ends."""
    pacman_speed: Share = 0.5
    """Pac-Man's speed in tiles a round."""
    ghost_speed: Share = 0.4
    """The ghosts' speed in tiles a round."""
    scared_factor: Share = 0.55
    """A scared ghost's speed as a share of the normal one."""
    power_time: Timer = 122
    """Rounds for which a power pill scares the ghosts."""
    revival_time: Timer = 54
    """Rounds until an eaten ghost comes back."""
    release_interval: int = Field(26, ge=0, le=10_000)
    """Rounds between one ghost's first move and the next one's."""
    scatter_time: Timer = 96
    """Mean rounds that a ghost scatters."""
    chase_time: Timer = 270
    """Mean rounds that a ghost chases."""
    mode_spread: float = Field(8, ge=0, le=1000)
    """Standard deviation of both times, in rounds."""

    def graph(self, maze: Maze) -> Graph:
        return tile_graph(maze)

    def write(self, world: Record, graphs: Sequence[Graph]) -> None:
        world["game"] = SPEEDRUN
        world["node_length"] = TILE
        world["lives"] = self.lives
        world["tick_limit"] = self.tick_limit
        # The original keeps dead ghosts on tile (-1, -1), and Inky aims by a dead Blinky there.
        lair = world["mazes"][0]["lair"]
        world["x"][lair] = world["y"][lair] = -TILE
        rules = world["speedrun"]
        for name in (
            "pacman_speed",
            "ghost_speed",
            "power_time",
            "revival_time",
            "release_interval",
        ):
            rules[name] = getattr(self, name)
        rules["scared_speed"] = np.float32(self.ghost_speed) * np.float32(self.scared_factor)
        rules["goal"] = self._goal(graphs[0].maze, int(world["ghost_count"]))

        means = np.array([[self.chase_time], [self.scatter_time]])
        rules["durations"] = np.maximum(means + self.mode_spread * _normal_quantiles(), 1)
        fill_first_steps(world)
        fill_tiles_ahead(world)

        world["pace"] = TILE * rules["pacman_speed"]
        world["ghost_pace"] = TILE * rules["ghost_speed"]
        world["edible_pace"] = TILE * rules["scared_speed"]
        world["ghosts_turn_back"] = world["walls_stop"] = True
        world["goal"], world["score_scale"] = rules["goal"], rules["goal"] or USUAL_GOAL
        world["most_lives"], world["levels"] = self.lives, 1
        world["release_interval"], world["longest_away"] = self.release_interval, self.revival_time
        world["power_times"] = self.power_time

    def _goal(self, maze: Maze, ghost_count: int) -> int:
        if self.goal is None:
            return USUAL_GOAL if most_points(maze, ghost_count) >= USUAL_GOAL else CLEAR
        return CLEAR if self.goal == "clear" else self.goal


@functools.cache
def _normal_quantiles() -> np.ndarray:
    """A table, so that no draw depends on a platform's `log` or `cos`."""
    return np.array([NormalDist().inv_cdf((n + 0.5) / QUANTILES) for n in range(QUANTILES)])


def most_points(maze: Maze, ghost_count: int) -> int:
    """The score for every pill, and every ghost after every power pill in unbroken chains."""
    ghosts = ghost_count * len(maze.power_pills)
    return (
        PILL_POINTS * len(maze.pills)
        + POWER_PILL_POINTS * len(maze.power_pills)
        + sum(GHOST_POINTS << n % LONGEST_CHAIN for n in range(ghosts))
    )
