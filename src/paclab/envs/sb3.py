"""The vector environment in Stable-Baselines3's form."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv

from paclab.envs.games import Info, checked_seed
from paclab.envs.vector import PacmanVectorEnv
from paclab.errors import PaclabError

Indices = int | Sequence[int] | None


class PacmanVecEnv(VecEnv):
    """Step for step it gives what a `DummyVecEnv` of `Monitor`s of `PacmanEnv`s would."""

    def __init__(self, game: str | None, num_envs: int, seed: int | None, **options: Any) -> None:
        if "autoreset_mode" in options:
            raise PaclabError(
                "Stable-Baselines3 always resets on the same step: leave the mode out"
            )
        self._envs = envs = PacmanVectorEnv(
            num_envs, game, autoreset_mode=AutoresetMode.SAME_STEP, **options
        )
        self.render_mode = envs.render_mode
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata = envs.metadata
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, int)
        self._started = time.time()
        self._actions: Any = None
        if seed is not None:
            self.seed(checked_seed(seed))

    def reset(self) -> np.ndarray:
        if any(self._options):
            raise PaclabError("sb3_env takes no reset options")
        observations, info = self._envs.reset(seed=self._seeds)
        self._reset_seeds()
        self._returns[:] = self._lengths[:] = 0
        self.reset_infos = _rows(info)
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[Info]]:
        observations, rewards, terminated, truncated, info = self._envs.step(self._actions)
        self._returns += rewards
        self._lengths += 1
        ended, infos = terminated | truncated, _rows(info)
        if slots := np.flatnonzero(ended).tolist():
            for slot, last in zip(slots, _rows(info["final_info"], slots), strict=True):
                self.reset_infos[slot] = infos[slot]
                infos[slot] = last | {
                    "TimeLimit.truncated": not terminated[slot],
                    "terminal_observation": info["final_obs"][slot],
                    "episode": self._end_episode(slot),
                }
        return observations, rewards.astype(np.float32), ended, infos

    def action_masks(self) -> np.ndarray:
        return self._envs.action_masks()

    def close(self) -> None:
        self._envs.close()

    def get_images(self) -> Sequence[np.ndarray]:
        return self._envs.render() or ()

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        """All games share their attributes, but for `game`."""
        if attr_name == "game":
            return [self._envs.game(slot) for slot in self._get_indices(indices)]
        owner = self if attr_name in vars(self) else self._envs
        return [getattr(owner, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        setattr(self._envs, attr_name, value)

    def env_method(
        self, method_name: str, *arguments: Any, indices: Indices = None, **keywords: Any
    ) -> list[Any]:
        if method_name in ("step", "reset"):
            raise PaclabError(f"the games of sb3_env {method_name} together: call its own method")
        answer = getattr(self._envs, method_name)(*arguments, **keywords)
        is_by_game = method_name in ("action_masks", "render") and answer is not None
        return [answer[slot] if is_by_game else answer for slot in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        """It does a `Monitor`'s work: an episode's last info has its return and its length."""
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def _end_episode(self, slot: int) -> Info:
        seconds = time.time() - self._started
        episode = {"r": self._returns[slot].item(), "l": self._lengths[slot].item(), "t": seconds}
        self._returns[slot] = self._lengths[slot] = 0
        return episode


def _rows(info: Info, slots: list[int] | slice = slice(None)) -> list[Info]:
    columns = (info[key][slots].tolist() for key in ("score", "tick", "lives", "level", "won"))
    return [
        {
            "score": score,
            "tick": tick,
            "lives": lives,
            "level": level,
            "won": won,
            "action_mask": mask,
            "TimeLimit.truncated": False,
        }
        for score, tick, lives, level, won, mask in zip(
            *columns, info["action_mask"][slots], strict=True
        )
    ]
