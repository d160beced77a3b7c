"""The values that each family takes, and the rough estimates on which its default priors are centred."""

import numpy as np
from scipy import special

from xlbayes import validate
from xlbayes.arrays import Array
from xlbayes.errors import OutOfRange
from xlbayes.families import Beta, Gamma, LogNormal, NegativeBinomial, Normal, StudentT, Weibull
from xlbayes.modelling.fits.base import FamilyFit, RoughEstimate
from xlbayes.modelling.fits.funnel import Funnel
from xlbayes.sampling.priors import Parameter

# Default priors are centred on a rough estimate. A positive parameter may be 100 times more or less.
LOG_SD = 2.5
# A location may lie this many SDs of the data away, as it does when nearly all of it is censored.
LOCATION_WIDTH = 25.0
# A float ends at e^709, which no draw may reach.
_WIDEST_LOG_SD = 80.0


def positive(name: str, value: float, log_sd: float = LOG_SD, tilt: float = 1.0) -> RoughEstimate:
    return RoughEstimate(
        Parameter(name, LogNormal(np.log(value * tilt), log_sd), positive=True), value, value
    )


def location(name: str, value: float, spread: float) -> RoughEstimate:
    return RoughEstimate(Parameter(name, Normal(value, LOCATION_WIDTH * spread)), value, spread)


def rough_sd(values: Array, failed: Array) -> float:
    """Censored values tend to sit together at the end of a study, so only the last of them counts.

    A few failures may lie close together by chance, so it is then taken a standard error on the wide side.
    """
    counted, count = values[failed | (np.arange(len(values)) == values.argmax())], max(failed.sum(), 1)
    sd = next((float(part.std()) for part in (counted, values) if np.ptp(part)), 1.0)
    return sd if failed.all() else float(sd * count / special.gammaincinv(count, special.ndtr(-1)))


def _log_sd(log_life: float, logs: Array) -> float:
    """For the prior of a typical life: the further beyond the data it is estimated to lie, the wider.

    A few failures can put that distance out several times over.
    """
    return min(float(np.hypot(LOG_SD, 10 * max(log_life - logs.max(), 0))), _WIDEST_LOG_SD)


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

    kind = Weibull
    observed_cost = censored_cost = 1

    def estimates(self, values: Array, failed: Array) -> list[RoughEstimate]:
        logs = np.log(values)
        shape = np.pi / np.sqrt(6) / rough_sd(logs, failed)
        log_scale = (special.logsumexp(shape * logs) - np.log(max(failed.sum(), 1))) / shape
        return [
            positive("shape", shape, tilt=_tilt(values, failed)),
            positive("scale", np.exp(log_scale), _log_sd(log_scale, logs)),
        ]

    def funnel(self, end: float) -> Funnel:
        return Funnel(life=1, end=np.log(end), power=-1)


class GammaFit(LifetimeFit):
    """f(x) is proportional to x^(shape - 1) exp(-rate x): waits and skewed amounts."""

    kind = Gamma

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

    def funnel(self, end: float) -> Funnel:
        return Funnel(life=1, end=-np.log(end), power=-1, is_gamma=True)


class LogNormalFit(LifetimeFit):
    """log X ~ Normal(meanlog, sdlog): repair times and fatigue lives."""

    kind = LogNormal
    censored_cost = 4

    def estimates(self, values: Array, failed: Array) -> list[RoughEstimate]:
        logs = np.log(values)
        sd = rough_sd(logs, failed)
        return [location("meanlog", logs.mean(), sd), positive("sdlog", sd, tilt=1 / _tilt(values, failed))]

    def funnel(self, end: float) -> Funnel:
        return Funnel(life=0, end=np.log(end), power=1)


class BetaFit(FamilyFit):
    """f(x) is proportional to x^(alpha - 1) (1 - x)^(beta - 1): yields, or shares of an area."""

    kind = Beta

    def checked(self, values: Array, failed: Array) -> Array:
        inside = ((values > 0) | ((values == 0) & ~failed)) & (values < 1)
        return validate.require(
            inside, "a value of observations", values, "above 0 and below 1 to fit a Beta"
        )

    def estimates(self, values: Array, failed: Array) -> list[RoughEstimate]:
        mean = values.mean()
        total = max(mean * (1 - mean) / rough_sd(values, failed) ** 2 - 1, 0.2)
        return [positive("alpha", mean * total), positive("beta", (1 - mean) * total)]


class NegativeBinomialFit(FamilyFit):
    """The variance is mean + mean^2 / size. A censored count means that many or more."""

    kind = NegativeBinomial
    unbounded = ("size",)
    observed_cost = 5

    def checked(self, values: Array, failed: Array) -> Array:
        if not values.any():
            raise OutOfRange("observations are all 0, which says nothing of how counts vary; add data.")
        return validate.count("a value of observations", values, most=1e9)

    def estimates(self, values: Array, failed: Array) -> list[RoughEstimate]:
        mean = values.mean()
        # Counts no more variable than a Poisson's leave the size to its prior, which is kept narrower.
        size = mean**2 / max(values.var() - mean, mean / np.sqrt(len(values)))
        return [positive("size", size, log_sd=1.5), positive("mean", mean)]


class StudentTFit(FamilyFit):
    """(X - location) / scale ~ t(df): measurements with outliers, which then barely move the location."""

    kind = StudentT
    unbounded = ("df",)
    observed_cost = 2
    floor = -np.inf

    def checked(self, values: Array, failed: Array) -> Array:
        return values

    def estimates(self, values: Array, failed: Array) -> list[RoughEstimate]:
        middle = float(np.median(values))
        observed = values[failed] if failed.any() else values
        # The median absolute deviation, as the SD of a normal.
        scale = 1.4826 * np.median(abs(observed - np.median(observed))) or rough_sd(values, failed)
        # The default of Juarez and Steel (2010): from nearly Cauchy to nearly normal.
        df = RoughEstimate(Parameter("df", Gamma(2.0, 0.1), positive=True), 5.0, 5.0)
        return [df, location("location", middle, scale), positive("scale", scale)]


FAMILY_FITS: dict[str, type[FamilyFit]] = {
    fit.kind.__name__: fit
    for fit in (WeibullFit, GammaFit, BetaFit, LogNormalFit, NegativeBinomialFit, StudentTFit)
}
