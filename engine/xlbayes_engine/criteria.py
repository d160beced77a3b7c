"""The conditions of COUNTIFS and its kin, and a tally of the cells that meet them.

Conditions of equality pick a group from an index. A group that is cut again and again by a bound, or by
"<>", is sorted once, and then cut by bisection. Only what conditions remain are tested cell by cell.
"""

import operator
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, cmp_to_key, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xlbayes_engine import dates
from xlbayes_engine.coercion import is_regional, not_a_number, read_number
from xlbayes_engine.collation import compare_text, has_wildcards, in_text_order, wildcards
from xlbayes_engine.errors import CLASSIC
from xlbayes_engine.ranges import FEW, Cells, RunningTally, Series, Tally
from xlbayes_udfs.cells import Cell, CellError

_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# Until a group has been scanned this often, sorting it would cost more than it saves.
_SCANS_BEFORE_SORTING = 8
_EARLIEST_SHORT_DATE = 10_959  # 1 January 1930, the first day that a year of two digits can mean
_OPERATOR = re.compile(r"<>|[<>]?=?")
_CONSTANTS: dict[str, Cell] = {"TRUE": True, "FALSE": False} | {code: CellError(code) for code in CLASSIC}


class Criterion(NamedTuple):
    """`operator` is "" where none was written. `kind` tells 1 from TRUE, which Python takes as equal."""

    operator: str
    operand: Cell
    kind: type

    @property
    def is_pattern(self) -> bool:
        return isinstance(self.operand, str) and (not self.operand or has_wildcards(self.operand))

    @property
    def is_equality(self) -> bool:
        return self.operator in ("", "=") and not self.is_pattern

    @property
    def is_bound(self) -> bool:
        return self.operator in _ORDERS and self.kind in (float, str) and self.operand != ""

    def test(self) -> Callable[[Any], object]:
        sign, operand, kind = self
        if operand == "":
            return _OF_NOTHING.get(sign, lambda cell: False)
        if holds := _ORDERS.get(sign):
            if isinstance(operand, str):
                return lambda cell: type(cell) is str and holds(compare_text(cell, operand), 0)
            return lambda cell: type(cell) is kind is not CellError and holds(cell, operand)
        if isinstance(operand, str):
            pattern, wanted = wildcards(operand), sign != "<>"
            return lambda cell: bool(type(cell) is str and pattern.match(cell)) is wanted
        if sign == "<>":  # to which, unlike to "=", the text "1" is not the number 1
            return lambda cell: type(cell) is not kind or cell != operand
        return lambda cell: _key(cell) == _key(operand)


Condition: TypeAlias = tuple[Cells, Criterion]

_OF_NOTHING: dict[str, Callable[[Cell], bool]] = {
    "": lambda cell: cell is None or cell == "",
    "=": lambda cell: cell is None,
    "<>": lambda cell: cell is not None,
}


def condition(tested: Cells, criterion: Cell) -> Condition:
    if not isinstance(criterion, str):
        operand: Cell = 0.0 if criterion is None else criterion
        return tested, Criterion("", operand, type(operand))
    rest = _OPERATOR.sub("", criterion, count=1)
    sign = criterion.removesuffix(rest)
    if (operand := read_number(rest)) is None:
        operand = _CONSTANTS.get(rest.upper(), rest)
        if is_regional(rest) and (sign not in ("", "=") or _may_hold(tested.tally(), rest)):
            raise not_a_number(rest)
    return tested, Criterion(sign, operand, type(operand))


def _may_hold(tally: Tally, label: str) -> bool:
    """A label such as "4-5" finds itself however it is read, so only a number that it could be matters."""
    is_short_date = re.fullmatch(r"\d\d?[-/]\d\d?", label)
    return tally.most >= _EARLIEST_SHORT_DATE if is_short_date else tally.numbers > 0


