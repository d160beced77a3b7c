"""A report's data: an experiment's totals, as the tables that the AB functions take."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlbayes.arrays import Array
from xlbayes.experiments.arms import analyse
from xlbayes.experiments.influence import deciding_day, deciding_unit
from xlbayes.experiments.totals import Totals
from xlbayes_udfs.boundary.groups import Labels
from xlbayes_udfs.cells import Cell
from xlbayes_udfs.functions.experiments.table import Table
from xlbayes_workbooks.kit import Book, style
from xlbayes_workbooks.templates.ab_test.experiment import Experiment, Metric, Total
from xlbayes_workbooks.templates.ab_test.plan import Measure, Outlier, Plan, Segmenting

_MOST_SEGMENTS = 30
_DAYS_IN = {"day": 1, "week": 7, "month": 30}
_OTHERS = "All others"
_MOSTLY_ABOVE_ZERO = 0.8  # of the units, beyond which an amount is not worth splitting into parts


class Reported:
    """`plan` describes the experiment, and `write` adds the sheet of totals that it names."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._tables: list[tuple[str, str, Table]] = []
        primary = experiment.metrics[0]
        measures = [self._measure(at, metric) for at, metric in enumerate(experiment.metrics, 1)]
        arms = self._table(primary.totals).by_arm()
        days = len({total.day for total in primary.totals})
        is_dated = experiment.is_timed and primary.totals[0].day is not None
        self.plan = Plan(
            experiment.arms,
            experiment.control,
            measures,
            unit=experiment.unit,
            size_name=primary.size_name,
            is_amount=primary.totals[0].nonzero is not None,
            is_large=primary.outcome != "averages" or bool(abs(arms.values).min() >= 1000),
            period=experiment.period,
            days_in_a_period=_DAYS_IN.get(experiment.period, 0) if is_dated else 0,
            subjects=experiment.subjects,
            days=days if days > 1 and experiment.is_timed else 0,
            segmentings=[self._segmenting(at, heading) for at, heading in enumerate(experiment.by)],
            covariates=experiment.covariates,
            unused=experiment.unused,
            assumptions=experiment.assumptions,
        )

    def _measure(self, number: int, metric: Metric) -> Measure:
        name, table = f"table_{number}", self._table(metric.totals)
        searched, found = None, None
        if not table.cells().has_spread and len(table.days.names) > 1:
            searched, found = self._experiment.period, self._deciding_day(metric, table)
        elif metric.extremes:
            searched, found = self._experiment.unit, self._deciding_unit(metric, table)
        self._tables.append((name, metric.name, table))
        if found:
            self._tables.append((f"{name}_rest", f"{metric.name}, without one {searched}", found[1]))
        has_parts = (
            metric.outcome != "yes/no"
            and table.nonzero is not None
            and table.rows.has_spread
            and not table.rows.has_sizes
            and 0 < table.nonzero.sum() < _MOSTLY_ABOVE_ZERO * table.rows.units.sum()
            and (metric.outcome == "averages" or table.rows.values.sum() > 2 * table.nonzero.sum())
        )
        return Measure(
            number,
            metric.name,
            metric.outcome,
            metric.best,
            metric.guardrail,
            str(bool(has_parts)).upper(),
            outlier=found[0] if found else None,
            searched=searched,
        )

    def _deciding_unit(self, metric: Metric, table: Table) -> tuple[Outlier, Table] | None:
        places = np.array([table.arms.names.index(each.total.arm) for each in metric.extremes])
        sums = np.array([each.total.sums for each in metric.extremes], dtype=float)
        if (found := deciding_unit(table.by_arm(), places, sums)) is None:
            return None
        extreme = metric.extremes[found]
        own = extreme.total
        # Adding it with a negative count takes it out.
        less = replace(own, units=-1, sums=[-each for each in own.sums], nonzero=-float(own.sums[0] != 0))
        outlier = Outlier(f"{extreme.where}, with {_amount(*own.sums[:2])}", self._row_of(own.arm))
        return outlier, self._table([*metric.totals, less])

    def _deciding_day(self, metric: Metric, table: Table) -> tuple[Outlier, Table] | None:
        cells = table.cells()
        if analyse(cells, metric.outcome).day_dispersion <= 1 or (found := deciding_day(cells)) is None:
            return None
        arm, day = str(table.arms.names[found[0]]), table.days.names[found[1]]
        description = f"{day}, with {_amount(cells.values[found], cells.sizes[found])} for {arm}"
        return Outlier(description, self._row_of(arm)), table[table.days.places != found[1]]

    def _row_of(self, arm: str) -> int:
        return self._experiment.arms.index(arm) + 1

    def _segmenting(self, position: int, heading: str) -> Segmenting:
        primary = self._experiment.metrics[0]
        sizes: dict[str, float] = {}
        for total in primary.totals:
            sizes[total.segments[position]] = sizes.get(total.segments[position], 0) + total.units
        largest = sorted(sizes, key=lambda name: (-sizes[name], name))
        kept = largest if len(largest) <= _MOST_SEGMENTS else largest[: _MOST_SEGMENTS - 1]
        names = {name: name.strip() or "(blank)" for name in kept}
        segments = _labels([names.get(total.segments[position], _OTHERS) for total in primary.totals])
        table = replace(self._table(primary.totals), segments=segments.in_order(), nonzero=None)
        name = f"table_by_{position + 1}"
        self._tables.append((name, f"{primary.name} by {heading}", table))
        return Segmenting(heading, name, len(segments.names))

    def _table(self, totals: Sequence[Total]) -> Table:
        sums = np.array([total.sums for total in totals], dtype=float)
        none = np.zeros((sums.shape[1],) * 2)
        rows = Totals(
            np.array([total.units for total in totals], dtype=float),
            sums,
            np.array([none if total.scatter is None else total.scatter for total in totals], dtype=float),
            any(total.scatter is not None for total in totals),
        )
        nonzero: Array = np.array([total.nonzero for total in totals], dtype=float)
        return Table(
            rows if rows.has_spread else rows.as_trials(),
            _labels([total.arm for total in totals]),
            _labels(["" if total.day is None else str(total.day) for total in totals]),
            _labels([""] * len(totals)),
            None if np.isnan(nonzero).any() else nonzero,
        )

    def write(self, book: Book) -> None:
        grids = [(name, title, table.merged().as_cells()) for name, title, table in self._tables]
        widths = [width for *_, cells in grids for width in (*[13.0] * len(cells[0]), 3.0)]
        sheet = book.workings("Totals", "all that the results rest on, as AB_TOTALS lays it out.", widths)
        top, left = sheet.row + 1, 1
        for name, title, (headings, *rows) in grids:
            sheet.put(top - 1, left, title, style.HEADING)
            sheet.row = top
            sheet.headings(*map(str, headings), column=left)
            for row, cells in enumerate(rows, top + 1):
                for column, cell in enumerate(cells, left):
                    sheet.put(row, column, cell, shown=style.GENERAL)  # type: ignore[arg-type]
            sheet.book.name(name, sheet.place(top, left, len(rows) + 1, len(headings)))
            left += len(headings) + 1


def _labels(names: Sequence[str]) -> Labels:
    places: dict[Cell, int] = {}
    positions = [places.setdefault(name, len(places)) for name in names]
    return Labels(list(places), np.array(positions))


def _amount(value: float, size: float) -> str:
    return f"{value:,.10g}" + f" {'of' if value <= size else 'in'} {size:,.10g}" * bool(size != 1)
