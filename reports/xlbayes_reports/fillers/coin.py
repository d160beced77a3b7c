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
    totals, roles = read_groups(request, Needs(1, 1, takes_yes_no=True))
    outcomes.refuse_frequencies(totals, roles)
    outcomes.require("yes/no", totals)
    (tosses,) = totals.groups
    names = plural(roles.value, "successes"), plural(trials_of(roles), "trials")
    if re.search("coin|toss|flip|head", spoken(roles.value, "")):
        names = "heads", "tosses"
    book = coin.build((tosses.total, tosses.size), names)
    if (times := outcomes.dispersion_of_totals(totals, "yes/no") or 1) > 1:
        remedy = (
            f"The rows vary {times:,.1f} times as much as one chance allows, so there is no single chance. "
            "Compare them with the ranking report."
        )
        book.assumption("rows that share one chance", "FALSE", remedy)
    return with_source(book, totals, roles)


_GROUPS = listing(name="outcome_column", n="tosses_used", mean="mean", low="low", high="high")
FILLER = Filler(_fill, {"groups": _GROUPS}, frozenset({"metrics", "size"}))
