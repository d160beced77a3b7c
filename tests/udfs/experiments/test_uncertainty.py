"""Where each arm's uncertainty comes from. Expected values are worked out from the rows, by the textbook."""

import numpy as np
import pytest
from benchmarks.experiments import intervals
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import xlbayes_udfs as x
from support.experiments import by_day, records
from xlbayes import parse
from xlbayes.experiments.uplifts import Comparing


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def found(totals, *others):
    return dict(x.AB_CHECKS(totals, *others))


def error_of_uplift(row):
    return (row["high"] - row["low"]) / 3.92


def ratio_and_error(values, sizes):
    ratio = values.sum() / sizes.sum()
    return ratio, stats.sem(values - ratio * sizes) / sizes.mean()


def test_rows_of_yes_and_no_give_their_very_counts(rng):
    arms, days = rng.choice(["A", "B"], 900), rng.integers(0, 60, 900)
    wins = rng.random(900) < 0.01
    table = records(x.AB_DATA(x.AB_TOTALS(arms, np.where(wins, "yes", "no"), None, days)))
    for arm in "AB":
        own = wins[arms == arm]
        assert table[arm]["data"] == f"BinomialData(successes={own.sum()}, trials={own.size})"


def test_few_events_give_the_exact_chance():
    # With flat priors, 0 of 3 against 2 of 2 is Beta(1, 4) against Beta(3, 1): 34 in 35.
    table = x.AB_UPLIFT([["arm", "units", "total"], ["A", 3, 0], ["B", 2, 2]])
    assert records(table)["B"]["chance higher"] == pytest.approx(34 / 35)


def test_users_who_differ_get_the_delta_method(rng):
    arms, sessions = np.arange(4000) % 2, rng.geometric(0.1, 4000)
    clicks = rng.binomial(sessions, rng.beta(0.5, 3, 4000))
    totals = x.AB_TOTALS(arms, clicks, sessions)
    for arm, row in records(x.AB_DATA(totals)).items():
        ratio, error = ratio_and_error(clicks[arms == arm], sessions[arms == arm])
        posterior = parse(x.POSTERIOR("Beta(1, 1)", row["data"]))
        assert (row["estimate"], row["standard error"]) == pytest.approx((ratio, error), rel=1e-3)
        assert (posterior.mean(), posterior.sd()) == pytest.approx((ratio, error), rel=3e-3)
    assert found(totals)["dispersion between units"] > 4


def test_users_as_steady_as_coins_lose_no_precision(rng):
    arms, sessions = np.arange(400) % 2, rng.geometric(0.1, 400)
    clicks = rng.binomial(sessions, 0.2)
    data = records(x.AB_DATA(x.AB_TOTALS(arms, clicks, sessions)))[0]["data"]
    assert data == f"BinomialData(successes={clicks[::2].sum()}, trials={sessions[::2].sum()})"


def test_counts_steadier_than_poisson_are_not_widened_to_it(rng):
    arms, pages = np.arange(2000) % 2, 20 + rng.integers(0, 3, 2000)
    row = records(x.AB_DATA(x.AB_TOTALS(arms, pages), "counts"))[0]
    assert row["standard error"] == pytest.approx(stats.sem(pages[::2]))


def test_a_mean_is_students_even_when_it_is_huge():
    values = 1e9 + np.array([1.0, 4, 2, 9, 3, 5, 5, 8])
    data = records(x.AB_DATA(x.AB_TOTALS(list("AAAABBBB"), values)))["A"]["data"]
    expected = stats.t(3, values[:4].mean(), stats.sem(values[:4])).interval(0.95)
    assert x.CREDIBLE_INTERVAL(x.POSTERIOR("Jeffreys", data))[0] == pytest.approx(expected, abs=1e-5)


def test_few_stores_get_students_interval_and_not_their_visitors():
    orders = 10 * np.array([400, 520, 450, 610, 380, 500, 560, 470, 640, 530])
    totals = x.AB_TOTALS(list("AAAAABBBBB"), orders, 50_000)
    low, high = x.CREDIBLE_INTERVAL(x.POSTERIOR("Jeffreys", records(x.AB_DATA(totals))["A"]["data"]))[0]
    assert high - low == pytest.approx(2 * stats.t.ppf(0.975, 4) * stats.sem(orders[:5] / 50_000), rel=0.01)


