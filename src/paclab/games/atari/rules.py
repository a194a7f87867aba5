"""The Atari game's rule settings. The defaults are those of ALE/MsPacman-v5."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field

from paclab.errors import PaclabError
from paclab.games.atari import fruit, grid, mazes, memory
from paclab.games.atari.frame import BEST_FRUIT, LIVES
from paclab.games.atari.memory import GHOSTS, RAM
from paclab.games.atari.mirror import LONGEST_AWAY_FRAMES, describe
from paclab.games.atari.player import LATE_POWER, LONGEST_POWER, POSITIONS
from paclab.games.records import ATARI, MAX_LEVELS
from paclab.games.rules import Rules
from paclab.jit import Record, compiled
from paclab.mazes.directions import ACTIONS
from paclab.mazes.graph import Graph, fine_graph
from paclab.mazes.maze import TILE, Maze

FRAMES_PER_SECOND, FRAME_SKIP, FRAME_LIMIT = 60, 4, 108_000
# Quarter tiles a frame, as means over both axes and all four ghosts.
PACE, GHOST_PACE, EDIBLE_PACE = 0.33, 0.285, 0.175
CONTACT_NODES = 2


class AtariRules(Rules):
    module = "paclab.games.atari.tick"
    teams = ("cartridge",)
    default_mazes = mazes.NAMES
    ticks_per_second = FRAMES_PER_SECOND / FRAME_SKIP
    can_be_won = False
    takes_other_teams = False
    takes_other_mazes = False
    has_ram = True
    has_ghost_modes = True
    actions = (
        *map(str, ACTIONS),
        "noop",
        *("-".join(["stick", *(str(ACTIONS[way]) for way in it)]) for it in POSITIONS[1:]),
    )
    action_letters = "URDLNWEASQZCX"

    ghost_count: int | None = Field(None, ge=GHOSTS, le=GHOSTS)
    """The cartridge always has four ghosts."""
    frame_skip: int = Field(FRAME_SKIP, ge=1, le=FRAME_SKIP)
    """Frames in a tick."""
    sticky_chance: float = Field(0.25, ge=0, le=1)
    """Chance that a frame keeps the joystick where it was, whatever is asked for."""
    frame_limit: int = Field(FRAME_LIMIT, ge=1, le=FRAME_LIMIT)
    """Frames after which the game ends, rounded up to whole ticks."""

    def maze(self, name: str) -> Maze:
        return mazes.cartridge_maze(name)

    def graph(self, maze: Maze) -> Graph:
        return fine_graph(maze)

    def write(self, world: Record, graphs: Sequence[Graph]) -> Any:
        tables, frames = mazes.new_tables(world, graphs), self.frame_skip
        tables["frame_skip"], tables["sticky_chance"] = frames, self.sticky_chance
        world["tables"] = tables.ctypes.data
        world["game"], world["node_length"] = ATARI, 1
        world["lives"], world["most_lives"] = LIVES, LIVES + 1
        world["tick_limit"] = -(-self.frame_limit // frames)
        world["pace"], world["ghost_pace"] = PACE * frames, GHOST_PACE * frames
        world["edible_pace"] = EDIBLE_PACE * frames
        world["contact_distance"] = CONTACT_NODES
        world["score_scale"], world["levels"] = memory.EXTRA_LIFE_SCORE, MAX_LEVELS
        world["longest_away"] = LONGEST_AWAY_FRAMES // frames

        statuses = np.arange(BEST_FRUIT + 1) << memory.FRUIT_KIND_SHIFT | LIVES
        powers = np.full(MAX_LEVELS, LATE_POWER)
        powers[: len(statuses)] = (LONGEST_POWER - statuses) >> 1
        world["power_times"][1:] = powers * memory.POWER_FRAMES // frames
        return tables

    def is_possible(self, world: Record, state: Record) -> bool:
        is_held = 0 <= state["joystick"] < len(POSITIONS)
        rams = state["ram"].copy().view(RAM)
        return bool(is_held and is_in_game(rams) and rams["maze"][0] == state["maze"])

    def mirror_ram(self, worlds: np.ndarray, states: np.ndarray) -> None:
        if not is_in_game(states["ram"][0].copy().view(RAM)):
            raise PaclabError("its `ram` is not that of a game in progress")
        _describe(worlds, states)

    def places(self, states: np.ndarray) -> np.ndarray:
        """[state, actor, 2]: exactly where the player, the ghosts and the fruit are, in tiles."""
        rams = np.ascontiguousarray(states["ram"]).view(RAM)[:, 0]
        actors = [memory.PLAYER, *range(GHOSTS), memory.FRUIT]
        x, y = mazes.EXACT_X[rams["x"][:, actors]], mazes.EXACT_Y[rams["y"][:, actors]]
        return np.stack([x, y], axis=-1) / TILE


@compiled
def _describe(worlds: np.ndarray, states: np.ndarray) -> None:
    describe(worlds[0], states[0], memory.ram_of(states[0]), True)


@compiled
def is_in_game(rams: np.ndarray) -> bool:
    """Whether an array of one RAM can be of a game, so that the rules can trust it."""
    ram = rams[0]
    return (
        ram.maze < grid.MAZES
        and ram.eaten <= grid.TO_EAT[ram.maze]
        and grid.exits_at(ram, memory.PLAYER) != 0
        and memory.fruit_kind(ram) <= BEST_FRUIT
        and ram.fruit & memory.LEG < fruit.CIRCLE_LEGS
        and (ram.pause <= memory.DYING_END or ram.pause == memory.NO_PAUSE)
    )
