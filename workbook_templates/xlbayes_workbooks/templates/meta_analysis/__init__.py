"""Several studies of one effect, pooled with an allowance for how their true effects differ."""

from xlbayes_workbooks.kit import Book
from xlbayes_workbooks.templates import Template
from xlbayes_workbooks.templates.meta_analysis import analysis, bias, studies, summary, workings
from xlbayes_workbooks.templates.meta_analysis.review import Arm, Measure, Review, Study

__all__ = ["MOST_STUDIES", "TEMPLATE", "Arm", "Measure", "Review", "Study", "build"]

# A pooled distribution's text lists every study, and at worst a cell holds little more than this.
MOST_STUDIES = 600
_CAPACITY = 30
_EXAMPLE_SOURCE = (
    f"Example: made-up trials of an exercise programme. Type over the yellow cells, and put up to "
    f"{_CAPACITY} studies on the Studies sheet."
)
_EXAMPLE = Review(
    [
        Study("Trial A", -6.1, 2.4),
        Study("Trial B", -1.2, 1.3),
        Study("Trial C", -8.3, 1.7),
        Study("Trial D", -3.9, 0.9),
        Study("Trial E", 1.4, low=-4.1, high=6.9),
        Study("Trial F", -5.6, low=-8.0, high=-3.2),
        Study("Trial G", -2.5, low=-6.4, high=1.4),
        Study("Trial H", treated=Arm(131.2, 120, 13.5), control=Arm(138.4, 118, 14.1)),
        Study("Trial I", treated=Arm(140.6, 31, 12.0), control=Arm(144.0, 29, 12.8)),
        Study("Trial J", treated=Arm(135.1, 260, 15.2), control=Arm(137.0, 255, 14.7)),
        Study("Trial K", treated=Arm(128.8, 18, 10.9), control=Arm(136.5, 20, 11.6)),
    ],
    "difference",
    "systolic pressure (mmHg)",
)


def build(review: Review | None = None) -> Book:
    """The template, or a report of a `review`, which has no spare rows."""
    book = Book("Meta-analysis")
    rows, is_report = len(review.studies) if review else _CAPACITY, review is not None
    review = review or _EXAMPLE
    sheet = book.sheet("Summary", "Meta-analysis", "" if is_report else _EXAMPLE_SOURCE, summary.WIDTHS)
    # An axis cannot turn logarithmic when a cell changes, so only a report shows ratios as they are.
    plot = summary.Plot(book.charts, rows, log_axis=is_report and review.measure.endswith("ratio"))
    summary.write(sheet, plot, review)
    studies.write(book, review.studies, rows)
    analysis.each_study(book, plot)
    analysis.priors(book)
    bias.write(book, rows)
    studies.check_typed_measure(book, review, is_report=is_report)
    book.method("The normal-normal hierarchical model.", workings.METHOD)
    workings.model(book, rows)
    return book


TEMPLATE = Template("meta-analysis", "Pool several studies of one effect, with a forest plot.", build)
