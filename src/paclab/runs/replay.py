"""A game written down: what was played, the action of every tick, and how it ended."""

import json
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import count
from pathlib import Path
from pkgutil import resolve_name
from textwrap import wrap
from typing import Annotated, Any

from pydantic import Field, Strict

from paclab.errors import PaclabError, pick
from paclab.files import MEGABYTE, PathLike, blaming, read_text, write_text
from paclab.games.dice import MAX_SEED
from paclab.games.game import Game
from paclab.games.setup import Setup
from paclab.mazes.directions import ActionLike, as_direction
from paclab.runs.notation import check_length, read_actions, write_actions
from paclab.settings import Settings
from paclab.version import __version__

FORMAT, FORMAT_VERSION = "paclab replay", 1
SUFFIX = ".json"
REPLAYS = Path("replays")
"""The folder for replays, unless another is named."""
MAX_BYTES = 5 * MEGABYTE
MAX_NAME = 200

LINE_WIDTH = 72

Whole = Annotated[int, Strict(), Field(ge=0, le=MAX_SEED)]


class Aid(StrEnum):
    """Help that makes a game tool-assisted."""

    FRAME_ADVANCE = "frame advance"
    SLOW_MOTION = "slow motion"
    SAVE_STATES = "save states"
    RERECORDING = "re-recording"
    INPUT_EDITING = "input editing"
    OVERLAY = "overlay"
    SEARCH = "search"


class Result(Settings):
    """Where a game stood after its last action."""

    noun = "result field"

    won: bool
    over: bool
    score: Whole
    ticks: Whole
    level: Whole
    lives: Whole
    x: float
    y: float

    @staticmethod
    def of(game: Game) -> "Result":
        x, y = game.pacman.position
        figures = {name: getattr(game, name) for name in ("won", "over", "score", "level", "lives")}
        return Result(ticks=game.tick, x=x, y=y, **figures)

    @property
    def rank(self) -> tuple[bool, int]:
        """Sorts the best first: wins by their speed, then the rest by their score."""
        return not self.won, self.ticks if self.won else -self.score

    def describe(self, setup: Setup) -> str:
        if not setup.rules.can_be_won:
            ending = "" if self.over else ", unfinished"
            return f"{self.score:,} points, level {self.level}, {self.ticks:,} ticks{ending}"
        ending = "won in" if self.won else "lost after" if self.over else "unfinished after"
        seconds = self.ticks / setup.rules.ticks_per_second
        return f"{ending} {self.ticks:,} rounds ({seconds:.1f} s), {self.score:,} points"


