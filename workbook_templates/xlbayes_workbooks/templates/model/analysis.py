"""The sheets that look closer: all the estimates, the priors, the misses, the chains and a rival model."""

from dataclasses import replace

from xlbayes_workbooks.kit import Array, Book, Column, Formula, Intervals, copied, rules, style, words
from xlbayes_workbooks.kit.charts import DENSITY, Axis, Chart, Series
from xlbayes_workbooks.kit.figures import FOUR_LOOKS
from xlbayes_workbooks.templates._shared import from_log, quantiles, settled
from xlbayes_workbooks.templates._typed_models import why_error
from xlbayes_workbooks.templates.model import data, rows, summary
from xlbayes_workbooks.templates.model.data import ESTIMATES, TRACE

_QUANTITY = Axis(Formula("quantity"))


def estimates(book: Book) -> None:
    sheet = book.sheet(
        "Estimates",
        "Every estimate",
        f"Each unknown, and each formula that has one value. There is room for the first {ESTIMATES}.",
        (34, *[14] * 7),
    )
    sheet.prints_whole = False
    sheet.row += 1
    sheet.freeze()
    sheet.table(
        ESTIMATES,
        *summary.estimates("estimate"),
        copied("estimate_means", "Mean", "fit_mean"),
        copied("estimate_sds", "SD", "fit_sd"),
        copied("estimate_rhats", "R-hat", "fit_rhat"),
        copied("estimate_sizes", "Effective draws", "fit_size", style.WHOLE),
    )


def prior_check(book: Book) -> None:
    sheet = book.sheet(
        "Prior check",
        "The prior predictive check",
        "The intervals should take in the data with room to spare, but not run to values that you know to be "
        "absurd.",
    )
    covered = words.sentence(
        "{inside} of the {all} values of {outcome_name} lie inside the {level} intervals of the priors "
        "alone.",
        inside=words.whole("observations-outside_before"),
        all=words.whole("observations"),
    )
    sheet.says(f'IF(has_before,{covered},"The priors predict nothing: a Flat prior cannot be simulated.")')
    sheet.row += 1
    sheet.chart(rows.against_data(book.charts, "before", "the priors alone"), "A:K", 17)
    sheet.below_charts()
    sheet.row += 1
    before = quantiles('IF(COUNT(draws_before)>0,PERCENTILE(draws_before,@),"")')
    book.charts.table(
        2,
        Column("stages", "Stage", ["Before the data", "After"], None),
        *(
            Column(f"stage_{part}", part.capitalize(), [Formula(each), Formula(part)])
            for part, each in before.items()
        ),
    )
    stages = Intervals("stages", "stage_median", "stage_low", "stage_high", 2)
    title = words.sentence("What the data taught: the median and {level} interval")
    sheet.chart(book.charts.intervals("taught", title, _QUANTITY, stages), "A:K", 8)


def fit(book: Book) -> None:
    sheet = book.sheet(
        "Fit",
        "What the model misses",
        "Each observation's distance from its prediction. They should scatter evenly about 0, with few "
        "beyond 2.",
    )
    sheet.row += 1
    miss = Axis("Observed minus predicted, in SDs")
    for across, axis, columns in (
        ("points_x", rows.ALONG, "A:E"),
        ("after_middle", Axis(words.sentence("predicted {outcome_name}")), "F:K"),
    ):
        points = [Series(across, "points_miss", style.NAVY, "points")]
        title = words.sentence("The misses, along {axis}", axis=axis.title)
        sheet.chart(Chart(title, axis, miss, points), columns, 20)


def sampling(book: Book) -> None:
    sheet = book.sheet(
        "Sampling",
        "Did the sampler settle?",
        "The four chains should overlap like level noise. A fit that fails the R-hat or sample-size test is "
        "refused, not shown.",
    )
    sheet.says(settled("estimate_rhats", "estimate_sizes"))
    sheet.row += 1
    sheet.input(
        "other_focus",
        "Second quantity to trace",
        None,
        rules.optional(rules.TEXT),
        note="If empty, the first line.",
    )
    for name, quantity in (("first", "quantity"), ("second", "other_quantity")):
        sheet.below_charts()
        sheet.row += 1
        chains = [
            Series("trace_number", f"trace_{name}_{at}", look[0], "thin", in_legend=False)
            for at, look in enumerate(FOUR_LOOKS)
        ]
        draw = Axis("Draw within its chain", low=0, high=TRACE)
        sheet.chart(Chart("Traces of four chains", draw, Axis(Formula(quantity)), chains), "A:F", 14)
        outline = replace(book.charts.histogram(f"draws_{name}", "Sampled", style.NAVY), mark="medium")
        sheet.chart(Chart("The posterior", Axis(Formula(quantity)), DENSITY, [outline]), "G:K", 14)
        call = f'BAYES_MODEL_DRAWS(model,{quantity},data,{TRACE},"trace",seed)'
        columns = [Column(each.y, "Chain") for each in chains]
        book.charts.table(TRACE, Array(call, columns, headed=True))
    book.charts.table(TRACE, Column("trace_number", "Draw", range(1, TRACE + 1), style.WHOLE))


def comparison(book: Book) -> None:
    sheet = book.sheet(
        "Compare",
        "Which of two models do the data support?",
        "A model's evidence is the probability that it gave, beforehand, to exactly these data. Vaguer "
        "priors lower it, so choose both models' priors with care.",
        summary.WIDTHS,
    )
    sheet.says(f"IF(ISNUMBER(log_bayes_factor),{summary.comparison()},{_why_not_compared()})")
    sheet.heading("The rival model", 2)
    sheet.chart(rows.against_data(book.charts, "rival", "the rival"), "C:G", data.LINES + 7)
    data.model_table(sheet, "rival_model", data.RIVAL)
    sheet.row += 1
    own, rival = (f'IFERROR({data.evidence(each)},"none")' for each in ("model", "rival_model"))
    sheet.output("log_evidence_model", "Log evidence: first", own)
    sheet.output("log_evidence_rival", "Log evidence: rival", f'IF(same_outcomes,{rival},"none")')
    both = "COUNT(log_evidence_model,log_evidence_rival)=2"
    sheet.output(
        "log_bayes_factor", "Log Bayes factor", f'IF({both},log_evidence_model-log_evidence_rival,"")'
    )
    sheet.output("bayes_factor_model", "Bayes factor", f'IF({both},{from_log("log_bayes_factor")},"")')
    book.join("log_evidences", "log_evidence_model", "log_evidence_rival")
    chance = f'IF({both},INDEX(MODEL_PROBABILITIES(log_evidences),1,1),"")'
    sheet.output("prob_model", "Chance of the first", chance, style.CHANCE)


def _why_not_compared() -> str:
    own, rival = (why_error(data.evidence(each)) for each in ("model", "rival_model"))
    return (
        'IF(COUNTA(rival_model)=0,"Type a second model below to compare it.",'
        'IF(NOT(same_outcomes),"The rival must observe the same columns of Data as the model on Summary.",'
        f'IF(ISNUMBER(log_evidence_model),"The rival has no evidence: "&{rival},'
        f'"The model on Summary has no evidence: "&{own})))'
    )
