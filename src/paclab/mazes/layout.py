"""Mazes drawn as text: Berkeley's `.lay`, pacai's `.board`, and the speedrun paper's layouts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Set

from paclab.errors import PaclabError
from paclab.mazes.directions import DIRECTIONS, DX, DY
from paclab.mazes.drawing import FLOOR, WALL, Cell, Drawing, read_drawing
from paclab.mazes.maze import MAX_GHOSTS, MAX_TILES, TILE, Maze, Point, nearest_first

PILL, POWER_PILL, HOUSE = ".", "O", "X"
PACMAN = "P0"
PLAYERS = "123456789"
"""Ghosts; but Berkeley's capture mazes have no P, and there the first is Pac-Man."""
GHOSTS = "BKICG" + PLAYERS
"""In the order in which they are numbered: Blinky, Pinky, Inky and Clyde come first."""

_SYMBOLS = frozenset(WALL + FLOOR + PILL + POWER_PILL + HOUSE + PACMAN + GHOSTS)
_EITHER_CASE = _SYMBOLS | {symbol.lower() for symbol in _SYMBOLS}
_LEGEND = "% wall, . pill, o power pill, space floor, P Pac-Man, G ghost, X ghost house"
_SHORTEST_TUNNEL = 3  # in a narrower maze, opposite edges are neighbours already

Symbols = dict[Cell, str]
"""Every cell but the walls, in reading order."""
CellLinks = dict[Cell, dict[int, Cell]]


def read_layout(text: str) -> Maze:
    drawing = read_drawing(text)
    symbols = dict(_open_cells(drawing))
    start = _start(drawing, symbols)
    links = {cell: dict(_neighbours(drawing, symbols, cell)) for cell in symbols}
    kept = set(nearest_first(links, start))
    corridors = set(nearest_first(_avoiding(links, _drawn_house(symbols, links)), start))
    # A ghost that is walled in can never meet Pac-Man. Berkeley's search mazes have such ghosts.
    ghosts = [cell for cell in _find(symbols, GHOSTS) if cell in kept]
    _check_pills(drawing, symbols, corridors)
    _check_doors(drawing, symbols, links, kept)
    _check_limits(drawing, ghosts, len(kept))
    return Maze(
        name=f"drawn {drawing.columns}x{len(drawing.rows)}",
        columns=drawing.columns,
        rows=len(drawing.rows),
        links={
            _point(cell): {direction: _point(end) for direction, end in links[cell].items()}
            for cell in symbols
            if cell in kept
        },
        pills=frozenset(_points(_find(symbols, PILL))),
        power_pills=_points(_find(symbols, POWER_PILL)),
        start=_point(start),
        ghost_starts=_points(_in_ghost_order(symbols, ghosts)),
        house=frozenset(_points(kept - corridors)),
    )


def _open_cells(drawing: Drawing) -> Iterator[tuple[Cell, str]]:
    columns = drawing.columns
    for y, row in enumerate(drawing.rows):
        # A short row that is open on the left is a tunnel that has lost its trailing spaces.
        for x, symbol in enumerate(row.ljust(columns, WALL if row[0] == WALL else FLOOR)):
            if symbol not in _EITHER_CASE:
                raise PaclabError(
                    f"{drawing.place((x, y))}: unknown symbol {symbol!r} (use {_LEGEND})"
                )
            if symbol != WALL:
                yield (x, y), symbol.upper()


def _find(symbols: Symbols, wanted: str) -> list[Cell]:
    return [cell for cell, symbol in symbols.items() if symbol in wanted]


def _start(drawing: Drawing, symbols: Symbols) -> Cell:
    starts = _find(symbols, PACMAN)
    if not starts and (players := _find(symbols, PLAYERS)):
        first = min(players, key=symbols.__getitem__)
        symbols[first] = PACMAN[0]
        return first
    if not starts:
        raise PaclabError("the maze has no Pac-Man: mark his start with P")
    if len(starts) > 1:
        raise PaclabError(
            f"{drawing.place(starts[1])}: a second Pac-Man (the first is at "
            f"{drawing.place(starts[0])}); keep one"
        )
    return starts[0]


