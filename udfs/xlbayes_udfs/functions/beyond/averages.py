"""Groups' averages: on a scale, with SDs from few observations, or with a long tail."""

import numpy as np

from xlbayes import validate
from xlbayes.arrays import Array, Numbers
from xlbayes.errors import Unreadable
from xlbayes.hierarchical.amounts import Amounts, pool_amounts
from xlbayes.hierarchical.variances import shrunk_variances
from xlbayes.likelihood import Data
from xlbayes.models.share import ShareData
from xlbayes_udfs.boundary.lists import numbers_in
from xlbayes_udfs.cells import Grid, flat, is_blank, placed_like
from xlbayes_udfs.registry import Section, worksheet

_AMOUNT_COLUMNS = ("mean", "low", "high", "evidence", "deviance")


@worksheet(Section.DATA, "=SHARE_DATA((4.5-1)/(5-1), 20)", "ShareData(hits=17.5, misses=2.5)")
def SHARE_DATA(share: Numbers, worth: Numbers) -> Data:
    """A data value from an average on a bounded scale, such as stars. Its estimates stay within the scale.

    It is used like BINOMIAL_DATA, but nothing need be whole.

    share: the average, on a scale from 0 to 1
    worth: how many yes/no trials would be as precise: share × (1 - share) / its standard error²
    """
    share, worth = validate.probability("share", share), validate.non_negative("worth", worth)
    return ShareData(share * worth, (1 - share) * worth)


@worksheet(Section.BEYOND, "=INDEX(SHRUNK_SD({10;10;1}, {3;4;0}), 3, 1)", 12.5**0.5)
def SHRUNK_SD(sizes: Grid, sds: Grid) -> Grid:
    """Each group's SD, steadied by those of the others, for standard errors that can be trusted.

    An SD from a few observations is drawn towards the average, by as much as the groups' SDs are alike. One
    that is wildly larger stays the group's own, widened for its small sample.

    sizes: the number of observations in each group; a blank gives a blank
    sds: beside each, its SD as STDEV.S gives it; a blank gets the average
    """
    _, variances, freedoms = _spreads(sizes, sds)
    filled, _ = numbers_in(sizes, "sizes")
    return placed_like(
        sizes, filled.tolist(), np.sqrt(shrunk_variances(variances, freedoms))[filled].tolist()
    )


@worksheet(
    Section.BEYOND, "=ROUND(INDEX(AMOUNT_SUMMARY({9000;9000}, {2;4}, {8;12}, {600;1200}), 3, 1), 1)", 4.0
)
def AMOUNT_SUMMARY(
    sizes: Grid,
    means: Grid,
    sds: Grid,
    nonzero: Grid | None = None,
    level: float = 0.95,
    dispersion: float = 1,
) -> Grid:
    """Estimates many groups' average amounts together, where those have a long tail or are often 0.

    It is HIERARCHICAL_SUMMARY for revenue or waiting times. How often an amount is above 0, and how large it
    then is, are each pooled. The result has a heading row (mean, low, high, evidence, deviance), a row
    for each size, and a last row for a new group. The evidence adds up to about the log Bayes factor that the
    groups differ. A deviance above 10 or so marks a group that may be shrunk too much.

    sizes: the number of observations in each group, zeros included; a blank or 0 gives a blank row
    means: beside each, its mean, of 0 or more
    sds: beside each, its SD as STDEV.S gives it; a blank gets the others' ratio of SD to mean
    nonzero: beside each, how many of its amounts are above 0; without them, intervals are wider
    level: the probability inside the central interval; 0.95 by default
    dispersion: how many times the variance of independent observations a mean has; 1 by default
    """
    numbers, variances, freedoms = _spreads(sizes, sds)
    used = np.flatnonzero(numbers)
    counts = np.full(len(numbers), np.nan)
    if nonzero is not None and not all(map(is_blank, flat(nonzero))):
        counts = _column(nonzero, "nonzero", sizes)
    groups = numbers, _column(means, "means", sizes), np.where(freedoms > 0, variances, np.nan), counts
    found = pool_amounts(Amounts(*(each[used] for each in groups)), level, dispersion)
    *rows, new_group = np.column_stack([getattr(found, name) for name in _AMOUNT_COLUMNS]).tolist()
    figures, blank = dict(zip(used.tolist(), rows, strict=True)), [""] * len(new_group)
    return [[*_AMOUNT_COLUMNS], *(figures.get(at, blank) for at in range(len(numbers))), new_group]


def _spreads(sizes: Grid, sds: Grid) -> tuple[Array, Array, Array]:
    """Each group's size, its variance, and the degrees of freedom in that."""
    numbers = validate.non_negative("a size", np.nan_to_num(_column(sizes, "sizes", sizes)))
    spreads = _column(sds, "sds", sizes)
    variances = validate.non_negative("an SD", np.nan_to_num(spreads)) ** 2
    return numbers, variances, np.where(np.isnan(spreads), 0, np.maximum(numbers - 1, 0))


def _column(grid: Grid, name: str, sizes: Grid) -> Array:
    """A number beside each size, and NaN for a blank."""
    count, wanted = len(flat(grid)), len(flat(sizes))
    if count != wanted:
        raise Unreadable(f"{name} has {count:,} cells, but sizes has {wanted:,}; make the ranges match.")
    positions, numbers = numbers_in(grid, name)
    column = np.full(count, np.nan)
    column[positions] = numbers
    return column
