"""Finding cells in a sheet's XML by position, so that all around them can stay exactly as it was.

An XML library would rename prefixes and drop declarations that Excel insists on. The patterns here
run only on text that has been checked to be well-formed.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from xlbayes_engine.book import LAST_COLUMN, LAST_ROW, column_number
from xlbayes_engine.xlsx.package import damaged

_ATTRIBUTE = re.compile(r"""([\w:]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_ENCODED = re.compile(r"<!\[CDATA\[(.*?)\]\]>|&#(x?)(\w+);|&(\w+);|\r\n", re.DOTALL)
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_CODE_UNITS = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")
_NEEDS_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


# Attributes, then content. Taking whole runs between tags is several times faster than .*? is.
_ELEMENT_END = r"((?>(?:[^>/]+|/(?!>))*))(?:/>|>([^<]*+(?>(?:<(?!/\1[\s>])[^<]*+)*))</\1\s*>)"


@cache
def element(name: str) -> re.Pattern[str]:
    """Matches an element that never nests in itself: its full name, attributes and content (or None)."""
    return re.compile(rf"<((?:\w+:)?{name})(?=[\s/>]){_ELEMENT_END}")


ROW, FORMULA, STORED = element("row"), element("f"), element("v")
# As element("c"), but with the usual leading address apart: name, letters, other attributes, content.
CELL = re.compile(rf'<((?:\w+:)?c)(?: r="([A-Z]+)\d+"|(?=[\s/>])){_ELEMENT_END}')
_ROW_NUMBER = re.compile(r"""\sr\s*=\s*["'](\d+)""")


@lru_cache(maxsize=4096)
def attributes(markup: str) -> dict[str, str]:
    return {name: unescape(double or single) for name, double, single in _ATTRIBUTE.findall(markup)}


def without(markup: str, *names: str) -> str:
    """Attributes, less those named."""
    return re.sub(rf"""\s+(?:{"|".join(names)})\s*=\s*(?:"[^"]*"|'[^']*')""", "", markup)


class SheetData(NamedTuple):
    """Where a sheet's sheetData element and the rows in it start and end."""

    xml: str
    prefix: str
    start: int
    rows_start: int
    rows_end: int
    end: int


def sheet_data(xml: str) -> SheetData:
    if not (tag := re.search(r"<(\w+:)?sheetData\b[^>/]*(/?)>", xml)):
        raise damaged("a sheet has no cell data")
    prefix = tag[1] or ""
    rows_end = tag.end() if tag[2] else xml.rindex(f"</{prefix}sheetData")
    return SheetData(
        xml, prefix, tag.start(), tag.end(), rows_end, rows_end if tag[2] else xml.index(">", rows_end) + 1
    )


def rows(data: SheetData) -> Iterator[tuple[int, re.Match[str]]]:
    number = 0
    for row in ROW.finditer(data.xml, data.rows_start, data.rows_end):
        stated = _ROW_NUMBER.search(row[2])
        previous, number = number, int(stated[1]) if stated else number + 1
        if not previous < number <= LAST_ROW:
            raise damaged("a row is out of order or off the sheet")
        yield number, row


def cells(row: re.Match[str]) -> Iterator[tuple[int, re.Match[str]]]:
    number = 0
    for cell in CELL.finditer(row[3] or ""):
        letters = cell[2] or attributes(cell[3]).get("r", "").rstrip("0123456789")
        number = column_number(letters[:4]) if letters else number + 1
        if not 1 <= number <= LAST_COLUMN:
            raise damaged("a cell is off the sheet")
        yield number, cell


def _decoded(match: re.Match[str]) -> str:
    literal, hexadecimal, digits, entity = match.groups()
    if digits:
        return chr(int(digits, 16 if hexadecimal else 10))
    return _ENTITIES[entity] if entity else "\n" if literal is None else literal


def unescape(markup: str) -> str:
    return _ENCODED.sub(_decoded, markup)


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def read_text(markup: str) -> str:
    """Cell text, in which _x000D_ and the like stand for characters that XML cannot hold."""

    def characters(match: re.Match[str]) -> str:
        return bytes.fromhex(re.sub("[_x]", "", match[0])).decode("utf-16-be", "replace")

    return _CODE_UNITS.sub(characters, unescape(markup))


def write_text(text: str) -> str:
    return escape(_NEEDS_CODE.sub(lambda match: f"_x{ord(match[0]):04X}_", text))


def rich_text(markup: str) -> str:
    """The text of all runs of a string, less the phonetic guides that Japanese Excel adds."""
    runs = element("t").findall(element("rPh").sub("", markup) if "rPh" in markup else markup)
    return read_text("".join(content for _, _, content in runs))
