"""One probability from yes-or-no trials: the Beta-Bernoulli model, shown on a coin."""

from xlbayes_workbooks.kit import Book
from xlbayes_workbooks.templates import Template
from xlbayes_workbooks.templates.coin import analysis, priors, stream, summary, updating, workings

_EXAMPLE_SOURCE = (
    "Example: simulated tosses of a coin whose chance of heads is 70%. Type your own two totals below, "
    "or paste your tosses on the Tosses sheet."
)


def build(totals: tuple[float, float] | None = None, names: tuple[str, str] = ("heads", "tosses")) -> Book:
    """The template, or with (heads, tosses) a report, which has nothing that depends on their order."""
    book = Book("Is the coin fair?")
    summary.write(book, totals, names, "The rows, reduced to totals." if totals else _EXAMPLE_SOURCE)
    if totals is None:
        stream.tosses(book)
        updating.write(book)
    else:
        book.untested("independent trials with one chance", "A report keeps totals, which have no order.")
    priors.nine(book)
    priors.shapes(book)
    analysis.samples(book)
    analysis.models(book)
    book.method("Bernoulli trials with a Beta prior.", workings.METHOD)
    workings.model(book, has_stream=totals is None)
    workings.draws(book)
    if totals is None:
        stream.path(book)
    return book


TEMPLATE = Template("coin", "Estimate a chance from yes-or-no trials, and ask whether it is fair.", build)
