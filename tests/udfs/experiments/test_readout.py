"""The AB functions' tables: what they take, and what they give by day, by segment and in parts."""

import numpy as np
import pytest
from benchmarks.experiments import looks
from scipy import integrate, stats

import xlbayes_udfs as x
from support.experiments import by_day, records
from xlbayes import parse

PLAIN = [["Arm", "Units", "Total"], ["A", 1000, 50], [None] * 3, ["B", 1000, 70]]


def test_a_units_rows_are_added_up_on_its_first_day_and_then_capped():
    rows = [
        ("arm", "spend", "date", "user"),
        ("B", 5, "2026-03-10", "ann"),
        ("b ", 90, "2026-03-09", "ann"),
        ("B", 0, "2026-03-09", "bo"),
        ("A", 7, "2026-03-10", "cy"),
        ("A", None, "2026-03-09", "di"),
    ]
    arms, spend, dates, users = map(list, zip(*rows, strict=True))
    assert x.AB_TOTALS(arms, spend, None, dates, None, None, users, 60) == [
        ["arm", "day", "units", "total", "sd", "nonzero"],
        ["B", "2026-03-09", 2, 60, pytest.approx(60 / 2**0.5), 1],
        ["A", "2026-03-10", 1, 7, "", 1],
    ]


def test_a_cap_below_one_is_a_percentile_of_all_units():
    assert (
        x.AB_TOTALS(["A"] * 10, list(range(10)), None, None, None, None, None, 0.8)[1][2]
        == sum(range(8)) + 14
    )


def test_a_size_of_one_counts_each_units_rows():
    totals = records(x.AB_TOTALS(list("AAAB"), [1, 0, 1, 1], 1, None, None, None, list("ppqr")))
    assert [totals["A"][key] for key in ("units", "total", "size")] == [2, 2, 3]


def test_arms_come_in_the_order_asked_for():
    assert [row[:2] for row in x.AB_DATA(PLAIN, None, ["b", None, "A"])[1:]] == [
        ["B", 1000],
        ["", ""],
        ["A", 1000],
    ]
    rows = x.AB_UPLIFT(PLAIN, "arm", "B", ["A", "C"])[1:]
    assert [(row[0], row[8]) for row in rows] == [("A", pytest.approx(5 / 7 - 1)), ("C", "")]


@pytest.mark.parametrize("column", ["day", "segment"])
def test_rows_that_add_up_the_others_are_refused(column):
    rows = [
        [arm, name, units, units / 10]
        for arm in "AB"
        for name, units in (("1", 300), ("2", 200), ("Total", 500))
    ]
    refusal = x.AB_UPLIFT([["arm", column, "units", "total"], *rows])
    assert "add up the others" in refusal.message


@pytest.mark.parametrize("control", ["Control", "old", "before", "Placebo", "C (control)"])
def test_an_arm_named_like_a_control_is_the_control(control):
    table = x.AB_UPLIFT([["arm", "units", "total"], ["B", 100, 20], [control, 100, 10]])
    assert records(table)["B"]["observed"] == pytest.approx(1)


@pytest.mark.parametrize(("users", "tolerance"), [(20, 1e-6), (500, 1e-4)])
def test_the_uplift_of_averages_has_the_quantiles_of_their_ratio(users, tolerance):
    table = [["arm", "units", "total", "sd"], ["A", users, 10 * users, 4], ["B", users, 11 * users, 6]]
    row = records(x.AB_UPLIFT(table, None, None, None, None, 0.9))["B"]
    a, b = (stats.t(users - 1, mean, sd / users**0.5) for mean, sd in ((10, 4), (11, 6)))
    for key, share in (("low", 0.05), ("uplift", 0.5), ("high", 0.95)):
        below = integrate.quad(lambda at, key=key: a.pdf(at) * b.cdf(at * (1 + row[key])), 0, 20, points=[10])
        assert below[0] == pytest.approx(share, abs=tolerance)


