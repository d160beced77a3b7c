"""The table of names, sizes and totals that several templates share."""

import pytest

from support.templates import run
from xlbayes_workbooks.templates import catalogue


@pytest.mark.parametrize("name", ["ranking", "reliability"])
@pytest.mark.parametrize(
    ("label", "size", "passes"),
    [("Grand Total", 1500, False), ("Total", 700, True), ("Total Care", 1500, True)],
)
def test_a_row_that_adds_up_the_others_fails_a_check(name, label, size, passes):
    rows = {"names": [*"abc", label], "sizes": [400, 500, 600, size], "totals": [30, 20, 40, 90]}
    assert ("adds up the others" not in run(catalogue()[name].build(), **rows)["status"]) is passes
