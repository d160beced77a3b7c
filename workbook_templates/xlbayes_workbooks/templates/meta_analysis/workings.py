"""The method in words, the pooled distributions, and each study's part in them."""

from xlbayes_workbooks.kit import Array, Book, Column, Field, Formula, Sheet, style
from xlbayes_workbooks.templates._shared import check_computed, model_sheet, quantiles
from xlbayes_workbooks.templates.meta_analysis.studies import by_measure, error_of_counts, scaled

# For log ratios and standardised differences (Friede, Röver, Wandel and Neuenschwander, 2017).
_USUAL_SPREAD = 0.5
POSITION = "(ROW(names)-MIN(ROW(names))+1)"  # of each study
METHOD = {
    "The model": (
        "Each study's estimate is its own true effect plus a normal error of the size that it reports. The "
        "true effects differ from study to study, as draws from a normal distribution whose mean is the "
        "average effect and whose SD is the spread. This is a random-effects meta-analysis. Doubt about the "
        "spread is carried into every interval, which matters most when there are few studies. The results "
        "are integrated, not sampled."
    ),
    "Priors": (
        "The average effect has a flat prior. The spread has a half-Cauchy one, which gives way if the "
        f"studies differ more than it expects. Its median is {_USUAL_SPREAD} for the log of a ratio and "
        "for a standardised difference, and half that for a correlation, which is pooled as Fisher's z. "
        "A plain difference has no natural unit, so there it is the SD of the "
        "estimates or a typical standard error, whichever is larger. A prior of 0 gives the fixed-effect "
        "analysis, in which every study has the same true effect."
    ),
    "From two arms": (
        "Effects are treated minus control, or treated over control. Ratios are pooled as logs. Where a "
        "count is 0, a half is added to each of that study's four counts; a study with no events in either "
        "arm says nothing about a ratio, and is left out. The standardised difference is Hedges' g."
    ),
    "Weights from counts": (
        "A study whose counts happen to show a strong effect also gets a large standard error from them, "
        "and would count for too little. So each is weighted by the error of the counts that it would have "
        "had, with its total of events, at the odds ratio of all the studies. A ratio is pooled with at "
        "least a quarter added to each count. Its own estimate and interval are the usual ones."
    ),
    "The average and a new study": (
        "More studies narrow the interval of the average. They do not narrow that of a new study below the "
        "spread, so it is the one to use for what will happen in your own setting. Its distribution, on the "
        "Model sheet, can be the prior for the next study."
    ),
}


def per_study(name: str | None, heading: str, formula: str, shown: str = style.NUMBER) -> Array:
    """A column from a formula of other columns, which is empty beside a study that is not used."""
    return Array.of(name, heading, f'IF(ISNUMBER(effects),{formula},"")', shown)


def model(book: Book, rows: int) -> None:
    sheet = model_sheet(book, (44, 24, *[14] * 16))
    _settings(sheet)
    sheet.heading("Posteriors, of logs for a ratio, and of Fisher's z for a correlation")
    sheet.headings("", "Median", "Low", "High", "Distribution", left=(0, 4))
    for name, label, which in (("average", "Average effect", "mean"), ("new", "A new study", "new")):
        _posterior(sheet, name, label, f'HIERARCHICAL_POSTERIOR(data,"{which}",prior_used)')
    # A known spread has no posterior, but a mixture of that one number reads like one.
    spread = (
        'IF(ISNUMBER(prior_used),PRIOR_MIXTURE(prior_used),HIERARCHICAL_POSTERIOR(data,"spread",prior_used))'
    )
    _posterior(sheet, "spread", "SD between studies", spread)
    book.join("effect_posteriors", "average_posterior", "new_posterior")
    _studies(sheet, rows)
    _as_pooled(book, rows)
    why = 'BAYES_WHY_ERROR("HIERARCHICAL_POSTERIOR",data,"mean",prior_used)'
    book.check("The studies can be pooled under this prior", "ISTEXT(average_posterior)", Formula(why))
    check_computed(book, "average_above,new_above,spread_high,least_chance")


def _settings(sheet: Sheet) -> None:
    sheet.heading("Settings")
    for name, label, formula in (
        ("is_ratio", "The measure is a ratio", 'RIGHT(measure,5)="ratio"'),
        ("is_correlation", "It is a correlation", 'measure="correlation"'),
        ("takes_means", "It can come from means", 'OR(measure="difference",LEFT(measure,8)="standard")'),
        ("takes_counts", "It can come from counts", 'OR(measure="odds ratio",LEFT(measure,4)="risk")'),
    ):
        sheet.output(name, label, formula, style.YES_OR_NO)
    sheet.output("compared_with", "The effect to compare with", 'IF(threshold="",IF(is_ratio,1,0),threshold)')
    sheet.output("compared_effect", "The same, as pooled", scaled("compared_with"))
    typical = "(studies-1)*SUM(precisions)/(SUM(precisions)^2-SUMSQ(precisions))"
    sheet.output("typical_variance", "A typical study's variance (Higgins and Thompson)", typical)
    sheet.output(
        "scatter", "The estimates' SD, or a typical error", "MAX(STDEV(effects),SQRT(typical_variance))"
    )
    sheet.output(
        "usual_spread",
        "The default prior's median",
        f'IF(OR(is_ratio,LEFT(measure,8)="standard"),{_USUAL_SPREAD},'
        f"IF(is_correlation,{_USUAL_SPREAD / 2},ROUND(scatter,1-INT(LOG10(scatter)))))",
    )
    sheet.output("default_prior", "The default prior", 'PRIOR("HalfCauchy",usual_spread)', None)
    sheet.output("prior_used", "The prior used", 'IF(spread_prior="",default_prior,spread_prior)', None)


