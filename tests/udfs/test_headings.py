"""A heading in a range says how its values are meant."""

import pytest
from pytest import approx

import xlbayes_udfs as x

HOURS = ["hours", 1, 2, 4]
# Age, number failed and number still running.
COUNTED = [[10, 1, 0], [20, 2, 0], [30, 1, 0], [40, 0, 5]]


@pytest.mark.parametrize(
    "status",
    [
        ["censored", 0, 1, 1],
        ["isCensored", False, True, True],
        ["Still running?", "no", "yes", "yes"],
        ["not failed", "F", "T", "T"],
        ["censored (0/1)", 0, 1, 1],
        ["Censored: 0=no, 1=yes", 0, 1, 1],
        ["status (1=censored, 0=failed)", 0, 1, 1],
        ["status (0=censored)", 1, 0, 0],
        ["failed (1) or censored (0)", 1, 0, 0],
        ["not censored", 1, 0, 0],
        ["No. failed", 1, 0, 0],
        ["no failure", 0, 1, 1],
        ["censored", "F", "S", "S"],
        ["censor", "failed", "running", "running"],
        ["failed", "Fail", "Pass", "Pass"],
    ],
    ids=str,
)
def test_a_status_is_read_as_its_heading_says(status):
    assert x.SUFFICIENT_STATS("exponential", HOURS, status) == "ExponentialData(failures=1, total_time=7)"


def test_a_heading_that_programs_read_either_way_is_refused():
    assert 'head it "failed"' in x.SUFFICIENT_STATS("exponential", HOURS, ["Censor", 1, 0, 0]).message


@pytest.mark.parametrize("failed", ["censored", "1 - censored"])
def test_a_model_reads_a_column_of_survivors(failed):
    model = [["r", "Gamma(1, 1)"], ["hours", f"Censored(Exponential(r), {failed})"]]
    data = [["hours", "censored"], [1, 0], [2, 1], [4, 1]]
    assert x.BAYES_MODEL(model, data)[1][1] == approx((1 + 1) / (1 + 7), abs=0.01)


@pytest.mark.parametrize(
    ("cells", "successes"),
    [
        ("y Yes No No", 1),
        ("Fail Yes No No", 1),
        ("result Pass Fail Pass", 2),
        ("failure Pass Fail Pass", 1),
        ("tails H T H", 1),
    ],
)
def test_a_heading_names_what_is_counted(cells, successes):
    assert x.SUFFICIENT_STATS("coin", cells.split()) == f"BinomialData(successes={successes}, trials=3)"


@pytest.mark.parametrize("y", ["failed failed passed passed failed passed", "y yes no no yes no"])
def test_the_heading_of_x_shows_that_of_y(y):
    heat = ["heat", 1, 2, 3, 4, 5]
    table = x.BAYES_REGRESSION(y.split(), heat, "logistic", "Flat", None, "laplace")
    assert table == x.BAYES_REGRESSION(["outcome", 1, 0, 0, 1, 0], heat, "logistic", "Flat", None, "laplace")


@pytest.mark.parametrize(
    "lives",
    [
        [["hours", "failed", "quantity"], [10, 1, 1], [20, 1, 2], [30, 1, 1], [40, 0, 5]],
        [["Qty", "Status", "Failure time"], [1, "F", 10], [2, "F", 20], [1, "F", 30], [5, "S", 40]],
        [["hours", "censored", "n"], [10, 0, 1], [20, 0, 2], [30, 0, 1], [40, 1, 5]],
        [["hours", "failed", "at risk"], [20, 2, 8], [10, 1, 9], [30, 1, 6], [40, 0, 5]],
        [["age", "suspended", "failures"], *([age, running, failed] for age, failed, running in COUNTED)],
        [["Age at failure or last seen", "Failed at this age", "Running at this age"], *COUNTED],
        [["Alter", "Defekt", "Rest"], *COUNTED],
        [["failure", "failed", "running"], *COUNTED],
        [
            ["unit", "hours", "failed"],
            *([at, age, age < 40] for at, age in enumerate([10, 20, 20, 30, *[40] * 5])),
        ],
        [[age, 1 * (age < 40), None] for age in [10, 20, 20, 30, *[40] * 5]],
    ],
    ids=lambda lives: str(lives[0]),
)
def test_life_data_is_read_by_its_headings(lives):
    assert x.LIFE_EXPOSURE(lives)[0][0] == 10 + 2 * 20 + 30 + 5 * 40
    assert x.LIFE_SURVIVAL(lives, 30, "observed")[0][0] == approx(5 / 9)


