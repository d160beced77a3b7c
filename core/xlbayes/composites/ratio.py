"""The ratio of two quantities, and the uplift of one over the other."""

import numpy as np

from xlbayes.arrays import Array, choose, every, floats, patch, some
from xlbayes.composites.blend import Parts
from xlbayes.composites.operations import Combination, Operation
from xlbayes.composites.truncated import Truncated
from xlbayes.distribution import ONE, ZERO, Distribution, Pair
from xlbayes.distribution.measure import Hump, log_distance, spread_on
from xlbayes.errors import OutOfRange, refuse, throughout
from xlbayes.families import Gamma, PointMass
from xlbayes.families.dirichlet import rival_shares
from xlbayes.families.transformed import Transformed
from xlbayes.numerics.point import Axis, Point

# Below the least tail that is vouched for, a control's chance of the other sign cannot show in any result.
_NEGLIGIBLE = 1e-110


class Division(Operation, abstract=True):
    """A / B, for independent A and B that are not mixtures."""

    def __init__(self, a: Distribution, b: Distribution) -> None:
        super().__init__(a, b)
        self.positive = every(a.support()[0] >= 0) and every(b.support()[0] >= 0)
        self.axis = Axis.LOG if self.positive else Axis.LINEAR

    def support(self) -> Pair:
        (a_low, a_high), (b_low, b_high) = self.a.support(), self.b.support()
        # A denominator that ends at zero approaches it from one side.
        b_low, b_high = b_low + 0.0, -(0.0 - b_high)
        corners = np.broadcast_arrays(a_low / b_low, a_low / b_high, a_high / b_low, a_high / b_high)
        either_sign = (b_low < 0) & (b_high > 0)
        return choose(either_sign, -np.inf, np.fmin.reduce(corners)), choose(
            either_sign, np.inf, np.fmax.reduce(corners)
        )

    def spread(self) -> Pair:
        (a, a_width), (b, b_width) = spread_on(self.axis, self.a), spread_on(self.axis, self.b)
        if self.positive:
            return a - b, np.hypot(a_width, b_width)
        size = np.hypot(b, b_width)
        return a / size * b / size, np.hypot(a_width, a / size * b_width) / size

    def single_peak(self) -> Array | bool:
        return self.positive and super().single_peak()

    def tail_orders(self) -> Pair:
        order = np.minimum(np.minimum(*self.a.tail_orders()), self.b.zero_order())
        return order, order

    def locate(self, p: Array, upper: bool) -> Point:
        if self.positive and isinstance(self.b, PointMass):
            return self._apply(self.a.locate(p, upper), Point(self.b.value))
        if self.positive and isinstance(self.a, PointMass):
            return self._apply(Point(self.a.value), self.b.locate(p, not upper))
        return super().locate(p, upper)

    def _apply(self, a: Point, b: Point) -> Point:
        return a.times(b.reciprocal())

    def _a_for(self, z: Point, b: Point) -> Point:
        return b.times(z)

    def _b_for(self, z: Point, a: Point) -> Point:
        return a.times(z.reciprocal())

    def _log_slopes(self, a: Point, b: Point, z: Point) -> Pair:
        size = b.log if self.positive else log_distance(b, ZERO)
        return size, size - log_distance(z, ZERO)

    def _signs(self, z: Point, b_range: Point) -> Pair:
        low, high = b_range.x
        return np.sign(z.x), floats(low >= 0) - (high <= 0)

    def _over_a(self) -> bool:
        return isinstance(self.a, PointMass) or (self.positive and super()._over_a())

    def _tail_given_b(self, b: Point, z: Point, upper: bool, tie_up: bool) -> Array:
        a = self._a_for(z, b)
        return patch(self.a.tail(a, upper), b.x < 0, lambda rows, at: rows.tail(at, not upper), self.a, a)

    def _tail_given_a(self, a: Point, z: Point, upper: bool, tie_up: bool) -> Array:
        b = self._b_for(z, a)
        if self.positive:
            return choose(z.x < 0, float(upper), self.b.tail(b, not upper))
        # A ratio is beyond z, on z's side of zero, just when B lies between zero and a / z.
        low, high = Point(np.minimum(b.x, 0)), Point(np.maximum(b.x, 0))
        outside = self.b.tail(low, False) + self.b.tail(high, True)
        return choose(np.signbit(z.x) != upper, self.b.between(low, high), outside)

    def _log_density(self, point: Point) -> Array:
        endless = np.isinf(log_distance(point, ZERO)) & (self.positive or isinstance(self.a, PointMass))
        # At 0 the density follows the lesser of the numerator's order at 0 and the denominator's tail.
        order = np.minimum(self.a.zero_order(), np.minimum(*self.b.tail_orders()))
        limit = choose((order < 1) & (point.x == 0), np.inf, -np.inf)
        nearby = Point(floats(1e-200)).where(endless, point)
        return patch(limit, ~endless | ((order == 1) & (point.x == 0)), Operation._log_density, self, nearby)

    def _mean(self) -> Array:
        return self.a._mean() * self.b.reciprocal_moments(1)

    def _variance(self) -> Array:
        mean, variance = self.b.reciprocal_moments(1), self.b.reciprocal_moments(2)
        return self.a._variance() * (variance + mean**2) + self.a._mean() ** 2 * variance


