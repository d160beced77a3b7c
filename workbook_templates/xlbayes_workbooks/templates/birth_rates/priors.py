"""What the prior says, whether another would change the finding, and why."""

from xlbayes_workbooks.kit import Book, Field, Formula, Sheet, rules, style, words
from xlbayes_workbooks.kit.charts import DENSITY, Chart
from xlbayes_workbooks.kit.figures import FOUR_LOOKS, Curve
from xlbayes_workbooks.templates._shared import SHIFT_THAT_MATTERS
from xlbayes_workbooks.templates.birth_rates.data import BOTH, pair
from xlbayes_workbooks.templates.birth_rates.summary import NAMES, RATE, WIDTHS, named

_EXAMPLE_PRIORS = ((3, 1), (2, 1), (1, 1), (1, 3))


def write(book: Book, scale: float) -> None:
    sheet = book.sheet(
        "Priors",
        "What the prior says, and whether it matters",
        "Gamma(2, 1) carries as much weight as having already seen 2 events in 1 unit of exposure.",
        WIDTHS,
    )
    sheet.says(*_why())
    looks: list[Curve] = [
        (named(1, "your prior"), style.NAVY, "line"),
        (named(2, "your prior"), style.TEAL, "medium"),
        (named(1, "alternative"), style.NAVY, "dashed"),
        (named(2, "alternative"), style.TEAL, "dotted"),
    ]
    series = book.charts.curves("sensitivity", "four_posteriors", looks)
    sheet.chart(Chart("The two rates, after each prior", RATE, DENSITY, series), "D:K", 17, top=sheet.row + 1)
    _alternative(sheet, scale)
    _pull(sheet)
    sheet.below_charts()
    _to_try(sheet, scale)


def _why() -> list[str]:
    pulls = [
        words.sentence(
            "For {name} it has {weight} of the weight, and moves the mean from {own} to {other}, or "
            "{shift} SD.",
            name=f"name_{group}",
            weight=words.chance(f"other_weight_{group}"),
            own=words.figure(f"mean_{group}", f"sd_{group}"),
            other=words.figure(f"other_mean_{group}", f"sd_{group}"),
            shift=f"FIXED(ABS(shift_{group}),1)",
        )
        for group in BOTH
    ]
    blend = words.sentence(
        "A posterior mean blends the observed rate with the prior's mean. The alternative prior expects "
        "{expects} {unit}.",
        expects=words.amount("other_prior_mean"),
    )
    matters = words.sentence(
        "So the prior matters here. A little weight is enough when a prior is far from the data{smaller}.",
        smaller='IF(span_1=span_2,"",", and "&IF(span_1<span_2,name_1,name_2)&" has less data to resist it")',
    )
    return [
        blend,
        *pulls,
        f'IF(prior_matters,{matters},"So the prior matters little here: the data outweigh it.")',
    ]


def _alternative(sheet: Sheet, scale: float) -> None:
    sheet.heading("A very different prior", 3)
    sheet.headings("", "Your prior", "Alternative")
    for part, value in (("shape", 20), ("rate", 2 * scale)):
        own = Field(None, Formula(f"prior_{part}"))
        sheet.fields(part.capitalize(), own, Field(f"other_{part}", value, rule=rules.POSITIVE))
    for name, label, own_figure, other_figure, shown in (
        (
            "prior_mean",
            "Prior mean",
            "POSTERIOR_MEAN(prior_distribution)",
            "POSTERIOR_MEAN(other_prior)",
            style.NUMBER,
        ),
        ("mean_1", named(1, "mean"), "mean_1", "POSTERIOR_MEAN(other_posterior_1)", style.NUMBER),
        ("mean_2", named(2, "mean"), "mean_2", "POSTERIOR_MEAN(other_posterior_2)", style.NUMBER),
        (
            "prob_first_higher",
            named(1, "chance higher"),
            "prob_first_higher",
            "PROB_GREATER(other_posterior_1,other_posterior_2)",
            style.CHANCE,
        ),
        (
            "log_bayes_factor",
            "Log Bayes factor, two over one",
            "log_bayes_factor",
            "BAYES_FACTOR_GROUPS(other_prior,both_data,TRUE)",
            style.NUMBER,
        ),
    ):
        sheet.fields(
            label,
            Field(None, Formula(own_figure), shown),
            Field(f"other_{name}", Formula(other_figure), shown),
        )


def _pull(sheet: Sheet) -> None:
    sheet.heading("The alternative's pull", 3)
    sheet.headings("", *NAMES)
    sheet.fields(
        "Its share of the weight", *pair("other_weight_#", "other_rate/(other_rate+span_#)", style.CHANCE)
    )
    sheet.fields("Shift of the mean, in SDs", *pair("shift_#", "(other_mean_#-mean_#)/sd_#", "0.0"))
    sheet.input(
        "shift_that_matters", "Shift in the chance that matters", 0.05, rules.PROBABILITY, style.PERCENT
    )
    moves = f"MAX(ABS(shift_1),ABS(shift_2))>={SHIFT_THAT_MATTERS}"
    sheet.output(
        "prior_matters",
        "That much, or half an SD",
        f"OR(ABS(other_prob_first_higher-prob_first_higher)>=shift_that_matters,{moves})",
        style.YES_OR_NO,
    )


def _to_try(sheet: Sheet, scale: float) -> None:
    looks: list[Curve] = [
        (words.sentence(f"{{example_shape_{at}}} in {{example_rate_{at}}}"), colour, mark)
        for at, (colour, mark) in enumerate(FOUR_LOOKS, 1)
    ]
    series = sheet.book.charts.curves("gallery", "example_priors", looks, ("0", "gallery_high"))
    sheet.chart(
        Chart("Four priors: imagined events in imagined exposure", RATE, DENSITY, series),
        "D:K",
        13,
        top=sheet.row + 1,
    )
    sheet.heading("Priors to try", 3)
    sheet.headings("Mean = shape / rate", "Shape", "Rate")
    for at, (shape, rate) in enumerate(_EXAMPLE_PRIORS, 1):
        sheet.fields(
            words.sentence("Mean {mean}", mean=words.figure(f"example_shape_{at}/example_rate_{at}")),
            Field(f"example_shape_{at}", shape, rule=rules.POSITIVE),
            Field(f"example_rate_{at}", rate * scale, rule=rules.POSITIVE),
        )
