"""Risk models over a list of rows, and formulas that people type in them."""

import pytest
from pytest import approx
from scipy.stats import norm

import xlbayes_udfs as x

TASKS = [["task", "low", "mode", "high"], ["a", 1, 2, 4], ["b", 4, 5, 6]]
MEAN = (1 + 4 * 2 + 4) / 6 + 5


def total(*more, formula="SUM(d)"):
    return x.BAYES_MODEL([["d[task]", "PERT(low, mode, high)"], ["total", formula]], [*TASKS, *more])


def of_normal(formula):
    return x.BAYES_MODEL_POSTERIOR([["a", "Normal(10, 2)"]], formula)


def test_a_row_of_totals_is_no_task():
    assert total(["Total", 5, 7, 10])[-1][1] == approx(MEAN, abs=0.002)


def test_a_task_may_be_fixed():
    assert [row[1] for row in total(["c", 3, 3, 3])[-2:]] == approx([3, MEAN + 3], abs=0.002)


def test_a_risk_may_be_certain_or_ruled_out():
    table = x.BAYES_MODEL([["hit[risk]", "Bernoulli(p)"]], [["risk", "p"], ["a", 0], ["b", 1]])
    assert [row[1:3] for row in table[1:]] == [[0, 0], [1, 0]]


@pytest.mark.parametrize(
    ("row", "formula", "words"),
    [
        (["b", 4, 5, 6], "SUM(d)", '"b" on several rows'),
        ([None, 4, 5, 6], "SUM(d)", "task is blank in row 3"),
        (["c", 7, 5, 6], "SUM(d)", 'the row of "c"'),
        (["c", 4, 5, 6], "SUM(Bernoulli(0.5)*d)", "one for all rows or one for each"),
    ],
)
def test_no_row_is_lost_or_guessed_at(row, formula, words):
    assert words in total(row, formula=formula).message


def test_a_sum_over_rows_needs_their_labels():
    model = [["price[item]", "Normal(5, 1)"], ["bill", "SUM(price*count)"]]
    data = [["item", "count"], ["a", 1], ["a", 2]]
    assert x.BAYES_MODEL(model, data)[-1][1:3] == approx([15, 3], abs=0.01)
    assert "blank in row 3" in x.BAYES_MODEL(model, [*data, [None, 4]]).message


def test_groups_of_named_rows_may_repeat():
    model = [["rate[team]", "Normal(5, 1)"], ["cost[task]", "Normal(rate, 1)"], ["both", "SUM(rate)"]]
    data = [["task", "team"], ["a", "x"], ["b", "x"], ["c", "y"]]
    assert x.BAYES_MODEL(model, data)[-1][1] == approx(10, abs=0.01)


@pytest.mark.parametrize("formula", ["8<a<12", "12 >= a > 8", "8 < Normal(10, 2) < 12"])
def test_a_chain_of_comparisons_means_between(formula):
    assert x.POSTERIOR_MEAN(of_normal(formula)) == approx(norm.cdf(1) - norm.cdf(-1), abs=0.002)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("8 < a > 12", "join them with AND"),
        ("MIN(a, 1,500)", "write 1500"),
        ("MAX(a,1,250,500)", "write 1250500"),
        ("IF(a > 1,500, 2)", "write 1500"),
        ("SUMPRODUCT({1,200, 1,500}, a)", "write 1200"),
        ("LogNormal(log(100), 0.2)", "write LN"),
        ("EXP(a + LOG(5))", "write LN"),
        ("LogNormal(100, 20)", "LN(100)"),
        ("Binomial(a^2, 0.5)", "ROUND"),
        ("N(0, 1)", "nearest is Normal"),
    ],
)
def test_a_slip_is_refused_with_its_remedy(formula, words):
    assert words in of_normal(formula).message


@pytest.mark.parametrize(
    ("formula", "mean"),
    [
        ("MAX(1,100-a)", 90),
        ("PERT(100,200, 300)", 200),
        ("MAX(a, Normal(100,200)*0)", 10),
        ("SUM(a;1;500)", 511),
        ("SUMPRODUCT({1,200}, a)", 2010),
    ],
)
def test_commas_with_no_space_still_separate(formula, mean):
    assert x.POSTERIOR_MEAN(of_normal(formula)) == approx(mean, rel=0.001)
