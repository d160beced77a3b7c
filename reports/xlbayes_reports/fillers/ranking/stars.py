"""Ratings: their scale, and files that give a count for each star."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xlbayes_reports.columns import Needs, is_bookkeeping, only
from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.headings import is_rating, name_words
from xlbayes_reports.reducing import Totals
from xlbayes_reports.reducing.frame import Frame
from xlbayes_reports.reducing.measures import numbers
from xlbayes_reports.reducing.sums import Floats, ratio
from xlbayes_reports.request import Request
from xlbayes_reports.summaries import is_yes_or_no, read_summaries, whole_counts
from xlbayes_udfs.cells.headings import stars_in
from xlbayes_udfs.cells.numbers import number_in
from xlbayes_workbooks.errors import InputError

_TALLY = re.compile(
    "count|cnt|n|num|number|of|freq|frequency|votes|reviews|ratings|responses|anzahl|nombre|cantidad"
)
_NEARLY_FULL = 0.7
_TOPS = (5, 10, 100)
_ENOUGH_TO_REACH_THE_TOP = 200  # ratings, among which one would surely be the highest


def scale_of(totals: Totals) -> tuple[float, float] | None:
    """The ends of the scale, for what is named as a rating, or is whole numbers from 1 to 5."""
    values, are_means = totals.written, totals.roles.value_is_mean
    least, most, is_named = float(values.min()), float(values.max()), is_rating(totals.roles.value)
    if not (least >= 0 and most <= _TOPS[-1] if is_named else least >= 1 and most <= 5):
        return None
    is_whole, is_halves = (bool(np.all(each == np.rint(each))) for each in (values, 2 * values))
    if most > _TOPS[1]:  # a score need have no top, unless some reach it
        return (0.0, most) if is_whole and most == _TOPS[-1] else None
    if not (is_whole or (is_named and (is_halves or are_means))):
        return None
    is_top = most in (4, 6, 7) and is_whole and not are_means and len(values) >= _ENOUGH_TO_REACH_THE_TOP
    bottom = 1.0 if least >= 1 else least if is_halves else 0.0
    return bottom, most if is_top else next(each for each in _TOPS if most <= each)


def star_columns(table: Table) -> dict[int, FileColumn]:
    """Columns such as 1 star to 5 stars, by their rating."""
    found = [(stars_in(column.name), column) for column in table.columns if column.kind != "text"]
    columns = {stars: column for stars, column in found if stars is not None}
    is_run = len(columns) >= 3 and min(columns) <= 1 and len(columns) == max(columns) - min(columns) + 1
    has_each_once = len(columns) == sum(stars is not None for stars, _ in found)
    return dict(sorted(columns.items())) if is_run and has_each_once else {}


def read_star_columns(
    table: Table, columns: dict[int, FileColumn], request: Request, needs: Needs
) -> tuple[Totals, float]:
    readers = [numbers(table, column, request.decimal_mark) for column in columns.values()]
    stars = np.array(list(columns), np.float64)[:, None]
    reviews = [numbers(table, each, request.decimal_mark) for each in _out_of(table, columns)]

    def summarise(frame: Frame) -> tuple[Floats, Floats, Floats]:
        if reviews:
            shares = np.nan_to_num([frame[reader] * 1.0 for reader in readers])
            counts = ratio(shares, shares.sum(axis=0)) * whole_counts(frame, reviews[0])
        else:
            counts = np.array([whole_counts(frame, reader) for reader in readers])
        sizes = np.rint(counts.sum(axis=0))
        means = ratio((stars * counts).sum(axis=0), sizes)
        scatter = ((stars - means) ** 2 * counts).sum(axis=0)
        return np.where(sizes > 0, means, np.nan), sizes, np.sqrt(ratio(scatter, np.maximum(sizes - 1, 0)))

    first, last = readers[0].column, readers[-1].column
    value, size = replace(first, name="stars"), replace(first, name="ratings")
    totals, times = read_summaries(table, value, size, [*readers, *reviews], summarise, request, needs)
    what = f"shares of {reviews[0].column.name}" if reviews else "counts of each rating"
    totals.remarks.insert(0, f"The columns {first.name} to {last.name} are read as {what}.")
    return totals, times


def _out_of(table: Table, columns: dict[int, FileColumn]) -> list[FileColumn]:
    """The number of reviews, if the stars' columns add up to 100 or to 1 in every row, but for rounding."""
    places = [each.position for each in columns.values()]
    rows = (row for row in table.first_rows if len(row) > max(places))
    mark = table.decimal_mark(columns[min(columns)])
    sums = np.array([sum(number_in(row[at], mark) or 0 for at in places) for row in rows])
    if not any(np.allclose(sums[sums > 0], whole, rtol=0.021) for whole in (100, 1)):
        return []
    others = [each for each in table.columns if each.kind == "values" and each.position not in places]
    named = [
        each
        for each in others
        if (words := name_words(each)) and all(map(_TALLY.fullmatch, words - {"total"}))
    ]
    return named if len(named) == 1 else []


def tally_column(table: Table, request: Request) -> tuple[FileColumn, FileColumn] | None:
    """The rating and its count, where a row says how many gave an item that rating."""
    numeric = [each for each in table.columns if each.kind == "values"]
    named = table.column(request.count, "--count") if request.count else None
    value: FileColumn | None
    if request.value:
        value = table.column(request.value, "--value")
    else:
        others = [each for each in numeric if each is not named]
        value = only([each for each in others if _may_be_tallied(each)]) or (named and only(others))
    if named and not value:
        raise InputError(
            f"--count needs the column that it counts: name that with --value. {table.listing()}"
        )
    if value and named:
        return value, named
    if not (value and _may_be_tallied(value)) or request.sd or request.outcome:
        return None
    rest = [each for each in numeric if each is not value]
    tallies = [
        each
        for each in rest
        if name_words(each) and all(map(_TALLY.fullmatch, name_words(each) - name_words(value)))
    ]
    count = only(
        [each for each in tallies if request.size is None or each.name.lower() == request.size.lower()]
    )
    is_unfamiliar = not tallies and request.size is None
    count = only([each for each in rest if not is_bookkeeping(each)]) if is_unfamiliar else count
    if count is None:
        return None
    most_rows = max(_rows_an_item(table, value, count), default=0)
    # Only in a table of counts does nearly every item have nearly every rating once.
    if is_unfamiliar and most_rows >= _NEARLY_FULL * max(len(value.sample), 4):
        raise InputError(
            f"{count.name} may be how many gave each {value.name}. If so, name it with --count; if each "
            "row is one observation, say --size 1."
        )
    return (value, count) if not is_unfamiliar and most_rows > 1.5 else None


def _rows_an_item(table: Table, value: FileColumn, count: FileColumn) -> Iterator[float]:
    """For each column that could name the items, in that no two rows of one give the same rating."""
    labels = [each.position for each in table.columns if each.kind == "text" or each not in (value, count)]
    rows = [row for row in table.first_rows if len(row) > max(value.position, *labels)]
    for at in labels if rows else ():
        if len({(row[at], row[value.position]) for row in rows}) == len(rows):
            yield len(rows) / len({row[at] for row in rows})


def _may_be_tallied(column: FileColumn) -> bool:
    values = [number_in(text) for text in column.sample]
    takes_steps = all(each is None or (0 <= each <= 10 and (2 * each).is_integer()) for each in values)
    return (is_rating(column) and takes_steps) or is_yes_or_no(column, in_words=True)
