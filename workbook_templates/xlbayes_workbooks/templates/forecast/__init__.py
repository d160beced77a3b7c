"""A risk model: uncertain inputs, a formula, and the spread of its result."""

from xlbayes_workbooks.kit import Book
from xlbayes_workbooks.templates import Template
from xlbayes_workbooks.templates.forecast import drivers, summary, workings


def build() -> Book:
    book = Book("Forecast", for_more="BAYES_MODEL itself")
    summary.write(book)
    drivers.write(book)
    book.method("A Monte Carlo risk model.", workings.METHOD)
    workings.model(book)
    workings.draws(book)
    return book


TEMPLATE = Template("forecast", "Forecast a profit from uncertain inputs, with the chance of a loss.", build)
