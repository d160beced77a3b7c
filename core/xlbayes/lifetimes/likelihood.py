"""The likelihood of lives under a Weibull curve, as a function of its scale for each of several shapes.

Given the shape, the scale is carried by the *level*: the log of the cumulative hazard that all the units
are known to have come through. Apart from a factor that depends on the shape alone,

    likelihood = exp(timed failures x level - e^level) x the product of (1 - exp(-e^(level + gap)))

with a term for each failure that was found later. Its gap is the log of the hazard within its interval,
over that which was come through. The log of this is concave in the level.
"""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev
from scipy import special

from xlbayes.arrays import Array, Numbers, floats
from xlbayes.lifetimes.record import Intervals, Lives
from xlbayes.numerics.condense import condensed
from xlbayes.numerics.roots import solve

NEGLIGIBLE = 25.0  # how far a log density falls before its range ends
_LEVEL_NODES, _TABLE_STEPS = 56, 512
_TINY = 1e-300
_BINS = 24, 12  # of intervals, by their ends and by their lengths


class LifeLikelihood:
    """What `lives` say of a Weibull curve, with the oldest age as the unit of time."""

    def __init__(self, lives: Lives) -> None:
        self._timed = lives.timed.sum()
        self._log_product = lives.timed @ np.log(lives.ages / lives.oldest)
        ages, units = lives.reached()
        self._log_greatest = np.log(ages.max() / lives.oldest)
        # A power of an age is smooth in this, so a few hundred ages can stand for all.
        self._log_youths, self._units = condensed(np.log(ages.max() / ages) + _TINY, units)
        log_ends, self._log_ratios, self._counts = _few(lives.found)
        self._log_ends = log_ends - np.log(lives.oldest)

    def given(self, shapes: Array) -> "Levels":
        sums = np.exp(-np.outer(shapes, self._log_youths)) @ self._units
        log_totals = np.log(sums) + shapes * self._log_greatest
        log_factors = self._timed * (np.log(shapes) - log_totals) + shapes * self._log_product
        if not self._counts.size:
            return Levels(log_totals, log_factors, self._timed)
        column = shapes[:, None]
        gaps = column * self._log_ends + np.log(-np.expm1(-column * self._log_ratios)) - log_totals[:, None]
        return _InspectedLevels(log_totals, log_factors, self._timed, gaps, self._counts)


class Levels:
    """The level's posterior under a flat prior, for each shape. With every failure timed, e^level is a Gamma.

    `log_totals` are the logs of the sums of age^shape, so H(oldest age) = exp(level - log_totals).
    """

    def __init__(self, log_totals: Array, log_factors: Array, timed: float) -> None:
        self.log_totals, self._log_factors, self._timed = log_totals, log_factors, timed
        self.peaks = np.full(len(log_totals), np.log(timed))

    def log_heights(self) -> Array:
        """Of the likelihood at each peak, up to a constant."""
        return self._log_factors

    def log_masses(self) -> Array:
        """Of the likelihood's integral over the level, up to a constant."""
        return self._log_factors

    def cdf(self, levels: Array) -> Array:
        return floats(special.gammainc(self._timed, np.exp(levels)))

    def survival(self, shares: Array) -> Array:
        """The mean of exp(-share e^level)."""
        return np.exp(-self._timed * np.log1p(shares))

    def rule(self) -> tuple[Array, Array]:
        """Values of e^level and their weights, with a row for each node, to take the mean of a function."""
        scores, weights = special.roots_hermitenorm(12)
        return special.gammaincinv(self._timed, special.ndtr(scores)), weights / weights.sum()


