"""The table of totals that the experiment functions share, as cells: reading it and writing it."""

import math
import re
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np

from xlbayes.arrays import Array
from xlbayes.errors import OutOfRange, Unreadable
from xlbayes.experiments.estimates import Outcome
from xlbayes.experiments.totals import SIZE, VALUE, Totals, by_arm_and_day
from xlbayes_udfs.boundary.arguments import numbers_or_nan
from xlbayes_udfs.boundary.groups import Labels, labels_in
from xlbayes_udfs.cells import Cell, Grid, flat, is_blank, pass_on_errors, shown
from xlbayes_udfs.cells.dates import read_dates, without_time
from xlbayes_udfs.cells.labels import label, label_key
from xlbayes_udfs.cells.numbers import number_in

MOST_ARMS, MOST_DAYS, MOST_SEGMENTS, MOST_COVARIATES = 100, 20_000, 1000, 20
_PLAIN = ("arm", "day", "segment", "units", "total", "sd", "size", "nonzero")
_COVARIANCE = re.compile(r"cov\((.+?) ?, ?(.+)\)")


def day_of(cell: Cell) -> Cell:
    return cell // 1 if type(cell) is float else without_time(cell) if type(cell) is str else cell


def in_time(days: Labels) -> Labels:
    """In order of time, where they are numbers or dates."""
    times = [number_in(name) for name in days.names]
    if None in times:
        times = [day.toordinal() if day else None for day in read_dates(list(map(label, days.names)))]
    if None not in times:
        _, first, places = np.unique(np.array(times), return_index=True, return_inverse=True)
        days = Labels([days.names[at] for at in first], places[days.places])
    return days.at_most(MOST_DAYS, "days")


def unlabelled(rows: int) -> Labels:
    return Labels([""], np.zeros(rows, dtype=np.intp))


@dataclass(frozen=True)
class Table:
    rows: Totals
    arms: Labels
    days: Labels
    segments: Labels
    nonzero: Array | None = None

    def cells(self) -> Totals:
        """Arms by days."""
        shape = len(self.arms.names), len(self.days.names)
        return by_arm_and_day(self.rows, self.arms.places, self.days.places, shape)

    def __getitem__(self, chosen: Array) -> "Table":
        """Some of its rows, with all of its labels."""
        nonzero = None if self.nonzero is None else self.nonzero[chosen]
        return Table(self.rows[chosen], self.arms[chosen], self.days[chosen], self.segments[chosen], nonzero)

    def by_arm(self) -> Totals:
        return self.rows.merged(self.arms.places, (len(self.arms.names),))

    def merged(self) -> "Table":
        """With one row for each day, segment and arm that has units."""
        keys = np.array([each.places for each in (self.days, self.segments, self.arms)])
        flat_keys = np.ravel_multi_index(tuple(keys), keys.max(axis=1) + 1)
        _, first, places = np.unique(flat_keys, return_index=True, return_inverse=True)
        rows = self.rows.merged(places, first.shape)
        nonzero = None if self.nonzero is None else np.bincount(places, self.nonzero)
        return replace(self[first], rows=rows, nonzero=nonzero)[rows.units > 0]

    def settled(self, outcome: Outcome | None) -> Outcome:
        """The kind of outcome, which the totals must suit."""
        values, sizes = self.rows.values, self.rows.sizes
        is_count = (values >= 0) & (values == np.rint(values))
        is_share = is_count & (values <= sizes) & (sizes == np.rint(sizes))
        if outcome is None:
            is_coin = np.allclose(self.rows.scatter[:, VALUE, VALUE], values - values * self.rows.means[:, 0])
            if is_share.all() and (is_coin or self.rows.has_sizes or not self.rows.has_spread):
                return "yes/no"
            return "counts" if is_count.all() and not self.rows.has_spread else "averages"
        if outcome != "averages" and not (fits := is_share if outcome == "yes/no" else is_count).all():
            row = int(fits.argmin())
            raise OutOfRange(
                "{arm}: the total is {total} of {size}, which is not {what}; correct it or the outcome.",
                arm=label(self.arms.names[self.arms.places[row]]),
                total=values[row],
                size=sizes[row],
                what="a whole number of successes in whole trials"
                if outcome == "yes/no"
                else "a whole number, 0 or more",
            )
        return outcome

    def as_cells(self) -> Grid:
        """With headings, and only the columns that say something."""
        rows, width = self.rows, self.rows.sums.shape[1]
        has_sizes = rows.has_sizes
        names = ["total", "size", *(f"covariate {at - 1}" for at in range(2, width))]
        kept = [at for at in range(width) if at != SIZE or has_sizes]
        covariances = rows.scatter / np.where(rows.units > 1, rows.units - 1, np.nan)[:, None, None]
        columns = {"units": rows.units} | {names[at]: rows.sums[:, at] for at in kept}
        if rows.has_spread:
            columns["sd"] = np.sqrt(np.maximum(covariances[:, VALUE, VALUE], 0))
            for a, b in list(combinations_with_replacement(kept, 2))[1:]:
                columns[f"cov({names[a]}, {names[b]})"] = covariances[:, a, b]
        if self.nonzero is not None:
            columns["nonzero"] = self.nonzero
        cells: dict[str, list[Cell]] = {
            heading: [each.names[at] for at in each.places]
            for heading, each in (("arm", self.arms), ("day", self.days), ("segment", self.segments))
            if each.names != [""]
        }
        for heading, numbers in columns.items():
            cells[heading] = [None if math.isnan(each) else each for each in numbers.tolist()]
        return [list(cells), *map(list, zip(*cells.values(), strict=True))]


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
    nonzero = None if is_several.any() or sums[:, VALUE].min() < 0 else 1.0 * (sums[:, VALUE] > 0)
    return Table(
        rows if has_spread else rows.as_trials(),
        arms,
        in_time(columns.labels("day")),
        columns.labels("segment").at_most(MOST_SEGMENTS, "segments"),
        columns.numbers("nonzero", least=0, needed=True) if "nonzero" in columns.cells else nonzero,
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
