"""The columns of a file that a report needs, in memory as arrays, read in one pass."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlbayes_reports.files.arrays import as_texts
from xlbayes_reports.files.blocks import Form
from xlbayes_reports.files.table import Batch, ColumnRequest, FileColumn, Table
from xlbayes_reports.reducing.sums import Mask, chunks
from xlbayes_reports.reducing.values import BadValue
from xlbayes_udfs.cells.labels import tidy
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.stack import with_room

UNREAD = -1  # stands for the rows that a sampled reader was not given
_MOST_ROOM = 1 << 24  # rows set aside on a guess, which Windows counts against its memory


class Reader(ABC):
    """Turns one column's texts into an array, a batch at a time. It is also that array's key in a Frame."""

    column: FileColumn
    is_label = True
    is_sampled = False

    @property
    def form(self) -> Form:
        """Texts that repeat are read once each."""
        return "coded" if len(self.column.sample) < 500 else "text"

    @abstractmethod
    def read(self, cells: Any) -> NDArray[Any]:
        """`cells` are an Arrow array of strings, which may be coded, or of the numbers of its `form`."""

    def finish(self, array: NDArray[Any]) -> NDArray[Any]:
        """Settle what only the whole column shows."""
        return array


class Frame:
    """`frame[reader]` has an element for each row."""

    def __init__(
        self,
        table: Table,
        count: int,
        column_of: Callable[[Reader], NDArray[Any]],
        number_of: Callable[[int], int],
    ) -> None:
        self.table, self._count, self._column_of = table, count, column_of
        self.row_number = number_of  # as a spreadsheet would number the row at a position
        self._columns: dict[Reader, NDArray[Any]] = {}

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, reader: Reader) -> NDArray[Any]:
        if reader not in self._columns:
            self._columns[reader] = self._column_of(reader)
        return self._columns[reader]

    def without(self, dropped: Mask) -> "Frame":
        if not dropped.any():
            return self
        kept = ~dropped
        return Frame(
            self.table,
            int(np.count_nonzero(kept)),
            lambda reader: self[reader][kept],
            lambda position: self.row_number(_position_before(kept, position)),
        )

    def including(self, derived: Mapping[Reader, NDArray[Any]]) -> "Frame":
        """The same rows, with columns that were worked out from the others."""
        return Frame(
            self.table,
            len(self),
            lambda each: derived[each] if each in derived else self[each],
            self.row_number,
        )

    def refuse(self, mask: Mask, column: FileColumn | float, reason: str) -> None:
        if mask.any():
            raise InputError(f"{Place(self, int(mask.argmax()), column)}, {reason}.")


def _position_before(kept: Mask, position: int) -> int:
    """Where a row stood before all but the `kept` were dropped."""
    for part in chunks(len(kept)):
        if position < (count := int(np.count_nonzero(kept[part]))):
            break
        position -= count
    return int(part.start + np.flatnonzero(kept[part])[position])


@dataclass(frozen=True)
class Place:
    """A cell, which prints as: In sales.csv, row 7 has "-2" for visits"""

    frame: Frame
    position: int
    column: FileColumn | float

    def __str__(self) -> str:
        table, number = self.frame.table, self.frame.row_number(self.position)
        if not isinstance(self.column, FileColumn):
            return f"In {table.name}, row {number:,} has {self.column:g}"
        # Texts are not kept, so a message that quotes one reads the file again.
        texts = (
            batch.cells[self.column][int(at)].as_py()
            for batch in table.batches([ColumnRequest(self.column, "text", is_label=True)])
            for at in np.flatnonzero(batch.row_numbers() == number)
        )
        return _quoted(table, number, self.column, next(texts))


class _Growing:
    """An array with room to spare, which is free until used. Joining batches would take twice the memory."""

    def __init__(self, room: int) -> None:
        self._array: NDArray[Any] = np.empty(room, np.bool_)
        self._length = 0

    def extend(self, batch: NDArray[Any]) -> None:
        end, kind = self._length + len(batch), np.promote_types(self._array.dtype, batch.dtype)
        if end > len(self._array) or kind != self._array.dtype:
            kept = self.view()
            self._array = np.empty(len(self._array) if end <= len(self._array) else 2 * end, kind)
            self._array[: self._length] = kept
        self._array[self._length : end] = batch
        self._length = end

    def view(self) -> NDArray[Any]:
        return self._array[: self._length]


def read_frame(table: Table, readers: Iterable[Reader], *, later: Collection[Reader] = ()) -> Frame:
    """Any other reader takes another pass when its column is asked for. Those of `later` share one."""
    parts = {reader: _Growing(min(table.likely_rows * 5 // 4, _MOST_ROOM)) for reader in readers}
    starts, numbers = [0], []
    with ThreadPoolExecutor(1) as meanwhile:
        for batch in table.batches(_requests(parts)):
            if len(starts) == 2:  # a file of one block leaves no time for it
                meanwhile.submit(with_room, _import_what_comes_next)
            for reader, array in parts.items():
                array.extend(_read(table, batch, reader))
            starts.append(starts[-1] + len(batch))
            numbers.append(batch.row_numbers)
    if not numbers:
        raise InputError(f"{table.name} has no rows to read.")
    columns = {reader: reader.finish(parts.pop(reader).view()) for reader in list(parts)}

    def column_of(reader: Reader) -> NDArray[Any]:
        if reader not in columns:
            further = read_frame(table, wanted := later if reader in later else [reader])
            columns.update({each: further[each] for each in wanted})
        return columns[reader]

    def number_of(position: int) -> int:
        batch = bisect_right(starts, position) - 1
        return int(numbers[batch]()[position - starts[batch]])

    return Frame(table, starts[-1], column_of, number_of)


def _import_what_comes_next() -> None:
    """Only while Arrow parses is Python free to import what will write and compute the report."""
    for module in ("kit.writing", "recalc"):
        import_module(f"xlbayes_workbooks.{module}")


def _read(table: Table, batch: Batch, reader: Reader) -> NDArray[Any]:
    if (cells := batch.cells.get(reader.column)) is None:
        return np.full(len(batch), UNREAD, np.int8)
    try:
        return reader.read(cells)
    except BadValue as bad:
        text = as_texts(cells[bad.position : bad.position + 1])[0].as_py()
        cell = _quoted(table, int(batch.row_numbers()[bad.position]), reader.column, text)
        raise InputError(" ".join([f"{cell}, which {bad.reason}.", *table.remarks])) from None


def _requests(readers: Iterable[Reader]) -> list[ColumnRequest]:
    """For each column, one that suits all its readers."""
    sharing: dict[FileColumn, list[Reader]] = {}
    for reader in readers:
        sharing.setdefault(reader.column, []).append(reader)
    requests = []
    for column, own in sharing.items():
        forms = {each.form for each in own}
        form: Form = "coded" if "coded" in forms else forms.pop() if len(forms) == 1 else "text"
        is_label, is_sampled = all(each.is_label for each in own), all(each.is_sampled for each in own)
        requests.append(ColumnRequest(column, form, is_label, is_sampled))
    return requests


def _quoted(table: Table, number: int, column: FileColumn, text: str) -> str:
    shown = f'"{tidy(text)[:60]}"' if tidy(text) else "nothing"
    return f"In {table.name}, row {number:,} has {shown} for {column.name}"
