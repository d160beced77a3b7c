"""The method in words, the distributions, and the draws."""

from xlbayes_workbooks.kit import Array, Book, Column, style
from xlbayes_workbooks.templates._shared import DRAWS, check_computed, draws_sheet, model_sheet
from xlbayes_workbooks.templates.coin import axes, sides
from xlbayes_workbooks.templates.coin.stream import FEWEST_TO_TEST, heads_after

METHOD = {
    "The model": (
        "Every toss is taken to have the same chance of heads, p, whatever came before. The likelihood of a "
        "run of tosses is then p^heads * (1 - p)^tails, so only the two totals matter. It says how well "
        "each p explains the tosses, and is not a distribution over p: the chart rescales it to an area of "
        "1."
    ),
    "Three estimates": (
        "The maximum-likelihood estimate, heads / tosses, ignores the prior. The MAP estimate is the "
        "posterior's peak, (alpha + heads - 1) / (alpha + beta + tosses - 2), and equals the first under "
        "the flat Beta(1, 1). The posterior mean, (alpha + heads) / (alpha + beta + tosses), is also the "
        "chance that the next toss is a head. With many tosses the three agree."
    ),
    "The update": (
        "Bayes' rule says: posterior = likelihood * prior / evidence. A Beta prior has the same form as "
        "this likelihood, so the posterior is Beta(alpha + heads, beta + tails). Updating after every toss "
        "ends at the same place as updating once with all of them."
    ),
    "Comparing models": (
        "The evidence is the likelihood averaged over a model's prior. The ratio of two evidences is the "
        "Bayes factor, and prior odds * Bayes factor = posterior odds. A model that allows many values "
        "spreads its probability thinly, so the simpler one wins unless the data needs more. That also "
        "makes a Bayes factor more sensitive to the prior than an estimate is: see the last columns on "
        "Priors."
    ),
    "When there is no formula": (
        "Most models have no closed-form posterior. It is then approximated (variational inference) or "
        "sampled (Markov chain Monte Carlo). The regression template shows both."
    ),
}


def model(book: Book, has_stream: bool) -> None:
    sheet = model_sheet(book, (40, 70))
    sheet.heading("The data, reduced")
    if has_stream:
        sheet.output("has_totals", "Totals were typed", "COUNT(total_heads,total_tosses)=2", style.YES_OR_NO)
        sides.write(sheet)
        given = "IF(has_totals,total_tosses,INDEX(path_tosses,ROWS(path_tosses)))"
        sheet.output("tosses_given", "Tosses given", given, style.WHOLE)
        has_order = f"AND(NOT(has_totals),tosses_given>={FEWEST_TO_TEST})"
        sheet.output("has_order", "Their order can be tested", has_order, style.YES_OR_NO)
        sheet.output(
            "tosses_used",
            "Tosses used",
            'IF(OR(has_totals,first_tosses=""),tosses_given,MIN(first_tosses,tosses_given))',
            style.WHOLE,
        )
        sheet.output("heads", "Heads among them", heads_after("tosses_used"), style.WHOLE)
    sheet.output("data", "Data", "BINOMIAL_DATA(heads,tosses_used)", style.GENERAL)

    sheet.heading("Distributions")
    for name, label, formula in (
        ("prior_distribution", "Prior", 'PRIOR("Beta",prior_alpha,prior_beta)'),
        ("likelihood", "Likelihood, scaled to an area of 1", 'POSTERIOR("Flat",data)'),
        ("posterior_distribution", "Posterior", "POSTERIOR(prior_distribution,data)"),
        (
            "predictive",
            "Heads in the next tosses",
            'POSTERIOR_PREDICTIVE(posterior_distribution,"binomial",next_tosses)',
        ),
    ):
        sheet.output(name, label, formula, style.GENERAL)
    book.join("three_curves", "prior_distribution", "posterior_distribution")
    book.join("two_curves", "likelihood", "posterior_distribution")

    sheet.heading("For the charts")
    axes.zoom(sheet)
    sheet.output("to_sample", "To sample: the posterior", "posterior_distribution", style.GENERAL)
    sheet.output("luck", "and the luck of the tosses", '"Uniform(0, 1)"', style.GENERAL)
    book.join("sampled", "to_sample", "luck")
    check_computed(book, "low,high,prob_fair,other_means,next_exact_high")


def draws(book: Book) -> None:
    draws_sheet(
        book,
        Array(
            f"POSTERIOR_SAMPLE(sampled,{DRAWS},seed)",
            [Column("draws_chance", "Chance of heads"), Column("draws_luck", "Luck")],
        ),
        Array.of(
            "draws_next",
            "Heads in the next tosses",
            'POSTERIOR_QUANTILE(POSTERIOR_PREDICTIVE(draws_chance,"binomial",next_tosses),draws_luck)',
            style.WHOLE,
        ),
    )
