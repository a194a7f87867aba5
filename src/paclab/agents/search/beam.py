"""Beam search through one future, with lines ranked by their rewards plus a network's values.

A *line* is a sequence of moves from the root. Each layer extends the most promising lines by every
open direction. `champion` searches a sampled future, `tas` the real one.
"""

from typing import NamedTuple

import numpy as np

from paclab.agents.dqn.agent import Dqn
from paclab.agents.dqn.rewards import Rewards, rewarded_move
from paclab.agents.dqn.values import DqnBrain, action_values
from paclab.games.board import MEMBER, SIZE
from paclab.games.records import STATE, record
from paclab.games.setup import Setup
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS, NONE

NO_LINE = -1
SLOTS_PER_LINE = 4
STAGES = 16
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

LINE = record(
    earned="f4",  # discounted rewards so far
    promise="f4",  # with the value of what is still to come
    state=STATE,
)

SEARCH = record(
    depth="i4",  # moves in each line of the newest layer
    count="i4",  # lines in it
    loyal="i4",  # the line that still follows the former plan, or NO_LINE
    first_score="i4",
    weight="f4",  # the discount at this depth
    # The best line that has ended, in a win, a death or the end of the game:
    end_depth="i4",  # 0 if none has
    end_link="i4",
    end_value="f4",
    end_tick="i4",
    won="?",
)


class Heuristic(NamedTuple):
    """What a beam prefers, beside the network's values."""

    haste: float
    """Extra weight on points in hand. A network that plays alone sees little use in being early."""
    stage_share: float
    """The most of a layer that may have eaten the same numbers of power pills and ghosts."""
    place_share: float
    """The most of a layer that may, besides, stand on one tile."""


class Beam(NamedTuple):
    guide: DqnBrain
    rewards: Rewards
    heuristic: Heuristic
    searches: np.ndarray
    """One SEARCH."""
    lines: np.ndarray
    """[depth % 2, line]"""
    links: np.ndarray
    """[depth - 1, line]: its parent line times DIRECTIONS, plus its last action."""
    heap: np.ndarray
    seen: np.ndarray
    """By hash: the fingerprints of this layer's extended lines."""
    stages: np.ndarray
    """[power pills, ghosts] eaten, modulo its shape: how many of them are at that stage."""
    places: np.ndarray
    """By hash: how many of them are at one stage and on one tile."""
    values: np.ndarray


def new_beam(guide: Dqn, setup: Setup, moves: int, depth: int, heuristic: Heuristic) -> Beam:
    """Room for `depth` layers of up to `moves` simulated moves each."""
    width = moves + DIRECTIONS
    return Beam(
        guide=guide.brain(setup),
        rewards=guide.rewards(setup),
        heuristic=heuristic,
        searches=np.zeros(1, SEARCH),
        lines=np.zeros((2, width), LINE),
        links=np.zeros((depth, width), np.int32),
        heap=np.zeros(width, np.int32),
        seen=np.zeros(SLOTS_PER_LINE * width, np.uint64),
        stages=np.zeros((STAGES, STAGES), np.int32),
        places=np.zeros(SLOTS_PER_LINE * width, np.int32),
        values=np.zeros(DIRECTIONS, np.float32),
    )


@compiled
def begin(beam: Beam, states: np.ndarray) -> None:
    """Start a search from `states[0]`, dice and all."""
    search, root = beam.searches[0], beam.lines[0, 0]
    search.depth, search.count, search.loyal, search.weight = 0, 1, 0, 1
    search.first_score, search.end_depth, search.won = states[0].score, 0, False
    root.earned, root.promise, root.state = 0, 0, states[0]


