"""Every random event of the rules.

Outcomes come from the game's own dice or, while the world's tape is playing, from a recorded game.
That is how recordings check the very machine code that training runs.
"""

from paclab.games.board import any_of, holds
from paclab.games.dice import below, uniform
from paclab.games.records import NOT_DRAWN, QUANTILES
from paclab.jit import Record, inlined
from paclab.mazes.directions import DIRECTIONS

WANDERING_CHANCE = 0.1


@inlined
def reversal(world: Record, state: Record) -> bool:
    """Whether Ms. Pac-Man's ghosts all turn round for no reason."""
    if world.tape.playing:
        recorded, world.tape.reversal = world.tape.reversal, False
        return recorded
    return uniform(state.dice) < world.mspacman.reversal_chance and not state.calm


@inlined
def wanders(world: Record, state: Record, number: int) -> bool:
    """Whether an `aggressive` or `starter` ghost takes a random turn."""
    if world.tape.playing:
        return world.tape.directions[number] != NOT_DRAWN
    return uniform(state.dice) < WANDERING_CHANCE


@inlined
def direction(world: Record, state: Record, number: int, directions: int) -> int:
    if world.tape.playing:
        return _take(world.tape, world.tape.directions, number)
    return any_of(directions, state.dice)


@inlined
def blind_request(world: Record, state: Record, number: int) -> int:
    """Any direction, walls included; in the 2012 edition NONE is a fifth outcome."""
    if world.tape.playing:
        return _take(world.tape, world.tape.directions, number)
    return below(state.dice, DIRECTIONS + world.mspacman.is_2012)


@inlined
def granted(world: Record, state: Record, number: int, options: int, request: int) -> int:
    """The option that a ghost takes: its request, else straight on, else any."""
    ghost = state.ghosts[number]
    if holds(options, request):
        return request
    if holds(options, ghost.heading) and (world.ghosts_turn_back or not ghost.must_choose):
        return ghost.heading
    return direction(world, state, number, options)


@inlined
def duration(world: Record, state: Record, number: int) -> int:
    """How long a speedrun ghost stays in the mode that it has just entered."""
    if world.tape.playing:
        return _take(world.tape, world.tape.durations, number)
    mode = int(state.ghosts[number].scattering)
    return world.speedrun.durations[mode, below(state.dice, QUANTILES)]


@inlined
def scatter_target(world: Record, state: Record, number: int) -> int:
    """Any corridor tile of the speedrun but the one on which the ghost stands."""
    if world.tape.playing:
        return _take(world.tape, world.tape.targets, number)
    while True:
        target = below(state.dice, world.mazes[0].corridor_count)
        if target != state.ghosts[number].node:
            return target


@inlined
def _take(tape: Record, outcomes: Record, number: int) -> int:
    outcome, outcomes[number] = outcomes[number], NOT_DRAWN
    tape.missing |= outcome == NOT_DRAWN
    return max(outcome, 0)
