"""A maze as a graph of tiles, the same for every game."""

import functools
import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

from paclab.mazes.directions import DX, DY

TILE = 4
"""Units a tile. Some corridors lie off the tile grid, so all coordinates are in quarter tiles."""

MAX_TILES = 1024
MAX_GHOSTS = 8

Point = tuple[int, int]
"""(x, y) in quarter tiles from the top left."""

Links = Mapping[Point, Mapping[int, Point]]


@dataclass(frozen=True, eq=False)
class Maze:
    """Tiles, the links between them, and what lies or starts on them.

    A *tile* here is any place where a player decides: a whole tile, a junction or a corner. Links
    are two-way; a link that leaves by one edge of the maze and comes in at the other is a tunnel.
    """

    name: str
    columns: int
    rows: int
    links: Links
    """Each tile's neighbours by direction, those of the house included."""
    pills: frozenset[Point]
    power_pills: tuple[Point, ...]
    start: Point
    """On a tile, or on a corridor between two."""
    ghost_starts: tuple[Point, ...]
    house: frozenset[Point] = frozenset()
    """Tiles that ghosts can leave and nobody can enter."""
    lair: Point | None = None
    """Where Ms. Pac-Man's ghosts wait, off the graph. By default the first ghost's start."""
    homes: tuple[Point, ...] | None = None
    """The `arcade` team's scatter targets. By default the four corners."""

    @functools.cached_property
    def tour_length(self) -> int:
        """Tiles that it takes to eat everything, always going for the nearest pill."""
        corridors = self.links.keys() - self.house
        here = min(corridors, key=lambda tile: (math.dist(tile, self.start), tile))
        left, length = {*self.pills, *self.power_pills} - {here}, 0
        while left:
            ring, seen = {here}, {here}
            while not ring & left:
                ends = {end for tile in ring for end in self.links[tile].values()}
                ring = ends - seen - self.house
                seen |= ring
                length += 1
            here = min(ring & left)
            left.remove(here)
        return length


def link_length(origin: Point, direction: int, end: Point) -> int:
    """Quarter tiles from one tile to its neighbour. A tunnel is a single step."""
    along = (end[0] - origin[0]) * DX[direction] + (end[1] - origin[1]) * DY[direction]
    return max(along, 1)


def reading_order(point: Point) -> Point:
    return point[1], point[0]


def nearest_first(links: Links, origin: Point) -> list[Point]:
    """Every point that can be reached from `origin`, by the number of links on the way."""
    reached = {origin: None}
    frontier = deque([origin])
    while frontier:
        for neighbour in links[frontier.popleft()].values():
            if neighbour not in reached:
                reached[neighbour] = None
                frontier.append(neighbour)
    return list(reached)
