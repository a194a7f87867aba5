"""The agents and the teams in a comparison: their names, and the game that they share."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from paclab.agents.agent import Agent
from paclab.agents.loading import AgentLike, is_python_file, load
from paclab.errors import PaclabError
from paclab.games.environment import EnvSetup
from paclab.games.setup import Setup
from paclab.games.teams.registry import is_builtin, team_names
from paclab.studies.identity import has_users_code
from paclab.studies.sources import UserPath, user_path

MAX_AGENTS = 1000
MAX_TEAMS = 200
ALL_TEAMS = "all"


class Entrant(NamedTuple):
    name: str
    source: AgentLike
    agent: Agent | None
    """None for a Python file, which is never run in this process."""

    @property
    def has_code(self) -> bool:
        """Whether any of a user's code plays for it."""
        return self.agent is None or has_users_code(self.agent)


def enter(agents: Sequence[Any], game: str | None) -> list[Entrant]:
    """`agents` may also be one list of agents, or one dictionary of them by name."""
    named = _named(agents[0] if len(agents) == 1 else agents)
    if len(named) > MAX_AGENTS:
        raise PaclabError(f"give at most {MAX_AGENTS:,} agents to compare, not {len(named):,}")
    entrants: dict[str, Entrant] = {}
    for given, source in named:
        agent = None if is_python_file(source) else load(source, game=game)
        name = _unused(given or (os.fspath(source) if agent is None else agent.name), entrants)
        entrants[name] = Entrant(name, source, agent)
    return list(entrants.values())


def shared_setups(entrants: Sequence[Entrant], ghosts: Any, **options: Any) -> dict[str, Setup]:
    """A setup for each ghost team, by its name. What is not given is what the agents learnt."""
    teams = named_teams(ghosts)
    agents = {entrant.name: entrant.agent for entrant in entrants if entrant.agent is not None}
    learnt = {name: a.setup for name, a in agents.items() if a.origin is not None and not a.shipped}
    setups = {}
    for name, setup in (learnt or {"": Setup.of()}).items():
        setup = setup.but(**options)
        if teams and not isinstance(setup, EnvSetup):
            setup = replace(setup, team=Setup.of(setup.game).team)
        setups[setup] = name
    if len(setups) > 1:
        (one, first), (other, second), *_ = setups.items()
        raise PaclabError(
            f"{first} learnt {one}, but {second} learnt {other}. Say what all are to play, with "
            f"--game, --ghosts, --maze, --rule or --env"
        )
    (setup,) = setups
    return setups_against(setup, teams) or {setup.ghosts: setup}


def named_teams(ghosts: Any) -> list[tuple[str | None, Any]]:
    """Each with the name that the user gave it, if any. Text may list several, with commas."""
    teams = []
    for name, team in [] if ghosts is None else _named(ghosts):
        is_list = isinstance(team, str) and not isinstance(user_path(team, Path()), UserPath)
        parts = filter(None, map(str.strip, team.split(","))) if is_list else [team]
        teams += [(name, part) for part in parts]
    if len(teams) > MAX_TEAMS:
        raise PaclabError(f"give at most {MAX_TEAMS:,} ghost teams, not {len(teams):,}")
    return teams


def setups_against(setup: Setup, teams: Iterable[tuple[str | None, Any]]) -> dict[str, Setup]:
    setups: dict[str, Setup] = {}
    for given, team in teams:
        is_all = isinstance(team, str) and team.lower() == ALL_TEAMS
        for each in _against_all(setup) if is_all else [setup.but(ghosts=team)]:
            if given or each not in setups.values():
                setups[_unused((not is_all and given) or each.ghosts, setups)] = each
    return setups


def has_users_team(setup: Setup) -> bool:
    return not isinstance(setup, EnvSetup) and not is_builtin(setup.team)


def _against_all(setup: Setup) -> list[Setup]:
    """Against each built-in team that its rules allow."""
    if isinstance(setup, EnvSetup):
        raise PaclabError("an environment has no ghosts: leave out --ghosts")
    setups = []
    for name in team_names(setup.game):
        try:
            setups.append(setup.but(ghosts=name))
        except PaclabError:
            continue
    return setups


def _named(things: Any) -> list[tuple[str | None, Any]]:
    """From one thing, a list of them, or a dictionary by name."""
    if isinstance(things, Mapping):
        return [(str(name), thing) for name, thing in things.items()]
    is_one = isinstance(things, str) or callable(things) or hasattr(things, "act")
    return [
        (None, each)
        for each in ([things] if is_one or not isinstance(things, Iterable) else things)
    ]


def _unused(wanted: str, taken: Mapping[str, Any]) -> str:
    name, copy = wanted, 1
    while name in taken:
        copy += 1
        name = f"{wanted} ({copy})"
    return name
