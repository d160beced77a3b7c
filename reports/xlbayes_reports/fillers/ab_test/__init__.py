"""An A/B test, from an export of users, events or totals.

`plan` turns the options into columns. `export` reads the rows and learns what they are, from their `units`,
`pairing`, `matching` and `periods`. `metrics` takes each metric from its `rows` through a `sample` of units
to the totals of `cells`, and `reading` hands those to the template, unless it finds `leaks`.
"""

from xlbayes_reports.fillers.ab_test.reading import read_experiment
from xlbayes_reports.filling import Filled, Filler
from xlbayes_reports.grouped import recorded
from xlbayes_reports.request import Request
from xlbayes_workbooks.templates import ab_test

_OF_ROWS = {"group", "size", "sd", "count", "unit", "date", "cumulative", "where", "by", "covariates"}
_OF_METRICS = {"metrics", "several_metrics", "guardrails", "outcome", "best", "cap", "control"}


def _fill(request: Request) -> Filled:
    read = read_experiment(request)
    return recorded(ab_test.build(read.experiment), read.primary, read.primary.roles, read.remarks)


FILLER = Filler(_fill, ab_test.LISTS, frozenset(_OF_ROWS | _OF_METRICS))
