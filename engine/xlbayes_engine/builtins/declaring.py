"""A built-in is a Python function, whose annotations say how Excel takes each argument.

| annotation | the function gets |
|---|---|
| `float` or none, `int`, `bool`, `str` | one value, converted; given an array, it runs for each element |
| `Cell` | the same, as it is, even an error |
| `Cells` | a range or array; as `*arguments`, also each range of (A1,C1) or Jan:Dec!A1 |
| `ArrayCells`, `Grid` | the same, worked out as an array even in a formula not entered as one |
| `Node` | the argument unevaluated, with a `Frame` as the first parameter |

A skipped argument is a blank, or None if the annotation allows that. Undefined arithmetic gives #NUM! or
#DIV/0!. Where we cannot vouch for Excel's result, a function raises `uncomputable`.
"""

import inspect
import math
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, TypeAlias, TypeVar

from xlbayes_engine.book import Area
from xlbayes_engine.coercion import finite, logical, number, short, shown, text, whole
from xlbayes_engine.errors import DIV0, NA, REF, Erred, erred, passed_on, uncomputable
from xlbayes_engine.interpreter import Areas, Frame, Value, unless_several
from xlbayes_engine.ranges import Cells
from xlbayes_engine.syntax import SKIPPED, Node
from xlbayes_engine.values import as_grid, elementwise, first
from xlbayes_udfs.cells import NUM, VALUE, Cell, CellError, Grid

ArrayCells: TypeAlias = Annotated[Cells, "in any formula"]
_F = TypeVar("_F", bound=Callable[..., Any])

BUILTINS: dict[str, Callable[..., Value]] = {}

_CONVERSIONS: dict[object, Callable[[Cell], Any]] = {
    float: number,
    int: whole,
    bool: logical,
    str: text,
    Cell: lambda cell: cell,
}
_KINDS: dict[object, tuple[object, bool]] = {
    **{kind | None: (kind, True) for kind in (float, int, bool, str, Cells, ArrayCells, Grid, Node)},
    **{kind: (kind, False) for kind in (*_CONVERSIONS, Cells, ArrayCells, Grid, Node)},
    inspect.Parameter.empty: (float, False),
}
_AS_THEY_ARE = (bool, type(None), list, tuple, CellError)  # results; any other is a number
_MEANINGS = {
    NUM: "is undefined, or too large for a cell",
    DIV0: "has nothing to divide by",
    VALUE: "has an argument that it cannot take",
    NA: "has no answer",
    REF: "is sent outside its range",
}


class _Refused(Exception):
    """Its one argument is an error's code."""


def require(condition: object, code: str = NUM) -> None:
    """Unless the condition holds, the function gives that error, with a message that shows the call."""
    if not condition:
        raise _Refused(code)


class _Parameter(NamedTuple):
    kind: object
    convert: Callable[[Cell], Any] | None
    may_be_none: bool
    default: Any
    repeats: bool


