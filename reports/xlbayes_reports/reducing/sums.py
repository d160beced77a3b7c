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
        at = codes[part]
        is_counted = reduce(np.logical_and, (each[part] for each in masks), np.ones(len(at), np.bool_))
        if count <= _FEW_CODES:
            for code in range(count):
                counts[code] += np.count_nonzero(is_counted & (at == code))
        else:
            np.add.at(counts, at.astype(np.intp), is_counted.astype(counts.dtype))
    return counts.astype(np.float64)


def sums_of(codes: Codes, count: int, terms_of: Callable[[slice], Amounts]) -> Floats:
    """For each code, the sum of its terms, which `terms_of` gives for a chunk of rows.

    Each term is cut into digits at fixed binary places, and whole numbers add up exactly (Demmel and
    Nguyen, "Fast reproducible floating-point summation", 2013).
    """
    bits = min(_MOST_BITS, 62 - len(codes).bit_length())
    places: dict[int, NDArray[np.int64]] = {}
    for part in chunks(len(codes)):
        for power, at, digits in _digits(terms_of(part), codes[part].astype(np.intp), bits):
            if power not in places:
                places[power] = np.full(count, 0)  # the untouched pages of zeros would each be mapped twice
            np.add.at(places[power], at, digits)
    powers = sorted(places)
    total = places[powers[0]].view(np.float64) if places else np.zeros(count)  # each chunk once it is read
    for part in chunks(count if places else 0):
        total[part] = sum(places[power][part] * math.ldexp(1, power) for power in powers)
    return total


def _digits(terms: Amounts, codes: Codes, bits: int) -> Iterator[tuple[int, Codes, NDArray[np.int64]]]:
    """Powers of 2, each with codes and whole numbers of so many bits, that add up to the terms."""
    while True:
        is_left = terms != 0
        if 4 * np.count_nonzero(is_left) < len(terms):
            left = np.flatnonzero(is_left)
            terms, codes = terms.take(left), codes.take(left)
        if not len(terms):
            return
        if not math.isfinite(largest := max(terms.max(), -terms.min())):
            raise InputError("The file's numbers are too far apart in size to add up: use other units.")
        power = max((math.frexp(largest)[1] - 1 - _A_POWER) // bits * bits + _A_POWER, _LEAST_POWER)
        whole = terms / math.ldexp(1, power)
        yield power, codes, np.trunc(whole, out=whole).astype(np.int64)
        whole *= math.ldexp(1, power)
        terms = np.subtract(terms, whole, out=whole)


def narrowest(count: int) -> np.dtype[Any]:
    """The smallest signed type for codes from -1 to `count`."""
    return np.min_scalar_type(-count - 1)


def ratio(top: Amounts, bottom: Amounts | float) -> Floats:
    """0 where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.zeros(np.shape(top)), where=bottom != 0)
