"""The keys of a position in plain values, with their ranges."""

from typing import Annotated, Any

from pydantic import Field

from paclab.games.records import RAM_BYTES
from paclab.games.rules import MAX_TICKS
from paclab.mazes.maze import MAX_GHOSTS, MAX_TILES
from paclab.settings import Settings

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


class PacmanKeys(_Part):
    position: Place = (0, 0)
    heading: Any = None
    step: float = Field(0, ge=0, le=1)


class GhostKeys(_Part):
    position: Place | None = None
    heading: Any = None
    edible: Short = 0
    away: Short = 0
    step: float = Field(0, ge=0, le=1)
    must_choose: bool = False
    scattering: bool = False
    mode_timer: Short = 0
    target: Place = (0, 0)


class TeamKeys(_Part):
    timer: Signed = 0
    scatters: Tiny = 0
    chases: Tiny = 0
    scattering: bool = False


class ChanceKeys(_Part):
    dice: Hex
    team_dice: Hex
    team_memory: tuple[Signed, Signed, Signed, Signed]


class MachineKeys(_Part):
    ram: str = Field(pattern=rf"^[0-9a-f]{{{2 * RAM_BYTES}}}$")
    joystick: Tiny = 0
    decided_at: Signed = Field(0, ge=-1, le=32_000)
    registers: tuple[Signed, Signed] = (0, 0)


class FiguresKeys(_Part):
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


class PositionKeys(FiguresKeys):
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
