"""How long to train."""

from typing import Self

from pydantic import Field, model_validator

from paclab.settings import Settings


class Budget(Settings):
    """Exactly one of three limits. Only `seconds` makes the agent depend on the machine's speed."""

    noun = "budget"

    decisions: int | None = Field(None, ge=1, le=10**15)
    """Choices of a direction."""
    episodes: int | None = Field(None, ge=1, le=10**12)
    """Whole games."""
    seconds: float | None = Field(None, gt=0, le=10**8)
    """CPU seconds of training, without start-up and the closing evaluation."""

    @model_validator(mode="after")
    def _has_one_limit(self) -> Self:
        if len(self.as_dict()) != 1:
            raise ValueError("give one budget only: decisions, episodes or seconds")
        return self

    def __str__(self) -> str:
        ((unit, amount),) = self.as_dict().items()
        return f"{amount:,} {unit}"
