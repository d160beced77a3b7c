"""Every sentence of the reliability workbook, in each of its forms."""

import numpy as np
import pytest
from scipy import stats

from support.templates import chart_titles, column, example, filled, run, sentences_on
from xlbayes_workbooks.recalc import compute
from xlbayes_workbooks.templates import lifetimes, reliability
from xlbayes_workbooks.templates._groups import Tally
from xlbayes_workbooks.templates.reliability import Fleet, Life


def counts(*records, **others):
    return Fleet([Tally(*record) for record in records], "leaks", "days", "valve", **others)


def evenly(shape, count=40, scale=1000):
    return stats.weibull_min(shape, scale=scale).ppf((np.arange(count) + 0.5) / count).round(3).tolist()


def lives(ages, running=(), **others):
    rows = [*(Life(age, 1, 0) for age in ages), *(Life(age, 0, units) for age, units in running)]
    return Fleet([], "leaks", "days", lives=rows, **others)


def repairs(shape):
    return lives((1000 * (np.arange(1, 41) / 41) ** (1 / shape)).tolist(), [(1000, 4)], repaired=True)


def groups(first, second):
    units = [Tally(name, sum(ages), len(ages)) for name, ages in (("A", first), ("B", second))]
    rows = [Life(age, 1, 0, at) for at, ages in enumerate((first, second)) for age in ages]
    return Fleet(units, "leaks", "days", "brand", rows)


def said(fleet, **inputs):
    computed = compute(filled(reliability.build(fleet), **inputs))
    assert computed.failures == []
    named = computed.named
    sentences = [text for name, text in named.items() if name.startswith(("finding_", "status"))]
    return "\n".join(
        [*sentences, *sentences_on(computed, "Outlook"), *sentences_on(computed, "Demonstration")]
    )


