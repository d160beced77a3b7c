"""From a user's own columns to the table of totals."""

import numpy as np

from xlbayes import validate
from xlbayes.arrays import Array, spread_out
from xlbayes.errors import OutOfRange, Unreadable
from xlbayes.experiments.totals import Totals
from xlbayes.model import Outcomes
from xlbayes_udfs.boundary.groups import Labels
from xlbayes_udfs.boundary.observations import Observed, observations_in
from xlbayes_udfs.cells import Grid, flat, shaped_like, shown, transposed
from xlbayes_udfs.functions.experiments import table
from xlbayes_udfs.functions.experiments.table import Table
from xlbayes_udfs.registry import Section, worksheet


@worksheet(Section.EXPERIMENTS, '=INDEX(AB_TOTALS({"A";"A";"A";"B";"B"}, {2;4;9;5;7}), 2, 4)', 3.60555128)
def AB_TOTALS(
    arms: Grid,
    values: Grid,
    sizes: Grid | None = None,
    days: Grid | None = None,
    segments: Grid | None = None,
    covariates: Grid | None = None,
    units: Grid | None = None,
    cap: float | None = None,
) -> Grid:
    """An experiment's rows, reduced to the table of totals that the other AB functions take.

    The result has a heading row, and a row for each arm, day and segment: its units, their total and their
    SD, with further columns for sizes and covariates. A warehouse can compute the same table. A row whose
    value is blank is left out.

    arms: the arm of each row
    values: the outcome of each row: 1 or 0, yes or no, a count or an amount
    sizes: what the values are out of, such as sessions; or 1, to count each unit's rows
    days: the date of each row; a unit belongs to its first
    segments: a label for each row, such as its country
    covariates: one or more columns that were measured before the test
    units: the user or store of each row, where one has several; its rows are added up
    cap: the most that a unit's value may be, or below 1 a percentile, such as 99.9%
    """
    if len(values[0]) > 1:
        raise Unreadable("values must be one column; take one metric at a time.")
    observed = observations_in(values, "values", Outcomes.TWO_WAY)
    if not (count := len(observed.values)):
        raise Unreadable("values has no outcomes; fill it in.")

    def beside(grid: Grid | None, name: str) -> Labels:
        return table.unlabelled(count) if grid is None else observed.labels_beside(grid, name)

    arm = beside(arms, "arms").at_most(table.MOST_ARMS, "arms").in_order()
    day = table.in_time(beside(days and shaped_like(days, list(map(table.day_of, flat(days)))), "days"))
    segment = beside(segments, "segments").at_most(table.MOST_SEGMENTS, "segments").in_order()
    unit = beside(units, "units") if units else Labels([], np.arange(count))
    first = _first_rows(unit.places, day.places)
    if (strays := arm.places != arm.places[first][unit.places]).any():
        raise OutOfRange(
            "The unit {name} is in more than one arm; leave such units out, or correct them.",
            name=shown(unit.names[unit.places[strays.argmax()]]),
        )
    sums = _by_unit(observed, unit.places, first, sizes, covariates)
    if cap is not None:
        sums[:, 0] = np.minimum(sums[:, 0], _limit(sums[:, 0], cap))
    no_scatter = np.broadcast_to(0.0, (*sums.shape, sums.shape[1]))
    each_unit = Totals(np.ones(len(first)), sums, no_scatter, has_spread=True)
    is_amount = sizes is None and sums[:, 0].min() == 0 and not np.isin(sums[:, 0], (0, 1)).all()
    nonzero = 1.0 * (sums[:, 0] > 0) if is_amount else None
    return Table(each_unit, arm[first], day[first], segment[first], nonzero).merged().as_cells()


def _first_rows(units: Array, days: Array) -> Array:
    """For each unit, the first of its rows on the first of its days."""
    earliest = np.full(units.max() + 1, np.iinfo(np.intp).max)
    np.minimum.at(earliest, units, days * len(units) + np.arange(len(units)))
    return earliest % len(units)


def _by_unit(
    observed: Observed, units: Array, first: Array, sizes: Grid | None, covariates: Grid | None
) -> Array:
    """Each unit's value and size, added up, and the covariates of its first row."""
    columns = [np.bincount(units, validate.finite("values", observed.values)), np.ones(len(first))]
    if sizes is not None:
        own = validate.non_negative("sizes", observed.beside(sizes, "sizes"))
        columns[1] = np.bincount(units, spread_out(own, units.shape))
    if covariates and len(covariates[0]) > table.MOST_COVARIATES:
        raise OutOfRange(f"covariates has more than {table.MOST_COVARIATES} columns; keep the best few.")
    for column in transposed(covariates or []):
        own = observed.beside([column], "covariates")
        columns.append(spread_out(validate.finite("covariates", own), units.shape)[first])
    return np.column_stack(columns)


def _limit(values: Array, cap: float) -> float:
    validate.positive("cap", cap)
    limit = cap if cap >= 1 else float(np.quantile(values, cap, method="inverted_cdf"))
    if limit <= values.min():
        raise OutOfRange("cap would make every value {limit}; give a higher one.", limit=limit)
    return limit
