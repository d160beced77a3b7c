"""The day, week or other period of each row."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa

from xlbayes_reports.files import FileColumn
from xlbayes_reports.files.arrays import as_arrow, distinct, letters_and_ends
from xlbayes_reports.files.blocks import Form
from xlbayes_reports.fillers.ab_test.hints import names_places
from xlbayes_reports.headings import name_words
from xlbayes_reports.reducing.frame import Frame, Reader
from xlbayes_reports.reducing.keys import Keys
from xlbayes_reports.reducing.readers import recoded
from xlbayes_reports.reducing.sums import Codes, narrowest, sums_by
from xlbayes_reports.reducing.values import once_each
from xlbayes_udfs.cells.dates import read_dates
from xlbayes_udfs.cells.labels import label_key, natural_order, tidy
from xlbayes_udfs.cells.numbers import plain, readings
from xlbayes_udfs.cells.words import MISSING

MOST_PERIODS = 120
_LONGEST_TEST = 800  # days; a column that spans more tells of the users' past
_MOST_UNDATED = 0.01  # of the rows
_MOMENTS = {"time", "ts", "timestamp", "created", "at", "epoch"}
_PERIODS = {
    *("day", "week", "wk", "month", "period", "phase", "wave", "date", "datetime", "dt", "ds"),
    *("woche", "kw", "kalenderwoche", "datum", "jour", "semaine", "dia", "día", "semana", "fecha"),
    *("giorno", "dag", *_MOMENTS),
}
_NOUNS = {"date": "day", "day": "day", "week": "week", "wk": "week", "kw": "week", "month": "month"}
_QUALIFIERS = {
    *("test", "experiment", "event", "of", "number", "no", "num", "index", "id", "unix", "utc", "ms"),
    *("calendar", "iso", "signup", "visit", "key"),
}
_ENTRY = re.compile(r"expos|assign|enrol|first|start|entry|entered")
# What an arm can change, or what is no date of the test. Comparing arms within those would bias the result.
_NOT_ENTRY = re.compile(
    r"\b(birth|dob|born|last|latest|end|exit|churn|cancel|conver|updated|modified|expir|renew"
    r"|return|complet|close|finish|export|load|until|due\b|next|letzt|derni|[uú]ltim)"
)
_TIME_OF_DAY = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?"
_ISO = re.compile(r"\d{4}-\d\d-\d\d[ T].*")
_DIGITS_OF_A_DATE = re.compile(r"20\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_UNIX_TIME = re.compile(r"1\d{9}(\d{3}){0,2}")
_SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class Periods:
    column: FileColumn
    codes: Codes  # for each row, in time order
    names: list[date | str]
    positions: Codes  # of each name: days since the first, or its rank
    is_timed: bool
    undated: int = 0  # rows that are counted in the last period

    @property
    def are_dates(self) -> bool:
        return isinstance(self.names[0], date)

    @property
    def names_entry(self) -> bool:
        return bool(_ENTRY.search(self.column.name.casefold()))

    @property
    def noun(self) -> str:
        step = int(np.diff(self.positions).min()) if len(self.names) > 1 else 1
        if self.are_dates or step > 1:
            known = {1: "day", 7: "week"} | dict.fromkeys(range(28, 32), "month") if self.are_dates else {}
            return known.get(step, "period")
        named = sorted({_NOUNS[word] for word in name_words(self.column) if word in _NOUNS})
        return named[0] if named else "period" if self.is_timed else self.column.name.lower()

    def coarsened(self) -> "Periods":
        """Weeks or longer, where there are more periods than the workbook takes."""
        if len(self.names) <= MOST_PERIODS:
            return self
        step = int(self.positions[-1]) // MOST_PERIODS + 1
        if self.are_dates:
            step = -(-step // 7) * 7
        starts, first, codes = np.unique(self.positions // step, return_index=True, return_inverse=True)
        names = [self.names[at] for at in first]
        rows = codes.astype(np.int8)[self.codes]
        return Periods(self.column, rows, names, starts * step, self.is_timed, self.undated)


def likely_dates(columns: list[FileColumn]) -> FileColumn | None:
    """The column that says when a row entered the test, if any does."""

    def heading(column: FileColumn) -> str:
        return " ".join(sorted(name_words(column)))

    def is_period(column: FileColumn) -> bool:
        if all(map(_DIGITS_OF_A_DATE.fullmatch, column.sample)) and 1 < len(column.sample) < MOST_PERIODS:
            return True
        words = {word for word in name_words(column) - _QUALIFIERS if not _ENTRY.match(word)}
        if not words or not words <= _PERIODS:
            return False
        return _is_unix_time(column) or (not words & _MOMENTS and len(column.sample) < 400)

    found = [each for each in columns if each.kind == "dates" or is_period(each)]
    found = [each for each in found if not _NOT_ENTRY.search(heading(each))]
    return min(
        found,
        key=lambda each: (not _ENTRY.search(heading(each)), not is_period(each), each.kind != "dates"),
        default=None,
    )


def _is_unix_time(column: FileColumn) -> bool:
    return 2 * sum(bool(_UNIX_TIME.fullmatch(text)) for text in column.sample) > len(column.sample)


class Days(Reader):
    """Codes into `spellings`, without the time of day."""

    def __init__(self, column: FileColumn) -> None:
        self.column = column
        self.spellings: dict[str, int] = {}
        self._is_unix = _is_unix_time(column)
        self._has_times = column.kind == "dates" and any(":" in text for text in column.sample)
        self._is_iso = self._has_times and all(map(_ISO.fullmatch, column.sample))

    @property
    def form(self) -> Form:
        """In a busy log the first rows share a few seconds, but a block has too many to be worth coding."""
        return "whole" if self._is_unix else "text" if self._is_iso else super().form

    def read(self, cells: Any) -> Codes:
        if pa.types.is_dictionary(cells.type):
            return once_each(self.read, cells)
        if self._is_unix:
            ticks = Keys(self.column).read(cells).astype(np.int64)
            seconds = ticks // np.select([ticks > 1e14, ticks > 1e11], [10**6, 10**3], 1)
            numbers, codes = distinct(as_arrow(np.maximum(seconds // _SECONDS_A_DAY, 0)))
            days = [str(day * _SECONDS_A_DAY) if day else "" for day in numbers.to_pylist()]
        elif self._is_iso:
            spellings, codes = distinct(_iso_dates(cells))
            days = [day.decode(errors="replace") for day in spellings.to_pylist()]
        else:
            spellings, codes = distinct(_without_times(cells) if self._has_times else cells)
            days = spellings.to_pylist()
        known = [self.spellings.setdefault(day, len(self.spellings)) for day in days]
        return np.array(known, narrowest(len(self.spellings))).take(codes)

    def periods(self, frame: Frame, *, is_named: bool) -> Periods | None:
        """None where a column that the user did not name turns out not to date the test."""
        rows = sums_by(frame[self], len(self.spellings))
        texts = [text if count else "" for text, count in zip(self.spellings, rows, strict=True)]
        order, names, is_timed = _in_order(texts, is_named=is_named)
        undated = int(sum(count for key, count in zip(order, rows, strict=True) if key is None))
        if undated > _MOST_UNDATED * len(frame):
            if is_named:
                is_undated = np.array([key is None for key in order])[frame[self]]
                frame.refuse(is_undated, self.column, "where a date belongs: fill it in, or say --date none")
            return None
        keys = sorted(names)
        are_dates = isinstance(names[keys[0]], date)
        is_timed = is_timed and (are_dates or is_named or not names_places(self.column))
        if not is_named and are_dates and keys[-1] - keys[0] > _LONGEST_TEST:
            return None
        ranks: dict[float | None, int] = {key: rank for rank, key in enumerate(keys)}
        codes = np.array([ranks.get(key, len(keys) - 1) for key in order], narrowest(len(keys)))
        positions = np.array(keys, np.int64) - int(keys[0]) if are_dates else np.arange(len(keys))
        rows_codes = recoded(frame[self], codes)
        return Periods(self.column, rows_codes, [names[key] for key in keys], positions, is_timed, undated)


def _iso_dates(texts: Any) -> Any:
    """As bytes, which are three times as quick to cut as letters."""
    import pyarrow.compute as pc

    return pc.binary_slice(texts.view(pa.binary()), 0, len("2026-03-02"))


def _without_times(texts: Any) -> Any:
    import pyarrow.compute as pc

    hours, codes = distinct(_on_the_hour(texts))  # since a pattern is slow to replace in every row
    days = pc.replace_substring_regex(hours, _TIME_OF_DAY, "0:00", max_replacements=1)
    return days.dictionary_encode().take(as_arrow(codes))


def _on_the_hour(texts: Any) -> Any:
    """With 0 for each of the two digits after a colon."""
    letters, ends = letters_and_ends(texts)
    is_zeroed = np.zeros(len(letters) + 2, np.bool_)
    for step in (1, 2):
        is_zeroed[step : step + len(letters)] |= letters == ord(":")
    is_zeroed[ends] = is_zeroed[ends + 1] = False  # which are the next text's
    is_zeroed = is_zeroed[:-2] & (letters >= ord("0")) & (letters <= ord("9"))
    zeroed = letters - (letters - ord("0")) * is_zeroed
    return pa.StringArray.from_buffers(len(texts), pa.py_buffer(ends), pa.py_buffer(zeroed))


def _in_order(
    texts: list[str], *, is_named: bool
) -> tuple[list[float | None], dict[float, date | str], bool]:
    """A sort key for each text, a name for each key, and whether that is an order in time."""
    given = [text for text in texts if plain(text) not in MISSING]
    dates = read_dates(texts, numbers=True)
    if 2 * sum(day is not None for day in dates) > len(given):
        names: dict[float, date | str] = {day.toordinal(): day for day in dates if day}
        return [day.toordinal() if day else None for day in dates], names, True
    numbers = [readings(plain(text)).get(".") for text in texts]
    if 2 * sum(number is not None for number in numbers) > len(given):
        return numbers, {number: f"{number:.10g}" for number in numbers if number is not None}, True
    # Week 2 comes before Week 10. Names such as "Sat, Oct 11" can only be taken in the file's order.
    is_numbered = len({re.sub(r"\d+", "0", label_key(text)) for text in given}) == 1
    is_timed = is_named or all(re.search(r"\d", text) for text in given)
    ordered = sorted(given, key=natural_order) if is_numbered or not is_timed else given
    ranks = {key: float(rank) for rank, key in enumerate(dict.fromkeys(map(label_key, ordered)))}
    names = {ranks[label_key(text)]: tidy(text) for text in reversed(ordered)}
    return [ranks.get(label_key(text)) for text in texts], names, is_timed


def runs_of(keys: Codes) -> Codes | None:
    """Each row's run, where the rows come sorted into a few runs of one value each."""
    is_new = keys[1:] != keys[:-1]
    if not 0 < np.count_nonzero(is_new) < MOST_PERIODS:
        return None
    values = keys[np.r_[True, is_new]]
    return np.r_[0, np.cumsum(is_new)] if len(set(values.tolist())) == len(values) else None
