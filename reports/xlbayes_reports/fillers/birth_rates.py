"""Two rates, from counts and their exposures."""

from xlbayes_reports import outcomes
from xlbayes_reports.columns import Needs
from xlbayes_reports.filling import Filled, Filler
from xlbayes_reports.grouped import read_groups, with_source
from xlbayes_reports.request import Request
from xlbayes_reports.wording import choose_control, one_of, spoken
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.templates import birth_rates


def _fill(request: Request) -> Filled:
    totals, times = read_groups(request, Needs(2))
    roles = totals.roles
    outcomes.require("counts", totals)
    if empty := [group.name for group in totals.groups if not group.size]:
        raise InputError(f"The group {empty[0]} has no exposure, so there is no rate to compare.")
    first, second = (
        birth_rates.Group(
            each.name, each.total, each.size, each.rows, times * each.scatter + each.total**2 / each.size
        )
        for each in totals.groups
    )
    if request.control and choose_control([first.name, second.name], request.control) == first.name:
        first, second = second, first  # the template takes the second from the first
    return with_source(
        birth_rates.build((first, second), (spoken(roles.value, "events"), one_of(roles.size))), totals, roles
    )


_GROUPS = {
    key: [f"{name}_1", f"{name}_2"]
    for key, name in {"name": "name", "n": "exposure", "mean": "mean", "low": "low", "high": "high"}.items()
} | {"prob_best": ["prob_first_higher", "prob_less"]}
FILLER = Filler(
    _fill, {"groups": _GROUPS}, frozenset({"group", "metrics", "size", "control", "cumulative", "where"})
)
