"""What users call on a distribution. `hooks` has what a family implements, and `measure` what joins them."""

import numpy as np

from xlbayes import validate
from xlbayes.arrays import Array, Numbers, Shape, floats, quiet, shape_of, some
from xlbayes.distribution import highest_density, modes, quantiles
from xlbayes.distribution.hooks import INFINITY, ONE, ZERO, Pair
from xlbayes.distribution.measure import Measure
from xlbayes.errors import OutOfRange, refuse
from xlbayes.numerics.point import Point

__all__ = ["INFINITY", "ONE", "ZERO", "Distribution", "Pair"]


class Distribution(Measure, abstract=True):
    """A probability distribution, or many of the same form. Arguments broadcast against its shape.

    These methods check their arguments, and raise a `Refusal` where they cannot vouch for a result.

    >>> from xlbayes import Beta
    >>> print(Beta(3, 9).mean())
    0.25
    """

    @quiet
    def mean(self) -> Array:
        self._require_moment(1, "mean")
        return self.vouched(self._mean(), "mean")

    @quiet
    def variance(self) -> Array:
        self._require_moment(2, "variance or SD")
        return self.vouched(self._variance(), "variance")

    def sd(self) -> Array:
        return floats(np.sqrt(self.variance()))

    def median(self) -> Array:
        return self.quantile(0.5)

    @quiet
    def mode(self) -> Array:
        """The value of highest density, on the boundary where it lies there."""
        self.require_proper()
        mode = self._mode()
        refuse(np.isnan(mode), "{d} has no single mode; use its median or mean.", d=self)
        return self.vouched(mode, "mode")

    @quiet
    def log_pdf(self, x: Numbers) -> Array:
        """The log density; for counts, the log probability."""
        self.require_proper()
        return self.vouched(self.log_density(Point(floats(x))), "density", finite=False)

    @quiet
    def pdf(self, x: Numbers) -> Array:
        return floats(np.exp(self.log_pdf(x)))

    def cdf(self, x: Numbers) -> Array:
        """P(X <= x)."""
        return self._checked_tail(x, upper=False)

    def sf(self, x: Numbers) -> Array:
        """P(X > x), accurate where 1 - cdf would round to zero."""
        return self._checked_tail(x, upper=True)

    @quiet
    def probability(self, low: Numbers, high: Numbers) -> Array:
        """P(low <= X <= high)."""
        self.require_proper()
        low, high = floats(low), floats(high)
        refuse(low > high, "low ({low}) must not be above high ({high}); swap them.", low=low, high=high)
        return self.vouched(self.between(Point(low), Point(high)), "probability")

    @quiet
    def quantile(self, p: Numbers, upper: bool = False) -> Array:
        """The least x whose CDF reaches p; with `upper`, the x with probability p above it."""
        self.require_proper()
        return self.vouched(self.locate(validate.probability("p", p), upper).x, "quantile")

    @quiet
    def interval(self, level: Numbers = 0.95) -> Pair:
        """The central interval, with equal probability on each side."""
        self.require_proper()
        outside = _outside(level) / 2
        low, high = self.locate(outside, False), self.locate(outside, True)
        return self.vouched(low.x, "interval"), self.vouched(high.x, "interval")

    @quiet
    def hdi(self, level: Numbers = 0.95) -> Pair:
        """The highest-density interval."""
        self.require_proper()
        low, high = self._hdi(_outside(level))
        refuse(
            low > high,
            'The highest-density region of {d} is not one interval; use the "central" method.',
            d=self,
        )
        return self.vouched(low, "interval"), self.vouched(high, "interval")

    @quiet
    def sample(self, draws: int, rng: np.random.Generator) -> Array:
        """An array of shape (draws, *self.shape)."""
        self.require_proper()
        values = floats(self._draw(rng, (draws, *self.shape)))
        self.vouched(abs(values).max(axis=0, initial=0), "largest draw")
        return values

    def marginal(self, which: int | str) -> "Distribution":
        """One quantity of several, by position from 1 or by name."""
        if which in (1, "mean"):
            return self
        raise OutOfRange(
            "{d} is of one quantity, so it has no part {part}; read it directly.", d=self, part=which
        )

    def require_proper(self) -> None:
        refuse(
            self.improper(), "{d} is improper, so it has no probabilities; update it with data first.", d=self
        )

    def require_usable(self, role: str) -> None:
        if self.read_only:
            raise OutOfRange(
                "{d} can only be read, not {role}; use what it was made from.", d=self, role=role
            )

    def vouched(self, result: Array, what: str, finite: bool = True) -> Array:
        """`result`, unless it is NaN, which is how the numerics say that they failed."""
        if some(result - result != 0):
            refuse(
                np.isnan(result),
                "The {what} of {d} cannot be computed accurately; use less extreme parameters.",
                what=what,
                d=self,
            )
            refuse(
                finite & np.isinf(result),
                "That {what} of {d} is infinite, or too large; use less extreme inputs.",
                what=what,
                d=self,
            )
        # A result may depend on only some of the parameters, as a Normal's mean does.
        shape = shape_of(self, result)
        return result if shape == result.shape else np.full(shape, result)

    @quiet
    def _checked_tail(self, x: Numbers, upper: bool) -> Array:
        self.require_proper()
        return self.vouched(self.tail(Point(floats(x)), upper), "probability")

    def _require_moment(self, order: int, name: str) -> None:
        self.require_proper()
        left, right = self.tail_orders()
        refuse(
            (left <= order) | (right <= order),
            "{d} has tails too heavy for a {name} to exist; use its median and an interval.",
            d=self,
            name=name,
        )

    # The general methods, for a family that has no closed form. They search over a `Measure`.

    def locate(self, p: Array, upper: bool) -> Point:
        """The point with probability p below it, or above it."""
        return quantiles.search(self, p, upper)

    def parts(self) -> list[tuple[Array, "Distribution"]]:
        """The weighted components of a mixture; any other distribution is its own single part."""
        return [(ONE, self)]

    def _mode(self) -> Array:
        """NaN where there is no single one."""
        return modes.search(self)

    def _hdi(self, outside: Array) -> Pair:
        return highest_density.interval(self, outside)

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Array:
        return self.locate(rng.random(shape), False).x


def _outside(level: Numbers) -> Array:
    return 1 - validate.open_probability("level", level)
