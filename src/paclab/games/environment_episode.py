"""Episodes of an environment, for Python and for compiled code to play."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from paclab.errors import PaclabError
from paclab.games.dice import AGENT, roll, seed_dice
from paclab.games.environment import EnvSetup
from paclab.games.environment_spaces import Spaces
from paclab.games.records import DICE
from paclab.jit import Record, compiled, inlined
from paclab.jit.pointers import Signature

RUNNING, TERMINATED, TRUNCATED = range(3)
STEP = Signature(int, int)
"""From an action's number to one of the above."""
_call_step = STEP.call


class Link(NamedTuple):
    """An `Episode` for compiled code. It holds for as long as the episode's object lives."""

    step: int
    observation: np.ndarray
    reward: np.ndarray


@inlined
def take_step(link: Link, action: int) -> int:
    """`Episode.step`."""
    return _call_step(link.step, action)


class Episode:
    """One episode of an environment at a time. Each depends only on what `reset` is given."""

    def __init__(self, setup: EnvSetup, env: Any) -> None:
        self.setup = setup
        self.spaces = Spaces.of(env)
        self.action_count = len(self.spaces.actions)
        self.observation = np.zeros(len(self.spaces.names))
        self.dice = np.zeros(1, DICE)[0]
        """The agent's own."""
        self.score, self.over = 0.0, True
        self.actions: list[int] = []
        self.raw_observation: Any = None
        self.on_step: Callable[[], None] | None = None
        """Called after the reset and after each step."""
        self._env, self._step_limit = env, setup.step_limit(env)
        self._reward = np.zeros(1)
        self._callback = STEP.callback(self.step)
        self.link = Link(self._callback.address, self.observation, self._reward)

    def reset(self, seed: int, stream: int, index: int) -> None:
        """Begin episode `index` of a seed's stream."""
        answer = self._env.reset(seed=_seed(self.dice, seed, stream, index))
        if not (isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[1], dict)):
            raise PaclabError("the environment's reset must return (observation, info)")
        self.score, self.actions, self.over = 0.0, [], False
        self._observe(answer[0])

    def step(self, action: int) -> int:
        """Take the action of this number. Returns RUNNING, TERMINATED or TRUNCATED."""
        answer = self._env.step(self.spaces.actions[action])
        try:
            observation, reward, terminated, truncated, _ = answer
            reward = float(reward)
        except (TypeError, ValueError):
            raise PaclabError(
                "the environment's step must return (observation, reward, terminated, truncated, "
                "info), with one number as the reward"
            ) from None
        if not math.isfinite(reward):
            raise PaclabError(f"the environment gave a reward of {reward}")
        self._reward[0] = reward
        self.score += reward
        self.actions.append(action)
        self.over = bool(terminated or truncated or len(self.actions) >= self._step_limit)
        self._observe(observation)
        return TERMINATED if terminated else TRUNCATED if self.over else RUNNING

    def _observe(self, observation: Any) -> None:
        self.raw_observation = observation
        self.spaces.flatten(observation, self.observation)
        if self.on_step is not None:
            self.on_step()


@compiled
def _seed(dice: Record, seed: int, stream: int, index: int) -> int:
    """The environment's seed. The dice are left seeded for the agent."""
    seed_dice(dice, seed, stream, index)
    drawn = roll(dice) >> np.uint64(32)  # older generators take no more bits
    seed_dice(dice, seed, AGENT + stream, index)
    return int(np.int64(drawn))
