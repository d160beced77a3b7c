"""The columns that say whose a row is, and of when."""

from collections.abc import Sequence

from xlbayes_reports.columns import not_obvious, only
from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.files.table import SAMPLE_ROWS
from xlbayes_reports.fillers.reliability.columns.first_rows import (
    cells_in,
    has_gaps,
    of_numbers,
    repeats,
    texts_in,
)
from xlbayes_reports.fillers.reliability.columns.vocabulary import (
    END_OF_RECORD,
    KINDS,
    PERIODS,
    REMARKS,
    STRESSES,
    UNITS,
)
from xlbayes_reports.headings import name_words

MOST_COMPARED = 12  # groups that each get a curve of their own


def label_column(table: Table, free: Sequence[FileColumn]) -> FileColumn | None:
    texts = [each for each in free if each.kind == "text" and not name_words(each) & REMARKS]
    hinted = [
        each
        for each in free
        if name_words(each) & (KINDS | UNITS)
        and (each in texts or name_words(each) <= {"unit", "group", "plant", "no", "id"})
    ]
    if len(found := hinted or texts) > 1:
        found = [each for each in found if not has_gaps(table, each)] or found
        found = [each for each in found if repeats(table, each)] or found
    if len(found) > 1:
        raise not_obvious(table, "holds the groups", "name it with --group")
    stresses = [each for each in of_numbers(free) if name_words(each) & STRESSES and _are_levels(table, each)]
    return only(found or stresses)


def _are_levels(table: Table, column: FileColumn) -> bool:
    """As the few temperatures of an accelerated test are."""
    cells = cells_in(table, column)
    return 1 < len(column.sample) <= min(MOST_COMPARED, len(cells) / 2) and all(map(str.strip, cells))


def ends_once(table: Table, column: FileColumn, status: FileColumn) -> bool:
    """Whether some status occurs once for each of its values, as the end of a unit's record does."""
    pairs = list(zip(cells_in(table, column), cells_in(table, status), strict=False))
    is_cut = table.likely_rows >= SAMPLE_ROWS  # so that the last unit may not have ended yet
    fewest = 2 if texts_in(status) & END_OF_RECORD else 3
    if not (fewest <= len(column.sample) < len(pairs) and len(status.sample) <= 3):
        return False
    ended = ([unit for unit, own in pairs if own == each] for each in status.sample)
    return any(len(column.sample) - is_cut <= len(each) == len(set(each)) for each in ended)


def is_period(column: FileColumn) -> bool:
    return column.kind == "values" and bool(name_words(column)) and name_words(column) <= PERIODS
