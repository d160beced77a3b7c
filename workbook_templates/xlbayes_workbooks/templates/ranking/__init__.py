"""Many items with few observations each, shrunk towards one another and ranked."""

import random

from xlbayes_workbooks.kit import Book
from xlbayes_workbooks.templates import Template
from xlbayes_workbooks.templates._groups import Tally, widened
from xlbayes_workbooks.templates.ranking import summary, workings
from xlbayes_workbooks.templates.ranking.summary import Items

__all__ = ["MOST_ITEMS", "TEMPLATE", "Items", "build"]

MOST_ITEMS = 50_000
_CAPACITY = 2000
_EXAMPLE_SOURCE = (
    "Example: made-up reviews of 300 products. Type over the yellow cells, and put up to "
    f"{_CAPACITY:,} items on the Items sheet."
)


def _example() -> Items:
    uniform = random.Random(7).random  # the one method whose stream Python promises to keep
    tallies = []
    for number in range(1, 301):
        reviews = 2 + int(400 * uniform() * uniform() * uniform() * uniform())
        quality = sorted(uniform() for _ in range(15))[10]  # a draw from Beta(11, 5)
        tallies.append(Tally(f"Product {number}", reviews, sum(uniform() < quality for _ in range(reviews))))
    return Items(tallies, "yes/no", "good reviews", item_is="product")


def build(items: Items | None = None) -> Book:
    """The template, or a report of some `items`, which has no spare rows."""
    book = Book("Ranking")
    rows = len(items.tallies) if items else _CAPACITY
    purpose, items = ("", items) if items else (_EXAMPLE_SOURCE, _example())
    sheet = book.sheet(
        "Summary", "Ranking", purpose, widened(summary.WIDTHS, (each.name for each in items.tallies))
    )
    summary.write(sheet, items, rows)
    workings.ranking(book, items.tallies, rows)
    workings.items(book, items.tallies, items.nonzero, rows)
    book.method("Partial pooling: a hierarchical model.", workings.METHOD)
    workings.model(book, items, rows)
    return book


TEMPLATE = Template("ranking", "Rank many items fairly when each has only a few observations.", build)
