"""`minimax`: the ghosts look ahead with alpha-beta, deeper and deeper until their steps run out.

The search expects the player's best reply, so it holds back where a weak player could simply be
run down. A hunter therefore keeps `territory`'s turn unless another is far better, until she has
shown that pressure alone does not catch her.
"""

from typing import TYPE_CHECKING

import numpy as np

from paclab.games.board import SIZE
from paclab.games.engine import team_tables
from paclab.games.records import record
from paclab.games.teams.corridors import corridor_maps_at, map_corridors
from paclab.games.teams.minimax_tree import EVALUATION, deepen, new_tree, set_root
from paclab.games.teams.team import DECIDE, Team, TeamCode
from paclab.games.teams.territory import POWER_PILL_AREA, choose_turns, turns_to_consider
from paclab.jit import Record, compiled, inlined
from paclab.jit.pointers import record_at
from paclab.mazes.directions import NONE
from paclab.mazes.maze import TILE

if TYPE_CHECKING:
    from paclab.games.setup import Setup

STEPS = 6000
"""Turns tried for one choice, on a maze like the built-in ones."""
USUAL_CORRIDORS = 128
LEAST_STEPS = 100
WEIGHTS = {
    "point": 2.0,
    "area": 30.0,
    "power_pill_in_reach": 200.0,
    "power_pill_left": 250.0,
    "prey": 2.0,
    "ghost_distance": 0.3,
}
MARGIN, WARY_MARGIN = 1000.0, 100.0
"""By which a hunter's turn must beat `territory`'s: at first, and once her lives are long."""
LONG_LIFE = 60 * TILE
"""In quarter tiles of her travel."""

TABLES = record(evaluation=EVALUATION, steps="i8")
_tables_at = record_at(TABLES)


class Minimax(Team):
    name = "minimax"
    outside = searches = True

    def prepare(self, setup: "Setup", worlds: np.ndarray) -> TeamCode:
        maps, tables = map_corridors(worlds[0]), np.zeros(1, TABLES)
        tables["steps"] = STEPS
        for name, value in (WEIGHTS | {"maps": maps.ctypes.data}).items():
            tables["evaluation"][name] = value
        return TeamCode(DECIDE.address(_decide), tables.ctypes.data, owners=(maps, tables))


@compiled
def _decide(world: Record, state: Record) -> None:
    tables, tree, team = _tables_at(team_tables(world, state)), new_tree(), state.team
    choose_turns(corridor_maps_at(tables.evaluation.maps), world, state, POWER_PILL_AREA, 0.0)
    for number in range(world.ghost_count):
        options = turns_to_consider(world, state, number)
        if SIZE[options] > 1:
            set_root(tree, world, state, team.dice, _steps(tables, world, state, number))
            root, favourite = tree.frames[0], int(team.requests[number])
            for earlier in range(number):
                root.state.team.requests[earlier] = team.requests[earlier]
            tree.margin = _margin(world, state, number)
            root.action = NONE if state.arrived else state.pacman.heading
            _, team.requests[number] = deepen(
                tree, tables.evaluation, world, number, options, favourite, (-np.inf, np.inf)
            )


@inlined
def _steps(tables: Record, world: Record, state: Record, number: int) -> int:
    """Fewer where choices come oftener and steps cost more, so that a tick's time stays alike."""
    width = corridor_maps_at(tables.evaluation.maps).mazes[state.maze].width
    steps = tables.steps * min(USUAL_CORRIDORS / width, 1) ** 2
    is_in_corridor = SIZE[world.exits[state.ghosts[number].node]] <= 2
    return max(int(steps / TILE if is_in_corridor else steps), LEAST_STEPS)


@inlined
def _margin(world: Record, state: Record, number: int) -> float:
    if state.ghosts[number].edible:
        return 0.0
    return WARY_MARGIN if state.tick * world.pace > LONG_LIFE * (state.deaths + 1) else MARGIN
