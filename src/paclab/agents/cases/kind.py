"""A kind of case: all that the case base needs to know of what its cases describe."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from paclab.agents.cases.settings import CaseSettings
from paclab.agents.cases.similarity import Feature


class CaseKind(ABC):
    """A case is a row of binned features. The last ones may be *quantities*: numbers of a user's
    or an environment's, which come unscaled, and whose bins are fitted to what training sees."""

    observation: str
    actions: Sequence[Any]
    """Their names."""
    has_case_per_action: bool
    """Whether each action is described by a case of its own, with one value. If not, one case
    describes the situation, and has a value for each action."""
    quantities: tuple[str, ...] = ()
    """Their names."""

    def __init__(self, settings: CaseSettings) -> None:
        self.settings = settings

    @abstractmethod
    def binned_features(self) -> list[Feature]:
        """Those before the quantities."""

    @abstractmethod
    def phrases(self, bins: Sequence[int]) -> list[str]:
        """The binned features in words."""

    @abstractmethod
    def labels(self) -> dict[str, np.ndarray]:
        """What gives a stored case its meaning, as arrays that are stored with it."""

    @cached_property
    def features(self) -> list[Feature]:
        most = self.settings.resolution - 1
        return self.binned_features() + [Feature(name, 1.0, most) for name in self.quantities]

    @property
    def columns(self) -> int:
        """Values in a case."""
        return 1 if self.has_case_per_action else len(self.actions)

    def row_of(self, action: int) -> int:
        """Which of the present problem's cases speaks of an action."""
        return action if self.has_case_per_action else 0

    def describe(self, features: Sequence[int], quantities: Sequence[float]) -> str:
        """Such as "pills: up close, left far; ghosts: none"."""
        binned = self.phrases(features[: len(features) - len(quantities)])
        named = (f"{name} {it:.4g}" for name, it in zip(self.quantities, quantities, strict=True))
        return "; ".join([*binned, *named])
