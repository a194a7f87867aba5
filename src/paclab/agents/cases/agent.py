"""The trained `table` and `cbr` agents."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, cast

import numpy as np

from paclab.agents.agent import Step
from paclab.agents.brain import CompiledAgent, CompiledPlayer
from paclab.agents.cases import defaults
from paclab.agents.cases.advice import Advice, Case, Retrieval, table_lines
from paclab.agents.cases.base import new_base
from paclab.agents.cases.gym.kind import EnvKind, Layout, choose, play_out
from paclab.agents.cases.kind import CaseKind
from paclab.agents.cases.pacman.brain import CaseBrain, PacmanKind, new_brain
from paclab.agents.cases.pacman.learner import pacman_kind
from paclab.agents.cases.presets import CBR_PRESETS, TABLE_PRESETS
from paclab.agents.cases.retrieval import Reasoner, new_reasoner
from paclab.agents.cases.settings import CaseSettings, CbrSettings, TableSettings
from paclab.agents.cases.similarity import similarity_of
from paclab.agents.storage import Arrays
from paclab.errors import PaclabError
from paclab.files import PathLike, write_csv
from paclab.games.environment import EnvSetup
from paclab.games.environment_episode import Episode
from paclab.games.game import Game
from paclab.games.records import DICE
from paclab.games.setup import Setup
from paclab.observations.direction_case import named_lines
from paclab.observations.feature_set import FeatureSet
from paclab.outputs import output

FIRST_OBSERVATIONS = ("case/1", "direction-case/1")
"""Files name these two together, whichever their agent sees."""
VERSION_1 = {
    "neighbours": 1,
    "scale_reward": True,
    "gap_increase": 0.0,
    "annealing": 0.0,
    "patience": 0,
}


class CaseAgent(CompiledAgent):
    env_learner_class: ClassVar[Any]

    def __init__(
        self, settings: CaseSettings, arrays: Arrays, features: FeatureSet | None = None
    ) -> None:
        super().__init__(settings, arrays, features)
        self.case_kind: CaseKind
        if settings.cases == "environment":
            self.case_kind = EnvKind(settings, Layout.stored(arrays))
        else:
            self.case_kind = pacman_kind(settings, features)
        self._base = new_base(self.case_kind, self.arrays)

    @property
    def observation(self) -> str:
        name = self.case_kind.observation
        return " ".join(FIRST_OBSERVATIONS) if name in FIRST_OBSERVATIONS else name

    @classmethod
    def upgraded(cls, version: int, settings: dict[str, Any]) -> dict[str, Any]:
        known = {key: it for key, it in VERSION_1.items() if key in cls.settings_class.model_fields}
        return settings if version > 1 else known | settings

    @classmethod
    def learner_for(cls, setup: Setup) -> Any:
        return cls.env_learner_class if isinstance(setup, EnvSetup) else cls.learner_class

    def brain(self, setup: Setup) -> CaseBrain:
        return new_brain(self._pacman_kind, self._reasoner(), setup)

    def player(self, setup: Setup, seed: int, index: int) -> "CasePlayer":
        return CasePlayer(self, setup, seed, index)

    def step(self, setup: Setup) -> Step:
        return "tick" if self._pacman_kind.decides_within_moves else "move"

    def play_episode(self, episode: Episode) -> None:
        self._env_kind.check_spaces(episode.spaces)
        play_out(self._env_kind.sight, self._reasoner(), episode.link, episode.dice)

    def advice_on(self, observation: Any) -> Advice:
        """What it makes of an observation of its environment."""
        kind, reasoner = self._env_kind, self._reasoner()
        spaces = cast(EnvSetup, self.setup).spaces
        kind.check_spaces(spaces)
        numbers = np.zeros(len(kind.layout.names))
        spaces.flatten(observation, numbers)
        choose(kind.sight, reasoner, numbers, np.zeros(1, DICE)[0])
        return self.advice(reasoner, dict(enumerate(reasoner.advised.tolist())))

    def advice(self, reasoner: Reasoner, values: Mapping[int, float]) -> Advice:
        """The reasoner's last decision, which gave the open actions these values."""
        best = max(values, key=values.__getitem__)
        retrievals = [self._retrieval(reasoner, *option) for option in values.items()]
        return Advice(self.case_kind.actions[best], retrievals)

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
        quantities = self._base.quantities[: self._base.size[0]][number].tolist()
        return Case(
            number=number,
            uses=int(self.arrays["uses"][number]),
            updates=int(self.arrays["updates"][number]),
            features=features,
            quantities=dict(zip(self.case_kind.quantities, quantities, strict=True)),
            values=self.arrays["values"][number].tolist(),
            words=self.case_kind.describe(features, quantities),
        )

    def most_used(self, count: int) -> list[Case]:
        order = np.argsort(-self.arrays["uses"], kind="stable")
        return [self.case(number) for number in order[:count].tolist()]

    def to_csv(self, path: PathLike, overwrite: bool = False) -> None:
        """One row a case. A quantity is given as it was seen, and any other feature by its bin."""
        kind = self.case_kind
        values = ["value"] if kind.has_case_per_action else [f"value_{it}" for it in kind.actions]
        names = [feature.name for feature in kind.features]
        binned = len(names) - len(kind.quantities)

        def row(case: Case) -> list[Any]:
            features = [*case.features[:binned], *case.quantities.values()]
            return [case.number, case.uses, case.updates, *case.values, *features, case.words]

        rows = map(row, map(self.case, range(len(self.arrays["uses"]))))
        with output(path, overwrite) as draft:
            write_csv(draft, ["case", "uses", "updates", *values, *names, "words"], rows)

    def _reasoner(self) -> Reasoner:
        return new_reasoner(self.case_kind, self._base)

    @cached_property
    def _pacman_kind(self) -> PacmanKind:
        if not isinstance(self.case_kind, PacmanKind):
            raise PaclabError(
                f"{self.name} learnt a Gymnasium environment, and cannot play Pac-Man"
            )
        return self.case_kind

    @cached_property
    def _env_kind(self) -> EnvKind:
        if not isinstance(self.case_kind, EnvKind):
            raise PaclabError(
                f"{self.name} learnt Pac-Man. Train one for an environment with "
                f"`paclab train {self.kind} --env ID`"
            )
        return self.case_kind

    def _retrieval(self, reasoner: Reasoner, action: int, value: float) -> Retrieval:
        kind = self.case_kind
        row = kind.row_of(action)
        found, quantities = reasoner.found[row], reasoner.quantities[row].tolist()
        seen = kind.describe(reasoner.seen[row].tolist(), quantities)
        own = kind.actions[action], seen, dict(zip(kind.quantities, quantities, strict=True))
        cases = found["cases"][: found["count"]].tolist()
        if not cases:
            return Retrieval(*own)
        alike = similarity_of(self._base.metric, found["distances"][0].item())
        shares = dict(zip(cases, found["shares"].tolist(), strict=False))
        return Retrieval(*own, self.case(cases[0]), alike, value, shares)


