"""The cells of a range, with what has been worked out from them.

A formula that is filled down reads one range, or one that grows, in every row. Keeping the range's
totals, order and index is what makes such a column take linear time. One that shrinks, as A2:A$999 does,
can share them too if it is read from its fixed end.
"""

from bisect import bisect, insort
from collections.abc import Callable, Hashable
from functools import reduce
from math import inf
from operator import add
from typing import Any, NamedTuple, Self, TypeVar

from xlbayes_engine.book import Area, Book
from xlbayes_engine.errors import Erred
from xlbayes_engine.values import cells_of
from xlbayes_udfs.cells import Cell, CellError, Grid

_T = TypeVar("_T")

# Below this many cells, working a range out again is as quick as finding it.
FEW = 24
# A growing range has another length in each row, and what is as long as itself is kept for only a few.
_LENGTHS_KEPT = 8
# Fewer rows are always read from the top, since adding in another order changes a total's last digits.
_LONG = 100
_LEAST_ROOM = 2_000_000


class Tally(NamedTuple):
    """What SUM, COUNT, AVERAGE, MIN and MAX need. The total is added up in order, as Excel's is."""

    cells: int = 0
    blanks: int = 0
    numbers: int = 0
    total: float = 0.0
    last: float = 0.0
    least: float = inf
    most: float = -inf
    error: CellError | None = None

    def plus(self, cells: list[Cell]) -> "Tally":
        numbers = [cell for cell in cells if type(cell) is float]
        error, blanks = self.error, self.blanks
        if len(numbers) < len(cells):
            error = error or next((cell for cell in cells if type(cell) is CellError), None)
            blanks += cells.count(None)
        if not numbers:
            return self._replace(cells=self.cells + len(cells), blanks=blanks, error=error)
        return Tally(
            self.cells + len(cells),
            blanks,
            self.numbers + len(numbers),
            reduce(add, numbers, self.total),
            numbers[-1],
            min(self.least, min(numbers)),
            max(self.most, max(numbers)),
            error,
        )

    def checked(self) -> Self:
        if self.error:
            raise Erred(self.error)
        return self


class RunningTally:
    """The tallies of a list's beginnings. Each carries on from the longest that is known before it."""

    def __init__(self) -> None:
        self._known = {0: Tally()}
        self._ends = [0]

    def up_to(self, end: int, stretch: Callable[[int, int], list[Cell]]) -> Tally:
        if end not in self._known:
            start = self._ends[bisect(self._ends, end) - 1]
            # Going backwards, it stops halfway again and again, so that the next has less far to come.
            while end < self._ends[-1] and end - start > FEW:
                self.up_to(start := (start + end) // 2, stretch)
            self._known[end] = self._known[start].plus(stretch(start, end))
            insort(self._ends, end)
        return self._known[end]


class Series:
    """Cells row by row from one corner, shared by all ranges of one width that start there."""

    __slots__ = ("by_length", "cells", "memory", "source")

    def __init__(self, cells: list[Cell], source: Grid | None = None) -> None:
        self.cells = cells
        self.source = source  # held, so that no other array can take its identity
        self.memory: dict[Hashable, Any] = {}
        self.by_length: dict[int, dict[Hashable, Any]] = {}

    def remembered(self, key: Hashable, make: Callable[[], _T]) -> _T:
        if key not in self.memory:
            self.memory[key] = make()
        found: _T = self.memory[key]
        return found


class Cells(NamedTuple):
    """The first `size` cells of a series. Any more that `height` and `width` span are blank."""

    series: Series
    size: int
    height: int
    width: int
    is_reference: bool = False
    is_typed: bool = False  # one value given as such, which SUM converts where it would skip it in a range

    @classmethod
    def typed(cls, cell: Cell) -> Self:
        return cls(Series([cell]), 1, 1, 1, is_typed=True)

    @classmethod
    def of(cls, cells: list[Cell]) -> Self:
        return cls(Series(cells), len(cells), len(cells), 1)

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    def listed(self) -> list[Cell]:
        return self.series.cells[: self.size]

    def remembered(self, key: Hashable, make: Callable[[], _T]) -> _T:
        """Something that holds for this length of the series only."""
        lengths = self.series.by_length
        if (memory := lengths.get(self.size)) is None:
            if len(lengths) >= _LENGTHS_KEPT:
                del lengths[next(iter(lengths))]
            memory = lengths[self.size] = {}
        if key not in memory:
            memory[key] = make()
        found: _T = memory[key]
        return found

    def tally(self) -> Tally:
        if self.size < FEW:
            return Tally().plus(self.listed())
        running = self.series.remembered(Tally, RunningTally)
        return running.up_to(self.size, lambda start, end: self.series.cells[start:end])

    def numbers(self) -> list[float]:
        """Its numbers, unless it holds an error. The list is shared, and must not be changed."""
        self.tally().checked()
        return self.remembered("numbers", lambda: [cell for cell in self.listed() if type(cell) is float])

    def ascending(self) -> list[float]:
        """Its numbers in order, whatever else it holds."""
        return self.remembered("ascending", lambda: sorted(c for c in self.listed() if type(c) is float))


class RangeCache:
    """The series read in one pass over a workbook, during which a settled cell does not change."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self._series: dict[Hashable, Series] = {}
        self._held = 0
        self._tops: dict[Area, int] = {}

    def is_shrinking(self, area: Area) -> bool:
        """Whether it is long, and was asked about before with the same last row and another first."""
        if area.height < _LONG or area.bottom > self._book.height:
            return False
        return self._tops.setdefault(area._replace(top=area.bottom), area.top) != area.top

    def of_area(self, area: Area, *, upwards: bool = False) -> Cells:
        """Ranges of one shape are cut alike, so that their cells stay aligned."""
        height, width = area.height, area.width
        rows, columns = min(height, self._book.height), min(width, self._book.width)
        size = rows * columns
        if size < FEW:
            return Cells(Series(area.part(0, 0, rows, columns).cells()), size, height, width, True)
        key = area.sheet, upwards, area.bottom if upwards else area.top, area.left, columns
        series = self._series.get(key) or Series([])
        if (known := len(series.cells) // columns) < rows:
            more = area.part(0 if upwards else known, 0, rows - known, columns).cells()
            series.cells += more[::-1] if upwards else more
            self._hold(key, series, size - known * columns)
        return Cells(series, size, height, width, True)

    def of_grid(self, grid: Grid) -> Cells:
        size = len(grid) * len(grid[0])
        if not (series := self._series.get(id(grid))):
            series = Series(list(cells_of(grid)), grid)
            if size >= FEW:
                self._hold(id(grid), series, size)
        return Cells(series, size, len(grid), len(grid[0]))

    def _hold(self, key: Hashable, series: Series, more: int) -> None:
        self._held += more
        if self._held > max(_LEAST_ROOM, 3 * self._book.size):
            self._series.clear()
            self._held = len(series.cells)
        self._series[key] = series
