"""Highest-density intervals: the ends have equal density, or one lies on the boundary."""

from collections.abc import Callable

import numpy as np
from scipy import special

from xlbayes.arrays import Array, choose, every, flatten, floats, patch, shape_of, some, spread_out, take
from xlbayes.distribution.measure import Measure
from xlbayes.distribution.profile import Profile
from xlbayes.numerics.point import Point
from xlbayes.numerics.roots import first_whole, solve

_IN_PIECES = (np.inf, -np.inf)
_NEWTON_STEPS = 10
_LONG_RUN = 100
# As a share of the interval: the step that measures a slope, and the last one that is taken.
_NUDGE = 1e-6
# At a steep end, the first of those is a share of the distance over which the log density falls this much.
_FAR = 10
_SIDES = np.array([1, -1])


def interval(distribution: Measure, outside: Array) -> tuple[Array, Array]:
    """The interval that leaves out a probability of `outside`; backwards where the region is in pieces."""
    if distribution.atoms():
        return _with_atoms(distribution, outside)
    shape = shape_of(distribution, outside)
    rows, outside = flatten(distribution, shape), spread_out(outside, shape)
    profile = None if every(rows.single_peak()) else Profile.of(rows, outside.size, outside)
    if distribution.counts:
        ends = np.column_stack(_whole(rows, outside))
    elif profile:
        pieces = profile.is_in_pieces(outside)
        ends = _by_newton(rows, outside, np.where(pieces[:, None], np.nan, profile.interval(outside)))
        ends[pieces] = _IN_PIECES
        _fill(ends, rows, outside, _at_an_end, _by_search)
    else:
        centre, width = (spread_out(part, outside.shape)[:, None] for part in rows.spread())
        ends = _by_newton(rows, outside, centre + width * special.ndtri(outside / 2)[:, None] * _SIDES)
        _fill(ends, rows, outside, _at_an_end, _from_profile, _by_search)
    if profile:
        ends[profile.is_denser_outside(ends)] = _IN_PIECES
    return floats(ends[:, 0].reshape(shape)), floats(ends[:, 1].reshape(shape))


def _fill(
    ends: Array, distribution: Measure, outside: Array, *ways: Callable[[Measure, Array], Array]
) -> None:
    """Each way takes the rows that are still NaN."""
    for way in ways:
        if some(left := np.isnan(ends[:, 0])):
            ends[left] = way(*take((distribution, outside), left))


def _from_profile(distribution: Measure, outside: Array) -> Array:
    return _by_newton(
        distribution, outside, Profile.of(distribution, outside.size, outside).interval(outside)
    )


def _by_newton(distribution: Measure, outside: Array, places: Array) -> Array:
    """Both ends at once, from positions near them; NaN in the rows that do not settle."""
    ends, rows, axis = np.full(places.shape, np.nan), np.arange(outside.size), distribution.axis
    going, scales = np.isfinite(places).all(axis=1), np.diff(places).repeat(2, axis=1)
    for _ in range(_NEWTON_STEPS):
        if not every(going):
            state = distribution, outside, places, scales, rows
            distribution, outside, places, scales, rows = take(state, going)
        if not rows.size:
            break
        span = np.diff(places)
        inward = _NUDGE * (scales * _SIDES).T
        points, both = axis.point(places.T), axis.point(np.stack([places.T, places.T + inward]))
        heights, inside = distribution.log_density(both)
        slopes = (inside - heights) / inward
        left_out = distribution.tail(take(points, 0), False) + distribution.tail(take(points, 1), True)
        pulls = np.exp(heights + axis.log_stretch(points)) / left_out
        excess, imbalance = np.log(left_out / outside), heights[0] - heights[1]
        steps = (excess * slopes[::-1] - imbalance * pulls[::-1]).T
        steps /= (pulls[1] * slopes[0] - pulls[0] * slopes[1])[:, None]
        # Inward the ends must not cross, but outward a heavy tail may have far to go.
        places = places + _SIDES * np.clip(_SIDES * steps, -3 * span, 0.45 * span)
        going = (slopes[0] > 0) & (slopes[1] < 0) & np.isfinite(steps).all(axis=1)
        scales = np.minimum(np.diff(places), _FAR / abs(slopes.T))
        # The step that is left is about the square of this one.
        settled = going & (abs(steps) < _NUDGE * span).all(axis=1) & (abs(excess) + abs(imbalance) < 2e-5)
        ends[rows[settled]] = axis.point(places[settled]).x
        going &= ~settled
    return ends


