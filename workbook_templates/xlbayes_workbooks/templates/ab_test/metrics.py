"""The other metrics and the guardrails: their workings, and their sheet."""

from xlbayes_workbooks.kit import Array, Book, Column, Field, Formula, Sheet, rules, style
from xlbayes_workbooks.templates._groups import outcome_inputs
from xlbayes_workbooks.templates._shared import INTERVAL_HEADINGS
from xlbayes_workbooks.templates.ab_test import outliers, parts, phrases, typed
from xlbayes_workbooks.templates.ab_test.phrases import (
    BETTER,
    BREAKS,
    HOLDS,
    MAY_BREAK,
    NO_DATA,
    UNCLEAR,
    WORSE,
    uplift_columns,
)
from xlbayes_workbooks.templates.ab_test.plan import ARM, Measure, Plan, only_if

LIMIT = rules.optional(rules.number("a change such as -3% or 5%", "AND(@<>0,@>-1)"))


def _results(measure: Measure) -> list[str]:
    return [measure.named(each) for each in ("uplifts", "uplift_lows", "uplift_highs")]


def workings(sheet: Sheet, plan: Plan) -> None:
    for measure in plan.measures:
        at = measure.number
        if at > 1:
            sheet.heading(f"Metric {at}")
            formula = only_if(measure.is_used, plan.call(phrases.by_arm(measure), measure))
            sheet.table(plan.rows, Array(formula, uplift_columns(f"by_arm_{{}}_{at}"), headed=True))
            sheet.output(
                f"is_relative_{at}",
                "A ratio makes sense",
                phrases.is_ratio(sheet, f"by_arm_uplifts_{at}"),
                style.GENERAL,
            )
        if measure.outlier:
            outliers.workings(sheet, plan, measure)
        if measure.has_parts != "FALSE":
            parts.workings(sheet, plan, measure)
    sheet.heading("What each metric says of each variant")
    guarded = [f"[@readings_{each.number}]" for each in plan.guardrails]
    counts = ["+".join(f"({each}={reading})" for each in guarded) or "0" for reading in (BREAKS, MAY_BREAK)]
    is_out = "N(INDEX(probs_beat_control,[#])<=(1-level)/2)+[@broken]>0"
    sheet.table(
        plan.rows,
        ARM,
        *(
            Column(f"readings_{each.number}", f"Metric {each.number}", _reading(plan, each), style.GENERAL)
            for each in plan.measures
        ),
        Column("broken", "Guardrails broken", Formula(f"0+{counts[0]}"), "0"),
        Column("in_doubt", "In doubt", Formula(f"0+{counts[1]}"), "0"),
        Column(
            "is_sound",
            "Better, and within every guardrail",
            Formula(f"--AND([@readings_1]={BETTER},[@broken]+[@in_doubt]=0)"),
            "0",
        ),
        Column("ruled_out", "Ruled out", Formula(f"--IF(INDEX(is_control,[#])=0,{is_out},FALSE)"), "0"),
    )


def _reading(plan: Plan, measure: Measure) -> Formula:
    """It goes by the whole interval, so that it can be checked against the chart."""
    _, low, high = (f"INDEX({each},[#])" for each in _results(measure))
    is_up = f'{measure.named("best")}="highest"'
    plain = f"IF({low}>0,IF({is_up},{BETTER},{WORSE}),IF({high}<0,IF({is_up},{WORSE},{BETTER}),{UNCLEAR}))"
    reading = f"IF(ISNUMBER({low}),{plain},{NO_DATA})"
    if measure in plan.guardrails:
        limit = f"guardrail_{measure.number}"
        above, below = f"IF({limit}<0,{HOLDS},{BREAKS})", f"IF({limit}<0,{BREAKS},{HOLDS})"
        judged = f"IF({low}>{limit},{above},IF({high}<{limit},{below},{MAY_BREAK}))"
        can_judge = f"AND(ISNUMBER({low}),{measure.named('is_relative')})"
        reading = f'IF({limit}="",{reading},IF({can_judge},{judged},{MAY_BREAK}))'
    is_variant = 'INDEX(is_control,[#])&""="0"'
    return Formula(f'IF(AND({is_variant},{measure.is_used}),{reading},"")')


def write(book: Book, plan: Plan) -> None:
    sheet = book.sheet(
        "Metrics",
        "The other metrics, for every variant",
        "A guardrail is the change that a metric must not pass, such as -3%. It holds once the whole "
        "interval is on the safe side.",
        plan.widened((30, 19, 12.5, 16, *[12.5] * 6) if plan.is_typed else (26, *[12.0] * 7, 3, 20, 18)),
    )
    low, high = INTERVAL_HEADINGS
    for measure in plan.measures[1:]:
        at = measure.number
        sheet.heading(f"Metric {at}" if plan.is_typed else measure.name or "")
        top = sheet.row
        cells = inputs(measure)
        if measure in plan.guardrails:
            cells.append(
                ("Guardrail (optional)", Field(f"guardrail_{at}", measure.guardrail, phrases.SIGNED, LIMIT))
            )
        for label, field in cells:  # above the cells to type in, or out of a report's way
            sheet.fields(label, field, column=1 if plan.is_typed else 10)
        bottom = sheet.row
        if plan.is_typed:
            is_left = f"AND(NOT(is_used_{at}),COUNT(totals_{at})>0)"
            sheet.line(Formula(only_if(is_left, '"Not used: this is what is left of the example."')))
        else:
            sheet.row = top
        control = f"INDEX(by_arm_controls_{at},rival_row)"
        levels = f"IF(ISNUMBER(by_arm_units_{at})*(is_control=1),{control},by_arm_variants_{at})"
        sheet.table(
            plan.rows,
            ARM,
            *(
                typed.entries(measure)
                if plan.is_typed
                else [Array.of(None, plan.units.capitalize(), f"by_arm_units_{at}", style.WHOLE)]
            ),
            Array.of(f"means_{at}", "Estimate", levels),
            Array.of(f"uplifts_{at}", "Change", f"by_arm_uplifts_{at}"),
            Array.of(f"uplift_lows_{at}", low, f"by_arm_lows_{at}"),
            Array.of(f"uplift_highs_{at}", high, f"by_arm_highs_{at}"),
            Array.of(
                f"probs_beat_control_{at}",
                "Chance it is better",
                phrases.chance_better(f"by_arm_higher_{at}", f"best_{at}"),
                style.CHANCE,
            ),
            Array.of(f"shown_readings_{at}", "Reading", f"readings_{at}", style.GENERAL),
            heading_lines=2,
        )
        sheet.show_when([f"means_{at}"], f'outcome_{at}="yes/no"', "0.00%")
        phrases.show_as_uplifts(sheet, _results(measure), f"is_relative_{at}")
        phrases.colour_readings(sheet, f"shown_readings_{at}")
        sheet.row = max(sheet.row, bottom)
        if measure.has_parts == "TRUE":
            sheet.line(Formula(only_if("checks_pass", parts.sentence(plan, measure))))


def inputs(measure: Measure) -> list[tuple[str, Field]]:
    return outcome_inputs(measure.name, measure.outcome, measure.best, measure.named(""))
