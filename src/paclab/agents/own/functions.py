"""Users' features, rewards and classes of agent."""

import inspect
from typing import Any

import numpy as np

from paclab.agents.agent import Agent
from paclab.agents.own.answers import (
    PAYMENT,
    answer_as_features,
    answer_as_reward,
    features_of,
)
from paclab.agents.own.binding import Binding, Question, address_of, call_binding
from paclab.agents.own.bot_view import View
from paclab.agents.own.code import Code, Owned, Role
from paclab.agents.own.guard import BadAnswer
from paclab.agents.own.sources import load_named
from paclab.errors import PaclabError
from paclab.files import PathLike
from paclab.games.environment import EnvSetup
from paclab.games.game import Game
from paclab.games.records import STATE
from paclab.games.setup import Setup
from paclab.jit import Record, compiled
from paclab.jit.pointers import stack_record
from paclab.observations.feature_set import (
    FEATURE_CODE,
    FEATURES,
    MAX_FEATURES,
    VECTORS,
    FeatureSet,
)
from paclab.rewards.reward import REWARD_FUNCTION, Reward, function_records

FEATURES_ROLE = Role("features", "features(view, action)", ("features", "Features"), arguments=2)
REWARD_ROLE = Role("reward", "reward(before, after)", ("reward", "Reward"), arguments=2)
FEATURES_QUESTION = Question(answer_as_features, (STATE, int, VECTORS))
REWARD_QUESTION = Question(answer_as_reward, (STATE, STATE, PAYMENT))

_new_payment = stack_record(PAYMENT)


class _OwnFunction(Owned):
    digest: Any

    def __init__(self, code: Code) -> None:
        self.code, self.name, self.digest = code, code.name, code.digest
        self.thread_safe = code.is_fast
        self._bound: dict[Setup, tuple[np.ndarray, Binding]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_bound": {}}


class OwnFeatures(_OwnFunction, FeatureSet):
    def __init__(self, code: Code, setup: Setup) -> None:
        super().__init__(code)
        self.extends = getattr(code.thing, "extends", False) is True
        game = Game(setup)
        self.names = code.guard.call(0, _names, code.begin(), View(game))

    def address(self, setup: Setup) -> int:
        if setup not in self._bound:
            binding = Binding(self.code, FEATURES_QUESTION, setup, list(self.names))
            binding.prepare()
            records = np.array([(FEATURES.address(_features), binding.address)], FEATURE_CODE)
            self._bound.setdefault(setup, (records, binding))
        return self._bound[setup][0].ctypes.data


class OwnReward(_OwnFunction, Reward):
    def records(self, setup: Setup) -> np.ndarray:
        if setup not in self._bound:
            binding = Binding(self.code, REWARD_QUESTION, setup)
            binding.prepare()
            records = function_records(REWARD_FUNCTION.address(_reward), binding.address)
            self._bound.setdefault(setup, (records, binding))
        return self._bound[setup][0].copy()


def load_features(features: Any, setup: Setup) -> OwnFeatures:
    """From a function or FILE.py[:NAME]. It is tried at the start of `setup`, for its names."""
    if isinstance(setup, EnvSetup):
        raise PaclabError(f"features are functions of a Pac-Man view, which {setup.game} has not")
    return OwnFeatures(Code(features, FEATURES_ROLE), setup)


def load_reward(reward: Any) -> OwnReward:
    """From a function or FILE.py[:NAME]."""
    return OwnReward(Code(reward, REWARD_ROLE))


def load_kind(source: PathLike) -> type[Agent]:
    """The subclass of `Agent` in FILE.py[:NAME]."""
    return load_named(source, "agent class", is_kind)


def is_kind(thing: Any) -> bool:
    return inspect.isclass(thing) and issubclass(thing, Agent) and not inspect.isabstract(thing)


def _names(function: Any, view: View) -> tuple[str, ...]:
    answer = function(view, view.legal_actions[0])
    if isinstance(answer, dict) and not all(isinstance(name, str) for name in answer):
        raise BadAnswer(f"{answer!r:.80} should have the features' names as its keys")
    names = list(answer if isinstance(answer, dict) else getattr(answer, "_fields", ()))
    count = len(features_of(answer, names))
    if not 1 <= count <= MAX_FEATURES:
        raise BadAnswer(f"has {count} features, but should have from 1 to {MAX_FEATURES}")
    return tuple(names or (f"feature {number}" for number in range(count)))


@compiled
def _features(binding: int, world: Record, state: Record, options: int, vectors: Record) -> None:
    call_binding(binding, address_of(state), options, address_of(vectors), 0)


@compiled
def _reward(binding: int, world: Record, before: Record, after: Record) -> float:
    payment = _new_payment()
    call_binding(binding, address_of(before), address_of(after), address_of(payment), 0)
    return payment.amount
