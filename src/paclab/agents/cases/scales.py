"""Binning quantities of any scale, by what training has seen of them."""

from typing import NamedTuple

import numpy as np

from paclab.games.dice import uniform
from paclab.jit import Record, inlined

SAMPLE_SIZE = 2048
LEAST, MOST = range(2)
INFINITE = 2.0**100
"""Stands for infinity, which files do not hold."""
BEYOND = 0.25
"""Infinity is binned as if it lay this share of the range beyond the other values."""


class Sample(NamedTuple):
    rows: np.ndarray
    """[row, quantity]: drawn evenly from all that was seen."""
    extremes: np.ndarray
    """[LEAST or MOST, quantity]."""
    seen: np.ndarray
    """One count of rows."""


def new_sample(width: int) -> Sample:
    rows, extremes = (np.zeros((count, width), np.float32) for count in (SAMPLE_SIZE, 2))
    return Sample(rows, extremes, np.zeros(1, np.int64))


@inlined
def note(sample: Sample, quantities: np.ndarray, dice: Record) -> None:
    """Reservoir sampling."""
    seen, extremes = sample.seen[0], sample.extremes
    row = seen if seen < SAMPLE_SIZE else int(uniform(dice) * (seen + 1))
    for n in range(len(quantities)):
        extremes[LEAST, n] = min(extremes[LEAST, n], quantities[n]) if seen else quantities[n]
        extremes[MOST, n] = max(extremes[MOST, n], quantities[n]) if seen else quantities[n]
        if row < SAMPLE_SIZE:
            sample.rows[row, n] = quantities[n]
    sample.seen[0] += 1


def fitted_edges(sample: Sample, bins: int) -> np.ndarray:
    """[quantity, edge]: the rising values at which the second and later bins begin."""
    rows = np.concatenate([sample.rows[: sample.seen[0]], sample.extremes])
    return np.array([_edges(column, bins) for column in rows.T], np.float32)


def _edges(column: np.ndarray, bins: int) -> np.ndarray:
    """Halfway between bins of equal width, which one far value spoils, and of equal counts, which
    blur what is rare. A few distinct values get a bin each."""
    finite = column[abs(column) < INFINITE].astype(float)
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
    beyond = (high - low) * BEYOND or max(abs(high), 1.0)
    values, counts = np.unique(np.clip(column, low - beyond, high + beyond), return_counts=True)
    cuts = np.arange(1, bins) / bins
    if len(values) == 1:
        return np.where(cuts <= 0.5, values[0], np.nextafter(np.float32(values[0]), np.inf))
    places = _stretched(np.arange(len(values)))
    if len(values) > bins:
        places = (_stretched(values.astype(float)) + _stretched(counts.cumsum() - counts / 2)) / 2
    return np.interp(cuts, places, values)


def _stretched(rising: np.ndarray) -> np.ndarray:
    return (rising - rising[0]) / (rising[-1] - rising[0])


@inlined
def bin_quantities(edges: np.ndarray, quantities: np.ndarray, case: np.ndarray) -> None:
    """Make them finite, and write their bins into the end of a case."""
    first = len(case) - len(quantities)
    for n in range(len(quantities)):
        quantities[n], passed = max(min(quantities[n], INFINITE), -INFINITE), 0
        for edge in range(edges.shape[1]):
            passed += quantities[n] >= edges[n, edge]
        case[first + n] = passed
