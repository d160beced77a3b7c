"""A block of predictor columns as numbers: headings name the terms, and text becomes indicators."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from xlbayes import validate
from xlbayes.arrays import Array
from xlbayes.errors import OutOfRange, Unreadable
from xlbayes.limits import require_size
from xlbayes.regression.design import Design
from xlbayes_udfs.boundary.arguments import NUMBERS
from xlbayes_udfs.boundary.observations import Observed, heading_row
from xlbayes_udfs.cells import (
    Cell,
    Grid,
    is_blank,
    label,
    label_key,
    number_in,
    pass_on_errors,
    shown,
    transposed,
)
from xlbayes_udfs.cells.labels import folded, key_among, label_keys
from xlbayes_udfs.cells.numbers import plain, readings


class Predictor(NamedTuple):
    """One column of x. If it is text, `levels` has each label by its key, the baseline first."""

    column: int
    heading: str
    levels: dict[str, str]

    def terms(self) -> list[str]:
        return [f"{self.heading}: {level}" for level in self.levels.values()][1:] or [self.heading]

    def encoded(self, cell: Cell) -> list[float]:
        """The terms for one cell of a new row."""
        name = f"{self.heading} in new_x"
        number = required_number(cell, name) if not self.levels or is_blank(cell) else None
        if number is not None:
            return [number]
        pass_on_errors([cell])
        if (level := key_among(cell, self.levels)) is None:
            raise OutOfRange(f"{name} is {shown(cell)}, which x never has; use one of the labels in x.")
        return [float(key == level) for key in self.levels][1:]


class Predictors(NamedTuple):
    """The columns of x that hold data, and the design that they make."""

    used: list[Predictor]
    width: int
    design: Design

    def encoded(self, cells: Sequence[Cell]) -> list[float]:
        """The terms for a new row, given its cell for each predictor."""
        return [term for used, cell in zip(self.used, cells, strict=True) for term in used.encoded(cell)]

    def located_in(self, new_x: Grid) -> tuple[int | None, list[int]]:
        """The heading row of `new_x`, if it has one, and the column in it for each predictor."""
        top = next((row for row, cells in enumerate(new_x) if not all(map(is_blank, cells))), 0)
        keys, wanted = list(map(label_key, new_x[top])), [label_key(used.heading) for used in self.used]
        if len(set(wanted)) == len(wanted) and set(wanted) <= set(keys):
            return top, list(map(keys.index, wanted))
        if len(keys) not in (self.width, len(self.used)):
            raise Unreadable(
                f"new_x has {len(keys)} columns, but x has {self.width}; give it the same columns, "
                "or x's headings above its own."
            )
        places = [used.column for used in self.used] if len(keys) == self.width else list(range(len(keys)))
        # Other words may head it, provided that none of them is a label or the name of another column.
        headed = all(
            heading_row([new_x[top][place]]) is not None
            and keys[place] not in {*used.levels, *wanted} - {own}
            for used, place, own in zip(self.used, places, wanted, strict=True)
        )
        return top if headed and not all(used.levels for used in self.used) else None, places


def predictors_in(x: Grid, y: Observed, heading: int | None) -> Predictors:
    """The predictors beside each observation of y, whose heading is in the given row."""
    if len(x) != y.shape[0]:
        raise Unreadable(
            f"x has {len(x):,} rows, but y has {y.shape[0]:,}; make them match, with the heading row in "
            "both or in neither."
        )
    used, columns = [], []
    for number, column in enumerate(transposed(x)):
        cells = y.among(column)
        if not all(map(is_blank, cells)):
            predictor, values = _read(number, column, cells, y, heading)
            used.append(predictor)
            columns.append(values)
    if not used:
        raise Unreadable("x is blank beside every y, but is required; fill in at least one predictor.")
    if heading is not None and all(number_in(x[heading][used.column]) is not None for used in used):
        raise Unreadable(
            f"y has text in row {heading + 1}, but x has only numbers there; correct that cell, or if it is "
            "a heading, give x headings too."
        )
    names = [term for predictor in used for term in predictor.terms()]
    require_size(len(y.values), len(names))
    terms = [
        values[:, None] == np.arange(1, len(predictor.levels)) if predictor.levels else values
        for predictor, values in zip(used, columns, strict=True)
    ]
    return Predictors(used, len(x[0]), Design(np.column_stack(terms).astype(float), names))


def required_number(cell: Cell, name: str) -> float:
    pass_on_errors([cell])
    if is_blank(cell):
        raise Unreadable(f"{name} is blank, but the rest of its row is not; fill it in or clear the row.")
    return cast(float, NUMBERS.read(cell, name))


def _read(
    number: int, column: list[Cell], cells: list[Cell], y: Observed, heading: int | None
) -> tuple[Predictor, Array]:
    """A predictor with its values: for text, the place of each label among the levels."""
    only_floats = set(map(type, cells)) == {float}
    distinct = () if only_floats else dict.fromkeys(cells)
    is_text = not only_floats and all(number_in(cell) is None for cell in distinct)
    if heading is None and not is_text:
        heading = heading_row(column[: y.positions[0]])
    title = None if heading is None else column[heading]
    name = f"x{number + 1}" if is_blank(title) else label(title)
    argument = f'Column "{name}" of x'
    if not is_text:
        values = np.array(cells) if only_floats else y.beside([column], argument)
        return Predictor(number, name, {}), validate.finite(argument, values)
    y.labels_beside([column], argument)  # Refuses blanks and errors.
    # As labels, numbers such as 1,234 would fit a model that nobody meant.
    if 2 * len(amounts := [cell for cell in distinct if readings(plain(label(cell)))]) > len(distinct):
        raise Unreadable(
            f"{argument} has amounts stored as text, such as {shown(amounts[0])}; turn them into numbers "
            "with VALUE, or if they are labels, put a word before each."
        )
    # Sorted, so that neither the baseline nor a spelling depends on the order of the rows.
    keys = dict(zip(distinct, label_keys(list(distinct)), strict=True))
    spellings = {keys[cell]: label(cell) for cell in sorted(distinct, key=label, reverse=True)}
    levels = dict(sorted(spellings.items(), key=lambda level: (folded(level[1]), level[1])))
    if len(levels) == 1:
        raise OutOfRange(
            f"{argument} is {shown(cells[0])} in every row, but a predictor must vary; leave it out."
        )
    places = {key: place for place, key in enumerate(levels)}
    codes = {cell: places[keys[cell]] for cell in distinct}
    return Predictor(number, name, levels), np.array([codes[cell] for cell in cells])
