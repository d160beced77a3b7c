"""Reading the table of totals from a range, as AB_TOTALS wrote it or as someone typed it."""

import math
import re
from itertools import combinations_with_replacement

import numpy as np

from xlbayes.arrays import Array
from xlbayes.errors import OutOfRange, Unreadable
from xlbayes.experiments.totals import VALUE, Totals
from xlbayes_udfs.boundary.arguments import numbers_or_nan
from xlbayes_udfs.boundary.groups import Labels, labels_in
from xlbayes_udfs.cells import Cell, Grid, flat, is_blank, label_key, pass_on_errors, shown
from xlbayes_udfs.cells.words import TOTALS
from xlbayes_udfs.functions.experiments.table import (
    MOST_ARMS,
    MOST_COVARIATES,
    MOST_SEGMENTS,
    Table,
    day_of,
    in_time,
    unlabelled,
)

_PLAIN = ("arm", "day", "segment", "units", "total", "sd", "size", "nonzero")
_COVARIANCE = re.compile(r"cov\((.+?) ?, ?(.+)\)")


def table_in(grid: Grid) -> Table:
    columns = _Columns(grid)
    names = ["total", "size", *(name for name in columns.cells if name.startswith("covariate"))]
    if len(names) - 2 > MOST_COVARIATES:
        raise OutOfRange(f"totals has more than {MOST_COVARIATES} covariates; keep the best few.")
    units = np.nan_to_num(columns.numbers("units", least=0), nan=1.0)
    sizes = columns.numbers("size", least=0, needed=True) if "size" in columns.cells else units
    sums = np.column_stack(
        [sizes if name == "size" else columns.numbers(name, needed=True) for name in names]
    )
    if (is_impossible := (units == 0) & ((sizes > 0) | (sums[:, VALUE] != 0))).any():
        raise OutOfRange(f"Row {columns.rows[is_impossible.argmax()]} of totals has 0 units; correct it.")
    sds, is_several = columns.numbers("sd", least=0), (units != 1) & (units != 0)
    scatter = np.zeros((len(units), len(names), len(names)))
    if has_spread := not np.isnan(sds[is_several]).any():
        for a, b in combinations_with_replacement(range(len(names)), 2):
            if is_several.any() and {names[a], names[b]} <= columns.cells.keys():
                own = columns.covariances(names[a], names[b], is_several) if b else sds**2
                scatter[:, a, b] = scatter[:, b, a] = np.where(units > 1, own * (units - 1), 0)
    rows = Totals(units, sums, scatter, has_spread)
    arms = columns.labels("arm").at_most(MOST_ARMS, "arms")
    if "" in arms.names:
        raise Unreadable("A row of totals has no arm; fill it in, or clear the row.")
    days, segments = columns.labels("day"), columns.labels("segment").at_most(MOST_SEGMENTS, "segments")
    for labels in (days, segments):
        _refuse_subtotals(labels, units)
    nonzero = None if is_several.any() or sums[:, VALUE].min() < 0 else 1.0 * (sums[:, VALUE] > 0)
    return Table(
        rows if has_spread else rows.as_trials(),
        arms,
        in_time(days),
        segments,
        columns.numbers("nonzero", least=0, needed=True) if "nonzero" in columns.cells else nonzero,
    )


def _refuse_subtotals(labels: Labels, units: Array) -> None:
    for at in np.flatnonzero(2 * np.bincount(labels.places, units) == units.sum()):
        if label_key(labels.names[at]) in (*TOTALS, "all", "overall"):
            raise Unreadable(
                "In totals, the rows of {name} add up the others; leave them out.",
                name=shown(labels.names[at]),
            )


class _Columns:
    """The filled rows of a table, by heading. A column with nothing in it is as good as absent."""

    def __init__(self, grid: Grid) -> None:
        pass_on_errors(flat(grid))
        self.rows = [
            at for at, row in enumerate(grid, 1) if type(row[-1]) is float or not all(map(is_blank, row))
        ]
        self.cells: dict[str, list[Cell]] = {}
        for heading, *cells in zip(*(grid[at - 1] for at in self.rows), strict=True):
            if all(map(is_blank, cells)):
                continue
            name = label_key(heading or "")
            if pair := _COVARIANCE.fullmatch(name):
                name = self._covariance(pair[1], pair[2])
            if name in self.cells or not (pair or name in _PLAIN or name.startswith("covariate")):
                raise Unreadable(
                    "totals has the heading {heading}, which is unknown or repeated; make the table with "
                    "AB_TOTALS, or head its columns arm, day, segment, units, total and sd.",
                    heading=shown(heading),
                )
            self.cells[name] = cells
        del self.rows[:1]
        if not {"arm", "total"} <= self.cells.keys():
            raise Unreadable("totals needs columns headed arm and total, with rows below; see AB_TOTALS.")

    @staticmethod
    def _covariance(one: str, other: str) -> str:
        return "cov({}, {})".format(*sorted((one, other), reverse=True))

    def labels(self, name: str) -> Labels:
        if name not in self.cells:
            return unlabelled(len(self.rows))
        return labels_in(list(map(day_of, self.cells[name])) if name == "day" else self.cells[name])

    def covariances(self, one: str, other: str, needed: Array) -> Array:
        return self.numbers(self._covariance(one, other), needed=needed)

    def numbers(self, name: str, least: float = -math.inf, needed: Array | bool = False) -> Array:
        """NaN where a cell is blank."""
        if name not in self.cells and not np.any(needed):
            return np.full(len(self.rows), np.nan)
        cells = self.cells.get(name, [None] * len(self.rows))
        values = numbers_or_nan(cells)
        needed = np.broadcast_to(needed, values.shape)
        for at in np.flatnonzero(~(np.isfinite(values) & (values >= least))):
            if needed[at] or not is_blank(cells[at]):
                raise Unreadable(
                    "In row {row} of totals, {name} is {cell}, but must be a number{rule}; correct it.",
                    row=self.rows[at],
                    name=name,
                    cell=shown(cells[at]),
                    rule=", 0 or more" * (least == 0),
                )
        return values
