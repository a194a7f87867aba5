"""A position as plain JSON values, and back."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from paclab.errors import PaclabError
from paclab.files import blaming
from paclab.games.atlas import Atlas
from paclab.games.description_keys import (
    ChanceKeys,
    FiguresKeys,
    GhostKeys,
    MachineKeys,
    PacmanKeys,
    PositionKeys,
    TeamKeys,
)
from paclab.games.setup import Setup, atlas_of
from paclab.games.validity import check_states
from paclab.jit import Record
from paclab.mazes.directions import ACTIONS, LEFT, NONE, as_direction
from paclab.mazes.maze import MAX_TILES

ENDINGS = (None, "won", "died", "out of time", "finished")
"""By `state.ending`."""


def describe(setup: Setup, states: np.ndarray, chance: bool) -> dict[str, Any]:
    """The position in an array of one STATE."""
    atlas, state = atlas_of(setup), states[0]
    maze, team = int(state["maze"]), state["team"]
    lying = _pills_by_tile(state)
    tiles = list(
        zip(atlas.tiles[maze], atlas.power_sites[maze].tolist(), lying.tolist(), strict=False)
    )
    described = {
        "setup": setup.as_dict(),
        **_values(state, FiguresKeys.model_fields),
        "ending": ENDINGS[state["ending"]],
        "at_decision": bool(state["arrived"]),
        "pacman": _actor(atlas, state["pacman"]) | _values(state["pacman"], ["step"]),
        "ghosts": [_ghost(setup, atlas, ghost) for ghost in state["ghosts"][: atlas.ghost_count]],
        "pills": [list(tile) for tile, power, lies in tiles if lies and not power],
        "power_pills": [list(tile) for tile, power, lies in tiles if lies and power],
        "team": _values(team, TeamKeys.model_fields),
    }
    if setup.rules.has_ram:
        machine = _values(state, MachineKeys.model_fields)
        described["machine"] = machine | {"ram": state["ram"].tobytes().hex()}
    if chance:
        described["chance"] = {
            "dice": f"{state['dice']['bits']:016x}",
            "team_dice": f"{team['dice']['bits']:016x}",
            "team_memory": team["memory"].tolist(),
        }
    return described


def setup_in(described: Any) -> Setup:
    """No file is read and no code loaded, whatever it names."""
    if not isinstance(described, Mapping):
        raise PaclabError(f"expected a position as `to_dict` gives it, not {described!r:.80}")
    stored = described.get("setup", {})
    setup = Setup.from_dict({"game": stored} if isinstance(stored, str) else stored)
    # Written by hand, it gets the clock and the goal that suit its maze.
    is_whole = isinstance(stored, dict) and stored.get("rules") == setup.rules.as_dict()
    return setup if is_whole or not isinstance(setup, Setup) else setup.but(maze=setup.maze)


def set_up(setup: Setup, states: np.ndarray, described: Mapping[str, Any]) -> None:
    """Change the start of a game, in an array of one STATE, into the position described."""
    position, state = PositionKeys.checked(described), states[0]
    if position.ending not in ENDINGS:
        raise PaclabError(f"key ending = {position.ending!r:.80}: should be one of {ENDINGS}")
    if setup.rules.has_ram:
        _load_machine(setup, states, position)
    else:
        _arrange(setup, state, position)
    if position.chance:
        with blaming("chance"):
            chance = ChanceKeys.checked(position.chance)
        state["dice"]["bits"] = int(chance.dice, 16)
        state["team"]["dice"]["bits"] = int(chance.team_dice, 16)
        state["team"]["memory"] = chance.team_memory
    check_states(setup, states)


def _arrange(setup: Setup, state: Record, position: PositionKeys) -> None:
    atlas, world, given = atlas_of(setup), setup.worlds[0], position.model_fields_set
    if position.level > world["levels"]:
        raise PaclabError(f"key level = {position.level}: the last level is {world['levels']}")
    state["maze"] = (position.level - 1) % world["maze_count"]
    maze = world["mazes"][state["maze"]]
    _place_pills(atlas, state, maze, position)
    with blaming("pacman"):
        _place_pacman(atlas, state, maze, PacmanKeys.checked(position.pacman))
    if len(position.ghosts) > atlas.ghost_count:
        raise PaclabError(
            f"it lists {len(position.ghosts)} ghosts, but the game has {atlas.ghost_count}: set "
            "the rule ghost_count"
        )
    for number, ghost in enumerate(state["ghosts"][: atlas.ghost_count]):
        with blaming(f"ghost {number}"):
            listed = position.ghosts[number] if number < len(position.ghosts) else {}
            _place_ghost(setup, state, maze, ghost, GhostKeys.checked(listed))
    with blaming("team"):
        _assign(state["team"], TeamKeys.checked(position.team).given())

    node, longest_power = state["pacman"]["node"], state["ghosts"]["edible"].max()
    between_tiles = world["tile"][node] < 0 and node != maze["start"]
    state["arrived"] = position.at_decision if "at_decision" in given else not between_tiles
    state["level_tick"] = position.tick if position.level == 1 else 0
    state["power_timer"] = longest_power if setup.rules.has_ghost_modes else 0
    has_extra_life = world["most_lives"] > world["lives"]
    state["extra_life_given"] = has_extra_life and position.score >= world["score_scale"]
    if "lives" in given:
        state["deaths"] = max(world["lives"] + state["extra_life_given"] - position.lives, 0)
    _assign(state, {key: getattr(position, key) for key in given & FiguresKeys.model_fields.keys()})
    state["ending"] = ENDINGS.index(position.ending)
    state["over"], state["won"] = position.ending is not None, position.ending == "won"
    if not state["over"]:
        _check_playable(world, state)


def _check_playable(world: Record, state: Record) -> None:
    for is_spent, lack in (
        (state["lives"] == 0, "no life"),
        (not state["pills"].any(), "no pill"),
        (state["tick"] >= world["tick_limit"], "no time"),
    ):
        if is_spent:
            raise PaclabError(f"{lack} is left, but the game has no `ending`")


def _load_machine(setup: Setup, states: np.ndarray, position: PositionKeys) -> None:
    """The machine's memory is the game, so all else must agree with it."""
    state = states[0]
    if position.machine:
        with blaming("machine"):
            machine = MachineKeys.checked(position.machine)
        _assign(state, machine.given() | {"ram": list(bytes.fromhex(machine.ram))})
        _assign(state, {key: getattr(position, key) for key in FiguresKeys.model_fields})
        state["arrived"], state["ending"] = position.at_decision, ENDINGS.index(position.ending)
        state["over"] = position.ending is not None
        setup.rules.mirror_ram(setup.worlds, states)
    found = PositionKeys.checked(describe(setup, states, chance=False))
    for key, value in position.given("setup", "chance", "machine").items():
        if value != getattr(found, key):
            raise PaclabError(f"key {key} disagrees with machine.ram, which is the game: edit that")


