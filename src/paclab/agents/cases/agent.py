"""The trained `table` and `cbr` agents."""

from typing import Any

import numpy as np

from paclab.agents.agent import Step
from paclab.agents.brain import CompiledAgent, CompiledPlayer
from paclab.agents.cases.advice import Advice, Case, Retrieval
from paclab.agents.cases.base import new_base
from paclab.agents.cases.index import NO_CASE
from paclab.agents.cases.learner import CbrLearner, TableLearner
from paclab.agents.cases.presets import CBR_PRESETS, TABLE_PRESETS
from paclab.agents.cases.reasoning import CaseBrain, new_brain
from paclab.agents.cases.settings import CaseSettings, CbrSettings, TableSettings
from paclab.agents.cases.similarity import similarity
from paclab.agents.cases.words import describe, feature_names
from paclab.agents.storage import Arrays
from paclab.files import PathLike, write_csv
from paclab.games.game import Game
from paclab.games.setup import Setup
from paclab.mazes.directions import ACTIONS
from paclab.observations import case, direction_case


class CaseAgent(CompiledAgent):
    observation = f"{case.NAME} {direction_case.NAME}"

    def __init__(self, settings: CaseSettings, arrays: Arrays) -> None:
        super().__init__(settings, arrays)
        self._base = new_base(settings, self.arrays)

    def brain(self, setup: Setup) -> CaseBrain:
        return new_brain(setup, self.settings, self._base)

    def player(self, setup: Setup, seed: int, index: int) -> "CasePlayer":
        return CasePlayer(self, setup, seed, index)

    def step(self, setup: Setup) -> Step:
        is_watchful = self.settings.cases == "thesis" and self.settings.decide != "move"
        return "tick" if is_watchful else "move"

    def facts(self) -> dict[str, Any]:
        uses = self.arrays["uses"]
        return {
            "cases": len(uses),
            "retrievals": int(uses.sum(dtype=float)),
            "median_uses": float(np.median(uses)) if len(uses) else 0.0,
            "cases_never_reused": int(np.count_nonzero(uses <= 1)),
        }

    def case(self, number: int) -> Case:
        features = self.arrays["features"][number].tolist()
        return Case(
            number=number,
            uses=int(self.arrays["uses"][number]),
            updates=int(self.arrays["updates"][number]),
            features=features,
            values=self.arrays["values"][number].tolist(),
            words=describe(self.settings, features),
        )

    def most_used(self, count: int) -> list[Case]:
        order = np.argsort(-self.arrays["uses"], kind="stable")
        return [self.case(number) for number in order[:count].tolist()]

    def to_csv(self, path: PathLike) -> None:
        """One row a case."""
        values = ["value"] if self.settings.actions == 1 else [f"value_{way}" for way in ACTIONS]
        header = ["case", "uses", "updates", *values, *feature_names(self.settings), "words"]
        rows = (
            (row.number, row.uses, row.updates, *row.values, *row.features, row.words)
            for row in map(self.case, range(len(self.arrays["uses"])))
        )
        write_csv(path, header, rows)


class CasePlayer(CompiledPlayer):
    def __init__(self, agent: CaseAgent, setup: Setup, seed: int, index: int) -> None:
        super().__init__(agent.brain(setup), setup, seed, index)
        self._agent = agent

    def explain(self, game: Game) -> str | None:
        return self.advice().briefly() if self.values else None

    def advice(self) -> Advice:
        """The last decision, and the cases behind it. There must have been one."""
        values = self.values
        best = max(values, key=values.__getitem__)
        return Advice(ACTIONS[best], [self._retrieval(*option) for option in values.items()])

    def _retrieval(self, direction: int, value: float) -> Retrieval:
        settings, decision = self._agent.settings, self.brain.decisions[0]
        features = decision["features"] if settings.actions > 1 else self.brain.seen[direction]
        seen, number = describe(settings, features.tolist()), int(decision["cases"][direction])
        if number == NO_CASE:
            return Retrieval(ACTIONS[direction], seen, None, None, None)
        alike = similarity(self.brain.base.case_metric, decision["distances"][direction])
        return Retrieval(ACTIONS[direction], seen, self._agent.case(number), alike, value)


class Table(CaseAgent):
    kind = "table"
    settings_class = TableSettings
    presets = TABLE_PRESETS
    learner_class = TableLearner


class Cbr(CaseAgent):
    kind = "cbr"
    settings_class = CbrSettings
    presets = CBR_PRESETS
    learner_class = CbrLearner
