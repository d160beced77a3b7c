"""Failure rates from failures and exposure, for a fleet and for each of its units; and lives, from ages."""

from xlbayes_workbooks.kit import Book
from xlbayes_workbooks.templates import Template
from xlbayes_workbooks.templates._groups import Tally, widened
from xlbayes_workbooks.templates.reliability import analysis, life, summary, workings
from xlbayes_workbooks.templates.reliability.fleet import Fleet, Life, Trend

__all__ = ["MOST_UNITS", "TEMPLATE", "Fleet", "Life", "Trend", "build", "workbook"]

MOST_UNITS = 20_000
_CAPACITY = 200
_HOURS = (41200, 38750, 43100, 12400, 40300, 8760, 36900, 42500, 25100, 4380, 39800, 30200)
_FAILURES = (3, 2, 14, 0, 4, 2, 1, 5, 2, 0, 9, 1)
_EXAMPLE = Fleet(
    [Tally(f"Pump {at}", *record) for at, record in enumerate(zip(_HOURS, _FAILURES, strict=True), 1)],
    events="failures",
    exposure="hours",
    unit_is="pump",
)
_EXAMPLE_SOURCE = (
    f"Example: made-up records of twelve pumps. Type over the yellow cells, and put up to {_CAPACITY} units "
    "on the Units sheet. For ages at failure, use the lifetimes template."
)


def build(fleet: Fleet | None = None) -> Book:
    """The template, or a report of a `fleet`, which has no spare rows."""
    if fleet:
        return workbook(fleet, "Reliability", "", len(fleet.units), len(fleet.lives))
    return workbook(_EXAMPLE, "Reliability", _EXAMPLE_SOURCE, _CAPACITY, 0)


def workbook(fleet: Fleet, title: str, source: str, unit_rows: int, life_rows: int) -> Book:
    book = Book(title)
    unit_rows = max(unit_rows, 1)  # lives with no units are one unit
    widths = widened(summary.WIDTHS, (each.name for each in fleet.units))
    summary.write(book.sheet("Summary", title, source, widths), fleet, unit_rows)
    if fleet.lives:
        life.entries(book, fleet, life_rows)
    analysis.units(book, fleet, unit_rows)
    analysis.outlook(book, fleet)
    analysis.demonstration(book, fleet)

    workings.method(book, fleet)
    workings.model(book, fleet, unit_rows)
    if fleet.lives:
        life.model(book, fleet)
    workings.checks(book, fleet)
    return book


TEMPLATE = Template(
    "reliability", "Bound failure rates and MTBF, forecast failures, and plan a demonstration.", build
)
