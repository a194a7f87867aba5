"""Finding a ghost team by its name."""

import functools
import os
import re
from pkgutil import resolve_name
from typing import Any

from paclab import hooks
from paclab.errors import PaclabError, pick
from paclab.games.registry import GAMES
from paclab.games.teams.team import AbsentTeam, ScriptedTeam, Team

TEAMS = {
    "territory": "paclab.games.teams.territory:Territory",
    "territory-noisy": "paclab.games.teams.territory:NoisyTerritory",
    "minimax": "paclab.games.teams.minimax:Minimax",
}
"""The built-in teams of every game that takes other teams than its own."""

FROM_PYTHON = "python:"
"""In stored data, before the name of a user's team that came from no file."""
MAX_NAME = 1000
_FILE = re.compile(r".+\.py(:[^:/\\]*)?", re.IGNORECASE)


def team_names(game: str) -> tuple[str, ...]:
    """A game's built-in teams, the default first. In compiled code they are numbered from 1."""
    rules = GAMES[game]
    return (*rules.teams, *TEAMS) if rules.takes_other_teams else rules.teams


def find_team(game: str, ghosts: Any, *, stored: bool = False) -> Team:
    """The team that `ghosts=` stands for. A `stored` name never leads to a user's code."""
    if ghosts is None:
        return ScriptedTeam(GAMES[game].teams[0])
    if isinstance(ghosts, Team) and is_builtin(ghosts):
        ghosts = ghosts.name
    if isinstance(ghosts, os.PathLike):
        ghosts = os.fspath(ghosts)
    is_name = isinstance(ghosts, str)
    if (is_name and not _is_outside(ghosts)) or (stored and not is_name):
        return _builtin(game, ghosts)
    if not GAMES[game].takes_other_teams:
        raise PaclabError(f"{game} has only its own ghosts, so it takes no other team")
    if isinstance(ghosts, Team):
        return ghosts
    if is_name and (stored or ghosts.startswith(FROM_PYTHON)):
        if not ghosts.isprintable() or len(ghosts) > MAX_NAME:
            raise PaclabError(f"{ghosts!r:.80} cannot be the name of a ghost team")
        return AbsentTeam(ghosts.removeprefix(FROM_PYTHON))
    return hooks.load_team(ghosts)


def is_builtin(team: Team) -> bool:
    return team.scripted or (team.name in TEAMS and team == _registered(team.name))


def stored_name(team: Team) -> str:
    """How files name a team."""
    return team.name if is_builtin(team) or _is_outside(team.name) else FROM_PYTHON + team.name


def _is_outside(name: str) -> bool:
    return name.startswith(FROM_PYTHON) or bool(_FILE.fullmatch(name.strip()))


def _builtin(game: str, name: Any) -> Team:
    spelling = str(name).strip().lower()
    if spelling not in team_names(game):
        for other in GAMES:
            if spelling in team_names(other):
                raise PaclabError(f"{name!r} is a ghost team of {other}, but the game is {game}")
    name = pick(f"{game} ghost team", name, team_names(game))
    return _registered(name) if name in TEAMS else ScriptedTeam(name)


@functools.cache
def _registered(name: str) -> Team:
    return resolve_name(TEAMS[name])()
