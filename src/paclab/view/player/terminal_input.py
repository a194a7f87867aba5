"""Key presses from a terminal, without waiting for them."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

NAMES = {" ": "space", "\t": "tab", "\x7f": "backspace", "\x08": "backspace", "\x1b": "escape"}
ESCAPES = {  # what follows ESC [ or ESC O
    **{"A": "up", "B": "down", "C": "right", "D": "left", "5~": "page up", "6~": "page down"},
    **{"H": "home", "1~": "home", "7~": "home", "F": "end", "4~": "end", "8~": "end"},
    **{"P": "f1", "15~": "f5", "20~": "f9"},
}
KEY = re.compile(r"\x1b[\[O]([0-9;]*[A-Za-z~])|(.)", re.DOTALL)
WINDOWS_PREFIXES = "\x00\xe0"
WINDOWS_NAMES = {
    **{"H": "up", "P": "down", "M": "right", "K": "left", "I": "page up", "Q": "page down"},
    **{"G": "home", "O": "end", ";": "f1", "?": "f5", "C": "f9"},
}
READ_BYTES = 1024

ReadKeys = Callable[[], list[str]]


def key_names(typed: str) -> list[str]:
    return [
        ESCAPES.get(escape, "") if escape else NAMES.get(letter, letter)
        for escape, letter in KEY.findall(typed)
    ]


if sys.platform == "win32":
    import msvcrt

    @contextmanager
    def keyboard() -> Iterator[ReadKeys]:
        def read() -> list[str]:
            names = []
            while msvcrt.kbhit():
                letter = msvcrt.getwch()
                is_special = letter in WINDOWS_PREFIXES
                names += (
                    [WINDOWS_NAMES.get(msvcrt.getwch(), "")] if is_special else key_names(letter)
                )
            return names

        yield read

else:
    import select
    import termios
    import tty

    @contextmanager
    def keyboard() -> Iterator[ReadKeys]:
        """Gives a function for the keys pressed since its last call. Ctrl-C still works."""
        terminal = sys.stdin.fileno()

        def read() -> list[str]:
            if not select.select([terminal], [], [], 0)[0]:
                return []
            typed = os.read(terminal, READ_BYTES)
            return key_names(typed.decode(errors="ignore")) if typed else ["close"]

        usual = termios.tcgetattr(terminal)
        tty.setcbreak(terminal)
        try:
            yield read
        finally:
            termios.tcsetattr(terminal, termios.TCSAFLUSH, usual)
