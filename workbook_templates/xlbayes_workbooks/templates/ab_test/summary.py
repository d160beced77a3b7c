"""The first sheet: the verdict, the scorecard, the arms and the settings."""

from xlbayes_workbooks.kit import Formula, Sheet, rules, style
from xlbayes_workbooks.kit.charts import DENSITY, Chart
from xlbayes_workbooks.kit.figures import ChartData, Curve, lower_end, upper_end
from xlbayes_workbooks.templates import _groups
from xlbayes_workbooks.templates._groups import by_outcome
from xlbayes_workbooks.templates._shared import level_input
from xlbayes_workbooks.templates.ab_test import arms, findings, metrics, phrases, scorecard
from xlbayes_workbooks.templates.ab_test.plan import Plan

WIDTHS = (32, 15, *[11.5] * 5, *[13] * 5)


def write(sheet: Sheet, plan: Plan) -> None:
    findings.write_first(sheet, plan)
    if plan.is_typed:
        arms.to_type_over(sheet, plan)
    # A chart comes on the first screen: the scorecard's, or else the curves.
    if has_scorecard := len(plan.measures) > 1:
        scorecard.write(sheet, plan)
        sheet.below_charts()
    if not plan.is_typed:
        arms.reported(sheet, plan)
    # The live template has room for many findings, whose empty lines would leave a gap above the settings.
    if findings_first := has_scorecard and not plan.is_typed:
        findings.write_further(sheet, plan)
    sheet.chart(_curves(sheet.book.charts), "C:L", 13, top=sheet.row + 1)
    _settings(sheet, plan)
    if not findings_first:
        sheet.below_charts()
        findings.write_further(sheet, plan)


def _curves(charts: ChartData) -> Chart:
    control = 'control_name&IF(ISNUMBER(SEARCH("control",control_name)),""," (control)")'
    looks: list[Curve] = [(Formula(control), style.NAVY, "line"), (Formula("rival"), style.TEAL, "medium")]
    ends = lower_end("contenders"), upper_end("contenders")
    curves = charts.curves("curve", "contenders", looks, ends, scale=_groups.RATE_SCALE)
    series = [charts.prior_curve("curve", "prior_used", curves), *curves]
    title = by_outcome("measure", 'measure&", as a rate"', 'measure&", on average"')
    axis = _groups.rate_axis(title)
    return Chart("The control and its strongest rival", axis, DENSITY, series)


def _settings(sheet: Sheet, plan: Plan) -> None:
    primary, text = plan.primary, rules.optional(rules.TEXT)
    sheet.heading("Settings", 2)
    if not plan.is_typed:
        for label, field in metrics.inputs(plan.primary):
            sheet.fields(label, field)
    sheet.input("control", "Control arm (optional)", plan.control, text)
    if primary.guardrail:
        sheet.input("guardrail_1", "Guardrail", primary.guardrail, metrics.LIMIT, phrases.SIGNED)
    clear = rules.number("above 50%, up to 99.99%", "AND(@>0.5,@<=0.9999)")
    sheet.input("ship_chance", "A fixed bar to ship (optional)", None, rules.optional(clear), "0.0#%")
    bar = "IF(ISNUMBER(ship_chance),ship_chance,AB_SHIP_CHANCE(days_of_looks))"
    sheet.output("ship_bar", "Chance of being best, to ship", bar, "0.0#%")
    sheet.input("threshold", "Loss too small to care about", 0.005, rules.PROBABILITY, "0.0#%")
    level_input(sheet)
    sheet.input("uplift_prior", "Prior on the uplift (optional)", None, text)
    sheet.input("arm_prior", "Prior on each arm (optional)", None, text)
    default = by_outcome('"Beta(1, 1)"', '"Jeffreys"', '"Jeffreys"')
    sheet.output(
        "prior_used", "Prior in use on each arm", f'IF(arm_prior="",{default},arm_prior)', style.GENERAL
    )
    yearly = f"{plan.units.capitalize()} a year (optional)"
    sheet.input("yearly_units", yearly, None, rules.optional(rules.POSITIVE), style.WHOLE)
    sheet.input("worth", "Worth of one outcome (optional)", None, rules.optional(rules.NUMBER))
