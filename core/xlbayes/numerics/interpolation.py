"""A smooth, costly function of the whole line, kept as Chebyshev polynomials piece by piece."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from xlbayes.arrays import Array, some

_NODES = chebyshev.chebpts1(17)
# Between nodes that are to be rounded, which must leave them nearly in place.
_LEAST_STEP = 2
# On the scale asinh((x - centre) / width), which spans all floats.
_FIRST_EDGES = np.sort(np.append(0, np.outer([-1, 1], 2.0 ** np.arange(11))))
_NARROWEST = 2.0**-9
# The function is a log, so this is a relative error: a hundredth of what integrated results may have.
_TOLERANCE = 1e-9
# Computing anything directly costs as much as this many more values do.
_OVERHEAD = 5


class Interpolant:
    """A piece is fitted once it has been asked for as many values as that takes, and halved if rough.

    A function of `counts` is read at the nearest whole numbers, so only its long pieces are fitted.
    """

    def __init__(
        self, function: Callable[[Array], Array], centre: Array, width: Array, counts: bool = False
    ) -> None:
        self.function, self.centre, self.width, self.counts = function, centre, width, counts
        self.edges = _FIRST_EDGES
        self.series = np.full((_NODES.size, _FIRST_EDGES.size - 1), np.nan)
        # How many values each piece has been asked for; -inf once it is fitted or given up.
        self.demand = np.zeros(_FIRST_EDGES.size - 1)

    def __call__(self, x: Array) -> Array:
        """NaN where the function must be computed directly."""
        place = np.arcsinh((x - self.centre) / self.width)
        while True:
            piece = self.edges[1:-1].searchsorted(place)
            asked = np.bincount(np.extract(np.isfinite(place), piece), minlength=self.demand.size)
            demand = self.demand + asked + _OVERHEAD * (asked > 0)
            if not some(due := demand > _NODES.size):
                break
            self._fit(np.flatnonzero(due))
        self.demand, start, stop = demand, self.edges[piece], self.edges[piece + 1]
        values = chebyshev.chebval(
            2 * (place - start) / (stop - start) - 1, self.series[:, piece], tensor=False
        )
        return np.where(np.isfinite(place), values, np.nan)

    def _fit(self, pieces: Array) -> None:
        halves = (self.edges[pieces + 1] - self.edges[pieces]) / 2
        middles = self.edges[pieces] + halves
        x = self.centre + self.width * np.sinh(middles[:, None] + halves[:, None] * _NODES)
        nodes = np.broadcast_to(_NODES, x.shape)
        if self.counts:
            self.demand[pieces] = -np.inf
            if not some(long := (np.diff(x) > _LEAST_STEP).all(axis=1)):
                return
            pieces, halves, middles, x = pieces[long], halves[long], middles[long], np.rint(x[long])
            nodes = (np.arcsinh((x - self.centre) / self.width) - middles[:, None]) / halves[:, None]
        values = self.function(x)
        series = np.einsum("pkn,pn->kp", np.linalg.inv(chebyshev.chebvander(nodes, _NODES.size - 1)), values)
        smooth = abs(series[-3:]).max(axis=0) < _TOLERANCE + 1e-13 * abs(series[0])
        self.series[:, pieces[smooth]] = series[:, smooth]
        again = ~smooth & np.isfinite(values).any(axis=1) & (halves >= _NARROWEST)
        self.demand[pieces] = np.where(again, 0, -np.inf)
        self.edges = np.insert(self.edges, pieces[again] + 1, middles[again])
        self.series = np.insert(self.series, pieces[again], np.nan, axis=1)
        self.demand = np.insert(self.demand, pieces[again], 0)
