"""A game's present state as Python values. Nothing here changes it or shows its dice.

`@paclab.fast` compiles these very methods, so they keep to the Python that it takes.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from paclab import hooks
from paclab.games import board, engine
from paclab.games.atlas import DIRECTION_SETS, Tile
from paclab.games.description import ENDINGS, describe
from paclab.games.records import STATE, WALL, WORD_BITS, field_bytes, used_bytes
from paclab.games.setup import Setup, atlas_of
from paclab.games.structures import copied, masked, selected, state_in
from paclab.jit import Record, compiled
from paclab.mazes.directions import ACTIONS, Action, ActionLike, as_direction
from paclab.settings import whole_number

_HEADINGS = (*ACTIONS, None)
_named = tuple.__new__
"""Makes a named tuple in a third of the time that its class takes."""


def _without(*fields: str) -> np.ndarray:
    """A mask for a state's words."""
    kept = used_bytes()
    for span in map(field_bytes, fields):
        kept[span] = 0
    return kept.view(np.uint64)


# What tells positions apart: not chance, nor a team's working notes, though `arcade`'s clock does.
_IS_POSITION = _without("dice", "team", "calm", "setup")
_CLOCK = _without() & ~_without("team.timer", "team.scatters", "team.chases", "team.scattering")
_WITH_CLOCK = _IS_POSITION | _CLOCK


class Fruit(NamedTuple):
    position: Tile
    points: int


class Pacman(NamedTuple):
    position: Tile
    heading: Action | None
    """None while a wall stops Ms. Pac-Man."""


class Ghost(NamedTuple):
    position: Tile | None
    """None while it is in the lair or dead."""
    heading: Action | None
    """None in the 2012 edition, from when it is sent to the lair until its first step."""
    edible: int
    """Ticks for which it can still be eaten."""
    away: int
    """Ticks until it leaves the lair or revives."""
    scattering: bool
    """Whether it is in scatter mode. Only the speedrun's ghosts and `arcade` have modes."""
    mode_timer: int | None
    """In the speedrun: rounds until it changes between scatter and chase."""
    target: Tile | None
    """In the speedrun: where it heads while it scatters."""


