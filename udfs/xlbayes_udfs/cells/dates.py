"""Dates as people and programs spell them. A time of day after the date is ignored."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache

from xlbayes_udfs.cells.numbers import plain, readings

# How each month's name starts in English, German, French, Spanish, Portuguese, Italian and Dutch.
_MONTHS = [
    re.compile(rf"(?:{starts})[a-z]*")
    for starts in (
        *("jan|ene|gen", "feb|fev", "mar|mrz|maa|mrt", "apr|avr|abr", "may|mai|mag|mei", "jun|juin|giu"),
        *("jul|juil|lug", "aug|aou|ago", "sep|set", "oct|okt|out|ott", "nov", "dec|dez|dic"),
    )
]
_HOUR = re.compile(r"(.*?)(?:,? (?:at )?|t)[0-9]{1,2}", re.IGNORECASE)
_CENTURIES = (" 19", " 20")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_FILLERS = re.compile(r"(?<=[0-9])(?:st|nd|rd|th|er)\b|\b(?:of|de)\b")
_SEPARATORS = re.compile(r"[-/., '年月日]+|(?<=[0-9])(?=[a-z])|(?<=[a-z])(?=[0-9])")
_WEEK = re.compile(r"([0-9]{4})-?w([0-9]{1,2})")
_SPREADSHEET_EPOCH, _UNIX_EPOCH = date(1899, 12, 30), date(1970, 1, 1)
_SECONDS_A_DAY = 86_400


def is_date(text: str) -> bool:
    return any(_readings(text))


def read_dates(texts: Sequence[str], *, numbers: bool = False) -> list[date | None]:
    """The date that each of a column's distinct texts spells, or None. A month or week is its first day.

    Whether 03/04/2026 has its day or its month first is settled for the whole column: by the order that
    reads more of it, then by the one that puts its dates closer together. With `numbers`, for a column known
    to hold dates, 20260302, a spreadsheet's serial number and Unix time are read too.
    """
    both = [_readings(text) for text in texts]
    dates = min(([each[order] for each in both] for order in (0, 1)), key=_misfit)
    return [day or _from_number(text) for day, text in zip(dates, texts, strict=True)] if numbers else dates


def without_time(text: str) -> str:
    """A date without its time of day. A year may come after the time, as in Mar 2 10:15:00 2026."""
    start, _, rest = text.partition(":")
    if not (rest[:2].isdecimal() and (day := _before_hour(start))):
        return text
    return day + rest[-5:] if rest[-5:-2] in _CENTURIES else day


@lru_cache(maxsize=4096)
def _before_hour(text: str) -> str:
    """Empty unless it ends in an hour."""
    found = _HOUR.fullmatch(text)
    return found[1] if found else ""


def _misfit(dates: Sequence[date | None]) -> tuple[int, int]:
    days = [day.toordinal() for day in dates if day]
    return -len(days), max(days, default=0) - min(days, default=0)


def _readings(text: str) -> tuple[date | None, date | None]:
    """With the day first, and with the month first. They are the same unless the text leaves that open."""
    text = unicodedata.normalize("NFD", plain(text))
    if not 6 <= len(text) <= 60 or readings(text):
        return None, None
    text = without_time(_WEEKDAY.sub("", "".join(c for c in text if not unicodedata.combining(c))))
    if week := _WEEK.fullmatch(text):
        monday = _date(week[1], "1", "4")  # the first week is the one that holds 4 January
        monday = monday and monday + timedelta(7 * (int(week[2]) - 1) - monday.weekday())
        return monday, monday
    parts = [part for part in _SEPARATORS.split(_FILLERS.sub("", text)) if part]
    digits = [part for part in parts if part.isascii() and part.isdecimal()]
    day = None
    if len(digits) == len(parts) - 1 and len(digits) in (1, 2):
        (name,) = set(parts) - set(digits)
        month = next((str(at) for at, start in enumerate(_MONTHS, 1) if start.fullmatch(name)), "0")
        first, last = ["1", *digits][-2:]
        day = _date(first, month, last) if len(first) == 4 else _date(last, month, first)
        day = day if len(digits) == 2 or len(last) == 4 else None
    elif digits == parts and len(parts) in (2, 3) and len(parts[0]) == 4:
        day = _date(*[*parts, "1"][:3]) if len(parts[1]) == 2 or len(parts) == 3 else None
    elif digits == parts and len(parts) == 3:
        return _date(parts[2], parts[1], parts[0]), _date(parts[2], parts[0], parts[1])
    return day, day


def _date(year: str, month: str, day: str) -> date | None:
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return None
    # As in Excel, 00 to 29 are this century.
    full_year = int(year) if len(year) == 4 else int(year) + (2000 if int(year) < 30 else 1900)
    try:
        return date(full_year, int(month), int(day)) if 1800 <= full_year < 2200 else None
    except ValueError:
        return None


def _from_number(text: str) -> date | None:
    """Each form is taken only over the years in which it cannot be another."""
    value = readings(plain(text)).get(".", 0)
    if 20_000 <= value < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(int(value))
    if 1e7 <= value < 1e8:
        digits = f"{value:.0f}"
        return _date(digits[:4], digits[4:6], digits[6:])
    seconds = next((value / scale for scale in (1, 1e3, 1e6) if 3e8 <= value / scale < 5e9), None)
    return _UNIX_EPOCH + timedelta(seconds // _SECONDS_A_DAY) if seconds else None
