"""The sheets that look closer: the comparison, the draws and the predictions."""

from dataclasses import replace

from xlbayes_workbooks.kit import Book, Field, Formula, rules, style, words
from xlbayes_workbooks.kit.charts import DENSITY, PROBABILITY, Axis, Chart, Mark, Series
from xlbayes_workbooks.templates._shared import (
    DRAWS,
    INTERVAL_HEADINGS,
    SAMPLED_HEADINGS,
    evidence_label,
    exact_beside_sampled,
    from_log,
    interval,
    seed_input,
)
from xlbayes_workbooks.templates.birth_rates.data import BOTH, pair
from xlbayes_workbooks.templates.birth_rates.summary import (
    GAP,
    NAMES,
    RATE,
    WIDTHS,
    if_prior_is_in_scale,
    named,
)

_COLOURS = {1: style.NAVY, 2: style.TEAL}


def comparison(book: Book) -> None:
    sheet = book.sheet(
        "Comparison", "How different are they?", "The first group's rate, set against the second's.", WIDTHS
    )
    sheet.says(
        words.sentence(
            "The rate for {name_1} is about {median} times that for {name_2} ({level} interval {low} to "
            "{high}).",
            **{
                end: words.figure(f"ratio_{end}", "MIN(ratio_low,(ratio_high-ratio_low)/4)")
                for end in ("median", "low", "high")
            },
        ),
        if_prior_is_in_scale(
            words.sentence(
                "Starting from even odds, the chance that the groups have two rates and not one is {chance}.",
                chance=words.chance("prob_two_rates"),
            )
        ),
    )
    series = [
        book.charts.histogram("draws_difference", "Sampled", style.PLUM),
        *book.charts.curves("difference_curve", "difference", [("Exact", style.PLUM, "line")]),
    ]
    axis = Axis(words.sentence("{gap}, in {unit}", gap=GAP))
    sheet.chart(
        Chart("The difference between the rates", axis, DENSITY, series), "D:K", 17, top=sheet.row + 1
    )

    sheet.heading("If the rates differ, by how much?", 3)
    sheet.headings("", "Difference", "Ratio")
    sheet.fields("Mean", Field("difference_mean", Formula("POSTERIOR_MEAN(difference)"), style.NUMBER), None)
    sheet.fields(
        "Standard deviation", Field("difference_sd", Formula("POSTERIOR_SD(difference)"), style.NUMBER), None
    )
    for part, label, formula in zip(
        ("median", "low", "high"),
        ("Median", *INTERVAL_HEADINGS),
        ("POSTERIOR_MEDIAN(#)", *interval("#")),
        strict=True,
    ):
        cells = (
            Field(f"{of}_{part}", Formula(formula.replace("#", of)), style.NUMBER)
            for of in ("difference", "ratio")
        )
        sheet.fields(label, *cells)

    sheet.heading("Do they differ at all?", 3)
    sheet.headings("", "Two rates", "One shared rate")
    sheet.fields(
        "Log evidence",
        Field(
            "log_evidence_two",
            Formula("LOG_EVIDENCE(prior_distribution,data_1)+LOG_EVIDENCE(prior_distribution,data_2)"),
            "#,##0.000",
        ),
        Field(
            "log_evidence_one",
            Formula("LOG_EVIDENCE(prior_distribution,COMBINE_DATA(both_data))"),
            "#,##0.000",
        ),
    )
    sheet.fields(
        "Chance, from even odds",
        Field("prob_two_rates", None, style.CHANCE),
        Field("prob_one_rate", None, style.CHANCE),
    )
    book.join("log_evidences", "log_evidence_two", "log_evidence_one")
    book.join("model_chances", "prob_two_rates", "prob_one_rate")
    sheet.array(book.places["model_chances"], "MODEL_PROBABILITIES(log_evidences)")
    sheet.output(
        "log_bayes_factor",
        "Log Bayes factor, two over one",
        "BAYES_FACTOR_GROUPS(prior_distribution,both_data,TRUE)",
    )
    sheet.output("bayes_factor_two_rates", "Bayes factor", from_log("log_bayes_factor"))
    sheet.line(
        Formula(evidence_label("log_bayes_factor", "two rates", "one rate")), style.NOTE, name="evidence"
    )
    sheet.below_charts()
    sheet.prose(
        {
            "Why the two answers can seem to disagree": (
                "The chance that one rate is the higher takes for granted that they differ, and asks only "
                "which way. The Bayes factor asks whether a second rate is needed at all, and charges the "
                "larger model for all the values that its prior allowed and the data ruled out. A vaguer "
                "prior raises that charge, so the Bayes factor depends on the prior far more than the "
                "estimates do."
            )
        }
    )


