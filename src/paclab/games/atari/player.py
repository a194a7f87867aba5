"""Ms. Pac-Man: the joystick, her steps, and what she eats and meets."""

import numpy as np

from paclab.games.atari.ghosts import TURN_BACK, frighten, is_eyes
from paclab.games.atari.grid import (
    COLUMN_X,
    LEFT_X,
    PELLET_BIT,
    PELLET_BYTE,
    PILL_BITS,
    PILL_ROWS,
    RIGHT_X,
    ROW_OF,
    ROW_Y,
    START_Y,
    advance,
    exits_at,
    has_pellet,
    is_on_grid,
)
from paclab.games.atari.memory import (
    BYTE,
    CHAIN_SHIFT,
    DRAG,
    DYING,
    EDIBLE,
    EYES,
    GHOSTS,
    HEADING,
    LAST_DRAG,
    LATE_LEVEL,
    PLAYER,
    POWER_FRAMES,
    POWER_LEFT,
    RED,
    SWALLOWING,
    VERTICAL_IF_CLEAR,
    add_points,
    x_of,
    y_of,
)
from paclab.games.board import holds
from paclab.games.records import GHOST_POINTS, PILL_POINTS, POWER_PILL_POINTS
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS, DOWN, LEFT, RIGHT, UP

POSITIONS = (
    (),
    (UP,),
    (RIGHT,),
    (LEFT,),
    (DOWN,),
    (UP, RIGHT),
    (UP, LEFT),
    (DOWN, RIGHT),
    (DOWN, LEFT),
)
"""The joystick's, in the order of the actions of ALE/MsPacman-v5."""
CENTRED = POSITIONS.index(())
STICK = np.array([POSITIONS.index((way,)) for way in range(DIRECTIONS)], np.int8)
"""[direction]: the joystick's position."""

CONTACT_PIXELS = 5
LATE_POWER, LONGEST_POWER = 8, 127
_POWER_BEAT = 2


def _wish(position: tuple[int, ...], heading: int) -> int:
    """A diagonal asks for the part that she is not following, or else for its horizontal part."""
    others = [way for way in position if way != heading]
    return others[-1] if others else heading


WISH = np.array([[_wish(it, way) for way in range(DIRECTIONS)] for it in POSITIONS], np.uint8)
"""[joystick, heading]: the direction asked for."""


def _within_reach(places: np.ndarray, before: int, after: int, otherwise: int) -> np.ndarray:
    """[coordinate]: the number of the place from which it is no further than this."""
    table = np.full(BYTE + 1, otherwise, np.uint8)
    for number, place in enumerate(places):
        table[max(place - before, 0) : place + after + 1] = number
    return table


_NO_COLUMN, _NO_ROW = 0, BYTE  # column 0 holds no pellets
_PELLET_COLUMN = _within_reach(COLUMN_X, 2, 1, _NO_COLUMN)
_PELLET_ROW = _within_reach(ROW_Y, 4, 0, _NO_ROW)

# A power pill is eaten when its picture touches hers. The left and right ones are drawn in turn,
# and her mouth opens and shuts, so the reach depends on the frame.
_BLINK_FRAMES, _BLINK_STEP = 16, 4
_NEVER = (1, 0)
_PILL_REACH = np.array(
    [
        [[_NEVER, _NEVER, (-8, 6), (-8, 5)], [_NEVER, _NEVER, (-8, 6), (-8, 6)]],
        [[(-10, 2), (-10, 4), _NEVER, _NEVER], [(-7, 5), (-9, 5), _NEVER, _NEVER]],
    ],
    np.int8,
)
"""[right, going down, part of the blink]: the least and the most that she may be below it."""
_PILL_Y = ROW_Y[PILL_ROWS]


@inlined
def move_player(ram: Record, joystick: int) -> None:
    _step(ram, joystick)
    if ram.frame & 2:
        if ram.player & VERTICAL_IF_CLEAR:
            return
    elif ram.player & DRAG:
        ram.player &= ~DRAG if ram.player & DRAG == LAST_DRAG else ~DRAG | LAST_DRAG
        return
    _step(ram, joystick)


