"""One game as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from paclab.envs.games import MASKS, METADATA, Games
from paclab.envs.stepping import figures, step_one
from paclab.errors import PaclabError, unknown
from paclab.games.game import Game, states_of
from paclab.mazes.directions import DIRECTIONS, ActionLike, as_direction

_THE_ONLY_GAME = np.ones(1, bool)
_MASKS = list(MASKS)


class PacmanEnv(gymnasium.Env[np.ndarray, Any]):
    """`paclab/MsPacman-v0` and `paclab/Speedrun-v0`.

    Keywords: `ghosts`, `maze`, any rule, `observation` (state, features, case, grid or pixels),
    `reward` (score, survival, paper or ancestor), `step` (move or tick) and `render_mode`.
    """

    metadata = METADATA

    def __init__(self, game: str | None = None, **options: Any) -> None:
        self._games = Games(1, game, **options)
        self._in_play = False
        self.metadata, self.render_mode = self._games.metadata, self._games.render_mode
        self.observation_space = self._games.observation_space()
        self.action_space = gymnasium.spaces.Discrete(DIRECTIONS)

    @property
    def game(self) -> Game:
        """A copy of the game in play, with the same future."""
        return self._games.game(0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Start the seed's next game, or go on from a copy of `options["game"]`."""
        start = self._start_in(options or {})
        super().reset(seed=seed)
        games = self._games
        games.seed(0, seed, self.np_random)
        games.restart(_THE_ONLY_GAME)
        if start is not None:
            games.states[:] = states_of(start)
        self._in_play = True
        return self._observe(), _info(*figures(games.worlds, games.states))

    def step(self, action: ActionLike) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if not self._in_play:
            raise ResetNeeded("no game is in play: call `reset` first")
        games = self._games
        reward, terminated, truncated, now = step_one(
            games.tasks, games.worlds, games.states, as_direction(action)
        )
        self._in_play = not (terminated or truncated)
        return self._observe(), reward, terminated, truncated, _info(*now)

    def action_masks(self) -> np.ndarray:
        """Which directions are open, under the name that sb3-contrib asks for."""
        return np.isin(range(DIRECTIONS), self.game.legal_actions)

    def render(self) -> Any:
        return self._games.screen.render(self.game)

    def close(self) -> None:
        self._games.screen.close()

    def _observe(self) -> np.ndarray:
        if self.render_mode == "human":
            self.render()
        return self._games.observer.observe(self._games.states)[0]

    def _start_in(self, options: dict[str, Any]) -> Game | None:
        for key in options.keys() - {"game"}:
            raise unknown("reset option", key, ["game"])
        start, setup = options.get("game"), self._games.setup
        if start is not None and (
            not isinstance(start, Game) or start.setup != setup or start.over
        ):
            raise PaclabError(f"cannot go on from {start!r}: give an unfinished Game of {setup}")
        return start


def _info(score: int, tick: int, lives: int, level: int, won: bool, exits: int) -> dict[str, Any]:
    return {
        "score": score,
        "tick": tick,
        "lives": lives,
        "level": level,
        "won": won,
        "action_mask": _MASKS[exits].copy(),
    }
