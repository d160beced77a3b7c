import math

import mpmath
import numpy as np
import pytest
from pytest import approx
from scipy.stats import bernoulli, beta, betabinom

from support.templates import chart_titles, column, filled, run, sentences_on, unmoved_charts
from xlbayes_workbooks.kit import findings
from xlbayes_workbooks.kit.checks import NONE_TESTED
from xlbayes_workbooks.recalc import compute
from xlbayes_workbooks.templates.coin import build
from xlbayes_workbooks.templates.coin.example import TOSSES


def evidence(alpha, beta, heads=70, tails=30):
    return float(mpmath.beta(alpha + heads, beta + tails) / mpmath.beta(alpha, beta))


@pytest.fixture(scope="module")
def first_hundred():
    return compute(filled(build(), first_tosses=100))


@pytest.fixture
def named(first_hundred):
    return first_hundred.named


def test_the_example_is_the_simulation_that_it_says():
    assert [toss == "H" for toss in TOSSES] == list(bernoulli.rvs(p=0.7, size=1000, random_state=1234))


def test_exact_figures(named):
    evidences = [0.5**100, evidence(2, 2), evidence(50, 50), evidence(10, 3), evidence(3, 10)]
    expected = {
        "heads": 70,
        "maximum_likelihood": 0.7,
        "map_estimate": 71 / 102,
        "mean": 72 / 104,
        "bayes_factor_biased": evidences[1] / evidences[0],
        "prob_fair": evidences[0] / sum(evidences[:2]),
        "next_exact_mean": 720 / 104,
    }
    assert {name: named[name] for name in expected} == approx(expected, rel=1e-9)
    assert float(mpmath.betainc(72, 32, 0, named["low"], regularized=True)) == approx(0.025)
    assert column(named["bias_chances"]) == approx([each / sum(evidences[1:]) for each in evidences[1:]])
    assert named["most_probable"] == "Leans to heads"
    assert named["draws_next_exact"][7][0] == approx(0.25462244039395693)


def test_the_findings(named, first_hundred):
    assert findings(named) == [
        "From 70 heads in 100 tosses, the chance of heads is about 69.2% (95% interval 60.1% to 77.7%).",
        "The Bayes factor for biased against fair is 537: extreme evidence for bias. From even odds, the "
        "chance that it is fair (exactly 50%) is 0.2%.",
        "Nine priors put the estimate from 63.8% to 72.4%, all inside its interval. Of their Bayes factors, "
        "8 of 9 favour bias.",
        "Only the first 100 of the 1,000 tosses are used: change N below to use more.",
        "Assumptions that passed a test on this data: no streaks; no drift.",
    ]
    times = evidence(10, 3) / 0.5**100
    assert sentences_on(first_hundred, "Models") == [
        f'Of the five models, the most probable is "Leans to heads": {times:.0f} times as probable as a '
        "fair coin."
    ]


def test_the_curves_are_the_densities_that_they_claim(named):
    x = np.array(column(named["zoom_x"]))
    for name, shapes in {"curve_2": (71, 31), "curve_3": (72, 32), "nine_posteriors_3": (70.5, 40)}.items():
        assert column(named[name]) == approx(beta.pdf(x, *shapes))


def test_typed_totals_replace_the_tosses():
    computed = compute(filled(build(), total_heads=140, total_tosses=250, tosses=["edge"]))
    said = findings(computed.named)
    assert said[0].startswith(f"From 140 heads in 250 tosses, the chance of heads is about {142 / 254:.1%}")
    assert computed.named["bayes_factor_biased"] == approx(evidence(2, 2, 140, 110) / 0.5**250)
    assert "weak evidence for fairness" in said[1]
    assert said[3:] == [
        "Your two totals are used, and the Tosses sheet is not.",
        NONE_TESTED,
        "Assumed, and not tested: no streaks; no drift.",
    ]
    assert column(computed.named["band_mean"])[50::50] == approx([72 / 129, 142 / 254])
    assert sentences_on(computed, "Updating")[0].startswith("Totals have no order")


def test_a_rare_outcome_gets_the_users_words_and_an_axis_that_shows_it():
    cells = {"total_heads": 30, "total_tosses": 2_000_000, "outcome_name": "leaks", "trials_name": "valves"}
    computed = compute(filled(build(), **cells))
    assert computed.failures == []
    assert computed.named["finding_1"].startswith("From 30 leaks in 2,000,000 valves, the chance of leaks")
    x, density = (column(computed.named[name]) for name in ("zoom_x", "curve_3"))
    assert np.trapezoid(density, x) == approx(1, abs=0.002)
    assert sum(each > max(density) / 10 for each in density) > 15
    labels = [label for label in column(computed.named["zoom_labels"]) if label.strip()]
    assert labels == ["0.000%", "0.001%", "0.002%", "0.003%", "0.004%", "0.005%"]
    assert not any("heads" in title.lower() for title in chart_titles(computed))


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"total_heads": 140}, "Type both totals"),
        ({"total_heads": 250, "total_tosses": 140}, "There are more heads than tosses."),
        ({"tosses": []}, "Type two totals on Summary, or fill"),
    ],
)
def test_totals_that_cannot_be_are_refused(cells, cause):
    assert cause in run(build(), **cells)["status"]


