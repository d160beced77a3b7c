"""The method in words, the fits as the functions return them, and the draws."""

from xlbayes_udfs.cells.words import NAMED_YESES
from xlbayes_workbooks.kit import Array, Book, Column, Field, Formula, Sheet, style
from xlbayes_workbooks.templates._outcomes import is_among, names_noes
from xlbayes_workbooks.templates._shared import DRAWS, draws_sheet
from xlbayes_workbooks.templates.regression.analysis import METHODS
from xlbayes_workbooks.templates.regression.data import CASES, PREDICTED, PREDICTORS, TERMS, fit

METHOD = {
    "The model": (
        "Each row's predictors are multiplied by their coefficients and added to the intercept. In a linear "
        "model that sum is the expected outcome, with normal scatter about it. In a logistic model it is "
        "the log of the odds of a yes, and in a Poisson model the log of the rate. Rows are taken to be "
        "independent. A text predictor gets a coefficient for each of its values but the first in "
        "alphabetical order."
    ),
    "Priors": (
        "By default each coefficient has a weak prior, scaled to the spread of the data. It rules out "
        "absurd values and keeps the fit sound when a predictor separates the outcomes perfectly. It "
        "widens where the data show a larger effect. With no prior of yours, a logistic or Poisson fit "
        "is also held back a little, so that a small sample does not overstate its effects."
    ),
    "When counts spread more": (
        "Counts often vary more than a binomial or a Poisson allows. Where that is clear, the intervals on "
        "Summary and Predictions are widened by the square root of the excess. The other sheets show the fit "
        "as it is."
    ),
    "MCMC": (
        "A linear model is computed exactly, and its draws are independent. The others have no formula, so "
        "Markov chain Monte Carlo wanders over them, visiting each region as often as it is probable. "
        "Several chains start apart: R-hat near 1 says that they agree, and the effective sample size says "
        "how many independent draws they are worth. The last digit of a figure moves with the seed."
    ),
    "Variational inference": (
        "This finds the multivariate normal distribution that is closest to the posterior. It tends to be "
        "too narrow where the posterior is skewed or has heavy tails."
    ),
    "The Laplace approximation": (
        "This puts a normal distribution at the posterior's peak, with the curvature that it has there. It "
        "reports the mode, not the mean. For both approximations, a Pareto k above 0.7 says that the "
        "posterior has weight where they have almost none."
    ),
}


def _fit_table(sheet: Sheet, prefix: str, formula: str, diagnostics: tuple[str, str], *more: Column) -> None:
    parts = ("mean", "sd", "low", "high", diagnostics[0])
    columns = [
        Column(f"{prefix}_name", "name", shown=None),
        *(Column(f"{prefix}_{part}", part) for part in parts),
        Column(f"{prefix}_{diagnostics[1]}", "", shown=style.WHOLE),
        Column(f"{prefix}_median", "median"),
    ]
    sheet.table(TERMS, Array(formula, columns, headed=True), *more)


