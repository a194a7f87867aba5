"""Ms. Pac-Man's rule settings."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from paclab.games.records import MAX_LEVELS, MSPACMAN, WALL
from paclab.games.rules import MAX_TICKS, Lives, Rules, TickLimit, Timer
from paclab.jit import Record
from paclab.mazes.graph import Graph, fine_graph
from paclab.mazes.maze import MAX_GHOSTS, Maze

TEAMS = ("legacy", "arcade", "reckoning", "aggressive", "random")
LEGACY, ARCADE, RECKONING, AGGRESSIVE, RANDOM = range(len(TEAMS))

CONTACT_DISTANCE = 2
ZONE_SIZE = 12
ZONES_ACROSS = 8


class MsPacmanRules(Rules):
    teams = TEAMS
    default_mazes = ("A", "B", "C", "D")
    ticks_per_second = 25.0
    can_be_won = False

    lives: Lives = 3
    """Lives at the start, counting the one in play."""
    levels: int = Field(16, ge=1, le=MAX_LEVELS)
    """The game ends after this level."""
    level_limit: int = Field(3000, ge=1, le=MAX_TICKS // MAX_LEVELS)
    """Ticks after which a level ends although pills remain."""
    tick_limit: TickLimit | None = None
    """Ticks after which the whole game ends. By default there is no such limit."""
    timeout_award: float = Field(1.0, ge=0, le=1)
    """Share of the remaining pills' points that is paid at the level limit, rounded down."""
    extra_life_score: int = Field(10_000, ge=1, le=10**9)
    """Score at which the one extra life is given."""
    edible_time: Timer = 200
    """Ticks for which a power pill makes ghosts edible on level 1."""
    edible_rest: int = Field(2, ge=0, le=100)
    """An edible ghost rests on one tick in this many: 2 is half speed, 0 full speed."""
    lair_time: Timer = 40
    """Ticks that the first ghost, and any eaten ghost, waits in the lair on level 1."""
    lair_interval: int = Field(20, ge=0, le=1000)
    """Ticks that each further ghost waits longer on level 1."""
    level_factor: float = Field(0.9, gt=0, le=1)
    """Each level multiplies the edible and lair times by this."""
    reversal_chance: float = Field(0.0015, ge=0, le=1)
    """Chance a tick that all ghosts turn round."""

    def graph(self, maze: Maze) -> Graph:
        return fine_graph(maze)

    def write(self, world: Record, graphs: Sequence[Graph]) -> None:
        world["game"] = MSPACMAN
        world["node_length"] = 1
        world["lives"] = self.lives
        world["tick_limit"] = self.tick_limit or MAX_TICKS
        rules = world["mspacman"]
        for name in (
            "levels",
            "level_limit",
            "extra_life_score",
            "timeout_award",
            "reversal_chance",
        ):
            rules[name] = getattr(self, name)
        rules["rest_interval"] = self.edible_rest

        # The original holds the factor in single precision, hence 179 ticks on level 2, not 180.
        factor = float(np.float32(self.level_factor))
        scales = np.cumprod([1.0] + [factor] * (MAX_LEVELS - 1))
        lair_times = self.lair_time + self.lair_interval * np.arange(MAX_GHOSTS)
        rules["edible_times"][1:] = self.edible_time * scales
        rules["lair_times"][1:] = np.maximum(np.outer(scales, lair_times), 1)
        _write_zones(world)


def _write_zones(world: Record) -> None:
    nodes = slice(world["mazes"]["lair"].max() + 1)
    column, row = (world[axis][nodes] // ZONE_SIZE % ZONES_ACROSS for axis in "xy")
    links = world["links"][nodes]
    near = (links != WALL).any(axis=1) << (row * ZONES_ACROSS + column).astype(np.uint64)
    world["zone"][nodes] = near
    for _ in range(CONTACT_DISTANCE):
        near = near | np.bitwise_or.reduce(near[links] * (links != WALL), axis=1)
    world["zones_near"][nodes] = near
