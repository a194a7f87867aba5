"""The keys, which are the same in the window and in the terminal. They go by pygame's names."""

import math
from collections.abc import Callable
from operator import methodcaller
from typing import NamedTuple

from paclab.mazes.directions import DOWN, LEFT, RIGHT, UP
from paclab.view.player.session import Session

SHORT_JUMP, LONG_JUMP = 1, 30  # seconds
SLOTS = range(1, 10)

Command = Callable[[Session], None]


class Binding(NamedTuple):
    label: str
    summary: str
    commands: dict[str, Command]
    """By the names of their keys, with a bar between two names."""


BINDINGS = (
    Binding(
        "Arrows",
        "or WASD: steer, take over",
        {
            "up|w": lambda session: session.steer(UP),
            "right|d": lambda session: session.steer(RIGHT),
            "down|s": lambda session: session.steer(DOWN),
            "left|a": lambda session: session.steer(LEFT),
        },
    ),
    Binding("X", "face a wall, to stand still", {"x": lambda session: session.steer(None)}),
    Binding("B", "hand back to the bot", {"b": Session.hand_back}),
    Binding("Space", "pause", {"space|p": Session.pause}),
    Binding(", and .", "one tick back, on", {",": Session.step_back, ".": Session.step_forward}),
    Binding(
        "[ and ]",
        f"{SHORT_JUMP} s back, on",
        {
            "[|backspace|r": lambda session: session.jump(-SHORT_JUMP),
            "]|f": lambda session: session.jump(SHORT_JUMP),
        },
    ),
    Binding(
        "PgUp/Dn",
        f"{LONG_JUMP} s back, on",
        {
            "page up": lambda session: session.jump(-LONG_JUMP),
            "page down": lambda session: session.jump(LONG_JUMP),
        },
    ),
    Binding(
        "Home/End",
        "to the start, the end",
        {"home": lambda session: session.seek(0), "end": lambda session: session.seek(math.inf)},
    ),
    Binding(
        "- and +",
        "slower, faster",
        {
            "-": lambda session: session.change_speed(1 / 2),
            "+|=": lambda session: session.change_speed(2),
        },
    ),
    Binding("O", "overlay", {"o|tab": Session.toggle_overlay}),
    Binding(
        "K and L", "save, load a state", {"k|f5": Session.save_state, "l|f9": Session.load_state}
    ),
    Binding(
        "1 to 9",
        "the state's slot",
        {str(slot): methodcaller("choose_slot", slot) for slot in SLOTS},
    ),
    Binding("N", "start again", {"n": Session.restart}),
    Binding("E", "save a replay", {"e": Session.export}),
    Binding("H", "these keys", {"h|?|f1": Session.toggle_help}),
    Binding("Q", "quit", {"q|close": Session.quit, "escape": Session.escape}),
)

COMMANDS = {
    key: command
    for binding in BINDINGS
    for keys, command in binding.commands.items()
    for key in keys.split("|")
}
REPEATING = frozenset((",", ".", "[", "]", "r", "f", "backspace", "page up", "page down"))
"""The keys that act again and again while they are held."""


def first_name(key: str) -> str:
    """The first of the keys that do the same as this one."""
    groups = (keys.split("|") for binding in BINDINGS for keys in binding.commands)
    return next((names[0] for names in groups if key.lower() in names), key)


def press(session: Session, key: str) -> None:
    if command := COMMANDS.get(key.lower()):
        command(session)
