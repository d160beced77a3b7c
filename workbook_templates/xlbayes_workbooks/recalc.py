"""Computing an openpyxl workbook, a file or one formula, with the engine."""

import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from xlbayes_engine.book import Book
from xlbayes_engine.calculation import answer, calculate
from xlbayes_engine.computed import Computed
from xlbayes_engine.errors import WorkbookError
from xlbayes_engine.failures import Failure
from xlbayes_engine.inputs import Input
from xlbayes_engine.interpreter import Frame
from xlbayes_engine.references import area_at
from xlbayes_engine.syntax import parse, typed, walk
from xlbayes_engine.values import Data
from xlbayes_engine.xlsx.package import MOST_BYTES, Parts, UnusableFile, too_large, unpack, without_timestamps
from xlbayes_workbooks.errors import InputError

if TYPE_CHECKING:
    from openpyxl import Workbook

__all__ = ["Computed", "Failure", "compute", "evaluate"]


def compute(
    source: "Workbook | Parts | bytes | str | os.PathLike[str]",
    overrides: Mapping[str, Input] | None = None,
    *,
    replace_stored: bool = False,
) -> Computed:
    """Compute an openpyxl workbook, a template or an .xlsx file, with the named inputs in `overrides`.

    Where Excel stored another result from the same inputs, that is kept, unless `replace_stored`.
    """
    label = "The workbook"
    try:
        if isinstance(source, str | os.PathLike):
            label = str(source)
            source = _read(Path(source))
        if isinstance(source, bytes):
            source = unpack(source)
        parts = source if isinstance(source, dict) else _parts_of(source)
        return Computed(parts, overrides or {}, replace_stored)
    except UnusableFile as error:
        raise InputError(f"{label} {error}") from error
    except WorkbookError as error:
        raise InputError(str(error)) from error


def evaluate(formula: str) -> Data:
    """The result of a formula that needs no workbook."""
    text = typed(formula)
    book = Book()
    sheet = book.add_sheet("Sheet1")
    for node in walk(parse(text)):
        if area_at(sheet, node.get("reference", "")):
            raise InputError(f"{node['reference']} refers to cells: name their workbook with --workbook.")
    return answer(text, Frame.outside(calculate(book).session))


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise too_large(f"the limit is {MOST_BYTES / 1e6:.0f} MB")
        return path.read_bytes()
    except OSError as error:
        raise UnusableFile(f"cannot be read: {error.strerror}.") from error


def _parts_of(workbook: "Workbook") -> Parts:
    file = io.BytesIO()
    workbook.save(file)
    return without_timestamps(unpack(file.getvalue()))
