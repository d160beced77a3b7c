import numpy as np

from xlbayes import validate
from xlbayes.arrays import Array, Numbers, Shape, choose
from xlbayes.distribution import ZERO, Pair
from xlbayes.distribution.measure import landmarks_around
from xlbayes.distribution.modes import before_step
from xlbayes.distribution.tabulated import Tabulated
from xlbayes.numerics.beta import beta_log_density
from xlbayes.numerics.memo import CountMemo
from xlbayes.numerics.point import Point


class BetaBinomial(Tabulated):
    """Successes in `trials` when their probability is Beta: the prediction of the binomial model.

        P(k) = C(trials, k) B(alpha + k, beta + trials - k) / B(alpha, beta)

    >>> print(BetaBinomial(20, 3, 9).mean())
    5.0
    """

    counts = True

    def __init__(self, trials: Numbers, alpha: Numbers, beta: Numbers) -> None:
        self.trials = validate.count("trials", trials)
        self.alpha = validate.positive("alpha", alpha)
        self.beta = validate.positive("beta", beta)
        self._tabulate()
        self._memo = CountMemo(self._row.size)

    def support(self) -> Pair:
        return ZERO, self.trials

    def spread(self) -> Pair:
        return self._mean(), np.sqrt(self._variance())

    def single_peak(self) -> Array:
        return (self.alpha >= 1) | (self.beta >= 1)

    def seeds(self) -> list[Point]:
        return [landmarks_around(self.axis, *self.spread())]

    def log_kernel(self, point: Point) -> Array:
        return self._memo.read("density", self._row, point.x, BetaBinomial._log_mass, self)

    def _log_mass(self, hits: Array) -> Array:
        # Likelihood times prior over posterior holds at any p; at the posterior's mean nothing cancels.
        misses = self.trials - hits
        alpha, beta = self.alpha + hits, self.beta + misses
        p = Point(alpha / (alpha + beta), complement=beta / (alpha + beta))
        log_likelihood = beta_log_density(hits + 1, misses + 1, p) - np.log1p(self.trials)
        return log_likelihood + beta_log_density(self.alpha, self.beta, p) - beta_log_density(alpha, beta, p)

    def _log_density(self, point: Point) -> Array:
        return self.log_kernel(point)

    def _mean(self) -> Array:
        return self.trials * self.alpha / (self.alpha + self.beta)

    def _variance(self) -> Array:
        total = self.alpha + self.beta
        return self._mean() * (self.beta / total) * (total + self.trials) / (total + 1)

    def _mode(self) -> Array:
        rise, fall = self.alpha - 1, self.beta - 1
        inner = before_step((self.trials + 1) * rise / (rise + fall), self.trials)
        at_an_end = choose((rise == fall) & (self.trials > 0), np.nan, self.trials * (rise > fall))
        return choose((rise > 0) & (fall > 0), inner, at_an_end)

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Array:
        return rng.binomial(self.trials.astype(np.int64), rng.beta(self.alpha, self.beta, shape))
