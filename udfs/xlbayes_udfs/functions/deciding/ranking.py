"""Ranking a table, for spreadsheets that have no SORT, and for tables too long for RANK filled down."""

from typing import Literal

import numpy as np

from xlbayes import validate
from xlbayes_udfs.boundary.lists import numbers_in
from xlbayes_udfs.cells import Grid, is_blank
from xlbayes_udfs.registry import Section, worksheet


@worksheet(Section.DECIDING, '=INDEX(BAYES_RANK({"A",0.2;"B",0.5;"C",0.3}, 2), 2, 2)', "C")
def BAYES_RANK(table: Grid, column: int, best: Literal["highest", "lowest"] = "highest") -> Grid:
    """A table's rows, best first, behind a column of ranks.

    Figures equal to 12 digits share a rank and keep their order. Rows with no figure come last, and
    have no rank. Use it on the estimates of HIERARCHICAL_SUMMARY or POSTERIOR_MEAN.

    table: the rows to rank, with no heading
    column: which of its columns holds the figures, from 1
    best: "highest" (default) or "lowest"
    """
    validate.count("column", column, 1, len(table[0]))
    figures = [row[column - 1] for row in table]
    rows: Grid = []
    if not all(map(is_blank, figures)):
        positions, values = numbers_in([figures], "The column to rank")
        keys = np.array([f"{value:.12g}" for value in values.tolist()], float) * (
            1 if best == "lowest" else -1
        )
        order = keys.argsort(kind="stable")
        ranks = 1.0 + keys[order].searchsorted(keys[order])
        rows = [
            [rank, *table[at]] for rank, at in zip(ranks.tolist(), positions[order].tolist(), strict=True)
        ]
    return rows + [["", *row] for row, figure in zip(table, figures, strict=True) if is_blank(figure)]
