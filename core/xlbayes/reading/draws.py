"""Seeded draws, and summaries of columns of draws."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from xlbayes import validate
from xlbayes.arrays import Array, floats, quiet
from xlbayes.distribution import Distribution
from xlbayes.distribution.dependence import require_independent
from xlbayes.families.dirichlet import Share, rival_shares


def sample_columns(distributions: Sequence[Distribution], draws: int, seed: int) -> list[Array]:
    """Draws of each. A column depends only on the seed, its own text and its equals or rivals before it.

    Shares of one Dirichlet are drawn jointly, by stick-breaking: each takes a Beta's part of what is left.
    """
    for a, b in combinations([each for each in distributions if each.origins()], 2):
        if not rival_shares(a, b):
            require_independent(a, b)
    earlier: Counter[str] = Counter()
    sticks: dict[tuple[Array, int], tuple[Array, Array]] = {}
    columns = []
    for distribution in distributions:
        text = repr(distribution)
        identity = int.from_bytes(hashlib.sha256(f"{seed} {earlier[text]} {text}".encode()).digest())
        rng = np.random.default_rng(identity)
        if isinstance(distribution, Share):
            taken, left = sticks.get(key := (distribution.source, earlier[text]), (0.0, np.ones(draws)))
            rest = distribution.rest_without(taken)
            part = rng.beta(distribution.alpha, rest, draws) if rest else 1.0
            columns.append(left * part)
            sticks[key] = taken + distribution.alpha, left * (1 - part)
        else:
            columns.append(distribution.sample(draws, rng))
        earlier[text] += 1
    return columns


def _all_whole(draws: Array) -> bool:
    return bool((draws == np.rint(draws)).all())


@quiet
def mode_of(draws: Array) -> float:
    """The most frequent whole number, or else the peak of a kernel density estimate; NaN at a tie."""
    low, lower, upper, high = np.quantile(draws, [0.001, 0.25, 0.75, 0.999])
    if lower == upper or (_all_whole(draws) and upper - lower < 30):
        values, repeats = np.unique(draws, return_counts=True)
        return float(values[repeats.argmax()]) if (repeats == repeats.max()).sum() == 1 else np.nan
    # The bandwidth shrinks as n^(-1/7), the best rate for placing a peak.
    bandwidth = 0.7 * (upper - lower) * draws.size ** (-1 / 7)
    low, high = max(low, lower - 50 * bandwidth), min(high, upper + 50 * bandwidth)
    heights, edges = np.histogram(draws, 1000, (low, high))
    offsets = np.arange(-999, 1000) * (edges[1] - edges[0]) / bandwidth
    peak = np.convolve(heights, np.exp(-(offsets**2) / 2), "valid").argmax()
    return float(edges[peak] + edges[peak + 1]) / 2


@quiet
def histograms(
    columns: Sequence[Array], bins: int = 50, low: float | None = None, high: float | None = None
) -> tuple[Array, list[Array]]:
    """Bin midpoints, and each column's density there. Draws outside the bins still count in its total."""
    start = floats(min(column.min() for column in columns) if low is None else low)
    stop = floats(max(column.max() for column in columns) if high is None else high)
    if all(map(_all_whole, columns)):
        start, stop = np.ceil(start) - 0.5, np.floor(stop) + 0.5
        validate.ordered(start, stop)
        width = np.ceil((stop - start) / bins)
        edges = start + width * np.arange(int(np.ceil((stop - start) / width)) + 1)
    else:
        if start == stop and low is None and high is None:
            start, stop = start - 0.5, stop + 0.5
        validate.ordered(start, stop)
        width, edges = (stop - start) / bins, np.linspace(start, stop, bins + 1)
    return edges[:-1] / 2 + edges[1:] / 2, [np.histogram(c, edges)[0] / (c.size * width) for c in columns]
