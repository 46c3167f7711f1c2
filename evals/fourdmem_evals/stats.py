"""A task's values as scores with 95% confidence intervals."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from fourdmem_evals.results import Score
from fourdmem_harness.report import Better
from fourdmem_harness.stats import Clusters, estimate_mean, estimate_share

Sources = Sequence[Hashable] | None


def share(
    metric: str,
    system: str,
    values: Sequence[float],
    sources: Sources = None,
    better: Better = "higher",
) -> Score:
    """The mean of values from 0 to 1, or of booleans. `sources` names where each came from."""
    if len(set(sources or ())) > 1 and len(set(values)) > 1:
        clusters = _clusters(values, sources)
    else:
        # Only the mean matters to the plain Wilson interval.
        clusters = {(math.fsum(values) / len(values), 1): len(values)}
    value, low, high = estimate_share(clusters)
    return Score(metric, system, value, len(values), (low, high), better)


def mean(
    metric: str,
    system: str,
    values: Sequence[float],
    sources: Sources = None,
    better: Better = None,
) -> Score:
    """The mean of values of any size, such as token counts."""
    several = len(set(sources or ())) > 1
    value, low, high = estimate_mean(_clusters(values, sources if several else None))
    interval = (low, high) if len(values) > 1 else None
    return Score(metric, system, value, len(values), interval, better)


def _clusters(values: Sequence[float], sources: Sources) -> Clusters:
    groups: dict[Hashable, list[float]] = defaultdict(list)
    for source, value in zip(sources or range(len(values)), values, strict=True):
        groups[source].append(value)
    return Counter((math.fsum(group), len(group)) for group in groups.values())
