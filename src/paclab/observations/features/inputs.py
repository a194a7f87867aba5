"""The layout of the inputs, and the scales on which they are measured.

A length appears as a *nearness*, which is 1 at no distance and falls towards 0, or as a *span*,
which grows in proportion up to a cap. A *lead* is how much sooner than a ghost the player gets
somewhere. A *dial* shares a 1 between the two entries on either side of a reading.
"""

from typing import NamedTuple

import numpy as np

from paclab.games.records import MAX_MAZES, MAX_TEAMS, WORD_BITS, record
from paclab.games.setup import Setup
from paclab.jit import Record, inlined
from paclab.mazes.directions import DIRECTIONS
from paclab.mazes.maze import MAX_GHOSTS, TILE
from paclab.observations.feature_set import MAX_FEATURES
from paclab.observations.routes import Routes, routes_of
from paclab.observations.threat import Threat, new_threat

SEEN_GHOSTS = 4
"""The nearest ghosts get inputs of their own. All ghosts count in leads and escapes."""

CLOSE, NEAR, WIDE, HORIZON = 2 * TILE, 6 * TILE, 16 * TILE, 40 * TILE
MAX_SPAN = 1.5
PLACE_CELLS = 8
LONGEST_CHAIN = 4
NO_ENTRY = -1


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

INPUTS = record(  # version 1
    # The same for every direction:
    **_floats("pills_left few_pills power_pills_left no_power_pill last_power_pill"),
    **_floats("edible_left power_length time_left time_ending last_level"),
    **_floats("points_needed nearly_won spare_points pills_short"),
    **_floats("dangerous edible away farthest_ghost scattering scatter_left chase_left"),
    chain=("f4", (3,)),  # whether the next ghost pays 400, 800 or more
    sites_eaten=("f4", (4,)),  # which power pills are gone
    clock=("f4", (22,)),  # a dial of the level's time
    ghosts_needed=("f4", (14,)),  # a dial of how many more a race takes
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

TEAM_STYLES = (("arcade",), ("reckoning",), ("aggressive", "plain"), ("random",), ("starter",))
"""The scripted teams that have an input. A game's default has none, and all others share one."""
KNOWN_MAZES = ("A", "B", "C", "D", "speedrun")

ADDED_GHOST_INPUTS = record(
    **_floats("apart straight_span site_span"),  # from the next tile, and from the power pill
    **_floats("turn_span turn_closing"),  # its next junction: how far, and how much nearer to her
    back_span="f4",  # how far a power pill would send it back, to the junction behind it
)

ADDED_INPUTS = record(  # version 2 is version 1 followed by these
    # The same for every direction:
    **_floats("must_clear hurried pill_count time_per_pill fruit_worth"),
    **_floats("team_scattering team_timer pack_spread"),
    team=("f4", (len(TEAM_STYLES) + 1,)),
    maze=("f4", (len(KNOWN_MAZES),)),
    # The nearest pill of either kind, turning back allowed; how much farther than by the best way.
    **_floats("food_near food_span food_detour"),
    # All the pills that are left:
    **_floats("pills_beside pills_around pills_closer pills_span pills_safe pills_best_lead"),
    **_floats("corridor_pills dead_end fruit_near fruit_span"),
    # Whether time suffices for one, two, three and four ghosts, taking the nearest each time:
    hunt=("f4", (LONGEST_CHAIN,)),  # the edible ones
    ambush=("f4", (LONGEST_CHAIN,)),  # if none is: all, were a power pill to lie on the next tile
    ghosts=(ADDED_GHOST_INPUTS, (SEEN_GHOSTS,)),
)

_FLOAT_BYTES = np.dtype("f4").itemsize
INPUT_COUNT = INPUTS.itemsize // _FLOAT_BYTES
ADDED_COUNT = ADDED_INPUTS.itemsize // _FLOAT_BYTES
INPUT_COUNTS = {1: INPUT_COUNT, 2: INPUT_COUNT + ADDED_COUNT}
"""By version."""

WAY = record(  # what is found out about a direction, and needed again
    site="i2",  # the node of the nearest power pill that way, or WALL
    food="i2",  # how far the nearest pill of either kind is, starting that way
    ghosts=("i1", (SEEN_GHOSTS,)),  # their numbers, nearest first
)


class Features(NamedTuple):
    vectors: np.ndarray
    """float32 [direction, input]: version 1's, those that version 2 adds, and room for more."""
    inputs: np.ndarray
    """The same memory as one INPUTS a direction,"""
    added: np.ndarray
    """and one ADDED_INPUTS."""
    routes: Routes
    threat: Threat
    no_pill: np.ndarray
    """[tile]: 0 where an ordinary pill lies, otherwise FAR."""
    order: np.ndarray
    """Sort keys of the ghosts."""
    ways: np.ndarray
    """A WAY for each direction."""
    names: np.ndarray
    """One NAMES."""
    place_scale: float
    """Cells of `place` for each quarter tile."""
    has_modes: bool


NAMES = record(  # which entry of the input stands for each, or NO_ENTRY
    teams=("i1", (MAX_TEAMS,)),
    mazes=("i1", (MAX_MAZES,)),
)


def new_features(setup: Setup) -> Features:
    """Tables and scratch space for one game at a time."""
    routes = routes_of(setup)
    vectors = np.zeros((DIRECTIONS, INPUT_COUNT + ADDED_COUNT + MAX_FEATURES), np.float32)
    words = -(-routes.onward.shape[-1] // WORD_BITS)
    extent = max(max(maze.columns, maze.rows) for maze in setup.mazes) * TILE
    return Features(
        vectors=vectors,
        inputs=vectors[:, :INPUT_COUNT].view(INPUTS)[:, 0],
        added=vectors[:, INPUT_COUNT:][:, :ADDED_COUNT].view(ADDED_INPUTS)[:, 0],
        routes=routes,
        threat=new_threat(routes),
        no_pill=np.zeros(words * WORD_BITS, np.int16),
        order=np.zeros(MAX_GHOSTS, np.int64),
        ways=np.zeros(DIRECTIONS, WAY),
        names=_names(setup),
        place_scale=(PLACE_CELLS - 1) / extent,
        has_modes=setup.rules.has_ghost_modes,
    )


def _names(setup: Setup) -> np.ndarray:
    names = np.zeros(1, NAMES)
    teams, mazes = names[0]["teams"], names[0]["mazes"]
    styles = {team: entry for entry, style in enumerate(TEAM_STYLES) for team in style}
    teams[:], mazes[:] = len(TEAM_STYLES), NO_ENTRY
    for number, team in enumerate(setup.rules.teams, start=1):
        teams[number] = styles.get(team, NO_ENTRY)
    for number, maze in enumerate(setup.mazes):
        if maze.name in KNOWN_MAZES:
            mazes[number] = KNOWN_MAZES.index(maze.name)
    return names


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
