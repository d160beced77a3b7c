"""The mode of a density that may have any shape, by a scan and then a closer look at its peaks."""

import math

import numpy as np

from xlbayes.arrays import Array, choose, every, flatten, floats, some
from xlbayes.distribution.measure import Measure
from xlbayes.distribution.profile import Profile, extremes, heights_at, points_at
from xlbayes.numerics.point import Point
from xlbayes.numerics.roots import first_whole, solve

# Log densities closer than this may be equal: from a formula, or from integrals.
_EQUAL, _EQUAL_INTEGRALS = 1e-11, 1e-9
_STEP = 1e-4
# A fall in the log density that rounding cannot blur, and over which a peak is still a low polynomial.
_CLEAR_DROP = 1e-7
_CLOSER = np.arange(1, 7) / 6


def search(distribution: Measure) -> Array:
    """NaN where there is no single mode."""
    if atoms := distribution.atoms():
        return heaviest(atoms)
    shape = distribution.shape
    profile = Profile.of(flatten(distribution, shape), math.prod(shape), steps=8)
    column, heights = profile.column, profile.heights
    equal = _EQUAL_INTEGRALS if column.nesting and not column.counts else _EQUAL
    apart = 0 if column.counts else 1e-3 * _width(column, len(heights))
    top = heights.max(axis=1, keepdims=True)
    level = heights >= top - equal
    first, last = (profile.x_at(place) for place in extremes(level).T)
    if every(top == np.inf):
        return floats(np.where(last - first > apart, np.nan, first).reshape(shape))
    best = np.where(level[:, 0], 0, np.where(level[:, -1], -1, heights.argmax(axis=1)))
    mode, height = _climb(profile, best, equal, apart)

    # A rival is a place near the top from which the way to the best one leads through a valley.
    rival = (heights > top - 1) & (heights > _lowest_on_the_way(heights, best % heights.shape[1]) + equal)
    if some(contested := rival.any(axis=1)):
        second = np.where(rival, heights, -np.inf).argmax(axis=1)
        other, other_height = _climb(profile, np.where(contested, second, best), equal, apart)
        tied = (abs(other_height - height) <= equal) & (abs(other - mode) > apart)
        mode = np.where(tied, np.nan, np.where(other_height > height + equal, other, mode))
    return floats(np.where((last - first > apart) | np.isnan(top[:, 0]), np.nan, mode).reshape(shape))


def _lowest_on_the_way(heights: Array, best: Array) -> Array:
    side = np.arange(heights.shape[1]) - best[:, None]
    onward = np.minimum.accumulate(np.where(side >= 0, heights, np.inf), axis=1)
    back = np.minimum.accumulate(np.where(side <= 0, heights, np.inf)[:, ::-1], axis=1)[:, ::-1]
    return np.minimum(onward, back)


def by_slope(distribution: Measure) -> Array:
    """The mode of a smooth density with one peak: where its slope changes sign."""
    if distribution.counts:
        return _by_steps(distribution)

    def descent(position: Array, rows: Measure, step: Array) -> Array:
        before, after = rows.log_density(rows.axis.point(position + step * np.array([[-1], [1]])))
        return (before - after) / (2 * _STEP)

    centre, width = distribution.spread()
    low, high = (distribution.axis.position(Point(end)) for end in distribution.support())
    peak = solve(descent, centre, width, low, high, distribution, width * _STEP, tolerance=1e-7)
    return distribution.axis.point(peak).x


def _by_steps(distribution: Measure) -> Array:
    def rise(k: Array, rows: Measure) -> Array:
        return rows.log_density(Point(k + 1)) - rows.log_density(Point(k))

    start = distribution.spread()[0] - 1
    mode = first_whole(
        lambda *at: np.heaviside(_EQUAL - rise(*at), 1), start, *distribution.support(), distribution
    )
    return choose(rise(mode, distribution) < -_EQUAL, mode, np.nan)


def _width(column: Measure, size: int) -> Array:
    centre, width = column.spread()
    return np.broadcast_to(
        column.axis.point(centre + width).x - column.axis.point(centre - width).x, (size, 1)
    )[:, 0]


