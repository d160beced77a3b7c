"""Adaptive integration of positive functions, in logs, for all rows at once.

`scipy.integrate.quad` misses narrow posteriors: over (0, 1) it gets P(A > B) wrong by 0.01 for
ordinary A/B tests. Here panels start at the landmarks of every factor, and the error is held
relative to the result, so a probability of 1e-100 is as accurate as one of 0.5.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

import numpy as np

from xlbayes.arrays import Array, flatten, floats, patch, shape_of, some, spread_out, take
from xlbayes.numerics import effort
from xlbayes.numerics.landmarks import distinct, mass_bounds, positions_of, sorted_edges, thinned
from xlbayes.numerics.point import Axis, Point
from xlbayes.numerics.rules import integral_nodes, sum_nodes, weighed

# This bounds the error of the coarse rule; for a smooth integrand the fine one is far better.
_LOG_TOLERANCE = np.log(1e-9)
_LOG_PANEL_TOLERANCE = np.log(1e-8)
_LOG_VOUCHED = np.log(5e-8)
_MOST_PANELS_PER_ROW = 600
_MOST_ROUNDS = 90
_PANELS_AT_ONCE = 680
_ROWS_AT_ONCE = 2000
# Ways to split a panel: toward its start, in quarters, toward its stop, and in halves.
_CUTS = np.array(
    [
        [0, 1e-6, 1e-4, 1e-2, 1],
        [0, 0.25, 0.5, 0.75, 1],
        [0, 1 - 1e-2, 1 - 1e-4, 1 - 1e-6, 1],
        [0, 0, 0, 0.5, 1],
    ]
)
_QUARTERS, _HALVES = 1, 3
_SIDES = np.array([-1, 1])
# An endless sum is cut off, and the cut moves out by this factor for as long as what is beyond it matters.
_STRETCH = 16
_FARTHEST_CUT = 1e30
_FLOOR = 1e-295


class Need(Enum):
    """What must be accurate: only the whole integral, each panel beside that, or each beside itself.

    A panel that can hold at most exp(-value) of the greatest one is not integrated.
    """

    TOTAL = 27
    TAILS = 45
    FAR_TAILS = np.inf


class Panels(NamedTuple):
    """Pieces of each row's range. An endless end is folded into [0, 1), which `reach` marks."""

    row: Array
    start: Array
    stop: Array
    anchor: Array
    reach: Array
    # Where `stop` cuts off an endless range: the integrand there, times this, is what may be lost.
    remainder: Array

    @classmethod
    def between(cls, row: Array, start: Array, stop: Array, anchor: Array, reach: Array) -> "Panels":
        """From positions on the axis, which are folded where there is a reach."""
        if some(folded := reach != 0):
            powers = np.log1p(np.maximum((np.array([start, stop]) - anchor) / reach, 0))
            start, stop = np.where(folded, np.sort(powers / (1 + powers), axis=0), [start, stop])
        return cls(row, start, stop, anchor, reach, np.zeros(row.size))

    def pick(self, chosen: Array | slice) -> "Panels":
        return Panels(*(field[chosen] for field in self))

    def unfolded(self, places: Array) -> tuple[Array, Array | float]:
        """Positions on the axis, and the log of how much the fold stretches there."""
        if not some(folded := self.reach != 0):
            return places, 0.0
        share, reach = places[folded], self.reach[folded, None]
        power = share / (1 - share)
        positions, log_stretch = places.copy(), np.zeros_like(places)
        positions[folded] = self.anchor[folded, None] + reach * np.expm1(power)
        log_stretch[folded] = np.log(abs(reach)) + power - 2 * np.log1p(-share)
        return positions, log_stretch


class Refined(NamedTuple):
    """Panels, the logs of their masses and errors, and the log of each row's total, or NaN."""

    panels: Panels
    mass: Array
    error: Array
    log_total: Array