def test_wild_stores_with_low_rates_stay_above_zero_and_wide():
    orders = np.array([5, 90, 12, 8, 70, 15])
    data = records(x.AB_DATA(x.AB_TOTALS(list("AAABBB"), orders, 5000)))["A"]["data"]
    low, high = x.CREDIBLE_INTERVAL(x.POSTERIOR("Beta(1, 1)", data))[0]
    assert low > 0
    assert high > (orders[:3].mean() + 3 * stats.sem(orders[:3])) / 5000


def test_a_changing_split_gets_the_mantel_haenszel_ratio(rng):
    sizes = np.rint(20_000 * np.array([np.linspace(0.9, 0.1, 9), np.linspace(0.1, 0.9, 9)])).astype(int)
    wins = rng.binomial(sizes, np.linspace(0.08, 0.16, 9))
    both = sizes.sum(axis=0)
    up, down = (wins[1] * sizes[0] / both).sum(), (wins[0] * sizes[1] / both).sum()
    variance = (
        ((sizes.prod(axis=0) * wins.sum(axis=0) - wins.prod(axis=0) * both) / both**2).sum() / up / down
    )
    row = records(x.AB_UPLIFT(by_day(wins, sizes)))["B"]
    assert row["observed"] == pytest.approx(up / down - 1)
    assert error_of_uplift(row) == pytest.approx(up / down * variance**0.5, rel=0.02)
    assert found(by_day(wins, sizes))["split changes"] == 1


def test_days_that_move_both_arms_cost_nothing(rng):
    revenue = rng.uniform(500, 1500, 20) + rng.normal(0, 10, (2, 20))
    row = records(x.AB_UPLIFT(by_day(revenue, 1), "arm", "A", None, "averages"))["B"]
    paired = stats.sem(revenue[1] - revenue[0] * revenue[1].sum() / revenue[0].sum()) / revenue[0].mean()
    assert (row["high"] - row["low"]) / 2 == pytest.approx(stats.t.ppf(0.975, 19) * paired, rel=0.03)


def test_users_are_paired_by_day_where_days_differ(rng):
    arms, days = np.arange(2000) % 2, rng.integers(0, 10, 2000)
    totals = x.AB_TOTALS(arms, 50 + 10 * days + rng.normal(0, 1, 2000), None, days)
    assert records(x.AB_DATA(totals))[0]["standard error"] == pytest.approx(1000**-0.5, rel=0.1)


@pytest.mark.parametrize("outcome", ["yes/no", "counts"])
def test_days_that_move_each_arm_apart_widen_the_interval(rng, outcome):
    wins = rng.binomial(5000, 0.1 * rng.lognormal(0, 0.2, (2, 40)))
    ratio = wins[1].sum() / wins[0].sum()
    error = stats.sem(wins[1] - ratio * wins[0]) / wins[0].mean()
    row = records(x.AB_UPLIFT(by_day(wins, 5000), "arm", "A", None, outcome))["B"]
    assert (row["high"] - row["low"]) / 2 == pytest.approx(stats.t.ppf(0.975, 39) * error, rel=0.02)


def test_swings_between_days_count_for_rows_of_users_too(rng):
    arms, days = np.arange(20_000) % 2, rng.integers(0, 20, 20_000)
    wins = rng.random(20_000) < rng.uniform(0.1, 0.4, (2, 20))[arms, days]
    assert found(x.AB_TOTALS(arms, wins * 1, None, days))["dispersion between days"] > 10


def test_steady_days_give_the_plain_counts():
    wins = np.array([[50, 55, 48, 52], [61, 57, 60, 58]])
    assert records(x.AB_DATA(by_day(wins, 1000)))["B"]["data"] == "BinomialData(successes=236, trials=4000)"


def test_arms_that_take_turns_have_their_days_as_units(rng):
    sizes = 1000 * (np.arange(20) % 2 == np.array([[0], [1]]))
    wins = rng.binomial(sizes, rng.uniform(0.05, 0.15, 20))
    row = records(x.AB_DATA(by_day(wins, sizes)))["A"]
    assert (row["units"], row["standard error"]) == pytest.approx((10, stats.sem(wins[0, ::2] / 1000)))


