"""The keys that a study varies, and how a choice of their values becomes a trial."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from paclab.agents.agent import Agent
from paclab.agents.loading import load
from paclab.agents.registry import DEFAULT_LEARNER, KINDS, agent_class
from paclab.errors import PaclabError, unknown
from paclab.games.setup import GAMES
from paclab.runs.spec import BUDGET_KEYS, RunRequest, RunSpec, located, overlaid
from paclab.studies.trials.trial import PackedAgent, Trial

TABLES = ("settings", "rules")
RULE_KEYS = tuple(dict.fromkeys(key for rules in GAMES.values() for key in rules.model_fields))


class TrialRequest(RunRequest):
    """The keys of `train --config`, or an `agent` that plays without training."""

    agent: Any = None


RUN_KEYS = tuple(key for key in TrialRequest.model_fields if key not in (*TABLES, "seed"))


def flattened(factors: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """A table of factors, with the entries of its `settings` and `rules` as dotted keys."""
    for key, value in factors.items():
        if key in TABLES and isinstance(value, Mapping):
            yield from ((f"{key}.{name}", inner) for name, inner in value.items())
        else:
            yield key, value


def short_name(factor: str) -> str:
    return factor.rpartition(".")[2]


def with_values(requested: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """The request with a value for each factor. A bare key is a run's key, a setting or a rule."""
    if len(BUDGET_KEYS & values.keys()) > 1:
        raise PaclabError("vary one budget only: decisions, episodes or seconds")
    requested = overlaid(
        requested, {key: value for key, value in values.items() if key in RUN_KEYS}
    )
    for factor, value in values.items():
        if factor not in RUN_KEYS:
            requested = overlaid(
                requested, {_table_of(factor, requested): {short_name(factor): value}}
            )
    return requested


def _table_of(factor: str, requested: Mapping[str, Any]) -> str:
    table = factor.rpartition(".")[0]
    if table in TABLES:
        return table
    if factor in ("seed", "seeds"):
        raise PaclabError("the seed is not a factor: write `seeds = 5` at the top of the file")
    kind = str(requested.get("agent") or requested.get("learner") or DEFAULT_LEARNER).lower()
    if kind not in KINDS or requested.get("start") is not None:
        # Only the agent's file can tell what settings there are; it is asked later.
        return "rules" if factor in RULE_KEYS else "settings"
    settings = agent_class(kind).settings_class.model_fields
    if factor in settings:
        return "settings"
    if factor in RULE_KEYS:
        return "rules"
    raise unknown(f"{kind} setting, rule or key", factor, [*settings, *RULE_KEYS, *RUN_KEYS])


class TrialMaker:
    """Checks requests and makes trials of them, reading each agent's file once."""

    def __init__(self, folder: Path) -> None:
        """Files that a request names are looked for in `folder` first."""
        self.folder = folder
        self._agents: dict[tuple[Any, str | None], Agent] = {}

    def trial(self, requested: Mapping[str, Any]) -> Trial:
        """The trial for seed 0."""
        request = TrialRequest.checked(
            {**requested, **located({"maze": requested.get("maze")}, self.folder)}
        )
        trial = self._training(request) if request.agent is None else self._playing(request)
        trial.setup.worlds  # noqa: B018 - rules that do not fit the maze are found here
        return trial

    def _training(self, request: TrialRequest) -> Trial:
        start = None if request.start is None else self._load(request.start, request.game)
        spec = RunSpec.of(
            {key: getattr(request, key) for key in RunRequest.model_fields} | {"start": start}
        )
        packed = None if start is None else PackedAgent.of(start)
        return Trial(spec.setup, 0, request.test_games, replace(spec, start=None), packed)

    def _playing(self, request: TrialRequest) -> Trial:
        agent = self._load(request.agent, request.game).configured(request.preset, request.settings)
        setup = agent.setup.but(request.game, request.ghosts, request.maze, request.rules)
        return Trial(setup, 0, request.test_games, None, PackedAgent.of(agent))

    def _load(self, name: Any, game: str | None) -> Agent:
        if not isinstance(name, str | Path | Agent):
            raise PaclabError(f"an agent is a name or a file, not {name!r}")
        if (name, game) not in self._agents:
            self._agents[name, game] = load(self._beside(name), game=game)
        return self._agents[name, game]

    def source(self, name: Any) -> str:
        """How a file in any other folder can name an agent."""
        name = str(self._beside(name.name if isinstance(name, Agent) else name))
        return name if name.lower() in KINDS else str(Path(name).resolve())

    def _beside(self, name: Any) -> Any:
        is_file = isinstance(name, str) and name.lower() not in KINDS
        return self.folder / name if is_file and (self.folder / name).exists() else name
