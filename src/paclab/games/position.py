"""A game's present state as Python values. Nothing here changes it or shows its dice."""

from typing import NamedTuple

import numpy as np

from paclab.games.board import MEMBER, SIZE
from paclab.games.records import MSPACMAN
from paclab.games.setup import Setup
from paclab.jit import Record
from paclab.mazes.directions import ACTIONS, NONE, Action
from paclab.mazes.maze import TILE

Tile = tuple[float, float]
"""(x, y) in tiles from the top left. Ms. Pac-Man also stands between whole tiles."""

_DIRECTION_SETS = tuple(
    tuple(ACTIONS[direction] for direction in members[:size])
    for members, size in zip(MEMBER, SIZE, strict=True)
)


class Pacman(NamedTuple):
    position: Tile
    heading: Action | None
    """None while a wall stops Ms. Pac-Man."""


class Ghost(NamedTuple):
    position: Tile | None
    """None while it is in the lair or dead."""
    heading: Action
    edible: int
    """Ticks for which it can still be eaten."""
    away: int
    """Ticks until it leaves the lair or revives."""
    scattering: bool
    """Whether it is in scatter mode. Only the speedrun's ghosts and `arcade` have modes."""


class Position:
    """Read-only access to a state."""

    __slots__ = ("_setup", "_states", "_worlds")

    def __init__(self, setup: Setup, states: np.ndarray) -> None:
        self._setup = setup
        self._worlds = setup.worlds
        self._states = states

    @property
    def setup(self) -> Setup:
        """The game's name, ghost team, mazes and rules."""
        return self._setup

    @property
    def tick(self) -> int:
        """Ticks played so far; the speedrun calls them rounds."""
        return self._states["tick"].item()

    @property
    def score(self) -> int:
        return self._states["score"].item()

    @property
    def lives(self) -> int:
        return self._states["lives"].item()

    @property
    def level(self) -> int:
        return self._states["level"].item()

    @property
    def over(self) -> bool:
        return self._states["over"].item()

    @property
    def won(self) -> bool:
        """Whether the speedrun's goal is reached. Ms. Pac-Man has no goal but the score."""
        return self._states["won"].item()

    @property
    def at_decision(self) -> bool:
        """Whether the last move has ended: on a tile, at a fresh start, or against a wall."""
        return self._states["arrived"].item()

    @property
    def pills_left(self) -> int:
        """Without the power pills."""
        return self._states["pills_left"].item()

    @property
    def power_pills_left(self) -> int:
        return self._states["power_pills_left"].item()

    @property
    def legal_actions(self) -> tuple[Action, ...]:
        """The open directions. One into a wall is allowed too: that is how a player waits."""
        return _DIRECTION_SETS[self._worlds["exits"][0, self._states["pacman"]["node"].item()]]

    @property
    def pacman(self) -> Pacman:
        pacman = self._states["pacman"][0]
        heading = None if pacman["heading"] == NONE else ACTIONS[pacman["heading"]]
        return Pacman(self._tile(pacman["node"]), heading)

    @property
    def ghosts(self) -> tuple[Ghost, ...]:
        count = self._worlds["ghost_count"].item()
        return tuple(map(self._ghost, self._states["ghosts"][0, :count]))

    @property
    def pills(self) -> tuple[Tile, ...]:
        """Where pills remain, in reading order."""
        return self._remaining(power=False)

    @property
    def power_pills(self) -> tuple[Tile, ...]:
        return self._remaining(power=True)

    def _tile(self, node: int) -> Tile:
        return self._worlds["x"].item(node) / TILE, self._worlds["y"].item(node) / TILE

    def _ghost(self, ghost: Record) -> Ghost:
        scattering = ghost["scattering"]
        if self._worlds["game"].item() == MSPACMAN:
            scattering = self._setup.ghosts == "arcade" and self._states["team"]["scattering"][0]
        return Ghost(
            position=None if ghost["away"] else self._tile(ghost["node"]),
            heading=ACTIONS[ghost["heading"]],
            edible=int(ghost["edible"]),
            away=int(ghost["away"]),
            scattering=bool(scattering),
        )

    def _remaining(self, power: bool) -> tuple[Tile, ...]:
        world = self._worlds[0]
        nodes = pill_nodes(world, self._states[0])
        nodes = nodes[world["power_site"][nodes] == power]
        columns, rows = (world["x"][nodes] / TILE).tolist(), (world["y"][nodes] / TILE).tolist()
        return tuple(zip(columns, rows, strict=True))


def pill_nodes(world: Record, state: Record) -> np.ndarray:
    """The nodes on which a pill or a power pill remains."""
    bits = np.unpackbits(state["pills"].astype("<u8").view(np.uint8), bitorder="little")
    return world["mazes"]["first_node"][state["maze"]] + np.flatnonzero(bits)
