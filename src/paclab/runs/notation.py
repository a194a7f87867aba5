"""A replay's actions as text that a person can edit, such as "L12 U4 R"."""

import re
from itertools import groupby

from paclab.errors import PaclabError

MAX_REPLAY_TICKS = 1_000_000
LETTERS = "URDL"
"""Each action's letter. `L12` is left for twelve ticks."""
RUN = re.compile(rf"([{LETTERS}])([0-9]{{0,9}})(?![0-9])|(\S{{1,20}})", re.IGNORECASE | re.ASCII)


def write_actions(actions: bytes) -> str:
    runs = ((LETTERS[action], len(list(run))) for action, run in groupby(actions))
    return " ".join(f"{letter}{length}" for letter, length in runs)


def read_actions(text: str) -> bytes:
    """The actions that a text such as "L12 U4 R" stands for."""
    actions = bytearray()
    for run in RUN.finditer(text):
        letter, digits, other = run.groups()
        if other:
            raise PaclabError(
                f"the actions hold {other!r} after tick {len(actions):,}: write U, R, D or L "
                f"and a number of ticks, as in L12 U4"
            )
        length = int(digits or 1)
        check_length(len(actions) + length)
        actions += bytes([LETTERS.index(letter.upper())]) * length
    return bytes(actions)


def check_length(ticks: int) -> None:
    if ticks > MAX_REPLAY_TICKS:
        raise PaclabError(f"too long for a replay (the limit is {MAX_REPLAY_TICKS:,} ticks)")
