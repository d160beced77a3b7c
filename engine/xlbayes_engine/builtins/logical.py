"""Logical functions: those that choose which arguments to evaluate, and those of LET and LAMBDA."""

from collections.abc import Callable, Iterable

from xlbayes_engine.builtins.declaring import builtin, builtins, require
from xlbayes_engine.coercion import logical, text, unless_error, whole
from xlbayes_engine.errors import CALC, NA, Erred, erred, uncomputable
from xlbayes_engine.interpreter import Frame, Lambda, Unsettled, Value
from xlbayes_engine.operators import equal
from xlbayes_engine.ranges import Cells
from xlbayes_engine.syntax import SKIPPED, Node, constant
from xlbayes_engine.values import Chosen, Data, as_grid, cells_of, elementwise, transposed
from xlbayes_udfs.cells import VALUE, Cell, CellError, Grid, in_rows

_FALSE, _ZERO = constant(False), constant(0.0)

builtins({"TRUE": lambda: True, "FALSE": lambda: False})


@builtin("NOT")
def _not(value: bool) -> bool:
    return not value


def _truths(arguments: Iterable[Cells]) -> list[bool]:
    """Text in a range or array is passed over."""
    found, stray = [], ""
    for cells in arguments:
        cells.tally().checked()
        found += [bool(cell) for cell in cells.listed() if isinstance(cell, float | bool)]
        if cells.is_typed and not isinstance(cell := cells.listed()[0], float | bool):
            try:
                found.append(logical(cell))
            except Erred:
                stray = stray or text(cell)
    if found and stray:
        raise uncomputable(f'Versions of Excel differ on the text "{stray[:60]}" in AND, OR and XOR.')
    require(found, VALUE)
    return found


@builtin("AND")
def _and(*arguments: Cells) -> bool:
    return all(_truths(arguments))


@builtin("OR")
def _or(*arguments: Cells) -> bool:
    return any(_truths(arguments))


@builtin("XOR")
def _xor(*arguments: Cells) -> bool:
    return sum(_truths(arguments)) % 2 == 1


def _select(frame: Frame, selector: Data, place: Callable[[Cell], int], choices: list[Node]) -> Value:
    """The choice that `selector` picks, element by element. One that nothing picks gives only its shape."""
    choices = [_ZERO if choice == SKIPPED else choice for choice in choices]
    if not isinstance(selector, list):
        return frame.evaluate(choices[place(selector)])
    recurring = frame.session.recurring
    places = recurring.once(place, [selector], lambda: elementwise(lambda cell: float(place(cell)), selector))
    given = [places, *(frame.over_arrays().read(frame.evaluate(choice)) for choice in choices)]
    return recurring.once(
        Chosen, given, lambda: Chosen(as_grid(elementwise(lambda index, *cells: cells[whole(index)], *given)))
    )


@builtin("IF")
def _if(frame: Frame, condition: Node, then: Node, otherwise: Node = _FALSE) -> Value:
    frame = frame.as_entered()
    return _select(frame, frame.data(condition), logical, [otherwise, then])


@builtin("IFS")
def _ifs(frame: Frame, condition: Node, then: Node, *rest: Node) -> Value:
    unmatched = constant(CellError(NA, "No condition of IFS is true."))
    otherwise = {"node_type": "Function", "name": "IFS", "args": list(rest)} if rest else unmatched
    return _select(frame, frame.data(condition), logical, [otherwise, then])


@builtin("CHOOSE")
def _choose(frame: Frame, index: Node, *choices: Node) -> Value:
    def place(cell: Cell) -> int:
        if not 1 <= whole(cell) <= len(choices):
            raise erred(VALUE, f"CHOOSE has no choice number {text(cell)}.")
        return whole(cell) - 1

    frame = frame.as_entered()
    return _select(frame, frame.data(index), place, list(choices))


