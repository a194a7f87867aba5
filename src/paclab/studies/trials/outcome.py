"""What a trial found, as it is stored."""

from typing import Literal, Self

from pydantic import Field, model_validator

from paclab.agents.learner import Metrics
from paclab.errors import PaclabError
from paclab.runs.measures import MEASURES
from paclab.settings import Settings

MAX_FIGURE = 1e100


class Outcome(Settings):
    noun = "trial field"

    status: Literal["ok", "diverged", "failed"]
    message: str = ""
    """Why it diverged or failed."""
    figures: dict[str, int | float] = Field({})
    """Those of `TRIAL_FIGURES` that apply, and the numbers among the trained agent's `facts`."""
    curve: list[Metrics] = Field([])
    cpu_seconds: float = 0.0
    """Of training."""

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        for figures in (self.figures, *(row._asdict() for row in self.curve)):
            if not all(_can_be(name, value or 0) for name, value in figures.items()):
                raise ValueError("it holds a figure that no game can give")
        if any(
            row.games < 1 or min(row.progress, row.decisions, row.episodes) < 0
            for row in self.curve
        ):
            raise ValueError("its curve counts games that cannot have been played")
        return self


def failure(error: BaseException) -> Outcome:
    kind = "" if isinstance(error, PaclabError) else f"{type(error).__name__}: "
    return Outcome(status="failed", message=f"{kind}{error}")


def _can_be(name: str, value: float) -> bool:
    """An environment's scores may be negative, and an agent's own facts anything."""
    unit = MEASURES[name].unit if name in MEASURES else "score"
    return abs(value) <= (1 if unit == "share" else MAX_FIGURE) and (value >= 0 or unit == "score")
