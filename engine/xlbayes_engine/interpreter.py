"""Evaluating one formula: references, operators, and calls of our functions and of Excel's."""

import random
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
from typing import NamedTuple, Self, TypeAlias

from xlbayes_engine import dates, references
from xlbayes_engine.book import CHANGED, TOUCHED, Area, Book, Formula, Name, Sheet
from xlbayes_engine.coercion import finite
from xlbayes_engine.errors import NAME, NULL, REF, Erred, Uncomputable, erred, passed_on, uncomputable
from xlbayes_engine.operators import BINARY, UNARY
from xlbayes_engine.ranges import FEW, Cells, RangeCache
from xlbayes_engine.recurring import Recurring
from xlbayes_engine.syntax import Node, function_name, parse
from xlbayes_engine.values import Chosen, Data, as_grid, check_size, elementwise, first, simplest
from xlbayes_udfs import FUNCTIONS
from xlbayes_udfs.cells import VALUE, Cell, CellError, Grid


class Lambda(NamedTuple):
    parameters: list[str]
    body: Node
    frame: "Frame"


class Areas(NamedTuple):
    """A reference to several rectangles: (A1,C1), or Jan:Dec!A1."""

    areas: list[Area]


Value: TypeAlias = Data | Area | Areas | Lambda
Table: TypeAlias = Area | Grid


def unless_several(value: Value) -> Value:
    if isinstance(value, Areas):
        raise uncomputable("A list of ranges stands where only one range is supported.")
    return value


def shape(table: Table) -> tuple[int, int]:
    return (table.height, table.width) if isinstance(table, Area) else (len(table), len(table[0]))


class Unsettled(Exception):
    """These formulas must be computed first."""

    def __init__(self, formulas: list[Formula]) -> None:
        self.formulas = formulas


@dataclass(slots=True)
class Session:
    """What the formulas of one pass over a workbook share."""

    book: Book
    builtins: Mapping[str, Callable[..., Value]]
    ranges: RangeCache
    is_witnessed: bool = False  # whether the file holds results, and so whether marks matter
    chance: random.Random = field(default_factory=lambda: random.Random(0))
    recurring: Recurring = field(default_factory=Recurring)
    # Long ranges whose formulas are all computed: whether each holds an error, and a touched cell.
    settled: dict[Area, tuple[bool, bool]] = field(default_factory=dict)
    # What each reference means on each sheet, where that is the same from every cell of it.
    fixed: dict[tuple[Sheet, str], Area] = field(default_factory=dict)
    # How many of a whole column's unused rows take part in an array operation.
    margin: int = 0
    # What the formula in hand has met so far.
    margin_was_read: bool = False
    error_was_read: bool = False
    is_touched: bool = False


