"""The speedrun paper's 28 inputs, for each direction that the player can take.

They are scaled by the maze's own size and counts, so they mean the same in any maze and both games.
docs/neural.md defines each one.
"""

import math
from typing import NamedTuple

import numpy as np

from paclab.games.board import MEMBER, SIZE, distance, has_pill, holds, is_junction
from paclab.games.records import NO_TILE, SPEEDRUN, WALL, record
from paclab.games.setup import Setup
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS
from paclab.mazes.maze import MAX_GHOSTS, MAX_TILES, TILE
from paclab.observations.junctions import JunctionTables, first_step, junctions_of, junctions_passed

NAME = "paper/1"

POWER_PILLS_EATEN, PILLS_EATEN, POWER_TIME, SCARED_GHOSTS, FACING, PILL, POWER_PILL = range(7)
GHOSTS = 7
"""Where the inputs of the nearest ghosts begin: these four for each of four ranks."""
SCARED_DISTANCE, DANGER_DISTANCE, DANGER_APPROACHES, DANGER_JUNCTIONS = range(4)
GHOST_INPUTS = RANKS = 4
SAFE_ROUTES, ROUTE_LEVELS = 23, 3
TRAPPED, RACE = 26, 27
INPUT_COUNT = 28

INPUT_RANGE = (-1.0, 3.0)
"""No input lies outside. All but the junction counts and the race lie from 0 to 1."""
ABSENT = 1.0
SAFETY_MARGIN = 3
MSPACMAN_SPEED = 0.5
"""Ms. Pac-Man and her ghosts are equally fast, and half a tile of theirs counts as a round."""
UNJUDGED, UNSAFE, SAFE = range(3)

SCRATCH = record(
    pacman_speed="f8",  # tiles a round, as the safety test takes it
    ghost_speed="f8",
    dangerous_count="i8",
    scared_count="i8",
    dangerous=("i8", (MAX_GHOSTS,)),  # the numbers of living ghosts
    scared=("i8", (MAX_GHOSTS,)),
    order=("i8", (MAX_GHOSTS,)),
    routes=("i8", (ROUTE_LEVELS, DIRECTIONS)),
    verdicts=("i1", (MAX_TILES,)),
)


class PaperInputs(NamedTuple):
    vectors: np.ndarray
    """[direction, input], float32: what `observe` writes."""
    junctions: JunctionTables
    scratch: np.ndarray


def new_inputs(setup: Setup, width: int = INPUT_COUNT, fair_safety: bool = False) -> PaperInputs:
    """Room for one observation, its rows padded with zeros to `width`.

    The paper's safety test sets a ghost's rounds against the player's tiles, as if he made a tile
    a round. With `fair_safety` it takes his true speed.
    """
    rules, scratch = setup.worlds[0]["speedrun"], np.zeros(1, SCRATCH)
    for name in ("pacman_speed", "ghost_speed"):
        scratch[name] = rules[name] if setup.game == "speedrun" else MSPACMAN_SPEED
    if not fair_safety:
        scratch["pacman_speed"] = 1
    return PaperInputs(np.zeros((DIRECTIONS, width), np.float32), junctions_of(setup), scratch)


@compiled
def observe(inputs: PaperInputs, world: Record, state: Record) -> None:
    """Write the inputs of each open direction to `inputs.vectors`, and zeros for the others."""
    junctions, scratch, node = inputs.junctions, inputs.scratch[0], state.pacman.node
    _sort_out_ghosts(scratch, world, state)
    _count_safe_routes(junctions, scratch, world, state)
    for direction in range(DIRECTIONS):
        vector = inputs.vectors[direction]
        if not holds(world.exits[node], direction):
            for index in range(INPUT_COUNT):
                vector[index] = 0
            continue
        tile = world.links[node, direction]
        while world.tile[tile] == NO_TILE:
            tile = world.links[tile, direction]
        _write_progress(vector, world, state)
        vector[FACING] = direction == state.pacman.heading
        _write_pills(vector, junctions, world, state, tile)
        _write_ghosts(vector, junctions, scratch, world, state, tile)
        _write_routes(vector, scratch, direction)


