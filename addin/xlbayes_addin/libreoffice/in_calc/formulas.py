"""Finding a document's formulas that call our functions, and entering them again."""

from __future__ import annotations

import random
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, Union

PREFIX = "ORG.XLBAYES.FUNCTIONS."
_FORMULA_CELLS = 16  # com.sun.star.sheet.CellFlags.FORMULA
_CONDITION = 0  # com.sun.star.sheet.ConditionEntryType.CONDITION
# Calc asks before a file's formulas fetch anything, but not before a freshly entered one does.
FETCHES = re.compile(r"\b(?:WEBSERVICE|DDE)\s*\(|'#", re.IGNORECASE)


class Ours(NamedTuple):
    """The names of our functions, and of those among them that give nothing but text."""

    functions: frozenset[str]
    giving_text: frozenset[str]


@dataclass(frozen=True)
class InName:
    text: str
    sheet: Any
    name: Any

    is_array = is_locked = False

    def enter(self, text: str) -> None:
        self.name.Content = text


@dataclass(frozen=True)
class InFormat:
    """In a condition of a conditional format, which holds it in the user's own language."""

    text: str
    sheet: Any
    document: Any
    condition: Any
    part: str

    is_array = is_locked = False

    def enter(self, text: str) -> None:
        setattr(self.condition, self.part, _translated(self.document, text.replace(PREFIX, ""), to_user=True))


class InCells(NamedTuple):
    """In one cell, or in the array of which that is the first."""

    text: str
    sheet: Any
    column: int
    row: int
    is_array: bool

    @property
    def cells(self) -> Any:
        cell = self.sheet.getCellByPosition(self.column, self.row)
        if not self.is_array:
            return cell
        cursor = self.sheet.createCursorByRange(cell)
        cursor.collapseToCurrentArray()
        return cursor

    @property
    def is_locked(self) -> bool:
        """Calc then silently ignores what is entered."""
        return bool(self.sheet.isProtected() and self.cells.CellProtection.IsLocked)

    def enter(self, text: str) -> None:
        if self.is_array:
            self.cells.ArrayFormula = text
        else:
            self.cells.Formula = text


Formula = Union[InName, InFormat, InCells]


def formula_at(sheet: Any, column: int, row: int, text: str) -> InCells:
    if not text.startswith("{"):
        return InCells(text, sheet, column, row, is_array=False)
    array = InCells(text[1:-1], sheet, column, row, is_array=True)
    address = array.cells.RangeAddress
    return array._replace(column=address.StartColumn, row=address.StartRow)


def formulas_calling(document: Any, functions: Collection[str]) -> Iterator[Formula]:
    """Every spreadsheet that opens comes through here, so a block of formulas is read at once."""

    def calls_one(text: str) -> bool:
        return any(name in functions for name in re.findall(r"\b(\w+)\(", text.upper()))

    sheets = list(document.Sheets)
    for owner, sheet in ((document, sheets[0]), *zip(sheets, sheets)):
        for name in map(owner.NamedRanges.getByName, owner.NamedRanges.ElementNames):
            if calls_one(name.Content):
                yield InName(name.Content, sheet, name)
    for sheet in sheets:
        for condition, part in _conditions(sheet):
            if calls_one(text := getattr(condition, part)):
                yield InFormat(_translated(document, text, to_user=False), sheet, document, condition, part)
        in_arrays: set[tuple[int, int]] = set()
        for block in sheet.queryContentCells(_FORMULA_CELLS):
            texts = [text for row in block.FormulaArray for text in row]
            ours = set(filter(calls_one, set(texts)))
            for position, text in zip(_positions(block.RangeAddress), texts) if ours else ():
                if text in ours and position not in in_arrays:
                    formula = formula_at(sheet, *position, text)
                    if formula.is_array:
                        in_arrays.update(_positions(formula.cells.RangeAddress))
                    yield formula


@contextmanager
def unnoticed(document: Any) -> Iterator[None]:
    """What is entered within is no edit of the user's: nothing to undo or to save, even if read-only."""
    was_modified, may_change = document.isModified(), document.IsChangeReadOnlyEnabled
    document.IsChangeReadOnlyEnabled = True
    document.UndoManager.lock()
    try:
        yield
    finally:
        document.UndoManager.unlock()
        document.IsChangeReadOnlyEnabled = may_change
        if not was_modified:  # a chart that was drawn again counts too
            for chart in (chart for sheet in document.Sheets for chart in sheet.Charts):
                chart.EmbeddedObject.setModified(False)
        document.setModified(was_modified)


def enter_all(document: Any, entries: list[tuple[Formula, str]]) -> None:
    """Enters each text in its formula's place, and then calculates the document once."""
    automatic = document.isAutomaticCalculationEnabled()
    with unnoticed(document):
        document.enableAutomaticCalculation(False)
        try:
            # Calc shares a formula that is filled down. Entered in order, each cell of it would cost as
            # much as all those before; and entering a block at once deletes its comments.
            for formula, text in random.Random(0).sample(entries, len(entries)):
                formula.enter(text)
            document.calculateAll()
        finally:
            document.enableAutomaticCalculation(automatic)


def _conditions(sheet: Any) -> Iterator[tuple[Any, str]]:
    """Each condition of the sheet's conditional formats, with each of its properties that is a formula."""
    for rules in sheet.ConditionalFormats.ConditionalFormats:
        for rule in map(rules.getByIndex, range(rules.Count)):
            if rule is not None and rule.Type == _CONDITION:
                yield rule, "Formula1"
                yield rule, "Formula2"


def _translated(document: Any, text: str, *, to_user: bool) -> str:
    """Between the user's names and separators, and those in which a cell gives its formula."""
    users, cells = (document.createInstance("com.sun.star.sheet.FormulaParser") for _ in range(2))
    cells.CompileEnglish = cells.CompileFAP = True
    reader, writer = (cells, users) if to_user else (users, cells)
    origin = document.Sheets[0].getCellByPosition(0, 0).CellAddress
    return str(writer.printFormula(reader.parseFormula(text, origin), origin))


def _positions(address: Any) -> Iterator[tuple[int, int]]:
    for row in range(address.StartRow, address.EndRow + 1):
        for column in range(address.StartColumn, address.EndColumn + 1):
            yield column, row
