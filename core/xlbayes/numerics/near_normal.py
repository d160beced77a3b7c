"""The series that turn a beta or gamma variable of large shape into a normal one, and back.

The offset is how far logit(x), or log(x) for a gamma, lies from its mode. Let w be the offset in units of
`width` = sqrt(1/a + 1/b), and z the normal score with the same tails. Each is a power series in the
other, in `skew` = width (b - a)/(a + b) and in `flatness` = 1/(a + b). A gamma has b = infinity.

They need no iteration, and hold where scipy 1.17 fails: its 2.5% point of Beta(1000, 1e9) is twice too
large, and its lower tail of Gamma(1e7) at 9985000 is 4% off.
"""

from functools import cache, partial

import numpy as np
from scipy import special

from xlbayes.arrays import Array, patch
from xlbayes.numerics.rows import in_blocks

# Within these, a tail is right to 1e-11 of itself.
_TAIL_REACH = 0.3
_QUANTILE_REACH = 0.53
# scipy's tails are the quicker for a wider distribution, or for fewer points.
_WIDEST = 0.16
_FEWEST_POINTS = 400
# Up to here, powers cost less than the many calls that build them by products.
_FEW_ROWS = 24

# A term's order is its power of skew plus twice its power of flatness.
_ORDER = 15
_DEGREES = _ORDER + 2
_POWERS = _ORDER // 2 + 1
_SKEW_SQUARED_POWER, _FLATNESS_POWER = np.array(
    [(total - j, j) for total in range(_POWERS) for j in range(total + 1)], dtype=float
).T.copy()
_EACH_POWER = np.arange(float(_POWERS))[:, None]
_SKEW_SQUARED_INDEX, _FLATNESS_INDEX = _SKEW_SQUARED_POWER.astype(int), _FLATNESS_POWER.astype(int)


def series_pays(a: Array, b: Array, x: Array) -> bool:
    """Whether the series would be quicker than scipy for these tails."""
    if not (isinstance(x, np.ndarray) or isinstance(a, np.ndarray)):
        return False
    if np.broadcast(a, b, x).size < _FEWEST_POINTS:
        return False
    narrow = 1.0 / a + 1.0 / b < _WIDEST**2
    return bool(np.count_nonzero(narrow) > 0.4 * narrow.size)


def series_tail(a: Array, b: Array, offset: Array, upper: bool) -> tuple[Array, Array]:
    """The tail at `offset` from the mode of the logit, and a mask of the rows out of the series' reach."""
    width, skew, flatness = _form(a, b)
    missed = offset * offset > _TAIL_REACH - 3.0 * width * width
    to_normal = partial(_evaluate, _coefficients(to_normal=True))
    if np.count_nonzero(missed) > 0.7 * np.size(missed):
        z = patch(offset, np.logical_not(missed), to_normal, skew, flatness, offset / width)
    else:
        z = to_normal(skew, flatness, offset / width)
    return special.ndtr(-z if upper else z), missed


def series_offset(a: Array, b: Array, z: Array) -> tuple[Array, Array]:
    """The offset with normal score z, and how far the series was stretched: up to 1, it is exact."""
    width, skew, flatness = _form(a, b)
    offset = width * _evaluate(_coefficients(to_normal=False), skew, flatness, z)
    return offset, width * width * ((z * z + 4.5) / _QUANTILE_REACH)


def _form(a: Array, b: Array) -> tuple[Array, Array, Array]:
    left, right = 1.0 / a, 1.0 / b
    width = np.sqrt(left + right)
    return width, (left - right) / width, 1.0 / (a + b)


