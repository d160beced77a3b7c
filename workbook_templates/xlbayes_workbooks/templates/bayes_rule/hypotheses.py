"""Any list of hypotheses, weighed by one piece of evidence after another."""

from xlbayes_workbooks.kit import Array, Book, Column, Entry, Field, Formula, Intervals, rules, style, words
from xlbayes_workbooks.kit.charts import Axis

_ROWS = 12
_PURPOSE = (
    "Example: which supplier made a faulty part? Made-up figures. Under each piece of evidence, give its "
    "chance if that row's hypothesis is true."
)
_NAMES, _PRIORS = ("Supplier A", "Supplier B", "Supplier C"), (0.6, 0.3, 0.1)
_EVIDENCE = (("It cracked", (0.02, 0.05, 0.2)), ("It is rusty", (0.1, 0.3, 0.25)), (None, ()), (None, ()))
_PIECES = range(1, len(_EVIDENCE) + 1)


def write(book: Book) -> None:
    sheet = book.sheet(
        "Hypotheses",
        "Which hypothesis does the evidence favour?",
        _PURPOSE,
        (28, *[12.5] * 5, 11, *[14.5] * 4),
    )
    sheet.says(*_sentences())
    sheet.row += 1
    name = rules.optional(rules.LABEL)
    labels = (Field(f"evidence_{at}", label, rule=name) for at, (label, _) in enumerate(_EVIDENCE, 1))
    sheet.fields("The evidence", None, *labels)
    likelihoods = (
        Entry(f"likelihoods_{at}", f"Likelihood {at}", values, style.GENERAL, rules.NOT_NEGATIVE)
        for at, (_, values) in enumerate(_EVIDENCE, 1)
    )
    prior = 'IF(ISNUMBER([@priors]),IF(SUM(priors)>0,[@priors]/SUM(priors),""),"")'
    sheet.table(
        _ROWS,
        Entry("hypotheses", "Hypothesis", _NAMES, None),
        Entry("priors", "Prior, in any proportion", _PRIORS, style.GENERAL, rules.NOT_NEGATIVE),
        *likelihoods,
        Column("prior_shares", "Before", Formula(prior), style.CHANCE),
        *map(_after, _PIECES),
        heading_lines=2,
    )
    for at in _PIECES:
        book.join(f"evidence_to_{at}", "likelihoods_1", f"likelihoods_{at}")
    book.charts.table(
        _ROWS,
        Column(
            "hypothesis_names",
            "Hypothesis",
            Formula('IF(LEN(INDEX(hypotheses,[#]))=0,"Hypothesis "&[#],INDEX(hypotheses,[#])&"")'),
            None,
        ),
        Array.of("posteriors", "Posterior", f'IF(COUNTA(priors,{_ALL})=0,"",BAYES_RULE(priors,{_ALL}))'),
        Column("bar_starts", "From", [0] * _ROWS),
    )
    book.charts.table(
        1,
        Column(
            "best_row",
            "The most probable",
            Formula('IF(COUNT(posteriors)=0,"",MATCH(MAX(posteriors),posteriors,0))'),
            style.WHOLE,
        ),
        Column(
            "most_probable", "Its name", Formula('IF(best_row="","",INDEX(hypothesis_names,best_row))'), None
        ),
    )
    sheet.row += 1
    for chart, title, column, colour, place in (
        ("bars_before", "Before the evidence", "prior_shares", style.GREY, "A:E"),
        ("bars_after", "After all of it", "posteriors", style.NAVY, "F:K"),
    ):
        bars = Intervals("hypothesis_names", column, "bar_starts", column, _ROWS, colour, "blocks")
        sheet.chart(
            book.charts.intervals(chart, title, Axis("Probability", "0%", 0, 1, step=0.2), bars), place, 16
        )
    why = words.sentence("On Hypotheses: {why}", why=f'BAYES_WHY_ERROR("BAYES_RULE",priors,{_ALL})')
    book.check("The hypotheses can be weighed", "ISNUMBER(SUM(posteriors))", why)
    book.untested("a full list of hypotheses", "One that is left out gets no probability.")
    book.untested("independent evidence", "Two signs of one cause count the same news twice.")


_ALL = f"evidence_to_{_PIECES[-1]}"


def _after(piece: int) -> Array:
    heading = (
        f'IF(COUNT(likelihoods_{piece})=0,"","After: "&IF(evidence_{piece}="",{piece},evidence_{piece}))'
    )
    return Array.of(
        f"after_evidence_{piece}",
        Formula(heading),
        f'IF(COUNT(likelihoods_{piece})=0,"",BAYES_RULE(priors,evidence_to_{piece}))',
        style.CHANCE,
    )


def _sentences() -> list[str]:
    best = words.sentence(
        "{most_probable} is the most probable, at {after}; before the evidence it stood at {before}.",
        after=words.chance("MAX(posteriors)"),
        before=words.chance("INDEX(prior_shares,best_row)"),
    )
    tied = words.sentence(
        "The most probable hypotheses are level, at {after} each.", after=words.chance("MAX(posteriors)")
    )
    is_tied = "IF(COUNT(posteriors)>1,LARGE(posteriors,2)>MAX(posteriors)*(1-1E-9),FALSE)"
    return [f'IF(best_row="","Enter some hypotheses below.",IF({is_tied},{tied},{best}))']
