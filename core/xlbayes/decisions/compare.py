"""The probability that one quantity exceeds another."""

from itertools import product
from typing import cast

import numpy as np

from xlbayes import validate
from xlbayes.arrays import Array, Numbers, choose, every, floats, patch, quiet, take
from xlbayes.composites.difference import subtraction
from xlbayes.composites.operations import require_operands
from xlbayes.composites.points import Points
from xlbayes.composites.pool import pooled
from xlbayes.decisions.pairs import compare_pair
from xlbayes.distribution import Distribution
from xlbayes.families import PointMass
from xlbayes.families.dirichlet import rival_shares
from xlbayes.numerics.point import Point


@quiet
def prob_greater(a: Distribution, b: Distribution, margin: Numbers = 0) -> Array:
    """P(A > B + margin) for independent A and B, or two shares of one Dirichlet. Ties do not count."""
    gap = Point(validate.finite("margin", margin))
    if isinstance(a, Points) or isinstance(b, Points):
        return a.vouched(np.minimum(_against_points(a, b, gap), 1), "comparison")
    # What can only be read may vouch for less than its parts would.
    if a.read_only and isinstance(b, PointMass):
        return a.sf(b.value + gap.x)
    if b.read_only and isinstance(a, PointMass):
        b.require_proper()
        return b.vouched(b.tail(Point(a.value - gap.x), upper=False, tie_up=True), "probability")
    require_operands(a, b, against_number=True)
    # With no margin, a pair of parts may have a formula.
    sides = [side.parts() if every(gap.x == 0) else pooled(side.parts()) for side in (a, b)]
    terms = (
        choose(weight * share > 0, weight * share * _of_parts(first, second, gap), 0.0)
        for (weight, first), (share, second) in product(*sides)
    )
    return a.vouched(floats(np.minimum(sum(terms), 1)), "comparison")


def _against_points(a: Distribution, b: Distribution, gap: Point) -> Array:
    points, other, sign = (b, a, 1) if isinstance(b, Points) else (cast(Points, a), b, -1)
    other.require_proper()
    other, margin = take((other, sign * gap.x), (..., None))
    return points.weighted_sum(other.tail(Point(points.values + margin), upper=sign > 0, tie_up=sign < 0))


def _of_parts(a: Distribution, b: Distribution, gap: Point) -> Array:
    quick = compare_pair(a, b).chances()[0] if every(gap.x == 0) and not rival_shares(a, b) else np.nan
    return patch(quick + gap.x, np.isnan(quick), _integrated, a, b, gap)


def _integrated(a: Distribution, b: Distribution, gap: Point) -> Array:
    return subtraction(a, b).tail(gap, upper=True)
