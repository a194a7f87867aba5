"""The trained `dqn` agent."""

from paclab.agents.dqn.learner import DqnLearner
from paclab.agents.dqn.rewards import Rewards
from paclab.agents.dqn.settings import DqnSettings
from paclab.agents.dqn.values import DqnBrain, blank_network
from paclab.agents.nn.agent import NetworkAgent
from paclab.agents.nn.network import Network
from paclab.games.setup import Setup
from paclab.observations import features


class Dqn(NetworkAgent):
    kind = "dqn"
    settings_class = DqnSettings
    learner_class = DqnLearner
    observation = features.NAME

    def brain(self, setup: Setup) -> DqnBrain:
        return DqnBrain(self._network(), features.new_features(setup))

    def rewards(self, setup: Setup) -> Rewards:
        """What its values are sums of."""
        return Rewards.of(self.settings)

    def _blank_network(self) -> Network:
        return blank_network(self.settings)
