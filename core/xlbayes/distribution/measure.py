"""Densities, tails and expectations at `Point`s, for composites and inference."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from xlbayes import validate
from xlbayes.arrays import Array, choose, every, floats, patch, shape_of, some
from xlbayes.distribution.hooks import INFINITY, ONE, ZERO, Hooks, Pair
from xlbayes.numerics.landmarks import LADDER
from xlbayes.numerics.point import Axis, Point
from xlbayes.numerics.quadrature import Integrand

# With more, it pays to pick out those within the support.
_MANY_POINTS = 100


class Hump(NamedTuple):
    """A share of the probability, and its centre and SD as positions on an axis."""

    weight: Array
    centre: Array
    width: Array


def no_landmarks(*_: object) -> Sequence[Point]:
    return ()


class Measure(Hooks, abstract=True):
    """What follows from a family's hooks. Nothing here checks its arguments, and NaN means failure."""

    def log_density(self, point: Point) -> Array:
        if self.counts:
            point = Point(validate.snap(point.x))
        under, over = self._beyond(point)
        outside = under | over | (point.x != np.floor(point.x)) if self.counts else under | over
        if some(outside):
            if outside.size > _MANY_POINTS and not self.shape:
                return patch(-np.inf, ~outside, type(self)._log_density, self, point)
            return choose(outside, -np.inf, self._log_density(self._inner_point().where(outside, point)))
        return self._log_density(point)

    def log_kernel(self, point: Point) -> Array:
        """The log density inside the support, up to a constant."""
        return self._log_density(point)

    def tail(self, point: Point, upper: bool, tie_up: bool = False) -> Array:
        """P(X <= x) or P(X > x). With `tie_up`, mass at x itself belongs to the upper tail."""
        if self.counts:
            x = validate.snap(point.x)
            point = Point(np.ceil(x) - 1 if tie_up else np.floor(x))
        under, over = self._beyond(point)
        if self.counts:
            over = point.x >= self.support()[1]
        if some(outside := under | over):
            if every(outside):
                return floats(np.broadcast_to(under if upper else over, shape_of(self, point)))
            inside = self._tail(self._inner_point().where(outside, point), upper)
            return choose(outside, floats(under if upper else over), inside)
        return self._tail(point, upper)

    def tail_beside(self, floor: Array, point: Point, upper: bool, tie_up: bool = False) -> Array:
        """A tail that is to be added to `floor`, and so need be accurate only beside that."""
        return self.tail(point, upper, tie_up)

    def between(self, low: Point, high: Point) -> Array:
        """P(low <= X <= high), from whichever pair of tails cancels less."""
        up_to, from_on = self.tail(high, False), self.tail(low, True, tie_up=True)
        is_lower = up_to < from_on
        by_lower = up_to - self.tail(low, False, tie_up=True) if some(is_lower) else np.nan
        by_upper = from_on - self.tail(high, True) if not every(is_lower) else np.nan
        result = choose(is_lower, by_lower, by_upper)
        # A far tail has fewer digits to lose than a near one.
        nearer = np.minimum(up_to, from_on)
        cancelled = result < 1e-3 * nearer * (1 - np.log(nearer))
        return patch(
            result, cancelled, lambda d, *ends: np.exp(d.log_expectation(None, within=ends)), self, low, high
        )

    def locate(self, p: Array, upper: bool) -> Point:
        """The point with probability p below it, or above it."""
        raise NotImplementedError

    def log_expectation(
        self,
        log_f: Callable[..., Array] | None,
        *context: object,
        landmarks: Callable[..., Sequence[Point]] = no_landmarks,
        axis: Axis = Axis.LINEAR,
        within: Sequence[Point] | None = None,
    ) -> Array:
        """log E[exp(log_f(X, *context))], counting only X `within` two points; None stands for f = 1.

        `landmarks(*context)` says where f changes, and `axis` on which scale it needs resolving.
        """

        def weighted(point: Point, distribution: Measure, *rest: object) -> Array:
            log_density = distribution.log_density(point)
            if log_f is None:
                return log_density
            term = log_density + log_f(point, *rest)
            # Far out, f may overflow where the density has long since vanished.
            return choose((log_density < -1500) & ~(term < np.inf), -np.inf, term)

        low, high = map(Point, self.support())
        if within:
            low, high = (
                within[0].where(within[0].x >= low.x, low),
                within[1].where(within[1].x <= high.x, high),
            )
        return Integrand(
            weighted,
            lambda distribution, *rest: [*distribution.landmarks(), *landmarks(*rest)],
            Axis.LINEAR if self.counts else max(self.axis, axis),
            self.counts,
        ).log_integral(low, high, self, *context)

    def landmarks(self) -> list[Point]:
        """Points that cut it into smooth pieces, along a new last axis of length 1 in its parameters."""
        return [landmarks_around(self.axis, *self.spread()), *map(Point, self.support())]

    def humps(self, axis: Axis) -> list[Hump]:
        """Roughly where its probability lies: in one place, or in one for each component."""
        return [Hump(ONE, *spread_on(axis, self))]

    def poles(self) -> list[Array]:
        """Its lower and its upper end, where the density there is infinite; otherwise NaN."""

        def pole(rows: Measure, end: Array) -> Array:
            return choose(rows.log_density(Point(end)) == np.inf, end, np.nan)

        return [patch(np.nan, np.isfinite(end), pole, self, end) for end in self.support()]

    def without_atoms(self) -> "Measure":
        """What is left, rescaled, when the point masses are taken out."""
        return self

    def reciprocal_moments(self, order: int) -> Array:
        """The mean (order 1) or the variance (order 2) of 1 / X, for an X of one sign."""
        sign = choose(self.support()[1] > 0, 1.0, -1.0)
        mean = sign * np.exp(self.log_expectation(lambda point: -log_distance(point, ZERO)))
        narrow = self._origin(lambda point: point.x) != 0
        mean = patch(mean, narrow, lambda rows: rows.expectation(lambda point: 1 / point.x), self)
        if order == 1:
            return floats(mean)
        return floats(
            np.exp(self.log_expectation(lambda at, to: 2 * log_distance(at.reciprocal(), to), mean))
        )

    def clamped(self, point: Point) -> Point:
        """`point`, moved back into the support where rounding took it out."""
        under, over = self._beyond(point)
        if not some(under | over):
            return point
        low, high = self.support()
        return Point(low).where(under, Point(high).where(over, point))

    def _beyond(self, point: Point) -> Pair:
        low, high = self.support()
        over = point.x > high
        if self.axis is Axis.LOGIT:
            over = over | (point.complement < 0)
        return point.x < low, over

    def _inner_point(self) -> Point:
        """A harmless stand-in for points outside the support."""
        centre = self.axis.point(self.spread()[0])
        if not self.counts:
            return self.clamped(centre)
        low, high = self.support()
        return Point(np.maximum(np.minimum(np.floor(centre.x), high - 1), low))

    def _mean(self) -> Array:
        origin = self._origin(lambda point: point.x)
        above = self.log_expectation(log_distance, origin, within=(Point(origin), Point(INFINITY)))
        if not some(self.support()[0] < origin):
            return floats(origin + np.exp(above))
        below = self.log_expectation(log_distance, origin, within=(Point(-INFINITY), Point(origin)))
        return floats(origin + (np.exp(above) - np.exp(below)))

    def _origin(self, f: Callable[[Point], Array]) -> Array:
        """What to measure f(X) from when averaging it: its central value if it varies little, or else 0.

        An integral is right to a share of its own size, which near 1e9 would swamp an SD of 1.
        """
        centre, width = self.spread()
        left, middle, right = (f(self.clamped(self.axis.point(centre + step * width))) for step in (-1, 0, 1))
        return choose(np.maximum(abs(left - middle), abs(right - middle)) < 0.01 * abs(middle), middle, 0.0)

    def expectation(self, f: Callable[..., Array], *context: object, axis: Axis = Axis.LINEAR) -> Array:
        """E[f(X, *context)], for an f of either sign."""
        origin = self._origin(lambda point: f(point, *context))

        def excess(sign: int) -> Array:
            def log_excess(point: Point, origin: Array, *rest: object) -> Array:
                return np.log(np.maximum(sign * (f(point, *rest) - origin), 0))

            marks = [Point(ZERO)]
            return np.exp(
                self.log_expectation(log_excess, origin, *context, landmarks=lambda *_: marks, axis=axis)
            )

        return floats(origin + (excess(1) - excess(-1)))

    def _variance(self) -> Array:
        return floats(np.exp(self.log_expectation(lambda at, to: 2 * log_distance(at, to), self._mean())))


def landmarks_around(axis: Axis, centre: Array, width: Array) -> Point:
    return axis.point(centre + width * LADDER)


def spread_on(axis: Axis, distribution: Measure) -> Pair:
    """Roughly a distribution's centre and SD, as positions on another axis than its own."""
    centre, width = distribution.spread()
    if distribution.axis is axis:
        return centre, width
    # A short step gives the local stretch, which stays finite however skewed the distribution is.
    step = np.minimum(width, 1.0) if distribution.axis is not Axis.LINEAR else width
    here, there = (axis.position(distribution.axis.point(centre + shift)) for shift in (0.0, step))
    return here, choose(width > 0, (there - here) * width / step, 0.0)


def log_distance(point: Point, origin: Array) -> Array:
    """log |x - origin|, also where x has left the range of floats."""
    lost = (point.x == np.inf) | ((point.x == 0) & (origin == 0))
    return choose(lost, point.log, np.log(abs(point.x - origin)))
