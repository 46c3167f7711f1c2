"""Means with 95% confidence intervals, which widen when items share a source."""

import math
from collections.abc import Mapping
from typing import NamedTuple

_Z = 1.959964
_SMALL_T = {1: 12.706, 2: 4.303, 3: 3.182}

Clusters = Mapping[tuple[float, int], int]
"""For each sum of values and number of items, how many independent sources have them."""


class Estimate(NamedTuple):
    """A figure, and the interval that holds the true one with 95% confidence."""

    value: float
    low: float
    high: float


def estimate_share(clusters: Clusters, most: float | None = None) -> Estimate:
    """The mean of values from 0 to 1.

    Wilson's interval, which stays honest at 0% and 100%, on as many independent items as the
    values are worth (Korn and Graubard's effective sample size). That is at most their number, or
    `most`. Where the sources do not differ at all, it is the number of sources.
    """
    value, count, margin = _spread(clusters)
    worth: float = sum(clusters.values())
    if 1e-9 < margin < math.inf:
        worth = min(most or count, value * (1 - value) * (_Z / margin) ** 2)
    pull = _Z**2 / worth
    centre = (value + pull / 2) / (1 + pull)
    half = math.sqrt(pull * value * (1 - value) + pull**2 / 4) / (1 + pull)
    return Estimate(value, min(value, max(0.0, centre - half)), max(value, min(1.0, centre + half)))


def estimate_mean(clusters: Clusters) -> Estimate:
    """The mean of values of any size, with Student's interval, which is endless for one source."""
    value, _, margin = _spread(clusters)
    return Estimate(value, value - margin, value + margin)


def _spread(clusters: Clusters) -> tuple[float, int, float]:
    """The mean, the number of items, and half the interval by the cluster-robust standard error."""
    count = sum(size * times for (_, size), times in clusters.items())
    value = math.fsum(total * times for (total, _), times in clusters.items()) / count
    sources = sum(clusters.values())
    if sources == 1:
        return value, count, math.inf
    squares = math.fsum((total - value * size) ** 2 * n for (total, size), n in clusters.items())
    return (
        value,
        count,
        _student(sources - 1) * math.sqrt(squares * sources / (sources - 1)) / count,
    )


def _student(freedom: int) -> float:
    """The 97.5% quantile of Student's t, to 0.01, by its series in 1/freedom."""
    series = _Z + 2.3723 / freedom + 2.8225 / freedom**2 + 2.5558 / freedom**3
    return _SMALL_T.get(freedom, series)
