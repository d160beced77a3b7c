"""P(X > Y) and E[max(X - Y, 0)] for two beta variables, from a dozen nodes and no incomplete beta function.

Write the shapes as a table: X has (a, b) and Y has (c, d). The moment generating function of
logit X - logit Y is proportional to M(s) = G(a + s) G(b - s) G(c - s) G(d + s), with G the gamma function.
Up a vertical line, M(s) / s integrates to the probability, and M(s) to a known constant (Barnes, 1908).

The line is drawn where the four arguments are the table's expected counts. That is near the saddle point,
so a probability of 1e-100 is as accurate as one of 0.5. A midpoint rule of step 2 pi / period then errs
only by the tilted distribution's mass a whole period away, and by a known term for the pole at 0.
"""

import numpy as np
from scipy import special

from xlbayes.arrays import Array, choose, every, flatten, some
from xlbayes.numerics.stirling import deviance, log_peak, product_error

# What the rule leaves out is about exp(-_DEPTH) of the result.
_DEPTH = 28.0
_NODE_COUNTS = np.array([10, 11, 13, 16, 20, 25, 32, 48, 64, 128, 256, 512, 1024])
# For each count of nodes, what a step of 1 adds to the four arguments.
_TURNS = [np.outer([1j, -1j, -1j, 1j], np.arange(count) + 0.5) for count in _NODE_COUNTS]
# Phases are off by 1e-16 of the height, which reaches this for shapes of about 1e15.
_HIGHEST = 1e8
_NODES_AT_ONCE = 2048
# From here on, two terms of Stirling's series are exact to 1e-12.
_LARGE = 60.0
# From here on, a difference of log gammas is not.
_CANCELLING = 500.0
# From here on, the rounding of the table's cross products moves a far tail by 1e-12.
_ROUNDING_SHOWS = 3e5


def reversal(a: Array, b: Array, c: Array, d: Array) -> tuple[Array, Array, Array]:
    """For the one of lower mean, the chance and the expected amount by which it beats the other.

    The third result is the mean of Beta(a, b) less that of Beta(c, d). The first two are NaN where
    an expected count is under about 0.1, or all are over about 1e15.
    """
    first, second = a + b, c + d
    total = first + second
    cross = b * c - a * d
    if some(total > _ROUNDING_SHOWS):
        cross = cross + (product_error(b, c) - product_error(a, d))
    shift = cross / total
    ones, zeros = (a + c) / total, (b + d) / total
    expected = first * ones, first * zeros, second * ones, second * zeros
    log_area = log_peak(a, b) + log_peak(c, d) - log_peak(a + c, b + d)
    for count, due, excess in zip((a, b, c, d), expected, (shift, -shift, -shift, shift), strict=True):
        log_area = log_area - deviance(count, due, np.log(due), excess)
    area = np.exp(log_area)

    period, height = _extent(*expected)
    step = 2 * np.pi / period
    ratio = _mean_reciprocal(
        np.array(expected), shift, step, choose(height < _HIGHEST, height / step, np.inf)
    )
    distance = abs(shift)
    # The pole counts only while the untilted distribution is within a period of 0.
    pole = choose(abs(np.log(a / c * d / b)) < period, special.expit(-distance * period), 0.0)
    chance = area * choose(shift > 0, ratio, -ratio) + pole
    unit = 1.0 / first + 1.0 / second
    return chance, unit * (area * (1.0 - shift * ratio) - distance * pole), -shift * unit


def _extent(a: Array, b: Array, c: Array, d: Array) -> tuple[Array, Array]:
    """How far the tilted distribution reaches, and how far its transform does.

    Each is a normal's reach for large counts, and an exponential's for small ones.
    """
    variance = 1.0 / a + 1.0 / b + 1.0 / c + 1.0 / d
    normal = 2 * _DEPTH * variance
    exponential = _DEPTH / (np.minimum.reduce([a, b, c, d]) if variance.ndim else min(a, b, c, d))
    period = np.sqrt(normal + exponential * (exponential + 0.7 * np.sqrt(normal)))
    return period, np.sqrt(2 * _DEPTH / variance + 0.75 * _DEPTH**2)


def _mean_reciprocal(counts: Array, shift: Array, step: Array, needed: Array) -> Array:
    """The rule's integral of M(s) / s over its integral of M(s). Rows go by how many nodes they need."""
    tiers = _NODE_COUNTS.searchsorted(needed)
    if not (shape := shift.shape):
        return _by_rule(counts[:, None], shift, step, tiers) if tiers < _NODE_COUNTS.size else shift * np.nan
    counts = counts.reshape(4, -1).T[..., None]
    shift, step, tiers = flatten((shift, step, tiers), shape)
    result = np.full(tiers.size, np.nan)
    for tier, nodes in enumerate(_NODE_COUNTS):
        rows = np.flatnonzero(tiers == tier)
        for start in range(0, rows.size, size := _NODES_AT_ONCE // nodes):
            block = rows[start : start + size]
            result[block] = _by_rule(counts[block], shift[block, None], step[block, None, None], tier)
    return result.reshape(shape)


def _by_rule(counts: Array, shift: Array, step: Array, tier: Array | int) -> Array:
    """`counts` has the table's four cells along its last axis but one."""
    turns = step * _TURNS[tier]
    values = np.exp(np.add.reduce(_log_gamma_ratio(counts, turns), -2))
    return np.add.reduce(values / (shift + turns[..., 0, :]), -1).real / np.add.reduce(values, -1).real


def _log_gamma_ratio(n: Array, turn: Array) -> Array:
    """log G(n + turn) - log G(n) - turn (log n - 1). The last term cancels over the table."""
    if every(n >= _LARGE):
        return _by_stirling(n, turn)
    if every(n < _CANCELLING):
        return _by_scipy(n, turn)
    logs, small = _by_stirling(n, turn), n[..., 0] < _LARGE
    logs[small] = _by_scipy(n[small], turn[small])
    return logs


def _by_scipy(n: Array, turn: Array) -> Array:
    return special.loggamma(n + turn) - special.gammaln(n) - turn * (np.log(n) - 1.0)


def _by_stirling(n: Array, turn: Array) -> Array:
    """Up to a term in n alone."""
    z = n + turn
    if z.ndim == 2:
        # For one table, a single slow call costs less than six quick ones.
        log_ratio = special.log1p(turn / n)
    else:
        slope, log_ratio = turn.imag / n, np.empty(z.shape, complex)
        log_ratio.real, log_ratio.imag = 0.5 * np.log1p(slope * slope), np.arctan(slope)
    inverse = np.reciprocal(z)
    return (z - 0.5) * log_ratio + inverse * (1 / 12 - inverse * inverse * (1 / 360))
