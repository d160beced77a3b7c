"""Tables from distributions and from sampled columns: summaries, draws, curves and histograms."""

import math
from collections.abc import Callable
from operator import methodcaller

import numpy as np

from xlbayes import Dirichlet, Distribution, validate
from xlbayes.arrays import Array, take
from xlbayes.errors import OutOfRange
from xlbayes.reading.curves import curves
from xlbayes.reading.draws import histograms, mode_of, sample_columns
from xlbayes_udfs.boundary.lists import distributions_in
from xlbayes_udfs.boundary.observations import observations_in
from xlbayes_udfs.boundary.results import Outcome, as_table, by_rows, side_by_side
from xlbayes_udfs.cells import MOST_CELLS, NUM, Cell, CellError, Grid, flat, is_blank
from xlbayes_udfs.registry import Section, row_by_row, worksheet

MOST_ROWS = 1_048_576
MOST_COLUMNS = 200
MOST_POINTS = 100_000
_HEADINGS: list[Cell] = ["mean", "sd", "median", "mode", "low", "high"]


@worksheet(Section.READING, '=INDEX(POSTERIOR_SUMMARY({"Gamma(219, 112)";"Gamma(68, 45)"}), 3, 1)', 1.5111111)
def POSTERIOR_SUMMARY(distributions: Grid, level: float = 0.95) -> Grid:
    """A heading row, then for each distribution its mean, sd, median, mode, low and high.

    A figure that does not exist is an error in its own cell only.

    distributions: a range of distributions; blanks are skipped
    level: the probability inside the central interval; 0.95 by default
    """
    validate.open_probability("level", level)
    column = [[cell] for cell in flat(distributions) if not is_blank(cell)] or [[None]]
    rows = as_table(_figures(column, level))
    return [_HEADINGS, *(row * (len(_HEADINGS) // len(row)) for row in rows)]


@row_by_row
def _figures(distribution: Distribution, level: float) -> tuple[Array, ...]:
    """All from one reading of the text, since they share whatever had to be integrated."""
    rows = np.arange(math.prod(distribution.shape))

    def each(read: Callable[[Distribution], object]) -> list[Outcome]:
        return by_rows(lambda chosen: read(take(distribution, chosen)), rows)

    columns = [each(methodcaller(name)) for name in ("mean", "sd", "median", "mode")]
    intervals = [
        ends if isinstance(ends, list) else [ends] * 2 for ends in each(methodcaller("interval", level))
    ]
    return tuple(np.array([*columns, *zip(*intervals, strict=True)], dtype=object))


@worksheet(Section.READING, '=AVERAGE(POSTERIOR_SAMPLE("Gamma(219, 112)", 1000, 1))', 1.9553571, rel=0.011)
def POSTERIOR_SAMPLE(distributions: Grid, draws: int, seed: int) -> Grid:
    """A column of random draws for each distribution, the same at every recalculation.

    Columns are independent, even of equal distributions, and so are different distributions in
    separate calls with one seed. A Dirichlet gives a column for each share, and shares of one Dirichlet
    are drawn jointly when they are in one call.

    distributions: a distribution, or a range of them; blanks are skipped
    draws: how many rows
    seed: any whole number; another seed gives other draws
    """
    listed: list[Distribution] = []
    for each in distributions_in(distributions, "distributions", 16_384).values():
        if type(each) is Dirichlet:
            shares = each.shares()
            listed += [take(shares, at) for at in range(len(each.alphas))]
        else:
            listed.append(each)
    validate.count("draws", draws, 1, min(MOST_ROWS, MOST_CELLS // len(listed)))
    return side_by_side(sample_columns(listed, draws, seed))


@worksheet(Section.READING, '=INDEX(POSTERIOR_CURVE("Beta(2, 2)", 5), 2, 2)', 1.125)
def POSTERIOR_CURVE(
    distributions: Grid, points: int = 200, low: float | None = None, high: float | None = None
) -> Grid:
    """For a scatter chart: a column of x, then a column of density for each distribution.

    The steps in x are even unless some distribution needs finer ones. For counts x is whole numbers,
    and there may be fewer rows than points. A point mass is left out of its mixture's curve.

    distributions: a distribution, or a range of them; blanks are skipped
    points: how many rows; 200 by default
    low: the first x; by default it suits the distributions
    high: the last x; by default it suits the distributions
    """
    listed = list(distributions_in(distributions, "distributions", MOST_COLUMNS).values())
    validate.count("points", points, 2, min(MOST_POINTS, MOST_CELLS // (len(listed) + 1)))
    x, densities = curves(listed, points, low, high)
    return side_by_side([x, *densities])


@worksheet(Section.READING, "=INDEX(DRAWS_SUMMARY({1;2;2;7}), 2, 1)", 3.0)
def DRAWS_SUMMARY(draws: Grid, level: float = 0.95) -> Grid:
    """A heading row, then for each column of draws its mean, sd, median, mode, low and high.

    The mode is the most frequent whole number, or else the peak of a smoothed histogram.

    draws: one or more columns of draws; blanks and a heading are skipped
    level: the share inside the central interval; 0.95 by default
    """
    outside = (1 - validate.open_probability("level", level)) / 2
    table = [_HEADINGS]
    for column in _columns(draws):
        low, median, high = np.quantile(column, [outside, 0.5, 1 - outside])
        sd = (
            column.std(ddof=1)
            if column.size > 1
            else CellError(NUM, "One draw has no SD; give at least two.")
        )
        mode = mode_of(column)
        tied = CellError(NUM, "These draws have no single most frequent value; use their median.")
        table.append([column.mean(), sd, median, tied if np.isnan(mode) else mode, low, high])
    return table


@worksheet(Section.READING, "=INDEX(DRAWS_HISTOGRAM({1;2;2;4}), 2, 2)", 0.5)
def DRAWS_HISTOGRAM(draws: Grid, bins: int = 50, low: float | None = None, high: float | None = None) -> Grid:
    """For a chart: a column of bin midpoints, then a column of density for each column of draws.

    Whole numbers get bins of whole numbers, so there may be fewer rows than bins.

    draws: one or more columns of draws; blanks and a heading are skipped
    bins: how many bins; 50 by default
    low: where the first bin starts; by default the least draw
    high: where the last bin ends; by default the greatest draw
    """
    columns = _columns(draws)
    validate.count("bins", bins, 1, min(MOST_POINTS, MOST_CELLS // (len(columns) + 1)))
    midpoints, densities = histograms(columns, bins, low, high)
    return side_by_side([midpoints, *densities])


def _columns(draws: Grid) -> list[Array]:
    """The columns that hold draws. A single row is one set of them."""
    observed = observations_in(draws, "draws")
    if not observed.values.size:
        raise OutOfRange("draws is empty; give at least one number.")
    values = validate.finite("A draw", observed.values)
    column = observed.positions % observed.shape[1] * (observed.shape[0] > 1)
    order = np.argsort(column, kind="stable")
    return np.split(values[order], np.flatnonzero(np.diff(column[order])) + 1)
