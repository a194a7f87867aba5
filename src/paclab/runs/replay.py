"""A game written down: what was played, the action of every tick, and how it ended."""

import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import islice
from pathlib import Path
from textwrap import wrap
from typing import Any

import numpy as np

from paclab import hooks
from paclab.errors import PaclabError, pick
from paclab.files import MEGABYTE, PathLike, blaming, read_text, write_text
from paclab.games.game import Game
from paclab.games.setup import Setup
from paclab.mazes.directions import ActionLike
from paclab.outputs import add_file, file_stem, output
from paclab.runs.deaths import Death, find_deaths
from paclab.runs.notation import (
    check_length,
    read_actions,
    read_ghost_moves,
    write_actions,
    write_ghost_moves,
)
from paclab.runs.playback import Playback
from paclab.runs.replay_file import ReplayFile, Result
from paclab.runs.transitions import transitions
from paclab.version import __version__

__all__ = ["REPLAYS", "SUFFIX", "Aid", "Replay", "Result"]

FORMAT, FORMAT_VERSION = "paclab replay", 2
"""Version 2 added `ghost_moves` and `crash`."""
SUFFIX = ".json"
REPLAYS = Path("replays")
"""The folder for replays, unless another is named."""
MAX_BYTES = 5 * MEGABYTE
MAX_NAME, MAX_CRASH = 200, 1000

LINE_WIDTH = 72
BATCH_TICKS = 4096


class Aid(StrEnum):
    """Help that makes a game tool-assisted."""

    FRAME_ADVANCE = "frame advance"
    SLOW_MOTION = "slow motion"
    SAVE_STATES = "save states"
    RERECORDING = "re-recording"
    INPUT_EDITING = "input editing"
    OVERLAY = "overlay"
    SEARCH = "search"


@dataclass(frozen=True, repr=False)
class Replay:
    """One game, which plays the same on every machine. Make one with `record` or `load`."""

    setup: Setup
    seed: int
    index: int
    actions: bytes
    """One a tick."""
    result: Result
    """For a loaded replay, only what its file claims: `paclab.verify` checks it."""
    player: str = "unknown"
    aids: frozenset[Aid] = frozenset()
    rerecords: int = 0
    """How often the player went back and played a part again."""
    ghost_moves: bytes | None = None
    """The request at each of the ghosts' choices, unless their team is scripted."""
    crash: str = ""
    """The error that cut the game short, if any."""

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
        ghost_moves: bytes | None = None,
        crash: str = "",
    ) -> "Replay":
        """Play these actions, one a tick, and note the result. Any after the end are dropped.

        With `ghost_moves`, from a game's or another replay's, the setup's team is not asked.
        """
        stored = setup.without_code()
        playback = Playback(setup if ghost_moves is None else stored, seed, index, ghost_moves)
        # Bytes are numbers already, which the playback checks all at once.
        is_bytes, played = isinstance(actions, bytes), b""
        numbers: Iterator[Any] = iter(actions) if is_bytes else map(setup.rules.as_action, actions)
        # In batches, as the actions may never end.
        while not playback.over and (batch := bytes(islice(numbers, BATCH_TICKS))):
            playback.play(batch)
            played += batch
        game = playback.game()
        origin = stored, int(seed), int(index), played[: game.tick], Result.of(game)
        return Replay(*origin, player, _aids(aids), rerecords, game.ghost_moves, crash)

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
        if isinstance(version := stored.get("format_version"), int) and version > FORMAT_VERSION:
            raise PaclabError(
                f"it has format version {version!r:.20}, but this paclab reads "
                f"versions up to {FORMAT_VERSION}; upgrade paclab"
            )
        file = ReplayFile.checked(stored)
        maze = "\n".join(file.maze) + "\n" if isinstance(file.maze, list) else file.maze
        choices = {"game": file.game, "ghosts": file.ghosts, "maze": maze, "rules": file.rules}
        setup, moves = Setup.from_dict(choices), None
        actions = read_actions(_text(file.actions), setup.rules.action_letters)
        if file.ghost_moves is not None:
            moves = read_ghost_moves(_text(file.ghost_moves), setup.game)
        if (moves is None) != setup.team.scripted:
            fault = "are missing" if moves is None else "cannot be given, as the rules move them"
            raise PaclabError(f"the ghost_moves of {setup.ghosts!r} {fault}")
        edited = [] if file.checksum == _checksum(actions, moves) else [Aid.INPUT_EDITING]
        return Replay(
            setup=setup,
            seed=file.seed,
            index=file.index,
            actions=actions,
            result=Result.checked(file.result),
            player=_printable(file.player),
            aids=_aids([*file.aids, *edited]),
            rerecords=file.rerecords,
            ghost_moves=moves,
            crash=_printable(file.crash, MAX_CRASH),
        )

    def as_dict(self) -> dict[str, Any]:
        """What the file holds."""
        setup = self.setup.as_dict()
        if "\n" in setup.get("maze", ""):
            setup["maze"] = setup["maze"].removesuffix("\n").split("\n")
        actions = write_actions(self.actions, self.setup.rules.action_letters)
        stored = {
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
            "checksum": _checksum(self.actions, self.ghost_moves),
            "actions": wrap(actions, LINE_WIDTH),
        }
        if self.ghost_moves is not None:
            stored["ghost_moves"] = write_ghost_moves(self.ghost_moves, self.setup.game)
        return stored | ({"crash": _printable(self.crash, MAX_CRASH)} if self.crash else {})

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        with output(path, overwrite) as draft:
            write_text(draft, self._text())

    def save_in(self, folder: PathLike) -> Path:
        """Save it in a folder, under a name of its own. No other replay is overwritten."""
        stem = f"{file_stem(self.player)}-{self.setup.game}-seed{self.seed}-game{self.index}"
        return add_file(folder, stem, SUFFIX, self._text().encode())

    def game(self, tick: int | None = None) -> Game:
        """The game after so many ticks; by default after the last action, or at its end."""
        playback = self._playback()
        playback.play(self.actions[:tick])
        return playback.game()

    def states(self) -> np.ndarray:
        """An array of STATE, for compiled code: the start, and the game after each tick."""
        return self._playback().history(self.actions)

    @cached_property
    def deaths(self) -> tuple[Death, ...]:
        """Each life that was lost, with the last way out."""
        return find_deaths(self.setup, self.states(), self.actions)

    def transitions(self, observation: Any = "state", step: str | None = None) -> dict[str, Any]:
        """Arrays of observations, actions, rewards, terminated and truncated, one row a step.

        A `step` is a "move" or a "tick"; by default a move, unless the player turned within one.
        """
        return transitions(self.setup, self.states(), self.actions, observation, step)

    def _playback(self) -> Playback:
        return Playback(self.setup, self.seed, self.index, self.ghost_moves)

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
        if self.crash:
            lines.append(f"  Crash   {_printable(self.crash, MAX_CRASH)}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        """How a notebook shows it."""
        return hooks.replay_html(self)


def _text(lines: str | list[str]) -> str:
    return lines if isinstance(lines, str) else " ".join(lines)


def _checksum(actions: bytes, ghost_moves: bytes | None) -> str:
    """Shows that moves were edited. It is a courtesy, and no proof against a forger."""
    return f"{zlib.crc32(actions + (ghost_moves or b'')):08x}"


def _aids(names: Iterable[str]) -> frozenset[Aid]:
    return frozenset(Aid(pick("aid", name, (aid.value for aid in Aid))) for name in names)


def _printable(name: str, longest: int = MAX_NAME) -> str:
    """A name that cannot steer a terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in name[:longest])