def test_a_control_that_may_be_zero_gives_a_difference():
    table = x.AB_UPLIFT([["arm", "units", "total", "sd"], ["A", 100, 10, 4], ["B", 100, 210, 4]])
    assert records(table)["B"]["difference"] == pytest.approx(2)


def test_each_day_shows_the_test_so_far_in_order_of_time():
    rows = [
        [arm, day, 1000, wins]
        for day, *both in (("10 Mar 2026", 50, 52), ("9 Mar 2026", 50, 60))
        for arm, wins in zip("AB", both, strict=True)
    ]
    first, second, spare = x.AB_UPLIFT([["arm", "day", "units", "total"], *rows], "day", *[None] * 4, 3)[1:]
    assert first[:4] == ["9 Mar 2026", 2000, 0.05, 0.06]
    assert second[1:8] == pytest.approx([4000, *x.AB_UPLIFT(by_day([[100], [112]], 2000))[2][2:8]])
    assert (second[8], spare) == (pytest.approx(0.04), [""] * 9)


def by_segment(wins, users=10_000):
    rows = [
        [arm, str(at), users, each]
        for at, both in enumerate(wins)
        for arm, each in zip("AB", both, strict=True)
    ]
    return list(records(x.AB_UPLIFT([["arm", "segment", "units", "total"], *rows], "segment")).values())


def test_a_lucky_segment_is_drawn_back_and_a_real_one_is_not():
    lucky = by_segment([(1000, 1090), *[(1000, 1000)] * 7])[0]
    assert lucky["low"] < 0 < lucky["uplift"] < lucky["observed"] / 2
    assert lucky["chance they differ"] < 0.5
    real = by_segment([(1000, 2000), *[(1000, 1000)] * 3])[0]
    assert real["uplift"] == pytest.approx(1, abs=0.02)
    assert real["chance they differ"] > 0.999


def test_two_segments_match_direct_integration():
    first, _ = by_segment([(100_000, 101_500), (100_000, 100_000)], 10**6)
    gap, error = np.log(1.015), np.sqrt(2 * 0.9 / 100_000)

    def average(of):
        def term(spread):
            likelihood = stats.norm.pdf(gap, 0, np.sqrt(2 * (error**2 + spread**2)))
            return of(spread) * likelihood * error / (error + spread) ** 2

        return integrate.quad(term, 0, 10, points=[error, 10 * error, 100 * error])[0]

    def chance_higher(spread):
        pull = error**2 / (error**2 + spread**2)
        return stats.norm.cdf(gap * (1 - pull / 2) / (error * np.sqrt(1 - pull / 2)))

    apart = average(lambda _: 1)
    assert first["chance higher"] == pytest.approx(average(chance_higher) / apart, abs=2e-4)
    assert first["chance they differ"] == pytest.approx(
        apart / (apart + stats.norm.pdf(gap, 0, 2**0.5 * error)), abs=0.005
    )


def test_the_parts_of_revenue_multiply_to_it():
    rng = np.random.default_rng(1)
    arms = np.arange(4000) % 2
    revenue = (rng.random(4000) < 0.2 + 0.05 * arms) * rng.gamma(4, 10 - arms)
    totals = x.AB_TOTALS(arms, revenue)
    share, order = records(x.AB_UPLIFT(totals, "part")).values()
    assert (1 + share["observed"]) * (1 + order["observed"]) == pytest.approx(
        revenue[1::2].sum() / revenue[::2].sum()
    )
    buyers = x.AB_UPLIFT(x.AB_TOTALS(arms[revenue > 0], revenue[revenue > 0]))[2]
    assert [order[key] for key in ("uplift", "low", "high")] == pytest.approx(buyers[4:7], abs=2e-4)
    assert share["low"] == pytest.approx(x.AB_UPLIFT(x.AB_TOTALS(arms, 1 * (revenue > 0)))[2][5])


