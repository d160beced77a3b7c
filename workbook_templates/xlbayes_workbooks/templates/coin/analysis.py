"""The sheets that look closer: the draws, and the comparison of models."""

from xlbayes_workbooks.kit import Book, Column, Field, Formula, Sheet, rules, style, words
from xlbayes_workbooks.kit.charts import DENSITY, Axis, Chart, Series
from xlbayes_workbooks.templates._shared import (
    DRAWS,
    SAMPLED_HEADINGS,
    evidence_label,
    exact_beside_sampled,
    from_log,
    seed_input,
)
from xlbayes_workbooks.templates.coin import axes

_RIVALS = (
    ("Nearly fair", "Beta(50, 50)"),
    ("Leans to heads", "Beta(10, 3)"),
    ("Leans to tails", "Beta(3, 10)"),
)


def samples(book: Book) -> None:
    sheet = book.sheet(
        "Samples",
        "Sampling, and predicting the next tosses",
        f"{DRAWS:,} chances of heads are drawn from the posterior, and for each a coin with that chance is "
        "tossed. Only sampled figures move with the seed.",
    )
    sheet.says(
        words.sentence(
            "Expect about {mean} {outcome_name} in the next {count} {trials_name}, and from {low} to {high} "
            "with a chance of at least {level}.",
            low=words.whole("next_exact_low"),
            high=words.whole("next_exact_high"),
            mean=words.figure("next_exact_mean", "SQRT(next_exact_variance)"),
            count=words.whole("next_tosses"),
        )
    )
    sheet.row += 1
    sheet.input(
        "next_tosses",
        words.capitalised(words.sentence("{trials_name} to predict")),
        10,
        rules.whole(1, 1_000_000),
        style.WHOLE,
    )
    seed_input(sheet)
    sheet.row += 1
    sheet.headings(*SAMPLED_HEADINGS)
    coming = words.capitalised(
        words.sentence("{outcome_name} in the next {count} {trials_name}", count=words.whole("next_tosses"))
    )
    exact_beside_sampled(sheet, "chance", axes.CHANCE_OF, "posterior_distribution", "draws_chance")
    exact_beside_sampled(sheet, "next", coming, "predictive", "draws_next", style.WHOLE)
    sheet.row += 1
    series = [
        book.charts.histogram("draws_chance", "Sampled", style.NAVY),
        *book.charts.curves("exact_curve", "posterior_distribution", [("Exact", style.NAVY, "line")]),
    ]
    sheet.chart(Chart("The posterior", axes.FREE, DENSITY, series), "A:E")
    sheet.chart(
        book.charts.counts(
            "draws_next",
            "predictive",
            "The prediction: a beta-binomial",
            coming,
            style.TEAL,
            bars=11,
        ),
        "F:K",
    )


def models(book: Book) -> None:
    sheet = book.sheet(
        "Models",
        "Which model do the data support?",
        "A model's evidence is the probability that it gave, beforehand, to exactly these data.",
        (32, 30, *[13] * 3, 16, 13, 8),
    )
    lead = words.sentence(
        ": {times} times as probable as a fair coin",
        times=words.factor("(MAX(model_scores)-INDEX(model_scores,1))"),
    )
    sheet.says(
        words.sentence(
            'Of the five models, the most probable is "{most_probable}"{lead}.',
            lead=f'IF(best_model=1,"",{lead})',
        )
    )
    _five_models(sheet)
    book.charts.table(
        len(_RIVALS) + 1,
        Column("bias_before", "Before the data", Formula("INDEX(bias_priors,[#])")),
        Column("bias_after", "After", Formula("INDEX(bias_chances,[#])")),
    )
    bars = [
        Series("biases", "bias_before", style.GREY, "bars"),
        Series("biases", "bias_after", style.NAVY, "bars"),
    ]
    chance = Axis("Probability, if it is biased", "0%", 0, 1, step=0.2)
    sheet.chart(Chart("If it is biased, in which way?", Axis(""), chance, bars), "C:H", 16, top=sheet.row + 1)
    _biased_against_fair(sheet)
    sheet.heading("All five", 2)
    sheet.output(
        "best_model", "Row with the highest score", "MATCH(MAX(model_scores),model_scores,0)", style.WHOLE
    )
    sheet.output("most_probable", "Most probable", "INDEX(models,best_model)", style.GENERAL)
    sheet.note("A score is the log of prior weight times evidence.")


def _five_models(sheet: Sheet) -> None:
    """Fair has its one probability below, so only the four kinds of bias have theirs here."""
    book = sheet.book
    sheet.heading("Five models", 7)
    sheet.headings(
        "Model", "Its prior", "Prior weight", "Log evidence", "Score", "If biased: before", "and after"
    )
    own = (("Fair", Formula("fair")), ("Biased, as your prior says", Formula("prior_distribution")))
    for at, (label, belief) in enumerate((*own, *_RIVALS), 1):
        is_input = not isinstance(belief, Formula)
        chances = (
            Field(f"before_{at}", Formula(f"weight_{at}/SUM(bias_weights)"), style.PERCENT),
            Field(f"after_{at}", None, style.CHANCE),
        )
        sheet.fields(
            Field(f"model_{at}", label, None, rules.LABEL if is_input else None),
            Field(f"belief_{at}", belief, rule=rules.TEXT if is_input else None),
            Field(f"weight_{at}", 1, rule=rules.NOT_NEGATIVE if is_input else rules.POSITIVE),
            Field(f"log_evidence_{at}", Formula(f"LOG_EVIDENCE(belief_{at},data)"), style.NUMBER),
            Field(
                f"score_{at}",
                Formula(f'IF(weight_{at}>0,LN(weight_{at})+log_evidence_{at},"")'),
                style.NUMBER,
            ),
            *(chances if at > 1 else (None, Field(None, "see below"))),
        )
    for block, member, first in (
        ("models", "model", 1),
        ("model_scores", "score", 1),
        ("biases", "model", 2),
        ("bias_weights", "weight", 2),
        ("bias_evidences", "log_evidence", 2),
    ):
        book.join(block, f"{member}_{first}", f"{member}_{at}")
    book.join("bias_priors", "before_2", f"before_{at}")
    book.join("bias_chances", "after_2", f"after_{at}")
    sheet.array(book.places["bias_chances"], "MODEL_PROBABILITIES(bias_evidences,bias_priors)")
    book.check(
        "The models can be read",
        "COUNT(bias_evidences)=ROWS(bias_evidences)",
        "Each model on Models needs a prior: a number, or a distribution such as Beta(10, 3).",
    )


def _biased_against_fair(sheet: Sheet) -> None:
    sheet.heading("Is it fair, or biased as your prior says?", 2)
    sheet.output("log_bayes_factor", "Log Bayes factor", "BAYES_FACTOR(prior_distribution,fair,data,TRUE)")
    sheet.output("prior_odds", "Prior odds on bias", "weight_2/weight_1")
    sheet.output("bayes_factor_biased", "times the Bayes factor", from_log("log_bayes_factor"))
    sheet.output("posterior_odds", "gives the posterior odds", from_log("(log_bayes_factor+LN(prior_odds))"))
    sheet.book.join("two_evidences", "log_evidence_1", "log_evidence_2")
    sheet.book.join("two_weights", "weight_1", "weight_2")
    sheet.output(
        "prob_fair",
        "Chance that it is fair",
        "INDEX(MODEL_PROBABILITIES(two_evidences,two_weights),1,1)",
        style.CHANCE,
    )
    sheet.line(Formula(evidence_label("log_bayes_factor", "bias", "fairness")), style.NOTE, name="evidence")
