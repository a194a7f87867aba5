"""How soon the ghosts can be where, and how far the player gets before them.

Times are in quarter tiles of the player's own travel, so they compare directly with distances.
"""

from typing import NamedTuple

import numpy as np

from paclab.games.board import MEMBER, REVERSE, SIZE, has_pill, is_junction
from paclab.games.records import MSPACMAN, NO_TILE, WALL, record
from paclab.jit import Record, compiled, inlined, vectorised
from paclab.mazes.directions import DIRECTIONS, LEFT, NONE
from paclab.mazes.maze import MAX_GHOSTS, TILE
from paclab.observations.routes import FAR, Routes

MARGIN = 3
"""The lead at which the player still gets past a tile."""
ESCAPE_TILES = 48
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

ESCAPE = record(  # what lies in one direction and can be reached ahead of every ghost
    tiles="i4",
    junctions="i4",
    depth="i4",
    pill="i4",  # the distance of the nearest, or FAR
    power_pill="i4",
)


class Threat(NamedTuple):
    approaches: np.ndarray
    """An APPROACH for each ghost."""
    times: np.ndarray
    """[tile]: when a dangerous ghost can first be there."""
    escapes: np.ndarray
    """One ESCAPE, the last one explored."""
    queue: np.ndarray
    arrivals: np.ndarray
    """[tile]: when the player gets there, during an exploration; otherwise -1."""


def new_threat(routes: Routes) -> Threat:
    width = routes.onward.shape[-1]
    return Threat(
        approaches=np.zeros(MAX_GHOSTS, APPROACH),
        times=np.zeros(width, np.float32),
        escapes=np.zeros(1, ESCAPE),
        queue=np.zeros(DIRECTIONS * ESCAPE_TILES + 3, np.int16),
        arrivals=np.full(width, -1, np.int16),
    )


@inlined
def pace(world: Record) -> float:
    """Quarter tiles that the player covers in a tick."""
    return 1.0 if world.game == MSPACMAN else TILE * world.speedrun.pacman_speed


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


@compiled
def explore_escape(
    threat: Threat, routes: Routes, world: Record, state: Record, direction: int
) -> None:
    """Flood outwards from the next tile that way, through safe tiles only, into `escapes[0]`."""
    escape, queue, arrivals = threat.escapes[0], threat.queue, threat.arrivals
    her, first_node = state.pacman.node, world.mazes[state.maze].first_node
    escape.junctions = escape.depth = 0
    escape.pill = escape.power_pill = FAR
    # The flood may not run back through her.
    behind = her if world.tile[her] != NO_TILE else routes.next_tile[her, REVERSE[direction]]
    queue[0], arrivals[behind - first_node], head, tail = behind, 0, 1, 1

    node, arrival = routes.next_tile[her, direction], routes.gap[her, direction]
    if threat.times[node - first_node] >= arrival + MARGIN:
        queue[1], arrivals[node - first_node], tail = node, arrival, 2
    while head < tail and head <= ESCAPE_TILES:
        node = queue[head]
        head += 1
        escape.depth = arrival = arrivals[node - first_node]
        escape.junctions += is_junction(world, node)
        found = arrival if has_pill(world, state, node) else FAR
        escape.pill = min(escape.pill, FAR if world.power_site[node] else found)
        if world.power_site[node]:
            escape.power_pill = min(escape.power_pill, found)
        exits = world.exits[node]
        for n in range(SIZE[exits]):
            following = routes.next_tile[node, MEMBER[exits, n]]
            tile, later = following - first_node, arrival + routes.gap[node, MEMBER[exits, n]]
            is_new = (arrivals[tile] < 0) & (threat.times[tile] >= later + MARGIN)
            # Written without a branch, which the processor could not predict.
            queue[tail] = following
            arrivals[tile] = later if is_new else arrivals[tile]
            tail += is_new
    escape.tiles = head - 1
    for n in range(tail):
        arrivals[queue[n] - first_node] = -1


@inlined
def _plot(approach: Record, routes: Routes, world: Record, state: Record, number: int) -> int:
    """Fill in a ghost's approach. Returns the tile that it is leaving, or WALL."""
    ghost = state.ghosts[number]
    node = world.mazes[state.maze].ghost_starts[number] if ghost.away else ghost.node
    wait, slowness = float(ghost.away), 1.0
    if world.game == MSPACMAN:
        interval = world.mspacman.rest_interval
        heading, slowing = LEFT if ghost.away else ghost.heading, 1 / interval if interval else 0.0
        underway, covered = world.tile[node] == NO_TILE, 0.0
        behind = routes.next_tile[node, REVERSE[heading]] if underway else WALL
    else:
        rules = world.speedrun
        wait += max(rules.release_interval * number - state.level_tick, 0)
        heading, slowing = NONE, 1 - rules.scared_speed / rules.ghost_speed
        slowness = rules.pacman_speed / rules.ghost_speed
        underway = (
            not (ghost.must_choose or ghost.away) and world.links[node, ghost.heading] != WALL
        )
        covered, behind = TILE * ghost.step, node if underway else WALL

    approach.node, approach.heading, approach.slowness = node, heading, slowness
    approach.delay = wait * pace(world) - covered * slowness
    if underway:
        approach.delay += routes.gap[node, ghost.heading] * slowness
        node = routes.next_tile[node, ghost.heading]
    approach.tile, approach.row = node, routes.row[node]
    approach.harmless = ghost.edible * pace(world)
    approach.lag = max(ghost.edible - wait, 0) * pace(world) * slowing
    return WALL if ghost.away else behind
