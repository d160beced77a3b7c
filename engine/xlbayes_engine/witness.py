"""The results that a file already holds: kept where we cannot compute, and a check on us where we can."""

import math
from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from xlbayes_engine.book import CHANGED, TOUCHED, Area, Formula
from xlbayes_engine.coercion import shown
from xlbayes_engine.errors import CALC, SPILL
from xlbayes_engine.interpreter import Session, Unsettled
from xlbayes_engine.precedents import InputChanged, Precedents
from xlbayes_engine.values import as_grid, cells_of, first
from xlbayes_udfs.cells import VALUE, Cell, CellError

# Excel's iterations, as in XIRR, stop at about 1e-8. Within this, its number is simply the one kept.
_RELATIVE, _ABSOLUTE = 1e-7, 1e-12


class Difference(NamedTuple):
    """The first cell of a formula in which the file's result is not ours."""

    cell: Area
    stored: str
    ours: str


class Witness:
    """Marks each result in the book as it is settled, so that those who read it know what it is worth.

    A cell is TOUCHED if it owes anything to a changed input, to chance, to the clock or to our functions,
    and CHANGED if it is also not what the file stored.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._book = session.book
        self.kept: dict[Formula, CellError] = {}
        self.circles: dict[Formula, CellError] = {}  # kept, and failures all the same, as Excel warns
        self.differences: dict[Formula, Difference] = {}

    def review(self, formula: Formula, touched: bool) -> None:
        """Compare a formula's fresh result with its stored one. Excel's stands, if it had the same inputs."""
        area = formula.area
        ours, stored = area.cells(), list(cells_of(formula.stored))
        agree = partial(_agree, exactly=touched)
        place = next((at for at, same in enumerate(map(agree, ours, stored)) if not same), None)
        agrees = place is None and area == formula.saved_area and formula.stored is not None
        is_comparable = not touched and self._has_result(formula)
        if is_comparable and not agrees:
            self.differences[formula] = (
                Difference(area.part(0, 0), f"{formula.saved_area.a1} filled", f"{area.a1} filled")
                if place is None
                else Difference(
                    area.part(*divmod(place, area.width)), shown(stored[place]), shown(ours[place])
                )
            )
        if is_comparable and self._book.saved_by_excel:
            if not agrees or ours != stored:
                self._restore(formula, ours if agrees else None)
            formula.is_as_saved = True
            formula.area.mark(0)
        elif agrees:
            area.mark(TOUCHED if touched else 0)
        else:
            formula.saved_area.mark(CHANGED)
            area.mark(CHANGED)

    def keep(
        self, formulas: list[Formula], reason: CellError, waiting: Collection[Formula], is_circle: bool
    ) -> bool:
        """Give formulas that cannot be computed their stored results, if nothing that they read has changed.

        There are several if they form a circle. It raises Unsettled until all that they read has its value.
        """
        if not all(map(self._has_result, formulas)):
            return False
        needed: dict[Formula, None] = {}
        try:
            for area in Precedents(self._session).of(formulas, deep=is_circle):
                others = [each for each in area.unsettled() if each not in waiting and each not in formulas]
                if area.has(CHANGED) or any(each.obstacle for each in others):
                    return False
                needed |= dict.fromkeys(others)
        except InputChanged:
            return False
        except Unsettled as need:  # while finding where an OFFSET or INDIRECT points
            if any(each in waiting or each in formulas for each in need.formulas):
                return False
            raise
        if needed:
            raise Unsettled(list(needed))
        for formula in formulas:
            self._restore(formula)
            # A circle's results are only as exact as Excel's iteration, so they are a check on nothing.
            formula.area.mark(TOUCHED if is_circle else 0)
            formula.is_as_saved = True
            self.kept[formula] = reason
        if is_circle and not self._book.iterates:
            self.circles[formulas[0]] = reason
        return True

    def _has_result(self, formula: Formula) -> bool:
        is_placeholder = self._book.asks_to_be_computed and first(formula.stored) in (0, "")
        return formula.stored is not None and not is_placeholder

    @staticmethod
    def _restore(formula: Formula, ours: list[Cell] | None = None) -> None:
        formula.area.fill(None)
        formula.area = area = formula.saved_area
        area.store(as_grid(formula.stored))
        for place, cell in enumerate(ours or []):
            if type(cell) is CellError:  # ours says why
                row, column = divmod(place, area.width)
                area.sheet.put(area.top + row, area.left + column, cell)


def _agree(ours: Cell, stored: Cell, exactly: bool) -> bool:
    if type(ours) is float and type(stored) is float:
        if exactly:  # but for the last digits, in which machines differ
            return math.isclose(ours, stored, rel_tol=1e-13)
        return math.isclose(ours, stored, rel_tol=_RELATIVE, abs_tol=_ABSOLUTE)
    if type(ours) is CellError and ours.code in (SPILL, CALC):  # which Excel stores as #VALUE!
        return stored in (ours, CellError(VALUE))
    return (type(ours) is type(stored) and ours == stored) or (stored is None and ours in ("", 0))