WEAK_BATCH = [*evenly(1, 20, 10), *evenly(8, 60)]
CASES = {
    "one unit": (
        counts(("A", 950, 9)),
        {"mission": 10, "next_exposure": 100},
        "The mean time between leaks is 100 days, and 95% sure to exceed 63.0.",
        "From 9 leaks in 950 days, the rate is 1.00 per 100 days (95% interval 0.47 to 1.73).\n",
        "in a mission of 10 days is 90.5% (84.1% to 95.4%). In the next 100 days, expect 1.0 (0 to 4).",
        "There is only one valve.",
        "With the prior Flat instead of Jeffreys, the bound on the MTBF moves by 4.0%.",
        "Assumed, and not tested: a constant rate; leaks that come one at a time",
    ),
    "no failure": (
        counts(("A", 1000, 0)),
        {},
        "With no leaks yet, the mean time between them is 95% sure to exceed 521 days.",
        "WARNING: With fewer than 3 failures",
    ),
    "one failure, at a high rate": (
        counts(("A", 2, 1)),
        {},
        "From 1 leak in 2 days, the rate is 0.75 per day (",
    ),
    "clustered": (
        counts(("A", 950, 90), dispersion=3),
        {},
        "That allows for 3.0 times the variance of chance.",
    ),
    "alike": (counts(("A", 900, 9), ("B", 900, 10)), {}, "Of 2, no valve is clearly better or worse"),
    "one is worse": (
        counts(("A", 100, 60), ("B", 2000, 10), ("C", 2000, 12)),
        {},
        "Rates differ by valve: of 3, 1 is clearly worse than the fleet and 2 clearly better. Highest is A,",
    ),
    "two are worse": (
        counts(("A", 100, 60), ("B", 100, 70), ("C", 2000, 12)),
        {},
        "2 are clearly worse than the fleet and 1 clearly",
    ),
    "wear": (
        lives(evenly(3)),
        {"mission": 200, "rate_prior": "Gamma(0.5, 1)"},
        "These wear out: 10% fail by 4",
        "the Weibull shape is 2.9",
        "where 1 is a constant rate.",
        "in a mission of 200 days is 9",
        "%).\nA constant rate would have put that mission at 79.8%.",
        "The prior Gamma(0.5, 1) is for a constant rate",
        "passed a test on this data: a Weibull curve.",
        "). Only if no survivors were left out.\n",
        "Assumed, and not tested: that every unit has failed.",
        "if the average rate holds.",
        "These plans assume a constant rate, so they do not hold",
    ),
    "wear, with survivors": (
        lives(evenly(3)[:20], [(885, 20)]),
        {"mission_start": 300, "next_exposure": 2000},
        "days from an age of 300 is",
        "If those still running share 2,000 more days, expect 4.",
        "among those still running.",
        ").\nFrom 20 leaks",
        "Assumed, and not tested: withdrawals unrelated to a unit's state.",
    ),
    "early failure": (lives(evenly(0.5)), {}, "These fail young: 10% fail by 1"),
    "very few fail": (
        lives([0.01, 0.1, 0.5, 1, 3, 6, 12, 25, 45, 80], [(100, 990)]),
        {},
        "These fail young: only 1.0% fail by 100 days, the oldest",
    ),
    "constant": (
        lives(evenly(1)),
        {},
        "The mean time between leaks is 9",
        "No clear sign of wear or early failure: the Weibull shape is 0.99",
        "passed a test on this data: a constant rate.",
    ),
    "too few": (
        lives([5, 9], [(20, 3)]),
        {},
        "This record cannot show whether",
        "not tested: a constant rate;",
    ),
    "a Weibull by choice": (lives(evenly(1)), {"life_model": "Weibull"}, "By a Weibull fit: 10% fail by"),
    "a constant rate by choice": (
        lives(evenly(3)),
        {"life_model": "constant rate"},
        "The rate changes with age: the Weibull shape is 2.9",
        "WARNING: The rate clearly changes with age",
    ),
    "the data by choice": (
        lives(evenly(3)),
        {"life_model": "observed"},
        "From the data alone: 10%",
        "up to an age of 1,636.",
    ),
    "a weak batch": (
        lives(WEAK_BATCH),
        {"mission": 200},
        "From the data alone: 10% fail by 4.70 days",
        "since no Weibull curve follows them.",
        "200 days is 75.0%",
        "passed a test on this data: a mission within the ages",
    ),
    "beyond a weak batch": (
        lives(WEAK_BATCH, [(1300, 5)]),
        {"mission": 1400},
        "No finding",
        "CHECK FAILS: Survival is read off the data, which end at 1300 days",
    ),
    "far beyond the data": (lives(evenly(3)), {"mission": 9000}, "WARNING: The mission runs far beyond"),
    "repairs that speed up": (
        repairs(2),
        {},
        "Leaks come faster with age: the mean time between them is now 4",
    ),
    "repairs that slow down": (
        repairs(0.5),
        {},
        "Leaks come slower with age: the mean time between them is now 19",
    ),
    "repairs as observed": (
        repairs(1),
        {"life_model": "observed", "mission_start": 0},
        "Leaks may depend on age: the mean time between them is 99",
    ),
    "repairs in two bursts": (
        lives([*range(1, 31), *range(970, 1000)], [(1000, 4)], repaired=True),
        {},
        "CHECK FAILS: The rate changes with age in a way that no Weibull curve follows",
    ),
    "brands that differ": (
        groups(evenly(3, 20, 3000), evenly(3, 20)),
        {},
        "By brand, B has the shortest B10 life (4",
        "days) and A the longest (1,4",
        ").\n\n",  # no word of overlap, nor of a prior that was left alone
    ),
    "brands that wear out, in a mix that seems not to": (
        groups(evenly(3, 15, 6000), evenly(3, 15)),
        {},
        "These wear out: 10% fail by",
        "Only for this mix of groups.",
        "the Weibull shape within each brand averages",
        "Their mix is read off the data.",
    ),
    "brands with constant rates, in a mix that seems to fail young": (
        groups(evenly(1, 30, 20_000), evenly(1, 30)),
        {},
        "From the data alone: 10% fail by",
        "within each brand averages",
    ),
    "a brand with no failure": (
        Fleet(
            [Tally("A", sum(evenly(3, 20)), 20), Tally("B", 45_000, 0)],
            "leaks",
            "days",
            "brand",
            [*(Life(age, 1, 0) for age in evenly(3, 20)), Life(1500, 0, 30, 1)],
        ),
        {},
        "Only for this mix of groups.",
    ),
    "brands alike": (groups(evenly(3, 20), evenly(3, 20, 1100)), {}, "though all their intervals overlap."),
    "a brand too small to fit": (
        groups(evenly(3), [900]),
        {},
        "That is on average rates, whatever their ages.",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_what_the_workbook_says(case):
    fleet, inputs, *phrases = CASES[case]
    text = said(fleet, **inputs)
    assert [phrase for phrase in phrases if phrase not in text] == [], text


def test_the_classical_plan_stands_beside_ours():
    computed = compute(filled(reliability.build(counts(("A", 950, 9))), target_mtbf=80))
    ours, classical = (40 * stats.chi2.ppf(0.9, 2 * np.arange(8) + extra) for extra in (1, 2))
    for name, sizes in (("fresh_sizes", ours), ("classical_sizes", classical)):
        assert column(computed.named[name]) == pytest.approx(sizes)
        assert column(computed.named[f"{name}_at_limit"]) == pytest.approx(
            stats.poisson.cdf(range(8), sizes / 80)
        )
    record, first, second = sentences_on(computed, "Demonstration")
    assert record.endswith(f"exceeds 80 days is {stats.gamma.cdf(950 / 80, 9.5):.1%}.")
    assert first.endswith(
        "takes 108 days with no failure. A design just at the limit has a 26% chance of passing that."
    )
    assert second.startswith("The classical plan takes 184 days, and holds that chance to 10%.")


def test_the_chance_of_meeting_a_target_follows_the_curve():
    fleet = lives(evenly(3))
    named = run(reliability.build(fleet))
    for end, chance in (("mtbf_low", 0.975), ("mtbf_high", 0.025)):
        assert run(reliability.build(fleet), target_mtbf=named[end])["prob_meets_target"] == pytest.approx(
            chance
        )


def test_an_unclear_test_leaves_room_for_mild_wear():
    named = run(reliability.build(lives(evenly(1.3, 15))), mission=100)
    truth = stats.weibull_min(1.3, scale=1000)
    assert named["life_in_use"] == "constant rate"
    assert np.exp(-100 * named["rate_low"]) < truth.sf(100) < named["survival_high"]
    assert named["b10_life"] == pytest.approx(truth.ppf(0.1), rel=0.1)


def test_axes_carry_the_users_words():
    assert {"Failures per 10,000 hours", "Length, in hours"} <= chart_titles(example("reliability")[2])
    assert "Age, in hours" in chart_titles(example("lifetimes")[2])


@pytest.mark.parametrize(
    ("cells", "advice"),
    [
        ({"life_ages": [5, None], "life_failed": [1, 1], "life_running": []}, "row 6, needs an age"),
        ({"life_ages": [5, 9], "life_failed": [1], "life_running": []}, "row 6, needs an age"),
        ({"life_ages": [5, 9], "life_failed": [1, 0], "life_running": []}, "put 1 under Still running"),
        ({"life_ages": [5, 9], "life_failed": [0, 1], "life_running": [0, 0]}, "row 5, needs an age"),
        ({"life_ages": [5, 9], "life_failed": [1, "F"], "life_running": []}, "row 6, needs an age"),
        ({"life_ages": [5, 9], "life_failed": [1, 0.5], "life_running": []}, "whole number"),
    ],
)
def test_a_slip_among_the_lives_is_named(monkeypatch, cells, advice):
    monkeypatch.setattr(lifetimes, "_CAPACITY", 25)
    assert advice in run(lifetimes.build(), **cells)["status"]


def test_the_template_takes_failures_found_at_inspections(monkeypatch):
    monkeypatch.setattr(lifetimes, "_CAPACITY", 25)
    life, looks = stats.weibull_min(2.5, scale=1000), [0, 800, 1100, 1400]
    *found, left = np.diff(np.round(3000 * life.cdf([*looks, np.inf]))).tolist()
    cells = {
        "life_ages": looks[1:],
        "life_failed": found,
        "life_running": [0, 0, left],
        "life_since": looks[:-1],
    }
    named = run(lifetimes.build(), **cells)
    assert named["b10_life"] == pytest.approx(life.ppf(0.1), rel=0.01)
    assert named["exposure"] == pytest.approx(3000 * life.expect(lambda age: min(age, 1400)), rel=0.002)


def test_a_group_that_no_weibull_fits_is_read_off_its_data():
    named = run(reliability.build(groups(evenly(3), WEAK_BATCH)))
    tenth = sorted(WEAK_BATCH)[-(-len(WEAK_BATCH) // 10) - 1]
    assert column(named["group_b10_lives"]) == pytest.approx(
        [1000 * (-np.log(0.9)) ** (1 / 3), tenth], rel=0.05
    )


def test_the_shape_within_groups_has_the_precision_of_all_their_failures():
    named = run(reliability.build(groups(evenly(3, 100, 6000), evenly(3, 100))))
    half_width = 1.96 * np.sqrt(6 / 200) / np.pi  # of the log of a shape, with no survivor
    assert [named[f"within_shape{end}"] for end in ("_low", "", "_high")] == pytest.approx(
        3 * np.exp([-half_width, 0, half_width]), rel=0.01
    )
