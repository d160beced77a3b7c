"""What kind of outcome a metric is. Beside a size there are more kinds here, since rows show their spread."""

import re

import numpy as np

from xlbayes_reports import outcomes
from xlbayes_reports.codes import refuse_codes, refuse_two_codes
from xlbayes_reports.fillers.ab_test.export import Export
from xlbayes_reports.fillers.ab_test.plan import Asked
from xlbayes_reports.fillers.ab_test.rows import numbers
from xlbayes_reports.headings import name_words
from xlbayes_reports.misread_totals import refuse_averages
from xlbayes_reports.reducing import Totals
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.templates._groups import Outcome

_FEWEST_FOR_A_SPREAD = 3  # rows of each arm
_SLIPS = 2  # more rows than this with one trait are the nature of the data
_ALREADY_DIVIDED = re.compile(r"per|avg|average|mean|aov|arp+u|cp[acm]|roas|ratio|rate")


def settle_kind(export: Export, metric: Asked, rows: Totals) -> Outcome:
    request, roles = export.plan.request, metric.roles
    asked = request.outcome if metric is export.plan.metrics[0] else None
    if rows.sizes is None and request.size is None and rows.rows.max() == 1:
        raise InputError("Each arm has one row, so these look like totals: name their sizes with --size.")
    if roles.yes is not None and not rows.ones:
        raise InputError(f'No row has "{roles.yes}" for {metric.value.name}.')
    if roles.value_is_mean or roles.size_is_rest or rows.sizes is None:
        if asked not in ("counts", "averages"):
            refuse_two_codes(rows)
            refuse_codes(rows)
        return outcomes.settle_outcome(rows, roles, asked)
    squares = export.plan.squares_of(metric.value)
    if export.pairing and not (squares or request.outcome or request.cumulative or metric.count):
        refuse_averages(rows)
    if squares or rows.fewest_rows >= _FEWEST_FOR_A_SPREAD:
        if asked == "averages" or (
            asked is None and _are_amounts(metric, rows, slips=0 if squares else _SLIPS)
        ):
            return "averages"
        # Three sessions can hold four clicks, and only 0 and 1 are their own squares.
        exceed = np.count_nonzero(rows.values > rows.sizes) > _SLIPS
        if squares and not metric.count:
            exceed = np.any(numbers(export, rows, squares) != rows.values)
        asked = asked or ("counts" if exceed and not rows.has_words else None)
    return outcomes.settle_outcome(rows, roles, asked)


def _are_amounts(metric: Asked, rows: Totals, slips: int) -> bool:
    """Whether rows hold sums of money, time or the like, as opposed to counts."""
    values = rows.values * 1.0
    if np.count_nonzero((values != np.rint(values)) | (values < 0)) <= slips:
        return False
    if slips and (
        np.abs(values).max() <= 1 or any(map(_ALREADY_DIVIDED.fullmatch, name_words(metric.value)))
    ):
        raise InputError(
            f"{metric.value.name} looks like a rate or an average, where a total belongs: give the totals, "
            "or its SD with --sd. If it is a total, say --outcome averages."
        )
    return True
