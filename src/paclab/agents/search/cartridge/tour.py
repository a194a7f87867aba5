"""How many frames it will take to eat the remaining pellets, if no ghost is in the way.

A tour that wastes nothing passes each pellet once. That fails at *odd* cells, those with an odd
number of neighbours left, and where the pellets fall into separate groups. As in the rural postman
problem, the waste is about a matching of the odd cells plus a tree that joins the groups.
"""

from typing import Any

import numpy as np

from paclab.games.atari import grid
from paclab.games.atari.mazes import tables_at
from paclab.games.atari.memory import BYTES_A_ROW, ROWS
from paclab.games.board import distance, lowest_bit
from paclab.games.records import UNREACHABLE, record
from paclab.jit import Record, compiled, inlined
from paclab.jit.pointers import stack_record
from paclab.mazes.maze import TILE

NODE_FRAMES = 2.83
"""To go a quarter tile, as a mean of across and down."""
PELLET_FRAMES = 13.6
"""To go a tile and eat its pellet."""

MEMO = record(key="u8", matching="f4", tree="f4")
MEMO_SIZE = 1 << 17

_COLUMN_BITS = 1 << np.arange(grid.COLUMNS)
_IS_SET = np.arange(256)[:, None] & grid.PELLET_BIT != 0
_COLUMNS_OF_BYTE = np.array(
    [(_IS_SET & (part == grid.PELLET_BYTE)) @ _COLUMN_BITS for part in range(BYTES_A_ROW)], np.int32
)
_PELLET_COLUMNS = ((grid.CELLS == grid.PELLET) @ _COLUMN_BITS).astype(np.int32)
_MIDDLE = 1 << grid.MIDDLE_COLUMN
_MOST_ENDS = 2 * int(grid.TO_EAT.max())

_ROW_SET = ("i4", (ROWS + 2,))  # a bit for each column, and an empty row above and below
_new_scratch = stack_record(
    record(
        left=_ROW_SET,
        odd=_ROW_SET,
        lone=_ROW_SET,
        group=_ROW_SET,
        nodes=("i2", (_MOST_ENDS,)),
        groups=("i2", (_MOST_ENDS,)),
        partners=("i2", (_MOST_ENDS,)),
        to_tree=("i2", (_MOST_ENDS,)),
        count="i8",
    )
)
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_NO_PARTNER, _IN_TREE = -1, -1


@inlined
def hashed(key: Any, number: int) -> np.uint64:
    """A multiplicative hash of one more number."""
    product = (np.uint64(key) ^ np.uint64(number)) * _ODD_MULTIPLIER
    return product ^ product >> np.uint64(32)


@inlined
def tour_key(ram: Record, row: int, column: int) -> np.uint64:
    """A hash of what is left to eat, and of the cell that she starts from."""
    key = hashed(
        hashed(hashed(ram.maze, 0), ram.power_pills), np.int64(row) * grid.COLUMNS + column
    )
    for upper in range(0, ROWS, 2):
        bits = 0
        for part in range(BYTES_A_ROW):
            bits = bits << 8 | ram.pellets[upper, part]
            bits = bits << 8 | ram.pellets[upper + 1, part]
        key = hashed(key, bits)
    return key


@inlined
def wasted_frames(
    memos: np.ndarray, weights: Record, world: Record, ram: Record, row: int, column: int, key: int
) -> float:
    """Beyond PELLET_FRAMES for each, from a cell. `key` is its `tour_key`."""
    memo = memos[key % np.uint64(MEMO_SIZE)]
    if memo.key != key:
        memo.key = key
        memo.matching, memo.tree = _waste(world, ram, row, column)
    return NODE_FRAMES * (weights.matching * memo.matching + weights.tree * memo.tree)


@compiled
def _waste(world: Record, ram: Record, row: int, column: int) -> tuple[float, float]:
    scratch = _new_scratch()
    _mark_cells(scratch, ram, row, column)
    scratch.count = 0
    _add_end(scratch, world, ram, row + 1, column, 0)
    group = 0
    for first_row in range(1, ROWS + 1):
        while scratch.left[first_row]:
            group += 1
            _take_group(scratch, world, ram, first_row, group)
    return _matching_and_tree(scratch, world)


