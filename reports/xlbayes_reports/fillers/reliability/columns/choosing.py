"""Each role in turn takes its column from those that are left."""

from dataclasses import dataclass

from xlbayes_reports.columns import is_bookkeeping, named_size, not_obvious, only
from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.fillers.reliability.columns.ages import (
    ONE_COLUMN,
    end_columns,
    holds_survivors,
    is_entry,
    is_time,
    refuse_other_layouts,
    refuse_repair_times,
    time_column,
    unnamed_time_column,
)
from xlbayes_reports.fillers.reliability.columns.events import event_column, require_only_failures
from xlbayes_reports.fillers.reliability.columns.first_rows import are_counts, of_numbers, repeats, texts_in
from xlbayes_reports.fillers.reliability.columns.labels import ends_once, is_period, label_column
from xlbayes_reports.fillers.reliability.columns.quantities import (
    count_column,
    numbers_the_rows,
    refuse_unnamed_quantity,
)
from xlbayes_reports.fillers.reliability.columns.vocabulary import (
    FAILURES,
    PERIODS,
    STATUSES,
    SURVIVORS,
    TIMES,
    names_a_kind,
    names_a_sample,
    names_a_unit,
)
from xlbayes_reports.headings import are_complements, name_words
from xlbayes_reports.request import Request
from xlbayes_workbooks.errors import InputError


@dataclass(frozen=True)
class Columns:
    time: FileColumn | float
    event: FileColumn | None  # a status, or a count of failures; with none, each row is a failure
    running: FileColumn | None  # how many were still running, beside how many failed
    count: FileColumn | None  # how many units a row stands for
    label: FileColumn | None
    unit: FileColumn | None  # whose rows may be one unit's history
    date: FileColumn | None
    since: FileColumn | None  # the age when last seen running, where `time` is that when found failed
    are_numbered: bool  # the failures, as those of one repaired system may be


def choose_columns(table: Table, request: Request) -> Columns:
    if not any(column.sample for column in table.columns):
        raise InputError(f"{table.name} has no rows below its headings.")

    def named(name: str | None, option: str) -> FileColumn | None:
        is_one = name == "1" and all(column.name != "1" for column in table.columns)
        return None if name is None or is_one else table.column(name, option)

    event, count = named(request.value, "--value"), named(request.count, "--count")
    label, unit = named(request.group, "--group"), named(request.unit, "--unit")
    date, time = named(request.date, "--date"), named_size(table, request.size)
    if time is None and event and is_time(event, TIMES):
        time, event = event, None
    given = [each for each in (event, count, label or unit, date, time) if isinstance(each, FileColumn)]
    if len(set(given)) < len(given):
        raise InputError(
            f"--group, --value, --size and --count must each name a different column. {table.listing()}"
        )
    free = [each for each in table.columns if each not in (*given, unit) and each.kind != "empty"]

    def taken(column: FileColumn | None) -> FileColumn | None:
        if column:
            free.remove(column)
        return column

    refuse_other_layouts(table.columns)
    since = None
    if ends := end_columns(table, free, time):
        since, time = taken(ends[0]), time or taken(ends[1])
    if time is None:
        time = taken(time_column(free))
    numberings = [taken(each) for each in of_numbers(free) if numbers_the_rows(table, each)]
    if event is None and request.value != "1":
        event = taken(event_column(table, free, has_time=time is not None and not since))
    time = time or taken(unnamed_time_column(free))
    if time is None:
        remedy = "name it with --size, or give a number for every row"
        if any(each.kind == "dates" for each in free):
            remedy += ". Dates are not turned into ages: add a column of each unit's time in service"
        raise not_obvious(table, "holds the exposure", remedy)
    if event and isinstance(time, FileColumn) and request.size is None and are_complements(event, time):
        raise InputError(
            f"{time.name} looks like the trials with no failure, and the exposure must count them all: add a "
            "column of the two together, and name it with --size."
        )
    if isinstance(time, FileColumn) and request.size is None and holds_survivors(time, table):
        raise InputError(f"{time.name} looks like the ages of survivors alone. {ONE_COLUMN}.")
    entries = [each for each in of_numbers(free) if is_entry(each) and texts_in(each) != {"0"}]
    if entries and request.size is None and not name_words(entries[0]) & PERIODS:
        raise InputError(
            f"{entries[0].name} looks like the age from which each unit was watched, which this report "
            "cannot allow for. Give the time since then, and name it with --size. If units failed between "
            "two ages, head those lower and upper."
        )
    is_bare = event and not request.value and name_words(event) <= {"count", "number", "n", "num"}
    if event and is_bare and name_words(event) and all(names_a_kind(e) or is_bookkeeping(e) for e in free):
        raise InputError(
            f"If {event.name} is of failures in each row's exposure, name it with --value. If it is of units "
            "that failed at that age, say --value 1."
        )
    running = None
    if event and are_counts(event) and name_words(event) & FAILURES:
        running = taken(only([each for each in free if name_words(each) & SURVIVORS and are_counts(each)]))
        has_sizes = count or any(map(names_a_sample, of_numbers(free)))
        if since and not (running or has_sizes) and texts_in(event) - {"0", "1"}:
            count, event = event, None
    if request.count is None and not (running or count):
        count = taken(count_column(table, free, event))
    date = date or taken(only([each for each in free if each.kind == "dates" or is_period(each)]))
    units = [each for each in free if names_a_unit(each) and each.kind != "dates"]
    repeating = only([each for each in units if repeats(table, each)])
    if event and not (unit or repeating):
        repeating = only([each for each in free if ends_once(table, each, event) and not names_a_kind(each)])
    label = label or unit or repeating or label_column(table, free)
    unit = unit or repeating or only(units)  # it may repeat further down
    if event is None and request.value != "1" and not since:
        require_only_failures(table, [each for each in (*free, date) if each and each not in (label, unit)])
    are_tallies = (
        event and not (running or since or request.failed) and name_words(event).isdisjoint(STATUSES)
    )
    if event and are_tallies and not (count or request.count):
        seems_whole = bool(request.size or request.unit or (label and names_a_unit(label)))
        others = [each for each in free if each not in (label, unit)]
        refuse_unnamed_quantity(table, others, event, time, seems_whole=seems_whole)
    is_of_repairs = are_tallies if event else date or repeating
    if is_of_repairs and isinstance(time, FileColumn) and not (request.size or count or since):
        refuse_repair_times(table, time, event)
    are_numbered = any(each and name_words(each) & FAILURES for each in numberings)
    return Columns(time, event, running, count, label, unit or label, date, since, are_numbered)
