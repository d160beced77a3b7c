"""Data as sufficient statistics: how they merge, their likelihood and their conjugate update."""

from typing import Any, ClassVar, Self

import numpy as np

from xlbayes import validate
from xlbayes.arrays import Array, Numbers, choose, floats, quiet, some
from xlbayes.distribution import INFINITY, ZERO, Distribution, Pair
from xlbayes.distribution.measure import landmarks_around
from xlbayes.errors import OutOfRange, refuse
from xlbayes.numerics.point import Axis, Point
from xlbayes.value import Value

NO_CONSTANT = floats(np.nan)
_RANGES = {Axis.LINEAR: (-np.inf, np.inf), Axis.LOG: (0.0, np.inf), Axis.LOGIT: (0.0, 1.0)}


class Data(Value, abstract=True):
    """The likelihood is kept as its peak times a ratio of at most 1.

    The ratio stays accurate for 1e12 observations, and the peak cancels from every Bayes factor. Where
    the observations had a constant factor, such as 1 / k!, `max_log_lik` holds the log of the whole peak;
    the factor itself would lose its last digits as text.
    """

    optional: ClassVar[tuple[str, ...]] = ("max_log_lik",)
    # The parameter's range and natural scale, and what to call it.
    axis: ClassVar[Axis]
    parameter: ClassVar[str]
    # Whether it has several parameters and accepts only a prior on all of them.
    joint_only: ClassVar[bool] = False
    # Whether a prior on the first parameter leaves another, shared by all the data, to integrate out.
    shares_nuisance: ClassVar[bool] = False
    max_log_lik: Array = NO_CONSTANT

    @quiet
    def mle(self) -> Array:
        """The maximum-likelihood estimate of the (first) parameter."""
        estimate = self._mle()
        refuse(
            ~np.isfinite(estimate), "{data} has no maximum-likelihood estimate; add observations.", data=self
        )
        return estimate

    @quiet
    def log_likelihood(self, parameter: Numbers) -> Array:
        if self.joint_only or self.shares_nuisance:
            raise OutOfRange(
                "{data} has several unknown parameters, so one number does not fix its likelihood; "
                "use LOG_EVIDENCE with a prior on all of them.",
                data=self,
            )
        value = validate.finite("parameter", parameter)
        low, high = _RANGES[self.axis]
        validate.require((value >= low) & (value <= high), "parameter", value, self._range_in_words())
        return self.log_peak() + self.log_relative(Point(value))

    @quiet
    def __add__(self, other: "Data") -> Self:
        """Both sets of observations together."""
        if type(other) is not type(self):
            raise OutOfRange("{a} and {b} are of different models; use data of one kind.", a=self, b=other)
        merged = self._merged(other)
        if not some(has_constant := ~np.isnan(self.max_log_lik) | ~np.isnan(other.max_log_lik)):
            return merged
        peak = sum(part.log_peak() + part.log_relative_at_best(merged) for part in (self, other))
        return merged.replaced(max_log_lik=choose(has_constant, peak, np.nan))

    @quiet
    def repeated(self, times: Array) -> Self:
        """These observations made `times` over; 0 times is no data."""
        peak = choose(times > 0, self.max_log_lik * times, np.nan)
        return self._repeated(times).replaced(max_log_lik=peak)

    def with_constant(self, log_peak: Array) -> Self:
        """The same statistics, with a likelihood that peaks at `log_peak`."""
        differs = abs(log_peak - self._log_kernel_peak()) > 1e-14
        return self.replaced(max_log_lik=choose(differs, log_peak, np.nan))

    def log_peak(self) -> Array:
        return choose(np.isnan(self.max_log_lik), self._log_kernel_peak(), self.max_log_lik)

    def log_relative_at_best(self, pooled: Self) -> Array:
        """The relative likelihood at the parameters that best fit `pooled`."""
        return self.log_relative(pooled.best())

    def conjugate_log_evidence(self, prior: Any, posterior: Any) -> Array:
        """Relative to the peak. Likelihood times prior over posterior is the evidence at any point."""
        point = posterior.axis.point(posterior.spread()[0])
        result: Array = self.log_relative(point) + prior.log_density(point) - posterior.log_density(point)
        return result

    def landmarks(self) -> list[Point]:
        return [landmarks_around(self.axis, *self.spread())]

    @classmethod
    def require_within(cls, prior: Distribution) -> None:
        (low, high), (least, most) = prior.support(), _RANGES[cls.axis]
        refuse(
            (low < least) | (high > most),
            "The prior {prior} allows values that cannot be {range}; limit it with PRIOR_TRUNCATE.",
            prior=prior,
            range=cls._range_in_words(),
        )

    @classmethod
    def _range_in_words(cls) -> str:
        return f"a {cls.parameter} ({'0 to 1' if cls.axis is Axis.LOGIT else '0 or more'})"

    # What a model's data implements. The first six are required.

    def log_relative(self, point: Point) -> Array:
        """The log of the likelihood over its peak."""
        raise NotImplementedError

    def best(self) -> Point:
        """The parameter at the peak; any valid one where there is no peak."""
        raise NotImplementedError

    def spread(self) -> Pair:
        """Roughly the likelihood's centre and width, as positions on its axis."""
        raise NotImplementedError

    def conjugate(self, prior: Distribution) -> Distribution | None:
        """The posterior in closed form, if this prior has one."""
        raise NotImplementedError

    def _log_kernel_peak(self) -> Array:
        """The peak of the likelihood of totals, which has no constant."""
        raise NotImplementedError

    def _mle(self) -> Array:
        """NaN or infinite where there is none."""
        raise NotImplementedError

    def flat_prior(self) -> Distribution | None:
        """None stands for a constant density on the whole line."""
        return None

    def jeffreys_prior(self) -> Distribution | None:
        return None

    def checked_as_total(self) -> Self:
        """Refuses what one observation may be, but all of them together may not."""
        return self

    def least(self) -> Array:
        """The parameter below which the likelihood is zero."""
        return -INFINITY

    def zero_order(self) -> Array:
        """The k for which the likelihood goes like x^k near 0."""
        return ZERO

    def tail_order(self) -> Array:
        """The k for which it falls like |x|^-k far out."""
        return INFINITY

    def has_pole(self, low: Array, high: Array) -> Array | bool:
        """Whether it is too sharply infinite somewhere in that range to be integrated."""
        return False

    def nuisance(self, point: Point, measure: str) -> Distribution:
        """The integrated-out parameter, given the first."""
        raise NotImplementedError

    def _statistics(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name != "max_log_lik"}

    def _merged(self, other: Self) -> Self:
        """Statistics add, unless a model says otherwise."""
        return self.unchecked(
            **{name: value + getattr(other, name) for name, value in self._statistics().items()}
        )

    def _repeated(self, times: Array) -> Self:
        return self.unchecked(**{name: value * times for name, value in self._statistics().items()})


def constant(max_log_lik: Numbers) -> Array:
    value = validate.own(max_log_lik)
    return validate.require(abs(value) != np.inf, "max_log_lik", value, "a finite number")


class DependsOnModel:
    """A prior whose form is settled only by the model that it meets, such as Jeffreys'."""

    def _resolved(self, data: Data) -> Distribution:
        raise NotImplementedError


class KeepsData:
    """A posterior whose data also informs a parameter that was integrated out, such as a normal's SD."""

    def _nuisance_data(self) -> Data | None:
        raise NotImplementedError


def resolved(prior: Distribution, data: Data) -> Distribution:
    return prior._resolved(data) if isinstance(prior, DependsOnModel) else prior


def nuisance_data(distribution: Distribution) -> Data | None:
    return distribution._nuisance_data() if isinstance(distribution, KeepsData) else None
