"""Partial pooling."""

from typing import cast

import numpy as np

from xlbayes import Data, Distribution, validate
from xlbayes.arrays import Array, spread_out, take
from xlbayes.errors import OutOfRange, Unreadable
from xlbayes.hierarchical import hierarchical_posterior, hierarchical_summary
from xlbayes_udfs.boundary.arguments import Hypothesis
from xlbayes_udfs.boundary.lists import data_in
from xlbayes_udfs.boundary.observations import heading_row
from xlbayes_udfs.boundary.results import cell_of
from xlbayes_udfs.boundary.totals import named_as_totals, total_rows
from xlbayes_udfs.cells import Cell, Grid, flat, is_blank, label, number_in, pass_on_errors
from xlbayes_udfs.functions.beyond.fitted import HEADINGS, summary_cells
from xlbayes_udfs.registry import Section, worksheet


@worksheet(
    Section.BEYOND,
    "=INDEX(HIERARCHICAL_SUMMARY(ESTIMATE_DATA({28;8;-3;7;-1;1;18;12}, {15;10;16;11;9;11;10;18})), 2, 2)",
    11.4003,
    rel=1e-5,
)
def HIERARCHICAL_SUMMARY(
    data: Grid, names: Grid | None = None, level: float = 0.95, spread_prior: Hypothesis | None = None
) -> Grid:
    """Estimates many groups together, each shrunk towards the rest by as much as the data warrant.

    The result has a heading row (name, mean, sd, low, high, median), a row for each cell of data, and a
    last row for a new group. How alike the groups are is integrated over, not estimated and then
    trusted, so the intervals hold with few or sparse groups too.

    data: a range of binomial, Poisson or estimate data values, one for each group; a blank gives a blank row
    names: a name beside each data value; 1, 2, 3 and so on by default. A total of the others is skipped
    level: the probability inside the central interval; 0.95 by default
    spread_prior: for the SD between groups, such as HalfNormal(0.5), or a number to fix it; by default Flat
        for estimates and HalfCauchy(1) for counts
    """
    is_headed = len(data[0]) == 1 and "(" not in label(data[0][0]) and heading_row(data[0]) is not None
    positions, groups = data_in([[None], *data[1:]] if is_headed else data)
    size = len(data) * len(data[0])
    labels = [] if names is None else flat(names)
    if names is not None and len(labels) != size:
        raise Unreadable(f"names has {len(labels):,} cells, but data has {size:,}; make the ranges match.")
    if named_as_totals(labels):
        kept = ~_totals_among(groups, positions, labels)
        positions, groups = positions[kept], take(groups, np.flatnonzero(kept))
    figures = summary_cells(hierarchical_summary(groups, level, spread_prior))
    table = np.full((size + 2, 6), "", dtype=object)
    table[0], table[-1, 0], table[positions + 1, 0] = [*HEADINGS, "median"], "New group", positions + 1.0
    table[np.append(positions + 1, -1), 1:] = figures
    if labels:
        pass_on_errors(named := [labels[position] for position in positions.tolist()])
        for position, name in zip(positions.tolist(), named, strict=True):
            if not is_blank(name):
                table[position + 1, 0] = cell_of(name)
    return cast(Grid, table)


def _totals_among(groups: Data, positions: Array, names: list[Cell]) -> Array:
    figures = np.column_stack([spread_out(each, positions.shape) for each in groups.layout().numbers[:2]])
    own = [names[position] for position in positions.tolist()]
    return total_rows(own, figures, "names", lambda at: f"row {positions[at] + 1}")


@worksheet(
    Section.BEYOND,
    "=POSTERIOR_MEAN(HIERARCHICAL_POSTERIOR(ESTIMATE_DATA({28;8;-3;7;-1;1;18;12}, "
    '{15;10;16;11;9;11;10;18}), "mean"))',
    7.932375,
)
def HIERARCHICAL_POSTERIOR(data: Grid, which: str, spread_prior: Hypothesis | None = None) -> Distribution:
    """One result of HIERARCHICAL_SUMMARY as a distribution: a group, a new group, the mean or the spread.

    The mean is the pooled estimate of a meta-analysis, and a new group is the prior for the next study.
    The spread is the SD between groups: of the estimates' true values, and roughly of the log odds of
    shares or the logs of rates.

    data: a range of binomial, Poisson or estimate data values, one for each group; blanks are skipped
    which: a group's position in data, or "mean", "spread" or "new"
    spread_prior: as in HIERARCHICAL_SUMMARY
    """
    positions, groups = data_in(data)
    if (number := number_in(which)) is None:
        return hierarchical_posterior(groups, which.removesuffix(" group"), spread_prior)
    position = validate.count("which", number, 1, len(flat(data))) - 1
    if position not in positions:
        raise OutOfRange(f"which is {which}, but data is blank there; give the position of a group.")
    return hierarchical_posterior(groups, int(positions.searchsorted(position)) + 1, spread_prior)
