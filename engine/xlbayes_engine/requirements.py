"""Conditions that a computed workbook must meet, held to stricter rules than a spreadsheet's."""

from xlbayes_engine.book import Area
from xlbayes_engine.calculation import answer
from xlbayes_engine.coercion import shown, text
from xlbayes_engine.errors import uncomputable
from xlbayes_engine.interpreter import Frame, Session, Value
from xlbayes_engine.operators import COMPARISONS
from xlbayes_engine.syntax import parse, walk
from xlbayes_engine.values import Data, cells_of
from xlbayes_udfs.cells import CellError


def _is_blank(data: Data) -> bool:
    return all(cell is None or (isinstance(cell, str) and not cell.strip()) for cell in cells_of(data))


class _StrictFrame(Frame):
    """Refuses blanks and text in place of numbers: in a spreadsheet, "" > 0.95 is TRUE."""

    def settled(self, area: Area) -> Area:
        if _is_blank(self.session.book.trimmed(super().settled(area)).grid()):
            raise uncomputable(f"{area} is blank.")
        return area

    def read(self, value: Value) -> Data:
        if isinstance(value, Area) and value.is_cell:
            self.settled(value)
        return super().read(value)

    def operate(self, operator: str, left: Data, right: Data) -> Data:
        if operator in COMPARISONS:
            cells = [*cells_of(left), *cells_of(right)]
            if any(isinstance(cell, float) for cell in cells):
                for cell in cells:
                    if cell is None or isinstance(cell, str | bool):
                        other = "a blank" if _is_blank(cell) else f'"{text(cell)}"'
                        raise uncomputable(f"It compares {other} with a number.")
        return super().operate(operator, left, right)


def why_unmet(requirement: str, session: Session) -> str | None:
    """None if every cell of the result is TRUE."""
    for cell in cells_of(answer(requirement, _StrictFrame.outside(session))):
        if isinstance(cell, CellError):
            return cell.message or f"It gives {cell}."
        if cell is not True:
            verdict = "It is FALSE" if cell is False else f'It gives "{text(cell)}", not TRUE'
            return verdict + _readings(requirement, session) + "."
    return None


def _readings(requirement: str, session: Session) -> str:
    references = [node["reference"] for node in walk(parse(requirement)) if "reference" in node]
    values = {reference: answer(reference, Frame.outside(session)) for reference in references}
    readings = [
        f"{name} is {value:.8g}" if isinstance(value, float) else f"{name} is {shown(value)}"
        for name, value in values.items()
        if isinstance(value, float | str | bool)
    ]
    return f": {', '.join(readings)}" if readings else ""
