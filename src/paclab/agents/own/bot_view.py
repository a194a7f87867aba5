"""What a user's function is shown. `@paclab.fast` compiles these very methods."""

import random
import threading
from typing import Any

import numpy as np

from paclab.agents.agent import Agent, Player
from paclab.agents.loading import load
from paclab.agents.own.chance import Chance
from paclab.files import PathLike
from paclab.games.atlas import Atlas, Tile
from paclab.games.game import Game, duplicate, imagined, state_of, states_of
from paclab.games.position import Ghost, Position
from paclab.games.setup import Setup, atlas_of
from paclab.games.structures import copied
from paclab.jit import Record
from paclab.mazes.directions import ACTIONS, Action
from paclab.observations.observer import Observer, new_observer

MAX_NOTES = 12

# Quicker than `super()`.
_find_ghosts, _find_nearest_pill = (
    vars(Position)[name].fget for name in ("ghosts", "nearest_pill")
)


class _Notes(threading.local):
    lines: list[str] = []
    """Of the answer that a bot is giving in this thread. Its player empties them."""


notes = _Notes()


class ViewContext:
    """What all the views of one game share: the function's own chance, observers and advisers."""

    def __init__(self, setup: Setup, atlas: Atlas, bits: int = 0) -> None:
        self.setup, self.atlas, self.random = setup, atlas, Chance(bits)
        self.explaining = False
        """Whether notes are kept."""
        self._helpers: dict[Any, Any] | None = None

    @staticmethod
    def of(setup: Setup, bits: int = 0) -> "ViewContext":
        return ViewContext(setup, atlas_of(setup), bits)

    def observer(self, name: str) -> Observer:
        self._helpers = helpers = self._helpers or {}
        if (Observer, name) not in helpers:
            helpers[Observer, name] = new_observer(name, self.setup)
        return helpers[Observer, name]

    def adviser(self, agent: Agent | PathLike) -> Player:
        self._helpers = helpers = self._helpers or {}
        if agent not in helpers:
            seed = Chance(self.random.bits).roll()
            helpers[agent] = load(agent, game=self.setup.game).player(self.setup, seed, 0)
        return helpers[agent]


class View(Position):
    """A snapshot of a game, without its random state. `View(game)` makes one, to try a bot on."""

    __slots__ = ("_context", "_ghosts", "_nearest_pill")

    def __init__(self, game: "Game | View") -> None:
        bits = state_of(game.simulate()).dice.bits
        self._show(game._state, ViewContext(game._setup, game._atlas, bits))

    def _show(self, state: Record, context: ViewContext) -> None:
        self._context, self._setup, self._atlas = context, context.setup, context.atlas
        self._worlds = context.atlas.worlds
        self._state, self._states = copied(state)
        team = self._state.team
        self._state.dice.bits = team.dice.bits = team.game = 0
        # Features ask for these once for each direction.
        self._ghosts: tuple[Ghost, ...] | None = None
        self._nearest_pill: Tile | None = None

    @property
    def ghosts(self) -> tuple[Ghost, ...]:
        if self._ghosts is None:
            self._ghosts = _find_ghosts(self)
        return self._ghosts

    @property
    def nearest_pill(self) -> Tile | None:
        """The pill or power pill with the shortest path from the player; None if none is left."""
        if self._nearest_pill is None:
            self._nearest_pill = _find_nearest_pill(self)
        return self._nearest_pill

    @property
    def random(self) -> random.Random:
        """The function's own random numbers: the same whenever this game is played again."""
        return self._context.random

    def simulate(self) -> Game:
        """A game that goes on from here with fresh chance: another possible future each time."""
        return imagined(self, self._context.random.roll())

    def note(self, text: Any) -> None:
        """Show a line beside this answer, in the overlay of `watch`."""
        if self._context.explaining:
            keep_note(text)

    def ask(self, agent: Agent | PathLike) -> Action:
        """What another agent, such as "dqn" or a run folder, would do here."""
        mine = notes.lines
        try:
            return ACTIONS[self._context.adviser(agent).act(self.simulate())]
        finally:
            notes.lines = mine

    def observe(self, observation: str = "state", of: "Game | View | None" = None) -> np.ndarray:
        """`state`, `features`, `case`, `grid` or `pixels`, as the environments give it.

        It shows this view, or a game that `simulate` returned.
        """
        shown = self if of is None else of
        context = self._context if shown.setup == self._setup else ViewContext.of(shown.setup)
        return context.observer(observation).observe(states_of(shown))[0]

    def __reduce__(self) -> tuple[type["View"], tuple[Game]]:
        return View, (duplicate(self, Game),)

    def __repr__(self) -> str:
        return f"<View of {self._setup}: tick {self.tick}, score {self.score}>"


def view_of(state: Record, context: ViewContext) -> View:
    view = object.__new__(View)
    view._show(state, context)
    return view


def keep_note(text: Any) -> None:
    if len(notes.lines) < MAX_NOTES:
        notes.lines.append(str(text))
