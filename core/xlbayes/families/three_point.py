"""Distributions from an expert's three figures: the least, the likeliest and the greatest value."""

import numpy as np

from xlbayes import validate
from xlbayes.arrays import Array, Numbers, choose
from xlbayes.distribution import Distribution, Pair
from xlbayes.families.beta import Beta
from xlbayes.families.transformed import Transformed
from xlbayes.numerics.point import Point

# A PERT meets each end in a fractional power, which only ever shorter panels resolve.
_TOWARD_ENDS = np.append(16.0 ** -np.arange(1, 5), 1 - 16.0 ** -np.arange(1, 5))


class ThreePoint(Distribution, abstract=True):
    """A density between `low` and `high` that peaks at `mode`."""

    kept_as = {"mode": "peak"}

    def __init__(self, low: Numbers, mode: Numbers, high: Numbers) -> None:
        self.low, self.high = validate.finite("low", low), validate.finite("high", high)
        validate.ordered(self.low, self.high)
        self.peak = validate.finite("mode", mode)
        validate.require(
            (self.peak >= self.low) & (self.peak <= self.high), "mode", self.peak, "from low to high"
        )
        self.width = self.high - self.low

    def support(self) -> Pair:
        return self.low, self.high

    def spread(self) -> Pair:
        return self._mean(), self.width / 6

    def _mode(self) -> Array:
        return self.peak

    def _to_high(self, point: Point) -> Array:
        return choose(self.high == 1, point.complement, self.high - point.x)


class PERT(ThreePoint, Transformed):
    """A smooth three-point estimate, as of a task's duration: a Beta stretched over [low, high].

        (X - low) / width ~ Beta(1 + 4 (mode - low) / width, 1 + 4 (high - mode) / width)

    Its mean weights the mode four times, so it trusts the mode more than a Triangular does.

    >>> print(PERT(1, 2, 6).mean())
    2.5
    """

    base: Beta

    def __init__(self, low: Numbers, mode: Numbers, high: Numbers) -> None:
        super().__init__(low, mode, high)
        self.base = Beta(
            1 + 4 * (self.peak - self.low) / self.width, 1 + 4 * (self.high - self.peak) / self.width
        )

    def zero_order(self) -> Array:
        at_an_end = choose(self.low == 0, self.base.alpha, self.base.beta)
        return choose((self.low == 0) | (self.high == 0), at_an_end, super().zero_order())

    def landmarks(self) -> list[Point]:
        return [*super().landmarks(), Point(self.low + self.width * _TOWARD_ENDS)]

    def _from_base(self, point: Point) -> Point:
        from_high = self.high - self.width * point.complement
        return Point(choose(point.x < 0.5, self.low + self.width * point.x, from_high))

    def _to_base(self, point: Point) -> Point:
        return Point((point.x - self.low) / self.width, complement=self._to_high(point) / self.width)

    def _log_slope(self, point: Point) -> Array:
        return -np.log(self.width)

    def _mean(self) -> Array:
        return (self.low + 4 * self.peak + self.high) / 6

    def _variance(self) -> Array:
        return self.width**2 * self.base._variance()


class Triangular(ThreePoint):
    """The plainest three-point estimate, as of a cost: straight lines up to the mode and down again.

        f(x) = 2 / (high - low) * min((x - low) / (mode - low), (high - x) / (high - mode))

    >>> print(Triangular(1, 2, 6).mean())
    3.0
    """

    def zero_order(self) -> Array:
        vanishes = ((self.low == 0) | (self.high == 0)) & (self.peak != 0)
        return choose(vanishes, 2.0, super().zero_order())

    def landmarks(self) -> list[Point]:
        return [*super().landmarks(), Point(self.peak)]

    def locate(self, p: Array, upper: bool) -> Point:
        near, far = (self.high, self.low) if upper else (self.low, self.high)
        # The share of the probability, which is also that of the width, on the near side of the mode.
        share = abs(self.peak - near) / self.width
        beyond = np.sqrt((1 - p) * abs(far - self.peak) / self.width)
        # 1 - beyond, in a form that keeps its digits where p and that share are tiny.
        short_of_far = (p + share - p * share) / (1 + beyond)
        along = choose(p <= share, np.sqrt(p * share), short_of_far)
        x = choose(along < 0.5, near + (far - near) * along, far + (near - far) * (1 - along))
        return self.clamped(Point(x))

    def _log_density(self, point: Point) -> Array:
        rising = (point.x - self.low) / (self.peak - self.low)
        falling = self._to_high(point) / (self.high - self.peak)
        return np.log(2 * np.fmin(rising, falling)) - np.log(self.width)

    def _tail(self, point: Point, upper: bool) -> Array:
        from_low = (point.x - self.low) / self.width, (self.peak - self.low) / self.width
        from_high = self._to_high(point) / self.width, (self.high - self.peak) / self.width
        (near, near_side), (far, far_side) = (from_high, from_low) if upper else (from_low, from_high)
        past_mode = near_side + choose(far_side > 0, (near - near_side) * (1 + far / far_side), 0.0)
        return np.minimum(choose(near < near_side, near * (near / near_side), past_mode), 1.0)

    def _mean(self) -> Array:
        return (self.low + self.peak + self.high) / 3

    def _variance(self) -> Array:
        return (self.width**2 - (self.peak - self.low) * (self.high - self.peak)) / 18
