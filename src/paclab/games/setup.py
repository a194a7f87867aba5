"""Which game is played: against whom, on which maze, under which rules."""

import functools
import threading
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypedDict, cast

import numpy as np

from paclab.errors import PaclabError, pick
from paclab.files import PathLike
from paclab.games.atlas import Atlas
from paclab.games.environment import EnvSetup
from paclab.games.records import OUTSIDE_TEAM
from paclab.games.registry import DEFAULT_GAME, GAMES
from paclab.games.rules import Rules
from paclab.games.teams.registry import find_team, is_builtin, stored_name, team_names
from paclab.games.teams.team import Team
from paclab.games.world import build_world, keep_with
from paclab.mazes.catalogue import name_or_drawing
from paclab.mazes.maze import Maze

__all__ = ["DEFAULT_GAME", "GAMES", "Setup", "SetupOptions", "atlas_of", "check_options"]

WORLDS_KEPT = 16


class SetupOptions(TypedDict, total=False):
    """The keywords that choose a setup throughout the Python interface. None means the default."""

    game: str | None
    ghosts: Any
    maze: PathLike | None
    rules: Mapping[str, Any] | None
    env: Any


def check_options(options: Mapping[str, Any]) -> None:
    """Refuse keywords that are no `SetupOptions`: most often a rule or a setting gone astray."""
    for key in options.keys() - SetupOptions.__optional_keys__:
        raise PaclabError(
            f"unknown keyword {key!r}. A rule goes in rules={{...}}, and an agent's setting in "
            f"settings={{...}}"
        )


@dataclass(frozen=True)
class Setup:
    """A checked choice of game, ghost team, maze and rules. Make one with `Setup.of`."""

    game: str
    team: Team
    maze: str | None
    """A built-in or random maze's name, a user's maze drawn in full, or None for the game's own."""
    rules: Rules

    @staticmethod
    def of(
        game: str | None = None,
        ghosts: Any = None,
        maze: PathLike | None = None,
        rules: Mapping[str, Any] | None = None,
        env: Any = None,
    ) -> "Setup":
        """`ghosts` is a built-in team's name, or a user's team: in Python, or "FILE.py:NAME"."""
        if env is not None:
            return cast(Setup, EnvSetup.chosen(env, rules, game=game, ghosts=ghosts, maze=maze))
        setup = _checked(game, ghosts, maze, rules, stored=False)
        given = {key: value for key, value in (rules or {}).items() if value is not None}
        suited = setup.rules.checked(setup.rules.suited(setup.mazes) | given)
        return Setup(setup.game, setup.team, setup.maze, suited)

    @staticmethod
    def from_dict(stored: Any) -> "Setup":
        """The inverse of `as_dict`. No file is read and no code loaded, whatever it names."""
        if isinstance(stored, dict) and "env" in stored:
            return cast(Setup, EnvSetup.from_dict(stored))
        if not isinstance(stored, dict) or not stored.keys() <= SetupOptions.__optional_keys__:
            raise PaclabError("expected a table of game, ghosts, maze and rules")
        game, ghosts, maze, rules = map(stored.get, ("game", "ghosts", "maze", "rules"))
        return _checked(game, ghosts, maze, rules, stored=True)

    def as_dict(self) -> dict[str, Any]:
        maze = {} if self.maze is None else {"maze": str(self.maze)}
        ghosts = stored_name(self.team)
        return {"game": self.game, "ghosts": ghosts, **maze, "rules": self.rules.as_dict()}

    def but(
        self,
        game: str | None = None,
        ghosts: Any = None,
        maze: PathLike | None = None,
        rules: Mapping[str, Any] | None = None,
        env: Any = None,
    ) -> "Setup":
        """This setup with some choices changed. Another game starts from its own defaults."""
        if env is not None or (game is not None and pick("game", game, GAMES) != self.game):
            return Setup.of(game, ghosts, maze, rules, env)
        ghosts = self.team if ghosts is None else ghosts
        if maze is None and rules in (None, {}):
            team = find_team(self.game, ghosts)
            self.rules.check_team(team)
            return Setup(self.game, team, self.maze, self.rules)
        maze = self.maze if maze is None else maze
        return Setup.of(self.game, ghosts, maze, self.rules_with(rules))

    def rules_with(self, changes: Mapping[str, Any] | None) -> Any:
        """The rules that were set here, and these over them. Defaults are left to be found anew."""
        if not isinstance(changes, Mapping):
            return self.changed_rules if changes is None else changes
        dropped = self.rules.reset_by(changes)
        kept = {key: it for key, it in self.changed_rules.items() if key not in dropped}
        return {**kept, **changes}

    @property
    def ghosts(self) -> str:
        """The team's name."""
        return self.team.name

    @property
    def mazes(self) -> tuple[Maze, ...]:
        """The mazes that the levels cycle through."""
        names = self.rules.default_mazes if self.maze is None else [self.maze]
        return tuple(map(self.rules.maze, names))

    @property
    def changed_rules(self) -> dict[str, Any]:
        """Those that are not what they would be by default, on this maze."""
        usual = {key: field.default for key, field in type(self.rules).model_fields.items()}
        usual |= self.rules.suited(self.mazes)
        return {key: value for key, value in self.rules if value not in (usual[key], None)}

    @property
    def worlds(self) -> np.ndarray:
        """An array of one WORLD, shared by all games of this setup, and so read-only."""
        return atlas_of(self).worlds

    def without_code(self) -> "Setup":
        """As a file would hold it: a user's team is known by its name alone."""
        return self if is_builtin(self.team) else Setup.from_dict(self.as_dict())

    def team_number(self, name: str) -> int:
        """Make a built-in team ready in this setup's world, for `team.model` or a HANDED request.

        It stays ready for as long as anyone holds `worlds`.
        """
        team = find_team(self.game, name, stored=True)
        self.rules.check_team(team)
        if not is_builtin(team):
            raise PaclabError(f"{name!r} is no built-in ghost team")
        with _building:
            return _install(self, cast(np.ndarray, self.worlds.base), team)

    def __str__(self) -> str:
        details = [f"{key}={value}" for key, value in self.changed_rules.items()]
        if self.maze is not None:
            details.insert(0, f"maze {self.mazes[0].name}")
        return f"{self.game} against {self.ghosts}" + (f" ({', '.join(details)})" * bool(details))


