"""CSV and TSV files, plain, gzipped or zipped, streamed by Arrow in a few megabytes at a time."""

import codecs
import csv
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import chardet
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from xlbayes_reports.files import blocks
from xlbayes_reports.files.heading import Row, filled, find_heading, is_comment, usual_width
from xlbayes_reports.files.lines import TAIL_BYTES, whole_lines
from xlbayes_reports.files.margins import MOST_NOTES, count_notes
from xlbayes_reports.files.progress import progress
from xlbayes_reports.files.table import SAMPLE_ROWS, Batch, ColumnRequest, Table, batch_of
from xlbayes_udfs.cells.labels import label_key
from xlbayes_udfs.cells.words import TOTALS
from xlbayes_workbooks.errors import InputError

Unpack = Callable[[Any], Any]  # from a packed file to a stream of its text

_HEAD_BYTES = 1 << 20
_UNDIVIDED = "\x1f"
_DELIMITERS = (",", ";", "\t", "|", _UNDIVIDED)
_UTF8 = ("ascii", "utf-8", "utf-8-sig")


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    rows: list[Row]
    line_numbers: list[int]  # of each row's end, since a quoted cell may hold line breaks
    heading: int | None

    @classmethod
    def of(cls, text: str, delimiter: str, wanted: Sequence[str]) -> "_Layout":
        reader = csv.reader(_lines(text), delimiter=delimiter)
        rows: list[Row] = []
        line_numbers = []
        with suppress(csv.Error):  # under a wrong delimiter, a quote can seem never to close
            for row in islice(reader, SAMPLE_ROWS):
                rows.append(row)
                line_numbers.append(reader.line_num)
        return cls(delimiter, rows, line_numbers, find_heading(rows, wanted))

    def fit(self) -> tuple[bool, float]:
        """The right delimiter splits the heading, and the rows below it, into as many cells."""
        if self.heading is None:
            return False, -1
        body = [row for row in self.rows[self.heading + 1 :] if filled(row)]
        width = len(self.rows[self.heading]) if self.heading >= 0 else 1
        agreeing = sum(len(row) > 1 and width in (len(row), filled(row), filled(row) + 1) for row in body)
        is_split = width > 1 and (agreeing > 0 or not body)
        return is_split, agreeing + width / 1000 if is_split else self.delimiter == _UNDIVIDED


