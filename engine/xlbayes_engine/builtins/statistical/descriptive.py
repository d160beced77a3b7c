"""Counts, means, extremes and measures of spread."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

from xlbayes_engine.builtins.declaring import ArrayCells, builtin, require
from xlbayes_engine.builtins.maths.sums import (
    conditional,
    conditional_on_one,
    numbers_in,
    tally_of,
    under_conditions,
)
from xlbayes_engine.coercion import number
from xlbayes_engine.criteria import Condition, condition, tally_where
from xlbayes_engine.errors import DIV0, NA, Erred, erred
from xlbayes_engine.interpreter import Frame
from xlbayes_engine.ranges import Cells, Tally
from xlbayes_engine.syntax import Node, constant
from xlbayes_engine.values import Data
from xlbayes_udfs.cells import VALUE


@builtin("COUNT")
def _count(*arguments: Cells) -> int:
    def typed(cells: Cells) -> int:
        try:
            number(cells.listed()[0])
        except Erred:
            return 0
        return 1

    return sum(typed(cells) if cells.is_typed else cells.tally().numbers for cells in arguments)


@builtin("COUNTA")
def _count_filled(*arguments: Cells) -> int:
    return sum(cells.size - cells.tally().blanks * (not cells.is_typed) for cells in arguments)


def _count_where(values: Cells, conditions: list[Condition]) -> float:
    unused = values.height * values.width - values.size
    if unused and not all(criterion.test()(None) for _, criterion in conditions):
        unused = 0
    return float(tally_where(values, conditions).cells + unused)


@builtin("COUNTIF COUNTIFS")
def _count_if(frame: Frame, tested: Node, *rest: Node) -> Data:
    area = frame.area(tested)
    return under_conditions("COUNTIFS", frame, area, [constant(area), *rest], _count_where)


@builtin("COUNTBLANK")
def _count_blank(frame: Frame, tested: Node) -> float:
    cells = frame.cells(frame.area(tested))
    return _count_where(cells, [condition(cells, "")])


def _mean(tally: Tally) -> float:
    if not tally.checked().numbers:
        raise erred(DIV0, "There are no numbers to average.")
    return tally.total / tally.numbers


def _least(tally: Tally) -> float:
    return tally.least if tally.checked().numbers else 0.0


def _most(tally: Tally) -> float:
    return tally.most if tally.checked().numbers else 0.0


def _with_text_as_zero(cells: Cells) -> Cells:
    """As AVERAGEA, MINA and MAXA take a range, in which TRUE is 1. In an array it is passed over."""
    if cells.is_typed:
        return cells
    listed = [cell for cell in cells.listed() if cells.is_reference or type(cell) is not bool]
    return Cells.of([0.0 if type(c) is str else float(c) if type(c) is bool else c for c in listed])


def _declare_tallied(name: str, result: Callable[[Tally], float]) -> None:
    @builtin(name)
    def of_numbers(*arguments: Cells) -> float:
        return result(tally_of(arguments))

    @builtin(name + "A")
    def of_values(*arguments: Cells) -> float:
        return result(tally_of(map(_with_text_as_zero, arguments)))

    conditional(
        name + "IFS", lambda cells, tests: result(tally_where(cells, tests, extremes=result is not _mean))
    )


_declare_tallied("AVERAGE", _mean)
_declare_tallied("MIN", _least)
_declare_tallied("MAX", _most)
conditional_on_one("AVERAGEIF", lambda cells, tests: _mean(tally_where(cells, tests)))


def average(values: Sequence[float]) -> float:
    return math.fsum(values) / len(values)


def deviations(values: Sequence[float]) -> list[float]:
    mean = values[0] if values and min(values) == max(values) else average(values)
    return [value - mean for value in values]


def moment(values: Sequence[float], order: int) -> float:
    """The sum of the deviations from the mean, each to that power."""
    return math.fsum([deviation**order for deviation in deviations(values)])


def variance(values: Sequence[float]) -> float:
    return moment(values, 2) / (len(values) - 1)


def _skewness(values: Sequence[float]) -> float:
    n = len(values)
    return n / ((n - 1) * (n - 2)) * moment(values, 3) / math.pow(variance(values), 1.5)


def _population_skewness(values: Sequence[float]) -> float:
    return moment(values, 3) * math.sqrt(len(values)) / math.pow(moment(values, 2), 1.5)


def _kurtosis(values: Sequence[float]) -> float:
    n = len(values)
    scaled = n * (n + 1) / (n - 1) * moment(values, 4) / variance(values) ** 2
    return (scaled - 3 * (n - 1) ** 2) / ((n - 2) * (n - 3))


def _geometric_mean(values: Sequence[float]) -> float:
    require(values)
    return math.exp(math.fsum(map(math.log, values)) / len(values))


def _harmonic_mean(values: Sequence[float]) -> float:
    require(values, NA)
    require(min(values) > 0)
    return len(values) / math.fsum(1 / value for value in values)


def _median(values: Sequence[float]) -> float:
    require(values)
    ordered = sorted(values)
    return (ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2


def _of_sample(names: str, statistic: Callable[[Sequence[float]], float]) -> None:
    @builtin(names)
    def apply(sample: Cells, *more: Cells) -> float:
        key = names, *((cells.series, cells.size) for cells in more)
        return sample.remembered(key, lambda: statistic(numbers_in([sample, *more])))


_of_sample("VAR VAR.S", variance)
_of_sample("VARP VAR.P", lambda values: moment(values, 2) / len(values))
_of_sample("STDEV STDEV.S", lambda values: math.sqrt(variance(values)))
_of_sample("STDEVP STDEV.P", lambda values: math.sqrt(moment(values, 2) / len(values)))
_of_sample("DEVSQ", lambda values: moment(values, 2) if values else math.nan)
_of_sample(
    "AVEDEV", lambda values: math.fsum(map(abs, deviations(values))) / len(values) if values else math.nan
)
_of_sample("SKEW", _skewness)
_of_sample("SKEW.P", _population_skewness)
_of_sample("KURT", _kurtosis)
_of_sample("GEOMEAN", _geometric_mean)
_of_sample("HARMEAN", _harmonic_mean)
_of_sample("MEDIAN", _median)


@builtin("MODE MODE.SNGL")
def _mode(*arguments: ArrayCells) -> float:
    """Of numbers that tie, the first."""
    for cells in arguments:
        require(cells.size > 1 or cells.tally().checked().numbers, VALUE)
    commonest = Counter(numbers_in(arguments)).most_common(1)
    require(commonest and commonest[0][1] > 1, NA)
    return commonest[0][0]
