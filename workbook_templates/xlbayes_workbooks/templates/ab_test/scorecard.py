"""Every metric for the strongest rival: as workings, as a sentence, and as a table with its chart."""

from xlbayes_workbooks.kit import Column, Formula, Sheet, style, words
from xlbayes_workbooks.kit.charts import Axis, Chart
from xlbayes_workbooks.kit.figures import ChartData
from xlbayes_workbooks.kit.intervals import Intervals
from xlbayes_workbooks.templates._shared import INTERVAL_TITLE
from xlbayes_workbooks.templates.ab_test import phrases
from xlbayes_workbooks.templates.ab_test.phrases import MAY_BREAK
from xlbayes_workbooks.templates.ab_test.plan import Plan, only_if


def workings(sheet: Sheet, plan: Plan) -> None:
    """A row of workings for each metric, about the strongest rival."""

    def column(name: str, heading: str, source: str, form: str | None = style.NUMBER) -> Column:
        """`source` has {} for the end of a metric's names, and # for its number."""
        own = (
            only_if(each.is_used, source.replace("{}", each.named("")).replace("#", str(each.number)))
            for each in plan.measures
        )
        return Column(name, heading, list(map(Formula, own)), form)

    limits = [
        Formula(f'IF(AND({each.is_used},ISNUMBER(guardrail_{each.number})),guardrail_{each.number},"")')
        if each in plan.guardrails
        else Formula('""')
        for each in plan.measures
    ]
    margin = "[@score_uplifts]-[@score_limits]"
    reach = f"IF({margin}>0,[@score_uplifts]-[@score_lows],[@score_highs]-[@score_uplifts])"
    is_open = f"AND([@score_readings]={MAY_BREAK},[@score_is_relative]=TRUE,ISNUMBER([@score_lows]))"
    sheet.heading("Every metric, for the strongest rival")
    sheet.table(
        len(plan.measures),
        column("score_names", "Metric", 'IF(measure{}="","metric #",measure{}&"")', None),
        column("score_controls", "Control", "INDEX(means{},control_row)"),
        column("score_rivals", "Rival", "INDEX(means{},rival_row)"),
        column("score_uplifts", "Change", "INDEX(uplifts{},rival_row)"),
        column("score_lows", "Low", "INDEX(uplift_lows{},rival_row)"),
        column("score_highs", "High", "INDEX(uplift_highs{},rival_row)"),
        column("score_chances", "Chance it is better", "INDEX(probs_beat_control{},rival_row)"),
        column("score_readings", "Reading", "INDEX(readings_#,rival_row)", style.GENERAL),
        column("score_is_relative", "Is a ratio", "is_relative{}", style.GENERAL),
        column("score_is_share", "Is yes/no", 'outcome{}="yes/no"', style.GENERAL),
        Column("score_limits", "Guardrail", limits),
        Column(
            "score_waits",
            "Times more data to settle it",
            Formula(f'IF({is_open},({reach}/MAX(ABS({margin}),1E-9))^2-1,"")'),
        ),
    )


def sentence(first: int, last: int) -> str:
    """Some of the other metrics, by their numbers, in a sentence."""
    pieces = []
    for at in range(first, last + 1):
        name, uplift, low, high, reading, is_relative, limit = (
            f"INDEX(score_{key},{at})"
            for key in ("names", "uplifts", "lows", "highs", "readings", "is_relative", "limits")
        )
        change = f'IF(ISNUMBER({low})," "&{phrases.effect(uplift, low, high, is_relative)},"")'
        against = f'IF(ISNUMBER({limit}),"its guardrail of "&{phrases.limit(limit)}&" ","")'
        pieces.append(f'"; "&{name}&{change}&" ("&{against}&LOWER({reading})&")"')
    return f'"With "&rival&": "&{phrases.joined(pieces, "; ")}&"."'


def write(sheet: Sheet, plan: Plan) -> None:
    rows = len(plan.measures)
    control, rival, uplift, low, high, is_relative, is_share, limit = (
        f"INDEX(score_{key},[#])"
        for key in ("controls", "rivals", "uplifts", "lows", "highs", "is_relative", "is_share", "limits")
    )

    def if_known(formula: str) -> Formula:
        return Formula(f'IF(checks_pass,IF(ISNUMBER({low}),{formula},""),"")')

    def level(value: str) -> Formula:
        spread = f"(({high}-{low})/4*IF({is_relative},ABS({control}),1))"
        percent = words.figure(f"100*{value}", f"(100*{spread})")
        return if_known(f'IF({is_share},{percent}&"%",{words.figure(value, spread)})')

    top = sheet.row + 1
    sheet.heading(Formula('"Scorecard"&IF(checks_pass,": "&rival&" against "&control_name,"")'), 7)
    marked = "INDEX(score_names,[#])&" + only_if(
        f"ISNUMBER({limit})", f'" (limit "&{phrases.limit(limit)}&")"'
    )
    sheet.table(
        rows,
        Column(None, "Metric", Formula(f'IF(checks_pass,{marked},"")'), None),
        Column(None, "Control", level(control), style.GENERAL),
        Column(None, "Variant", level(rival), style.GENERAL),
        Column(None, "Change", if_known(phrases.effect(uplift, low, high, is_relative)), style.GENERAL),
        Column(None, ""),  # room for the interval to run into
        Column(None, "", if_known(phrases.interval(low, high, is_relative)), style.GENERAL),
        Column(
            "shown_readings",
            "Reading",
            Formula('IF(checks_pass,INDEX(score_readings,[#]),"")'),
            style.GENERAL,
        ),
    )
    sheet.put(top + 1, 6, INTERVAL_TITLE, style.NAME_HEADING, style.GENERAL)
    phrases.colour_readings(sheet, "shown_readings")
    height = max(rows + 6, 9)
    sheet.chart(_chart(sheet.book.charts, plan), "H:L", height, top=top)


def _chart(charts: ChartData, plan: Plan) -> Chart:
    rows = len(plan.measures)
    low = 'IF(INDEX(score_is_relative,[#])=TRUE,INDEX(score_lows,[#]),"")'
    charts.table(rows, Column("relative_lows", "Low, of a ratio", Formula(low)))
    limits = "score_limits" if plan.guardrails else None
    intervals = Intervals(
        "score_names", "score_uplifts", "relative_lows", "score_highs", rows, scale="100", beside=limits
    )
    usual = words.sentence("Each change, with its {level} interval")
    title = Formula(f'IF(COUNT(relative_lows)>0,{usual},"No change can be given in %")')
    x = Axis("Change in %" + "; a diamond is a guardrail" * bool(limits), phrases.SIGNED_PLAIN)
    return charts.intervals("scorecard", title, x, intervals, reference="0")
