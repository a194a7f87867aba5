"""The nodes that actors stand on: a maze as a game sees it."""

from collections import defaultdict
from dataclasses import dataclass

from paclab.mazes.directions import DX, DY, OPPOSITE
from paclab.mazes.maze import Links, Maze, Point, link_length, nearest_first, reading_order


@dataclass(frozen=True, eq=False)
class Graph:
    maze: Maze
    nodes: list[Point]
    """Corridor tiles in reading order, then any house tiles, then any nodes between tiles."""
    tile_count: int
    corridor_count: int
    links: Links
    start: Point
    ghost_starts: tuple[Point, ...]


def tile_graph(maze: Maze) -> Graph:
    """One node a tile. The house can be left but not entered."""
    corridors = _corridor_tiles(maze)
    nodes = corridors + sorted(maze.house, key=reading_order)
    links = {
        tile: {
            direction: end
            for direction, end in maze.links[tile].items()
            if tile in maze.house or end not in maze.house
        }
        for tile in nodes
    }

    def snapped(point: Point) -> Point:
        return min(nodes, key=lambda tile: abs(tile[0] - point[0]) + abs(tile[1] - point[1]))

    ghost_starts = tuple(map(snapped, maze.ghost_starts))
    return Graph(maze, nodes, len(nodes), len(corridors), links, snapped(maze.start), ghost_starts)


def fine_graph(maze: Maze) -> Graph:
    """One node a quarter tile. There is no house: its ghosts start on the nearest corridor."""
    tiles = _corridor_tiles(maze)
    links: dict[Point, dict[int, Point]] = defaultdict(dict, {tile: {} for tile in tiles})
    for tile in tiles:
        for direction, end in maze.links[tile].items():
            if end in maze.house:
                continue
            node = tile
            for _ in range(link_length(tile, direction, end) - 1):
                following = node[0] + DX[direction], node[1] + DY[direction]
                links[node][direction] = following
                links[following][OPPOSITE[direction]] = node
                node = following
            links[node][direction] = end

    def outside(point: Point) -> Point:
        if point not in maze.house:
            return point
        return next(tile for tile in nearest_first(maze.links, point) if tile not in maze.house)

    ghost_starts = tuple(map(outside, maze.ghost_starts))
    return Graph(maze, list(links), len(tiles), len(tiles), dict(links), maze.start, ghost_starts)


def _corridor_tiles(maze: Maze) -> list[Point]:
    return sorted(maze.links.keys() - maze.house, key=reading_order)
