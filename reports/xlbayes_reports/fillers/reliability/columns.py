"""Which column of a failure log holds what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from xlbayes_reports.columns import is_bookkeeping, named_size, not_obvious, only
from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.files.table import SAMPLE_ROWS
from xlbayes_reports.fillers.reliability.intervals import interval_columns, is_last_seen
from xlbayes_reports.headings import TIME_UNITS, are_complements, name_words, word_set, words_and_numbers
from xlbayes_reports.request import Request
from xlbayes_udfs.cells.numbers import number_in, plain, readings
from xlbayes_udfs.cells.words import FATE_LETTERS, FATES, MISSING
from xlbayes_workbooks.errors import InputError

STATUSES = word_set("status state event outcome result indicator flag fate censor cens censoring")
SURVIVORS = word_set(
    "censored suspended suspension suspensions running survived survivor survivors surviving alive unfailed "
    "passed pass ok okay good working intact healthy functional operational active runout success "
    "zensiert censuré censurado"
)
_SAMPLES = word_set("tested inspected sample samples")
TESTED = _SAMPLES | word_set("size devices population")
END_OF_RECORD = frozenset({"end", "end of observation"})
MODES = word_set("mode cause reason")
_TIMES = TIME_UNITS | word_set(
    "time exposure service life lifetime lifespan ttf tbf mileage odometer distance duration"
)
_AGES = word_set("age uptime runtime usage")
_TRIALS = word_set("n size trials attempts visits sessions users")
_NOT_TIMES = word_set("downtime down repair outage cost per rate mtbf mttf mttr")
FAILURES = word_set(
    "failed fail failure failures fails events incidents incident defects faults breakdowns died dead "
    "death deaths"
)
_QUANTITIES = TESTED | word_set(
    "quantity qty count counts frequency freq units n num number pieces parts items pcs anzahl"
)
_OF_QUANTITIES = _QUANTITIES | FAILURES | STATUSES | word_set("of in no total group at risk on test")
_NUMBERINGS = word_set("n no nr num number sample specimen item rank order i")
_UNITS = word_set(
    "unit id serial sn system engine machine asset equipment vehicle truck bus car pump aircraft plane "
    "turbine compressor generator locomotive device tag"
)
_STRESSES = word_set("temp temperature celsius fahrenheit kelvin volt volts voltage stress load")
_KINDS = _STRESSES | word_set(
    "type kind group brand make model design version variant supplier vendor manufacturer lot batch material "
    "alloy treatment condition level product sku name item plant site"
)
_NOT_COUNTS = SURVIVORS | word_set(
    "inches metres meters microns grams pounds tons newtons amps watts degrees"
)
_REMARKS = MODES | word_set("comment comments note notes description remarks")
_ENDINGS = word_set("removal removed replaced replacement repair end")
_ENTRIES = word_set("entry entered start")
_PERIODS = word_set("year quarter month week day date period")
_ONE_COLUMN = "Put all the ages in one column, and beside it a status: F, S for still running"
_FEWEST_NUMBERED = 4  # rows
_NEVER_ALL_DISTINCT = 900  # quantities; the first rows of a long file have only some of its numbers
# What a cause of failure, or a note, says of a unit that may not have failed.
NO_FAILURE = re.compile(
    r"^-$|\b(none|nff|pm|ok|no (fail|fault)\w*|not fail\w*|run.?out|prevent\w+|scheduled|planned|routine"
    r"|upgrade\w*|test (stopped|ended)|end of test|suspen[ds]ed|censored|survived|still running)\b"
)
MOST_COMPARED = 12  # groups that each get a curve of their own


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


def names_a_unit(column: FileColumn) -> bool:
    return bool(name_words(column) & _UNITS) and not names_a_kind(column) and "date" not in name_words(column)


def names_a_kind(column: FileColumn) -> bool:
    return bool(name_words(column) & _KINDS - {"name"})


def names_those_at_risk(column: FileColumn) -> bool:
    words = name_words(column)
    return "risk" in words and bool(words & {"at", "n"}) and not words & _TIMES


def names_a_sample(column: FileColumn) -> bool:
    return bool(name_words(column) & _SAMPLES) or names_those_at_risk(column)


def choose_columns(table: Table, request: Request) -> Columns:
    if not any(column.sample for column in table.columns):
        raise InputError(f"{table.name} has no rows below its headings.")

    def named(name: str | None, option: str) -> FileColumn | None:
        is_one = name == "1" and all(column.name != "1" for column in table.columns)
        return None if name is None or is_one else table.column(name, option)

    event, count = named(request.value, "--value"), named(request.count, "--count")
    label, unit = named(request.group, "--group"), named(request.unit, "--unit")
    date, time = named(request.date, "--date"), named_size(table, request.size)
    if time is None and event and _is_time(event, _TIMES):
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

    _refuse_other_layouts(table.columns)
    since = None
    if ends := _interval(table, free, time):
        since, time = taken(ends[0]), time or taken(ends[1])
    if time is None:
        time = taken(_time(free))
    numberings = [taken(each) for each in _numbers(free) if _numbers_the_rows(table, each)]
    if event is None and request.value != "1":
        event = taken(_event(table, free, has_time=time is not None and not since))
    time = time or taken(_unnamed_time(free))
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
    if isinstance(time, FileColumn) and request.size is None and _holds_survivors(time, table):
        raise InputError(f"{time.name} looks like the ages of survivors alone. {_ONE_COLUMN}.")
    entries = [each for each in _numbers(free) if _is_entry(each) and _texts(each) != {"0"}]
    if entries and request.size is None and not name_words(entries[0]) & _PERIODS:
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
    if event and _are_counts(event) and name_words(event) & FAILURES:
        running = taken(only([each for each in free if name_words(each) & SURVIVORS and _are_counts(each)]))
        has_sizes = count or any(map(names_a_sample, _numbers(free)))
        if since and not (running or has_sizes) and _texts(event) - {"0", "1"}:
            count, event = event, None
    if request.count is None and not (running or count):
        count = taken(_count(table, free, event))
    date = date or taken(only([each for each in free if each.kind == "dates" or _is_period(each)]))
    units = [each for each in free if names_a_unit(each) and each.kind != "dates"]
    repeating = only([each for each in units if _repeats(table, each)])
    if event and not (unit or repeating):
        repeating = only([each for each in free if _ends_once(table, each, event) and not names_a_kind(each)])
    label = label or unit or repeating or _label(table, free)
    unit = unit or repeating or only(units)  # it may repeat further down
    if event is None and request.value != "1" and not since:
        _require_only_failures(table, [each for each in (*free, date) if each and each not in (label, unit)])
    are_numbered = any(each and name_words(each) & FAILURES for each in numberings)
    return Columns(time, event, running, count, label, unit or label, date, since, are_numbered)


def _numbers_the_rows(table: Table, column: FileColumn) -> bool:
    """As sample 1, 2, 3 and 4 do, in any order. They are no quantities, nor counts of failures."""
    words = name_words(column)
    if not words & _NUMBERINGS or any(word == "of" or word.endswith("s") for word in words):
        return False
    if not column.holds_only("[0-9]{1,15}") or _repeats(table, column):
        return False
    values = [int(text) for text in _texts(column)]
    if len(values) < _FEWEST_NUMBERED:
        return False
    return max(values) - min(values) < len(values) or len(values) >= _NEVER_ALL_DISTINCT


def _holds_survivors(time: FileColumn, table: Table) -> bool:
    """Where the ages of failures are in another column. Running hours beside counts of failures are not."""
    if name_words(time) & {"censored", "suspended", "suspension", "suspensions", "survivors"}:
        return True
    others = [each for each in _numbers(table.columns) if each is not time and not is_last_seen(each)]
    ages = [each for each in others if name_words(each) & FAILURES and _is_time(each, _TIMES)]
    return bool(ages) and _has_gaps(table, time)


def _is_entry(column: FileColumn) -> bool:
    return any(word in _ENTRIES or word.startswith("trunc") for word in name_words(column))


def _refuse_other_layouts(free: Sequence[FileColumn]) -> None:
    """Ways to mark survivors that would otherwise pass for failures, or for counts."""
    for column in _numbers(free):
        words = name_words(column)
        if {"left", "censored"} <= words and _texts(column) != {"0"}:
            raise InputError(f"{column.name} cannot be read as it stands. {_ONE_COLUMN}, or Left-censored.")
        marked = [text for text in sorted(column.sample) if re.fullmatch(r"> ?\d.*|.*\d ?[+*]", text)]
        if marked and _is_time(column, _TIMES):
            raise InputError(f'In {column.name}, "{marked[0]}" may mark a survivor. {_ONE_COLUMN}.')


def _interval(table: Table, free: Sequence[FileColumn], time: FileColumn | float | None) -> list[FileColumn]:
    """The two ages between which a unit failed. A `time` that was named must be the later."""
    words = set().union(*map(name_words, table.columns))
    has_status = words & (STATUSES | FAILURES | SURVIVORS) or any(
        _texts(each) & (FATES.keys() | {"f"}) for each in table.columns
    )
    numbers = [each for each in _numbers(free) if _texts(each) - {"0", "1"} or not has_status]
    if last_seen := only([each for each in _numbers(free) if is_last_seen(each)]):
        others = [each for each in numbers if each is not last_seen]
        found = [each for each in others if name_words(each) & {"found", "at"}]
        end = time or _time(others) or only(found)
        if isinstance(end, FileColumn) and len((name_words(last_seen) | name_words(end)) & TIME_UNITS) < 2:
            return [last_seen, end]
    named = [time] if isinstance(time, FileColumn) else []
    ends = interval_columns([*numbers, *named], are_tallies=bool(words & _QUANTITIES) and not has_status)
    if ends and time is None and any(_is_time(each, _TIMES) for each in numbers if each not in ends):
        remedy = f'name it with --size. If each unit failed between two ages, that is "{ends[1].name}"'
        raise not_obvious(table, "holds the exposure", remedy)
    return ends if ends and time in (None, ends[1]) else []


def _numbers(free: Sequence[FileColumn]) -> list[FileColumn]:
    return [each for each in free if each.kind == "values" and not is_bookkeeping(each)]


def _is_time(column: FileColumn, hints: frozenset[str]) -> bool:
    words = {re.sub("^(kilo|mega|k)(?=cycles|hours|miles)", "", each) for each in name_words(column)}
    words |= {column.unit.lower()}
    is_flag = {plain(text) for text in column.sample} <= {"0", "1", *MISSING}
    return (
        bool(words & hints) and not words & (_NOT_TIMES | STATUSES) and not is_flag and _are_numbers(column)
    )


def _time(free: Sequence[FileColumn]) -> FileColumn | None:
    for hints in (_TIMES, _AGES, _TRIALS):
        found = [each for each in _numbers(free) if _is_time(each, hints)]
        if hints is _AGES:  # a T of few values is a temperature
            found += [each for each in free if each.name.lower() == "t" and len(each.sample) > MOST_COMPARED]
        others = [each for each in found if not name_words(each) & FAILURES]
        if found := others if hints is _TRIALS else found:  # n_failures is no number of trials
            return only(found) or only(others)
    return None


def _unnamed_time(free: Sequence[FileColumn]) -> FileColumn | None:
    """The only column of numbers left, unless its name says that it is something else."""
    column = only([each for each in _numbers(free) if not name_words(each) & (_QUANTITIES | _UNITS)])
    return column if column and not name_words(column) & (_NOT_TIMES | FAILURES | _KINDS) else None


def _event(table: Table, free: Sequence[FileColumn], *, has_time: bool) -> FileColumn | None:
    def is_plural(column: FileColumn) -> bool:
        return any(word.endswith("s") for word in name_words(column))

    fates = FATES.keys() | FATE_LETTERS.keys()
    named = [each for each in free if not name_words(each) & (_NOT_TIMES | TIME_UNITS | _PERIODS)]
    counts = [each for each in _numbers(free) if _are_counts(each) and has_time and not names_a_kind(each)]
    counts = [each for each in counts if not (_is_time(each, TIME_UNITS) or name_words(each) & _NOT_COUNTS)]
    for found in (
        [each for each in free if (texts := _texts(each)) <= fates and texts - {"s", "c", "r", "p"}],
        [each for each in named if name_words(each) & STATUSES and not name_words(each) & _QUANTITIES],
        [each for each in named if name_words(each) & FAILURES and not name_words(each) & _REMARKS],
        [each for each in named if name_words(each) & SURVIVORS],
        [each for each in free if each.kind == "text" and _texts(each) & FATES.keys()],
        [each for each in free if each.kind == "dates" and name_words(each) & FAILURES and has_time
         and _has_gaps(table, each)],
        [each for each in counts if not name_words(each) & (_QUANTITIES - {"count", "number", "n", "num"})
         and (is_plural(each) or "0" in each.sample or name_words(each) & _QUANTITIES)],
        [each for each in _numbers(free) if len(_texts(each)) <= 2 and has_time and not names_a_kind(each)
         and not name_words(each) & (_QUANTITIES | _UNITS) and each.holds_only(r"\D+|-?[0-2]([.,]0+)?")],
    ):  # fmt: skip
        if len(found) > 1:
            raise not_obvious(table, "holds the failures", "name it with --value")
        if found:
            return found[0]
    return None


def _count(table: Table, free: Sequence[FileColumn], event: FileColumn | None) -> FileColumn | None:
    whole = [each for each in _numbers(free) if _are_counts(each) and not name_words(each) & _UNITS]
    # One that is surely a quantity is taken even with a slip in it, which is then refused.
    sure = {"quantity", "qty"}
    named = [each for each in free if name_words(each) & (_QUANTITIES if each in whole else sure)]
    named = [each for each in named if not _is_code(each)]
    named = named or [each for each in whole if names_those_at_risk(each)]
    if event and _are_counts(event) and name_words(event) & FAILURES and len(_texts(event) - {"0", "1"}):
        # Beside counts of failures, hours may be each unit's or the total of them all.
        doubtful = [each for each in named if not (name_words(each) & TESTED or names_a_sample(each))]
    else:
        doubtful = [each for each in whole if not named and _is_mostly_one(table, each)]
        doubtful += [each for each in named if not _says_how_many(table, each)]
    if doubtful or len(named) > 1:
        raise not_obvious(
            table,
            "says how many units a row stands for, if any does",
            "name it with --count, or say --count 1 where the exposure is the row's whole",
        )
    return only(named)


def _is_code(column: FileColumn) -> bool:
    return bool(
        re.fullmatch(r"(part|lot|batch|model|order|job) (number|num)", " ".join(words_and_numbers(column)))
    )


def _says_how_many(table: Table, column: FileColumn) -> bool:
    """A cycle count does not count units, and a bare size or sample need not."""
    words = name_words(column)
    is_plain = words <= _OF_QUANTITIES and not words <= {"size"} and not words <= {"sample", "no", "number"}
    return (
        is_plain or words == {"number"} or bool(words & {"quantity", "qty"}) or _is_mostly_one(table, column)
    )


def _label(table: Table, free: Sequence[FileColumn]) -> FileColumn | None:
    texts = [each for each in free if each.kind == "text" and not name_words(each) & _REMARKS]
    hinted = [
        each
        for each in free
        if name_words(each) & (_KINDS | _UNITS)
        and (each in texts or name_words(each) <= {"unit", "group", "plant", "no", "id"})
    ]
    if len(found := hinted or texts) > 1:
        found = [each for each in found if not _has_gaps(table, each)] or found
        found = [each for each in found if _repeats(table, each)] or found
    if len(found) > 1:
        raise not_obvious(table, "holds the groups", "name it with --group")
    stresses = [each for each in _numbers(free) if name_words(each) & _STRESSES and _are_levels(table, each)]
    return only(found or stresses)


def _are_levels(table: Table, column: FileColumn) -> bool:
    """As the few temperatures of an accelerated test are."""
    cells = _cells(table, column)
    return 1 < len(column.sample) <= min(MOST_COMPARED, len(cells) / 2) and all(map(str.strip, cells))


def _ends_once(table: Table, column: FileColumn, status: FileColumn) -> bool:
    """Whether some status occurs once for each of its values, as the end of a unit's record does."""
    pairs = list(zip(_cells(table, column), _cells(table, status), strict=False))
    is_cut = table.likely_rows >= SAMPLE_ROWS  # so that the last unit may not have ended yet
    fewest = 2 if _texts(status) & END_OF_RECORD else 3
    if not (fewest <= len(column.sample) < len(pairs) and len(status.sample) <= 3):
        return False
    ended = ([unit for unit, own in pairs if own == each] for each in status.sample)
    return any(len(column.sample) - is_cut <= len(each) == len(set(each)) for each in ended)


