"""Arguments whose one value is a whole row of numbers, such as the counts of several categories."""

from collections.abc import Callable

from xlbayes.value import Value
from xlbayes_udfs.boundary.arguments import NUMBERS, REQUIRED, Parameter
from xlbayes_udfs.boundary.broadcasting import Boundary
from xlbayes_udfs.boundary.observations import heading_row
from xlbayes_udfs.boundary.results import as_table
from xlbayes_udfs.cells import Grid, is_blank


def per_vector(build: Callable[..., Value], grid: Grid, name: str) -> Grid:
    """`build` of a row or a column of numbers; of a block, a column with a result for each row."""
    if len(grid[0]) == 1:
        cells = [row[0] for row in grid]
        heading = heading_row(cells)
        grid = [cells if heading is None else cells[heading + 1 :]]
    columns = [[[cell] for cell in column] for column in zip(*grid, strict=True)]
    # Blanks at the end are spare room; one in the middle would shift the categories, and is refused.
    while len(columns) > 1 and all(is_blank(cell) for (cell,) in columns[-1]):
        columns.pop()
    parameters = tuple(
        Parameter(f"Entry {n + 1} of {name}", "", NUMBERS, REQUIRED) for n in range(len(columns))
    )
    return as_table(Boundary(build, parameters, Value)(*columns))
