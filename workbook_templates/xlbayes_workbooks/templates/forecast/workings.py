"""The method in words, the model as the functions take it, and the draws."""

from xlbayes_workbooks.kit import Array, Book, Column, Field, Formula, Sheet, style, words
from xlbayes_workbooks.templates._shared import DRAWS, draws_sheet
from xlbayes_workbooks.templates._typed_models import SUMMARY_PARTS, results, why_error
from xlbayes_workbooks.templates.forecast import lines
from xlbayes_workbooks.templates.forecast.lines import LINES
from xlbayes_workbooks.templates.forecast.summary import RESULT

METHOD = {
    "Three-point estimates": (
        "The lowest, likeliest and highest values make a triangular distribution, which never goes beyond "
        "them. People set such limits too close, so think of how each could be broken. For a range that you "
        'are only 90% sure of, enter =PRIOR_FROM_QUANTILES("LogNormal", 40, 90) in the formula column. '
        "For a fixed number, type only the likeliest."
    ),
    "Inputs from data": (
        "A count out of a total gives the posterior of a share, from a flat prior: 31 of 820 gives "
        "Beta(32, 790). Any other posterior serves in the formula column, such as "
        "=GAMMA_POSTERIOR(1, 1, 12, 30) for a rate."
    ),
    "Formulas": (
        "Type them as in a cell, but without the = and with the lines' names: MIN(demand, capacity) * price. "
        "A distribution's parameters may be formulas too: Normal(0.4 * price, 2). Inputs are independent "
        "unless one is defined from another in that way."
    ),
    "The simulation": (
        "Each outcome takes one value of every input and works out the formulas. The figures rest on many "
        "more outcomes than the histogram shows, and are the same at every recalculation."
    ),
    "The tornado": (
        "Each bar runs between two averages of the result: with that input fixed at a low value, and at a "
        "high one, while the others vary. The upright line is the overall average. The Drivers sheet says "
        "which end is which."
    ),
}
_FIT = "BAYES_MODEL(model,,,seed,level)"
_SENSITIVITY = "BAYES_MODEL_SENSITIVITY(model,result,,seed)"


def model(book: Book) -> None:
    sheet = book.workings(
        "Model", "the lines as a table for BAYES_MODEL, and its results.", (34, 60, *[30] * 8)
    )
    _table(sheet)
    sheet.heading("The result")
    for part in ("mean", "median", "low", "high"):
        sheet.output(part, part.capitalize(), f"INDEX(fit_{part},MATCH(TRIM(result),fit_names,0))")
    of_line = 'INDEX(fit_{},MATCH("{}",fit_names,0))'.format
    chance, usually = of_line("mean", "is_a_loss"), of_line("median", "is_a_loss")
    # With only a few losses among the outcomes, they have no mean to state.
    sheet.output("prob_loss", "Chance of a loss", f"IF(ISNUMBER({chance}),{chance},{usually})", style.CHANCE)
    size = of_line("mean", "size_of_loss")
    sheet.output(
        "shortfall", "Average shortfall", f'IF(AND(prob_loss>=0.01,ISNUMBER({size})),{size}/prob_loss,"")'
    )
    sheet.output(
        "why_no_drivers",
        "Why there is no tornado",
        f'IF(INDEX(drivers,1)="",{why_error(_SENSITIVITY)},"")',
        None,
    )
    sheet.heading("Every line")
    results(sheet, "fit", _FIT, SUMMARY_PARTS, 3 * LINES)  # a Dirichlet has a row for each part
    sheet.heading("Each input's part in the result")
    results(sheet, "sensitivity", _SENSITIVITY, ("name", "share", "low", "high"), LINES)
    _checks(book)


def _table(sheet: Sheet) -> None:
    # One call for each kind of line. The rows of other kinds get a stand-in, which nothing reads.
    is_spread = "ISNUMBER(lowest)*ISNUMBER(likeliest)*ISNUMBER(highest)*(lowest<highest)"
    points = (f"IF({is_spread},{each},{at})" for at, each in enumerate(("lowest", "likeliest", "highest")))
    counts = (f"IF(ISNUMBER({each}),{each},0)" for each in ("counted", "out_of"))
    sheet.row += 1
    sheet.table(
        LINES,
        *lines.as_model(),
        Array.of("triangles", "As three points", f'PRIOR("Triangular",{",".join(points)})', None),
        Array.of("shares", "As a share", f"BETA_POSTERIOR(1,1,{','.join(counts)})", None),
        *lines.connections(),
    )
    for name, definition in (
        ("edge_of_loss", Formula("target")),
        ("is_a_loss", words.sentence("{result} < edge_of_loss")),
        ("size_of_loss", words.sentence("MAX(0, edge_of_loss - {result})")),
    ):
        sheet.fields(name, Field(f"{name}_definition", definition, None))
    sheet.book.join("model", "model_names", "size_of_loss_definition")


def _checks(book: Book) -> None:
    faulty = 'MATCH("?*",line_faults,0)'
    book.check(
        "Each line is filled in one way",
        "SUMPRODUCT(LEN(line_faults))=0",
        words.sentence(
            "Row {row} of Summary {fault}.",
            row=f"ROW(INDEX(line_names,{faulty}))",
            fault=f"INDEX(line_faults,{faulty})",
        ),
    )
    book.check(
        "The line to forecast exists",
        "ISNUMBER(MATCH(TRIM(result),model_names,0))",
        words.sentence('The line to forecast is "{result}", but no line has that name.'),
    )
    advice = (
        "Excel works out a formula that starts with = just once. Type it in the last yellow column, "
        "without the = and with the names of lines: units * price."
    )
    book.check(
        "The line to forecast is more than a number",
        "NOT(ISNUMBER(INDEX(model_definitions,MATCH(TRIM(result),model_names,0))))",
        words.sentence(f'The line "{{result}}" is one fixed number. {advice}'),
    )
    book.check("The model can be simulated", "ISNUMBER(prob_loss)", Formula(why_error(_FIT)))
    idle = words.sentence(
        'No formula uses the line "{name}", so the forecast leaves its uncertainty out.',
        name="INDEX(model_names,MATCH(TRUE,is_idle,0))",
    )
    none_idle = "ISNA(MATCH(TRUE,is_idle,0))"
    is_worked_out = "(_xlfn.ISFORMULA(likeliest)+_xlfn.ISFORMULA(line_formulas))*ISNUMBER(model_definitions)"
    book.check(
        "No input is replaced by a number that Excel works out",
        f"OR({none_idle},SUMPRODUCT({is_worked_out})=0)",
        Formula(f"{idle}&{words.quoted(f' {advice}')}"),
    )
    book.check("Every uncertain input is used", none_idle, idle, warning=True)
    book.untested(
        "ranges that are wide enough", "The result can be no more uncertain than you say its inputs are."
    )
    book.untested("independent inputs", "If two move together, define one by a formula of the other.")


def draws(book: Book) -> None:
    draws_sheet(
        book,
        Array(
            f"BAYES_MODEL_DRAWS(model,result,,{DRAWS},,seed)", [Column("draws_result", RESULT)], headed=True
        ),
    )
