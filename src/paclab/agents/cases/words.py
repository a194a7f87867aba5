"""Cases in words. Groups that have no weight are left out."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from paclab.agents.cases.settings import CaseSettings
from paclab.mazes.directions import ACTIONS, DIRECTIONS
from paclab.mazes.maze import TILE
from paclab.observations import direction_case as scales
from paclab.observations.case import GROUPS, NOTHING, THESIS_BINS
from paclab.observations.threat import ESCAPE_TILES

BIN_NAMES = ("very close", "close", "medium", "far")


def describe(settings: CaseSettings, features: Sequence[int]) -> str:
    """Such as "pills: up close, left far; ghosts: none"."""
    if settings.cases == "thesis":
        phrases = {
            group: _group(settings, group, features[n * DIRECTIONS : (n + 1) * DIRECTIONS])
            for n, group in enumerate(GROUPS)
        }
    else:
        phrases = {
            group: _PHRASES[group](value, settings.levels)
            for group, value in zip(scales.FEATURES, features, strict=True)
        }
    weights = settings.weights
    return "; ".join(text for group, text in phrases.items() if text and weights[group])


def feature_names(settings: CaseSettings) -> list[str]:
    if settings.cases == "direction":
        return list(scales.FEATURES)
    return [f"{group}_{action}" for group in GROUPS for action in ACTIONS]


def _group(settings: CaseSettings, group: str, bins: Sequence[int]) -> str:
    has_names = len(settings.bins) == len(THESIS_BINS)
    sightings = [
        f"{action} {BIN_NAMES[value - 1] if has_names else f'bin {value}'}"
        for action, value in zip(ACTIONS, bins, strict=True)
        if value != NOTHING
    ]
    return f"{group.replace('_', ' ')}: {', '.join(sightings) or 'none'}"


def _tiles(length: float) -> str:
    return f"{round(length / TILE, 1):g}"


def _distance(thing: str, scale: float, value: int, levels: int, head_start: int = 0) -> str:
    """Nothing for the first bin, which holds what is far and what is not there."""
    if value == 0:
        return ""
    return f"{thing} within {_tiles(head_start + scale * (levels / value - 1))} tiles"


def _lead(value: int, levels: int) -> str:
    share = 2 * (value + 0.5) / levels - 1
    lead = scales.LEAD_SCALE * share / (1 - abs(share))
    return f"at the junction about {_tiles(abs(lead))} tiles {'early' if lead > 0 else 'late'}"


def _escape(value: int, levels: int) -> str:
    if value == levels - 1:
        return "free"
    most = math.ceil(ESCAPE_TILES * ((value + 1) / (levels - 1)) ** 2) - 1
    return f"trapped within {most} tiles" if most else "cut off"


# What she goes for is measured from the next tile.
_PHRASES: dict[str, Callable[[int, int], str]] = {
    "pills": partial(_distance, "safe pill", scales.PILL_SCALE, head_start=TILE),
    "ghosts": partial(_distance, "ghost", scales.GHOST_SCALE),
    "power_pills": partial(_distance, "safe power pill", scales.POWER_SCALE, head_start=TILE),
    "edible_ghosts": partial(_distance, "edible ghost", scales.PREY_SCALE, head_start=TILE),
    "junctions": _lead,
    "escape": _escape,
    "crowd": partial(_distance, "the pack", scales.CROWD_SCALE),
    "shortest": lambda value, levels: "the shortest way" if value else "a detour",
    "reversal": lambda value, levels: "turning back" if value else "going on",
}