def _key(cell: Cell) -> Hashable:
    if type(cell) is str:
        return _text_key(cell, dates.COUNTS_FROM_1904.get())
    return (cell,) if type(cell) is bool else cell


@lru_cache(maxsize=4096)
def _text_key(text: str, _date_system: bool) -> Hashable:
    return text.casefold() if (value := read_number(text)) is None else value


class _Groups:
    """The places of each combination of values in some ranges."""

    def __init__(self, ranges: Sequence[Series]) -> None:
        self._ranges = ranges
        self._places: dict[Hashable, list[int]] = {}
        self._size = 0

    def places(self, keys: tuple[Hashable, ...], size: int) -> list[int]:
        """Those before `size`, and any after it that a longer range has indexed."""
        if size > self._size:
            columns = [map(_key, series.cells[self._size : size]) for series in self._ranges]
            for place, row in enumerate(zip(*columns, strict=True), self._size):
                self._places.setdefault(row, []).append(place)
            self._size = size
        return self._places.get(keys, [])


class _Sorted:
    """A group of places in the order of one range's cells, with the running totals of another's.

    For bounds it has only the cells of their `kind`. For "<>", with no kind, any order serves that puts
    equal cells together.
    """

    def __init__(
        self, places: Sequence[int], tested: list[Any], kind: type | None, values: list[Cell]
    ) -> None:
        self._key: Callable[[Any], Any] = (
            _identity if kind is None else cmp_to_key(compare_text) if kind is str else float
        )
        places = [place for place in places if kind is None or type(tested[place]) is kind]
        if kind is str:
            texts = [tested[place] for place in places]
            self._places = in_text_order(texts, lambda key: sorted(places, key=lambda p: key(tested[p])))
        else:
            self._places = sorted(places, key=lambda place: self._key(tested[place]))
        self._keys = [self._key(tested[place]) for place in self._places]
        self._values = values
        self._arrays: dict[int, NDArray[np.float64]] = {}

    def _place_of(self, criterion: Criterion, before: bool) -> int:
        return (bisect_left if before else bisect_right)(self._keys, self._key(criterion.operand))

    def tally(self, cuts: list[Criterion], further: list[Condition], extremes: bool) -> Tally:
        """Of the places that `cuts` leave in this order, and that meet `further` bounds on other numbers."""
        low, high = 0, len(self._keys)
        for cut in (cut for cut in cuts if cut.is_bound):
            at = self._place_of(cut, cut.operator in ("<", ">="))
            low, high = (low, min(high, at)) if "<" in cut.operator else (max(low, at), high)
        spans = [(low, max(low, high))]
        if not cuts[0].is_bound:
            spans = [(0, self._place_of(cuts[0], True)), (self._place_of(cuts[0], False), high)]
        count = sum(end - start for start, end in spans)
        if count < FEW or any(bisect_left(self._errors, a) < bisect_left(self._errors, b) for a, b in spans):
            places = sorted(place for start, end in spans for place in self._places[start:end])
            return Tally().plus([self._values[place] for place in _meeting(places, further)])
        if further or extremes:
            return self._over_arrays(spans, further)
        counts, totals, scale = self._running
        numbers = sum(counts[end] - counts[start] for start, end in spans)
        return Tally(count, numbers=numbers, total=sum(totals[b] - totals[a] for a, b in spans) / scale)

    def _over_arrays(self, spans: list[tuple[int, int]], further: list[Condition]) -> Tally:
        def within(cells: list[Cell]) -> NDArray[np.float64]:
            if id(cells) not in self._arrays:
                numbers = [cell if type(cell := cells[place]) is float else np.nan for place in self._places]
                self._arrays[id(cells)] = np.array(numbers, dtype=float)
            return np.concatenate([self._arrays[id(cells)][start:end] for start, end in spans])

        chosen = within(self._values)
        if tests := [
            _ORDERS[sign](within(tested.series.cells), limit) for tested, (sign, limit, _) in further
        ]:
            chosen = chosen[np.logical_and.reduce(tests)]
        numbers = chosen[~np.isnan(chosen)]
        least, most = float(numbers.min(initial=np.inf)), float(numbers.max(initial=-np.inf))
        return Tally(chosen.size, numbers=numbers.size, total=float(numbers.sum()), least=least, most=most)

    @cached_property
    def _errors(self) -> list[int]:
        return [at for at, place in enumerate(self._places) if type(self._values[place]) is CellError]

    @cached_property
    def _running(self) -> tuple[list[int], list[int], int]:
        """In whole multiples of the finest power of two, so that the difference of two totals is exact."""
        cells = [self._values[place] for place in self._places]
        ratios = [cell.as_integer_ratio() if type(cell) is float else (0, 1) for cell in cells]
        scale = max(denominator for _, denominator in ratios)
        counts = accumulate((type(cell) is float for cell in cells), initial=0)
        return list(counts), list(accumulate((n * (scale // d) for n, d in ratios), initial=0)), scale


def _identity(cell: Cell) -> tuple[str, str]:
    return type(cell).__name__, str(cell + 0 if type(cell) is float else cell).casefold()


def _meeting(places: Sequence[int], conditions: Iterable[Condition]) -> Sequence[int]:
    for tested, criterion in conditions:
        holds, cells = criterion.test(), tested.series.cells
        places = [place for place in places if holds(cells[place])]
    return places


def _spelled(conditions: Iterable[Condition]) -> Hashable:
    return tuple([(tested.series, criterion) for tested, criterion in conditions])


def _cut(values: Cells, group: Sequence[int], conditions: list[Condition], extremes: bool) -> Tally | None:
    """The tally by way of a sorted group, if the conditions suit that and the group has been cut before."""
    bounds = [each for each in conditions if each[1].is_bound]
    exclusions = [each for each in conditions if each[1].operator == "<>" and not each[1].is_pattern]
    if not (leading := bounds or exclusions[-1:]):
        return None
    series, kind = leading[0][0].series, leading[0][1].kind if bounds else None
    cuts = [each for each in leading if each[0].series is series and each[1].kind is leading[0][1].kind]
    further = [each for each in bounds if each not in cuts and each[1].kind is float]
    fixed = [each for each in conditions if each not in cuts and each not in further]
    key = series, kind, _spelled(fixed)
    scans = values.remembered(key, set[Hashable])
    if len(scans) < _SCANS_BEFORE_SORTING:
        scans.add(_spelled(leading))
        return None

    def sort() -> _Sorted:
        places = group[: bisect_left(group, values.size)]
        places = _meeting(places, [each for each in fixed if not each[1].is_equality])
        return _Sorted(places, series.cells, kind, values.series.cells)

    return values.remembered((_Sorted, key), sort).tally([each[1] for each in cuts], further, extremes)


def tally_where(values: Cells, conditions: list[Condition], *, extremes: bool = False) -> Tally:
    """All ranges have one shape. `least` and `most` are to be relied on only with `extremes`."""
    cells, size = values.series.cells, values.size
    if size < FEW:
        return Tally().plus([cells[place] for place in _meeting(range(size), conditions)])
    group: Sequence[int] = range(size)
    if equalities := [each for each in conditions if each[1].is_equality]:
        ranges = tuple([tested.series for tested, _ in equalities])
        groups = ranges[0].remembered((_Groups, ranges), lambda: _Groups(ranges))
        group = groups.places(tuple([_key(criterion.operand) for _, criterion in equalities]), size)
    others = [each for each in conditions if not each[1].is_equality]

    def stretch(start: int, stop: int) -> list[Cell]:
        return [cells[place] for place in _meeting(group[start:stop], others)]

    if (end := bisect_left(group, size)) < FEW:
        return Tally().plus(stretch(0, end))
    if others and (tally := _cut(values, group, conditions, extremes)):
        return tally
    return values.series.remembered(_spelled(conditions), RunningTally).up_to(end, stretch)
