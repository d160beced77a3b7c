"""The method in words."""

from xlbayes_workbooks.kit import Book

_METHOD = {
    "Ship, hold or stop": (
        "Ship needs a variant whose chance of being best reaches a bar, every guardrail's interval on its "
        "safe side, and no warning about an assumption. The bar is high because people look every morning: "
        "99% after three weeks, and more before and after, so that one test of two equal arms in twenty "
        "ships, however long it runs. For one planned look, "
        "95% will do. Stop means that every variant is worse or breaks a guardrail, or that keeping the "
        "control costs less than your threshold."
    ),
    "Uncertainty is learned from the data": (
        "Trials are taken as independent only while the data agree. Where users or stores differ by more "
        "than chance (the delta method), or the gap between the arms swings from day to day, each arm "
        "counts as the smaller number of independent trials that would say as much. Few units give "
        "Student's wider intervals. Where days differ or the split varies, the arms are compared within "
        "each day, and days are weighted alike in every arm (Mantel and Haenszel)."
    ),
    "Priors": (
        "A yes/no rate starts from Beta(1, 1), under which every rate is equally likely. Counts and "
        "averages start from the Jeffreys prior. A prior on the uplift, such as Normal(0, 0.05), says what "
        "changes such tests usually bring, and draws the primary metric's uplifts towards that."
    ),
    "Chance of being best, and uplift": (
        "Both are integrated, not simulated. The uplift is an arm's figure over the control's, less one, "
        "and its median is shown. Where the control's average may be zero or below, a ratio means nothing, "
        "and the difference is shown instead."
    ),
    "Expected loss": (
        "Choosing an arm costs nothing if it is truly the best, and otherwise its shortfall against the "
        "best. The expected loss averages that over all that the data leaves possible, as a share of the "
        "control's figure."
    ),
    "Covariates": (
        "What was known of each user before the test is taken out of the outcome by regression (CUPED). "
        "That narrows the comparison and leaves it fair."
    ),
    "What the numbers cannot show": (
        "They assume that users were assigned at random. A novelty that wears off after the test, or a "
        "season unlike this one, is outside the model."
    ),
}


def write(book: Book) -> None:
    book.method("How the verdict is reached.", _METHOD).prints = False
