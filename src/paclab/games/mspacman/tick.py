"""One tick of Ms. Pac-Man."""

import numpy as np

from paclab.games import chance
from paclab.games.board import (
    MEMBER,
    REVERSE,
    SIZE,
    distance,
    eat,
    end_game,
    has_pill,
    holds,
    is_cleared,
    onward_exits,
    refill,
)
from paclab.games.facts import power_time, stage
from paclab.games.mspacman import arcade, teams
from paclab.games.mspacman.rules import CONTACT_DISTANCE
from paclab.games.records import (
    DIED,
    FINISHED,
    GHOST_POINTS,
    NO_TILE,
    OUT_OF_TIME,
    PILL_POINTS,
    POWER_PILL_POINTS,
)
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import LEFT, NONE

FIRST_REVERSAL_TICK = 2
LIFE_POINTS = 800
"""In the 2012 edition, for each life that is left when the game's clock runs out."""


@compiled
def start(world: Record, state: Record) -> None:
    arcade.start(state.team)
    _place(world, state)


@compiled
def list_options(world: Record, state: Record) -> int:
    choosers = 0
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        options = _options(world, ghost)
        chooses = SIZE[options] > 1 and not _rests(world, ghost.edible)
        state.team.options[number] = options if chooses else 0
        choosers += chooses
    return choosers


@compiled
def tick(world: Record, state: Record, action: int) -> None:
    pacman = state.pacman
    heading = _her_heading(world, pacman, action)
    node = pacman.node if heading == NONE else world.links[pacman.node, heading]
    powered = world.power_site[node] != 0 and has_pill(world, state, node)

    # The ghosts decide from the state before the tick, so their moves are made before hers.
    teams.plan(world, state)
    turn = powered or (state.level_tick >= FIRST_REVERSAL_TICK and chance.reversal(world, state))
    if not (turn and _reverse_ghosts(world, state)):
        _move_ghosts(world, state, powered)

    pacman.node, pacman.heading = node, heading
    state.arrived = heading == NONE or world.tile[node] != NO_TILE
    state.score += eat(world, state, node)
    if powered:
        _frighten(world, state)

    _resolve_contacts(world, state)
    _run_timers(world, state)
    if state.score >= world.mspacman.extra_life_score and not state.extra_life_given:
        state.extra_life_given = True
        state.lives += 1
    state.tick += 1
    state.level_tick += 1
    if is_cleared(state) or state.level_tick >= world.level_limit:
        _end_level(world, state)
    if state.tick >= world.tick_limit:
        state.score += LIFE_POINTS * state.lives * world.mspacman.is_2012
        end_game(state, OUT_OF_TIME)


@inlined
def _her_heading(world: Record, pacman: Record, action: int) -> int:
    exits = world.exits[pacman.node]
    if holds(exits, action):
        return action
    return pacman.heading if holds(exits, pacman.heading) else NONE


@inlined
def _move_ghosts(world: Record, state: Record, powered: bool) -> None:
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        if ghost.away:
            continue
        if ghost.must_choose:
            _take_first_step(world, state, number, powered)
        elif not _rests(world, ghost.edible):
            _step(world, state, number, onward_exits(world, ghost.node, ghost.heading))


@compiled
def _take_first_step(world: Record, state: Record, number: int, powered: bool) -> None:
    ghost = state.ghosts[number]
    if not _rests(world, power_time(world, state) if powered else ghost.edible):
        _step(world, state, number, _options(world, ghost))
        ghost.must_choose = False


@inlined
def _step(world: Record, state: Record, number: int, options: int) -> None:
    ghost, heading = state.ghosts[number], MEMBER[options, 0]
    if SIZE[options] > 1:
        heading = teams.turn(world, state, number, options)
    ghost.node, ghost.heading = world.links[np.uint16(ghost.node), np.uint8(heading)], heading


@inlined
def _options(world: Record, ghost: Record) -> int:
    """The 2012 edition's heading `none` is `must_choose` here."""
    if ghost.must_choose:
        return world.exits[ghost.node]
    return onward_exits(world, ghost.node, ghost.heading)


@inlined
def _rests(world: Record, edible: int) -> bool:
    interval = world.mspacman.rest_interval
    return edible > 0 and interval > 0 and edible % interval == 0


@compiled
def _reverse_ghosts(world: Record, state: Record) -> bool:
    """False if no ghost has a heading to reverse. They then move as on any other tick."""
    any_heading = False
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        if ghost.away or ghost.must_choose:
            continue
        any_heading, back = True, REVERSE[ghost.heading]
        # Only a ghost that has just appeared in a user's maze can have a wall behind it.
        if holds(world.exits[ghost.node], back):
            ghost.node, ghost.heading = world.links[ghost.node, back], back
    return any_heading


@compiled
def _frighten(world: Record, state: Record) -> None:
    state.multiplier = 1
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        ghost.edible = 0 if ghost.away else power_time(world, state)


@inlined
def _resolve_contacts(world: Record, state: Record) -> None:
    her = state.pacman.node
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        # The zones spare most looks at the distance table, which is too large to stay in cache.
        if not world.zone[np.uint16(ghost.node)] & world.zones_near[her]:
            continue
        if distance(world, ghost.node, her) > CONTACT_DISTANCE:
            continue
        if ghost.edible:
            _eat_ghost(world, state, ghost)
        else:
            _lose_life(world, state)
            return


@compiled
def _eat_ghost(world: Record, state: Record, ghost: Record) -> None:
    state.score += GHOST_POINTS * state.multiplier
    state.multiplier *= 2
    state.ghosts_eaten += 1
    _send_to_lair(world, state, ghost, world.mspacman.lair_times[stage(world, state), 0])


@compiled
def _lose_life(world: Record, state: Record) -> None:
    state.lives -= 1
    state.deaths += 1
    if state.lives:
        _place(world, state)
    else:
        end_game(state, DIED)


@inlined
def _run_timers(world: Record, state: Record) -> None:
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        if ghost.edible and not state.over:
            ghost.edible -= 1
        if ghost.away:
            ghost.away -= 1
            if not ghost.away:
                ghost.node = world.mazes[state.maze].ghost_starts[number]


@compiled
def _end_level(world: Record, state: Record) -> None:
    if world.mspacman.is_2012 and state.tick >= world.tick_limit:
        return
    remaining = PILL_POINTS * state.pills_left + POWER_PILL_POINTS * state.power_pills_left
    # The small addition keeps a share such as 0.29 of 100 points from rounding down to 28.
    state.score += int(remaining * world.mspacman.timeout_award + 1e-6)
    if state.level == world.levels:
        end_game(state, FINISHED)
        return
    state.maze = state.level % world.maze_count
    state.level += 1
    state.level_tick = 0
    refill(world, state)
    _place(world, state)


@compiled
def _place(world: Record, state: Record) -> None:
    state.pacman.node, state.pacman.heading = world.mazes[state.maze].start, LEFT
    state.multiplier = 1
    state.arrived = True
    for number in range(world.ghost_count):
        wait = world.mspacman.lair_times[stage(world, state), number]
        _send_to_lair(world, state, state.ghosts[number], wait)


@inlined
def _send_to_lair(world: Record, state: Record, ghost: Record, wait: int) -> None:
    ghost.node, ghost.heading = world.mazes[state.maze].lair, LEFT
    ghost.edible, ghost.away, ghost.must_choose = 0, wait, world.mspacman.is_2012
