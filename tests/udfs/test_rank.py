"""BAYES_RANK."""

import pytest

import xlbayes_udfs as x

TABLE = [["a", 0.3], ["b", None], [None, 0.5], ["d", 0.1 + 0.2], ["e", -1.0]]


@pytest.mark.parametrize(
    ("best", "expected"),
    [
        ("highest", [[1, ""], [2, "a"], [2, "d"], [4, "e"], ["", "b"]]),
        ("lowest", [[1, "e"], [2, "a"], [2, "d"], [4, ""], ["", "b"]]),
    ],
)
def test_ties_share_a_rank_and_keep_their_order_and_blanks_come_last(best, expected):
    assert [row[:2] for row in x.BAYES_RANK(TABLE, 2, best)] == expected


def test_a_column_with_no_figures_has_no_ranks():
    assert x.BAYES_RANK([["a", None], ["b", " "]], 2) == [["", "a", ""], ["", "b", " "]]
