"""Keeping the beam varied: of one tick's positions, only so many of a kind are played on."""

import numpy as np

from paclab.agents.search.cartridge.moves import cell_ahead
from paclab.agents.search.cartridge.prospects import fruits_to_come
from paclab.agents.search.cartridge.tour import hashed
from paclab.games.atari.grid import PILL_BITS
from paclab.games.atari.memory import CHAIN_SHIFT, FRUIT, HEADING, PLAYER, power_pills_left, signed
from paclab.games.records import record
from paclab.jit import Record, inlined

SLOTS = 1 << 13
TALLY = record(
    pills=("u2", (PILL_BITS.size + 1,)),  # by the number of power pills left
    # Hash tables. Kinds that collide share their room, which does little harm.
    places=("u2", (SLOTS,)),
    tours=("u1", (SLOTS,)),
    last_actors=("u4", (SLOTS,)),  # for each of `tours`, to spot a position that came twice
)


@inlined
def forget(tally: Record) -> None:
    for pills in range(len(tally.pills)):
        tally.pills[pills] = 0
    for slot in range(SLOTS):
        tally.places[slot] = 0
    for slot in range(SLOTS):
        tally.tours[slot] = 0


@inlined
def admits(tally: Record, weights: Record, ram: Record, tour_key: int, width: int) -> bool:
    """Whether there is still room for a position of this kind, which it then takes."""
    pills = power_pills_left(ram)
    if tally.pills[pills] > weights.pills_share * width:
        return False
    row, column, _ = cell_ahead(ram)
    fruit = 2 * fruits_to_come(ram) + (ram.x[FRUIT] != 0)
    progress = _packed(_packed(ram.power_pills, ram.power >> CHAIN_SHIFT), fruit)
    place = hashed(0, _packed(_packed(progress, row), column)) % np.uint64(SLOTS)
    tour = hashed(tour_key, _packed(progress, ram.player & HEADING)) % np.uint64(SLOTS)
    if tally.places[place] > weights.place_share * width or tally.tours[tour] >= weights.tour_cap:
        return False
    actors = np.uint64(0)
    for actor in range(PLAYER + 1):
        actors = hashed(actors, _packed(ram.x[actor], ram.y[actor]))
    if tally.tours[tour] and tally.last_actors[tour] == np.uint32(actors):
        return False
    tally.last_actors[tour] = actors
    tally.pills[pills] += 1
    tally.places[place] += 1
    tally.tours[tour] += 1
    return True


@inlined
def _packed(number: int, byte: int) -> int:
    return signed(number) << 8 | signed(byte)
