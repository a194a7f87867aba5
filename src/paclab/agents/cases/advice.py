"""What a case base holds and advises, as plain values."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from paclab.mazes.directions import Action
from paclab.observations.direction_case import named_lines


@dataclass(frozen=True)
class Case:
    number: int
    """By age, from 0."""
    uses: int
    """How often training retrieved it as the nearest."""
    updates: int
    """How often training acted on it."""
    features: list[int]
    """Its bins."""
    quantities: dict[str, float]
    """A user's features, or an environment's quantities, by name and before binning."""
    values: list[float]
    """Of each action in turn; a direction's case has only one."""
    words: str


@dataclass(frozen=True)
class Retrieval:
    """What the base says about one action."""

    direction: Action | int
    """In an environment, the action's number."""
    seen: str
    """The position's own case, in words."""
    quantities: dict[str, float]
    """The position's own, by name."""
    case: Case | None = None
    """The nearest stored one. None if a table does not know the state."""
    similarity: float | None = None
    value: float | None = None
    shares: dict[int, float] | None = None
    """The number of each case that was reused, and its share in the value."""


@dataclass(frozen=True)
class Advice:
    action: Action | int
    retrievals: list[Retrieval]
    """One for each action that may be taken."""

    @property
    def chosen(self) -> Retrieval:
        return next(found for found in self.retrievals if found.direction == self.action)

    def as_dict(self) -> dict[str, Any]:
        rows = [asdict(found) | {"direction": str(found.direction)} for found in self.retrievals]
        return {"action": str(self.action), "retrievals": rows}

    def briefly(self) -> str:
        """In short lines: one for each action, then the chosen one's quantities."""
        return "\n".join([*self._table(), *named_lines(self.chosen.quantities)])

    def _table(self) -> list[str]:
        rows = [
            (it.direction, it.case and it.case.number, it.similarity, it.value)
            for it in self.retrievals
        ]
        return table_lines(self.action, rows)

    def __str__(self) -> str:
        chosen = self.chosen
        lines = [*self._table(), f"seen:      {chosen.seen}"]
        if chosen.case is not None:
            lines.append(f"retrieved: {chosen.case.words}")
        if chosen.shares and len(chosen.shares) > 1:
            shares = ", ".join(f"{case} ({it:.0%})" for case, it in chosen.shares.items())
            lines.append(f"reused:    cases {shares}")
        return "\n".join(lines)


def table_lines(advised: Any, rows: Iterable[tuple[Any, ...]]) -> list[str]:
    """Each row is an action, its nearest case's number or None, their similarity, and its value."""
    lines = [f"advice: {advised}", f"{'':<6}{'case':>8}{'similarity':>11}{'value':>8}"]
    for action, case, alike, value in rows:
        cells = (
            f"{'unknown':>8}" if case is None else f"{case:>8}{alike:>11.3f}{value_text(value):>8}"
        )
        lines.append(f"{action!s:<6}{cells}")
    return lines


def value_text(value: float) -> str:
    return f"{value:.1f}" if abs(value) >= 10 else f"{value:.3f}"
