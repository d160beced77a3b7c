"""A smooth log density that is dear to compute, replaced by piecewise Chebyshev interpolation."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from xlbayes.arrays import Array
from xlbayes.numerics.roots import solve

# Neighbouring pieces share their end nodes, so the curve has no steps.
_DEGREE = 10
_NODES = chebyshev.chebpts2(_DEGREE + 1)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, _DEGREE))
# In stretched units: where a normal density has fallen by e^-26, and 1e19 scales from the centre.
_NORMAL_REACH, _FARTHEST = 1.7, 4.5


class LogCurve:
    """A function of x, interpolated over a range and continued straight beyond it.

    The pieces are even in asinh(asinh((x - centre) / scale)), so a dozen resolve both a peak and tails
    that run on for many orders of magnitude. With `power_tails` it goes on straight in log |x|.
    """

    def __init__(
        self,
        function: Callable[[Array], Array],
        centre: float,
        scale: float,
        ends: Array,
        pieces: int,
        power_tails: bool = False,
    ) -> None:
        self._centre, self._scale, self._power_tails = centre, scale, power_tails
        low, high = _stretched((ends - centre) / scale)
        self._low, self._width = low, (high - low) / pieces
        steps = np.append(np.arange(pieces)[:, None] + (_NODES[:-1] + 1) / 2, pieces)
        places = centre + scale * _unstretched(low + self._width * steps)
        values = function(places)
        self._series = _TO_SERIES @ values[np.arange(pieces) * _DEGREE + np.arange(_DEGREE + 1)[:, None]]
        self.edges = places[::_DEGREE]
        run = self._tail_scale(places)
        self._ends = run[[0, -1]]
        self._slopes = (values[[0, -1]] - values[[2, -3]]) / (self._ends - run[[2, -3]])

    def __call__(self, x: Array) -> Array:
        pieces = self._series.shape[1]
        steps = (_stretched((x - self._centre) / self._scale) - self._low) / self._width
        steps = np.minimum(np.maximum(steps, 0), pieces)
        piece = np.fmin(steps, pieces - 1).astype(np.intp)
        inside = chebyshev.chebval(2 * (steps - piece) - 1, self._series[:, piece], tensor=False)
        # An endless x is taken as merely vast, so that a level tail stays level.
        run = np.minimum(np.maximum(self._tail_scale(x), -1e300), 1e300)
        before, after = np.minimum(run - self._ends[0], 0), np.maximum(run - self._ends[1], 0)
        return inside + self._slopes[0] * before + self._slopes[1] * after

    def _tail_scale(self, x: Array) -> Array:
        return np.arcsinh((x - self._centre) / self._scale) if self._power_tails else x


def probable_range(log_density: Callable[[Array], Array], centre: float, scale: float, depth: float) -> Array:
    """The two places beyond which about e^-depth of the probability is left."""

    def log_mass(offsets: Array) -> Array:
        return log_density(centre + scale * offsets) + np.log(np.hypot(1, offsets))

    def past(distance: Array, side: Array) -> Array:
        return np.log(np.maximum(top - log_mass(side * _unstretched(distance)), 1) / depth)

    top, sides = log_mass(np.zeros(1)), np.array([-1.0, 1.0])
    distances = solve(past, _NORMAL_REACH, 0.3, 0.0, _FARTHEST, sides, tolerance=0.03)
    return centre + scale * sides * _unstretched(distances)


def _stretched(offsets: Array) -> Array:
    return np.arcsinh(np.arcsinh(offsets))


def _unstretched(stretched: Array) -> Array:
    return np.sinh(np.sinh(stretched))
