"""Sums and products of ranges, with and without conditions, and subtotals."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import add

from xlbayes_engine.book import Area
from xlbayes_engine.builtins.declaring import ArrayCells, builtin, require
from xlbayes_engine.coercion import finite, number, unless_error, whole
from xlbayes_engine.criteria import Condition, condition, tally_where
from xlbayes_engine.errors import DIV0, NA, Erred, erred, passed_on, uncomputable
from xlbayes_engine.interpreter import Areas, Frame, Value
from xlbayes_engine.operators import cleared_of_residue
from xlbayes_engine.ranges import Cells, Tally
from xlbayes_engine.syntax import SKIPPED, Node, constant
from xlbayes_engine.values import Data, elementwise
from xlbayes_udfs.cells import VALUE, Cell, CellError, Grid

# SUBTOTAL and AGGREGATE number their functions from 1 in this order.
_TOTALS = (
    *("AVERAGE", "COUNT", "COUNTA", "MAX", "MIN", "PRODUCT", "STDEV", "STDEVP", "SUM", "VAR", "VARP"),
    *("MEDIAN", "MODE", "LARGE", "SMALL", "PERCENTILE", "QUARTILE", "PERCENTILE.EXC", "QUARTILE.EXC"),
)


def as_number(cells: Cells) -> Cells:
    """Text and TRUE are passed over in a range or array, and converted where they are typed in."""
    return Cells.typed(number(cells.series.cells[0])) if cells.is_typed else cells


def numbers_in(arguments: Sequence[Cells]) -> list[float]:
    if len(arguments) == 1:
        return as_number(arguments[0]).numbers()
    return [value for cells in arguments for value in as_number(cells).numbers()]


def tally_of(arguments: Iterable[Cells]) -> Tally:
    """Of the numbers in all the arguments, unless there is an error among them."""
    total = Tally()
    for cells in arguments:
        if cells.is_typed:
            total = total.plus([number(cells.series.cells[0])])
        elif not total.cells:
            total = cells.tally().checked()
        elif cells.size < 1000:
            total = total.plus(cells.listed()).checked()
        else:  # not read again, at the price of adding in another order
            more = cells.tally().checked()
            total = more._replace(
                numbers=total.numbers + more.numbers,
                total=total.total + more.total,
                least=min(total.least, more.least),
                most=max(total.most, more.most),
            )
    return total


def pairs_in(a: Cells, b: Cells) -> tuple[list[float], list[float]]:
    """The places where both hold a number."""
    a, b = as_number(a), as_number(b)
    is_cut = any(each.size < each.height * each.width for each in (a, b))
    if is_cut and not (a.shape == b.shape and (a.width == 1 or a.size == b.size)):
        raise uncomputable("A range that runs past the cells in use is supported only beside one like it.")
    require(a.height * a.width == b.height * b.width, NA)

    def paired() -> tuple[list[float], list[float]]:
        xs, ys = [], []
        for x, y in zip(a.listed(), b.listed(), strict=False):
            unless_error(x), unless_error(y)
            if type(x) is float and type(y) is float:
                xs.append(x)
                ys.append(y)
        return xs, ys

    return a.remembered(("paired with", b.series), paired)


@builtin("SUM")
def _sum(*arguments: Cells) -> float:
    tally = tally_of(arguments)
    return cleared_of_residue(tally.total, tally.last)


@builtin("PRODUCT")
def _product(*arguments: Cells) -> float:
    factors = numbers_in([cells for cells in arguments if not cells.is_typed or cells.listed() != [None]])
    return math.prod(factors) if factors else 0


@builtin("SUMSQ")
def _sum_of_squares(*arguments: Cells) -> float:
    return math.fsum(value * value for value in numbers_in(arguments))


@builtin("SUMPRODUCT")
def _sum_of_products(frame: Frame, array: Node, *others: Node) -> Cell:
    """Text, TRUE and FALSE count as 0."""
    values = [frame.over_arrays().evaluate(node) for node in (array, *others)]
    if any(isinstance(value, list) for value in values):  # then a whole column must be cut as that one was
        values = [frame.over_arrays().read(value) if isinstance(value, Area) else value for value in values]
    arrays = list(map(frame.cells, values))
    if error := next(filter(None, (cells.tally().error for cells in arrays)), None):
        return passed_on("SUMPRODUCT", error)
    if len({cells.shape for cells in arrays}) > 1:
        raise erred(VALUE, "SUMPRODUCT needs ranges of one size.")
    require(all(cells.size > 1 or type(cells.listed()[0]) is not str for cells in arrays), VALUE)
    if len(arrays) == 1:
        return finite(arrays[0].tally().total)

    def total() -> Cell:
        factors = ([cell if type(cell) is float else 0.0 for cell in cells.listed()] for cells in arrays)
        return finite(reduce(add, map(math.prod, zip(*factors, strict=True)), 0.0))

    if len(areas := [value for value in values if isinstance(value, Area)]) == len(values):
        return frame.session.recurring.remembered(("SUMPRODUCT", *areas), total)
    return frame.session.recurring.once("SUMPRODUCT", values, total)


def _of_pairs(name: str, term: Callable[[float, float], float]) -> None:
    @builtin(name)
    def total(a: ArrayCells, b: ArrayCells) -> float:
        xs, ys = pairs_in(a, b)
        require(xs or (a.tally().numbers and b.tally().numbers), DIV0)
        return math.fsum(map(term, xs, ys))


_of_pairs("SUMX2MY2", lambda x, y: x * x - y * y)
_of_pairs("SUMX2PY2", lambda x, y: x * x + y * y)
_of_pairs("SUMXMY2", lambda x, y: (x - y) ** 2)


def under_conditions(
    name: str,
    frame: Frame,
    values: Area,
    pairs: Sequence[Node],
    result: Callable[[Cells, list[Condition]], float],
) -> Data:
    """The `result` for each element of the criteria. `pairs` has a range, then its criterion, and so on."""
    if not pairs or len(pairs) % 2:
        raise uncomputable(f"{name} is not supported with that number of arguments.")
    # Of several errors a total gives the first, so a range that holds any is read in order.
    upwards = frame.session.ranges.is_shrinking(values) and not any(frame.settled(values).errors())
    cells, *tested = (frame.cells(area, upwards=upwards) for area in (values, *map(frame.area, pairs[::2])))
    if any(each.shape != cells.shape for each in tested):
        raise erred(VALUE, f"{name} needs ranges of one size.")

    def for_criteria(*criteria: Cell) -> Cell:
        try:
            return finite(result(cells, list(map(condition, tested, criteria))))
        except Erred as stop:
            return passed_on(name, stop.error)

    return elementwise(for_criteria, *map(frame.data, pairs[1::2]))


def conditional(name: str, result: Callable[[Cells, list[Condition]], float]) -> None:
    """Declare a function such as SUMIFS."""

    @builtin(name)
    def with_several(frame: Frame, values: Node, *pairs: Node) -> Data:
        return under_conditions(name, frame, frame.area(values), pairs, result)


def conditional_on_one(name: str, result: Callable[[Cells, list[Condition]], float]) -> None:
    """Declare a function such as SUMIF, whose last range takes the size of its first."""

    @builtin(name)
    def with_one(frame: Frame, tested: Node, criterion: Node, values: Node = SKIPPED) -> Data:
        area = frame.area(tested)
        stretched = area if values == SKIPPED else frame.area(values).part(0, 0, area.height, area.width)
        return under_conditions(name, frame, stretched, [constant(area), criterion], result)


def _sum_where(values: Cells, conditions: list[Condition]) -> float:
    return tally_where(values, conditions).checked().total


conditional("SUMIFS", _sum_where)
conditional_on_one("SUMIF", _sum_where)


def _visible(frame: Frame, area: Area, skip_hidden: bool, skip_totals: bool) -> Value:
    """The cells of a range, less those in rows that are filtered out or hidden, and less other subtotals."""
    sheet = area.sheet
    rows, columns = range(area.top, area.bottom + 1), range(area.left, area.right + 1)
    hidden = {row for row in sheet.hidden_rows if row in rows} if skip_hidden or sheet.filters else ()
    if not skip_hidden and not all(any(f.top <= row <= f.bottom for f in sheet.filters) for row in hidden):
        raise uncomputable("Excel may or may not count a row that is hidden by hand on a filtered sheet.")
    totals = sheet.subtotals if skip_totals else {}
    if not hidden and not any(column in columns for column in totals):
        return area
    frame.settled(area)
    return [
        [cell]
        for number, column in area.columns()
        for row, cell in enumerate(column.contents[area.top : area.bottom + 1], area.top)
        if row not in hidden and row not in totals.get(number, ())
    ] or [[None]]


def _parts(frame: Frame, value: Value, skip_hidden: bool, skip_totals: bool) -> list[Value]:
    if isinstance(value, CellError):
        raise Erred(value)
    if not isinstance(value, Area | Areas):
        return [value]
    areas = value.areas if isinstance(value, Areas) else [value]
    return [_visible(frame, area, skip_hidden, skip_totals) for area in areas]


@builtin("SUBTOTAL")
def _subtotal(frame: Frame, which: int, *ranges: Node) -> Value:
    require(1 <= which <= 11 or 101 <= which <= 111, VALUE)
    parts = [part for node in ranges for part in _parts(frame, frame.evaluate(node), which > 100, True)]
    return frame.session.builtins[_TOTALS[which % 100 - 1]](frame, *map(constant, parts))


@builtin("AGGREGATE")
def _aggregate(frame: Frame, function: Node, option: Node, *rest: Node) -> Value:
    which, options = whole(frame.cell(function)), whole(frame.cell(option))
    require(1 <= which <= len(_TOTALS) and 0 <= options <= 7, VALUE)
    is_ranked = which >= _TOTALS.index("LARGE") + 1
    values = [frame.over_arrays().evaluate(node) for node in (rest[:1] if is_ranked else rest)]
    require(len(rest) == 2 if is_ranked else all(isinstance(value, Area | Areas) for value in values), VALUE)
    parts = [part for value in values for part in _parts(frame, value, options % 2 == 1, options < 4)]
    if options & 2:
        parts = [_without_errors(frame.cells(part)) for part in parts]
    return frame.session.builtins[_TOTALS[which - 1]](frame, *map(constant, parts), *rest[len(values) :])


def _without_errors(cells: Cells) -> Grid:
    return cells.remembered(
        "without errors", lambda: [[None if type(cell) is CellError else cell] for cell in cells.listed()]
    )
