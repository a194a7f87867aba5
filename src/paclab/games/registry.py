"""The games, by name. Each is imported when it is first used."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name

from paclab.games.rules import Rules

DEFAULT_GAME = "speedrun"
_RULES = {
    "speedrun": "paclab.games.speedrun.rules:SpeedrunRules",
    "mspacman": "paclab.games.mspacman.rules:MsPacmanRules",
    "atari": "paclab.games.atari.rules:AtariRules",
}


class _Games(Mapping[str, type[Rules]]):
    def __getitem__(self, game: str) -> type[Rules]:
        return resolve_name(_RULES[game])

    def __iter__(self) -> Iterator[str]:
        return iter(_RULES)

    def __len__(self) -> int:
        return len(_RULES)


GAMES = _Games()
