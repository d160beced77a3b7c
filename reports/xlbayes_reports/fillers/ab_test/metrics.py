"""One metric, from its rows to units, and from units to the totals of each cell."""

from dataclasses import dataclass, replace

import numpy as np

from xlbayes_reports.fillers.ab_test import running, sample
from xlbayes_reports.fillers.ab_test.cells import Cells
from xlbayes_reports.fillers.ab_test.export import Export
from xlbayes_reports.fillers.ab_test.kinds import settle_kind
from xlbayes_reports.fillers.ab_test.moments import SIZE, VALUE, Moments
from xlbayes_reports.fillers.ab_test.periods import MOST_PERIODS
from xlbayes_reports.fillers.ab_test.plan import Asked, Cap
from xlbayes_reports.fillers.ab_test.rows import moments_of_rows
from xlbayes_reports.fillers.ab_test.sample import Sample
from xlbayes_reports.reducing import Totals
from xlbayes_reports.wording import is_unwanted, spoken, trials_of
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.templates._groups import Best, Outcome
from xlbayes_workbooks.templates.ab_test.experiment import Extreme, Metric, Total

_FEWEST_AS_UNITS = 5  # summaries in an arm, from which their own spread is the safer guide


@dataclass(frozen=True)
class Reduced:
    metric: Metric
    remarks: tuple[str, ...]
    counts_rows: bool  # whether its units are the file's rows, and not what a column counts


def reduce_metric(export: Export, cells: Cells, asked: Asked, cap: Cap | None) -> Reduced:
    rows = export.rows_of(asked)
    outcome = settle_kind(export, asked, rows)
    origins = np.flatnonzero(~rows.is_missing) if rows.left_out else None
    own_cells = cells.of_rows if origins is None else cells.of_rows[origins]
    units = Sample(moments_of_rows(export, asked, rows), own_cells, origins)
    units = running.undone(export, cells, asked, units, is_share=outcome == "yes/no")
    units = _gathered(export, cells, asked, rows, units)
    moments = units.moments
    if outcome == "yes/no" and asked.is_per_unit and moments.sizes is None and moments.values.max() > 1:
        outcome = "counts"
    if cap and outcome != "yes/no":
        units = sample.capped(units, cap, asked.name)
    has_sizes = moments.sums[SIZE] is not None or (moments.scatter is None and moments.units is not None)
    metric = Metric(
        asked.name,
        outcome,
        _totals(export, cells, asked, units, outcome),
        _best(export, asked),
        asked.guardrail,
        spoken(trials_of(asked.roles), "rows") if has_sizes else None,
        _extremes(export, cells, units) if outcome != "yes/no" or has_sizes else (),
    )
    return Reduced(metric, units.remarks, moments.units is None)


def _gathered(export: Export, cells: Cells, asked: Asked, rows: Totals, units: Sample) -> Sample:
    if (repeats := export.repeats) is None:
        is_unpaired = not export.pairing and not export.plan.request.cumulative
        if rows.inner_scatter is not None and is_unpaired and rows.fewest_rows >= _FEWEST_AS_UNITS:
            return replace(units, moments=Moments(None, [units.moments.values, units.moments.units], {}))
        return units
    per_unit = asked.is_per_unit or bool(export.plan.request.cumulative and units.moments.sizes is None)
    may_be_copies = not per_unit and not asked.count and not (asked.has_named_size and rows.sizes is None)
    if may_be_copies and sample.repeats_one_figure(units, repeats):
        units = sample.counted_once(units, repeats)
        units = units.remarking("A figure that is the same in all of its rows counts once.")
        per_unit = units.moments.sizes is None
    elif not per_unit and units.moments.sizes is None and asked is export.plan.metrics[0]:
        units = units.remarking("Figures are per row.")
    return sample.by_unit(units, repeats, cells, per_unit=per_unit)


def _best(export: Export, asked: Asked) -> Best:
    if asked is export.plan.metrics[0]:
        return export.plan.request.best or "highest"
    return "lowest" if (asked.guardrail > 0 if asked.guardrail else is_unwanted(asked.value)) else "highest"


def _totals(export: Export, cells: Cells, asked: Asked, units: Sample, outcome: Outcome) -> list[Total]:
    moments = units.moments
    if outcome != "yes/no" and units.are_units and moments.sizes is None and moments.values.min() >= 0:
        moments = replace(moments, nonzero=moments.values != 0)
    merged = moments.merged(units.cells, cells.count)
    assert merged.units is not None
    used = np.flatnonzero(merged.units)
    merged = merged.take(used)
    arms = merged.merged(cells.arms_of(used), len(export.arm_names))
    assert arms.units is not None and arms.sizes is not None
    for at, name in enumerate(export.arm_names):
        if not arms.sizes[at]:
            raise InputError(f"The arm {name} has a size of 0: take its rows out of the file.")
        if (
            outcome == "averages"
            and arms.scatter
            and (arms.units[at] < 3 or not arms.scatter[VALUE, VALUE][at])
        ):
            raise InputError(
                f"To compare averages of {asked.name}, {name} needs at least 3 observations that are not all "
                "equal. If its row is a summary, give --size and --sd."
            )
    if export.subjects > MOST_PERIODS and not export.plan.covariates:
        # Subjects then share a cell, whose scatter has the differences between them that pairing removes.
        merged = replace(merged, scatter=None, nonzero=None)
    return [_total(cells, merged, row, int(cell)) for row, cell in enumerate(used)]


def _total(cells: Cells, moments: Moments, row: int, cell: int) -> Total:
    units = 1.0 if moments.units is None else float(moments.units[row])
    sums = [units if each is None else float(each[row]) for each in moments.sums]
    scatter = [[0.0] * len(sums) for _ in sums]
    for (first, second), each in (moments.scatter or {}).items():
        scatter[first][second] = scatter[second][first] = float(each[row])
    nonzero = None if moments.nonzero is None else float(moments.nonzero[row])
    return Total(*cells.labels(cell), units, sums, scatter if moments.scatter else None, nonzero)


def _extremes(export: Export, cells: Cells, units: Sample) -> list[Extreme]:
    if not units.are_units:
        return []
    return [
        Extreme(
            export.describe(row if units.origins is None else int(units.origins[row])),
            _total(cells, units.moments, row, int(units.cells[row])),
        )
        for row in sample.extremes(units, cells.arms_of(units.cells), len(export.arm_names))
    ]
