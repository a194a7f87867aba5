"""What any game says of its clocks and timers, for code that does not know which game it is."""

from paclab.jit import Record, inlined


@inlined
def stage(world: Record, state: Record) -> int:
    """The row for this level in tables of times."""
    return (state.level - 1) % world.level_cycle + 1


@inlined
def power_time(world: Record, state: Record) -> int:
    """Ticks for which a power pill makes ghosts edible on this level."""
    return world.power_times[stage(world, state)]


@inlined
def clock_length(world: Record) -> int:
    """Ticks on the clock that presses: a level's if it has one, else the game's."""
    return world.level_limit if world.level_limit else world.tick_limit


@inlined
def clock_used(world: Record, state: Record) -> int:
    return state.level_tick if world.level_limit else state.tick


@inlined
def ticks_left(world: Record, state: Record) -> int:
    """Until either clock runs out."""
    return min(clock_length(world) - clock_used(world, state), world.tick_limit - state.tick)


@inlined
def ghost_wait(world: Record, state: Record, number: int) -> int:
    """Ticks until a ghost moves again: in the lair, dead, or not yet released."""
    held = world.release_interval * number - state.level_tick
    return state.ghosts[number].away + max(held, 0)


@inlined
def ghost_node(world: Record, state: Record, number: int) -> int:
    """Where a ghost is, or will appear."""
    ghost = state.ghosts[number]
    return world.mazes[state.maze].ghost_starts[number] if ghost.away else ghost.node


@inlined
def is_hurried(world: Record) -> bool:
    """Whether a game for points ends by its own clock, so that time on one level costs another."""
    return not world.can_be_won and not 0 < world.levels * world.level_limit <= world.tick_limit
