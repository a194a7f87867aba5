"""From the keys of a study to a trial: checked, and with the user's files packed."""

import glob
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from paclab.agents.agent import Agent
from paclab.agents.loading import built_in_name, load
from paclab.agents.own.code import Owned
from paclab.agents.registry import DEFAULT_ENV_LEARNER, DEFAULT_LEARNER, agent_class
from paclab.agents.search.guide import open_guide
from paclab.errors import BUILT_IN, PaclabError, unknown
from paclab.files import beside, names_code
from paclab.games.environment import EnvSetup
from paclab.games.setup import GAMES, Setup
from paclab.mazes.catalogue import name_or_drawing
from paclab.runs.request import BUDGET_KEYS, CODE_KEYS, located, overlaid
from paclab.runs.sides import GHOSTS, team_keys, team_settings
from paclab.settings import Settings
from paclab.studies.identity import agent_identity, has_users_code, object_digest
from paclab.studies.sources import Sources, UserPath, leaves, user_path
from paclab.studies.trials.factors import PLAIN, RUN_KEYS, TABLES, TrialRequest, short_name
from paclab.studies.trials.task import Opened, Task
from paclab.studies.trials.trial import Trial

AGENT_KEYS = ("agent", "start")


class _Player(NamedTuple):
    """What is known of an agent or learner before a request changes its settings."""

    name: str
    settings_class: type[Settings]
    values: Mapping[str, Any]
    is_users: bool