@inlined
def _mark_cells(scratch: Record, ram: Record, her_row: int, her_column: int) -> None:
    left = scratch.left
    left[0] = left[ROWS + 1] = 0
    for row in range(ROWS):
        cells = 0
        for part in range(BYTES_A_ROW):
            cells |= _COLUMNS_OF_BYTE[part, ram.pellets[row, part]]
        cells &= _PELLET_COLUMNS[ram.maze, row]
        # The middle column is bare, but no gap to the pellets on both sides of it.
        left[row + 1] = cells | cells << 1 & cells >> 1 & _MIDDLE
    for bottom in range(2):
        for right in range(2):
            is_there = ram.power_pills & grid.PILL_BITS[bottom, right] != 0
            left[grid.PILL_ROWS[bottom] + 1] |= is_there << grid.PILL_COLUMNS[right]
    left[her_row + 1] &= ~(1 << her_column)
    for row in range(1, ROWS + 1):
        cells, above, below = left[row], left[row - 1], left[row + 1]
        scratch.odd[row] = cells & (cells << 1 ^ cells >> 1 ^ above ^ below)
        scratch.lone[row] = cells & ~(cells << 1 | cells >> 1 | above | below)


@inlined
def _take_group(scratch: Record, world: Record, ram: Record, top: int, number: int) -> None:
    """Remove the first group of joined cells from those left, and list its ends."""
    left, group = scratch.left, scratch.group
    for row in range(ROWS + 2):
        group[row] = 0
    seed = left[top] & -left[top]
    group[top - 1] = seed  # to grow from; nothing is left in that row
    row, bottom = top, top
    while row <= bottom:
        reached = (group[row - 1] | group[row + 1]) & left[row]
        if reached:
            reached = _widened(reached, left[row])
            group[row] |= reached
            left[row] ^= reached
            bottom = max(bottom, min(row + 1, ROWS))
        row += -1 if reached & left[row - 1] else 1

    first = scratch.count
    for row in range(top, bottom + 1):
        ends = group[row] & (scratch.odd[row] | scratch.lone[row])
        while ends:
            _add_end(scratch, world, ram, row, lowest_bit(ends), number)
            ends &= ends - 1
    # A lone pellet or a ring is entered and left at one place.
    while scratch.count < first + 2:
        _add_end(scratch, world, ram, top, lowest_bit(seed), number)
    if scratch.count == first + 2:  # matching these with each other would close a ring
        scratch.partners[first], scratch.partners[first + 1] = first + 1, first


@inlined
def _widened(some: int, cells: int) -> int:
    """The runs of `cells` that hold any of `some`."""
    while True:
        wider = (some | some << 1 | some >> 1) & cells
        if wider == some:
            return some
        some = wider


@inlined
def _add_end(
    scratch: Record, world: Record, ram: Record, row: int, column: int, group: int
) -> None:
    end = scratch.count
    scratch.nodes[end] = tables_at(world.tables).nodes[ram.maze, row * TILE, column * TILE]
    scratch.groups[end], scratch.partners[end] = group, _NO_PARTNER
    scratch.to_tree[end] = UNREACHABLE
    scratch.count += 1


@inlined
def _matching_and_tree(scratch: Record, world: Record) -> tuple[float, float]:
    """In quarter tiles, less a tile for each jump. It visits the ends in the order of Prim's
    algorithm, and gives each half the way to its nearest."""
    matching = longest = tree = end = 0
    for _ in range(scratch.count):
        nearest, following, least = UNREACHABLE, 0, UNREACHABLE
        scratch.to_tree[end] = _IN_TREE
        node, group, partner = scratch.nodes[end], scratch.groups[end], scratch.partners[end]
        for other in range(scratch.count):
            jump = max(distance(world, scratch.nodes[other], node) - TILE, 0)
            nearest = min(nearest, UNREACHABLE if (other == end) | (other == partner) else jump)
            to_tree = min(scratch.to_tree[other], 0 if scratch.groups[other] == group else jump)
            scratch.to_tree[other] = to_tree
            if _IN_TREE < to_tree < least:
                following, least = other, to_tree
        if nearest < UNREACHABLE:
            matching += nearest
            longest = max(longest, nearest) if end else longest
        tree += least if least < UNREACHABLE else 0
        end = following
    return (matching - longest) / 2, tree  # the tour may stop anywhere, so one end is free