@compiled
def deepen(beam: Beam, world: Record, moves: int, former: int) -> bool:
    """Add a layer of about `moves` simulated moves. False if the search has won or died out.

    `former` is the action that an earlier plan takes here, or NONE; that plan is never dropped.
    """
    search = beam.searches[0]
    parents, waiting, loyal = beam.lines[search.depth % 2], search.count, search.loyal
    slots = min(SLOTS_PER_LINE * max(waiting, moves), len(beam.seen))
    for slot in range(slots):
        beam.seen[slot], beam.places[slot] = 0, 0
    for stage in np.ndindex(beam.stages.shape):
        beam.stages[stage] = 0
    for line in range(waiting):
        beam.heap[line] = line
    for position in range(waiting // 2, -1, -1):
        _sift_down(beam.heap, parents, position, waiting)

    search.depth, search.count, search.loyal = search.depth + 1, 0, NO_LINE
    if loyal != NO_LINE and _admits(beam, world, parents[loyal].state, slots, moves):
        _extend(beam, world, loyal, former)
    while waiting and search.count < moves:
        parent, waiting = beam.heap[0], waiting - 1
        beam.heap[0] = beam.heap[waiting]
        _sift_down(beam.heap, parents, 0, waiting)
        if _admits(beam, world, parents[parent].state, slots, moves):
            _extend(beam, world, parent, NONE)
    search.weight *= beam.rewards.discount
    return search.count > 0 and not search.won


@compiled
def best_line(beam: Beam, actions: np.ndarray) -> int:
    """Write the best line's actions. Returns how many there are."""
    search = beam.searches[0]
    depth, link = search.end_depth, search.end_link
    if not search.won:
        best = search.end_value if depth else -np.inf
        for line in range(search.count):
            promise = beam.lines[search.depth % 2, line].promise
            if promise > best or depth == 0:
                best, depth, link = promise, search.depth, beam.links[search.depth - 1, line]
    for move in range(depth - 1, -1, -1):
        parent, actions[move] = divmod(link, DIRECTIONS)
        if move:
            link = beam.links[move - 1, parent]
    return depth


@inlined
def fingerprint(world: Record, state: Record) -> np.uint64:
    """A hash of where everyone is and what they are up to. Ordinary pills play no part."""
    mixed = _place(state)
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        mixed = _mix(mixed, ghost.node << 32 | ghost.target << 16 | ghost.heading)
        mixed = _mix(mixed, ghost.edible << 32 | ghost.away << 16 | int(ghost.step * 16))
    return mixed


@inlined
def _place(state: Record) -> np.uint64:
    eaten = state.ghosts_eaten << 16 | state.power_pills_eaten
    return _mix(_mix(_HASH_MULTIPLIER, state.pacman.node), eaten)


@inlined
def _mix(mixed: np.uint64, number: int) -> np.uint64:
    mixed = (mixed ^ np.uint64(number)) * _HASH_MULTIPLIER
    return mixed ^ (mixed >> np.uint64(32))


@inlined
def _admits(beam: Beam, world: Record, state: Record, slots: int, moves: int) -> bool:
    """Whether a line is neither a twin of one already extended nor one too many of its kind."""
    stage = state.power_pills_eaten % STAGES, state.ghosts_eaten % STAGES
    place = _place(state) % np.uint64(slots)
    if beam.stages[stage] > beam.heuristic.stage_share * moves:
        return False
    if beam.places[place] > beam.heuristic.place_share * moves:
        return False
    mark = fingerprint(world, state)
    if beam.seen[mark % np.uint64(slots)] == mark:
        return False
    beam.seen[mark % np.uint64(slots)] = mark
    branches = SIZE[world.exits[state.pacman.node]]
    beam.stages[stage] += branches
    beam.places[place] += branches
    return True


@compiled
def _extend(beam: Beam, world: Record, parent: int, former: int) -> None:
    search = beam.searches[0]
    origin = beam.lines[(search.depth - 1) % 2, parent]
    options = world.exits[origin.state.pacman.node]
    action_values(beam.guide, world, origin.state, options, beam.values)
    for n in range(SIZE[options]):
        action, line = MEMBER[options, n], beam.lines[search.depth % 2, search.count]
        line.state = origin.state
        reward, discount = rewarded_move(beam.rewards, world, line.state, action)
        line.earned = origin.earned + search.weight * reward
        line.promise = origin.earned + search.weight * beam.values[action]
        line.promise += beam.heuristic.haste * (line.state.score - search.first_score)
        link = parent * DIRECTIONS + action
        if discount == 0:
            _note_end(search, line, link)
            continue
        if action == former:
            search.loyal = search.count
        beam.links[search.depth - 1, search.count] = link
        search.count += 1


@inlined
def _note_end(search: Record, line: Record, link: int) -> None:
    """Any win beats any other end, and a sooner win a later one."""
    if line.state.won:
        is_better = not search.won or line.state.tick < search.end_tick
    else:
        is_better = not search.won and (search.end_depth == 0 or line.earned > search.end_value)
    if is_better:
        search.end_depth, search.end_link, search.end_value = search.depth, link, line.earned
        search.end_tick, search.won = line.state.tick, line.state.won


@inlined
def _sift_down(heap: np.ndarray, lines: np.ndarray, position: int, size: int) -> None:
    while 2 * position + 1 < size:
        child = 2 * position + 1
        if child + 1 < size and lines[heap[child + 1]].promise > lines[heap[child]].promise:
            child += 1
        if lines[heap[child]].promise <= lines[heap[position]].promise:
            return
        heap[position], heap[child] = heap[child], heap[position]
        position = child