def test_one_arm_after_the_other_is_no_comparison():
    totals = by_day(100, 1000 * ((np.arange(20) < 10) == np.array([[True], [False]])))
    assert found(totals)["share of units used"] == 0
    assert records(x.AB_UPLIFT(totals))["B"]["uplift"] == ""


def test_a_late_arm_costs_the_others_no_days_and_gains_nothing_from_its_own():
    sizes = 10_000 * (np.arange(10) >= np.array([[0], [0], [8]]))
    wins = sizes * np.arange(10, 20) / 100
    table, alone = (records(x.AB_UPLIFT(by_day(wins[:arms], sizes[:arms]))) for arms in (3, 2))
    assert table["B"] == pytest.approx(alone["B"])
    assert table["C"]["observed"] == pytest.approx(0, abs=1e-12)
    # On its own days it has 3,700 events and the others 7,400, and the control differs from their mean.
    variance = 0.815 / 3700 + 0.815 / 7400 + 0.855 / 29_000
    assert error_of_uplift(table["C"]) == pytest.approx(variance**0.5, rel=0.02)


def test_covariates_give_the_regression_estimate(rng):
    arms, before = np.arange(3000) % 2, rng.gamma(4, 10, (3000, 2))
    spend = 10 + before @ [0.8, 0.3] + arms + rng.normal(0, 6, 3000)
    design = np.column_stack([np.ones(3000), arms, before - before.mean(axis=0)])
    (level, effect, *_), (squares,), *_ = np.linalg.lstsq(design, spend)
    # A covariate that repeats another, and one that never varies, add nothing.
    totals = x.AB_TOTALS(arms, spend, None, None, None, np.c_[before, 2 * before[:, 0], 0.1 + 0 * arms])
    row = records(x.AB_UPLIFT(totals))[1]
    assert row["observed"] == pytest.approx(effect / level)
    error = np.sqrt(squares / 2996 * np.linalg.inv(design.T @ design)[1, 1]) / level
    assert error_of_uplift(row) == pytest.approx(error, rel=0.02)
    assert found(totals)["variance removed by covariates"] == pytest.approx(
        1 - squares / 3000 / spend.var(), abs=0.002
    )


def test_the_balance_of_a_covariate_is_its_analysis_of_variance(rng):
    arms = np.arange(90) % 3
    before = rng.normal(0.5 * arms)
    totals = x.AB_TOTALS(arms, rng.normal(size=90), None, None, None, before)
    expected = stats.f_oneway(*before.reshape(-1, 3).T).pvalue
    assert found(totals)["balance of covariates"] == pytest.approx(expected)


def test_a_covariate_is_left_out_where_events_are_few(rng):
    totals = x.AB_TOTALS(np.arange(200) % 2, 1 * (np.arange(200) < 6), None, None, None, rng.random(200))
    assert records(x.AB_DATA(totals))[0]["data"] == "BinomialData(successes=3, trials=100)"


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.floats(1e-3, 1e6))
def test_neither_order_nor_scale_nor_grouping_changes_an_uplift(seed, scale):
    rng = np.random.default_rng(seed)
    arms, days, segments = rng.integers(0, [[2], [4], [3]], (3, 120))
    values, before, order = rng.gamma(9, 1 + days), rng.random(120), rng.permutation(120)
    plain = x.AB_TOTALS(arms, values, None, days, None, before)
    other = x.AB_TOTALS(arms[order], scale * values[order], None, days[order], segments, before[order] + 50)
    assert x.AB_UPLIFT(other)[2][4:] == pytest.approx(x.AB_UPLIFT(plain)[2][4:], rel=1e-6)


@pytest.mark.parametrize(
    "case", ["14 days, with 2 times", "6 stores an arm", "5 clicks an arm, in users' sessions"]
)
def test_intervals_hold_the_truth(rng, case):
    outcomes, tests = zip(*(intervals.CASES[case](rng) for _ in range(300)), strict=True)
    table = Comparing(outcomes[0], control=0).each(tests, variant=1)
    assert 0.9 < np.mean((table.low < intervals.UPLIFT) & (table.high > intervals.UPLIFT)) < 0.99


def errors(totals, *others):
    return [row["standard error"] for row in records(x.AB_DATA(totals, *others)).values()]


