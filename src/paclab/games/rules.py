"""What every game's rule settings have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, ClassVar

from pydantic import Field

from paclab.jit import Record
from paclab.mazes.graph import Graph
from paclab.mazes.maze import MAX_GHOSTS, Maze
from paclab.settings import Settings

MAX_TICKS = 100_000_000
MAX_TIMER = 10_000

Lives = Annotated[int, Field(ge=1, le=1000)]
TickLimit = Annotated[int, Field(ge=1, le=MAX_TICKS)]
Timer = Annotated[int, Field(ge=1, le=MAX_TIMER)]


class Rules(Settings):
    """A game's settings, and how they become the tables that its compiled rules read."""

    noun = "rule"

    teams: ClassVar[tuple[str, ...]]
    """The ghost teams; the first is the default."""
    default_mazes: ClassVar[tuple[str, ...]]
    ticks_per_second: ClassVar[float]
    can_be_won: ClassVar[bool]

    ghost_count: int | None = Field(None, ge=0, le=MAX_GHOSTS)
    """Number of ghosts. By default as many as the maze has (4 in the built-in ones)."""

    @abstractmethod
    def graph(self, maze: Maze) -> Graph:
        """The nodes on which this game is played."""

    @abstractmethod
    def write(self, world: Record, graphs: Sequence[Graph]) -> None:
        """Fill in this game's part of a world whose mazes are already there."""
