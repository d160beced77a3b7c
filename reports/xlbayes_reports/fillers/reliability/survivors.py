"""Signs that a log of nothing but failures has units that did not fail.

Without them the early failures pass for whole lives, which are then far too short and seem to wear out.
"""

import numpy as np

from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.fillers.reliability.columns import MOST_COMPARED
from xlbayes_reports.grouped import MOST_LEFT_OUT
from xlbayes_reports.headings import name_words, word_set
from xlbayes_reports.reducing import Totals
from xlbayes_reports.reducing.sums import Codes, Floats
from xlbayes_workbooks.errors import InputError

_CLAIMS = word_set("claim claims warranty rma return returns returned complaint complaints")
_FEWEST_TIED, _FEWEST_TO_SHOW_A_TAIL = 3, 20
_SHAPES = np.geomspace(0.5, 8, 40)  # for logs of ages that are on average 1 below the greatest
_CLEARLY_LIKELIER = 5.0  # whole Weibull lives exceed this in under 1 log in 100
_ADD_THEM = "Give each such unit a row, with its age so far and a status of S beside F for the failures"


def refuse_missing_ages(totals: Totals, time: FileColumn) -> None:
    if totals.left_out > max(1, MOST_LEFT_OUT * totals.used):
        raise InputError(
            f"{totals.left_out:,} rows are blank, and all the rest are failures, so those may be of units "
            f"that have not failed. {_ADD_THEM}. If they failed too, leave them out with "
            f'--where "{time.name}!=".'
        )


def refuse_hidden_survivors(
    table: Table, time: FileColumn, ages: Floats, units: Floats, groups: Codes
) -> None:
    """For a log that has no status, where each row stands for so many `units`."""
    if not (used := (ages > 0) & (units > 0)).any():
        return
    ages, units, groups = ages[used], units[used], groups[used]
    codes = np.unique(groups)
    parts = [groups >= 0, *(groups == code for code in codes if len(codes) <= MOST_COMPARED)]
    claims = [each.name for each in table.columns if name_words(each) & _CLAIMS]
    if tied := [ages[part].max() for part in parts if _pile_up_at_the_end(ages[part], units[part])]:
        sign = f"Many units share {tied[0]:,.10g}, the greatest {time.name}, as survivors of a test do"
    elif claims:
        sign = f"{claims[0]} suggests a list of only the units that failed, and not those still running"
    elif _stop_short(ages):
        sign = f"{time.name} stops short at {ages.max():,.10g}, as if those that lasted longer were left out"
        if (np.diff(ages) >= 0).all():
            sign += ", or where it is one unit's age so far, for --cumulative"
    else:
        return
    raise InputError(f"{sign}. {_ADD_THEM}. If every unit has failed, say --value 1.")


def _pile_up_at_the_end(ages: Floats, units: Floats) -> bool:
    counts = np.bincount(np.unique(ages, return_inverse=True)[1], units)
    return bool(len(counts) > 1 and counts[-1] >= _FEWEST_TIED and counts[-1] > 2 * counts[:-1].max())


def _stop_short(ages: Floats) -> bool:
    """Whether they follow a Weibull curve's start, which is a power of age, better than any whole curve.

    Under a power, the logs' distances below the greatest are exponential.
    """
    distances = np.log(ages.max() / np.sort(ages)[::-1])
    if len(ages) < _FEWEST_TO_SHOW_A_TAIL or not distances.any():
        return False
    distances /= distances.mean()
    count = len(ages)
    gap = np.abs((np.arange(count) + 0.5) / count + np.expm1(-distances)).max()
    has_a_tail = distances[: count // 2].mean() > 0.55 * np.median(distances)  # 0.44 under a power
    if has_a_tail or gap > max(0.1, 1.3 / np.sqrt(count)):  # a weak batch fits neither curve
        return False
    whole = max(np.log(shape / np.exp(-shape * distances).mean()) - shape for shape in _SHAPES)
    return bool(-count * whole > _CLEARLY_LIKELIER)
