import re

import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm

from support.templates import chart_titles, column, example, filled, run, sentences_on
from xlbayes_workbooks.kit import findings
from xlbayes_workbooks.recalc import compute
from xlbayes_workbooks.templates.regression import build

NO_EXAMPLE = {"sizes": [], "predictor_2": [], "case_1": [], "case_2": [], "case_sizes": []}


def numbers(grid):
    return np.array([cell for cell in column(grid) if isinstance(cell, float)])


def test_the_example_agrees_with_a_grid():
    named = example("regression")[2].named
    accepted, offers, discount, days = (
        numbers(named[name]) for name in ("outcome", "sizes", "predictor_1", "predictor_2")
    )
    grid = np.stack(
        np.meshgrid(np.linspace(-5, 1, 50), np.linspace(0.03, 0.25, 50), np.linspace(-0.045, 0.035, 50)), -1
    ).reshape(-1, 3)
    log_odds = grid @ [np.ones(16), discount, days]
    log_likelihood = (accepted * log_odds - offers * np.logaddexp(0, log_odds)).sum(1)
    weights = np.exp(log_likelihood - log_likelihood.max())
    mean = np.average(grid, 0, weights)
    sd = np.average((grid - mean) ** 2, 0, weights) ** 0.5
    assert (numbers(named["flat_mean"]) - mean) / sd == approx(0, abs=0.1)
    # The default priors take off the small-sample bias that the grid's flat ones leave in.
    chances = 1 / (1 + np.exp(-mean @ [np.ones(16), discount, days]))
    scaled = np.sqrt(offers * chances * (1 - chances))[:, None] * np.c_[np.ones(16), discount, days]
    made_up = 2 * (np.linalg.qr(scaled)[0] ** 2).sum(1)
    blended = offers * (accepted + made_up * accepted.sum() / offers.sum()) / (offers + made_up)
    unbiased = np.average(grid, 0, weights * np.exp(log_odds @ (blended - accepted)))
    assert (numbers(named["coefficients"]) - unbiased) / sd == approx(0, abs=0.1)
    assert (numbers(named["vi_mean"]) - numbers(named["coefficients"])) / sd == approx(0, abs=0.1)
    assert numbers(named["draws_mcmc"]).std() == approx(sd[1], rel=0.15)
    chance_at_30 = np.average(1 / (1 + np.exp(-grid @ [1, 30, days.mean()])), weights=weights)
    assert named["curve_median"][-1][0] == approx(chance_at_30, abs=0.01)
    assert set(zip(column(named["points_x"]), column(named["points_y"]), strict=True)) == set(
        zip(discount, accepted / offers, strict=True)
    )


def test_a_linear_model_with_a_text_predictor():
    rng = np.random.default_rng(1)
    year, is_south = np.arange(1990.0, 2020), np.arange(30) % 2
    sales = 3 * year + 10 * is_south + rng.normal(size=30)
    regions = [("north", "south")[each] for each in is_south]
    data = {"outcome": ["Sales", *sales], "predictor_1": ["Region", *regions], "predictor_3": ["Year", *year]}
    computed = compute(filled(build(), **NO_EXAMPLE, **data, family="linear", focus=3))
    named = computed.named
    assert sentences_on(computed, "Sampling") == [
        "This model is computed exactly, so its draws are independent."
    ]
    assert "on this data: even scatter; a steady effect of Year." in named["status"]
    assert named["finding_2"].count("the fitted average goes") == 1
    least_squares = np.linalg.lstsq(np.column_stack([np.ones(30), is_south, year]), sales)[0]
    assert column(named["terms"])[:5] == ["Intercept", "Region: south", "Year", "Residual SD", ""]
    assert numbers(named["flat_mean"])[:3] == approx(least_squares)
    assert named["finding_1"].startswith(
        f"Each extra unit of Year changes Sales by about {least_squares[2]:.2f}"[:-1]
    )
    assert named["finding_2"].startswith("As Year goes from 1990 to 2019")
    assert named["checks_warnings"] == 0


def test_the_findings():
    assert [re.sub(r"\d+\.\d+", "#", each) for each in findings(example("regression")[2].named)] == [
        "Each extra unit of Discount (%) multiplies the odds of Accepted by about # (95% interval # to #).",
        "As Discount (%) goes from 0 to 30, the fitted chance goes from #% to #%, with the other predictors "
        "at typical values.",
        "From 16 rows of Accepted out of Offers made, the interval excludes 0 for 1 of 2 predictor terms. "
        "These are associations, and "
        "causes only if the predictors were set by experiment.",
        "With flat priors the headline figure is #, so the choice of prior matters little.",
        "Assumptions that passed a test on this data: the spread of counts; a steady effect of Discount (%).",
        "Assumed, and not tested: independent rows.",
    ]
    assert {"Discount (%)", "Accepted / Offers made"} <= chart_titles(example("regression")[2])


