"""One game, played from Python."""

from collections.abc import Mapping
from typing import Any, Self, TypeVar

import numpy as np

from paclab.errors import PaclabError
from paclab.files import PathLike
from paclab.games import engine
from paclab.games.dice import EVALUATION, MAX_SEED
from paclab.games.position import Position
from paclab.games.records import STATE
from paclab.games.setup import Setup
from paclab.jit import compiled
from paclab.mazes.directions import ActionLike, as_direction
from paclab.settings import whole_number

_ALREADY_OVER = -1

Kind = TypeVar("Kind", bound=Position)


class Game(Position):
    """A game of `speedrun` or `mspacman`.

    `Game(seed=s, index=i)` is game `i` of `evaluate(seed=s)`: the same actions give the same game
    on every machine.
    """

    __slots__ = ()

    def __init__(
        self,
        game: str | Setup | None = None,
        *,
        ghosts: str | None = None,
        maze: PathLike | None = None,
        rules: Mapping[str, Any] | None = None,
        seed: int = 0,
        index: int = 0,
    ) -> None:
        if not isinstance(game, Setup):
            game = Setup.of(game, ghosts, maze, rules)
        elif (ghosts, maze, rules) != (None, None, None):
            game = game.but(None, ghosts, maze, rules)
        super().__init__(game, np.zeros(1, STATE))
        self.reset(seed, index)

    def reset(self, seed: int = 0, index: int = 0) -> None:
        """Start again, as game `index` of `seed`."""
        seed = whole_number("seed", seed, 0, MAX_SEED)
        index = whole_number("index", index, 0, MAX_SEED)
        _reset(self._worlds, self._states, seed, index)

    def step(self, action: ActionLike) -> int:
        """Play one tick. Returns the points that it earned."""
        return self._play(action, False)

    def move(self, action: ActionLike) -> int:
        """Play up to the next decision point. Returns the points earned on the way."""
        return self._play(action, True)

    def copy(self) -> Self:
        """An independent game with the same future."""
        return duplicate(self, type(self))

    def _play(self, action: ActionLike, whole_move: bool) -> int:
        points = _play(self._worlds, self._states, as_direction(action), whole_move)
        if points == _ALREADY_OVER:
            raise PaclabError("the game is over: check `over` before a step, or call `reset`")
        return points

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.copy()

    def __repr__(self) -> str:
        ending = ", won" if self.won else ", over" if self.over else ""
        return f"<Game of {self._setup}: tick {self.tick}, score {self.score}{ending}>"


def states_of(position: Position) -> np.ndarray:
    """The live array of one STATE behind a game. For paclab's own layers, never for users' bots."""
    return position._states


def duplicate(position: Position, kind: type[Kind]) -> Kind:
    """A copy of a position, dice included, as a `Game` or as another kind of position."""
    twin = object.__new__(kind)
    twin._take_from(position)
    return twin


# Python hands over arrays of one record: that is ten times faster than handing over the record.


@compiled
def _reset(worlds: np.ndarray, states: np.ndarray, seed: int, index: int) -> None:
    engine.reset(worlds[0], states, 0, seed, EVALUATION, index)


@compiled
def _play(worlds: np.ndarray, states: np.ndarray, action: int, whole_move: bool) -> int:
    world, state = worlds[0], states[0]
    if state.over:
        return _ALREADY_OVER
    score_before = state.score
    if whole_move:
        engine.move(world, state, action)
    else:
        engine.tick(world, state, action)
    return state.score - score_before
