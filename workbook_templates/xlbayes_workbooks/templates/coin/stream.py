"""The tosses in their order, and the tests of that order."""

from xlbayes_workbooks.kit import Array, Book, Column, Entry, Formula, style, words
from xlbayes_workbooks.templates._shared import VERY_RARE, predictive_checks, unsurprising
from xlbayes_workbooks.templates.coin.example import TOSSES

CAPACITY = 5000
FEWEST_TO_TEST = 10  # with fewer, no order is as rare as one in 100


def heads_after(count: str) -> str:
    """The heads among the first `count` tosses. Totals have no order, so theirs are spread evenly."""
    in_order = f"INDEX(path_heads,MATCH({count},path_tosses,0))"
    return f"IF(has_totals,ROUND({count}*total_heads/total_tosses,0),IF({count}=0,0,{in_order}))"


def tosses(book: Book) -> None:
    sheet = book.sheet(
        "Tosses",
        "The tosses",
        f"Replace these with up to {CAPACITY:,} of your own, in order: H and T, 1 and 0, or yes and no. "
        "The example is simulated.",
        (12, 4, 46, 16, 16, 16),
    )
    sheet.prints_whole = False
    sheet.row += 1
    top = sheet.row
    sheet.table(CAPACITY, Entry("tosses", "Toss", list(TOSSES), style.GENERAL))
    sheet.row = top
    # Under a flat prior, so that a prior at odds with the tosses is not mistaken for streaks.
    check = 'PREDICTIVE_CHECK("Flat","coin",tosses,"{}",seed)'.format
    calls = {
        statistic: (
            label,
            f'IF(has_order,{turning}{check(statistic)},{{"","",""}})',
            shown,
        )
        for statistic, label, shown, turning in (
            ("switches", "Switches between heads and tails", style.WHOLE, ""),
            (
                "trend",
                "Drift: correlation with the row number",
                "0.000",
                "{0,0,1}*is_turned+(1-2*is_turned)*",
            ),
        )
    }
    predictive_checks(sheet, calls, column=3)
    sheet.note(
        "Is the order irrelevant, as the model assumes? Each statistic, over all the tosses, is set against "
        "streams simulated from the fitted model. A chance near 0% or 100% is a misfit.",
        column=3,
    )
    book.check(
        "The tosses can be read",
        'IF(has_totals,TRUE,ISTEXT(SUFFICIENT_STATS("coin",tosses)))',
        Formula('"Tosses: "&BAYES_WHY_ERROR("SUFFICIENT_STATS","coin",tosses)'),
    )
    book.check(
        "There is at least one toss",
        "tosses_given>0",
        "Type two totals on Summary, or fill the Tosses sheet.",
    )
    for statistic, phrase, misfit in (
        ("switches", "no streaks", "The {trials_name} run in streaks or alternate more than luck explains"),
        ("trend", "no drift", "The chance of {outcome_name} drifts"),
    ):
        book.assumption(
            phrase,
            unsurprising(f"{statistic}_p"),
            words.sentence(f"{misfit} (see Tosses). If you only sorted them, type their totals on Summary."),
            warning=unsurprising(f"{statistic}_p", VERY_RARE),
            tested="has_order",
            if_untested=f"This needs at least {FEWEST_TO_TEST} tosses in their order, on Tosses.",
        )


def path(book: Book) -> None:
    sheet = book.workings("Path", "the posterior after each row of Tosses.", (46, 14, 14, 12, 12))
    sheet.row += 1
    sheet.freeze()
    heading = Formula('IF(is_turned,"Posterior of the side that is not counted","Posterior")')
    prior = 'IF(is_turned,PRIOR("Beta",prior_beta,prior_alpha),prior_distribution)'
    parameters = [
        Column(f"path_{name}", name.capitalize(), shown=style.GENERAL) for name in ("alpha", "beta")
    ]
    sheet.table(
        CAPACITY,
        Array.of("path", heading, f'POSTERIOR_PATH({prior},"coin",tosses)', None),
        Array("POSTERIOR_PARAMS(path)", parameters),
        Array.of(
            "path_heads", "Heads", "ROUND(IF(is_turned,path_beta,path_alpha)-prior_alpha,0)", style.WHOLE
        ),
        Array.of(
            "path_tosses",
            "Tosses",
            "path_heads+ROUND(IF(is_turned,path_alpha,path_beta)-prior_beta,0)",
            style.WHOLE,
        ),
    )
