"""The one place where cells meet the core: convert, broadcast, compute, and turn refusals into errors."""

import gc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import countOf, length_hint
from typing import Any

import numpy as np

from xlbayes.arrays import Array, quiet
from xlbayes.errors import OutOfRange, Refusal, Unreadable
from xlbayes_udfs.boundary.arguments import Parameter
from xlbayes_udfs.boundary.columns import ROWS_AT_ONCE, Column, Constant, alike_rows, blank_rows
from xlbayes_udfs.boundary.results import by_rows, cells_of, error_of, table_of
from xlbayes_udfs.cells import FAULT, MOST_CELLS, Cell, CellError, Grid, PassedError, in_rows

_FEW_ROWS = 3
_PLAIN = frozenset({float, str, bool, int, type(None), CellError})


@dataclass(frozen=True)
class Boundary:
    """Calls `compute` with cells. It never raises."""

    compute: Callable[..., Any]
    parameters: tuple[Parameter, ...]
    # `Grid` for a table, `tuple` for a row of cells, and anything else for one cell.
    returns: object

    @quiet
    def __call__(self, *arguments: object) -> Cell | Grid:
        try:
            if (missing := len(self.parameters) - len(arguments)) < 0:
                raise Unreadable(
                    f"This function takes at most {len(self.parameters)} arguments; remove the rest."
                )
            cells = [cell if type(cell) in _PLAIN else _cell_or_grid(cell) for cell in arguments]
            cells += [None] * missing
            result = self._over_ranges(cells) if list in map(type, cells) else self._once(cells)
        except (Refusal, PassedError) as refusal:
            return error_of(refusal)
        except MemoryError:
            return error_of(OutOfRange("There is not enough memory for this; use a smaller range."))
        except Exception as fault:
            return CellError(
                FAULT, f"xlbayes has a fault here ({fault!r}); please report it with this formula."
            )
        if isinstance(result, list) and len(result) == 1 and len(result[0]) == 1:
            return result[0][0]
        return result

    def _once(self, cells: Sequence[Any]) -> Cell | Grid:
        values = [
            cell if type(cell) is list else parameter.value_of(cell)
            for parameter, cell in zip(self.parameters, cells, strict=True)
        ]
        result = self.compute(*values)
        if self.returns == Grid:
            return table_of(result)
        outcome = cells_of(result, 1)[0]
        return [outcome] if isinstance(outcome, list) else outcome

    def _over_ranges(self, cells: list[Any]) -> Cell | Grid:
        ranges = {
            index: cell
            for index, cell in enumerate(cells)
            if type(cell) is list and self.parameters[index].reader
        }
        # Building a million small lists would otherwise set off the collector over and over.
        collecting = gc.isenabled()
        gc.disable()
        try:
            if not ranges:
                return self._once(cells)
            return self._few_numbers(cells, ranges) or self._row_by_row(cells, ranges)
        finally:
            if collecting:
                gc.enable()

    def _few_numbers(self, cells: list[Any], ranges: dict[int, Grid]) -> Grid | None:
        """Two or three rows of numbers, as in one A/B test, are quicker each alone than as arrays."""
        (height, width), *others = {(len(grid), len(grid[0])) for grid in ranges.values()}
        if others or height * width > _FEW_ROWS or self.returns in (tuple, Grid):
            return None
        table = []
        for row in range(height):
            outcomes: list[Any] = []
            for column in range(width):
                own = cells.copy()
                for index, grid in ranges.items():
                    own[index] = grid[row][column]
                    if type(own[index]) is not float:
                        return None
                try:
                    outcomes.append(self._once(own))
                except (Refusal, PassedError) as refusal:
                    outcomes.append(error_of(refusal))
            table.append(outcomes)
        return table

    def _row_by_row(self, cells: list[Any], ranges: dict[int, Grid]) -> Grid:
        height, width = self._common_shape(ranges)
        # A block is read, computed and written while it is still in the processor's cache.
        blocks = max(1, min(height // 2, -(-height // max(1, ROWS_AT_ONCE // width))))
        outcomes: list[Any] = []
        for start, stop in pairwise(height * number // blocks for number in range(blocks + 1)):
            block = {index: grid[start:stop] if len(grid) > 1 else grid for index, grid in ranges.items()}
            outcomes += self._outcomes(cells, block, (stop - start, width))
        return _padded(outcomes) if self.returns is tuple else in_rows(outcomes, width)

    def _outcomes(self, cells: list[Any], ranges: dict[int, Grid], shape: tuple[int, int]) -> list[Any]:
        size = shape[0] * shape[1]
        # A function of whole ranges takes its other arguments one cell at a time.
        singly = any(parameter.reader is None for parameter in self.parameters)
        columns = [
            Column(parameter, ranges[index], shape, singly)
            if index in ranges
            else Constant(parameter, cells[index])
            for index, parameter in enumerate(self.parameters)
        ]
        varying = [column for column in columns if isinstance(column, Column)]

        def compute(rows: Array) -> Any:
            return self.compute(*(column.value(rows) for column in columns))

        if size <= ROWS_AT_ONCE and all(column.is_alike for column in varying):
            return by_rows(compute, np.arange(size))
        outcomes: list[Any] = [""] * size
        for rows in alike_rows(varying, np.flatnonzero(~blank_rows(varying))):
            computed = by_rows(compute, rows)
            if rows[-1] - rows[0] == rows.size - 1:
                outcomes[rows[0] : rows[-1] + 1] = computed
            else:
                for row, outcome in zip(rows.tolist(), computed, strict=True):
                    outcomes[row] = outcome
        return outcomes

    def _common_shape(self, ranges: dict[int, Grid]) -> tuple[int, int]:
        shapes = {self.parameters[index].name: (len(grid), len(grid[0])) for index, grid in ranges.items()}
        height, width = map(max, zip(*shapes.values(), strict=True))
        if self.returns == Grid:
            raise Unreadable(f"This function returns a table, but {_sizes(shapes)}; give one value there.")
        if any(rows not in (1, height) or columns not in (1, width) for rows, columns in shapes.values()):
            raise Unreadable(f"Ranges must be of equal length, but {_sizes(shapes)}; make them match.")
        if self.returns is tuple and width > 1:
            raise Unreadable(
                f"This function returns a row for each input, but {_sizes(shapes)}; give a column."
            )
        if height * width > MOST_CELLS:
            raise OutOfRange(
                f"The result may have at most {MOST_CELLS:,} cells, but {_sizes(shapes)}; use smaller ranges."
            )
        return height, width


def _sizes(shapes: dict[str, tuple[int, int]]) -> str:
    return (
        " and ".join(f"{name} is {rows} by {columns}" for name, (rows, columns) in shapes.items()) + " cells"
    )


def _padded(outcomes: list[Any]) -> Grid:
    """Rows of one width: an error or a blank fills its row, and a short row ends in empty text."""
    widths = set(map(length_hint, outcomes))  # 0 for an error or a blank
    width = max(widths) or 1
    if widths == {width}:
        return outcomes
    return [row + [""] * (width - len(row)) if type(row) is list else [row] * width for row in outcomes]


def _cell_or_grid(argument: Any) -> Any:
    """A list of equal rows, or the cell itself if there is only one. A flat list is a column."""
    if isinstance(argument, (np.ndarray, np.generic)):
        argument = argument.tolist()
    if not isinstance(argument, (list, tuple)):
        return argument
    if not argument:
        return None
    width = length_hint(argument[0])
    is_grid = type(argument) is type(argument[0]) is list
    if not is_grid or countOf(map(length_hint, argument), width) < len(argument):
        argument = [list(row) if isinstance(row, list | tuple) else [row] for row in argument]
        width = len(argument[0])
        if any(len(row) != width for row in argument):
            raise Unreadable("The rows of a range must be of equal length; pad the short ones with blanks.")
    if not width:
        return None
    return argument[0][0] if len(argument) == width == 1 else argument
