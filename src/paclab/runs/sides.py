"""Telling the settings of a user's ghost team from those of the agent."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from paclab.errors import PaclabError, unknown
from paclab.games.setup import Setup

GHOSTS = "ghosts."
"""Before the name of a team's setting. It is needed only if the agent has one of that name."""


def team_keys(setup: Setup) -> Collection[str]:
    """The names of the team's settings. Only a user's team has any, and its file is run for it."""
    settings_class = getattr(getattr(setup, "team", None), "settings_class", None)
    return () if settings_class is None else settings_class.model_fields


def split_settings(
    settings: Mapping[str, Any] | None, agent_keys: Collection[str], setup: Setup
) -> tuple[Any, Setup]:
    """The agent's settings, and the setup with the others given to its team."""
    if not isinstance(settings, Mapping):
        return settings, setup
    own: dict[str, Any] = {}
    ghosts: dict[str, Any] = {}
    for key, value in settings.items():
        if key == GHOSTS.rstrip(".") and isinstance(value, Mapping):  # as TOML reads a dotted key
            ghosts |= value
        elif str(key).startswith(GHOSTS):
            ghosts[key.removeprefix(GHOSTS)] = value
        elif key in agent_keys or not team_keys(setup):
            own[key] = value
        elif key in team_keys(setup):
            ghosts[key] = value
        else:
            raise unknown("setting of the agent or the team", key, [*agent_keys, *team_keys(setup)])
    if not ghosts:
        return own, setup
    if not team_keys(setup):
        raise PaclabError(f"{GHOSTS}{next(iter(ghosts))}: in {setup}, the ghosts have no settings")
    team: Any = setup.team
    return own, replace(setup, team=team.configured(ghosts))


def team_settings(setup: Setup) -> dict[str, Any]:
    """All the team's settings, under the keys that `split_settings` takes."""
    team: Any = setup.team if team_keys(setup) else None
    values = {} if team is None else team.settings.as_dict()
    return {GHOSTS + key: value for key, value in values.items()}
