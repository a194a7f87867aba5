"""The agents in a comparison: their names, the game that they share, and where they run."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from paclab.agents.agent import Agent
from paclab.agents.brain import CompiledAgent
from paclab.agents.loading import AgentLike, is_python_file, load
from paclab.errors import PaclabError
from paclab.games.setup import GAMES, Setup

MAX_AGENTS = 1000
ALL_TEAMS = "all"


class Entrant(NamedTuple):
    name: str
    source: AgentLike
    agent: Agent | None
    """None for a Python file, which is not run in this process."""

    @property
    def is_compiled(self) -> bool:
        return isinstance(self.agent, CompiledAgent)


def enter(agents: Sequence[Any], game: str | None) -> list[Entrant]:
    """`agents` may also be one list of agents, or one dictionary of them by name."""
    if len(agents) == 1 and isinstance(agents[0], Mapping):
        named: list[tuple[Any, Any]] = list(agents[0].items())
    else:
        is_list = len(agents) == 1 and isinstance(agents[0], Iterable) and not _is_one(agents[0])
        named = [(None, agent) for agent in (agents[0] if is_list else agents)]
    if not 1 <= len(named) <= MAX_AGENTS:
        raise PaclabError(f"give from 1 to {MAX_AGENTS:,} agents to compare, not {len(named):,}")
    entrants: dict[str, Entrant] = {}
    for given, source in named:
        agent = None if is_python_file(source) else load(source, game=game)
        usual = os.fspath(source) if agent is None else agent.name
        name = wanted = usual if given is None else str(given)
        copy = 1
        while name in entrants:
            copy += 1
            name = f"{wanted} ({copy})"
        entrants[name] = Entrant(name, source, agent)
    return list(entrants.values())


def shared_setups(
    entrants: Sequence[Entrant], ghosts: str | Sequence[str] | None, **options: Any
) -> list[Setup]:
    """A setup for each ghost team. What is not given is what the trained agents learnt."""
    teams = _team_names(ghosts)
    agents = {entrant.name: entrant.agent for entrant in entrants if entrant.agent is not None}
    learnt = {name: a.setup for name, a in agents.items() if a.origin is not None and not a.shipped}
    setups = {}
    for name, setup in (learnt or {"": Setup.of()}).items():
        setup = setup.but(**options)
        setups[setup.but(ghosts=GAMES[setup.game].teams[0]) if teams else setup] = name
    if len(setups) > 1:
        (one, first), (other, second), *_ = setups.items()
        raise PaclabError(
            f"{first} learnt {one}, but {second} learnt {other}. Say what all are to play, with "
            f"--game, --ghosts, --maze or --rule"
        )
    (setup,) = setups
    if teams == [ALL_TEAMS]:
        teams = list(GAMES[setup.game].teams)
    return list(dict.fromkeys(setup.but(ghosts=team) for team in teams)) or [setup]


def _team_names(ghosts: str | Sequence[str] | None) -> list[str]:
    texts = [ghosts] if isinstance(ghosts, str) else ghosts or []
    return [name.strip().lower() for text in texts for name in str(text).split(",") if name.strip()]


def _is_one(thing: Any) -> bool:
    return isinstance(thing, str) or callable(thing) or hasattr(thing, "act")
