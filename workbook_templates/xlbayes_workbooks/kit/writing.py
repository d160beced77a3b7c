"""Turning sheets into an .xlsx file, with XlsxWriter. The file has formulas, and no results yet."""

import io
import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from xlbayes_engine.xlsx.package import Parts, unpack, without_timestamps
from xlbayes_workbooks.kit import drawing, style
from xlbayes_workbooks.kit.places import Place
from xlbayes_workbooks.kit.rules import Rule
from xlbayes_workbooks.kit.sheet import Sheet
from xlbayes_workbooks.kit.tables import Formula

_ROW_PIXELS = 22
_PIXELS_TO_A_CHARACTER = 7
_GUTTER_PIXELS = 13
_ROWS_TO_A_PAGE = 40
_WIDTH_OF_A_PAGE = 200
_A4 = 9
_BORDERS: dict[str | None, dict[str, Any]] = {
    None: {},
    "rule": {"bottom": 1, "bottom_color": f"#{style.LIGHT_GREY}"},
    "heavy rule": {"bottom": 2, "bottom_color": f"#{style.NAVY}"},
    "box": {"border": 1, "border_color": "#C9B26B"},
}
# These keep a style.NUMBER from showing 0.000 or ####. The first match wins.
_BY_SIZE = (
    ("between", 0, "0"),
    ("between", 0.0001, style.SCIENTIFIC),
    ("between", 0.001, "0.000000"),
    ("between", 0.01, "0.0000"),
    ("not between", 999_999_999, style.SCIENTIFIC),
    ("not between", 1000, style.WHOLE),
    ("not between", 100, "0.0"),
)


def write(title: str, sheets: Sequence[Sheet], places: Mapping[str, Place]) -> Parts:
    file = io.BytesIO()
    workbook = Workbook(file, {"in_memory": True})
    workbook.set_properties({"title": title, "author": "xlbayes"})
    writer = _Writer(workbook, places)
    for sheet in sheets:
        writer.add(sheet)
    for name, place in places.items():
        workbook.define_name(name, place.address)
    workbook.close()
    return drawing.with_unbroken_labels(without_timestamps(unpack(file.getvalue())))


