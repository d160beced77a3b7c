"""What a document's formulas pass to our functions, found without calculating."""

from __future__ import annotations

import bisect
import re
from enum import Enum
from functools import cached_property
from typing import Any

from com.sun.star.uno import RuntimeException

from .arguments import ADDRESS, arguments_at, comparable, respelled
from .formulas import FETCHES, Formula, InCells, Ours, formulas_calling

_FIXED = re.compile(r"(?:[^:]*\.)?\$[A-Z]+\$\d+(?::.*\$[A-Z]+\$\d+)?")
_SHEET_AND_REST = re.compile(r"(?:\$?(?:'(?P<quoted>(?:[^']|'')*)'|(?P<plain>\w+))\.)?(?P<rest>.*)")


class Zero(Enum):
    """What a 0 stands for."""

    ZERO, BLANK, UNKNOWN = range(3)


class Survey:
    """A document's formulas as they stand. It reads no formula's value, since Calc is calculating."""

    def __init__(self, document: Any, ours: Ours) -> None:
        self._document, self._ours = document, ours
        self._meanings: dict[tuple[str, int], Zero] = {}

    @cached_property
    def _formulas(self) -> list[tuple[Formula, _Cells]]:
        known: dict[tuple[int, bool], _Cells] = {}

        def cells_of(formula: Formula) -> _Cells:
            moves = not isinstance(formula, InCells)
            return known.setdefault((id(formula.sheet), moves), _Cells(self._document, formula.sheet, moves))

        return [(each, cells_of(each)) for each in formulas_calling(self._document, self._ours.functions)]

    def meaning(self, function: str, position: int) -> Zero:
        if (function, position) not in self._meanings:
            given = [
                (argument, cells)
                for formula, cells in self._formulas
                for argument in arguments_at(formula.text, function, position)
            ]
            if not any(any(argument.respellings(cells, in_array=False)) for argument, cells in given):
                meaning = Zero.ZERO
            elif all(
                argument.is_blank(cells) or not argument.may_be_zero(cells) for argument, cells in given
            ):
                meaning = Zero.BLANK
            else:
                meaning = Zero.UNKNOWN
            self._meanings[function, position] = meaning
        return self._meanings[function, position]

    def entries(self, slots: list[tuple[str, int]]) -> list[tuple[Formula, str]]:
        """Each formula that needs respelling, for a blank at those positions or for its text, and how."""
        entries = []
        for formula, cells in self._formulas:
            respellings = [
                respelling
                for slot in slots
                for argument in arguments_at(formula.text, *slot)
                for respelling in argument.respellings(cells, formula.is_array)
            ]
            text = respelled(formula.text, respellings)
            if formula.is_array:
                text = comparable(text, self._ours.giving_text)
            if text != formula.text and not formula.is_locked and not FETCHES.search(text):
                entries.append((formula, text))
        return entries


class _Cells:
    """The places that one sheet's formulas name; see `arguments.Cells`.

    A formula in a name or a format `moves`: its relative addresses differ for each cell that uses it.
    """

    def __init__(self, document: Any, sheet: Any, moves: bool) -> None:
        self._document, self._sheet, self._moves = document, sheet, moves
        self._gaps: dict[str, list[int]] = {}

    def is_blank(self, place: str) -> bool | None:
        cell = None if self._moves else ADDRESS.fullmatch(place)
        if cell and cell["column"] not in self._gaps:
            top = self._range(cell["column"] + "1")
            if top is not None:  # a column at once, as a formula is often filled down one
                gaps = top.Columns[0].queryEmptyCells().RangeAddresses
                self._gaps[cell["column"]] = sorted(row for g in gaps for row in (g.StartRow, g.EndRow + 1))
        if cell and cell["column"] in self._gaps:
            return bisect.bisect(self._gaps[cell["column"]], int(cell["row"]) - 1) % 2 == 1
        cells = self._range(place)
        return None if cells is None else hasattr(cells, "CellAddress") and self.may_hold_a_blank(place)

    def may_hold_a_blank(self, place: str) -> bool:
        cells = self._range(place)
        return cells is None or cells.queryEmptyCells().Count > 0

    def may_be_zero(self, place: str) -> bool:
        cells = self._range(place)
        if not hasattr(cells, "CellAddress"):
            return cells is None
        return bool(cells.Type.value == "FORMULA" or (cells.Type.value != "TEXT" and cells.Value == 0))

    def _range(self, place: str) -> Any:
        """None for what is no fixed place, such as a name for a formula."""
        for names in (self._sheet.NamedRanges, self._document.NamedRanges):
            if names.hasByName(place):
                name = names.getByName(place)
                return name.ReferredCells if _FIXED.fullmatch(name.Content) else None
        if self._moves and not _FIXED.fullmatch(place):
            return None
        parts = _SHEET_AND_REST.fullmatch(place)
        assert parts
        title = parts["plain"] or (parts["quoted"] or "").replace("''", "'")
        try:
            return (self._document.Sheets[title] if title else self._sheet).getCellRangeByName(parts["rest"])
        except (KeyError, RuntimeException):
            return None
