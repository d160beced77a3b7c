"""Many items in order, from their outcomes."""

from dataclasses import replace

import numpy as np

from xlbayes_reports import headings, outcomes
from xlbayes_reports.codes import refuse_codes
from xlbayes_reports.columns import (
    Needs,
    choose_columns,
    may_be_frequency,
    named_size,
    names_a_tally,
    tally_of_rows,
)
from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.fillers.ranking import stars
from xlbayes_reports.filling import ESTIMATES, Filled, Filler, listing
from xlbayes_reports.grouped import read_groups, with_source
from xlbayes_reports.misread_totals import refuse_averages
from xlbayes_reports.narrowing import table_for
from xlbayes_reports.reducing import Roles, Totals
from xlbayes_reports.reducing.sums import sums_by
from xlbayes_reports.request import Request
from xlbayes_reports.summaries import read_means, read_tallies
from xlbayes_reports.wording import doubts_of_direction, noun, spoken
from xlbayes_udfs.cells.numbers import number_in
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.templates import ranking
from xlbayes_workbooks.templates._groups import Outcome

_NEEDS = Needs(ranking.MOST_ITEMS, takes_averages=True, takes_yes_no=True)
_ENOUGH_REPEATS = 10


def _fill(request: Request) -> Filled:
    totals, scale, for_users = _read(request)
    roles = totals.roles
    outcome, times, remark = _outcome(
        totals, request, is_rating=scale is not None and headings.is_rating(roles.value)
    )
    tallies = [outcomes.tally(group, roles, outcome) for group in totals.groups]
    if outcome != "averages":
        scale, tallies = None, [replace(each, sd=None) for each in tallies]
    elif not outcomes.pooled_sd(totals, roles) or _has_few_repeats(totals):
        raise InputError(
            "To rank averages, more items need several observations that differ. "
            "If each row is a summary, give --size and --sd."
        )
    elif scale:
        low, high = scale
        remark = f"The outcome is read as ratings from {low:g} to {high:g}."
        # Rounding can leave a mean a hair outside the scale.
        tallies = [replace(each, value=min(max(each.value, low), high)) for each in tallies]
    has_negatives = outcome == "averages" and "negative" in totals.first
    are_amounts = outcome == "averages" and not (scale or has_negatives)
    items = ranking.Items(
        tallies,
        outcome,
        spoken(roles.value, "the outcome") + f" = {roles.yes}" * (roles.yes is not None),
        request.best or "highest",
        noun(roles.group, "item"),
        scale,
        for_users * (times or 1) if for_users > 1 else times,
        has_negatives,
        _nonzero(totals) if are_amounts and totals.sizes is None else (),
    )
    return with_source(
        ranking.build(items), totals, roles, [remark], doubts_of_direction(roles.value, request)
    )


def _has_few_repeats(totals: Totals) -> bool:
    """A spread learned from a few namesakes would be taken for that of every item."""
    repeats = sum(outcomes.freedom(group, totals.roles) for group in totals.groups)
    return repeats < min(_ENOUGH_REPEATS, len(totals.groups) / 2)


def _nonzero(totals: Totals) -> list[float]:
    """How many of each group's rows have an amount above 0."""
    counts = totals.rows
    if "zero" in totals.first:
        counts = sums_by(totals.frame[totals.labels], len(counts), totals.values != 0)
    return [*counts[totals.rows > 0].tolist()]


def _read(request: Request) -> tuple[Totals, tuple[float, float] | None, float]:
    """With the scale of any ratings, and how many times larger the variance is for users who repeat."""
    table = table_for(request)
    if roles := _of_one_value(table, request):
        totals, times = read_groups(request, _NEEDS, table, roles)
        if not totals.values.any():
            raise InputError(f'No row has "{roles.yes}" for {spoken(roles.value, "the outcome")}.')
        return totals, None, times
    columns = {} if request.value or request.count else stars.star_columns(table)
    tallied = None if columns else stars.tally_column(table, request)
    if request.cumulative and (columns or tallied):
        raise InputError("--cumulative does not go with a count for each rating: keep only the last rows.")
    if columns:
        if request.size or request.sd or request.outcome not in (None, "averages"):
            raise InputError("A count for each star leaves no use for --size, --sd or --outcome.")
        totals, times = stars.read_star_columns(table, columns, request, _NEEDS)
        return totals, (min(columns), max(columns)), times
    if tallied:
        totals, times = read_tallies(table, *tallied, request, _NEEDS)
    elif (sd := _one_sd(table, request)) and not request.cumulative:
        totals, times = read_means(table, sd, request, _NEEDS)
    else:
        roles = choose_columns(table, request, _NEEDS)
        if not (request.size or roles.size_is_frequency) and (count := tally_of_rows(table, roles)):
            raise may_be_frequency(count, roles.value)
        totals, times = read_groups(request, _NEEDS, table, roles)
    if request.outcome is None:
        refuse_codes(totals)
        refuse_averages(totals)
    is_total = totals.sizes is not None and not totals.roles.value_is_mean
    if is_total or totals.written.dtype == np.bool_:
        return totals, None, times
    return totals, stars.scale_of(totals), times


def _of_one_value(table: Table, request: Request) -> Roles | None:
    """For --value COL=VALUE, which is yes where the cell has that value."""
    name, equals, yes = (request.value or "").partition("=")
    if not equals or table.named(request.value or ""):
        return None
    plain = replace(request, metrics=(name,), outcome="yes/no", size="1.0")
    roles = replace(choose_columns(table, plain, _NEEDS), yes=yes.strip())
    named = request.count or request.size
    count = named_size(table, named) if named else tally_of_rows(table, roles)
    if not named and isinstance(count, FileColumn) and not names_a_tally(count):
        raise may_be_frequency(count, roles.value)
    return replace(roles, size=count, size_is_frequency=True) if isinstance(count, FileColumn) else roles


def _one_sd(table: Table, request: Request) -> float | None:
    sd = number_in(request.sd or "")
    return sd if sd and sd > 0 and all(each.name != request.sd for each in table.columns) else None


def _outcome(totals: Totals, request: Request, *, is_rating: bool) -> tuple[Outcome, float | None, str]:
    """Its kind, how much more than chance its rows vary, and a sentence that says so."""
    roles = totals.roles
    outcome = outcomes.settle_outcome(totals, roles, request.outcome or ("averages" if is_rating else None))
    remark, times = f"The outcome is read as {outcome}.", None
    if outcome == "counts" and (totals.sizes is None or roles.sd):
        if (spread := outcomes.variance_over_poisson(totals, roles)) > 1:
            remark = (
                f"The counts vary {spread:,.1f} times as much as Poisson counts, so are read as averages."
            )
            return "averages", None, remark
        times = 1.0 if outcomes.pooled_sd(totals, roles) else None
    elif outcome != "averages" and (times := outcomes.dispersion_of_totals(totals, outcome)) and times > 1:
        remark += f" Its rows vary {times:,.1f} times as much as chance allows, which widens the intervals."
    return outcome, times, remark


_GROUPS = {key: [f"ranked_{name}"] for key, (name,) in ESTIMATES.items()} | listing(
    rank="ranks", observed="ranked_observed"
)
_OPTIONS = {"group", "metrics", "size", "sd", "outcome", "best", "count", "where", "cumulative"}
FILLER = Filler(_fill, {"groups": _GROUPS}, frozenset(_OPTIONS))
