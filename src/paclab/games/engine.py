"""Playing any game from compiled code. Everything above this layer goes through here.

A world holds the addresses of its game's rules and of its ghost teams, so the loops that call
these functions are compiled once for all of them.
"""

import numpy as np

from paclab.games.board import refill, team_number
from paclab.games.dice import GHOSTS, MIXTURE, below, roll, seed_dice
from paclab.games.records import DICE, HANDED, MAX_TEAMS, STATE, WORLD, record
from paclab.games.teams.team import DECIDE
from paclab.jit import Record, compiled, inlined
from paclab.jit.pointers import Signature, record_at, stack_record
from paclab.mazes.directions import NONE
from paclab.mazes.maze import MAX_GHOSTS

START = Signature(None, WORLD, STATE)
TICK = Signature(None, WORLD, STATE, int)
LIST_OPTIONS = Signature(int, WORLD, STATE)

world_at = record_at(WORLD)

_call_start, _call_tick, _call_list_options = START.call, TICK.call, LIST_OPTIONS.call
_call_team = DECIDE.call
_new_dice, _new_state = stack_record(DICE), stack_record(record(states=(STATE, (1,))))
# As a constant, an array of STATE would get rubbish between its fields.
_BLANK = np.zeros(1, STATE).view(np.uint64)


@compiled
def reset(world: Record, states: np.ndarray, slot: int, seed: int, stream: int, index: int) -> None:
    """Make `states[slot]` the start of game `index` of a seed's stream."""
    states[slot] = _BLANK.view(STATE)[0]
    state = states[slot]
    seed_dice(state.dice, seed, stream, index)
    seed_dice(state.team.dice, seed, GHOSTS + stream, index)
    state.team.game = roll(state.team.dice)
    state.level, state.lives = 1, world.lives
    refill(world, state)
    _call_start(world.start, world, state)
    if world.teams[world.team].begin:
        _call_team(world.teams[world.team].begin, world, state)


@compiled
def reset_mixed(
    mixture: np.ndarray, states: np.ndarray, slot: int, seed: int, stream: int, index: int
) -> None:
    """As `reset`, in a world drawn from `Mixture.table`. See `world_of`."""
    setup = draw_setup(mixture, seed, stream, index)
    reset(world_at(mixture[setup].world), states, slot, seed, stream, index)
    states[slot].setup = setup


@compiled
def draw_setup(mixture: np.ndarray, seed: int, stream: int, index: int) -> int:
    dice = _new_dice()
    seed_dice(dice, seed, MIXTURE + stream, index)
    ticket, setup = below(dice, mixture[len(mixture) - 1].tickets), 0
    while ticket >= mixture[setup].tickets:
        setup += 1
    return setup


@inlined
def world_of(mixture: np.ndarray, state: Record) -> Record:
    """The world in which `reset_mixed` started a game."""
    return world_at(mixture[state.setup].world)


@inlined
def tick(world: Record, state: Record, action: int) -> None:
    """One step of the rules. The game must not be over, and the action must be one of its own."""
    if state.team.steered or team_number(world, state) > world.scripted_teams:
        _call_tick(world.tick_with_requests, world, state, action)
    else:
        _call_tick(world.tick, world, state, action)


@compiled
def move(world: Record, state: Record, action: int) -> None:
    """Repeat an action up to the next decision point, or the end of the game."""
    tick(world, state, action)
    while not (state.arrived or state.over):
        tick(world, state, action)


@inlined
def imagine(states: np.ndarray, slot: int, state: Record, dice: Record) -> None:
    """Copy a state into `states[slot]` with fresh chance from `dice`: what agents may simulate.

    A stand-in takes the place of an outside team. For another, set the copy's `team.model`.
    """
    states[slot] = state
    future = states[slot]
    future.dice.bits = roll(dice)
    future.team.dice.bits = ~future.dice.bits
    future.team.imagined = True


@inlined
def list_options(world: Record, state: Record) -> int:
    """Fill in `state.team.options` for the coming tick. Returns how many ghosts have a choice."""
    return _call_list_options(world.list_options, world, state)


@compiled
def ghost_options(world: Record, state: Record, number: int) -> int:
    """One ghost's set of directions on the coming tick; 0 if it has no choice. Changes nothing."""
    states = _new_state().states
    states[0] = state
    return states[0].team.options[number] if list_options(world, states[0]) else 0


@inlined
def steer(state: Record) -> None:
    """For the coming tick, `state.team.requests` move the ghosts. They are all NONE at first."""
    state.team.steered = True
    for number in range(MAX_GHOSTS):
        state.team.requests[number] = NONE


@inlined
def team_tables(world: Record, state: Record) -> int:
    """In a team's DECIDE function: the `tables` of its `TeamCode`."""
    return world.teams[team_number(world, state)].tables


@compiled
def tick_with_requests(world: Record, state: Record, action: int) -> None:
    """A tick on which the game's own script does not move the ghosts."""
    team = state.team
    if list_options(world, state) and not team.steered:
        for number in range(MAX_GHOSTS):
            team.requests[number] = NONE
        _call_team(world.teams[team_number(world, state)].decide, world, state)
    for number in range(world.ghost_count):
        if not team.options[number]:
            team.requests[number] = NONE
        elif not 0 <= team.requests[number] <= NONE:
            _hand_over(world, state, team.requests[number])
    team.steered = True
    _call_tick(world.tick, world, state, action)
    team.steered = False


@compiled
def _hand_over(world: Record, state: Record, request: int) -> None:
    """Put another team's answers in place of this request. The game itself asks its scripts."""
    other = request - HANDED
    if 0 < other <= world.scripted_teams:
        return
    states = _new_state().states
    states[0] = state
    answers = states[0].team
    steer(states[0])
    if 0 < other < MAX_TEAMS - 1 and world.teams[other].decide:
        answers.model, answers.steered = other, False
        _call_team(world.teams[other].decide, world, states[0])
        state.team.dice.bits = answers.dice.bits
    for number in range(world.ghost_count):
        if state.team.requests[number] == request:
            state.team.requests[number] = answers.requests[number]
