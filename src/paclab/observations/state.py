"""`state`: the game, the player, each ghost and then each tile's pill, as numbers from 0 to 1."""

import numpy as np

from paclab.games.facts import clock_used
from paclab.games.records import record
from paclab.games.setup import Setup
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS
from paclab.mazes.maze import MAX_GHOSTS, MAX_TILES, TILE
from paclab.observations.observer import Observer

# Places in the game's part of the vector. The exits take four, as does a heading below.
LIVES, LEVEL, MAZE, TIME, SCORE, CHAIN, EXITS = range(7)
GAME_SIZE = EXITS + DIRECTIONS
# Places in an actor's part. The player has only those up to the heading.
X, Y, PROGRESS, HEADING = range(4)
PACMAN_SIZE = HEADING + DIRECTIONS
EDIBLE, AWAY, SCATTERING, GHOST_SIZE = range(PACMAN_SIZE, PACMAN_SIZE + 4)

FULL_CHAIN = 8
BYTE_BITS = 8
_ONE = np.float32(1)
_FLAGS = (np.arange(1 << BYTE_BITS)[:, None] >> np.arange(BYTE_BITS) & 1).astype(np.float32)
"""[byte, bit]: 1 if it is set."""
_OCTET = record(flags=("f4", (BYTE_BITS,)))
_OCTETS = _FLAGS.view(_OCTET).ravel()

SCALES = record(  # what each figure is multiplied by
    **dict.fromkeys(["x", "y", "lives", "level", "maze", "time", "score", "edible", "away"], "f4"),
    shared_modes="?",  # the team scatters and chases as one
)


class StateObserver(Observer):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._ghosts, tiles = self._room()
        self.shape = (GAME_SIZE + PACMAN_SIZE + self._ghosts * GHOST_SIZE + tiles,)
        self._scales = np.zeros(1, SCALES)
        for name, most in _ranges(setup).items():
            self._scales[name] = 1 / max(most, 1)
        self._scales["shared_modes"] = setup.ghosts == "arcade"

    def write(self, states: np.ndarray, observations: np.ndarray) -> None:
        _write(self._scales, self.worlds, states, observations, self._ghosts)

    def _room(self) -> tuple[int, int]:
        """For how many ghosts and tiles."""
        world = self.worlds[0]
        return int(world["ghost_count"]), int(world["mazes"]["corridor_count"].max())


class PaddedStateObserver(StateObserver):
    """With zeros for the ghosts and tiles that another game could have."""

    def _room(self) -> tuple[int, int]:
        return MAX_GHOSTS, MAX_TILES


def _ranges(setup: Setup) -> dict[str, int]:
    world = setup.worlds[0]
    return {
        "x": TILE * max(maze.columns - 1 for maze in setup.mazes),
        "y": TILE * max(maze.rows - 1 for maze in setup.mazes),
        "maze": world["maze_count"] - 1,
        "lives": world["most_lives"],
        "level": world["levels"],
        "time": world["level_limit"] or world["tick_limit"],
        "score": world["score_scale"],
        "edible": world["power_times"].max(),
        "away": world["longest_away"],
    }


@compiled
def _write(
    scales: np.ndarray, worlds: np.ndarray, states: np.ndarray, vectors: np.ndarray, ghosts: int
) -> None:
    world, scale = worlds[0], scales[0]
    first_ghost = GAME_SIZE + PACMAN_SIZE
    first_pill = first_ghost + ghosts * GHOST_SIZE
    for game in range(len(states)):
        state, vector = states[game], vectors[game]
        _write_game(vector, scale, world, state)
        _write_actor(vector[GAME_SIZE:], scale, world, state.pacman)
        for number in range(world.ghost_count):
            part = vector[first_ghost + number * GHOST_SIZE :]
            ghost = state.ghosts[number]
            _write_actor(part, scale, world, ghost)
            part[EDIBLE] = _share(ghost.edible, scale.edible)
            part[AWAY] = _share(ghost.away, scale.away)
            part[SCATTERING] = ghost.scattering | (scale.shared_modes & state.team.scattering)
        for unused in range(first_ghost + world.ghost_count * GHOST_SIZE, first_pill):
            vector[unused] = 0
        _write_pills(vector[first_pill:], state)


@inlined
def _share(figure: int, scale: np.float32) -> np.float32:
    return min(np.float32(max(figure, 0)) * scale, _ONE)


@inlined
def _write_game(part: np.ndarray, scale: Record, world: Record, state: Record) -> None:
    part[LIVES] = _share(state.lives, scale.lives)
    part[LEVEL] = _share(state.level, scale.level)
    part[MAZE] = _share(state.maze, scale.maze)
    part[TIME] = _share(clock_used(world, state), scale.time)
    part[SCORE] = _share(state.score, scale.score)
    part[CHAIN] = _share(state.multiplier, np.float32(1 / FULL_CHAIN))
    for direction in range(DIRECTIONS):
        part[EXITS + direction] = _FLAGS[world.exits[state.pacman.node], direction]


@inlined
def _write_actor(part: np.ndarray, scale: Record, world: Record, actor: Record) -> None:
    part[X] = _share(world.x[actor.node], scale.x)
    part[Y] = _share(world.y[actor.node], scale.y)
    part[PROGRESS] = min(actor.step, _ONE)
    for direction in range(DIRECTIONS):
        part[HEADING + direction] = _FLAGS[1 << actor.heading, direction]


@inlined
def _write_pills(part: np.ndarray, state: Record) -> None:
    # Eight tiles at a time: copying a record is one vector instruction, five times faster in all.
    pill_bytes, whole_bytes = state.pills.view(np.uint8), len(part) // BYTE_BITS
    octets = part[: whole_bytes * BYTE_BITS].view(_OCTET)
    for n in range(whole_bytes):
        octets[n] = _OCTETS[pill_bytes[n]]
    for bit in range(len(part) % BYTE_BITS):
        part[whole_bytes * BYTE_BITS + bit] = _FLAGS[pill_bytes[whole_bytes], bit]