class DelimitedTable(Table):
    def __init__(
        self, path: Path, wanted: Sequence[str], encoding: str | None, unpack: Unpack | None
    ) -> None:
        self._path, self._unpack, self._encoding = path, unpack, encoding or "utf-8"
        with self._opened() as (file, stream):
            head = stream.read(_HEAD_BYTES)
            heads = file.size() / max(1, file.tell())  # as many as the whole file holds
            self._encoding = encoding or _encoding_of(head, path)
            marked = codecs.getincrementaldecoder(self._encoding.removesuffix("-sig"))().decode(head)
            text = marked.removeprefix("\ufeff")
            present = (each for each in _DELIMITERS if each in text[:20_000] + _UNDIVIDED)
            layout = max((_Layout.of(text, each, wanted) for each in present), key=_Layout.fit)
        if not text.strip():
            raise InputError(f"{path.name} is empty.")
        if layout.heading is None or _has_no_names(layout):
            raise InputError(f"{path.name} has no heading row: put the names of its columns above the data.")
        super().__init__(path.name, layout.rows, layout.heading)
        if encoding is None and not self._encoding.startswith(("ascii", "utf")):
            self.remarks.append(
                f"The file is read as {self._encoding}: if its text looks wrong, give --encoding."
            )
        self.likely_rows = max(self.likely_rows, round(heads * text.count("\n")))
        self._delimiter = layout.delimiter
        lines_above = layout.line_numbers[self.first_row - 2] if layout.heading >= 0 else 0
        above = "".join(islice(_lines(text), lines_above))
        self._bytes_above = len(marked[: len(marked) - len(text) + len(above)].encode())
        self._named = len(layout.rows[layout.heading]) if layout.heading >= 0 else 1
        body = self.first_rows
        # A separator at the end of each row is harmless; a cell under no heading is not.
        is_spilling = any(filled(row[self._named :]) for row in body)
        self._width = self._named if is_spilling else max(usual_width(body), self.columns[-1].position + 1)

    def usual_mark(self) -> str | None:
        return "." if self._delimiter == "," else None

    def batches(self, requests: Sequence[ColumnRequest]) -> Iterator[Batch]:
        forms = {request.column.position: request.form for request in requests}
        sampled = [request.column.position for request in requests if request.is_sampled]
        parser = blocks.Parser(self._delimiter, self._width, forms, sampled)
        columns = {column.position: column for column in self.columns}
        start = self.first_row
        spare: list[bytearray] = []
        with self._opened() as (file, stream), progress(self.name, file.size(), "B") as show:
            body = self._body(stream)
            for block in blocks.parse_in_order(whole_lines(body, self._drop_notes, spare), parser):
                if block.ends_in_quotes:
                    raise _unclosed(f"{self.name}, row {start + block.rows - 1:,},")
                ragged = [(start + position, text) for position, text in block.ragged]
                if block.columns:
                    cells = {columns[at]: each for at, each in block.columns.items()}
                    yield Batch(cells, partial(_numbers_around, start, block.rows, ragged))
                yield from self._mended(ragged, requests)
                start += block.rows
                spare.append(block.text)
                show(file.tell())

    def _body(self, stream: Any) -> Any:
        """What follows the heading, in UTF-8."""
        if self._encoding not in _UTF8:
            stream = pa.transcoding_input_stream(pa.input_stream(stream), self._encoding, "utf-8")
        stream.read(self._bytes_above)
        return stream

    def _drop_notes(self, last: bytearray) -> None:
        lines = last[-TAIL_BYTES:].splitlines(keepends=True)[-MOST_NOTES - 1 :]
        texts = (line.decode(errors="replace") for line in lines)
        rows = [next(csv.reader([text], delimiter=self._delimiter), []) for text in texts]
        notes = b"".join(lines[len(lines) - count_notes(rows) :])
        # With an odd number of quotes, these lines are the end of a cell that began above them.
        if notes and notes.count(b'"') % 2 == 0:
            self._notes_in(rows)
            del last[-len(notes) :]

    def _mended(
        self, ragged: Sequence[tuple[int, str]], requests: Sequence[ColumnRequest]
    ) -> Iterator[Batch]:
        """Excel leaves off a row's last separators when its last cells are empty."""
        rows = {}
        for number, text in ragged:
            cells = next(csv.reader([text], delimiter=self._delimiter), [])
            if not filled(cells) or is_comment(cells):
                continue
            if label_key("".join(cells[self._named :])) in TOTALS:
                continue  # as Google Analytics marks its row of totals
            if filled(cells[self._named :]):
                raise InputError(
                    f"{self.name}, row {number:,}, has {len(cells)} cells under {self._named} headings: "
                    f'put quotes around any cell that holds "{self._delimiter}".'
                )
            cells += [""] * self._width
            rows[number] = [cells[request.column.position] for request in requests]
        if rows:
            yield batch_of(rows.values(), requests, list(rows))

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, Any]]:
        try:
            with pa.OSFile(str(self._path)) as file:
                yield file, self._unpack(file) if self._unpack else file
        except (UnicodeError, pa.ArrowInvalid) as error:
            raise InputError(
                f"{self._path.name} is not all {self._encoding} text: save it as UTF-8, "
                "or name its encoding, as in --encoding cp1252."
            ) from error
        except csv.Error as error:
            raise _unclosed(self._path.name) from error
        except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"{self._path.name} is damaged or cut short: {error}.") from error


def _lines(text: str) -> Iterator[str]:
    """With their ends. Only the first few are wanted, and StringIO would first copy them all."""
    return (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|.+", text))


def _unclosed(place: str) -> InputError:
    return InputError(f'{place} opens a quote (") that is never closed.')


def _encoding_of(head: bytes, path: Path) -> str:
    era = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC  # what spreadsheets save today
    found = chardet.detect(head, encoding_era=era, max_bytes=_HEAD_BYTES)["encoding"]
    if found is None:
        raise InputError(f"{path.name} is not a CSV, TSV, Parquet or xlsx file.")
    return found.lower()


def _has_no_names(layout: _Layout) -> bool:
    """Rows of several cells with no heading can pass for one column of text."""
    rows = [row[0] for row in layout.rows if filled(row)] if layout.delimiter == _UNDIVIDED else []
    return (
        bool(rows) and any(all(each in row for row in rows) for each in _DELIMITERS) and layout.heading != -1
    )


def _numbers_around(start: int, rows: int, gaps: Sequence[tuple[int, str]]) -> NDArray[np.int64]:
    return np.delete(np.arange(start, start + rows), [number - start for number, _ in gaps])
