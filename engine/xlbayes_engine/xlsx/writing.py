"""Putting computed values into a sheet's XML, and changing nothing else in it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from xlbayes_engine.book import LAST_COLUMN, Area, Formula, Sheet, column_letters
from xlbayes_engine.errors import CLASSIC
from xlbayes_engine.references import area_at
from xlbayes_engine.syntax import bare_names
from xlbayes_engine.xlsx import markup
from xlbayes_udfs.cells import VALUE, Cell, CellError


def numeral(number: float) -> str:
    return repr(number + 0).removesuffix(".0")


def stored_form(cell: Cell) -> tuple[str, str]:
    """A value's type, as the attribute t has it, and its text."""
    if isinstance(cell, float):
        return "n", numeral(cell)
    if isinstance(cell, bool):
        return "b", str(int(cell))
    if isinstance(cell, CellError):
        return "e", cell.code if cell.code in CLASSIC else VALUE  # as Excel saves #SPILL! and #CALC!
    return "str", markup.write_text(cell or "")


@lru_cache(maxsize=4096)
def _kept_attributes(attributes: str, is_formula: bool) -> str:
    return markup.without(attributes, "r", "t", "vm", *([] if is_formula else ["cm"]))


class SheetWriter:
    """Writes every formula's results and the `inputs`. The `frozen` formulas become plain values."""

    def __init__(self, sheet: Sheet, inputs: list[Area], frozen: set[Formula]) -> None:
        self._sheet = sheet
        self._frozen = frozen
        self._prefix = ""
        self._column_styles: dict[int, str] = {}
        # By an array's first row, and a column of it.
        self._first_styles: dict[tuple[int, int], str | None] = {}
        self._array_styles: dict[tuple[int, int], str] = {}
        # For each row to be written: runs of columns, with their first row and whether a formula fills them.
        self._runs: defaultdict[int, list[tuple[int, range, bool]]] = defaultdict(list)
        for formula in sheet.formulas.values():
            if formula.saved_area != formula.area:
                self._mark(formula.saved_area, False)
        for formula in sheet.formulas.values():
            if formula in frozen or not formula.is_as_saved or bare_names(formula.text) != formula.text:
                self._mark(formula.area, formula not in frozen)
        for area in inputs:
            self._mark(area, False)

    def _mark(self, area: Area, computed: bool) -> None:
        run = area.top, range(area.left, area.right + 1), computed
        for row in range(area.top, area.bottom + 1):
            self._runs[row].append(run)

    def write(self, original: bytes) -> bytes:
        if not self._runs:
            return original
        data = markup.sheet_data(xml := original.decode())
        self._prefix = p = data.prefix
        for _, attributes, _ in markup.element("col").findall(xml, 0, data.start):
            if "style" in (stated := markup.attributes(attributes)):
                columns = range(int(stated["min"]), min(int(stated["max"]), LAST_COLUMN) + 1)
                self._column_styles |= dict.fromkeys(columns, f' s="{stated["style"]}"')
        head = markup.element("dimension").sub(self._dimension, xml[: data.start], count=1)
        return "".join(
            [head, f"<{p}sheetData>", *self._rows(data), f"</{p}sheetData>", xml[data.end :]]
        ).encode()

    def _rows(self, data: markup.SheetData) -> Iterator[str]:
        """The sheet's rows: those with nothing to write as they stand, and the others rewritten or added."""
        due = sorted(self._runs, reverse=True)
        copied = data.rows_start
        for number, row in markup.rows(data):
            if not due:
                break
            if due[-1] <= number:
                yield data.xml[copied : row.start()]
                while due and due[-1] < number:
                    yield self._row(due.pop(), None)
                yield self._row(due.pop(), row) if due and due[-1] == number else row[0]
                copied = row.end()
        yield data.xml[copied : data.rows_end]
        for number in reversed(due):
            yield self._row(number, None)

    def _dimension(self, element: re.Match[str]) -> str:
        """Streaming readers, such as pandas', stop at the stated size of the sheet."""
        if not (stated := area_at(self._sheet, markup.attributes(element[2]).get("ref", ""))):
            return element[0]
        columns = {columns for runs in self._runs.values() for _, columns, _ in runs}
        needed = stated._replace(
            top=min(stated.top, *self._runs),
            left=min(stated.left, *(run[0] for run in columns)),
            bottom=max(stated.bottom, *self._runs),
            right=max(stated.right, *(run[-1] for run in columns)),
        )
        return element[0] if needed == stated else f'<{element[1]} ref="{needed.a1}"/>'

    def _row(self, number: int, row: re.Match[str] | None) -> str:
        cells = dict(markup.cells(row)) if row else {}
        written = {column: cell[0] for column, cell in cells.items()}
        for top, columns, computed in self._runs[number]:
            for column in columns:
                if cell := cells.get(column):
                    if number <= top + 1:
                        self._note_style(top, column, markup.attributes(cell[3]).get("s"))
                    formula = self._sheet.formulas.get((number, column)) if computed else None
                    attributes = _kept_attributes(cell[3], formula is not None)
                    content = self._formula(formula, cell[4]) if formula else ""
                else:
                    attributes = self._array_styles.get((top, column)) or self._shown_style(row, column)
                    content = ""
                written[column] = self._cell(number, column, attributes, content, computed)
        attributes = row[2] if row else f' r="{number}"'
        if row and len(written) > len(cells):
            attributes = markup.without(attributes, "spans")
        content = "".join([written[column] for column in sorted(written)])
        return f"<{self._prefix}row{attributes}>{content}</{self._prefix}row>"

    def _note_style(self, top: int, column: int, style: str | None) -> None:
        """A format that an array's first two rows share runs on down it. One row alone may be a heading."""
        if (top, column) not in self._first_styles:
            self._first_styles[top, column] = style
        elif style and style == self._first_styles[top, column]:
            self._array_styles[top, column] = f' s="{style}"'

    def _shown_style(self, row: re.Match[str] | None, column: int) -> str:
        """A cell that the file leaves out looks as its row or column does; writing it must keep that."""
        if row and "customFormat" in row[2]:
            stated = markup.attributes(row[2])
            if stated.get("customFormat") in ("1", "true"):
                return f' s="{stated.get("s", "0")}"'
        return self._column_styles.get(column, "")

    def _cell(self, row: int, column: int, attributes: str, content: str, computed: bool) -> str:
        """`content` is its formula, if it keeps one."""
        p, value = self._prefix, self._sheet.get(row, column)
        if isinstance(value, float):
            content = f"{content}<{p}v>{numeral(value)}</{p}v>"
        elif computed and value == "":  # most of a template's spare rows
            attributes, content = attributes + ' t="str"', f"{content}<{p}v></{p}v>"
        elif value is not None and not isinstance(value, Formula):
            kind, text = stored_form(value)
            space = ' xml:space="preserve"' if kind == "str" and text != text.strip() else ""
            if kind == "str" and not computed:
                kind, content = "inlineStr", f"<{p}is><{p}t{space}>{text}</{p}t></{p}is>"
            else:
                content += f"<{p}v{space}>{text}</{p}v>"
            attributes += f' t="{kind}"'
        return f'<{p}c r="{column_letters(column)}{row}"{attributes}>{content}</{p}c>'

    def _formula(self, formula: Formula, content: str) -> str:
        found = markup.FORMULA.search(content)
        assert found
        name, attributes, source = found.groups()
        restored = bare_names(formula.text) if source else formula.text
        if formula.area != formula.saved_area:
            attributes = f'{markup.without(attributes, "ref")} ref="{formula.area.a1}"'
        if formula.obstacle:  # asks Excel to calculate the cell
            attributes = f'{markup.without(attributes, "ca")} ca="1"'
        if restored == formula.text and attributes == found[2]:
            return found[0]
        return f"<{name}{attributes}>{markup.escape(restored) if source else ''}</{name}>"
