"""The settings of `champion`."""

from typing import ClassVar

from pydantic import Field

from paclab.agents.search.safety import MAX_HORIZON
from paclab.settings import Settings


class ChampionSettings(Settings):
    file_fields: ClassVar[tuple[str, ...]] = ("guide",)

    budget: int | None = Field(None, ge=1, le=1_000_000)
    """Simulated moves for one plan. This and the next five suit the goal and team by default."""
    depth: int | None = Field(None, ge=1, le=1000)
    """Moves in a plan."""
    commitment: int | None = Field(None, ge=1, le=1000)
    """Moves until it plans again."""
    futures: int | None = Field(None, ge=0, le=10_000)
    """Sampled futures in which each move is checked for a way out."""
    horizon: int | None = Field(None, ge=1, le=MAX_HORIZON)
    """Moves for which a way out must last."""
    death_cost: float | None = Field(None, ge=0, le=1e9)
    """Reward that a certain death counts against a move."""
    guide: str | None = None
    """A `dqn` run folder or agent file. By default the shipped networks."""
