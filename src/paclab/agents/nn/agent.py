"""What `dqn` and `neural` agents share: their arrays are the weights of one network."""

from abc import abstractmethod
from typing import Any

from paclab.agents.brain import CompiledAgent
from paclab.agents.nn.network import Network, import_weights, layer_views
from paclab.agents.storage import Arrays
from paclab.observations.feature_set import FeatureSet


class NetworkAgent(CompiledAgent):
    def __init__(self, settings: Any, arrays: Arrays, features: FeatureSet | None = None) -> None:
        super().__init__(settings, arrays, features)
        self._network()  # refuses arrays that do not fit

    def facts(self) -> dict[str, Any]:
        return {"weights": sum(view.size for view in layer_views(self._network()).values())}

    @abstractmethod
    def _blank_network(self) -> Network:
        """A network of the shape that the settings call for."""

    def _network(self) -> Network:
        """A network with the agent's weights, and scratch space of its own."""
        network = self._blank_network()
        import_weights(network, self.arrays)
        return network
