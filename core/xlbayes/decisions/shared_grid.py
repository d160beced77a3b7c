"""The trapezoid rule on one grid, which all the smooth arms of an experiment share.

Each result is checked against its own size, so a straggler's 1e-100 is as accurate as the leader's chance.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from xlbayes.arrays import Array, every, some, take
from xlbayes.decisions.arms import Arms, joined
from xlbayes.distribution import Distribution
from xlbayes.families import Beta, Gamma, InverseGamma, LogNormal, Normal, StudentT
from xlbayes.numerics.point import Axis, Point

# Integrands along the axis, at places that all lie within the support, and a bound on what lies before them.
Integrands: TypeAlias = Callable[[Arms, Point, Array], tuple[Array, Array]]

# Their densities have no corner or end along their axis.
_SMOOTH = (Beta, Gamma, InverseGamma, LogNormal, Normal, StudentT)
_MOST_PLACES = 4000
_VALUES_AT_ONCE = 30_000
_ATTEMPTS = 5
_UNDERFLOW = 1e-280
# The rule's error is the integrand's content at 1 cycle a step. That falls at least exponentially with
# the frequency, so 1e-5 at 0.45 cycles means 8e-12. The other two are for the values at the ends.
_TOLERANCES = np.array([1e-12, 1e-12, 1e-5])[:, None, None]
_PLACES = np.arange(float(_MOST_PLACES))
_PHASES = 0.9 * np.pi * _PLACES
_WAVES = np.column_stack([np.ones(_MOST_PLACES), np.cos(_PHASES), np.sin(_PHASES)])

# These only size the first grid. `_sums` checks every result, so a poor size costs time and never accuracy.
# A normal's content at 0.45 cycles a step of h SDs is exp(-2 pi^2 (0.45 / h)^2): 4e-7 here, and 1e-5 at 0.59.
_STEP_IN_SDS = 0.52
# A normal density falls to exp(-7.6^2 / 2), or 3e-13, and an exponential tail to exp(-26), or 5e-12.
_NORMAL_REACH, _EXPONENTIAL_REACH = 7.6, 26.0
# Five normal reaches are 38 SDs, where a tail underflows.
_REACHES_TO_UNDERFLOW = 5.0
# The log of a Gamma of small shape ends like exp(-exp(t)), whose content at 0.45 cycles a step of h is about
# exp(-0.45 pi^2 / h). This width gives h = 0.25, and so 2e-8.
_WIDEST_SHOULDER = 0.48
# The steps stay even for 10 SDs each way, past a normal's reach.
_EVEN_STEPS = 20
_greatest = np.maximum.reduce


class _Grids(NamedTuple):
    """One for each experiment, rising toward the best: middle + bend * step * sinh(k / bend) for whole k.

    It is even near the middle and stretches beyond `bend` steps, so long tails take few places.
    """

    middle: Array
    step: Array
    bend: Array
    # How far it goes back, and how far forth.
    reach: Array


def chances_on_grid(arms: Arms) -> Array:
    """Each arm's chance of being best; NaN where the grid cannot vouch for it."""

    def integrands(part: Arms, point: Point, _: Array) -> tuple[Array, Array]:
        columns = take(part.groups, (..., None))
        beaten = np.log(np.maximum(joined([each._tail(point, arms.lowest) for each in columns], 1), 5e-324))
        all_beaten = np.add.reduce(beaten, 1, keepdims=True)
        log_density = joined([each._log_density(point) for each in columns], 1)
        return np.exp(log_density + (all_beaten - beaten) + _log_stretch(part, point)), np.exp(
            all_beaten[..., 0]
        )

    return _integrate(arms, integrands, None)


def loss_on_grid(arms: Arms, chosen: Array) -> Array:
    """The expected loss of one arm in each experiment; NaN where the grid cannot vouch for it."""

    def integrands(part: Arms, point: Point, rows: Array) -> tuple[Array, Array]:
        own, x = (np.arange(rows.size), chosen[rows], None), point.x
        better = joined([each._tail(point, not arms.lowest) for each in take(part.groups, (..., None))], 1)
        beaten, better[own] = 1.0 - better[own], 0.0
        outdone = -np.expm1(np.add.reduce(np.log1p(-np.minimum(better, 1.0)), 1, keepdims=True))
        # 1 less the other tail is off by 1e-16, which must be under 1e-12 of the integral.
        area = np.vecdot((beaten * outdone)[..., 1:], x[..., 1:] - x[..., :-1])
        if not every(area / (x[..., -1] - x[..., 0]) > 1e-4):
            beaten = part.beaten(take(point, (slice(None), 0)), chosen[rows])[:, None]
        return np.exp(np.log(beaten * outdone) + _log_stretch(part, point)), beaten[..., 0]

    return _integrate(arms, integrands, chosen)[:, 0]


def _log_stretch(arms: Arms, point: Point) -> Array:
    return arms.groups[0].axis.log_stretch(point)


