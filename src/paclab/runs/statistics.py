"""95% confidence intervals.

They take their quantiles from `scipy.special`. The same intervals in `scipy.stats`, which the tests
hold them to, would add half a second to every command, as that is how long its import takes.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

Interval = tuple[float, float]

UPPER_QUANTILE = 0.975


class Estimate(NamedTuple):
    """A figure with its 95% confidence interval, if there are enough values for one."""

    value: float
    ci95: Interval | None = None

    @property
    def bounds(self) -> Interval:
        """The interval; without one, the value at both ends."""
        return self.ci95 or (self.value, self.value)

    def within(self, least: float, most: float) -> "Estimate":
        """With its interval cut off at values that cannot occur."""
        if self.ci95 is None:
            return self
        low, high = self.ci95
        return Estimate(self.value, (max(low, least), min(high, most)))

    @staticmethod
    def of_mean(values: ArrayLike) -> "Estimate | None":
        values = np.asarray(values, float)
        return Estimate(float(values.mean()), mean_interval(values)) if len(values) else None

    @staticmethod
    def spread_out(estimates: Mapping[str, "Estimate | None"]) -> dict[str, Any]:
        """For JSON: each value under its name, and its interval under `name_ci95`."""
        return {
            name + suffix: part
            for name, estimate in estimates.items()
            for suffix, part in zip(("", "_ci95"), estimate or (None, None), strict=True)
        }


def mean_interval(values: ArrayLike) -> Interval | None:
    """Student's interval for the mean; None for fewer than two values."""
    from scipy.special import stdtrit

    values = np.asarray(values, float)
    if len(values) < 2:
        return None
    error = values.std(ddof=1) / math.sqrt(len(values))
    mean, margin = float(values.mean()), float(stdtrit(len(values) - 1, UPPER_QUANTILE) * error)
    return mean - margin, mean + margin


def share_interval(successes: float, trials: int) -> Interval:
    """Wilson's interval for a share, which holds near 0 and 1 too."""
    from scipy.special import ndtri

    z = float(ndtri(UPPER_QUANTILE))
    centre = (successes + z * z / 2) / (trials + z * z)
    spread = math.sqrt(successes * (trials - successes) / trials + z * z / 4)
    margin = z * spread / (trials + z * z)
    return max(centre - margin, 0.0), min(centre + margin, 1.0)


def paired_share_interval(only_first: int, only_second: int, pairs: int) -> Interval:
    """The interval for a difference of two shares, from the pairs in which just one succeeded.

    Half a pair is added to each of the four kinds, so that it holds for few pairs and for none.
    """
    from scipy.special import ndtri

    ahead, behind, count = only_first + 0.5, only_second + 0.5, pairs + 2
    error = math.sqrt(ahead + behind - (ahead - behind) ** 2 / count) / count
    centre, margin = (ahead - behind) / count, float(ndtri(UPPER_QUANTILE)) * error
    return max(centre - margin, -1.0), min(centre + margin, 1.0)


def median_interval(values: ArrayLike) -> Interval | None:
    """The interval for the median between two order statistics; None for fewer than six values."""
    from scipy.special import bdtr

    values = np.sort(values)
    count = len(values)
    beyond = int(np.count_nonzero(bdtr(np.arange(count // 2), count, 0.5) <= 1 - UPPER_QUANTILE))
    return (float(values[beyond - 1]), float(values[-beyond])) if beyond else None
