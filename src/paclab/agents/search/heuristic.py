"""What a beam prefers, beside its guide's values: terms that hold on any maze."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields

import numpy as np

from paclab.games.board import distance, has_pill, nearest_pill
from paclab.games.facts import ticks_left
from paclab.games.records import NO_TILE, STATE, WALL, WORLD, record
from paclab.games.teams.corridors import (
    corridor_maps_at,
    find_ways,
    map_corridors,
    new_ways,
    territory,
)
from paclab.jit import Record, compiled, inlined
from paclab.jit.pointers import Signature
from paclab.mazes.directions import DIRECTIONS
from paclab.mazes.maze import TILE


@dataclass(frozen=True)
class Heuristic:
    """Weights, in the units of the guide's rewards."""

    guide: float = 1.0
    """Of the guide's rewards and values. At 0 its network is not run."""
    haste: float = 0.0
    """Further weight on points in hand, as a guide sees little use in being early."""
    discount: float = 1.0
    """For each move, beside the guide's own. Without one, a plan may put off its work for ever."""
    pill: float = 0.0
    power_pill: float = 0.0
    pill_group: float = 0.0
    """For each separate group of pills fewer."""
    pill_distance: float = 0.0
    """Against each tile to the nearest pill."""
    cramped: float = 0.0
    """Against each move after which she has no room, and no power pill within it."""
    room: float = 1.0
    """The tiles that she must be able to reach ahead of the ghosts, to have room."""
    level: float = 0.0
    """For ending the level."""
    stage_share: float = 1.0
    """The most of a layer that may have eaten the same numbers of power pills and ghosts."""
    place_share: float = 0.1
    """The most of a layer that may, besides, stand on one tile."""

    def record(self, maps: np.ndarray) -> Record:
        """Keep `maps`, from `maps_for`, for as long as the record."""
        free_area = FREE_AREA.address(_free_area) if self.cramped else 0
        return np.array([(*astuple(self), maps.ctypes.data, free_area)], HEURISTIC)[0]


def maps_for(world: Record, heuristics: Iterable[Heuristic], always: bool = False) -> np.ndarray:
    """One CORRIDOR_MAPS as bytes, or none if no heuristic looks for room."""
    is_needed = always or any(each.cramped for each in heuristics)
    return map_corridors(world).view(np.uint8) if is_needed else np.zeros(0, np.uint8)


HEURISTIC = record(**{field.name: "f4" for field in fields(Heuristic)}, maps="i8", free_area="i8")
FREE_AREA = Signature(float, int, WORLD, STATE)
_call_free_area = FREE_AREA.call

TILES_PER_PILL = 1.6
"""About what a tour of the pills takes, with its ways back."""


@inlined
def spare_tiles(world: Record, state: Record) -> float:
    """How far she can go before the clock runs out, beyond what eating the pills takes."""
    return ticks_left(world, state) * world.pace / TILE - TILES_PER_PILL * state.pills_left


@inlined
def has_prey(world: Record, state: Record) -> bool:
    found = False
    for number in range(world.ghost_count):
        found |= state.ghosts[number].edible > 0
    return found


@inlined
def only_pills_pay(world: Record, state: Record) -> bool:
    return state.power_pills_left == 0 and not has_prey(world, state)


@compiled
def bonus(heuristic: Record, world: Record, before: Record, state: Record) -> float:
    """What a move earns beside its reward."""
    total = float(heuristic.power_pill * (state.power_pills_eaten - before.power_pills_eaten))
    if state.pills_eaten > before.pills_eaten:
        total += heuristic.pill
        if heuristic.pill_group:
            # A lone pill was a group, and one from the middle of a row leaves two.
            total += heuristic.pill_group * (1 - _groups_beside(world, state))
    if heuristic.cramped:
        area = _call_free_area(heuristic.free_area, heuristic.maps, world, state)
        lack = max(1 - area * world.node_length / TILE / heuristic.room, 0.0)
        total -= heuristic.cramped * lack * lack
    return total


@compiled
def _free_area(maps: int, world: Record, state: Record) -> float:
    """The nodes that she can reach first. With a power pill among them there is no limit."""
    ways = new_ways()
    find_ways(world, state, ways)
    area, power_pills = territory(corridor_maps_at(maps).mazes[state.maze], world, state, ways)
    return np.inf if power_pills else area


@inlined
def outlook(heuristic: Record, world: Record, state: Record) -> float:
    """What a position promises beside the guide's value."""
    if not heuristic.pill_distance:
        return 0.0
    steps = distance(world, state.pacman.node, nearest_pill(world, state, state.pacman.node))
    return -heuristic.pill_distance * steps * world.node_length / TILE


@inlined
def _groups_beside(world: Record, state: Record) -> int:
    """The pills next to her tile, where two that a corner's pill joins count as one."""
    her, pills, joined = state.pacman.node, 0, 0
    for way in range(DIRECTIONS):
        beside, turn = _next_pill(world, state, her, way), (way + 1) % DIRECTIONS
        if beside != WALL:
            pills += 1
            has_corner = _next_pill(world, state, beside, turn) != WALL
            joined += has_corner and _next_pill(world, state, her, turn) != WALL
    return max(pills - joined, min(pills, 1))


@inlined
def _next_pill(world: Record, state: Record, node: int, way: int) -> int:
    """The node of the next tile that way if it has an ordinary pill, or else WALL."""
    node = world.links[node, way]
    while node != WALL and world.tile[node] == NO_TILE:
        node = world.links[node, way]
    has_one = node != WALL and has_pill(world, state, node) and not world.power_site[node]
    return node if has_one else WALL
