"""The trained `table` and `cbr` agents."""

from typing import Any

from paclab.agents.agent import Step
from paclab.agents.brain import CompiledAgent
from paclab.agents.cases.base import new_base
from paclab.agents.cases.learner import CbrLearner, TableLearner
from paclab.agents.cases.presets import CBR_PRESETS, TABLE_PRESETS
from paclab.agents.cases.reasoning import CaseBrain, new_brain
from paclab.agents.cases.settings import CaseSettings, CbrSettings, TableSettings
from paclab.agents.storage import Arrays
from paclab.games.setup import Setup
from paclab.observations import case


class CaseAgent(CompiledAgent):
    observation = case.NAME

    def __init__(self, settings: CaseSettings, arrays: Arrays) -> None:
        super().__init__(settings, arrays)
        self._base = new_base(settings, self.arrays)

    def brain(self, setup: Setup) -> CaseBrain:
        return new_brain(setup, self.settings, self._base)

    def step(self, setup: Setup) -> Step:
        is_watchful = self.settings.cases == "thesis" and self.settings.decide != "move"
        return "tick" if is_watchful else "move"

    def facts(self) -> dict[str, Any]:
        return {"cases": len(self.arrays["uses"])}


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
