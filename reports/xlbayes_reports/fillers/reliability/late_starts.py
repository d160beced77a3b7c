"""Histories that begin when their units are already old, so that the first reading was not all watched."""

import numpy as np
from scipy import special

from xlbayes_reports.fillers.reliability.history import History
from xlbayes_reports.fillers.reliability.trends import trend
from xlbayes_reports.reducing.sums import Floats, Mask
from xlbayes_workbooks.templates.reliability import Trend

_SHAPES = np.geomspace(0.2, 50, 300)
_LONG, _RARE = 2, 0.001  # first gaps are long at so many times the others, and with that chance
_PARTS = 12
_STEEP = 5  # a shape that repaired units hardly reach
_POSSIBLE, _RULED_OUT = 3.3, 5.4  # falls in a log likelihood, for p of 0.01 and 0.001


def late_readings(steps: Floats, failures: Floats, is_first: Mask, is_last: Mask) -> Mask:
    """Of readings at intervals: first ones far beyond an interval, without the failures to match."""
    if not steps[~is_first].any():
        return np.zeros(len(steps), np.bool_)
    is_long = steps > 2 * np.quantile(steps[~is_first & (steps > 0)], 0.9)
    is_late: Mask = is_first & is_long & (failures <= failures[~is_first].max())
    return is_late & (is_late & ~is_last).any()  # a lone row may as well be a whole record


def may_start_late(history: History, *, is_a_meter: bool) -> bool:
    """Of ages at failure: the first ones come late, and those that follow do not bear that out as wear.

    A meter's log seldom starts from new, so there it is enough that they may have a constant rate.
    """
    units, ages, ends, has_failed = history.units, history.times, history.ends, history.failures > 0
    firsts = np.full(len(ends), np.inf)
    np.minimum.at(firsts, units[has_failed], ages[has_failed])
    is_later = has_failed & (ages > firsts[units])
    firsts, ends = (each[np.isfinite(firsts)] / ages.max() for each in (firsts, ends))
    later = ages[is_later] / ages.max()
    if not later.size or firsts.mean() < _LONG * (ends - firsts).sum() / len(later):
        return False
    if special.betainc(len(later), len(firsts), 1 - firsts.sum() / ends.sum()) > _RARE:
        return False
    from_new = _log_likelihoods(np.append(firsts, later), 0 * ends, ends, _SHAPES).argmax()
    *watched, constant = _log_likelihoods(later, firsts, ends, np.append(_SHAPES, 1))
    best = max(watched)
    is_unlike_wear = _SHAPES[from_new] > _STEEP or best - watched[from_new] > _RULED_OUT
    return bool(is_unlike_wear or (is_a_meter and best - constant < _POSSIBLE))


def trend_since_first(history: History) -> Trend | None:
    """Single gaps are too noisy to test, so each unit's time since its first row is cut into equal parts."""
    firsts = np.bincount(history.units, history.times * history.is_first)
    is_inner = (history.failures > 0) & ~history.is_first & (history.times < history.ends[history.units])
    units = history.units[is_inner]
    shares = (history.times[is_inner] - firsts[units]) / (history.ends - firsts)[units]
    counts = np.histogram(shares, _PARTS, (0, 1))[0].astype(np.float64)
    return trend(np.zeros(_PARTS, np.intp), counts, np.ones(_PARTS), np.arange(float(_PARTS)))


def _log_likelihoods(ages: Floats, starts: Floats, ends: Floats, shapes: Floats) -> Floats:
    """Of a power-law process with each shape and its likeliest scale, watched from starts to ends."""
    totals = np.array([(ends**shape - starts**shape).sum() for shape in shapes])
    return np.array(len(ages) * np.log(shapes / totals) + shapes * np.log(ages).sum())
