"""How soon the ghosts can be where, and how far the player gets before them.

Times are in quarter tiles of the player's own travel, so they compare directly with distances.
"""

from typing import NamedTuple

import numpy as np

from paclab.games.board import MEMBER, REVERSE, SIZE, has_pill
from paclab.games.facts import ghost_node, ghost_wait
from paclab.games.records import NO_TILE, WALL, record
from paclab.jit import Record, inlined, vectorised
from paclab.mazes.directions import DIRECTIONS, LEFT, NONE
from paclab.mazes.maze import MAX_GHOSTS, TILE
from paclab.observations.routes import FAR, Routes

MARGIN = 3
"""The lead at which the player still gets past a tile."""
ESCAPE_TILES = 40
"""Enough safe tiles to count as free."""

APPROACH = record(  # a ghost gets to tile t at `delay + slowness * onward[row, heading, t]`
    row="i2",
    heading="i2",
    node="i2",  # where it is, or where it will appear
    tile="i2",  # the node of the tile that it is on, or is bound for
    delay="f4",
    slowness="f4",
    harmless="f4",  # the time for which it stays edible
    lag="f4",  # what it loses by moving slowly during that time
)


class Escape(NamedTuple):
    """What lies in one direction and can be reached ahead of every ghost."""

    tiles: int
    junctions: int
    depth: int
    pill: int
    """The distance of the nearest, or FAR."""
    power_pill: int


STEP = record(node="i2", heading="i2", arrival="i4")


class Threat(NamedTuple):
    approaches: np.ndarray
    """An APPROACH for each ghost."""
    times: np.ndarray
    """[tile]: when a dangerous ghost can first be there."""
    queue: np.ndarray
    """The STEPs of an escape."""
    reached: np.ndarray
    """[tile]: whether the escape that is being explored has got there."""


def new_threat(routes: Routes) -> Threat:
    width = routes.onward.shape[-1]
    return Threat(
        approaches=np.zeros(MAX_GHOSTS, APPROACH),
        times=np.zeros(width, np.float32),
        queue=np.zeros(DIRECTIONS * ESCAPE_TILES + 2, STEP),
        reached=np.zeros(width, bool),
    )


@vectorised
def assess(threat: Threat, routes: Routes, world: Record, state: Record) -> None:
    """Fill in `threat.approaches` and `threat.times`."""
    times = threat.times
    for tile in range(len(times)):
        times[tile] = FAR
    for number in range(world.ghost_count):
        approach = threat.approaches[number]
        behind = _plot(approach, routes, world, state, number)
        lengths = routes.onward[approach.row, approach.heading]
        delay, slowness, harmless = (
            approach.delay + approach.lag,
            approach.slowness,
            approach.harmless,
        )
        for tile in range(len(times)):
            time = delay + slowness * np.float32(lengths[tile])
            time = time if time > harmless else harmless
            times[tile] = time if time < times[tile] else times[tile]
        # Nobody gets to the tile that it has just left without passing it.
        if behind != WALL:
            times[world.tile[behind]] = min(times[world.tile[behind]], harmless)


@inlined
def ghost_time(approach: Record, routes: Routes, tile: int) -> float:
    """When a ghost can be on a tile at its normal speed."""
    return approach.delay + approach.slowness * routes.onward[approach.row, approach.heading, tile]


@inlined
def explore_escape(
    threat: Threat, routes: Routes, world: Record, state: Record, direction: int
) -> Escape:
    """Flood outwards from the next tile that way, through safe tiles only."""
    her, first_node = state.pacman.node, world.mazes[state.maze].first_node
    queue, reached = threat.queue, threat.reached
    # The flood may not run back through her.
    behind = her if world.tile[her] != NO_TILE else routes.next_tile[her, REVERSE[direction]]
    reached[behind - first_node] = True
    head, tail = 0, _reach(threat, routes, first_node, her, direction, 0, 0)
    junctions, depth, pill, power_pill = 0, 0, FAR, FAR
    while head < min(tail, ESCAPE_TILES):
        step = queue[np.uint64(head)]
        node, depth = step.node, step.arrival
        head += 1
        found = depth if has_pill(world, state, node) else FAR
        if world.power_site[node]:
            power_pill = min(power_pill, found)
        else:
            pill = min(pill, found)
        ways = np.uint8(world.exits[node] & ~(1 << REVERSE[np.uint16(step.heading)]))
        junctions += SIZE[ways] > 1
        for n in range(SIZE[ways]):
            tail = _reach(threat, routes, first_node, node, MEMBER[ways, n], depth, tail)
    reached[behind - first_node] = False
    for n in range(tail):
        reached[np.uint64(queue[n].node - first_node)] = False
    return Escape(head, junctions, depth, pill, power_pill)


@inlined
def _reach(
    threat: Threat, routes: Routes, first_node: int, node: int, way: int, time: int, tail: int
) -> int:
    """Queue the next tile that way, if it is new and safe. Returns the queue's length.

    Unsigned indices spare the test for negative ones, and nothing here branches: this is the
    innermost loop of `dqn`'s inputs.
    """
    step = threat.queue[np.uint64(tail)]
    following = routes.next_tile[np.uint64(node), np.uint64(way)]
    arrival = time + routes.gap[np.uint64(node), np.uint64(way)]
    step.node, step.heading, step.arrival = following, way, arrival
    tile = np.uint64(following - first_node)
    is_new = (not threat.reached[tile]) & (threat.times[tile] >= np.float32(arrival + MARGIN))
    threat.reached[tile] |= is_new
    return tail + is_new


@inlined
def _plot(approach: Record, routes: Routes, world: Record, state: Record, number: int) -> int:
    """Fill in a ghost's approach. Returns the tile that it is leaving, or WALL."""
    ghost = state.ghosts[number]
    node = ghost_node(world, state, number)
    wait, ghost_pace = float(ghost_wait(world, state, number)), np.float32(world.ghost_pace)
    slowness = np.float32(world.pace) / ghost_pace
    slowing = 1 - np.float32(world.edible_pace) / ghost_pace
    if world.ghosts_turn_back:
        heading = NONE
        underway = (
            not (ghost.must_choose or ghost.away) and world.links[node, ghost.heading] != WALL
        )
        covered, behind = TILE * ghost.step, node if underway else WALL
    else:
        heading = LEFT if ghost.away else ghost.heading
        underway, covered = world.tile[node] == NO_TILE, 0.0
        behind = routes.next_tile[node, REVERSE[heading]] if underway else WALL
        if ghost.must_choose and not underway:
            heading = NONE

    approach.node, approach.heading, approach.slowness = node, heading, slowness
    approach.delay = wait * world.pace - covered * slowness
    if underway:
        approach.delay += routes.gap[node, ghost.heading] * slowness
        node = routes.next_tile[node, ghost.heading]
    approach.tile, approach.row = node, routes.row[node]
    approach.harmless = ghost.edible * world.pace
    approach.lag = max(ghost.edible - wait, 0) * world.pace * slowing
    return WALL if ghost.away else behind
