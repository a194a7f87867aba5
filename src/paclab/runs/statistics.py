"""95% confidence intervals."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

Interval = tuple[float, float]

UPPER_QUANTILE = 0.975


class Estimate(NamedTuple):
    """A figure with its 95% confidence interval, if there are enough values for one."""

    value: float
    ci95: Interval | None = None

    @staticmethod
    def of_mean(values: ArrayLike) -> "Estimate | None":
        values = np.asarray(values, float)
        return Estimate(float(values.mean()), mean_interval(values)) if len(values) else None


def mean_interval(values: ArrayLike) -> Interval | None:
    """Student's interval for the mean; None for fewer than two values."""
    from scipy.special import stdtrit

    values = np.asarray(values, float)
    if len(values) < 2:
        return None
    error = values.std(ddof=1) / math.sqrt(len(values))
    mean, margin = float(values.mean()), float(stdtrit(len(values) - 1, UPPER_QUANTILE) * error)
    return mean - margin, mean + margin


def share_interval(successes: int, trials: int) -> Interval:
    """Wilson's interval for a share, which holds near 0 and 1 too."""
    z = NormalDist().inv_cdf(UPPER_QUANTILE)
    centre = (successes + z * z / 2) / (trials + z * z)
    spread = math.sqrt(successes * (trials - successes) / trials + z * z / 4)
    margin = z * spread / (trials + z * z)
    return max(centre - margin, 0.0), min(centre + margin, 1.0)


def median_interval(values: ArrayLike) -> Interval | None:
    """The interval for the median between two order statistics; None for fewer than six values."""
    from scipy.special import bdtr

    values = np.sort(values)
    count = len(values)
    beyond = int(np.count_nonzero(bdtr(np.arange(count // 2), count, 0.5) <= 1 - UPPER_QUANTILE))
    return (float(values[beyond - 1]), float(values[-beyond])) if beyond else None
