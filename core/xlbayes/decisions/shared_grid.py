"""The trapezoid rule on one grid, which all the smooth arms of an experiment share.

Each result is checked against its own size, so a straggler's 1e-100 is as accurate as the leader's chance.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from xlbayes.arrays import Array, some
from xlbayes.decisions.arms import Arms
from xlbayes.distribution import Distribution
from xlbayes.families import Beta, Gamma, InverseGamma, LogNormal, Normal, StudentT
from xlbayes.numerics.point import Axis, Point

# The logs of integrands along the axis, and a bound on the log of what lies short of the first place.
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
_PHASES = 0.9 * np.pi * np.arange(_MOST_PLACES)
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
        beaten = np.log(np.maximum(part.worse_than(point), 5e-324))
        all_beaten = beaten.sum(axis=1, keepdims=True)
        log_density = part.at(point, lambda group, places: group.log_density(places))
        return log_density + (all_beaten - beaten), all_beaten[..., 0]

    return _integrate(arms, integrands, None)


def loss_on_grid(arms: Arms, chosen: Array) -> Array:
    """The expected loss of one arm in each experiment; NaN where the grid cannot vouch for it."""

    def integrands(part: Arms, point: Point, rows: Array) -> tuple[Array, Array]:
        beaten, outdone = part.log_regret(point, chosen[rows], is_grid=True)
        return (beaten + outdone)[:, None], beaten[:, :1]

    return _integrate(arms, integrands, chosen)[:, 0]


def _integrate(arms: Arms, integrands: Integrands, chosen: Array | None) -> Array:
    """An integral for every arm, or for the `chosen` one. A grid that falls short is widened or refined."""
    width, axis = sum(arms.widths), arms.groups[0].axis
    results = np.full((arms.rows, width if chosen is None else 1), np.nan)
    if not all(isinstance(group, _SMOOTH) and group.axis is axis for group in arms.groups):
        return results
    middle, step, bend, reach = _first_grids(arms, chosen)
    rows = np.arange(arms.rows)
    for _ in range(_ATTEMPTS):
        back, forth = np.ceil(bend * np.arcsinh(reach / (bend * step)))
        for block, count in _blocks(rows, back + forth + 1, width):
            own = block[:, None]
            turns = (np.arange(count) - back[own]) / bend[own]
            positions = middle[own] + (bend * step)[own] * np.sinh(turns)
            point = axis.point(-positions if arms.lowest else positions)
            logs, bound = integrands(arms.pick(block), point, block)
            sums, faults = _sums(logs + (np.log(np.cosh(turns)) + axis.log_stretch(point))[:, None], bound)
            results[block] = sums * step[own]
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
    centres, widths, below, above = arms.each(_outline)
    if arms.lowest:
        centres, below, above = -centres, above, below
    # Below this some arm's tail has underflowed, and so has every integrand. Arms down there are hopeless.
    bottom = (centres - _REACHES_TO_UNDERFLOW * below).max(axis=1, keepdims=True)
    precisions = (centres + _REACHES_TO_UNDERFLOW * above > bottom) / (widths * widths)
    precision = precisions.sum(axis=1)
    # The integrand of the worst straggler is a product of all the arms, and peaks here or higher.
    middle = np.vecdot(precisions, centres) / precision
    leads = centres - middle[:, None]
    if chosen is None:
        back = below.min(axis=1, where=leads >= -widths, initial=np.inf)
    else:
        back = below[np.arange(arms.rows), chosen]
        precision = np.minimum(precision, (2 + math.log(centres.shape[1])) * precisions.max(axis=1))
    # An arm's tail must become negligible even beside the part of it that passes the leader.
    forth = (leads + np.hypot(above, leads.max(axis=1, keepdims=True) - leads)).max(axis=1)
    step = _STEP_IN_SDS / np.sqrt(precision)
    bend = _EVEN_STEPS + 4 * np.sqrt((leads * leads * precisions).max(axis=1))
    if some(far := abs(middle) > 1e5 * step):
        # Far from 0, only whole multiples of a power of two are even to the last bit.
        step[far], bend[far] = np.exp2(np.floor(np.log2(step[far]))), 2.0**40
        middle[far] = np.rint(middle[far] / step[far]) * step[far]
        step[abs(middle) > 1e14 * step] = np.nan
    return _Grids(middle, step, bend, np.array([back, forth]))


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


def _sums(logs: Array, bound: Array) -> tuple[Array, Array]:
    """The sums, and which of them need more places: before the first, after the last, or between."""
    values = np.exp(logs)
    waves = values @ _WAVES[: values.shape[-1]]
    total = waves[..., 0]
    before = np.where(logs[..., 1] > logs[..., 0], values[..., 0], np.exp(bound))
    doubts = np.array([before, values[..., -1], np.hypot(waves[..., 1], waves[..., 2])])
    return total, doubts > _TOLERANCES * total + _UNDERFLOW
