"""When two labels name the same thing, and in what order labels come."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence

_SPACES = "\u200b\ufeff\u2060" + "".join(filter(str.isspace, map(chr, range(0x3001))))
_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*m")
_INVISIBLE = re.compile("[\x00-\x1f\x7f\u200b\u2060\ufeff\ufffe\uffff]")
# "Unit 1" is "Unit1", but "1 11" is not "11 1".
_IDLE_SPACE = re.compile(r"(?<!\d) | (?!\d)")
_DIGITS = re.compile(r"([0-9]+)")
_WORD = re.compile(r"[^\W\d_]+")
# As in aB3x and dQwXcQ: a digit amid the letters of four characters or more, or two capitals amid small ones.
_CODE = re.compile(
    r"\b(?=[a-zA-Z0-9]{4})[a-zA-Z0-9]*(?:[a-zA-Z][0-9]+[a-zA-Z]|[a-z][A-Z][a-zA-Z]*[a-z][A-Z])"
)
_SHORTEST_BRAND = 5  # below this, a capital that moves is more likely another code than a slip


def trimmed(text: str) -> str:
    return text.strip(_SPACES)


def label(cell: object) -> str:
    """A cell as text, without surrounding spaces."""
    if isinstance(cell, bool):
        return str(cell).upper()
    return f"{cell:.15g}" if isinstance(cell, float) else trimmed(str(cell))


def tidy(text: str) -> str:
    """A name as it is shown: on one line, with single spaces."""
    if text.startswith(' "'):  # a CSV parser takes quotes after `, ` for part of the text
        text = text.strip().removeprefix('"').removesuffix('"')
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub(" ", _COLOUR_CODES.sub("", text)))
    return " ".join(text.split())


def folded(text: str) -> str:
    """Without letter case, and with full-width letters and digits as ordinary ones."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def exact_key(cell: object) -> str:
    """What labels that differ only in spaces or a closing full stop have in common."""
    if not isinstance(cell, str):
        return label(cell)
    if cell.isascii() and cell.isalnum():
        return cell
    key = unicodedata.normalize("NFKC", tidy(cell))
    key = _IDLE_SPACE.sub("", key) if " " in key else key
    return key.removesuffix(".") or key


def label_key(cell: object) -> str:
    """The same in any letter case: for finding a name. To tell groups apart, use `label_keys`."""
    return exact_key(cell).casefold()


def label_keys(cells: Sequence[object]) -> list[str]:
    """A key for each label of a column, equal where they name one thing.

    People type control, Control and CONTROL for one arm, so those share a key, as in Excel's PivotTables.
    Programs make codes such as aB3x and Ab3X for different things, so those do not.
    """
    exact = list(map(exact_key, cells))
    caseless = list(map(str.casefold, exact))
    if caseless == exact or len(set(caseless)) == len(set(exact)):
        return caseless
    spellings: dict[str, dict[str, str]] = defaultdict(dict)
    for key, cell in zip(exact, cells, strict=True):
        spellings[key.casefold()][key] = label(cell)
    clashes = {key: list(texts.values()) for key, texts in spellings.items() if len(texts) > 1}
    are_codes = 2 * sum(_has_code(each.values()) for each in spellings.values()) > len(spellings)
    apart = {key for key, texts in clashes.items() if are_codes or not _is_one_word(texts)}
    return [key if key.casefold() in apart else key.casefold() for key in exact]


def key_among(cell: object, keys: Container[str]) -> str | None:
    """Which of a column's `label_keys` another cell means, if any."""
    return next((key for key in (exact_key(cell), label_key(cell)) if key in keys), None)


def case_remarks(labels: Sequence[str]) -> list[str]:
    """Sentences that tell a reader what became of labels that differ only in letter case."""
    keys: dict[str, dict[str, str]] = defaultdict(dict)
    for text, key in zip(labels, label_keys(labels), strict=True):
        keys[key.casefold()][exact_key(text)] = key
    names = {exact_key(text): tidy(text)[:30] for text in sorted(labels, reverse=True)}
    found: dict[bool, list[str]] = defaultdict(list)
    for _, clash in sorted(keys.items()):
        if len(clash) > 1:
            found[len(set(clash.values())) == 1].append(" and ".join(names[key] for key in sorted(clash)[:3]))
    return [
        f"{'Taken as one' if is_merged else 'Kept apart'}, differing only in letter case: {clashes[0]}"
        + (f", and {len(clashes) - 1:,} more like them." if len(clashes) > 1 else ".")
        for is_merged, clashes in found.items()
    ]


def natural_order(name: str) -> tuple[list[str], str]:
    """A sort key that puts Plant 2 before Plant 10."""
    parts = _DIGITS.split(label_key(name))
    return [part.zfill(30) if position % 2 else part for position, part in enumerate(parts)], name


def _has_code(texts: Iterable[str]) -> bool:
    return any(map(_CODE.search, texts))


def _is_one_word(texts: Sequence[str]) -> bool:
    """Whether these are one name as people type it: in small letters, in capitals, or capitalised.

    One spelling may have capitals of its own, as iPhone has beside iphone and Iphone.
    """
    own = [text for text in texts if any(_has_inner_capital(word) for word in _WORD.findall(text))]
    if _has_code(texts) or len(own) > 1:
        return False
    return not own or len(own[0]) >= _SHORTEST_BRAND or not any(map(str.istitle, texts))


def _has_inner_capital(word: str) -> bool:
    return not word.isupper() and any(map(str.isupper, word[1:]))