def test_a_prior_on_the_uplifts_gives_their_joint_normal_posterior():
    logs, errors = np.array([2.0, 2.1, 2.05]), np.array([0.02, 0.03, 0.03])
    posteriors = [
        f"Normal({level}, {level * error})" for level, error in zip(np.exp(logs), errors, strict=True)
    ]
    one, blank, control, other = x.AB_SHRINK(
        [[posteriors[1], None, posteriors[0], posteriors[2]]], 3, "Normal(0.01, 0.04)"
    )[0]
    one, control, other = map(parse, (one, control, other))
    noise = np.linalg.inv(np.diag(errors[1:] ** 2) + errors[0] ** 2)
    covariance = np.linalg.inv(noise + np.eye(2) * (1.01 / 0.04) ** 2)
    means = covariance @ (noise @ (logs[1:] - logs[0]) + np.log(1.01) * (1.01 / 0.04) ** 2)
    assert [each.meanlog - control.meanlog for each in (one, other)] == pytest.approx(means)
    assert np.diag([one.sdlog**2, other.sdlog**2]) + control.sdlog**2 == pytest.approx(covariance)
    assert blank == ""


def test_with_the_data_that_is_forecast_half_of_such_tests_are_settled():
    rng, more = np.random.default_rng(1), x.AB_MORE_DATA(stats.norm.cdf(1.3), 0.99)
    later = rng.normal(rng.normal(1.3, 1, 40_000), more**-0.5)
    z = (1.3 + more * later) / np.sqrt(1 + more)
    assert np.mean(z > stats.norm.ppf(0.99)) == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(("chance", "days"), [(0.995, 3), (0.9, 7), (0.98, 30), (0.8, 60)])
def test_the_forecast_is_the_first_day_whose_own_bar_is_likely_to_be_passed(chance, days):
    later = np.arange(days, 100 * days, days / 100)
    likely = stats.norm.cdf(stats.norm.ppf(chance) * np.sqrt(later / days))
    first = later[likely >= np.ravel(x.AB_SHIP_CHANCE(later.tolist()))][0]
    assert days * (1 + x.AB_MORE_DATA(chance, 0.99, days)) == pytest.approx(first, rel=0.02)


def test_the_default_bar_ships_one_a_a_test_in_twenty_in_a_year_of_looks():
    walks = looks.walks(np.random.default_rng(1), 10_000, 365)
    bars = np.ravel(x.AB_SHIP_CHANCE(np.arange(1.0, 366).tolist()))
    assert (walks >= bars).any(axis=1).mean() == pytest.approx(0.05, abs=0.006)
    # Those walks are what the looks give.
    wins = np.random.default_rng(2).binomial(looks.USERS, looks.RATE, (2, looks.DAYS)).cumsum(axis=1)
    z = (wins[1] - wins[0]) / np.sqrt(0.9 * wins.sum(axis=0))
    assert looks.chances(np.random.default_rng(2), (0, 0))[:2] == pytest.approx(
        stats.norm.cdf(z[:2]), abs=0.01
    )


