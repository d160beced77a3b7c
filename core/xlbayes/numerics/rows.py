"""Ways to divide the rows of an array: between two methods, or into blocks."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from xlbayes.arrays import Array, every, map_arrays, patch, shape_of
from xlbayes.numerics.point import Point

_BLOCK = 16384


def either(
    mask: Any, if_true: Callable[..., Array], if_false: Callable[..., Array], *arguments: Array | Point
) -> Array:
    """Each row by one of two methods."""
    if not isinstance(mask, np.ndarray):
        return if_true(*arguments) if mask else if_false(*arguments)
    if every(mask):
        return if_true(*arguments)
    if not mask.any():
        return if_false(*arguments)
    return patch(patch(np.nan, mask, if_true, *arguments), ~mask, if_false, *arguments)


def in_blocks(method: Callable[..., Array], *arguments: object, size: int = _BLOCK) -> Array:
    """`method(*arguments)`, a few rows at a time, so that its workings stay in the processor's cache."""
    shape = shape_of(*arguments)
    if math.prod(shape) <= size:
        return method(*arguments)
    step = max(1, size // math.prod(shape[1:]))
    result = np.empty(shape)
    for start in range(0, shape[0], step):
        block = slice(start, start + step)
        result[block] = method(*map_arrays(arguments, partial(_rows_of, block, len(shape))))
    return result


def _rows_of(block: slice, dimensions: int, array: Array) -> Array:
    return array[block] if array.ndim == dimensions and len(array) > 1 else array


def count_up_to(table: Array, row: Array, cut: Array) -> Array:
    """How many entries of that row of an ordered table are at most `cut`: `searchsorted`, by rows."""
    if len(table) == 1:
        return table[0].searchsorted(cut + 0 * row, side="right")
    count = np.zeros(np.broadcast(row, cut).shape, dtype=np.intp)
    stride = 1 << table.shape[1].bit_length()
    while stride := stride // 2:
        further = np.minimum(count + stride, table.shape[1])
        count = np.where(table[row, further - 1] <= cut, further, count)
    return count