def _neighbours(drawing: Drawing, symbols: Symbols, cell: Cell) -> Iterator[tuple[int, Cell]]:
    """Where opposite edges are both open, a tunnel joins them."""

    def wrapped(at: int, size: int) -> int:
        return at % size if size >= _SHORTEST_TUNNEL else at

    for direction in range(DIRECTIONS):
        x = wrapped(cell[0] + DX[direction], drawing.columns)
        y = wrapped(cell[1] + DY[direction], len(drawing.rows))
        if (x, y) in symbols:
            yield direction, (x, y)


def _avoiding(links: CellLinks, cells: Set[Cell]) -> CellLinks:
    return {
        cell: {direction: end for direction, end in ends.items() if end not in cells}
        for cell, ends in links.items()
    }


def _drawn_house(symbols: Symbols, links: CellLinks) -> set[Cell]:
    """The cells marked X, and the ghosts' starts among them."""
    house = set(_find(symbols, HOUSE))
    frontier = list(house)
    while frontier:
        for cell in links[frontier.pop()].values():
            if cell not in house and symbols[cell] in GHOSTS and not _is_passage(symbols, cell):
                house.add(cell)
                frontier.append(cell)
    return house


def _is_passage(symbols: Symbols, ghost: Cell) -> bool:
    """Whether floor lies on two sides of a ghost, as in the corridor before the house's door."""
    sides = 0
    for direction in range(DIRECTIONS):
        x, y = ghost
        for _ in range(MAX_GHOSTS):
            x, y = x + DX[direction], y + DY[direction]
            if (symbol := symbols.get((x, y), WALL)) not in GHOSTS:
                sides += symbol not in (WALL, HOUSE)
                break
    return sides > 1


def _in_ghost_order(symbols: Symbols, ghosts: list[Cell]) -> list[Cell]:
    """Personalities go round by number, so a second Blinky comes after the first Clyde."""
    seen: Counter[str] = Counter()
    ranks = {}
    for cell in ghosts:
        seen[symbols[cell]] += 1
        ranks[cell] = seen[symbols[cell]], GHOSTS.index(symbols[cell])
    return sorted(ghosts, key=ranks.__getitem__)


def _check_pills(drawing: Drawing, symbols: Symbols, corridors: Set[Cell]) -> None:
    pills = _find(symbols, PILL + POWER_PILL)
    if not pills:
        raise PaclabError("the maze has no pills, so it is over before it starts: draw one as .")
    for cell in pills:
        if cell not in corridors:
            raise PaclabError(
                f"{drawing.place(cell)}: this pill is unreachable; open a way to it or remove it"
            )


def _check_doors(drawing: Drawing, symbols: Symbols, links: CellLinks, kept: Set[Cell]) -> None:
    for cell in _find(symbols, GHOSTS):
        if cell not in kept and any(symbols[end] == HOUSE for end in links[cell].values()):
            raise PaclabError(
                f"{drawing.place(cell)}: this ghost's house has no door; put an X in its wall"
            )


def _check_limits(drawing: Drawing, ghosts: list[Cell], tiles: int) -> None:
    if tiles > MAX_TILES:
        raise PaclabError(
            f"the maze is too large: it has {tiles:,} open tiles, and the limit is {MAX_TILES:,}"
        )
    if len(ghosts) > MAX_GHOSTS:
        raise PaclabError(
            f"{drawing.place(ghosts[MAX_GHOSTS])}: too many ghosts; the limit is {MAX_GHOSTS}"
        )


def _point(cell: Cell) -> Point:
    return cell[0] * TILE, cell[1] * TILE


def _points(cells: Iterable[Cell]) -> tuple[Point, ...]:
    return tuple(map(_point, cells))
