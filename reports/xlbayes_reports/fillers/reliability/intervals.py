"""Logs that say between which ages each failure happened: in two columns, in words, or as samples."""

import re
from collections.abc import Sequence

import numpy as np

from xlbayes_reports.columns import only
from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.headings import TIME_UNITS, word_set, words_and_numbers
from xlbayes_reports.reducing.frame import Frame
from xlbayes_reports.reducing.readers import Numbers
from xlbayes_reports.reducing.sums import Codes, Floats, Mask
from xlbayes_udfs.cells.spelling import Spelling
from xlbayes_workbooks.errors import InputError

_OF_AGES = TIME_UNITS | word_set("time age h t mileage odometer at when in bound interval")
_ENDS = {"lower": {"upper"}, "left": {"right"}, "l": {"r", "u"}}
_LOOSE_ENDS = {"start": {"end"}, "from": {"to"}}
_LAST_SEEN = re.compile(r"(last|previous)( (inspect\w+|check\w*|seen|known|ok|good|running|working|alive))+")
_OPEN = dict.fromkeys(("*", "inf", "+inf", "-inf", "infinity", "∞"), np.nan)
# With rarer failures at fewer ages, a count over all the hours says the same, and can test for clusters.
_COMMON, _FEWEST_AGES = 0.05, 3


def interval_columns(numbers: Sequence[FileColumn], *, are_tallies: bool) -> list[FileColumn]:
    """Start and end also head a period of watching, so they count only beside a quantity and no status."""
    names = {each: _bare_name(each) for each in numbers}
    for first, second in (_ENDS | (_LOOSE_ENDS if are_tallies else {})).items():
        start = only([each for each, name in names.items() if name == first])
        end = only([each for each, name in names.items() if name in second])
        if start and end:
            return [start, end]
    return []


def is_last_seen(column: FileColumn) -> bool:
    return bool(_LAST_SEEN.fullmatch(_bare_name(column)))


def _bare_name(column: FileColumn) -> str:
    """Less the words that say that it is an age, so that a lower spec or left wear is no end of one."""
    words = (re.sub(r"^(hours|days|time)(?=[lru]$)", "", word) for word in words_and_numbers(column))
    return " ".join(word for word in words if word not in _OF_AGES)


def end_reader(table: Table, column: FileColumn, mark: str | None) -> Numbers:
    return Numbers(column, Spelling(mark or table.decimal_mark(column), _OPEN))


def read_ends(frame: Frame, first: Numbers, last: Numbers) -> tuple[Floats, Floats]:
    """An open end, which some programs write as -1, is NaN."""
    starts, ends = (frame[each].astype(np.float64) for each in (first, last))
    ends[ends == -1] = np.nan
    frame.refuse(starts < 0, first.column, "which cannot be negative")
    frame.refuse(ends < starts, last.column, f"which is before its {first.column.name}")
    return starts, ends


def settle_ends(
    frame: Frame, first: Numbers, last: Numbers, has_failed: Mask, is_running: Mask
) -> tuple[Floats, Floats]:
    """Each row's two ages, once it is known which rows are of failures and which only of survivors."""
    starts, ends = read_ends(frame, first, last)
    frame.refuse(np.isnan(ends) & has_failed, last.column, "though it failed: fill it in")
    ends = np.fmax(starts, ends)
    if not is_last_seen(first.column):
        starts = np.nan_to_num(starts)
        return starts, np.where(is_running & (starts > 0), starts, ends)
    # As in the lifetimes template, an empty cell means an exact age. That is sure only beside a 0.
    stated = starts[has_failed & ~np.isnan(starts)]
    if stated.size and stated.min() > 0:
        reason = "so put 0 if it was never seen running, or the age of the failure if that is exact"
        frame.refuse(np.isnan(starts) & has_failed, first.column, reason)
    return np.where(np.isnan(starts), ends, starts), ends


def from_samples(
    ages: Floats, sizes: Floats, failures: Floats, groups: Codes, *, are_same: bool | None
) -> tuple[Floats, Floats] | None:
    """From how many were inspected at an age: those last seen running, and since when the others failed.

    Unless told, samples are the same units again where most are just what was left of the one before.
    """
    if (failures > sizes).any():
        return None
    running, order = sizes - failures, np.lexsort((ages, groups))
    follows = groups[order][1:] == groups[order][:-1]
    earlier, later = order[:-1][follows], order[1:][follows]
    withdrawn = running[earlier] - sizes[later]
    since = np.zeros(len(ages))
    is_possible = len(later) and withdrawn.min() >= 0 and (ages[earlier] < ages[later]).all()
    if is_possible and (np.mean(withdrawn == 0) >= 0.5 if are_same is None else are_same):
        running[earlier], since[later] = withdrawn, ages[earlier]
        return running, since
    is_one_size = len(later) and (sizes[earlier] == sizes[later]).all()
    if are_same or (are_same is None and is_one_size and (ages[earlier] < ages[later]).all()):
        raise InputError(
            "If the same units were inspected again, give in each row how many were still on test, and only "
            "the new failures. If each row is of other units, say --no-cumulative."
        )
    says_more = failures.sum() >= _COMMON * sizes.sum() or len(np.unique(ages[failures > 0])) >= _FEWEST_AGES
    return (running, since) if says_more else None
