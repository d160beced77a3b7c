"""Arguments that go row by row, and the runs of rows that one call of the core can take."""

from collections.abc import Callable
from typing import Any

import numpy as np

from xlbayes.arrays import Array, spread_out
from xlbayes_udfs.boundary.arguments import Group, Parameter
from xlbayes_udfs.cells import Cell, Grid, flat, is_blank

ROWS_AT_ONCE = 10_000


class Constant:
    """An argument that is the same in every row."""

    def __init__(self, parameter: Parameter, cell: Any) -> None:
        self.parameter, self.cell = parameter, cell

    def value(self, rows: Array) -> object:
        return self.cell if type(self.cell) is list else self.parameter.value_of(self.cell)


class Column:
    """An argument that goes row by row: for each row of the result, its group and its index in that."""

    def __init__(self, parameter: Parameter, grid: Grid, shape: tuple[int, int], singly: bool) -> None:
        assert parameter.reader
        cells = flat(grid)
        self.shape = len(grid), len(grid[0])
        groups = [] if singly else list(parameter.reader.bulk(cells, parameter.name))
        self.values: list[Callable[[Array], object]] = [value for _, value in groups]
        self.group, self.index = np.zeros((2, len(cells)), dtype=np.intp)
        self.blank = np.zeros(len(cells), dtype=bool)
        self.is_alike = bool(groups) and groups[0].positions.size == len(cells)
        if self.is_alike:
            self.index = groups[0].positions
        else:
            self._sort_out(parameter, cells, groups)
        if self.shape != shape:
            self.group, self.index, self.blank = (
                spread_out(part.reshape(self.shape), shape) for part in (self.group, self.index, self.blank)
            )

    def _sort_out(self, parameter: Parameter, cells: list[Cell], groups: list[Group]) -> None:
        """Of the cells that no group has read, equal ones make a group of their own."""
        self.group[:] = -1
        for number, (positions, _) in enumerate(groups):
            self.group[positions], self.index[positions] = number, np.arange(positions.size)
        equal: dict[tuple[type, Cell], list[int]] = {}
        for position in np.flatnonzero(self.group < 0).tolist():
            equal.setdefault((type(cells[position]), cells[position]), []).append(position)
        for (_, cell), members in equal.items():
            self.group[members], self.blank[members] = len(self.values), is_blank(cell)
            self.values.append(Constant(parameter, cell).value)

    def value(self, rows: Array) -> object:
        # A lone row travels as a scalar.
        return self.values[self.group[rows[0]]](self.index[rows if rows.size > 1 else rows[0]])


def blank_rows(columns: list[Column]) -> Array:
    """Where every range is blank; in a grid of columns against rows, where either side is."""
    down = [column.blank for column in columns if column.shape[1] == 1]
    across = [column.blank for column in columns if column.shape[0] == 1]
    sides = (
        (down, across)
        if down and across and len(down + across) == len(columns)
        else ([c.blank for c in columns],)
    )
    blank: Array = np.logical_or.reduce([np.logical_and.reduce(side) for side in sides])
    return blank


def alike_rows(columns: list[Column], rows: Array) -> list[Array]:
    """The rows in runs where each argument is of one group, and short enough to bound the memory used."""
    starts = np.arange(rows.size) % ROWS_AT_ONCE == 0
    if groups := [column.group[rows] for column in columns if len(column.values) > 1]:
        order = np.lexsort(groups)
        rows = rows[order]
        starts[1:] |= np.diff(np.array(groups)[:, order]).any(axis=0)
    return np.split(rows, np.flatnonzero(starts))[1:]
