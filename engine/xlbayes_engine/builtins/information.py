"""Information functions."""

from collections.abc import Callable

from xlbayes_engine.book import Area
from xlbayes_engine.builtins.declaring import builtin, builtins, require
from xlbayes_engine.builtins.logical import is_na
from xlbayes_engine.coercion import number
from xlbayes_engine.errors import CALC, CLASSIC, GAP, NA, RICH_VALUE, SPILL, uncomputable
from xlbayes_engine.interpreter import Areas, Frame
from xlbayes_engine.syntax import ERROR_CONSTANT, Node
from xlbayes_engine.values import Data, check_size, elementwise
from xlbayes_udfs.cells import Cell, CellError, Grid

_ERROR_TYPES = {code: number for number, code in enumerate(CLASSIC, 1)} | {SPILL: 9, CALC: 14}
_TESTS: dict[str, Callable[[Cell], bool]] = {
    "ISBLANK": lambda cell: cell is None,
    "ISERR": lambda cell: isinstance(cell, CellError) and not is_na(cell),
    "ISERROR": lambda cell: isinstance(cell, CellError),
    "ISLOGICAL": lambda cell: isinstance(cell, bool),
    "ISNA": is_na,
    "ISNONTEXT": lambda cell: not isinstance(cell, str),
    "ISNUMBER": lambda cell: isinstance(cell, float),
    "ISTEXT": lambda cell: isinstance(cell, str),
}


def _testing(test: Callable[[Cell], bool]) -> Callable[[Frame, Node], Data]:
    def apply(frame: Frame, value: Node) -> Data:
        return frame.elementwise(test, frame.data(value))

    return apply


builtins({name: _testing(test) for name, test in _TESTS.items()})
builtins({"NA": lambda: GAP})
builtins({"ISEVEN": lambda x: int(x) % 2 == 0, "ISODD": lambda x: int(x) % 2 == 1}, toolpak=True)


@builtin(ERROR_CONSTANT)
def _error_constant(code: str) -> CellError:
    return GAP if code.upper() == NA else CellError(code.upper(), f"The formula itself contains {code}.")


@builtin("ERROR.TYPE")
def _error_type(cell: Cell) -> int:
    code = cell.code if isinstance(cell, CellError) else ""
    require(code, NA)
    if code not in _ERROR_TYPES or cell is RICH_VALUE:
        raise uncomputable("ERROR.TYPE of Excel's newest errors is not supported.")
    return _ERROR_TYPES[code]


def corner_or_array(frame: Frame, node: Node) -> Data:
    """N and T take only the first cell of a range."""
    value = frame.evaluate(node)
    return frame.read(value.part(0, 0) if isinstance(value, Area) else value)


@builtin("N")
def _n(frame: Frame, value: Node) -> Data:
    return elementwise(lambda cell: 0.0 if type(cell) is str else number(cell), corner_or_array(frame, value))


@builtin("ISREF")
def _is_reference(frame: Frame, value: Node) -> bool:
    return isinstance(frame.evaluate(value), Area | Areas)


@builtin("ISFORMULA")
def _is_formula(frame: Frame, cells: Node) -> Grid:
    area = frame.area(cells)
    if not frame.arrays and isinstance(own := frame.intersection(area), Area):
        area = own
    check_size(area.height, area.width)
    sheet, columns = area.sheet, range(area.left, area.right + 1)
    return [
        [
            (row, at) in sheet.formulas or any(each.holds(row, at) for each in sheet.fixed_arrays)
            for at in columns
        ]
        for row in range(area.top, area.bottom + 1)
    ]


@builtin("INFO")
def _info(frame: Frame, kind: str) -> str:
    if kind.lower() != "release":
        raise uncomputable(f'INFO("{kind}") describes Excel, which is not running.')
    frame.session.is_touched = True
    return "xlbayes"
