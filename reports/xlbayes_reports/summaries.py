"""Rows that each stand for several observations: a value with how often it occurs, or a mean."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from xlbayes_reports.columns import Needs, choose_columns
from xlbayes_reports.dependence import users_in
from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.grouped import allowing_for_users, check_enough, read_groups
from xlbayes_reports.reducing import Roles, Totals
from xlbayes_reports.reducing.frame import Frame, Reader, read_frame
from xlbayes_reports.reducing.measures import Measure, numbers
from xlbayes_reports.reducing.readers import Numbers
from xlbayes_reports.reducing.sums import Floats
from xlbayes_reports.reducing.total_rows import without_total_rows
from xlbayes_reports.reducing.totals import group_labels
from xlbayes_reports.request import Request
from xlbayes_reports.wording import spoken
from xlbayes_udfs.cells.numbers import plain
from xlbayes_udfs.cells.words import MISSING, is_word
from xlbayes_workbooks.errors import InputError


def read_tallies(
    table: Table, value: FileColumn, count: FileColumn, request: Request, needs: Needs
) -> tuple[Totals, float]:
    """As `read_groups` gives the rows that these stand for."""
    if is_yes_or_no(value):
        group = _group(table, value, request, needs)
        roles = Roles(group, value, count, decimal_mark=request.decimal_mark, size_is_frequency=True)
        return read_groups(replace(request, cumulative=False), needs, table, roles)
    ratings, counts = (numbers(table, each, request.decimal_mark) for each in (value, count))

    def summarise(frame: Frame) -> tuple[Floats, Floats, Floats]:
        sizes = whole_counts(frame, counts)
        return np.where(sizes > 0, frame[ratings], np.nan), sizes, np.zeros(len(frame))

    totals, times = read_summaries(table, value, count, [ratings, counts], summarise, request, needs)
    totals.remarks.insert(0, f"Each row stands for its {spoken(count, 'number')} of observations.")
    return totals, times


def read_means(table: Table, sd: float, request: Request, needs: Needs) -> tuple[Totals, float]:
    """Averages and their sizes, as review sites give them, with one SD for all."""
    roles = choose_columns(table, replace(request, sd=None, outcome="averages"), needs)
    if not (isinstance(roles.value, FileColumn) and isinstance(roles.size, FileColumn)):
        raise InputError("--sd goes with rows that are means: name the column of their sizes with --size.")
    means, counts = (numbers(table, each, request.decimal_mark) for each in (roles.value, roles.size))

    def summarise(frame: Frame) -> tuple[Floats, Floats, Floats]:
        return frame[means] * 1.0, whole_counts(frame, counts), np.full(len(frame), sd)

    totals, times = read_summaries(
        table, roles.value, roles.size, [means, counts], summarise, replace(request, sd=None), needs
    )
    totals.remarks.insert(0, f"One observation's SD is taken to be {sd:g}.")
    return totals, times


def read_summaries(
    table: Table,
    value: FileColumn,
    size: FileColumn,
    readers: list[Numbers],
    summarise: Callable[[Frame], tuple[Floats, Floats, Floats]],
    request: Request,
    needs: Needs,
) -> tuple[Totals, float]:
    """Rows as their mean, size and SD, which merge as their observations would."""
    group = _group(table, readers[0].column, request, needs)
    roles = Roles(group, value, size, replace(size, name="SD"), value_is_mean=True)
    labels, measure = group_labels(table, roles, needs.most_groups), Measure(table, roles)
    frame = read_frame(table, [labels, *readers])
    derived: dict[Reader, Floats] = dict(zip(measure.readers, summarise(frame), strict=True))
    frame = frame.including(derived)
    frame, total_rows = without_total_rows(frame.without(derived[measure.readers[1]] == 0), labels, measure)
    totals = Totals(frame, labels, measure, total_rows)
    check_enough(totals, needs)
    used = [group, *(reader.column for reader in readers)]
    return totals, allowing_for_users(totals, users_in(table, used), used)


def _group(table: Table, value: FileColumn, request: Request, needs: Needs) -> FileColumn | None:
    return choose_columns(table, replace(request, metrics=(value.name,), size="1.0", count=None), needs).group


def whole_counts(frame: Frame, reader: Numbers) -> Floats:
    """An empty cell in a table of counts is none."""
    counts: Floats = np.nan_to_num(frame[reader].astype(np.float64))
    frame.refuse((counts < 0) | (counts != np.rint(counts)), reader.column, "where a whole count belongs")
    return counts


def is_yes_or_no(column: FileColumn, *, in_words: bool = False) -> bool:
    texts = {plain(text) for text in column.sample} - MISSING
    return all(is_word(text) or (text in ("0", "1") and not in_words) for text in texts)