def samples(book: Book) -> None:
    sheet = book.sheet(
        "Samples",
        "The same answers by sampling",
        f"{DRAWS:,} draws from each distribution. Only the sampled figures move with the seed.",
        (36, *[12.5] * 10),
    )
    sheet.row += 1
    top = sheet.row
    sheet.headings(*SAMPLED_HEADINGS)
    for group in BOTH:
        exact_beside_sampled(sheet, f"rate_{group}", NAMES[group - 1], f"posterior_{group}", f"draws_{group}")
    exact_beside_sampled(sheet, "gap", GAP, "difference", "draws_difference")
    bottom, sheet.row = sheet.row, top
    sheet.headings("", "", "Exact", "Sampled", column=8)
    share = Formula('COUNTIF(draws_difference,">0")/ROWS(draws_difference)')
    chances = (
        Field(None, Formula("prob_first_higher"), style.CHANCE),
        Field("prob_first_higher_sampled", share, style.PERCENT),
    )
    sheet.fields("Chance that first is higher", None, *chances, column=8)
    sheet.row = bottom + 1
    seed_input(sheet)
    sheet.row += 1

    def both_ways(
        name: str, label: Formula | str, distribution: str, colour: str, mark: Mark
    ) -> list[Series]:
        label = words.expression(label)
        outline = book.charts.histogram(name, Formula(f'{label}&", sampled"'), colour)
        exact = book.charts.curves(f"{name}_curve", distribution, [(Formula(label), colour, mark)])
        return [replace(outline, in_legend=False), *exact]

    first = both_ways("draws_1", NAMES[0], "posterior_1", style.NAVY, "line")
    second = both_ways("draws_2", NAMES[1], "posterior_2", style.TEAL, "medium")
    other = both_ways(
        "draws_other_1", named(1, "alternative prior"), "other_posterior_1", style.ORANGE, "medium"
    )
    before = [
        *both_ways("draws_prior", "Your prior", "prior_distribution", style.NAVY, "dashed"),
        *both_ways("draws_other_prior", "Alternative prior", "other_prior", style.ORANGE, "dotted"),
    ]
    sheet.chart(
        Chart(
            "The two rates: histograms of the draws, under the exact curves", RATE, DENSITY, first + second
        ),
        "A:K",
        16,
    )
    sheet.below_charts()
    sheet.row += 1
    sheet.chart(Chart("The two priors", RATE, DENSITY, before), "A:E", 15)
    sheet.chart(Chart(named(1, "after each prior"), RATE, DENSITY, first + other), "F:K", 15)


def predictions(book: Book, exposure: float) -> None:
    sheet = book.sheet(
        "Predictions",
        "What the next count will be",
        "Each draw takes a rate from the posterior, then a Poisson count at that rate. Together they follow "
        "a negative binomial.",
    )
    sheet.says(
        words.sentence(
            "A new count from {name_1} exceeds one from {name_2} with chance {more}, and falls below it "
            "with chance {less}.",
            more=words.chance("next_higher_1"),
            less=words.chance("next_higher_2"),
        ),
        words.sentence(
            "A prediction is wider than the posterior because it adds luck to our doubt about the rate: "
            "for {name_1}, luck is {share} of its variance.",
            share=words.chance("luck_variance_1/next_1_exact_variance"),
        ),
    )
    sheet.row += 1
    sheet.input("next_exposure", "Exposure to predict for", exposure, rules.POSITIVE)
    sheet.row += 1
    top = sheet.row
    sheet.headings(*SAMPLED_HEADINGS)
    for group in BOTH:
        exact_beside_sampled(
            sheet,
            f"next_{group}",
            NAMES[group - 1],
            f"predictive_{group}",
            f"draws_next_{group}",
            style.WHOLE,
        )
    exact_beside_sampled(sheet, "next_gap", GAP, "next_gap", "draws_next_gap", style.WHOLE)
    bottom, sheet.row = sheet.row, top
    sheet.headings("", "", *NAMES, column=8)
    for label, name, formula in (
        ("Variance from luck", "luck_variance_#", "extra_spread*next_exposure*mean_#"),
        ("Variance from doubt", "doubt_variance_#", "(next_exposure*sd_#)^2"),
    ):
        sheet.fields(label, None, *pair(name, formula), column=8)
    higher = (
        Field("next_higher_1", Formula("1-POSTERIOR_CDF(next_gap,0)"), style.CHANCE),
        Field("next_higher_2", Formula("POSTERIOR_CDF(next_gap,-1)"), style.CHANCE),
    )
    sheet.fields("Chance of higher count", None, *higher, column=8)
    sheet.row = bottom + 1
    bins = book.charts.count_bins("next", "predictives")
    exact = [
        bins.exact(f"next_chances_{group}", f"predictive_{group}", NAMES[group - 1], _COLOURS[group])
        for group in BOTH
    ]
    sampled = [bins.sampled(f"draws_next_{group}", NAMES[group - 1], _COLOURS[group]) for group in BOTH]
    count = Axis(Formula(f"IF(next_exposure=1,{RATE.title},{words.capitalised('events_name')})"))
    sheet.chart(Chart("The next count of each group: exact", count, PROBABILITY, exact), "A:E", 16)
    sheet.chart(Chart("The same, sampled", count, PROBABILITY, sampled), "F:K", 16)
