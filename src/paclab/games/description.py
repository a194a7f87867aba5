"""A position as plain JSON values, and back."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from paclab.errors import PaclabError
from paclab.files import blaming
from paclab.games.atlas import Atlas
from paclab.games.records import RAM_BYTES
from paclab.games.rules import MAX_TICKS
from paclab.games.setup import Setup, atlas_of
from paclab.games.validity import check_states
from paclab.jit import Record
from paclab.mazes.directions import ACTIONS, LEFT, NONE, as_direction
from paclab.mazes.maze import MAX_GHOSTS, MAX_TILES
from paclab.settings import Settings

ENDINGS = (None, "won", "died", "out of time", "finished")
"""By `state.ending`."""

Short = Annotated[int, Field(ge=0, le=32_000)]
Tiny = Annotated[int, Field(ge=0, le=127)]
Count = Annotated[int, Field(ge=0, le=2 * 10**9)]
Signed = Annotated[int, Field(ge=-(2**31), lt=2**31)]
Ticks = Annotated[int, Field(ge=0, le=MAX_TICKS)]
Place = tuple[float, float]
Hex = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]


class _Part(Settings):
    """What is left out stays as it is at the start of a game; the defaults here are never used."""

    noun = "key"

    def given(self, *skipped: str) -> dict[str, Any]:
        return {key: getattr(self, key) for key in self.model_fields_set.difference(skipped)}


class _Pacman(_Part):
    position: Place = (0, 0)
    heading: Any = None
    step: float = Field(0, ge=0, le=1)


class _Ghost(_Part):
    position: Place | None = None
    heading: Any = None
    edible: Short = 0
    away: Short = 0
    step: float = Field(0, ge=0, le=1)
    must_choose: bool = False
    scattering: bool = False
    mode_timer: Short = 0
    target: Place = (0, 0)


class _Team(_Part):
    timer: Signed = 0
    scatters: Tiny = 0
    chases: Tiny = 0
    scattering: bool = False


class _Chance(_Part):
    dice: Hex
    team_dice: Hex
    team_memory: tuple[Signed, Signed, Signed, Signed]


class _Machine(_Part):
    ram: str = Field(pattern=rf"^[0-9a-f]{{{2 * RAM_BYTES}}}$")
    joystick: Tiny = 0
    decided_at: Signed = Field(0, ge=-1, le=32_000)
    registers: tuple[Signed, Signed] = (0, 0)


class _Figures(_Part):
    tick: Ticks = 0
    level_tick: Ticks = 0
    level: Short = Field(1, ge=1)
    score: Count = 0
    lives: Short = 0
    multiplier: int = Field(1, ge=1, le=1 << MAX_GHOSTS)
    combo: Short = 0
    power_timer: Short = 0
    extra_life_given: bool = False
    pills_eaten: Count = 0
    power_pills_eaten: Count = 0
    ghosts_eaten: Count = 0
    deaths: Count = 0


class _Position(_Figures):
    setup: Any = None
    ending: str | None = None
    at_decision: bool = True
    pacman: dict[str, Any] = {}
    ghosts: list[dict[str, Any]] = []
    pills: list[Place] = Field([], max_length=MAX_TILES)
    power_pills: list[Place] = Field([], max_length=MAX_TILES)
    team: dict[str, Any] = {}
    machine: dict[str, Any] = {}
    chance: dict[str, Any] = {}


def describe(setup: Setup, states: np.ndarray, chance: bool) -> dict[str, Any]:
    """The position in an array of one STATE."""
    atlas, state = atlas_of(setup), states[0]
    maze, team = int(state["maze"]), state["team"]
    lying = np.unpackbits(state["pills"].astype("<u8").view(np.uint8), bitorder="little")
    tiles = list(zip(atlas.tiles[maze], atlas.power_sites[maze].tolist(), lying, strict=False))
    described = {
        "setup": setup.as_dict(),
        **_values(state, _Figures.model_fields),
        "ending": ENDINGS[state["ending"]],
        "at_decision": bool(state["arrived"]),
        "pacman": _actor(atlas, state["pacman"]) | _values(state["pacman"], ["step"]),
        "ghosts": [_ghost(setup, atlas, ghost) for ghost in state["ghosts"][: atlas.ghost_count]],
        "pills": [list(tile) for tile, power, lies in tiles if lies and not power],
        "power_pills": [list(tile) for tile, power, lies in tiles if lies and power],
        "team": _values(team, _Team.model_fields),
    }
    if setup.rules.has_ram:
        machine = _values(state, _Machine.model_fields)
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
    position, state = _Position.checked(described), states[0]
    if position.ending not in ENDINGS:
        raise PaclabError(f"key ending = {position.ending!r:.80}: should be one of {ENDINGS}")
    if setup.rules.has_ram:
        _load_machine(setup, states, described)
    else:
        _arrange(setup, state, position)
    if position.chance:
        with blaming("chance"):
            chance = _Chance.checked(position.chance)
        state["dice"]["bits"] = int(chance.dice, 16)
        state["team"]["dice"]["bits"] = int(chance.team_dice, 16)
        state["team"]["memory"] = chance.team_memory
    check_states(setup, states)


def _arrange(setup: Setup, state: Record, position: _Position) -> None:
    atlas, world, given = atlas_of(setup), setup.worlds[0], position.model_fields_set
    if position.level > world["levels"]:
        raise PaclabError(f"key level = {position.level}: the last level is {world['levels']}")
    state["maze"] = (position.level - 1) % world["maze_count"]
    maze = world["mazes"][state["maze"]]
    _place_pills(atlas, state, maze, position)
    with blaming("pacman"):
        _place_pacman(atlas, state, maze, _Pacman.checked(position.pacman))
    if len(position.ghosts) > atlas.ghost_count:
        raise PaclabError(
            f"it lists {len(position.ghosts)} ghosts, but the game has {atlas.ghost_count}: set "
            "the rule ghost_count"
        )
    for number, ghost in enumerate(state["ghosts"][: atlas.ghost_count]):
        with blaming(f"ghost {number}"):
            listed = position.ghosts[number] if number < len(position.ghosts) else {}
            _place_ghost(setup, state, maze, ghost, _Ghost.checked(listed))
    with blaming("team"):
        _assign(state["team"], _Team.checked(position.team).given())

    node, longest_power = state["pacman"]["node"], state["ghosts"]["edible"].max()
    between_tiles = world["tile"][node] < 0 and node != maze["start"]
    state["arrived"] = position.at_decision if "at_decision" in given else not between_tiles
    state["level_tick"] = position.tick if position.level == 1 else 0
    state["power_timer"] = longest_power if setup.rules.has_ghost_modes else 0
    has_extra_life = world["most_lives"] > world["lives"]
    state["extra_life_given"] = has_extra_life and position.score >= world["score_scale"]
    _assign(state, {key: getattr(position, key) for key in given & _Figures.model_fields.keys()})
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


def _load_machine(setup: Setup, states: np.ndarray, described: Mapping[str, Any]) -> None:
    """The machine's memory is the game, so all else must agree with it."""
    position, state = _Position.checked(described), states[0]
    if position.machine:
        with blaming("machine"):
            machine = _Machine.checked(position.machine)
        _assign(state, machine.given() | {"ram": list(bytes.fromhex(machine.ram))})
        _assign(state, {key: getattr(position, key) for key in _Figures.model_fields})
        state["arrived"], state["ending"] = position.at_decision, ENDINGS.index(position.ending)
        state["over"] = position.ending is not None
        setup.rules.mirror_ram(setup.worlds, states)
    found = _Position.checked(describe(setup, states, chance=False))
    for key, value in position.given("setup", "chance", "machine").items():
        if value != getattr(found, key):
            raise PaclabError(f"key {key} disagrees with machine.ram, which is the game: edit that")


