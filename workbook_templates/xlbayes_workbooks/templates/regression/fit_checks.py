"""Each row against its fitted value: the points of the chart, and the tests of the model's assumptions."""

from xlbayes_workbooks.kit import Array, Book, Formula, Sheet, style, words
from xlbayes_workbooks.templates._outcomes import outcome_value
from xlbayes_workbooks.templates._shared import RARE, extra_spread
from xlbayes_workbooks.templates.regression.data import CAPACITY, fit

_FEWEST_SPARE_ROWS = 8  # below which neither test's chi-squared is near enough
_CRITICAL = f"CHIINV({1 / RARE},1)"


def write(book: Book) -> None:
    sheet = book.workings(
        "Rows", "each row of Data, as a point and against its fitted value.", [30, *[19] * 11]
    )
    _trials(sheet)
    _spread(sheet)
    _curvature(sheet)
    sheet.row += 1
    _rows(sheet)


def _trials(sheet: Sheet) -> None:
    """A pasted block of outcomes and predictors puts its first predictor under the trials."""
    p = "(SUMPRODUCT(rows_size,rows_y)/SUM(rows_size))"
    several = f"SUMPRODUCT((rows_size>1)*(1-(1-{p})^rows_size*(1+rows_size*{p}/(1-{p}))))"
    is_binary = 'AND(family="logistic",MAX(rows_size)>1,MAX(outcome)<=1)'
    sheet.output("several_expected", "Rows that should have 2 or more", f"IF({is_binary},{several},0)")
    sheet.book.check(
        "The trials are trials",
        f"IFERROR(several_expected<IF(COUNT(outcome)=0,1E-9,LN({RARE})),TRUE)",
        words.sentence(
            'Each row of Data has one yes or no, yet "{sizes_name}" is in the column of trials. If it is a '
            "predictor, move the predictors one column to the right, and leave the trials empty."
        ),
    )


def _spread(sheet: Sheet) -> None:
    sheet.output("pearson", "Pearson's chi-squared", "SUM(rows_misfit)")
    sheet.output("freedom", "Degrees of freedom", 'COUNTIF(rows_size,">0")-predictor_terms-1', style.WHOLE)
    # A single yes or no cannot be overdispersed, and a linear model fits its own spread.
    is_counted = 'AND(freedom>0,OR(family="poisson",AND(family="logistic",MAX(rows_size)>1)))'
    sheet.output("is_counted", "Outcomes are counts", is_counted, style.YES_OR_NO)
    sheet.output("extra_spread", "Variance over the model's", f"IF(is_counted,{extra_spread('pearson')},1)")
    sheet.output("stretch", "Intervals are widened by", "SQRT(extra_spread)")
    can_fan = f'AND(family="linear",freedom>={_FEWEST_SPARE_ROWS},DEVSQ(rows_misfit)>0)'
    fanning = f'IF({can_fan},COUNT(rows_misfit)*CORREL(rows_misfit,rows_fitted)^2,"")'
    sheet.output("fanning", "Koenker's chi-squared", fanning, note="Whether the scatter grows with the fit.")
    counts = 'IF(extra_spread=1,"the spread of counts","extra spread, which is allowed for")'
    sheet.book.assumption(
        Formula(f'IF(family="linear","even scatter",{counts})'),
        f"IF(is_counted,TRUE,fanning<{_CRITICAL})",
        words.sentence(
            "The scatter of {outcome_name} changes with its level, so the intervals may be too narrow. Try "
            "its logarithm."
        ),
        warning=True,
        tested="OR(is_counted,ISNUMBER(fanning))",
        if_untested="This needs more rows.",
        applies='OR(family<>"logistic",MAX(rows_size)>1)',
    )


