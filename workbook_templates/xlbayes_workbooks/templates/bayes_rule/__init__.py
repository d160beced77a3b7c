"""Bayes' rule at its plainest: what a test result means, and a table of hypotheses."""

from xlbayes_workbooks.kit import Book
from xlbayes_workbooks.templates import Template
from xlbayes_workbooks.templates.bayes_rule import diagnostic, hypotheses

_METHOD = {
    "Bayes' rule": (
        "Each hypothesis starts with a prior: its probability before the evidence. Its likelihood is the "
        "probability of that evidence if the hypothesis is true. Multiply the two, and scale the products so "
        "that they add up to 1. Those are the posterior probabilities."
    ),
    "A diagnostic test": (
        "There are two hypotheses: the condition is present, or it is not. The prior is the prevalence among "
        "people like the one tested. Sensitivity is the chance of a positive result with the condition, and "
        "specificity the chance of a negative one without it. When the condition is rare, a small share of "
        "the many who do not have it can outnumber those who do."
    ),
    "Doubt about the test itself": (
        "Sensitivity and specificity come from a study of limited size. Given its two sizes, each gets a "
        "Beta posterior from Jeffreys' prior, and the interval follows from their ratio. The prevalence is "
        "taken as known."
    ),
    "Several pieces of evidence": (
        "Likelihoods multiply only if the pieces are independent under each hypothesis. Two symptoms with "
        "one cause, or one test taken twice, usually are not: multiplying them counts the same news twice. "
        "The list must also be complete, since a hypothesis that is left out gets no probability."
    ),
}


def build() -> Book:
    book = Book("Bayes' rule", for_more="BAYES_RULE itself")
    diagnostic.write(book)
    hypotheses.write(book)
    book.method("Prior times likelihood.", _METHOD)
    return book


TEMPLATE = Template(
    "bayes-rule", "What a test result means, and which hypothesis the evidence favours.", build
)