def _place_pills(atlas: Atlas, state: Record, maze: Record, position: _Position) -> None:
    number = int(state["maze"])
    lying = np.unpackbits(maze["pills"].astype("<u8").view(np.uint8), bitorder="little")
    power = np.zeros(MAX_TILES, bool)
    power[: maze["corridor_count"]] = atlas.power_sites[number]
    for key, sites in (("pills", (lying > 0) & ~power), ("power_pills", power)):
        if key in position.model_fields_set:
            lying[sites] = 0
            for place in getattr(position, key):
                with blaming(key):
                    tile = atlas.node(number, place) - maze["first_node"]
                if tile >= MAX_TILES or not sites[tile]:
                    raise PaclabError(f"{key}: the maze has none at {place}")
                lying[tile] = 1
        state[f"{key}_left"] = lying[sites].sum()
    state["pills"] = np.packbits(lying, bitorder="little").view("<u8")


def _place_pacman(atlas: Atlas, state: Record, maze: Record, listed: _Pacman) -> None:
    pacman, given = state["pacman"], listed.model_fields_set
    pacman["node"], pacman["step"] = maze["start"], listed.step
    if "position" in given:
        pacman["node"] = atlas.node(int(state["maze"]), listed.position)
    if "heading" in given:
        pacman["heading"] = _heading(listed.heading)


def _place_ghost(setup: Setup, state: Record, maze: Record, ghost: Record, listed: _Ghost) -> None:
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
