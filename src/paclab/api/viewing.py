"""What `paclab.watch` and `paclab.play` have in common."""

import sys
from collections.abc import Callable
from numbers import Real
from typing import Any

from paclab.api.replays import as_replay, verify
from paclab.errors import PaclabError
from paclab.files import PathLike
from paclab.games.setup import Setup
from paclab.games.teams.registry import is_builtin
from paclab.games.teams.team import AbsentTeam
from paclab.runs.interrupts import unhurried
from paclab.runs.replay import Replay
from paclab.view.player.session import FASTEST, SLOWEST, Session


def beginning(setup: Setup, seed: int | None, index: int | None, player: str) -> Replay:
    seed, index = (0 if number is None else number for number in (seed, index))
    moves = None if setup.team.scripted else b""  # so that the team is not asked
    return Replay.record(setup, seed, index, b"", player=player, ghost_moves=moves)


def opened_replay(
    replay: Replay | PathLike, ghosts: Any = None, **choices: Any
) -> tuple[Replay, Setup]:
    """The replay and its setup, provided that no other choice of game was made with it.

    A file holds the moves of a user's team, but not its code: `ghosts` gives that, to play on.
    """
    if made := [name for name, value in choices.items() if value not in (None, {})]:
        raise PaclabError(f"a replay has its own game and actions: leave out {', '.join(made)}")
    replay = as_replay(replay)
    setup = replay.setup.but(ghosts=ghosts)
    if ghosts is not None and (
        not isinstance(replay.setup.team, AbsentTeam) or is_builtin(setup.team)
    ):
        raise PaclabError("a replay has its own ghosts: --ghosts only gives a user's team its code")
    if problems := verify(replay).problems:
        print(f"Note: the replay does not end as it claims: {problems[0]}.", file=sys.stderr)
    return replay, setup


def checked_speed(speed: float) -> float:
    if not (isinstance(speed, Real) and SLOWEST <= float(speed) <= FASTEST):
        raise PaclabError(f"speed must be from {SLOWEST} to {FASTEST}, not {speed!r}")
    return float(speed)


def check_start(start: int, length: int) -> None:
    if start > length:
        raise PaclabError(f"--start {start} is too late: the game has {length:,} ticks")


def display(terminal: bool, advice: str) -> Callable[[Session], None]:
    unhurried.set()  # a terminal must be put back as it was, and a person's game saved
    if terminal:
        from paclab.view.player.terminal import run_in_terminal

        return run_in_terminal
    from paclab.view.player.desktop import run_in_window

    check_display(advice)
    return run_in_window


def check_display(advice: str) -> None:
    from paclab.view.player.window import has_display

    if not has_display():
        raise PaclabError(f"there is no display to open a window on: {advice}")
