"""Sums by group that do not depend on the order of their terms."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlbayes_workbooks.errors import InputError

Floats = NDArray[np.float64]
Codes = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
# A column of nothing but 0 and 1 is held as booleans, in an eighth of the memory.
Amounts = NDArray[Any]

CHUNK = 1 << 15  # rows whose intermediate results stay in the processor's cache
_MOST_BITS = 38
_A_POWER = 24  # where one digit ends, so that two hold any number from 1 to 16 million
_LEAST_POWER = -1074  # that a float holds
_FEW_CODES = 8  # up to which a pass for each is quicker than one pass that sorts the rows out


def chunks(rows: int, size: int = CHUNK) -> Iterator[slice]:
    """These spare whole-length intermediates, whose fresh memory costs more than the work on them."""
    return (slice(start, min(start + size, rows)) for start in range(0, rows, size))


def sums_by(codes: Codes, count: int, *factors: Amounts) -> Floats:
    """For each code below `count`, the sum of the product of `factors`. With none, the number of rows."""
    if all(each.dtype == np.bool_ for each in factors):
        return _counts_by(codes, count, factors)
    return sums_of(codes, count, lambda part: reduce(np.multiply, (each[part] for each in factors)))


def _counts_by(codes: Codes, count: int, masks: Sequence[Mask]) -> Floats:
    """Of the rows that all the `masks` have."""
    counts = np.full(count, 0, narrowest(len(codes)))  # the smaller, the more of it stays in the cache
    for part in chunks(len(codes), 4 * CHUNK):
        at, own = codes[part], [each[part] for each in masks]
        if count <= _FEW_CODES:
            counts += [np.count_nonzero(reduce(np.logical_and, own, at == code)) for code in range(count)]
        else:
            ones = reduce(np.logical_and, own).astype(counts.dtype) if own else counts.dtype.type(1)
            np.add.at(counts, at.astype(np.intp), ones)
    return counts.astype(np.float64)


def sums_of(codes: Codes, count: int, terms_of: Callable[[slice], Amounts]) -> Floats:
    """For each code, the sum of its terms, which `terms_of` gives for a chunk of rows.

    Each term is cut into digits at fixed binary places, and whole numbers add up exactly (Demmel and
    Nguyen, "Fast reproducible floating-point summation", 2013).
    """
    bits = min(_MOST_BITS, 62 - len(codes).bit_length())
    places: dict[int, NDArray[np.int64]] = {}
    is_few = count <= _FEW_CODES // 2 and len(codes) > CHUNK
    for part in chunks(len(codes)):
        at = codes[part]
        owners = (at == np.arange(count, dtype=at.dtype)[:, None]) * 1.0 if is_few else at.astype(np.intp)
        for power, own, digits in _digits(terms_of(part), owners, bits):
            if power not in places:
                places[power] = np.full(count, 0)  # the untouched pages of zeros would each be mapped twice
            if is_few:  # a chunk's digits add up exactly as floats too
                places[power] += (own @ digits).astype(np.int64)
            else:
                np.add.at(places[power], own, digits.astype(np.int64))
    powers = sorted(places)
    total = places[powers[0]].view(np.float64) if places else np.zeros(count)  # each chunk once it is read
    for part in chunks(count if places else 0):
        total[part] = sum(places[power][part] * math.ldexp(1, power) for power in powers)
    return total


def _digits(terms: Amounts, owners: Amounts, bits: int) -> Iterator[tuple[int, Amounts, Floats]]:
    """Powers of 2, each with whole numbers of so many bits that add up to the terms, and their `owners`."""
    power = None
    while count := np.count_nonzero(is_left := terms != 0):
        if 4 * count < len(terms):
            left = np.flatnonzero(is_left)
            terms, owners, power = terms.take(left), owners.take(left, axis=-1), None
        if power is None:
            if not math.isfinite(largest := max(terms.max(), -terms.min())):
                raise InputError("The file's numbers are too far apart in size to add up: use other units.")
            power = (math.frexp(largest)[1] - 1 - _A_POWER) // bits * bits + _A_POWER
        power = max(power, _LEAST_POWER)
        whole = terms / math.ldexp(1, power)
        yield power, owners, np.trunc(whole, out=whole)
        whole *= math.ldexp(1, power)
        terms, power = np.subtract(terms, whole, out=whole), power - bits


def first_of(codes: Codes, code: int) -> int:
    """The position of its first row."""
    parts = (part for part in chunks(len(codes), 4 * CHUNK) if code in codes[part])
    return int((part := next(parts)).start + np.argmax(codes[part] == code))


def narrowest(count: int) -> np.dtype[Any]:
    """The smallest signed type for codes from -1 to `count`."""
    return np.min_scalar_type(-count - 1)


def ratio(top: Amounts, bottom: Amounts | float) -> Floats:
    """0 where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.zeros(np.shape(top)), where=bottom != 0)
