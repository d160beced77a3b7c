"""What a cell can hold, in the one form that every host converts to and from.

The modules here are the one vocabulary by which cells and files are read: `numbers`, outcome `words`,
`headings` and their `meanings`, `labels` and `dates`. None of them imports numpy or scipy.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import TypeAlias

from xlbayes_udfs.cells.labels import label as label
from xlbayes_udfs.cells.labels import label_key as label_key
from xlbayes_udfs.cells.labels import trimmed as trimmed
from xlbayes_udfs.cells.numbers import number_in as number_in

VALUE = "#VALUE!"
NUM = "#NUM!"
FAULT = "#NULL!"


@dataclass(frozen=True, slots=True)
class CellError:
    """A spreadsheet error such as #NUM!, with the sentence that explains it."""

    code: str
    message: str = field(default="", compare=False)

    def __str__(self) -> str:
        return self.code


Cell: TypeAlias = float | str | bool | CellError | None
Grid: TypeAlias = list[list[Cell]]

MOST_CELLS = 5_000_000


class PassedError(Exception):
    """An error in an input cell, on its way to becoming the result: the same object, so its source shows."""

    def __init__(self, error: CellError) -> None:
        self.error = error


def pass_on_errors(cells: Sequence[Cell]) -> None:
    """Make the first error among the cells the result."""
    if CellError in map(type, cells):
        raise PassedError(next(cell for cell in cells if isinstance(cell, CellError)))


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not trimmed(cell))


def shown(cell: object) -> str:
    """A cell as a sentence quotes it."""
    return "blank" if is_blank(cell) else f'"{cell}"' if isinstance(cell, str) else label(cell)


def flat(grid: Grid) -> list[Cell]:
    """The cells, row after row."""
    return [cell for (cell,) in grid] if grid and len(grid[0]) == 1 else list(chain.from_iterable(grid))


def shaped_like(grid: Grid, cells: Sequence[Cell]) -> Grid:
    return in_rows(cells, len(grid[0]))


def placed_like(grid: Grid, positions: Iterable[int], cells: Iterable[Cell]) -> Grid:
    """The cells at those positions of a range like `grid`, and empty text at the others."""
    placed = dict(zip(positions, cells, strict=True))
    return shaped_like(grid, [placed.get(position, "") for position in range(len(grid) * len(grid[0]))])


def in_rows(cells: Sequence[Cell], width: int) -> Grid:
    if width == 1:
        return [[cell] for cell in cells]
    return list(map(list, zip(*[iter(cells)] * width, strict=True)))


def transposed(grid: Grid) -> Grid:
    cells, width = flat(grid), len(grid[0]) if grid else 0
    return [cells[column::width] for column in range(width)]
