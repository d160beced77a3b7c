"""The cell of each row: its period, its segments and its arm."""

import math
from datetime import date

import numpy as np

from xlbayes_reports.fillers.ab_test.export import Export
from xlbayes_reports.fillers.ab_test.repeats import Repeats
from xlbayes_reports.reducing.sums import Codes, narrowest
from xlbayes_workbooks.errors import InputError

_MOST_CELLS = 5_000_000
_BLANK = "(blank)"


class Cells:
    """Codes rise with the period, so that the least among a unit's rows is where the unit entered."""

    def __init__(self, export: Export) -> None:
        self.periods = periods = export.periods and export.periods.coarsened()
        self._arms = export.arm_names
        self._days: list[date | str | None] = [*periods.names] if periods else [None]
        self._segments = [[name or _BLANK for name in each.names] for each in export.segments]
        self._shape = [len(self._days), *map(len, self._segments), len(self._arms)]
        self.count = math.prod(self._shape)
        if self.count > _MOST_CELLS:
            raise InputError(
                f"The segments, periods and arms make {self.count:,} combinations, and the most is "
                f"{_MOST_CELLS:,}: give fewer --by columns at a time."
            )
        parts = [periods.codes if periods else None, *(export.frame[each] for each in export.segments)]
        self.of_rows: Codes = export.arms.astype(narrowest(self.count), copy=False)
        for at, part in enumerate(parts):
            if part is not None:
                step = math.prod(self._shape[at + 1 :])
                self.of_rows = self.of_rows + part.astype(self.of_rows.dtype) * step

    def of_units(self, units: Repeats) -> Codes:
        if self.count == len(self._arms):
            return units.arm
        cells = np.full(units.count, self.count - 1, self.of_rows.dtype)
        np.minimum.at(cells, units.codes, self.of_rows)
        return cells

    def at_the_end(self, cells: Codes) -> Codes:
        """The same arms and segments, in the last period."""
        in_a_period = self.count // len(self._days)
        return cells % in_a_period + (self.count - in_a_period)

    def arms_of(self, cells: Codes) -> Codes:
        return cells if self.count == len(self._arms) else cells % len(self._arms)

    def labels(self, cell: int) -> tuple[str, date | str | None, tuple[str, ...]]:
        day, *segments, arm = np.unravel_index(cell, self._shape)
        names = tuple(each[at] for each, at in zip(self._segments, segments, strict=True))
        return self._arms[arm], self._days[day], names
