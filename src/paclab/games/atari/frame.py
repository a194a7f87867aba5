"""One frame of the cartridge, a sixtieth of a second."""

import numpy as np

from paclab.games.atari import fruit, ghosts, player
from paclab.games.atari.grid import (
    DOOR_Y,
    FULL_PELLETS,
    LAIR_BOTTOM,
    MIDDLE_X,
    PILL_BITS,
    START_Y,
    TO_EAT,
)
from paclab.games.atari.memory import (
    BYTES_A_ROW,
    CLEARED,
    CLEARED_END,
    DYING_END,
    FADING,
    FRUIT,
    FRUIT_KIND,
    FRUIT_KIND_SHIFT,
    IN_LAIR,
    LATE_LEVEL,
    NO_PAUSE,
    OPENING,
    OPENING_END,
    PLAYER,
    READY,
    READY_END,
    RED,
    ROWS,
    SPARE_LIVES,
    SWALLOWING_END,
    fruit_kind,
)
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import LEFT

LIVES = 3
BEST_FRUIT = len(fruit.POINTS) - 1
PAUSE_FRAMES = 8
"""For each count of `pause`."""

_FIRST_FRAME = 71  # as the Arcade Learning Environment's reset leaves it
_FIRST_LAPS = np.array([0, 2, 3])
_ALL_PILLS = int(PILL_BITS.sum())


@compiled
def switch_on(ram: Record) -> None:
    """Make a RAM of zeros the start of a game."""
    _refill(ram)
    _place(ram)
    ram.frame, ram.pause, ram.status = _FIRST_FRAME, OPENING, LIVES - 1


@inlined
def is_over(ram: Record) -> bool:
    return ram.pause == DYING_END and not ram.status & SPARE_LIVES


@compiled
def run_frames(ram: Record, joystick: int, count: int) -> None:
    """With the joystick held in one of its `POSITIONS`. It stops early if the game ends."""
    for _ in range(count):
        if ram.pause == NO_PAUSE:
            ram.frame += 1
        elif is_over(ram):
            return
        else:
            _run_pause(ram)
        if ram.pause == NO_PAUSE:
            _play(ram, joystick)
        ghosts.run_mode_clock(ram)


@inlined
def _play(ram: Record, joystick: int) -> None:
    if ram.frame & 1:
        ghosts.move_ghosts(ram)
    else:
        pill = player.touched_pill(ram)
        player.move_player(ram, joystick)
        if not ram.frame & 2:
            fruit.run_fruit(ram)
        if pill:
            player.eat_pill(ram, pill)
        else:
            player.eat_pellet(ram)
        player.meet_ghosts(ram)
    if ram.eaten == TO_EAT[ram.maze]:
        ram.pause = CLEARED
    if not ram.frame & 1:
        if ram.pause == NO_PAUSE:
            player.run_power(ram)
        fruit.catch_fruit(ram)


@compiled
def _run_pause(ram: Record) -> None:
    if ram.pause == DYING_END:
        ram.status -= 1
        _place(ram)
    ram.frame += 1
    if ram.frame % PAUSE_FRAMES:
        return
    ram.pause += 1
    if ram.pause in (OPENING_END, READY_END, SWALLOWING_END):
        ram.pause = NO_PAUSE
    elif ram.pause == CLEARED_END:
        _next_level(ram)
    elif ram.pause == FADING:
        ram.x[FRUIT] = 0


@inlined
def _next_level(ram: Record) -> None:
    kind = fruit_kind(ram) + 1
    if ram.clock & LATE_LEVEL or kind > BEST_FRUIT:
        # The last two mazes now take turns, and the moment of the last pellet picks the fruit.
        ram.maze ^= ram.clock & LATE_LEVEL != 0
        ram.clock |= LATE_LEVEL
        kind = min(((ram.frame ^ ram.status) & FRUIT_KIND) >> FRUIT_KIND_SHIFT, BEST_FRUIT)
    else:
        ram.maze = kind // 2
    ram.status = ram.status & SPARE_LIVES | kind << FRUIT_KIND_SHIFT
    _refill(ram)
    _place(ram)


@compiled
def _refill(ram: Record) -> None:
    for row in range(ROWS):
        for part in range(BYTES_A_ROW):
            ram.pellets[row, part] = FULL_PELLETS[row, part]
    ram.power_pills = _ALL_PILLS
    ram.fruit = ram.eaten = 0


@compiled
def _place(ram: Record) -> None:
    for ghost in range(RED):
        ram.x[ghost], ram.y[ghost] = MIDDLE_X, LAIR_BOTTOM
        ram.ghosts[ghost] = IN_LAIR | _FIRST_LAPS[ghost]
    ram.x[RED], ram.y[RED], ram.ghosts[RED] = MIDDLE_X, DOOR_Y, ram.frame & ghosts.CORNER
    ram.x[PLAYER], ram.y[PLAYER], ram.player = MIDDLE_X, START_Y, LEFT
    ram.marks = ram.power = ram.x[FRUIT] = 0
    ram.clock &= LATE_LEVEL
    ram.pause = READY