@builtin("SWITCH")
def _switch(frame: Frame, subject: Node, *cases: Node) -> Value:
    keys = cases[: len(cases) // 2 * 2 : 2]

    def place(cell: Cell) -> int:
        wanted = 0.0 if unless_error(cell) is None else cell
        for index, node in enumerate(keys):
            if equal(wanted, 0.0 if (key := frame.cell(node)) is None else key):
                return index
        if len(cases) % 2 == 0:
            raise erred(NA, f"SWITCH has no case for {text(cell)}.")
        return len(keys)

    return _select(frame, frame.data(subject), place, [*cases[1::2], *cases[-1:]])


def is_na(cell: Cell) -> bool:
    return isinstance(cell, CellError) and cell.code == NA


def _catch(caught: Callable[[Cell], bool], frame: Frame, attempt: Node, fallback: Node) -> Value:
    data = frame.data(attempt)
    if any(map(caught, cells_of(data))):
        data = elementwise(lambda cell, other: other if caught(cell) else cell, data, frame.data(fallback))
    return Chosen(data) if isinstance(data, list) else data


@builtin("IFERROR")
def _if_error(frame: Frame, attempt: Node, fallback: Node) -> Value:
    return _catch(lambda cell: isinstance(cell, CellError), frame.as_entered(), attempt, fallback)


@builtin("IFNA")
def _if_na(frame: Frame, attempt: Node, fallback: Node) -> Value:
    return _catch(is_na, frame.as_entered(), attempt, fallback)


def _variable(node: Node) -> str:
    if node["node_type"] != "Reference":
        raise erred(VALUE, "LET and LAMBDA need a name for each of their variables.")
    if (name := str(node["reference"]).lower()).startswith(("_xlop.", "[")):
        raise uncomputable("A LAMBDA with an optional parameter is not supported.")
    return name


@builtin("LET")
def _let(frame: Frame, *parts: Node) -> Value:
    if len(parts) < 3 or len(parts) % 2 == 0:
        raise erred(VALUE, "LET takes names and values in pairs, and then a result.")
    for name, value in zip(parts[:-1:2], parts[1::2], strict=True):
        frame = frame.binding({_variable(name): frame.over_arrays().evaluate(value)})
    return frame.evaluate(parts[-1])


@builtin("LAMBDA")
def _lambda(frame: Frame, start: Node, *rest: Node) -> Value:
    parts = start, *rest
    return Lambda([_variable(part) for part in parts[:-1]], parts[-1], frame)


def _target(frame: Frame, function: Node) -> Lambda:
    if not isinstance(target := frame.evaluate(function), Lambda):
        raise uncomputable("A function can be passed only as a LAMBDA.")
    return target


def _single(data: Data) -> Cell:
    return CellError(CALC, "The LAMBDA gives an array for one element.") if isinstance(data, list) else data


def _for_each(frame: Frame, function: Node, calls: Iterable[Iterable[Value]]) -> list[Cell]:
    """All the cells that it waits for are asked for at once, or it would start again for each of them."""
    frame, target = frame.over_arrays(), _target(frame, function)
    results, needed = [], []
    for arguments in calls:
        try:
            results.append(_single(frame.read(frame.invoke(target, list(arguments)))))
        except Unsettled as need:
            needed += need.formulas
            if len(need.formulas) > 1:  # a range, which the other elements are likely to want too
                break
    if needed:
        raise Unsettled(list(dict.fromkeys(needed)))
    return results


def _pieces(frame: Frame, source: Node, rows: bool, columns: bool) -> list[list[Value]]:
    """A range or array cut into its rows, its columns or both. The pieces of a range are references."""
    table = frame.over_arrays().table(source)
    grid = as_grid(frame.over_arrays().read(table))
    if isinstance(table, list):
        if rows and columns:
            return [list(row) for row in grid]
        return [[[row]] for row in grid] if rows else [[transposed([line]) for line in transposed(grid)]]
    height, width = 1 if rows else len(grid), 1 if columns else len(grid[0])
    return [
        [table.part(down, across, height, width) for across in range(0, len(grid[0]), width)]
        for down in range(0, len(grid), height)
    ]


@builtin("MAP")
def _map(frame: Frame, source: Node, second: Node, *rest: Node) -> Grid:
    nodes = [source, second, *rest]
    sources, function = nodes[:-1], nodes[-1]
    tables = [_pieces(frame, node, True, True) for node in sources]
    if len({(len(table), len(table[0])) for table in tables}) > 1:
        raise uncomputable("MAP is not supported on arrays of different sizes.")
    calls = zip(*([piece for row in table for piece in row] for table in tables), strict=True)
    return in_rows(_for_each(frame, function, calls), len(tables[0][0]))


@builtin("BYROW")
def _by_row(frame: Frame, source: Node, function: Node) -> Grid:
    return in_rows(_for_each(frame, function, _pieces(frame, source, True, False)), 1)


@builtin("BYCOL")
def _by_column(frame: Frame, source: Node, function: Node) -> Grid:
    return [_for_each(frame, function, ([piece] for piece in _pieces(frame, source, False, True)[0]))]
