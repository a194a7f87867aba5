"""Playing recorded actions, and ghosts' moves, in one compiled loop."""

import numpy as np

from paclab.games import engine
from paclab.games.game import Game, game_at, states_of
from paclab.games.records import HANDED, STATE
from paclab.games.setup import Setup
from paclab.games.teams.registry import team_names
from paclab.jit import compiled
from paclab.mazes.directions import NONE

_NO_HISTORY = np.zeros(0, STATE)


class Playback:
    """With no `ghost_moves`, the setup's team moves the ghosts."""

    def __init__(self, setup: Setup, seed: int, index: int, ghost_moves: bytes | None) -> None:
        self._setup, self._game = setup, Game(setup, seed=seed, index=index)
        self._states = states_of(self._game)
        self._moves = None if setup.team.scripted else ghost_moves
        self._used = 0
        for request in set(self._moves or b""):
            if request > HANDED:
                setup.team_number(team_names(setup.game)[request - HANDED - 1])

    @property
    def over(self) -> bool:
        return self._game.over

    def play(self, actions: bytes, history: np.ndarray = _NO_HISTORY) -> None:
        """Up to the end of the actions or of the game. Each state goes into `history`, if given."""
        if self._moves is None and not self._setup.team.scripted:
            self._play_live(actions, history)
            return
        if actions:
            self._setup.rules.as_action(max(actions))
        moves = np.frombuffer(self._moves or b"", np.uint8)
        numbers = np.frombuffer(bytes(actions), np.uint8)
        playing = self._setup.worlds, self._states, numbers, history
        self._used = _play(*playing, self._moves is not None, moves, self._used)

    def history(self, actions: bytes) -> np.ndarray:
        """From the start: an array of STATE, with the one before any tick first."""
        history = np.zeros(len(actions) + 1, STATE)
        history[0] = self._states[0]
        self.play(actions, history)
        return history[: self._game.tick + 1]

    def game(self) -> Game:
        """Where it has got to. Its `ghost_moves` are those that were used."""
        if self._moves is None:
            return self._game
        missing = bytes([NONE]) * (self._used - len(self._moves))
        return game_at(self._setup, self._states, 0, self._moves[: self._used] + missing)

    def _play_live(self, actions: bytes, history: np.ndarray) -> None:
        for action in actions:
            if self._game.over:
                break
            self._game.step(action)
            if len(history):
                history[self._game.tick] = self._states[0]


@compiled
def _play(
    worlds: np.ndarray,
    states: np.ndarray,
    actions: np.ndarray,
    history: np.ndarray,
    steered: bool,
    moves: np.ndarray,
    used: int,
) -> int:
    """Returns how many ghosts' moves have been asked for. Any beyond the last request nothing."""
    world, state = worlds[0], states[0]
    for action in actions:
        if state.over:
            break
        if steered:
            engine.steer(state)
            engine.list_options(world, state)
            for number in range(world.ghost_count):
                if state.team.options[number]:
                    if used < len(moves):
                        state.team.requests[number] = moves[used]
                    used += 1
        engine.tick(world, state, action)
        if len(history):
            history[state.tick] = state
    return used
