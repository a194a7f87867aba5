"""The trained `neural` agent."""

from typing import Any

from paclab.agents.agent import Step
from paclab.agents.neural.learner import NeuralLearner
from paclab.agents.neural.settings import PRESETS, NeuralSettings
from paclab.agents.neural.values import NeuralBrain, blank_network, decides_every_tick, new_brain
from paclab.agents.nn.agent import NetworkAgent
from paclab.agents.nn.network import Network
from paclab.games.setup import Setup
from paclab.observations import paper


class Neural(NetworkAgent):
    kind = "neural"
    settings_class = NeuralSettings
    presets = PRESETS
    learner_class = NeuralLearner
    observation = paper.NAME

    @classmethod
    def upgraded(cls, version: int, settings: dict[str, Any]) -> dict[str, Any]:
        return {"step_limit": 0, **settings} if version == 1 else settings

    def brain(self, setup: Setup) -> NeuralBrain:
        return new_brain(self._network(), self.settings, setup)

    def step(self, setup: Setup) -> Step:
        return "tick" if decides_every_tick(setup) else "move"

    def _blank_network(self) -> Network:
        return blank_network(self.settings)
