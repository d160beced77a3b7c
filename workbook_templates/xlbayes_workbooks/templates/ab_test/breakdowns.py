"""The primary metric's uplift day by day, and by segment."""

from xlbayes_workbooks.kit import Array, Book, Column, Formula, Sheet, style, words
from xlbayes_workbooks.kit.charts import Axis, Chart, Series
from xlbayes_workbooks.kit.figures import ChartData
from xlbayes_workbooks.kit.intervals import Intervals
from xlbayes_workbooks.templates import _groups
from xlbayes_workbooks.templates._shared import INTERVAL_HEADINGS, INTERVAL_TITLE
from xlbayes_workbooks.templates.ab_test import phrases, typed
from xlbayes_workbooks.templates.ab_test.phrases import uplift_columns
from xlbayes_workbooks.templates.ab_test.plan import Plan, only_if, plural

# Odds of 10 and of 3 to 1: Jeffreys' strong and moderate evidence.
_DIFFER, _MAY_DIFFER = 10 / 11, 3 / 4
_DATES_ON_AN_AXIS = 7


def _has(plan: Plan, column: str) -> str:
    return f"AND(uses_detail,COUNTA(detail_{column})>0)" if plan.is_typed else "TRUE"


def workings(sheet: Sheet, plan: Plan) -> None:
    def by(what: str, table: str, rows: int) -> str:
        call = f'AB_UPLIFT({table},"{what}",control_name,rival,outcome,level,{rows})'
        return only_if(_has(plan, f"{what}s"), call)

    for at, each in enumerate(plan.segmentings, 1):
        sheet.heading(f"By {each.heading}")
        columns = uplift_columns(f"by_{at}_{{}}", "differ")
        sheet.table(each.rows, Array(by("segment", each.table, each.rows), columns, headed=True))
        name = "chance_segments_differ" + f"_{at}" * (at > 1)
        sheet.output(name, "Chance that they differ", f"INDEX(by_{at}_differ,1)", style.CHANCE)
    if plan.days:
        sheet.heading(f"By {plan.period}")
        table = "detail" if plan.is_typed else "table_1"
        sheet.table(plan.days, Array(by("day", table, plan.days), uplift_columns("by_day_{}"), headed=True))


def days(book: Book, plan: Plan) -> None:
    period = plan.period
    sheet = book.sheet(
        "Days",
        f"The result, {period} by {period}",
        f"Each row is the two arms up to that {period}, with no prior of yours. {plan.units.capitalize()} "
        f"count from their first {period}.",
        (20, *[17] * 6),
    )
    last = "COUNT(by_day_units)"
    so_far = words.sentence(
        "After {days}, {rival} is at {change} against {control_name}.",
        days=words.counted(last, period, plural(period)),
        change=phrases.with_interval(f"INDEX(by_day_{key},{last})" for key in ("uplifts", "lows", "highs")),
    )
    has_days = f"IF({last}>0,ISNUMBER(INDEX(by_day_lows,{last})),FALSE)"
    sheet.says(f'IF({has_days},{so_far},"There are no days to show: give them on Detail.")')
    sheet.line(Formula("longer"))
    sheet.row += 1
    sheet.chart(_band(book.charts, plan), "A:G", 16)
    sheet.below_charts()
    sheet.row += 1
    low, high = INTERVAL_HEADINGS
    sheet.table(
        plan.days,
        Array.of("day_names", period.capitalize(), "by_day_names", None),
        Array.of("day_units", f"{plan.units.capitalize()} so far", "by_day_units", style.WHOLE),
        Array.of("day_uplifts", "Change so far", "by_day_uplifts"),
        Array.of("day_lows", low, "by_day_lows"),
        Array.of("day_highs", high, "by_day_highs"),
        Array.of("day_chances", "Chance it is better", phrases.chance_better("by_day_higher"), style.CHANCE),
        Array.of("day_alone", f"That {period} alone", "by_day_observed"),
    )
    phrases.show_as_uplifts(sheet, ["day_uplifts", "day_lows", "day_highs", "day_alone"])
    if plan.is_typed:
        typed.show_dates(sheet, "day_names")


