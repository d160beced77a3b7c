"""Linear, logistic or Poisson regression, fitted three ways."""

from xlbayes_workbooks.kit import Book
from xlbayes_workbooks.templates import Template
from xlbayes_workbooks.templates.regression import analysis, data, fit_checks, summary, workings


def build() -> Book:
    book = Book("Regression", for_more="BAYES_REGRESSION itself")
    summary.write(book)
    data.write(book)
    analysis.predictions(book)
    analysis.priors(book)
    analysis.sampling(book)
    analysis.methods(book)
    book.method("Generalised linear models.", workings.METHOD)
    workings.model(book)
    fit_checks.write(book)
    workings.draws(book)
    return book


TEMPLATE = Template("regression", "Relate an outcome to predictors: linear, logistic or Poisson.", build)