def _require_only_failures(table: Table, others: Sequence[FileColumn]) -> None:
    """Rows are taken for failures only where no other column could say otherwise."""
    for column in others:
        words, texts = name_words(column), _texts(column)
        is_known = is_bookkeeping(column) or column.kind == "dates" or words & _REMARKS
        is_of_the_end = words & (MODES | FAILURES | _ENDINGS)
        has_survivors = (is_of_the_end and _has_gaps(table, column)) or any(map(NO_FAILURE.search, texts))
        if has_survivors:
            raise InputError(
                f"{column.name} suggests that some units did not fail. Add a status of F or S, or name the "
                "failures with --value and --failed. If each row is a failure, say --value 1."
            )
        if not is_known:
            raise not_obvious(
                table, "holds the failures", "name it with --value, or say --value 1 where each row is one"
            )


def _texts(column: FileColumn) -> set[str]:
    return {plain(text) for text in column.sample} - MISSING


def _are_numbers(column: FileColumn) -> bool:
    return any(re.search("[0-9]", text) for text in column.sample)


def _are_counts(column: FileColumn) -> bool:
    """Whole numbers, under one decimal mark or the other."""
    values = [readings(text).values() for text in _texts(column)]
    return (
        column.kind == "values"
        and any(values)
        and all(any(map(float.is_integer, each)) for each in values if each)
    )


def _is_period(column: FileColumn) -> bool:
    return column.kind == "values" and bool(name_words(column)) and name_words(column) <= _PERIODS


def _cells(table: Table, column: FileColumn) -> list[str]:
    return [row[column.position] for row in table.first_rows if len(row) > column.position]


def _has_gaps(table: Table, column: FileColumn) -> bool:
    return any(
        len(row) <= column.position or plain(row[column.position]) in MISSING for row in table.first_rows
    )


def _repeats(table: Table, column: FileColumn) -> bool:
    return len(column.sample) < sum(bool(cell.strip()) for cell in _cells(table, column))


def _is_mostly_one(table: Table, column: FileColumn) -> bool:
    """As a column of quantities is: 1 for each failure, and many for the survivors."""
    values = [number_in(cell, table.decimal_mark(column)) or 0 for cell in _cells(table, column)]
    return (
        min(values) >= 1
        and max(values) > 3
        and 2 * values.count(1) >= len(values)
        and not names_a_kind(column)
    )
