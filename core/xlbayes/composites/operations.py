"""Differences and ratios of two quantities, each tail by one integral."""

from collections.abc import Callable
from itertools import product, starmap

import numpy as np

from xlbayes.arrays import Array, Shape, choose, every, floats, patch, quiet, some
from xlbayes.composites.blend import Blend, Parts
from xlbayes.composites.overlap import Bulks, Overlap
from xlbayes.composites.pool import pooled
from xlbayes.distribution import INFINITY, ONE, ZERO, Distribution, Pair, modes
from xlbayes.distribution.dependence import require_independent
from xlbayes.distribution.measure import Hump, landmarks_around, spread_on
from xlbayes.distribution.numbered import Numbered
from xlbayes.distribution.tabulated import Tabulated
from xlbayes.errors import OutOfRange
from xlbayes.families import PointMass
from xlbayes.families.dirichlet import rival_shares
from xlbayes.numerics.point import Axis, Point
from xlbayes.numerics.quadrature import log_floored, unfloored

MOST_PAIRS = 400
_COUNTS = 100


class Operation(Numbered, abstract=True):
    """Z = A op B for two distributions that are not mixtures, or that are pools."""

    is_family = False
    read_only = True

    def __init__(self, a: Distribution, b: Distribution) -> None:
        self.a, self.b = a, b
        self.nesting = max(a.nesting, b.nesting) + 1
        self._number_rows()
        self._bulks = Bulks(a, b)

    def _apply(self, a: Point, b: Point) -> Point:
        raise NotImplementedError

    def _a_for(self, z: Point, b: Point) -> Point:
        """The value of A that gives z beside that value of B."""
        raise NotImplementedError

    def _b_for(self, z: Point, a: Point) -> Point:
        raise NotImplementedError

    def _tail_given_b(self, b: Point, z: Point, upper: bool, tie_up: bool) -> Array:
        raise NotImplementedError

    def _tail_given_a(self, a: Point, z: Point, upper: bool, tie_up: bool) -> Array:
        raise NotImplementedError

    def _log_slopes(self, a: Point, b: Point, z: Point) -> tuple[Array | float, Array | float]:
        """log |dA/dz| at a fixed B, and log |dB/dz| at a fixed A."""
        return 0.0, 0.0

    def _over_a(self) -> bool:
        """Average over the operand with steps in its tails, or else over the one whose tails cost more."""
        return _awkwardness(self.a) > _awkwardness(self.b)

    def _signs(self, z: Point, b_range: Point) -> Pair:
        """Those of dA/dB at that z, and of dz/dA, over a range of B; 0 where one is not known to hold."""
        return ZERO, ZERO

    def _landmarks_of_a(self, z: Point) -> list[Point]:
        return [self._b_for(z, point) for point in self.a.landmarks()]

    def _log_average(self, over_a: bool, log_f: Callable[..., Array], z: Point) -> Array:
        def landmarks(rows: Operation, at: Point) -> list[Point]:
            marks = [rows._a_for(at, b) for b in rows.b.landmarks()] if over_a else rows._landmarks_of_a(at)
            return [Point(ZERO), *marks]

        return (self.a if over_a else self.b).log_expectation(log_f, self, z, landmarks=landmarks)

    def _is_continuous(self) -> bool:
        return not any(part.counts or part.atoms() for part in (self.a, self.b))

    def tail(self, point: Point, upper: bool, tie_up: bool = False) -> Array:
        return self.tail_beside(ZERO, point, upper, tie_up)

    def tail_beside(self, floor: Array, point: Point, upper: bool, tie_up: bool = False) -> Array:
        over_a = self._over_a()

        def log_tail(known: Point, rows: Operation, z: Point) -> Array:
            given = rows._tail_given_a if over_a else rows._tail_given_b
            return log_floored(given(known, z, upper, tie_up))

        def integrated(rows: Operation, z: Point) -> Array:
            return unfloored(rows._log_average(over_a, log_tail, z))

        def on_mesh(rows: Operation, z: Point, floor: Array) -> Array:
            return Overlap(rows, z).tail(upper, floor)

        quick = choose(np.isinf(point.x), (point.x < 0) == upper, np.nan)
        if self._is_continuous():
            quick = patch(quick, np.isnan(quick), on_mesh, self, point, floor)
        return patch(quick, np.isnan(quick), integrated, self, point)

    def _log_density(self, point: Point) -> Array:
        quick = choose(self._poles_meet(point), np.inf, np.nan)
        if self._is_continuous():
            quick = patch(quick, np.isnan(quick), lambda *at: Overlap(*at).log_density(), self, point)
        return patch(quick, np.isnan(quick), Operation._integrated_density, self, point)

    def _poles_meet(self, z: Point) -> Array | bool:
        """Whether both operands have poles at one end, steep enough for an infinite density."""
        meet: Array | bool = False
        for side, end in ((-1, Point(ZERO)), (1, Point(ONE))):
            if Axis.LINEAR not in (self.a.axis, self.b.axis) and some(
                there := z.x == self._apply(end, end).x
            ):
                meet |= there & (_order_at(self.a, side) + _order_at(self.b, side) < 1 + 1e-9)
        return meet

    def _integrated_density(self, point: Point) -> Array:
        # A pole is resolved only on its own operand's axis, so each side takes the share nearer its ends.
        if any(some(np.isfinite(pole)) for part in (self.a, self.b) for pole in part.poles()):
            return self._log_convolution(point, max(map(_awkwardness, (self.a, self.b))) < _COUNTS)
        # At an end of its range two bounded densities overlap in one point, which no rule can resolve.
        at_an_end = np.logical_or(*map(point.rounds_to, self.support())) & self._is_continuous()
        return patch(-np.inf, ~at_an_end, type(self)._log_convolution, self, point, False)

    def _log_convolution(self, point: Point, shared: bool) -> Array:
        def side(over_a: bool) -> Array:
            def log_term(known: Point, rows: Operation, z: Point) -> Array:
                a, b = (known, rows._b_for(z, known)) if over_a else (rows._a_for(z, known), known)
                term = rows.b.log_density(b) if over_a else rows.a.log_density(a)
                weight = rows._log_slopes(a, b, z)[over_a]
                if shared:
                    lead = rows.a.axis.log_stretch(a) - rows.b.axis.log_stretch(b)
                    weight = weight - np.logaddexp(0, lead if over_a else -lead)
                return choose((term == -np.inf) | (weight == -np.inf), -np.inf, term + weight)

            return self._log_average(over_a, log_term, point)

        return np.logaddexp(side(True), side(False)) if shared else side(self._over_a())

    def landmarks(self) -> list[Point]:
        """Its own, and where an abrupt end of one operand meets an end or the bulk of the other."""
        if pairs := self._pairs():
            return [point for _, pair in pairs for point in pair.landmarks()]
        (a_ends, a_marks), (b_ends, b_marks) = (_ends_and_ladder(part) for part in (self.a, self.b))
        met = [*product(a_ends, b_ends)]
        met += product(a_ends, b_marks) if not every(self.a.bell_shaped()) else []
        met += product(a_marks, b_ends) if not every(self.b.bell_shaped()) else []
        return [*super().landmarks(), *starmap(self._apply, met)]

    def humps(self, axis: Axis) -> list[Hump]:
        return [Hump(weight, *spread_on(axis, pair)) for weight, pair in self._pairs()] or super().humps(axis)

    def _pairs(self) -> Parts:
        """The same operation on each part of A with each part of B; none unless one of them is a pool."""
        pairs = [*product(self.a.parts(), self.b.parts())]
        return [(weight * share, type(self)(a, b)) for (weight, a), (share, b) in pairs if len(pairs) > 1]

    def single_peak(self) -> Array | bool:
        # Log-concavity survives subtraction, and on the log axis division too.
        return self.a.bell_shaped() & self.b.bell_shaped()

    def _mode(self) -> Array:
        smooth = self.single_peak()
        return patch(patch(np.nan, smooth, modes.by_slope, self), np.logical_not(smooth), modes.search, self)

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Array:
        return self._apply(Point(floats(self.a._draw(rng, shape))), Point(floats(self.b._draw(rng, shape)))).x