class _InspectedLevels(Levels):
    """With failures in intervals the posterior has no name, and is integrated on Chebyshev nodes."""

    def __init__(
        self, log_totals: Array, log_factors: Array, timed: float, gaps: Array, counts: Array
    ) -> None:
        super().__init__(log_totals, log_factors, timed + counts.sum())
        self._timed, self._gaps, self._counts = timed, gaps, counts
        self._spread = (timed + counts.sum()) ** -0.5  # the least SD that the level can have

        def excess(levels: Array, rows: Array) -> Array:
            hazards = self._hazards(levels, rows)
            return floats(levels - np.log(timed + hazards / np.expm1(hazards) @ counts)) / self._spread

        self.peaks = self._search(excess, self.peaks, -np.inf, self.peaks + 1)
        self._heights = self._log_density(self.peaks)

    def log_heights(self) -> Array:
        return self._log_factors + self._heights

    def log_masses(self) -> Array:
        self._low, self._high = self._end(-1), self._end(1)
        unit_nodes = chebyshev.chebpts1(_LEVEL_NODES)
        self._nodes = self._low + np.outer((unit_nodes + 1) / 2, self._high - self._low)
        density = np.exp([self._log_density(each) - self._heights for each in self._nodes])
        weights = density * np.sqrt(1 - unit_nodes[:, None] ** 2)
        self._weights = weights / weights.sum(axis=0)
        self._table = running_shares(density, _TABLE_STEPS)
        return floats(self.log_heights() + np.log(weights.sum(axis=0) * (self._high - self._low)))

    def cdf(self, levels: Array) -> Array:
        places = np.clip((levels - self._low) / (self._high - self._low), 0, 1) * _TABLE_STEPS
        steps, shapes = np.minimum(places.astype(np.intp), _TABLE_STEPS - 1), np.arange(len(self.peaks))
        before, after = self._table[steps, shapes], self._table[steps + 1, shapes]
        return floats(before + (places - steps) * (after - before))

    def survival(self, shares: Array) -> Array:
        return floats(
            sum(weight * np.exp(-shares * value) for value, weight in zip(*self.rule(), strict=True))
        )

    def rule(self) -> tuple[Array, Array]:
        return np.exp(self._nodes), self._weights

    def _hazards(self, levels: Array, rows: Array | slice) -> Array:
        """Within each interval. Beyond these limits, a failure there is impossible or certain."""
        return np.exp(np.clip(levels[:, None] + self._gaps[rows], -700, 6))

    def _log_density(self, levels: Array, rows: Array | slice = slice(None)) -> Array:
        found = np.log(-np.expm1(-self._hazards(levels, rows))) @ self._counts
        return floats(self._timed * levels - np.exp(levels) + found)

    def _end(self, side: int) -> Array:
        """Where the density has become negligible, below each peak or above it."""
        score = np.sqrt(2 * NEGLIGIBLE)

        def excess(distances: Array, rows: Array) -> Array:
            fall = self._heights[rows] - self._log_density(self.peaks[rows] + side * distances, rows)
            return floats(np.sqrt(2 * np.maximum(fall, 0)) - score)

        start = np.full(len(self.peaks), score * self._spread)
        return self.peaks + side * self._search(excess, start, 0, np.inf)

    def _search(self, excess: Callable[..., Array], start: Array, low: Numbers, high: Numbers) -> Array:
        return solve(excess, start, self._spread, low, high, np.arange(len(start)), tolerance=0.01)


def running_shares(density: Array, steps: int) -> Array:
    """The share of a density's integral at even steps across its range, given at Chebyshev nodes."""
    count = len(density)
    series = chebyshev.chebvander(chebyshev.chebpts1(count), count - 1).T @ density
    series[0] /= 2
    integral = chebyshev.chebvander(np.linspace(-1, 1, steps + 1), count) @ chebyshev.chebint(series, lbnd=-1)
    return floats(np.maximum.accumulate(np.clip(integral / integral[-1], 0, 1)))


def _few(found: Intervals) -> tuple[Array, Array, Array]:
    """The logs of the ends and of the ends over the starts, and the counts, of a few hundred intervals.

    Of more, neighbours merge at their average, on axes along which a failure's log chance is nearly straight.
    """
    pairs, places = np.unique(found.ends + 1j * found.starts, return_inverse=True)
    counts, is_first = np.bincount(places, found.counts), pairs.imag == 0
    log_ends, log_ratios = np.log(pairs.real), np.log1p((pairs.real - pairs.imag) / pairs.imag)
    if len(pairs) <= np.prod(_BINS):
        return log_ends, log_ratios, counts
    lengths = np.log(np.minimum(log_ratios, 1e300))
    by_end = _bins(log_ends, _BINS[0])
    by_length = np.full(len(pairs), _BINS[1])
    by_length[~is_first] = _bins(lengths[~is_first], _BINS[1])
    by_end[is_first] = _bins(log_ends[is_first], 4 * _BINS[0])
    cells = np.unique(by_end * (_BINS[1] + 1) + by_length, return_inverse=True)[1]
    totals = np.bincount(cells, counts)
    log_ends, lengths = (np.bincount(cells, counts * each) / totals for each in (log_ends, lengths))
    return log_ends, np.exp(lengths), totals


def _bins(values: Array, count: int) -> Array:
    """Half of the edges are spaced by rank and half evenly, so that no bin is long in either sense."""
    if not values.size:
        return values
    by_rank = np.quantile(values, np.arange(1, count // 2) / (count // 2))
    evenly = np.linspace(values.min(), values.max(), count // 2 + 2)[1:-1]
    return np.searchsorted(np.union1d(by_rank, evenly), values)
