"""The user's own model, typed as names and definitions, and fitted to the user's own rows."""

from xlbayes_workbooks.kit import Book
from xlbayes_workbooks.templates import Template
from xlbayes_workbooks.templates.model import analysis, data, rows, summary, workings


def build() -> Book:
    book = Book("Your own model", for_more="BAYES_MODEL itself")
    summary.write(book)
    data.write(book)
    analysis.estimates(book)
    analysis.prior_check(book)
    analysis.fit(book)
    analysis.sampling(book)
    analysis.comparison(book)
    book.method("Any model, typed as a table.", workings.METHOD)
    workings.model(book)
    rows.write(book)
    workings.draws(book)
    return book


TEMPLATE = Template("model", "Fit a model that you type to your own data, check it, and compare two.", build)
