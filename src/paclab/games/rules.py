"""What every game's rule settings have in common."""

import math
from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from paclab.errors import PaclabError, pick
from paclab.games.teams.team import Team
from paclab.jit import Record
from paclab.mazes.catalogue import find_maze
from paclab.mazes.directions import ACTIONS, as_direction
from paclab.mazes.graph import Graph
from paclab.mazes.maze import MAX_GHOSTS, Maze
from paclab.settings import Settings, whole_number

MAX_TICKS = 100_000_000
MAX_TIMER = 10_000
USUAL_TOUR = 340
"""Tiles. No built-in maze has a longer `tour_length`, and the games' own clocks suit those."""
CLOCK_ROUNDING = 100

Lives = Annotated[int, Field(ge=1, le=1000)]
TickLimit = Annotated[int, Field(ge=1, le=MAX_TICKS)]
Timer = Annotated[int, Field(ge=1, le=MAX_TIMER)]


def suited_clock(usual: int, tour: float) -> int:
    """A game's own clock, or as much longer as this tour is longer than the usual one."""
    if tour <= USUAL_TOUR:
        return usual
    return math.ceil(usual * tour / USUAL_TOUR / CLOCK_ROUNDING) * CLOCK_ROUNDING


class Rules(Settings):
    """A game's settings, and how they become the tables that its compiled rules read."""

    noun = "rule"

    module: ClassVar[str]
    """Holds the compiled `start`, `tick` and `list_options`, as `engine` declares them."""
    teams: ClassVar[tuple[str, ...]]
    """The scripted ghost teams; the first is the default."""
    default_mazes: ClassVar[tuple[str, ...]]
    ticks_per_second: ClassVar[float]
    can_be_won: ClassVar[bool]
    takes_other_teams: ClassVar[bool] = True
    takes_other_mazes: ClassVar[bool] = True
    has_levels: ClassVar[bool] = True
    has_ram: ClassVar[bool] = False
    """Whether the state's `ram` is the game."""
    has_ghost_modes: ClassVar[bool] = False
    """Whether each ghost has a `mode_timer` and a `target`."""
    tick_name: ClassVar[str] = "ticks"
    least_score: ClassVar[float] = 0
    actions: ClassVar[tuple[str, ...]] = tuple(map(str, ACTIONS))
    """Their names. The four directions come first."""
    action_letters: ClassVar[str] = "URDL"
    """One capital for each action, in replays."""
    targets: ClassVar[str | None] = None
    """A compiled function of (worlds, states, points) that writes each ghost's target."""
    random_bot_every_tick: ClassVar[bool] = False
    """Whether the game's usual random baseline chooses on every tick, not only on tiles."""

    ghost_count: int | None = Field(None, ge=0, le=MAX_GHOSTS)
    """Number of ghosts. By default as many as the maze has (4 in the built-in ones)."""

    @abstractmethod
    def graph(self, maze: Maze) -> Graph:
        """The nodes on which this game is played."""

    @abstractmethod
    def write(self, world: Record, graphs: Sequence[Graph]) -> Any:
        """Fill in this game's part of a world whose mazes are already there.

        Returns whatever `world["tables"]` points into, which is kept for as long as the world.
        """

    def maze(self, name: str) -> Maze:
        """One of `default_mazes`, or what `Setup.maze` holds."""
        return find_maze(name)

    def suited(self, mazes: Sequence[Maze]) -> dict[str, Any]:
        """The defaults that depend on the mazes or on other rules, such as the clock."""
        return {}

    def reset_by(self, changes: Mapping[str, Any]) -> Collection[str]:
        """The rules that go back to their defaults when these changes are made."""
        return ()

    def check_team(self, team: Team) -> None:
        """Refuse a built-in team that these rules do not have."""

    def as_action(self, action: Any) -> int:
        """The number of one of `actions`, from that number or from its name."""
        try:
            return as_direction(action)
        except PaclabError:
            if len(self.actions) == len(ACTIONS):
                raise
        if isinstance(action, str):
            return self.actions.index(pick("action", action, self.actions))
        return whole_number("an action", action, 0, len(self.actions) - 1)

    def places(self, states: np.ndarray) -> np.ndarray | None:
        """[state, the player, each ghost or the fruit, x or y] in tiles, if finer than nodes."""
        return None

    def mirror_ram(self, worlds: np.ndarray, states: np.ndarray) -> None:
        """If it `has_ram`: check a user's RAM, and make the other fields show what it holds."""
        raise NotImplementedError

    def is_possible(self, world: Record, state: Record) -> bool:
        """Whether the compiled rules can trust those fields of a state that only they read."""
        return True
