"""An environment's case: its observation, with a value for each action."""

import json
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paclab.agents.cases.kind import CaseKind
from paclab.agents.cases.retrieval import Reasoner, best_action
from paclab.agents.cases.scales import bin_quantities
from paclab.agents.cases.settings import CaseSettings
from paclab.agents.cases.similarity import MAX_BINS, Feature
from paclab.agents.exploration import ALL_ACTIONS
from paclab.agents.storage import Arrays, take
from paclab.errors import PaclabError
from paclab.games.environment_episode import RUNNING, Link, take_step
from paclab.games.environment_spaces import MAX_ACTIONS, MAX_CATEGORIES, MAX_NUMBERS, Spaces
from paclab.games.records import record
from paclab.jit import Record, compiled, inlined
from paclab.settings import Settings

# A category's number takes a feature for each of its digits, in base MAX_BINS.
DIGIT = record(source="i8", place_value="i8")


class EnvSight(NamedTuple):
    """Where in the observation each feature comes from."""

    digits: np.ndarray
    quantities: np.ndarray


class Layout(Settings):
    """What an agent's file records of its environment's spaces."""

    noun = "field of the environment's spaces"

    names: tuple[str, ...]
    categories: tuple[int, ...]
    actions: int

    @staticmethod
    def of(spaces: Spaces) -> "Layout":
        return Layout(names=spaces.names, categories=spaces.categories, actions=len(spaces.actions))

    @staticmethod
    def stored(arrays: Arrays) -> "Layout":
        if "spaces" not in arrays:
            raise PaclabError("its cases are Pac-Man's: train a new agent for an environment")
        try:
            values = json.loads(take(arrays, "spaces", np.uint8, (None,)).tobytes())
        except (ValueError, RecursionError):
            raise PaclabError("its record of the environment's spaces is damaged") from None
        layout = Layout.checked(values)
        if not (
            1 <= len(layout.names) == len(layout.categories) <= MAX_NUMBERS
            and 1 <= layout.actions <= MAX_ACTIONS
            and all(0 <= count <= MAX_CATEGORIES for count in layout.categories)
        ):
            raise PaclabError("its record of the environment's spaces is impossible")
        return layout

    def __str__(self) -> str:
        kinds = [f"{it:,} categories" if it else "a quantity" for it in self.categories]
        parts = ", ".join(f"{name}: {kind}" for name, kind in zip(self.names, kinds, strict=True))
        return f"{self.actions} actions and {len(self.names)} numbers ({parts:.120})"


class EnvKind(CaseKind):
    observation = "environment/1"
    has_case_per_action = False

    def __init__(self, settings: CaseSettings, layout: Layout) -> None:
        if settings.cases != "environment":
            raise PaclabError(f"{settings.cases} cases are Pac-Man's: add --set cases=environment")
        super().__init__(settings)
        self.layout, self.actions = layout, range(layout.actions)
        counts = dict(enumerate(layout.categories))
        digits = [(n, place) for n, count in counts.items() for place in _place_values(count)]
        measured = [n for n, count in counts.items() if not count]
        self.quantities = tuple(layout.names[n] for n in measured)
        self.sight = EnvSight(np.array(digits, DIGIT), np.array(measured, np.int64))

    def binned_features(self) -> list[Feature]:
        return [
            Feature(
                name=self.layout.names[n] + f" x{place}" * (place > 1),
                weight=1.0,
                most=min((self.layout.categories[n] - 1) // place, MAX_BINS - 1),
                is_category=True,
            )
            for n, place in self.sight.digits.tolist()
        ]

    def phrases(self, bins: Sequence[int]) -> list[str]:
        numbers: dict[int, int] = {}
        for (n, place), digit in zip(self.sight.digits.tolist(), bins, strict=True):
            numbers[n] = numbers.get(n, 0) + place * digit
        return [f"{self.layout.names[n]} {number}" for n, number in numbers.items()]

    def labels(self) -> dict[str, np.ndarray]:
        text = json.dumps(self.layout.as_dict()).encode()
        return {
            "binning": np.array([self.settings.resolution], "i8"),
            "spaces": np.frombuffer(text, np.uint8).copy(),
        }

    def check_spaces(self, spaces: Spaces) -> None:
        if (layout := Layout.of(spaces)) != self.layout:
            raise PaclabError(
                f"the agent learnt an environment with {self.layout}, but this one has {layout}"
            )


def _place_values(categories: int) -> list[int]:
    places = [1] if categories else []
    while places and places[-1] * MAX_BINS < categories:
        places.append(places[-1] * MAX_BINS)
    return places


@inlined
def see(sight: EnvSight, reasoner: Reasoner, observation: np.ndarray) -> None:
    case, quantities = reasoner.seen[0], reasoner.quantities[0]
    for n in range(len(sight.digits)):
        digit = sight.digits[n]
        case[n] = int(observation[digit.source]) // digit.place_value % MAX_BINS
    for n in range(len(quantities)):
        number = observation[sight.quantities[n]]
        if math.isnan(number):
            raise PaclabError("the environment's observation holds NaN")
        quantities[n] = number
    bin_quantities(reasoner.base.edges, quantities, case)


@compiled
def choose(sight: EnvSight, reasoner: Reasoner, observation: np.ndarray, dice: Record) -> int:
    """A trained agent's action."""
    see(sight, reasoner, observation)
    return best_action(reasoner, ALL_ACTIONS, reasoner.advised, dice)


@compiled
def play_out(sight: EnvSight, reasoner: Reasoner, link: Link, dice: Record) -> None:
    while take_step(link, choose(sight, reasoner, link.observation, dice)) == RUNNING:
        pass
