"""The table of arms, for the primary metric."""

from xlbayes_workbooks.kit import Array, Column, Entry, Formula, Sheet, style
from xlbayes_workbooks.kit.intervals import Intervals
from xlbayes_workbooks.templates import _groups
from xlbayes_workbooks.templates._shared import interval_columns
from xlbayes_workbooks.templates.ab_test import metrics, phrases, typed
from xlbayes_workbooks.templates.ab_test.plan import Plan

_LOSS = '[>=0.01]0.0%;[<0.00001]"<0.001%";0.000%'
_TITLE = Formula('"The arms, for "&measure')
_EFFECT = Formula('IF(is_relative,"Change","Difference")&" from control"')


def results(sheet: Sheet, plan: Plan, *before: Column | Array) -> None:
    sheet.table(
        plan.rows,
        *before,
        Array.of("means", "Estimate", "POSTERIOR_MEAN(posteriors)"),
        interval_columns("lows", "highs", "posteriors"),
        Array.of("uplifts", _EFFECT, "POSTERIOR_MEDIAN(effects)"),
        interval_columns("uplift_lows", "uplift_highs", "effects"),
        Array.of("probs_best", "Chance of\nbeing best", "PROB_BEST(compared,best)", style.CHANCE),
        Array.of("losses", "Expected\nloss", 'IF(ISNUMBER(shortfalls),shortfalls/yardstick,"")', _LOSS),
        heading_lines=2,
    )
    _groups.show_as_percent(sheet, ["means", "lows", "highs"])
    phrases.show_as_uplifts(sheet, ["uplifts", "uplift_lows", "uplift_highs"])


def reported(sheet: Sheet, plan: Plan) -> None:
    heading = "Successes" if plan.primary.outcome == "yes/no" else "Total"
    totals = Array.of("totals", heading, "arm_totals", style.WHOLE if plan.is_large else style.NUMBER)
    if plan.size_name and plan.size_name.lower() != plan.units.lower():
        figures = [Array.of(None, plan.size_name.capitalize()[:30], "arm_sizes", style.WHOLE), totals]
    else:
        figures = [totals, Array.of("observed", "Observed", "arm_totals/arm_sizes")]
    sheet.heading(_TITLE)
    units = Array.of("sizes", plan.units.capitalize(), "arm_units", style.WHOLE)
    results(sheet, plan, Column("names", "Arm", plan.names, None), units, *figures)
    if "observed" in sheet.book.places:
        _groups.show_as_percent(sheet, ["observed"])


def to_type_over(sheet: Sheet, plan: Plan) -> None:
    """With the main results and a chart, all on the first screen. The other `results` go on Comparison."""
    sheet.heading(_TITLE)
    (label, field), *others = metrics.inputs(plan.primary)
    sheet.fields(label, field)
    for column, (label, field) in zip((4, 8), others, strict=True):
        sheet.row -= 1
        sheet.fields(label, None, field, column=column)
    sheet.row += 1
    variants = Intervals("names", "uplifts", "uplift_lows", "uplift_highs", plan.rows, scale=phrases.SCALE)
    chart = sheet.book.charts.intervals(
        "variants", "Each variant against the control", phrases.CHANGE, variants, reference="0"
    )
    sheet.chart(chart, "H:L", plan.rows + 1)
    sheet.table(
        plan.rows,
        Entry("names", "Arm", plan.names, None, is_last=False),
        *typed.entries(plan.primary),
        Array.of("shown_means", "Estimate", "means"),
        Array.of("shown_uplifts", _EFFECT, "uplifts"),
        Array.of(None, "Chance of being best", "probs_best", style.CHANCE),
        heading_lines=2,
    )
    _groups.show_as_percent(sheet, ["shown_means"])
    phrases.show_as_uplifts(sheet, ["shown_uplifts"])