def _integrate(arms: Arms, integrands: Integrands, chosen: Array | None) -> Array:
    """An integral for every arm, or for the `chosen` one. A grid that falls short is widened or refined."""
    width, axis = sum(arms.widths), arms.groups[0].axis
    results = np.full((arms.rows, width if chosen is None else 1), np.nan)
    if not all(isinstance(group, _SMOOTH) and group.axis is axis for group in arms.groups):
        return results
    middle, step, bend, reach = _first_grids(arms, chosen)
    rows = np.arange(arms.rows)
    for _ in range(_ATTEMPTS):
        scale = bend * step
        back, forth = np.ceil(bend * np.arcsinh(reach / scale))
        grids = np.array([back, bend, middle, scale, step])[..., None, None]
        for block, count in _blocks(rows, back + forth + 1.0, width):
            own_back, own_bend, own_middle, own_scale, own_step = grids.take(block, 1)
            turns = (_PLACES[:count] - own_back) / own_bend
            positions = own_middle + own_scale * np.sinh(turns)
            point = axis.point(-positions if arms.lowest else positions)
            values, bound = integrands(arms.pick(block), point, block)
            sums, faults = _sums(values * np.cosh(turns), bound)
            results[block] = sums * own_step[:, 0]
            if some(faults):
                results[block] = np.where(faults.any(axis=0), np.nan, results[block])
                starts_late, ends_early, rough = (fault.any(axis=1) for fault in faults)
                reach[:, block] *= np.where([starts_late, ends_early], 4, 1)
                finer = block[rough & ~(starts_late | ends_early)]
                step[finer], bend[finer] = step[finer] / 2, bend[finer] * 2
        if not some(unsettled := np.isnan(results)):
            break
        rows = unsettled.any(axis=1).nonzero()[0]
    return results


def _blocks(rows: Array, counts: Array, arms: int) -> Iterator[tuple[Array, int]]:
    """Experiments that need about as many places, and the most that any of them needs."""
    if rows.size == 1 and (only := counts[rows[0]]) <= _MOST_PLACES:
        yield rows, int(only)
        return
    rows = rows[counts[rows] <= _MOST_PLACES]
    rows = rows[counts[rows].argsort()]
    while rows.size:
        count = int(counts[rows[-1]])
        first = max(0, rows.size - 1 - _VALUES_AT_ONCE // (count * arms))
        yield rows[first:], count
        rows = rows[:first]


def _first_grids(arms: Arms, chosen: Array | None) -> _Grids:
    """Grids that would do if all the arms were normal, with longer reaches for longer tails."""
    # An arm is a row here, and one experiment's own figures are scalars, which cost a tenth as much.
    outlines = arms.each(_outline)
    centres, widths, below, above = outlines[:, 0] if arms.rows == 1 else outlines.swapaxes(1, 2)
    if arms.lowest:
        centres, below, above = -centres, above, below
    # Below this some arm's tail has underflowed, and so has every integrand. Arms down there are hopeless.
    bottom = _greatest(centres - _REACHES_TO_UNDERFLOW * below)
    precisions = (centres + _REACHES_TO_UNDERFLOW * above > bottom) / (widths * widths)
    precision = np.add.reduce(precisions)
    # The integrand of the worst straggler is a product of all the arms, and peaks here or higher.
    middle = np.add.reduce(precisions * centres) / precision
    leads = centres - middle
    if chosen is None:
        back = np.minimum.reduce(below, where=leads >= -widths, initial=np.inf)
    else:
        back = below[chosen[0]] if arms.rows == 1 else below[chosen, np.arange(arms.rows)]
        precision = np.minimum(precision, (2 + math.log(len(centres))) * _greatest(precisions))
    # An arm's tail must become negligible even beside the part of it that passes the leader.
    forth = _greatest(leads + np.hypot(above, _greatest(leads) - leads))
    step = _STEP_IN_SDS / np.sqrt(precision)
    bend = _EVEN_STEPS + 4 * np.sqrt(_greatest(leads * leads * precisions))
    grids = np.array([middle, step, bend, back, forth]).reshape(5, -1)
    middle, step, bend = grids[:3]
    if some(far := abs(middle) > 1e5 * step):
        # Far from 0, only whole multiples of a power of two are even to the last bit.
        step[far], bend[far] = np.exp2(np.floor(np.log2(step[far]))), 2.0**40
        middle[far] = np.rint(middle[far] / step[far]) * step[far]
        step[abs(middle) > 1e14 * step] = np.nan
    return _Grids(middle, step, bend, grids[3:])


def _outline(group: Distribution) -> tuple[Array, ...]:
    """Along its axis: where it turns and how sharply, and how far below and above its tails matter."""
    centre, width = group.spread()
    order = group.tail_orders()[1]
    if group.axis is Axis.LINEAR:
        # Where (1 + t^2 / df)^(-df / 2) falls to exp(-30), with one df less to allow for the loss.
        df = np.clip(order - 1, 0.5, 1e9)
        reach = width * np.sqrt(df * np.expm1(60 / df))
        return centre, width * np.minimum(np.sqrt(order) / 3, 1), reach, reach
    # A small shape gives a long exponential tail, which ends in a shoulder that is no wider for it.
    left, right = 1.0 / group.zero_order(), 1.0 / (group.beta if isinstance(group, Beta) else order)
    shoulder = centre + np.log((2.0 + left) / (2.0 + right))
    # A tail turns from normal to exponential gradually; ten of its lengths allow for the stretch between.
    normal = _NORMAL_REACH * width
    reaches = [np.hypot(normal + 10.0 * tail, _EXPONENTIAL_REACH * tail) for tail in (left, right)]
    return shoulder, np.minimum(width, _WIDEST_SHOULDER), *reaches


def _sums(values: Array, bound: Array) -> tuple[Array, Array]:
    """The sums, and which of them need more places: before the first, after the last, or between."""
    waves = values @ _WAVES[: values.shape[-1]]
    total = waves[..., 0]
    before = np.where(values[..., 1] > values[..., 0], values[..., 0], bound)
    doubts = np.array([before, values[..., -1], np.hypot(waves[..., 1], waves[..., 2])])
    return total, doubts > _TOLERANCES * total + _UNDERFLOW
