"""The ghosts: their steps, their choices, the lair and the clock of their modes.

What looks like chance here is arithmetic on the frame counter and on positions.
"""

import numpy as np

from paclab.games.atari.grid import (
    DOOR_Y,
    LAIR_BOTTOM,
    LAIR_LEFT,
    LAIR_RIGHT,
    LAIR_TOP,
    LEFT_X,
    MIDDLE_X,
    PILL_ROWS,
    RIGHT_EDGE,
    RIGHT_X,
    ROW_Y,
    TOP_Y,
    advance,
    exits_at,
    is_on_grid,
)
from paclab.games.atari.memory import (
    ALL_HAVE_CHASED,
    BYTE,
    CHASING,
    COUNTING_DOWN,
    EDIBLE,
    ENTERING,
    EYES,
    GHOSTS,
    HAS_CHASED,
    HEADING,
    IN_LAIR,
    LAPS,
    LEAVING,
    MODE,
    MODE_COUNT,
    MODE_SHIFT,
    ONE_WANDER,
    PLAYER,
    RED,
    TUNNEL_TOGGLE,
    VERTICAL_IF_CLEAR,
    WANDER_COUNT,
    WANDERING,
    fruit_kind,
    x_of,
    y_of,
)
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS, DOWN, LEFT, OPPOSITE, RIGHT, UP

CORNERS = 4
CORNER = (CORNERS - 1) << MODE_SHIFT
_LOW_Y = ROW_Y[PILL_ROWS[1]]
TARGET_X = np.array([LEFT_X, RIGHT_X, RIGHT_X, LEFT_X, MIDDLE_X])
TARGET_Y = np.array([TOP_Y, TOP_Y, _LOW_Y, _LOW_Y, DOOR_Y])
"""By mode: the four corners, and the lair's door."""
TURN_BACK = UP ^ DOWN

# The ghosts move on odd frames. Their pace repeats after 16 frames, or 32 on level 1.
_BEAT, _LONG_BEAT, _EDIBLE_BEAT = 0x0E, 0x1E, 0x06
_SPURT_BEATS = ((), (6,), (2, 10), (0, 8, 12))
_SPURTS = np.array([sum(1 << beat for beat in beats) for beats in _SPURT_BEATS])
# A wandering ghost's wishes, by beat.
_WANDER_ACROSS = np.repeat([RIGHT, RIGHT, LEFT, LEFT, RIGHT, RIGHT, LEFT, RIGHT], 2)
_WANDER_UP_OR_DOWN = np.repeat([DOWN, UP, DOWN, UP, DOWN, DOWN, UP, DOWN], 2)

_COUNT_UP_FRAME, _COUNT_UP_END = 128, 3
_COUNT_DOWN_PERIODS = np.array([8, 32, 64, 128])


def _choice(exits: int, heading: int, first: int, second: int) -> int:
    """The first open way by the ghost's two wishes; the last is taken without a look."""
    if first == heading:
        ways = heading, second, OPPOSITE[second]
    elif first == OPPOSITE[heading]:
        ways = second, OPPOSITE[second], heading
    else:
        ways = first, heading, OPPOSITE[first]
    return next((way for way in ways if exits >> way & 1), ways[-1])


_CASES = (1 << DIRECTIONS, DIRECTIONS, DIRECTIONS, DIRECTIONS)
_CHOICES = np.array([_choice(*case) for case in np.ndindex(_CASES)], np.uint8).reshape(_CASES)


@inlined
def move_ghosts(ram: Record) -> None:
    frame = ram.frame
    if fruit_kind(ram) == 0 and frame & _LONG_BEAT == _LONG_BEAT:
        return
    # One step a frame may start from a grid point. Any later one, of any ghost, is lost.
    may_turn = True
    for ghost in range(RED, -1, -1):
        flags = ram.ghosts[ghost]
        if flags & EDIBLE and flags & VERTICAL_IF_CLEAR and not frame & _EDIBLE_BEAT:
            continue
        may_turn = _step(ram, ghost, may_turn)
        if _takes_second_step(ram.ghosts[ghost], ghost, frame):
            may_turn = _step(ram, ghost, may_turn)


