"""A workbook with every formula computed."""

import gc
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property

from xlbayes_engine.book import Name, Sheet
from xlbayes_engine.calculation import answer, calculate, some
from xlbayes_engine.errors import WorkbookError
from xlbayes_engine.failures import Failure, find_failures
from xlbayes_engine.freezing import Freezing
from xlbayes_engine.inputs import Input, full_name, set_inputs
from xlbayes_engine.interpreter import Frame
from xlbayes_engine.requirements import why_unmet
from xlbayes_engine.syntax import bare_names, typed
from xlbayes_engine.values import Data
from xlbayes_engine.xlsx import editing
from xlbayes_engine.xlsx.charts import chart_parts, refresh_chart
from xlbayes_engine.xlsx.package import Parts, pack
from xlbayes_engine.xlsx.reading import read_book
from xlbayes_engine.xlsx.writing import SheetWriter

_MOST_REASONS = 20


def _results(count: int) -> str:
    return f"{count:,} stored result{'s' * (count != 1)}"


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Arrays are many small lists, and looking for cycles among them would double a template's time."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


class Computed:
    """The results of a workbook, and the workbook with those results stored in it."""

    def __init__(self, parts: Parts, inputs: Mapping[str, Input], replace_stored: bool = False) -> None:
        if inputs and editing.is_frozen(parts):
            raise WorkbookError(
                "The workbook is a values-only copy, so its results cannot follow a changed input: "
                "set it in the live workbook."
            )
        self._parts = parts
        self._book = read_book(parts)
        self._book.saved_by_excel &= not replace_stored
        self._inputs = set_inputs(self._book, inputs)
        with _collector_paused():
            self._calculation = calculate(self._book)

    @cached_property
    def failures(self) -> list[Failure]:
        """Each cell or block that holds an error, has no value, or holds another result of Excel's.

        Root causes come first.
        """
        witness = self._calculation.witness
        circles = [
            Failure(str(formula.area), error.code, error.message, str(formula.area), computed=True)
            for formula, error in witness.circles.items()
        ]
        differences = witness.differences.values() if self._book.saved_by_excel else ()
        disputes = [
            Failure(
                str(cell),
                "differs.",
                f"Excel stored {stored}, which is kept, and xlbayes computes {ours}. "
                "If another program has changed the inputs since, use --replace-stored.",
                str(cell),
                computed=True,
            )
            for cell, stored, ours in differences
        ]
        return circles + disputes + find_failures(self._calculation.order)

    @cached_property
    def kept(self) -> dict[str, str]:
        """The cells that cannot be computed and keep their stored results, each with the reason."""
        return {str(formula.area): why.message for formula, why in self._calculation.witness.kept.items()}

    @cached_property
    def notes(self) -> list[str]:
        """What became of the file's stored results, where that is no failure."""
        witness, notes = self._calculation.witness, []
        if count := sum(formula.area.height * formula.area.width for formula in witness.kept):
            notes.append(
                f"Kept {_results(count)} that xlbayes cannot compute, and whose inputs are unchanged:"
            )
            places: dict[str, list[str]] = {}
            for address, reason in self.kept.items():
                places.setdefault(reason, []).append(address)
            listed = list(places.items())[:_MOST_REASONS]
            notes += [f"  {some(addresses)}: {reason}" for reason, addresses in listed]
        if witness.differences and not self._book.saved_by_excel:
            cells = [
                f"{cell} was {stored} and is {ours}" for cell, stored, ours in witness.differences.values()
            ]
            notes.append(
                f"Replaced {_results(len(cells))} that did not follow from the inputs: {some(cells)}."
            )
        return notes

    @cached_property
    def named(self) -> dict[str, Data]:
        """The value of each defined name, less LAMBDAs, hidden names and Excel's own, such as print areas."""
        return {
            full_name(name): self._answer(name.text, name.scope)
            for name in self._book.names.values()
            if not name.hidden
            and not name.spelling.startswith("_xl")
            and not re.match(r"(_xlfn\.)?LAMBDA\(", name.text, re.IGNORECASE)
        }

    @property
    def has_macros(self) -> bool:
        return self._book.has_macros

    def evaluate(self, formula: str) -> Data:
        """The result of a formula, name or range. An address with no sheet is on the first."""
        return self._answer(typed(formula))

    def unmet(self, requirement: str) -> str | None:
        """The sentence that says why a formula is not simply TRUE, or None if it is."""
        return why_unmet(typed(requirement), self._calculation.session)

    def _answer(self, text: str, sheet: Sheet | None = None) -> Data:
        return answer(text, Frame.outside(self._calculation.session, sheet))

    def to_xlsx(self, *, values: bool = False) -> bytes:
        """The file. With `values`, our formulas are replaced by their results, or it says which cannot be."""
        parts, book = dict(self._parts), self._book
        names: dict[Name, str | None] = {
            name: text
            for name in book.names.values()
            if (text := bare_names(name.text)) != name.text or name.is_changed
        }
        freezing = Freezing(self._calculation.session) if values else None
        frozen = freezing.formulas if freezing else set()
        frozen_names = freezing.names(editing.formulas_outside_cells(parts, book)) if freezing else {}
        for sheet in book.sheets.values():
            if sheet.part:
                inputs = [area for area in self._inputs if area.sheet is sheet]
                parts[sheet.part] = SheetWriter(sheet, inputs, frozen).write(parts[sheet.part])
        for part in chart_parts(parts):
            parts[part] = refresh_chart(parts[part], self._answer)
        editing.rewrite_names(parts, book, names | frozen_names)
        if freezing and (frozen or frozen_names):
            editing.remove_table_formulas(parts, book, freezing.is_ours)
            editing.drop_leftovers(parts)
            editing.mark_frozen(parts)
        return pack(parts)
