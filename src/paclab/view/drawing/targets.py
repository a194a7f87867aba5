"""Where each ghost is heading, as the rules' own functions say."""

from paclab.games.game import Game, states_of
from paclab.games.mspacman import arcade, teams
from paclab.games.mspacman.rules import AGGRESSIVE, ARCADE, LEGACY, RECKONING
from paclab.games.position import Tile
from paclab.games.records import SPEEDRUN
from paclab.games.speedrun import ghosts
from paclab.jit import Record
from paclab.mazes.maze import Point
from paclab.view.drawing.scene import in_tiles


def ghost_targets(game: Game) -> list[Tile | None]:
    """For each ghost its target, or None if it is away, flees or wanders."""
    world, state = game.setup.worlds[0], states_of(game.copy())[0]
    if world["game"] != SPEEDRUN:
        teams.plan(world, state)  # on the copy: what the team will know in the coming tick
    target = _speedrun_target if world["game"] == SPEEDRUN else _mspacman_target
    points = (
        None if state["ghosts"]["away"][number] else target(world, state, number)
        for number in range(world["ghost_count"])
    )
    return [None if point is None else in_tiles(point) for point in points]


def _speedrun_target(world: Record, state: Record, number: int) -> Point | None:
    is_held = state["level_tick"] + 1 < world["speedrun"]["release_interval"] * number
    node = ghosts.target(world, state, number)
    return None if is_held or node == ghosts.FLEE else _point(world, node)


def _mspacman_target(world: Record, state: Record, number: int) -> Point | None:
    team, edible = world["team"], state["ghosts"]["edible"][number]
    if team == ARCADE:
        return None if edible else arcade.target(world, state, number)
    if team == RECKONING:
        if teams.retreats(world, state, number):
            return _point(world, teams.retreat_site(world, state, number))
        chases = not (edible or teams.is_near_power_pill(world, state))
    else:
        chases = team == AGGRESSIVE or (team == LEGACY and number % teams.ROLES != teams.BY_CHANCE)
    return _point(world, state["pacman"]["node"]) if chases else None


def _point(world: Record, node: int) -> Point:
    return int(world["x"][node]), int(world["y"][node])
