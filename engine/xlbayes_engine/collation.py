"""How Excel matches and orders text: with no regard to case, and as a dictionary does."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias, TypeVar

from xlbayes_engine.errors import uncomputable

TextKey: TypeAlias = Callable[[str], tuple[str, str]]
_T = TypeVar("_T")

# Excel's order, from Microsoft's "Default sort orders". All of it comes before the digits.
_PUNCTUATION = "'- \N{NO-BREAK SPACE}!\"#$%&()*,./:;?@[\\]^_`{|}~+<=>"
_WEIGHTS = str.maketrans(
    {mark: chr(place) for place, mark in enumerate(_PUNCTUATION, 1)}
    | {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "\N{LATIN SMALL LETTER DOTLESS I}": "i"}
)
_ACCENT = re.compile("[\u0300-\u036f]")
_SYMBOL = re.compile(r"[^\w\x00-\x7f]")
_DASH = re.compile("['\u2010-\u2015-]")


@lru_cache(maxsize=4096)
def _with_dashes(text: str) -> tuple[str, str]:
    """The letters decide first, and then their accents."""
    folded = text.casefold()
    if folded.isascii():
        return folded.translate(_WEIGHTS), folded
    if any("\u2e80" <= letter <= "\ud7ff" for letter in folded):  # Chinese, Japanese and Korean
        raise uncomputable(f'Regional settings decide where "{text[:60]}" comes in order.')
    letters = _ACCENT.sub("", unicodedata.normalize("NFD", folded)).translate(_WEIGHTS)
    return _SYMBOL.sub(lambda symbol: "/" + symbol[0], letters), folded


def _without_dashes(text: str) -> tuple[str, str]:
    letters, accented = _with_dashes(_DASH.sub("", text))
    return letters, accented + "\0" + "-" * len(text) + text.casefold()


def in_text_order(texts: list[str], arrange: Callable[[TextKey], _T]) -> _T:
    """What `arrange` makes of a sort key for these texts.

    Excel passes over hyphens and apostrophes in some comparisons and not in others, and on Windows
    and not elsewhere, so a result stands only if it is the same either way.
    """
    result = arrange(_with_dashes)
    if (dashed := next(filter(_DASH.search, texts), None)) and result != arrange(_without_dashes):
        raise uncomputable(
            f'The order of "{dashed[:60]}" depends on how Excel weighs hyphens and apostrophes.'
        )
    return result


def compare_text(a: str, b: str) -> int:
    if a.casefold() == b.casefold():
        return 0
    return in_text_order([a, b], lambda key: 1 if key(a) > key(b) else -1) if a and b else 1 if a else -1


def has_wildcards(text: str) -> bool:
    return "*" in text or "?" in text or "~" in text


@lru_cache(maxsize=256)
def wildcards(pattern: str, *, to_end: bool = True) -> re.Pattern[str]:
    """* is any text, ? any character, and ~ makes the next one literal."""
    runs = [""]
    for escaped, character in re.findall(r"~(.?)|(.)", pattern, re.DOTALL):
        if character == "*":
            runs.append("")
        else:
            runs[-1] += "." if character == "?" else re.escape(escaped or character)
    runs[-1] += r"\Z" * to_end
    # Each run takes its first fit for good, which keeps many stars from taking exponential time.
    return re.compile(runs[0] + "".join(f"(?>.*?{run})" for run in runs[1:]), re.IGNORECASE | re.DOTALL)
