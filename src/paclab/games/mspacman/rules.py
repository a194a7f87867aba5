"""Ms. Pac-Man's rule settings."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import Field, model_validator

from paclab.errors import PaclabError
from paclab.games.records import MAX_LEVELS, MSPACMAN, WALL
from paclab.games.rules import MAX_TICKS, Lives, Rules, TickLimit, Timer, suited_clock
from paclab.games.teams.team import ScriptedTeam, Team
from paclab.jit import Record
from paclab.mazes.builtin import MAZE_NAMES, builtin_maze
from paclab.mazes.graph import Graph, fine_graph
from paclab.mazes.maze import MAX_GHOSTS, Maze

TEAMS = ("legacy", "arcade", "reckoning", "aggressive", "random", "starter")
LEGACY, ARCADE, RECKONING, AGGRESSIVE, RANDOM, STARTER = range(1, len(TEAMS) + 1)

THESIS, COMPETITION = 2011, 2012
EDITIONS: dict[int, dict[str, Any]] = {
    THESIS: {"levels": 16, "level_limit": 3000, "tick_limit": None, "timeout_award": 1.0},
    COMPETITION: {"levels": None, "level_limit": 4000, "tick_limit": 24_000, "timeout_award": 0.0},
}
"""The defaults in which they differ."""
COMPETITION_LEVEL_CYCLE = 6
LAST_LEVEL = 32_000
"""Where `levels` sets no limit, the state's 16 bits do."""

CONTACT_DISTANCE = 2
ZONE_SIZE = 12
ZONES_ACROSS = 8


class MsPacmanRules(Rules):
    module = "paclab.games.mspacman.tick"
    targets = "paclab.games.mspacman.targets:write_targets"
    teams = TEAMS
    default_mazes = ("A", "B", "C", "D")
    ticks_per_second = 25.0
    can_be_won = False
    random_bot_every_tick = True

    edition: int = Field(THESIS, ge=THESIS, le=COMPETITION)
    """2011 is the thesis's simulator. 2012 is that year's competition, with levels of 4,000 ticks,
    24,000 ticks in all, no last level and no time-out award."""
    lives: Lives = 3
    """Lives at the start, counting the one in play."""
    levels: int | None = Field(16, ge=1, le=MAX_LEVELS)
    """The game ends after this level."""
    level_limit: int = Field(3000, ge=1, le=MAX_TICKS // MAX_LEVELS)
    """Ticks after which a level ends although pills remain. By default more on a large maze."""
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

    @model_validator(mode="before")
    @classmethod
    def _edition_defaults(cls, values: Mapping[str, Any]) -> Mapping[str, Any]:
        edition = str(values.get("edition")).strip().removesuffix(".0")
        given = {key: value for key, value in values.items() if value is not None}
        return EDITIONS[COMPETITION] | given if edition == str(COMPETITION) else given

    def as_dict(self) -> dict[str, Any]:
        values = super().as_dict()
        if self.edition == THESIS:
            del values["edition"]  # so stored sweep trials, which never name it, are found again
        return values

    def suited(self, mazes: Sequence[Maze]) -> dict[str, Any]:
        usual, tour = EDITIONS[self.edition], max(maze.tour_length for maze in mazes)
        return usual | {"level_limit": suited_clock(usual["level_limit"], tour)}

    def reset_by(self, changes: Mapping[str, Any]) -> Collection[str]:
        is_another = str(changes.get("edition", self.edition)) != str(self.edition)
        return EDITIONS[self.edition].keys() if is_another else ()

    def check_team(self, team: Team) -> None:
        if team == ScriptedTeam("arcade") and self.edition == COMPETITION:
            raise PaclabError("the 2012 edition has no `arcade` team: choose another with --ghosts")

    def maze(self, name: str) -> Maze:
        if self.edition == COMPETITION and name in MAZE_NAMES:
            return builtin_maze(name, revised=True)
        return super().maze(name)

    def graph(self, maze: Maze) -> Graph:
        return fine_graph(maze)

    def write(self, world: Record, graphs: Sequence[Graph]) -> None:
        world["game"] = MSPACMAN
        world["node_length"] = 1
        world["lives"] = self.lives
        world["tick_limit"] = self.tick_limit or MAX_TICKS
        rules = world["mspacman"]
        for name in ("extra_life_score", "timeout_award", "reversal_chance"):
            rules[name] = getattr(self, name)
        rules["is_2012"] = self.edition == COMPETITION
        if rules["is_2012"]:
            world["level_cycle"] = COMPETITION_LEVEL_CYCLE
        rules["rest_interval"] = self.edible_rest

        # The original holds the factor in single precision, hence 179 ticks on level 2, not 180.
        factor = float(np.float32(self.level_factor))
        scales = np.cumprod([1.0] + [factor] * (world["level_cycle"] - 1))
        scales = np.resize(scales, MAX_LEVELS)
        lair_times = self.lair_time + self.lair_interval * np.arange(MAX_GHOSTS)
        world["power_times"][1:] = self.edible_time * scales
        rules["lair_times"][1:] = np.maximum(np.outer(scales, lair_times), 1)
        _write_zones(world)

        world["pace"] = world["ghost_pace"] = 1
        world["edible_pace"] = 1 - 1 / self.edible_rest if self.edible_rest else 1
        world["contact_distance"] = CONTACT_DISTANCE
        world["score_scale"], world["most_lives"] = self.extra_life_score, self.lives + 1
        world["levels"], world["level_limit"] = self.levels or LAST_LEVEL, self.level_limit
        world["longest_away"] = rules["lair_times"][:, : world["ghost_count"]].max(initial=0)


def _write_zones(world: Record) -> None:
    nodes = slice(world["mazes"]["lair"].max() + 1)
    column, row = (world[axis][nodes] // ZONE_SIZE % ZONES_ACROSS for axis in "xy")
    links = world["links"][nodes]
    near = (links != WALL).any(axis=1) << (row * ZONES_ACROSS + column).astype(np.uint64)
    world["zone"][nodes] = near
    for _ in range(CONTACT_DISTANCE):
        near = near | np.bitwise_or.reduce(near[links] * (links != WALL), axis=1)
    world["zones_near"][nodes] = near
