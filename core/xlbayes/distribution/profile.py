"""A density scanned from end to end, which shows roughly where it is highest."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xlbayes.arrays import Array, patch, some, take
from xlbayes.distribution.measure import Measure
from xlbayes.numerics.landmarks import distinct, merged, positions_of, sorted_edges
from xlbayes.numerics.point import Point
from xlbayes.numerics.rows import in_blocks

# A stretch is not looked into if it holds a slight share of what is left out, or if its heights run straight.
_SLIGHT, _STRAIGHT = 1e-3, 0.15
# With fewer, and a formula for the density, the finer scan is worth its cost.
_MANY_MARKS = 20
_BOTH_ENDS = ((0, 0), (1, 1))


class Profile(NamedTuple):
    """For each row of a `column`: positions from one end of its range to the other, and the log density."""

    column: Measure
    positions: Array
    heights: Array
    # The heights that were only interpolated.
    is_guess: Array | bool = False

    @classmethod
    def of(cls, rows: Measure, size: int, outside: Array = 1.0, steps: int = 12) -> "Profile":
        """With so many `steps` from each landmark to the next, for a region that leaves out `outside`."""
        column = take(rows, (..., None))
        low, high = (positions_of([Point(end)], column.axis, size) for end in column.support())
        marks = column.landmarks()
        placed = merged if column.nesting or len(marks) > _MANY_MARKS else positions_of
        edges = distinct(sorted_edges(placed(marks, column.axis, size), low, high))
        inner = edges[:, :-1, None] + np.diff(edges)[:, :, None] * np.arange(steps) / steps
        positions = np.hstack([low, inner.reshape(size, -1), edges[:, -1:], high])
        positions = np.rint(positions) if column.counts else positions
        if not column.nesting:
            return cls(column, positions, _bridged(heights_at(column, positions)))
        heights, is_guess = _sketched(column, positions, steps, outside)
        return cls(column, positions, _bridged(heights), is_guess)

    def x_at(self, place: Array) -> Array:
        return points_at(self.column, np.take_along_axis(self.positions, place[:, None], axis=1)).x[:, 0]

    def interval(self, outside: Array) -> Array:
        """The first and the last position in the region that leaves out about that probability."""
        (region,) = self._regions(self._masses(), outside)
        return np.take_along_axis(self.positions, extremes(region), axis=1)

    def is_in_pieces(self, outside: Array) -> Array:
        """Whether that region has a gap that the scan's own error cannot explain."""
        masses = self._masses()
        regions = self._regions(masses, outside / 1.3, outside * 1.3)
        gaps = [region.sum(axis=1) <= np.diff(extremes(region))[:, 0] for region in regions]
        return gaps[0] & gaps[1] & (abs(masses.sum(axis=1) - 1) < outside / 5)

    def is_denser_outside(self, ends: Array) -> Array:
        column, (low, high) = self.column, np.hsplit(ends, 2)
        margin = 1.0 if column.counts else 1e-5 * (high - low)
        inward = 0.0 if column.counts else margin
        near_ends = np.hstack([low - margin, low + inward, high - inward, high + margin])
        x = np.hstack([np.where(self.is_guess, np.nan, column.axis.point(self.positions).x), near_ends])
        heights = np.hstack([self.heights, column.log_density(Point(near_ends))])
        inside = np.where((x >= low + inward) & (x <= high - inward), heights, np.inf).min(axis=1)
        beyond = np.where((x <= low - margin) | (x >= high + margin), heights, -np.inf).max(axis=1)
        # Whole numbers of equal probability may fall on both sides of an end; a flat density has no answer.
        return beyond > inside + (1e-12 if column.counts else -1e-12)

    def _masses(self) -> Array:
        axis = self.column.axis
        densities = np.exp(self.heights + axis.log_stretch(axis.point(self.positions)))
        masses = densities * np.gradient(self.positions, axis=1)
        return np.where(masses < np.inf, masses, 0)

    def _regions(self, masses: Array, *outsides: Array) -> list[Array]:
        order = self.heights.argsort(axis=1)
        gathered = np.take_along_axis(masses, order, axis=1)[:, :-1].cumsum(axis=1)
        rows = np.arange(len(order))
        lowest = (order[rows, (gathered < outside[:, None]).sum(axis=1)] for outside in outsides)
        return [self.heights >= self.heights[rows, place, None] for place in lowest]


