"""Each row of Data beside what the models expect of it, and the tests of that fit."""

from xlbayes_workbooks.kit import Array, Book, Column, Formula, Sheet, style, words
from xlbayes_workbooks.kit.charts import Axis, Chart, Series
from xlbayes_workbooks.kit.figures import ChartData
from xlbayes_workbooks.templates._outcomes import outcome_value
from xlbayes_workbooks.templates._shared import RARE, VERY_RARE
from xlbayes_workbooks.templates.model.data import CAPACITY, predicted

OUTCOME = Formula("outcome_name")
ALONG = Axis(Formula('IF(along_column=0,"row",INDEX(data,1,along_column))'))
_PARTS = ("mean", "sd", "low", "high", "median")
_FEWEST_TO_TEST = 12  # n times a squared correlation cannot be rare with fewer
_MOST_WHISKERS = 60  # more would hide the dots
_PREDICTIONS = {
    "after": predicted("model"),
    "before": predicted("model", "prior"),
    "rival": predicted("rival_model"),
}


def against_data(charts: ChartData, which: str, source: str) -> Chart:
    """The observations, over the median and interval that one of the predictions gives each."""
    reach = [Formula(f"IF(has_{which},{end},NA())") for end in (f"MIN({which}_low)", f"MAX({which}_high)")]
    charts.table(
        2, Column(f"{which}_at", "Place", Formula("centre")), Column(f"{which}_reach", "Reach", reach)
    )
    whiskers = (f"{which}_below", f"{which}_above")
    series = [
        Series("points_x", f"{which}_middle", style.TEAL, "ticks", whiskers, in_legend=False),
        Series("points_x", "points_y", style.ORANGE, "points", in_legend=False),
        # Calc leaves no room for whiskers by itself.
        Series(f"{which}_at", f"{which}_reach", mark="unseen", in_legend=False),
    ]
    some = f'IF(observations>{_MOST_WHISKERS},"some","the")'
    title = words.sentence(f"The data (dots), and {{some}} {{level}} intervals of {source}", some=some)
    return Chart(Formula(f'IF(has_{which},{title},"The data")'), ALONG, Axis(OUTCOME), series)


def write(book: Book) -> None:
    sheet = book.workings(
        "Rows", "each row of Data, as a point and against its predictions.", [34, *[14] * 32]
    )
    _tests(sheet)
    sheet.row += 1
    observed, along = "INDEX(data,0,outcome_column)", "INDEX(data,0,MAX(1,along_column))"
    position = "ROW(column_1)-MIN(ROW(column_1))"
    # Spare rows repeat the first point, since a chart would plot empty text at 0.
    point = "IF(rows_used,{0},INDEX({0},first_point))".format
    robust_miss = "IFERROR((rows_y-after_median)/(after_high-after_low)*2*NORMSINV((1+level)/2),0)"
    columns = [
        ("rows_y", "Outcome", f'IF({observed}="","",{outcome_value(observed, "outcome_name")})'),
        # A row of totals has no prediction.
        ("rows_used", "Observed", f'({observed}<>"")*({position}>0)*IF(has_after,ISNUMBER(after_median),1)'),
        ("rows_x", "Charted along", f"IF(along_column=0,{position},IFERROR({along}*1,0))"),
        (
            "rows_miss",
            "Miss, in SDs",
            f'IF(rows_used,IFERROR((rows_y-after_mean)/after_sd,{robust_miss}),"")',
        ),
        ("rows_bend", "Square from the centre", 'IF(rows_used,(rows_x-centre)^2,"")'),
        ("points_x", "Point: x", point("rows_x")),
        ("points_y", "Observed", point("rows_y")),
        ("points_miss", "Miss", point("rows_miss")),
    ]
    has_whisker = f"(MOD({position},ROUNDUP(observations/{_MOST_WHISKERS},0))=0)"
    parts = []
    for which, call in _PREDICTIONS.items():
        # A flat prior predicts nothing, there may be no rival, and heavy tails have no mean.
        figures = [Column(f"{which}_{part}", f"{which}: {part}") for part in _PARTS]
        parts.append(Array(f'IFERROR({call},"")', figures))
        middle, low, high = (point(f"{which}_{part}") for part in ("median", "low", "high"))
        columns += [
            (f"{which}_middle", "Predicted", f"IF(has_{which},{middle},NA())"),
            (f"{which}_below", "Reach below", f"IF(has_{which},({which}_middle-{low})*{has_whisker},0)"),
            (f"{which}_above", "Reach above", f"IF(has_{which},({high}-{which}_middle)*{has_whisker},0)"),
        ]
    own = (Array.of(name, heading, formula) for name, heading, formula in columns)
    sheet.table(CAPACITY + 1, *own, *parts, heading_lines=3)


