"""The quick route to a difference or a ratio: one mesh over the range in which both operands matter."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from xlbayes.arrays import Array, every, flatten, floats, patch, shape_of, some, spread_out, take
from xlbayes.distribution import Distribution
from xlbayes.numerics.landmarks import distinct, positions_of, sorted_edges
from xlbayes.numerics.mesh import Curve, Mesh, integrate
from xlbayes.numerics.point import Point

if TYPE_CHECKING:
    from xlbayes.composites.operations import Operation

# An operand is cut off where exp(-36), or 2e-16, of it is left. That is 2e-10 of the least result given.
_DEPTH = 36
_LEAST = 1e-6
# The far tail of a narrow part can still be denser than a wide one.
_POOL_DEPTH = 55
# In SDs from the centre: from where a steep side ends to where an exponential tail has, or a high power.
_REACHES = np.append(0, np.outer([-1, 1], np.append(5.2 * 1.22 ** np.arange(15), [150, 300, 1000])))[:, None]
_THIRDS = np.linspace(0, 1, 4)
_JUST_OUTSIDE = np.array([-1e-6, 1 + 1e-6])
_COLUMN = (..., None)


class Bulks:
    """Where each operand matters. Every selection of rows from one operation shares it."""

    def __init__(self, a: Distribution, b: Distribution) -> None:
        self.operands = a, b

    @cached_property
    def ends(self) -> Array:
        """For A and for B, the lower and the upper position, for each row."""
        shape = shape_of(self.operands)
        return np.array([_bulk(part) + np.zeros(math.prod(shape)) for part in flatten(self.operands, shape)])

    @cached_property
    def poles(self) -> Array:
        """A's lower and upper end, for each row in which its density is infinite there; otherwise NaN."""
        shape = shape_of(self.operands)
        return np.array([spread_out(end, shape) for end in self.operands[0].poles()])


class Overlap:
    """The values of B, as positions on its axis, at which both B and the A that gives z are plausible.

    Its results are NaN where it cannot vouch for them.
    """

    def __init__(self, operation: "Operation", z: Point) -> None:
        self.shape = shape_of(operation, z)
        self.size = size = math.prod(self.shape)
        self.operation, self.z = operation, z = flatten((operation, z), self.shape)
        a, b = operation.a, operation.b
        row = spread_out(operation._row, (size,))
        of_a, self.own = operation._bulks.ends[..., row]
        self.other = np.sort(b.axis.position(operation._b_for(z, a.axis.point(of_a))), axis=0)
        self.start = np.minimum(np.maximum(self.own[0], self.other[0]), self.own[1])
        self.stop = np.maximum(np.minimum(self.own[1], self.other[1]), self.start)
        self.edges = self.start[:, None] + (self.stop - self.start)[:, None] * _THIRDS
        self.bells = every(a.bell_shaped() & b.bell_shaped())
        self.steps = None
        if not self.bells:
            rows, at = take((operation, z), _COLUMN)
            if ends := [*_inner_ends(rows.b), *(rows._b_for(at, end) for end in _inner_ends(rows.a))]:
                self.steps = positions_of(ends, b.axis, size)
            marks = positions_of([*rows.b.landmarks(), *rows._landmarks_of_a(at)], b.axis, size)
            marks = np.hstack([marks, self.edges])
            self.edges = distinct(sorted_edges(marks, self.start[:, None], self.stop[:, None]))
        self.a_sign, self.z_sign = operation._signs(z, b.axis.point(self.own))
        self.usable = np.isfinite(self.stop - self.start) & (self.a_sign != 0) & (self.z_sign != 0)
        if not self.bells:
            # No splitting resolves a pole of A where B has weight.
            poles = b.axis.position(operation._b_for(z, Point(operation._bulks.poles[:, row])))
            self.usable &= ~((poles > self.own[0]) & (poles < self.own[1])).any(axis=0)
        self.edges[~self.usable] = np.nan

    def tail(self, upper: bool, floor: Array = 0.0) -> Array:
        """It is the mean over B of one of A's tails, which is the running integral of A's density."""
        operation, axis = self.operation, self.operation.b.axis
        above = spread_out((self.z_sign > 0) == upper, (self.size,))
        backward = above == (self.a_sign > 0)
        first, last = np.where(backward, [self.stop, self.start], [self.start, self.stop])
        # What A has gathered before the mesh, and what is left of B after it.
        before = patch(
            np.zeros(self.size),
            self.usable & (first != np.where(backward, *self.other[::-1])),
            lambda rows, z, at, side: _each_way(
                side, partial(rows.a.tail_beside, _LEAST, rows._a_for(z, axis.point(at)))
            ),
            *(operation, self.z, first, above),
        )
        after = patch(
            np.zeros(self.size),
            self.usable & (last != np.where(backward, *self.own)),
            lambda b, at, side: _each_way(side, partial(b.tail_beside, _LEAST, axis.point(at))),
            *(operation.b, last, ~backward),
        )

        def attempt(mesh: Mesh, rows: Array) -> tuple[Array, Array]:
            log_a, log_b, log_stretch, slopes = self._at(mesh.places, rows)
            of_a = Curve(mesh, np.exp(log_a + log_stretch + (slopes[0] - slopes[1])))
            of_b = Curve(mesh, np.exp(log_b + log_stretch))
            found = mesh.integral(of_b.heights * _each_way(backward[rows, None], of_a.tail))
            found += before[rows] * of_b.total + after[rows] * (before[rows] + of_a.total)
            least = np.maximum(found, _LEAST)[:, None]
            is_step = self._is_step(mesh, rows)
            return found, of_a.rough(least, is_step) | of_b.rough(least, is_step)

        found = integrate(np.full(self.size, np.nan), self.edges, attempt).reshape(self.shape)
        return floats(np.where(np.maximum(found, floor) >= _LEAST, np.minimum(found, 1), np.nan))

    def log_density(self) -> Array:
        axis = self.operation.axis
        least = spread_out(
            _LEAST / self.operation.spread()[1] / np.exp(axis.log_stretch(self.z)), (self.size,)
        )

        def product(places: Array, rows: Array) -> Array:
            log_a, log_b, log_stretch, slopes = self._at(places, rows)
            return np.exp(log_a + log_b + log_stretch + slopes[0])

        def attempt(mesh: Mesh, rows: Array) -> tuple[Array, Array]:
            curve = Curve(mesh, product(mesh.places, rows))
            return curve.total, curve.rough(
                np.maximum(curve.total, least[rows])[:, None], self._is_step(mesh, rows)
            )

        found = integrate(np.full(self.size, np.nan), self.edges, attempt)
        if not self.bells:
            # Two poles can meet where each has next to no probability left, and their product still has some.
            length = (self.stop - self.start)[:, None]
            outside = product(self.start[:, None] + length * _JUST_OUTSIDE, np.arange(self.size))
            least = np.maximum(least, (outside * length).max(axis=1) * 1e9)
        return floats(np.log(np.where(found >= least, found, np.nan)).reshape(self.shape))

    def _is_step(self, mesh: Mesh, rows: Array) -> Array:
        """Which inner edges are where a part of a pool ends."""
        if self.steps is None:
            return False
        edges = mesh.edges[:, 1:-1, None]
        return (abs(edges - self.steps[rows, None]) <= 1e-14 * abs(edges)).any(axis=2)

    def _at(self, places: Array, rows: Array) -> tuple[Array, Array, Array, tuple[Array, Array]]:
        operation, z = take((self.operation, self.z), rows[:, None])
        b = operation.b.axis.point(places)
        a = operation._a_for(z, b)
        logs = operation.a.log_density(a), operation.b.log_density(b)
        return *logs, operation.b.axis.log_stretch(b), operation._log_slopes(a, b, z)


