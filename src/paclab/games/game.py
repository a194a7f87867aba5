"""One game, played from Python."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any, Self, TypeVar

import numpy as np

from paclab.errors import PaclabError
from paclab.files import PathLike
from paclab.games import engine
from paclab.games.description import describe, set_up, setup_in
from paclab.games.dice import EVALUATION, FUTURES, MAX_SEED, seed_dice
from paclab.games.position import Position
from paclab.games.records import DICE, STATE
from paclab.games.requests import as_requests, moves_asked
from paclab.games.setup import Setup
from paclab.jit import Record, compiled
from paclab.jit.pointers import stack_record
from paclab.mazes.directions import ActionLike, as_direction
from paclab.mazes.maze import MAX_GHOSTS
from paclab.settings import whole_number

_new_dice = stack_record(DICE)
_ALREADY_OVER = -(2**62)

Kind = TypeVar("Kind", bound=Position)


class Game(Position):
    """A game that Python plays, tick by tick.

    `Game(seed=s, index=i)` is game `i` of `evaluate(seed=s)`: the same actions give the same game
    on every machine.
    """

    __slots__ = ("_futures", "_ghost_moves")

    def __init__(
        self,
        game: str | Setup | None = None,
        *,
        ghosts: Any = None,
        maze: PathLike | None = None,
        rules: Mapping[str, Any] | None = None,
        seed: int = 0,
        index: int = 0,
    ) -> None:
        if game is None or not hasattr(game, "but"):
            game = Setup.of(game, ghosts, maze, rules)
        elif (ghosts, maze, rules) != (None, None, None):
            game = game.but(None, ghosts, maze, rules)
        if not isinstance(game, Setup):
            raise PaclabError("an environment is not a Pac-Man game")
        super().__init__(game, np.zeros(1, STATE))
        self.reset(seed, index)

    def reset(self, seed: int = 0, index: int = 0) -> None:
        """Start again, as game `index` of `seed`."""
        seed = whole_number("seed", seed, 0, MAX_SEED)
        index = whole_number("index", index, 0, MAX_SEED)
        _reset(self._worlds, self._states, seed, index)
        self._forget()

    @staticmethod
    def from_dict(position: Mapping[str, Any], *, ghosts: Any = None, seed: int = 0) -> "Game":
        """The inverse of `to_dict`. What is left out is as at the start of a game.

        `ghosts` takes the place of the team that it names, and `seed` gives any chance it lacks.
        """
        game = Game(setup_in(position), ghosts=ghosts, seed=seed)
        set_up(game._setup, game._states, position)
        return game

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values, with the dice, so `from_dict` gives a game with the same future."""
        return describe(self._setup, self._states, chance=True)

    def step(self, action: ActionLike, ghosts: Any = None) -> int:
        """Play one tick. Returns the points that it earned.

        `ghosts` moves them in place of their team: for each a direction, None or a team's name.
        """
        if ghosts is None:
            return self._play(action, False)
        if not self._setup.rules.takes_other_teams:
            raise PaclabError(f"{self._setup.game} moves its ghosts itself")
        action, requests = self._setup.rules.as_action(action), as_requests(self._setup, ghosts)
        _steer(self._states, int.from_bytes(requests, "little"))
        return self._play(action, False)

    def move(self, action: ActionLike) -> int:
        """Play up to the next decision point. Returns the points earned on the way."""
        if self._ghost_moves is None:
            return self._play(action, True)
        points = self._play(action, False)
        while not (self.at_decision or self.over):
            points += self._play(action, False)
        return points

    def copy(self) -> Self:
        """An independent game with the same future."""
        return duplicate(self, type(self))

    def simulate(self) -> "Game":
        """A copy with fresh chance: another possible future each time.

        The game's default team stands in for a user's or `minimax`, unless `step` moves the ghosts.
        """
        return imagined(self, next(self._futures))

    @property
    def ghost_moves(self) -> bytes | None:
        """For a replay: the request at each choice so far. None if the team is scripted."""
        return None if self._ghost_moves is None else bytes(self._ghost_moves)

    def _play(self, action: ActionLike, whole_move: bool) -> int:
        try:
            number = as_direction(action)
        except PaclabError:
            number = self._setup.rules.as_action(action)
        points = _play(self._worlds, self._states, number, whole_move)
        if points == _ALREADY_OVER:
            raise PaclabError("the game is over: check `over` before a step, or call `reset`")
        if self._ghost_moves is not None:
            self._ghost_moves += moves_asked(self._states)
        return points

    def _forget(self) -> None:
        self._futures: Iterator[int] = count()
        self._ghost_moves = None if self._setup.team.scripted else bytearray()

    def _take_from(self, other: Position) -> None:
        super()._take_from(other)
        if isinstance(other, Game):
            # Copies share the count, or each would simulate the same futures.
            self._futures = other._futures
            self._ghost_moves = None if other._ghost_moves is None else other._ghost_moves.copy()
        else:
            self._futures, self._ghost_moves = count(), None

    def __setstate__(self, stored: tuple[Setup, bytes]) -> None:
        super().__setstate__(stored)
        self._futures, self._ghost_moves = count(), None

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


def state_of(position: Position) -> Record:
    """The same state as a structure, whose fields are quicker to read."""
    return position._state


def imagined(position: Position, number: int) -> Game:
    """One of a position's possible futures. Each number gives another."""
    future = object.__new__(Game)
    Position._take_from(future, position)
    future._futures, future._ghost_moves = count(), None
    _imagine(future._states, number)
    return future


def duplicate(position: Position, kind: type[Kind]) -> Kind:
    """A copy of a position, dice included, as a `Game` or as another kind of position."""
    twin = object.__new__(kind)
    twin._take_from(position)
    return twin


def game_at(setup: Setup, states: np.ndarray, slot: int, ghost_moves: bytes | None = None) -> Game:
    """A copy of one of a row of states. Given the `ghost_moves` so far, it goes on noting them."""
    game = duplicate(Position(setup, states[slot : slot + 1 or None]), Game)
    game._states["setup"] = 0
    game._ghost_moves = None if ghost_moves is None else bytearray(ghost_moves)
    return game


# Python hands over arrays of one record: that is ten times faster than handing over the record.


@compiled
def _reset(worlds: np.ndarray, states: np.ndarray, seed: int, index: int) -> None:
    engine.reset(worlds[0], states, 0, seed, EVALUATION, index)


@compiled
def _steer(states: np.ndarray, requests: int) -> None:
    """They come one a byte, as a number is the quickest thing to hand over."""
    team = states[0].team
    team.steered = not states[0].over
    for number in range(MAX_GHOSTS):
        team.requests[number] = (requests >> 8 * number) & 0xFF


@compiled
def _imagine(states: np.ndarray, number: int) -> None:
    dice = _new_dice()
    seed_dice(dice, states[0].dice.bits, FUTURES, number)
    engine.imagine(states, 0, states[0], dice)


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