def _at_an_end(distribution: Measure, outside: Array) -> Array:
    """The rows whose interval runs from an end of the range; the others are NaN."""
    split = np.full(outside.size, np.nan)
    for side, end in zip((-1, 1), distribution.support(), strict=True):
        dense_end = patch(-np.inf, np.isfinite(end), _height, distribution, end) > -np.inf
        imbalance = patch(np.nan, dense_end, _imbalance, floats(side * np.inf), distribution, outside)
        claimed = side * imbalance <= 0
        split = choose(
            claimed, patch(side * np.inf, claimed & (split < 0), _shorter_end, distribution, outside), split
        )
    ends = np.full((outside.size, 2), np.nan)
    if some(found := ~np.isnan(split)):
        ends[found] = np.column_stack([end.x for end in _ends(*take((split, distribution, outside), found))])
    return ends


def _height(distribution: Measure, x: Array) -> Array:
    return distribution.log_density(Point(x))


def _by_search(distribution: Measure, outside: Array) -> Array:
    """The unknown is the log-odds with which the probability left out falls below the interval."""
    split = solve(_imbalance, 0.0, 1.2, -650, 650, distribution, outside, tolerance=1e-7)
    return np.column_stack([end.x for end in _ends(split, distribution, outside)])


def _shorter_end(distribution: Measure, outside: Array) -> Array:
    """With a pole at each end, the split of the shorter interval that touches one."""
    ends = (_ends(floats(split), distribution, outside) for split in (-np.inf, np.inf))
    from_low, to_high = (high.x - low.x for low, high in ends)
    return choose(from_low <= to_high, -np.inf, np.inf)


def _ends(split: Array, distribution: Measure, outside: Array) -> tuple[Point, Point]:
    below, above = outside * special.expit(split), outside * special.expit(-split)
    return distribution.locate(below, False), distribution.locate(above, True)


def _imbalance(split: Array, distribution: Measure, outside: Array) -> Array:
    low, high = _ends(split, distribution, outside)
    return distribution.log_density(low) - distribution.log_density(high)


def _whole(distribution: Measure, outside: Array) -> tuple[Array, Array]:
    """The shortest run of whole numbers that holds enough, placed where it holds the most."""

    def falling(first: Array, rows: Measure, length: Array) -> Array:
        return rows.log_density(Point(first)) >= rows.log_density(Point(first + length)) - 1e-13

    def first_of(length: Array, rows: Measure, middle: Array) -> Array:
        return first_whole(falling, middle - length / 2, *rows.support(), rows, length)

    def left_out(first: Array, length: Array, rows: Measure) -> Array:
        return rows.tail(Point(first - 1), False) + rows.tail(Point(first + length - 1), True)

    def enough(length: Array, rows: Measure, middle: Array, allowed: Array) -> Array:
        return left_out(first_of(length, rows, middle), length, rows) <= allowed * (1 + 1e-12)

    low, high = distribution.locate(outside / 2, False).x, distribution.locate(outside / 2, True).x
    middle, longest = (low + high + 1) / 2, high - low + 1
    length = longest
    # Halving from the central interval would take a search for each bit of a long run's length.
    for _ in range(_NEWTON_STEPS if some(longest > _LONG_RUN) else 0):
        first = first_of(length, distribution, middle)
        left = left_out(first, length, distribution)
        edge = np.exp(np.minimum(*distribution.log_density(Point(np.array([first, first + length - 1])))))
        step = np.nan_to_num(np.rint(np.log(left / outside) * left / edge))
        middle = choose(first == distribution.support()[0], first, first + length / 2)
        length = np.clip(length + step, np.ceil(length / 2), longest)
        if every(abs(step) < 2):
            break
    length = first_whole(enough, length, 1, longest, distribution, middle, outside)
    first = first_of(length, distribution, middle)
    return first, first + length - 1


def _with_atoms(distribution: Measure, outside: Array) -> tuple[Array, Array]:
    """Point masses are denser than anything else, so the region is one interval only around them."""
    atoms = distribution.atoms()
    heavy = floats(np.nan)
    for weight, place in atoms:
        heavy = choose(1 - weight <= outside, place, heavy)
    if not some(open_rows := np.isnan(heavy)):
        return heavy, heavy
    rest = 1 - sum(weight for weight, _ in atoms)
    pieces = rest <= outside
    low = high = floats(np.nan)
    if some(open_rows & ~pieces):
        low, high = interval(distribution.without_atoms(), choose(open_rows & ~pieces, outside / rest, 0.5))
    for weight, place in atoms:
        pieces = pieces | ((weight > 0) & ((place < low) | (place > high)))
    low, high = choose(pieces, _IN_PIECES[0], low), choose(pieces, _IN_PIECES[1], high)
    return choose(open_rows, low, heavy), choose(open_rows, high, heavy)