@dataclass(frozen=True, repr=False)
class Replay:
    """One game, which plays the same on every machine. Make one with `record` or `load`."""

    setup: Setup
    seed: int
    index: int
    actions: bytes
    """One direction a tick."""
    result: Result
    """For a loaded replay, only what its file claims: `paclab.verify` checks it."""
    player: str = "unknown"
    aids: frozenset[Aid] = frozenset()
    rerecords: int = 0
    """How often the player went back and played a part again."""

    @staticmethod
    def record(
        setup: Setup,
        seed: int,
        index: int,
        actions: Iterable[ActionLike],
        *,
        player: str = "unknown",
        aids: Iterable[str] = (),
        rerecords: int = 0,
    ) -> "Replay":
        """Play these actions, one a tick, and note the result. Any after the end are dropped."""
        game = Game(setup, seed=seed, index=index)
        played = _play(game, actions)
        return Replay(
            setup, int(seed), int(index), played, Result.of(game), player, _aids(aids), rerecords
        )

    @staticmethod
    def load(path: PathLike) -> "Replay":
        text = read_text(path, "replay", MAX_BYTES)
        with blaming(path):
            try:
                stored = json.loads(text)
            except (ValueError, RecursionError) as error:
                raise PaclabError(f"not a replay, or a damaged one: {error}") from None
            return Replay.from_dict(stored)

    @staticmethod
    def from_dict(stored: Any) -> "Replay":
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise PaclabError(f'not a replay: it lacks "format": "{FORMAT}"')
        if (version := stored.get("format_version")) != FORMAT_VERSION:
            raise PaclabError(
                f"it has format version {version!r:.20}, but this paclab reads "
                f"version {FORMAT_VERSION}; upgrade paclab"
            )
        file = _ReplayFile.checked(stored)
        maze = "\n".join(file.maze) + "\n" if isinstance(file.maze, list) else file.maze
        choices = {"game": file.game, "ghosts": file.ghosts, "maze": maze, "rules": file.rules}
        actions = read_actions(
            file.actions if isinstance(file.actions, str) else " ".join(file.actions)
        )
        edited = [] if file.checksum == _checksum(actions) else [Aid.INPUT_EDITING]
        return Replay(
            setup=Setup.from_dict(choices),
            seed=file.seed,
            index=file.index,
            actions=actions,
            result=Result.checked(file.result),
            player=_printable(file.player),
            aids=_aids([*file.aids, *edited]),
            rerecords=file.rerecords,
        )

    def as_dict(self) -> dict[str, Any]:
        """What the file holds."""
        setup = self.setup.as_dict()
        if "\n" in setup.get("maze", ""):
            setup["maze"] = setup["maze"].removesuffix("\n").split("\n")
        return {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "paclab_version": __version__,
            "player": _printable(self.player),
            "aids": self.aid_names,
            "rerecords": self.rerecords,
            **setup,
            "seed": self.seed,
            "index": self.index,
            "result": self.result.as_dict(),
            "checksum": _checksum(self.actions),
            "actions": wrap(write_actions(self.actions), LINE_WIDTH),
        }

    def save(self, path: PathLike) -> None:
        write_text(path, self._text())

    def save_in(self, folder: PathLike) -> Path:
        """Save it in a folder, under a name of its own. No other replay is overwritten."""
        player = re.sub(r"\W+", "-", Path(self.player).name).strip("-")[:40] or "replay"
        stem, text = f"{player}-{self.setup.game}-seed{self.seed}-game{self.index}", self._text()
        for number in count(1):
            path = Path(folder, stem + f"-{number}" * (number > 1) + SUFFIX)
            if not path.exists():
                write_text(path, text)
            if path.is_file() and path.read_bytes() == text.encode():
                return path
        raise AssertionError("the names never end")

    def game(self, tick: int | None = None) -> Game:
        """The game after so many ticks; by default after the last action, or at its end."""
        game = Game(self.setup, seed=self.seed, index=self.index)
        _play(game, self.actions[:tick])
        return game

    @property
    def aid_names(self) -> list[str]:
        return [aid.value for aid in Aid if aid in self.aids]

    def _text(self) -> str:
        check_length(len(self.actions))
        return json.dumps(self.as_dict(), indent=2) + "\n"

    def __repr__(self) -> str:
        lines = [
            f"{self.player}: {self.setup}, seed {self.seed}, game {self.index}",
            f"  Result  {self.result.describe(self.setup)}",
        ]
        if self.aids:
            rerecords = f" (re-records: {self.rerecords:,})" if self.rerecords else ""
            lines.append(f"  Aids    tool-assisted: {', '.join(self.aid_names)}{rerecords}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        """How a notebook shows it. The renderer lies a layer above, so it is found by name."""
        return resolve_name("paclab.view.film:as_html")(self)


class _ReplayFile(Settings):
    noun = "key"

    format: str
    format_version: int
    paclab_version: str = ""
    player: str = "unknown"
    aids: list[str] = Field([], max_length=len(Aid))
    rerecords: Whole = 0
    game: str
    ghosts: str
    maze: str | list[str] | None = None
    rules: dict[str, Any] = Field(default_factory=dict)
    seed: Whole
    index: Whole = 0
    result: dict[str, Any]
    checksum: str = ""
    actions: str | list[str]


def _play(game: Game, actions: Iterable[ActionLike]) -> bytes:
    """Play up to the end of the actions or of the game. Returns those that were played."""
    played = bytearray()
    for action in map(as_direction, actions):
        if game.over:
            break
        game.step(action)
        played.append(action)
    return bytes(played)


def _checksum(actions: bytes) -> str:
    """Shows that actions were edited. It is a courtesy, and no proof against a forger."""
    return f"{zlib.crc32(actions):08x}"


def _aids(names: Iterable[str]) -> frozenset[Aid]:
    return frozenset(Aid(pick("aid", name, (aid.value for aid in Aid))) for name in names)


def _printable(name: str) -> str:
    """A name that cannot steer a terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in name[:MAX_NAME])