@inlined
def _sort_out_ghosts(scratch: Record, world: Record, state: Record) -> None:
    scratch.dangerous_count = scratch.scared_count = 0
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        if ghost.away:
            continue
        if ghost.edible:
            scratch.scared[scratch.scared_count] = number
            scratch.scared_count += 1
        else:
            scratch.dangerous[scratch.dangerous_count] = number
            scratch.dangerous_count += 1


@inlined
def _write_progress(vector: np.ndarray, world: Record, state: Record) -> None:
    maze = world.mazes[state.maze]
    timer, scared = state.power_timer, 0
    for number in range(world.ghost_count):
        timer = max(timer, state.ghosts[number].edible)
        scared += state.ghosts[number].edible > 0
    power_pills = maze.power_pill_count
    vector[POWER_PILLS_EATEN] = _share(power_pills - state.power_pills_left, power_pills)
    vector[PILLS_EATEN] = _share(maze.pill_count - state.pills_left, maze.pill_count)
    vector[POWER_TIME] = _share(timer, world.power_times[1])
    vector[SCARED_GHOSTS] = _share(scared, world.ghost_count)


@inlined
def _write_pills(
    vector: np.ndarray, junctions: JunctionTables, world: Record, state: Record, tile: int
) -> None:
    maze, longest = world.mazes[state.maze], junctions.longest[state.maze]
    nearest_first = junctions.tiles_by_distance[state.maze, world.tile[tile]]
    to_pill = to_power_pill = longest
    for rank in range(maze.tile_count):
        site = maze.first_node + nearest_first[rank]
        if has_pill(world, state, site):
            to_pill = min(distance(world, tile, site), longest)
            break
    for site in maze.power_pills[: maze.power_pill_count]:
        if has_pill(world, state, site):
            to_power_pill = min(to_power_pill, distance(world, tile, site))
    vector[PILL], vector[POWER_PILL] = _share(to_pill, longest), _share(to_power_pill, longest)


@inlined
def _write_ghosts(
    vector: np.ndarray,
    junctions: JunctionTables,
    scratch: Record,
    world: Record,
    state: Record,
    tile: int,
) -> None:
    longest = junctions.longest[state.maze]
    for index in range(GHOSTS, SAFE_ROUTES):
        vector[index] = 0 if (index - GHOSTS) % GHOST_INPUTS == DANGER_APPROACHES else ABSENT

    _rank(scratch.scared, scratch.scared_count, scratch.order, world, state, tile)
    for rank in range(min(scratch.scared_count, RANKS)):
        steps = min(distance(world, state.ghosts[scratch.order[rank]].node, tile), longest)
        vector[GHOSTS + rank * GHOST_INPUTS + SCARED_DISTANCE] = _share(steps, longest)

    _rank(scratch.dangerous, scratch.dangerous_count, scratch.order, world, state, tile)
    for rank in range(min(scratch.dangerous_count, RANKS)):
        ghost, first = state.ghosts[scratch.order[rank]], GHOSTS + rank * GHOST_INPUTS
        steps = min(distance(world, ghost.node, tile), longest)
        towards_him = first_step(world, ghost.node, state.pacman.node)
        passed = junctions_passed(junctions, world, tile, ghost.node)
        between = passed - is_junction(world, ghost.node)
        vector[first + DANGER_DISTANCE] = _share(steps, longest)
        vector[first + DANGER_APPROACHES] = ghost.heading == towards_him
        vector[first + DANGER_JUNCTIONS] = _share(between, junctions.totals[state.maze])

    # The race between the player and the nearest dangerous ghost, to the nearest junction.
    junction, span = junctions.nearest[tile], longest * world.node_length / TILE
    his_way, its_way = min(_way(world, state.pacman, tile, junction), span + 1), span
    if scratch.dangerous_count:
        ghost = state.ghosts[scratch.order[0]]
        its_way = min(_way(world, ghost, ghost.node, junction), span + 1)
    vector[RACE] = (span + scratch.ghost_speed * his_way - its_way) / span


