"""Parquet files. Only the columns that a report asks for are read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from xlbayes_reports.files.arrays import as_texts
from xlbayes_reports.files.blocks import SAMPLED_EVERY, Form
from xlbayes_reports.files.progress import progress
from xlbayes_reports.files.table import SAMPLE_ROWS, Batch, ColumnRequest, FileColumn, Table
from xlbayes_workbooks.errors import InputError

_BATCH_ROWS = 1 << 18


class ParquetTable(Table):
    has_margins = False

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._opened() as file:
            # Lists and records are no column of a table, and nor are the row labels that pandas saves.
            self._fields = [
                field
                for field in file.schema_arrow
                if not pa.types.is_nested(field.type) and not field.name.startswith("__index_level_")
            ]
            names = [field.name for field in self._fields]
            first = next(file.iter_batches(SAMPLE_ROWS, columns=names), None)
            columns = [as_texts(column).to_pylist() for column in first.columns] if first else []
            super().__init__(path.name, [names, *zip(*columns, strict=True)], 0)
            self.likely_rows = file.metadata.num_rows

    def decimal_mark(self, column: FileColumn) -> str | None:
        return "." if _has_fractions(self._fields[column.position].type) else super().decimal_mark(column)

    def batches(self, requests: Sequence[ColumnRequest]) -> Iterator[Batch]:
        names = [self._fields[request.column.position].name for request in requests]
        coded = [name for name, request in zip(names, requests, strict=True) if request.form == "coded"]
        start = self.first_row
        with self._opened(coded) as file, progress(self.name, file.metadata.num_rows, " rows") as show:
            batches = file.iter_batches(_BATCH_ROWS, columns=list(dict.fromkeys(names)))
            for number, batch in enumerate(batches):
                cells = {
                    request.column: _in_form(batch.column(name), request.form)
                    for name, request in zip(names, requests, strict=True)
                    if not (request.is_sampled and number % SAMPLED_EVERY)
                }
                yield Batch(cells, partial(np.arange, start, start + len(batch)))
                start += len(batch)
                show(start - self.first_row)

    @contextmanager
    def _opened(self, coded: Sequence[str] = ()) -> Iterator[Any]:
        try:
            with pyarrow.parquet.ParquetFile(self._path, read_dictionary=coded, pre_buffer=False) as file:
                yield file
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{self._path.name} cannot be read as Parquet: {error}") from error


def _in_form(column: Any, form: Form) -> Any:
    if form == "coded":
        return _as_coded_texts(column)
    if form != "text" and pa.types.is_integer(column.type):
        return column
    if form == "decimal point" and _has_fractions(column.type):
        # By way of its spelling, since a float32 of 9.63 is 9.630000114.
        return column if column.type == pa.float64() else column.cast(pa.string()).cast(pa.float64())
    return as_texts(column)


def _has_fractions(kind: Any) -> bool:
    return bool(pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def _as_coded_texts(column: Any) -> Any:
    """Each distinct value is spelled only once."""
    if column.null_count or isinstance(column.type, pa.BaseExtensionType):
        return as_texts(column).dictionary_encode()
    if pa.types.is_dictionary(column.type):  # its dictionary may list values that no row has
        used = column.indices.dictionary_encode()
        return pa.DictionaryArray.from_arrays(used.indices, as_texts(column.dictionary.take(used.dictionary)))
    coded = column.dictionary_encode()
    return pa.DictionaryArray.from_arrays(coded.indices, as_texts(coded.dictionary))
