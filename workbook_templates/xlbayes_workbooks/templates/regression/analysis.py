"""The sheets that look closer: predictions, priors, the sampler and the three methods."""

from dataclasses import replace

from xlbayes_workbooks.kit import Book, Column, Entry, Formula, copied, rules, style, words
from xlbayes_workbooks.kit.charts import DENSITY, Axis, Chart, Series
from xlbayes_workbooks.kit.figures import Curve
from xlbayes_workbooks.templates._shared import DRAWS, INTERVAL_HEADINGS, seed_input, settled
from xlbayes_workbooks.templates.regression.data import CASES, PREDICTORS, TERMS, widened
from xlbayes_workbooks.templates.regression.summary import FITTED

METHODS = {"mcmc": "MCMC", "vi": "Variational", "laplace": "Laplace"}
SIZES = Formula('IF(sizes_name="","Trials or exposure",sizes_name)')
_TRUSTED_K = 0.7  # Vehtari and others' bound on the Pareto k of usable importance weights


def _coefficient(term: str) -> Axis:
    return Axis(words.sentence("Coefficient: {term}", term=f"INDEX(terms,{term})"))


def predictions(book: Book) -> None:
    sheet = book.sheet(
        "Predictions",
        "Predictions",
        "Type the predictors of a case in each row. The first interval is for the fitted value, and the "
        "second for one new observation.",
        [*[17] * 5, 13, 15, *[13] * 4],
    )
    sheet.row += 1
    example = {1: (5, 15, 25), 2: (30, 30, 30)}
    cases = [
        Entry(f"case_{at}", Formula(f"predictor_name_{at}"), example.get(at, ()), style.GENERAL)
        for at in PREDICTORS
    ]
    sizes = Entry("case_sizes", SIZES, (20, 20, 20), style.GENERAL, rules.POSITIVE)
    median = "INDEX(case_median,[#])"

    def beside_median(part: str, heading: str, formula: str, shown: str = style.NUMBER) -> Column:
        figure = formula.replace("@", f"INDEX(case_{part},[#])")
        return Column(f"predicted_{part}", heading, Formula(f'IF(ISNUMBER({median}),{figure},"")'), shown)

    # Far outside the data, a chance is 0 or 1 at both ends.
    decimals = "MAX(0,1-INT(LOG10(MAX(INDEX(case_high,[#])-INDEX(case_low,[#]),1E-13)/4)))"
    ends = zip(("low", "high"), INTERVAL_HEADINGS, strict=True)
    sheet.table(
        CASES,
        *cases,
        sizes,
        copied("predicted_median", FITTED, "case_median"),
        *(beside_median(end, heading, widened(median, "@")) for end, heading in ends),
        *(
            beside_median(
                f"next_{end}",
                words.sentence(f"Next {{outcome_name}}, {end} end"),
                f'IF(stretch=1,ROUND(@,{decimals}),"not known")',
                style.GENERAL,
            )
            for end in ("low", "high")
        ),
        heading_lines=3,
    )
    book.join("cases", "case_1", f"case_{PREDICTORS[-1]}")
    book.check(
        "The cases to predict can be read",
        'COUNTIF(predicted_median,"no answer")=0',
        "A case on Predictions does not match the predictors on Data. Complete it, or clear it.",
        warning=True,
    )


def priors(book: Book) -> None:
    sheet = book.sheet(
        "Priors",
        "Priors, and whether they matter",
        "An empty cell takes a weak prior, scaled to the data. Type a distribution, such as Normal(0, 0.5), "
        "to say more about that coefficient.",
        (26, 22, 58, *[12] * 6),
    )
    sheet.row += 1
    is_centred = "LEN(INDEX(listed_terms,[#]))>LEN(INDEX(terms,[#]))"
    in_use = f'INDEX(listed_priors,[#])&IF({is_centred},", at average predictors","")'
    figures = dict(zip(("mean", "low", "high"), ("Mean", *INTERVAL_HEADINGS), strict=True))
    sheet.table(
        TERMS,
        copied(None, "Term", "mcmc_name", None),
        Entry("own_priors", "Your prior", (), None),
        Column("priors_used", "The prior in use", Formula(in_use), None),
        *(copied(None, heading, f"mcmc_{part}") for part, heading in figures.items()),
        *(copied(None, f"With flat priors: {part}", f"flat_{part}") for part in figures),
    )


