"""From the parts of an .xlsx file to a Book."""

import math
from collections import defaultdict
from datetime import datetime, timedelta
from xml.etree.ElementTree import Element, ParseError

from xlbayes_engine.book import MOST_CELLS, Area, Book, ExcelTable, Formula, Name, Sheet
from xlbayes_engine.errors import RICH_VALUE, WorkbookError
from xlbayes_engine.references import area_at
from xlbayes_engine.values import first
from xlbayes_engine.xlsx import markup
from xlbayes_engine.xlsx.package import (
    Parts,
    UnusableFile,
    checked,
    damaged,
    link_id,
    linked,
    links,
    too_large,
    tree,
    workbook_part,
)
from xlbayes_engine.xlsx.staleness import asks_to_be_computed
from xlbayes_udfs.cells import Cell, CellError

MOST_FORMULAS = 1_500_000
_YES = ("1", "true")


def read_book(parts: Parts) -> Book:
    try:
        return _read_book(parts)
    except WorkbookError:
        raise
    except (KeyError, IndexError, ValueError, ParseError) as error:
        raise damaged("it holds a cell, name or table that makes no sense") from error


def _read_book(parts: Parts) -> Book:
    main = workbook_part(parts)
    root, related = tree(parts, main), links(parts, main)
    if not root.tag.endswith("}workbook"):
        raise UnusableFile("is not an .xlsx workbook.")
    book = _empty_book(parts, root)
    strings = [
        markup.rich_text(item[3] or "")
        for part in linked(parts, main, "sharedStrings")
        for item in markup.element("si").finditer(checked(parts, part).decode())
    ]
    sheets = []
    for entry in root.iterfind("{*}sheets/{*}sheet"):
        link = related.get(link_id(entry))
        sheets.append(
            book.add_sheet(entry.attrib["name"], link.part if link and link.kind == "worksheet" else "")
        )
    if not sheets or len(sheets) != len(book.sheets):
        raise damaged("it has no sheets, or two of one name")
    _check_counts([parts.get(sheet.part, b"") for sheet in sheets])
    for sheet in (sheet for sheet in sheets if sheet.part):
        _SheetReader(sheet, strings).read(checked(parts, sheet.part).decode())
        for part in linked(parts, sheet.part, "table"):
            _read_table(sheet, tree(parts, part))
    for entry in root.iterfind("{*}definedNames/{*}definedName"):
        scope = sheets[int(entry.attrib["localSheetId"])] if "localSheetId" in entry.attrib else None
        name = Name(
            entry.attrib["name"], scope, (entry.text or "").removeprefix("="), entry.get("hidden") in _YES
        )
        book.names[scope, name.spelling.lower()] = name
    return book


def _empty_book(parts: Parts, workbook: Element) -> Book:
    """With the file's settings, and no sheets yet."""
    calculation = next((entry.attrib for entry in workbook.iterfind("{*}calcPr")), {})
    if calculation.get("fullPrecision", "1") not in _YES:
        raise UnusableFile(
            'uses "Set precision as displayed", which xlbayes cannot follow: turn that option off.'
        )
    versions = workbook.iterfind(".//{*}version")
    is_stale = asks_to_be_computed(workbook)
    return Book(
        date1904=any(entry.get("date1904") in _YES for entry in workbook.iterfind("{*}workbookPr")),
        iterates=calculation.get("iterate") in _YES,
        has_macros=b"macroEnabled.main" in parts.get("[Content_Types].xml", b""),
        counts_whole_characters=any(entry.get("setVersion", "1") != "1" for entry in versions),
        is_from_a_mac=b"Macintosh" in parts.get("docProps/app.xml", b""),
        asks_to_be_computed=is_stale,
        saved_by_excel=_is_excels(parts, workbook) and not is_stale,
    )


def _is_excels(parts: Parts, workbook: Element) -> bool:
    if (version := workbook.find("{*}fileVersion")) is not None:
        return version.get("appName") == "xl"
    return b"Application>Microsoft" in parts.get("docProps/app.xml", b"")


def _check_counts(sheets: list[bytes]) -> None:
    if sum(sheet.count(b"<c") for sheet in sheets) > MOST_CELLS:
        raise too_large(f"it has more than {MOST_CELLS:,} cells")
    if sum(sheet.count(b"<f") for sheet in sheets) > MOST_FORMULAS:
        raise too_large(f"it has more than {MOST_FORMULAS:,} formulas")


def _area(sheet: Sheet, address: str) -> Area:
    if not (area := area_at(sheet, address)):
        raise damaged(f"{address[:40]} is not a range")
    return area