@dataclass(frozen=True)
class Integrand:
    """exp(log_f(point, *context)) as a function of x; with `counts`, summed over whole numbers.

    `landmarks(*context)` gives points, a row of them for each row, around which it changes.
    """

    log_f: Callable[..., Array]
    landmarks: Callable[..., Sequence[Point]]
    axis: Axis = Axis.LINEAR
    counts: bool = False

    def log_integral(self, low: Point, high: Point, *context: object) -> Array:
        """The log of the integral over [low, high] in each row; NaN where it cannot be vouched for."""
        if self.axis is not Axis.LINEAR and some(narrow := is_narrow(low.x, high.x)):
            plainly = patch(0.0, narrow, replace(self, axis=Axis.LINEAR).log_integral, low, high, *context)
            return patch(plainly, ~narrow, self.log_integral, low, high, *context)
        shape = shape_of(low, high, *context)
        whole = flatten((low, high, context), shape)
        result = np.empty(int(np.prod(shape)))
        for first in range(0, result.size, _ROWS_AT_ONCE):
            block = slice(first, first + _ROWS_AT_ONCE)
            with effort.limited(size := result[block].size):
                result[block] = self.refined(size, *take(whole, block), Need.TOTAL).log_total
        return floats(result.reshape(shape))

    def refined(self, size: int, low: Point, high: Point, context: tuple[object, ...], need: Need) -> Refined:
        """Split panels until each error is small beside the total, or beside its own mass."""
        panels, bound = self._first_panels(size, low, high, context, need)
        # A negligible panel stands with its bound as its error, and is split if that proves to matter.
        mass, error, cut = bound + _LOG_TOLERANCE, bound, np.full(bound.size, _QUARTERS)
        wanted = np.isnan(bound)
        mass[wanted], error[wanted], cut[wanted] = self.estimate(panels.pick(wanted), context)
        for _ in range(_MOST_ROUNDS):
            total = _log_totals(mass, panels.row, size)
            # A log as large as 1e9 is itself only known to 1e-7.
            unit = total + np.log1p(1e-6 * abs(np.maximum(total, -1e300)))
            split = error > (unit + _LOG_TOLERANCE)[panels.row]
            if need is Need.FAR_TAILS:
                split |= error > np.maximum(mass, total[panels.row] - 690) + _LOG_PANEL_TOLERANCE
            if split.any():
                split &= panels.stop - panels.start > 1e-14 * abs(panels.stop)
                split &= (np.bincount(panels.row, minlength=size) < _MOST_PANELS_PER_ROW)[panels.row]
            if not split.any():
                break
            children = self._divided(panels.pick(split), cut[split])
            before, added = (*panels, mass, error, cut), (*children, *self.estimate(children, context))
            *fields, mass, error, cut = (
                np.concatenate([old[~split], new]) for old, new in zip(before, added, strict=True)
            )
            panels = Panels(*fields)
        vouched = _log_totals(error, panels.row, size) <= unit + _LOG_VOUCHED
        return Refined(panels, mass, error, np.where(vouched, total, np.nan))

    def estimate(self, panels: Panels, context: tuple[object, ...]) -> tuple[Array, Array, Array]:
        """The logs of each panel's mass and error, and the row of `_CUTS` by which to split it."""
        effort.spend(panels.row.size)
        (mass, error), cut = np.empty((2, panels.row.size)), np.empty(panels.row.size, dtype=np.intp)
        for first in range(0, mass.size, _PANELS_AT_ONCE):
            block = slice(first, first + _PANELS_AT_ONCE)
            mass[block], error[block], cut[block] = self._estimate(panels.pick(block), context)
        return mass, error, cut

    def _estimate(self, panels: Panels, context: tuple[object, ...]) -> tuple[Array, Array, Array]:
        nodes = (sum_nodes if self.counts else integral_nodes)(panels.start, panels.stop)
        positions, log_stretch = panels.unfolded(nodes.places)
        point = self.axis.point(positions)
        logs = self.log_f(point, *take(context, panels.row[:, None]))
        # numpy reduces far quicker across rows than along short ones, so from here a panel is a column.
        logs = np.broadcast_to(logs + (self.axis.log_stretch(point) + log_stretch), positions.shape).T.copy()
        top = logs.max(axis=0, initial=-1e308)
        if some(np.isnan(top)):
            # A probe has no weight, and can lie too near an end for an inner integral to be resolved.
            idle = (nodes.weights[..., 0, :] == 0) & (panels.remainder == 0)[:, None]
            logs[idle.T & np.isnan(logs)] = -np.inf
            top = logs.max(axis=0, initial=-1e308)
        values = np.exp(logs - top)
        fine, error, smooth = weighed(values, nodes)
        # A peak can hide between an end and the nearest node; the probe there then towers over the node.
        probes, neighbours = values[::22], values[1::20]
        error += 0.003 * (probes * (probes > 3 * neighbours)).sum(axis=0)
        width = panels.stop - panels.start
        error = error * width + panels.remainder * values[-1]
        # The floor keeps a row's total above zero until such a peak is found.
        mass = np.maximum(abs(fine) * width, 1e-9 * error)
        crowded = _SIDES @ (probes > 1e5 * fine)
        cut = np.where(crowded != 0, _QUARTERS + crowded, np.where(smooth, _HALVES, _QUARTERS))
        return top + np.log(mass), top + np.log(error), cut

    def _first_panels(
        self, size: int, low: Point, high: Point, context: tuple[object, ...], need: Need
    ) -> tuple[Panels, Array]:
        """The panels, and a bound on the log mass of each that is negligible, or else NaN."""
        start = spread_out(self.axis.position(low), (size,))[:, None]
        stop = spread_out(self.axis.position(high), (size,))[:, None]
        columns = take(context, np.arange(size)[:, None])
        # A short run of counts is summed exactly, so there more edges cost less.
        marks = (positions_of if self.counts else thinned)(self.landmarks(*columns), self.axis, size)
        if self.counts:
            start, stop, marks = np.ceil(start), np.floor(stop) + 1, np.rint(marks)
        edges = sorted_edges(marks, start, stop)
        if self.counts and np.isinf(stop).any():
            edges = np.hstack([edges, np.minimum(2 * edges[:, -1:] + _STRETCH, stop)])
        edges = distinct(edges)
        logs = np.full(edges.shape, np.nan)
        if need is not Need.FAR_TAILS:
            point = self.axis.point(edges)
            logs[:] = self.log_f(point, *columns) + self.axis.log_stretch(point)
        between, beyond = mass_bounds(edges, logs, need.value)
        row, column = np.nonzero((edges[:, 1:] > edges[:, :-1]) & (stop > start))
        left, right, bounds = edges[row, column], edges[row, column + 1], [between[row, column]]
        zeros = np.zeros(row.size)
        if self.counts:
            cut = (right == edges[row, -1]) & np.isinf(stop[row, 0])
            return Panels(row, left, right, zeros, zeros, 1000 * right * cut), bounds[0] + np.log1p(1e6 * cut)
        pieces = [Panels(row, left, right, zeros, zeros, zeros)]
        gaps = np.maximum(np.bincount(row, minlength=size), 1)
        typical_gap = np.exp(np.bincount(row, np.log(right - left), size) / gaps)
        power = 330 if self.axis is Axis.LINEAR else 40
        for sign, end, side in ((-1, start, 0), (1, stop, -1)):
            row = np.flatnonzero((end == sign * np.inf) & (stop > start))
            ones = np.ones(row.size)
            far = ones * power / (power + 1)
            pieces.append(
                Panels(row, 0 * ones, far, edges[row, side], sign * typical_gap[row] / 2, ones / power)
            )
            bounds.append(beyond[row, side])
        return Panels(*map(np.concatenate, zip(*pieces, strict=True))), np.concatenate(bounds)

    def _divided(self, panels: Panels, cut: Array) -> Panels:
        edges = panels.start[:, None] + (panels.stop - panels.start)[:, None] * _CUTS[cut]
        edges[:, 0], edges[:, -1] = panels.start, panels.stop
        remainder = panels.remainder
        if self.counts:
            growth = np.where((remainder > 0) & (panels.stop < _FARTHEST_CUT), _STRETCH, 1)
            edges, remainder = np.rint(edges), remainder * growth
            edges[:, -1] *= growth
        children = Panels(
            panels.row.repeat(4),
            edges[:, :-1].ravel(),
            edges[:, 1:].ravel(),
            panels.anchor.repeat(4),
            panels.reach.repeat(4),
            (remainder[:, None] * [0, 0, 0, 1]).ravel(),
        )
        return children.pick(children.stop > children.start)


def log_floored(chance: Array) -> Array:
    """The log of a chance to be averaged. It would turn ragged as it underflows, so it gets a floor."""
    return np.log(chance + _FLOOR)


def unfloored(log_average: Array) -> Array:
    """The average of chances from that of their `log_floored`."""
    return np.clip(np.exp(log_average) - 2 * _FLOOR, 0, 1)


def is_narrow(low: Array, high: Array) -> Array:
    """Whether rounding the ends of a range on a log or logit axis would change its width."""
    return (low <= high) & (high - low < 1e-3 * np.minimum(low, abs(1 - high)))


def _log_totals(logs: Array, row: Array, size: int) -> Array:
    top = np.full(size, -1e308)
    np.maximum.at(top, row, logs)
    totals: Array = top + np.log(np.bincount(row, np.exp(logs - top[row]), size))
    return totals