def _checked(game: Any, ghosts: Any, maze: Any, rules: Any, stored: bool) -> Setup:
    game = pick("game", DEFAULT_GAME if game is None else game, GAMES)
    if maze is not None and not GAMES[game].takes_other_mazes:
        raise PaclabError(f"{game} has only its own mazes, so it takes no other")
    if isinstance(rules, Mapping):
        _refuse_other_games_rules(game, rules)
    setup = Setup(
        game=game,
        team=find_team(game, ghosts, stored=stored),
        maze=None if maze is None else name_or_drawing(maze, may_read=not stored),
        rules=GAMES[game].checked({} if rules is None else rules),
    )
    setup.rules.check_team(setup.team)
    return setup


def _refuse_other_games_rules(game: str, rules: Mapping[str, Any]) -> None:
    for key in rules.keys() - GAMES[game].model_fields.keys():
        for other in GAMES:
            if key in GAMES[other].model_fields:
                raise PaclabError(f"{key!r} is a rule of {other}, but the game is {game}")


_building = threading.RLock()
_worlds_in_use: weakref.WeakValueDictionary[Setup, np.ndarray] = weakref.WeakValueDictionary()


@functools.lru_cache(WORLDS_KEPT)
def atlas_of(setup: Setup) -> Atlas:
    with _building:
        worlds = _worlds_in_use.get(setup)
        if worlds is None:
            worlds = _worlds_in_use[setup] = new_worlds(setup)
    shared = worlds.view()
    shared.flags.writeable = False
    return Atlas(shared)


def new_worlds(setup: Setup) -> np.ndarray:
    """An array of one WORLD that nobody shares."""
    worlds = build_world(setup.rules, setup.mazes)
    worlds["team"] = _install(setup, worlds, setup.team)
    if not setup.team.outside:
        worlds["stand_in"] = worlds["team"]
    return worlds


def _install(setup: Setup, worlds: np.ndarray, team: Team) -> int:
    number = team_names(setup.game).index(team.name) + 1 if is_builtin(team) else OUTSIDE_TEAM
    teams = worlds[0]["teams"]
    if not teams[number]["decide"]:
        code = team.prepare(setup, worlds)
        keep_with(worlds, code.owners)
        teams[number] = code.decide, code.tables, code.begin
    return number
