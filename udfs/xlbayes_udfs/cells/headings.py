"""Whether the text on top of a column names it, or is its first value."""

import re
from collections.abc import Iterable

from xlbayes_udfs.cells.numbers import plain, readings
from xlbayes_udfs.cells.words import MISSING, is_pair, is_word, spelled_alike

_QUANTITY = re.compile(
    r"(?:[<>≤≥~≈]=?|about|approx\.?|ca\.?|usd|eur|gbp|chf)? ?"
    r"(?P<number>[^a-z]*[0-9]) ?(?P<unit>(?:°|[^\W\d_]){1,12}[23]?(?:/[^\W\d_]+[23]?)?|\+|\*)?"
)
_YEAR = re.compile(r"(19|20)[0-9]{2}")
_LONG_UNITS = re.compile("(second|minute|hour|day|week|month|year|mile|cycle|unit|gram|metre|meter)s?")
# These follow a number in a heading: 1st, 5 stars.
_NOT_UNITS = re.compile("st|nd|rd|th|stars?")
# A column of yes and no is often headed by one of these. Yes and no are always answers.
_ALSO_NAMES = {"success", "failure", "heads", "tails", "passed", "failed", "censored", "suspended", "died"}
# These are answers too, unless all the rest are spelled in one other way.
_NAMES_ABOVE_A_PAIR = _ALSO_NAMES | {"y", "pass", "fail", "failures"}
_NUMERALS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_STAR_WORDS = (
    r"(?:stars?|sterne?|étoiles?|ratings?|rated|score|votes|reviews|count|num|of|[nrsx★*☆#]|[-_. ])*"
)
_STARS = re.compile(rf"{_STAR_WORDS}?([0-9]|10|{'|'.join(_NUMERALS)}){_STAR_WORDS}")
_TRUTHS = {"true", "false"}


def is_quantity(text: str) -> bool:
    """Whether `plain` text is a number, perhaps with a unit or a suffix: 12 kg, 1.2M, <5."""
    found = _QUANTITY.fullmatch(text)
    if found is None or not readings(found["number"]):
        return bool(readings(text))
    unit = found["unit"] or ""
    if _YEAR.fullmatch(found["number"]) and len(unit) > 3:  # 2024 sales, but 2000 hours
        return bool(_LONG_UNITS.fullmatch(unit))
    return not _NOT_UNITS.fullmatch(unit)


def stars_in(heading: str) -> int | None:
    """The rating whose count a column holds, where it is headed 5, 5 stars, rating_5 or five_star."""
    found = _STARS.fullmatch(plain(heading)) if len(heading) < 40 else None
    return found and (int(found[1]) if found[1].isdecimal() else _NUMERALS.index(found[1]))


def is_heading(top: str, below: Iterable[str], *, takes_words: bool = True) -> bool:
    """Any text with a letter is a heading, unless it is a quantity or one more of the outcomes below it."""
    text = plain(top)
    if is_quantity(text) or not any(map(str.isalpha, text)):
        return False
    if not takes_words or not (is_word(text) or text in MISSING):
        return True
    rest = set(map(plain, below)) - MISSING
    if text not in rest and text in _NAMES_ABOVE_A_PAIR and is_pair(rest):
        return True
    if not rest or text in _TRUTHS or spelled_alike(text) & rest:
        return False
    if not any(map(is_word, rest - _TRUTHS)):
        return text not in MISSING or not rest & _TRUTHS
    return text in _ALSO_NAMES and rest != {"t"}
