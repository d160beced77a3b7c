"""The method in words, the distributions, and the draws."""

from xlbayes_workbooks.kit import Array, Book, Column, Field, Formula, style, words
from xlbayes_workbooks.kit.figures import lower_end, upper_end
from xlbayes_workbooks.templates._shared import DRAWS, check_computed, draws_sheet, model_sheet
from xlbayes_workbooks.templates.birth_rates.data import BOTH, SUITED, Group, pair, reduce
from xlbayes_workbooks.templates.birth_rates.summary import GAP, NAMES, named

METHOD = {
    "The model": (
        "Within a group, we know nothing that sets one member apart from another, so their order cannot "
        "matter: they are exchangeable. Each count is then taken to be Poisson, with the group's rate times "
        "the member's exposure as its mean. The two groups have separate rates and the same prior."
    ),
    "Why two totals are enough": (
        "As a function of the rate, the likelihood is rate^events * exp(-rate * exposure), times a factor "
        "that the rate does not touch. So the total of the events and the total exposure are sufficient "
        "statistics: rows with the same totals give the same posterior. The rows are still needed to check "
        "the model itself."
    ),
    "The update": (
        "A Gamma prior has the same form as that likelihood, so the posterior is again a Gamma. Add the "
        "events to the shape and the exposure to the rate: Gamma(2, 1) with 217 events in 111 becomes "
        "Gamma(219, 112). Its mean is shape / rate and its variance shape / rate²."
    ),
    "Predicting": (
        "A new count is uncertain twice over: we are unsure of the rate, and at any rate the count is left "
        "to chance. Averaging the Poisson over the posterior gives a negative binomial. For one unit of "
        "exposure its mean is the posterior mean, and its variance is that mean plus the posterior "
        "variance. More data shrinks only the second part."
    ),
    "Exact and sampled": (
        "Every headline figure is computed from the distributions, by formula or by integration. The draws "
        "show the other route, which still works for models that have no formula."
    ),
    "When counts are not Poisson": (
        "If members of a group have different rates, their counts spread more than the model allows and its "
        "intervals would be too narrow. Given rows, the workbook measures that spread. Where it is clear, "
        "events and exposure are discounted by that factor, and a new member gets a rate of their own."
    ),
}


def _updated(prior: str, inputs: str) -> str:
    discounted = f'PRIOR("Gamma",{inputs}_shape+worth_#,{inputs}_rate+span_#)'
    return f"IF(extra_spread=1,POSTERIOR({prior},given_#),{discounted})"