class _Builtin:
    def __init__(self, name: str, function: Callable[..., Any], toolpak: bool, defaults: bool) -> None:
        self._name, self._function = name, function
        self._toolpak, self._defaults = toolpak, defaults or toolpak
        self._takes_frame = self._takes_ranges = False
        self._plans: dict[int, list[_Parameter]] = {}

    def _plan(self, count: int) -> list[_Parameter]:
        """The parameter of each of that many arguments."""
        declared = list(inspect.signature(self._function).parameters.values())
        self._takes_frame = bool(declared) and declared[0].annotation is Frame
        plan: list[_Parameter] = []
        for each in declared[self._takes_frame :]:
            kind, may_be_none = _KINDS[each.annotation]
            repeats = each.kind is each.VAR_POSITIONAL
            parameter = _Parameter(kind, _CONVERSIONS.get(kind), may_be_none, each.default, repeats)
            plan += [parameter] * (count - len(plan) if repeats else 1)
            self._takes_ranges |= kind in (Cells, ArrayCells, Grid)
        if count > len(plan) or (count < len(plan) and plan[count].default is inspect.Parameter.empty):
            raise uncomputable(f"{self._name} is not supported with that number of arguments.")
        return self._plans.setdefault(count, plan[:count])

    def __call__(self, frame: Frame, *nodes: Node) -> Value:
        plan = self._plans.get(len(nodes)) or self._plan(len(nodes))
        arguments: list[Any] = [frame] if self._takes_frame else []
        single: list[tuple[int, Callable[[Cell], Any]]] = []
        has_array = False
        for parameter, node in zip(plan, nodes, strict=True):
            if node == SKIPPED and (parameter.may_be_none or self._defaults):
                arguments.append(self._default(parameter))
            elif parameter.convert:
                data = self._for_toolpak(frame, node, parameter) if self._toolpak else frame.data(node)
                has_array = has_array or isinstance(data, list)
                single.append((len(arguments), parameter.convert))
                arguments.append(data)
            elif parameter.kind == Node:
                arguments.append(node)
            else:
                arguments += _ranges(frame, node, parameter)
        if not has_array:
            for place, convert in single:
                arguments[place] = convert(arguments[place])
            if self._takes_ranges and not self._takes_frame:
                return frame.session.recurring.once(self, arguments, lambda: self._apply(arguments))
            return self._apply(arguments)

        def for_element(*cells: Cell) -> Cell:
            for at, (place, convert) in enumerate(single):
                arguments[place] = convert(cells[at])
            result = self._apply(arguments)
            return first(frame.in_use(result)) if isinstance(result, (tuple, list)) else result

        def for_all() -> Value:
            return elementwise(for_element, *[arguments[place] for place, _ in single])

        return for_all() if self._takes_frame else frame.session.recurring.once(self, arguments, for_all)

    def _default(self, parameter: _Parameter) -> Any:
        if parameter.default is not inspect.Parameter.empty:
            return parameter.default
        if parameter.may_be_none:
            return None
        if self._toolpak:
            raise erred(NA, f"{self._name} lacks an argument.")
        raise uncomputable(f"{self._name} is not supported with that argument left out.")

    def _for_toolpak(self, frame: Frame, node: Node, parameter: _Parameter) -> Any:
        value = frame.evaluate(node)
        if isinstance(value, Area) and not value.is_cell:
            return CellError(VALUE, f"{self._name} takes an array and no range: write +{value.a1}.")
        refusal = CellError(VALUE, f"{self._name} takes no TRUE or FALSE for a number.")
        data = frame.read(value)
        if parameter.kind not in (float, int):
            return data
        return elementwise(lambda cell: refusal if type(cell) is bool else cell, data)

    def _apply(self, arguments: list[Any]) -> Value:
        try:
            result = self._function(*arguments)
            if type(result) is str:
                return short(result)
            if isinstance(result, _AS_THEY_ARE):
                return result  # type: ignore[return-value]
            if math.isfinite(result := float(result)):
                return finite(result)
            code = NUM
        except Erred as stop:
            return passed_on(self._name, stop.error) if self._takes_ranges else stop.error
        except _Refused as refusal:
            (code,) = refusal.args
        except ZeroDivisionError:
            code = DIV0
        except (ValueError, ArithmeticError):
            code = NUM
        given = ", ".join(map(_brief, arguments[self._takes_frame :]))
        return CellError(code, f"{self._name}({given}) {_MEANINGS[code]}.")


def _ranges(frame: Frame, node: Node, parameter: _Parameter) -> list[Cells] | list[Grid]:
    if parameter.kind is not Cells:
        frame = frame.over_arrays()
    value = frame.evaluate(node)
    if parameter.kind == Grid:
        return [as_grid(frame.read(unless_several(value)))]
    return list(map(frame.cells, value.areas if isinstance(value, Areas) and parameter.repeats else [value]))


def _brief(argument: object) -> str:
    if type(argument) is int:
        argument = float(argument)
    return shown(argument) if isinstance(argument, float | str | bool | None) else "..."


def builtin(names: str, *, toolpak: bool = False, defaults: bool = False) -> Callable[[_F], _F]:
    """Declare a function under each of its names.

    With `defaults`, a skipped argument takes its default. So it does in the functions that came from the
    Analysis `toolpak`, which also refuse TRUE, FALSE and a range where they take one number.
    """

    def declare(function: _F) -> _F:
        BUILTINS.update({name: _Builtin(name, function, toolpak, defaults) for name in names.split()})
        return function

    return declare


def builtins(functions: dict[str, Callable[..., Any]], *, toolpak: bool = False) -> None:
    """Declare functions that are one expression."""
    for names, function in functions.items():
        builtin(names, toolpak=toolpak)(function)
