"""Where the actors of a state are drawn, and how they look."""

import math
from typing import Any

import numpy as np

from paclab.games.board import SIZE
from paclab.games.game import Game, states_of
from paclab.games.position import Tile
from paclab.games.records import WALL, record
from paclab.games.setup import Setup
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import ACTIONS, DX, DY, LEFT, NONE, UP
from paclab.mazes.maze import TILE
from paclab.view.drawing.art import cast_of
from paclab.view.drawing.scene import (
    LONGEST_STRIDE,
    Figure,
    Fruit,
    Look,
    Scene,
    in_tiles,
    lair_centre,
)

JUNCTION_LEAN = 0.15
"""How far a ghost is drawn past a junction before it has chosen its way."""
FLASHING_SECONDS, FLASHES_A_SECOND = 2.0, 2.5
SEAT_GAP, SEATS_A_ROW = 1.4, 4
LEAVING_TICKS = 12

FIGURE = record(x="f8", y="f8", heading="i1", look="i1")
SEAT = record(figure=FIGURE, exit_x="f8", exit_y="f8")  # of a ghost that is dead or in the lair

_LOOKS = tuple(Look)
_USUAL, _BLUE, _FLASHING, _EYES = map(int, Look)


class Stage:
    """Turns the states of one setup into scenes."""

    def __init__(self, setup: Setup) -> None:
        self.mazes = setup.mazes
        self.cast = cast_of(setup.game)
        self._worlds, self._world = setup.worlds, setup.worlds[0]
        self.ghost_count = int(self._world["ghost_count"])
        self._ticks_per_second = float(setup.rules.ticks_per_second)
        self._rules = setup.rules
        names = {str(way): int(way) for way in ACTIONS}
        self.directions = [names.get(name.split("-")[-1], NONE) for name in setup.rules.actions]
        """The way in which each of the game's actions points, if any."""
        self._pill_sites = list(map(self._find_pill_sites, range(len(self.mazes))))
        self._seats = np.zeros((len(self.mazes), self.ghost_count), SEAT)
        for maze, number in np.ndindex(self._seats.shape):
            self._seats[maze, number] = self._seat(maze, number)

    def pill_sites(self, maze: int) -> tuple[list[Tile], int]:
        """Where each bit of `Scene.pills` lies, and the bits that stand for power pills."""
        return self._pill_sites[maze]

    def _find_pill_sites(self, maze: int) -> tuple[list[Tile], int]:
        record = self._world["mazes"][maze]
        first = int(record["first_node"])
        power_pills = record["power_pills"][: record["power_pill_count"]].tolist()
        x, y = self.places(slice(first, first + record["tile_count"])).T.tolist()
        return list(zip(x, y, strict=True)), sum(1 << node - first for node in power_pills)

    def places(self, nodes: np.ndarray | slice | int) -> np.ndarray:
        """[..., x or y] in tiles."""
        return np.stack([self._world["x"][nodes], self._world["y"][nodes]], axis=-1) / TILE

    def figures(self, states: np.ndarray) -> np.ndarray:
        """[state, Pac-Man and then each ghost]: a FIGURE."""
        figures = np.zeros((len(states), 1 + self.ghost_count), FIGURE)
        _place_all(self._worlds, states, self._seats, self._ticks_per_second, figures)
        if (exact := self._rules.places(states)) is not None:
            figures["x"], figures["y"] = exact[:, :-1, 0], exact[:, :-1, 1]
        return figures

    def fruits(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """[state, x or y], and [state]: its points, 0 if there is none."""
        fruit, exact = states["fruit"], self._rules.places(states)
        places = self.places(fruit["node"]) if exact is None else exact[:, -1]
        return places, fruit["points"]

    def scene(self, game: Game, following: Game | None = None, share: float = 0.0) -> Scene:
        """A game as it stands, or a share of the way to the following tick."""
        figures = self._figures_in(game)
        if following is not None and share:
            pairs = zip(figures, self._figures_in(following), strict=True)
            figures = [_between(*pair, share) for pair in pairs]
        seconds = (game.tick + share) / self._ticks_per_second
        return Scene(game, seconds, figures[0], figures[1:], self._fruit_in(game))

    def _fruit_in(self, game: Game) -> Fruit | None:
        if not states_of(game)["fruit"]["points"].item():
            return None
        places, points = self.fruits(states_of(game))
        return Fruit(places.item(0), places.item(1), points.item())

    def _figures_in(self, game: Game) -> list[Figure]:
        figures = self.figures(states_of(game))[0].tolist()
        return [Figure(x, y, heading, _LOOKS[look]) for x, y, heading, look in figures]

    def _seat(self, maze_number: int, number: int) -> tuple[Any, ...]:
        """A SEAT. Where a waiting ghost could be taken for a threat, it is only eyes."""
        maze, look = self.mazes[maze_number], self.cast.waiting_look
        way_out = self.places(self._world["mazes"][maze_number]["ghost_starts"][number]).tolist()
        if maze.lair is not None:
            middle, y = lair_centre(maze)
            row, seat = divmod(number, SEATS_A_ROW)
            x = middle + SEAT_GAP * (seat - (SEATS_A_ROW - 1) / 2)
            y += SEAT_GAP * (row - 0.5) * (self.ghost_count > SEATS_A_ROW)
            return Figure(x, y, UP, look), *way_out
        start = maze.ghost_starts[number % len(maze.ghost_starts)] if maze.ghost_starts else None
        if start is not None and start in maze.house:
            return Figure(*in_tiles(start), UP, look), *in_tiles(start)
        return Figure(way_out[0], way_out[1], LEFT, Look.EYES), *way_out


def _between(start: Figure, end: Figure, share: float) -> Figure:
    dx, dy = end.x - start.x, end.y - start.y
    if abs(dx) + abs(dy) > LONGEST_STRIDE:
        return start
    heading = start.heading if end.heading == NONE else end.heading
    return Figure(start.x + share * dx, start.y + share * dy, heading, start.look)


@compiled
def _place_all(
    worlds: np.ndarray, states: np.ndarray, seats: np.ndarray, pace: float, figures: np.ndarray
) -> None:
    world = worlds[0]
    for slot in range(len(states)):
        state = states[slot]
        _place(figures[slot, 0], world, state.pacman, np.float64(state.pacman.step))
        for number in range(world.ghost_count):
            ghost, figure = state.ghosts[number], figures[slot, 1 + number]
            if ghost.away and not ghost.eyes:
                _wait(figure, seats[state.maze, number], ghost.away)
                continue
            step: float = np.float64(ghost.step)
            if ghost.must_choose and SIZE[world.exits[ghost.node]] > 2:
                step = min(step, JUNCTION_LEAN)
            _place(figure, world, ghost, step)
            figure.look = _EYES if ghost.away else _look(ghost.edible / pace)


@inlined
def _place(figure: Record, world: Record, actor: Record, step: float) -> None:
    """Where an actor stands that has made `step` of its way to the next node."""
    x, y, way = world.x[actor.node] / TILE, world.y[actor.node] / TILE, 0.0
    following = world.links[actor.node, actor.heading] if step else WALL
    if following != WALL:
        length = math.hypot(world.x[following] / TILE - x, world.y[following] / TILE - y)
        way = step * (1 if length > LONGEST_STRIDE else length)
    figure.x, figure.y = x + way * DX[actor.heading], y + way * DY[actor.heading]
    figure.heading = actor.heading


@inlined
def _wait(figure: Record, seat: Record, ticks_left: int) -> None:
    seated, gone = seat.figure, max(1 - ticks_left / LEAVING_TICKS, 0)
    figure.x = seated.x + (seat.exit_x - seated.x) * min(3 * gone, 1)
    figure.y = seated.y + (seat.exit_y - seated.y) * gone
    figure.heading, figure.look = seated.heading, seated.look


@inlined
def _look(edible_seconds: float) -> int:
    if not edible_seconds:
        return _USUAL
    flashes = edible_seconds < FLASHING_SECONDS and edible_seconds * FLASHES_A_SECOND % 1 > 0.5
    return _FLASHING if flashes else _BLUE
