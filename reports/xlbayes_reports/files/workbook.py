"""A table on a sheet of a workbook."""

import datetime
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CellError, SheetVisibleEnum, load_workbook

from xlbayes_reports.files.heading import Row, find_heading
from xlbayes_reports.files.margins import MOST_NOTES
from xlbayes_reports.files.progress import progress
from xlbayes_reports.files.stored import Stored, stored_values
from xlbayes_reports.files.table import SAMPLE_ROWS, Batch, ColumnRequest, Exact, Table, batch_of
from xlbayes_udfs.cells.labels import label_key
from xlbayes_udfs.cells.numbers import plain, readings
from xlbayes_udfs.cells.words import is_word
from xlbayes_workbooks.errors import InputError

_BATCH_ROWS = 50_000
_MOST_LAID_OUT_BY_HAND = 20_000  # rows; looking for merged cells reads a sheet twice more

Merged = Sequence[tuple[tuple[int, int], tuple[int, int]]]  # the first and the last row and column of each


class SheetTable(Table):
    def __init__(self, name: str, stored: Stored, sheet: CalamineSheet, heading: int, merged: Merged) -> None:
        self._merged = [(first, last) for first, last in merged if first[0] > heading]
        super().__init__(name, _first_rows(sheet, self._merged), heading)
        self.likely_rows = sheet.total_height
        self.sheet = sheet
        self._stored = stored

    def batches(self, requests: Sequence[ColumnRequest]) -> Iterator[Batch]:
        _, first_column = self.sheet.start or (0, 0)
        for request in requests:
            self._stored.refuse_gaps(self.name, self.sheet.name, first_column + request.column.position + 1)
        start = self.first_row
        rows = self._without_notes(islice(_rows(self.sheet, self._merged), start - 1, None))
        spell = [(each.column.position, _as_text if each.is_label else _as_number) for each in requests]
        with progress(self.name, self.sheet.total_height, " rows") as show:
            while cells := [[text(row[at]) for at, text in spell] for row in islice(rows, _BATCH_ROWS)]:
                yield batch_of(cells, requests, range(start, start + len(cells)))
                start += len(cells)
                show(start - 2)

    def _without_notes(self, rows: Iterator[Sequence[object]]) -> Iterator[Sequence[object]]:
        last = deque(islice(rows, MOST_NOTES + 1))
        for row in rows:
            last.append(row)
            yield last.popleft()
        yield from islice(last, len(last) - self._notes_in([list(map(_as_text, row)) for row in last]))


def open_sheet(path: Path, wanted: Sequence[str], tab: str | None) -> Table:
    """The table on the sheet named `tab`, or else on the only sheet that has one."""
    stored = stored_values(path)
    try:
        workbook = load_workbook(stored.file)
        sheets = [
            workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in workbook.sheets_metadata
            if (label_key(sheet.name) == label_key(tab) if tab else sheet.visible == SheetVisibleEnum.Visible)
        ]
    except CalamineError as error:
        raise InputError(f"{path.name} cannot be read as a workbook: {error}.") from error
    if tab and not sheets:
        raise InputError(f'{path.name} has no sheet "{tab}". It has: {", ".join(workbook.sheet_names)}.')
    tables = []
    for sheet in sheets:
        if (heading := find_heading(_first_rows(sheet), wanted)) is not None:
            is_short = sheet.total_height <= _MOST_LAID_OUT_BY_HAND
            merged = workbook.get_sheet_by_name(sheet.name).merged_cell_ranges if is_short else None
            name = path.name if len(workbook.sheet_names) == 1 else f"{path.name}, sheet {sheet.name}"
            tables.append(SheetTable(name, stored, sheet, heading, merged or ()))
    if not tables:
        raise InputError(f"{path.name} has no heading row: put the names of its columns above the data.")
    best = max(_promise(table, wanted) for table in tables)
    tables = [table for table in tables if _promise(table, wanted) == best]
    if len(tables) > 1:
        tabs = ", ".join(table.sheet.name for table in tables)
        raise InputError(f"{path.name} has tables on several sheets ({tabs}): choose one with --sheet.")
    return tables[0]


def _promise(table: Table, wanted: Sequence[str]) -> tuple[bool, bool]:
    names = {label_key(column.name) for column in table.columns}
    return set(map(label_key, wanted)) <= names, any(column.kind == "values" for column in table.columns)


def _first_rows(sheet: CalamineSheet, merged: Merged = ()) -> list[Row]:
    return [list(map(_as_text, row)) for row in islice(_rows(sheet, merged), SAMPLE_ROWS)]


def _rows(sheet: CalamineSheet, merged: Merged) -> Iterator[Sequence[object]]:
    """From the sheet's first row, and the first column that it uses.

    A label or a date that is merged down several rows is each one's. An outcome would be counted again.
    """
    if not sheet.start:
        return
    continued = defaultdict(list)
    for (top, column), (bottom, _) in merged:
        for number in range(top + 1, min(bottom, sheet.total_height) + 1):
            continued[number].append(column - sheet.start[1])
    above: list[Any] = []
    rows: Iterator[Any] = sheet.iter_rows(preserve_errors=True)
    for number, row in enumerate(rows):
        for at in continued.get(number, ()):
            is_label = 0 <= at < len(above) and isinstance(above[at], str | datetime.date)
            if is_label and not (readings(text := plain(str(above[at]))) or is_word(text)):
                row[at] = above[at]
        yield (above := row)


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return Exact(f"{cell:.15g}")
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(cell, bool):
        return str(cell).upper()
    return cell.value if isinstance(cell, CellError) else str(cell)


def _as_number(cell: object) -> str:
    """A true number is spelled with no decimal mark, as 125e-1, whichever its column's text uses."""
    if not isinstance(cell, float):
        return _as_text(cell)
    if cell.is_integer():
        return str(int(cell))
    sign, digits, exponent = Decimal(repr(cell)).as_tuple()
    return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"
