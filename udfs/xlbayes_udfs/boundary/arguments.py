"""How cells become arguments. A parameter's annotation chooses its reader.

| annotation | the function receives |
|---|---|
| `Numbers`, `Distribution`, `Hypothesis`, `Data` | all the rows at once, as one array-valued object |
| `float`, `int`, `bool`, `str`, `Text`, `Literal[...]` | one plain value; rows that differ get a call each |
| `Grid` | the whole range |
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import countOf
from types import NoneType
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias, get_args, get_origin

import numpy as np

from xlbayes import notation, validate
from xlbayes.arrays import Array, Numbers
from xlbayes.distribution import Distribution
from xlbayes.errors import OutOfRange, Refusal, Unreadable
from xlbayes.families import PointMass
from xlbayes.likelihood import Data
from xlbayes.notation.batches import Batch, batches
from xlbayes.value import Value
from xlbayes_udfs.cells import Cell, CellError, Grid, PassedError, is_blank, label, number_in, shown

# A distribution, or a plain number that stands for certainty.
Hypothesis: TypeAlias = Annotated[Distribution, "or a number"]
# Text that keeps its letter case, where `str` is a keyword in lower case.
Text: TypeAlias = Annotated[str, "as typed"]
REQUIRED: Any = object()


class Group(NamedTuple):
    """Cells that are read together: their positions, and a way to the value of any of them by index."""

    positions: Array
    value: Callable[[Array], Any]


class Reader:
    """Reads one plain value. Its cell is never blank or an error."""

    def __init__(self, read: Callable[[Any, str], object]) -> None:
        self.read = read

    def bulk(self, cells: Sequence[Cell], name: str) -> Iterator[Group]:
        """Whichever of the cells can be read as arrays; the others are then read one by one."""
        return iter(())


@dataclass(frozen=True)
class Parameter:
    name: str
    help: str
    # None for a parameter that takes its range whole.
    reader: Reader | None
    default: object

    @property
    def optional(self) -> bool:
        return self.default is not REQUIRED

    def value_of(self, cell: Cell) -> object:
        """The argument that a single cell stands for."""
        if type(cell) is not float and is_blank(cell):
            if self.optional:
                return self.default
            raise Unreadable("{name} is blank, but is required; fill it in.", name=self.name)
        if self.reader is None:
            return [[cell]]
        if isinstance(cell, CellError):
            raise PassedError(cell)
        return self.reader.read(cell, self.name)


class NumberReader(Reader):
    def __init__(self) -> None:
        super().__init__(lambda cell, name: np.float64(_number(cell, name)))

    def bulk(self, cells: Sequence[Cell], name: str) -> Iterator[Group]:
        values = numbers_or_nan(cells)
        (positions,) = np.isfinite(values).nonzero()
        yield Group(positions, values[positions].__getitem__)


class ValueReader(Reader):
    """Distributions or data, from their text."""

    def __init__(self, kind: type[Value], wanted: str, numbers: bool = False) -> None:
        super().__init__(self._one)
        self.kind, self.wanted, self.numbers = kind, wanted, numbers

    def _one(self, cell: Cell, name: str) -> Value:
        if (isinstance(cell, str) and "(" in cell) or (number := number_in(cell)) is None:
            return self._checked(partial(notation.parse, label(cell)), name)
        return self._checked(partial(PointMass, number), name)

    def bulk(self, cells: Sequence[Cell], name: str) -> Iterator[Group]:
        texts: Sequence[Any] = cells
        positions = np.arange(len(cells))
        if countOf(map(type, cells), str) < len(cells):
            positions = np.flatnonzero([type(cell) is str and "(" in cell for cell in cells])
            texts = [cells[position] for position in positions.tolist()]
            for numbers in NUMBERS.bulk([cell if type(cell) is float else None for cell in cells], name):
                yield Group(numbers.positions, partial(self._points, numbers, name))
        for batch in batches(texts):
            yield Group(positions[batch.rows], partial(self._built, batch, name))

    def _points(self, numbers: Group, name: str, chosen: Array) -> Value:
        return self._checked(partial(PointMass, numbers.value(chosen)), name)

    def _built(self, batch: Batch, name: str, chosen: Array) -> Value:
        return self._checked(partial(batch.plan, batch.numbers.take(chosen, axis=1)), name)

    def _checked(self, build: Callable[[], Value], name: str) -> Value:
        try:
            value = build()
        except Refusal as refusal:
            raise refusal.about(name) from None
        if not isinstance(value, self.kind) or (type(value) is PointMass and not self.numbers):
            raise Unreadable("{name} is {value}, but must be " + self.wanted + ".", name=name, value=value)
        return value


def numbers_or_nan(cells: Sequence[Cell]) -> Array:
    if not set(map(type, cells)) <= {float, NoneType}:
        cells = [cell if type(cell) is float else number_in(cell) for cell in cells]
    return np.fromiter(cells, np.float64, len(cells))


def _number(cell: Cell, name: str) -> float:
    number = cell if type(cell) is float else number_in(cell)
    if number is None:
        raise Unreadable(
            "{name} is {cell}, but must be a number; correct that cell.", name=name, cell=shown(cell)
        )
    if not math.isfinite(number):
        raise OutOfRange("{name} is beyond what a cell can hold; use a finite number.", name=name)
    return number


def _whole(cell: Cell, name: str) -> int:
    value = validate.snap(np.float64(_number(cell, name)))
    return int(validate.require(value == np.rint(value), name, value, "a whole number"))


def _switch(cell: Cell, name: str) -> bool:
    word = label(cell).lower()
    if word not in ("true", "false", "1", "0"):
        raise Unreadable("{name} is {cell}, but must be TRUE, FALSE, 1 or 0.", name=name, cell=shown(cell))
    return word in ("true", "1")


def _choice(choices: Sequence[str], cell: Cell, name: str) -> str:
    word = label(cell).lower()
    for choice in choices:
        if word == choice or word.replace(" ", "-").replace("_", "-") == choice:
            return choice
    listed = ", ".join(f'"{choice}"' for choice in choices)
    raise Unreadable("{name} is {cell}, but must be one of " + listed + ".", name=name, cell=shown(cell))


NUMBERS = NumberReader()
DISTRIBUTIONS = ValueReader(
    Distribution, "a distribution such as Beta(2, 3); make one with PRIOR or POSTERIOR"
)
HYPOTHESES = ValueReader(Distribution, "a distribution such as Beta(2, 3), or a number", numbers=True)
DATA = ValueReader(Data, "a data value; make one with SUFFICIENT_STATS or a function such as BINOMIAL_DATA")
_READERS: dict[Any, Reader | None] = {
    Numbers: NUMBERS,
    Distribution: DISTRIBUTIONS,
    Hypothesis: HYPOTHESES,
    Data: DATA,
    float: Reader(_number),
    int: Reader(_whole),
    bool: Reader(_switch),
    str: Reader(lambda cell, _: label(cell).lower()),
    Text: Reader(lambda cell, _: label(cell)),
    Grid: None,
}


def reader_for(annotation: Any) -> Reader | None:
    """None for a parameter that takes its range whole."""
    if get_origin(annotation) is Literal:
        return Reader(partial(_choice, get_args(annotation)))
    return next(reader for kind, reader in _READERS.items() if annotation in (kind, kind | None))
