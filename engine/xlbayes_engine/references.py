"""From the text of a reference to the cells that it means."""

import re
from functools import lru_cache
from typing import NamedTuple

from xlbayes_engine.book import (
    LAST_COLUMN,
    LAST_ROW,
    Area,
    Book,
    ExcelTable,
    Sheet,
    column_number,
)
from xlbayes_engine.errors import REF, erred, uncomputable
from xlbayes_udfs.cells import VALUE

_QUALIFIED = re.compile(r"(?:'((?:[^']|'')+)'|((?:\[[^\]]*\])?[^\[\]'!]*))!(.+)", re.DOTALL)
_CORNER = re.compile(r"(?:(\$?)([A-Za-z]{1,3}))?(?:(\$?)0*([1-9]\d{0,6}))?")
_TABLE_ITEM = re.compile(r"\[((?:'.|[^\[\]'])*)\]", re.DOTALL)


class _Corner(NamedTuple):
    row: int
    column: int
    row_moves: bool
    column_moves: bool


def split_sheet(text: str) -> tuple[str | None, str]:
    """The sheet that a reference names, if any, and the rest of it."""
    if "!" not in text or not (match := _QUALIFIED.fullmatch(text)):
        return None, text
    sheet = match[1].replace("''", "'") if match[1] else match[2]
    if sheet == "[0]":  # how Excel says "this workbook"
        return None, match[3]
    if "[" in sheet or re.search(r"\.xl\w+$", sheet):
        raise uncomputable(f"{text} is in another workbook, and links are not followed.", REF)
    return sheet, match[3]


def sheets_named(book: Book, names: str) -> list[Sheet]:
    """One sheet, or all from one to another as in Jan:Dec."""
    try:
        ends = [book.sheets[name.lower()] for name in names.split(":")]
    except KeyError:
        raise erred(REF, f"There is no sheet named {names}.") from None
    if len(ends) == 1:
        return ends
    sheets = list(book.sheets.values())
    places = [sheets.index(end) for end in ends]
    return sheets[min(places) : max(places) + 1]


@lru_cache(maxsize=4096)
def _corners(text: str) -> tuple[_Corner, _Corner] | None:
    corners, forms = [], set()
    ends = text.split(":")
    for end, (row, column) in zip(ends, ((1, 1), (LAST_ROW, LAST_COLUMN)), strict=False):
        if not (match := _CORNER.fullmatch(end)):
            return None
        column_lock, letters, row_lock, digits = match.groups()
        row, column = int(digits or row), column_number(letters) if letters else column
        if row > LAST_ROW or column > LAST_COLUMN or (len(ends) != 2 and not (letters and digits)):
            return None
        forms.add((bool(letters), bool(digits)))
        corners.append(_Corner(row, column, row_lock == "", column_lock == ""))
    return (corners[0], corners[-1]) if len(ends) <= 2 and len(forms) == 1 else None


def is_relative(text: str) -> bool:
    """Whether it is an address that changes when its formula is copied."""
    if not (corners := _corners(text)):
        return False
    start, end = corners
    return start.row_moves or start.column_moves or end.row_moves or end.column_moves


def area_at(sheet: Sheet, text: str, shift: tuple[int, int] = (0, 0)) -> Area | None:
    """The cells at an address such as B2, $A$1:C9, A:A or 3:5; None if it is no address."""
    if not (corners := _corners(text)):
        return None
    (top, left, _, _), (bottom, right, _, _) = corners
    if shift != (0, 0):
        # References wrap around the edge of the sheet: that is how a name means "the cell above".
        top, bottom = ((end.row - 1 + shift[0] * end.row_moves) % LAST_ROW + 1 for end in corners)
        left, right = ((end.column - 1 + shift[1] * end.column_moves) % LAST_COLUMN + 1 for end in corners)
    if top > bottom:
        top, bottom = bottom, top
    if left > right:
        left, right = right, left
    return Area(sheet, top, left, bottom, right)


def table_area(text: str, here: Area) -> Area | None:
    """The cells of a structured reference such as Sales[Amount]; None if it names no table."""
    name, bracket, specifier = text.partition("[")
    tables = here.sheet.book.tables
    around = (t for t in tables.values() if t.area.sheet is here.sheet and t.area.holds(here.top, here.left))
    if not (table := tables.get(name.lower()) if name else next(around, None)):
        return None
    items = _TABLE_ITEM.findall(re.sub(r"^\[@([^\[]*)\]$|^\[@", r"[#This Row][\1]", bracket + specifier))
    top, bottom = _table_rows(table, [item.lower() for item in items if item.startswith("#")], here.top)
    headings = [re.sub("'(.)", r"\1", item) for item in items if item and not item.startswith("#")]
    known = [heading.lower() for heading in table.columns]
    if unknown := [heading for heading in headings if heading.lower() not in known]:
        raise erred(REF, f"The table has no column named {unknown[0]}.")
    places = [known.index(heading.lower()) for heading in headings] or [0, table.area.width - 1]
    return Area(table.area.sheet, top, table.area.left + min(places), bottom, table.area.left + max(places))


def _table_rows(table: ExcelTable, sections: list[str], row: int) -> tuple[int, int]:
    area = table.area
    first, last = area.top + table.header_rows, area.bottom - table.totals_rows
    if "#this row" in sections and not first <= row <= last:
        raise erred(VALUE, "The formula asks for this row of a table, but is not beside one.")
    spans = {
        "#all": (area.top, area.bottom),
        "#headers": (area.top, first - 1),
        "#data": (first, last),
        "#totals": (last + 1, area.bottom),
        "#this row": (row, row),
    }
    chosen = [spans.get(section, (1, 0)) for section in sections or ["#data"]]
    top, bottom = min(span[0] for span in chosen), max(span[1] for span in chosen)
    if top > bottom:
        raise erred(REF, f"The table has no {' or '.join(sections) or 'data'} rows.")
    return top, bottom
