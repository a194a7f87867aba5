"""The two records that compiled code works on.

A `WORLD` holds what never changes in a game: mazes, tables and rule settings. A `STATE` holds what
does, so copying a game is copying its state. Each has one type for every game and maze, so nothing
is compiled twice.
"""

from typing import Any

import numpy as np

from paclab.mazes.directions import DIRECTIONS
from paclab.mazes.maze import MAX_GHOSTS, MAX_TILES, TILE

MSPACMAN, SPEEDRUN, ATARI = range(3)

PLAYING, WON, DIED, OUT_OF_TIME, FINISHED = range(5)
"""How a game ended. FINISHED: its last level did, or a race has no pills left to win it with."""

MAX_TEAMS = 16
OUTSIDE_TEAM = MAX_TEAMS - 1
"""The number of a team that is not built in."""
HANDED = 8
"""Plus a built-in team's number, as a request: that team decides for the ghost."""
RAM_BYTES = 128

MAX_MAZES = 4
MAX_LEVELS = 100
# An open room has two links a tile, each with three nodes between its ends. Each maze adds a lair.
MAX_NODES = MAX_TILES * (1 + 2 * (TILE - 1)) + MAX_MAZES
WORD_BITS = 64
PILL_WORDS = MAX_TILES // WORD_BITS
HOMES = 4
QUANTILES = 4096
MAX_LOOK_AHEAD = 10

WALL = -1
"""In `links`: there is no node that way."""
NO_TILE = -1
UNREACHABLE = 8191
"""In `distances`: longer than any path, and small enough that sums of a few fit 16 bits."""
NOT_DRAWN = -1

PILL_POINTS, POWER_PILL_POINTS, GHOST_POINTS = 10, 50, 200


def record(**fields: Any) -> np.dtype[np.void]:
    """A record type. A field is a type, or (type, shape) for an array."""
    return np.dtype(list(fields.items()), align=True)


DICE = record(bits="u8")

PACMAN = record(
    node="i2",
    heading="i1",
    step="f4",  # speedrun: progress towards the next tile
)

GHOST = record(
    node="i2",  # the maze's lair while it is away
    heading="i1",
    must_choose="?",  # its heading does not bind it: on its next step it may take any exit
    edible="i2",  # ticks for which it can still be eaten
    away="i2",  # ticks until it leaves the lair or revives
    step="f4",  # speedrun, as are the fields below
    mode_timer="i2",
    target="i2",
    scattering="?",
    eyes="?",  # it is `away`, but can be seen on its way home at `node`
)

FRUIT = record(
    points="i2",  # 0 if there is none
    node="i2",
    x="i2",  # in quarter tiles
    y="i2",
    kind="i1",
)

TEAM = record(
    dice=DICE,  # for teams that are not scripted
    game="u8",  # tells games apart, for a team that remembers things outside the state
    memory=("i4", (4,)),  # for a compiled team
    options=("u1", (MAX_GHOSTS,)),  # each ghost's set of directions; 0 if it has no choice
    requests=("i1", (MAX_GHOSTS,)),  # a direction, NONE, or HANDED plus a team's number
    steered="?",  # the requests hold for the coming tick
    imagined="?",  # an agent is looking ahead, so the world's `stand_in` moves the ghosts
    model="i1",  # if not 0, the number of the team that moves them instead
    # What Ms. Pac-Man's scripted teams know.
    timer="i4",
    leader_node="i2",  # where ghost 0 stood before this tick
    scatters="i1",
    chases="i1",
    scattering="?",
    switching="?",
    crowded="?",
)

STATE = record(
    dice=DICE,
    tick="i4",
    level_tick="i4",  # speedrun: rounds since the actors were placed
    score="i4",
    level="i2",
    lives="i2",
    pills_left="i2",
    power_pills_left="i2",
    multiplier="i2",  # the next ghost is worth this many times GHOST_POINTS
    combo="i2",  # speedrun: what the last ghost of the running chain paid
    power_timer="i2",  # speedrun
    maze="i1",
    over="?",
    won="?",
    ending="i1",
    calm="?",  # an agent imagines the likeliest future: no random reversal comes
    extra_life_given="?",
    arrived="?",  # the player stands at a decision point
    setup="i2",  # its place in a mixture
    # Running totals, from which rewards are made.
    pills_eaten="i4",
    power_pills_eaten="i4",
    ghosts_eaten="i4",
    deaths="i4",
    pacman=PACMAN,
    fruit=FRUIT,
    team=TEAM,
    ghosts=(GHOST, (MAX_GHOSTS,)),
    pills=("u8", (PILL_WORDS,)),  # one bit a tile; power pills too
    # For a game that models a machine. The fields above then mirror what it holds.
    ram=("u1", (RAM_BYTES,)),
    joystick="i1",  # the action that is held
    decided_at="i2",
    registers=("i4", (2,)),
)

