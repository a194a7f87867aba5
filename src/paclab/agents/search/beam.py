"""Beam search through one future, with lines ranked by their rewards plus a network's values.

A *line* is a sequence of moves from the root. Each layer extends the most promising lines by every
open direction. `champion` searches a sampled future, `tas` the real one.
"""

from typing import NamedTuple

import numpy as np

from paclab.agents.dqn.rewards import rewarded_move
from paclab.agents.dqn.values import action_values
from paclab.agents.search.guide import Guide
from paclab.agents.search.heuristic import HEURISTIC, bonus, only_pills_pay, outlook
from paclab.games.board import MEMBER, SIZE
from paclab.games.records import STATE, record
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

NO_END, LOSS, LEVEL_END, WIN = range(4)
"""How a line has ended, from worst to best."""

SEARCH = record(
    heuristic=HEURISTIC,
    root=STATE,
    first_moves="i4",  # the set of directions in which a line may start
    depth="i4",  # moves in each line of the newest layer
    count="i4",  # lines in it
    loyal="i4",  # the line that still follows the former plan, or NO_LINE
    weight="f4",  # the discount at this depth
    # The best line that has ended:
    end="i4",
    end_depth="i4",
    end_link="i4",
    end_value="f4",
)


class Beam(NamedTuple):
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


def new_beam(moves: int, depth: int) -> Beam:
    """Room for `depth` layers of up to `moves` simulated moves each."""
    width = moves + DIRECTIONS
    return Beam(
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
def begin(beam: Beam, heuristic: Record, state: Record, first_moves: int) -> None:
    """Start a search from this very state, dice and all."""
    search, root = beam.searches[0], beam.lines[0, 0]
    search.heuristic, search.root, search.first_moves = heuristic, state, first_moves
    search.depth, search.count, search.loyal, search.weight, search.end = 0, 1, 0, 1, NO_END
    root.earned, root.promise, root.state = 0, 0, state


@compiled
def deepen(beam: Beam, guide: Guide, world: Record, moves: int, former: int) -> bool:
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
        _extend(beam, guide, world, loyal, former)
    while waiting and search.count < moves:
        parent, waiting = beam.heap[0], waiting - 1
        beam.heap[0] = beam.heap[waiting]
        _sift_down(beam.heap, parents, 0, waiting)
        if _admits(beam, world, parents[parent].state, slots, moves):
            _extend(beam, guide, world, parent, NONE)
    search.weight *= search.heuristic.discount
    if search.heuristic.guide:
        search.weight *= guide.rewards.discount
    return search.count > 0 and search.end != WIN


@compiled
def best_value(beam: Beam) -> tuple[float, int, int]:
    """The best line's promise (if it is no win or loss), its depth and its last link."""
    search = beam.searches[0]
    best, depth, link = search.end_value, search.end_depth, search.end_link
    if search.end != WIN:
        has_value = search.end == LEVEL_END
        for line in range(search.count):
            promise = beam.lines[search.depth % 2, line].promise
            if promise > best or not has_value:
                has_value, best = True, promise
                depth, link = search.depth, beam.links[search.depth - 1, line]
    return best, depth, link


@compiled
def best_line(beam: Beam, actions: np.ndarray) -> int:
    """Write the best line's actions. Returns how many there are."""
    _, depth, link = best_value(beam)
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
    heuristic = beam.searches[0].heuristic
    stage = state.power_pills_eaten % STAGES, state.ghosts_eaten % STAGES
    place = _place(state) % np.uint64(slots)
    if beam.stages[stage] > heuristic.stage_share * moves:
        return False
    if beam.places[place] > heuristic.place_share * moves:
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
def _extend(beam: Beam, guide: Guide, world: Record, parent: int, former: int) -> None:
    search = beam.searches[0]
    heuristic, origin = search.heuristic, beam.lines[(search.depth - 1) % 2, parent]
    options = world.exits[origin.state.pacman.node] if search.depth > 1 else search.first_moves
    if heuristic.guide:
        action_values(guide.brain, world, origin.state, options, beam.values)
    for n in range(SIZE[options]):
        action, line = MEMBER[options, n], beam.lines[search.depth % 2, search.count]
        line.state = origin.state
        state, link = line.state, parent * DIRECTIONS + action
        reward, discount = rewarded_move(guide.rewards, world, state, action)
        end = _end_of(world, search.root, state)
        line.earned = origin.earned + search.weight * heuristic.guide * reward
        if end != LOSS:
            line.earned += search.weight * bonus(heuristic, world, origin.state, state)
        line.promise = line.earned + heuristic.haste * (state.score - search.root.score)
        if heuristic.guide and discount:
            line.promise += search.weight * heuristic.guide * (beam.values[action] - reward)
        if end != NO_END:
            _note_end(search, end, line, link)
            continue
        line.promise += search.weight * outlook(heuristic, world, state)
        if action == former:
            search.loyal = search.count
        beam.links[search.depth - 1, search.count] = link
        search.count += 1


@inlined
def _end_of(world: Record, root: Record, state: Record) -> int:
    if state.won:
        return WIN
    if state.deaths > root.deaths or (state.over and world.can_be_won):
        return LOSS
    if state.level == root.level and not state.over:
        return NO_END
    # With only pills left to gain, values that are a little too high must not put off the end.
    is_cleared = state.pills_eaten - root.pills_eaten == root.pills_left
    return WIN if is_cleared and only_pills_pay(world, root) else LEVEL_END


@inlined
def _note_end(search: Record, end: int, line: Record, link: int) -> None:
    """A sooner win is better, and a later loss."""
    value = line.promise + search.heuristic.level
    if end != LEVEL_END:
        value = line.state.tick if end == LOSS else -line.state.tick
    if end > search.end or (end == search.end and value > search.end_value):
        search.end, search.end_value = end, value
        search.end_depth, search.end_link = search.depth, link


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
