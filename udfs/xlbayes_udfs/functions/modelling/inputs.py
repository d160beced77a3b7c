"""A model's table and its data, from ranges."""

from collections.abc import Sequence

import numpy as np

from xlbayes.arrays import Array
from xlbayes.errors import Refusal, Unreadable
from xlbayes.modelling.language.grammar import Name, key_of, names_in, parse_formula
from xlbayes.modelling.language.lines import nearest
from xlbayes.modelling.language.table import Table
from xlbayes.modelling.results import BayesModel
from xlbayes_udfs.boundary.arguments import numbers_or_nan
from xlbayes_udfs.boundary.groups import labels_in
from xlbayes_udfs.boundary.observations import column_of
from xlbayes_udfs.boundary.totals import named_as_totals, total_rows
from xlbayes_udfs.cells import Cell, CellError, Grid, PassedError, is_blank, label, number_in
from xlbayes_udfs.cells.labels import tidy

_NAME_HEADINGS = {"name", "names", "quantity", "variable", "parameter", "input", "line", "node", "term"}


class CellTable(Table):
    """Columns of cells, read by the vocabulary of every other range."""

    def _numbers(self, heading: str, failures: bool) -> Array:
        cells = self.columns[heading]
        if not failures and set(map(type, cells)) <= {float, int, type(None)}:
            return super()._numbers(heading, failures)
        return column_of(cells, heading, f"the column {heading}", self.place, failures)

    def _labels(self, heading: str) -> list[str | None]:
        labels = labels_in(self.columns[heading])
        names = [tidy(label(name)) or None for name in labels.names]
        return [names[place] for place in labels.places.tolist()]


def model_in(model: Grid, data: Grid | None, seed: int) -> BayesModel:
    return BayesModel(lines_in(model), table_in(data, "data"), seed)


def definition_in(cell: Cell) -> str | float:
    """A number may be dressed as text, such as $5 or 12%."""
    number = None if isinstance(cell, str) and "(" in cell else number_in(_unless_error(cell))
    return label(cell) if number is None else number


def lines_in(grid: Grid) -> list[tuple[str, str | float]]:
    """Blank rows, titles with no definition, and a heading are skipped."""
    if len(grid[0]) < 2:
        raise Unreadable("model must have two columns, of names and of definitions; select both.")
    lines = []
    for number, (name, definition, *_) in enumerate(grid, 1):
        if not is_blank(definition):
            if is_blank(name):
                raise Unreadable(f"Row {number} of model has a definition but no name; name it, or clear it.")
            lines.append((label(_unless_error(name)), definition_in(definition)))
    if len(lines) > 1 and _is_heading(*lines[0], lines[1:]):
        del lines[0]
    if not lines:
        raise Unreadable("model has no lines; write a name, and beside it a definition such as Normal(0, 1).")
    return lines


def _is_heading(name: str, definition: str | float, rest: Sequence[tuple[str, str | float]]) -> bool:
    """It is words that define nothing, beside a name that nothing uses."""
    if not isinstance(definition, str) or key_of(definition) in ("flat", *(key_of(own) for own, _ in rest)):
        return False
    try:
        used = {
            key_of(each.text)
            for _, text in rest
            if isinstance(text, str)
            for each in names_in(parse_formula(text))
        }
        plain = isinstance(parse_formula(definition), Name)
    except Refusal:
        return key_of(name) in _NAME_HEADINGS and not any(map(str.isdigit, definition))
    misspelled = (
        bool(nearest(definition, [own for own, _ in rest], "")) and key_of(name) not in _NAME_HEADINGS
    )
    return plain and key_of(name) not in used and not misspelled


def table_in(grid: Grid | None, name: str, whole: bool = False) -> CellTable | None:
    """The columns under their headings. Unless it is wanted `whole`, blank rows at the end are left off."""
    filled = [sum(cell is not None and not is_blank(cell) for cell in row) for row in (grid or [])[:20]]
    if grid is None or (not any(filled) and all(is_blank(cell) for row in grid for cell in row)):
        return None
    # A title has fewer cells than the headings under it.
    top = next((row for row, count in enumerate(filled) if count > 1 or count == max(filled)), 0)
    end = len(grid)
    while not whole and all(map(is_blank, grid[end - 1])):
        end -= 1
    if not any(isinstance(_unless_error(cell), str) and number_in(cell) is None for cell in grid[top]):
        raise Unreadable(f"{name} needs a heading on each column; include the row of headings in the range.")
    columns: dict[str, list[Cell]] = {}
    for heading, *cells in zip(*grid[top:end], strict=True):
        if not is_blank(heading):
            if (text := tidy(label(heading))) in columns:
                raise Unreadable(f'{name} has two columns headed "{text}"; rename one.')
            columns[text] = [None if type(cell) is str and is_blank(cell) else cell for cell in cells]
    return CellTable(columns if whole else _without_totals(columns, name))


def _without_totals(columns: dict[str, list[Cell]], name: str) -> dict[str, list[Cell]]:
    """They become blank rows, so that the others keep their numbers."""
    for heading in [heading for heading, cells in columns.items() if named_as_totals(cells)]:
        figures = np.column_stack([numbers_or_nan(cells) for cells in columns.values()])
        # Beside a name of its own, Total only describes a row, as it may a loss.
        has_text = np.array([[type(cell) is str for cell in cells] for cells in columns.values()]).T
        is_alone = (has_text & np.isnan(figures)).sum(axis=1) < 2
        suspects = named_as_totals(columns[heading])
        pairs = zip(columns[heading], is_alone, strict=True)
        labels = [cell if alone or cell not in suspects else None for cell, alone in pairs]
        is_total = total_rows(labels, figures, name, lambda row: f"row {row + 1}")
        for row in np.flatnonzero(is_total).tolist():
            for cells in columns.values():
                cells[row] = None
    return columns


def _unless_error(cell: Cell) -> Cell:
    if isinstance(cell, CellError):
        raise PassedError(cell)
    return cell