def _climb(profile: Profile, best: Array, equal: float, apart: Array) -> tuple[Array, Array]:
    """The place and height of the peak around each row's `best` position; NaN if too flat an integral."""
    column, positions, heights, _ = profile
    stride = np.full((len(heights), 1), np.inf)
    for _ in range(40 if column.counts else 6):
        peak, height = (np.take_along_axis(part, best[:, None], axis=1) for part in (positions, heights))
        # A neighbour whose height is the same but for rounding says nothing of where the peak lies.
        offsets, lower = positions - peak, column.counts | (heights < height - equal)
        lower[:, [0, -1]] = True
        before, after = (
            np.nan_to_num(away.min(axis=1, keepdims=True, where=lower & (away > 0), initial=np.inf), posinf=0)
            for away in (-offsets, offsets)
        )
        clear = abs(offsets).min(axis=1, keepdims=True, where=heights < height - _CLEAR_DROP, initial=np.inf)
        stride = np.minimum(stride, clear)
        positions = peak + np.hstack([-before * _CLOSER[::-1], 0 * before, after * _CLOSER])
        positions = np.rint(positions) if column.counts else positions
        heights = heights_at(column, positions)
        best = np.where(heights[:, _CLOSER.size] < heights.max(axis=1), heights.argmax(axis=1), _CLOSER.size)
        if column.counts and every(np.maximum(before, after) <= 1):
            break
    peak, height = (np.take_along_axis(part, best[:, None], axis=1) for part in (positions, heights))
    if column.counts:
        low, high = column.support()
        beside = heights_at(column, peak + np.array([-1, 1]))
        tied = (beside >= height - 1e-13) & np.hstack([peak > low, peak < high])
        return np.where(tied.any(axis=1), np.nan, peak[:, 0]), height[:, 0]
    room = np.minimum(peak - profile.positions[:, :1], profile.positions[:, -1:] - peak)
    # The second step starts a little way off, and must stay in range too.
    step = np.fmin(stride, 0.8 * room) / 2
    vertex = _toward_vertex(column, _toward_vertex(column, peak, step), step)
    sound = (abs(vertex - peak) < before + after) & (heights_at(column, vertex) >= height - equal)
    left, mode, right = points_at(
        column, np.hstack([peak - before, np.where(sound, vertex, peak), peak + after])
    ).x.T
    return np.where((right - left > apart) & (column.nesting > 0), np.nan, mode), height[:, 0]


def _toward_vertex(column: Measure, peak: Array, step: Array) -> Array:
    """One step of Newton's method, since heights alone place a smooth peak to only half their digits."""
    far_left, left, height, right, far_right = np.hsplit(
        heights_at(column, peak + step * np.arange(-2, 3)), 5
    )
    slope = (8 * (right - left) - (far_right - far_left)) / 12
    return np.nan_to_num(peak + step * slope / (2 * height - left - right))


def heaviest(atoms: list[tuple[Array, Array]]) -> Array:
    """The place of greatest total weight; NaN at a tie."""
    weights, places = (np.stack(np.broadcast_arrays(*side), axis=-1) for side in zip(*atoms, strict=True))
    return heaviest_along(*np.broadcast_arrays(weights, places))


def heaviest_along(weights: Array, places: Array) -> Array:
    """The same, for weights and places along a last axis."""
    order = places.argsort(axis=-1)
    weights, places = (np.take_along_axis(part, order, axis=-1) for part in (weights, places))
    starts = np.flatnonzero(np.diff(places, prepend=np.nan) != 0)
    totals = np.zeros(places.shape)
    totals.flat[starts] = np.add.reduceat(weights.ravel(), starts)
    leading = totals >= totals.max(axis=-1, keepdims=True) * (1 - 1e-14)
    return choose(leading.sum(axis=-1) == 1, np.where(leading, places, 0).sum(axis=-1), np.nan)


def before_step(turn: Array, high: Array) -> Array:
    """The mode of counts whose probability rises into k just while k < `turn`; NaN where two are level."""
    level = (abs(turn - np.rint(turn)) <= 4e-15 * abs(turn)) & (turn > 0.5) & (turn < high + 0.5)
    return choose(level, np.nan, np.minimum(np.maximum(np.floor(turn), 0), high))
