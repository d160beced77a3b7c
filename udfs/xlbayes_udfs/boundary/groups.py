"""A column of labels as groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from xlbayes.arrays import Array
from xlbayes.errors import OutOfRange
from xlbayes_udfs.cells import Cell, is_blank, pass_on_errors
from xlbayes_udfs.cells.labels import key_among, label, label_keys, natural_order


@dataclass(frozen=True)
class Labels:
    """A column's distinct labels, each as it is first spelled, and each row's position among them."""

    names: list[Cell]
    places: Array

    def __getitem__(self, rows: Array) -> "Labels":
        """Some of its rows, with all of its labels."""
        return Labels(self.names, self.places[rows])

    def at_most(self, most: int, what: str) -> "Labels":
        if len(self.names) > most:
            raise OutOfRange(
                f"There are {len(self.names):,} {what}, but at most {most:,} are allowed; group them."
            )
        return self

    def in_order(self) -> "Labels":
        order = sorted(range(len(self.names)), key=lambda at: natural_order(label(self.names[at])))
        return Labels([self.names[at] for at in order], np.argsort(order)[self.places])

    def find(self, cell: Cell) -> int | None:
        keys = label_keys(self.names)
        key = None if is_blank(cell) else key_among(cell, keys)
        return None if key is None else keys.index(key)


def labels_in(cells: Sequence[Cell]) -> Labels:
    """In order of first appearance. Blanks are the label "", and an error is passed on."""
    rows, places = _first_of_each(cells)
    # TRUE equals 1 in Python, but not in a spreadsheet.
    if any(cells[row] in (0, 1) for row in rows) and bool in map(type, cells):
        rows, places = _first_of_each(list(zip(map(type, cells), cells, strict=True)))
    spellings = ["" if is_blank(cell := cells[row]) else cell for row in rows]
    pass_on_errors(spellings)
    firsts, groups = _first_of_each(label_keys(spellings))
    return Labels([spellings[first] for first in firsts], groups[places])


def _first_of_each(items: Sequence[object]) -> tuple[list[int], Array]:
    """Where each distinct item first stands, and which of those each item is."""
    firsts: dict[object, int] = {}
    own_first = np.fromiter(map(firsts.setdefault, items, count()), np.intp, len(items))
    is_first = own_first == np.arange(len(items))
    return list(firsts.values()), is_first.cumsum()[own_first] - 1
