"""One tick of the Atari game: a step of the Arcade Learning Environment, a few frames long."""

from paclab.games.atari.frame import run_frames, switch_on
from paclab.games.atari.ghosts import TURN_BACK
from paclab.games.atari.mazes import LOOK_ACROSS, TO_TILE, tables_at
from paclab.games.atari.memory import HEADING, PLAYER, VERTICAL_IF_CLEAR, new_memory, ram_of
from paclab.games.atari.mirror import describe, mirror
from paclab.games.atari.player import STICK
from paclab.games.dice import uniform
from paclab.games.records import NO_TILE
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS

FIRST_POSITION = DIRECTIONS
"""The actions from here on are the joystick's positions. Those below are steered."""
_ROOM_TO_TURN = LOOK_ACROSS - 2


@compiled
def start(world: Record, state: Record) -> None:
    switch_on(ram_of(state))
    describe(world, state, ram_of(state), True)
    state.arrived = True


@compiled
def list_options(world: Record, state: Record) -> int:
    return 0


@compiled
def tick(world: Record, state: Record, action: int) -> None:
    tables, ram, before = tables_at(world.tables), ram_of(state), new_memory()
    before.ram = ram
    joystick, frames = joystick_for(world, state, action), tables.frame_skip
    while frames and joystick != state.joystick and _sticks(state, tables.sticky_chance):
        run_frames(ram, state.joystick, 1)
        frames -= 1
    if frames:
        state.joystick = joystick
        run_frames(ram, joystick, frames)
    mirror(world, state, before.ram, ram)


@inlined
def _sticks(state: Record, chance: float) -> bool:
    return not state.calm and uniform(state.dice) < chance


@inlined
def joystick_for(world: Record, state: Record, action: int) -> int:
    """A direction is meant from the tile on which she counts as standing, and which she has yet
    to reach. So she turns back only with its pill eaten, and with room to turn at the last tile."""
    if action >= FIRST_POSITION:
        return action - FIRST_POSITION
    ram = ram_of(state)
    heading, tile = ram.player & HEADING, world.tile[state.pacman.node]
    if action == heading ^ TURN_BACK and tile != NO_TILE:
        tables = tables_at(world.tables)
        address, bit = tables.pill_addresses[ram.maze, tile], tables.pill_bits[ram.maze, tile]
        is_early = heading & VERTICAL_IF_CLEAR and TO_TILE[heading, ram.x[PLAYER]] > _ROOM_TO_TURN
        if is_early or state.ram[address] & bit:
            return STICK[heading]
    return STICK[action]
