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
from xlbayes_reports.files.table import FileColumn
from xlbayes_reports.reducing.frame import Reader
from xlbayes_reports.reducing.numbering import GOLDEN
from xlbayes_reports.reducing.sums import Codes, Mask, chunks, narrowest
from xlbayes_reports.reducing.values import once_each
from xlbayes_udfs.cells.words import MISSING

_LONGEST_NUMBER = 18  # digits that always fit in 63 bits
_BYTE_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)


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
        keys = None if pa.types.is_string(cells.type) else filled_with(0, cells)
        if keys is None or keys.min() < 0 or keys.max() >= 10**_LONGEST_NUMBER:
            keys = _keys_of_texts(as_texts(cells))
        elif cells.null_count:
            keys = np.where(as_numpy(cells.is_null()), _hashes_of([""]), keys.astype(np.int64))
        return keys.astype(narrowest(int(keys.max())), copy=False) if keys.min() >= 0 else keys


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
    """Eight bytes at a time, through the mixing step of SplitMix64. Arrow has no public hash of strings."""
    padded = np.concatenate([letters, np.zeros(8, np.uint8)])
    words = np.ndarray((len(padded) - 7,), np.uint64, padded, strides=(1,))
    starts, lengths = ends[:-1].astype(np.intp), np.diff(ends)
    hashes, shortest = lengths.astype(np.uint64) * GOLDEN, lengths.min()
    rows: NDArray[np.intp] | slice = slice(None)
    for offset in range(0, lengths.max(), 8):
        if offset >= shortest:
            rows = np.flatnonzero(lengths > offset)
        mixed = words[offset:][starts[rows]]
        if offset + 8 > shortest:
            mixed &= _BYTE_MASKS.take(lengths[rows] - offset, mode="clip")
        mixed ^= hashes[rows]
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            mixed ^= mixed >> np.uint64(shift)
            mixed *= np.uint64(factor)
        hashes[rows] = mixed ^ (mixed >> np.uint64(31))
    return (hashes | np.uint64(1 << 63)).view(np.int64)
