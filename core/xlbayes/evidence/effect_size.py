import numpy as np

from xlbayes.arrays import Array, Numbers, every, floats, quiet, spread_out
from xlbayes.distribution import INFINITY, ZERO, Pair
from xlbayes.distribution.measure import landmarks_around
from xlbayes.distribution.tabulated import Tabulated
from xlbayes.evidence.sides import prior_width
from xlbayes.evidence.t_test import DEFAULT_WIDTH, checked_t, size_and_df
from xlbayes.numerics.point import Axis, Point
from xlbayes.numerics.rows import either, in_blocks

# From so many degrees of freedom, the integrand is so near normal that 24 nodes give 10 digits.
_MANY_DF = 15
_POINTS_AT_ONCE = 600
# Its square still fits a float.
_LARGEST_NONCENTRALITY = 1e150


class EffectSize(Tabulated):
    """The standardised effect behind a t statistic: a difference in means over the SD, or Cohen's d.

        p(d | t) is proportional to Cauchy(d; 0, width) * NoncentralT(t; df, d * sqrt(n))

    Here n is `n1` for one sample, and n1 n2 / (n1 + n2) for two. The prior is that of the JZS t test,
    so this says how large the effect is, given that there is one.

    >>> print(f"{EffectSize(4.0621, 10).median():.2f}")
    1.08
    """

    optional = ("n2", "width")

    @quiet
    def __init__(self, t: Numbers, n1: Numbers, n2: Numbers = np.inf, width: Numbers = DEFAULT_WIDTH) -> None:
        self.t, self.width = checked_t(t), prior_width(width)
        self._size, self._df = size_and_df(n1, None if every(floats(n2) == np.inf) else n2)
        self.n1, self.n2 = np.rint(floats(n1)), np.rint(floats(n2))
        self._tabulate()

    def support(self) -> Pair:
        return -INFINITY, INFINITY

    def single_peak(self) -> bool:
        return False

    def seeds(self) -> list[Point]:
        estimate = self.t / np.sqrt(self._size)
        error = np.sqrt(1 / self._size + estimate**2 / (2 * self._df))
        return [landmarks_around(Axis.LINEAR, *pair) for pair in ((estimate, error), (ZERO, self.width))]

    def log_kernel(self, point: Point) -> Array:
        shift = np.clip(point.x * np.sqrt(self._size), -_LARGEST_NONCENTRALITY, _LARGEST_NONCENTRALITY)
        return _log_likelihood(self.t, self._df, shift) - np.log1p((point.x / self.width) ** 2)


def _log_likelihood(t: Array, df: Array, noncentrality: Array) -> Array:
    """The noncentral t density, up to a factor. scipy's underflows in the tails, and is slow to import.

    With a = noncentrality t / sqrt(df + t^2), it is exp(-noncentrality^2 / 2) times the integral of
    v^df exp(a v - v^2 / 2) over v > 0. In log v that integrand has one peak, where v^2 - a v = df + 1.
    """
    power, whole = df + 1, df + t * t
    log_peak = np.arcsinh(noncentrality * (t / np.sqrt(4 * power * whole)))  # of v / sqrt(power)
    peak_square = power * np.exp(2 * log_peak)
    sd = 1 / np.sqrt(power + peak_square)
    height = power * (log_peak - np.expm1(-2 * log_peak) / 2) - noncentrality**2 * (df / whole) / 2
    return height + np.log(sd * either(df >= _MANY_DF, _NEAR_NORMAL, _SKEWED, sd, power, peak_square))


class _Rule:
    """The integral over its peak's height, by the trapezoid rule in SDs, with steps that grow outward."""

    def __init__(self, first: int, last: int, step: float, even_within: float) -> None:
        steps = np.arange(first, last + 1) * step / even_within
        self._nodes, self._weights = even_within * np.sinh(steps), step * np.cosh(steps)

    def __call__(self, sd: Array, power: Array, peak_square: Array) -> Array:
        flat = (spread_out(part, np.shape(sd)) for part in (sd, power, peak_square))
        return in_blocks(self._sum, *flat, size=_POINTS_AT_ONCE).reshape(np.shape(sd))

    def _sum(self, sd: Array, power: Array, peak_square: Array) -> Array:
        offsets = self._nodes[:, None] * sd
        growth = np.expm1(offsets)
        return self._weights @ np.exp(power * (offsets - growth) - peak_square / 2 * growth**2)


# With one degree of freedom the integrand takes 35 SDs to die away on the left.
_SKEWED, _NEAR_NORMAL = _Rule(-32, 20, 0.3, 3), _Rule(-13, 10, 0.55, 5)
