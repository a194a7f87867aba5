"""What a bot written in Python is shown."""

import random
from functools import cached_property

import numpy as np

from paclab.agents.agent import Agent, Player
from paclab.agents.loading import load
from paclab.files import PathLike
from paclab.games.dice import MAX_SEED
from paclab.games.game import Game, duplicate, states_of
from paclab.games.position import Position
from paclab.games.setup import Setup
from paclab.mazes.directions import ACTIONS, Action
from paclab.observations.observer import Observer, new_observer

DICE_BITS = 64


class ViewContext:
    """What all the views of one game share: the bot's own chance, observers and advisers."""

    def __init__(self, setup: Setup, seed: int = 0, index: int = 0) -> None:
        self._setup = setup
        self._key = f"{seed}/{index}"
        self._observers: dict[str, Observer] = {}
        self._advisers: dict[Agent | PathLike, Player] = {}

    @cached_property
    def draws(self) -> random.Random:
        return random.Random(f"bot/{self._key}")

    @cached_property
    def futures(self) -> random.Random:
        return random.Random(f"futures/{self._key}")

    def observer(self, name: str) -> Observer:
        if name not in self._observers:
            self._observers[name] = new_observer(name, self._setup)
        return self._observers[name]

    def adviser(self, agent: Agent | PathLike) -> Player:
        if agent not in self._advisers:
            seed = self.futures.randrange(MAX_SEED)
            self._advisers[agent] = load(agent, game=self._setup.game).player(self._setup, seed, 0)
        return self._advisers[agent]


class View(Position):
    """A snapshot of a game, without its random state. `View(game)` makes one, to try a bot on."""

    __slots__ = ("_context",)

    def __init__(self, game: Position, context: ViewContext | None = None) -> None:
        self._take_from(game)
        self._states["dice"]["bits"] = 0
        self._context = context or ViewContext(game.setup, index=game.tick)

    @property
    def random(self) -> random.Random:
        """The bot's own random numbers: the same whenever this game is played again."""
        return self._context.draws

    def simulate(self) -> Game:
        """A game that goes on from here with fresh chance: another possible future each time."""
        game = duplicate(self, Game)
        states_of(game)["dice"]["bits"] = self._context.futures.getrandbits(DICE_BITS)
        return game

    def ask(self, agent: Agent | PathLike) -> Action:
        """What another agent, such as "dqn" or a run folder, would do here."""
        return ACTIONS[self._context.adviser(agent).act(self.simulate())]

    def observe(self, observation: str = "state", of: Position | None = None) -> np.ndarray:
        """`state`, `features`, `case` or `grid`, as the environments give it.

        It shows this view, or a game that `simulate` returned.
        """
        if of is not None and of.setup != self._setup:
            return View(of).observe(observation)
        return self._context.observer(observation).observe(states_of(of or self))[0]

    def __reduce__(self) -> tuple[type["View"], tuple[Game]]:
        return View, (duplicate(self, Game),)

    def __repr__(self) -> str:
        return f"<View of {self._setup}: tick {self.tick}, score {self.score}>"