def _read_table(sheet: Sheet, table: Element) -> None:
    columns = [markup.read_text(markup.escape(c.attrib["name"])) for c in table.iterfind("*/{*}tableColumn")]
    headers, totals = int(table.get("headerRowCount", 1)), int(table.get("totalsRowCount", 0))
    area = _area(sheet, table.attrib["ref"])
    sheet.book.tables[table.attrib["displayName"].lower()] = ExcelTable(area, columns, headers, totals)
    if table.find("*/{*}filterColumn") is not None:
        sheet.filters.append(area)


def serial_date(moment: datetime, book: Book) -> float:
    epoch = datetime(1904, 1, 1) if book.date1904 else datetime(1899, 12, 30)
    days = (moment.replace(tzinfo=None) - epoch) / timedelta(days=1)
    return days - 1 if 1 <= days < 61 and not book.date1904 else days  # Excel counts 29 February 1900


class _SheetReader:
    def __init__(self, sheet: Sheet, strings: list[str]) -> None:
        self._sheet = sheet
        self._strings = strings
        self._shared: dict[str, Formula] = {}

    def read(self, xml: str) -> None:
        sheet, data = self._sheet, markup.sheet_data(xml)
        values: defaultdict[int, dict[int, Cell]] = defaultdict(dict)
        for row, row_markup in markup.rows(data):
            if "hidden" in row_markup[2] and markup.attributes(row_markup[2]).get("hidden") in _YES:
                sheet.hidden_rows.add(row)
            for column, cell in markup.cells(row_markup):
                if not (content := cell[4]):
                    continue
                settings = markup.attributes(cell[3])
                found = markup.FORMULA.search(content) if "f" in content else None
                if found and (found[3] or "t" in markup.attributes(found[2])):
                    here = Area(sheet, row, column, row, column)
                    formula = self._formula(here, found[2], found[3] or "", "cm" in settings)
                    sheet.formulas[row, column] = formula
                    if "<" in (rest := content[found.end() :]):
                        formula.stored = self._value(settings.get("t", "n"), rest, row, column)
                elif "vm" in settings:
                    values[column][row] = RICH_VALUE
                elif (value := self._value(settings.get("t", "n"), content, row, column)) is not None:
                    values[column][row] = value
        for _, attributes, conditions in markup.element("autoFilter").findall(xml, data.end):
            if "filterColumn" in conditions:
                sheet.filters.append(_area(sheet, markup.attributes(attributes)["ref"]))
        for column, cells in values.items():
            sheet.column(column, max(cells))
            for row, value in cells.items():
                sheet.put(row, column, value)
        for formula in sheet.formulas.values():
            if formula.stored is not None and not (area := formula.area).is_cell:
                sheet.put(area.top, area.left, first(formula.stored))
                for column in range(area.left, area.right + 1):
                    sheet.column(column, area.bottom)  # which refuses a range that is too large
                formula.stored = area.grid()

    def _formula(self, here: Area, settings: str, source: str, spills: bool) -> Formula:
        formula = Formula(markup.unescape(source).removeprefix("="), "plain", here, here)
        stated = markup.attributes(settings)
        kind, formula.is_volatile = stated.get("t"), stated.get("ca") in _YES
        if kind == "shared" and source:
            self._shared[stated["si"]] = formula
        elif kind == "shared":
            original = self._shared[stated["si"]]
            formula.text = original.text
            formula.shift = (here.top - original.area.top, here.left - original.area.left)
        elif kind in ("array", "dataTable"):
            formula.kind = "spill" if spills else kind
            formula.area = formula.saved_area = _area(self._sheet, stated.get("ref") or here.a1)
        return formula

    def _value(self, kind: str, content: str, row: int, column: int) -> Cell:
        if kind == "inlineStr":
            return markup.rich_text(content)
        stored = content[3:-4]
        if not content.startswith("<v>") or "<" in stored or content[-1] != ">":
            found = markup.STORED.search(content)
            stored = (found and found[3]) or ""
        if kind == "str":
            return markup.read_text(stored)
        if not stored:
            return None
        if kind == "s":
            return self._strings[int(stored)]
        if kind == "b":
            return stored in _YES
        if kind == "e":
            return CellError(
                stored, f"{Area(self._sheet, row, column, row, column)} holds the error {stored}."
            )
        if kind == "d":
            moment = (
                stored
                if "-" in stored
                else f"{'1904-01-01' if self._sheet.book.date1904 else '1899-12-30'}T{stored}"
            )
            return serial_date(datetime.fromisoformat(moment), self._sheet.book)
        if not math.isfinite(value := float(stored)):
            raise ValueError(stored)
        return value
