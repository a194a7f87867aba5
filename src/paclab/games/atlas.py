"""A world's nodes as the positions that users see, with tables that are quick from Python."""

import math
from functools import cached_property

import numpy as np

from paclab.errors import PaclabError
from paclab.games.records import NO_TILE, UNREACHABLE, WALL
from paclab.mazes.directions import ACTIONS, Action
from paclab.mazes.maze import TILE

Tile = tuple[float, float]
"""(x, y) in tiles from the top left. Ms. Pac-Man also stands between whole tiles."""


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
        return [tuple(action for action in ACTIONS if ends[action] != WALL) for ends in self.links]

    @cached_property
    def links(self) -> list[list[int]]:
        return self._by_node("links")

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

    def next_tile(self, node: int, action: Action) -> int:
        """The node at which a move through an exit ends."""
        node = self.links[node][action]
        while self._tile_numbers[node] == NO_TILE:
            node = self.links[node][action]
        return node

    @cached_property
    def _nodes(self) -> list[dict[tuple[float, ...], int]]:
        spans = zip(self.first_nodes, self._mazes["lair"].tolist(), strict=True)
        return [{self.positions[node]: node for node in range(*span)} for span in spans]

    @cached_property
    def _distance_rows(self) -> list[int]:
        return self._by_node("distance_row")

    @cached_property
    def _tile_numbers(self) -> list[int]:
        return self._by_node("tile")

    def _by_node(self, field: str) -> list:
        return self._world[field][: self._mazes["lair"][-1] + 1].tolist()
