"""Which game is played: against whom, on which maze, under which rules."""

import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from paclab.errors import PaclabError, pick, unknown
from paclab.files import PathLike, blaming, read_text
from paclab.games.atlas import Atlas
from paclab.games.mspacman.rules import MsPacmanRules
from paclab.games.rules import Rules
from paclab.games.speedrun.rules import SpeedrunRules
from paclab.games.world import build_world
from paclab.mazes.builtin import MAZE_NAMES, builtin_maze
from paclab.mazes.drawing import WALL, read_drawing
from paclab.mazes.layout import read_layout
from paclab.mazes.maze import Maze

GAMES: dict[str, type[Rules]] = {"speedrun": SpeedrunRules, "mspacman": MsPacmanRules}
DEFAULT_GAME = "speedrun"
WORLDS_KEPT = 16


class SetupOptions(TypedDict, total=False):
    """The keywords that choose a setup throughout the Python interface. None means the default."""

    game: str | None
    ghosts: str | None
    maze: PathLike | None
    rules: Mapping[str, Any] | None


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
    ghosts: str
    maze: str | None
    """A built-in maze's name, a user's maze drawn in full, or None for the game's own."""
    rules: Rules

    @staticmethod
    def of(
        game: str | None = None,
        ghosts: str | None = None,
        maze: PathLike | None = None,
        rules: Mapping[str, Any] | None = None,
    ) -> "Setup":
        game = pick("game", DEFAULT_GAME if game is None else game, GAMES)
        teams = GAMES[game].teams
        for other, other_rules in GAMES.items():
            if other != game and ghosts in other_rules.teams:
                raise PaclabError(f"{ghosts!r} is a ghost team of {other}, but the game is {game}")
        return Setup(
            game=game,
            ghosts=pick(f"{game} ghost team", teams[0] if ghosts is None else ghosts, teams),
            maze=None if maze is None else _name_or_drawing(maze),
            rules=GAMES[game].checked({} if rules is None else rules),
        )

    @staticmethod
    def from_dict(stored: Any) -> "Setup":
        """The inverse of `as_dict`. Stored data names no file, so none is read."""
        if not isinstance(stored, dict) or not stored.keys() <= SetupOptions.__optional_keys__:
            raise PaclabError("expected a table of game, ghosts, maze and rules")
        maze = stored.get("maze")
        if maze is not None and not (isinstance(maze, str) and "\n" in maze):
            stored = stored | {"maze": pick("maze", maze, MAZE_NAMES)}
        return Setup.of(**stored)

    def as_dict(self) -> dict[str, Any]:
        maze = {} if self.maze is None else {"maze": self.maze}
        return {"game": self.game, "ghosts": self.ghosts, **maze, "rules": self.rules.as_dict()}

    def but(
        self,
        game: str | None = None,
        ghosts: str | None = None,
        maze: PathLike | None = None,
        rules: Mapping[str, Any] | None = None,
    ) -> "Setup":
        """This setup with some choices changed. Another game starts from its own defaults."""
        if game is not None and pick("game", game, GAMES) != self.game:
            return Setup.of(game, ghosts, maze, rules)
        if isinstance(rules, Mapping | None):
            rules = {**self.rules.as_dict(), **(rules or {})}
        ghosts = self.ghosts if ghosts is None else ghosts
        return Setup.of(self.game, ghosts, self.maze if maze is None else maze, rules)

    @property
    def mazes(self) -> tuple[Maze, ...]:
        """The mazes that the levels cycle through."""
        return tuple(map(_maze, self.rules.default_mazes if self.maze is None else [self.maze]))

    @property
    def worlds(self) -> np.ndarray:
        """An array of one WORLD, shared by all games of this setup, and so read-only."""
        return atlas_of(self).worlds

    def __str__(self) -> str:
        changed = self.rules.model_dump(exclude_defaults=True)
        details = [f"{key}={value}" for key, value in changed.items()]
        if self.maze is not None:
            details.insert(0, f"maze {self.mazes[0].name}")
        return f"{self.game} against {self.ghosts}" + (f" ({', '.join(details)})" * bool(details))


@functools.lru_cache(WORLDS_KEPT)
def atlas_of(setup: Setup) -> Atlas:
    worlds = build_world(setup.rules, setup.ghosts, setup.mazes)
    worlds.flags.writeable = False
    return Atlas(worlds)


@functools.lru_cache(WORLDS_KEPT)
def _maze(name_or_drawing: str) -> Maze:
    if name_or_drawing in MAZE_NAMES:
        return builtin_maze(name_or_drawing)
    return read_layout(name_or_drawing)


def _name_or_drawing(maze: PathLike) -> str:
    if not isinstance(maze, str | os.PathLike):
        raise PaclabError(f"a maze is a name, a file or a drawing, not {maze!r}")
    text = os.fspath(maze)
    if text.strip().lower() in map(str.lower, MAZE_NAMES):
        return pick("maze", text, MAZE_NAMES)
    if "\n" in text or (text.startswith(WALL) and text.endswith(WALL)):
        return _tidy(text)
    if not Path(text).exists():
        raise unknown("maze or maze file", text, MAZE_NAMES)
    drawing = read_text(text, "maze file")
    with blaming(text):
        return _tidy(drawing)


@functools.lru_cache(WORLDS_KEPT)
def _tidy(drawing: str) -> str:
    """Check a drawing, and spell it so that equal mazes give equal setups."""
    read_layout(drawing)
    return str(read_drawing(drawing))
