"""`paclab.inspect`."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from paclab.agents.agent import Agent
from paclab.agents.cases import CaseAgent
from paclab.agents.cases.advice import Advice, Case
from paclab.agents.loading import AgentLike, load
from paclab.errors import PaclabError
from paclab.files import PathLike
from paclab.games.game import Game
from paclab.games.rules import MAX_TICKS
from paclab.games.setup import Setup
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

    def advice(self, game: Game) -> Advice:
        """The cases that it retrieves if it must decide in this position, and what they advise."""
        agent = self._with_cases("no case to retrieve")
        if not isinstance(game, Game):
            raise PaclabError(f"a position is a paclab.Game, not {game!r:.80}")
        if game.over:
            raise PaclabError(f"the game ended at tick {game.tick:,}: ask about an earlier one")
        player = agent.player(game.setup, 0, 0)
        player.act(game)
        return player.advice()

    def position(
        self, tick: int, setup: Setup | None = None, seed: int = 0, index: int = 0
    ) -> Game:
        """Game `index` of `seed` as the agent plays it, after `tick` ticks or at its end."""
        tick = whole_number("tick", tick, 0, MAX_TICKS)
        match = Match(self.agent, setup or self.agent.setup, seed, index)
        while match.game.tick < tick and not match.game.over:
            match.step()
        return match.game

    def to_csv(self, path: PathLike) -> None:
        """One row a case: its counts, values and features, and those in words."""
        self._with_cases("no cases to export").to_csv(path)

    def as_dict(self) -> dict[str, Any]:
        return {
            "agent": self.agent.name,
            "kind": self.kind,
            "observation": self.agent.observation,
            "settings": self.settings,
            "origin": self.origin,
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
        yield f"  on {self.agent.setup}, seed {origin.seed}, for {origin.budget}"
        yield f"  {origin.episodes:,} games, {origin.decisions:,} decisions, {origin.ticks:,} ticks"
        if origin.started_from is not None:
            yield f"  starting from {origin.started_from}"
        yield f"  with paclab {origin.paclab_version}"

    def _cases(self) -> Iterator[str]:
        for case in self.most_used:
            values = ", ".join(f"{value:.1f}" for value in case.values)
            worth = "value" if len(case.values) == 1 else "up, right, down, left:"
            yield f"  case {case.number}, used {case.uses:,} times; {worth} {values}"
            yield f"    {case.words}"

    def __repr__(self) -> str:
        sections = {
            "Trained": list(self._training()),
            "Settings": _listed(self.settings),
            "Facts": _listed(self.facts),
            "Most used cases": list(self._cases()),
        }
        texts = ["\n".join([title, *lines]) for title, lines in sections.items() if lines]
        return "\n\n".join([f"{self.agent.name}: a {self.kind} agent", *texts])


def inspect(agent: AgentLike, *, game: str | None = None, top: int = DEFAULT_TOP) -> Inspection:
    """An agent's kind, settings and origin, and the `top` most used cases of a case base.

    `agent` is anything that `load` takes; `game` chooses among shipped agents.
    """
    top = whole_number("top", top, 0, MAX_TOP)
    loaded = load(agent, game=game)
    return Inspection(loaded, loaded.most_used(top) if isinstance(loaded, CaseAgent) else [])


def _listed(values: Mapping[str, Any]) -> list[str]:
    width = max(map(len, values), default=0)
    return [f"  {key:<{width}}  {value}" for key, value in values.items()]
