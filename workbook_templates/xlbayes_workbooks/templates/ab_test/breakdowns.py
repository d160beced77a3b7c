"""The primary metric's uplift day by day, and by segment."""

from xlbayes_workbooks.kit import Array, Book, Column, Formula, Sheet, style, words
from xlbayes_workbooks.kit.charts import Axis, Chart, Series
from xlbayes_workbooks.kit.figures import ChartData
from xlbayes_workbooks.kit.intervals import Intervals
from xlbayes_workbooks.templates import _groups
from xlbayes_workbooks.templates._shared import INTERVAL_HEADINGS
from xlbayes_workbooks.templates.ab_test import phrases, typed
from xlbayes_workbooks.templates.ab_test.phrases import shown, uplift_columns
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
        _groups.cell(sheet, "Chance that they differ", name, f"INDEX(by_{at}_differ,1)", style.CHANCE)
    if plan.days:
        sheet.heading(f"By {plan.period}")
        table = "detail" if plan.is_typed else "table_1"
        sheet.table(plan.days, Array(by("day", table, plan.days), uplift_columns("by_day_{}"), headed=True))


def days(book: Book, charts: ChartData, plan: Plan) -> None:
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
    sheet.chart(_band(charts, plan), "A:G", 18)
    sheet.below_charts()
    sheet.row += 1
    low, high = INTERVAL_HEADINGS
    sheet.table(
        plan.days,
        shown("day_names", period.capitalize(), "by_day_names", None),
        shown("day_units", f"{plan.units.capitalize()} so far", "by_day_units", style.WHOLE),
        shown("day_uplifts", "Change so far", "by_day_uplifts"),
        shown("day_lows", low, "by_day_lows"),
        shown("day_highs", high, "by_day_highs"),
        shown("day_chances", "Chance it is better", phrases.chance_better("by_day_higher"), style.CHANCE),
        shown("day_alone", f"That {period} alone", "by_day_observed"),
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
    interval = Formula(words.level() + '&" interval"')
    charts.table(
        plan.days,
        Column("band_rows", "Row", Formula("MAX(band_first,MIN([#],band_last))"), "0"),
        Column("band_lows", interval, Formula(lows)),
        Column("band_uplifts", "Change so far", Formula(uplifts)),
        Column("band_highs", interval, Formula(highs if plan.is_typed else f"{highs}-[@band_lows]")),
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


def segments(book: Book, charts: ChartData, plan: Plan) -> None:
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
        own = Intervals(names[0], names[1], names[2], names[3], each.rows, scale=phrases.SCALE)
        charts.table(1, Column(f"whole_test_{at}", "Label", ["The whole test"], None))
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
        chart = charts.intervals(f"segments_{at}", title, phrases.CHANGE, own, whole, reference="0")
        sheet.chart(chart, "I:M", max(each.rows + 6, 11))
        levels = [f"segment_{key}_{at}" for key in ("controls", "variants")]
        sheet.table(
            each.rows,
            shown(names[0], each.heading.capitalize(), f"by_{at}_names", None),
            shown(f"segment_units_{at}", plan.units.capitalize(), f"by_{at}_units", style.WHOLE),
            shown(levels[0], "Control", f"by_{at}_controls"),
            shown(levels[1], "Variant", f"by_{at}_variants"),
            shown(f"segment_observed_{at}", "Change, observed", f"by_{at}_observed"),
            shown(names[1], "Change, shrunk", f"by_{at}_uplifts"),
            shown(names[2], low, f"by_{at}_lows"),
            shown(names[3], high, f"by_{at}_highs"),
            heading_lines=2,
        )
        _groups.show_as_percent(sheet, levels)
        phrases.show_as_uplifts(sheet, [*names[1:], f"segment_observed_{at}"])
        charts.table(each.rows, Column(f"segment_by_{at}", "Segments of", [each.heading] * each.rows, None))