def _ends_and_ladder(operand: Distribution) -> tuple[list[Point], list[Point]]:
    ends = [Point(end) for end in operand.support() if some(np.isfinite(end))]
    return ends, [operand.clamped(landmarks_around(operand.axis, *operand.spread()))]


def _awkwardness(distribution: Distribution) -> int:
    if isinstance(distribution, PointMass):
        return 2 * _COUNTS
    cost = 2 * distribution.nesting + any(isinstance(part, Tabulated) for _, part in distribution.parts())
    # Other things being equal, the narrower axis resolves the ends of both.
    return _COUNTS * distribution.counts + len(Axis) * cost + distribution.axis


def _order_at(operand: Distribution, side: int) -> Array:
    """The k for which the probability within d of 0, or of 1, falls like d^k."""
    if side > 0 and operand.axis is not Axis.LOGIT:
        return INFINITY
    points = [operand.axis.point(floats(side * far)) for far in (300, 600)]
    near, nearer = (operand.log_density(point) + operand.axis.log_stretch(point) for point in points)
    return (near - nearer) / 300


class Combination(Blend, abstract=True):
    """An operation as users hold it: on mixtures, it is the mixture of the operations on their pools."""

    read_only = True

    @quiet
    def __init__(self, a: Distribution, b: Distribution) -> None:
        self.a, self.b = a, b
        require_operands(a, b)
        firsts = pooled(a.parts())
        parts = [
            (weight * share, self._of_parts(first, second, sign))
            for sign, side in self._by_sign(b).items()
            for (weight, first), (share, second) in product(firsts, pooled(side))
        ]
        super().__init__(parts)

    def _by_sign(self, b: Distribution) -> dict[int, Parts]:
        """The parts of B, under their signs where those matter. No pool has parts from two of these."""
        return {0: b.parts()}

    def _combine(self, a: Distribution, b: Distribution, sign: int) -> Distribution:
        raise NotImplementedError

    def _of_numbers(self, a: Array, b: Array) -> Array:
        raise NotImplementedError

    def _of_parts(self, a: Distribution, b: Distribution, sign: int) -> Distribution:
        if isinstance(a, PointMass) and isinstance(b, PointMass):
            return PointMass(self._of_numbers(a.value, b.value))
        return self._combine(a, b, sign)


def require_operands(a: Distribution, b: Distribution, against_number: bool = False) -> None:
    """With `against_number`, a comparison with a plain number counts as reading, which anything allows."""
    for operand, other in ((a, b), (b, a)):
        operand.require_proper()
        if not (against_number and isinstance(other, PointMass)):
            operand.require_usable("compared with another distribution")
    if not rival_shares(a, b):
        require_independent(a, b)
    if len(a.parts()) * len(b.parts()) > MOST_PAIRS:
        raise OutOfRange(f"These mixtures make more than {MOST_PAIRS} pairs of components; use fewer.")
