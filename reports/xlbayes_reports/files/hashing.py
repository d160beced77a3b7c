"""Telling a column's texts apart by 64-bit hashes.

Arrow has no public hash of strings, and its own coding of a short label takes twice as long as reading it.
"""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from xlbayes_reports.files.arrays import as_arrow, letters_and_ends

Hashes = NDArray[np.uint64]

GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, as in Fibonacci hashing
_LIKELY_TO_SHOW_ALL = 8000  # rows, of a column's labels


def hashes(letters: NDArray[np.uint8], ends: NDArray[Any]) -> Hashes:
    """Of each text, eight bytes at a time. Only their first bits are evenly spread, until `mixed`."""
    padded = np.concatenate([letters, np.zeros(8, np.uint8)])
    words = np.ndarray((len(padded) - 7,), np.uint64, padded, strides=(1,))  # one starts at every byte
    lengths = np.diff(ends)
    shortest, longest = int(lengths.min()), int(lengths.max())
    found = np.zeros(len(lengths), np.uint64)
    if shortest == longest:
        lengths = lengths[:1]
    rows: NDArray[np.intp] | slice = slice(None)
    for offset in range(0, longest, 8):
        if offset >= shortest:
            rows = np.flatnonzero(lengths > offset)
        if shortest == longest:  # evenly spaced words are far quicker to fetch
            word = words[ends[0] + offset : ends[-1] : longest].copy()
        elif longest <= 8:  # `take` first copies every word, which pays only where few are passed over
            word = words.take(ends[:-1][rows])
        else:
            word = words[offset:][ends[:-1][rows].astype(np.intp)]
        if offset + 8 > shortest:  # the next text's bytes fall off the end
            word <<= (8 * (offset + 8 - np.minimum(lengths[rows], offset + 8))).astype(np.uint64)
        if offset:
            word ^= mixed(found[rows])
        found[rows] = word
    found *= GOLDEN
    return found


def mixed(numbers: Hashes) -> Hashes:
    """The last step of SplitMix64, after which every bit depends on all."""
    numbers = numbers ^ (numbers >> np.uint64(30))
    for factor, shift in ((0xBF58476D1CE4E5B9, 27), (0x94D049BB133111EB, 31)):
        numbers *= np.uint64(factor)
        numbers ^= numbers >> np.uint64(shift)
    return numbers


def coded(cells: Any) -> Any:
    """Arrow's binary cells as a dictionary of UTF-8 texts, in the order of their first rows."""
    letters, ends = letters_and_ends(cells)
    keys = hashes(letters, ends)
    firsts, codes = _of_two(keys) or _firsts_and_codes(keys, min(len(cells), _LIKELY_TO_SHOW_ALL))
    starts, lengths = ends[firsts], ends[firsts + 1] - ends[firsts]
    own_ends = np.concatenate([[0], np.cumsum(lengths)], dtype=np.int32)
    own_letters = letters[np.repeat(starts - own_ends[:-1], lengths) + np.arange(own_ends[-1])]
    texts = pa.StringArray.from_buffers(len(firsts), pa.py_buffer(own_ends), pa.py_buffer(own_letters))
    texts.validate(full=True)
    return pa.DictionaryArray.from_arrays(as_arrow(codes), texts, safe=False)


def _of_two(keys: Hashes) -> tuple[NDArray[np.intp], NDArray[np.int8]] | None:
    """Two arms, or yes and no, need no table."""
    is_other = keys != keys[0]
    second = int(is_other.argmax())
    if not second or np.count_nonzero(keys == keys[second]) != np.count_nonzero(is_other):
        return None
    return np.array([0, second]), is_other.view(np.int8)


def _firsts_and_codes(keys: Hashes, seen: int) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
    """The first row of each distinct key, in order, and each row's position among those.

    So many keys are `seen`, and take the slot in a table that their first bits name. The rows that then
    find another key in their slot, or none, go on to a table of their own.
    """
    bits = seen.bit_length() + 1
    slots = (keys >> (64 - bits)).view(np.int64)
    first_of_slot = np.zeros(1 << bits, np.intp)
    first_of_slot[slots[seen - 1 :: -1]] = np.arange(seen - 1, -1, -1)
    firsts = np.flatnonzero(first_of_slot[slots[:seen]] == np.arange(seen))
    code_of_slot = np.zeros(1 << bits, np.int32)
    code_of_slot[slots[firsts]] = np.arange(len(firsts))
    codes = code_of_slot.take(slots)
    if not len(left := np.flatnonzero(keys.take(first_of_slot).take(slots) != keys)):
        return firsts, codes
    more, codes_left = _firsts_and_codes(mixed(keys[left]), len(left))
    codes[left] = len(firsts) + codes_left
    firsts = np.concatenate([firsts, left[more]])
    order = np.argsort(firsts, kind="stable")
    code_in_order = np.empty(len(order), np.int32)
    code_in_order[order] = np.arange(len(order))
    return firsts[order], code_in_order.take(codes)
