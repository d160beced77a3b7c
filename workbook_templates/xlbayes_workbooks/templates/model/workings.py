"""The method in words, what the sheets read from the model, and the draws."""

from xlbayes_workbooks.kit import Array, Book, Column, Field, Formula, Sheet, style, words
from xlbayes_workbooks.templates._shared import DRAWS, INTERVAL_HEADINGS, draws_sheet, interval
from xlbayes_workbooks.templates._typed_models import SUMMARY_PARTS, results, why_error
from xlbayes_workbooks.templates.model.data import ESTIMATES

METHOD = {
    "Writing a model": (
        "Give each unknown a line with its prior, and the outcome a line named like its column on Data. "
        "Formulas are typed as in a cell, without the =, and may use the other lines and columns. "
        "effect[region] is one unknown for each label in the column region. Lines stand in any order."
    ),
    "Before fitting": (
        "The prior predictive check simulates data from the priors alone. If it rules out what you observed, "
        "or allows the absurd, change the priors."
    ),
    "Fitting": (
        "Markov chain Monte Carlo wanders over the unknowns, visiting each region as often as it is "
        "probable. Several chains start apart: R-hat near 1 says that they agree. The last digit of a figure "
        "moves with the seed."
    ),
    "After fitting": (
        "The model predicts each row again. About the stated share of the observations should lie inside "
        "their intervals, and the misses should show no pattern. Passing these tests does not prove a model "
        "right."
    ),
    "Comparing": (
        "The ratio of two models' evidences is the Bayes factor. It charges a model for all that its priors "
        "allowed and the data ruled out, so it depends on the priors far more than the estimates do."
    ),
}
_FIT = "BAYES_MODEL(model,data,,seed,level)"
_POSTERIOR = "BAYES_MODEL_POSTERIOR(model,quantity,data,seed)"
_HEADINGS = "TRIM(INDEX(data,1,0))"


def model(book: Book) -> None:
    sheet = book.workings("Model", "the fit, as the functions return it.", (40, *[19] * 8))
    _columns(sheet)
    sheet.heading("The quantity to report")
    sheet.output("estimate_count", "Estimates", 'SUMPRODUCT(--(estimate_names<>""))', style.WHOLE)
    for name, label, typed, row in (
        ("quantity", "Quantity", "focus", "estimate_count"),
        ("other_quantity", "Second to trace", "other_focus", "1"),
    ):
        sheet.output(name, label, f'IF({typed}="",INDEX(estimate_names,MAX(1,{row})),{typed})', style.GENERAL)
    sheet.output("quantity_posterior", "Its posterior", _POSTERIOR, None)
    sheet.output("median", "Median", "POSTERIOR_MEDIAN(quantity_posterior)")
    for end, heading, formula in zip(
        ("low", "high"), INTERVAL_HEADINGS, interval("quantity_posterior"), strict=True
    ):
        sheet.output(end, heading, formula)
    sheet.heading("Every estimate")
    results(sheet, "fit", _FIT, SUMMARY_PARTS, ESTIMATES)
    _checks(book)


def _columns(sheet: Sheet) -> None:
    """Which columns of Data are observed, and which one the charts run along."""

    def observed_by(model: str) -> str:
        return f'ISNUMBER(MATCH({_HEADINGS},TRIM({model}_names),0))*({_HEADINGS}<>"")'

    has_numbers = "MMULT(TRANSPOSE(ROW(column_1)^0),1*ISNUMBER(data))>0"
    first_other = f"IFERROR(MATCH(1,({has_numbers})*(1-{observed_by('model')}),0),0)"
    is_heading = f'ISNUMBER(MATCH(TRIM(model_names),{_HEADINGS},0))*(TRIM(model_names)<>"")'
    sheet.heading("The columns of Data")
    for name, label, formula in (
        ("outcome_line", "The first line that is observed", f"MATCH(1,{is_heading},0)"),
        ("outcome_name", "Its name", "TRIM(INDEX(model_names,outcome_line))"),
        ("outcome_column", "Its column", f"MATCH(outcome_name,{_HEADINGS},0)"),
        (
            "along_column",
            "Column to chart along, or 0 for rows",
            f'IF(along="",{first_other},MATCH(TRIM(along),{_HEADINGS},0))',
        ),
        (
            "same_outcomes",
            "The rival observes the same",
            f"SUM(ABS({observed_by('model')}-{observed_by('rival_model')}))=0",
        ),
    ):
        sheet.fields(label, Field(name, None))
        sheet.array(sheet.book.places[name], formula)


def _checks(book: Book) -> None:
    book.check(
        "The first row of Data names the columns",
        "AND(COUNTA(INDEX(data,1,0))>0,COUNT(INDEX(data,1,0))=0)",
        "The first yellow row of Data must hold the names of the columns.",
    )
    book.check(
        "A line is observed",
        "ISNUMBER(outcome_line)",
        "Name one line of the model like the column of Data that it describes. With no data, use the "
        "forecast template.",
    )
    book.check("The model could be fitted", "ISNUMBER(INDEX(fit_low,1))", Formula(why_error(_FIT)))
    book.check(
        "The quantity to report can be computed",
        "ISNUMBER(low+high)",
        words.sentence(
            "The quantity to report: {why}",
            why=f"IF(ISTEXT(quantity_posterior),{why_error('CREDIBLE_INTERVAL(quantity_posterior,level)')},{why_error(_POSTERIOR)})",
        ),
    )
    book.check(
        "The column to chart along holds numbers",
        "IF(along_column=0,TRUE,COUNT(INDEX(data,0,along_column))>0)",
        words.sentence(
            'The column to chart along is "{along}", but Data has no column of numbers by that name.'
        ),
    )
    book.check(
        "The second quantity to trace can be computed",
        "COUNT(draws_second)>0",
        "The second quantity on Sampling is not a name or a formula of this model. Change it, or clear it.",
        warning=True,
    )


def draws(book: Book) -> None:
    call = f'BAYES_MODEL_DRAWS(model,{{}},data,{DRAWS},"{{}}",seed)'.format
    draws_sheet(
        book,
        Array(call("quantity", "posterior"), [Column("draws_first", "Quantity")], headed=True),
        Array(call("other_quantity", "posterior"), [Column("draws_second", "Second")], headed=True),
        # Under a flat prior there are none, and Prior check says so.
        Array(f'IFERROR({call("quantity", "prior")},"")', [Column("draws_before", "Before")], headed=True),
    )
