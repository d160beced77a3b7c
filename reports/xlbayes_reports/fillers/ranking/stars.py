"""Ratings: their scale, and files that give a count for each star."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from xlbayes_reports.columns import Needs, choose_columns, is_bookkeeping, only
from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.grouped import check_enough, rows_and_columns_used
from xlbayes_reports.headings import name_words
from xlbayes_reports.reducing import Roles, Totals, reduce_table
from xlbayes_reports.reducing.frame import Frame, Reader, read_frame
from xlbayes_reports.reducing.measures import Measure, numbers
from xlbayes_reports.reducing.readers import Numbers, row_filters
from xlbayes_reports.reducing.sums import Floats, ratio
from xlbayes_reports.reducing.total_rows import without_total_rows
from xlbayes_reports.reducing.totals import group_labels
from xlbayes_reports.request import Request
from xlbayes_reports.wording import spoken
from xlbayes_udfs.cells.headings import stars_in
from xlbayes_udfs.cells.numbers import number_in, plain
from xlbayes_udfs.cells.words import MISSING, is_word
from xlbayes_workbooks.errors import InputError

_RATINGS = re.compile(
    r"(star|rating|score|grade|étoile|estrella)s?|rated|satisf\w*|likert|nps|csat|sterne|bewertung"
)
_TALLY = re.compile(
    "count|cnt|n|num|number|of|freq|frequency|votes|reviews|ratings|responses|anzahl|nombre|cantidad"
)
_NEARLY_FULL = 0.7
_TOPS = (5, 10, 100)
_ENOUGH_TO_REACH_THE_TOP = 200  # ratings, among which one would surely be the highest


def is_rating(column: FileColumn | float) -> bool:
    return isinstance(column, FileColumn) and any(map(_RATINGS.fullmatch, name_words(column)))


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


def refuse_strays(totals: Totals) -> None:
    """A 44 or a -1 among stars is a slip, or a code for no answer."""
    values = totals.written
    is_stray = (values < 0) | (values > _TOPS[1])
    if is_rating(totals.roles.value) and is_stray.any() and np.isin(values, range(1, 6)).mean() >= 0.9:
        reason = "where nearly all others are from 1 to 5: correct or empty it, or say --outcome averages"
        totals.frame.refuse(is_stray, totals.roles.value, reason)


def star_columns(table: Table) -> dict[int, FileColumn]:
    """Columns such as 1 star to 5 stars, by their rating."""
    found = [(stars_in(column.name), column) for column in table.columns if column.kind != "text"]
    columns = {stars: column for stars, column in found if stars is not None}
    is_run = len(columns) >= 3 and min(columns) <= 1 and len(columns) == max(columns) - min(columns) + 1
    has_each_once = len(columns) == sum(stars is not None for stars, _ in found)
    return dict(sorted(columns.items())) if is_run and has_each_once else {}


def read_star_columns(table: Table, columns: dict[int, FileColumn], request: Request, needs: Needs) -> Totals:
    readers = [numbers(table, column, request.decimal_mark) for column in columns.values()]
    stars = np.array(list(columns), np.float64)[:, None]

    def summarise(frame: Frame) -> tuple[Floats, Floats, Floats]:
        counts = np.array([_whole(frame, reader) for reader in readers])
        sizes = counts.sum(axis=0)
        means = ratio((stars * counts).sum(axis=0), sizes)
        scatter = ((stars - means) ** 2 * counts).sum(axis=0)
        return np.where(sizes > 0, means, np.nan), sizes, np.sqrt(ratio(scatter, np.maximum(sizes - 1, 0)))

    first, last = readers[0].column, readers[-1].column
    value, size = replace(first, name="stars"), replace(first, name="ratings")
    totals = _summaries(table, value, size, readers, summarise, request, needs)
    totals.remarks.insert(0, f"The columns {first.name} to {last.name} are read as counts of each rating.")
    return totals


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


def read_tallies(
    table: Table, value: FileColumn, count: FileColumn, request: Request, needs: Needs
) -> Totals:
    if _is_yes_or_no(value):
        group = _group(table, value, request, needs)
        roles = Roles(group, value, count, decimal_mark=request.decimal_mark, size_is_frequency=True)
        totals = reduce_table(table, roles, needs.most_groups, request.where)
        check_enough(totals, needs)
        totals.remarks += rows_and_columns_used(table, (group, value, count), request)
        return totals
    ratings, counts = (numbers(table, each, request.decimal_mark) for each in (value, count))

    def summarise(frame: Frame) -> tuple[Floats, Floats, Floats]:
        sizes = _whole(frame, counts)
        return np.where(sizes > 0, frame[ratings], np.nan), sizes, np.zeros(len(frame))

    totals = _summaries(table, value, count, [ratings, counts], summarise, request, needs)
    totals.remarks.insert(0, f"Each row stands for its {spoken(count, 'number')} of observations.")
    return totals


def read_means(table: Table, sd: float, request: Request, needs: Needs) -> Totals:
    """Averages and their sizes, as review sites give them, with one SD for all."""
    roles = choose_columns(table, replace(request, sd=None, outcome="averages"), needs)
    if not (isinstance(roles.value, FileColumn) and isinstance(roles.size, FileColumn)):
        raise InputError("--sd goes with rows that are means: name the column of their sizes with --size.")
    means, counts = (numbers(table, each, request.decimal_mark) for each in (roles.value, roles.size))

    def summarise(frame: Frame) -> tuple[Floats, Floats, Floats]:
        return frame[means] * 1.0, _whole(frame, counts), np.full(len(frame), sd)

    totals = _summaries(
        table, roles.value, roles.size, [means, counts], summarise, replace(request, sd=None), needs
    )
    totals.remarks.insert(0, f"One observation's SD is taken to be {sd:g}.")
    return totals


def _summaries(
    table: Table,
    value: FileColumn,
    size: FileColumn,
    readers: list[Numbers],
    summarise: Callable[[Frame], tuple[Floats, Floats, Floats]],
    request: Request,
    needs: Needs,
) -> Totals:
    """Rows as their mean, size and SD, which merge as their observations would."""
    group = _group(table, readers[0].column, request, needs)
    roles = Roles(group, value, size, replace(size, name="SD"), value_is_mean=True)
    labels, measure = group_labels(table, roles, needs.most_groups), Measure(table, roles)
    frame = read_frame(table, [labels, *readers], row_filters(table, request.where))
    derived: dict[Reader, Floats] = dict(zip(measure.readers, summarise(frame), strict=True))
    frame = frame.including(derived)
    frame, total_rows = without_total_rows(frame.without(derived[measure.readers[1]] == 0), labels, measure)
    totals = Totals(frame, labels, measure, total_rows)
    check_enough(totals, needs)
    totals.remarks += rows_and_columns_used(table, [group, *(reader.column for reader in readers)], request)
    return totals


def _group(table: Table, value: FileColumn, request: Request, needs: Needs) -> FileColumn | None:
    return choose_columns(table, replace(request, metrics=(value.name,), size="1.0", count=None), needs).group


def _whole(frame: Frame, reader: Numbers) -> Floats:
    """An empty cell in a table of counts is none."""
    counts: Floats = np.nan_to_num(frame[reader].astype(np.float64))
    frame.refuse((counts < 0) | (counts != np.rint(counts)), reader.column, "where a whole count belongs")
    return counts


def _is_yes_or_no(column: FileColumn, *, in_words: bool = False) -> bool:
    texts = {plain(text) for text in column.sample} - MISSING
    return all(is_word(text) or (text in ("0", "1") and not in_words) for text in texts)


def _may_be_tallied(column: FileColumn) -> bool:
    values = [number_in(text) for text in column.sample]
    takes_steps = all(each is None or (0 <= each <= 10 and (2 * each).is_integer()) for each in values)
    return (is_rating(column) and takes_steps) or _is_yes_or_no(column, in_words=True)