def _place_pills(atlas: Atlas, state: Record, maze: Record, position: PositionKeys) -> None:
    number = int(state["maze"])
    lying = _pills_by_tile(maze)
    power = np.zeros(MAX_TILES, bool)
    power[: maze["corridor_count"]] = atlas.power_sites[number]
    for key, sites in (("pills", (lying > 0) & ~power), ("power_pills", power)):
        if key in position.model_fields_set:
            with blaming(key):
                nodes = [atlas.node(number, place) for place in getattr(position, key)]
            tiles = np.array(nodes, int) - maze["first_node"]
            for stray in np.setdiff1d(tiles, np.flatnonzero(sites)) + maze["first_node"]:
                raise PaclabError(f"{key}: the maze has none at {atlas.positions[stray]}")
            lying[sites], lying[tiles] = 0, 1
        state[f"{key}_left"] = lying[sites].sum()
    state["pills"] = np.packbits(lying, bitorder="little").view("<u8")


def _place_pacman(atlas: Atlas, state: Record, maze: Record, listed: PacmanKeys) -> None:
    pacman, given = state["pacman"], listed.model_fields_set
    pacman["node"], pacman["step"] = maze["start"], listed.step
    if "position" in given:
        pacman["node"] = atlas.node(int(state["maze"]), listed.position)
    if "heading" in given:
        pacman["heading"] = _heading(listed.heading)


def _place_ghost(
    setup: Setup, state: Record, maze: Record, ghost: Record, listed: GhostKeys
) -> None:
    atlas, number, given = atlas_of(setup), int(state["maze"]), listed.model_fields_set
    if listed.position is not None:
        if listed.away:
            raise PaclabError(f"it has a position, but is away for {listed.away} ticks: drop one")
        ghost["node"], ghost["away"] = atlas.node(number, listed.position), 0
    elif "position" in given or listed.away or ghost["away"]:
        ghost["node"], ghost["away"] = maze["lair"], max(listed.away or ghost["away"], 1)
        if "away" in given and not listed.away:
            raise PaclabError("it is not away, so it needs a position")
    if "heading" in given:
        heading = _heading(listed.heading)
        ghost["heading"] = LEFT if heading == NONE else heading
        ghost["must_choose"] = heading == NONE or setup.rules.has_ghost_modes
    if "target" in given:
        ghost["target"] = atlas.node(number, listed.target)
    _assign(ghost, listed.given("position", "away", "heading", "target"))


def _pills_by_tile(holder: Record) -> np.ndarray:
    """Of a state or a maze: 1 where a pill or a power pill lies."""
    return np.unpackbits(holder["pills"].astype("<u8").view(np.uint8), bitorder="little")


def _heading(name: Any) -> int:
    return NONE if name in (None, "none") else as_direction(name)


def _actor(atlas: Atlas, actor: Record) -> dict[str, Any]:
    heading = None if actor["heading"] == NONE else str(ACTIONS[actor["heading"]])
    return {"position": list(atlas.positions[actor["node"]]), "heading": heading}


def _ghost(setup: Setup, atlas: Atlas, ghost: Record) -> dict[str, Any]:
    described = _actor(atlas, ghost) | _values(ghost, ["edible", "away"])
    if ghost["away"]:
        described["position"] = None
    if setup.rules.has_ghost_modes:
        described |= _values(ghost, ["step", "must_choose", "scattering", "mode_timer"])
        described["target"] = list(atlas.positions[ghost["target"]])
    elif ghost["must_choose"]:
        described["heading"] = None
    return described


def _values(record: Record, names: Sequence[str] | Mapping[str, Any]) -> dict[str, Any]:
    return {name: record[name].tolist() for name in names}


def _assign(record: Record, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        record[name] = value
