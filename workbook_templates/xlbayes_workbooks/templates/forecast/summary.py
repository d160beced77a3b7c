"""The first sheet: the answer, its histogram and tornado, and the lines to type over."""

from xlbayes_workbooks.kit import Book, Column, Field, Formula, Intervals, rules, style, words
from xlbayes_workbooks.kit.charts import Axis, Chart, Series
from xlbayes_workbooks.kit.figures import ChartData
from xlbayes_workbooks.templates.forecast import lines

RESULT = words.capitalised('SUBSTITUTE(TRIM(result),"_"," ")')
_AXIS = Axis(
    words.sentence(
        "{name}{unit}{times}",
        name=RESULT,
        unit='IF(unit="",""," ("&unit&")")',
        times='CHOOSE(1+axis_thousands,"",", in thousands",", in millions",", in billions")',
    )
)
_SCALE = "0.001^axis_thousands"
_BINS = 26
_BARS = 8
_TAIL = 0.002  # of the draws, left off each end of the histogram


def write(book: Book) -> None:
    sheet = book.sheet(
        "Summary",
        "Forecast",
        "Example: the made-up first year of a product, with two shares from a pilot. Type your own lines "
        "over the yellow cells, in any order.",
        lines.WIDTHS,
    )
    sheet.findings(*_findings())
    sheet.chart(_histogram(book.charts), "A:F", 13)
    sheet.chart(_tornado(book.charts), "G:J", 13)
    sheet.below_charts()
    sheet.row += 1
    sheet.headings("Line to forecast", "Its unit", "A loss is below", "Interval level", "Seed")
    sheet.fields(
        Field("result", "profit", None, rules.TEXT),
        Field("unit", "dollars", rule=rules.optional(rules.LABEL)),
        Field("target", 0, style.TYPED, rules.NUMBER),
        Field("level", 0.9, style.PERCENT, rules.LEVEL),
        Field("seed", 1, rule=rules.SEED),
    )
    sheet.row += 1
    lines.write(sheet)


def _histogram(charts: ChartData) -> Chart:
    """Upright blocks on a number line. The target is an edge of a bin, so each is all loss or all gain."""
    low, high = (f"PERCENTILE(draws_result,{share})" for share in (_TAIL, 1 - _TAIL))
    thousands = f"MIN(3,INT(LOG10(MAX(ABS({low}),ABS({high}),10)/10)/3))"
    charts.table(
        1,
        Column("bin_width", "Width of a bin", Formula(f"IF({high}>{low},({high}-{low})/{_BINS - 1},1)")),
        Column("bin_start", "First edge", Formula(f"target+bin_width*INT(({low}-target)/bin_width)")),
        Column("axis_thousands", "Powers of 1,000 off the axes", Formula(thousands), style.WHOLE),
    )
    inside = "(draws_result>=[@bin_x]-bin_width/2)*(draws_result<[@bin_x]+bin_width/2)"
    columns = [
        Column("bin_x", "Middle of bin", Formula("bin_start+([#]-0.5)*bin_width")),
        Column("bin_shown", "As charted", Formula(f"[@bin_x]*{_SCALE}")),
        Column(None, "Again", Formula("[@bin_shown]")),
        Column(
            "bin_share", "Share of draws", Formula(f"SUMPRODUCT({inside})/ROWS(draws_result)"), style.PERCENT
        ),
    ]
    series = []
    for name, side, colour in (("bin_loss", "<", style.PLUM), ("bin_gain", ">", style.TEAL)):
        columns += [
            Column(name, "Top", Formula(f"IF([@bin_x]{side}target,[@bin_share],NA())"), style.PERCENT),
            Column(None, "Foot", Formula(f"0*[@{name}]"), style.PERCENT),
        ]
        series.append(Series("bin_shown", name, colour, "blocks", in_legend=False, row_by_row=2))
    charts.table(_BINS, *columns)
    title = words.sentence(
        "{draws} simulated outcomes{losses}",
        draws=words.whole("ROWS(draws_result)"),
        losses=f'IF(bin_start<target,", darker below "&{words.amount("target")},"")',
    )
    return Chart(title, _AXIS, Axis("Share of outcomes", "0%", low=0), series)


def _tornado(charts: ChartData) -> Chart:
    ends = "INDEX(driver_lows,[#]),INDEX(driver_highs,[#])"
    if_listed = f'IF(COUNT({ends})=2,{{}}({ends}),"")'.format
    charts.table(
        _BARS,
        Column("swing_low", "Lower end", Formula(if_listed("MIN"))),
        Column("swing_high", "Upper end", Formula(if_listed("MAX"))),
    )
    bars = Intervals("drivers", "swing_low", "swing_low", "swing_high", _BARS, style.TEAL, "blocks", _SCALE)
    title = "The average, as each input goes from its 10th to its 90th percentile"
    return charts.intervals(
        "tornado", title, _AXIS, bars, reference=f"IF(ISNUMBER(mean),mean,median)*{_SCALE}"
    )


def _figure(value: str) -> str:
    return words.rounded(value, "(high-low)/4")


def _findings() -> list[str]:
    unit = 'IF(unit="",""," "&unit)'
    headline = words.sentence(
        "{name} is about {median}{unit} ({level} interval {low} to {high}), and the chance {event} is "
        "{chance}.",
        name=RESULT,
        unit=unit,
        event=f'IF(target=0,"of a loss","that it is below "&{words.amount("target")})',
        chance=words.chance("prob_loss"),
        **{part: _figure(part) for part in ("median", "low", "high")},
    )
    shortfall = words.sentence(
        " When it falls short, it does so by {shortfall} on average.", shortfall=_figure("shortfall")
    )
    average = words.sentence(
        "The average outcome is {mean}{unit}.{more}",
        mean=_figure("mean"),
        unit=unit,
        more=f'IF(ISNUMBER(shortfall),{shortfall},"")',
    )
    first, second = (
        words.sentence(
            "{name} ({share})",
            name=f"INDEX(drivers,{at})",
            share=words.percent(f"INDEX(driver_shares,{at})", 0),
        )
        for at in (1, 2)
    )
    drivers = words.sentence(
        "The largest share of the uncertainty comes from {first}{next}, so that is where to learn more.",
        first=first,
        next=f'IF(INDEX(drivers,2)="","",", ahead of "&{second})',
    )
    wild = '"A few extreme outcomes decide the average, so it cannot be stated."'
    no_drivers = words.sentence("There is no tornado: {why_no_drivers}")
    return [
        headline,
        f"IF(ISNUMBER(mean),{average},{wild})",
        f'IF(INDEX(drivers,1)="",{no_drivers},{drivers})',
    ]