class TrialMaker:
    """Checks requests and makes trials of them. Each file is packed once, when it is first met."""

    def __init__(self, folder: Path) -> None:
        """Files that a request names are looked for in `folder` first."""
        self.folder = folder
        self._players: dict[str, _Player] = {}
        self._sources: dict[tuple[Path, ...], Sources] = {}

    def with_values(
        self, requested: Mapping[str, Any], values: Mapping[str, Any]
    ) -> dict[str, Any]:
        """The request with a value for each factor: a run's key, a setting or a rule."""
        if len(BUDGET_KEYS & values.keys()) > 1:
            raise PaclabError("vary one budget only: decisions, episodes or seconds")
        whole = {key: values[key] for key in values if key in RUN_KEYS or key in TABLES}
        requested = overlaid(requested, whole)
        for factor in (key for key in values if key not in whole):
            table, change = self._table_of(factor, requested), {short_name(factor): values[factor]}
            requested = overlaid(requested, {table: change})
        return requested

    def is_of_team(self, factor: str, requested: Mapping[str, Any]) -> bool:
        """Whether the factor is a setting of the user's ghost team."""
        if factor in RUN_KEYS or factor in TABLES or self._table_of(factor, requested) == "rules":
            return False
        agent_keys = self._player(self._located(requested)).settings_class.model_fields
        return short_name(factor) not in agent_keys

    def trial(self, requested: Mapping[str, Any]) -> Trial:
        """The trial for seed 0."""
        checked, request = TrialRequest.checked(requested), self._located(requested)
        if checked.agent is not None and any(
            isinstance(request.get(key), list) for key in ("ghosts", "maze")
        ):
            raise PaclabError("a mixture is for training: for an `agent`, list its parts in [grid]")
        request["settings"] = self._settings(request)
        values = list(leaves(request))
        paths = tuple(value.path for value in values if isinstance(value, UserPath))
        if paths not in self._sources:
            self._sources[paths] = Sources.of(paths)
        sources = self._sources[paths]
        with sources.opened() as place:
            opened = Opened.of(place.applied(request))
            if not isinstance(opened.setup, EnvSetup):
                opened.setup.worlds  # noqa: B018 - rules that do not fit the maze are found here
            objects = [object_digest(value) for value in values if _is_users_object(value)]
            task = Task(request, sources, bool(objects), opened.digests, checked.test_games)
            identity = _identity(opened) | {"files": sources.identity + objects}
        return Trial(task, opened.setup, opened.spec, identity)

    def yardstick(self, agent: Any, other: Trial) -> Trial:
        """A trial in which an agent plays another's test games."""
        setup, team = other.setup, getattr(other.setup, "team", None)
        request = setup.as_dict() | {"agent": agent, "test_games": other.test_games}
        if isinstance(setup, EnvSetup):
            request["env"] = other.task.request.get("env") or setup
        elif isinstance(team, Owned):
            given = self._parts(other.task.request.get("ghosts", team))[0]
            request["ghosts"] = str(Path(given).absolute()) if names_code(given) else given
            request["settings"] = team_settings(setup)
        if "files" in other.task.request:
            request["files"] = [str(Path(name).absolute()) for name in other.task.request["files"]]
        return self.trial(request)

    def _table_of(self, factor: str, requested: Mapping[str, Any]) -> str:
        if short_name(factor) != factor:
            return factor.partition(".")[0]
        if factor in ("seed", "seeds"):
            raise PaclabError("the seed is not a factor: write `seeds = 5` at the top of the file")
        request = self._located(requested)
        player = self._player(request)
        settings = [*player.settings_class.model_fields, *_team_keys(request)]
        if factor in settings or str(factor).startswith(GHOSTS):
            return "settings"
        rules = dict.fromkeys(key for rules in GAMES.values() for key in rules.model_fields)
        if factor in rules:
            return "rules"
        raise unknown(f"{player.name} setting, rule or key", factor, [*settings, *rules, *RUN_KEYS])

    def _located(self, requested: Mapping[str, Any]) -> dict[str, Any]:
        """The request with a `UserPath` for each file, but with mazes drawn in full."""
        request = {key: value for key, value in requested.items() if value is not None}
        for key, value in request.items():
            if isinstance(value, str) and not value.strip():
                raise PaclabError(f"{key} is empty: give it a value, or leave it out")
        for key in request.keys() & {*CODE_KEYS, "env", "kind", "maze"}:
            parts = [self._part(key, part) for part in self._parts(request[key])]
            request[key] = parts if len(parts) != 1 or isinstance(request[key], list) else parts[0]
        for key in request.keys() & AGENT_KEYS:
            name = built_in_name(request[key], self.folder)
            request[key] = BUILT_IN + name if name else user_path(request[key], self.folder)
        if "files" in request:
            request["files"] = [path for each in request["files"] for path in self._matches(each)]
        return request

    def _parts(self, value: Any) -> list[Any]:
        """Those of a mixture, which is a list or has commas."""
        if isinstance(value, str) and "," in value and "\n" not in value:
            is_file = isinstance(user_path(value, self.folder), UserPath)
            return [value] if is_file else [part.strip() for part in value.split(",")]
        return list(value) if isinstance(value, list | tuple) else [value]

    def _part(self, key: str, value: Any) -> Any:
        if key != "maze":
            return user_path(value, self.folder) if names_code(value) else value
        maze = located({key: value}, self.folder)[key]
        return name_or_drawing(maze) if isinstance(user_path(maze, Path()), UserPath) else maze

    def _matches(self, pattern: str) -> list[UserPath]:
        names = sorted(glob.glob(pattern, root_dir=self.folder, recursive=True))  # noqa: PTH207
        paths = [user_path(name, self.folder) for name in names]
        if not (found := [path for path in paths if isinstance(path, UserPath)]):
            raise PaclabError(f"files: nothing in {self.folder} matches {pattern!r}")
        return found

    def _player(self, request: Mapping[str, Any]) -> _Player:
        agent = next((request[key] for key in AGENT_KEYS if key in request), None)
        usual = DEFAULT_ENV_LEARNER if "env" in request else DEFAULT_LEARNER
        learner, game = request.get("learner", usual), request.get("game")
        key = repr((id(agent) if not isinstance(agent, PLAIN) else agent, learner, game))
        if key not in self._players:
            if agent is None:
                kind, values = agent_class(learner), {}
            else:
                own = request.get("kind", learner if "start" in request else None)
                loaded = load(_plain(agent), game=game, kind=_plain(own))
                kind, values = loaded, loaded.settings.as_dict()  # type: ignore[assignment]
            is_users = isinstance(kind, Owned) or names_code(learner)
            self._players[key] = _Player(kind.kind, kind.settings_class, values, is_users)
        return self._players[key]

    def _settings(self, request: Mapping[str, Any]) -> dict[str, Any]:
        """The request's settings, with a `UserPath` for each file, also if the agent names it."""
        player, given = self._player(request), request.get("settings", {})
        files = player.settings_class.file_fields
        found = {key: user_path(player.values.get(key), Path()) for key in files}
        for key, value in given.items():
            # A user's own setting does not say that it is a file, but a file's name has a suffix.
            is_theirs = player.is_users or key not in player.settings_class.model_fields
            if key in files or (is_theirs and isinstance(value, str) and Path(value).suffix):
                found[key] = user_path(beside(self.folder, value), Path())
        if not player.is_users and (guide := found.get("guide")) is not None:
            open_guide(_plain(guide))  # or every trial would find out that it is none
        return given | {key: path for key, path in found.items() if isinstance(path, UserPath)}


def _plain(value: Any) -> Any:
    return str(value) if isinstance(value, UserPath) else value


def _team_keys(request: Mapping[str, Any]) -> Collection[str]:
    ghosts = request.get("ghosts")
    is_users = isinstance(ghosts, UserPath) or not isinstance(ghosts, (*PLAIN, list))
    return team_keys(Setup.of(request.get("game"), _plain(ghosts))) if is_users else ()


def _is_users_object(value: Any) -> bool:
    if isinstance(value, Agent):
        return has_users_code(value)
    return not isinstance(value, (*PLAIN, np.generic, range, tuple))


def _identity(opened: Opened) -> dict[str, Any]:
    identity = opened.setup.as_dict() if opened.spec is None else opened.spec.as_dict()
    if opened.agent is not None:
        identity["agent"] = agent_identity(opened.agent)
    if settings := team_settings(opened.setup):
        identity["team_settings"] = settings
    return identity | ({"digests": opened.digests} if opened.digests else {})
