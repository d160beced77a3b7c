import numpy as np
from numpy.polynomial import chebyshev
from scipy import special

from xlbayes.arrays import Array, Numbers, floats, quiet
from xlbayes.distribution import Distribution
from xlbayes.errors import OutOfRange
from xlbayes.families import BetaBinomial, Binomial, NegativeBinomial
from xlbayes.lifetimes.likelihood import NEGLIGIBLE, LifeLikelihood, running_shares
from xlbayes.lifetimes.record import Lives
from xlbayes.numerics.condense import condensed
from xlbayes.numerics.roots import solve

_NODES = 192
_LOG_SHAPES = (-30.0, 20.0)
_STEEP = 5.0  # a shape that few real parts exceed
_MOST_BANDS = 8
_FAILURES_IN_A_BAND = 5  # Cochran's rule for a chi-squared test
_LARGEST_LOG = 700.0


class WeibullLife:
    """The posterior of a Weibull life, by integration over its shape and scale, with no sampling.

        expected failures of one unit by age t:   H(t) = (t / scale)^shape,   and survival exp(-H(t))

    For repaired units that is the power-law (Crow-AMSAA) process. The prior is flat in the logs of the shape
    and the scale, under which intervals are also exact confidence intervals for a record that ends at a
    failure (Lawless, 1978). For one that ends at a set time it is multiplied by shape^(the share still
    running), which gives the exact limits where nearly all are (Crow's).

    Inspections cannot tell a steep curve from a steeper one, nor first inspections a flat one from a flatter,
    and under that prior there might be no posterior. So it moves, as far as the intervals are wide and start
    from 0, towards an exponential with a mean of 5. Timed failures leave it as it is.

    >>> fit = WeibullLife(Lives([10, 20, 40], failed=[1, 1, 0], running=[0, 0, 1], repaired=True))
    >>> print(fit.shape_quantiles(np.array([0.5])).round(3))  # the median of Gamma(2, log 4 + log 2)
    [0.807]
    """

    @quiet
    def __init__(self, lives: Lives) -> None:
        self.lives, self._failures = lives, lives.failures
        starts, ends, counts = lives.found
        if self._failures < 2 or not (lives.failed[:-1].any() or starts.any()):
            raise OutOfRange(
                "A Weibull shape needs at least 2 failures, and one of them before the oldest age or between "
                'two inspections; use the model "observed", or assume a constant rate.'
            )
        self._likelihood = LifeLikelihood(lives)
        running_share = 0 if lives.timed[-1] else lives.running.sum() / lives.leaving.sum()
        first_share = counts[starts == 0].sum() / self._failures
        self._prior_power = first_share + (1 - first_share) * (running_share - 1)
        self._prior_rate = counts @ (1 - starts / ends) / self._failures / _STEEP
        low, high = self._range = self._range_of_log_shape()
        unit_nodes = chebyshev.chebpts1(_NODES)
        log_shapes = (low + high) / 2 + (high - low) / 2 * unit_nodes
        self._shapes = np.exp(log_shapes)
        self._levels = self._likelihood.given(self._shapes)
        self._log_totals = self._levels.log_totals
        log_density = self._log_prior(log_shapes) + self._levels.log_masses()
        self._density = np.exp(log_density - log_density.max())
        weights = self._density * np.sqrt(1 - unit_nodes**2)  # Gauss-Chebyshev, since the ends are negligible
        self._weights, self._peak = weights / weights.sum(), np.argmax(weights)

    def shape_quantiles(self, ps: Array) -> Array:
        cdf = running_shares(self._density, 8192)
        return np.exp(np.interp(ps, cdf, np.linspace(*self._range, len(cdf))))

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
        return floats(self._levels.survival(ratio) @ self._weights)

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
        mean = square = 0.0
        for rate, weight in zip(*self._levels.rule(), strict=True):
            chances = -np.expm1(-rate * wear)
            share = self._weights * weight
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
        # An edge lies between two timed ages, so that rounded ones fall on the right side of it.
        is_timed = lives.timed[lives.failed > 0][cuts] > 0
        edges = np.append(ages[cuts] + is_timed * np.diff(ages)[cuts] / 2, lives.oldest)[:, None]
        log_hazard = (self._levels.peaks - self._log_totals)[self._peak]

        def hazards(ages: Array) -> Array:
            """Cumulative, up to each edge at most."""
            return np.exp(
                log_hazard + self._shapes[self._peak] * np.log(np.minimum(ages, edges) / lives.oldest)
            )

        (reached, units), (starts, ends, counts) = lives.reached(), lives.found
        # A failure that was found later counts, and was at risk, in each band as far as the curve says.
        within = np.maximum(hazards(ends) - hazards(starts), 1e-300)
        chances = -np.expm1(-within)
        at_risk = (chances - within * np.exp(-within[-1])) / chances[-1]
        expected = np.diff(hazards(reached) @ units + at_risk @ counts, prepend=0)
        observed = np.diff((lives.ages <= edges) @ lives.timed + chances / chances[-1] @ counts, prepend=0)
        return float(special.chdtrc(len(cuts), 2 * special.kl_div(observed, expected).sum()))

    def _log_prior(self, log_shapes: Array) -> Array:
        """For the log of the shape, with the level's flat."""
        return floats(self._prior_power * log_shapes - self._prior_rate * np.exp(log_shapes))

    def _range_of_log_shape(self) -> tuple[float, float]:
        """The density has one peak, so a coarse grid can close in on it."""
        low, high = _LOG_SHAPES
        while True:
            grid = np.linspace(low, high, 33)
            log_density = self._log_prior(grid) + self._likelihood.given(np.exp(grid)).log_heights()
            kept = np.flatnonzero(log_density >= log_density.max() - NEGLIGIBLE)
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
        return np.where(is_idle, 0, np.exp(self._level_quantiles(np.ones(_NODES), offsets, ps)))

    def _age_quantiles(self, log_hazard: Numbers, ps: Array) -> Array:
        """Of the age at which H reaches exp(log_hazard)."""
        log_youth = self._level_quantiles(self._shapes, self._log_totals + log_hazard, 1 - ps)
        return np.exp(np.minimum(np.log(self.lives.oldest) - log_youth, _LARGEST_LOG))

    @quiet
    def _level_quantiles(self, slopes: Array, offsets: Array, ps: Numbers) -> Array:
        """Of a quantity y, where given the shape the level is slope y + offset."""
        wanted = np.broadcast_shapes(offsets.shape[:-1], np.shape(ps))
        offsets = np.broadcast_to(offsets, (*wanted, _NODES)).reshape(-1, _NODES)
        scores = np.broadcast_to(special.ndtri(floats(ps)), wanted).ravel()

        def excess(y: Array, rows: Array) -> Array:
            cdf = self._levels.cdf(slopes * y[:, None] + offsets[rows]) @ self._weights
            return floats(special.ndtri(np.minimum(cdf, 1)) - scores[rows])

        peak = self._peak
        start = (self._levels.peaks[peak] - offsets[:, peak]) / slopes[peak]
        scale = 1 / (slopes[peak] * np.sqrt(self._failures))
        return solve(excess, start, scale, -np.inf, np.inf, np.arange(len(start))).reshape(wanted)