def extremes(region: Array) -> Array:
    """The first and the last place in each row of a mask."""
    return np.column_stack([region.argmax(axis=1), region.shape[1] - 1 - region[:, ::-1].argmax(axis=1)])


def points_at(column: Measure, positions: Array) -> Point:
    return column.clamped(column.axis.point(positions))


def heights_at(column: Measure, positions: Array) -> Array:
    def of_block(column: Measure, positions: Array) -> Array:
        point = points_at(column, positions)
        if some(endless := np.isinf(point.x)):
            point = points_at(column, np.where(endless, column.spread()[0], positions))
        heights = np.where(endless, -np.inf, column.log_density(point))
        if not some(failed := np.isnan(heights)):
            return heights
        low, high = map(point.rounds_to, column.support())
        return np.where(failed & (low | high), -np.inf, heights)

    return in_blocks(of_block, column, positions)


def _sketched(column: Measure, positions: Array, steps: int, outside: Array) -> tuple[Array, Array]:
    """Heights that each cost an integral, from coarse to fine; and which were only put on a straight line."""
    heights, is_guess = np.empty(positions.shape), np.zeros(positions.shape, dtype=bool)
    marks = np.r_[0, 1 : positions.shape[1] - 1 : steps, -1]
    heights[:, marks] = heights_at(column, positions[:, marks])
    inner, logs = positions[:, 1:-1], heights[:, 1:-1]
    log_stretch = column.axis.log_stretch(column.axis.point(inner)) + np.zeros(inner.shape)
    for wide, narrow in pairwise((steps, 4, 2, 1)):
        known, widths = logs[:, ::wide], np.diff(inner[:, ::wide])
        masses = _greater_end(np.exp(known + log_stretch[:, ::wide])) * widths
        matters = ~(masses < _SLIGHT * np.reshape(outside, (-1, 1)))
        around = np.pad(known, _BOTH_ENDS, constant_values=-np.inf)
        is_peak = (known >= np.fmax(around[:, :-2], around[:, 2:])) & (known > -np.inf)
        is_valley = known <= np.fmin(around[:, :-2], around[:, 2:])
        bends = np.pad(abs(np.diff(np.diff(known) / widths)), _BOTH_ENDS, constant_values=np.inf)
        is_rough = ~(_greater_end(bends) * widths < _STRAIGHT) | _greater_end(is_valley) | (wide == steps)
        wanted = matters & is_rough | _greater_end(is_peak) | np.isnan(known[:, :-1] + known[:, 1:])
        wanted &= widths > 0

        fresh = np.setdiff1d(np.arange(0, inner.shape[1], narrow), np.arange(0, inner.shape[1], wide))
        stretch, along = np.divmod(fresh, wide)
        left, right = known[:, stretch], known[:, stretch + 1]
        line = np.where(left == right, left, (left * (wide - along) + right * along) / wide)
        logs[:, fresh] = patch(line, wanted[:, stretch], heights_at, column, inner[:, fresh])
        is_guess[:, fresh + 1] = ~wanted[:, stretch]
    return heights, is_guess


def _greater_end(values: Array) -> Array:
    return np.maximum(values[:, :-1], values[:, 1:])


def _bridged(heights: Array) -> Array:
    """Where a density fails between two that are far below the top, the greater of those stands for it."""
    if not some(failed := np.isnan(heights)):
        return heights
    places = np.arange(heights.shape[1])
    before = np.maximum.accumulate(np.where(failed, 0, places), axis=1)
    after = np.minimum.accumulate(np.where(failed, places[-1], places)[:, ::-1], axis=1)[:, ::-1]
    around = np.fmax(*(np.take_along_axis(heights, side, axis=1) for side in (before, after)))
    return np.where(around < np.fmax.reduce(heights, axis=1, keepdims=True) - 10, around, heights)
