"""How numbers are spelled as text: 7,5 and 1,234.5, 12%, $5 and ($3.00)."""

import math
import re
from collections.abc import Iterable

from xlbayes_udfs.cells.labels import folded

CURRENCIES = "$€£¥₹"
_BARE = re.compile(r"[-+]?[0-9]+\.?[0-9]*")
_DRESSED = re.compile(
    rf"([-+]?)([{CURRENCIES}]?) ?([-+]?)([0-9.,](?:[0-9.,' ]*[0-9.])?)"
    rf"(?:e([-+]?[0-9]{{1,9}}))? ?([{CURRENCIES}%]?)"
)
_BRACKETED = re.compile(rf"^(?=.*[{CURRENCIES}.,])(?:[{CURRENCIES}] ?)?\((.*)\)$")
_NIL = re.compile(rf"^([{CURRENCIES}]) ?-$")
_DIGITS = {
    mark: re.compile(
        rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other}' ][0-9]{{3}})+"
        rf"|[1-9][0-9]?(?:[{other}][0-9]{{2}})+[{other}][0-9]{{3}})"
        rf"(?:[{mark}][0-9]*)?|[{mark}][0-9]+"
    )
    for mark, other in (".,", ",.")
}
_PUNCTUATION = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}


def plain(text: str) -> str:
    """The form in which numbers and words are looked up."""
    text = folded(text).replace("\N{MINUS SIGN}", "-")
    return text.removesuffix(".") or text


def readings(text: str) -> dict[str, float]:
    """The number that `plain` text spells, under each decimal mark that can read it."""
    if text.endswith((")", "-")):  # accounts write -3 as ($3.00), and 0 as $ -
        text = _NIL.sub(r"\g<1>0", _BRACKETED.sub(r"-\1", text))
    found = _DRESSED.fullmatch(text)
    if found is None or (found[1] and found[3]):
        return {}
    sign, digits, exponent = found[1] + found[3], found[4], int(found[5] or 0) - 2 * (found[6] == "%")
    return {
        mark: float(f"{sign}{digits.translate(_PUNCTUATION[mark])}e{exponent}")
        for mark, pattern in _DIGITS.items()
        if pattern.fullmatch(digits)
    }


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that some of these numbers cannot be read without."""
    marks = (readings(plain(text)) for text in texts if "," in text or "." in text)
    return {mark for each in marks if len(each) == 1 for mark in each}


def currencies_in(texts: Iterable[str]) -> set[str]:
    return set(CURRENCIES).intersection("".join(texts))


def largest_beside_percentages(largest_percentage: float) -> float:
    """0.5 beside 50% is the same kind of thing. Above this size, a number has more likely lost its % sign."""
    return min(10 * largest_percentage, max(1.0, largest_percentage)) or 1.0


def number_in(cell: object, mark: str | None = None) -> float | None:
    """The number that a cell holds, also as text or as TRUE or FALSE.

    `mark` is the decimal mark that the cells around it call for. Without one, 1.234 is as Excel's own
    language has it, and 1,234 is no number: it is a thousand in some countries and about one in others.
    """
    if isinstance(cell, str):
        if mark != "," and _BARE.fullmatch(cell):
            return float(cell)
        values = readings(plain(cell))
        if len(set(values.values())) == 1:
            return next(iter(values.values()))
        return values.get(mark or ("" if "," in cell else "."))
    if isinstance(cell, int) and cell.bit_length() > 1023:
        return math.inf
    return float(cell) if hasattr(cell, "__float__") else None
