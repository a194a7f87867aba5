"""The trained `dqn` agent."""

from typing import Any, ClassVar

import numpy as np

from paclab.agents.agent import Player, Preset
from paclab.agents.brain import CompiledPlayer
from paclab.agents.dqn.learner import DqnLearner
from paclab.agents.dqn.rewards import Rewards
from paclab.agents.dqn.scales import Scales
from paclab.agents.dqn.settings import CAREFUL_CLEARING, DqnSettings
from paclab.agents.dqn.values import DqnBrain, blank_network, new_brain, own_count
from paclab.agents.loading import SHIPPED, read_agent
from paclab.agents.nn.agent import NetworkAgent
from paclab.agents.nn.network import Network
from paclab.agents.storage import Arrays
from paclab.games.game import Game
from paclab.games.setup import Setup
from paclab.observations.feature_set import FeatureSet

VERSION_1_SETTINGS = {
    "inputs": 1,
    "patience": 0,
    "pill_reward": 0.0,
    "hurry_ticks": 0,
    "separate_levels": False,
}


class Dqn(NetworkAgent):
    kind = "dqn"
    settings_class = DqnSettings
    learner_class = DqnLearner
    presets: ClassVar = {
        "careful": Preset("rewards for clearing a maze, in a long run", CAREFUL_CLEARING)
    }

    def __init__(self, settings: Any, arrays: Arrays, features: FeatureSet | None = None) -> None:
        super().__init__(settings, arrays, features)
        self.scales = Scales(own_count(features))
        self.scales.restore(arrays)

    @property
    def observation(self) -> str:
        return f"features/{self.settings.inputs}"

    @classmethod
    def upgraded(cls, version: int, settings: dict[str, Any]) -> dict[str, Any]:
        return VERSION_1_SETTINGS | settings if version == 1 else settings

    def brain(self, setup: Setup) -> DqnBrain:
        agent = self.suited(setup)
        return new_brain(agent._network(), setup, agent.settings, agent.features, agent.scales)

    def player(self, setup: Setup, seed: int, index: int) -> Player:
        names = () if self.features is None else self.features.names
        return DqnPlayer(names, self.brain(setup), setup, seed, index)

    def rewards(self, setup: Setup) -> Rewards:
        """What its values are sums of, unless it learnt from a reward of the user's."""
        return Rewards.of(self.suited(setup).settings, setup)

    def facts(self) -> dict[str, Any]:
        """With the size of the weights that leave each of the user's features."""
        names = () if self.features is None else self.features.names
        sizes = np.linalg.norm(self.arrays["hidden0.weight"], axis=0)[::-1][: len(names)][::-1]
        return super().facts() | {
            f"weight of {name}": round(size, 2)
            for name, size in zip(names, sizes.tolist(), strict=True)
        }

    def suited(self, setup: Setup) -> Any:
        """Itself, unless it is a shipped specialist and this is not the game that it learnt."""
        general = SHIPPED / f"{self.kind}-{setup.game}-general.safetensors"
        if not (self.shipped and general.exists()) or _task(setup) == _task(self.setup):
            return self
        preset = None if setup.worlds["goal"].item() else "careful"  # as it learnt to clear mazes
        return read_agent(general).configured(preset, {"patience": self.settings.patience})

    def _blank_network(self) -> Network:
        return blank_network(self.settings, self.features)


def _task(setup: Setup) -> tuple[Any, ...]:
    rules = setup.rules.model_dump(exclude={"lives", "tick_limit", "goal"})
    return [maze.name for maze in setup.mazes], setup.team.name, setup.worlds["goal"].item(), rules


class DqnPlayer(CompiledPlayer):
    def __init__(self, names: tuple[str, ...], *arguments: Any) -> None:
        super().__init__(*arguments)
        self._names = names
        self._action: int | None = None

    def act(self, game: Game) -> int:
        self._action = action = super().act(game)
        return action

    def explain(self, game: Game) -> str | None:
        """The user's features of the direction that was taken."""
        if self._action is None or not self._names:
            return None
        values = self.brain.own.vectors[0]["values"][self._action].tolist()
        return ", ".join(map("{} {:.4g}".format, self._names, values))
