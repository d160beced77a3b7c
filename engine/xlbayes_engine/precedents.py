"""What a formula depends on, told from its text, for when it cannot be computed."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress

from xlbayes_engine.book import Area, Formula, Name, Sheet
from xlbayes_engine.errors import Uncomputable, uncomputable
from xlbayes_engine.interpreter import Areas, Frame, Session
from xlbayes_engine.syntax import Node, function_name, parse, walk

_CLOCK = {"NOW", "TODAY"}
_ASK_ONLY_WHERE = {"FORMULATEXT", "ISFORMULA", "ROW", "COLUMN", "ROWS", "COLUMNS", "SHEET"}
_FINDS_CELLS = {"OFFSET", "INDIRECT", "ANCHORARRAY", ":", "#"}


class InputChanged(Exception):
    """Something that a formula depends on has changed, or may have."""


class Precedents:
    """The ranges that formulas name, whether or not computing them would read those."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._book = session.book
        self._unvisited: dict[tuple[Sheet, int], list[Formula]] = {}

    def of(self, formulas: list[Formula], *, deep: bool) -> Iterator[Area]:
        """With `deep`, also those of the formulas in them. A what-if table always depends on those."""
        deep = deep or formulas[0].kind == "dataTable"
        pending = list(formulas)
        while pending:
            for area in self._named_by(pending.pop()):
                yield area
                if deep:
                    pending += self._take_formulas(area)

    def formulas_behind(self, formula: Formula) -> Iterator[Formula]:
        """All that it depends on, as far as that can be told."""
        pending = [formula]
        while pending:
            with suppress(InputChanged):
                for area in self._named_by(pending.pop()):
                    found = self._take_formulas(area)
                    pending += found
                    yield from found

    def _named_by(self, formula: Formula) -> Iterator[Area]:
        area = formula.area
        if formula.kind == "dataTable":  # its formulas and trial values are above it and to its left
            yield area._replace(top=max(1, area.top - 1), left=max(1, area.left - 1))
            return
        try:
            if formula.is_volatile and self._book.has_macros:
                raise uncomputable("A volatile macro may read any cell.")
            here = area if formula.kind == "array" else area.part(0, 0)
            yield from self._in(formula.text, Frame(self._session, here, True, formula.shift), set())
        except Uncomputable:
            if self._book.has_changed_inputs:
                raise InputChanged from None

    def _in(self, source: str, frame: Frame, seen: set[Name]) -> Iterator[Area]:
        for node in walk(parse(source), lambda node: not _reads_no_cell(node, frame)):
            spelling = node.get("reference") or node.get("name", "")
            word = function_name(spelling) if "name" in node else node.get("operator")
            if word in _CLOCK:
                raise InputChanged
            if word in _FINDS_CELLS:
                yield from _areas(frame, node, must_find=True)
            elif name := frame.name(spelling):
                if name.is_changed:
                    raise InputChanged
                if name not in seen:
                    seen.add(name)
                    yield from self._in(name.text, frame.within_name(), seen)
            elif "reference" in node:
                with suppress(Uncomputable):  # another workbook, which we take to be as it was
                    yield from _areas(frame, node)

    def _take_formulas(self, area: Area) -> list[Formula]:
        """The formulas in the area that no earlier call has given."""
        found = []
        for column, _ in area.columns():
            if (key := (area.sheet, column)) not in self._unvisited:
                self._unvisited[key] = list(area.sheet.formulas_by_column.get(column, ()))
            formulas = self._unvisited[key]
            start = bisect_left(formulas, area.top, key=lambda formula: formula.saved_area.bottom)
            end = bisect_right(formulas, area.bottom, key=lambda formula: formula.saved_area.top)
            found += formulas[start:end]
            del formulas[start:end]
        return found


def _reads_no_cell(node: Node, frame: Frame) -> bool:
    """Whether it is a call such as ROW(A1), which asks where a cell is and not what is in it."""
    name, arguments = function_name(node.get("name", "")), node.get("args", [])
    if name == "CELL" and arguments and str(arguments[0].get("value")).lower() in ("filename", "address"):
        name, arguments = "SHEET", arguments[1:]
    return name in _ASK_ONLY_WHERE and all(
        "reference" in each and not frame.name(each["reference"]) for each in arguments
    )


def _areas(frame: Frame, node: Node, *, must_find: bool = False) -> list[Area]:
    if isinstance(value := frame.evaluate(node), Area | Areas):
        return value.areas if isinstance(value, Areas) else [value]
    if must_find:
        raise uncomputable("The cells that it reads cannot be found.")
    return []