def _band(charts: ChartData, plan: Plan) -> Chart:
    """Shaded over named days. Where their number is not known, it is two lines over a number line."""
    # A row with no result repeats the next that has one, or else the last, as a gap would be drawn at zero.
    last = "MAX(1,SUMPRODUCT(MAX(ISNUMBER(day_lows)*(ROW(day_lows)-ROW(INDEX(day_lows,1))+1))))"
    first = "IFERROR(MATCH(TRUE,INDEX(ISNUMBER(day_lows),0),0),1)"
    charts.table(
        1, Column("band_first", "First row", Formula(first)), Column("band_last", "Last", Formula(last))
    )
    lows, uplifts, highs = (
        f"N(INDEX(day_{key},[@band_rows]))*{phrases.SCALE}" for key in ("lows", "uplifts", "highs")
    )
    charts.table(
        plan.days,
        Column("band_rows", "Row", Formula("MAX(band_first,MIN([#],band_last))"), "0"),
        Column("band_lows", INTERVAL_TITLE, Formula(lows)),
        Column("band_uplifts", "Change so far", Formula(uplifts)),
        Column("band_highs", INTERVAL_TITLE, Formula(highs if plan.is_typed else f"{highs}-[@band_lows]")),
        Column("band_zero", "No change", [0] * plan.days),
    )
    title = Formula('rival&" against "&control_name&", as the data came in"')
    x = "band_rows" if plan.is_typed else "day_names"
    series = [
        Series(x, "band_lows", style.TEAL, "medium" if plan.is_typed else "floor", in_legend=False),
        Series(x, "band_highs", *((style.TEAL, "medium") if plan.is_typed else (style.PALE_TEAL, "band"))),
        Series(x, "band_zero", style.GREY, "thin", in_legend=False),
        Series(x, "band_uplifts"),
    ]
    if plan.is_typed:
        return Chart(title, Axis("Day of the test", "0", low=1), phrases.CHANGE, series)
    across = Axis(plan.period.capitalize(), every=-(-plan.days // _DATES_ON_AN_AXIS))
    return Chart(title, across, phrases.CHANGE, series, categories=True)


def about_segments(plan: Plan, at: int) -> str:
    names, uplifts, lows, highs = (f"by_{at}_{key}" for key in ("names", "uplifts", "lows", "highs"))
    chance = f"INDEX(by_{at}_differ,1)"

    def end(which: str) -> str:
        row = f"MATCH({which}({uplifts}),{uplifts},0)"
        figures = (f"INDEX({each},{row})" for each in (uplifts, lows, highs))
        return f'{phrases.effect(*figures)}&" for "&INDEX({names},{row})'

    by = words.quoted(plan.segmentings[at - 1].heading[:60])
    differ = words.sentence(
        "The effect of {rival} {does} by {by} (a chance of {chance}): from {least} to {most}.",
        does=f'IF({chance}>={_DIFFER},"really differs","may differ")',
        by=by,
        chance=words.chance(chance),
        least=end("MIN"),
        most=end("MAX"),
    )
    alike = words.sentence(
        "There is no sign that the effect of {rival} differs by {by}: chance alone gives such gaps.", by=by
    )
    unknown = words.sentence("There is too little data to compare by {by}.", by=by)
    return f"IF(ISNUMBER({chance}),IF({chance}>={_MAY_DIFFER},{differ},{alike}),{unknown})"


def segments(book: Book, plan: Plan) -> None:
    sheet = book.sheet(
        "Segments",
        "Does the effect differ between segments?",
        "Each is shrunk towards the others, by as much as its data is thin, so that noise does not look like "
        "a finding. No prior of yours is used here.",
        (24, *[10.5] * 7, *[13.0] * 5),
    )
    low, high = INTERVAL_HEADINGS
    for at, each in enumerate(plan.segmentings, 1):
        sheet.below_charts()
        sheet.heading(f"By {each.heading}")
        sheet.says(f"about_segments_{at}")
        sheet.row += 1
        names = [f"segment_{key}_{at}" for key in ("names", "uplifts", "lows", "highs")]
        # Not their copies on this sheet, whose spare rows Calc takes for zeros in a values-only file.
        labels, uplifts, lows, highs = (f"by_{at}_{key}" for key in ("names", "uplifts", "lows", "highs"))
        own = Intervals(labels, uplifts, lows, highs, each.rows, scale=phrases.SCALE)
        book.charts.table(1, Column(f"whole_test_{at}", "Label", ["The whole test"], None))
        whole = Intervals(
            f"whole_test_{at}",
            "uplift",
            "uplift_low",
            "uplift_high",
            1,
            style.PLUM,
            "diamonds",
            phrases.SCALE,
        )
        title = Formula(f'rival&" against "&control_name&{words.quoted(", by " + each.heading[:60])}')
        chart = book.charts.intervals(f"segments_{at}", title, phrases.CHANGE, own, whole, reference="0")
        sheet.chart(chart, "I:M", max(11, each.rows * 2 // 3 + 7))
        levels = [f"segment_{key}_{at}" for key in ("controls", "variants")]
        sheet.table(
            each.rows,
            Array.of(names[0], each.heading.capitalize(), f"by_{at}_names", None),
            Array.of(f"segment_units_{at}", plan.units.capitalize(), f"by_{at}_units", style.WHOLE),
            Array.of(levels[0], "Control", f"by_{at}_controls"),
            Array.of(levels[1], "Variant", f"by_{at}_variants"),
            Array.of(f"segment_observed_{at}", "Change, observed", f"by_{at}_observed"),
            Array.of(names[1], "Change, shrunk", f"by_{at}_uplifts"),
            Array.of(names[2], low, f"by_{at}_lows"),
            Array.of(names[3], high, f"by_{at}_highs"),
            heading_lines=2,
        )
        _groups.show_as_percent(sheet, levels)
        phrases.show_as_uplifts(sheet, [*names[1:], f"segment_observed_{at}"])
        book.charts.table(
            each.rows, Column(f"segment_by_{at}", "Segments of", [each.heading] * each.rows, None)
        )
