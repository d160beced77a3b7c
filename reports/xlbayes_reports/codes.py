"""Numbers that are no outcomes, but codes: for no answer, or for yes and no."""

import numpy as np

from xlbayes_reports.headings import is_rating
from xlbayes_reports.reducing import Totals
from xlbayes_reports.reducing.sums import Amounts, sums_by
from xlbayes_reports.wording import spoken
from xlbayes_workbooks.errors import InputError

_NEVER_AMOUNTS = (-99, -999, -9999, -99999)
# What surveys write for "refused" and "don't know", beside a scale.
_OFF_THE_SCALE = (-1, -2, -7, -8, -9, 77, 88, 97, 98, 99, 888, 998, 999, 9999, *_NEVER_AMOUNTS)
_LONGEST_SCALE = 10
_FIRST_ROWS = 1000
_IF_MEANT = "or say --outcome averages"


def refuse_codes(totals: Totals) -> None:
    """For an outcome whose kind the user has not given."""
    values, column = totals.written, totals.roles.value
    if values.dtype == np.bool_ or (totals.sizes is not None and not totals.roles.value_is_mean):
        return
    is_code = values < 0 if "negative" in totals.first else None
    if is_code is None or not np.isin(values[is_code], _NEVER_AMOUNTS).all():
        is_code = _off_the_scale(values)
    if is_code is not None:
        totals.frame.refuse(is_code, column, f"which looks like a code for no answer: empty it, {_IF_MEANT}")
    if not is_rating(column):
        return
    is_star = np.isin(values, range(1, 6))
    if is_star.mean() >= 0.9:
        reason = f"where nearly all others are from 1 to 5: correct or empty it, {_IF_MEANT}"
        totals.frame.refuse((values < 0) | (values > _LONGEST_SCALE), column, reason)
    if not (values.max() == 5 and "zero" in totals.first and (is_star | (values == 0)).all()):
        return
    zeros, lows = (
        sums_by(totals.frame[totals.labels], len(totals.rows), each)
        for each in (values == 0, is_star & (values <= 2))
    )
    # On a true scale from 0, what gets many of those gets many of 1 and 2 as well.
    if (np.minimum(zeros, totals.rows - zeros) > 3 * lows + 5).any():
        name = spoken(column, "the outcome")
        raise InputError(
            f"Far more rows have 0 for {name} than 1 or 2, so 0 may mean not rated. If so, leave them out "
            f'with --where "{name}!=0"; if it is the lowest rating, say --outcome averages.'
        )


def _off_the_scale(values: Amounts) -> Amounts | None:
    """Which are the usual codes, where the others are an unbroken run of small whole numbers."""
    if not np.isin(values[:_FIRST_ROWS], [*range(_LONGEST_SCALE + 1), *_OFF_THE_SCALE]).all():
        return None
    found = np.unique(values)
    scale = found[~np.isin(found, _OFF_THE_SCALE)]
    is_run = 3 <= len(scale) < len(found) and scale[0] in (0, 1) and (np.diff(scale) == 1).all()
    if not is_run or scale[-1] > _LONGEST_SCALE or scale[0] - 1 in found:
        return None
    return ~np.isin(values, scale)


def refuse_two_codes(totals: Totals) -> None:
    """Surveys write yes as 1 and no as 2, other programs the reverse, and Access yes as -1."""
    values = totals.values
    if totals.sizes is not None or values.dtype == np.bool_ or "fraction" in totals.first:
        return
    low, high = values.min(), values.max()
    if (low, high) in ((1, 2), (-1, 0)) or ((low, high) == (-1, 1) and "zero" not in totals.first):
        name, (yes, no) = spoken(totals.roles.value, "the outcome"), (-1, 0) if high == 0 else (1, low * high)
        raise InputError(
            f"{name} holds only {yes} and {no:g}, which may be codes. Say which means yes, as in "
            f'--value "{name}={yes}", {_IF_MEANT} if they are amounts.'
        )
