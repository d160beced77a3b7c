"""The column that says how many units a row stands for."""

import re
from collections.abc import Sequence

import numpy as np

from xlbayes_reports.columns import not_obvious, only
from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.fillers.reliability.columns.first_rows import (
    are_counts,
    of_numbers,
    repeats,
    texts_in,
    values_in,
)
from xlbayes_reports.fillers.reliability.columns.vocabulary import (
    FAILURES,
    MEASURES,
    NOT_TIMES,
    PERIODS,
    QUANTITIES,
    STATUSES,
    SURVIVORS,
    TESTED,
    TIMES,
    UNITS,
    names_a_kind,
    names_a_sample,
    names_those_at_risk,
)
from xlbayes_reports.headings import name_words, word_set, words_and_numbers
from xlbayes_reports.reducing.sums import Floats
from xlbayes_workbooks.errors import InputError

_OF_QUANTITIES = QUANTITIES | FAILURES | STATUSES | word_set("of in no total group at risk on test")
_NUMBERINGS = word_set("n no nr num number sample specimen item rank order i")
_OF_OTHER_THINGS = TIMES | NOT_TIMES | PERIODS | MEASURES | UNITS | FAILURES | {"age"}
_CLEARLY_LIKELIER = 3.0  # in the log of a likelihood
_FEWEST_NUMBERED = 4  # rows
_NEVER_ALL_DISTINCT = 900  # quantities; the first rows of a long file have only some of its numbers


def count_column(table: Table, free: Sequence[FileColumn], event: FileColumn | None) -> FileColumn | None:
    whole = [each for each in of_numbers(free) if are_counts(each) and not name_words(each) & UNITS]
    # One that is surely a quantity is taken even with a slip in it, which is then refused.
    sure = {"quantity", "qty"}
    named = [each for each in free if name_words(each) & (QUANTITIES if each in whole else sure)]
    named = [each for each in named if not _is_code(each)]
    named = named or [each for each in whole if names_those_at_risk(each)]
    if event and are_counts(event) and name_words(event) & FAILURES and len(texts_in(event) - {"0", "1"}):
        # Beside counts of failures, hours may be each unit's or the total of them all.
        doubtful = [each for each in named if not (name_words(each) & TESTED or names_a_sample(each))]
    else:
        doubtful = [each for each in whole if not named and _is_mostly_one(table, each)]
        doubtful += [each for each in named if not _says_how_many(table, each)]
    if doubtful or len(named) > 1:
        raise not_obvious(
            table,
            "says how many units a row stands for, if any does",
            "name it with --count, or say --count 1 where the exposure is the row's whole",
        )
    return only(named)


def refuse_unnamed_quantity(
    table: Table,
    free: Sequence[FileColumn],
    event: FileColumn,
    time: FileColumn | float,
    *,
    seems_whole: bool,
) -> None:
    """Beside counts of failures, any whole numbers may be of units that each had the row's exposure.

    Where the exposure `seems_whole`, as that of a named machine does, the figures must suggest otherwise.
    """
    words, failures, times = name_words(event), values_in(table, event), values_in(table, time)
    used = (times > 0) & (failures >= 0)
    failures, times = failures[used], times[used]
    is_plural = any(word.endswith("s") for word in words)
    if words & SURVIVORS or not used.any() or not (is_plural or failures.max() > 2):
        return
    for column in of_numbers(free):
        is_other = name_words(column) & _OF_OTHER_THINGS - {"service"} or names_a_kind(column)
        if is_other or column.unit or not column.holds_only(r"[\d\s.,']+") or not are_counts(column):
            continue
        sizes = values_in(table, column)[used]
        if not (sizes.min() >= 1 and sizes.max() > 1) or _grows_with(times, sizes):
            continue
        gain = _log_fit(failures, times * sizes) - _log_fit(failures, times)
        is_suggested = gain > _CLEARLY_LIKELIER or np.ptp(times) == 0
        if is_suggested or not (seems_whole or failures.max() <= 1):
            raise InputError(
                f"If {column.name} says how many units each had the row's exposure, name it with --count. "
                "If the exposure is already the row's whole, say --count 1."
            )


def _grows_with(times: Floats, sizes: Floats) -> bool:
    """As the hours of a whole fleet do with its size."""
    return bool(len(times) > 2 and np.log(times / sizes).std() < np.log(times).std() / 2)


def _log_fit(failures: Floats, exposures: Floats) -> float:
    """The Poisson likelihood of one rate for all rows, up to a constant."""
    return float(failures @ np.log(exposures / exposures.sum()))


def numbers_the_rows(table: Table, column: FileColumn) -> bool:
    """As sample 1, 2, 3 and 4 do, in any order. They are no quantities, nor counts of failures."""
    words = name_words(column)
    if not words & _NUMBERINGS or any(word == "of" or word.endswith("s") for word in words):
        return False
    if not column.holds_only("[0-9]{1,15}") or repeats(table, column):
        return False
    values = [int(text) for text in texts_in(column)]
    if len(values) < _FEWEST_NUMBERED:
        return False
    return max(values) - min(values) < len(values) or len(values) >= _NEVER_ALL_DISTINCT


def _is_code(column: FileColumn) -> bool:
    return bool(
        re.fullmatch(r"(part|lot|batch|model|order|job) (number|num)", " ".join(words_and_numbers(column)))
    )


def _says_how_many(table: Table, column: FileColumn) -> bool:
    """A cycle count does not count units, and a bare size or sample need not."""
    words = name_words(column)
    is_plain = words <= _OF_QUANTITIES and not words <= {"size"} and not words <= {"sample", "no", "number"}
    return (
        is_plain or words == {"number"} or bool(words & {"quantity", "qty"}) or _is_mostly_one(table, column)
    )


def _is_mostly_one(table: Table, column: FileColumn) -> bool:
    """As a column of quantities is: 1 for each failure, and many for the survivors."""
    values = values_in(table, column)
    is_so = values.min() >= 1 and values.max() > 3 and np.mean(values == 1) >= 0.5
    return bool(is_so) and not names_a_kind(column)
