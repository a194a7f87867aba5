"""The layout of the inputs, and the scales on which they are measured.

A length appears as a *nearness*, which is 1 at no distance and falls towards 0, or as a *span*,
which grows in proportion up to a cap. A *lead* is how much sooner than a ghost the player gets
somewhere. A *dial* shares a 1 between the two entries on either side of a reading.
"""

from typing import NamedTuple

import numpy as np

from paclab.games.records import WORD_BITS, record
from paclab.games.setup import Setup
from paclab.jit import Record, inlined
from paclab.mazes.directions import DIRECTIONS
from paclab.mazes.maze import MAX_GHOSTS, TILE
from paclab.observations.routes import Routes, routes_of
from paclab.observations.threat import Threat, new_threat

NAME = "features/1"
SEEN_GHOSTS = 4
"""The nearest ghosts get inputs of their own. All ghosts count in leads and escapes."""

CLOSE, NEAR, WIDE, HORIZON = 2 * TILE, 6 * TILE, 16 * TILE, 40 * TILE
MAX_SPAN = 1.5
PLACE_CELLS = 8


def _floats(names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), "f4")


GHOST_INPUTS = record(
    role=("f4", (3,)),  # its personality, if not the first
    # While it is dangerous:
    **_floats("ahead coming coming_span closing junction_lead power_lead"),
    **_floats("scattering target_span on_its_path mode_ending"),
    # While it is edible:
    **_floats("prey_near prey_span prey_closing prey_coming prey_slack prey_fading prey_spread"),
    **_floats("prey_x prey_y"),
    # While it is in the lair or dead:
    **_floats("returning away_span"),
)

INPUTS = record(
    # The same for every direction:
    **_floats("pills_left few_pills power_pills_left no_power_pill last_power_pill"),
    **_floats("edible_left power_length time_left time_ending last_level"),
    **_floats("points_needed nearly_won spare_points pills_short"),
    **_floats("dangerous edible away farthest_ghost scattering scatter_left chase_left"),
    chain=("f4", (3,)),  # whether the next ghost pays 400, 800 or more
    sites_eaten=("f4", (4,)),  # which power pills are gone
    clock=("f4", (22,)),  # a dial of the level's time
    ghosts_needed=("f4", (14,)),  # a dial of how many more a speedrun takes
    # The way itself:
    **_floats("back straight junction_span junction_lead ghost_start_span"),
    **_floats("pill_next pill_near pill_span pill_density"),
    **_floats("power_next power_near power_span power_lead power_in_corridor second_power_span"),
    **_floats("power_gathering power_ready site_to_start site_to_site"),
    # What can be reached that way ahead of every ghost:
    **_floats("escape_tiles escape_junctions escape_depth trapped blocked territory"),
    **_floats("safe_pill safe_power_pill safe_power_near"),
    # The mean position of the ghosts in play, from the next tile:
    **_floats("pack_x pack_y pack_span pack_coming"),
    place=("f4", (PLACE_CELLS, PLACE_CELLS)),  # two dials of the next tile's position
    ghosts=(GHOST_INPUTS, (SEEN_GHOSTS,)),  # nearest first
)
INPUT_COUNT = INPUTS.itemsize // np.dtype("f4").itemsize


class Features(NamedTuple):
    vectors: np.ndarray
    """float32 [direction, INPUT_COUNT]: what `observe` writes. Zeros for a wall."""
    inputs: np.ndarray
    """The same memory as one INPUTS a direction."""
    routes: Routes
    threat: Threat
    no_pill: np.ndarray
    """[tile]: 0 where an ordinary pill lies, otherwise FAR."""
    order: np.ndarray
    """Sort keys of the ghosts."""
    place_scale: float
    """Cells of `place` for each quarter tile."""


def new_features(setup: Setup) -> Features:
    """Tables and scratch space for one game at a time."""
    routes = routes_of(setup)
    vectors = np.zeros((DIRECTIONS, INPUT_COUNT), np.float32)
    words = -(-routes.onward.shape[-1] // WORD_BITS)
    extent = max(max(maze.columns, maze.rows) for maze in setup.mazes) * TILE
    return Features(
        vectors=vectors,
        inputs=vectors.reshape(-1).view(INPUTS),
        routes=routes,
        threat=new_threat(routes),
        no_pill=np.zeros(words * WORD_BITS, np.int16),
        order=np.zeros(MAX_GHOSTS, np.int64),
        place_scale=(PLACE_CELLS - 1) / extent,
    )


@inlined
def nearness(length: float, scale: float) -> float:
    return scale / (scale + max(length, 0))


@inlined
def span(length: float, scale: float) -> float:
    return max(min(length * (1 / scale), MAX_SPAN), -MAX_SPAN)


@inlined
def lead(length: float) -> float:
    """From -1 to 1, and steepest around 0, where it decides between life and death."""
    return length / (abs(length) + CLOSE)


@inlined
def set_dial(dial: np.ndarray, reading: float, weight: float) -> None:
    reading = max(min(reading, len(dial) - 1), 0)
    entry = min(int(reading), len(dial) - 2)
    dial[entry], dial[entry + 1] = weight * (entry + 1 - reading), weight * (reading - entry)


@inlined
def way_length(routes: Routes, state: Record, direction: int, tile: int) -> int:
    """How far a tile is for the player who sets off in this direction and never turns back."""
    her = state.pacman.node
    row = routes.row[routes.next_tile[her, direction]]
    return routes.gap[her, direction] + routes.onward[row, direction, tile]