def sampling(book: Book) -> None:
    sheet = book.sheet(
        "Sampling",
        "Did the sampler settle?",
        "A trace should look like level noise, with no drift or long flat stretch. "
        "A fit that fails the R-hat or sample-size test is refused, not shown.",
    )
    sampled = settled("mcmc_rhat", "mcmc_size")
    sheet.says(
        f'IF(COUNT(mcmc_rhat)>0,{sampled},"This model is computed exactly, so its draws are independent.")'
    )
    sheet.row += 1
    seed_input(sheet)
    sheet.input(
        "other_term",
        "Second term to chart, by row number",
        1,
        rules.whole(1, TERMS),
        note="The first is the predictor chosen on Summary.",
    )
    book.check(
        "The second term to chart exists",
        'INDEX(terms,other_term)<>""',
        "The second term on Sampling is past the last one.",
    )
    for name, term, colour in (
        ("draws_mcmc", "focus_term", style.NAVY),
        ("draws_other", "other_term", style.TEAL),
    ):
        sheet.heading(Formula(f"INDEX(terms,{term})"))
        sheet.row += 1
        trace = [Series("draw_number", name, colour, "thin")]
        sheet.chart(
            Chart("Trace", Axis("Draw, chain after chain", low=0, high=DRAWS), _coefficient(term), trace),
            "A:F",
            14,
        )
        outline = replace(book.charts.histogram(name, METHODS["mcmc"], colour), mark="medium")
        sheet.chart(Chart("Histogram", _coefficient(term), DENSITY, [outline]), "G:K", 14)
        sheet.below_charts()


def methods(book: Book) -> None:
    sheet = book.sheet(
        "Three methods",
        "Three ways to the posterior",
        "MCMC samples the posterior itself, and gives the findings. The other two fit a bell curve to it: "
        "faster, but blind to skew.",
        (30, *[11] * 12),
    )
    sheet.says(*(_against_mcmc(method) for method in ("vi", "laplace")))
    sheet.row += 1
    looks: list[Curve] = [
        (METHODS["vi"], style.ORANGE, "line"),
        (METHODS["laplace"], style.TEAL, "dotted"),
    ]
    series = [
        Series("draws_mcmc_edges", "draws_mcmc_outline", mark="medium"),
        *book.charts.curves("bell", "bells", looks),
    ]
    sheet.chart(
        Chart("The posterior, by each method", _coefficient("focus_term"), DENSITY, series),
        "A:F",
        16,
    )
    joint = [Series("draws_other", "draws_mcmc", style.NAVY, "specks")]
    sheet.chart(
        Chart(
            "The two charted terms together, by MCMC",
            _coefficient("other_term"),
            _coefficient("focus_term"),
            joint,
        ),
        "G:M",
        16,
    )
    sheet.below_charts()
    sheet.row += 1
    parts = {"mean": "mean", "sd": "SD", "low": "low", "high": "high"}
    columns = [
        copied(None, f"{label}\n{word}".replace("Laplace\nmean", "Laplace\nmode"), f"{method}_{part}")
        for part, word in parts.items()
        for method, label in METHODS.items()
    ]
    sheet.table(TERMS, copied(None, "Term", "mcmc_name", None), *columns, heading_lines=2)


def _against_mcmc(method: str) -> str:
    return words.sentence(
        "{name}: every centre is within {gap} SD of MCMC's, and every SD within {stretch}. Its Pareto k is "
        "{k}{caution}.",
        name=words.quoted(METHODS[method]),
        gap=f"FIXED(ROUNDUP(MAX({method}_gaps),2),2)",
        stretch=words.percent(f"ROUNDUP(MAX({method}_stretches),2)", 0),
        k=f"FIXED(INDEX({method}_k,1),2)",
        caution=f'IF(INDEX({method}_k,1)>{_TRUSTED_K},", so do not rely on its far tails","")',
    )
