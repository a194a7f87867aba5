"""What there is to see at one moment, in tiles and words. Pictures and text are both made of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from paclab.games.game import Game, states_of
from paclab.games.position import Tile
from paclab.games.rules import Rules
from paclab.mazes.maze import TILE, Maze, Point

LONGEST_STRIDE = 2.0
"""Tiles. Whoever gets further in one tick took a tunnel or was put back, and does not glide."""


class Look(IntEnum):
    USUAL = 0
    BLUE = 1
    FLASHING = 2
    EYES = 3


class Figure(NamedTuple):
    x: float
    y: float
    heading: int
    look: Look = Look.USUAL


class Fruit(NamedTuple):
    x: float
    y: float
    points: int


class Popup(NamedTuple):
    position: Tile
    points: int
    age: float
    """From 0 when it appears to 1 when it goes."""


class Thought(NamedTuple):
    """What a bot said of its choice."""

    values: dict[int, float]
    explanation: str | None = None
    features: dict[str, dict[int, float]] = {}
    """[name][direction], for features that a user has named."""


class Insight(NamedTuple):
    """What the overlay shows."""

    thought: Thought
    choice: int | None
    targets: list[Tile | None]


@dataclass
class Scene:
    game: Game
    """Gives the pills and the figures of the scoreboard."""
    seconds: float
    pacman: Figure
    ghosts: list[Figure]
    fruit: Fruit | None = None
    dying: float = 0.0
    """How far Pac-Man has folded up, from 0 to 1."""
    popups: Sequence[Popup] = ()
    banner: str = ""
    caption: str = ""
    insight: Insight | None = None

    @property
    def maze(self) -> int:
        return states_of(self.game)["maze"].item()

    @property
    def pills(self) -> int:
        """One bit a tile, set where a pill or a power pill lies."""
        return int.from_bytes(states_of(self.game)["pills"].astype("<u8").tobytes(), "little")

    @property
    def scoreboard(self) -> dict[str, str]:
        game, rules = self.game, self.game.setup.rules
        figures = {
            "score": f"{game.score:,}",
            "level": str(game.level),
            "tick": f"{game.tick:,}",
            "seconds": f"{game.tick / rules.ticks_per_second:.1f} s",
        }
        return {heading: figures[name] for heading, name in scoreboard_of(rules).items()}


def scoreboard_of(rules: Rules) -> dict[str, str]:
    """Which figure stands under each heading."""
    if rules.can_be_won:
        return {"SCORE": "score", "TIME": "seconds", "ROUND": "tick"}
    return {"SCORE": "score", "LEVEL": "level", "TICK": "tick"}


def last_words(game: Game) -> str:
    """The banner of a game that has ended."""
    if game.won:
        return f"WON IN {game.tick / game.setup.rules.ticks_per_second:.1f} s"
    return "GAME OVER" if game.over else ""


def in_tiles(point: Point) -> Tile:
    return point[0] / TILE, point[1] / TILE


def lair_centre(maze: Maze) -> Tile:
    """The middle of the room in which Ms. Pac-Man's ghosts wait, below where they come out."""
    assert maze.lair is not None
    return in_tiles((maze.ghost_starts[0][0], maze.lair[1]))


def bits_of(bits: int) -> list[int]:
    """The positions of the bits that are set."""
    positions = []
    while bits:
        positions.append(bits.bit_length() - 1)
        bits ^= 1 << positions[-1]
    return positions
