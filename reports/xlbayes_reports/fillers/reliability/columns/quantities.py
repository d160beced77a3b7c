"""The column that says how many units a row stands for."""

import re
from collections.abc import Sequence

from xlbayes_reports.columns import not_obvious, only
from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.fillers.reliability.columns.first_rows import (
    are_counts,
    cells_in,
    of_numbers,
    repeats,
    texts_in,
)
from xlbayes_reports.fillers.reliability.columns.vocabulary import (
    FAILURES,
    QUANTITIES,
    STATUSES,
    TESTED,
    UNITS,
    names_a_kind,
    names_a_sample,
    names_those_at_risk,
)
from xlbayes_reports.headings import name_words, word_set, words_and_numbers
from xlbayes_udfs.cells.numbers import number_in

_OF_QUANTITIES = QUANTITIES | FAILURES | STATUSES | word_set("of in no total group at risk on test")
_NUMBERINGS = word_set("n no nr num number sample specimen item rank order i")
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
    values = [number_in(cell, table.decimal_mark(column)) or 0 for cell in cells_in(table, column)]
    return (
        min(values) >= 1
        and max(values) > 3
        and 2 * values.count(1) >= len(values)
        and not names_a_kind(column)
    )
