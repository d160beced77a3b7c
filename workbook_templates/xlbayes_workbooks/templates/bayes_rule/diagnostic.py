"""The first sheet: the chance of a condition after a positive or a negative test."""

from xlbayes_workbooks.kit import Array, Book, Column, Field, Formula, Sheet, rules, style, words
from xlbayes_workbooks.kit.charts import Axis, Chart, Series
from xlbayes_workbooks.kit.figures import ChartData
from xlbayes_workbooks.templates._shared import INTERVAL_HEADINGS, check_computed, level_input

_PURPOSE = (
    "Example: a made-up screening test. Type over the yellow cells. The next sheet takes any hypotheses."
)
_ACCURACY = rules.number("above 0%, and at most 100%", "AND(@>0,@<=1)")
# A chance here can be tiny, and its size is the point.
_SMALL_CHANCE = "[<0.0001]0.0#####%;[<0.01]0.000%;0.0#%"
_CURVE_POINTS = 101


def write(book: Book) -> None:
    sheet = book.sheet(
        "Summary", "What does a test result mean?", _PURPOSE, (34, 16, 14, 14, 16, *[12.5] * 6)
    )
    sheet.findings(*_findings())
    sheet.chart(_curves(book.charts), "F:K", 19, top=sheet.row + 1)
    _inputs(sheet)
    _rule(book.charts)
    _results(sheet)
    _frequencies(sheet)
    book.assumption(
        "a test that beats guessing",
        "sensitivity+specificity>1",
        "A positive is no likelier with the condition than without. Check sensitivity and specificity.",
        warning=True,
    )
    book.untested("a prevalence that fits the person tested", "Symptoms, or a reason for testing, raise it.")
    book.check(
        "The study has both sizes or neither",
        "COUNT(studied_with,studied_without)<>1",
        "Give both sizes of the test's study, or neither.",
    )
    check_computed(book, "after_positive,after_negative")


def _inputs(sheet: Sheet) -> None:
    sheet.heading("The test", 5)
    sheet.input("condition", "What it looks for", "the disease", rules.LABEL)
    for name, label, value, rule, note in (
        ("prevalence", "Prevalence", 0.01, rules.PROBABILITY, "The chance of it before the test."),
        ("sensitivity", "Sensitivity", 0.9, _ACCURACY, "Of those with it, the share who test positive."),
        ("specificity", "Specificity", 0.95, _ACCURACY, "Of those without, the share who test negative."),
    ):
        sheet.input(name, label, value, rule, _SMALL_CHANCE, note)
    size = rules.optional(rules.whole(1))
    sheet.input(
        "studied_with",
        "Cases in the test's own study",
        None,
        size,
        style.WHOLE,
        "Give both sizes for an interval.",
    )
    sheet.input("studied_without", "Others in that study", None, size, style.WHOLE)
    level_input(sheet)


def _rule(charts: ChartData) -> None:
    def pair(name: str, heading: str, *formulas: str) -> Column:
        return Column(name, heading, list(map(Formula, formulas)))

    def jeffreys(share: str, size: str) -> str:
        return f'IF(COUNT({size})=1,PRIOR("Beta",({share})*{size}+0.5,(1-({share}))*{size}+0.5),"")'

    chances = {"positive": ("sensitivity", "1-specificity"), "negative": ("1-sensitivity", "specificity")}
    charts.table(2, pair("before", "Prior", "prevalence", "1-prevalence"))
    for result, shares in chances.items():
        doubts = map(jeffreys, shares, ("studied_with", "studied_without"))
        charts.table(
            2,
            pair(f"if_{result}", f"Chance of a {result}", *shares),
            Array.of(f"given_{result}", "Posterior", f"BAYES_RULE(before,if_{result})"),
            Column(f"doubt_{result}", "That chance, in the study", list(map(Formula, doubts)), style.UNSEEN),
        )


def _interval_end(result: str, p: str) -> Formula:
    """The chance rises with the likelihood ratio, so its quantiles follow from those of the ratio."""
    ratio = f"POSTERIOR_RATIO(INDEX(doubt_{result},1),INDEX(doubt_{result},2))"
    chance = f"1/(1+(1/prevalence-1)/POSTERIOR_QUANTILE({ratio},{p}))"
    return Formula(f'IF(COUNT(studied_with,studied_without)=2,{chance},"needs sizes")')