@inlined
def _rank(
    numbers: np.ndarray, count: int, order: np.ndarray, world: Record, state: Record, tile: int
) -> None:
    """Put the first `count` ghost numbers in `order`, the nearest to the tile first."""
    for n in range(count):
        key = distance(world, state.ghosts[numbers[n]].node, tile) * MAX_GHOSTS + numbers[n]
        for rank in range(n):  # an insertion with no branch to mispredict
            order[rank], key = min(order[rank], key), max(order[rank], key)
        order[n] = key
    for rank in range(count):
        order[rank] %= MAX_GHOSTS


@inlined
def _write_routes(vector: np.ndarray, scratch: Record, direction: int) -> None:
    for level in range(ROUTE_LEVELS):
        total = 0
        for way in range(DIRECTIONS):
            total += scratch.routes[level, way]
        vector[SAFE_ROUTES + level] = _share(scratch.routes[level, direction], total)
    vector[TRAPPED] = scratch.routes[0, direction] == 0


@inlined
def _count_safe_routes(
    junctions: JunctionTables, scratch: Record, world: Record, state: Record
) -> None:
    """Count the routes through one, two and three safe junctions, by their first step."""
    for tile in range(world.mazes[state.maze].tile_count):
        scratch.verdicts[tile] = UNJUDGED
    following, routes = junctions.following, scratch.routes
    for direction in range(DIRECTIONS):
        first = following[state.pacman.node, direction]
        routes[0, direction] = _is_safe(junctions, scratch, world, state, first)
        routes[1, direction] = routes[2, direction] = 0
        if not routes[0, direction]:
            continue
        for n in range(SIZE[world.exits[first]]):
            second = following[first, MEMBER[world.exits[first], n]]
            if not _is_safe(junctions, scratch, world, state, second):
                continue
            routes[1, direction] += 1
            for way in range(DIRECTIONS):
                third = following[second, way]
                if third != first:
                    routes[2, direction] += _is_safe(junctions, scratch, world, state, third)


@inlined
def _is_safe(
    junctions: JunctionTables, scratch: Record, world: Record, state: Record, junction: int
) -> bool:
    if junction == WALL:
        return False
    tile = world.tile[junction]
    if scratch.verdicts[tile] == UNJUDGED:
        scratch.verdicts[tile] = _judge(junctions, scratch, world, state, junction)
    return scratch.verdicts[tile] == SAFE


@inlined
def _judge(
    junctions: JunctionTables, scratch: Record, world: Record, state: Record, junction: int
) -> int:
    """A junction is unsafe if a dangerous ghost gets there too soon, or stands in the way."""
    node = state.pacman.node
    is_next = junctions_passed(junctions, world, node, junction) == 1
    shortest = math.inf
    for n in range(scratch.dangerous_count):
        ghost = state.ghosts[scratch.dangerous[n]]
        shortest = min(shortest, _way(world, ghost, ghost.node, junction))
        if (
            is_next
            and junctions_passed(junctions, world, ghost.node, junction) == 1
            and junctions_passed(junctions, world, node, ghost.node) == 0
            and distance(world, ghost.node, junction) < distance(world, node, junction)
        ):
            return UNSAFE
    his_time = np.ceil(_way(world, state.pacman, node, junction) / scratch.pacman_speed)
    return UNSAFE if np.ceil(shortest / scratch.ghost_speed) < his_time + SAFETY_MARGIN else SAFE


@inlined
def _way(world: Record, actor: Record, origin: int, target: int) -> float:
    """Tiles from `origin` to `target`, less or more the step that the actor has begun."""
    steps = float(distance(world, origin, target))
    if world.game != SPEEDRUN:
        return steps / TILE
    sign = 1 - 2 * (actor.heading == first_step(world, origin, target))
    return steps + sign * (origin != target) * np.float64(actor.step)


@inlined
def _share(part: int, whole: int) -> np.float32:
    return np.float32(part) / np.float32(max(whole, 1))