@inlined
def _step(ram: Record, joystick: int) -> None:
    heading = ram.player & HEADING
    wish = WISH[np.uint8(joystick), heading]
    if is_on_grid(ram, PLAYER, heading):
        exits = exits_at(ram, PLAYER)
        if holds(exits, wish):
            heading = wish
        elif not holds(exits, heading):
            return
    elif wish == heading ^ TURN_BACK:
        heading = wish
    ram.player = ram.player & ~HEADING | heading
    advance(ram, PLAYER, heading)


@inlined
def touched_pill(ram: Record) -> int:
    """The bit of the power pill that she touched in the last picture, or 0."""
    x, y = ram.x[PLAYER], y_of(ram, PLAYER)
    if x != LEFT_X and x != RIGHT_X:
        return 0
    right, bottom = int(x == RIGHT_X), int(y > START_Y)
    blink = (ram.frame - 2) % _BLINK_FRAMES // _BLINK_STEP
    down = int(ram.player & HEADING == DOWN)
    least, most = _PILL_REACH[right, down, blink, 0], _PILL_REACH[right, down, blink, 1]
    return (ram.power_pills & PILL_BITS[bottom, right]) * (least <= y - _PILL_Y[bottom] <= most)


@compiled
def eat_pill(ram: Record, pill: int) -> None:
    ram.power_pills ^= pill
    ram.eaten += 1
    add_points(ram, POWER_PILL_POINTS)
    frighten(ram)
    ram.power = full_power(ram)


@inlined
def full_power(ram: Record) -> int:
    """How long a power pill lasts now, in units of POWER_FRAMES. Spare lives shorten it."""
    return LATE_POWER if ram.clock & LATE_LEVEL else (LONGEST_POWER - ram.status) >> 1


@inlined
def frames_of_power(ram: Record) -> int:
    """Frames of play until the ghosts are dangerous again."""
    spent = (ram.frame - _POWER_BEAT) & (POWER_FRAMES - 1)
    return max((ram.power & POWER_LEFT) * POWER_FRAMES - spent, 0)


@inlined
def run_power(ram: Record) -> None:
    if ram.power and ram.frame & (POWER_FRAMES - 1) == _POWER_BEAT:
        ram.power -= 1
        if not ram.power & POWER_LEFT:
            ram.power = 0
            for ghost in range(GHOSTS):
                ram.ghosts[ghost] &= ~EDIBLE


@inlined
def eat_pellet(ram: Record) -> None:
    y, column = ram.y[PLAYER], _PELLET_COLUMN[ram.x[PLAYER]]
    row = ROW_OF[y] if ram.player & VERTICAL_IF_CLEAR else _PELLET_ROW[y]
    if row != _NO_ROW and has_pellet(ram, row, column):
        ram.pellets[row, PELLET_BYTE[column]] ^= PELLET_BIT[column]
        ram.player |= DRAG
        ram.eaten += 1
        add_points(ram, PILL_POINTS)


@inlined
def pixels_apart(ram: Record, actor: int) -> int:
    """From the player, across plus up or down."""
    return abs(x_of(ram, PLAYER) - x_of(ram, actor)) + abs(y_of(ram, PLAYER) - y_of(ram, actor))


@inlined
def meet_ghosts(ram: Record) -> None:
    """She meets one ghost a frame at most."""
    for ghost in range(RED, -1, -1):
        if pixels_apart(ram, ghost) < CONTACT_PIXELS and not is_eyes(ram.ghosts[ghost]):
            if ram.ghosts[ghost] & EDIBLE:
                _eat_ghost(ram, ghost)
            else:
                ram.pause = DYING
            return


@compiled
def _eat_ghost(ram: Record, ghost: int) -> None:
    ram.ghosts[ghost] = ram.ghosts[ghost] & HEADING | EYES
    chain = ram.power >> CHAIN_SHIFT
    ram.power = 0 if chain == GHOSTS - 1 else ram.power + (1 << CHAIN_SHIFT)
    add_points(ram, GHOST_POINTS << chain)
    ram.pause = SWALLOWING
