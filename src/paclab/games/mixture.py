"""Several mazes, teams or rule sets of one game, of which each episode plays one."""

import functools
import hashlib
import math
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from paclab.errors import PaclabError, pick
from paclab.games import engine
from paclab.games.dice import MAX_SEED
from paclab.games.records import record
from paclab.games.registry import GAMES
from paclab.games.rules import Rules
from paclab.games.setup import Setup
from paclab.games.teams.registry import find_team, stored_name
from paclab.games.teams.team import Team
from paclab.games.validity import check_states
from paclab.mazes.catalogue import RANDOM, name_or_drawing
from paclab.settings import whole_number

DEFAULT = "default"
"""In a list of mazes or of a rule's values: the game's own."""
RANDOM_MAZES = 48
"""`random` stands for at least so many. Each takes a few megabytes."""
MAX_SETUPS = 256
POOL_SEED_BYTES = 7

ENTRY = record(
    world="i8",  # its address
    tickets="i8",  # its weight, added to those of the entries before it
)


@dataclass(frozen=True)
class Mixture:
    """Every combination of its mazes, teams and rules is equally likely, unless listed twice."""

    setups: tuple[Setup, ...]
    weights: tuple[int, ...]
    teams: tuple[Team, ...]
    mazes: tuple[str, ...]
    """As they were listed: DEFAULT, RANDOM, or what `Setup.maze` holds."""
    rules: tuple[tuple[str, tuple[Any, ...]], ...]
    """Each rule that was given, with its values."""

    @staticmethod
    def of(
        game: str | None = None,
        ghosts: Any = None,
        maze: Any = None,
        rules: Mapping[str, Any] | None = None,
        *,
        seed: int = 0,
        base: Setup | None = None,
    ) -> "Mixture":
        """`ghosts`, `maze` and each rule take a value, a list, or a text such as "A,B,random".

        `seed` chooses the random mazes, and `base` gives what is left out.
        """
        base = (base or Setup.of(game)).but(game)
        teams = _listed("ghosts", base.team if ghosts is None else ghosts)
        mazes = _listed("maze", base.maze if maze is None else maze)
        return _combined(base.game, teams, mazes, base.rules_with(rules), seed, stored=False)

    @staticmethod
    def from_dict(stored: Any, seed: int = 0) -> "Mixture":
        """The inverse of `as_dict`. No file is read and no code loaded, whatever it names."""
        if not isinstance(stored, dict) or stored.keys() != {"game", "ghosts", "maze", "rules"}:
            raise PaclabError("expected a table of game, ghosts, maze and rules")
        teams, mazes = (_listed(key, stored[key]) for key in ("ghosts", "maze"))
        game = pick("game", stored["game"], GAMES)
        return _combined(game, teams, mazes, stored["rules"], seed, stored=True)

    def as_dict(self) -> dict[str, Any]:
        """What `of` takes, as plain values. The seed is the caller's to keep."""
        return {
            "game": self.setups[0].game,
            "ghosts": list(map(stored_name, self.teams)),
            "maze": list(map(str, self.mazes)),
            "rules": {key: list(each) if each[1:] else each[0] for key, each in self.rules},
        }

    @property
    def shares(self) -> tuple[float, ...]:
        """How likely each of `setups` is."""
        return tuple(weight / sum(self.weights) for weight in self.weights)

    @functools.cached_property
    def worlds(self) -> list[np.ndarray]:
        """`Setup.worlds` of each of `setups`."""
        return [setup.worlds for setup in self.setups]

    @functools.cached_property
    def table(self) -> np.ndarray:
        """For `engine.reset_mixed` and `engine.world_of`. It holds for as long as the mixture."""
        table = np.zeros(len(self.setups), ENTRY)
        table["world"] = [worlds.ctypes.data for worlds in self.worlds]
        table["tickets"] = np.cumsum(self.weights)
        return table

    def pick(self, seed: int, stream: int, index: int) -> Setup:
        """The setup in which `engine.reset_mixed` plays that game."""
        return self.setups[engine.draw_setup(self.table, seed, stream, index)]

    def check_states(self, states: np.ndarray) -> None:
        """Refuse an array of STATE that could not be played on from, each in its own setup."""
        for number in np.unique(states["setup"]).tolist():
            if not 0 <= number < len(self.setups):
                raise PaclabError("it holds a game that is not of its mixture")
            check_states(self.setups[number], states[states["setup"] == number])

    def __reduce__(self) -> tuple[Any, ...]:
        # Without `table`, whose addresses hold in this process only.
        return Mixture, (self.setups, self.weights, self.teams, self.mazes, self.rules)

    def __str__(self) -> str:
        first = self.setups[0]
        if len(self.setups) == 1:
            return str(first)
        names = [first.rules.maze(name).name if "\n" in name else name for name in self.mazes]
        details = [f"mazes {', '.join(names)}"] * (self.mazes != (DEFAULT,))
        details += [f"{key}={','.join(map(str, values))}" for key, values in self.rules]
        teams = ", ".join(dict.fromkeys(setup.ghosts for setup in self.setups))
        return f"{first.game} against {teams}" + f" ({'; '.join(details)})" * bool(details)


