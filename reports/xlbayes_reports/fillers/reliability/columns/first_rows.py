"""What a log's first rows show of a column."""

import re
from collections.abc import Sequence

import numpy as np

from xlbayes_reports.columns import is_bookkeeping
from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.reducing.sums import Floats
from xlbayes_udfs.cells.numbers import number_in, plain, readings
from xlbayes_udfs.cells.words import MISSING


def of_numbers(free: Sequence[FileColumn]) -> list[FileColumn]:
    return [each for each in free if each.kind == "values" and not is_bookkeeping(each)]


def texts_in(column: FileColumn) -> set[str]:
    return {plain(text) for text in column.sample} - MISSING


def are_numbers(column: FileColumn) -> bool:
    return any(re.search("[0-9]", text) for text in column.sample)


def are_counts(column: FileColumn) -> bool:
    """Whole numbers, under one decimal mark or the other."""
    values = [readings(text).values() for text in texts_in(column)]
    return (
        column.kind == "values"
        and any(values)
        and all(any(map(float.is_integer, each)) for each in values if each)
    )


def cells_in(table: Table, column: FileColumn) -> list[str]:
    return [row[column.position] for row in table.first_rows if len(row) > column.position]


def values_in(table: Table, column: FileColumn | float) -> Floats:
    """One for each row, and NaN where it has no number."""
    if not isinstance(column, FileColumn):
        return np.full(len(table.first_rows), column)
    mark = table.decimal_mark(column)
    return np.array([number_in(column.cell_in(row), mark) for row in table.first_rows], float)


def has_gaps(table: Table, column: FileColumn) -> bool:
    return any(plain(column.cell_in(row)) in MISSING for row in table.first_rows)


def repeats(table: Table, column: FileColumn) -> bool:
    return len(column.sample) < table.filled_cells(column)
