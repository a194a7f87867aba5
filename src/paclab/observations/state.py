"""`state`: the game, the player, each ghost and then each tile's pill, as numbers from 0 to 1."""

import numpy as np

from paclab.games.mspacman.rules import ARCADE
from paclab.games.records import MSPACMAN, record
from paclab.games.setup import Setup
from paclab.games.speedrun.rules import USUAL_GOAL
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS
from paclab.mazes.maze import TILE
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
    **dict.fromkeys(["x", "y", "lives", "level", "maze", "time", "score", "edible", "away"], "f4")
)


class StateObserver(Observer):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        world = self.worlds[0]
        actors = PACMAN_SIZE + int(world["ghost_count"]) * GHOST_SIZE
        self.shape = (GAME_SIZE + actors + int(world["mazes"]["corridor_count"].max()),)
        self._scales = np.zeros(1, SCALES)
        for name, most in _ranges(setup).items():
            self._scales[name] = 1 / max(most, 1)

    def write(self, states: np.ndarray, observations: np.ndarray) -> None:
        _write(self._scales, self.worlds, states, observations)


def _ranges(setup: Setup) -> dict[str, int]:
    world = setup.worlds[0]
    ranges = {
        "x": TILE * max(maze.columns - 1 for maze in setup.mazes),
        "y": TILE * max(maze.rows - 1 for maze in setup.mazes),
        "maze": world["maze_count"] - 1,
    }
    if world["game"] == MSPACMAN:
        rules = world["mspacman"]
        return ranges | {
            "lives": world["lives"] + 1,
            "level": rules["levels"],
            "time": rules["level_limit"],
            "score": rules["extra_life_score"],
            "edible": rules["edible_times"].max(),
            "away": rules["lair_times"][:, : world["ghost_count"]].max(initial=0),
        }
    rules = world["speedrun"]
    return ranges | {
        "lives": world["lives"],
        "level": 1,
        "time": world["tick_limit"],
        "score": rules["goal"] or USUAL_GOAL,
        "edible": rules["power_time"],
        "away": rules["revival_time"],
    }


@compiled
def _write(scales: np.ndarray, worlds: np.ndarray, states: np.ndarray, vectors: np.ndarray) -> None:
    world, scale = worlds[0], scales[0]
    first_pill = GAME_SIZE + PACMAN_SIZE + world.ghost_count * GHOST_SIZE
    is_arcade = world.game == MSPACMAN and world.team == ARCADE
    for game in range(len(states)):
        state, vector = states[game], vectors[game]
        _write_game(vector, scale, world, state)
        _write_actor(vector[GAME_SIZE:], scale, world, state.pacman)
        for number in range(world.ghost_count):
            part = vector[GAME_SIZE + PACMAN_SIZE + number * GHOST_SIZE :]
            ghost = state.ghosts[number]
            _write_actor(part, scale, world, ghost)
            part[EDIBLE] = _share(ghost.edible, scale.edible)
            part[AWAY] = _share(ghost.away, scale.away)
            part[SCATTERING] = ghost.scattering | (is_arcade & state.team.scattering)
        _write_pills(vector[first_pill:], state)


@inlined
def _share(figure: int, scale: np.float32) -> np.float32:
    return min(np.float32(max(figure, 0)) * scale, _ONE)


@inlined
def _write_game(part: np.ndarray, scale: Record, world: Record, state: Record) -> None:
    part[LIVES] = _share(state.lives, scale.lives)
    part[LEVEL] = _share(state.level, scale.level)
    part[MAZE] = _share(state.maze, scale.maze)
    part[TIME] = _share(state.level_tick if world.game == MSPACMAN else state.tick, scale.time)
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