MAZE = record(
    first_node="i4",  # its tiles are the nodes from here on, corridors first
    node_count="i4",  # without the lair
    tile_count="i4",
    corridor_count="i4",
    walkable_count="i4",  # the player can stand on this many nodes, from the first on
    lair="i2",  # a node without links
    start="i2",
    ghost_starts=("i2", (MAX_GHOSTS,)),
    homes=("i2", (HOMES, 2)),
    pill_count="i2",
    power_pill_count="i2",
    power_pills=("i2", (MAX_TILES,)),
    pills=("u8", (PILL_WORDS,)),
)

MSPACMAN_RULES = record(
    extra_life_score="i4",
    rest_interval="i4",
    timeout_award="f8",
    reversal_chance="f8",
    is_2012="?",
    lair_times=("i2", (MAX_LEVELS + 1, MAX_GHOSTS)),
)

SPEEDRUN_RULES = record(
    pacman_speed="f4",
    ghost_speed="f4",
    scared_speed="f4",
    power_time="i4",
    revival_time="i4",
    durations=("i2", (2, QUANTILES)),  # of chase and of scatter, equally likely
    first_steps=("i1", ((MAX_TILES + 1) ** 2,)),  # laid out as `distances`, lair and all
    ahead=("i2", (MAX_TILES, DIRECTIONS, MAX_LOOK_AHEAD + 1)),
)

TAPE = record(  # one tick's random outcomes, from a recorded game; each is wiped when used
    playing="?",
    missing="?",  # the rules asked for an outcome that is not there
    reversal="?",
    directions=("i2", (MAX_GHOSTS,)),
    durations=("i2", (MAX_GHOSTS,)),
    targets=("i2", (MAX_GHOSTS,)),
)

TEAM_CODE = record(decide="i8", tables="i8", begin="i8")  # addresses; see `teams.team.TeamCode`

WORLD = record(
    game="i4",
    team="i4",  # built-in teams are numbered from 1, the scripted ones first
    stand_in="i4",  # the team that agents plan against: `team`, unless that is an outside one
    scripted_teams="i4",
    # Addresses: the game's compiled rules, and any tables of its own.
    start="i8",
    tick="i8",
    tick_with_requests="i8",
    list_options="i8",
    tables="i8",
    teams=(TEAM_CODE, (MAX_TEAMS,)),
    # What the game says of itself. See also `facts.py`.
    pace="f8",  # quarter tiles that the player covers in a tick
    ghost_pace="f8",
    edible_pace="f8",
    can_be_won="?",  # it is a race to a goal; otherwise only the score counts
    ghosts_turn_back="?",  # they may, on any tile
    walls_stop="?",  # an action into a wall stops the player; otherwise she goes straight on
    action_count="i4",
    contact_distance="i4",  # in nodes
    goal="i4",  # points that win; 0 if clearing the maze does, or nothing
    score_scale="i4",  # a score that matters, such as the goal or that of the extra life
    most_lives="i4",
    levels="i4",
    level_limit="i4",  # 0 if levels have no clock
    level_cycle="i4",  # levels after which the tables of times repeat
    release_interval="i4",  # ticks between ghosts' first moves, where they do not wait `away`
    longest_away="i4",
    power_times=("i2", (MAX_LEVELS + 1,)),
    ghost_count="i4",
    lives="i4",
    tick_limit="i4",
    maze_count="i4",
    node_length="i4",  # quarter tiles from one node to the next
    tape=TAPE,
    mazes=(MAZE, (MAX_MAZES,)),
    # The nodes of all mazes are numbered together.
    links=("i2", (MAX_NODES, DIRECTIONS)),
    exits=("u1", (MAX_NODES,)),  # one bit for each direction with a link
    x=("i2", (MAX_NODES,)),  # in quarter tiles
    y=("i2", (MAX_NODES,)),
    tile=("i2", (MAX_NODES,)),  # its number within the maze, and its bit in `pills`
    power_site=("u1", (MAX_NODES,)),
    # Ms. Pac-Man: nodes can only touch if one's `zone` bit is in the other's `zones_near`.
    zone=("u8", (MAX_NODES,)),
    zones_near=("u8", (MAX_NODES,)),
    distance_row=("i4", (MAX_NODES,)),
    mspacman=MSPACMAN_RULES,
    speedrun=SPEEDRUN_RULES,
    # Packed from the start. Memory that is never touched costs nothing.
    distances=("i2", (MAX_NODES * MAX_NODES,)),
)


def field_bytes(path: str) -> slice:
    """Where a field such as "team.dice" lies among a state's bytes."""
    kind: Any = STATE
    start = 0
    for name in path.split("."):
        kind, offset = kind.fields[name]
        start += offset
    return slice(start, start + kind.itemsize)


def used_bytes(kind: Any = STATE) -> np.ndarray:
    """0xFF for each byte of a record that lies in a field. NumPy's copies may change the others."""
    if kind.subdtype:
        return np.resize(used_bytes(kind.base), kind.itemsize)
    used = np.full(kind.itemsize, 0 if kind.fields else 0xFF, np.uint8)
    for part, offset in (kind.fields or {}).values():
        used[offset : offset + part.itemsize] = used_bytes(part)
    return used
