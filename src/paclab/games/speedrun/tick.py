"""One round of the speedrun.

The player chooses in the middle of a round, so a state at rest is one whose round has been opened,
and a tick closes that round and opens the next.
"""

import numpy as np

from paclab.games import chance
from paclab.games.board import SIZE, eat, end_game, is_cleared
from paclab.games.records import (
    DIED,
    FINISHED,
    GHOST_POINTS,
    OUT_OF_TIME,
    POWER_PILL_POINTS,
    WALL,
    WON,
)
from paclab.games.speedrun import ghosts
from paclab.games.speedrun.rules import CLEAR, LONGEST_CHAIN, PLAIN
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import LEFT, UP

WHOLE_STEP = np.float32(1)


@compiled
def start(world: Record, state: Record) -> None:
    place(world, state)
    open_round(world, state)


@compiled
def list_options(world: Record, state: Record) -> int:
    """A ghost chooses once a tile, and may turn back."""
    choosers = 0
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        exits = world.exits[ghost.node]
        released = state.level_tick + 1 >= world.release_interval * number
        chooses = ghost.must_choose and released and SIZE[exits] > 1
        state.team.options[number] = exits if chooses else 0
        choosers += chooses
    return choosers


@compiled
def tick(world: Record, state: Record, action: int) -> None:
    close_round(world, state, action)
    if not state.over:
        open_round(world, state)


@compiled
def place(world: Record, state: Record) -> None:
    maze, pacman = world.mazes[0], state.pacman
    pacman.node, pacman.heading, pacman.step = maze.start, UP, 0
    state.level_tick = state.power_timer = 0
    _end_chain(state)
    state.arrived = True
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        ghost.node, ghost.heading, ghost.step = maze.ghost_starts[number], UP, 0
        if number == ghosts.BLINKY and world.team != PLAIN:
            ghost.heading = LEFT
        ghost.edible = ghost.away = ghost.mode_timer = 0
        ghost.scattering, ghost.must_choose = False, True


@inlined
def open_round(world: Record, state: Record) -> None:
    """Everything before the player's choice: modes and timers."""
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        if ghost.mode_timer == 0:
            _switch_mode(world, state, number)
        else:
            ghost.mode_timer -= 1
            if ghost.node == ghost.target and ghost.scattering:
                ghost.target = chance.scatter_target(world, state, number)
        ghost.edible = max(ghost.edible - 1, 0)
    state.power_timer = max(state.power_timer - 1, 0)


@inlined
def close_round(world: Record, state: Record, action: int) -> None:
    """Everything after the player's choice."""
    state.tick += 1
    state.level_tick += 1
    score_before = state.score
    if not (_move_pacman(world, state, action) and _move_ghosts(world, state)):
        state.score = score_before  # the fatal round's points are never paid
        _lose_life(world, state)
        return
    if state.power_timer == 0:
        _end_chain(state)
    if is_cleared(state) if world.goal == CLEAR else state.score >= world.goal:
        end_game(state, WON)
    _end_if_hopeless(world, state)


@inlined
def _end_if_hopeless(world: Record, state: Record) -> None:
    if is_cleared(state):
        end_game(state, FINISHED)
    elif state.tick >= world.tick_limit:
        end_game(state, OUT_OF_TIME)


@compiled
def _switch_mode(world: Record, state: Record, number: int) -> None:
    ghost = state.ghosts[number]
    ghost.scattering = not ghost.scattering
    ghost.mode_timer = chance.duration(world, state, number)
    if ghost.scattering:
        ghost.target = chance.scatter_target(world, state, number)


@inlined
def _advance(world: Record, actor: Record, wanted: int, speed: np.float32) -> bool:
    """Move an actor, in single precision as the original does. True if it entered a tile."""
    # Both outcomes are worked out and one is kept, as the processor could not predict a branch.
    straight_on, turned = actor.step + speed, (WHOLE_STEP - actor.step) * speed
    goes_straight = wanted == actor.heading
    completes = goes_straight & (straight_on >= WHOLE_STEP)
    following = world.links[np.uint16(actor.node), np.uint8(wanted)]
    enters = completes & (following != WALL)
    actor.step = (straight_on if goes_straight else turned) - np.float32(completes)
    actor.heading = wanted
    actor.node += (following - actor.node) * enters
    return enters


@inlined
def _move_pacman(world: Record, state: Record, action: int) -> bool:
    """False if he died."""
    pacman = state.pacman
    if not _advance(world, pacman, action, world.speedrun.pacman_speed):
        state.arrived = world.links[pacman.node, action] == WALL
        return True
    state.arrived = True
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        if ghost.node == pacman.node and not _survives(world, state, ghost):
            return False
    points = eat(world, state, pacman.node)
    state.score += points
    if points == POWER_PILL_POINTS:
        state.power_timer = world.speedrun.power_time
        for number in range(world.ghost_count):
            state.ghosts[number].edible = state.power_timer
    return True


@inlined
def _move_ghosts(world: Record, state: Record) -> bool:
    """False if one of them killed Pac-Man."""
    rules = world.speedrun
    for number in range(world.ghost_count):
        if state.level_tick < world.release_interval * number:
            break
        ghost = state.ghosts[number]
        if ghost.away:
            ghost.away -= 1
            if not ghost.away:
                ghost.node, ghost.must_choose = world.mazes[0].ghost_starts[number], True
            continue
        wanted = ghosts.choose(world, state, number) if ghost.must_choose else ghost.heading
        speed = rules.scared_speed if ghost.edible else rules.ghost_speed
        entered = _advance(world, ghost, wanted, speed)
        ghost.must_choose = entered
        if ghost.node == state.pacman.node and entered and not _survives(world, state, ghost):
            return False
    return True


@compiled
def _survives(world: Record, state: Record, ghost: Record) -> bool:
    """Settle a collision: Pac-Man eats the ghost if he can."""
    if not ghost.edible:
        return False
    state.combo = GHOST_POINTS * state.multiplier
    state.score += state.combo
    state.multiplier = 1 if state.multiplier == 1 << (LONGEST_CHAIN - 1) else 2 * state.multiplier
    state.ghosts_eaten += 1
    ghost.node, ghost.edible, ghost.away = world.mazes[0].lair, 0, world.speedrun.revival_time
    return True


@inlined
def _end_chain(state: Record) -> None:
    state.combo, state.multiplier = 0, 1


@compiled
def _lose_life(world: Record, state: Record) -> None:
    state.lives -= 1
    state.deaths += 1
    if state.lives == 0:
        end_game(state, DIED)
    _end_if_hopeless(world, state)
    if not state.over:
        place(world, state)
