"""What pooling does to each study, and how much the prior matters."""

from xlbayes_workbooks.kit import Array, Book, Column, Field, Formula, Intervals, style
from xlbayes_workbooks.kit.charts import DENSITY, Axis, Chart
from xlbayes_workbooks.templates._shared import INTERVAL_HEADINGS, quantiles
from xlbayes_workbooks.templates.meta_analysis.summary import (
    ABOVE_HEADING,
    EFFECT_TITLE,
    Plot,
    as_reported,
    on_its_side,
)
from xlbayes_workbooks.templates.meta_analysis.workings import per_study

_PRIORS = {
    "Yours": "prior_used",
    "Studies differ little": 'PRIOR("HalfNormal",usual_spread/2)',
    "Studies differ a lot": 'PRIOR("HalfCauchy",usual_spread*4)',
    "No difference: fixed effect": "0",
}


def each_study(book: Book, plot: Plot) -> None:
    purpose = (
        "A study's own estimate is part luck. Pooling moves it towards the average: far, if it is imprecise."
    )
    sheet = book.sheet(
        "Each study", "Each study, before and after pooling", purpose, (26, *[9.5] * 7, *[12] * 6)
    )
    plot.forest(
        sheet, "shrinkage", "Each study's true effect, given all of them", "shrunk", "I:N", sheet.row + 1
    )
    sheet.row += 1
    figures = (
        per_study(f"{prefix}_{part}", heading, as_reported(f"{prefix}_{part}_effect"))
        for prefix, first in (("own", "On its own"), ("shrunk", "Given all"))
        for part, heading in zip(("median", "low", "high"), (first, *INTERVAL_HEADINGS), strict=True)
    )
    sheet.table(
        plot.rows,
        Array.of(None, "Study", "study_names", None),
        per_study("weights", "Weight", "study_weights/SUM(study_weights)", style.PERCENT),
        *figures,
        heading_lines=2,
    )


def priors(book: Book) -> None:
    purpose = "The average effect under other priors for the SD between studies."
    sheet = book.sheet("Priors", "Does the prior matter?", purpose, (28, 26, *[11.5] * 10))
    sheet.row += 1
    texts = [
        Formula(f'HIERARCHICAL_POSTERIOR(data,"mean",INDEX(other_priors,{at + 1}))')
        for at in range(len(_PRIORS))
    ]
    ends = quantiles("POSTERIOR_QUANTILE(other_posteriors,@)")
    book.charts.table(
        len(_PRIORS),
        Column("other_posteriors", "Average effect", texts, style.UNSEEN),
        *(Array.of(f"other_{part}_effect", part, formula) for part, formula in ends.items()),
    )
    sheet.table(
        len(_PRIORS),
        Column("other_names", "Belief", list(_PRIORS), None),
        Column("other_priors", "Prior", list(map(Formula, _PRIORS.values())), None),
        *(
            Array.of(f"other_{part}", heading, as_reported(f"other_{part}_effect"))
            for part, heading in zip(ends, ("Average effect", *INTERVAL_HEADINGS), strict=True)
        ),
        Array.of(
            "other_above", ABOVE_HEADING, "PROB_GREATER(other_posteriors,compared_effect)", style.CHANCE
        ),
        heading_lines=2,
    )
    chances = (on_its_side(f"INDEX(other_above,{at + 1})") for at in range(1, len(_PRIORS)))
    least = Field("least_chance", Formula(f"MIN({','.join(chances)})"), style.CHANCE)
    sheet.fields("The least chance of the side found, under the other three", None, None, None, None, least)
    sheet.row += 1
    rows = Intervals(
        "other_names", "other_median_effect", "other_low_effect", "other_high_effect", len(_PRIORS)
    )
    sheet.chart(
        book.charts.intervals("beliefs", "The average effect", Axis(EFFECT_TITLE), rows, reference="0"),
        "A:D",
        15,
    )
    looks = book.charts.curves(
        "effect_curves",
        "effect_posteriors",
        [("Average effect", style.PLUM, "line"), ("A new study's true effect", style.TEAL, "medium")],
        [
            f"new_{end}_effect{sign}(new_high_effect-new_low_effect)/4"
            for end, sign in (("low", "-"), ("high", "+"))
        ],
    )
    sheet.chart(Chart("Under your prior", Axis(EFFECT_TITLE), DENSITY, looks), "E:L", 15)
