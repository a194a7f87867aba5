"""The evolved agent."""

from typing import Any

import numpy as np

from paclab.agents.brain import CompiledAgent, CompiledPlayer
from paclab.agents.evolve.learner import EvolveLearner
from paclab.agents.evolve.policy import (
    OBSERVATION,
    EvolveBrain,
    genome_length,
    input_names,
    new_brain,
)
from paclab.agents.evolve.scales import checked_scales
from paclab.agents.evolve.settings import EvolveSettings
from paclab.agents.storage import Arrays, take
from paclab.games.game import Game
from paclab.games.setup import Setup
from paclab.observations.direction_case import named_lines
from paclab.observations.feature_set import FeatureSet


class Evolve(CompiledAgent):
    kind = "evolve"
    settings_class = EvolveSettings
    learner_class = EvolveLearner
    observation = OBSERVATION

    def __init__(
        self, settings: EvolveSettings, arrays: Arrays, features: FeatureSet | None = None
    ) -> None:
        super().__init__(settings, arrays, features)
        self._genome = take(arrays, "genome", float, (genome_length(settings, features),))
        self._scales = checked_scales(arrays, features)

    def brain(self, setup: Setup) -> EvolveBrain:
        return new_brain(setup, self.settings, self.features, self._genome, self._scales)

    def player(self, setup: Setup, seed: int, index: int) -> "EvolvePlayer":
        return EvolvePlayer(self, setup, seed, index)

    def facts(self) -> dict[str, Any]:
        """With each input's weight in the sum."""
        weights = zip(
            input_names(self.settings, self.features),
            np.round(self._genome, 2).tolist(),
            strict=False,
        )
        return {"weights": len(self._genome)} | {f"weight of {name}": it for name, it in weights}


class EvolvePlayer(CompiledPlayer):
    def __init__(self, agent: Evolve, setup: Setup, seed: int, index: int) -> None:
        super().__init__(agent.brain(setup), setup, seed, index, agent)
        self._names = () if agent.features is None else agent.features.names

    def explain(self, game: Game) -> str | None:
        """The user's features of the best direction."""
        if not (self._names and (values := self.values)):
            return None
        vector = self.brain.directions.own["values"][0, max(values, key=values.__getitem__)]
        return "\n".join(named_lines(dict(zip(self._names, vector.tolist(), strict=False))))
