"""A workbook under construction."""

from collections.abc import Mapping, Sequence
from itertools import count, takewhile

from xlbayes_engine.xlsx.package import Parts
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.kit import style
from xlbayes_workbooks.kit.checks_sheet import write_checks
from xlbayes_workbooks.kit.register import THE_INPUT, Register
from xlbayes_workbooks.kit.sheet import PAGE, Sheet
from xlbayes_workbooks.kit.writing import write


class Book(Register):
    """Its sheets, in order, and last the Checks sheet."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = title
        self.sheets: list[Sheet] = []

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
        sheet.tab_colour, sheet.prints = style.GREY, False
        return sheet

    def finish(self) -> Parts:
        """Add the Checks sheet, and hand over the file for `compute` or `save`."""
        purpose = (
            "A check that fails withholds every finding. A warning leaves them, and says why to take care."
        )
        write_checks(
            self.sheet("Checks", "Checks", purpose, (52, 28, 120)),
            self._assumptions,
            [*self._input_checks, *self._checks],
            self._watched,
        )
        return write(self.title, self.sheets, self.places)


def require_valid_inputs(named: Mapping[str, object]) -> None:
    """Refuse a computed template in which an input breaks its rule."""
    if (reason := str(named["status"]).partition(": ")[2]).startswith(THE_INPUT):
        raise InputError(reason)


def findings(named: Mapping[str, object]) -> list[str]:
    """A computed template's sentences and then its status, from the values of its named cells."""
    names = takewhile(named.__contains__, (f"finding_{position}" for position in count(1)))
    return [str(named[name]) for name in (*names, "status", "status_untested") if named.get(name)]
