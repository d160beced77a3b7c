"""The table of totals that the experiment functions share, and its cells."""

import math
import re
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np

from xlbayes.arrays import Array
from xlbayes.errors import OutOfRange, Unreadable
from xlbayes.experiments.estimates import Outcome
from xlbayes.experiments.totals import SIZE, VALUE, Totals, by_arm_and_day
from xlbayes_udfs.boundary.groups import Labels
from xlbayes_udfs.cells import Cell, Grid, shown
from xlbayes_udfs.cells.dates import read_dates, without_time
from xlbayes_udfs.cells.labels import label, label_key
from xlbayes_udfs.cells.numbers import number_in

MOST_ARMS, MOST_DAYS, MOST_SEGMENTS, MOST_COVARIATES = 100, 20_000, 1000, 20


def day_of(cell: Cell) -> Cell:
    return cell // 1 if type(cell) is float else without_time(cell) if type(cell) is str else cell


def in_time(days: Labels) -> Labels:
    """In order of time, where they are numbers, dates, or numbered like Week 1."""
    times = [number_in(name) for name in days.names]
    if None in times:
        times = [day.toordinal() if day else None for day in read_dates(list(map(label, days.names)))]
    if None not in times:
        _, first, places = np.unique(np.array(times), return_index=True, return_inverse=True)
        days = Labels([days.names[at] for at in first], places[days.places])
    elif len({re.sub("[0-9]+", "", label_key(name)) for name in days.names}) == 1:
        days = days.in_order()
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

    def place_of_arm(self, cell: Cell, argument: str) -> int:
        if (place := self.arms.find(cell)) is None:
            raise Unreadable(
                "{argument} has {cell}, which is none of the arms with data: {names}.",
                argument=argument,
                cell=shown(cell),
                names=", ".join(map(label, self.arms.names)),
            )
        return place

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
