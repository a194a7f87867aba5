"""A world's nodes as the positions that users see. `@paclab.fast` compiles the methods here."""

import math
from functools import cached_property

import numpy as np

from paclab.errors import PaclabError
from paclab.games.records import NO_TILE, UNREACHABLE, WALL
from paclab.mazes.directions import ACTIONS, DIRECTIONS, Action
from paclab.mazes.maze import MAX_TILES, TILE

Tile = tuple[float, float]
"""(x, y) in tiles from the top left. Ms. Pac-Man also stands between whole tiles."""
DIRECTION_SETS = [
    tuple(way for way in ACTIONS if bits >> way & 1) for bits in range(1 << DIRECTIONS)
]


class Atlas:
    """Each table is built on first use."""

    def __init__(self, worlds: np.ndarray) -> None:
        self.worlds = worlds
        self._world = worlds[0]
        self._mazes = self._world["mazes"][: self._world["maze_count"]]
        self._distances = self._world["distances"]
        self._node_length = int(self._world["node_length"]) / TILE
        self.ghost_count = int(self._world["ghost_count"])
        self.first_nodes: list[int] = self._mazes["first_node"].tolist()

    @cached_property
    def positions(self) -> list[Tile]:
        """By node."""
        return [(x / TILE, y / TILE) for x, y in zip(*map(self._by_node, "xy"), strict=True)]

    @cached_property
    def exits(self) -> list[tuple[Action, ...]]:
        """By node."""
        return [DIRECTION_SETS[bits] for bits in self._by_node("exits")]

    @cached_property
    def links(self) -> list[tuple[int, ...]]:
        return list(map(tuple, self._by_node("links")))

    @cached_property
    def tiles(self) -> list[tuple[Tile, ...]]:
        """By maze: its corridor tiles, in the order of the state's pill bits."""
        spans = zip(self.first_nodes, self._mazes["corridor_count"].tolist(), strict=True)
        return [tuple(self.positions[first : first + count]) for first, count in spans]

    @cached_property
    def power_sites(self) -> list[np.ndarray]:
        """By maze: whether each of `tiles` starts with a power pill."""
        spans = zip(self.first_nodes, map(len, self.tiles), strict=True)
        return [self._world["power_site"][first : first + count] > 0 for first, count in spans]

    @cached_property
    def power_pills(self) -> list[list[tuple[int, Tile]]]:
        """By maze: the bit and the position of each."""
        return [
            [(bit, tiles[bit]) for bit in np.flatnonzero(sites).tolist()]
            for tiles, sites in zip(self.tiles, self.power_sites, strict=True)
        ]

    @cached_property
    def pill_masks(self) -> list[np.ndarray]:
        """By maze: the bits of a state's `pills` that are not those of power pills."""
        bits = [np.pad(~sites, (0, MAX_TILES - len(sites))) for sites in self.power_sites]
        return list(np.packbits(bits, axis=1, bitorder="little").view(np.uint64))

    @cached_property
    def node_grids(self) -> list[tuple[int, np.ndarray]]:
        """By maze, what `node` looks up in the form for compiled code: a width, and all rows."""
        grids = []
        for nodes in self._nodes:
            columns, rows = (np.array(list(nodes)) * TILE).astype(int).T
            grid = np.full((rows.max() + 1, columns.max() + 1), WALL, np.int16)
            grid[rows, columns] = list(nodes.values())
            grid.flags.writeable = False
            grids.append((grid.shape[1], grid.ravel()))
        return grids

    def node(self, maze: int, position: Tile) -> int:
        try:
            return self._nodes[maze][tuple(position)]
        except (KeyError, TypeError):
            raise PaclabError(
                f"{position!r} is not a position in this maze: give (x, y), such as a pill or a "
                "ghost's `position`"
            ) from None

    def distance(self, origin: int, target: int) -> float:
        """In tiles, between two nodes of one maze."""
        steps = self._distances.item(self._distance_rows[target] + origin)
        return math.inf if steps == UNREACHABLE else steps * self._node_length

    @cached_property
    def next_tiles(self) -> list[tuple[int, ...]]:
        """By node and direction: the node at which a move that way ends, or WALL."""
        links, tiles = self._world["links"], self._world["tile"]
        ends = links[: len(self.positions)].copy()
        while (going := (ends != WALL) & (tiles[ends] == NO_TILE)).any():
            ends[going] = links[ends, range(DIRECTIONS)][going]
        return list(map(tuple, ends.tolist()))

    @cached_property
    def _nodes(self) -> list[dict[tuple[float, ...], int]]:
        spans = zip(self.first_nodes, self._mazes["lair"].tolist(), strict=True)
        return [{self.positions[node]: node for node in range(*span)} for span in spans]

    @cached_property
    def _distance_rows(self) -> list[int]:
        return self._by_node("distance_row")

    def _by_node(self, field: str) -> list:
        return self._world[field][: self._mazes["lair"][-1] + 1].tolist()