def _posterior(sheet: Sheet, name: str, label: str, formula: str) -> None:
    figures = (
        Field(f"{name}_{part}_effect", Formula(each), style.NUMBER)
        for part, each in quantiles(f"POSTERIOR_QUANTILE({name}_posterior,@)").items()
    )
    sheet.fields(label, *figures, Field(f"{name}_posterior", Formula(formula), None))


def _studies(sheet: Sheet, rows: int) -> None:
    margin = "NORMSINV((1+level)/2)*effect_errors"
    name = f'IF(LEN(names)=0,"Study "&{POSITION},LEFT(names,255))'  # all that an array's cell holds
    # Nine digits of the error keep the distributions' text short, and the same in every spreadsheet.
    digits = "8-INT(LOG10(pooled_errors))"
    # The end of a long name is often what tells it from another.
    short = 'IF(LEN(study_names)>30,LEFT(study_names,19)&"…"&RIGHT(study_names,10),study_names)'
    sheet.heading("Each study")
    top = sheet.row
    sheet.table(
        rows,
        Array.of("study_names", "Study", f'IF(readings="","",{name})', None),
        Array.of("short_names", "In a chart", short, None),
        Array.of("data", "Data", "ESTIMATE_DATA(rounded_effects,rounded_errors)", style.UNSEEN),
        per_study("own_median_effect", "Effect", "effects"),
        per_study("own_low_effect", "Low", f"effects-{margin}"),
        per_study("own_high_effect", "High", f"effects+{margin}"),
        per_study("precisions", "1 / variance", "1/pooled_errors^2"),
        per_study("study_weights", "With the spread", "1/(pooled_errors^2+spread_median^2)"),
        per_study("rounded_effects", "As pooled", f"ROUND(pooled_effects,{digits})"),
        per_study("rounded_errors", "Its error", f"ROUND(pooled_errors,{digits})"),
    )
    # The table brings its own headings, and a last row for a new group.
    parts = ("name", "mean", "sd", "low", "high", "median")
    summary = 'IFERROR(HIERARCHICAL_SUMMARY(data,,level,prior_used),"")'  # two studies leave a new one no SD
    pooled = Array(summary, [Column(None, "") for _ in parts], headed=True)
    sheet.row = top
    sheet.table(rows + 1, pooled, column=12)
    for at, part in enumerate(parts[3:], 15):
        sheet.book.name(f"shrunk_{part}_effect", sheet.place(top + 1, at, rows))


def _as_pooled(book: Book, rows: int) -> None:
    """Errors that do not move with each study's own luck, at the odds ratio of Mantel and Haenszel."""
    sheet = book.workings("Weights", "each study's effect and standard error, as they are pooled.", [16] * 7)
    a, n1, c, n2 = "treated_values", "treated_sizes", "control_values", "control_sizes"
    events, odds, both = "steadied_events", "common_odds_ratio", f"({n1}+{n2})"
    # The quarters keep it finite where one arm has no event in any study.
    sheet.output(odds, "Odds ratio", "(SUM(odds_for)+0.25)/(SUM(odds_against)+0.25)")
    root = f"SQRT(linear_term^2+4*(1-{odds})*{odds}*{n1}*{events})"
    others = f"({events}-expected_events)"
    error = error_of_counts("expected_events", f"({n1}-expected_events)", others, f"({n2}-{others})")
    # A half takes the bias off the log of a count, but overdoes it where effects vary. A quarter covers best.
    more = "IF(fewest_events=0,0.5,0.25)"
    effect = by_measure(
        f"LN(({a}+{more})/({n1}-{a}+{more})/({c}+{more})*({n2}-{c}+{more}))",
        f"LN(({a}+{more})/({n1}+{more})/({c}+{more})*({n2}+{more}))",
        "effects",
    )

    def of_counts(name: str, heading: str, formula: str, otherwise: str = '""') -> Array:
        return per_study(name, heading, f'IF(readings="counts",{formula},{otherwise})')

    sheet.table(
        rows,
        of_counts("odds_for", "Its numerator", f"{a}*({n2}-{c})/{both}"),
        of_counts("odds_against", "Its denominator", f"{c}*({n1}-{a})/{both}"),
        of_counts(events, "Events, with a half", f"({a}+{c}+0.5)*{both}/({both}+1)"),
        of_counts("linear_term", "A quadratic's term", f"{n2}-{events}+{odds}*({n1}+{events})"),
        of_counts("expected_events", "Expected if treated", f"2*{odds}*{n1}*{events}/(linear_term+{root})"),
        of_counts("pooled_errors", "Error, as pooled", error, "effect_errors"),
        of_counts("pooled_effects", "Effect, as pooled", effect, "effects"),
        heading_lines=2,
    )