def _results(sheet: Sheet) -> None:
    sheet.heading(words.sentence("The chance of {condition}"), 5)
    sheet.headings("", "Chance", *INTERVAL_HEADINGS, "Likelihood ratio")
    for result in ("positive", "negative"):
        ends = (
            Field(f"after_{result}_{end}", _interval_end(result, p), _SMALL_CHANCE)
            for end, p in (("low", "(1-level)/2"), ("high", "(1+level)/2"))
        )
        factor = f'IF(INDEX(if_{result},2)=0,"no limit",INDEX(if_{result},1)/INDEX(if_{result},2))'
        sheet.fields(
            f"After a {result} result",
            Field(f"after_{result}", Formula(f"INDEX(given_{result},1)"), _SMALL_CHANCE),
            *ends,
            Field(f"likelihood_ratio_{result}", Formula(factor), "#,##0.0##"),
        )


def _frequencies(sheet: Sheet) -> None:
    """Counts of people, which readers follow more easily than chances (Gigerenzer and Hoffrage, 1995)."""
    sheet.heading(words.sentence("Among {count} tested", count=words.whole("crowd")), 5)
    sheet.headings("", "Positive", "Negative", "All")
    # Rounded before they are added up, so that the table's totals agree with its cells.
    for label, group, size, positive, negative, share in (
        (
            "With {condition}",
            "crowd_with",
            "ROUND(crowd*prevalence,0)",
            "true_positives",
            "false_negatives",
            "sensitivity",
        ),
        (
            "Without",
            "crowd_without",
            "crowd-crowd_with",
            "false_positives",
            "true_negatives",
            "(1-specificity)",
        ),
    ):
        counts = ((positive, f"ROUND({group}*{share},0)"), (negative, f"{group}-{positive}"), (group, size))
        sheet.fields(
            words.sentence(label), *(Field(name, Formula(each), style.WHOLE) for name, each in counts)
        )
    # A power of ten with at least a hundred in the rarer group.
    crowd = "10^MAX(3,2+ROUNDUP(-LOG10(MIN(before))-1E-9,0))"
    sheet.fields(
        "All",
        Field("positives", Formula("true_positives+false_positives"), style.WHOLE),
        Field("negatives", Formula("false_negatives+true_negatives"), style.WHOLE),
        Field("crowd", Formula(crowd), style.WHOLE),
    )


def _curves(charts: ChartData) -> Chart:
    def after(result: str) -> Formula:
        present, absent = f"[@curve_before]*INDEX(if_{result},1)", f"(1-[@curve_before])*INDEX(if_{result},2)"
        return Formula(f"IF({present}+{absent}=0,NA(),{present}/({present}+{absent}))")

    # The curves bend most near the ends, so the points crowd there.
    before = Formula(f"(1-COS(PI()*([#]-1)/{_CURVE_POINTS - 1}))/2")
    charts.table(
        _CURVE_POINTS,
        Column("curve_before", "No test", before),
        Column("curve_positive", "After a positive", after("positive")),
        Column("curve_negative", "After a negative", after("negative")),
    )
    charts.table(
        2,
        Column("here_before", "Prevalence", Formula("prevalence")),
        Column("here_after", "At your prevalence", [Formula("after_positive"), Formula("after_negative")]),
    )
    series = [
        Series("curve_before", "curve_positive", style.NAVY),
        Series("curve_before", "curve_before", style.GREY, "dashed"),
        Series("curve_before", "curve_negative", style.TEAL, "medium"),
        Series("here_before", "here_after", style.ORANGE, "diamonds"),
    ]
    before_axis, after_axis = (
        Axis(words.sentence(f"Chance of {{condition}} {when} the test"), "0%", 0, 1, step=0.2)
        for when in ("before", "after")
    )
    return Chart("The same result means less when the condition is rare", before_axis, after_axis, series)


def _chance(value: str) -> str:
    """To three digits where it is small, and never rounded to certainty."""
    return f'IF({value}=1,"100%",IF({value}>0.999,"over 99.9%",{words.figure(f"100*{value}")}&"%"))'


def _findings() -> list[str]:
    def interval(result: str) -> str:
        ends = {end: _chance(f"after_{result}_{end}") for end in ("low", "high")}
        text = words.sentence(" ({level} interval {low} to {high})", **ends)
        return f'IF(COUNT(after_{result}_low)=1,{text},"")'

    positive, negative = (
        words.sentence(
            f"After a {result} result, the chance of {{condition}} is {{chance}}{{interval}}.",
            chance=_chance(f"after_{result}"),
            interval=interval(result),
        )
        for result in ("positive", "negative")
    )
    counts = {name: words.whole(name) for name in ("crowd", "true_positives", "false_positives")}
    why = words.sentence(
        "Among {crowd} tested, about {true_positives} test positive with {condition}, and {false_positives} "
        "test positive without.",
        **counts,
    )
    return [positive, why, negative]
