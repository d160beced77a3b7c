"""What a column's heading and first values hint at. These settle only what its repeats cannot."""

import re

from xlbayes_reports.files import FileColumn
from xlbayes_reports.headings import name_words, names_people, words_and_numbers
from xlbayes_udfs.cells.numbers import plain, readings

_ID = {"id", "uuid", "key", "code", "no", "number"}
_PLACES = {
    *("store", "shop", "site", "school", "class", "classroom", "clinic", "hospital", "city", "village"),
    *("market", "location", "branch", "cluster", "centre", "center", "ward", "office", "restaurant"),
    *("outlet", "warehouse", "farm", "plot", "cage", "tank"),
}
_SUBJECTS = {"subject", "subj", "volunteer", "tester", "rater", "judge", "panelist", "pair", "block"}
# What an arm shows its users keeps to that arm as well, and was not randomised apart from it.
_SHOWN = {"page", "url", "path", "creative", "variant", "version", "price", "offer", "message", "sku"}
_GOODS = {"product", "item", "content", "article", "video", "listing"}
_NUMBERED = re.compile(r"\D*(\d{1,6})")
_DOTTED_ID = re.compile(r"\d{6,}\.\d{6,}")  # as Google Analytics writes them
_ROW_NUMBERS = {"column", "unnamed", "index", "row", "rownames", "x"}


def names_subjects(column: FileColumn) -> bool:
    """Whether it is headed like what a study gives every arm to."""
    return bool(words := name_words(column) - _ID) and words <= _SUBJECTS


def names_things(column: FileColumn) -> bool:
    """Whether it is headed like people, places or anything else that has an ID."""
    return names_people(column) or bool(name_words(column) & (_ID | _PLACES))


def names_places(column: FileColumn) -> bool:
    return bool(name_words(column) & _PLACES)


def names_an_id(column: FileColumn) -> bool:
    return bool(name_words(column) & {"id", "uid", "uuid", "userid"})


def names_what_is_shown(column: FileColumn) -> bool:
    return bool(name_words(column) & _SHOWN)


def names_goods(column: FileColumn) -> bool:
    """Those can be what was randomised, or only what one arm tends to recommend."""
    return bool(name_words(column) & _GOODS)


def names_row_numbers(column: FileColumn) -> bool:
    return name_words(column) <= _ROW_NUMBERS


def noun_for(column: FileColumn) -> str:
    """What a sentence calls one of a unit column's values."""
    noun = re.sub(
        r"^u(ser)?id$", "user", " ".join(word for word in words_and_numbers(column) if word not in _ID)
    )
    return noun if noun and names_things(column) else "unit"


def counts_from_one(column: FileColumn) -> bool:
    """Whether it holds 1, 2, 3 or Store 1, Store 2, under a heading that is not a number of things."""
    found = [_NUMBERED.fullmatch(text.strip()) for text in column.sample]
    numbers = [int(each[1]) for each in found if each]
    if not numbers or len(numbers) < len(found) or column.kind == "dates":
        return False
    is_plural = any(re.search("[^su]s$", word) for word in name_words(column))
    return not is_plural and min(numbers) <= max(1, max(numbers) / 20)


def is_measured(column: FileColumn) -> bool:
    """Whether its numbers have fractions, as no count or ID does."""
    if column.kind != "values" or any(map(_DOTTED_ID.fullmatch, column.sample)):
        return False
    numbers = [min(readings(plain(text)).values(), default=0.0) for text in sorted(column.sample)[:50]]
    return 4 * sum(not number.is_integer() for number in numbers) > len(numbers)
