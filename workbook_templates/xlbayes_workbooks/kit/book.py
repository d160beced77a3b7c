"""A workbook under construction."""

from collections.abc import Mapping, Sequence
from itertools import count, takewhile

from xlbayes_engine.xlsx.package import Parts
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.kit import glossary, style
from xlbayes_workbooks.kit.checks_sheet import write_checks
from xlbayes_workbooks.kit.register import THE_INPUT, Register
from xlbayes_workbooks.kit.sheet import PAGE, Sheet
from xlbayes_workbooks.kit.tables import columns_of


class Book(Register):
    """Its sheets, in order, and last the Checks sheet. `for_more` is what takes data too large for it."""

    def __init__(self, title: str, for_more: str = "xlbayes report") -> None:
        super().__init__(for_more)
        self.title = title
        self.sheets: list[Sheet] = []
        self._method: Sheet | None = None

    def sheet(self, tab: str, title: str, purpose: str, widths: Sequence[float] = PAGE) -> Sheet:
        """A new last sheet, with its title and a line on what it is for."""
        sheet = Sheet(self, tab, widths)
        sheet.line(title, style.TITLE, points=30)
        sheet.line(purpose, style.NOTE, points=20)
        self.sheets.append(sheet)
        return sheet

    def workings(self, tab: str, purpose: str, widths: Sequence[float]) -> Sheet:
        """A sheet that readers can skip, and that does not print."""
        sheet = self.sheet(tab, tab, f"Workings: {purpose}", widths)
        sheet.set_aside()
        return sheet

    def method(self, purpose: str, sections: Mapping[str, str]) -> Sheet:
        """The method in words. It is to end with the terms that the workbook uses."""
        # Calc shrinks a sheet to its page only until no column is left over, so it would cut off a lone one.
        self._method = self.sheet("Method", "Method", purpose, (60, 60))
        self._method.prose(sections)
        return self._method

    def finish(self) -> Parts:
        """Add the last sheets, and hand over the file for `compute` or `save`."""
        if self._method:
            self._explain_terms(self._method)
        if self.charts.tables:
            self._write_chart_data()
        purpose = (
            "A check that fails withholds every finding. A warning leaves them, and says why to take care."
        )
        write_checks(
            self.sheet("Checks", "Checks", purpose, (52, 28, 120)),
            self._assumptions,
            [*self._input_checks, *self._checks],
            self._watched,
        )
        from xlbayes_workbooks.kit.writing import write  # a report starts on its file before this import

        return write(self.title, self.sheets, self.places)

    def _explain_terms(self, method: Sheet) -> None:
        read = [sheet for sheet in self.sheets if not sheet.is_workings]
        texts = [cell.value for sheet in read for cell in sheet.cells.values() if isinstance(cell.value, str)]
        texts += [chart.y.title for sheet in read for chart in sheet.charts.values()]
        method.heading("Words used here")
        for line in glossary.explanations(" ".join(texts)):
            method.line(line)

    def _write_chart_data(self) -> None:
        sizes = [len(columns_of(parts)) for _, parts in self.charts.tables]
        widths = [width for size in sizes for width in (*[15.0] * size, 3.0)]
        sheet = self.workings("Chart data", "the points that the charts join.", widths)
        top, column = sheet.row, 1
        sheet.freeze()
        for (rows, parts), size in zip(self.charts.tables, sizes, strict=True):
            sheet.row = top
            sheet.table(rows, *parts, column=column, heading_lines=3)
            column += size + 1
        for names in self.charts.joins:
            self.join(*names)


def require_valid_inputs(named: Mapping[str, object]) -> None:
    """Refuse a computed template in which an input breaks its rule."""
    if (reason := str(named["status"]).partition(": ")[2]).startswith(THE_INPUT):
        raise InputError(reason)


def findings(named: Mapping[str, object]) -> list[str]:
    """A computed template's sentences and then its status, from the values of its named cells."""
    names = takewhile(named.__contains__, (f"finding_{position}" for position in count(1)))
    return [str(named[name]) for name in (*names, "status", "status_untested") if named.get(name)]
