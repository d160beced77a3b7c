"""Rows that only add up the others, and so are no data."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from xlbayes.arrays import Array
from xlbayes.errors import Unreadable
from xlbayes_udfs.cells import Cell, label_key, shown
from xlbayes_udfs.cells.words import TOTALS

# "Total loss", "All" and "Average" are as often groups, and one figure can add up by chance.
_TOTAL = re.compile(rf"({'|'.join(TOTALS)}|overall)(:|\(.*\))?")
_HINTS = ("total", "overall", *(word for word in TOTALS if "total" not in word))
_ROUNDING = 1e-3


def named_as_totals(labels: Iterable[Cell]) -> set[str]:
    """Total and the like, and North Total beside North, as Excel's subtotals are."""
    texts = [cell for cell in set(labels) if type(cell) is str]
    whole = "\n".join(texts).casefold()
    if not any(hint in whole for hint in _HINTS):  # as in most long columns
        return set()
    keys = {text: label_key(text) for text in texts}
    subtotals = {f"{key}total" for key in keys.values()}
    return {text for text, key in keys.items() if key in subtotals or _TOTAL.fullmatch(key)}


def total_rows(labels: Sequence[Cell], figures: Array, name: str, place: Callable[[int], str]) -> Array:
    """Which rows are labelled as totals, and are so by their `figures`, where NaN is a blank.

    A lone Total at the top or the foot that adds up nothing is refused: it may be a pooled estimate.
    """
    suspects, is_total = named_as_totals(labels), np.zeros(len(labels), dtype=bool)
    is_suspect = np.array([cell in suspects for cell in labels], dtype=bool)
    is_plain = ~is_suspect & ~np.isnan(figures).all(axis=1)
    if not (suspects and is_plain.sum() > 1):
        return is_total
    breaks, plain = np.flatnonzero(is_suspect), np.flatnonzero(is_plain)
    so_far = np.nancumsum(figures * is_plain[:, None], axis=0)
    runs, lengths = np.diff(so_far[breaks], axis=0, prepend=0), np.diff(is_plain.cumsum()[breaks], prepend=0)
    if len(breaks) > 2 and lengths[-1] == 0 < lengths[-2]:  # the grand total, under the last subtotal
        runs[-1], lengths[-1] = so_far[-1], plain.size
    rows_of: dict[str, list[int]] = {}
    for row in breaks.tolist():
        rows_of.setdefault(label_key(labels[row]), []).append(row)
    for key, rows in rows_of.items():
        own, at = figures[rows], breaks.searchsorted(rows)
        is_blank = np.isnan(own)
        # A group that is only named Total does not come after a run of others each time.
        follows_runs = lengths[at].min() > 0 and (
            len(rows) == 1 or (lengths[at].max() > 1 and np.any(own > 1))
        )
        if follows_runs and (_equal(own, runs[at]) | is_blank).all():
            is_total[rows] = True
        elif len(rows) == 1 and not plain[0] < rows[0] < plain[-1] and _TOTAL.fullmatch(key):
            matches = _equal(own, so_far[-1])
            if not ((matches & (own != 0)).any() or (matches | is_blank).all()):
                raise Unreadable(
                    "{name} has {label} in {place}, which looks like a total but is not the sum of the other "
                    "rows; leave that row out, or rename it if it is a group.",
                    name=name,
                    label=shown(labels[rows[0]]),
                    place=place(rows[0]),
                )
            is_total[rows] = True
    return is_total


def _equal(own: Array, wanted: Array) -> Array:
    equal: Array = abs(own - wanted) <= _ROUNDING * abs(wanted)
    return equal
