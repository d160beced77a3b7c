"""One chance, from yes/no outcomes."""

import re

from xlbayes_reports import outcomes
from xlbayes_reports.columns import Needs
from xlbayes_reports.filling import Filled, Filler, listing
from xlbayes_reports.grouped import read_groups, with_source
from xlbayes_reports.request import Request
from xlbayes_reports.wording import plural, spoken, trials_of
from xlbayes_workbooks.templates import coin


def _fill(request: Request) -> Filled:
    totals, times = read_groups(request, Needs(1, 1, takes_yes_no=True))
    roles = totals.roles
    outcomes.refuse_frequencies(totals, roles)
    outcomes.require("yes/no", totals)
    (tosses,) = totals.groups
    names = plural(roles.value, "successes"), plural(trials_of(roles), "trials")
    if re.search("coin|toss|flip|head", spoken(roles.value, "")):
        names = "heads", "tosses"
    times *= outcomes.dispersion_of_totals(totals, "yes/no") or 1
    if times == 1:
        return with_source(coin.build((tosses.total, tosses.size), names), totals, roles)
    heads, size = _discounted(tosses.total, tosses.size, times)
    remark = (
        f"The {tosses.size:,.0f} {names[1]} vary {times:,.1f} times as much as independent ones with one "
        f"chance, and so count as {size:,}."
    )
    return with_source(coin.build((heads, size), names), totals, roles, [remark])


def _discounted(heads: float, tosses: float, times: float) -> tuple[int, int]:
    """Whole numbers in the same ratio. The rarer side is rounded, since that sets the precision."""
    rarer = min(heads, tosses - heads)
    fewer = max(1, round(rarer / times))
    size = round(tosses * fewer / rarer)
    return fewer if heads == rarer else size - fewer, size


_GROUPS = listing(name="outcome_column", n="tosses_used", mean="mean", low="low", high="high")
FILLER = Filler(_fill, {"groups": _GROUPS}, frozenset({"metrics", "size", "cumulative", "where"}))
