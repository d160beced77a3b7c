"""The column that says which rows are failures, or how many each has."""

from collections.abc import Sequence

from xlbayes_reports.columns import is_bookkeeping, not_obvious
from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.fillers.reliability.columns.ages import is_time
from xlbayes_reports.fillers.reliability.columns.first_rows import are_counts, has_gaps, of_numbers, texts_in
from xlbayes_reports.fillers.reliability.columns.vocabulary import (
    FAILURES,
    MEASURES,
    MODES,
    NO_FAILURE,
    NOT_TIMES,
    PERIODS,
    QUANTITIES,
    REMARKS,
    STATUSES,
    SURVIVORS,
    UNITS,
    names_a_kind,
)
from xlbayes_reports.headings import TIME_UNITS, name_words, word_set
from xlbayes_udfs.cells.words import FATE_LETTERS, FATES
from xlbayes_workbooks.errors import InputError

_NOT_COUNTS = SURVIVORS | MEASURES
_ENDINGS = word_set("removal removed replaced replacement repair end")


def event_column(table: Table, free: Sequence[FileColumn], *, has_time: bool) -> FileColumn | None:
    def is_plural(column: FileColumn) -> bool:
        return any(word.endswith("s") for word in name_words(column))

    fates = FATES.keys() | FATE_LETTERS.keys()
    named = [each for each in free if not name_words(each) & (NOT_TIMES | TIME_UNITS | PERIODS)]
    counts = [each for each in of_numbers(free) if are_counts(each) and has_time and not names_a_kind(each)]
    counts = [each for each in counts if not (is_time(each, TIME_UNITS) or name_words(each) & _NOT_COUNTS)]
    for found in (
        [each for each in free if (texts := texts_in(each)) <= fates and texts - {"s", "c", "r", "p"}],
        [each for each in named if name_words(each) & STATUSES and not name_words(each) & QUANTITIES],
        [each for each in named if name_words(each) & FAILURES and not name_words(each) & REMARKS],
        [each for each in named if name_words(each) & SURVIVORS],
        [each for each in free if each.kind == "text" and texts_in(each) & FATES.keys()],
        [each for each in free if each.kind == "dates" and name_words(each) & FAILURES and has_time
         and has_gaps(table, each)],
        [each for each in counts if not name_words(each) & (QUANTITIES - {"count", "number", "n", "num"})
         and (is_plural(each) or "0" in each.sample or name_words(each) & QUANTITIES)],
        [each for each in of_numbers(free) if len(texts_in(each)) <= 2 and has_time and not names_a_kind(each)
         and not name_words(each) & (QUANTITIES | UNITS) and each.holds_only(r"\D+|-?[0-2]([.,]0+)?")],
    ):  # fmt: skip
        if len(found) > 1:
            raise not_obvious(table, "holds the failures", "name it with --value")
        if found:
            return found[0]
    return None


def require_only_failures(table: Table, others: Sequence[FileColumn]) -> None:
    """Rows are taken for failures only where no other column could say otherwise."""
    for column in others:
        words, texts = name_words(column), texts_in(column)
        is_known = is_bookkeeping(column) or column.kind == "dates" or words & REMARKS
        is_of_the_end = words & (MODES | FAILURES | _ENDINGS)
        has_survivors = (is_of_the_end and has_gaps(table, column)) or any(map(NO_FAILURE.search, texts))
        if has_survivors:
            raise InputError(
                f"{column.name} suggests that some units did not fail. Add a status of F or S, or name the "
                "failures with --value and --failed. If each row is a failure, say --value 1."
            )
        if not is_known:
            raise not_obvious(
                table, "holds the failures", "name it with --value, or say --value 1 where each row is one"
            )
