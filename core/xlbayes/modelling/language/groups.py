"""The labels in a model's data, by which a line such as theta[school] has one quantity for each."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from xlbayes.arrays import Array
from xlbayes.errors import Unreadable
from xlbayes.modelling.graph.nodes import Axis, Node, ancestry, by_row, constant, restricted
from xlbayes.modelling.language.grammar import key_of, names_in
from xlbayes.modelling.language.lines import Line, nearest
from xlbayes.modelling.language.table import Table


class Groups:
    def __init__(self, lines: Mapping[str, Line], table: Table, rows: Axis) -> None:
        self._lines, self._table, self._rows = lines, table, rows
        self._axes: dict[str, Axis] = {}
        self._indexes = {key_of(line.index or "") for line in lines.values()} & table.headings.keys()
        # With no observed line, the rows are a list of things, of which none may be lost.
        self._is_list = lines.keys().isdisjoint(table.headings)

    def axis(self, index: str) -> Axis:
        """The labels of that column, and of any other by which its lines are read, as home and away teams.

        Those of the fitted rows come first, so that rows to predict only add to the end.
        """
        if (key := key_of(index)) in self._axes:
            return self._axes[key]
        table = self._table
        indexed = {own for own, line in self._lines.items() if key_of(line.index or "") == key}
        used = (name for line in self._lines.values() for name in names_in(line.syntax))
        others = (
            key_of(name.index or "") for name in used if key_of(name.text) in indexed and not name.quoted
        )
        columns = [table.labels(own) for own in dict.fromkeys([key, *others]) if own in table.headings]
        old = dict.fromkeys(
            label for cells in columns for label in cells[: table.fitted] if label is not None
        )
        labels = tuple(
            old | dict.fromkeys(label for cells in columns for label in cells if label is not None)
        )
        if not labels:
            advice = nearest(index, table.columns, "give data with that heading")
            raise Unreadable(f"The data has no labels under {index}; {advice}.")
        rows, positions = (self._rows, self.positions(labels, key)) if key in table.headings else (None, None)
        return self._axes.setdefault(
            key, Axis(len(labels), key, labels, rows, positions, np.arange(len(old)))
        )

    def positions(self, labels: Sequence[str], key: str) -> Array:
        """For each row, the place of its label in that column, or -1 for a blank."""
        places: dict[str | None, int] = {label: place for place, label in enumerate(labels)} | {None: -1}
        try:
            return np.array([places[label] for label in self._table.labels(key)], dtype=np.intp)
        except KeyError as error:
            heading = self._table.headings[key]
            raise Unreadable(f"The label {error} of {heading} has no quantity; check its spelling.") from None

    def matching(self, key: str, label: str) -> Node:
        """1 on the rows that have that label in that column."""
        cells = self._table.labels(key)
        known = list(dict.fromkeys(cell for cell in cells if cell is not None))
        wanted = known[place_of(label, known, self._table.headings[key])]
        matches = [math.nan if cell is None else cell == wanted for cell in cells]
        return constant(matches, self._rows, frozenset([key]))

    def require_labels(self, columns: frozenset[str]) -> None:
        """In a list, a row that has its figures in these columns must have its labels too."""
        table, indexes = self._table, columns & self._indexes
        if not self._is_list or indexes == columns:
            return
        has_figures = np.all([table.filled(key) for key in columns - indexes], axis=0)
        for key in sorted(indexes):
            if (blank := np.flatnonzero(has_figures & ~table.filled(key))).size:
                raise Unreadable(
                    f"The column {table.headings[key]} is blank in {table.place(blank[0])}; give that row a "
                    "label, or clear it."
                )

    def require_single_rows(self, axis: Axis, function: str) -> None:
        """In a list, a label that repeats may be one thing or two, unless other labels name each row."""
        if not (self._is_list and axis.name in self._indexes):
            return
        repeated = {key: _repeated(self._table.labels(key)[: self._table.fitted]) for key in self._indexes}
        if all(repeated.values()):
            raise Unreadable(
                f'The column {self._table.headings[axis.name]} has "{repeated[axis.name][0][:40]}" on '
                f"several rows, which {function} would count once; give each row a label of its own."
            )

    def by_label(self, axis: Axis, node: Node) -> Node:
        """A value on the rows, which must be the same on all those of a label, as one for each label."""
        if node.axis in (None, axis):
            return node
        node, index = by_row(node), axis.index
        labelled = np.flatnonzero(index >= 0) if axis.rows else np.arange(0)
        found, firsts = np.unique(index[labelled] if axis.rows else [], return_index=True)
        if len(found) < axis.size:
            raise Unreadable(f"Some labels have no row of their own in a column {axis.name}; add one.")
        firsts = labelled[firsts]
        self.require_labels(node.columns | {axis.name})
        for key in sorted(node.columns):
            cells, filled = self._table.cells(key), self._table.filled(key)
            differs = filled[labelled] & (cells[labelled] != cells[firsts[index[labelled]]])
            if wrong := [*labelled[differs], *firsts[~filled[firsts]]]:
                raise Unreadable(
                    f"The column {self._table.headings[key]} must have one value for each {axis.name}, "
                    f"but is blank or differs for {axis.labels[index[wrong[0]]]}."
                )
        picked = restricted(node, firsts, axis)
        # Those columns are settled now, whatever is blank in them further down.
        for part in ancestry([picked]):
            if part.axis is axis:
                part.columns = frozenset()
        return picked


def _repeated(labels: Sequence[str | None]) -> list[str]:
    return [label for label, count in Counter(labels).items() if label is not None and count > 1]


def place_of(label: str, labels: Sequence[str], owner: str, others: Iterable[str] = ()) -> int:
    """The label as it is spelled, or else in another letter case."""
    alike = [place for place, own in enumerate(labels) if own == label]
    alike = alike or [place for place, own in enumerate(labels) if key_of(own) == key_of(label)]
    if len(alike) != 1:
        listed = ", ".join(labels[:6]) + ", ..." * (len(labels) > 6)
        advice = nearest(label, [*labels, *others], f"it has {listed}")
        raise Unreadable(f'There is no "{label[:40]}" in {owner}; {advice}.')
    return alike[0]
