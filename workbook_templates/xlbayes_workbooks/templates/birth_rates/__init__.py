"""Two rates from counts: the Gamma-Poisson model, shown on children per woman."""

from xlbayes_workbooks.kit import Book
from xlbayes_workbooks.templates import Template
from xlbayes_workbooks.templates.birth_rates import analysis, data, priors, summary, workings
from xlbayes_workbooks.templates.birth_rates.data import Group

__all__ = ["TEMPLATE", "Group", "build"]

_EXAMPLE = (Group("No degree", 217, 111), Group("College degree", 66, 44))
_EXAMPLE_SOURCE = (
    "Example: published totals for the children of 155 women aged 40, surveyed in the 1990s. "
    "Type over the yellow cells, or paste your data on Your rows."
)


def build(groups: tuple[Group, Group] | None = None, unit: tuple[str, str] = ("children", "woman")) -> Book:
    """The template, or with `groups` a report, which has no sheet for rows."""
    book = Book("Comparing two rates")
    purpose = "Each group's counts, reduced to its totals." if groups else _EXAMPLE_SOURCE
    summary.write(book, groups or _EXAMPLE, " per ".join(unit), purpose, takes_rows=groups is None)
    analysis.comparison(book)
    scale = data.prior_scale(groups or _EXAMPLE)
    priors.write(book, scale)
    analysis.samples(book)
    analysis.predictions(book, max(1, scale))  # one unit of a rare rate would show only zeros
    if groups is None:
        data.rows_sheet(book)
    data.assumptions(book, takes_rows=groups is None)
    book.method("Poisson counts with a Gamma prior.", workings.METHOD)
    workings.model(book, groups)
    workings.draws(book)
    return book


TEMPLATE = Template("birth-rates", "Compare two rates from counts, such as children per woman.", build)
