"""Rows that only add up or average the others, and so are no data."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from xlbayes.arrays import Array
from xlbayes.errors import Unreadable
from xlbayes_udfs.cells import Cell, label_key, shown
from xlbayes_udfs.cells.words import TOTALS

_SURELY = re.compile(rf"({'|'.join(TOTALS)}|overall)(:|\(.*\))?")
# These may also be groups, so only their figures can tell.
_PERHAPS = re.compile(r"\b(sub)?totals?\b|^\s*(all|overall|combined)\b", re.IGNORECASE)
_AVERAGES = ("average", "avg", "mean", "all")
_HINTS = ("total", "combined", *_AVERAGES, *(word for word in TOTALS if "total" not in word))
_ROUNDING = 1e-3


def named_as_totals(labels: Iterable[Cell]) -> set[str]:
    texts = [cell for cell in set(labels) if type(cell) is str]
    whole = "\n".join(texts).casefold()
    hints = [hint for hint in _HINTS if hint in whole]  # most long columns have none
    return {text for hint in hints for text in texts if hint in text.casefold() and _is_suspect(text)}


def total_rows(labels: Sequence[Cell], figures: Array, name: str, place: Callable[[int], str]) -> Array:
    """Which rows are labelled as totals, and are so by their `figures`, where NaN is a blank.

    A lone Total at the top or the foot that adds up nothing is refused: it may be a pooled estimate.
    """
    suspects, is_total = named_as_totals(labels), np.zeros(len(labels), dtype=bool)
    is_suspect = np.array([cell in suspects for cell in labels], dtype=bool)
    is_plain = ~is_suspect & ~np.isnan(figures).all(axis=1)
    if not (suspects and is_plain.any()):
        return is_total
    breaks, plain = np.flatnonzero(is_suspect), np.flatnonzero(is_plain)
    so_far = np.nancumsum(figures * is_plain[:, None], axis=0)
    runs = np.diff(so_far[breaks], axis=0, prepend=0)
    rows_of: dict[str, list[int]] = {}
    for row in breaks.tolist():
        rows_of.setdefault(label_key(labels[row]), []).append(row)
    for key, rows in rows_of.items():
        own, is_lone = figures[rows], len(rows) == 1 and not plain[0] < rows[0] < plain[-1]
        is_sure = is_lone and bool(_SURELY.fullmatch(key))
        wanted = [so_far[-1]] if is_sure or plain.size > 1 else []
        # Repeated, or as in "North Total", it is a subtotal of the rows since the last one.
        if len(rows) > 1 or key.removesuffix("total") in (label_key(labels[rows[0] - 1]), "sub"):
            wanted.append(runs[breaks.searchsorted(rows)])
        if is_sure or (is_lone and key in _AVERAGES and plain.size > 1):
            wanted.append(so_far[-1] / plain.size)
        matches = np.any([np.zeros(own.shape), *(_equal(own, each) for each in wanted)], axis=0)
        telling = matches & (own != 0)  # zeros add up by chance
        if not is_sure:
            is_total[rows] = telling.any() and (matches | np.isnan(own)).all()
        elif telling.any() or (matches | np.isnan(own)).all():
            is_total[rows] = True
        else:
            raise Unreadable(
                "{name} has {label} in {place}, which looks like a total but is not the sum of the other "
                "rows; leave that row out, or rename it if it is a group.",
                name=name,
                label=shown(labels[rows[0]]),
                place=place(rows[0]),
            )
    return is_total


def _is_suspect(text: str) -> bool:
    key = label_key(text)
    return bool(key in _AVERAGES or _SURELY.fullmatch(key) or _PERHAPS.search(text))


def _equal(own: Array, wanted: Array) -> Array:
    equal: Array = abs(own - wanted) <= _ROUNDING * abs(wanted)
    return equal
