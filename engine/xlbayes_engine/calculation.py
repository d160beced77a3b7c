"""Computing every formula of a workbook, each after those that it turns out to need."""

from collections.abc import Callable, Iterable

from xlbayes_engine import dates
from xlbayes_engine.book import LAST_COLUMN, LAST_ROW, Area, Book, Formula
from xlbayes_engine.builtins import BUILTINS
from xlbayes_engine.errors import GAP, REF, SPILL, Uncomputable, WorkbookError, uncomputable
from xlbayes_engine.interpreter import Frame, Session, Unsettled, Value
from xlbayes_engine.ranges import RangeCache
from xlbayes_engine.syntax import parse
from xlbayes_engine.values import Data, as_grid, first, fitted
from xlbayes_engine.witness import Witness
from xlbayes_udfs.cells import CellError

_MOST_PASSES = 10
_WIDE_MARGIN = 1000


def _result(text: str, frame: Frame, finish: Callable[[Value], Data]) -> Data:
    """A million empty rows would take seconds, so a whole column is tried with one and with many of them."""
    session = frame.session
    session.margin, session.margin_was_read = 1, False
    try:
        result = finish(frame.evaluate(parse(text)))
        if session.margin_was_read:
            session.margin = session.book.height + _WIDE_MARGIN
            if finish(frame.evaluate(parse(text))) != result:
                raise uncomputable(
                    "The result depends on the empty cells of a whole column or row: give the range an end."
                )
    except RecursionError:
        raise uncomputable("The formula's names or LAMBDAs call each other too deeply.", REF) from None
    return result


def answer(formula: str, frame: Frame) -> Data:
    """The result of a formula put to a computed workbook; an error, if there can be none."""
    try:
        return _result(formula, frame, frame.in_use)
    except Uncomputable as stop:
        return stop.error


class Calculation:
    """One pass over a workbook. `order` has its formulas as finished, and whether each read an error."""

    def __init__(self, book: Book) -> None:
        dates.COUNTS_FROM_1904.set(book.date1904)
        formulas = book.formulas()
        is_witnessed = any(formula.stored is not None for formula in formulas)
        self.session = Session(book, BUILTINS, RangeCache(book), is_witnessed)
        self.witness = Witness(self.session)
        self.order: dict[Formula, bool] = {}
        self._waiting: dict[Formula, None] = {}
        areas = [formula.area for formula in formulas]
        for formula in formulas:
            formula.obstacle, formula.is_as_saved = None, False
            formula.area.fill(formula)
        self._settle(formulas)
        self.resized = [each for each, area in zip(formulas, areas, strict=True) if each.area != area]

    def _settle(self, formulas: list[Formula]) -> None:
        # A stack of our own, since a chain of formulas can be far longer than Python's allows.
        stack = formulas[::-1]
        while stack:
            formula = stack[-1]
            if formula not in self.order:
                try:
                    settled = self._attempt(formula)
                except Unsettled as need:
                    self._waiting[formula] = None
                    stack += reversed(need.formulas)
                    continue
                for each in settled:
                    self.order[each] = self.session.error_was_read
                    self._waiting.pop(each, None)
            stack.pop()

    def _attempt(self, formula: Formula) -> list[Formula]:
        """The formulas that this settles: itself, or the circle that it closes."""
        session, circle = self.session, None
        session.error_was_read = session.is_touched = False
        try:
            self._compute(formula)
        except Uncomputable as stop:
            obstacle = stop.error
        except Unsettled as need:
            self._waiting[formula] = None
            if not (start := next((each for each in need.formulas if each in self._waiting), None)):
                raise
            circle = _since(start, self._waiting)
            obstacle = CellError(
                REF, f"A circular reference runs through {some(str(f.area) for f in circle)}."
            )
        else:
            if session.is_witnessed:
                self.witness.review(formula, session.is_touched)
            return [formula]
        if self.witness.keep(circle or [formula], obstacle, self._waiting, circle is not None):
            return circle or [formula]
        formula.obstacle = obstacle
        return [formula]

    def _compute(self, formula: Formula) -> None:
        if formula.kind == "dataTable":
            raise uncomputable("What-if data tables are not supported.")
        area = formula.area
        if formula.kind == "plain":
            frame = Frame(self.session, area, False, formula.shift, is_plain=True)
            cell = first(_result(formula.text, frame, frame.read))
            area.sheet.put(area.top, area.left, 0.0 if cell is None else cell)
            return
        frame = Frame(self.session, area.part(0, 0) if formula.kind == "spill" else area, True)
        if formula.kind == "spill":
            result = self._make_room(formula, _result(formula.text, frame, frame.read))
        else:
            result = _result(
                formula.text, frame, lambda v: fitted(frame.read(v), area.height, area.width, GAP)
            )
        formula.area.store(
            [[0.0 if c is None else c for c in row] if None in row else row for row in as_grid(result)]
        )

    @staticmethod
    def _make_room(formula: Formula, result: Data) -> Data:
        grid, before = as_grid(result), formula.area
        wanted = before.part(0, 0, len(grid), len(grid[0]))
        if wanted == before:
            return result
        before.fill(None)
        if _is_free(wanted):
            formula.area = wanted
        else:
            formula.area = before.part(0, 0)
            result = CellError(
                SPILL, f"The result needs {wanted.a1}, which is not empty or not on the sheet."
            )
        return result


def _is_free(area: Area) -> bool:
    if area.bottom > LAST_ROW or area.right > LAST_COLUMN:
        return False
    return all(cell is None for _, c in area.columns() for cell in c.contents[area.top : area.bottom + 1])


def _since(start: Formula, waiting: dict[Formula, None]) -> list[Formula]:
    members = []
    for formula in reversed(waiting):
        members.append(formula)
        if formula is start:
            break
    return members[::-1]


def some(items: Iterable[str], most: int = 10) -> str:
    """A list for a message, cut short if it is long."""
    listed = list(items)
    return ", ".join(listed[:most]) + (f" and {len(listed) - most:,} more" if len(listed) > most else "")


def calculate(book: Book) -> Calculation:
    """A spill that changes size may fill cells that were already read, so that takes another pass."""
    for _ in range(_MOST_PASSES):
        calculation = Calculation(book)
        if not calculation.resized:
            return calculation
    raise WorkbookError(
        f"The size of the array at {calculation.resized[0].area} depends on itself and never settles."
    )
