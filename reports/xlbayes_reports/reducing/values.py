"""Turning a column into numbers, reading each spelling that Arrow cannot read only once."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from xlbayes_reports.files.arrays import as_arrow, as_numpy, distinct, filled_with, looked_up, matches
from xlbayes_reports.reducing.sums import Floats
from xlbayes_udfs.cells.spelling import LARGEST, SMALLEST, Spelling, UnknownSpelling

_FEW = 2000
_REMEMBERED = 200_000


class BadValue(Exception):
    def __init__(self, position: int, reason: str) -> None:
        self.position, self.reason = position, reason


def once_each(read: Callable[[Any], NDArray[Any]], texts: Any) -> NDArray[Any]:
    """What `read` would give for all the texts, from the distinct ones."""
    spellings, codes = distinct(texts)
    try:
        return looked_up(read(spellings), codes)
    except BadValue as bad:
        raise BadValue(int(np.argmax(codes == bad.position)), bad.reason) from None


def bare_number(mark: str | None) -> str:
    """The pattern of a number with nothing but digits and that decimal mark."""
    fraction = f"([{mark}][0-9]+)?" if mark else ""
    return f"^-?[0-9]+{fraction}([eE][-+]?[0-9]+)?$"


class Values:
    """Reads one column, a batch at a time. A missing value is NaN."""

    def __init__(self, spelling: Spelling) -> None:
        self.spelling = spelling
        self._known: dict[str, float] = {}

    def read(self, cells: Any) -> Floats:
        """`cells` are Arrow's strings, or its numbers."""
        if len(cells) <= _FEW:
            return self._read_each(cells)
        is_text = pa.types.is_string(cells.type)
        values = self._read_bare(cells) if is_text else filled_with(np.nan, cells).astype(float, copy=False)
        sizes = np.abs(values)
        is_other = (sizes > LARGEST) | ((sizes < SMALLEST) & (sizes != 0))
        is_blank = np.isnan(sizes)
        if len(others := np.flatnonzero(is_other | is_blank if is_text else is_other)):
            values = values.copy()
            try:
                values[others] = once_each(self._read_each, cells.take(as_arrow(others)))
            except BadValue as bad:
                raise BadValue(int(others[bad.position]), bad.reason) from None
        sizes[is_other | is_blank] = -1
        largest = int(sizes.argmax())
        self._read_one(largest, cells[largest].as_py())  # for the spelling to refuse 50 beside 50%
        return values

    def _read_bare(self, texts: Any) -> Floats:
        """Arrow reads the bare numbers. The rest are NaN."""
        import pyarrow.compute as pc

        is_bare = matches(texts, bare_number(self.spelling.mark))
        bare = texts.filter(as_arrow(is_bare))
        if self.spelling.mark == ",":
            bare = pc.replace_substring(bare, ",", ".")
        values = np.full(len(texts), np.nan)
        values[is_bare] = as_numpy(bare.cast(pa.float64()))
        return values

    def _read_each(self, cells: Any) -> Floats:
        return np.array([self._read_one(*each) for each in enumerate(cells.to_pylist())], np.float64)

    def _read_one(self, position: int, cell: str | float | None) -> float:
        if cell is None:
            return np.nan
        text = cell if isinstance(cell, str) else str(cell).replace(".", self.spelling.mark or ".")
        if (value := self._known.get(text)) is None:
            try:
                value = self.spelling.read(text)
            except UnknownSpelling as reason:
                raise BadValue(position, str(reason)) from None
            if len(self._known) < _REMEMBERED:
                self._known[text] = value
        return value
