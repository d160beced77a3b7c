import numpy as np
from numpy.polynomial import Chebyshev, chebyshev
from scipy import special

from xlbayes.arrays import Array, Numbers, floats, quiet
from xlbayes.distribution import Distribution
from xlbayes.errors import OutOfRange
from xlbayes.families import BetaBinomial, Binomial, NegativeBinomial
from xlbayes.lifetimes.record import Lives
from xlbayes.numerics.condense import condensed
from xlbayes.numerics.roots import solve

_NODES = 192
_NEGLIGIBLE = 25.0  # how far the log density falls before the shape's range ends
_LOG_SHAPES = (-30.0, 20.0)
_MOST_BANDS = 8
_FAILURES_IN_A_BAND = 5  # Cochran's rule for a chi-squared test
_LARGEST_LOG = 700.0


class WeibullLife:
    """The posterior of a Weibull life, by one integral over its shape and with no sampling.

        expected failures of one unit by age t:   H(t) = (t / scale)^shape,   and survival exp(-H(t))

    For repaired units that is the power-law (Crow-AMSAA) process. The prior is flat in the logs of the shape
    and the scale, under which intervals are also exact confidence intervals for a record that ends at a
    failure (Lawless, 1978). For one that ends at a set time it is multiplied by shape^(the share still
    running), which gives the exact limits where nearly all are (Crow's). Given the shape, H is a Gamma.

    >>> fit = WeibullLife(Lives([10, 20, 40], failed=[1, 1, 0], running=[0, 0, 1], repaired=True))
    >>> print(fit.shape_quantiles(np.array([0.5])).round(3))  # the median of Gamma(2, log 4 + log 2)
    [0.807]
    """

    @quiet
    def __init__(self, lives: Lives) -> None:
        self.lives, self._failures = lives, lives.failures
        self._log_ages = np.log(lives.ages / lives.oldest)
        if self._failures < 2 or not lives.failed[:-1].any():
            raise OutOfRange(
                "A Weibull shape needs at least 2 failures, and one of them before the oldest age; "
                'use the model "observed", or assume a constant rate.'
            )
        timed_share = 0 if lives.failed[-1] else lives.running.sum() / lives.leaving.sum()
        self._shape_power = self._failures - 1 + timed_share
        low, high = self._range_of_log_shape()
        unit_nodes = chebyshev.chebpts1(_NODES)
        log_shapes = (low + high) / 2 + (high - low) / 2 * unit_nodes
        self._shapes = np.exp(log_shapes)
        self._log_totals = self._log_total(self._shapes)
        log_density = self._log_density(log_shapes, self._log_totals)
        density = np.exp(log_density - log_density.max())
        weights = density * np.sqrt(1 - unit_nodes**2)  # Gauss-Chebyshev, since the ends are negligible
        self._weights = weights / weights.sum()
        series = density @ chebyshev.chebvander(unit_nodes, _NODES - 1)
        series[0] /= 2
        integral = Chebyshev(series, (low, high)).integ(lbnd=low)
        self._shape_cdf = integral / integral(high)

    def shape_quantiles(self, ps: Array) -> Array:
        log_shapes, cdf = self._shape_cdf.linspace(8193)
        return np.exp(np.interp(ps, np.maximum.accumulate(cdf), log_shapes))

    def life_quantiles(self, failed_share: float, ps: Array) -> Array:
        """Of the age by which that share has failed: 0.1 for the B10 life, and 1 - 1/e for the scale."""
        return self._age_quantiles(np.log(-np.log1p(-failed_share)), ps)

    def mtbf_quantiles(self, ps: Array) -> Array:
        """The mean life, or for repaired units the mean time between failures at the oldest age."""
        if self.lives.repaired:
            return self.lives.oldest / self._hazard_quantiles(np.log(self._shapes), 1 - ps)
        return self._age_quantiles(self._shapes * special.gammaln(1 + 1 / self._shapes), ps)

    @quiet
    def expected_failures(self, start: float, end: Numbers) -> Array:
        """Of one unit that is repaired whenever it fails: the median of the cumulative hazard."""
        return self._hazard_quantiles(self._log_wear(start, end), 0.5)

    @quiet
    def survival(self, start: float, end: Numbers) -> Array:
        """The chance that a unit which has reached `start` has no failure by `end`."""
        ratio = np.exp(self._log_wear(start, end) - self._log_totals)
        return floats(np.exp(-self._failures * np.log1p(ratio)) @ self._weights)

    @quiet
    def survival_quantile(self, start: float, end: Numbers, p: float) -> Array:
        return np.exp(-self._hazard_quantiles(self._log_wear(start, end), 1 - p))

    @quiet
    def forecast(self, further: float) -> Distribution:
        """The failures among the units still running, if each runs `further`, to two moments."""
        lives = self.lives
        ages, counts = lives.ages[lives.running > 0], lives.running[lives.running > 0]
        if not counts.size:
            raise OutOfRange("No unit is still running, so none can fail; list those that are.")
        # A unit's chance is smooth in this power of its age, so a few hundred ages can stand for all.
        power = max(1.0, self._shapes.max() / 2)
        if (powers := (ages / lives.oldest) ** power)[0] > 0:
            powers, counts = condensed(powers, counts)
            ages = lives.oldest * powers ** (1 / power)
        wear = np.exp(np.minimum(self._log_wear(ages, ages + further) - self._log_totals, _LARGEST_LOG / 4))
        if lives.repaired:
            each = counts @ wear
            mean = self._failures * each @ self._weights
            excess = self._failures * (self._failures + 1) * each**2 @ self._weights - mean**2
            return NegativeBinomial(mean**2 / excess, mean)
        scores, weights = special.roots_hermitenorm(12)
        mean = square = 0.0
        for rate, weight in zip(
            special.gammaincinv(self._failures, special.ndtr(scores)), weights, strict=True
        ):
            chances = -np.expm1(-rate * wear)
            share = self._weights * weight / weights.sum()
            mean += counts @ chances @ share
            square += ((counts @ chances) ** 2 + counts @ (chances * (1 - chances))) @ share
        units = lives.running.sum()
        chance = min(mean / units, 1.0)
        correlation = ((square - mean**2) / (mean * (1 - chance)) - 1) / (units - 1)
        if not 1e-9 < correlation < 1:
            return Binomial(units, chance)
        return BetaBinomial(units, chance * (1 / correlation - 1), (1 - chance) * (1 / correlation - 1))

    @quiet
    def fit_p_value(self) -> float:
        """A chi-squared test of failures against those expected, in bands of age (Akritas, 1988).

        Fitting to the ages themselves costs between none and two degrees of freedom (Chernoff and Lehmann,
        1954), of which one is taken. It is NaN where there are too few failures for three bands.
        """
        lives = self.lives
        bands = min(_MOST_BANDS, int(self._failures // _FAILURES_IN_A_BAND))
        ages, so_far = lives.ages[lives.failed > 0], np.cumsum(lives.failed[lives.failed > 0])
        cuts = np.unique(np.searchsorted(so_far, self._failures * np.arange(1, bands) / bands))
        cuts = cuts[cuts < len(ages) - 1]
        if len(cuts) < 2:
            return np.nan
        # An edge lies between two ages, so that rounded ones fall on the right side of it.
        edges = np.append((ages[cuts] + ages[cuts + 1]) / 2, lives.oldest)
        shape = self._shapes[np.argmax(self._weights)]
        wear = (np.minimum(lives.ages, edges[:, None]) / lives.oldest) ** shape @ lives.leaving
        expected = np.diff(wear, prepend=0) * self._failures / wear[-1]
        observed = np.diff([0, *so_far[cuts], self._failures])
        return float(special.chdtrc(len(cuts), 2 * special.rel_entr(observed, expected).sum()))

    def _log_total(self, shapes: Array) -> Array:
        """The log of the sum of age^shape over the units, with the oldest age as 1."""
        return np.log([np.exp(shape * self._log_ages) @ self.lives.leaving for shape in shapes])

    def _log_density(self, log_shapes: Array, log_totals: Array) -> Array:
        fit = np.exp(log_shapes) * (self.lives.failed @ self._log_ages)
        return floats(self._shape_power * log_shapes - self._failures * log_totals + fit)

    def _range_of_log_shape(self) -> tuple[float, float]:
        """The density has one peak, so a coarse grid can close in on it."""
        low, high = _LOG_SHAPES
        while True:
            grid = np.linspace(low, high, 33)
            log_density = self._log_density(grid, self._log_total(np.exp(grid)))
            kept = np.flatnonzero(log_density >= log_density.max() - _NEGLIGIBLE)
            low, high = grid[max(kept[0] - 1, 0)], grid[min(kept[-1] + 1, 32)]
            if len(kept) > 16:
                return low, high

    def _log_wear(self, start: Numbers, end: Numbers) -> Array:
        """log(end^shape - start^shape), with a last axis for the shapes."""
        first, last = (floats(each)[..., None] for each in (start, end))
        log_gain = np.log(-np.expm1(self._shapes * np.log(first / last)))
        return np.where(last > first, self._shapes * np.log(last / self.lives.oldest) + log_gain, -np.inf)

    def _hazard_quantiles(self, log_wear: Array, ps: Numbers) -> Array:
        is_idle = np.asarray(np.isneginf(log_wear).all(axis=-1))
        offsets = np.where(is_idle[..., None], 0, self._log_totals - log_wear)
        return np.where(is_idle, 0, np.exp(self._gamma_quantiles(np.ones(_NODES), offsets, ps)))

    def _age_quantiles(self, log_hazard: Numbers, ps: Array) -> Array:
        """Of the age at which H reaches exp(log_hazard)."""
        log_youth = self._gamma_quantiles(self._shapes, self._log_totals + log_hazard, 1 - ps)
        return np.exp(np.minimum(np.log(self.lives.oldest) - log_youth, _LARGEST_LOG))

    @quiet
    def _gamma_quantiles(self, slopes: Array, offsets: Array, ps: Numbers) -> Array:
        """Of a quantity y, where given the shape exp(slope y + offset) is Gamma(failures, 1)."""
        wanted = np.broadcast_shapes(offsets.shape[:-1], np.shape(ps))
        offsets = np.broadcast_to(offsets, (*wanted, _NODES)).reshape(-1, _NODES)
        scores = np.broadcast_to(special.ndtri(floats(ps)), wanted).ravel()

        def excess(y: Array, rows: Array) -> Array:
            cdf = (
                special.gammainc(self._failures, np.exp(slopes * y[:, None] + offsets[rows])) @ self._weights
            )
            return floats(special.ndtri(np.minimum(cdf, 1)) - scores[rows])

        peak = np.argmax(self._weights)
        start = (np.log(self._failures) - offsets[:, peak]) / slopes[peak]
        scale = 1 / (slopes[peak] * np.sqrt(self._failures))
        return solve(excess, start, scale, -np.inf, np.inf, np.arange(len(start))).reshape(wanted)
