"""The first sheet: the answer, the inputs and the main chart."""

from xlbayes_workbooks.kit import Book, Field, Formula, Sheet, rules, style, words
from xlbayes_workbooks.kit.charts import DENSITY, Axis, Chart
from xlbayes_workbooks.kit.figures import Curve
from xlbayes_workbooks.templates._shared import INTERVAL_HEADINGS, interval, level_input, short
from xlbayes_workbooks.templates.birth_rates.data import BOTH, Group, pair, prior_scale

RATE = Axis(words.capitalised("unit"))
GAP = words.sentence("{name_1} minus {name_2}")
NAMES = (Formula("name_1"), Formula("name_2"))
WIDTHS = (32, 20, 20, *[11.5] * 8)
_LONGEST_NAME = 30


def named(group: int, ending: str) -> Formula:
    return Formula(f'name_{group}&", {ending}"')


def write(book: Book, groups: tuple[Group, Group], unit: str, purpose: str, takes_rows: bool) -> None:
    sheet = book.sheet("Summary", "Comparing two rates", purpose, WIDTHS)
    sheet.findings(*_findings())
    looks: list[Curve] = [
        ("Prior", style.GREY, "dashed"),
        (NAMES[0], style.NAVY, "line"),
        (NAMES[1], style.TEAL, "medium"),
    ]
    curves = book.charts.curves("curve", "prior_and_posteriors", looks, ("chart_low", "chart_high"))
    sheet.chart(
        Chart("Where each rate lies, before and after the data", RATE, DENSITY, curves),
        "D:K",
        19,
        top=sheet.row + 1,
    )
    _inputs(sheet, groups, unit)
    _estimates(sheet, takes_rows)


def _short_names(groups: tuple[Group, Group]) -> list[str]:
    """Names that fit their cells, cut at the front where only their ends tell them apart."""
    names = [each.name for each in groups]
    while names[0] != names[1] and names[0][: _LONGEST_NAME - 1] == names[1][: _LONGEST_NAME - 1]:
        names = ["…" + name[_LONGEST_NAME // 2 :] for name in names]
    return [name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…" for name in names]


def _inputs(sheet: Sheet, groups: tuple[Group, Group], unit: str) -> None:
    sheet.heading("Data and assumptions", 3)
    numbered = list(enumerate(groups, 1))
    sheet.fields(
        "Group",
        *(Field(f"name_{at}", name, rule=rules.LABEL) for at, name in enumerate(_short_names(groups), 1)),
    )
    sheet.fields(
        "Events counted",
        *(Field(f"events_{at}", each.events, style.WHOLE, rules.COUNT) for at, each in numbered),
    )
    sheet.fields(
        "Exposure: people, years, miles",
        *(Field(f"exposure_{at}", each.exposure, rule=rules.POSITIVE) for at, each in numbered),
    )
    sheet.input("unit", "What the rate is", unit, rules.TEXT)
    # A prior that only takes its scale from the data has the least weight that leaves its density finite.
    shape, rate = (2, 1) if (scale := prior_scale(groups)) == 1 else (1, scale / 2)
    sheet.input("prior_shape", "Prior shape: imagined events", shape, rules.POSITIVE)
    sheet.input("prior_rate", "Prior rate: imagined exposure", rate, rules.POSITIVE)
    level_input(sheet)


def _estimates(sheet: Sheet, takes_rows: bool) -> None:
    sheet.heading("Estimates", 3)
    sheet.headings("", *NAMES)
    if takes_rows:
        sheet.fields(
            "Made from", *pair("source_#", 'IF(has_rows_#,"Your rows","the totals above")', style.GENERAL)
        )
    sheet.fields("Observed rate", *pair("observed_#", "MLE(given_#)"))
    after = short("Gamma", "prior_shape+worth_#", "prior_rate+span_#")
    labels = pair("posterior_label_#", after, style.GENERAL)
    sheet.fields("Posterior", *labels)
    for column, label in enumerate(labels, 2):
        sheet.put(sheet.row - 1, column, label.value, style.NAME, label.shown)  # which shrinks to fit
    sheet.fields("Posterior mean", *pair("mean_#", "POSTERIOR_MEAN(posterior_#)"))
    sheet.fields("Standard deviation", *pair("sd_#", "POSTERIOR_SD(posterior_#)"))
    for name, heading, formula in zip(
        ("low_#", "high_#"), INTERVAL_HEADINGS, interval("posterior_#"), strict=True
    ):
        sheet.fields(heading, *pair(name, formula))
    sheet.fields(
        "Chance that it is the higher",
        Field("prob_first_higher", Formula("PROB_GREATER(posterior_1,posterior_2)"), style.CHANCE),
        Field("prob_less", Formula("PROB_GREATER(posterior_2,posterior_1)"), style.CHANCE),
    )


def if_prior_is_in_scale(sentence: str) -> str:
    return (
        f'IF(prior_is_in_scale,{sentence},"The prior is too far from these rates for a fair Bayes factor.")'
    )


def _range_of(part: str, spread: str) -> dict[str, str]:
    return {end: words.figure(part.format(end), spread) for end in ("mean", "low", "high")}


def _leading(first_higher: str) -> str:
    """A chance that the first rate is the higher, turned to the direction that the headline states."""
    return words.chance(f"IF(prob_first_higher>=0.5,{first_higher},1-{first_higher})")


def _findings() -> list[str]:
    headline = words.sentence(
        "The chance that the rate is higher for {high} than for {low} is {chance}.",
        chance=_leading("prob_first_higher"),
        high="IF(prob_first_higher>=0.5,name_1,name_2)",
        low="IF(prob_first_higher>=0.5,name_2,name_1)",
    )
    groups = [
        words.sentence(
            "{name}: {mean} {unit} ({level} interval {low} to {high}). The data alone give "
            "{events} / {size} = {observed}.",
            observed=words.figure(f"observed_{group}", f"sd_{group}"),
            name=f"name_{group}",
            events=words.whole(f"events_used_{group}"),
            size=words.amount(f"exposure_used_{group}"),
            **_range_of(f"{{}}_{group}", f"sd_{group}"),
        )
        for group in BOTH
    ]
    evidence = words.sentence(
        "The Bayes factor for two rates against one is {factor}: {label}.",
        factor=words.factor("log_bayes_factor"),
        label="LOWER(evidence)",
    )
    difference = words.sentence(
        "The difference is {mean} ({level} interval {low} to {high}). {evidence}",
        evidence=if_prior_is_in_scale(evidence),
        **_range_of("difference_{}", "difference_sd"),
    )
    sensitivity = words.sentence(
        "The prior {verdict}: {prior}, which expects a rate of {expects}, would move {name} by {shift} SD, "
        "and the chance to {other}.",
        prior=short("Gamma", "other_shape", "other_rate"),
        expects=words.amount("other_prior_mean"),
        name="IF(ABS(shift_1)>=ABS(shift_2),name_1,name_2)",
        shift="FIXED(MAX(ABS(shift_1),ABS(shift_2)),1)",
        other=_leading("other_prob_first_higher"),
        verdict='IF(prior_matters,"matters","matters little")',
    )
    spread = words.sentence(
        "The counts vary {times} times as much as Poisson counts, and every figure allows for that.",
        times=words.figure("extra_spread"),
    )
    scope = '"These chances are about the two rates. For the counts of two new members, see Predictions."'
    return [headline, *groups, difference, sensitivity, f"IF(extra_spread>1,{spread},{scope})"]
