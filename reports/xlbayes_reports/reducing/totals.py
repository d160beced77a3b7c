"""A few totals for each group, whatever the order of the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from xlbayes_reports.files.table import Table
from xlbayes_reports.reducing.frame import Frame, Reader, read_frame
from xlbayes_reports.reducing.measures import Measure, Observations, Roles
from xlbayes_reports.reducing.readers import Labels
from xlbayes_reports.reducing.sums import Floats, ratio, sums_by, sums_of
from xlbayes_reports.reducing.total_rows import OneGroup, without_total_rows
from xlbayes_udfs.cells.labels import case_remarks
from xlbayes_workbooks.errors import InputError


@dataclass(frozen=True)
class Group:
    name: str
    rows: int  # those with a size above 0
    size: float
    total: float
    # The sum of size * (value / size - mean)^2 over rows, and of (size - 1) * sd^2 where rows have an SD.
    scatter: float


class Totals(Observations):
    """An outcome's rows by group. Each figure is worked out when first asked for."""

    def __init__(self, frame: Frame, labels: Labels, measure: Measure, total_rows: int = 0) -> None:
        super().__init__(frame, measure)
        self.labels, self.total_rows, self._given = labels, total_rows, frame
        self.used, self.left_out = len(self.frame), len(frame) - len(self.frame)
        self.has_words = measure.has_words
        self.remarks = [*frame.table.remarks, *case_remarks(list(labels.spellings))]

    @cached_property
    def ones(self) -> int:
        return int(np.count_nonzero(self.written == 1))

    @cached_property
    def others(self) -> int:
        """How many outcomes are neither 0 nor 1."""
        return int(np.count_nonzero(self.written != 0)) - self.ones

    @cached_property
    def rows(self) -> Floats:
        """How many have an outcome, for each label."""
        return sums_by(self.frame[self.labels], len(self.labels.names))

    @property
    def fewest_rows(self) -> int:
        return int(self.rows[self.rows > 0].min())

    @cached_property
    def group_sizes(self) -> Floats:
        return (
            self.rows if self.sizes is None else sums_by(self.frame[self.labels], len(self.rows), self.sizes)
        )

    @property
    def lost(self) -> list[str]:
        """The groups that have rows, but none with an outcome."""
        if isinstance(self.labels, OneGroup) or not self.left_out:
            return []
        codes = np.unique(self._given[self.labels][self.is_missing])
        return [self.labels.names[code] for code in codes if not self.rows[code]]

    @cached_property
    def groups(self) -> list[Group]:
        """In natural order of their names."""
        codes, names = self.frame[self.labels], self.labels.names
        weights = [] if self.sizes is None else [self.sizes]
        sizes = self.group_sizes
        rows = sums_by(codes, len(names), weights[0] > 0) if weights else self.rows
        totals = sums_by(codes, len(names), self.values)
        means = ratio(totals, sizes)
        if self.values.dtype == np.bool_ and not weights:
            scatter = totals * (1 - means)
        else:

            def deviations(part: slice, power: int) -> Floats:
                values, size = self.values[part], weights[0][part] if weights else None
                gaps: Floats = (values if size is None else ratio(values, size)) - means.take(codes[part])
                return gaps**power if size is None else gaps**power * size

            squares, left = (sums_of(codes, len(names), partial(deviations, power=at)) for at in (2, 1))
            # Taking off the square of what rounding left of the deviations leaves 0 where all are equal.
            scatter = squares - ratio(left**2, sizes)
        if self.inner_scatter is not None:
            scatter += sums_by(codes, len(names), self.inner_scatter)
        figures = zip(sizes.tolist(), totals.tolist(), np.maximum(scatter, 0).tolist(), strict=True)
        return [Group(names[at], int(rows[at]), *each) for at, each in enumerate(figures) if self.rows[at]]


def group_labels(table: Table, roles: Roles, most: int) -> Labels:
    if roles.group is None:
        return OneGroup(table.columns[0])
    too_many = (
        f"{table.name} has more groups in {roles.group.name} than the {most:,} that this template "
        f"takes. Is that the right column for --group? {table.listing()}"
    )
    return Labels(roles.group, most, too_many)


def reduce_table(table: Table, roles: Roles, most_groups: int, also: Sequence[Reader] = ()) -> Totals:
    labels, measure = group_labels(table, roles, most_groups), Measure(table, roles)
    frame = read_frame(table, [labels, *measure.readers, *also])
    frame, total_rows = without_total_rows(frame, labels, measure)
    totals = Totals(frame, labels, measure, total_rows)
    if np.count_nonzero(totals.rows) > most_groups:
        raise InputError(labels.too_many)
    return totals
