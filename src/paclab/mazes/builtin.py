"""The built-in mazes, made from the corridor figures in `builtin.toml`."""

import functools
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from itertools import pairwise
from typing import Any

from paclab.mazes.directions import DIRECTIONS, DOWN, DX, DY, LEFT, OPPOSITE, RIGHT
from paclab.mazes.maze import TILE, Maze, Point

FIGURES: dict[str, Any] = tomllib.loads((files(__package__) / "builtin.toml").read_text("utf-8"))
MAZE_NAMES = tuple(FIGURES)


@functools.cache
def builtin_maze(name: str, revised: bool = False) -> Maze:
    """`revised`: with the corridors that the competition of 2012 added."""
    figures = FIGURES[name]
    if revised:
        figures = figures | {"rows": f"{figures['rows']};{figures.get('revised_rows', '')}"}
    columns, rows = figures["size"]
    links = _corridor_links(figures)
    for row in figures.get("tunnel_rows", ()):
        _link(links, _point(0, row), LEFT, _point(columns - 1, row))

    power_pills = tuple(_point(*tile) for tile in figures["power_pills"])
    bare = _points(figures["bare_rows"], RIGHT) | _points(figures["bare_columns"], DOWN)
    pills = frozenset(filter(_is_whole, links)) - bare - set(power_pills)

    house = frozenset(filter(_is_whole, _points(figures.get("house_rows", ""), RIGHT)))
    for x, y in sorted(house):
        for direction in range(DIRECTIONS):
            neighbour = x + DX[direction] * TILE, y + DY[direction] * TILE
            if neighbour in house or neighbour in links:
                _link(links, (x, y), direction, neighbour)

    return Maze(
        name=name,
        columns=columns,
        rows=rows,
        links=dict(links),
        pills=pills,
        power_pills=power_pills,
        start=_point(*figures["start"]),
        ghost_starts=tuple(_point(*tile) for tile in figures["ghost_starts"]),
        house=house,
        lair=_point(*figures["lair"]) if "lair" in figures else None,
        homes=tuple((x, y) for x, y in figures["homes"]) if "homes" in figures else None,
    )


def _corridor_links(figures: dict[str, Any]) -> dict[Point, dict[int, Point]]:
    corridors = [
        (direction, corridor)
        for direction, key in ((RIGHT, "rows"), (DOWN, "columns"))
        for corridor in _corridors(figures[key], direction)
    ]
    ends = {corridor[end] for _, corridor in corridors for end in (0, -1)}
    links: dict[Point, dict[int, Point]] = defaultdict(dict)
    for direction, corridor in corridors:
        along = 0 if direction == RIGHT else 1
        tiles = [point for point in corridor if point[along] % TILE == 0 or point in ends]
        for tile, following in pairwise(tiles):
            _link(links, tile, direction, following)
    return links


def _corridors(figures: str, direction: int) -> Iterator[list[Point]]:
    """The points of each range in a text such as "1: 1-6, 9-18; 4: 1-26"."""
    for entry in filter(None, figures.split(";")):
        line, ranges = entry.split(":")
        for span in ranges.split(","):
            first, _, last = span.partition("-")
            along = range(_units(first), _units(last or first) + 1)
            yield [(at, _units(line)) if direction == RIGHT else (_units(line), at) for at in along]


def _points(figures: str, direction: int) -> set[Point]:
    return {point for corridor in _corridors(figures, direction) for point in corridor}


def _link(links: dict[Point, dict[int, Point]], tile: Point, direction: int, other: Point) -> None:
    links[tile][direction] = other
    links[other][OPPOSITE[direction]] = tile


def _units(tiles: float | str) -> int:
    return round(float(tiles) * TILE)


def _point(column: float, row: float) -> Point:
    return _units(column), _units(row)


def _is_whole(point: Point) -> bool:
    return point[0] % TILE == 0 and point[1] % TILE == 0