def model(book: Book) -> None:
    sheet = book.workings("Model", "the fits, as the functions return them.", (38, *[19] * 9))
    sheet.heading("The predictors")
    # The reference is the one label that has no term of its own.
    has_no_term = 'ISNA(MATCH(predictor_name_#&": "&TRIM(@),terms,0))*(TRIM(@)<>"")*(rows_size>0)'
    is_text = 'ISNUMBER(MATCH(predictor_name_#&": *",terms,0))'
    reference = f'IF({is_text},TRIM(INDEX(@,MATCH(1,{has_no_term},0))),"")'
    for label, name, formula, shown in (
        ("Name", "predictor_name", 'TRIM(INDEX(@,1)&"")', style.GENERAL),
        ("Reference, if it is text", "reference", reference, style.GENERAL),
        (
            "Typical: the mean, or the reference",
            "typical",
            'IF(reference_#="",IFERROR(AVERAGE(IF((rows_size>0)*ISNUMBER(@),@)),""),reference_#)',
            style.NUMBER,
        ),
    ):
        sheet.fields(label, *(Field(f"{name}_{at}", None, shown) for at in PREDICTORS))
        for at in PREDICTORS:
            sheet.array(
                book.places[f"{name}_{at}"], formula.replace("@", "predictor_#").replace("#", str(at))
            )
        book.join(f"{name}s", f"{name}_1", f"{name}_{PREDICTORS[-1]}")
    # Under a heading such as "result", the sentences must say which result.
    is_named = f"{is_among('outcome', NAMED_YESES)}*(ROW(outcome)>MIN(ROW(outcome)))"
    is_clear = f"OR({names_noes('INDEX(outcome,1)')},{is_among('INDEX(outcome,1)', NAMED_YESES)})"
    sheet.fields("The word that counts as 1", Field("yes_word", None))
    found = f'IFERROR(TRIM(INDEX(outcome,MATCH(1,{is_named},0))),"")'
    sheet.array(book.places["yes_word"], f'IF({is_clear},"",{found})')
    is_predictor = '(terms<>"")*(terms<>"Intercept")*(terms<>"Residual SD")'
    for name, label, formula in (
        ("outcome_name", "Outcome", 'INDEX(outcome,1)&IF(yes_word="",""," being "&yes_word)'),
        ("sizes_name", "Trials or exposure", 'IF(ISTEXT(INDEX(sizes,1)),INDEX(sizes,1),"")'),
        ("rows_used", "Rows", 'COUNTIF(rows_size,">0")'),
        ("predictor_terms", "Predictor terms", f"SUMPRODUCT({is_predictor})"),
        (
            "clear_terms",
            "Those whose interval excludes 0",
            f"SUMPRODUCT({is_predictor}*((lows>0)+(highs<0)))",
        ),
        ("focus_name", "The chosen predictor", "INDEX(predictor_names,1,focus)"),
        ("focus_is_number", "It is numeric", 'focus_reference=""'),
        ("focus_reference", "or has the reference", "INDEX(references,1,focus)"),
        (
            "focus_term",
            "Its row among the terms",
            'MATCH(focus_name&IF(ISNUMBER(MATCH(focus_name,terms,0)),"",": *"),terms,0)',
        ),
        ("first_point", "A row that has data", "MATCH(MAX(rows_size),rows_size,0)"),
    ):
        sheet.output(name, label, formula, style.GENERAL)
    sheet.output("focus_least", "Its least value", "MIN(rows_x)")
    sheet.output("focus_most", "Its greatest", "MAX(rows_x)")
    span = "(focus_most-focus_least)"
    step = f"IF(AND({span}>0,{span}<1),10^ROUND(LOG10({span})-1,0),1)"
    sheet.output("focus_step", "The step in the headline", step, style.GENERAL)
    for part, column in (("mean", "coefficients"), ("low", "lows"), ("high", "highs")):
        sheet.output(f"focus_{part}", f"Its coefficient: {part}", f"INDEX({column},focus_term)")
    sheet.output("focus_sd", "Its coefficient: SD", "stretch*INDEX(mcmc_sd,focus_term)")

    bell = 'PRIOR("Normal",INDEX({0}_mean,focus_term),INDEX({0}_sd,focus_term))'.format
    for each in ("vi", "laplace"):
        sheet.output(f"bell_of_{each}", f"Its coefficient: {METHODS[each]}", bell(each), None)
    book.join("bells", "bell_of_vi", "bell_of_laplace")

    sheet.heading("The charted predictor's categories, the reference first")
    term = f"INDEX(terms,MIN({TERMS},focus_term+[#]-2))"
    is_its = f'AND(focus_term+[#]-2<={TERMS},LEFT({term},LEN(focus_name)+2)=focus_name&": ")'
    category = f'IF([#]=1,focus_reference,IF({is_its},MID({term},LEN(focus_name)+3,99),""))'
    sheet.table(TERMS, Column("categories", "Category", Formula(category), None))
    sheet.output("category_count", "How many", 'SUMPRODUCT(--(categories<>""))', style.WHOLE)

    sheet.heading("The cases on Predictions")
    call = fit("BAYES_REGRESSION_PREDICT", "level", "case_sizes", at="cases")
    # Cases left over from other data must not put errors in a workbook whose fit is sound.
    figures = [Column(f"case_{each}", each) for each in PREDICTED]
    sheet.table(CASES, Array(f'IFERROR({call},"no answer")', figures, headed=True))

    height = TERMS + 1
    sheet.heading("The priors")
    listed = [Column("listed_terms", "name", shown=None), Column("listed_priors", "prior", shown=None)]
    priors = f"BAYES_REGRESSION_PRIORS(outcome,predictors,family,own_priors,sizes,{height})"
    sheet.table(TERMS, Array(priors, listed, headed=True))
    sheet.heading("MCMC")
    _fit_table(sheet, "mcmc", fit("BAYES_REGRESSION", "level", height), ("rhat", "size"))
    for each in ("vi", "laplace"):
        sheet.heading(METHODS[each])
        distances = (
            Column(
                f"{each}_{name}",
                heading,
                Formula(f'IF(LEN([@{each}_name])=0,"",ABS({distance})/INDEX(mcmc_sd,[#]))'),
            )
            for name, heading, distance in (
                ("gaps", "Centre from MCMC's", f"[@{each}_mean]-INDEX(mcmc_mean,[#])"),
                ("stretches", "SD from MCMC's", f"[@{each}_sd]-INDEX(mcmc_sd,[#])"),
            )
        )
        _fit_table(
            sheet, each, fit("BAYES_REGRESSION", "level", height, method=each), ("k", "spare"), *distances
        )
    sheet.heading("MCMC with flat priors")
    # Flat priors give no posterior for separated data. That is a finding, and Summary reports it.
    flat = fit("BAYES_REGRESSION", "level", height, priors='"Flat"')
    _fit_table(sheet, "flat", f'IFERROR({flat},"no answer")', ("rhat", "size"))


def draws(book: Book) -> None:
    draws_sheet(
        book,
        Array.of("draws_mcmc", "Chosen predictor", "INDEX(mcmc_draws,0,focus_term)"),
        Array.of("draws_other", "Second term", "INDEX(mcmc_draws,0,other_term)"),
        Array(
            fit("BAYES_REGRESSION_DRAWS", DRAWS, TERMS), [Column(None, "")] * TERMS, "mcmc_draws", headed=True
        ),
    )
