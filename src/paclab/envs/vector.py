"""Many games as one Gymnasium vector environment, stepped in one compiled call."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from paclab.envs.games import INFO_KEYS, METADATA, Games, Info, checked_seed, made_up_seed
from paclab.envs.stepping import step_all
from paclab.errors import PaclabError, pick, unknown
from paclab.games.dice import MAX_SEED
from paclab.games.game import Game
from paclab.settings import whole_number

MAX_ENVS = 1_000_000
NO_LIMIT = -1
MASK_KEYS = [f"_{key}" for key in INFO_KEYS]
_MODES = {mode.value: mode for mode in AutoresetMode}


class PacmanVectorEnv(VectorEnv[np.ndarray, Any, np.ndarray]):
    """What `gymnasium.make_vec` makes. It takes `PacmanEnv`'s keywords, and `autoreset_mode`.

    Step for step it gives what a `SyncVectorEnv` of `PacmanEnv`s would.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        game: str | None = None,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,  # `gymnasium.make`'s; there is no checker here
        **options: Any,
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_ENVS)
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self._step_limit = NO_LIMIT
        if max_episode_steps not in (None, NO_LIMIT):
            self._step_limit = whole_number("max_episode_steps", max_episode_steps, 1, MAX_SEED)
        self._games = Games(self.num_envs, game, **options)
        self._ended: np.ndarray | None = None
        """The games that await their reset. None before the first one."""

        self.metadata = self._games.metadata | {"autoreset_mode": self.autoreset_mode}
        self.render_mode = self._games.render_mode
        self.single_observation_space = self._games.observation_space()
        self.single_action_space = self._games.actions.space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[np.ndarray, Info]:
        """Start games: all, or those of `options["reset_mask"]`. Game i has the seed `seed + i`."""
        chosen, seeds = self._chosen(options or {}), self._seeds(seed)
        super().reset(seed=seeds[0])
        made_up = made_up_seed(self)
        for slot in np.flatnonzero(chosen).tolist():
            self._games.seed(slot, seeds[slot], made_up + slot)
        self._games.restart(chosen)
        self._ended = ~chosen if self._ended is None else self._ended & ~chosen
        return self._observe(), self._info(chosen)

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Info]:
        games, count, resting = self._games, self.num_envs, self._ended
        if resting is None or (self.autoreset_mode is AutoresetMode.DISABLED and resting.any()):
            raise ResetNeeded("not every game is in play: call `reset` first")
        outcome = np.zeros(count), np.zeros(count, bool), np.zeros(count, bool)
        playing = games.table, games.rewards, games.states, games.series
        actions = games.actions.all_checked(actions, count)
        self._ended = None  # if a user's code fails midway, only a reset helps
        step_all(*playing, actions, games.whole_move, resting, self._step_limit, *outcome)
        rewards, terminated, truncated = outcome

        self._ended = ended = terminated | truncated
        finals = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and ended.any():
            finals = self._finals(ended)
            self._ended, resting = resting, ended
        games.restart(resting)
        return self._observe(), rewards, terminated, truncated, finals | self._info()

    def action_masks(self) -> np.ndarray:
        """[game, direction]: whether it is open."""
        return self._games.info(self._games.states)["action_mask"].astype(bool)

    def game(self, slot: int) -> Game:
        """A copy of one of the games in play."""
        return self._games.game(whole_number("slot", slot, 0, self.num_envs - 1))

    def get_action_meanings(self) -> list[str]:
        return list(self._games.actions.meanings)

    def get_keys_to_action(self) -> dict[tuple[str, ...], int]:
        return self._games.actions.keys()

    def render(self) -> tuple[Any, ...] | None:
        """A frame of each game. The window of the `human` mode shows the first game."""
        games = self._games
        if self.render_mode in (None, "human"):
            return games.screen.render(games.game(0))
        return tuple(games.screen.render(games.game(slot)) for slot in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._games.screen.close()

    def _observe(self) -> np.ndarray:
        if self.render_mode == "human":
            self.render()
        return self._games.observer.observe(self._games.states)

    def _info(self, chosen: np.ndarray | None = None) -> Info:
        """Gymnasium pairs each key with a mask of the games that have it, and zeroes the rest."""
        games = self._games
        if chosen is None:
            info = games.info(games.states)
            return info | dict(
                zip(MASK_KEYS, np.ones((len(info), self.num_envs), bool), strict=True)
            )
        slots = np.flatnonzero(chosen)
        info = games.info(games.states.take(slots))
        for key, values in info.items():
            info[key] = np.zeros((self.num_envs, *values.shape[1:]), values.dtype)
            info[key][slots] = values
        return info | {key: chosen.copy() for key in MASK_KEYS}

    def _finals(self, ended: np.ndarray) -> Info:
        slots, last_seen = np.flatnonzero(ended), np.empty(self.num_envs, object)
        observations = self._games.observer.observe(self._games.states.take(slots))
        for slot, observation in zip(slots.tolist(), observations, strict=True):
            last_seen[slot] = observation
        finals = {"final_obs": last_seen, "final_info": self._info(ended)}
        return finals | {f"_{key}": ended.copy() for key in finals}

    def _seeds(self, seed: Any) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if np.ndim(seed) == 0:
            first = checked_seed(seed) or 0
            return range(first, first + self.num_envs)
        if len(seed) != self.num_envs:
            raise PaclabError(f"expected one seed or {self.num_envs}, but got {len(seed)}")
        return list(map(checked_seed, seed))

    def _chosen(self, options: dict[str, Any]) -> np.ndarray:
        for key in options.keys() - {"reset_mask"}:
            raise unknown("reset option", key, ["reset_mask"])
        chosen = np.array(options.get("reset_mask", np.ones(self.num_envs, bool)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise PaclabError(f"reset_mask must be an array of {self.num_envs} booleans")
        if self._ended is None and not chosen.all():
            raise ResetNeeded("the first `reset` must start every game")
        return chosen


def _autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    """Gymnasium spells them as "SameStep"; "same-step" and "same_step" will do as well."""
    if isinstance(mode, AutoresetMode):
        return mode
    return _MODES[pick("autoreset mode", str(mode).replace("-", "").replace("_", ""), _MODES)]
