"""The p-values of Excel's four tests."""

import math
from operator import sub

from scipy import special

from xlbayes_engine.builtins.declaring import ArrayCells, builtin, require
from xlbayes_engine.builtins.maths.sums import numbers_in, pairs_in
from xlbayes_engine.builtins.statistical.descriptive import average, moment, variance
from xlbayes_engine.errors import DIV0, NA
from xlbayes_engine.ranges import Cells


@builtin("T.TEST TTEST")
def _t_test(first: ArrayCells, second: ArrayCells, tails: int, kind: int) -> float:
    """`kind` is 1 for pairs, 2 for equal variances and 3 for Welch's test."""
    require(tails in (1, 2) and kind in (1, 2, 3))
    if kind == 1:
        gaps = list(map(sub, *pairs_in(first, second)))
        gap, spread, df = average(gaps), variance(gaps) / len(gaps), len(gaps) - 1.0
    else:
        x, y = first.numbers(), second.numbers()
        gap, m, n = average(x) - average(y), len(x), len(y)
        if kind == 2:
            df = m + n - 2
            spread = (moment(x, 2) + moment(y, 2)) / df * (1 / m + 1 / n)
        else:
            a, b = variance(x) / m, variance(y) / n
            spread, df = a + b, (a + b) ** 2 / (a * a / (m - 1) + b * b / (n - 1))
    return tails * float(special.stdtr(df, -abs(gap) / math.sqrt(spread)))


@builtin("F.TEST FTEST")
def _f_test(first: ArrayCells, second: ArrayCells) -> float:
    x, y = first.numbers(), second.numbers()
    require(ratio := variance(x) / variance(y), DIV0)
    return 2 * min(float(tail(len(x) - 1, len(y) - 1, ratio)) for tail in (special.fdtr, special.fdtrc))


@builtin("Z.TEST ZTEST")
def _z_test(sample: Cells, mean: float, sd: float | None = None) -> float:
    require(values := numbers_in([sample]), NA)
    require(sd is None or sd > 0)
    error = (sd or math.sqrt(variance(values))) / math.sqrt(len(values))
    return float(special.ndtr((mean - average(values)) / error))


@builtin("CHISQ.TEST CHITEST")
def _chi_square_test(observed: ArrayCells, expected: ArrayCells) -> float:
    seen, due = pairs_in(observed, expected)
    height, width = observed.shape
    require(height * width > 1, NA)
    require(seen, DIV0)
    statistic = math.fsum((a - b) ** 2 / b for a, b in zip(seen, due, strict=True))
    require(statistic >= 0)
    return float(special.chdtrc(max(height - 1, 1) * max(width - 1, 1), statistic))