def test_one_toss_leaves_fair_the_most_probable():
    computed = compute(filled(build(), tosses=["H"], weight_1=3))
    said = findings(computed.named)
    assert said[0].startswith("From 1 in 1, the chance of heads is about 60%")
    assert "From your prior odds, the chance that it is fair (exactly 50%) is 75.0%." in said[1]
    assert "so the prior matters" in said[2]
    assert said[3] == "All of the Tosses sheet is used."
    assert sentences_on(computed, "Models") == ['Of the five models, the most probable is "Fair".']
    assert {"1. Heads, giving Beta(3, 2)", "No more data"} <= chart_titles(computed)


def test_updating_toss_by_toss(named):
    assert named["milestone_posteriors"][-1] == ["Beta(339, 165)"]
    assert column(named["step_titles"])[3:5] == ["3. Heads, giving Beta(5, 2)", "4. Tails, giving Beta(5, 3)"]
    seen = [int(count) for count in column(named["band_tosses"])]
    assert set(seen) == set(range(101))
    assert column(named["band_mean"]) == approx(
        [(2 + TOSSES[:count].count("H")) / (4 + count) for count in seen]
    )


def test_a_short_untidy_column_of_the_users_own():
    named = run(
        build(), tosses=["Result", "yes", None, " No ", "YES", "yes", "no", "yes"], first_tosses=4, weight_1=3
    )
    assert (named["heads"], named["tosses_used"], named["tosses_given"]) == (3, 4, 6)
    assert named["posterior_odds"] == approx(evidence(2, 2, 3, 1) / 0.5**4 / 3)
    assert named["checks_pass"]
    unmoved = {title.split()[0] for title in unmoved_charts("coin", named) if "step_titles" not in title}
    assert unmoved == {"Eight", "alpha"}  # the galleries


def test_long_streaks_withhold_the_findings():
    named = run(build(), tosses=([1] * 10 + [0] * 10) * 5)
    assert (named["tosses_used"], named["switches_observed"]) == (100, 9)
    assert named["status"].startswith("CHECK FAILS: The tosses run in streaks")


def test_mild_streaks_raise_a_warning():
    named = run(build(), tosses=list("HHHTTT" * 14 + "HHTT" * 4))
    assert named["status"].startswith("WARNING: The tosses run in streaks")


def test_an_unreadable_toss_withholds_the_findings_and_is_named():
    said = findings(run(build(), tosses=["H", "T", "edge", "H"]))
    assert said[0] == "No finding: a check fails."
    assert "edge" in said[1]


def test_a_report_from_huge_totals():
    named = run(build((70_000, 100_000)))
    assert named["log_bayes_factor"] == approx(
        float(mpmath.log(mpmath.beta(70_002, 30_002) * 6)) + 100_000 * math.log(2), rel=1e-10
    )
    assert named["finding_1"].endswith("is about 70.00% (95% interval 69.71% to 70.28%).")
    assert named["checks_warnings"] == 0


def test_a_bayes_factor_at_odds_with_the_interval_is_explained():
    named = run(build(), total_heads=30, total_tosses=20_000, fair=0.0005, prior_alpha=20, prior_beta=20)
    assert named["finding_2"].startswith("Fair (exactly 0.05%) is outside that interval, yet has a chance of")


def test_the_prediction_in_words(first_hundred):
    low, high = betabinom.ppf([0.025, 0.975], 10, 72, 32)
    assert sentences_on(first_hundred, "Samples") == [
        f"Expect about 6.9 heads in the next 10 tosses, and from {low:.0f} to {high:.0f} with a chance of at "
        "least 95%."
    ]


def test_all_pasted_tosses_are_used_unless_a_number_is_typed():
    tosses = list("HHTHTTTHHTTTHTHH" * 20)
    named = run(build(), tosses=tosses)
    assert (named["heads"], named["tosses_used"]) == (160, 320)
    assert run(build(), tosses=tosses, first_tosses=100)["tosses_used"] == 100


@pytest.mark.parametrize(
    ("heading", "name", "counted", "word"),
    [
        ([], "failures", 2, "Fail"),
        (["failures"], "defective parts", 2, "Fail"),
        (["result"], "fault-free parts", 10, "Pass"),
    ],
)
def test_the_name_says_which_side_is_counted(heading, name, counted, word):
    parts = ["Pass"] * 7 + ["Fail", "Pass", "Pass", "Fail", "Pass"]
    named = run(build(), tosses=[*heading, *parts], outcome_name=name, prior_alpha=1, prior_beta=3)
    assert (named["heads"], named["tosses_used"]) == (counted, 12)
    assert named["finding_4"].endswith(f'Each "{word}" is counted among the {name}.')
    assert named["trend_observed"] == approx(np.corrcoef(range(12), [each == word for each in parts])[0, 1])