def _inner_ends(operand: Distribution) -> list[Point]:
    if len(parts := operand.parts()) == 1:
        return []
    positions = (operand.axis.position(Point(end)) for _, part in parts for end in part.support())
    return [operand.axis.point(position) for position in positions if some(np.isfinite(position))]


def _each_way(upper: Array, tail: Callable[[bool], Array]) -> Array:
    """A lower tail in some rows, and an upper one in others."""
    return tail(every(upper)) if every(upper) == some(upper) else np.where(upper, tail(True), tail(False))


def _bulk(operand: Distribution, depth: float = _DEPTH) -> Array:
    """Two rows of positions, between which lies all of it that matters; NaN where its tails go on."""
    if len(parts := operand.parts()) > 1:
        lows, highs = np.stack(np.broadcast_arrays(*(_bulk(part, _POOL_DEPTH) for _, part in parts)), axis=1)
        return np.array([lows.min(axis=0), highs.max(axis=0)])
    axis, (centre, width) = operand.axis, operand.spread()
    places = centre + width * _REACHES
    if not every(operand.single_peak()):
        marks = positions_of(take(operand, _COLUMN).landmarks(), axis, places.shape[1]).T
        places = np.vstack([places, np.where(np.isfinite(marks), marks, centre)])
    point = axis.point(places)
    beyond = operand.log_density(point) + axis.log_stretch(point) + np.log(width + abs(places - centre))
    matters = ~(beyond < -depth)
    first, last = places.min(0, where=matters, initial=np.inf), places.max(0, where=matters, initial=-np.inf)
    low, high = (axis.position(Point(end)) for end in operand.support())
    ends = np.array(
        [
            np.maximum(places.max(0, where=places < first, initial=-np.inf), low),
            np.minimum(places.min(0, where=places > last, initial=np.inf), high),
        ]
    )
    return np.where(np.isfinite(ends).all(axis=0) & (first <= last), ends, np.nan)
