"""From a request to an experiment's totals, with sentences on how its file was read."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from xlbayes_reports.files import FileColumn
from xlbayes_reports.fillers.ab_test.cells import Cells
from xlbayes_reports.fillers.ab_test.doubts import assumptions
from xlbayes_reports.fillers.ab_test.export import Export, read_export
from xlbayes_reports.fillers.ab_test.hints import noun_for
from xlbayes_reports.fillers.ab_test.leaks import refuse_leaks
from xlbayes_reports.fillers.ab_test.metrics import Reduced, reduce_metric
from xlbayes_reports.fillers.ab_test.plan import Plan
from xlbayes_reports.grouped import MOST_LEFT_OUT
from xlbayes_reports.narrowing import table_for
from xlbayes_reports.reducing import Totals
from xlbayes_reports.reducing.readers import is_missing
from xlbayes_reports.request import Request
from xlbayes_reports.wording import choose_control, one_of, spoken, trials_of
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.templates.ab_test.experiment import Experiment


@dataclass(frozen=True)
class Read:
    experiment: Experiment
    primary: Totals
    remarks: list[str]


def read_experiment(request: Request) -> Read:
    plan = Plan(table_for(request), request)
    export = read_export(plan)
    cells = Cells(export)
    reduced, cap = [], plan.cap
    for asked in plan.metrics:
        reduced.append(reduce_metric(export, cells, asked, cap))
        if cap and not cap.is_quantile and reduced[-1].metric.outcome != "yes/no":
            cap = None  # an amount is in the units of one metric
    metrics, noun = [each.metric for each in reduced], _noun(export, reduced[0])
    if plan.cap and all(metric.outcome == "yes/no" for metric in metrics):
        raise InputError("--cap limits amounts and counts, but every metric is yes/no: leave it out.")
    for metric in metrics:
        refuse_leaks(metric, plan.covariates, export.periods.column if export.periods else None)
    control = choose_control(export.arm_names, request.control, plan.group)
    experiment = Experiment(
        metrics,
        export.arm_names,
        control,
        noun,
        by=[spoken(each, "segment") for each in plan.by],
        covariates=[spoken(each, "covariate") for each in plan.covariates],
        unused=[each.name for each in export.unused],
        assumptions=assumptions(export, metrics[0], noun, control),
        period=cells.periods.noun if cells.periods else "day",
        is_timed=cells.periods is None or cells.periods.is_timed,
        subjects=export.subjects,
    )
    remarks = dict.fromkeys(remark for each in reduced for remark in each.remarks)
    kind = f"The outcome is read as {metrics[0].outcome}."
    return Read(experiment, export.primary, [kind, *_remarks(export), *remarks])


def _noun(export: Export, primary: Reduced) -> str:
    """What the template calls one unit."""
    asked, has_spread = export.plan.metrics[0], primary.metric.totals[0].scatter is not None
    if export.unit:
        return noun_for(export.unit.column)
    if primary.counts_rows:
        return "user" if has_spread and primary.metric.size_name is None else "row"
    column = asked.count if asked.count and has_spread else trials_of(asked.roles)
    return one_of(column) if isinstance(column, FileColumn) and column.name.lower().endswith("s") else "user"


def _remarks(export: Export) -> Iterator[str]:
    plan, request, periods = export.plan, export.plan.request, export.periods
    for metric, measure in zip(plan.metrics[1:], export.measures[1:], strict=True):
        if (share := export.share_missing(measure)) > MOST_LEFT_OUT:
            yield f"Left out of {metric.name}: the {share:.0%} of rows where it is empty."
    if count := plan.frequency:
        yield f"Each row counts {count.name} times."
    if export.unit and (export.repeats or export.crossed_units):
        same = export.unit.column.name + " and arm" * bool(export.afresh)
        yield f"Rows with the same {same} are taken together: {export.all_units:,} in all."
    if export.crossed_units and export.keeps_to_arms:
        arms, rows = "both" if len(export.arm_names) == 2 else "several", export.crossed_rows
        yield f"Left out, for being in {arms} arms: {export.crossed_units:,} of them ({rows:,} rows)."
    if request.cumulative:
        yield "The figures are running totals."
    if periods:
        if export.repeats:
            yield f"Each is dated by its first {periods.column.name}."
        elif export.pairing or not periods.is_timed:
            yield f"The arms are paired by {periods.column.name}."
        else:
            yield f"Rows are dated by {periods.column.name}."
        if periods.undated:
            yield f"Rows with no date ({periods.undated:,}) count in the last {periods.noun}."
    for column in plan.covariates:
        if empty := np.count_nonzero(is_missing(export.frame[export.numbers[column]])):
            yield f"Where {column.name} is empty ({empty:,} rows), its mean stands in."
