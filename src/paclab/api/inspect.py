"""`paclab.inspect`."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from paclab.agents.agent import Agent
from paclab.agents.cases import CaseAgent
from paclab.agents.cases.advice import Advice, Case, value_text
from paclab.agents.loading import AgentLike, load
from paclab.errors import PaclabError
from paclab.files import PathLike
from paclab.games.environment import EnvSetup
from paclab.games.game import Game
from paclab.games.mixture import Mixture
from paclab.games.rules import MAX_TICKS
from paclab.games.setup import Setup
from paclab.runs.episodes import observation_after
from paclab.runs.match import Match
from paclab.settings import whole_number

DEFAULT_TOP = 5
MAX_TOP = 10**6


@dataclass(frozen=True, repr=False)
class Inspection:
    """What an agent is and, for `table` and `cbr`, what its cases hold."""

    agent: Agent
    most_used: list[Case]
    """Empty for an agent without cases."""

    @property
    def kind(self) -> str:
        return self.agent.kind

    @property
    def settings(self) -> dict[str, Any]:
        return self.agent.settings.as_dict()

    @property
    def origin(self) -> dict[str, Any] | None:
        """How it was trained; None if paclab did not train it."""
        return None if self.agent.origin is None else self.agent.origin.as_dict()

    @property
    def facts(self) -> dict[str, Any]:
        """Figures on what it has learnt, such as its size."""
        return self.agent.facts()

    @property
    def features(self) -> list[str]:
        """The names of the user's features that it learnt with."""
        return [] if self.agent.features is None else list(self.agent.features.names)

    def advice(self, game: Any) -> Advice:
        """The cases that it retrieves if it must decide in this position, and what they advise.

        For an agent of a Gymnasium environment, the position is an observation.
        """
        agent = self._with_cases("no case to retrieve")
        if isinstance(agent.setup, EnvSetup) and not isinstance(game, Game):
            return agent.advice_on(game)
        if not isinstance(game, Game):
            raise PaclabError(f"a position is a paclab.Game, not {game!r:.80}")
        if game.over:
            raise PaclabError(f"the game ended at tick {game.tick:,}: ask about an earlier one")
        player = agent.player(game.setup, 0, 0)
        player.act(game)
        return player.advice()

    def position(self, tick: int, setup: Setup | None = None, seed: int = 0, index: int = 0) -> Any:
        """Game `index` of `seed` as the agent plays it, after `tick` ticks or at its end."""
        tick, setup = whole_number("tick", tick, 0, MAX_TICKS), setup or self.agent.setup
        if isinstance(setup, EnvSetup):
            return observation_after(self.agent, setup, seed, index, tick)
        match = Match(self.agent, setup, seed, index)
        while match.game.tick < tick and not match.game.over:
            match.step()
        return match.game

    def to_csv(self, path: PathLike, overwrite: bool = False) -> None:
        """One row a case: its counts, values and features, and those in words."""
        self._with_cases("no cases to export").to_csv(path, overwrite)

    def as_dict(self) -> dict[str, Any]:
        return {
            "agent": self.agent.name,
            "kind": self.kind,
            "observation": self.agent.observation,
            "settings": self.settings,
            "origin": self.origin,
            "features": self.features,
            "facts": self.facts,
            "most_used": list(map(asdict, self.most_used)),
        }

    def _with_cases(self, lack: str) -> CaseAgent:
        if not isinstance(self.agent, CaseAgent):
            raise PaclabError(f"{self.agent.name} has {lack}: only table and cbr agents do")
        return self.agent

    def _training(self) -> Iterator[str]:
        if (origin := self.agent.origin) is None:
            return
        played = self.agent.setup if origin.mixture is None else Mixture.from_dict(origin.mixture)
        yield f"  on {played}, seed {origin.seed}, for {origin.budget}"
        yield f"  {origin.episodes:,} games, {origin.decisions:,} decisions, {origin.ticks:,} ticks"
        if origin.reward is not None:
            yield f"  with the reward {origin.reward}"
        if origin.started_from is not None:
            yield f"  starting from {origin.started_from}"
        yield f"  with paclab {origin.paclab_version}"

    def _features(self) -> Iterator[str]:
        if (own := self.agent.features) is not None:
            role = "beside" if own.extends else "in place of"
            yield f"  {own.name} (digest {own.digest[:8]}), {role} the built-in ones"
            yield f"  {', '.join(own.names)}"

    def _cases(self) -> Iterator[str]:
        for case in self.most_used:
            kind = self._with_cases("no cases").case_kind
            values = ", ".join(map(value_text, case.values))
            worth = "value" if kind.has_case_per_action else f"{', '.join(map(str, kind.actions))}:"
            yield f"  case {case.number}, used {case.uses:,} times; {worth} {values}"
            yield f"    {case.words}"

    def __repr__(self) -> str:
        sections = {
            "Trained": list(self._training()),
            "Features": list(self._features()),
            "Settings": _listed(self.settings),
            "Facts": _listed(self.facts),
            "Most used cases": list(self._cases()),
        }
        texts = ["\n".join([title, *lines]) for title, lines in sections.items() if lines]
        return "\n\n".join([f"{self.agent.name}: a {self.kind} agent", *texts])


def inspect(
    agent: AgentLike,
    *,
    game: str | None = None,
    top: int = DEFAULT_TOP,
    features: Any = None,
    kind: Any = None,
    env: Any = None,
) -> Inspection:
    """An agent's kind, settings and origin, and the `top` most used cases of a case base.

    `agent` is anything that `load` takes; `game` chooses among shipped agents. Advice on a
    position needs the user's own `features` or `env` again, as a file holds no code.
    """
    top = whole_number("top", top, 0, MAX_TOP)
    loaded = load(agent, game=game, features=features, kind=kind)
    if env is not None:
        loaded = loaded.remade(loaded.settings, loaded.features)
        loaded.trained_on = loaded.setup.but(env=env)
    return Inspection(loaded, loaded.most_used(top) if isinstance(loaded, CaseAgent) else [])


def _listed(values: Mapping[str, Any]) -> list[str]:
    width = max(map(len, values), default=0)
    return [f"  {key:<{width}}  {value}" for key, value in values.items()]