@pytest.mark.parametrize(
    ("function", "arguments", "reason"),
    [
        (
            x.AB_TOTALS,
            (list("AB"), [1, 0], None, None, None, None, list("uu")),
            '"u" is in more than one arm',
        ),
        (x.AB_TOTALS, (list("ABA"), [1, 0]), "make the ranges match"),
        (x.AB_TOTALS, (["A", None], [1, 0]), "arms is blank in row 2"),
        (x.AB_DATA, ([["arm", "users", "total"], ["A", 9, 1]],), '"users", which is unknown'),
        (x.AB_DATA, ([["arm", "units"], ["A", 9]],), "headed arm and total"),
        (x.AB_DATA, ([*PLAIN, ["C", "many", 1]],), 'row 5 of totals, units is "many"'),
        (x.AB_DATA, ([*PLAIN, [None, 5, 1]],), "has no arm"),
        (x.AB_DATA, ([*PLAIN, ["C", 0, 0]],), "C: the size is 0"),
        (x.AB_DATA, ([*PLAIN, ["C", 5, 6]], "yes/no"), "C: the total is 6 of 5"),
        (x.AB_DATA, (PLAIN, "averages"), "give SDs"),
        (x.AB_DATA, ([["arm", "units", "total", "sd", "size"], ["A", 9, 5, 1, 20]],), "cov(total, size)"),
        (x.AB_UPLIFT, (PLAIN, "arm", "C"), "none of the arms with data: A, B"),
        (x.AB_UPLIFT, (PLAIN, "day", "A", "A"), "not the control"),
        (x.AB_UPLIFT, (PLAIN, "part"), "nonzero"),
        (x.AB_UPLIFT, (PLAIN, *[None] * 5, 1), "has 2 rows"),
        (x.AB_UPLIFT, (PLAIN[:2],), "one arm"),
        (x.AB_SHRINK, (["Beta(5, 9)", "Beta(6, 9)"], 1, "Beta(1, 1)"), "like Normal(0, 0.05)"),
        (x.AB_SHRINK, (["Normal(-5, 1)", "Normal(6, 1)"], 1, "Normal(0, 1)"), "above 0"),
        (x.AB_SHRINK, (["Beta(5, 9)", "Beta(6, 9)"], 3, "Normal(0, 1)"), "position"),
        (x.AB_MORE_DATA, (0.4,), "above 50%"),
    ],
)
def test_bad_input_is_explained(function, arguments, reason):
    assert reason in function(*arguments).message


@pytest.mark.parametrize(
    "times",
    [
        [46083.1, 46083.9, 46084.2, 46084.6],
        ["2026-03-02T01:00:00Z", "2026-03-02T23:15:09Z", "2026-03-03 4:10", "2026-03-03 16:10:00.5"],
        ["Mar 2 10:00:00 2026", "Mar 2 11:00:00 2026", "Mar 3 10:00:00 2026", "Mar 3 11:00:00 2026"],
    ],
)
def test_times_of_one_day_are_one_day(times):
    _, first, second = x.AB_TOTALS(list("AAAA"), [1, 2, 4, 8], None, times)
    assert [row[2:4] for row in (first, second)] == [[2, 3], [2, 12]]
    assert ":" not in str(first[1])


def test_an_uplift_over_a_control_near_zero_allows_for_its_other_sign():
    row = x.AB_UPLIFT([["arm", "units", "total", "sd"], ["A", 1e6, 2200, 1], ["B", 1e6, 4000, 1]])[2]

    def below(uplift):
        """In standard errors, the control is Normal(2.2, 1) and the variant Normal(4, 1)."""

        def density(control):
            return stats.norm.pdf(control, 2.2) * stats.norm.cdf(control + uplift * abs(control), 4)

        return integrate.quad(density, -6, 11, points=[0])[0]

    assert list(map(below, row[4:7])) == pytest.approx([0.5, 0.025, 0.975], abs=1e-5)


def test_numbered_periods_are_in_order_and_other_names_as_they_come():
    def days(*names):
        return [row[1] for row in x.AB_TOTALS(["A"] * 3, [1, 2, 3], None, list(names))[1:]]

    assert days("Week 10", "week 2", "Week 9") == ["week 2", "Week 9", "Week 10"]
    assert days("Thu", "Fri", "Sat") == ["Thu", "Fri", "Sat"]


def test_a_row_that_adds_up_the_arms_is_refused_but_an_arm_of_that_name_is_not():
    rows = [["arm", "units", "total"], ["A", 1000, 50], ["B", 1000, 90]]
    assert "adds up the arms" in x.AB_DATA([*rows, ["Grand Total", 2000, 140]]).message
    assert len(x.AB_DATA([*rows, ["Total", 1000, 70]])) == 4


def test_amounts_with_no_spread_say_what_is_missing():
    assert (
        "give SDs" in x.AB_UPLIFT([["arm", "units", "total"], ["A", 900, 523.5], ["B", 900, 571.2]]).message
    )
