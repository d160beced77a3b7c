import numpy as np

from xlbayes import validate
from xlbayes.arrays import Array, Numbers, Shape, choose, floats, patch
from xlbayes.distribution import INFINITY, ONE, Distribution, Pair
from xlbayes.numerics.beta import beta_quantile, beta_tail
from xlbayes.numerics.point import Point
from xlbayes.numerics.stirling import log_beta

_HALF = floats(0.5)


class StudentT(Distribution):
    """A bell with heavy tails: the posterior of a mean whose SD is unknown, or a prior that gives way.

        f(x) is proportional to (1 + t^2 / df)^(-(df + 1) / 2),   t = (x - location) / scale

    df / (df + t^2) is Beta(df / 2, 1 / 2), which gives its tails.

    >>> print(f"{StudentT(9, 0, 1).quantile(0.975):.3f}")
    2.262
    """

    def __init__(self, df: Numbers, location: Numbers, scale: Numbers) -> None:
        self.df = validate.positive("df", df)
        self.location = validate.finite("location", location)
        self.scale = validate.positive("scale", scale)

    def support(self) -> Pair:
        return -INFINITY, INFINITY

    def spread(self) -> Pair:
        return self.location, self.scale

    def tail_orders(self) -> Pair:
        return self.df, self.df

    def locate(self, p: Array, upper: bool) -> Point:
        share = beta_quantile(self.df / 2, _HALF, 2 * np.minimum(p, 1 - p), False)
        distance = self.scale * np.sqrt(self.df) * np.exp((share.log_complement - share.log) / 2)
        return Point(self.location + choose((p > 0.5) != upper, distance, -distance))

    def _share(self, point: Point) -> Point:
        return Point.from_logit(np.log(self.df) - 2 * np.log(abs(point.x - self.location) / self.scale))

    def _log_density(self, point: Point) -> Array:
        constant = log_beta(self.df / 2, _HALF) + np.log(self.scale) + np.log(self.df) / 2
        fall = np.log1p(((point.x - self.location) / self.scale) ** 2 / self.df)
        fall = patch(
            fall, fall == np.inf, lambda rows, at: -rows._share(at).log, self, point
        )  # t^2 overflows
        return -(self.df + 1) / 2 * fall - constant

    def _tail(self, point: Point, upper: bool) -> Array:
        further = beta_tail(self.df / 2, _HALF, self._share(point), False) / 2
        return choose((point.x > self.location) == upper, further, 1 - further)

    def _mean(self) -> Array:
        return self.location

    def _variance(self) -> Array:
        return self.scale**2 * self.df / (self.df - 2)

    def _mode(self) -> Array:
        return self.location

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Array:
        return self.location + self.scale * rng.standard_t(self.df, shape)


class Cauchy(StudentT):
    """A StudentT with one degree of freedom: a prior for an effect that may be vast. It has no mean.

        f(x) = 1 / (pi scale (1 + ((x - location) / scale)^2))

    >>> print(f"{Cauchy(0, 2).probability(-2, 2):.1f}")
    0.5
    """

    def __init__(self, location: Numbers, scale: Numbers) -> None:
        super().__init__(ONE, location, scale)