class CasePlayer(CompiledPlayer):
    def __init__(self, agent: CaseAgent, setup: Setup, seed: int, index: int) -> None:
        super().__init__(agent.brain(setup), setup, seed, index, agent)
        self._owner = agent

    def explain(self, game: Game) -> str | None:
        """`advice().briefly()`, without the time that it takes to put cases into words."""
        if not (values := self.values):
            return None
        reasoner, kind = self.brain.reasoner, self._owner.case_kind
        found, best, rows = reasoner.found, max(values, key=values.__getitem__), []
        for action, value in values.items():
            row = kind.row_of(action)
            case = found["cases"][row, 0].item() if found["count"][row] else None
            alike = similarity_of(reasoner.base.metric, found["distances"][row, 0].item())
            rows.append((kind.actions[action], case, alike, value))
        named = zip(kind.quantities, reasoner.quantities[kind.row_of(best)].tolist(), strict=True)
        return "\n".join([*table_lines(kind.actions[best], rows), *named_lines(dict(named))])

    def advice(self) -> Advice:
        """The last decision, and the cases behind it. There must have been one."""
        return self._owner.advice(self.brain.reasoner, self.values)


class Table(CaseAgent):
    kind = "table"
    settings_class = TableSettings
    presets = TABLE_PRESETS
    learner_class = defaults.TableLearner
    env_learner_class = defaults.EnvTableLearner


class Cbr(CaseAgent):
    kind = "cbr"
    settings_class = CbrSettings
    presets = CBR_PRESETS
    learner_class = defaults.CbrLearner
    env_learner_class = defaults.EnvCbrLearner