def _curvature(sheet: Sheet) -> None:
    """A score test for the square of the charted predictor, once its straight-line part is taken off."""
    over = "IF(focus_is_number,SUMPRODUCT(rows_weight,{})/SUM(rows_weight),0)".format
    sheet.output("centre", "The predictor's centre", over("rows_x"))
    sheet.output("second_moment", "Its second moment", over("rows_off^2"))
    sheet.output("third_moment", "Its third", over("rows_off^3"))
    modelled = 'SUMPRODUCT(rows_weight,rows_bend^2)*IF(family="linear",pearson/freedom,extra_spread)'
    # The larger of the model's variance and the observed one, so that a wrong spread raises no alarm here.
    score = f"SUMPRODUCT(rows_residual,rows_bend)^2/MAX({modelled},SUMPRODUCT(rows_residual^2,rows_bend^2))"
    # With two values, the square is itself a straight line.
    has_three = "SUMPRODUCT(ISNUMBER(rows_x)*(rows_x>focus_least)*(rows_x<focus_most))>0"
    can_bend = f"AND(freedom>={_FEWEST_SPARE_ROWS},pearson>0,{has_three})"
    sheet.output("bending", "Chi-squared for a bend", f'IF({can_bend},{score},"")')
    sheet.book.assumption(
        words.sentence("a {kind} effect of {focus_name}", kind='IF(focus_is_number,"steady","common")'),
        f"bending<{_CRITICAL}",
        words.sentence(
            "The effect of {focus_name} bends, so one figure misdescribes it. Try its logarithm, or add its "
            "square."
        ),
        warning=True,
        tested="ISNUMBER(bending)",
        if_untested="This needs more rows, and a predictor with three or more numbers.",
    )
    sheet.book.untested("independent rows", "Rows from one person, or from days in a row, may move together.")


def _rows(sheet: Sheet) -> None:
    chosen = "INDEX(predictors,0,focus)"
    # A row of totals has no fitted value.
    is_data = (
        '(outcome<>"")*(ROW(outcome)>MIN(ROW(outcome)))*IF(COUNT(rows_fitted)>0,ISNUMBER(rows_fitted),1)'
    )
    weight = 'rows_size*IF(family="linear",1,rows_fitted*IF(family="logistic",1-rows_fitted,1))'
    fitted = fit("BAYES_REGRESSION_PREDICT", method="laplace", at="predictors")
    position = f"IF(focus_is_number,rows_x,IFERROR(MATCH(TRIM({chosen}),categories,0),1))"
    # Spare rows repeat the first point, since a chart would plot empty text at 0.
    point = "IF(rows_size>0,{0},INDEX({0},first_point))".format
    bend = "rows_off^2-second_moment-rows_off*third_moment/second_moment"
    columns = (
        ("rows_size", "Trials or exposure", f'IF({is_data},IF(sizes="",1,sizes*1),0)'),
        ("rows_x", "Charted predictor", f'IF(focus_is_number*(rows_size>0),IFERROR({chosen}*1,""),"")'),
        (
            "rows_y",
            "Outcome per unit",
            f'IF(rows_size>0,{outcome_value("outcome", "INDEX(outcome,1)")}/rows_size,"")',
        ),
        ("rows_fitted", "Fitted", f'IFERROR(INDEX({fitted},0,1),"")'),
        ("rows_weight", "Weight", f"IF(rows_size>0,{weight},0)"),
        ("rows_residual", "Residual", "IF(rows_size>0,rows_size*(rows_y-rows_fitted),0)"),
        ("rows_misfit", "Misfit", 'IF(rows_weight>0,rows_residual^2/rows_weight,"")'),
        ("rows_off", "From the centre", 'IF(rows_x="",0,rows_x-centre)'),
        ("rows_bend", "Its square, less a line", f'IF(rows_x="",0,{bend})'),
        ("rows_position", "Place on the chart", position),
        ("points_x", "Point: x", point("rows_position")),
        ("points_y", "Data", point("rows_y")),
    )
    sheet.table(CAPACITY + 1, *(Array.of(name, heading, formula) for name, heading, formula in columns))
