"""A game's history, in which any tick can be had at once."""

import math
from dataclasses import replace

import numpy as np

from paclab.games.game import Game, game_at, states_of
from paclab.games.records import STATE
from paclab.games.setup import Setup
from paclab.runs.replay import Replay, Result
from paclab.view.drawing.scene import Thought
from paclab.view.player.events import breaks_in


class Timeline:
    """It begins as a replay, and keeps every state: going back never asks a ghost team again."""

    def __init__(self, replay: Replay, setup: Setup | None = None) -> None:
        """A replay knows a user's team only by name. `setup` has the team itself, to play on."""
        self.setup, self.seed, self.index = setup or replay.setup, replay.seed, replay.index
        self._source, states = replay, replay.states()
        self._states = bytearray(states.view(np.uint8))
        self.end = self._resumed(replay)
        """The game after the last action."""
        self.actions = bytearray(replay.actions[: self.end.tick])
        self.thoughts: list[Thought | None] = [None] * len(self.actions)
        """What lay behind each action."""
        self.breaks = breaks_in(states)

    def __len__(self) -> int:
        return len(self.actions)

    def push(self, action: int, thought: Thought | None = None) -> None:
        end = self.end
        before = end.deaths, end.level
        end.step(action)
        self.actions.append(action)
        self.thoughts.append(thought)
        self._states += states_of(end).tobytes()
        if (end.deaths, end.level) != before:
            self.breaks |= breaks_in(self.states(len(self) - 1, len(self)))

    def cut(self, tick: int) -> None:
        """Forget all that follows a tick."""
        if tick < len(self):
            self.end = self._resumed(self.replay(), tick)
            del self.actions[tick:], self.thoughts[tick:]
            del self._states[(tick + 1) * STATE.itemsize :]
            self.breaks = {at: kind for at, kind in self.breaks.items() if at <= tick}

    def at(self, tick: int) -> Game:
        """A copy of the game after so many ticks."""
        return game_at(self.setup, self.states(tick, tick), 0)

    def states(self, first: float, last: float) -> np.ndarray:
        """Those from one time to another, as far as there are any."""
        start, stop = max(math.floor(first), 0), math.floor(last) + 1
        return np.frombuffer(self._states[start * STATE.itemsize : stop * STATE.itemsize], STATE)

    def replay(self, ticks: int | None = None) -> Replay:
        """The game so far, or its first ticks."""
        end = self.end if ticks is None else self.replay().game(ticks)
        actions, result = bytes(self.actions[: end.tick]), Result.of(end)
        crash = self._source.crash if actions == self._source.actions else ""
        moves = end.ghost_moves
        return replace(self._source, actions=actions, ghost_moves=moves, result=result, crash=crash)

    def _resumed(self, replay: Replay, tick: int | None = None) -> Game:
        game = replay.game(tick)
        return game_at(self.setup, states_of(game), 0, game.ghost_moves)
