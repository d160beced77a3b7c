"""Ranges of observations, as people keep them."""

import pytest

import xlbayes_udfs as x
from xlbayes_udfs import CellError

NUM, VALUE, NA = CellError("#NUM!"), CellError("#VALUE!"), CellError("#N/A")
TWO_OF_THREE = "BinomialData(successes=2, trials=3)"


@pytest.mark.parametrize(
    "cells",
    [
        [1, 0, 1],
        [None, "Toss", "", "H", " t\N{NO-BREAK SPACE}", "h", None],
        ["Heads", "TAILS", "h"],
        ["T", "F", "T"],
        ["true", False, True],
        ["success", "Failure", "SUCCESS"],
        ["Success", 1, "0", True],
        ["Success", "yes", "no", "Y"],
        ["Heads", 1, 0, 1],
    ],
    ids=str,
)
def test_two_way_outcomes(cells):
    assert x.SUFFICIENT_STATS("Coin", cells) == TWO_OF_THREE


@pytest.mark.parametrize(
    ("model", "cells", "extra", "code", "words"),
    [
        ("coin", ["T", "t"], None, VALUE, "tails or TRUE"),
        ("coin", ["H", "T", "F"], None, VALUE, "tails or TRUE"),
        ("coin", [1, 0, "maybe"], None, VALUE, '"maybe" in row 3'),
        ("coin", [1, 2], None, NUM, "give the trials as extra"),
        ("poisson", ["Title", "count", 1], None, VALUE, '"count" in row 2'),
        ("poisson", ["1,234", 1], None, VALUE, '"1,234" in row 1'),
        ("poisson", [["count", 1]], None, VALUE, "row 1, column 1"),
        ("poisson", "count", None, VALUE, "not a number"),
        ("poisson", [5, False, 7], None, VALUE, "IF(test"),
        ("normal", [False, False], None, VALUE, "IF(test"),
        ("coin", [1, False, 0], None, VALUE, "IF(test"),
        ("poisson", [1, NA], None, NA, ""),
        ("poisson", [1, 2], [1, None], VALUE, "blank in row 2"),
        ("poisson", [1, 2], [1, 2, 3], VALUE, "make the ranges match"),
        ("poisson", [1, 2], [1, 0], NUM, "exposure is 0"),
        ("exponential", [1, 2], [1, 2], NUM, "still running"),
        ("exponential", [0, 0], None, NUM, "total_time is 0"),
        ("gamma", [1, 2], None, VALUE, "known shape"),
        ("geometric", [1, 2], 3, NUM, "takes no extra"),
        ("pareto", [1, 2], 1.5, NUM, "below the minimum"),
        ("lognormal", [1, 0], None, NUM, "above 0"),
        ("categorical", ["a", "b"], None, VALUE, "list of categories"),
        ("categorical", ["a", "c"], ["a", "b"], VALUE, "one of the categories"),
        ("categorical", ["a", "b"], ["a", "A"], VALUE, "each once"),
        ("weibull", [1, 2], None, VALUE, "poisson"),
    ],
)
def test_refusals(model, cells, extra, code, words):
    result = x.SUFFICIENT_STATS(model, cells, extra)
    assert result == code
    assert words in result.message


def test_side_by_side_ranges_stay_aligned():
    hours, failed = ["hours", 300, None, 1000], ["failed", "yes", NA, "no"]
    assert x.SUFFICIENT_STATS("exponential", hours, failed) == "ExponentialData(failures=1, total_time=1300)"


def test_a_block_is_pooled_under_its_headings():
    assert x.SUFFICIENT_STATS("normal", [["a", "b"], [1, 3], [None, 5]]) == "NormalData(n=3, mean=3, sd=2)"


def test_frequencies_equal_repeated_rows():
    tallied = x.SUFFICIENT_STATS("poisson", [0, 1, 4, 9], None, [2, 1, 2, 0])
    assert x.LOG_EVIDENCE(2, tallied) == pytest.approx(
        x.LOG_EVIDENCE(2, x.SUFFICIENT_STATS("poisson", [0, 0, 1, 4, 4]))
    )


def test_no_observations_are_no_information():
    assert x.POSTERIOR("Beta(2, 3)", x.SUFFICIENT_STATS("coin", ["Toss", None])) == "Beta(alpha=2, beta=3)"


def test_a_column_of_false_is_all_failures():
    assert x.SUFFICIENT_STATS("coin", ["won", False, None, False]) == "BinomialData(successes=0, trials=2)"


def test_a_large_offset_does_not_disturb_the_sd():
    assert x.SUFFICIENT_STATS("normal", [1e12 + 1, 1e12 + 2, 1e12 + 3]).endswith("sd=1)")


def test_categories_match_in_any_case_and_as_numbers():
    assert (
        x.SUFFICIENT_STATS("categorical", ["Vote", " RED", 2.0, "2", "red"], ["Red", None, "blue", 2])
        == "CategoryData(2, 0, 2)"
    )


def test_groups_keep_their_first_spelling_and_order():
    groups = ["arm", "=1+1", "001", 1.0, " =1+1 ", None, True]
    assert x.GROUP_STATS("coin", groups, ["won", 1, 0, 1, 1, None, 0]) == [
        ["=1+1", "BinomialData(successes=2, trials=2)"],
        ["001", "BinomialData(successes=0, trials=1)"],
        [1.0, "BinomialData(successes=1, trials=1)"],
        [True, "BinomialData(successes=0, trials=1)"],
    ]


def test_a_path_repeats_over_blanks_and_recovers_from_an_improper_start():
    assert x.POSTERIOR_PATH("Beta(0, 0)", "coin", ["Toss", 1, 0, None, 1]) == [
        ["Beta(alpha=0, beta=0)"],
        [NUM],
        ["Beta(alpha=1, beta=1)"],
        ["Beta(alpha=1, beta=1)"],
        ["Beta(alpha=2, beta=1)"],
    ]


def test_an_error_among_the_labels_is_passed_on_and_is_no_group():
    error = CellError("#N/A")
    assert x.GROUP_STATS("coin", ["A", error, "B"], [1, 0, 1]) is error
