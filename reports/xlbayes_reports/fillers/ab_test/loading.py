"""An export's rows in memory: the columns that were asked for, and those that may say what the rows are."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from xlbayes_reports.files import FileColumn
from xlbayes_reports.fillers.ab_test import units
from xlbayes_reports.fillers.ab_test.hints import names_an_id, names_things
from xlbayes_reports.fillers.ab_test.periods import Days, Periods, likely_dates
from xlbayes_reports.fillers.ab_test.plan import NEEDS, Asked, Plan
from xlbayes_reports.grouped import check_enough
from xlbayes_reports.headings import names_people
from xlbayes_reports.reducing import Totals
from xlbayes_reports.reducing.frame import Frame, Reader, read_frame
from xlbayes_reports.reducing.keys import Keys, has_no_key, spelled_as
from xlbayes_reports.reducing.measures import Measure, numbers
from xlbayes_reports.reducing.readers import Labels, recoded
from xlbayes_reports.reducing.sums import Codes, Mask, sums_by
from xlbayes_reports.reducing.total_rows import PERHAPS_TOTALS, without_total_rows
from xlbayes_reports.reducing.totals import group_labels
from xlbayes_udfs.cells.words import TOTALS
from xlbayes_workbooks.errors import InputError

_MOST_SEGMENTS = 2000


class Loaded:
    """`frame` has the rows with some outcome. `pairs_by` is a column that stands in for a date."""

    def __init__(self, plan: Plan, pairs_by: FileColumn | None = None) -> None:
        self.plan, table, request = plan, plan.table, plan.request
        self.labels = group_labels(table, plan.metrics[0].roles, NEEDS.most_groups)
        self.measures = [Measure(table, metric.roles) for metric in plan.metrics]
        self.segments = [Labels(each, _MOST_SEGMENTS, _too_many_segments(each)) for each in plan.by]
        further = [*plan.covariates, *plan.products.values(), *plan.nonzero.values()]
        further += [metric.count for metric in plan.metrics if metric.count]
        self.numbers = {column: numbers(table, column, request.decimal_mark) for column in further}
        free = [column for column in table.columns if column not in plan.used]
        date = plan.date or pairs_by or (likely_dates([*free, *plan.by]) if request.date is None else None)
        self._days = Days(date) if date else None
        whole, sampled = self._worth_reading(free)
        self.keys = {column: Keys(column) for column in whole}
        self.sampled = {column: Keys(column, is_sampled=True) for column in sampled}
        self.other_keys = {column: Keys(column) for column in units.labels_among(free) if column not in whole}

        frame = read_frame(table, self._readers(), later=self.other_keys.values())
        self._data, total_rows = self._without_totals(frame)
        self.primary = Totals(self._data, self.labels, self.measures[0], total_rows)
        check_enough(self.primary, NEEDS)
        is_arm = self.primary.rows > 0
        if is_arm.sum() > NEEDS.most_groups:
            raise InputError(self.labels.too_many)
        self.arm_names = [name for name, has_rows in zip(self.labels.names, is_arm, strict=True) if has_rows]
        self._arm_codes = (np.cumsum(is_arm) - 1).astype(np.int8)
        self.frame = self._data
        is_idle = reduce(np.logical_and, (measure.is_missing(self.frame) for measure in self.measures))
        self.leave_out(is_idle if is_arm.all() else is_idle | ~is_arm[self.frame[self.labels]])

    def leave_out(self, rows: Mask) -> None:
        self.frame = self.frame.without(rows)
        self.arms: Codes = recoded(self.frame[self.labels], self._arm_codes)  # into `arm_names`
        is_named = self.plan.date is not None
        self.periods: Periods | None = (
            self._days.periods(self.frame, is_named=is_named) if self._days else None
        )

    @property
    def may_be_totals(self) -> bool:
        return bool(self.measures[0].size or self.plan.doubt_of_size)

    def rows_of(self, metric: Asked) -> Totals:
        measure = self.measures[self.plan.metrics.index(metric)]
        if measure is self.primary.measure and self.primary.frame is self.frame and not self.primary.left_out:
            return self.primary
        rows = Totals(self.frame, self.labels, measure)
        for name, count in zip(self.labels.names, rows.rows, strict=True):
            if not count and name in self.arm_names:
                raise InputError(f"The arm {name} has no {metric.name} in any row.")
        return rows

    def share_missing(self, measure: Measure) -> float:
        """Of the rows, apart from those of periods whose outcome has yet to come in for any arm."""
        if not (is_missing := measure.is_missing(self._data)).any():
            return 0.0
        if self._days and self.periods:
            days = self._data[self._days]
            is_missing = is_missing[sums_by(days, len(self._days.spellings), ~is_missing)[days] > 0]
        return float(is_missing.mean())

    def _worth_reading(self, free: list[FileColumn]) -> tuple[list[FileColumn], list[FileColumn]]:
        """The columns that may be units or pair the arms' totals, and those that a sample can rule out."""
        plan = self.plan
        if plan.unit or plan.request.unit is not None:
            return [plan.unit] if plan.unit else [], []
        things = [each for each in plan.covariates if names_an_id(each) or names_things(each)]
        labels = units.labels_among([*free, *plan.by, *things, *filter(None, [plan.date])])
        if self.may_be_totals and not any(map(names_people, labels)):
            return labels, []
        possible, shared = units.possible_units(plan.table, labels, plan.group)
        # In a file that is sorted by its outcome, a few blocks could all have the same one.
        is_mixed = len(plan.metrics[0].value.sample) > 1
        if self.may_be_totals or not is_mixed or not plan.table.is_long:
            return [each for each in labels if each in possible or each in shared], []
        return possible, shared

    def _readers(self) -> Iterator[Reader]:
        yield from (self.labels, *self.segments, *self.numbers.values())
        yield from (*self.keys.values(), *self.sampled.values())
        yield from (reader for measure in self.measures for reader in measure.readers)
        if self._days:
            yield self._days

    def _without_totals(self, frame: Frame) -> tuple[Frame, int]:
        frame, count = without_total_rows(frame, self.labels, self.measures[0])
        for keys in self.keys.values() if self.measures[0].size else ():
            rest = frame.without(self._subtotals(frame, frame[keys]))
            frame, count = rest, count + len(frame) - len(rest)
        return frame, count

    def _subtotals(self, frame: Frame, keys: Codes) -> Mask:
        """Rows under Total, All or nothing that add up their arm's others, as ROLLUP writes them."""
        is_total: Mask = has_no_key(keys) | spelled_as(
            keys, [*TOTALS, *PERHAPS_TOTALS, "grand total", "(all)"]
        )
        measure, arms, count = self.measures[0], frame[self.labels], len(self.labels.names)
        for reader in filter(None, (measure.size, None if measure.roles.value_is_mean else measure.value)):
            if is_total.any():
                figures = np.nan_to_num(frame[reader]) * 1.0
                is_total &= np.allclose(
                    2 * sums_by(arms, count, figures, is_total), sums_by(arms, count, figures)
                )
        return is_total


def _too_many_segments(column: FileColumn) -> str:
    return f"{column.name} has over {_MOST_SEGMENTS:,} values, too many for --by: group them into fewer."