@dataclass(slots=True)
class Frame:
    """Where a formula stands. Without `arrays`, a range given for one value means its cell in this row.

    In a formula that was not entered as an array, `is_plain`, only some arguments take arrays.
    """

    session: Session
    here: Area
    arrays: bool
    shift: tuple[int, int] = (0, 0)
    variables: dict[str, Value] | None = None
    is_plain: bool = False

    @classmethod
    def outside(cls, session: Session, sheet: Sheet | None = None) -> Self:
        """The frame of a formula that is in no cell."""
        dates.COUNTS_FROM_1904.set(session.book.date1904)
        return cls(session, Area(sheet or session.book.first_sheet, 1, 1, 1, 1), arrays=True)

    def evaluate(self, node: Node) -> Value:
        try:
            return _EVALUATORS[node["node_type"]](self, node)
        except Erred as stop:
            return stop.error

    def data(self, node: Node) -> Data:
        """The node's value, where one value is expected and an array is taken element by element."""
        return self.read(self.evaluate(node))

    def cell(self, node: Node) -> Cell:
        """The node's value, where we support no array."""
        if isinstance(data := self.data(node), list) and self.arrays:
            raise uncomputable("An array stands where only a single value is supported.")
        return first(data)

    def over_arrays(self) -> Self:
        """The frame for an argument that is an array in any formula, as SUMPRODUCT's are but not SUM's."""
        if self.arrays:
            return self
        return type(self)(self.session, self.here, True, self.shift, self.variables, self.is_plain)

    def as_entered(self) -> Self:
        """The frame for IF and a few others, which even inside SUMPRODUCT need an array formula."""
        if not (self.arrays and self.is_plain):
            return self
        return type(self)(self.session, self.here, False, self.shift, self.variables, True)

    def read(self, value: Value) -> Data:
        if not isinstance(value, tuple):
            return simplest(value) if isinstance(value, list) else value
        if not isinstance(value, Area):
            return CellError(VALUE, "A LAMBDA or a list of ranges stands where a value is needed.")
        session = self.session
        sheet, top, left, bottom, right = value
        if top == bottom and left == right:
            content: Cell | Formula = sheet.get(top, left)
            if isinstance(content, Formula):
                raise Uncomputable(content.obstacle) if content.obstacle else Unsettled([content])
            if type(content) is CellError:
                session.error_was_read = True
            if session.is_witnessed and not session.is_touched and (column := sheet.columns.get(left)):
                session.is_touched = top < len(column.marks) and column.marks[top] > 0
            return content
        if not self.arrays:
            return self.read(self.intersection(value))
        area = self.with_margin(value)
        check_size(area.height, area.width)
        return simplest(session.recurring.grid(self.settled(area)))

    def with_margin(self, area: Area) -> Area:
        """As much of a whole column or row as takes part in an array operation."""
        cut = self.session.book.trimmed(area, self.session.margin)
        self.session.margin_was_read |= cut != area
        return cut

    def in_use(self, value: Value) -> Data:
        """As `read`, but all of a range, less the rows of a whole column that no sheet uses."""
        if isinstance(value, Area) and not value.is_cell:
            return self.over_arrays().read(self.session.book.trimmed(value))
        return self.read(value)

    def cells(self, value: Value, *, upwards: bool = False) -> Cells:
        if isinstance(value, Area):
            book = self.session.book
            check_size(min(value.height, book.height), min(value.width, book.width))
            return self.session.ranges.of_area(self.settled(value), upwards=upwards)
        if isinstance(value, Chosen):
            value = self.session.recurring.once(_with_zeros, [value], partial(_with_zeros, value))
        if isinstance(value, list):
            return self.session.ranges.of_grid(value)
        return Cells.typed(first(self.read(unless_several(value))))

    def settled(self, area: Area) -> Area:
        """The area, once every formula in it has its value."""
        session = self.session
        if not (found := session.settled.get(area)):
            waiting: dict[Formula, None] = {}
            for formula in area.unsettled():
                if formula.obstacle:
                    raise Uncomputable(formula.obstacle)
                waiting[formula] = None
            if waiting:
                raise Unsettled(list(waiting))
            found = any(area.errors()), session.is_witnessed and area.has(TOUCHED, CHANGED)
            if area.height >= FEW:
                session.settled[area] = found
        session.error_was_read |= found[0]
        session.is_touched |= found[1]
        return area

    def intersection(self, value: Value) -> Value:
        """Excel's @: the one cell of a range that is in the formula's own row or column."""
        if not isinstance(value, Area):
            return first(value) if isinstance(value, list) else value
        row = value.top if value.height == 1 else self.here.top
        column = value.left if value.width == 1 else self.here.left
        if not value.holds(row, column):
            return CellError(VALUE, f"{value} stands for one value; enter the formula as an array formula.")
        return Area(value.sheet, row, column, row, column)

    def area(self, node: Node) -> Area:
        value = self.evaluate(node)
        if isinstance(value, CellError):
            raise Erred(value)
        if not isinstance(value, Area):
            raise erred(VALUE, "A value stands where a reference to cells is needed.")
        return value

    def table(self, node: Node) -> Table:
        """An argument that is a range or an array. A range is not read yet."""
        value = unless_several(self.evaluate(node))
        if isinstance(value, CellError):
            raise Erred(value)
        return value if isinstance(value, Area | list) else as_grid(self.read(value))

    def spill(self, node: Node) -> Area:
        anchor = self.area(node)
        self.settled(anchor)
        formula = anchor.sheet.formulas.get((anchor.top, anchor.left))
        if not formula or formula.kind == "plain":
            raise erred(REF, f"{anchor} holds no array formula.")
        return formula.area

    def reference(self, text: str) -> Value:
        if self.variables and text.lower() in self.variables:
            return self.variables[text.lower()]
        book, fixed, key = self.session.book, self.session.fixed, (self.here.sheet, text)
        if area := fixed.get(key):
            return area
        sheet_names, rest = references.split_sheet(text)
        sheet, *more = references.sheets_named(book, sheet_names) if sheet_names else [self.here.sheet]
        if area := references.area_at(sheet, rest, self.shift):
            if more:
                return Areas([area._replace(sheet=each) for each in (sheet, *more)])
            return area if references.is_relative(rest) else fixed.setdefault(key, area)
        if name := book.name(rest, sheet):
            value = self.defined(name)
            if area := fixed.get((self.here.sheet, name.text)):
                fixed[key] = area
            return value
        if area := references.table_area(rest, self.here):
            return area
        if re.search(r"[:#!]|^\.|\.$", rest):
            raise uncomputable(f"The reference {text[:60]} is of a kind that is not supported.", REF)
        return CellError(NAME, f"The name {text} is not defined.")

    def name(self, spelling: str) -> Name | None:
        """The defined name that is spelled so, if it is one of this workbook's."""
        book = self.session.book
        try:
            sheet_name, rest = references.split_sheet(spelling)
            return book.name(
                rest, references.sheets_named(book, sheet_name)[0] if sheet_name else self.here.sheet
            )
        except (Erred, Uncomputable):
            return None

    def within_name(self) -> Self:
        """A name's formula works on arrays, and its relative references are stored as seen from A1."""
        return type(self)(self.session, self.here, True, (self.here.top - 1, self.here.left - 1))

    def defined(self, name: Name) -> Value:
        self.session.is_touched |= name.is_changed
        return self.within_name().evaluate(parse(name.text))

    def invoke(self, function: Value, arguments: list[Value]) -> Value:
        if not isinstance(function, Lambda) or len(arguments) != len(function.parameters):
            raise erred(VALUE, "The formula calls something that is not a LAMBDA of that many arguments.")
        given = dict(zip(function.parameters, arguments, strict=True))
        return function.frame.binding(given).evaluate(function.body)

    def binding(self, variables: dict[str, Value]) -> Self:
        return type(self)(self.session, self.here, True, self.shift, (self.variables or {}) | variables)

    def operate(self, operator: str, left: Data, right: Data) -> Data:
        return self.elementwise(BINARY[operator], left, right)

    def elementwise(self, function: Callable[..., Cell], *arguments: Data) -> Data:
        """For a `function` that depends on its arguments alone."""
        return self.session.recurring.once(function, arguments, lambda: elementwise(function, *arguments))


