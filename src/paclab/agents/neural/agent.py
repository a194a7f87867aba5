"""The trained `neural` agent."""

from typing import Any

from paclab.agents.agent import Step
from paclab.agents.brain import CompiledAgent
from paclab.agents.network import Network, import_weights
from paclab.agents.neural.learner import NeuralLearner
from paclab.agents.neural.settings import PRESETS, NeuralSettings
from paclab.agents.neural.values import NeuralBrain, blank_network, decides_every_tick, new_brain
from paclab.agents.storage import Arrays
from paclab.games.setup import Setup
from paclab.observations import paper


class Neural(CompiledAgent):
    kind = "neural"
    settings_class = NeuralSettings
    presets = PRESETS
    learner_class = NeuralLearner
    observation = paper.NAME

    def __init__(self, settings: NeuralSettings, arrays: Arrays) -> None:
        super().__init__(settings, arrays)
        self._network()  # refuses arrays that do not fit

    def brain(self, setup: Setup) -> NeuralBrain:
        return new_brain(self._network(), self.settings, setup)

    def step(self, setup: Setup) -> Step:
        return "tick" if decides_every_tick(setup) else "move"

    def facts(self) -> dict[str, Any]:
        return {"weights": sum(array.size for array in self.arrays.values())}

    def _network(self) -> Network:
        network = blank_network(self.settings)
        import_weights(network, self.arrays)
        return network
