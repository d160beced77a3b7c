"""Rows that follow one another in series, as running totals do."""

import numpy as np

from xlbayes_reports.reducing.sums import Amounts, Codes, Mask

_ROWS_TO_LOOK_AT = 200_000
MOST_FALLS = 0.05  # of the steps: a total is sometimes restated
_RISES_BEYOND_CHANCE = 6  # periods; daily figures rise through that many in one file of 720


def is_last(before: Codes) -> Mask:
    return ~np.isin(np.arange(len(before)), before)


def rows_before(series: Codes, *order_within: Amounts) -> Codes:
    """For each row, the one before it in its series, or -1."""
    order = np.lexsort((*reversed(order_within), series))
    follows = series[order[1:]] == series[order[:-1]]
    before = np.full(len(series), -1)
    before[order[1:][follows]] = order[:-1][follows]
    return before


def only_grow(series: Codes, periods: Codes, values: Amounts, sizes: Amounts | None) -> bool:
    """Whether each series only grows, for too long or too steeply to be each period's own figures."""
    part = slice(_ROWS_TO_LOOK_AT)
    before = rows_before(series[part], periods[part])
    if not len(later := np.flatnonzero(before >= 0)):
        return False
    # The same users may be followed from day to day, and then only their outcomes grow.
    are_same_users = sizes is None or np.array_equal(sizes[later], sizes[before[later]])
    growing = np.asarray((values if sizes is None or are_same_users else sizes)[part], np.float64)
    steps, value_steps = (each[later] - each[before[later]] for each in (growing, values[part] * 1.0))
    if max(np.mean(steps < 0), np.mean(value_steps < 0)) > MOST_FALLS or np.mean(steps > 0) < 0.5:
        return False
    is_first = before < 0
    length = len(before) / is_first.sum()
    start, end = growing[is_first].sum(), growing[is_last(before)].sum()
    return bool(length >= 3 and end > start * (1.2 if length >= _RISES_BEYOND_CHANCE else 0.7 * length))


def dwindle(series: Codes, periods: Codes, values: Amounts, sizes: Amounts | None) -> bool:
    """Whether each series keeps its size while its outcome falls by half, as a retention curve does."""
    if sizes is None or len(series) > _ROWS_TO_LOOK_AT:
        return False
    before = rows_before(series, periods)
    later, is_first = np.flatnonzero(before >= 0), before < 0
    falls = np.all(values[later] < values[before[later]]) and np.all(sizes[later] == sizes[before[later]])
    is_long = len(before) >= 3 * is_first.sum()
    return bool(is_long and falls and 0 <= 2 * values[is_last(before)].sum() < values[is_first].sum())