def _evaluate(table: Array, skew: Array, flatness: Array, variable: Array) -> Array:
    if isinstance(skew, np.ndarray):
        points_per_row = max(1, np.size(variable) // max(1, skew.size))
        size = min(2048 * points_per_row, 16384)
        return in_blocks(partial(_sum_rows, table), skew, flatness, variable, size=size)
    terms = table.dot((skew * skew) ** _SKEW_SQUARED_POWER * flatness**_FLATNESS_POWER).tolist()
    if isinstance(variable, np.ndarray):
        return in_blocks(partial(_horner, terms, skew), variable)
    return _horner(terms, skew, float(variable))


def _sum_rows(table: Array, skew: Array, flatness: Array, variable: Array) -> Array:
    squared = skew * skew
    if skew.size <= _FEW_ROWS:
        of_skew, of_flatness = np.array([squared, flatness]).reshape(2, 1, -1) ** _EACH_POWER
        monomials = of_skew.take(_SKEW_SQUARED_INDEX, 0) * of_flatness.take(_FLATNESS_INDEX, 0)
        terms = table.dot(monomials).reshape(len(table), *skew.shape)
        terms[::2] *= skew
        return np.einsum("k...,k...", terms, _powers(variable))
    monomials = np.empty((table.shape[1], *skew.shape))
    monomials[0] = 1.0
    for total in range(1, _POWERS):
        start = total * (total + 1) // 2
        np.multiply(monomials[start - total : start], squared, out=monomials[start : start + total])
        np.multiply(monomials[start - 1], flatness, out=monomials[start + total])
    terms = table.dot(monomials.reshape(len(monomials), -1)).reshape(len(table), *skew.shape)
    return _horner(terms, skew, variable)


def _powers(variable: Array) -> Array:
    """From the power 0 up, along a new first axis. Each step doubles how many are known."""
    powers = np.empty((_DEGREES, *np.shape(variable)))
    powers[0], powers[1] = 1.0, variable
    for known in (1, 2, 4, 8):
        np.multiply(powers[1 : known + 1], powers[known], out=powers[known + 1 : 2 * known + 1])
    return powers


def _horner(terms: Array, skew: Array, variable: Array) -> Array:
    """The even powers of the variable come with the odd powers of skew."""
    square = variable * variable
    even, odd = terms[-1] * square + terms[-3], terms[-2] * square + terms[-4]
    for degree in range(_DEGREES - 5, 0, -2):
        even *= square
        even += terms[degree]
        odd *= square
        odd += terms[degree - 1]
    return skew * (even * square + terms[0]) + variable * odd


@cache
def _coefficients(to_normal: bool) -> Array:
    """Solve for the series order by order: a row per power of the variable, a column per monomial.

    With g = -d(log density)/dw, equal tails mean z'' = z' (z' z - g) and w'' = w' (w' g - z).
    Each order is a polynomial in flatness and the variable, laid flat so that a product is a convolution.
    """
    size = _POWERS * _DEGREES
    unit = np.eye(size)
    derivative = np.kron(np.eye(_POWERS), np.diag(np.arange(1.0, _DEGREES), 1))
    # An order enters its own equation as y'' - x y' - y, either way round.
    solve = np.linalg.inv(derivative @ derivative - np.diag(np.arange(size) % _DEGREES + 1.0))

    def product(left: Array, right: Array, order: int) -> Array:
        return sum((np.convolve(left[i], right[order - i])[:size] for i in range(order + 1)), np.zeros(size))

    identity = np.zeros((_ORDER + 1, size))
    identity[0] = unit[1]
    series, g = identity.copy(), identity.copy()
    slope, g_slope, bracket = np.zeros((3, _ORDER + 1, size))
    slope[0] = g_slope[0] = unit[0]
    w, inner, outer = (identity, series, g) if to_normal else (series, g, identity)
    weights = np.arange(1.0, _ORDER + 2)[:, np.newaxis]
    for order in range(1, _ORDER + 1):
        # dg/dw = 1 + skew g - flatness g^2
        g_slope[order] = g[order - 1] - np.roll(product(g, g, order - 2), _DEGREES)
        g[order] = product(g_slope, weights * w, order) / (order + 1)
        bracket[order] = product(slope, inner, order) - outer[order]
        series[order] = solve @ product(slope, bracket, order)
        slope[order] = derivative @ series[order]
        g[order] += w[order]
        bracket[order] += series[order] + np.roll(slope[order], 1)

    terms = series.reshape(_ORDER + 1, _POWERS, _DEGREES)
    even_order = 2 * (_SKEW_SQUARED_INDEX + _FLATNESS_INDEX)
    return np.ascontiguousarray(
        (terms[even_order, _FLATNESS_INDEX] + terms[even_order + 1, _FLATNESS_INDEX]).T
    )
