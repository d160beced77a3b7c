"""Making groups' averages ready to pool."""

import numpy as np

from xlbayes import validate
from xlbayes.arrays import Array, Numbers
from xlbayes.errors import Unreadable
from xlbayes.hierarchical.variances import log_means, shrunk_variances
from xlbayes.likelihood import Data
from xlbayes.models.share import ShareData
from xlbayes_udfs.boundary.lists import numbers_in
from xlbayes_udfs.cells import Grid, flat, placed_like
from xlbayes_udfs.registry import Section, worksheet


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


@worksheet(Section.BEYOND, "=INDEX(LOG_MEANS({100;100}, {20;40}, {10;20}), 1, 2)", 0.05)
def LOG_MEANS(sizes: Grid, means: Grid, sds: Grid, dispersion: float = 1) -> Grid:
    """The log of each group's mean and its standard error, for pooling amounts that have a long tail.

    Revenue and waiting times vary more where they are larger, and pooled as they stand, the leaders get too
    narrow an interval. Give the two columns to ESTIMATE_DATA, and take EXP of what is pooled.

    sizes: the number of observations in each group; a blank or 0 gives a blank row
    means: beside each, its mean, of 0 or more
    sds: beside each, its SD as STDEV.S gives it; a blank gets the others' ratio of SD to mean
    dispersion: how many times the variance of independent observations a mean has; 1 by default
    """
    numbers, variances, freedoms = _spreads(sizes, sds)
    used = np.flatnonzero(numbers)
    centres = validate.non_negative("a mean", _column(means, "means", sizes)[used])
    worth = numbers[used] / validate.positive("dispersion", dispersion)
    rows = np.column_stack(log_means(worth, centres, variances[used], freedoms[used])).tolist()
    figures = dict(zip(used.tolist(), rows, strict=True))
    return [figures.get(at, ["", ""]) for at in range(len(numbers))]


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
