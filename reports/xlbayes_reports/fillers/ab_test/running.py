"""Running totals: how to notice them, and how to turn them into each period's own figures."""

from dataclasses import replace

import numpy as np

from xlbayes_reports.fillers.ab_test.cells import Cells
from xlbayes_reports.fillers.ab_test.export import Export
from xlbayes_reports.fillers.ab_test.moments import Moments
from xlbayes_reports.fillers.ab_test.plan import Asked
from xlbayes_reports.fillers.ab_test.sample import Sample
from xlbayes_reports.reducing.series import dwindle, is_last, only_grow, rows_before
from xlbayes_reports.reducing.sums import Amounts, Codes, Floats, Mask
from xlbayes_workbooks.errors import InputError

_MOST_TURNS = 0.2  # of the steps, that go back in time when rows are put in order of size
_MOST_SKIPPED = 0.5  # of the rows; beyond that the arms take turns


def undone(export: Export, cells: Cells, asked: Asked, rows: Sample, *, is_share: bool) -> Sample:
    """The rows as they are, unless the user says that they are running totals. Refuse what seems to be."""
    says, moments = export.plan.request.cumulative, rows.moments
    if says is False or (says is None and moments.values.dtype == np.bool_):
        return rows
    found = _series(export)
    if says is None:
        figures = found and (rows.own(found[0]), rows.own(found[1]), moments.values, moments.sizes)
        if figures and only_grow(*figures):
            raise InputError(
                f"{asked.value.name} only ever grows, like a running total. If each row includes those "
                "before it, say --cumulative; if each is one period's own, say --no-cumulative."
            )
        if figures and export.periods and not export.periods.are_dates and dwindle(*figures):
            name = export.periods.column.name
            raise InputError(
                f"{asked.value.name} only falls while the size stays the same, as if one lot of users were "
                f'followed. If so, keep one {name} with --where "{name}=..."; if not, say --no-cumulative.'
            )
        return rows
    if found is None:
        raise InputError(
            "--cumulative needs a series of rows for each arm or unit: name the periods with --date, and any "
            "units with --unit."
        )
    series, periods = map(rows.own, found)
    if export.pairing and (is_lone := _lacks_an_arm(rows.own(export.arms), periods)).any():
        # Its figures are in the next total, which then covers the same days in every arm.
        origins = rows.own(np.arange(len(export.frame)))[~is_lone]
        rows = Sample(moments.take(np.flatnonzero(~is_lone)), rows.cells[~is_lone], origins, rows.remarks)
        series, periods, moments = series[~is_lone], periods[~is_lone], rows.moments
    # Later totals are larger, whatever the periods are called. Only values of either sign need the periods.
    keys = [moments.sizes, moments.values if moments.values.min() >= 0 else None, periods]
    before = rows_before(series, *(each for each in keys if each is not None))
    later = before >= 0
    turns = np.sign(periods[later] - periods[before[later]])
    if min(np.sum(turns > 0), np.sum(turns < 0)) > _MOST_TURNS * len(turns):
        raise InputError(
            f"{asked.value.name} rises and falls, so it is no running total: leave out --cumulative."
        )
    if export.pairing and (steps := _increments(moments, before, is_share=is_share)):
        return replace(rows, moments=steps)
    # The last row of a series holds all that is known of it.
    last = is_last(before)
    if not export.repeats and moments.units is None and moments.sizes is not None:
        moments = Moments(moments.sizes, [moments.values, None], None)  # an arm's totals, and not one unit
    origins = rows.own(np.arange(len(export.frame)))[last]
    rows = Sample(moments.take(last), cells.at_the_end(rows.cells[last]), origins)
    remark = f"Only the last totals of {asked.name} are used, since earlier units add to its later steps."
    return rows.remarking(remark) if export.pairing else rows


def _series(export: Export) -> tuple[Codes, Codes] | None:
    """Where rows could be running totals: a code for each series of them, and each row's period."""
    periods, repeats = export.periods, export.repeats
    # Names such as Jan and Feb have no known order, which leaves that of the rows.
    order = periods.codes if periods and periods.is_timed else np.zeros_like(export.arms)
    if periods and repeats:
        return repeats.codes, order
    if periods and export.pairing:
        return export.pairing.without(periods.column, export.arms), order
    if periods or not export.measures[0].size or (export.unit and not repeats):
        return None
    return repeats.codes if repeats else export.arms, order


def _lacks_an_arm(arms: Codes, periods: Codes) -> Mask:
    """The rows of a period that some arm skips, having rows both before and after it."""
    has_rows = np.zeros((int(periods.max()) + 1, int(arms.max()) + 1), np.bool_)
    has_rows[periods, arms] = True
    is_running = np.logical_or.accumulate(has_rows) & np.logical_or.accumulate(has_rows[::-1])[::-1]
    is_skipped: Mask = np.isin(periods, np.nonzero(is_running & ~has_rows)[0])
    return is_skipped if is_skipped.mean() < _MOST_SKIPPED else np.zeros_like(is_skipped)


def _increments(totals: Moments, before: Codes, *, is_share: bool) -> Moments | None:
    """Each period's own figures, or None where a step is one that no new units could have made.

    That is so where totals were restated, or where users of earlier periods went on to convert.
    """

    def step(each: Amounts) -> Floats:
        return each - np.where(before >= 0, each[before], 0.0)

    units, nonzero, *sums = (
        None if each is None else step(each) for each in (totals.units, totals.nonzero, *totals.sums)
    )
    steps = Moments(units, sums, None, nonzero)
    sizes = np.ones(len(before)) if steps.sizes is None else steps.sizes
    is_wrong = (sizes < 0) | ((sizes == 0) & (steps.values != 0))
    if totals.values.min() >= 0:
        is_wrong |= (steps.values < 0) | (is_share & (steps.values > sizes))
    if not totals.scatter:
        return None if is_wrong.any() else Moments(units, sums, totals.scatter, nonzero)
    steps = steps.with_products(
        {pair: step(each + totals.of_means(pair)) for pair, each in totals.scatter.items()}
    )
    spreads = [each for (first, second), each in (steps.scatter or {}).items() if first == second]
    return None if is_wrong.any() or any(each.min() < 0 for each in spreads) else steps
