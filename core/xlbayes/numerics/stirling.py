"""The small terms that are left when the large ones of a gamma function cancel (Loader, 2000).

Taken as differences of `gammaln`, a log evidence is off by 4e-6 at 1e9 trials and by 6e-3 at 1e12.
"""

import numpy as np
from scipy import special

from xlbayes.arrays import Array, choose, every, patch, some
from xlbayes.numerics.rows import either

LOG_ROOT_TWO_PI = 0.5 * float(np.log(2 * np.pi))
# Below this a float may have lost digits on its way, so its log is the better guide.
TINY = 1e-290


def stirling_remainder(n: Array) -> Array:
    """log n! less Stirling's (n + 1/2) log n - n + log sqrt(2 pi), for real n > 0."""
    r = 1.0 / (n * n)
    series = (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r * (1 / 1680 - r / 1188)))) / n
    return patch(series, small, _remainder_of_small, n) if some(small := n < 15.0) else series


def _remainder_of_small(n: Array) -> Array:
    return special.gammaln(n + 1.0) - (n + 0.5) * np.log(n) + n - LOG_ROOT_TWO_PI


def deviance(count: Array, expected: Array, log_expected: Array, excess: Array | None = None) -> Array:
    """count log(count / expected) + expected - count.

    `excess` is expected - count, for a caller who knows it better than that subtraction gives it.
    """
    if excess is None:
        excess = expected - count
    if not some(near := abs(excess) < 0.2 * count):
        return _deviance_far(count, expected, log_expected, excess)
    series = _deviance_near(count, expected, excess)
    return (
        series if every(near) else choose(near, series, _deviance_far(count, expected, log_expected, excess))
    )


def _deviance_near(count: Array, expected: Array, excess: Array) -> Array:
    v = excess / (count + expected)
    s = v * v
    series = 1 / 9 + s * (1 / 11 + s * (1 / 13 + s * (1 / 15 + s / 17)))
    return v * (excess - 2.0 * count * s * (1 / 3 + s * (1 / 5 + s * (1 / 7 + s * series))))


def _deviance_far(count: Array, expected: Array, log_expected: Array, excess: Array) -> Array:
    log_ratio = np.log(expected / count)
    lost = (expected < TINY) | (abs(log_ratio) > 700.0) | (count == 0.0)
    if not some(lost):
        return excess - count * log_ratio
    log_ratio = choose(lost, log_expected - np.log(count), log_ratio)
    return choose((count == 0.0) | (expected == np.inf), expected, excess - count * log_ratio)


def log_beta(a: Array, b: Array) -> Array:
    """log B(a, b). scipy's `betaln(2, 1e6)` is off by 2e-10, from subtracting large terms."""
    total = a + b
    # A quantile divides the error by the smaller shape.
    cancelling = (total > 2000.0) | (a * b < 0.1 * total)
    return either(cancelling, _log_beta_by_stirling, special.betaln, a, b)


def _log_beta_by_stirling(a: Array, b: Array) -> Array:
    return -a * np.log1p(b / a) - b * np.log1p(a / b) - log_peak(a, b)


def log_peak(a: Array, b: Array) -> Array:
    """The greatest log density of the logit of Beta(a, b); with an infinite b, of the log of Gamma(a)."""
    if isinstance(a, np.ndarray) and a.shape == np.shape(b):
        whole, first, second = stirling_remainder(np.array([a + b, a, b]))
    else:
        whole, first, second = map(stirling_remainder, (a + b, a, b))
    remainders = whole - first - second
    return remainders - 0.5 * np.log(1.0 / a + 1.0 / b) - LOG_ROOT_TWO_PI


def log_factorial_step(base: Array, step: Array) -> Array:
    """log((base + step)! / base!) for a step under 1e-4, which a difference of logs would blur."""
    middle = base + 1.0 + 0.5 * step
    return step * (special.digamma(middle) - step * step / 12.0 * special.zeta(3.0, middle))


def product_error(x: Array, y: Array) -> Array:
    """What rounding takes from x * y (Dekker, 1971). At a shape of 1e12 it moves a far tail by 1e-9."""
    x_high, y_high = _high_half(x), _high_half(y)
    x_low, y_low = x - x_high, y - y_high
    error = ((x_high * y_high - x * y) + x_high * y_low + x_low * y_high) + x_low * y_low
    return choose(abs(error) < np.inf, error, 0.0)


def _high_half(x: Array) -> Array:
    stretched = x * (2.0**27 + 1.0)
    return stretched - (stretched - x)
