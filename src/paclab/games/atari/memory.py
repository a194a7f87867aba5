"""The cartridge's 128 bytes of RAM, by name. With the joystick they fix the whole future."""

from typing import Any

import numpy as np

from paclab.games.records import RAM_BYTES, record
from paclab.jit import Record, compiled, inlined
from paclab.jit.pointers import record_at, stack_record

ORANGE, CYAN, PINK, RED, PLAYER, FRUIT = range(6)
GHOSTS = 4
ROWS, BYTES_A_ROW = 14, 3

_FIELDS: dict[str, tuple[int, Any, int]] = {  # name: address, type, and the bits that the rules use
    "maze": (0, "u1", 0xFF),
    "ghosts": (1, ("u1", (GHOSTS,)), 0xFF),
    "player": (5, "u1", 0xCF),  # the other two bits time a sound
    "x": (6, ("u1", (FRUIT + 1,)), 0xFF),  # the fruit's is 0 if there is none
    "y": (12, ("u1", (FRUIT + 1,)), 0xFF),
    "marks": (18, "u1", 0xFF),
    "frame": (30, "u1", 0xFF),
    "fruit": (31, "u1", 0xFF),
    "pause": (39, "u1", 0xFF),
    "pellets": (59, ("u1", (ROWS, BYTES_A_ROW)), 0xFF),
    "power": (116, "u1", 0xFF),
    "power_pills": (117, "u1", 0x3C),  # the others make them blink
    "clock": (118, "u1", 0xFF),
    "eaten": (119, "u1", 0xFF),  # pellets and power pills of this level
    "score": (120, ("u1", (3,)), 0xFF),  # two decimal digits a byte, the lowest first
    "status": (123, "u1", 0xFF),
}
RAM = np.dtype(
    {
        "names": list(_FIELDS),
        "offsets": [address for address, _, _ in _FIELDS.values()],
        "formats": [kind for _, kind, _ in _FIELDS.values()],
        "itemsize": RAM_BYTES,
    }
)

MODELLED = np.zeros(RAM_BYTES, np.uint8)
"""[address]: the bits that the model keeps. The rest serve picture and sound, and are 0 here."""
for _name, (_, _, _bits) in _FIELDS.items():
    MODELLED.view(RAM)[_name] = _bits

# `ghosts` and `player`
HEADING = 0x03
VERTICAL_IF_CLEAR = 0x01
# `ghosts`. The modes below EYES are the corners that a ghost may head for.
WANDERING, WANDER_COUNT, ONE_WANDER = 0x04, 0x38, 0x08
MODE, MODE_SHIFT = 0x70, 4
EYES, CHASING, ENTERING, IN_LAIR = 0x40, 0x50, 0x60, 0x70
LAPS, LEAVING = 0x03, 0x08  # while IN_LAIR
EDIBLE = 0x80
# `player`
ROUTE, ROUTE_SHIFT = 0x0C, 2  # the fruit's
DRAG, LAST_DRAG = 0xC0, 0x80
# `marks`, shifted right by the ghost's number
TUNNEL_TOGGLE, HAS_CHASED = 0x80, 0x08
ALL_HAVE_CHASED = 0x0F
# `fruit`
LEG, FIRST_HAS_COME, INBOUND, CIRCLING = 0x1F, 0x20, 0x40, 0x80
# `pause` counts up through one of these spans, and is NO_PAUSE in play.
OPENING, OPENING_END = 0, 34
READY, READY_END = 35, 50
SWALLOWING, SWALLOWING_END = 51, 54
CLEARED, CLEARED_END = 55, 72
DYING, FADING, DYING_END = 73, 78, 83
NO_PAUSE = 255
# `power`
POWER_LEFT, CHAIN_SHIFT = 0x3F, 6
POWER_FRAMES = 8  # for each unit of POWER_LEFT
# `clock`
MODE_COUNT, COUNTING_DOWN = 0x07, 0x80
FRUIT_PHASE, FRUIT_PHASE_SHIFT = 0x38, 3
LATE_LEVEL = 0x40  # level 8 or later
# `status`
SPARE_LIVES, FRUIT_KIND, FRUIT_KIND_SHIFT = 0x0F, 0x70, 4

BYTE = 0xFF
EXTRA_LIFE_SCORE = 10_000
_DECIMAL = np.array([10 * (byte >> 4) + (byte & 0xF) for byte in range(256)], np.int16)
_BIT_COUNTS = np.bitwise_count(np.arange(256)).astype(np.int8)
_DIGITS = np.array([number // 10 << 4 | number % 10 for number in range(100)], np.uint8)
_ram_at, _bytes_at = record_at(RAM), record_at(record(bytes=("u1", (RAM_BYTES,))))
new_memory = stack_record(record(ram=RAM))
ADDRESSES = {name: address for name, (address, _, _) in _FIELDS.items()}
_GHOSTS_ADDRESS = ADDRESSES["ghosts"]


@inlined
def signed(number: Any) -> int:
    """As 64 bits. Arithmetic on two bytes would be unsigned."""
    return int(np.int64(number))


@inlined
def ram_of(state: Record) -> Record:
    """A state's bytes as a RAM."""
    return _ram_at(np.int64(state.ram.ctypes.data))


@inlined
def is_same(ram: Record, other: Record) -> bool:
    one, two = _bytes_at(_location(ram)).bytes, _bytes_at(_location(other)).bytes
    differences = 0
    for address in range(RAM_BYTES):
        differences |= one[address] ^ two[address]
    return differences == 0


@inlined
def _location(ram: Record) -> int:
    return signed(ram.ghosts.ctypes.data) - _GHOSTS_ADDRESS


@inlined
def x_of(ram: Record, actor: int) -> int:
    return signed(ram.x[actor])


@inlined
def y_of(ram: Record, actor: int) -> int:
    return signed(ram.y[actor])


@inlined
def is_ending(ram: Record) -> bool:
    """Whether the level or the life is."""
    return CLEARED <= ram.pause <= DYING_END


@inlined
def is_dying(ram: Record) -> bool:
    return DYING <= ram.pause <= DYING_END


@inlined
def fruit_kind(ram: Record) -> int:
    return (ram.status & FRUIT_KIND) >> FRUIT_KIND_SHIFT


@inlined
def power_pills_left(ram: Record) -> int:
    return _BIT_COUNTS[ram.power_pills]


@inlined
def score_of(ram: Record) -> int:
    digits = ram.score
    return int(_DECIMAL[digits[0]] + 100 * _DECIMAL[digits[1]] + 10_000 * _DECIMAL[digits[2]])


@compiled
def add_points(ram: Record, points: int) -> None:
    score = score_of(ram) + points
    # All points come in tens, so the cartridge notes the extra life in the last digit.
    if score >= EXTRA_LIFE_SCORE and not score & 1:
        score += 1
        ram.status += 1
    digits = np.uint32(score)
    for place in range(len(ram.score)):
        ram.score[place] = _DIGITS[digits % np.uint32(100)]
        digits //= np.uint32(100)
