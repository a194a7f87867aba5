"""Where each life was lost, and the last decision at which it could have been saved."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from paclab.games import engine
from paclab.games.atlas import Tile
from paclab.games.board import REVERSE, away_from, distance, holds, towards
from paclab.games.records import STATE, UNREACHABLE, record
from paclab.games.setup import Setup, atlas_of
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import ACTIONS, DIRECTIONS, NONE, Action
from paclab.mazes.maze import TILE

LOOK_BACK_TILES = 60
SAFE_TILES = 16
"""An escape outlives the death by the time that so many tiles take, or ends the level."""
MOVES_A_DECISION = 20_000
"""The search from one decision gives up after so many."""
SEEN_BITS = 18

BRANCH = record(tried="i1", action="i1")
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Death:
    tick: int
    """The first tick whose state counts it."""
    level: int
    maze: int
    """Its place in `setup.mazes`."""
    position: Tile
    ghost: int
    escape_tick: int | None
    """The last decision from which she could have escaped; None if none was found."""
    escape_position: Tile | None
    escape_actions: tuple[Action, ...]
    """The way out: one action for each tick from `escape_tick` on."""

    def __repr__(self) -> str:
        caught = (
            f"Caught by ghost {self.ghost} at {_place(self.position)} on tick {self.tick:,}, "
            f"level {self.level}."
        )
        if self.escape_position is None:
            return f"{caught} No way out was found."
        return (
            f"{caught} The last way out was {self.escape_actions[0]} from "
            f"{_place(self.escape_position)}, on tick {self.escape_tick:,}."
        )


class Search(NamedTuple):
    history: np.ndarray
    line: np.ndarray
    """The states along the line that is being tried."""
    words: np.ndarray
    """`line` as rows of numbers."""
    branches: np.ndarray
    seen: np.ndarray
    """Hashes of states from which no way out was found."""


def find_deaths(setup: Setup, states: np.ndarray, actions: bytes) -> tuple[Death, ...]:
    """From a game's state after each tick. The search knows the game's dice."""
    worlds, positions = setup.worlds, atlas_of(setup).positions
    ticks_a_tile = TILE / worlds["pace"].item()
    look_back, margin = (math.ceil(ticks_a_tile * n) for n in (LOOK_BACK_TILES, SAFE_TILES))
    line = np.zeros(look_back + margin + 2, STATE)
    words, seen = line.view(np.uint64).reshape(len(line), -1), np.zeros(1 << SEEN_BITS, np.uint64)
    search = Search(states, line, words, np.zeros(len(line), BRANCH), seen)
    deaths = []
    for tick in (np.flatnonzero(np.diff(states["deaths"]) > 0) + 1).tolist():
        before = states[tick - 1]
        node, ghost = _catch(worlds, search, tick, actions[tick - 1])
        seen[:] = 0
        start, moves = _last_escape(worlds, search, tick, max(tick - look_back, 0), tick + margin)
        way = np.repeat(search.branches["action"][:moves], np.diff(line["tick"][: moves + 1]))
        deaths.append(
            Death(
                tick=tick,
                level=int(before["level"]),
                maze=int(before["maze"]),
                position=positions[node],
                ghost=ghost,
                escape_tick=start if moves else None,
                escape_position=positions[states[start]["pacman"]["node"]] if moves else None,
                escape_actions=tuple(ACTIONS[action] for action in way),
            )
        )
    return tuple(deaths)


def _place(position: Tile) -> str:
    return "({:g}, {:g})".format(*position)


@compiled
def _catch(worlds: np.ndarray, search: Search, tick: int, action: int) -> tuple[int, int]:
    """Her node and the ghost. The tick is played again as the last life, so nobody is put back."""
    world, before = worlds[0], search.history[tick - 1]
    search.line[0] = before
    state = search.line[0]
    state.lives = 1
    _tick(world, search, state, action, tick)
    if state.level != before.level:
        search.line[0] = before
    killer, least = 0, 2 * UNREACHABLE
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        if not (ghost.away or ghost.edible):
            gap = max(distance(world, ghost.node, state.pacman.node), world.contact_distance)
            if gap < least:
                killer, least = number, gap
    return state.pacman.node, killer


@compiled
def _last_escape(
    worlds: np.ndarray, search: Search, death: int, earliest: int, safe: int
) -> tuple[int, int]:
    """The tick of that decision, and the number of moves, now in `search`; 0 if there is none."""
    last = search.history[death - 1]
    for tick in range(death - 1, earliest - 1, -1):
        state = search.history[tick]
        if state.deaths != last.deaths or state.level != last.level:
            break
        if state.arrived:
            search.line[0] = state
            moves = _escape(worlds[0], search, death, safe)
            if moves:
                return tick, moves
    return 0, 0


@inlined
def _escape(world: Record, search: Search, death: int, safe: int) -> int:
    """Search depth first from `line[0]` for moves that last until tick `safe`."""
    line, branches, start = search.line, search.branches, search.line[0]
    depth, moves = 0, 0
    branches[0].tried = 0
    while depth >= 0 and moves < MOVES_A_DECISION:
        branch = branches[depth]
        branch.action = _next_action(world, line[depth], branch)
        if branch.action == NONE:
            depth -= 1
            continue
        moves += 1
        line[depth + 1] = line[depth]
        state = line[depth + 1]
        while True:
            _tick(world, search, state, branch.action, death)
            if state.arrived or state.over or state.tick >= safe or state.deaths > start.deaths:
                break
        if state.deaths > start.deaths:
            continue
        if state.over or state.tick >= safe or state.level != start.level:
            return depth + 1
        if _is_new(search, depth + 1):
            depth += 1
            branches[depth].tried = 0
    return 0


@inlined
def _next_action(world: Record, state: Record, branch: Record) -> int:
    """Onward exits first, so that the way out does not dither; then back; then into a wall."""
    exits, back = world.exits[state.pacman.node], REVERSE[state.pacman.heading]
    while branch.tried < 3 * DIRECTIONS:
        preference, direction = divmod(branch.tried, DIRECTIONS)
        branch.tried += 1
        if preference == (int(direction == back) if holds(exits, direction) else 2):
            return direction
    return NONE


@inlined
def _is_new(search: Search, depth: int) -> bool:
    key = np.uint64(0)
    for word in search.words[depth]:
        key = (key ^ word ^ (key >> np.uint64(29))) * _MIXER
    slot = key >> np.uint64(64 - SEEN_BITS)
    is_new = search.seen[slot] != key
    search.seen[slot] = key
    return is_new


@compiled
def _tick(world: Record, search: Search, state: Record, action: int, death: int) -> None:
    """An outside team cannot be asked. Its ghosts choose as they did while they are on their
    recorded way, and elsewhere go straight for her, or away if they are edible."""
    if world.stand_in != world.team:
        engine.steer(state)
        engine.list_options(world, state)
        then, after = (
            search.history[min(state.tick, death - 1)],
            search.history[min(state.tick + 1, death)],
        )
        for number in range(world.ghost_count):
            ghost, options = state.ghosts[number], state.team.options[number]
            if not options:
                continue
            on_its_way = state.tick < death and then.ghosts[number].node == ghost.node
            if on_its_way and after.team.options[number] == options:
                request = after.team.requests[number]
            elif ghost.edible:
                request = away_from(world, ghost.node, options, state.pacman.node)
            else:
                request = towards(world, ghost.node, options, state.pacman.node)
            state.team.requests[number] = request
    engine.tick(world, state, action)
