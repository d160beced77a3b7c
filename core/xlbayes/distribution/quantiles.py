"""Quantiles by inverting the tails, for distributions with no quicker way."""

import numpy as np
from scipy import special

from xlbayes.arrays import Array, choose, every, floats, patch, shape_of, some
from xlbayes.distribution.hooks import Pair
from xlbayes.distribution.measure import Measure
from xlbayes.numerics.point import Axis, Point
from xlbayes.numerics.roots import first_whole, solve

# A CDF that equals p in exact arithmetic must count as reaching it.
TIE = 1e-12
# A tail is heavy if it leaves no fourth moment.
_HEAVY = 4
_MANY_COUNTS = 10


def search(distribution: Measure, p: Array, upper: bool) -> Point:
    low, high = distribution.support()
    # Each row inverts its smaller tail, which is the one known to full relative accuracy.
    from_above = (p > 0.5) != upper
    tail = np.minimum(p, 1 - p)
    atom = floats(np.nan)
    for weight, place in distribution.atoms():
        at = Point(place)
        reached = choose(
            from_above,
            (distribution.tail(at, True) <= tail * (1 + TIE))
            & (tail < distribution.tail(at, True, True) * (1 - TIE)),
            (distribution.tail(at, False) >= tail * (1 - TIE))
            & (tail > distribution.tail(at, False, True) * (1 + TIE)),
        )
        atom = choose((reached > 0) & (weight > 0), place, atom)
    position = choose(from_above, np.inf, -np.inf)
    invert = _whole if distribution.counts else _continuous
    for side in (False, True):
        rows = (from_above == side) & (tail > 0) & np.isnan(atom)
        position = patch(position, rows, lambda d, q, side=side: invert(d, q, side), distribution, tail)
    point = distribution.axis.point(position).where(np.isnan(atom), Point(atom))
    return Point(choose(from_above, high, low)).where(tail == 0, distribution.clamped(point))


def _continuous(distribution: Measure, tail: Array, upper: bool) -> Array:
    """Normal scores are nearly straight in the position, so a secant search needs few steps.

    Where a tail falls only as a power of x, they are nearly straight in the asinh of the position,
    and near an end in the log of the distance to it.
    """
    sign = -1 if upper else 1
    centre, width = distribution.spread()
    low, high = (distribution.axis.position(Point(end)) for end in distribution.support())
    score = special.ndtri(tail)
    start, scale = _guess(distribution, score, sign)

    def excess(position: Array, rows: Measure, score: Array) -> Array:
        point = rows.axis.point(position)
        found = rows.tail(point, upper)
        if some(failed := np.isnan(found)):
            found = choose(failed & point.rounds_to(rows.support()[upper]), 0.0, found)
        result: Array = sign * (special.ndtri(np.minimum(found, 1.0)) - score)
        return result

    end = high if upper else low
    if distribution.nesting and every((sign * (start - end) < 3 * width) & (tail < 0.1)):
        gap = np.maximum(sign * (start - end), width * np.sqrt(tail))
        found = solve(
            lambda at, end, *rest: sign * excess(end + sign * np.exp(at), *rest),
            *(np.log(gap), 1.0, -np.inf, np.log(high - low), end, distribution, score),
            tolerance=1e-9,
        )
        return end + sign * np.exp(found)
    heavy = np.isinf(end) & (distribution.tail_orders()[upper] < _HEAVY)
    if distribution.axis is not Axis.LINEAR or not every(heavy):
        return solve(excess, start, scale, low, high, distribution, score, tolerance=1e-9)
    found = solve(
        lambda at, centre, width, *rest: excess(centre + width * np.sinh(at), *rest),
        *(np.arcsinh((start - centre) / width), scale / np.hypot(width, start - centre)),
        *(np.arcsinh((end - centre) / width) for end in (low, high)),
        *(centre, width, distribution, score),
        tolerance=1e-9,
    )
    return centre + width * np.sinh(found)


def _guess(distribution: Measure, score: Array, sign: int) -> Pair:
    """Where a tail has that normal score, and the step that adds 1 to it. Integrals repay a good guess."""
    centre, width = distribution.spread()
    start = centre + sign * width * score
    if not distribution.nesting or len(humps := distribution.humps(distribution.axis)) == 1:
        return start, width

    def excess(position: Array, score: Array, humps: tuple[tuple[Array, ...], ...]) -> Array:
        weights, centres, widths = (
            np.array(np.broadcast_arrays(position, *part)[1:]) for part in zip(*humps, strict=True)
        )
        tails = weights * special.ndtr(sign * (position - centres) / widths)
        return sign * (special.ndtri(np.minimum(np.nansum(tails, axis=0), 1)) - score)

    scores = np.add.outer([0, 0.05], np.broadcast_to(score, shape_of(distribution, score)))
    found = solve(excess, start, width, -np.inf, np.inf, scores, tuple(humps), tolerance=1e-3)
    step = abs(found[1] - found[0]) / 0.05
    sound = (step > 0) & (step < np.inf)
    return choose(sound, found[0], start), choose(sound, step, width)


def _whole(distribution: Measure, tail: Array, upper: bool) -> Array:
    def reached(k: Array, rows: Measure, target: Array) -> Array:
        found = rows.tail(Point(k), upper)
        verdict = found <= target * (1 + TIE) if upper else found >= target * (1 - TIE)
        return choose(np.isnan(found), np.nan, verdict)

    def excess(x: Array, rows: Measure, score: Array, width: Array) -> Array:
        """In counts, for a tail that runs straight from one whole number to the next."""
        before, after = rows.tail(Point(np.floor(x) + np.array([[0], [1]])), upper)
        return sign * width * (special.ndtri(before + (after - before) * (x % 1)) - score)

    sign, score = -1 if upper else 1, special.ndtri(tail)
    start, width = _guess(distribution, score, sign)
    if distribution.nesting and some(width > _MANY_COUNTS):
        # A secant search gets near in far fewer integrals than halving does.
        near = solve(excess, start, 1.0, *distribution.support(), distribution, score, width, tolerance=1)
        start = choose(np.isfinite(near), np.ceil(near), start)
    return first_whole(reached, start, *distribution.support(), distribution, tail)