def test_overdispersed_counts_by_category_get_the_intervals_of_a_quasi_poisson_fit():
    counts = np.array([[0, 40, 1, 35, 24] * 4, [70, 2, 50, 3, 75] * 4])
    data = {
        "outcome": ["Claims", *counts.T.ravel().tolist()],
        "predictor_1": ["Region", *["west", "North"] * 20],
    }
    computed = compute(filled(build(), **NO_EXAMPLE | {"case_1": ["North"]}, **data, family="poisson"))
    named, means = computed.named, counts.mean(1, keepdims=True)
    spread = ((counts - means) ** 2 / means).sum() / 38
    error = (spread * (1 / counts.sum(1)).sum()) ** 0.5
    assert (named["focus_low"], named["focus_high"]) == approx(
        np.log(0.5) + 1.96 * error * np.array([-1, 1]), abs=0.05
    )
    assert named["finding_1"].startswith(
        "Region: west, against North, multiplies the rate of Claims by about 0.5"
    )
    assert re.fullmatch(
        r"As Region goes from North to west, the fitted rate goes from [34].* to [12].*\d\.",
        named["finding_2"],
    )
    assert named["reference_note"] == "Categories are set against Region: North."
    assert named["status"].endswith("extra spread, which is allowed for.")
    assert named["category_above"][0][0] == approx(40 * np.expm1(1.96 * (spread / 800) ** 0.5), rel=0.1)
    assert named["chances_above_zero"][1][0] == approx(norm.cdf(np.log(0.5) / error), rel=0.7)
    assert named["predicted_high"][0][0] == approx(
        named["category_median"][0][0] + named["category_above"][0][0]
    )
    assert named["predicted_next_low"][0] == ["not known"]
    assert column(named["points_x"])[1:3] == [2, 1]
    assert "Region: 1 North, 2 west" in chart_titles(computed)


@pytest.mark.parametrize(
    ("outcome", "warning"),
    [
        (lambda x, noise: (x - 0.3) ** 2 + noise / 20, "The effect of Dose bends"),
        (lambda x, noise: 9 * x + noise * x**2, "The scatter of Yield changes with its level"),
    ],
)
def test_a_straight_line_with_even_scatter_is_tested(outcome, warning):
    x, noise = np.linspace(0, 1, 80), np.random.default_rng(2).normal(size=80)
    data = {"outcome": ["Yield", *outcome(x, noise)], "predictor_1": ["Dose", *x]}
    assert run(build(), **NO_EXAMPLE, **data, family="linear")["status"].startswith(f"WARNING: {warning}")


def test_separated_outcomes_in_words_lean_on_the_priors():
    data = {"outcome": ["Bought", *["N"] * 6, *["Y"] * 6], "predictor_1": ["Visits", *range(12)]}
    named = run(build(), **NO_EXAMPLE, **data)
    assert column(named["points_y"])[1:13] == [0] * 6 + [1] * 6
    assert named["finding_4"].endswith("so the finding leans on the priors.")


def test_the_sampler_and_its_rivals_in_words():
    computed = example("regression")[2]
    assert sentences_on(computed, "Sampling")[0].startswith("The largest R-hat is 1.00")
    assert all(
        re.search(r"Its Pareto k is -?0\.\d\d\.$", each) for each in sentences_on(computed, "Three methods")
    )
    assert computed.named["reference_note"].endswith("on the scale of log odds.")
    doubted = example("regression")[1]["Three methods"]["A3"].value.replace("INDEX(vi_k,1)", "0.8")
    assert computed.evaluate(doubted).endswith("0.80, so do not rely on its far tails.")


def test_a_strong_prior_matters():
    named = run(build(), own_priors=[None, "Normal(0, 0.01)"])
    assert named["finding_4"].endswith("so the choice of prior matters.")
    intercept, discount, days = column(named["priors_used"])[:3]
    assert intercept.endswith("), at average predictors")
    assert discount == "Normal(mean=0, sd=0.01)"
    assert days.startswith("Normal(mean=0, sd=")


def test_a_predictor_with_no_data_withholds_the_findings():
    assert findings(run(build(), focus=4)) == [
        "No finding: a check fails.",
        "CHECK FAILS: The predictor chosen on Summary needs a name and some data on Data.",
    ]


BOUGHT = [0, 0, 1, 0, 1, 0, 1, 1] * 10
DISCOUNTS = ["discount", *[0.05, 0.07, 0.08, 0.1, 0.12, 0.13, 0.15, 0.17] * 10]


def on_discount(outcome, **cells):
    computed = compute(
        filled(build(), **{"sizes": [], "predictor_2": []} | cells, outcome=outcome, predictor_1=DISCOUNTS)
    )
    assert computed.failures == []
    return computed.named


def test_a_predictor_among_the_trials_fails_a_check():
    named = on_discount(["bought", *BOUGHT], sizes=["age", *range(20, 100)])
    assert named["checks_summary"].startswith('CHECK FAILS: Each row of Data has one yes or no, yet "age"')
    rare = on_discount(["bought", *[0] * 76, 1, 0, 1, 1], sizes=["offers", *range(20, 100)])
    assert rare["finding_3"].startswith("From 80 rows of bought out of offers,")


@pytest.mark.parametrize(
    ("heading", "sign", "name"), [("failure", 1, "failure"), ("result", -1, "result being Pass")]
)
def test_the_headline_names_the_outcome_and_a_step_within_the_data(heading, sign, name):
    named = on_discount([heading, *("Fail" if each else "Pass" for each in BOUGHT)])
    opening = f"Each extra 0.01 of discount multiplies the odds of {name} by about "
    factor = float(named["finding_1"].removeprefix(opening).split()[0])
    assert factor == approx(np.exp(0.01 * named["focus_mean"]), abs=0.006)
    assert np.sign(named["focus_mean"]) == sign
    assert column(named["rows_y"])[1:81] == [each if sign > 0 else 1 - each for each in BOUGHT]


def test_a_row_of_totals_is_not_among_the_rows():
    cells = {"outcome": ["y", 1, 3, 2, 6, 12], "predictor_1": ["x", 1, 2, 3, 4, 10], "sizes": []}
    named = run(build(), family="linear", predictor_2=["shop", *"abab", "Total"], **cells)
    assert (named["rows_used"], named["focus_most"], named["typical_1"]) == (4, 4, 2.5)
