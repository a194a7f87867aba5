"""Beam search on the cartridge's RAM, to the end of the level.

Moves differ in length, so positions wait in a bucket for the tick that they have reached. Each
bucket's best are played on.
"""

from typing import NamedTuple

import numpy as np

from paclab.agents.search.cartridge import moves, tour, variety
from paclab.agents.search.cartridge.prospects import next_fruit_loss, prospects
from paclab.agents.search.cartridge.weights import FRAME_POINTS, stage_of, weights_by_stage
from paclab.games.atari import grid
from paclab.games.atari.mazes import tables_at
from paclab.games.atari.memory import (
    HEADING,
    RAM,
    VERTICAL_IF_CLEAR,
    is_dying,
    is_ending,
    score_of,
)
from paclab.games.board import MEMBER, SIZE
from paclab.games.records import PILL_POINTS, record
from paclab.jit import Record, compiled, inlined
from paclab.jit.pointers import stack_record

NODE = record(
    ram=RAM,
    tour_key="u8",  # what is left to eat, and the cell ahead
    value="f4",
    penalty="f4",
    parent="i4",  # in the trail
    direction="i1",
    ticks="i1",
)
STEP = record(parent="i4", direction="i1", ticks="i1")
LINE = record(step=STEP, value="f4", ticks="i4", is_whole="?")  # the best that a search found

BUCKETS = moves.LONGEST_MOVE + 1
MOST_WIDTH = 2000
BUCKET_ROOM = 6
"""Times the width."""
RANKS, RANK_POINTS = 512, 8
ROOT, NO_NODE = -1, -1
HOPELESS_POINTS = 150
"""A position so far below a whole line is dropped."""
ACROSS_FRAMES, DOWN_FRAMES = 4 / 3, 1.0  # for a pixel

_new_node = stack_record(record(node=NODE))


class Beam(NamedTuple):
    weights: np.ndarray
    """WEIGHTS [stage]"""
    nodes: np.ndarray
    """NODE [bucket, slot]"""
    counts: np.ndarray
    """[bucket]"""
    trail: np.ndarray
    """One STEP for each node that was played on."""
    lines: np.ndarray
    """One LINE."""
    first_of_rank: np.ndarray
    next_of_rank: np.ndarray
    tallies: np.ndarray
    """One TALLY."""
    memos: np.ndarray


def new_beam(width: int, depth: int) -> Beam:
    room = BUCKET_ROOM * width + len(MEMBER)
    return Beam(
        weights=weights_by_stage(),
        nodes=np.zeros((BUCKETS, room), NODE),
        counts=np.zeros(BUCKETS, np.int64),
        trail=np.zeros(width * (depth + 1), STEP),
        lines=np.zeros(1, LINE),
        first_of_rank=np.zeros(RANKS, np.int32),
        next_of_rank=np.zeros(room, np.int32),
        tallies=np.zeros(1, variety.TALLY),
        memos=np.zeros(tour.MEMO_SIZE, tour.MEMO),
    )


@compiled
def search(
    beam: Beam,
    world: Record,
    ram: Record,
    held: int,
    allowed: int,
    width: int,
    depth: int,
    ticks_left: int,
) -> Record:
    """The best LINE that starts in one of the `allowed` directions. It is whole if it ends the
    level or the game; otherwise it is the best of those that live longest, up to `depth` ticks."""
    line, root = beam.lines[0], beam.nodes[0, 0]
    line.step.parent, line.step.ticks, line.ticks, line.is_whole = ROOT, 0, 0, False
    root.ram = ram
    root.value = root.penalty = root.ticks = root.tour_key = 0
    root.parent, root.direction = ROOT, held
    for bucket in range(BUCKETS):
        beam.counts[bucket] = bucket == 0
    steps, last_tick, weights = 0, 0, beam.weights[stage_of(ram)]
    for tick in range(depth + BUCKETS):
        nodes, count = beam.nodes[tick % BUCKETS], beam.counts[tick % BUCKETS]
        if not count:
            if tick > last_tick + BUCKETS:
                break
            continue
        last_tick, best = tick, nodes[_rank(beam, nodes, count)]
        if not line.is_whole:
            _note(line, best, tick)
        if tick >= depth:
            break
        variety.forget(beam.tallies[0])
        room = width
        for rank in range(RANKS):
            slot = beam.first_of_rank[rank]
            while slot != NO_NODE and room:
                node, slot = nodes[slot], beam.next_of_rank[slot]
                is_hopeless = line.is_whole and node.value < line.value - HOPELESS_POINTS
                if not is_hopeless and variety.admits(
                    beam.tallies[0], weights, node.ram, node.tour_key, width
                ):
                    _copy_step(beam.trail[steps], node)
                    directions = moves.options(node.ram) if tick else allowed
                    for n in range(SIZE[directions]):
                        _play(beam, world, node, steps, MEMBER[directions, n], tick, ticks_left)
                    steps, room = steps + 1, room - 1
        beam.counts[tick % BUCKETS] = 0
    return line


