"""The speedrun's rule settings."""

import functools
from collections.abc import Sequence
from statistics import NormalDist
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from paclab.games.records import GHOST_POINTS, PILL_POINTS, POWER_PILL_POINTS, QUANTILES, SPEEDRUN
from paclab.games.rules import Lives, Rules, TickLimit, Timer, suited_clock
from paclab.games.speedrun.tables import fill_first_steps, fill_tiles_ahead
from paclab.jit import Record
from paclab.mazes.graph import Graph, tile_graph
from paclab.mazes.maze import TILE, Maze

TEAMS = ("personalities", "plain")
PERSONALITIES, PLAIN = range(1, len(TEAMS) + 1)

USUAL_GOAL, USUAL_CLOCK = 10_000, 1621
SPARE_POINTS = 2500
"""A goal that needs ghosts suits a maze if so many of its points may be missed."""
SLOWEST_USUAL_SPEED = 0.4
"""A slower Pac-Man gets more time."""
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
    offers well over that many, and otherwise `clear`."""
    lives: Lives = 1
    """Lives. After a death everyone starts again; pills, score and clock stay."""
    tick_limit: TickLimit = USUAL_CLOCK
    """The game is lost when this round ends. By default later on a large maze."""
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

    def suited(self, mazes: Sequence[Maze]) -> dict[str, Any]:
        (maze,) = mazes
        slowness = max(SLOWEST_USUAL_SPEED / self.pacman_speed, 1)
        suited: dict[str, Any] = {
            "tick_limit": suited_clock(USUAL_CLOCK, maze.tour_length * slowness)
        }
        ghosts = len(maze.ghost_starts) if self.ghost_count is None else self.ghost_count
        if most_points(maze, ghosts) >= USUAL_GOAL and not _offers_usual_goal(maze, ghosts):
            suited["goal"] = "clear"
        return suited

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
        for name in ("pacman_speed", "ghost_speed", "power_time", "revival_time"):
            rules[name] = getattr(self, name)
        rules["scared_speed"] = np.float32(self.ghost_speed) * np.float32(self.scared_factor)
        world["goal"] = self._goal(graphs[0].maze, int(world["ghost_count"]))

        means = np.array([[self.chase_time], [self.scatter_time]])
        rules["durations"] = np.maximum(means + self.mode_spread * _normal_quantiles(), 1)
        fill_first_steps(world)
        fill_tiles_ahead(world)

        world["pace"] = TILE * rules["pacman_speed"]
        world["ghost_pace"] = TILE * rules["ghost_speed"]
        world["edible_pace"] = TILE * rules["scared_speed"]
        world["ghosts_turn_back"] = world["walls_stop"] = True
        world["score_scale"] = world["goal"] or USUAL_GOAL
        world["most_lives"], world["levels"] = self.lives, 1
        world["release_interval"], world["longest_away"] = self.release_interval, self.revival_time
        world["power_times"] = self.power_time

    def _goal(self, maze: Maze, ghost_count: int) -> int:
        if self.goal is None:  # as files from paclab 0.1 mean it; `suited` asks for more
            return USUAL_GOAL if most_points(maze, ghost_count) >= USUAL_GOAL else CLEAR
        return CLEAR if self.goal == "clear" else self.goal


@functools.cache
def _normal_quantiles() -> np.ndarray:
    """A table, so that no draw depends on a platform's `log` or `cos`."""
    return np.array([NormalDist().inv_cdf((n + 0.5) / QUANTILES) for n in range(QUANTILES)])


def most_points(maze: Maze, ghost_count: int) -> int:
    """The score for every pill, and every ghost after every power pill in unbroken chains."""
    return _pill_points(maze) + _chain_points(ghost_count * len(maze.power_pills))


def _offers_usual_goal(maze: Maze, ghost_count: int) -> bool:
    """Without chains that run on from one power pill to the next."""
    points = _pill_points(maze) + _chain_points(ghost_count) * len(maze.power_pills)
    return _pill_points(maze) >= USUAL_GOAL or points >= USUAL_GOAL + SPARE_POINTS


def _pill_points(maze: Maze) -> int:
    return PILL_POINTS * len(maze.pills) + POWER_PILL_POINTS * len(maze.power_pills)


def _chain_points(ghosts: int) -> int:
    return sum(GHOST_POINTS << n % LONGEST_CHAIN for n in range(ghosts))
