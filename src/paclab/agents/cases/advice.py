"""What a case base holds and advises, as plain values."""

from dataclasses import asdict, dataclass
from typing import Any

from paclab.mazes.directions import Action


@dataclass(frozen=True)
class Case:
    number: int
    """By age, from 0."""
    uses: int
    """How often training retrieved it."""
    updates: int
    """How often training acted on it."""
    features: list[int]
    values: list[float]
    """Of up, right, down and left; a direction's case has only one."""
    words: str


@dataclass(frozen=True)
class Retrieval:
    """What the base says about one direction."""

    direction: Action
    seen: str
    """The position's own case, in words."""
    case: Case | None
    """The nearest stored one. None if a table does not know the state."""
    similarity: float | None
    value: float | None


@dataclass(frozen=True)
class Advice:
    action: Action
    retrievals: list[Retrieval]
    """One for each direction that she may take."""

    @property
    def chosen(self) -> Retrieval:
        return next(found for found in self.retrievals if found.direction == self.action)

    def as_dict(self) -> dict[str, Any]:
        rows = [asdict(found) | {"direction": str(found.direction)} for found in self.retrievals]
        return {"action": str(self.action), "retrievals": rows}

    def briefly(self) -> str:
        """In at most six short lines."""
        lines = [f"advice: {self.action}", f"{'':<6}{'case':>8}{'similarity':>11}{'value':>8}"]
        for found in self.retrievals:
            cells = f"{'unknown':>8}"
            if found.case is not None:
                cells = f"{found.case.number:>8}{found.similarity:>11.3f}{found.value:>8.1f}"
            lines.append(f"{found.direction!s:<6}{cells}")
        return "\n".join(lines)

    def __str__(self) -> str:
        lines = [self.briefly(), f"seen:      {self.chosen.seen}"]
        if self.chosen.case is not None:
            lines.append(f"retrieved: {self.chosen.case.words}")
        return "\n".join(lines)
