"""What a replay's file holds, checked."""

from typing import Annotated, Any

from pydantic import Field, Strict

from paclab.games.dice import MAX_SEED
from paclab.games.game import Game
from paclab.games.setup import Setup
from paclab.settings import Settings

MAX_AIDS = 7

Whole = Annotated[int, Strict(), Field(ge=0, le=MAX_SEED)]


class Result(Settings):
    """Where a game stood after its last action."""

    noun = "result field"

    won: bool
    over: bool
    score: Whole
    ticks: Whole
    level: Whole
    lives: Whole
    x: float
    y: float

    @staticmethod
    def of(game: Game) -> "Result":
        x, y = game.pacman.position
        figures = {name: getattr(game, name) for name in ("won", "over", "score", "level", "lives")}
        return Result(ticks=game.tick, x=x, y=y, **figures)

    @property
    def rank(self) -> tuple[bool, int]:
        """Sorts the best first: wins by their speed, then the rest by their score."""
        return not self.won, self.ticks if self.won else -self.score

    def describe(self, setup: Setup) -> str:
        if not setup.rules.can_be_won:
            ending = "" if self.over else ", unfinished"
            return f"{self.score:,} points, level {self.level}, {self.ticks:,} ticks{ending}"
        ending = "won in" if self.won else "lost after" if self.over else "unfinished after"
        seconds = self.ticks / setup.rules.ticks_per_second
        length = f"{self.ticks:,} {setup.rules.tick_name}"
        return f"{ending} {length} ({seconds:.1f} s), {self.score:,} points"


class ReplayFile(Settings):
    noun = "key"

    format: str
    format_version: Whole = Field(ge=1)
    paclab_version: str = ""
    player: str = "unknown"
    aids: list[str] = Field([], max_length=MAX_AIDS)
    rerecords: Whole = 0
    game: str
    ghosts: str
    maze: str | list[str] | None = None
    rules: dict[str, Any] = Field(default_factory=dict)
    seed: Whole
    index: Whole = 0
    result: dict[str, Any]
    checksum: str = ""
    actions: str | list[str]
    ghost_moves: str | list[str] | None = None
    crash: str = ""
