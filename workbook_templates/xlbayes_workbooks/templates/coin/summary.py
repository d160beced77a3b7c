"""The first sheet: the answer, the inputs and the main chart."""

from xlbayes_workbooks.kit import Book, Column, Field, Formula, Sheet, rules, style, words
from xlbayes_workbooks.kit.charts import DENSITY, Axis, Chart, Series
from xlbayes_workbooks.templates._shared import INTERVAL_HEADINGS, interval, level_input, short
from xlbayes_workbooks.templates.coin import axes
from xlbayes_workbooks.templates.coin.axes import PROPORTION

# The count of tosses is read back from a posterior's 15 digits, which a larger prior would swamp.
_PRIOR_COUNT = rules.number("above 0, up to a billion", "AND(@>0,@<=1000000000)")
_FAIR = words.as_typed("fair")


def _proportion(value: str) -> str:
    """A chance of heads in words, to the precision that the data supports."""
    return words.figure(f"100*{value}", "100*sd") + '&"%"'


def _counted(count: str, plural: str) -> str:
    """We know only the plural of the user's word, so a 1 stands alone."""
    return f'{words.whole(count)}&IF({count}=1,""," "&{plural})'


def write(book: Book, totals: tuple[float, float] | None, names: tuple[str, str], purpose: str) -> None:
    sheet = book.sheet("Summary", "Is the coin fair?", purpose, (34, 12, 12, *[12] * 8))
    sheet.findings(*_findings(has_stream=totals is None))
    top = sheet.row + 1
    _inputs(sheet, totals, names)
    headings = ("Prior", "Likelihood", "Posterior")
    prior, likelihood, posterior = axes.densities(book.charts, "curve", "TRANSPOSE(three_curves)", headings)
    curves = [
        Series(axes.LABELS, likelihood, style.PALE_ORANGE, "band"),
        Series(axes.LABELS, prior, style.GREY, "dashed"),
        Series(axes.LABELS, posterior),
    ]
    title = words.sentence("The chance of {outcome_name}, before and after the data")
    sheet.chart(Chart(title, axes.ZOOMED, DENSITY, curves, categories=True), "D:I", 17, top=top)
    book.charts.table(2, *_sides())
    bars = [Series("side", "side_count", style.TEAL, "bars")]
    count = Axis(words.capitalised("trials_name"), low=0)
    sheet.chart(Chart("The data", Axis(""), count, bars), "J:K", 17, top=top)
    _estimates(sheet)


def _inputs(sheet: Sheet, totals: tuple[float, float] | None, names: tuple[str, str]) -> None:
    sheet.heading("Data and assumptions", 3)
    sheet.fields(
        "What is counted, and out of what",
        Field("outcome_name", names[0][:30], rule=rules.LABEL),
        Field("trials_name", names[1][:30], rule=rules.LABEL),
    )
    if totals is None:
        sheet.fields(
            "Your two totals, such as 140 of 250",
            Field("total_heads", None, style.WHOLE, rules.optional(rules.COUNT)),
            Field("total_tosses", None, style.WHOLE, rules.optional(rules.whole(1))),
        )
        first = Field("first_tosses", None, style.WHOLE, rules.optional(rules.whole(1)))
        sheet.fields("or the first N on Tosses (empty for all)", None, first)
        sheet.book.check(
            "Both totals are given, or neither",
            '(total_heads="")=(total_tosses="")',
            "Type both totals on Summary, or clear both to use the Tosses sheet.",
        )
    else:
        sheet.fields(
            "The two totals",
            Field("heads", totals[0], style.WHOLE, rules.COUNT),
            Field("tosses_used", totals[1], style.WHOLE, rules.whole(1)),
        )
    sheet.book.check(
        "The first total is among the second",
        "IFERROR(heads<=tosses_used,TRUE)",  # other checks say why there are no totals
        words.sentence("There are more {outcome_name} than {trials_name}."),
    )
    sheet.fields(
        "Prior: imagined yeses and noes",
        Field("prior_alpha", 2, rule=_PRIOR_COUNT),
        Field("prior_beta", 2, rule=_PRIOR_COUNT),
    )
    sheet.input("fair", "Chance that counts as fair", 0.5, rules.PROBABILITY, style.PERCENT)
    level_input(sheet)


