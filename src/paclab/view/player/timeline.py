"""A game's history, in which any tick can be had at once."""

from bisect import bisect_right
from collections.abc import Iterable
from enum import Enum, auto
from operator import attrgetter
from typing import NamedTuple

from paclab.games.game import Game
from paclab.games.position import Tile
from paclab.games.records import GHOST_POINTS, POWER_PILL_POINTS
from paclab.games.setup import Setup

KEEP_EVERY = 32
"""Ticks between the states that are kept. The others are played again from the last kept one."""


class Break(Enum):
    DEATH = auto()
    NEW_LEVEL = auto()


class Prize(NamedTuple):
    tick: int
    position: Tile
    points: int


class Thought(NamedTuple):
    """What a bot said of its choice."""

    values: dict[int, float]
    explanation: str | None


class Timeline:
    def __init__(self, setup: Setup, seed: int, index: int) -> None:
        self.setup, self.seed, self.index = setup, seed, index
        self.end = Game(setup, seed=seed, index=index)
        """The game after the last action."""
        self.actions = bytearray()
        self.thoughts: list[Thought | None] = []
        """What lay behind each action."""
        self.breaks: dict[int, Break] = {}
        """By the tick at which they have happened."""
        self._prizes: list[Prize] = []
        self._kept = [self.end.copy()]
        self._progress = self._deaths_and_level()

    def __len__(self) -> int:
        return len(self.actions)

    def push(self, action: int, thought: Thought | None = None) -> None:
        points = self.end.step(action)
        self.actions.append(action)
        self.thoughts.append(thought)
        tick = len(self.actions)
        if tick % KEEP_EVERY == 0:
            self._kept.append(self.end.copy())
        before, self._progress = self._progress, self._deaths_and_level()
        if self._progress != before:
            self.breaks[tick] = Break.DEATH if self._progress[0] > before[0] else Break.NEW_LEVEL
        elif points >= POWER_PILL_POINTS:
            for_ghosts = points - points % GHOST_POINTS
            self._prizes.append(Prize(tick, self.end.pacman.position, for_ghosts or points))

    def extend(self, actions: Iterable[int]) -> None:
        """Push actions, as far as the game lasts."""
        for action in actions:
            if self.end.over:
                break
            self.push(action)

    def cut(self, tick: int) -> None:
        """Forget all that follows a tick."""
        self.end = self.at(tick)
        del self.actions[tick:], self.thoughts[tick:], self._kept[tick // KEEP_EVERY + 1 :]
        del self._prizes[self._prize_count(tick) :]
        self.breaks = {at: kind for at, kind in self.breaks.items() if at <= tick}
        self._progress = self._deaths_and_level()

    def at(self, tick: int) -> Game:
        """A copy of the game after so many ticks."""
        game = self._kept[tick // KEEP_EVERY].copy()
        for action in self.actions[game.tick : tick]:
            game.step(action)
        return game

    def prizes(self, after: float, until: float) -> list[Prize]:
        """The ghosts and power pills that were eaten between two times."""
        return self._prizes[self._prize_count(after) : self._prize_count(until)]

    def _prize_count(self, tick: float) -> int:
        return bisect_right(self._prizes, tick, key=attrgetter("tick"))

    def _deaths_and_level(self) -> tuple[int, int]:
        return self.end.deaths, self.end.level
