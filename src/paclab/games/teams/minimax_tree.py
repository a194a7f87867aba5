"""Alpha-beta search over the turns of the player and the ghosts, on the game's own rules.

Values are in points, for the player. A line ends at a death, at the end of a level, or on a given
tick. Within a tick the ghosts choose first, one at a time, so the player knows their choices.
"""

import numpy as np

from paclab.games import engine
from paclab.games.board import MEMBER, REVERSE, SIZE, distance, holds, onward_exits, towards
from paclab.games.facts import ghost_node
from paclab.games.records import GHOST_POINTS, STATE, record
from paclab.games.teams.corridors import (
    corridor_maps_at,
    find_ways,
    new_ways,
    territory,
)
from paclab.games.teams.territory import NEAR, onward_options
from paclab.jit import Record, compiled, inlined
from paclab.jit.pointers import stack_record
from paclab.mazes.directions import NONE
from paclab.mazes.maze import MAX_GHOSTS, TILE

PLAYER = MAX_GHOSTS
"""In place of a ghost's number."""
MAX_DEPTH = 100
DEEPENING = 2 * TILE
"""Quarter tiles of the player's travel by which each search looks further than the last."""
MAX_HORIZON = 60 * TILE
HINTS = 4093
DEAD = -1e6
UNKNOWN = np.inf
"""The value of a search that ran out of steps."""

EVALUATION = record(  # what each feature of a position is worth
    maps="i8",  # the address of a CORRIDOR_MAPS
    point="f8",
    area="f8",  # the square root of the quarter tiles that she can reach first
    power_pill_in_reach="f8",
    power_pill_left="f8",
    prey="f8",  # the points for edible ghosts that she may still catch
    ghost_distance="f8",  # in quarter tiles, for each dangerous ghost
)

FRAME = record(
    state=STATE,
    alpha="f8",
    beta="f8",
    best="f8",
    hint="i2",
    mover="i1",  # who chooses here; all before it have chosen for this tick
    untried="u1",
    tried="i1",  # the direction in hand
    choice="i1",  # the best so far
    action="i1",  # the player's, or NONE if she has yet to choose
    may_turn_back="?",  # something has happened that is worth turning back for
)

TREE = record(
    steps="i8",  # still allowed
    margin="f8",  # by which a ghost's turn at the root must beat the favourite
    imagined=(STATE, (1,)),
    frames=(FRAME, (MAX_DEPTH + 1,)),
    hints=("i1", (HINTS,)),  # by hash: the direction that was best the last time
)
new_tree = stack_record(TREE)


@compiled
def set_root(tree: Record, world: Record, state: Record, dice: Record, steps: int) -> None:
    """Begin with a copy of a state, before anyone has chosen."""
    root = tree.frames[0]
    engine.imagine(tree.imagined, 0, state, dice)
    root.state = tree.imagined[0]
    root.state.calm = True
    engine.list_options(world, root.state)
    engine.steer(root.state)
    root.action, root.may_turn_back, tree.steps, tree.margin = NONE, True, steps, 0
    for slot in range(HINTS):
        tree.hints[slot] = NONE


@compiled
def deepen(
    tree: Record,
    evaluation: Record,
    world: Record,
    mover: int,
    options: int,
    favourite: int,
    window: tuple[float, float],
) -> tuple[float, int]:
    """The root's value and `mover`'s best option, from the deepest search that its steps allow."""
    value, choice = 0.0, favourite
    for horizon in range(DEEPENING, MAX_HORIZON, DEEPENING):
        ticks = int(horizon / world.pace)
        deeper = _search(tree, evaluation, world, mover, options, favourite, ticks, window)
        if deeper == UNKNOWN:
            break
        value, choice = deeper, int(tree.frames[0].choice)
        if value < DEAD / 2:
            break
    return value, choice


@inlined
def _search(
    tree: Record,
    evaluation: Record,
    world: Record,
    mover: int,
    options: int,
    favourite: int,
    ticks: int,
    window: tuple[float, float],
) -> float:
    frames, depth = tree.frames, 0
    root = frames[0]
    root.alpha, root.beta = window
    _open(root, mover, options)
    tree.hints[root.hint] = favourite
    while tree.steps > 0:
        frame = frames[depth]
        if frame.untried and frame.alpha < frame.beta:
            child = frames[depth + 1]
            _try_next(tree, world, frame, child)
            if _play_to_choice(world, root.state, child, ticks) and depth + 1 < MAX_DEPTH:
                depth += 1
                continue
            value = _evaluate(evaluation, world, root.state, child.state)
        else:
            value, tree.hints[frame.hint] = frame.best, frame.choice
            if depth == 0:
                return value
            depth -= 1
        if depth == 0 and root.tried == favourite and value > DEAD / 2:
            value -= tree.margin
        _back_up(frames[depth], value)
    return UNKNOWN


@inlined
def _open(frame: Record, mover: int, options: int) -> None:
    state = frame.state
    frame.mover, frame.untried = mover, options
    frame.best = -np.inf if mover == PLAYER else np.inf
    node = state.pacman.node if mover == PLAYER else state.ghosts[mover].node
    frame.hint = ((state.tick * (PLAYER + 1) + mover) * 1021 + node) % HINTS


