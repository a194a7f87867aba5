"""What there is to see at one moment, in tiles and words. Pictures and text are both made of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from paclab.games.board import SIZE
from paclab.games.game import Game, states_of
from paclab.games.position import Tile
from paclab.games.records import SPEEDRUN, WALL
from paclab.games.setup import Setup
from paclab.mazes.directions import DX, DY, LEFT, NONE, UP
from paclab.mazes.maze import TILE, Maze, Point

LONGEST_STRIDE = 2.0
"""Tiles. Whoever gets further in one tick took a tunnel or was put back, and does not glide."""
JUNCTION_LEAN = 0.15
"""How far a ghost is drawn past a junction before it has chosen its way."""
FLASHING_SECONDS, FLASHES_A_SECOND = 2.0, 2.5
SEAT_GAP, SEATS_A_ROW = 1.4, 4
LEAVING_TICKS = 12

GHOST_FIELDS = ["node", "heading", "step", "must_choose", "edible", "away"]


class Look(Enum):
    USUAL = auto()
    BLUE = auto()
    FLASHING = auto()
    EYES = auto()


class Figure(NamedTuple):
    x: float
    y: float
    heading: int
    look: Look = Look.USUAL


class Popup(NamedTuple):
    position: Tile
    points: int
    age: float
    """From 0 when it appears to 1 when it goes."""


class Insight(NamedTuple):
    """What the overlay shows."""

    values: dict[int, float]
    choice: int | None
    explanation: str | None
    targets: list[Tile | None]


@dataclass
class Scene:
    game: Game
    """Gives the pills and the figures of the scoreboard."""
    seconds: float
    pacman: Figure
    ghosts: list[Figure]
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
        game = self.game
        if not game.setup.rules.can_be_won:
            return {"SCORE": f"{game.score:,}", "LEVEL": str(game.level), "TICK": f"{game.tick:,}"}
        seconds = game.tick / game.setup.rules.ticks_per_second
        return {"SCORE": f"{game.score:,}", "TIME": f"{seconds:.1f} s", "ROUND": f"{game.tick:,}"}


class Stage:
    """Turns the states of one setup into scenes."""

    def __init__(self, setup: Setup) -> None:
        world = setup.worlds[0]
        self.mazes = setup.mazes
        self.is_speedrun = bool(world["game"] == SPEEDRUN)
        nodes = int(world["mazes"]["lair"].max()) + 1
        columns, rows = ((world[axis][:nodes] / TILE).tolist() for axis in "xy")
        self.places: list[Tile] = list(zip(columns, rows, strict=True))
        """Where each node lies."""
        self._world = world
        self._links = world["links"][:nodes].tolist()
        self._junctions = (SIZE[world["exits"][:nodes]] > 2).tolist()
        self._ghost_count = int(world["ghost_count"])
        self._ticks_per_second = setup.rules.ticks_per_second

    def pill_sites(self, maze: int) -> tuple[list[Tile], int]:
        """Where each bit of `Scene.pills` lies, and the bits that stand for power pills."""
        record = self._world["mazes"][maze]
        first = int(record["first_node"])
        power_pills = record["power_pills"][: record["power_pill_count"]].tolist()
        places = self.places[first : first + record["tile_count"]]
        return places, sum(1 << node - first for node in power_pills)

    def scene(self, game: Game, following: Game | None = None, share: float = 0.0) -> Scene:
        """A game as it stands, or a share of the way to the following tick."""
        figures = self._figures(game)
        if following is not None and share:
            figures = [
                _between(*pair, share)
                for pair in zip(figures, self._figures(following), strict=True)
            ]
        return Scene(game, (game.tick + share) / self._ticks_per_second, figures[0], figures[1:])

    def _figures(self, game: Game) -> list[Figure]:
        state = states_of(game)[0]
        node, heading, step = state["pacman"].item()
        figures = [Figure(*self._place(node, heading, step), heading)]
        ghosts = state["ghosts"][: self._ghost_count][GHOST_FIELDS].tolist()
        for number, (node, heading, step, must_choose, edible, away) in enumerate(ghosts):
            if away:
                figures.append(self._waiting(int(state["maze"]), number, away))
                continue
            if must_choose and self._junctions[node]:
                step = min(step, JUNCTION_LEAN)
            figures.append(Figure(*self._place(node, heading, step), heading, self._look(edible)))
        return figures

    def _place(self, node: int, heading: int, step: float) -> Tile:
        """Where an actor stands that has made `step` of its way to the next node."""
        x, y = self.places[node]
        if not step or (following := self._links[node][heading]) == WALL:
            return x, y
        length = math.dist((x, y), self.places[following])
        way = step * (1 if length > LONGEST_STRIDE else length)
        return x + way * DX[heading], y + way * DY[heading]

    def _look(self, edible: int) -> Look:
        if not edible:
            return Look.USUAL
        seconds = edible / self._ticks_per_second
        flashes = seconds < FLASHING_SECONDS and seconds * FLASHES_A_SECOND % 1 > 0.5
        return Look.FLASHING if flashes else Look.BLUE

    def _waiting(self, maze_number: int, number: int, away: int) -> Figure:
        """A ghost that is dead or in the lair. Where it could be taken for a threat, only eyes."""
        maze = self.mazes[maze_number]
        exit_x, exit_y = self.places[self._world["mazes"][maze_number]["ghost_starts"][number]]
        look = Look.EYES if self.is_speedrun else Look.USUAL
        if maze.lair is None:
            start = (
                maze.ghost_starts[number % len(maze.ghost_starts)] if maze.ghost_starts else None
            )
            if start is not None and start in maze.house:
                return Figure(*in_tiles(start), UP, look)
            return Figure(exit_x, exit_y, LEFT, Look.EYES)
        middle, y = lair_centre(maze)
        row, seat = divmod(number, SEATS_A_ROW)
        x = middle + SEAT_GAP * (seat - (SEATS_A_ROW - 1) / 2)
        y += SEAT_GAP * (row - 0.5) * (self._ghost_count > SEATS_A_ROW)
        gone = max(1 - away / LEAVING_TICKS, 0)
        return Figure(x + (exit_x - x) * min(3 * gone, 1), y + (exit_y - y) * gone, UP, look)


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


def _between(start: Figure, end: Figure, share: float) -> Figure:
    dx, dy = end.x - start.x, end.y - start.y
    if abs(dx) + abs(dy) > LONGEST_STRIDE:
        return start
    heading = start.heading if end.heading == NONE else end.heading
    return Figure(start.x + share * dx, start.y + share * dy, heading, start.look)