def _with_zeros(grid: Grid) -> Grid:
    return [[0.0 if cell is None else cell for cell in row] for row in grid]


def _literal(_: Frame, node: Node) -> Value:
    value: Value = node["value"]
    return finite(value) if type(value) is float else value


def _array(frame: Frame, node: Node) -> Data:
    return simplest([[frame.cell(element) for element in row] for row in node["rows"]])


def _unary(frame: Frame, node: Node) -> Value:
    operator, operand = node["operator"], node["operand"]
    if operator == "#":
        return frame.spill(operand)
    if operator == "@":
        return frame.intersection(frame.evaluate(operand))
    return frame.elementwise(UNARY[operator], frame.data(operand))


def _binary(frame: Frame, node: Node) -> Value:
    operator, left, right = node["operator"], node["left"], node["right"]
    if operator in BINARY:
        return frame.operate(operator, frame.data(left), frame.data(right))
    if operator == ",":
        listed = frame.evaluate(left)
        return Areas(
            [*(listed.areas if isinstance(listed, Areas) else [frame.area(left)]), frame.area(right)]
        )
    a, b = frame.area(left), frame.area(right)
    start, end = (min, max) if operator == ":" else (max, min)
    area = Area(
        a.sheet, start(a.top, b.top), start(a.left, b.left), end(a.bottom, b.bottom), end(a.right, b.right)
    )
    if a.sheet is not b.sheet:
        raise erred(VALUE, f"{a} and {b} are on different sheets.")
    if area.height < 1 or area.width < 1:
        raise erred(NULL, f"{a} and {b} have no cell in common.")
    return area


def _function(frame: Frame, node: Node) -> Value:
    name, arguments = function_name(node["name"]), node["args"]
    if ours := FUNCTIONS.get(name):
        frame.session.is_touched = True
        given = [frame.in_use(frame.evaluate(argument)) for argument in arguments]
        result = frame.session.recurring.once(name, given, lambda: ours(*given))
        return passed_on(name, result) if isinstance(result, CellError) else result
    if builtin := frame.session.builtins.get(name):
        return builtin(frame, *arguments)
    if "!" not in name and isinstance(function := frame.reference(node["name"]), Lambda):
        return frame.invoke(function, [frame.over_arrays().evaluate(argument) for argument in arguments])
    raise uncomputable(_unknown(name), NAME)


def _unknown(name: str) -> str:
    hint = "".join(f" Did you mean {close}?" for close in get_close_matches(name, FUNCTIONS, 1, 0.8))
    return f"{name} is not a function that xlbayes can compute.{hint}"


def _call(frame: Frame, node: Node) -> Value:
    arguments = [frame.over_arrays().evaluate(argument) for argument in node["args"]]
    return frame.invoke(frame.evaluate(node["callee"]), arguments)


_EVALUATORS: dict[str, Callable[[Frame, Node], Value]] = {
    "Literal": _literal,
    "Omitted": lambda frame, node: None,
    "Array": _array,
    "Reference": lambda frame, node: frame.reference(node["reference"]),
    "UnaryOp": _unary,
    "BinaryOp": _binary,
    "Function": _function,
    "Call": _call,
}
