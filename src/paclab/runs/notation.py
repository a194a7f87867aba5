"""A replay's moves as text that a person can edit, such as "L12 U4 R"."""

import re
from itertools import groupby

from paclab.errors import PaclabError, pick
from paclab.games.records import HANDED
from paclab.games.teams.registry import team_names
from paclab.mazes.maze import MAX_GHOSTS

MAX_REPLAY_TICKS = 1_000_000
DIRECTION_LETTERS = "URDL"
"""`L12` is left for twelve ticks."""
GHOST_LETTERS = DIRECTION_LETTERS + "N"
GHOST_LINE = 72

_RUN = re.compile(r"([A-Z])([0-9]{0,9})(?![0-9])|(\S{1,20})", re.IGNORECASE | re.ASCII)
_GHOST_MOVE = re.compile(r"\(([^()]{1,40})\)([0-9]{0,9})|(\S)")


def write_actions(actions: bytes, letters: str = DIRECTION_LETTERS) -> str:
    runs = ((letters[action], len(list(run))) for action, run in groupby(actions))
    return " ".join(f"{letter}{length}" for letter, length in runs)


def read_actions(text: str, letters: str = DIRECTION_LETTERS) -> bytes:
    """The actions that a text such as "L12 U4 R" stands for."""
    actions = bytearray()
    for run in _RUN.finditer(text):
        letter, digits, other = run.groups()
        if other or letter.upper() not in letters:
            raise PaclabError(
                f"the actions hold {run[0]!r} after tick {len(actions):,}: write "
                f"{', '.join(letters[:-1])} or {letters[-1]} and a number of ticks, as in L12 U4"
            )
        length = int(digits or 1)
        check_length(len(actions) + length)
        actions += bytes([letters.index(letter.upper())]) * length
    return bytes(actions)


def write_ghost_moves(moves: bytes, game: str) -> list[str]:
    """Lines such as "ULN(legacy)3R": N is no request, and a team in brackets was handed three."""
    lines = [""]
    for move, run in groupby(moves):
        length = len(list(run))
        is_handed = move > HANDED
        name = team_names(game)[move - HANDED - 1] if is_handed else ""
        for word in [f"({name}){length}"] if is_handed else GHOST_LETTERS[move] * length:
            if len(lines[-1]) + len(word) > GHOST_LINE:
                lines.append("")
            lines[-1] += word
    return lines


def read_ghost_moves(text: str, game: str) -> bytes:
    moves, teams = bytearray(), team_names(game)
    for team, digits, letter in map(re.Match.groups, _GHOST_MOVE.finditer(text)):
        if team:
            length = int(digits or 1)
            check_length((len(moves) + length) // MAX_GHOSTS)
            moves += bytes([HANDED + 1 + teams.index(pick("ghost team", team, teams))]) * length
        elif letter.upper() in tuple(GHOST_LETTERS):
            moves.append(GHOST_LETTERS.index(letter.upper()))
        else:
            raise PaclabError(
                f"the ghosts' moves hold {letter!r} after {len(moves):,} of them: write U, R, D, L "
                "or N for each"
            )
    return bytes(moves)


def check_length(ticks: int) -> None:
    if ticks > MAX_REPLAY_TICKS:
        raise PaclabError(f"too long for a replay (the limit is {MAX_REPLAY_TICKS:,} ticks)")
