"""Small codes in place of 64-bit keys, so that a table can have an entry for each."""

import numpy as np
from numpy.typing import NDArray

from xlbayes_reports.files.hashing import GOLDEN
from xlbayes_reports.reducing.sums import CHUNK, Codes, chunks

_SLACK = 4  # how many codes for each row are worth setting aside, to save a search


def numbered(keys: Codes) -> tuple[Codes, int]:
    """A code for each key, equal where they are, and a number above all codes. Some codes may go unused."""
    low, high = int(keys.min()), int(keys.max())
    if 0 <= low <= high - low:
        low = 0  # at most doubles the codes, and saves a copy of the keys
    if high - low < min(_SLACK * len(keys), 2**24):
        if low:
            keys = np.subtract(keys, low, out=np.empty(len(keys), np.int32), dtype=np.int64, casting="unsafe")
        return keys.astype(np.int32, copy=False), high - low + 1
    if len(repeated := _repeated(keys)):
        return _numbered_among(keys, repeated)
    return np.arange(len(keys), dtype=np.int32), len(keys)


def joined(first: Codes, second: Codes) -> Codes:
    """A code for each pair of values."""
    codes, count = numbered(second)
    return numbered(numbered(first)[0].astype(np.int64) * count + codes)[0]


def only_rise(keys: Codes) -> bool:
    """As in an export in order of its users."""
    return all(np.all(keys[1:][part] > keys[:-1][part]) for part in chunks(len(keys) - 1, 8 * CHUNK))


def has_repeats(keys: Codes) -> bool:
    if only_rise(keys):
        return False
    ordered = np.sort(keys)
    return bool(np.any(ordered[1:] == ordered[:-1]))


def _scattered(keys: Codes) -> NDArray[np.uint64]:
    """As distinct as the keys, and spread evenly over 64 bits."""
    scattered: NDArray[np.uint64] = np.multiply(keys, GOLDEN, dtype=np.uint64, casting="unsafe")
    return scattered


def _repeated(keys: Codes) -> NDArray[np.uint64]:
    """The scattered keys that occur more than once, in order."""
    ordered = _scattered(keys)
    ordered.sort()
    is_again = ordered[1:] == ordered[:-1]
    is_again[1:] &= ~is_again[:-1]
    return ordered[np.flatnonzero(is_again)]


def _numbered_among(keys: Codes, repeated: NDArray[np.uint64]) -> tuple[Codes, int]:
    """A key's code is its position among the `repeated`, and the other keys' codes follow those.

    Its first bits tell where to start looking. Arrow's hash tables take three times as long.
    """
    bits, count = len(repeated).bit_length(), len(repeated)
    shift = np.uint64(64 - bits)
    starts = np.searchsorted(repeated, np.arange(2**bits, dtype=np.uint64) << shift).astype(np.int32)
    repeated = np.append(repeated, np.uint64(2**64 - 1))  # where every search ends
    codes = np.empty(len(keys), np.int32)
    for part in chunks(len(keys)):
        wanted = _scattered(keys[part])
        found = starts.take((wanted >> shift).view(np.int64))
        short = np.flatnonzero(repeated.take(found) < wanted)
        while len(short):
            found[short] += 1
            short = short[repeated.take(found[short]) < wanted[short]]
        single = np.flatnonzero(repeated.take(found) != wanted)
        found[single] = count + np.arange(len(single))
        count += len(single)
        codes[part] = found
    return codes, count
