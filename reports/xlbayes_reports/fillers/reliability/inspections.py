"""Failures that were found at inspections, or counted by the month, and so happened some time before.

Taken at their stated ages, none would be early, and any part would seem to wear out.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from xlbayes_reports.reducing.sums import Codes, Floats, sums_by
from xlbayes_reports.request import Ages
from xlbayes_workbooks.errors import InputError

_FEWEST_AT_FIRST, _LEAST_SHARE_AT_FIRST = 5, 0.02  # of the failures; exact ages do not pile up at the least
_TIED = 4  # failures at one age
_MOST_INSPECTIONS = 30  # with more, it matters little when between them a unit failed
_MOST_INTERVALS = 250  # beyond which neighbours are joined
_MOST_STATED = 1000
_ROUNDS = 6
_TO_END_OF_PERIOD = {"rounded": 0.5, "completed": 1.0}
_WHICH_AGES = (
    "Many failures share each age, so it matters what an age such as 5 means. Add --ages inspected if "
    "they were found by 5, --ages rounded if nearest to 5, or --ages completed if between 5 and 6."
)


class Inspections(NamedTuple):
    """Each row's failures happened between the `starts` and the `ends` at its place."""

    places: Codes
    starts: Floats
    ends: Floats


def stated_inspections(since: Floats, ages: Floats, failures: Floats) -> Inspections | None:
    """Where each row has an interval of its own. Of very many, neighbours share their average."""
    has_failed = failures > 0
    starts, ends, counts = (each[has_failed] for each in (since, ages, failures))
    if not (starts < ends).any():
        return None
    edges = np.union1d(starts, ends)
    while True:
        first, last = (np.searchsorted(edges, each) for each in (starts, ends))
        keys, own = np.unique((first * (len(edges) + 1) + last) * 2 + (starts < ends), return_inverse=True)
        if len(keys) <= _MOST_STATED:
            break
        edges = edges[:: max(2, len(edges) // _MOST_STATED)]
    places = np.zeros(len(ages), np.intp)
    places[has_failed] = own
    totals, rows = sums_by(own, len(keys), counts), np.unique(own, return_index=True)[1]
    # As offsets from one of its rows, so that an interval with no neighbour keeps its very ages.
    averages = (
        each[rows] + sums_by(own, len(keys), each - each[rows][own], counts) / totals
        for each in (starts, ends)
    )
    return Inspections(places, *averages)


def find_inspections(
    ages: Floats, failures: Floats, running: Floats, said: Ages | None
) -> Inspections | None:
    """None where the ages are fine enough to be taken as they stand."""
    stated, places = np.unique(ages[failures > 0], return_inverse=True)
    counts = sums_by(places, len(stated), failures[failures > 0])
    if len(stated) > 1:
        step = np.diff(stated).min()
        if not (said or _are_inspections(stated, counts, step)):
            return None
    else:
        # One look at a batch, of which some had failed. An exposure of 1 is a demand, which has no length.
        step, survivors = 1.0, running[ages >= stated.max(initial=0)].any()
        if not (counts.size and survivors and (said or (counts[0] >= _TIED and stated[0] != 1))):
            return None
    if said in _TO_END_OF_PERIOD:
        ends = stated + _TO_END_OF_PERIOD[said] * step
        starts = np.maximum(ends - step, 0)
    else:
        # Inspections that found nothing leave no trace, so only the last that found something is sure.
        ends, starts = stated, np.append(0, stated[:-1])
    stride = 1 + len(stated) // _MOST_INTERVALS
    last = np.union1d(np.arange(0, len(stated), stride), [len(stated) - 1])
    return Inspections(
        np.searchsorted(stated[last][:-1], ages), starts[np.append(0, last[:-1] + 1)], ends[last]
    )


def _are_inspections(stated: Floats, counts: Floats, step: float) -> bool:
    pile_up = counts[0] >= max(_FEWEST_AT_FIRST, _LEAST_SHARE_AT_FIRST * counts.sum())
    if pile_up and counts[0] >= _TIED * counts[1:].max() and stated[0] >= _TIED * step:
        return True  # a late first look, beside which the meaning of later ages is nothing
    tied = _TIED if step == 1 else 2  # ages in whole units tie by chance
    are_coarse = counts.mean() >= tied and counts.sum() > _TIED and len(stated) <= _MOST_INSPECTIONS
    if not (are_coarse or (pile_up and np.allclose(stated / step, np.rint(stated / step), rtol=0))):
        return False
    # Had ages been rounded, a first period as busy as the second would have left failures at 0.
    if step == 1 and not (stated[0] == 1 and pile_up and counts[0] >= counts[1]):
        raise InputError(_WHICH_AGES)
    return True


def group_exposures(
    inspections: Inspections, ages: Floats, failures: Floats, running: Floats, groups: Codes
) -> Floats:
    """Each group's time in service, where a failure counts for the age that it likely reached."""
    from xlbayes.errors import OutOfRange
    from xlbayes.lifetimes import Lives, Service, WeibullLife

    count, intervals = int(groups.max()) + 1, len(inspections.ends)
    keys, rows = np.unique((groups * intervals + inspections.places)[failures > 0], return_inverse=True)
    found, (owners, places) = sums_by(rows, len(keys), failures[failures > 0]), np.divmod(keys, intervals)
    starts, ends = inspections.starts[places], inspections.ends[places]
    lives = Lives(*np.hstack([[ends, found, 0 * ends, starts], [ages, 0 * ages, running, ages]]))
    shape = 1.0  # unless the rate clearly changes with age, as in the workbook
    with suppress(OutOfRange):
        low, median, high = WeibullLife(lives).shape_quantiles(np.array([0.025, 0.5, 0.975]))
        shape = shape if low <= 1 <= high else median
    service, multiples = Service(lives, shape), np.ones(count)
    of_survivors, failed = sums_by(groups, count, ages * running), sums_by(owners, count, found)
    for _ in range(_ROUNDS):
        reached = service.mean_ages(starts, ends, multiples[owners])
        exposures = of_survivors + sums_by(owners, count, found * reached)
        # In a group that fails more, failures come earlier. One more, at the fleet's rate, steadies that.
        multiples = (failed + 1) / (exposures * failed.sum() / service.exposure + 1)
    return exposures
