"""What the single and the vector environment share: their options, and a row of games."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from paclab.envs.pictures import RENDER_MODES, PixelsObserver, Screen, game_in
from paclab.envs.stepping import SERIES, new_tasks, restart
from paclab.errors import PaclabError, pick
from paclab.files import PathLike
from paclab.games.dice import MAX_SEED
from paclab.games.game import Game
from paclab.games.records import STATE
from paclab.games.setup import Setup
from paclab.mazes.directions import DIRECTIONS
from paclab.mazes.maze import TILE
from paclab.observations.observer import OBSERVERS, new_observer
from paclab.settings import whole_number

OBSERVATIONS = (*OBSERVERS, "pixels")
METADATA: dict[str, Any] = {"render_modes": RENDER_MODES}
MASKS = (np.arange(1 << DIRECTIONS)[:, None] >> np.arange(DIRECTIONS) & 1).astype(np.int8)
"""[a node's exits]: its action mask."""
UNSEEDED = -1


class Games:
    """Any keyword that is not named here is a rule."""

    def __init__(
        self,
        count: int,
        game: str | None = None,
        *,
        ghosts: str | None = None,
        maze: PathLike | None = None,
        rules: Mapping[str, Any] | None = None,
        observation: str = "state",
        reward: str | Mapping[str, Any] = "score",
        step: str = "move",
        render_mode: str | None = None,
        **more_rules: Any,
    ) -> None:
        self.setup = Setup.of(game, ghosts, maze, rules).but(rules=more_rules)
        self.observation = pick("observation", observation, OBSERVATIONS)
        self.tasks = new_tasks(step, reward)
        self.states = np.zeros(count, STATE)
        self.series = np.zeros(count, SERIES)
        self.series["seed"] = UNSEEDED
        self.render_mode = render_mode and pick("render mode", render_mode, RENDER_MODES)
        self._attach()
        self.metadata = METADATA | {"render_fps": self._steps_per_second()}
        self.screen = Screen(self.setup, self.render_mode, self.metadata["render_fps"])

    def observation_space(self) -> spaces.Box:
        observer = self.observer
        return spaces.Box(observer.low, observer.high, observer.shape, observer.dtype)

    def seed(self, slot: int, seed: int | None, random: np.random.Generator) -> None:
        """Begin a slot's series anew from a seed. Without one, a series that has begun goes on."""
        if seed is None and self.series["seed"][slot] == UNSEEDED:
            seed = int(random.integers(MAX_SEED))
        if seed is not None:
            self.series[slot] = whole_number("seed", seed, 0, 2**64) % (MAX_SEED + 1), 0, 0

    def restart(self, chosen: np.ndarray) -> None:
        restart(self.worlds, self.states, self.series, chosen)

    def game(self, slot: int) -> Game:
        """A copy of the game in a slot."""
        if self.series["next_index"][slot] == 0:
            raise PaclabError("no game has started yet: call `reset` first")
        return game_in(self.setup, self.states, slot)

    def _steps_per_second(self) -> int:
        ticks = 1.0
        if self.tasks["whole_move"].item():
            ticks = 1 / getattr(self.setup.rules, "pacman_speed", 1 / TILE)
        return max(round(self.setup.rules.ticks_per_second / ticks), 1)

    def _attach(self) -> None:
        self.worlds = self.setup.worlds
        self.observer = (
            PixelsObserver(self.setup)
            if self.observation == "pixels"
            else new_observer(self.observation, self.setup)
        )

    def __getstate__(self) -> dict[str, Any]:
        # The tables are large, and follow from the setup.
        return {
            key: value for key, value in vars(self).items() if key not in ("worlds", "observer")
        }

    def __setstate__(self, stored: dict[str, Any]) -> None:
        vars(self).update(stored)
        self._attach()
