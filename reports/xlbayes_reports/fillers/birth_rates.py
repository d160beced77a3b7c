"""Two rates, from counts and their exposures."""

from dataclasses import replace

from xlbayes_reports import outcomes
from xlbayes_reports.columns import Needs, choose_columns, may_be_frequency, tally_of_rows
from xlbayes_reports.files import FileColumn
from xlbayes_reports.filling import Filled, Filler
from xlbayes_reports.grouped import read_groups, with_source
from xlbayes_reports.narrowing import table_for
from xlbayes_reports.reducing import Totals
from xlbayes_reports.request import Request
from xlbayes_reports.summaries import read_tallies
from xlbayes_reports.wording import choose_control, one_of, spoken
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.templates import birth_rates

_NEEDS = Needs(2)


def _fill(request: Request) -> Filled:
    totals, times = _read(request)
    roles = totals.roles
    outcomes.require("counts", totals)
    if empty := [group.name for group in totals.groups if not group.size]:
        raise InputError(f"The group {empty[0]} has no exposure, so there is no rate to compare.")
    first, second = (
        birth_rates.Group(
            each.name,
            each.total,
            each.size,
            int(each.size) if request.count else each.rows,
            times * each.scatter + each.total**2 / each.size,
        )
        for each in totals.groups
    )
    if request.control and choose_control([first.name, second.name], request.control) == first.name:
        first, second = second, first  # the template takes the second from the first
    return with_source(
        birth_rates.build(
            (first, second),
            (spoken(roles.value, "events"), one_of(roles.size) if not request.count else "member"),
        ),
        totals,
        roles,
    )


def _read(request: Request) -> tuple[Totals, float]:
    table = table_for(request)
    if request.count:
        if request.size or request.cumulative:
            raise InputError("With --count a row is so many members: leave out --size and --cumulative.")
        count = table.column(request.count, "--count")
        value = choose_columns(table, replace(request, size="1.0"), _NEEDS, [count]).value
        assert isinstance(value, FileColumn)
        return read_tallies(table, value, count, request, _NEEDS)
    roles = choose_columns(table, request, _NEEDS)
    if not request.size and (tally := tally_of_rows(table, roles)):
        raise may_be_frequency(tally, roles.value)
    return read_groups(request, _NEEDS, table, roles)


_GROUPS = {
    key: [f"{name}_1", f"{name}_2"]
    for key, name in {"name": "name", "n": "exposure", "mean": "mean", "low": "low", "high": "high"}.items()
} | {"prob_best": ["prob_first_higher", "prob_less"]}
FILLER = Filler(
    _fill,
    {"groups": _GROUPS},
    frozenset({"group", "metrics", "size", "count", "control", "cumulative", "where"}),
)
