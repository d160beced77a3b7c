"""The column of ages or exposure, and the layouts of ages that are refused."""

import re
from collections.abc import Sequence

import numpy as np

from xlbayes_reports.columns import not_obvious, only
from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.fillers.reliability.columns.first_rows import (
    are_numbers,
    has_gaps,
    of_numbers,
    texts_in,
    values_in,
)
from xlbayes_reports.fillers.reliability.columns.labels import MOST_COMPARED
from xlbayes_reports.fillers.reliability.columns.vocabulary import (
    FAILURES,
    KINDS,
    NOT_TIMES,
    QUANTITIES,
    SCALED,
    STATUSES,
    SURVIVORS,
    TIMES,
    UNITS,
)
from xlbayes_reports.fillers.reliability.intervals import interval_columns, is_last_seen
from xlbayes_reports.headings import TIME_UNITS, name_words, word_set
from xlbayes_udfs.cells.numbers import plain
from xlbayes_udfs.cells.words import FATES, MISSING
from xlbayes_workbooks.errors import InputError

_AGES = word_set("age uptime runtime usage")
_TRIALS = word_set("n size trials attempts visits sessions users")
_ENTRIES = word_set("entry entered start")
_OF_USE = (
    (TIMES - TIME_UNITS - {"time", "duration"})
    | _AGES
    | word_set("operating operation run running test flight engine between cumulative")
)
_IN_A_DAY = dict.fromkeys(("hours", "hrs", "h"), 24) | dict.fromkeys(("minutes", "mins", "min"), 24 * 60)
ONE_COLUMN = "Put all the ages in one column, and beside it a status: F, S for still running"


def is_time(column: FileColumn, hints: frozenset[str]) -> bool:
    words = {re.sub("^(kilo|mega|k)(?=cycles|hours|miles)", "", each) for each in name_words(column)}
    words |= {column.unit.lower()}
    is_flag = {plain(text) for text in column.sample} <= {"0", "1", *MISSING}
    return bool(words & hints) and not words & (NOT_TIMES | STATUSES) and not is_flag and are_numbers(column)


def time_column(free: Sequence[FileColumn]) -> FileColumn | None:
    for hints in (TIMES, _AGES, _TRIALS):
        found = [each for each in of_numbers(free) if is_time(each, hints)]
        if hints is _AGES:  # a T of few values is a temperature
            found += [each for each in free if each.name.lower() == "t" and len(each.sample) > MOST_COMPARED]
        others = [each for each in found if not name_words(each) & FAILURES]
        if found := others if hints is _TRIALS else found:  # n_failures is no number of trials
            return only(found) or only(others)
    return None


def unnamed_time_column(free: Sequence[FileColumn]) -> FileColumn | None:
    """The only column of numbers left, unless its name says that it is something else."""
    column = only([each for each in of_numbers(free) if not name_words(each) & (QUANTITIES | UNITS)])
    return column if column and not name_words(column) & (NOT_TIMES | FAILURES | KINDS) else None


def end_columns(
    table: Table, free: Sequence[FileColumn], time: FileColumn | float | None
) -> list[FileColumn]:
    """The two ages between which a unit failed. A `time` that was named must be the later."""
    words = set().union(*map(name_words, table.columns))
    has_status = words & (STATUSES | FAILURES | SURVIVORS) or any(
        texts_in(each) & (FATES.keys() | {"f"}) for each in table.columns
    )
    numbers = [each for each in of_numbers(free) if texts_in(each) - {"0", "1"} or not has_status]
    if last_seen := only([each for each in of_numbers(free) if is_last_seen(each)]):
        others = [each for each in numbers if each is not last_seen]
        found = [each for each in others if name_words(each) & {"found", "at"}]
        end = time or time_column(others) or only(found)
        if isinstance(end, FileColumn) and len((name_words(last_seen) | name_words(end)) & TIME_UNITS) < 2:
            return [last_seen, end]
    named = [time] if isinstance(time, FileColumn) else []
    ends = interval_columns([*numbers, *named], are_tallies=bool(words & QUANTITIES) and not has_status)
    if ends and time is None and any(is_time(each, TIMES) for each in numbers if each not in ends):
        remedy = f'name it with --size. If each unit failed between two ages, that is "{ends[1].name}"'
        raise not_obvious(table, "holds the exposure", remedy)
    return ends if ends and time in (None, ends[1]) else []


def holds_survivors(time: FileColumn, table: Table) -> bool:
    """Where the ages of failures are in another column. Running hours beside counts of failures are not."""
    if name_words(time) & {"censored", "suspended", "suspension", "suspensions", "survivors"}:
        return True
    others = [each for each in of_numbers(table.columns) if each is not time and not is_last_seen(each)]
    ages = [each for each in others if name_words(each) & FAILURES and is_time(each, TIMES)]
    return bool(ages) and has_gaps(table, time)


def refuse_repair_times(table: Table, time: FileColumn, event: FileColumn | None) -> None:
    """The time spent on failures comes to under a day for each, and to nothing where there was none."""
    words = name_words(time) | {time.unit.lower()} - {""}
    day = max(_IN_A_DAY.get(word, 0) for word in words or {""})
    if words & _OF_USE or words <= _IN_A_DAY.keys() | {"time", "total"} or SCALED.search(time.name.lower()):
        return
    times, failures = values_in(table, time), values_in(table, event or 1.0)
    if (failures[times > 0] > 0).all() and np.nansum(times) < day * np.nansum(failures):
        raise InputError(
            f"{time.name} comes to under a day for each failure, so it may be the time spent on them. Name "
            f'the time in service with --size; if this is it, say --size "{time.name}".'
        )


def is_entry(column: FileColumn) -> bool:
    return any(word in _ENTRIES or word.startswith("trunc") for word in name_words(column))


def refuse_other_layouts(free: Sequence[FileColumn]) -> None:
    """Ways to mark survivors that would otherwise pass for failures, or for counts."""
    for column in of_numbers(free):
        words = name_words(column)
        if {"left", "censored"} <= words and texts_in(column) != {"0"}:
            raise InputError(f"{column.name} cannot be read as it stands. {ONE_COLUMN}, or Left-censored.")
        marked = [text for text in sorted(column.sample) if re.fullmatch(r"> ?\d.*|.*\d ?[+*]", text)]
        if marked and is_time(column, TIMES):
            raise InputError(f'In {column.name}, "{marked[0]}" may mark a survivor. {ONE_COLUMN}.')