class RelativeChange(Transformed, abstract=True):
    """(A - B) / |B| from the ratio A / B, for a B of one sign: the ratio less 1, or 1 less the ratio."""

    is_family = False
    read_only = True

    def __init__(self, base: Distribution, sign: int) -> None:
        self.base, self.nesting, self.sign, self.decreasing = base, base.nesting, sign, sign < 0

    def support(self) -> Pair:
        low, high = self.base.support()[:: self.sign]
        return self.sign * (low - 1), self.sign * (high - 1)

    def spread(self) -> Pair:
        centre, width = spread_on(Axis.LINEAR, self.base)
        return self.sign * (centre - 1), width

    def landmarks(self) -> list[Point]:
        return [self._from_base(point) for point in self.base.landmarks()]

    def humps(self, axis: Axis) -> list[Hump]:
        return [hump._replace(centre=self.sign * (hump.centre - 1)) for hump in self.base.humps(axis)]

    def tail_beside(self, floor: Array, point: Point, upper: bool, tie_up: bool = False) -> Array:
        return self.base.tail_beside(floor, self._to_base(point), upper != self.decreasing)

    def single_peak(self) -> Array | bool:
        return self.base.single_peak()

    def tail_orders(self) -> Pair:
        return self.base.tail_orders()

    def _from_base(self, point: Point) -> Point:
        return Point(-self.sign * point.complement)

    def _to_base(self, point: Point) -> Point:
        return Point(1 + self.sign * point.x, complement=-self.sign * point.x)

    def _log_slope(self, point: Point) -> Array:
        return ZERO

    def _mean(self) -> Array:
        return self.sign * (self.base._mean() - 1)

    def _variance(self) -> Array:
        return self.base._variance()

    def _mode(self) -> Array:
        return self.sign * (self.base._mode() - 1)

    def _hdi(self, outside: Array) -> Pair:
        low, high = self.base._hdi(outside)[:: self.sign]
        return self.sign * (low - 1), self.sign * (high - 1)


class Ratio(Combination):
    """A / B, such as a relative risk. They are independent, or two shares of one Dirichlet."""

    def _by_sign(self, b: Distribution) -> dict[int, Parts]:
        sides: dict[int, Parts] = {}
        for weight, part in b.parts():
            for sign, chance, side in self._signed(part):
                sides.setdefault(sign, []).append((weight * chance, side))
        return sides

    def _signed(self, b: Distribution) -> list[tuple[int, Array, Distribution]]:
        """The signs that B can have, their chances, and B given each. A sign of 0 stands for either."""
        low, high = b.support()
        return [(1 if every(low >= 0) else -every(high <= 0), ONE, b)]

    def _combine(self, a: Distribution, b: Distribution, sign: int) -> Distribution:
        if a.counts or b.counts:
            raise OutOfRange(
                "A ratio needs continuous quantities, not counts such as {d}; "
                "compare their rates, or use POSTERIOR_DIFFERENCE.",
                d=a if a.counts else b,
            )
        if isinstance(b, PointMass):
            _require_divisor(b.value)
        if rivals := rival_shares(a, b):
            # Shares are independent Gammas over their sum, which cancels.
            a, b = (Gamma(share.alpha, 1) for share in rivals)
        return PointMass(a.value) if isinstance(a, PointMass) and throughout(a.value == 0) else Division(a, b)

    def _of_numbers(self, a: Array, b: Array) -> Array:
        _require_divisor(b)
        return a / b


class Uplift(Ratio):
    """(A - B) / |B|: the gain of A over a control B, as a share of the control's size.

    For a positive B it is A / B - 1. Dividing by the size keeps a gain positive where B is a loss.
    """

    def _signed(self, b: Distribution) -> list[tuple[int, Array, Distribution]]:
        if b.counts or every(b.support()[0] >= 0):
            return [(1, ONE, b)]
        chances = {sign: b.tail(Point(ZERO), upper=sign > 0) for sign in (1, -1)}
        signs = [sign for sign, chance in chances.items() if some(~(chance < _NEGLIGIBLE))]
        if len(signs) == 1:
            return [(signs[0], ONE, b)]
        # A control that cannot reach both sides of 0 cannot be cut there.
        if not throughout((b.support()[0] < 0) & (b.support()[1] > 0)):
            return [(1 if throughout(b.support()[0] >= 0) else -1, ONE, b)]
        b = b.marginal("mean") if b.joint else b
        return [(1, chances[1], Truncated(b, low=0)), (-1, chances[-1], Truncated(b, high=0))]

    def _combine(self, a: Distribution, b: Distribution, sign: int) -> Distribution:
        ratio = super()._combine(a, b, sign)
        return PointMass(ratio.value - sign) if isinstance(ratio, PointMass) else RelativeChange(ratio, sign)

    def _of_numbers(self, a: Array, b: Array) -> Array:
        return np.sign(b) * (super()._of_numbers(a, b) - 1)


def _require_divisor(value: Array) -> None:
    refuse(value == 0, "b can be exactly 0, so the ratio is undefined; use POSTERIOR_DIFFERENCE.")
