"""The trained `dqn` agent."""

from typing import Any

from paclab.agents.brain import CompiledAgent
from paclab.agents.dqn.learner import DqnLearner
from paclab.agents.dqn.settings import DqnSettings
from paclab.agents.dqn.values import DqnBrain, blank_network
from paclab.agents.network import Network, import_weights
from paclab.agents.storage import Arrays
from paclab.games.setup import Setup
from paclab.observations import features


class Dqn(CompiledAgent):
    kind = "dqn"
    settings_class = DqnSettings
    learner_class = DqnLearner
    observation = features.NAME

    def __init__(self, settings: DqnSettings, arrays: Arrays) -> None:
        super().__init__(settings, arrays)
        self._network()  # refuses arrays that do not fit

    def brain(self, setup: Setup) -> DqnBrain:
        return DqnBrain(self._network(), features.new_features(setup))

    def facts(self) -> dict[str, Any]:
        return {"weights": sum(array.size for array in self.arrays.values())}

    def _network(self) -> Network:
        network = blank_network(self.settings)
        import_weights(network, self.arrays)
        return network
