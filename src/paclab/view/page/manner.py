"""The window's keys, sizes and timings, handed to the page so that both behave alike."""

from typing import Any

from paclab.games.rules import Rules
from paclab.mazes.directions import ACTIONS, DX, DY
from paclab.view import renderer
from paclab.view.drawing import notes, scene
from paclab.view.player import bindings, playback, session

CONSTANTS = {
    renderer: (
        *("ACTOR", "PILL", "POWER_PILL", "CROSSHAIR", "ARROW", "ARROW_DISTANCE", "POPUP_LIFT"),
        *("CHOMP_LENGTH", "WIDEST_MOUTH", "MOUTH_STEP", "BLINKS_A_SECOND", "LIT_SHARE"),
        *("RIPPLES_A_SECOND", "BANNER_ROWS", "BANNER_CLEARANCE", "MOST_LIFE_ICONS", "MOST_HEIGHT"),
    ),
    playback: ("DYING_SECONDS", "READY_SECONDS", "POPUP_SECONDS", "FASTEST_WITH_BREAKS"),
    session: ("SLOWEST", "FASTEST", "LONGEST_FRAME_SECONDS"),
    bindings: ("SHORT_JUMP", "LONG_JUMP"),
    notes: ("SHORTEST_BAR",),
    scene: ("LONGEST_STRIDE",),
}


def window_manner(rules: Rules) -> dict[str, Any]:
    return {
        **{name: getattr(module, name) for module, names in CONSTANTS.items() for name in names},
        "DX": DX,
        "DY": DY,
        "DIRECTIONS": list(map(str, ACTIONS)),
        "TICKS_A_SECOND": rules.ticks_per_second,
        "SCOREBOARD": scene.scoreboard_of(rules),
        "KEYS": [
            {
                "label": key.label,
                "summary": key.summary,
                "keys": [k.split("|") for k in key.commands],
            }
            for key in bindings.BINDINGS
        ],
    }
