"""Failures that were found at inspections, or counted by the month, and so happened some time before.

Taken at their stated ages, none would be early, and any part would seem to wear out. So each is put where
the Weibull curve that best fits the counts would have it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from xlbayes_reports.reducing.sums import Floats, sums_by
from xlbayes_reports.request import Ages
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.templates.reliability import Life

_FEWEST_AT_FIRST, _LEAST_SHARE_AT_FIRST = 5, 0.02  # of the failures; exact ages do not pile up at the least
_TIED = 4  # failures at one age
_MOST_INSPECTIONS = 30  # with more, it matters little when between them a unit failed
_LOG_SHAPES = math.log(0.2), math.log(20)  # beyond which no real part lies, and a few counts could run off
_TO_END_OF_PERIOD = {"rounded": 0.5, "completed": 1.0}
_WHICH_AGES = (
    "Many failures share each age, so it matters what an age such as 5 means. Add --ages inspected if "
    "they were found by 5, --ages rounded if nearest to 5, or --ages completed if between 5 and 6."
)
_STEPS = (np.arange(200) + 0.5) / 200


@dataclass(frozen=True)
class Inspections:
    """The failures at each `stated` age happened between its `starts` and its `ends`."""

    stated: Floats
    starts: Floats
    ends: Floats
    shape: float
    scale: float

    def ages_within(self, stated: float, shares: Floats) -> Floats:
        """Those by which these shares of a period's failures have happened."""
        start, end = (np.interp(stated, self.stated, each) for each in (self.starts, self.ends))
        before, after = (np.array([start, end]) / self.scale) ** self.shape
        hazards: Floats = before - np.log1p(shares * np.expm1(before - after))
        return self.scale * hazards ** (1 / self.shape)

    def mean_ages(self, stated: Floats) -> Floats:
        means = [self.ages_within(age, _STEPS).mean() for age in self.stated]
        return np.asarray(np.interp(stated, self.stated, means))

    def spread(self, life: Life, most_rows: int) -> Iterator[Life]:
        """Its failures at even steps of probability through their period, and its survivors as they are."""
        if count := int(life.failed):
            edges = np.unique(np.linspace(0, count, most_rows + 1).round())
            ages = self.ages_within(life.age, (edges[:-1] + edges[1:]) / 2 / count)
            for age, failed in zip(ages.tolist(), np.diff(edges).tolist(), strict=True):
                yield Life(age, failed, 0, life.group)
        if life.running and life.age:
            yield Life(life.age, 0, life.running, life.group)


def find_inspections(
    ages: Floats, failures: Floats, running: Floats, said: Ages | None
) -> Inspections | None:
    """None where the ages are fine enough to be taken as they stand."""
    stated, places = np.unique(ages[failures > 0], return_inverse=True)
    if len(stated) < 2:
        return None
    counts, step = sums_by(places, len(stated), failures[failures > 0]), np.diff(stated).min()
    are_coarse = counts.mean() >= _TIED and len(stated) <= _MOST_INSPECTIONS
    pile_up = counts[0] >= max(_FEWEST_AT_FIRST, _LEAST_SHARE_AT_FIRST * counts.sum())
    if not (said or are_coarse or (pile_up and not np.any(stated % stated[0]))):
        return None
    # Had ages been rounded, a first period as busy as the second would have left failures at 0.
    begins_at_one = stated[0] == 1 and pile_up and counts[0] >= counts[1]
    if not said and step == 1 and not begins_at_one:
        raise InputError(_WHICH_AGES)
    if said in _TO_END_OF_PERIOD:
        ends = stated + _TO_END_OF_PERIOD[said] * step
        starts = np.maximum(ends - step, 0)
    else:
        ends, gaps = stated, np.diff(stated, prepend=max(0, stated[0] - (stated[1] - stated[0])))
        # Where failures are few, there were inspections between that found none.
        starts = ends - np.where(counts >= _TIED, gaps, gaps.min())
    last_seen, places = np.unique(ages, return_inverse=True)
    survivors = sums_by(places, len(last_seen), running)
    return Inspections(stated, starts, ends, *_weibull(starts, ends, counts, last_seen, survivors))


def _weibull(
    starts: Floats, ends: Floats, failures: Floats, last_seen: Floats, running: Floats
) -> tuple[float, float]:
    """The shape and scale of greatest likelihood, for failures known only to lie in intervals."""
    from scipy.optimize import minimize

    def misfit(logs: Floats) -> float:
        shape, scale = np.exp(logs)
        before, after, so_far = ((each / scale) ** shape for each in (starts, ends, last_seen))
        return float(running @ so_far + failures @ (before - np.log(-np.expm1(before - after))))

    constant_rate = [0.0, math.log((failures @ ends + running @ last_seen) / failures.sum())]
    with np.errstate(all="ignore"):
        best = minimize(misfit, constant_rate, method="Nelder-Mead", bounds=[_LOG_SHAPES, (None, None)])
    shape, scale = np.exp(best.x).tolist()
    return shape, scale