@compiled
def write_line(beam: Beam, line: Record, directions: np.ndarray) -> None:
    """Its direction for each tick."""
    step, end = line.step, line.ticks
    while step.parent != ROOT:
        for tick in range(end - step.ticks, end):
            directions[tick] = step.direction
        step, end = beam.trail[step.parent], end - step.ticks


@inlined
def _play(
    beam: Beam, world: Record, node: Record, step: int, direction: int, tick: int, ticks_left: int
) -> None:
    weights, penalty = beam.weights[stage_of(node.ram)], node.penalty
    frame_skip = tables_at(world.tables).frame_skip
    if tables_at(world.tables).sticky_chance:
        is_late = moves.may_be_late(node.ram, node.direction, direction)
        if is_late and tick and moves.dies_if_late(node.ram, node.direction, direction):
            return
        # She pays for leaving a wall when she heads for it, or waiting would flood the beam.
        will_wait = direction == node.ram.player & HEADING and moves.faces_wall(node.ram)
        penalty += weights.lateness * ((is_late or will_wait) and not moves.is_stopped(node.ram))

    child = _new_node().node
    child.ram = node.ram
    ram, most_ticks = child.ram, min(moves.LONGEST_MOVE, ticks_left - tick)
    child.ticks = moves.play_move(ram, direction, frame_skip, most_ticks)
    if is_dying(ram):
        return
    child.parent, child.direction, child.penalty = step, direction, penalty
    tick += child.ticks
    value = score_of(ram) - penalty - FRAME_POINTS * tick * frame_skip
    if tick == ticks_left or is_ending(ram):
        child.value = value - (next_fruit_loss(ram) if is_ending(ram) else 0)
        line = beam.lines[0]
        if not line.is_whole or child.value > line.value:
            _note(line, child, tick)
            line.is_whole = True
    elif beam.counts[tick % BUCKETS] < beam.nodes.shape[1]:
        child.value = value + prospects(weights, world, ram) + _pellet_prospects(beam, world, child)
        beam.nodes[tick % BUCKETS, beam.counts[tick % BUCKETS]] = child
        beam.counts[tick % BUCKETS] += 1


@inlined
def _pellet_prospects(beam: Beam, world: Record, node: Record) -> float:
    ram = node.ram
    row, column, pixels = moves.cell_ahead(ram)
    node.tour_key = tour.tour_key(ram, row, column)
    left = grid.TO_EAT[ram.maze] - ram.eaten
    weights = beam.weights[stage_of(ram)]
    frames = tour.wasted_frames(beam.memos, weights, world, ram, row, column, node.tour_key)
    frames += tour.PELLET_FRAMES * (left - grid.has_pellet(ram, row, column))
    frames += pixels * (ACROSS_FRAMES if ram.player & VERTICAL_IF_CLEAR else DOWN_FRAMES)
    return PILL_POINTS * left - FRAME_POINTS * frames


@inlined
def _rank(beam: Beam, nodes: np.ndarray, count: int) -> int:
    """Sort the nodes into a list for each rank. Returns the best one's slot."""
    best = 0
    for slot in range(count):
        if nodes[slot].value > nodes[best].value:
            best = slot
    for rank in range(RANKS):
        beam.first_of_rank[rank] = NO_NODE
    for slot in range(count - 1, -1, -1):
        rank = min(int((nodes[best].value - nodes[slot].value) / RANK_POINTS), RANKS - 1)
        beam.next_of_rank[slot], beam.first_of_rank[rank] = beam.first_of_rank[rank], slot
    return best


@inlined
def _note(line: Record, node: Record, tick: int) -> None:
    _copy_step(line.step, node)
    line.value, line.ticks = node.value, tick


@inlined
def _copy_step(step: Record, node: Record) -> None:
    step.parent, step.direction, step.ticks = node.parent, node.direction, node.ticks
