"""Families of positive measurements, such as times to failure."""

import numpy as np
from scipy import special

from xlbayes import validate
from xlbayes.arrays import Array
from xlbayes.numerics.stirling import LOG_ROOT_TWO_PI
from xlbayes.sampling.fits.base import (
    LOG_SD,
    FamilyFit,
    Frequencies,
    RoughEstimate,
    location,
    positive,
    rough_sd,
)


def _log_sd(log_life: float, logs: Array) -> float:
    """For the prior of a typical life: the further beyond the data it is estimated to lie, the wider.

    A few failures can put that distance out by a factor of two or three.
    """
    return float(np.hypot(LOG_SD, 4 * max(log_life - logs.max(), 0)))


def _tilt(values: Array, failed: Array) -> float:
    """The factor on the median of a shape's prior that multiplies its density by shape^(share running).

    A test that ends at a set time needs that for its intervals to cover, as in `WeibullLife`.
    """
    return 1.0 if failed[values == values.max()].any() else float(np.exp((1 - failed.mean()) * LOG_SD**2))


class LifetimeFit(FamilyFit):
    """A family of positive values, of which a censored one may be 0."""

    def checked(self, values: Array, failed: Array) -> Array:
        validate.positive("a value of observations", values[failed])
        return validate.non_negative("a value of observations", values)


class WeibullFit(LifetimeFit):
    """P(X > x) = exp(-(x / scale)^shape): lives with wear or with early failures."""

    observed_cost = censored_cost = 1

    def estimates(self, values: Array, failed: Array) -> list[RoughEstimate]:
        logs = np.log(values)
        shape = np.pi / np.sqrt(6) / rough_sd(logs, failed)
        log_scale = (special.logsumexp(shape * logs) - np.log(max(failed.sum(), 1))) / shape
        return [
            positive("shape", shape, tilt=_tilt(values, failed)),
            positive("scale", np.exp(log_scale), _log_sd(log_scale, logs)),
        ]

    def log_density(self, data: Frequencies, *parameters: Array) -> list[Array]:
        value, by_shape, by_scale = self.censored_terms(data, *parameters)
        shape, scale = (column[:, 0] for column in parameters)
        count = data.repeats.sum()
        logs = np.log(data.values) @ data.repeats - count * np.log(scale)
        return [
            value + count * np.log(shape / scale) + (shape - 1) * logs,
            by_shape + count / shape + logs,
            by_scale - count * shape / scale,
        ]

    def censored_terms(self, data: Frequencies, *parameters: Array) -> list[Array]:
        shape, scale = parameters
        logs = np.log(data.values) - np.log(scale)
        hazards = np.exp(shape * logs)
        total = hazards @ data.repeats
        return [-total, -(hazards * logs) @ data.repeats, total * (shape / scale)[:, 0]]


class GammaFit(LifetimeFit):
    """f(x) is proportional to x^(shape - 1) exp(-rate x): waits and skewed amounts."""

    def estimates(self, values: Array, failed: Array) -> list[RoughEstimate]:
        # The variance of the log is near 1 / shape + 1 / shape^2, and only the latter among the earliest.
        variance, share = rough_sd(np.log(values), failed) ** 2, failed.mean()
        shape = (share + np.sqrt(share**2 + 4 * variance)) / (2 * variance)
        rate = shape / values.mean()
        if 0 < share < 0.5:  # most lives were cut short, so their mean is far too low
            rate = min(rate, special.gammaincinv(shape, share) / values[~failed].mean())
        return [
            positive("shape", shape, tilt=_tilt(values, failed)),
            positive("rate", rate, _log_sd(np.log(shape / rate), np.log(values))),
        ]

    def totals(self, values: Array) -> list[Array]:
        return [values, np.log(values)]

    def log_density(self, data: Frequencies, *parameters: Array) -> list[Array]:
        shape, rate = (column[:, 0] for column in parameters)
        total, total_log = self.sums
        logs = self.count * np.log(rate) + total_log
        return [
            shape * logs - total_log - rate * total - self.count * special.gammaln(shape),
            logs - self.count * special.digamma(shape),
            self.count * shape / rate - total,
        ]

    def censored_terms(self, data: Frequencies, *parameters: Array) -> list[Array]:
        return self.differenced(
            lambda shape, rate: special.gammaincc(shape, rate * data.values), data, parameters
        )


class LogNormalFit(LifetimeFit):
    """log X ~ Normal(meanlog, sdlog): repair times and fatigue lives."""

    censored_cost = 4

    def estimates(self, values: Array, failed: Array) -> list[RoughEstimate]:
        logs = np.log(values)
        self._origin, sd = logs.mean(), rough_sd(logs, failed)
        return [location("meanlog", self._origin, sd), positive("sdlog", sd, tilt=1 / _tilt(values, failed))]

    def totals(self, values: Array) -> list[Array]:
        offsets = np.log(values) - self._origin
        return [offsets, offsets**2]

    def log_density(self, data: Frequencies, *parameters: Array) -> list[Array]:
        meanlog, sdlog = (column[:, 0] for column in parameters)
        (total, total_square), mean = self.sums, meanlog - self._origin
        squares = (total_square - 2 * mean * total + self.count * mean**2) / sdlog**2
        return [
            -squares / 2 - self.count * np.log(sdlog),
            (total - self.count * mean) / sdlog**2,
            (squares - self.count) / sdlog,
        ]

    def censored_terms(self, data: Frequencies, *parameters: Array) -> list[Array]:
        meanlog, sdlog = parameters
        z = (np.log(data.values) - meanlog) / sdlog
        log_tails = special.log_ndtr(-z)
        hazards = np.exp(-(z**2) / 2 - LOG_ROOT_TWO_PI - log_tails) / sdlog
        return [terms @ data.repeats for terms in (log_tails, hazards, hazards * z)]
