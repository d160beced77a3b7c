"""A table in a file: its columns, as its first rows show them, and a way to stream the rest."""

import csv
import io
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from xlbayes_reports.files import blocks
from xlbayes_reports.files.blocks import Form
from xlbayes_reports.files.heading import Row, filled, is_comment
from xlbayes_reports.files.margins import count_notes, is_units_row, note_remark
from xlbayes_udfs.cells.dates import is_date
from xlbayes_udfs.cells.labels import label_key, tidy
from xlbayes_udfs.cells.numbers import decimal_marks, plain, readings
from xlbayes_udfs.cells.words import MISSING, is_word
from xlbayes_workbooks.errors import InputError

SAMPLE_ROWS = 1000
_LONG = 4_000_000  # rows


class Exact(str):
    """A workbook's true number, which no decimal convention can make ambiguous."""


@dataclass(frozen=True)
class FileColumn:
    position: int
    name: str
    sample: frozenset[str]
    unit: str = ""  # from a row of units under the heading

    @cached_property
    def kind(self) -> Literal["values", "dates", "text", "empty"]:
        """What most of its distinct first values are. One slip does not turn numbers into text."""
        texts = {plain(text) for text in sorted(self.sample)[:: 1 + len(self.sample) // 50]} - MISSING
        if not texts:
            return "empty"
        if 2 * sum(map(is_date, texts)) > len(texts):
            return "dates"
        values = sum(is_word(text) or bool(readings(text)) for text in texts)
        return "values" if 2 * values > len(texts) or (2 * values == len(texts) and values < 2) else "text"

    def cell_in(self, row: Row) -> str:
        """A short row leaves off its last empty cells."""
        return row[self.position] if self.position < len(row) else ""

    def holds_only(self, pattern: str) -> bool:
        """Whether each of its first values is missing, or matches."""
        fits = re.compile(pattern).fullmatch
        return all(fits(text) or text.lower() in MISSING for text in self.sample)


@dataclass(frozen=True)
class ColumnRequest:
    """A column to stream. Where it cannot be given as the numbers of its `form`, it comes as text."""

    column: FileColumn
    form: Form
    is_label: bool = False
    is_sampled: bool = False  # whether a few batches, from all over the table, will do


@dataclass(frozen=True)
class Batch:
    cells: Mapping[FileColumn, Any]  # an Arrow array for each request, except perhaps the sampled ones
    row_numbers: Callable[[], NDArray[np.int64]]  # as a spreadsheet would number them

    def __len__(self) -> int:
        return len(next(iter(self.cells.values())))


class Table(ABC):
    has_margins = True  # whether units and notes can stand among its rows
    hand_picked: Sequence[FileColumn] = ()  # those of which the user has named each value that belongs

    def __init__(self, name: str, rows: Sequence[Row], heading: int) -> None:
        """`rows` are the file's first, and `heading` is the position among them of its column names."""
        self.name = name
        self.first_row = heading + 2
        self.remarks: list[str] = []  # sentences on how the file was read, which a report passes on
        below = rows[heading + 1 :]
        if self.has_margins and len(rows) < SAMPLE_ROWS:
            below = below[: len(below) - self._notes_in(below)]
        units: Row = []
        if self.has_margins and heading >= 0 and below and is_units_row(below[0], below[1:]):
            units, *below = below
            self.remarks.append(f"Row {self.first_row} is read as units.")
            self.first_row += 1
        units = [*(tidy(cell).strip("()[]") for cell in units), *[""] * max(map(len, rows))]
        body = [row for row in below if filled(row) and not is_comment(row)]
        names = [tidy(cell) for cell in rows[heading]] if heading >= 0 else []
        self.first_rows = body
        self.likely_rows = len(body)  # in the whole table, roughly
        samples = [sample_at(at, body) for at in range(len(names) or max(map(len, body)))]
        self.columns = [
            FileColumn(at, names[at] if names and names[at] else f"column {at + 1}", sample, units[at])
            for at, sample in enumerate(samples)
            if sample or (names and names[at])
        ]

    @abstractmethod
    def batches(self, requests: Sequence[ColumnRequest]) -> Iterator[Batch]:
        """Every row below the heading, always in the same order, which need not be the file's."""

    @property
    def is_long(self) -> bool:
        """Whether it has batches enough that a sample of them stands for all."""
        return self.likely_rows >= _LONG

    def _notes_in(self, last_rows: Sequence[Row]) -> int:
        """How many of the table's last rows are notes, which the remarks then mention."""
        count = count_notes(last_rows)
        if count and (remark := note_remark(last_rows[-count:])) not in self.remarks:
            self.remarks.append(remark)
        return count

    def filled_cells(self, column: FileColumn) -> int:
        """How many of the first rows have something in it."""
        return sum(bool(column.cell_in(row).strip()) for row in self.first_rows)

    def usual_mark(self) -> str | None:
        """The decimal mark to assume where no number settles it."""
        return None

    def decimal_mark(self, column: FileColumn) -> str | None:
        """The mark that this column's numbers call for, or else those of the others."""
        for columns in ([column], [other for other in self.columns if other.kind == "values"]):
            texts = (text for each in columns for text in each.sample if not isinstance(text, Exact))
            if marks := decimal_marks(texts):
                return max(marks)  # where both occur, the point, and the first comma is refused
        return self.usual_mark()

    def named(self, name: str) -> FileColumn | None:
        """The first column of that name, in any spelling."""
        return next(iter(self._all_named(name)), None)

    def _all_named(self, name: str) -> list[FileColumn]:
        return [column for column in self.columns if label_key(column.name) == label_key(name)]

    def column(self, name: str, option: str) -> FileColumn:
        found = self._all_named(name)
        if len(found) > 1:
            found = [column for column in found if column.name == name] or found
        if len(found) == 1:
            return found[0]
        problem = f"has {len(found)} columns" if found else "has no column"
        raise InputError(f'{self.name} {problem} named "{name}", for {option}. {self.listing()}')

    def listing(self) -> str:
        return "Its columns are: " + ", ".join(column.name for column in self.columns) + "."


def sample_at(position: int, rows: Iterable[Row]) -> frozenset[str]:
    return frozenset(row[position] for row in rows if position < len(row) and row[position].strip())


def batch_of(rows: Iterable[Row], requests: Sequence[ColumnRequest], numbers: Sequence[int]) -> Batch:
    """From rows of just the requested cells."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    parser = blocks.Parser(",", len(requests), dict(enumerate(request.form for request in requests)))
    columns = parser.parse(bytearray(text.getvalue(), "utf-8")).columns
    cells = {request.column: columns[at] for at, request in enumerate(requests)}
    return Batch(cells, lambda: np.asarray(numbers, np.int64))
