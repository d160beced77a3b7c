"""Quantiles by inverting the tails, for distributions with no quicker way."""

import numpy as np
from scipy import special

from xlbayes.arrays import Array, choose, every, patch, some
from xlbayes.distribution.measure import Measure
from xlbayes.numerics.point import Axis, Point
from xlbayes.numerics.roots import first_whole, solve

# A CDF that equals p in exact arithmetic must count as reaching it.
TIE = 1e-12
# A tail is heavy if it leaves no fourth moment.
_HEAVY = 4


def search(distribution: Measure, p: Array, upper: bool) -> Point:
    low, high = distribution.support()
    # Each row inverts its smaller tail, which is the one known to full relative accuracy.
    from_above = (p > 0.5) != upper
    tail = np.minimum(p, 1 - p)
    position = choose(from_above, np.inf, -np.inf)
    invert = _whole if distribution.counts else _continuous
    for side in (False, True):
        rows = (from_above == side) & (tail > 0)
        position = patch(position, rows, lambda d, q, side=side: invert(d, q, side), distribution, tail)
    point = distribution.axis.point(position)
    for weight, place in distribution.atoms():
        at = Point(place)
        reached = choose(
            from_above,
            (distribution.tail(at, True) <= tail * (1 + TIE))
            & (tail < distribution.tail(at, True, True) * (1 - TIE)),
            (distribution.tail(at, False) >= tail * (1 - TIE))
            & (tail > distribution.tail(at, False, True) * (1 + TIE)),
        )
        point = at.where((reached > 0) & (weight > 0), point)
    return Point(choose(from_above, high, low)).where(tail == 0, distribution.clamped(point))


def _continuous(distribution: Measure, tail: Array, upper: bool) -> Array:
    """Normal scores are nearly straight in the position, so a secant search needs few steps.

    Where a tail falls only as a power of x, they are nearly straight in the asinh of the position.
    """
    sign = -1 if upper else 1
    centre, width = distribution.spread()
    low, high = (distribution.axis.position(Point(end)) for end in distribution.support())
    score = special.ndtri(tail)

    def excess(position: Array, rows: Measure, score: Array) -> Array:
        point = rows.axis.point(position)
        found = rows.tail(point, upper)
        if some(failed := np.isnan(found)):
            found = choose(failed & point.rounds_to(rows.support()[upper]), 0.0, found)
        result: Array = sign * (special.ndtri(np.minimum(found, 1.0)) - score)
        return result

    heavy = np.isinf(high if upper else low) & (distribution.tail_orders()[upper] < _HEAVY)
    if distribution.axis is not Axis.LINEAR or not every(heavy):
        return solve(
            excess, centre + sign * width * score, width, low, high, distribution, score, tolerance=1e-9
        )
    found = solve(
        lambda at, centre, width, *rest: excess(centre + width * np.sinh(at), *rest),
        *(np.arcsinh(sign * score), 1 / np.hypot(1, score)),
        *(np.arcsinh((end - centre) / width) for end in (low, high)),
        *(centre, width, distribution, score),
        tolerance=1e-9,
    )
    return centre + width * np.sinh(found)


def _whole(distribution: Measure, tail: Array, upper: bool) -> Array:
    def reached(k: Array, rows: Measure, target: Array) -> Array:
        found = rows.tail(Point(k), upper)
        verdict = found <= target * (1 + TIE) if upper else found >= target * (1 - TIE)
        return choose(np.isnan(found), np.nan, verdict)

    centre, width = distribution.spread()
    start = centre + (-width if upper else width) * special.ndtri(tail)
    return first_whole(reached, start, *distribution.support(), distribution, tail)
