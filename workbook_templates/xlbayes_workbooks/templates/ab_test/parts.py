"""An amount such as revenue per user, split into conversion and order value."""

from xlbayes_workbooks.kit import Array, Sheet, style, words
from xlbayes_workbooks.templates.ab_test import phrases
from xlbayes_workbooks.templates.ab_test.phrases import uplift_columns
from xlbayes_workbooks.templates.ab_test.plan import Measure, Plan, only_if


def workings(sheet: Sheet, plan: Plan, measure: Measure) -> None:
    at = measure.number
    sheet.heading(f"Metric {at} in parts")
    call = plan.call(f'AB_UPLIFT(@,"part",control_name,rival,{measure.named("outcome")},level)', measure)
    sheet.table(2, Array(only_if(measure.has_parts, call), uplift_columns(f"part_{{}}_{at}"), headed=True))
    for row, part in enumerate(("conversion", "order_value"), 1):
        for key, end in (("uplifts", ""), ("lows", "_low"), ("highs", "_high")):
            name = measure.named(f"{part}_uplift{end}")
            sheet.output(
                name, name.replace("_", " ").capitalize(), f"INDEX(part_{key}_{at},{row})", style.NUMBER
            )


def sentence(plan: Plan, measure: Measure) -> str:
    share, amount = (
        phrases.with_interval((measure.named(f"{part}_uplift{end}") for end in ("", "_low", "_high")), "TRUE")
        for part in ("conversion", "order_value")
    )
    both = words.sentence(
        "In parts: the share of {units} with any {measure} changes by {share}, and the average among them by "
        "{amount}.",
        units=words.quoted(plan.units),
        measure=measure.named("measure"),
        share=share,
        amount=amount,
    )
    return only_if(f"COUNT(part_lows_{measure.number})=2", both)