@inlined
def _takes_second_step(flags: int, ghost: int, frame: int) -> bool:
    # Bitwise, as a processor cannot foresee these branches.
    spurts = _SPURTS[ghost] >> (frame & _BEAT) & 1
    climbs = (frame + ghost) >> 1 & ~flags & VERTICAL_IF_CLEAR
    return ((spurts | climbs | (flags & MODE == EYES)) != 0) & (flags < EDIBLE)


@inlined
def _step(ram: Record, ghost: int, may_turn: bool) -> bool:
    """Returns whether a later step of this frame may still start from a grid point."""
    if ram.x[ghost] < LEFT_X or ram.x[ghost] == RIGHT_EDGE:
        ram.marks ^= TUNNEL_TOGGLE >> ghost
        if ram.marks & TUNNEL_TOGGLE >> ghost:
            return may_turn
    mode, heading = ram.ghosts[ghost] & MODE, ram.ghosts[ghost] & HEADING
    if mode >= EYES and mode != CHASING and _step_at_home(ram, ghost):
        return may_turn
    if is_on_grid(ram, ghost, heading):
        if not may_turn:
            return False
        may_turn, heading = False, _turn(ram, ghost, heading)
    advance(ram, ghost, heading)
    return may_turn


@compiled
def _turn(ram: Record, ghost: int, heading: int) -> int:
    flags = ram.ghosts[ghost]
    first, second = _WANDER_ACROSS[ram.frame & _BEAT], _WANDER_UP_OR_DOWN[ram.frame & _BEAT]
    if flags & WANDERING:
        if flags & WANDER_COUNT:
            ram.ghosts[ghost] -= ONE_WANDER
        else:
            _begin_chase(ram, ghost)
    else:
        x, y = x_of(ram, PLAYER), y_of(ram, PLAYER)
        if flags & MODE != CHASING:
            mode = (flags & MODE) >> MODE_SHIFT
            x, y = TARGET_X[mode], TARGET_Y[mode]
        dx, dy = x - x_of(ram, ghost), y - y_of(ram, ghost)
        if dx == 0 and dy == 0:
            ram.ghosts[ghost] = flags & (EDIBLE | HEADING) | WANDERING | ram.frame & WANDER_COUNT
        else:
            first = RIGHT if dx >= 0 else LEFT
            second = UP if dy < 0 or (dy == 0 and ram.frame & 2) else DOWN
            if abs(dy) >= abs(dx) + (abs(dx) >> 1):
                first, second = second, first
    heading = _CHOICES[exits_at(ram, ghost), heading, first, second]
    ram.ghosts[ghost] = ram.ghosts[ghost] & ~HEADING | heading
    return heading


@inlined
def _begin_chase(ram: Record, ghost: int) -> None:
    ram.ghosts[ghost] = ram.ghosts[ghost] & (EDIBLE | HEADING) | CHASING
    _clear_clock(ram)
    ram.marks |= HAS_CHASED >> ghost
    if ram.marks & ALL_HAVE_CHASED == ALL_HAVE_CHASED:
        count = (y_of(ram, PLAYER) + ram.frame + 1) ^ ram.eaten ^ x_of(ram, PLAYER)
        ram.clock |= COUNTING_DOWN | count & MODE_COUNT


@compiled
def _step_at_home(ram: Record, ghost: int) -> bool:
    """The step of a ghost in the lair or its door. False for eyes that are still on their way."""
    mode = ram.ghosts[ghost] & MODE
    if mode != ENTERING:
        _clear_clock(ram)
    if mode == EYES:
        if ram.x[ghost] != MIDDLE_X or ram.y[ghost] != DOOR_Y:
            return False
        ram.ghosts[ghost] = ram.ghosts[ghost] & ~MODE | ENTERING
    if mode == IN_LAIR:
        advance(ram, ghost, _way_in_lair(ram, ghost))
    elif ram.y[ghost] == LAIR_TOP:
        laps = (np.int64(ram.eaten) - ram.frame) ^ x_of(ram, PLAYER)
        ram.ghosts[ghost] = IN_LAIR | laps & LAPS
        advance(ram, ghost, LEFT)
    else:
        advance(ram, ghost, DOWN)
    return True