def test_few_units_pay_for_their_covariates_slope(rng):
    arms, before = np.arange(10) % 2, rng.normal(size=10)
    spend = before + rng.normal(size=10)
    squares = np.linalg.lstsq(np.c_[1 - arms, arms, before], spend)[1][0]
    # The residual variance of an analysis of covariance, times Cochran's 1 + 1 / (df - 1).
    expected = squares / 7 * (1 + 1 / 6) * (1 / 5 + 1 / 5)
    assert np.square(errors(x.AB_TOTALS(arms, spend, None, None, None, before))).sum() == pytest.approx(
        expected
    )


def test_a_ratios_covariate_is_fitted_to_its_residuals(rng):
    arms, sessions = np.arange(4000) % 2, rng.geometric(0.1, 4000)
    totals = x.AB_TOTALS(arms, rng.gamma(sessions, 3), sessions, None, None, sessions)
    assert found(totals)["variance removed by covariates"] == pytest.approx(0, abs=0.01)


def test_one_giant_store_leaves_few_degrees_of_freedom(rng):
    sizes = np.tile([9000.0, *[100.0] * 9], 2)
    totals = x.AB_TOTALS(np.repeat(["A", "B"], 10), sizes * rng.uniform(1, 2, 20), sizes)
    assert found(totals)["least degrees of freedom"] == 1


def test_an_arm_that_happens_to_be_steady_is_no_surer_than_its_trials():
    totals = x.AB_TOTALS(list("AAAABBBB"), [100, 101, 99, 100, 60, 140, 80, 120], 1000)
    assert errors(totals)[0] == pytest.approx(np.sqrt(0.1 * 0.9 / 4000))


def test_an_arm_with_no_buyer_takes_the_others_spread():
    amounts = [0, 0, 9.5, 0, 30, 0]
    assert errors(x.AB_TOTALS(list("AAAAAABBBBBB"), amounts + [0] * 6)) == pytest.approx(
        [stats.sem(amounts)] * 2
    )


def test_a_day_with_one_unit_takes_the_spread_of_its_arms_other_days():
    rows = [["A", 1, 99, 990, 2], ["B", 1, 1, 10, None], ["A", 2, 1, 10, None], ["B", 2, 99, 990, 2]]
    expected = 2 * np.sqrt((1 / 99 + 1) / 4)
    assert errors([["arm", "day", "units", "total", "sd"], *rows], "averages") == pytest.approx(
        [expected] * 2
    )


def test_two_units_get_the_interval_of_one_degree_of_freedom():
    data = records(x.AB_DATA(x.AB_TOTALS(list("AABB"), [10.5, 12.5, 3, 4])))["A"]["data"]
    assert x.CREDIBLE_INTERVAL(x.POSTERIOR("Jeffreys", data))[0] == pytest.approx(
        stats.t.interval(0.95, 1, 11.5)
    )


def test_few_wild_units_are_worth_korn_and_graubards_trials():
    orders = np.array([2000, 4000, 3000])
    data = records(x.AB_DATA(x.AB_TOTALS(list("AAABBB"), [*orders, *orders], 100_000)))["A"]["data"]
    events = 0.97 * (orders.mean() / stats.sem(orders) * stats.norm.ppf(0.975) / stats.t.ppf(0.975, 2)) ** 2
    assert parse(data).successes == pytest.approx(events, abs=0.6)


def test_daily_totals_far_steadier_than_poisson_counts_are_believed(rng):
    totals = by_day(10_000 + rng.integers(-5, 6, (2, 20)), 1000)
    assert found(totals, "counts")["dispersion between days"] == pytest.approx(10 / 10_000, rel=0.6)


def test_thin_days_lose_no_units(rng):
    arms, days = rng.integers(0, 2, 80), rng.integers(0, 30, 80)
    values = days + rng.normal(size=80)
    assert errors(x.AB_TOTALS(arms, values, None, days)) == pytest.approx(errors(x.AB_TOTALS(arms, values)))


def test_a_week_of_mild_swings_gets_students_interval_though_no_test_would_be_sure_of_them():
    gaps = 36 * np.array([1, -1, 1, -1, 1, -1, 0])  # 1.44 times a coin's variance, with a p-value of 0.2
    row = records(x.AB_UPLIFT(by_day(500 + np.array([-gaps, gaps]) / 2, 5000)))["B"]
    half = stats.t.ppf(0.975, 6) * stats.sem(gaps) / 500
    assert (row["high"] - row["low"]) / 2 == pytest.approx(half, rel=0.01)
