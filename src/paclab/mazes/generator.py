"""Random mazes that look designed.

A grid of cells is tiled with small pieces, mirrored left to right. The pieces become walls and the
borders between them corridors, so every corridor lies on a loop. Files name a maze by its seed
alone: what a seed gives must never change.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TypeVar

from paclab.errors import pick
from paclab.mazes.drawing import FLOOR, WALL, Cell
from paclab.mazes.layout import HOUSE, PILL
from paclab.settings import whole_number

MAX_SEED = 2**63 - 1
PACMAN, GHOST, POWER_PILL = "P", "G", "o"

OUTSIDE, HOUSE_PIECE = -1, 0
HOUSE_COLUMNS, HOUSE_ROWS = 3, 2
PIECE_SIZES = (2, 3, 3, 4, 4)
LARGEST_PIECE = 5
BAY_CHANCE = 0.6
SMALL_MAZE_TILES = 170
"""A maze with fewer has two ghosts and two power pills, not four."""

Choice = TypeVar("Choice")


@dataclass(frozen=True)
class Style:
    pitch: int
    """Tiles from one corridor to the next."""
    columns: tuple[int, ...]
    """In cells, and odd."""
    rows: tuple[int, ...]
    tunnels: tuple[int, ...]
    rooms: tuple[int, ...] = (0,)
    dead_ends: tuple[int, ...] = (0,)
    pill_shares: tuple[float, ...] = (1,)


STYLES = {
    "arcade": Style(3, (7, 9, 9), (8, 9, 9, 10), tunnels=(1, 1, 2)),
    "narrow": Style(2, (7, 9, 11, 13), (4, 5, 6, 8, 11), tunnels=(0, 0, 1)),
    "rooms": Style(2, (7, 9, 11), (5, 6, 8), (0, 1), rooms=(2, 3, 5), pill_shares=(1, 1, 0.3)),
    "dead-ends": Style(
        2, (7, 9, 11, 13), (4, 6, 8, 10), (0, 0, 1), dead_ends=(2, 4, 8), pill_shares=(1, 1, 0.3)
    ),
}
USUAL_STYLES = ("arcade", "arcade", "arcade", "narrow", "rooms", "dead-ends")


class _Draws:
    """Built on `random()`, the one method whose results Python promises to keep."""

    def __init__(self, seed: int) -> None:
        self.uniform = random.Random(seed).random

    def one_of(self, choices: Sequence[Choice]) -> Choice:
        return choices[int(self.uniform() * len(choices))]

    def shuffled(self, choices: Sequence[Choice]) -> list[Choice]:
        return sorted(choices, key=lambda _: self.uniform())


def random_maze(seed: int = 0, style: str | None = None) -> str:
    """A drawing for `maze=`, the same on every machine. `maze="random:7"` is `random_maze(7)`.

    `style` is `arcade`, `narrow`, `rooms` or `dead-ends`; by default the seed chooses it.
    """
    draws = _Draws(whole_number("a maze's seed", seed, 0, MAX_SEED))
    drawn_style = draws.one_of(USUAL_STYLES)
    chosen = STYLES[drawn_style if style is None else pick("maze style", style, STYLES)]
    while not (plan := _Plan(chosen, draws)).is_sound():
        pass
    plan.furnish()
    return str(plan)


class _Plan:
    """One attempt at a maze."""

    def __init__(self, style: Style, draws: _Draws) -> None:
        self.style, self.draws, self.pitch = style, draws, style.pitch
        self.columns, self.rows = draws.one_of(style.columns), draws.one_of(style.rows)
        self.width, self.height = (cells * self.pitch + 3 for cells in (self.columns, self.rows))
        self.house = (self.columns - HOUSE_COLUMNS) // 2, (self.rows - HOUSE_ROWS) // 2
        self.pieces: dict[Cell, int] = {}
        self._tile_with_pieces()
        self.tiles = dict.fromkeys(self._corridors(), PILL)

    def is_sound(self) -> bool:
        return _is_connected(set(self.tiles))

    def furnish(self) -> None:
        style, one_of = self.style, self.draws.one_of
        self._open_rooms(one_of(style.rooms))
        self._open_tunnels(one_of(style.tunnels))
        self._cut_corridors(one_of(style.dead_ends))
        share = one_of(style.pill_shares)
        for tile in sorted(self.tiles):
            if self._is_left(tile) and self.draws.uniform() > share:
                self._put(tile, FLOOR)
        is_small = len(self.tiles) < SMALL_MAZE_TILES
        self._build_house(ghosts=2 if is_small else 4)
        for corner in [(1, self.height - 3)] if is_small else [(1, 2), (1, self.height - 3)]:
            self._put(self._nearest(corner), POWER_PILL)
        self.tiles[self._nearest(((self.width - 1) // 2, self.height * 3 // 4))] = PACMAN

    def __str__(self) -> str:
        rows = (
            "".join(self.tiles.get((x, y), WALL) for x in range(self.width))
            for y in range(self.height)
        )
        return "\n".join(rows) + "\n"

    def _tile_with_pieces(self) -> None:
        """Only the left half is kept, with the middle column."""
        draws, pieces, (left, top) = self.draws, self.pieces, self.house
        cells = list(product(range(self.columns // 2 + 1), range(self.rows)))
        pieces |= {(x, y): HOUSE_PIECE for x, y in cells if x >= left and 0 <= y - top < HOUSE_ROWS}
        if self.rows > 2 * HOUSE_ROWS + 2 and draws.uniform() < BAY_CHANCE:
            bay = draws.one_of(range(2, self.rows - 3))
            pieces |= {(0, bay + n): OUTSIDE for n in range(draws.one_of((1, 2)))}
        for number, first in enumerate(draws.shuffled(cells), HOUSE_PIECE + 1):
            if first in pieces:
                continue
            piece, size = [first], draws.one_of(PIECE_SIZES)
            while self._area(piece) < size:
                taken = pieces.keys() | piece
                free = [at for cell in piece for at in _around(cell) if at in cells]
                free = [at for at in free if at not in taken and self._is_slender([*piece, at])]
                if not free:
                    break
                piece.append(draws.one_of(free))
            pieces |= dict.fromkeys(piece, self._host(first, number) if len(piece) == 1 else number)

    def _area(self, piece: list[Cell]) -> int:
        """A piece that reaches the middle joins its mirror image."""
        middle = sum(x == self.columns // 2 for x, _ in piece)
        return 2 * len(piece) - middle if middle else len(piece)

    def _is_slender(self, piece: list[Cell]) -> bool:
        """Four cells in a square make a clumsy wall, but a good room."""
        squares = ({(x + 1, y), (x, y + 1), (x + 1, y + 1)} for x, y in piece)
        return any(self.style.rooms) or not any(square <= set(piece) for square in squares)

    def _host(self, lone: Cell, otherwise: int) -> int:
        """A neighbouring piece that has room for one more cell."""
        for cell in self.draws.shuffled(_around(lone)):
            number = self.pieces.get(cell, OUTSIDE)
            piece = [at for at, owner in self.pieces.items() if owner == number]
            fits = self._area([*piece, lone]) <= LARGEST_PIECE and self._is_slender([*piece, lone])
            if number > HOUSE_PIECE and fits:
                return number
        return otherwise

    def _pieces_at(self, tile: Cell) -> set[int]:
        """Of the one, two or four cells that a tile touches."""
        columns, rows = ({(at - 1) // self.pitch, (at - 2) // self.pitch} for at in tile)
        cells = ((min(x, self.columns - 1 - x), y) for x, y in product(columns, rows))
        return {self.pieces.get(cell, OUTSIDE) for cell in cells}

    def _inner_tiles(self) -> Iterator[Cell]:
        return product(range(1, self.width - 1), range(1, self.height - 1))

    def _corridors(self) -> list[Cell]:
        return [tile for tile in self._inner_tiles() if len(self._pieces_at(tile)) > 1]

    def _open_rooms(self, count: int) -> None:
        numbers = sorted(set(self.pieces.values()) - {OUTSIDE, HOUSE_PIECE})
        rooms = set(self.draws.shuffled(numbers)[:count])
        self.tiles |= {tile: PILL for tile in self._inner_tiles() if self._pieces_at(tile) <= rooms}

    def _open_tunnels(self, count: int) -> None:
        """On rows whose corridor runs on into the maze."""
        rows = range(1 + self.pitch, self.height - 2, self.pitch)
        mouths = [min(tile for tile in self.tiles if tile[1] == y) for y in rows]
        opened: list[int] = []
        for x, y in self.draws.shuffled([(x, y) for x, y in mouths if (x + 1, y) in self.tiles]):
            if len(opened) < count and all(abs(y - other) > 2 * self.pitch for other in opened):
                opened.append(y)
                for column in range(x):
                    self._put((column, y), FLOOR)

    def _cut_corridors(self, count: int) -> None:
        """Wall up single tiles between crossings, where the maze stays in one part."""
        inner = [(x, y) for x, y in self._corridors() if self._is_left((x, y)) and (x + y) % 2]
        for tile in self.draws.shuffled(inner):
            pair = {tile, self._mirrored(tile)}
            if not count or HOUSE_PIECE in self._pieces_at(tile):
                continue
            if _is_connected(self.tiles.keys() - pair):
                self.tiles = {at: symbol for at, symbol in self.tiles.items() if at not in pair}
                count -= 1

    def _build_house(self, ghosts: int) -> None:
        """Its corridor is bare, and its door in the middle of its roof."""
        self.tiles |= {tile: FLOOR for tile in self.tiles if HOUSE_PIECE in self._pieces_at(tile)}
        left, top = (1 + cell * self.pitch for cell in self.house)
        right, bottom = left + HOUSE_COLUMNS * self.pitch, top + HOUSE_ROWS * self.pitch
        inside = list(product(range(left + 2, right - 1), range(top + 2, bottom - 1)))
        self.tiles |= dict.fromkeys(inside, HOUSE)
        door = (self.width - 1) // 2
        self._put((door, top + 1), HOUSE)
        row = (top + bottom) // 2
        places = sorted(inside, key=lambda at: (abs(at[1] - row), abs(2 * at[0] + 1 - self.width)))
        # A narrow house holds three, so the fourth stands before the door, as in the arcade.
        self.tiles |= dict.fromkeys([*places, (door, top)][:ghosts], GHOST)

    def _nearest(self, to: Cell) -> Cell:
        floor = (tile for tile, symbol in self.tiles.items() if symbol in (PILL, FLOOR) and tile[0])
        return min(floor, key=lambda tile: (abs(tile[0] - to[0]) + abs(tile[1] - to[1]), tile))

    def _is_left(self, tile: Cell) -> bool:
        return tile <= self._mirrored(tile)

    def _mirrored(self, tile: Cell) -> Cell:
        return self.width - 1 - tile[0], tile[1]

    def _put(self, tile: Cell, symbol: str) -> None:
        self.tiles[tile] = self.tiles[self._mirrored(tile)] = symbol


def _around(cell: Cell) -> list[Cell]:
    x, y = cell
    return [(x, y - 1), (x + 1, y), (x, y + 1), (x - 1, y)]


def _is_connected(tiles: set[Cell]) -> bool:
    frontier = [min(tiles)]
    left = tiles - set(frontier)
    while frontier:
        reached = left.intersection(_around(frontier.pop()))
        left -= reached
        frontier += reached
    return not left
