"""A case for each open direction, of built-in features, a user's, or both."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from paclab.agents.cases.pacman.brain import PacmanKind, look
from paclab.agents.cases.pacman.words import PHRASES
from paclab.agents.cases.retrieval import Reasoner
from paclab.agents.cases.scales import bin_quantities
from paclab.agents.cases.settings import CaseSettings
from paclab.agents.cases.similarity import Feature
from paclab.games.board import MEMBER, SIZE
from paclab.games.setup import Setup
from paclab.jit import Record, method
from paclab.mazes.directions import NONE
from paclab.observations.direction_case import (
    ESCAPE,
    FEATURE_SETS,
    DirectionInputs,
    new_direction_inputs,
    observe_directions,
)
from paclab.observations.feature_set import FeatureSet


class DirectionSight(NamedTuple):
    inputs: DirectionInputs
    levels: int


class DirectionKind(PacmanKind):
    has_case_per_action = True

    def __init__(self, settings: CaseSettings, own: FeatureSet | None) -> None:
        super().__init__(settings)
        self.own = own
        self.observation = f"{settings.cases}-case/1"
        self.built_in = FEATURE_SETS[settings.cases] if own is None or own.extends else ()
        self.quantities = () if own is None else own.names

    def binned_features(self) -> list[Feature]:
        most = self.settings.levels - 1
        return [Feature(name, self.settings.weight(name), most) for name in self.built_in]

    def phrases(self, bins: Sequence[int]) -> list[str]:
        texts = (
            PHRASES[name](value, self.settings.levels)
            for name, value in zip(self.built_in, bins, strict=True)
            if self.settings.weight(name)
        )
        return [text for text in texts if text]

    def labels(self) -> dict[str, np.ndarray]:
        sizes = [self.settings.levels] + [self.settings.resolution] * bool(self.quantities)
        return {"binning": np.array(sizes, "i8")}

    def sight(self, setup: Setup) -> DirectionSight:
        inputs = new_direction_inputs(setup, len(self.built_in), self.own)
        return DirectionSight(inputs, self.settings.levels)


@method(look, DirectionSight)
def _look(
    sight: DirectionSight, reasoner: Reasoner, world: Record, state: Record, action: int
) -> tuple[Any, int]:
    inputs, levels, exits = sight.inputs, sight.levels, np.int64(world.exits[state.pacman.node])
    observe_directions(inputs, world, state)
    for n in range(SIZE[exits]):
        direction = MEMBER[exits, n]
        case, quantities = reasoner.seen[direction], reasoner.quantities[direction]
        for feature in range(inputs.built_in):
            # The last bin of `escape` is kept for a way out that no ghost can close.
            stretched = inputs.shares[direction, feature] * (levels - (feature == ESCAPE))
            case[feature] = min(int(stretched), levels - 1)
        for feature in range(len(quantities)):
            quantities[feature] = inputs.own[0].values[direction, feature]
        bin_quantities(reasoner.base.edges, quantities, case)
    return exits, NONE
