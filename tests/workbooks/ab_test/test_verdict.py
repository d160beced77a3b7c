"""Every branch of every sentence of a report. With 10,000 users an arm, 100 more wins is about 2.3 errors."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from support.experiments import amounts, report, said, shares, total_of
from support.templates import column
from xlbayes import parse
from xlbayes_workbooks.templates.ab_test import Assumption, Metric, Total

WINNER = shares("sales", 1000, 1200)
CHANCE = r"\d+\.\d%"


def stays(*wins, limit=-0.03):
    return shares("stays", *wins, guardrail=limit)


def spread(count, mean, sd):
    """Values with just that mean and SD."""
    return mean + sd * stats.zscore(stats.norm.ppf((np.arange(count) + 0.5) / count), ddof=1)


VERDICTS = {
    "a clear winner": ([WINNER], {}, r"Ship\. B is best for sales: the chance is over 99\.9%\."),
    "lowest is best": ([shares("churn", 1200, 1000, best="lowest")], {}, r"Ship\. B is best for churn: .*"),
    "guardrails hold": ([WINNER, stays(8000, 8000)], {}, r"Ship\. B is best .*, and every guardrail holds\."),
    "a ceiling holds": ([WINNER, stays(8000, 7000, limit=0.03)], {}, r"Ship\. .* every guardrail holds\."),
    "a worse metric with no guardrail": (
        [WINNER, shares("stays", 8000, 7000)],
        {},
        r"Ship\. .* over 99\.9%\.",
    ),
    "just over the bar": (
        [shares("sales", 1000, 1105)],
        {},
        r"Ship\. B is best for sales: the chance is 99\.2%\.",
    ),
    "just under it": (
        [shares("sales", 1000, 1095)],
        {},
        r"Hold\. B is probably best for sales: the chance is 98\.6%, and shipping needs 99%\.",
    ),
    "a lower bar": ([shares("sales", 1000, 1080)], {"ship_chance": 0.95}, r"Ship\. .* 96\.8%\."),
    "no winner at 80%": (
        [shares("sales", 1000, 1036)],
        {},
        r"Hold\. No clear winner for sales: B leads, and its chance of being best is 80\.0%\.",
    ),
    "nor at 94%": ([shares("sales", 1000, 1068)], {}, r"Hold\. No clear winner .* 94\.\d%\."),
    "the control leads": (
        [shares("sales", 1000, 990)],
        {},
        rf"Hold\. No clear winner for sales: A leads, .* {CHANCE}\.",
    ),
    "the control wins": (
        [shares("sales", 1200, 1000)],
        {},
        r"Stop\. A is best for sales: the chance is over 99\.9%\. Keep it\.",
    ),
    "nothing to gain": (
        [shares("sales", 100_000, 100_100, users=10**6)],
        {},
        r"Stop\. Keep A: no variant is likely to gain enough in sales to matter\.",
    ),
    "a small gain that is nearly proved": (
        [shares("sales", 500_000, 501_400, users=10**6)],
        {},
        r"Hold\. B is probably best .*",
    ),
    "a broken guardrail": (
        [WINNER, stays(8000, 7500)],
        {},
        r"Stop\. B is better for sales, but breaks the guardrail on stays\.",
    ),
    "a broken ceiling, and no gain": (
        [shares("sales", 1000, 1010), stays(8000, 8500, limit=0.03)],
        {},
        r"Stop\. B breaks the guardrail on stays\.",
    ),
    "a guardrail in doubt": (
        [WINNER, stays(8000, 7850)],
        {},
        r"Hold\. B is best for sales, but may break the guardrail on stays\.",
    ),
    "a guardrail that is no ratio": (
        [WINNER, amounts("profit", spread(50, 0, 1), spread(50, 5, 1), guardrail=-0.03)],
        {},
        r"Hold\. .* may break the guardrail on profit\.",
    ),
    "a sound runner-up": (
        [shares("sales", 1000, 1400, 1200), stays(8000, 7000, 8000)],
        {},
        r"Hold\. B is better for sales, but breaks the guardrail on stays\. "
        r"Consider C, which is better and breaks none\.",
    ),
    "an open runner-up": (
        [shares("sales", 1000, 1400, 1020), stays(8000, 7000, 8000)],
        {},
        r"Hold\. B .* breaks the guardrail on stays\. The other variants are not settled yet\.",
    ),
    "two winners": (
        [shares("sales", 1000, 1200, 1210)],
        {},
        rf"Hold\. 2 variants beat A for sales, but none is clearly best: C leads, at {CHANCE}\.",
    ),
    "counts of unknown spread": (
        [shares("plays", 1000, 1200, outcome="counts")],
        {},
        r"Hold\. B leads for plays\. The chance that it is best is over 99\.9% "
        r"only if the counts are Poisson\.",
    ),
    "an unplanned split": (
        [shares("sales", 1000, 600, users=[10_000, 3000])],
        {},
        r"Hold\. B leads for sales, and its chance of being best is over 99\.9%, but see the warning below\.",
    ),
    "that split, planned": (
        [shares("sales", 1000, 600, users=[10_000, 3000])],
        {"planned_1": 10, "planned_2": 3},
        r"Ship\. .*",
    ),
}


@pytest.mark.parametrize(("metrics", "inputs", "headline"), VERDICTS.values(), ids=VERDICTS)
def test_the_verdict(metrics, inputs, headline):
    named = report(*metrics, **inputs)
    assert re.fullmatch(headline, named["finding_1"])
    assert (named["verdict"], named["ship"]) == (headline[:4].lower(), headline.startswith("Ship"))
    if "break" in headline or "warning" in headline or "Poisson" in headline:
        assert named["safe_to_choose"] is False


@pytest.mark.parametrize(
    ("metrics", "is_safe", "sentence"),
    [
        (
            [WINNER],
            True,
            r"The expected loss from choosing B is under 0\.001% of the control's figure, below",
        ),
        (
            [shares("sales", 1000, 1070)],
            True,
            r"If you cannot wait, little is at risk: the .* B is 0\.0\d+% .*, below",
        ),
        (
            [shares("sales", 1000, 1010)],
            False,
            r"Too soon to choose: the expected loss .* B is 1\.\d% .*, above",
        ),
        ([WINNER, stays(8000, 7850)], False, r"For sales alone, the expected loss .*, below"),
        (
            [shares("plays", 1000, 1200, outcome="counts")],
            False,
            r"Were it not for the warning, .* would be .*, below",
        ),
        (
            [amounts("profit", spread(50, 0, 1), spread(50, 0.1, 1))],
            False,
            r"Too soon .* of one observation's SD, above",
        ),
    ],
)
def test_the_loss_is_on_the_side_of_the_threshold_that_it_says(metrics, is_safe, sentence):
    named = report(*metrics)
    assert re.search(rf"(?m)^{sentence} your threshold of 0\.5%\.$", said(named))
    assert named["safe_to_choose"] is is_safe


def test_the_comparison_is_a_change_or_else_a_difference():
    assert report(WINNER)["finding_2"] == (
        "B is estimated at 12.01% against 10.01% for the control, A: a change of +20.0% "
        "(95% interval +10.9% to +29.9%)."
    )
    named = report(amounts("profit", spread(400, -1, 2), spread(400, -2, 2)))
    assert named["finding_2"].endswith("a difference of -1.00 (95% interval -1.28 to -0.72).")


@pytest.mark.parametrize(("best", "better", "worse"), [("highest", "B", "D"), ("lowest", "D", "B")])
def test_variants_are_sorted_by_what_is_known_of_them(best, better, worse):
    assert report(shares("sales", 1000, 1200, 1010, 800, best=best))["finding_3"] == (
        f"Better than the control: {better}. Not clearly different from the control: C. Worse: {worse}."
    )


def test_the_other_metrics_are_read_in_their_own_directions():
    others = [
        shares("likes", 1000, 1200),
        shares("errors", 1000, 1200, best="lowest"),
        shares("views", 1000, 1000),
        stays(8000, 7000),
        shares("crashes", 0, 0),
    ]
    named = report(WINNER, *others)
    assert "With B: likes +20.0% (better); errors +20.0% (worse); views 0.0% (unclear)." in said(named)
    assert "With B: stays -12.5% (its guardrail of -3% breaks); crashes (no data)." in said(named)
    assert column(named["score_chances"])[1:3] == pytest.approx([1, 0], abs=1e-4)


def daily(wins, sizes, **others):
    wins, sizes = np.broadcast_arrays(wins, sizes)
    cells = [(arm, day) for day in range(wins.shape[1]) for arm in range(len(wins)) if sizes[arm, day]]
    totals = [
        Total("AB"[at[0]], f"day {at[1] + 1}", (), sizes[at], (wins[at], sizes[at]), None) for at in cells
    ]
    return Metric("sales", "yes/no", totals, **others)


def test_a_lead_that_ships_after_three_weeks_is_too_little_after_three_days():
    early, usual = (
        report(daily([[2100 // days] * days, [2268 // days] * days], 21000 // days)) for days in (3, 21)
    )
    assert early["leader_prob_best"] == pytest.approx(usual["leader_prob_best"], abs=1e-4)
    assert (early["verdict"], usual["verdict"], usual["ship_bar"]) == ("hold", "ship", 0.99)
    assert early["finding_1"].endswith("shipping needs 99.99% after 3 days.")


def test_how_much_longer():
    named = report(daily([[100] * 10, [107] * 10], 1000))
    # The bar is at its lowest when that time is up.
    more = (stats.norm.ppf(0.99) / stats.norm.ppf(named["prob_beats_control"])) ** 2 - 1
    assert named["more_data"] == pytest.approx(more, rel=1e-3)
    assert (
        named["finding_3"]
        == "To settle it, the test is likely to need about 11 more days (21,000 more users)."
    )
    assert column(named["day_lows"])[-1] == pytest.approx(named["uplift_low"])


@pytest.mark.parametrize(
    ("metrics", "sentence"),
    [
        (
            [shares("sales", 100, 101, users=1000)],
            "On the figures so far, settling it is likely to take over 10 times as much data again.",
        ),
        # The guardrail's interval reaches 1.38 points down, and its limit is 1 point off: 91% more.
        ([WINNER, stays(8000, 7840)], "To settle it, the test is likely to need about 18,000 more users."),
        # The loss of 0.4 standard errors, or 0.85%, must fall to 0.5%: 1.9 times more.
        (
            [shares("sales", 4000, 4000, users=40_000)],
            "To settle it, the test is likely to need about 150,000 more users.",
        ),
    ],
)
def test_what_else_may_settle_it(metrics, sentence):
    assert report(*metrics)["finding_3"] == sentence


def test_a_settled_test_has_no_forecast():
    named = report(WINNER)
    assert (named["more_data"], "settl" in said(named)) == ("", False)


def test_a_year_in_users_and_money():
    assert report(WINNER, yearly_units=1e6)["finding_3"] == (
        "With 1,000,000 users a year, B changes sales by +20,000 (+11,000 to +29,000) a year."
    )
    named = report(WINNER, yearly_units=1e6, worth=-5)
    assert named["finding_3"].endswith("a year, worth -100,000 (-140,000 to -57,000).")
    assert named["yearly_worth"] == pytest.approx(-100_000, rel=1e-3)


def test_a_prior_on_the_uplift_shrinks_it_and_can_hold_it_back():
    named = report(WINNER, uplift_prior="Normal(0, 0.02)")
    trust = 0.02**2 / (0.02**2 + 0.9 / 1000 + 0.88 / 1200)
    assert np.log1p(named["uplift"]) == pytest.approx(trust * np.log(1.2), rel=0.003)
    assert named["finding_2"].endswith(" after your prior on it.")
    assert (named["ship"], named["control_mean"]) == (False, pytest.approx(1001 / 10_002))


@pytest.mark.parametrize(
    ("inputs", "sentence"),
    [
        ({}, "Under a sceptical prior the chance that B is best is over 99.9%, so the prior matters little."),
        (
            {"other_prior": "Beta(100000, 900000)"},
            "Under the alternative prior the chance that B is best is 68.0%, so the prior matters.",
        ),
    ],
)
def test_whether_the_prior_matters(inputs, sentence):
    assert sentence in said(report(WINNER, **inputs))


@pytest.mark.parametrize(("mean", "sd"), [(5, 0.5), (0, 4)], ids=["of the figure", "of one observation's SD"])
def test_the_sceptic_of_averages_has_the_sd_that_is_stated(mean, sd):
    prior = parse(report(amounts("spend", spread(900, mean, 40), spread(900, mean, 40)))["other_prior_used"])
    assert (prior.mean(), prior.sd()) == pytest.approx((mean, sd), abs=1e-9)


@pytest.mark.parametrize(
    ("wins", "sentence"),
    [
        ((1000, 1500), "The effect of B really differs by region (a chance of over 99.9%): from +"),
        ((1000, 1180), "The effect of B may differ by region (a chance of "),
        (
            (1000, 1050),
            "There is no sign that the effect of B differs by region: chance alone gives such gaps.",
        ),
        ((1000,), "There is too little data to compare by region."),
    ],
)
def test_whether_segments_differ(wins, sentence):
    totals = [
        Total(arm, None, (region,), 10_000, (each, 10_000), None)
        for region, own in zip(("north", "south"), wins, strict=False)
        for arm, each in (("A", 1000), ("B", own))
    ]
    text = said(report(Metric("sales", "yes/no", totals), about={"by": ["region"]}))
    assert sentence in text
    assert bool(re.search(r"% for north to \+[\d.]+% for south\.", text)) == sentence.startswith("The effect")


def test_many_small_segments_are_gathered():
    totals = [
        Total(arm, None, (f"s{at}",), 100 + at, (10, 100 + at), None) for at in range(40) for arm in "AB"
    ]
    named = report(Metric("sales", "yes/no", totals), about={"by": ["shop"]})
    assert column(named["segment_names_1"]) == ["All others", *(f"s{at}" for at in range(11, 40))]


@pytest.mark.parametrize(
    ("mean", "top", "word", "verdict"),
    [(10, 2000, "decides", "hold"), (20, 200, "sways", "ship"), (10, 17, None, "stop")],
)
def test_one_unit_is_named_with_the_result_without_it(mean, top, word, verdict):
    control, variant = spread(4000, 10, 2), spread(4000, mean, 2)
    named = report(amounts("spend", control, np.append(variant, top)))
    assert named["verdict"] == verdict
    assert ("WARNING: One user decides" in named["status"]) == (word == "decides")
    assert ("One user" in said(named)) == bool(word)
    if word:
        assert named["finding_3"].startswith(
            f"One user {word} spend: the top of B, with {top:,}. Without it B"
        )
        assert named["without_uplifts_1"][1][0] == pytest.approx(mean / 10 - 1, abs=1e-9)
    if word == "decides":
        assert named["finding_3"].endswith("its chance of being better is 50.0%, not 84.0%.")


def test_one_day_of_totals_is_named_with_the_result_without_it():
    wins = np.array([[100, 110, 90, 105] * 3, [104, 102, 95, 104] * 3])
    assert "no deciding day" in report(daily(wins, 1000))["status"]
    wins[:, 4] = 100, 900
    named = report(daily(wins, 1000))
    assert named["finding_3"].startswith(
        "One day decides sales: day 5, with 900 of 1,000 for B. Without it B is"
    )
    assert named["without_observed_1"][1][0] == pytest.approx(1111 / 1115 - 1)
    assert column(named["day_names"]) == [f"day {at}" for at in range(1, 13)]
    assert "leave it out with --where" in named["status"]


def test_without_a_unit_that_hid_the_controls_sign_the_change_is_a_ratio_again():
    named = report(amounts("spend", np.append(spread(400, 10, 2), 90_000), spread(400, 11, 2)))
    assert named["is_relative"] is False
    assert "Without it B is at +10.0% (" in named["finding_3"]


@pytest.mark.parametrize(("limit", "has_doubts"), [(-0.033, False), (-0.036, True), (-0.05, False)])
def test_one_unit_decides_a_guardrail_only_if_it_changes_its_reading(limit, has_doubts):
    # The interval is -3.7% to -1.0%, and without that unit -3.4% to -2.6%.
    spend = amounts("spend", np.append(spread(4000, 10, 1), -250), spread(4000, 9.7, 1), guardrail=limit)
    extreme = replace(spend.extremes[0], total=total_of("A", [-250]))
    named = report(WINNER, replace(spend, extremes=[extreme]))
    assert (named["has_doubts"], named["ship"]) == (has_doubts, limit == -0.05)


def test_revenue_is_split_into_its_parts():
    arms = (
        np.append(np.zeros(2000 - buyers), spread(buyers, order, 5))
        for buyers, order in ((400, 50), (500, 45))
    )
    named = report(amounts("revenue", *arms))
    assert re.search(
        r"any revenue changes by \+25\.0% \(.*\), and the average among them by -10\.0% \(", said(named)
    )
    assert named["order_value_uplift"] == pytest.approx(-0.1)


def test_what_was_allowed_for_is_said():
    swinging = daily([[100, 300, 100, 300], [300, 100, 300, 100]], 1000)
    assert "Allowed for: the gap varies by day 167 times as much as chance gives." in said(report(swinging))
    ramp = daily([[90, 10, 100], [10, 90, 0]], [[900, 100, 1000], [100, 900, 0]])
    named = report(ramp)
    assert "the split varies, so arms are compared within each day, which leaves 67% of the data." in said(
        named
    )
    assert "not tested: the traffic split" in named["status_untested"]
    plays = replace(amounts("plays", *[np.tile([0, 8], 500)] * 2), outcome="counts")
    assert "Allowed for: users vary 4.0 times as much as independent trials." in said(report(plays))
    assert "Allowed for" not in said(report(WINNER))


def with_covariate(gap):
    before, noise = spread(1000, 50, 9), np.tile([-3, 3], 500)
    totals = [total_of(arm, before + noise, before + shift) for arm, shift in (("A", 0), ("B", gap))]
    return report(
        Metric("spend", "averages", totals), about={"covariates": ["before"], "unused": ["age", "os"]}
    )


def test_a_covariate_and_the_unused_columns_are_named():
    named = with_covariate(0)
    assert "Allowed for: before took out 90% of the variance." in said(named)
    assert "Columns not used: age, os." in said(named)
    assert "covariate balance" in named["status"]


def users(count, other):
    totals = [total_of(arm, np.arange(size) % 2) for arm, size in (("A", count), ("B", other))]
    return Metric("sales", "yes/no", totals)


BROKEN = {
    "a covariate that the arm changed": (lambda: with_covariate(2), "A covariate differs"),
    "users who went missing": (lambda: report(users(20_000, 18_800)), "A has 51.5%, not 50.0%"),
    "a plan that was not kept": (lambda: report(WINNER, planned_1=60, planned_2=40), "differ from the plan"),
    "before and after": (
        lambda: report(daily([[9, 0], [0, 30]], [[99, 0], [0, 99]])),
        "No day has data for every arm",
    ),
    "a fault in the rows": (
        lambda: report(WINNER, about={"assumptions": [Assumption("one arm each", False, "Mend it.", True)]}),
        "Mend it.",
    ),
}


@pytest.mark.parametrize(("run", "reason"), BROKEN.values(), ids=BROKEN)
def test_a_broken_assumption_withholds_the_verdict(run, reason):
    named = run()
    assert [named[key] for key in ("checks_pass", "ship", "safe_to_choose", "verdict")] == [False] * 3 + [""]
    assert named["finding_1"] == "No finding: a check fails."
    assert reason in named["status"]


def test_the_status_lists_only_what_this_data_could_show():
    named = report(WINNER)
    assert named["status"].endswith(": the traffic split.")
    assert named["status_untested"].endswith(": independent trials; random assignment.")
    assert report(users(500, 500))["status"] == named["status"]
    assert "the spread between days" in report(daily([[50, 55, 52], [51, 50, 58]], 1000))["status"]
    assert "the spread between users" in report(amounts("spend", [1, 2, 3], [2, 3, 4]))["status"]
    assert "no deciding user" in report(amounts("spend", [1, 2, 3], [2, 3, 4]))["status_untested"]


def test_the_split_is_tested_on_units_and_not_on_their_sessions():
    scatter = [[500.0, 0.0], [0.0, 9000.0]]
    totals = [
        Total(arm, None, (), 1000, (size / 10, size), scatter) for arm, size in (("A", 9000), ("B", 12_000))
    ]
    assert report(Metric("clicks", "yes/no", totals, size_name="sessions"))["split_is_sound"] is True
