"""The values that `tune` may try for a key."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

from pydantic import model_validator

from paclab.errors import PaclabError
from paclab.files import blaming
from paclab.settings import Settings

MAX_END = 1e15
DIGITS = 4
"""Significant digits of a suggestion. More would only make the result hard to read."""


class Span(Settings):
    """Numbers from `low` to `high`."""

    noun = "range key"

    low: int | float
    high: int | float
    log: bool = False
    step: int | float | None = None

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if max(abs(self.low), abs(self.high)) > MAX_END:
            raise ValueError(f"low and high should be within {MAX_END:g} of zero")
        if self.low >= self.high:
            raise ValueError("low should be less than high")
        if self.log and (self.low <= 0 or self.step is not None):
            raise ValueError("log = true needs a low above 0, and no step")
        if self.step is not None and not 0 < self.step <= self.high - self.low:
            raise ValueError("step should be above 0, and at most high - low")
        return self

    @property
    def is_whole(self) -> bool:
        return all(isinstance(number, int | None) for number in (self.low, self.high, self.step))

    @property
    def middle(self) -> float:
        return (self.low + self.high) // 2 if self.is_whole else (self.low + self.high) / 2

    def fitted(self, accepts: Callable[[Any], bool]) -> "Span":
        """`low = 0, high = 1` means fractions too, if the key takes them."""
        if self.is_whole and self.step is None and accepts(self.low + 0.5):
            return self.model_copy(update={"low": float(self.low)})
        return self

    def extremes(self) -> Iterator[Any]:
        yield from (self.low, self.high)
        if not self.is_whole:  # a key for whole numbers takes 1.0, but nothing near it
            yield self.low + (self.step or (self.high - self.low) / math.pi)

    def suggest(self, trial: Any, name: str) -> Any:
        if self.is_whole:
            return trial.suggest_int(name, self.low, self.high, step=self.step or 1, log=self.log)
        value = trial.suggest_float(name, self.low, self.high, step=self.step, log=self.log)
        # A narrow range far from zero, such as 0.999 to 0.9999, needs more digits.
        extra = math.log10(max(abs(self.low), abs(self.high)) / (self.high - self.low))
        digits = 12 if self.step else DIGITS + max(0, int(extra))
        return min(max(float(f"{value:.{digits}g}"), self.low), self.high)


@dataclass(frozen=True)
class Choices:
    values: list[Any]

    def fitted(self, accepts: Callable[[Any], bool]) -> "Choices":
        return self

    def extremes(self) -> Iterator[Any]:
        yield from self.values

    def suggest(self, trial: Any, name: str) -> Any:
        return self.values[trial.suggest_categorical(name, range(len(self.values)))]


@dataclass(frozen=True)
class Spans:
    """For a setting that is a list of numbers: a span for each."""

    spans: list[Span]

    def fitted(self, accepts: Callable[[Any], bool]) -> "Spans":
        def fit(place: int, span: Span) -> Span:
            return span.fitted(lambda value: accepts(self._middles_but(place, value)))

        return Spans([fit(place, span) for place, span in enumerate(self.spans)])

    def extremes(self) -> Iterator[Any]:
        for place, span in enumerate(self.spans):
            yield from (self._middles_but(place, value) for value in span.extremes())

    def suggest(self, trial: Any, name: str) -> Any:
        return [span.suggest(trial, f"{name}[{place}]") for place, span in enumerate(self.spans)]

    def _middles_but(self, place: int, value: float) -> list[float]:
        return [value if n == place else span.middle for n, span in enumerate(self.spans)]


Range = Span | Choices | Spans


def read_range(key: str, entry: Any, check: Callable[[Any], object]) -> Range:
    """An entry of `[ranges]`. `check` raises a `PaclabError` for a value that the key refuses."""

    def accepts(value: Any) -> bool:
        try:
            check(value)
        except PaclabError:
            return False
        return True

    with blaming(f"ranges.{key}"):
        found = _parsed(entry).fitted(accepts)
        for value in found.extremes():
            check(value)
    return found


def _parsed(entry: Any) -> Range:
    if isinstance(entry, Mapping):
        return Span.checked(entry)
    if not isinstance(entry, list | tuple) or not entry:
        raise PaclabError("should be a list of choices, or a range such as {low = 0.1, high = 0.9}")
    if all(isinstance(item, Mapping) for item in entry):
        return Spans([Span.checked(item) for item in entry])
    return Choices(list(entry))