def _tests(sheet: Sheet) -> None:
    book = sheet.book
    sheet.output("observations", "Observations", "SUM(rows_used)", style.WHOLE)
    sheet.output("first_point", "The first of them", "MATCH(1,rows_used,0)", style.WHOLE)
    sheet.output("centre", "The centre of the chart", "SUMPRODUCT(rows_used,rows_x)/observations")
    for which in _PREDICTIONS:
        sheet.output(
            f"has_{which}",
            f"{which.capitalize()}: there are predictions",
            f"COUNT({which}_median)>0",
            style.YES_OR_NO,
        )
        outside = f"SUMPRODUCT(rows_used*((rows_y<{which}_low)+(rows_y>{which}_high)))"
        sheet.output(
            f"outside_{which}",
            "Observations outside their intervals",
            f'IF(has_{which},{outside},"")',
            style.WHOLE,
        )
    # A lifetime that was cut short says nothing of where its whole length would have fallen.
    is_cut = 'ISNUMBER(SEARCH("Censored",INDEX(model_definitions,outcome_line)))'
    sheet.output("is_whole", "No outcome is censored", f"NOT({is_cut})", style.YES_OR_NO)
    can_test = f"AND(is_whole,COUNT(rows_miss)>={_FEWEST_TO_TEST})"
    squared = "IFERROR(CORREL(rows_miss,{})^2,0)".format  # a column that never varies shows no pattern
    pattern = f'IF({can_test},COUNT(rows_miss)*MAX({squared("rows_x")},{squared("rows_bend")}),"")'
    sheet.output("pattern", "Chi-squared for a slope or a bend", pattern)

    book.assumption(
        "priors that allow the data",
        "outside_before<=observations/2",
        "Most of the data lie outside what the priors predict (see Prior check), so they may be in the wrong "
        "units.",
        warning=True,
        tested="AND(is_whole,has_before)",
        if_untested="This needs proper priors, and no censored outcomes.",
    )
    book.assumption(
        "intervals that cover the data",
        f"outside_after<=CRITBINOM(observations,1-level,{1 - 1 / RARE})",
        words.sentence(
            "{outside_after} of {observations} observations lie outside their intervals (see Fit), so the "
            "model is too sure."
        ),
        warning=f"outside_after<=CRITBINOM(observations,1-level,{1 - 1 / VERY_RARE})",
        tested="is_whole",
        if_untested="Censored outcomes cannot be set against their predictions.",
    )
    book.assumption(
        words.sentence("no pattern left along {along}", along=ALONG.title),
        f"pattern<CHIINV({0.5 / RARE},1)",
        words.sentence(
            "The misses follow a pattern along {along} (see Fit), so the model lacks something.",
            along=ALONG.title,
        ),
        warning=True,
        tested="ISNUMBER(pattern)",
        if_untested=f"This needs {_FEWEST_TO_TEST} observations, none of them censored.",
    )
    book.untested(
        "independent rows", "The model takes rows as independent, but for the groups that it names."
    )
