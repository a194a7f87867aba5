"""The built-in features of a direction in words."""

import math
from collections.abc import Callable
from functools import partial

from paclab.mazes.maze import TILE
from paclab.observations import direction_case as scales
from paclab.observations.threat import ESCAPE_TILES


def _tiles(length: float) -> str:
    return f"{round(length / TILE, 1):g}"


def _distance(thing: str, scale: float, value: int, levels: int, head_start: int = 0) -> str:
    """Nothing for the first bin, which holds what is far and what is not there."""
    if value == 0:
        return ""
    return f"{thing} within {_tiles(head_start + scale * (levels / value - 1))} tiles"


def _lead(place: str, value: int, levels: int) -> str:
    share = 2 * (value + 0.5) / levels - 1
    lead = scales.LEAD_SCALE * share / (1 - abs(share))
    return f"at {place} about {_tiles(abs(lead))} tiles {'early' if lead > 0 else 'late'}"


def _escape(value: int, levels: int) -> str:
    if value == levels - 1:
        return "free"
    most = math.ceil(ESCAPE_TILES * ((value + 1) / (levels - 1)) ** 2) - 1
    return f"trapped within {most} tiles" if most else "cut off"


# What she goes for is measured from the next tile.
PHRASES: dict[str, Callable[[int, int], str]] = {
    "pills": partial(_distance, "safe pill", scales.PILL_SCALE, head_start=TILE),
    "ghosts": partial(_distance, "ghost", scales.GHOST_SCALE),
    "power_pills": partial(_distance, "safe power pill", scales.POWER_SCALE, head_start=TILE),
    "edible_ghosts": partial(_distance, "edible ghost", scales.PREY_SCALE, head_start=TILE),
    "junctions": partial(_lead, "the junction"),
    "escape": _escape,
    "crowd": partial(_distance, "the pack", scales.CROWD_SCALE),
    "shortest": lambda value, levels: "the shortest way" if value else "a detour",
    "reversal": lambda value, levels: "turning back" if value else "going on",
    "gathering": partial(_distance, "a way past all ghosts", scales.GATHERING_SCALE),
    "straggler": partial(_distance, "the last ghost", scales.CROWD_SCALE),
    "scatter": lambda value, levels: "some ghosts are not hunting" if value else "",
    "refuge": lambda value, levels: _lead("a power pill", value, levels) if value else "no refuge",
    "lure": lambda value, levels: "towards a power pill" if value else "",
    "urgency": partial(_distance, "time for each power pill ends", scales.URGENCY_SCALE),
    "chain": lambda value, levels: "a chain is running" if value else "",
}