@inlined
def _way_in_lair(ram: Record, ghost: int) -> int:
    """Anticlockwise round the lair until its laps are spent, and then up and out."""
    flags, x, y = ram.ghosts[ghost], ram.x[ghost], ram.y[ghost]
    if flags & LEAVING:
        if y != DOOR_Y:
            return UP
        corner = ((x_of(ram, PLAYER) + y_of(ram, PLAYER) + 1) ^ ram.frame ^ ram.eaten) % CORNERS
        heading = RIGHT if TARGET_X[corner] == RIGHT_X else LEFT
        ram.ghosts[ghost] = flags & EDIBLE | corner << MODE_SHIFT | heading
        return heading
    if y == LAIR_BOTTOM:
        return UP if x == LAIR_RIGHT else RIGHT
    if x == LAIR_LEFT:
        return DOWN
    if y != LAIR_TOP:
        return UP
    if x == MIDDLE_X:
        if not flags & LAPS:
            ram.ghosts[ghost] |= LEAVING
            return UP
        ram.ghosts[ghost] -= 1
    return LEFT


@inlined
def run_mode_clock(ram: Record) -> None:
    """It counts down once all four have begun to chase, and otherwise slowly up."""
    if ram.clock & COUNTING_DOWN:
        period = _COUNT_DOWN_PERIODS[ram.maze]
        if ram.frame & (period - 1) == period // 2:
            if ram.clock & MODE_COUNT:
                ram.clock -= 1
            else:
                _scatter(ram)
    elif ram.frame == _COUNT_UP_FRAME:
        ram.clock += 1
        if ram.clock & MODE_COUNT == _COUNT_UP_END:
            _scatter(ram)


@inlined
def frames_to_scatter(ram: Record) -> int:
    """Until the mode clock sends every ghost to a corner, unless something clears it first."""
    count, period, beat = _COUNT_UP_END - 1 - (ram.clock & MODE_COUNT), BYTE + 1, _COUNT_UP_FRAME
    if ram.clock & COUNTING_DOWN:
        count, period = ram.clock & MODE_COUNT, _COUNT_DOWN_PERIODS[ram.maze]
        beat = period // 2
    return max(count, 0) * period + ((beat - ram.frame - 1) & (period - 1)) + 1


@compiled
def _scatter(ram: Record) -> None:
    for ghost in range(GHOSTS):
        mixed = (x_of(ram, ghost) ^ y_of(ram, ghost)) + x_of(ram, PLAYER) + (ghost == RED)
        corner = (mixed ^ y_of(ram, PLAYER)) % CORNERS
        ram.ghosts[ghost] = ram.ghosts[ghost] & (EDIBLE | HEADING) | corner << MODE_SHIFT
    _call_off_chase(ram)


@inlined
def frighten(ram: Record) -> None:
    for ghost in range(GHOSTS):
        flags = ram.ghosts[ghost]
        if flags & MODE == IN_LAIR:
            ram.ghosts[ghost] |= EDIBLE
        elif not is_eyes(flags):
            corner = ((x_of(ram, ghost) + y_of(ram, ghost)) ^ ram.frame) & CORNER
            ram.ghosts[ghost] = EDIBLE | corner | (flags & HEADING) ^ TURN_BACK
    _call_off_chase(ram)


@inlined
def is_eyes(flags: int) -> bool:
    return flags & MODE in (EYES, ENTERING)


@inlined
def _call_off_chase(ram: Record) -> None:
    _clear_clock(ram)
    ram.marks &= ~ALL_HAVE_CHASED


@inlined
def _clear_clock(ram: Record) -> None:
    ram.clock &= ~(COUNTING_DOWN | MODE_COUNT)
