"""The parts that every template is made of. docs/templates.md shows how they fit together."""

from xlbayes_workbooks.kit import charts, rules, style, words
from xlbayes_workbooks.kit.book import Book, findings, require_valid_inputs
from xlbayes_workbooks.kit.intervals import Intervals
from xlbayes_workbooks.kit.sheet import Sheet
from xlbayes_workbooks.kit.tables import Array, Column, Entry, Field, Formula, copied

__all__ = [
    "Array",
    "Book",
    "Column",
    "Entry",
    "Field",
    "Formula",
    "Intervals",
    "Sheet",
    "charts",
    "copied",
    "findings",
    "require_valid_inputs",
    "rules",
    "style",
    "words",
]