@inlined
def _try_next(tree: Record, world: Record, frame: Record, child: Record) -> None:
    tree.steps -= 1
    state, way = frame.state, tree.hints[frame.hint]
    if not holds(frame.untried, way):
        way = _first_guess(world, state, frame.mover, frame.untried)
    frame.tried, frame.untried = way, frame.untried & ~(1 << way)
    child.state, child.alpha, child.beta = state, frame.alpha, frame.beta
    child.action, child.may_turn_back = frame.action, frame.may_turn_back
    if frame.mover == PLAYER:
        child.action, child.may_turn_back = way, False
    else:
        child.state.team.requests[frame.mover] = way
        apart = distance(world, state.ghosts[frame.mover].node, state.pacman.node)
        child.may_turn_back |= apart * world.node_length <= NEAR


@inlined
def _first_guess(world: Record, state: Record, mover: int, options: int) -> int:
    if mover == PLAYER:
        onward = options & ~(1 << REVERSE[state.pacman.heading])
        return MEMBER[onward if onward else options, 0]
    ghost = state.ghosts[mover]
    nearer = towards(world, ghost.node, options, state.pacman.node)
    others = options & ~(1 << nearer)
    return MEMBER[others, 0] if ghost.edible and others else nearer


@inlined
def _play_to_choice(world: Record, root: Record, frame: Record, ticks: int) -> bool:
    """Play on until someone has a choice. False if the line ends first."""
    state = frame.state
    team, her = state.team, state.pacman
    while True:
        for number in range(world.ghost_count):
            if team.options[number] and team.requests[number] == NONE:
                options = onward_options(world, state, number)
                if SIZE[options] > 1 and _may_matter(world, state, number, root.tick + ticks):
                    _open(frame, number, options)
                    return True
                team.requests[number] = _first_guess(world, state, number, options)
        if frame.action == NONE:
            options = onward_exits(world, her.node, her.heading)
            if SIZE[options] > 1 or frame.may_turn_back:
                _open(frame, PLAYER, world.exits[her.node])
                return True
            frame.action = MEMBER[options, 0]
        power_pills = state.power_pills_left
        engine.tick(world, state, frame.action)
        if _has_ended(root, state) or state.tick >= root.tick + ticks:
            return False
        frame.may_turn_back |= state.power_pills_left < power_pills
        if state.arrived:
            frame.action = NONE
        engine.list_options(world, state)
        engine.steer(state)


@inlined
def _may_matter(world: Record, state: Record, number: int, last_tick: int) -> bool:
    """Whether a ghost can come near the player before the line ends."""
    apart = distance(world, state.ghosts[number].node, state.pacman.node) * world.node_length
    return apart <= (last_tick - state.tick) * (world.pace + world.ghost_pace) + NEAR


@inlined
def _has_ended(root: Record, state: Record) -> bool:
    return state.over or state.deaths > root.deaths or state.level > root.level


@inlined
def _back_up(frame: Record, value: float) -> None:
    if frame.mover == PLAYER:
        is_better, frame.alpha = value > frame.best, max(frame.alpha, value)
    else:
        is_better, frame.beta = value < frame.best, min(frame.beta, value)
    if is_better:
        frame.best, frame.choice = value, frame.tried


@compiled
def _evaluate(evaluation: Record, world: Record, root: Record, state: Record) -> float:
    value = evaluation.point * (state.score - root.score)
    if state.deaths > root.deaths:
        return DEAD + value + state.tick - root.tick
    if _has_ended(root, state):
        return value - DEAD
    ways = new_ways()
    find_ways(world, state, ways)
    layout = corridor_maps_at(evaluation.maps).mazes[state.maze]
    area, power_pills = territory(layout, world, state, ways)
    value += evaluation.area * np.sqrt(area * world.node_length)
    value += evaluation.power_pill_in_reach * (power_pills > 0)
    value += evaluation.power_pill_left * state.power_pills_left
    for number in range(world.ghost_count):
        if not state.ghosts[number].edible:
            apart = distance(world, ghost_node(world, state, number), state.pacman.node)
            value += evaluation.ghost_distance * apart * world.node_length
    return value + evaluation.prey * _points_in_reach(world, state)


@compiled
def _points_in_reach(world: Record, state: Record) -> float:
    """A guess at what the edible ghosts will still pay, if she always chases the nearest."""
    closing, prey = max(world.pace - world.edible_pace / 2, world.pace / 4), 0
    for number in range(world.ghost_count):
        prey |= (state.ghosts[number].edible > 0 and not state.ghosts[number].away) << number
    node, worth = state.pacman.node, float(GHOST_POINTS * state.multiplier)
    points = ticks = 0.0
    while prey:
        nearest, least = 0, np.inf
        for number in range(world.ghost_count):
            if holds(prey, number) and distance(world, state.ghosts[number].node, node) < least:
                nearest, least = number, distance(world, state.ghosts[number].node, node)
        ghost = state.ghosts[nearest]
        ticks += least * world.node_length / closing
        chance = ghost.edible**2 / (ghost.edible**2 + 2 * ticks**2)
        points += worth * chance
        node, worth, prey = ghost.node, worth * (1 + chance), prey & ~(1 << nearest)
    return points
