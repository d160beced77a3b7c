"""The difference of two quantities."""

import numpy as np

from xlbayes.arrays import Array, choose, patch
from xlbayes.composites.operations import Combination, Operation
from xlbayes.distribution import ONE, Distribution, Pair
from xlbayes.distribution.measure import spread_on
from xlbayes.errors import refuse, throughout
from xlbayes.families import Beta, PointMass
from xlbayes.families.dirichlet import Share, rival_shares
from xlbayes.numerics.point import Axis, Point


class Subtraction(Operation, abstract=True):
    """A - B, for independent A and B that are not mixtures."""

    def __init__(self, a: Distribution, b: Distribution) -> None:
        super().__init__(a, b)
        self.counts = all(part.counts or isinstance(part, PointMass) for part in (a, b))

    def support(self) -> Pair:
        (a_low, a_high), (b_low, b_high) = self.a.support(), self.b.support()
        return a_low - b_high, a_high - b_low

    def spread(self) -> Pair:
        (a, a_width), (b, b_width) = spread_on(Axis.LINEAR, self.a), spread_on(Axis.LINEAR, self.b)
        return a - b, np.hypot(a_width, b_width)

    def tail_orders(self) -> Pair:
        (a_left, a_right), (b_left, b_right) = self.a.tail_orders(), self.b.tail_orders()
        return np.minimum(a_left, b_right), np.minimum(a_right, b_left)

    def locate(self, p: Array, upper: bool) -> Point:
        if isinstance(self.b, PointMass):
            return self.a.locate(p, upper).plus(-self.b.value)
        if isinstance(self.a, PointMass) and not self.counts:
            return self._apply(Point(self.a.value), self.b.locate(p, not upper))
        return super().locate(p, upper)

    def _apply(self, a: Point, b: Point) -> Point:
        return Point(choose((a.x > 0.5) & (b.x > 0.5) & (a.x <= 1), b.complement - a.complement, a.x - b.x))

    def _a_for(self, z: Point, b: Point) -> Point:
        return b.plus(z.x)

    def _b_for(self, z: Point, a: Point) -> Point:
        return a.plus(-z.x)

    def _signs(self, z: Point, b_range: Point) -> Pair:
        return ONE, ONE

    def _tail_given_b(self, b: Point, z: Point, upper: bool, tie_up: bool) -> Array:
        return self.a.tail(self._a_for(z, b), upper, tie_up)

    def _tail_given_a(self, a: Point, z: Point, upper: bool, tie_up: bool) -> Array:
        return self.b.tail(self._b_for(z, a), not upper, not tie_up)

    def _mean(self) -> Array:
        return self.a._mean() - self.b._mean()

    def _variance(self) -> Array:
        return self.a._variance() + self.b._variance()


class Lead(Operation, abstract=True):
    """One share of a Dirichlet less another, such as a lead in a poll.

    It is (2A - 1) B for two independent Betas: B is the shares' sum, and A the first one's part of that.
    """

    def __init__(self, first: Share, second: Share) -> None:
        rest = first.rest_without(second.alpha)
        together = PointMass(ONE) if throughout(rest == 0) else Beta(first.alpha + second.alpha, rest)
        super().__init__(Beta(first.alpha, second.alpha), together)

    def support(self) -> Pair:
        return -ONE, ONE

    def spread(self) -> Pair:
        return self._mean(), np.sqrt(self._variance())

    def _apply(self, a: Point, b: Point) -> Point:
        return Point((a.x - a.complement) * b.x)

    def _a_for(self, z: Point, b: Point) -> Point:
        half = choose(z.x == 0, 0.0, z.x / b.x / 2)
        return Point(0.5 + half, complement=0.5 - half)

    def _b_for(self, z: Point, a: Point) -> Point:
        return Point(z.x / (a.x - a.complement))

    def _poles_meet(self, z: Point) -> bool:
        return False

    def _over_a(self) -> bool:
        return False

    def _tail_given_b(self, b: Point, z: Point, upper: bool, tie_up: bool) -> Array:
        return self.a.tail(self._a_for(z, b), upper)

    def _log_slopes(self, a: Point, b: Point, z: Point) -> Pair:
        return -np.log(2) - b.log, -np.log(abs(a.x - a.complement))

    def _log_convolution(self, point: Point, shared: bool) -> Array:
        # Near a lead of 0, A is pinned at one half, and an average over it would see nothing.
        level = abs(point.x) < 1e-6
        density = patch(np.nan, level, Operation._log_convolution, self, point, False)
        return patch(density, ~level, Operation._log_convolution, self, point, shared)

    def _mean(self) -> Array:
        return (2 * self.a._mean() - 1) * self.b._mean()

    def _variance(self) -> Array:
        square = self.b._variance() + self.b._mean() ** 2
        return 4 * self.a._variance() * square + (2 * self.a._mean() - 1) ** 2 * self.b._variance()


def subtraction(a: Distribution, b: Distribution) -> Operation:
    return Lead(*rivals) if (rivals := rival_shares(a, b)) else Subtraction(a, b)


class Difference(Combination):
    """A - B, such as a variant's gain in points. They are independent, or two shares of one Dirichlet."""

    def _combine(self, a: Distribution, b: Distribution, sign: int) -> Distribution:
        result = subtraction(a, b)
        for part in (a, b):
            if result.counts and isinstance(part, PointMass):
                refuse(
                    part.value % 1 != 0,
                    "{x} is not a whole number; subtract only those from counts.",
                    x=part.value,
                )
        return result

    def _of_numbers(self, a: Array, b: Array) -> Array:
        return a - b