def _estimates(sheet: Sheet) -> None:
    sheet.heading(words.sentence("The chance of {outcome_name}"), 3)
    shapes = short("Beta", "prior_alpha+heads", "prior_beta+tosses_used-heads")
    sheet.fields(words.sentence("Posterior: {shapes}", shapes=shapes), None, None)
    low, high = interval("posterior_distribution")
    for name, label, formula in (
        ("maximum_likelihood", "Maximum likelihood (MLE)", "MLE(data)"),
        ("map_estimate", "Most probable value (MAP)", "POSTERIOR_MODE(posterior_distribution)"),
        ("mean", "Posterior mean", "POSTERIOR_MEAN(posterior_distribution)"),
        ("sd", "Standard deviation", "POSTERIOR_SD(posterior_distribution)"),
        ("low", INTERVAL_HEADINGS[0], low),
        ("high", INTERVAL_HEADINGS[1], high),
    ):
        sheet.fields(label, None, Field(name, Formula(formula), PROPORTION))
    above = Field("prob_favours_heads", Formula("PROB_GREATER(posterior_distribution,fair)"), style.CHANCE)
    sheet.fields(words.sentence("If biased, chance that it is over {fair}", fair=_FAIR), None, above)


def _sides() -> tuple[Column, Column]:
    return (
        Column(
            "side",
            "Side",
            [words.capitalised("outcome_name"), Formula('IF(outcome_name="heads","Tails","Other")')],
            None,
        ),
        Column("side_count", "Count", [Formula("heads"), Formula("tosses_used-heads")], style.WHOLE),
    )


def _findings(has_stream: bool) -> list[str]:
    estimate = words.sentence(
        "From {heads} in {tosses}, the chance of {outcome_name} is about {mean} ({level} interval {low} to "
        "{high}).",
        heads=_counted("heads", "outcome_name"),
        tosses=_counted("tosses_used", "trials_name"),
        mean=_proportion("mean"),
        low=_proportion("low"),
        high=_proportion("high"),
    )
    fairness = words.sentence(
        "The Bayes factor for biased against fair is {factor}: {label}. From {odds}, the chance that it is "
        "fair (exactly {fair}) is {chance}.",
        fair=_FAIR,
        factor=words.factor("log_bayes_factor"),
        label="LOWER(evidence)",
        odds='IF(prior_odds=1,"even odds","your prior odds")',
        chance=words.chance("prob_fair"),
    )
    # Lindley's paradox, which a rare outcome under a prior made for coins nearly always shows.
    at_odds = words.sentence(
        "Fair (exactly {fair}) is outside that interval, yet has a chance of {chance} against bias, because "
        "the prior spreads bias over values that the data rule out.",
        fair=_FAIR,
        chance=words.chance("prob_fair"),
    )
    fairness = Formula(f"IF(AND(log_bayes_factor<0,OR(fair<low,fair>high)),{at_odds},{fairness})")
    is_close = "AND(MIN(other_means)>=low,MAX(other_means)<=high)"
    sensitivity = words.sentence(
        "Nine priors put the estimate from {least} to {most}, {verdict}. Of their Bayes factors, {biased} "
        "of 9 favour bias.",
        least=_proportion("MIN(other_means)"),
        most=_proportion("MAX(other_means)"),
        verdict=f'IF({is_close},"all inside its interval","so the prior matters")',
        biased="SUMPRODUCT(--(ROUND(other_log_factors,9)>0))",
    )
    part = words.sentence(
        "Only the first {used} of the {all} {trials_name} are used: change N below to use more.",
        used=words.whole("tosses_used"),
        all=words.whole("tosses_given"),
    )
    rows = f'IF(tosses_used<tosses_given,{part},"All of the Tosses sheet is used.")'
    each = words.sentence(' Each "{counted_word}" is counted among the {outcome_name}.')
    counted = f'IF(counted_word="","",{each})'
    extent = f'IF(has_totals,"Your two totals are used, and the Tosses sheet is not.",{rows}&{counted})'
    return [estimate, fairness, sensitivity, *([extent] if has_stream else [])]