class _Writer:
    def __init__(self, workbook: Workbook, places: Mapping[str, Place]) -> None:
        self._workbook = workbook
        self._places = places
        self._format = cache(self._new_format)
        self._conditional_format = cache(self._new_conditional_format)

    def add(self, sheet: Sheet) -> None:
        worksheet = self._workbook.add_worksheet(sheet.tab)
        self._write_cells(worksheet, sheet)
        self._lay_out(worksheet, sheet)
        self._add_conditionals(worksheet, sheet)
        for place, rule in sheet.rules.items():
            worksheet.data_validation(place.a1, _validation(rule, place))
        _set_up_printing(worksheet, sheet)

    def _write_cells(self, worksheet: Worksheet, sheet: Sheet) -> None:
        for (row, column), (value, look, shown) in sheet.cells.items():
            cell_format = self._format(look, shown)
            if isinstance(value, Formula):
                worksheet.write_formula(row - 1, column - 1, value, cell_format, "")
            elif isinstance(value, str) and value:
                worksheet.write_string(row - 1, column - 1, value, cell_format)
            else:
                worksheet.write(row - 1, column - 1, value, cell_format)
        for place, formula in sheet.arrays.items():
            row, column = place.top - 1, place.left - 1
            _, look, shown = sheet.cells[place.top, place.left]
            # Given the whole range, XlsxWriter would fill it with zeros, all in the first cell's format.
            worksheet.write_array_formula(row, column, row, column, formula, self._format(look, shown), "")
            worksheet.table[row][column] = worksheet.table[row][column]._replace(range=place.a1)

    def _lay_out(self, worksheet: Worksheet, sheet: Sheet) -> None:
        worksheet.hide_gridlines(2)
        if sheet.is_workings:
            worksheet.set_tab_color(f"#{style.GREY}")
        if sheet.frozen_row:
            worksheet.freeze_panes(sheet.frozen_row, 0)
            worksheet.repeat_rows(sheet.frozen_row - 1)
        widths = [round(width * _PIXELS_TO_A_CHARACTER) for width in sheet.widths]
        for column, pixels in enumerate(widths):
            worksheet.set_column_pixels(column, column, pixels)
        worksheet.set_default_row(_ROW_PIXELS * 3 / 4)
        # Calc refits a row that has no height of its own when the extension binds its formulas. A chart
        # would then hang below its rows, and lose its legend in print.
        last = max((place.bottom for place in sheet.charts), default=0)
        heights = dict.fromkeys(range(1, last + 1), _ROW_PIXELS)
        heights |= {row: int(points * 4 / 3) for row, points in sheet.heights.items()}
        for row, pixels in heights.items():
            worksheet.set_row_pixels(row - 1, pixels)
        for place, chart in sheet.charts.items():
            native = drawing.draw(self._workbook, chart, place, self._places)
            gutter = _GUTTER_PIXELS if place.left > 1 else 0
            width = sum(widths[place.left - 1 : place.right]) - gutter
            height = sum(heights[row] for row in range(place.top, place.bottom + 1))
            native.set_size({"width": width, "height": height, "x_offset": gutter})
            worksheet.insert_chart(place.corner, native)

    def _add_conditionals(self, worksheet: Worksheet, sheet: Sheet) -> None:
        def add(ranges: str, colour: str | None, shown: str | None, **test: object) -> None:
            options = {"format": self._conditional_format(colour, shown), "stop_if_true": True, **test}
            worksheet.conditional_format(ranges.partition(" ")[0], options | {"multi_range": ranges})

        for places, condition, colour, shown in sheet.conditionals:
            add(" ".join(place.a1 for place in places), colour, shown, type="formula", criteria=condition)
        if numbers := " ".join(place.a1 for place in sheet.of_any_size):
            for criteria, size, shown in _BY_SIZE:
                add(numbers, None, shown, type="cell", criteria=criteria, minimum=-size, maximum=size)

    def _new_format(self, look: style.Look, shown: str | None) -> Format:
        properties = {
            "font_name": style.TYPEFACE,
            "font_size": look.size,
            "font_color": f"#{look.colour}",
            "bold": look.bold,
            "num_format": shown or style.GENERAL,
            "align": "left" if shown is None else "right",
            "valign": "vcenter",
            # LibreOffice 7.4 applies a right-hand indent to some cells and not to others.
            "indent": int(shown is None),
            "text_wrap": look.wrap,
            "shrink": look.shrink,
        }
        fill = {"bg_color": f"#{look.fill}"} if look.fill else {}
        return self._workbook.add_format(properties | fill | _BORDERS[look.border])

    def _new_conditional_format(self, colour: str | None, shown: str | None) -> Format:
        properties = {"font_color": f"#{colour}", "bold": True} if colour else {"num_format": shown}
        return self._workbook.add_format(properties)


def _validation(rule: Rule, place: Place) -> dict[str, object]:
    return {
        "validate": "list" if rule.options else "custom",
        "value": list(rule.options) or rule.holds(place.corner),
        "error_title": "Not a value this cell can take",
        "error_message": f"This must be {rule.wording}.",
    }


def _set_up_printing(worksheet: Worksheet, sheet: Sheet) -> None:
    last_row = sheet.last_printed or max(
        [max(sheet.cells)[0], *(place.bottom for place in (*sheet.arrays, *sheet.charts))]
    )
    if not sheet.prints_whole:
        last_row = min(last_row, _ROWS_TO_A_PAGE)
    printed = sheet.place(1, 1, last_row, len(sheet.widths))
    # The file has no switch for a sheet that is not to print, so its print area is an empty cell.
    empty = sheet.place(1, max(len(sheet.widths), worksheet.dim_colmax) + 20)
    worksheet.print_area((printed if sheet.prints else empty).a1)
    worksheet.set_paper(_A4)
    if last_row <= _ROWS_TO_A_PAGE:
        worksheet.set_landscape()
    # A page break must not cut a chart, so all but long tables are kept to one page.
    across = 1 if sheet.charts else math.ceil(sum(sheet.widths) / _WIDTH_OF_A_PAGE)
    worksheet.fit_to_pages(across, 1 if last_row <= 2 * _ROWS_TO_A_PAGE else 0)
    worksheet.set_margins(left=0.4, right=0.4, top=0.4, bottom=0.6)
    worksheet.set_footer("&L&F: &A&RPage &P of &N")