def _combined(
    game: str, ghosts: list[Any], mazes: list[Any], rules: Any, seed: int, stored: bool
) -> Mixture:
    """Each random maze meets only one team and rule set, which keeps the worlds few."""
    seed = whole_number("seed", seed, 0, MAX_SEED)
    teams = [find_team(game, team, stored=stored) for team in ghosts]
    names = [_spelt(maze, may_read=not stored) for maze in mazes]
    choices = _rule_choices(GAMES[game], rules)
    factors: list[Counter[Any]] = [Counter(teams), *map(Counter, choices.values())]
    variants = math.prod(map(len, factors))
    rounds = math.ceil(RANDOM_MAZES / variants) if RANDOM in names else 1
    _check_count(variants * sum(rounds if name == RANDOM else 1 for name in set(names)))

    weights: Counter[Setup] = Counter()
    for name, listings in Counter(names).items():
        repeats = range(rounds if name == RANDOM else 1)
        for number, (_, *variant) in enumerate(product(repeats, *factors)):
            maze = {RANDOM: _pool_maze(seed, number), DEFAULT: None}.get(name, name)
            team, *values = variant
            given = {key: it for key, it in zip(choices, values, strict=True) if it != DEFAULT}
            weight = listings * math.prod(map(Counter.__getitem__, factors, variant))
            weights[Setup.of(game, team, maze, given)] += weight * rounds // len(repeats)
    listed = tuple(teams), tuple(names), tuple(choices.items())
    return Mixture(tuple(weights), tuple(weights.values()), *listed)


def _pool_maze(seed: int, number: int) -> str:
    """Its seed is huge, so training does not meet the mazes that people name for a test."""
    digest = hashlib.sha256(f"{seed}/{number}".encode()).digest()
    return f"{RANDOM}:{int.from_bytes(digest[:POOL_SEED_BYTES])}"


def _listed(what: str, values: Any) -> list[Any]:
    is_text = isinstance(values, str) and "," in values and "\n" not in values
    if is_text and not os.path.isfile(values):  # noqa: PTH113 - it takes names that are too long
        return [value.strip() for value in values.split(",")]
    if not isinstance(values, list | tuple):
        return [values]
    if not values:
        raise PaclabError(f"the list for {what} is empty")
    return list(values)


def _rule_choices(kind: type[Rules], rules: Any) -> dict[str, tuple[Any, ...]]:
    def checked(key: str, value: Any) -> Any:
        if key in kind.model_fields and value in (None, DEFAULT):
            return DEFAULT
        return getattr(kind.checked({key: value}), key)

    if not isinstance(rules, Mapping):
        raise PaclabError(f"expected a table of rules, such as {{'lives': [1, 3]}}: {rules!r}")
    return {
        key: tuple(checked(key, value) for value in _listed(key, values))
        for key, values in rules.items()
    }


def _spelt(maze: Any, may_read: bool) -> str:
    word = DEFAULT if maze is None else maze.strip().lower() if isinstance(maze, str) else None
    return word if word in (DEFAULT, RANDOM) else name_or_drawing(maze, may_read)


def _check_count(setups: int) -> None:
    if setups > MAX_SETUPS:
        raise PaclabError(
            f"the mixture has {setups:,} combinations of maze, team and rules, and the limit is "
            f"{MAX_SETUPS}"
        )
