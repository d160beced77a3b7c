"""How results and refusals become cells."""

import math
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, cast

import numpy as np

from xlbayes.arrays import Array, every, spread_out
from xlbayes.errors import Refusal, Uneven, Unreadable
from xlbayes.notation import LONGEST_TEXT
from xlbayes.value import Value
from xlbayes_udfs.cells import NUM, VALUE, Cell, CellError, Grid, PassedError

# What one row of input gives: a cell, or a row of cells.
Outcome: TypeAlias = Cell | list[Cell]
_TOO_LARGE = CellError(NUM, "The result is infinite, or too large for a cell; use less extreme inputs.")
_INACCURATE = CellError(NUM, "The result cannot be computed accurately; use less extreme inputs.")
_TOO_LONG = CellError(
    NUM, f"The result is longer than the {LONGEST_TEXT:,} characters of a cell; use fewer parts."
)
# Up to here, cells are quicker one by one.
_FEW_CELLS = 6
_LONGEST_NUMBER = len("-1.23456789012345e-308")
_OVERFLOWED = re.compile(r"\b(?:inf|nan)\b")


def error_of(refusal: Refusal | PassedError, message: str | None = None) -> CellError:
    if isinstance(refusal, PassedError):
        return refusal.error
    return CellError(VALUE if isinstance(refusal, Unreadable) else NUM, message or str(refusal))


def by_rows(compute: Callable[[Array], Any], rows: Array) -> list[Outcome]:
    """The outcome of `compute` for each of `rows`. A refused row gets its own error; the rest compute."""
    try:
        return cells_of(compute(rows), rows.size)
    except PassedError as passed:
        return [passed.error] * rows.size
    except Refusal as raised:
        refusal = raised
    outcomes: list[Outcome] = [None] * rows.size
    if rows.size == 1:
        return [error_of(refusal)]
    if isinstance(refusal, Uneven) or not refusal.is_about((rows.size,)):
        # Halving finds the rows to blame when a refusal comes from deep inside, with a mask of its own shape.
        first = refusal.where if refusal.is_about((rows.size,)) else np.arange(rows.size) < rows.size // 2
        retry = [np.flatnonzero(first), np.flatnonzero(~first)]
    else:
        for index, message in refusal.messages((rows.size,)).items():
            outcomes[index] = error_of(refusal, message)
        retry = [np.flatnonzero(~np.broadcast_to(refusal.where, rows.shape))]
    for chosen in filter(len, retry):
        for index, outcome in zip(chosen.tolist(), by_rows(compute, rows[chosen]), strict=True):
            outcomes[index] = outcome
    return outcomes


def cells_of(result: Any, size: int) -> list[Any]:
    """One outcome for each of `size` rows. A tuple gives each a row of cells."""
    if isinstance(result, tuple):
        if size == 1 and set(map(type, result)) == {np.float64}:
            return [[*map(cell_of, result)]]
        if all(isinstance(part, np.ndarray) and part.dtype.kind == "f" for part in result):
            return table_of(np.column_stack([spread_out(part, (size,)) for part in result]))
        return list(map(list, zip(*[cells_of(part, size) for part in result], strict=True)))
    if isinstance(result, Value):
        return _texts_of(result, size)
    if not isinstance(result, np.ndarray):
        return [cell_of(result)] * size
    if result.dtype.kind == "f" and every(np.isfinite(result)):
        return cast(list[Cell], spread_out(_storable(result), (size,)).tolist())
    return list(map(cell_of, spread_out(result, (size,)).tolist()))


def _texts_of(value: Value, size: int) -> list[Any]:
    layout = value.layout()
    if layout.is_finite() and len(layout.template) + _LONGEST_NUMBER * len(layout.numbers) <= LONGEST_TEXT:
        return layout.texts(size)
    return [
        _TOO_LARGE if _OVERFLOWED.search(text) else _TOO_LONG if len(text) > LONGEST_TEXT else text
        for text in value.texts(size)
    ]


def cell_of(value: Any) -> Cell:
    if isinstance(value, float):
        if math.isfinite(value):
            return float(value) if abs(value) >= sys.float_info.min else 0.0
        return _INACCURATE if math.isnan(value) else _TOO_LARGE
    if isinstance(value, Value):
        return cast(Cell, _texts_of(value, 1)[0])
    if isinstance(value, np.generic):
        return cell_of(value.item())
    return "" if value is None else float(value) if type(value) is int else cast(Cell, value)


def _storable(numbers: Array) -> Array:
    """Spreadsheets have no negative zero, and nothing between zero and the least normal float."""
    return numbers * (abs(numbers) >= sys.float_info.min) + 0.0


def cells_in_array(numbers: Array) -> Array:
    """An array of finished cells, among which a long table's other cells can be placed."""
    cells = _storable(numbers).astype(object)
    cells[np.isnan(numbers)], cells[np.isinf(numbers)] = _INACCURATE, _TOO_LARGE
    return cells


def table_of(rows: Any) -> Grid:
    """A table from a 2-D array of numbers or of finished cells, or from rows of cells, numbers and values."""
    if isinstance(rows, np.ndarray):
        if rows.dtype == object:
            return cast(Grid, rows.tolist())
        if rows.size > _FEW_CELLS and every(np.isfinite(rows)):
            return cast(Grid, _storable(rows).tolist())
        rows = rows.tolist()
    return [[cell if type(cell) is str else cell_of(cell) for cell in row] for row in rows]


def side_by_side(columns: Sequence[Array]) -> Grid:
    """Columns of numbers as a table."""
    return cast(Grid, np.column_stack(columns))


def as_table(result: Cell | Grid) -> Grid:
    return result if isinstance(result, list) else [[result]]