class Position:
    """Read-only access to a state."""

    __slots__ = ("_atlas", "_setup", "_state", "_states", "_worlds")

    def __init__(self, setup: Setup, states: np.ndarray) -> None:
        self._setup = setup
        self._atlas = atlas_of(setup)
        self._worlds = self._atlas.worlds
        self._state: Record = state_in(states)
        self._states = states

    @property
    def setup(self) -> Setup:
        """The game's name, ghost team, mazes and rules."""
        return self._setup

    @property
    def tick(self) -> int:
        """Ticks played so far; the speedrun calls them rounds."""
        return self._state.tick

    @property
    def score(self) -> int:
        return self._state.score

    @property
    def lives(self) -> int:
        return self._state.lives

    @property
    def level(self) -> int:
        return self._state.level

    @property
    def deaths(self) -> int:
        return self._state.deaths

    @property
    def ghosts_eaten(self) -> int:
        return self._state.ghosts_eaten

    @property
    def over(self) -> bool:
        return self._state.over

    @property
    def won(self) -> bool:
        """Whether the speedrun's goal is reached. Ms. Pac-Man has no goal but the score."""
        return self._state.won

    @property
    def ending(self) -> str | None:
        """How the game ended: "won", "died", "out of time" or "finished". None until then."""
        return ENDINGS[self._state.ending]

    @property
    def at_decision(self) -> bool:
        """Whether the last move has ended: on a tile, at a fresh start, or against a wall."""
        return self._state.arrived

    @property
    def pills_left(self) -> int:
        """Without the power pills."""
        return self._state.pills_left

    @property
    def power_pills_left(self) -> int:
        return self._state.power_pills_left

    @property
    def legal_actions(self) -> tuple[Action, ...]:
        """The open directions. One into a wall is allowed too: that is how a player waits."""
        return self._atlas.exits[self._state.pacman.node]

    @property
    def pacman(self) -> Pacman:
        pacman = self._state.pacman
        return _named(Pacman, (self._atlas.positions[pacman.node], _HEADINGS[pacman.heading]))

    @property
    def ghosts(self) -> tuple[Ghost, ...]:
        atlas, records, ghosts = self._atlas, self._state.ghosts, []
        positions, has_modes = atlas.positions, self._setup.rules.has_ghost_modes
        team_scatters = self._state.team.scattering and self._setup.ghosts == "arcade"
        for number in range(atlas.ghost_count):
            ghost = records[number]
            away, scatters = ghost.away, ghost.scattering
            seen = (
                None if away else positions[ghost.node],
                None if ghost.must_choose and not has_modes else ACTIONS[ghost.heading],
                ghost.edible,
                away,
                scatters or team_scatters,
                ghost.mode_timer if has_modes else None,
                positions[ghost.target] if scatters else None,
            )
            ghosts.append(_named(Ghost, seen))
        return tuple(ghosts)

    def ghost_options(self, number: int) -> tuple[Action, ...]:
        """What a ghost can choose from on the coming tick; () if it has no choice."""
        if not (type(number) is int and 0 <= number < self._atlas.ghost_count):
            number = whole_number("a ghost's number", number, 0, self._atlas.ghost_count - 1)
        return DIRECTION_SETS[_ghost_options(self._worlds, self._states, number)]

    @property
    def fruit(self) -> Fruit | None:
        """Only the Atari game has any."""
        fruit = self._state.fruit
        return Fruit(self._atlas.positions[fruit.node], fruit.points) if fruit.points else None

    @property
    def pills(self) -> tuple[Tile, ...]:
        """Where pills remain, in reading order."""
        atlas, state = self._atlas, self._state
        return selected(atlas.tiles[state.maze], state.pills, atlas.pill_masks[state.maze])

    @property
    def power_pills(self) -> tuple[Tile, ...]:
        sites, words = self._atlas.power_pills[self._state.maze], self._state.pills
        return tuple(at for bit, at in sites if words[bit // WORD_BITS] >> bit % WORD_BITS & 1)

    @property
    def nearest_pill(self) -> Tile | None:
        """The pill or power pill with the shortest path from the player; None if none is left."""
        node = _nearest_pill(self._worlds, self._states)
        return None if node < 0 else self._atlas.positions[node]

    @property
    def tiles(self) -> tuple[Tile, ...]:
        """Every decision point of this level's maze, in reading order."""
        return self._atlas.tiles[self._state.maze]

    def neighbours(self, position: Tile | None = None) -> dict[Action, Tile]:
        """The tile that each open direction leads to, from a position or from the player."""
        atlas, node = self._atlas, self._node(position)
        ends = atlas.next_tiles[node]
        return {way: atlas.positions[ends[way]] for way in atlas.exits[node]}

    def neighbour(self, action: ActionLike, position: Tile | None = None) -> Tile | None:
        """The next tile that way, from a position or from the player; None if there is a wall."""
        end = self._atlas.next_tiles[self._node(position)][as_direction(action)]
        return None if end == WALL else self._atlas.positions[end]

    def distance(self, origin: Tile | None, target: Tile | None) -> float:
        """Tiles on a shortest path. Infinite if there is none, or for a ghost that is away."""
        if origin is None or target is None:
            return math.inf
        atlas, maze = self._atlas, self._state.maze
        return atlas.distance(atlas.node(maze, origin), atlas.node(maze, target))

    def towards(self, target: Tile | None) -> Action:
        """The player's first step on a shortest path to a position."""
        atlas, node, goal = self._atlas, self._node(None), self._node(target)
        ways, ends = atlas.exits[node], atlas.links[node]
        best, least = ways[0], math.inf
        for way in ways:
            if (tiles := atlas.distance(ends[way], goal)) < least:
                best, least = way, tiles
        return best

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values, from which `Game.from_dict` sets this position up again."""
        return describe(self._setup, self._states, chance=False)

    def __eq__(self, other: object) -> bool:
        """Whether all that can be seen is the same. The dice may differ."""
        if not isinstance(other, Position):
            return NotImplemented
        one, two = self._setup, other._setup
        return self._key() == other._key() and (one is two or one.as_dict() == two.as_dict())

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> bytes:
        return masked(self._state, _WITH_CLOCK if self._setup.ghosts == "arcade" else _IS_POSITION)

    def _repr_png_(self) -> bytes:
        """How a notebook shows it."""
        return hooks.game_png(self)

    def _take_from(self, other: "Position") -> None:
        self._setup, self._atlas, self._worlds = other._setup, other._atlas, other._worlds
        self._state, self._states = copied(other._state)

    def _node(self, position: Tile | None) -> int:
        if position is None:
            return self._state.pacman.node
        return self._atlas.node(self._state.maze, position)

    def __getstate__(self) -> tuple[Setup, bytes]:
        return self._setup, self._states.tobytes()

    def __setstate__(self, stored: tuple[Setup, bytes]) -> None:
        setup, state = stored
        Position.__init__(self, setup, np.frombuffer(bytearray(state), STATE))


@compiled
def _ghost_options(worlds: np.ndarray, states: np.ndarray, number: int) -> int:
    return 0 if states[0].over else engine.ghost_options(worlds[0], states[0], number)


@compiled
def _nearest_pill(worlds: np.ndarray, states: np.ndarray) -> int:
    state = states[0]
    return (
        -1 if board.is_cleared(state) else board.nearest_pill(worlds[0], state, state.pacman.node)
    )
