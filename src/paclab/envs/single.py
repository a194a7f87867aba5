"""One game as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from paclab.envs.games import METADATA, Games, Info, checked_seed, made_up_seed
from paclab.envs.stepping import step_one
from paclab.errors import unknown
from paclab.games.game import Game
from paclab.mazes.directions import ActionLike


class PacmanEnv(gymnasium.Env[np.ndarray, Any]):
    """`paclab/MsPacman-v0`, `paclab/Speedrun-v0` and `paclab/Atari-v0`.

    Keywords: `ghosts` and `maze` (each one or a list), any rule, `observation`, `features`,
    `reward`, `step` (move or tick) and `render_mode`.
    """

    metadata = METADATA

    def __init__(self, game: str | None = None, **options: Any) -> None:
        self._games = games = Games(1, game, **options)
        self._in_play = False
        self.metadata, self.render_mode = games.metadata, games.render_mode
        self.observation_space = games.observation_space()
        self.action_space = games.actions.space()

    @property
    def game(self) -> Game:
        """A copy of the game in play, with the same future."""
        return self._games.game(0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, Info]:
        """Start the seed's next game, or go on from a copy of `options["game"]`."""
        games, seed, options = self._games, checked_seed(seed), options or {}
        for key in options.keys() - {"game"}:
            raise unknown("reset option", key, ["game"])
        if (start := options.get("game")) is not None:
            games.check_start(start)
        super().reset(seed=seed)
        games.begin(seed, made_up_seed(self), start)
        self._in_play = True
        return self._observe(), games.first_info()

    def step(self, action: ActionLike) -> tuple[np.ndarray, float, bool, bool, Info]:
        if not self._in_play:
            raise ResetNeeded("no game is in play: call `reset` first")
        games = self._games
        action = games.actions.checked(action)
        self._in_play = False  # if a user's code fails midway, only a reset helps
        reward, terminated, truncated, now = step_one(
            games.table, games.rewards, games.states, action, games.whole_move
        )
        self._in_play = not (terminated or truncated)
        return self._observe(), reward, terminated, truncated, games.one_info(*now)

    def action_masks(self) -> np.ndarray:
        """Which directions are open, under the name that sb3-contrib asks for."""
        return self._games.first_info()["action_mask"].astype(bool)

    def get_action_meanings(self) -> list[str]:
        return list(self._games.actions.meanings)

    def get_keys_to_action(self) -> dict[tuple[str, ...], int]:
        """For `gymnasium.utils.play`."""
        return self._games.actions.keys()

    def render(self) -> Any:
        return self._games.screen.render(self.game)

    def close(self) -> None:
        self._games.screen.close()

    def _observe(self) -> np.ndarray:
        if self.render_mode == "human":
            self.render()
        return self._games.observer.observe(self._games.states)[0]