@pytest.mark.parametrize(
    ("lives", "words"),
    [
        ([["hours", "failed", "temperature"], [10, 1, 80], [20, 1, 90]], '"temperature" holds'),
        ([["hours", "failed", "quantity"], [10, 2, 8], [20, 1, 9]], "number still running"),
        ([["hours", "failed", "at risk"], [10, 2, 8], [20, 1, 7]], "does not fall by the failures at 10"),
        ([["unit", "hours", "failed"], [1, 10, 1], [2, 20, None]], "blank in row 3"),
    ],
)
def test_unclear_life_data_is_refused(lives, words):
    assert words in x.LIFE_SUMMARY(lives).message


def test_columns_of_different_things_are_not_pooled():
    block = [["year", "accidents"], [2020, 5], [2021, 3]]
    assert '"year" and "accidents"' in x.SUFFICIENT_STATS("poisson", block).message
    assert "pooled" in x.BAYES_FIT("Weibull", block).message
    assert "the other as y" in x.BAYES_FACTOR_TTEST([["A", "B"], [4, 5], [5, 7]]).message


@pytest.mark.parametrize("headings", [["Week 1", "Week 2"], ["Mon", "Tuesday"], ["sales_jan", "sales_feb"]])
def test_a_series_of_columns_is_pooled(headings):
    block = [[*headings, "notes"], [1, 3, None], [None, 5, None]]
    assert x.SUFFICIENT_STATS("normal", block) == "NormalData(n=3, mean=3, sd=2)"


@pytest.mark.parametrize("labels", [[2022, 2023], ["10 mg", "20 mg"]])
def test_labels_that_look_like_data_head_a_wide_anova(labels):
    long = x.BAYES_FACTOR_ANOVA(list("aaabbb"), [4, 5, 6, 7, 8, 10])
    assert x.BAYES_FACTOR_ANOVA([labels], [labels, [4, 7], [5, 8], [6, 10]]) == approx(long)


def test_labels_that_could_be_data_are_refused():
    assert "headings or data" in x.BAYES_FACTOR_ANOVA([[1, 2]], [[1, 2], [1, 3], [2, 4]]).message


def test_groups_to_pool_may_have_a_heading():
    groups = ["PoissonData(1, 2)", "PoissonData(3, 4)"]
    table = x.HIERARCHICAL_SUMMARY(["data", *groups], ["site", "a", "b"])
    assert table[2:] == x.HIERARCHICAL_SUMMARY(groups, ["a", "b"])[1:]


@pytest.mark.parametrize(
    "heading",
    [
        "Stopped working",
        "Event/Censored",
        "Passed away",
        "Success",
        "Status at end",
        "Last status",
        "Count",
        "Censoring (1 = event)",
    ],
)
def test_a_survivors_word_among_others_does_not_turn_a_status(heading):
    rows = [[100, 1], [200, 0], [300, 1], [400, 1], [500, 0], [600, 1]]
    assert x.LIFE_SUMMARY([["Hours", heading], *rows]) == x.LIFE_SUMMARY(rows)


@pytest.mark.parametrize("heading", ["In service", "Not failed", "Number remaining", "Still at risk"])
def test_the_usual_order_holds_under_other_words_for_survivors(heading):
    rows = [[100, 1, 0], [200, 2, 1], [300, 1, 3], [400, 3, 2]]
    assert x.LIFE_SUMMARY([["Hours", "Failed", heading], *rows]) == x.LIFE_SUMMARY(rows)


def test_the_first_of_a_row_is_never_dropped_as_a_heading():
    assert '"ND" in row 1, column 1' in x.SUFFICIENT_STATS("normal", [["ND", 12, 13, 14]]).message