def model(book: Book, groups: tuple[Group, Group] | None) -> None:
    sheet = model_sheet(book, (40, 80, 62))
    sheet.heading("The data, reduced")
    sheet.headings("", *NAMES)
    reduce(sheet, groups)
    book.join("both_data", "data_1", "data_2")

    sheet.heading("Each group")
    sheet.headings("", *NAMES)
    # Counts that spread more than a Poisson's come from members whose rates differ.
    member = 'PRIOR_FROM_MOMENTS("Gamma",mean_#,SQRT(sd_#^2+(extra_spread-1)*mean_#/next_exposure))'
    for label, name, formula in (
        ("Posterior", "posterior_#", _updated("prior_distribution", "prior")),
        ("After the alternative prior", "other_posterior_#", _updated("other_prior", "other")),
        ("A new member's rate", "member_#", f"IF(extra_spread=1,posterior_#,{member})"),
        ("Next count", "predictive_#", 'POSTERIOR_PREDICTIVE(member_#,"poisson",next_exposure)'),
    ):
        sheet.fields(label, *pair(name, formula, style.GENERAL))
    for each in ("posterior", "predictive"):
        book.join(f"{each}s", f"{each}_1", f"{each}_2")
    sheet.output("prob_allowing_spread", "Chance that the first is higher", "prob_first_higher", style.CHANCE)

    sheet.heading("Both groups")
    counted = 'IFERROR(LEFT(unit,SEARCH(" per ",unit)-1),"events")'
    sheet.output("events_name", "What is counted", counted, style.GENERAL)
    is_plausible = "ABS(POSTERIOR_CDF(prior_distribution,mean_{})-0.5)<0.499".format
    sheet.output("other_prior", "Alternative prior", 'PRIOR("Gamma",other_shape,other_rate)', style.GENERAL)
    sheet.output("difference", "Difference", "POSTERIOR_DIFFERENCE(posterior_1,posterior_2)", style.GENERAL)
    sheet.output(
        "next_gap",
        "Difference of next counts",
        "POSTERIOR_DIFFERENCE(predictive_1,predictive_2)",
        style.GENERAL,
    )
    sheet.output("ratio", "Ratio", "POSTERIOR_RATIO(posterior_1,posterior_2)", style.GENERAL)
    sheet.output(
        "prior_is_in_scale",
        "Both rates are plausible under the prior",
        f"AND({is_plausible(1)},{is_plausible(2)})",
        style.YES_OR_NO,
        note="If not, the Bayes factor reflects the prior's units, and is not quoted.",
    )
    sheet.output("likely_low", "The posteriors start near", lower_end("posteriors"))
    sheet.output("likely_high", "and end near", upper_end("posteriors"))
    sheet.output(
        "chart_low", "Chart them from 0, if that is near", "IF(likely_low<likely_high/2,0,likely_low)"
    )
    sheet.output("chart_high", "to a little past their end", "likely_high+(likely_high-likely_low)/4")
    sheet.output(
        "gallery_high", "Chart the priors to try up to", "MAX(POSTERIOR_QUANTILE(example_priors,0.99))"
    )

    sheet.heading("Lists, to chart and to sample")
    lists = {
        "prior_and_posteriors": {
            "prior_distribution": ("Prior", 'PRIOR("Gamma",prior_shape,prior_rate)'),
            "listed_1": (NAMES[0], "posterior_1"),
            "listed_2": (NAMES[1], "posterior_2"),
        },
        "four_posteriors": {
            f"compared_{prefix}{group}": (label, f"{prefix}posterior_{group}")
            for prefix, label in (("", "After your prior"), ("other_", "After the alternative"))
            for group in BOTH
        },
        "example_priors": {
            f"example_prior_{at}": (
                f"Prior to try, {at}",
                f'PRIOR("Gamma",example_shape_{at},example_rate_{at})',
            )
            for at in range(1, 5)
        },
        "sampled": {
            f"sampled_{at}": (label, formula) for at, (label, formula) in enumerate(_SAMPLED.values(), 1)
        },
    }
    for list_name, members in lists.items():
        for name, (label, formula) in members.items():
            sheet.fields(label, Field(name, Formula(formula)))
        first, *_, last = members
        book.join(list_name, first, last)
        sheet.row += 1
    _checks(book)


_SAMPLED = {
    "draws_1": (NAMES[0], "posterior_1"),
    "draws_2": (NAMES[1], "posterior_2"),
    "draws_prior": ("Prior", "prior_distribution"),
    "draws_other_prior": ("Alternative prior", "other_prior"),
    "draws_other_1": ("First, after the alternative", "other_posterior_1"),
    "draws_member_1": (named(1, "a new member's rate"), "member_1"),
    "draws_member_2": (named(2, "a new member's rate"), "member_2"),
    "draws_luck_1": ("Luck of the first count", '"Uniform(0, 1)"'),
    "draws_luck_2": ("Luck of the second count", '"Uniform(0, 1)"'),
}


def _checks(book: Book) -> None:
    book.check("The groups have different names", "name_1<>name_2", "Give the two groups different names.")
    check_computed(
        book, "prob_first_higher,other_prob_first_higher,difference_low,ratio_low,log_bayes_factor"
    )
    book.assumption(
        "a prior that suits the data",
        "AND(ABS(mean_1-observed_1)<=sd_1,ABS(mean_2-observed_2)<=sd_2)",
        words.sentence(
            "The prior moves an estimate by more than its SD. If it was not meant to, a prior rate of {rate} "
            "suits these units.",
            rate=words.figure("prior_shape*(span_1+span_2)/MAX(1,worth_1+worth_2)"),
        ),
        # A prior that the user chose may disagree with the data. One in the wrong units may not.
        warning=f"OR(MAX(observed_1,observed_2)<={SUITED[1]},prior_shape<>2,prior_rate<>1)",
    )


def draws(book: Book) -> None:
    columns = [Column(name, label) for name, (label, _) in _SAMPLED.items()]
    counts = (
        Array.of(
            f"draws_next_{group}",
            Formula(f'name_{group}&", next count"'),
            f'POSTERIOR_QUANTILE(POSTERIOR_PREDICTIVE(draws_member_{group},"poisson",next_exposure),draws_luck_{group})',
            style.WHOLE,
        )
        for group in BOTH
    )
    draws_sheet(
        book,
        Array(f"POSTERIOR_SAMPLE(sampled,{DRAWS},seed)", columns),
        Array.of("draws_difference", GAP, "draws_1-draws_2"),
        *counts,
        Array.of("draws_next_gap", "First count minus second", "draws_next_1-draws_next_2", style.WHOLE),
    )
