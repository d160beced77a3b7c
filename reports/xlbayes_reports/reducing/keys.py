"""A column that may identify users or stores, as one 64-bit key for each row.

Ten million texts would not fit in memory, and nothing is asked of them but which are equal. Two different
texts share a key in about one such file in 100,000.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from xlbayes_reports.files.arrays import as_arrow, as_numpy, as_texts, filled_with, letters_and_ends
from xlbayes_reports.files.blocks import Form, spellings_of
from xlbayes_reports.files.hashing import hashes, mixed
from xlbayes_reports.files.table import FileColumn
from xlbayes_reports.reducing.frame import Reader
from xlbayes_reports.reducing.sums import Codes, Mask, chunks, narrowest
from xlbayes_reports.reducing.values import once_each
from xlbayes_udfs.cells.words import MISSING

_LONGEST_NUMBER = 18  # digits that always fit in 63 bits


class Keys(Reader):
    """A whole number is its own key, and any other text has a negative hash."""

    def __init__(self, column: FileColumn, *, is_sampled: bool = False) -> None:
        self.column, self.is_sampled = column, is_sampled

    @property
    def form(self) -> Form:
        return "whole" if self.column.holds_only(f"[0-9]{{1,{_LONGEST_NUMBER}}}") else super().form

    def read(self, cells: Any) -> Codes:
        if pa.types.is_dictionary(cells.type):
            return once_each(self.read, cells)
        keys = None if pa.types.is_string(cells.type) else filled_with(0, cells).astype(np.int64, copy=False)
        # Read without a sign, a negative number is larger than any other.
        if keys is None or (largest := int(keys.view(np.uint64).max())) >= 10**_LONGEST_NUMBER:
            keys = _keys_of_texts(as_texts(cells))
            largest = int(keys.view(np.uint64).max())
        elif cells.null_count:
            return np.where(as_numpy(cells.is_null()), _hashes_of([""]), keys)
        return keys.astype(narrowest(largest), copy=False) if largest < 10**_LONGEST_NUMBER else keys


def spelled_as(keys: Codes, words: Iterable[str]) -> Mask:
    """Which keys are of these small-letter words, in the letter cases that programs write."""
    found = np.zeros(len(keys), np.bool_)
    if keys.min() < 0:
        wanted = _hashes_of(spellings_of(words))
        for rows in _perhaps_among(keys, wanted):
            found[rows] = np.isin(keys[rows], wanted)
    return found


def has_no_key(keys: Codes) -> Mask:
    return spelled_as(keys, [*MISSING, "none"])


def _perhaps_among(keys: Codes, wanted: Codes) -> Iterator[Codes]:
    """The rows whose last 16 bits are those of some wanted key."""
    is_ending = np.zeros(1 << 16, np.bool_)
    is_ending[wanted & 0xFFFF] = True
    for part in chunks(len(keys)):
        yield part.start + np.flatnonzero(is_ending.take(keys[part].astype(np.uint16)))


def _keys_of_texts(texts: Any) -> NDArray[np.int64]:
    import pyarrow.compute as pc

    letters, ends = letters_and_ends(texts)
    if letters.min(initial=255) <= ord(" "):
        letters, ends = letters_and_ends(texts := pc.ascii_trim_whitespace(texts))
    is_number = np.diff(ends) <= _LONGEST_NUMBER
    if is_number.any():
        is_number &= as_numpy(pc.ascii_is_decimal(texts))
    if is_number.all():
        return as_numpy(texts.cast(pa.int64()))
    keys = _hashes(letters, ends)
    if is_number.any():
        keys[is_number] = as_numpy(texts.filter(as_arrow(is_number)).cast(pa.int64()))
    return keys


def _hashes_of(texts: Iterable[str]) -> NDArray[np.int64]:
    encoded = [each.encode() for each in texts]
    return _hashes(np.frombuffer(b"".join(encoded), np.uint8), np.cumsum([0, *map(len, encoded)]))


def _hashes(letters: NDArray[np.uint8], ends: NDArray[Any]) -> NDArray[np.int64]:
    return (mixed(hashes(letters, ends)) | np.uint64(1 << 63)).view(np.int64)
