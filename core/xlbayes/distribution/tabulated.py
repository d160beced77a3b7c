"""Distributions known only by a kernel: it is integrated once, and the pieces are kept for the tails."""

import math
from functools import cached_property

import numpy as np
from scipy import special

from xlbayes.arrays import (
    Array,
    choose,
    flatten,
    floats,
    patch,
    shape_of,
    some,
    spread_out,
    take,
)
from xlbayes.distribution import Pair
from xlbayes.distribution.measure import Measure, spread_on
from xlbayes.distribution.numbered import Numbered
from xlbayes.numerics.point import Axis, Point
from xlbayes.numerics.quadrature import Integrand, Need
from xlbayes.numerics.table import PanelTable


class PanelCache:
    """Shared by every selection of rows from one distribution, so that none integrates it again."""

    def __init__(self, source: "Tabulated") -> None:
        self.source, self._far_tails = source, 0.0

    def repays_depth(self, tails: float) -> bool:
        """Many far tails of each row repay the deep table. For a single row, so do a few calls."""
        if self.source.shape:
            return tails > 10
        self._far_tails += tails + 2
        return self._far_tails > 12

    @cached_property
    def ordinary(self) -> PanelTable:
        return self._built(Need.TAILS)

    @cached_property
    def deep(self) -> PanelTable:
        """Accurate in the farthest tails too, at ten times the cost."""
        return self._built(Need.FAR_TAILS)

    @cached_property
    def spread(self) -> Pair:
        low, centre, high = map(self.ordinary.rough_quantile, (0.16, 0.5, 0.84))
        return centre, (high - low) / 2

    @cached_property
    def mean(self) -> Array:
        return Measure._mean(self.source)

    def _built(self, need: Need) -> PanelTable:
        shape = self.source.shape
        rows = flatten(self.source, shape)
        low, high = map(Point, rows.support())
        return PanelTable.of(rows.kernel().refined(math.prod(shape), low, high, (rows,), need))


class Tabulated(Numbered, abstract=True):
    """A subclass gives its support, `log_kernel` and `seeds`, and ends its constructor with `_tabulate`."""

    def log_kernel(self, point: Point) -> Array:
        raise NotImplementedError

    def seeds(self) -> list[Point]:
        """Landmarks of the kernel's factors."""
        raise NotImplementedError

    def _tabulate(self) -> None:
        self._number_rows()
        self._tables = PanelCache(self)

    def kernel(self) -> Integrand:
        return Integrand(
            lambda point, rows: rows.log_kernel(rows.clamped(point)),
            lambda rows: rows.seeds(),
            self.axis,
            self.counts,
        )

    def log_total(self) -> Array:
        """The log of the kernel's integral."""
        return self._tables.ordinary.log_total[self._row]

    def spread(self) -> Pair:
        return take(self._tables.spread, self._row)

    def landmarks(self) -> list[Point]:
        return [*super().landmarks(), *self.seeds()]

    def _mean(self) -> Array:
        return self._tables.mean if self._tables.source is self else super()._mean()

    def _log_density(self, point: Point) -> Array:
        return self.log_kernel(point) - self.log_total()

    def tail_beside(self, floor: Array, point: Point, upper: bool, tie_up: bool = False) -> Array:
        if self.counts or not some(floor > 0) or some(np.logical_or(*self._beyond(point))):
            return self.tail(point, upper, tie_up)
        return self._tail(point, upper, floor)

    def _tail(self, point: Point, upper: bool, floor: Array = 0.0) -> Array:
        result = self._looked_up(point, upper, self._tables.ordinary, floor)
        if not self.counts and some(failed := np.isnan(result)):
            result = patch(result, failed, _sliver, self, point, upper)
        missing = np.isnan(result)
        if some(missing) and self._tables.repays_depth(np.count_nonzero(missing) / np.unique(self._row).size):
            result = patch(result, missing, Tabulated._looked_up, self, point, upper, self._tables.deep)
        return np.minimum(patch(result, np.isnan(result), _integrated_tail, self, point, upper), 1)

    def _looked_up(self, point: Point, upper: bool, table: PanelTable, floor: Array = 0.0) -> Array:
        shape = shape_of(self, point, floor)
        cut = spread_out(point.x + 1 if self.counts else self.axis.position(point), shape)
        row, context = spread_out(self._row, shape), (flatten(self, shape),)
        found, error = table.tail(row, cut, upper, self.kernel(), context).reshape(2, *shape)
        return choose(error <= 2e-8 * np.fmax(found, floor) + 2e-305, found, np.nan)


def _sliver(rows: Tabulated, point: Point, upper: bool) -> Array:
    """The tail from an end to a point so near it that floats are too coarse for quadrature; elsewhere NaN.

    There the density is a power of the distance times an exponential, and three of its values fix both.
    """
    end = rows.support()[upper]
    gap = abs(point.x - end)
    near = (gap < 1e-7 * abs(end)) & (gap < 1e-5 * spread_on(Axis.LINEAR, rows)[1])
    places = [end + (point.x - end) * times for times in (1, 2, 4)]
    logs = np.array([rows._log_density(Point(place)) for place in places])
    # Rounding moves the places, so their distances are measured again.
    far, farther = (abs(place - end) / gap for place in places[1:])
    rise, more = logs[1:] - logs[0]
    divisor = np.log(far) * (farther - 1) - np.log(farther) * (far - 1)
    order = 1 + (rise * (farther - 1) - more * (far - 1)) / divisor
    decay = (rise * np.log(farther) - more * np.log(far)) / divisor
    tail = np.exp(logs[0]) * gap / order * special.hyp1f1(1, order + 1, choose(near, decay, 0.0))
    # Next to 1, a point's complement says more than its x.
    return choose(near & ((end != 1) | (rows.axis is Axis.LINEAR)), choose(gap > 0, tail, 0.0), np.nan)


def _integrated_tail(rows: Tabulated, point: Point, upper: bool) -> Array:
    low, high = map(Point, rows.support())
    ends = (Point(point.x + 1) if rows.counts else point, high) if upper else (low, point)
    return floats(np.exp(rows.kernel().log_integral(*ends, rows) - rows.log_total()))
