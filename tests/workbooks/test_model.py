import numpy as np
import pytest
from pytest import approx
from scipy.special import betaln, logsumexp
from scipy.stats import beta, halfnorm, lognorm, norm

from support.templates import chart_titles, column, example, filled, run, sentences_on
from xlbayes_workbooks.kit import findings
from xlbayes_workbooks.recalc import compute
from xlbayes_workbooks.templates.model import build, data


def lines(prefix, model):
    return {f"{prefix}_names": list(model), f"{prefix}_definitions": list(model.values())}


def fitted(model, rival=None, first=None, second=(), **cells):
    columns = {"column_1": first, "column_2": list(second)} if first else {}
    return compute(
        filled(build(), **lines("model", model), **lines("rival_model", rival or {}), **columns, **cells)
    )


def test_the_example_agrees_with_a_grid():
    computed = example("model")[2]
    named = computed.named
    sales, spend = (np.array(column(named[name])[1:21]) for name in ("column_1", "column_2"))
    axes = np.linspace(90, 170, 70), np.linspace(3, 20, 70), np.linspace(2.5, 16, 50)
    ceiling, half, noise = np.meshgrid(*axes, indexing="ij")
    expected = ceiling[..., None] * spend / (half[..., None] + spend)
    log_density = norm.logpdf(sales, expected, noise[..., None]).sum(-1) + halfnorm.logpdf(noise, scale=10)
    log_density += lognorm.logpdf(ceiling, 0.7, scale=100) + lognorm.logpdf(half, 1, scale=10)
    cell = np.prod([axis[1] - axis[0] for axis in axes])
    assert named["log_evidence_model"] == approx(logsumexp(log_density) + np.log(cell), abs=0.05)
    gain = ceiling * (30 / (half + 30) - 20 / (half + 20))
    weights = np.exp(log_density - log_density.max())
    ends = np.quantile(gain.ravel(), [0.025, 0.5, 0.975], weights=weights.ravel(), method="inverted_cdf")
    assert [named[each] for each in ("low", "median", "high")] == approx(ends, abs=0.12)
    said = findings(named)
    assert said[0].startswith("gain_from_20_to_30 is about 9.")
    assert said[1] == "20 of the 20 values of sales lie inside the 95% intervals that the model gives them."
    assert said[2].startswith(
        "The data favour the model on Summary over its rival by a Bayes factor of over 10^6."
    )
    assert said[3].endswith(
        "priors that allow the data; intervals that cover the data; no pattern left along spend."
    )
    assert {"sales", "spend"} <= chart_titles(computed)


def test_outcomes_in_words_and_a_rival_that_wins():
    model, rival = ({"p": prior, "Bought": "Bernoulli(p)"} for prior in ("Beta(2, 6)", "Beta(1, 1)"))
    computed = fitted(model, rival, ["bought", *["yes", "no", "yes", "Yes"] * 5], focus="p / (1 - p)")
    named = computed.named
    assert computed.failures == []
    assert named["median"] == approx(beta.median(17, 11) / (1 - beta.median(17, 11)), rel=0.02)
    log_factor = betaln(17, 11) - betaln(2, 6) - betaln(16, 6)
    assert named["log_bayes_factor"] == approx(log_factor, abs=0.03)
    assert named["finding_3"].startswith("The data favour the rival on Compare by a Bayes factor of")
    assert float(named["finding_3"].split()[-1].rstrip("%.")) == approx(
        100 / (1 + np.exp(log_factor)), abs=0.5
    )
    assert column(named["points_y"])[1:5] == [1, 0, 1, 1]
    assert "row" in chart_titles(computed)


def test_estimates_that_do_not_fit_on_the_first_sheet_are_counted():
    model = {"rate[site]": "Gamma(2, 1)", "falls": "Poisson(rate[site])"}
    computed = fitted(model, None, ["site", *"ABCDEFGH"], ["falls", *range(8)])
    assert column(computed.named["estimate_means"])[:8] == approx(
        [(2 + count) / 2 for count in range(8)], rel=0.03
    )
    assert "The Estimates sheet has the other 2." in column(computed.evaluate("Summary!D1:D40"))


def test_a_straight_line_through_a_curve_leaves_a_pattern():
    computed = fitted(dict(data.RIVAL))
    assert computed.named["status"].startswith("WARNING: The misses follow a pattern along spend")
    assert computed.named["finding_3"] == "No other model is compared: Compare says why."
    assert sentences_on(computed, "Compare") == ["Type a second model below to compare it."]


def test_a_model_that_is_far_too_sure_has_no_finding():
    named = fitted({"level": "Normal(70, 50)", "sales": "Normal(level, 5)"}).named
    assert named["status"].startswith("CHECK FAILS: 1")
    assert "of 20 observations lie outside their intervals" in named["status"]


def test_priors_in_the_wrong_units_raise_a_warning():
    named = fitted({"a": "Normal(0, 1)", "s": "HalfCauchy(1)", "sales": "Normal(a, s)"}).named
    assert named["status"].startswith("WARNING: Most of the data lie outside what the priors predict")


def test_flat_priors_predict_nothing_and_have_no_evidence():
    computed = fitted(dict(data.MODEL) | {"ceiling": "Flat"}, dict(data.RIVAL))
    assert computed.failures == []
    assert sentences_on(computed, "Prior check")[0].startswith("The priors predict nothing")
    assert sentences_on(computed, "Compare")[0].startswith("The model on Summary has no evidence: ")
    assert "priors that allow the data" in computed.named["status_untested"]


@pytest.mark.parametrize(
    ("rival", "reason"),
    [
        ({"m": "Normal(0, 30)", "spend": "Normal(m, 10)"}, "The rival must observe the same columns"),
        ({"m": "Flat", "sales": "Normal(m, 10)"}, "The rival has no evidence: "),
    ],
)
def test_a_rival_that_cannot_be_compared_says_why(rival, reason):
    assert sentences_on(fitted(dict(data.MODEL), rival), "Compare")[0].startswith(reason)


def test_censored_lives_are_not_held_against_their_predictions():
    model = {"rate": "Gamma(2, 200)", "hours": "Censored(Exponential(rate), failed)"}
    named = fitted(model, None, ["hours", 20, 50, 90, 100, 100], ["failed", 1, 1, 1, 0, 0]).named
    assert named["estimate_means"][0][0] == approx(5 / 560, rel=0.03)
    assert named["finding_2"] == "It rests on 5 values of hours, some cut short."
    assert "intervals that cover the data" in named["status_untested"]


@pytest.mark.parametrize(
    ("model", "cells", "cause"),
    [
        ({"a": "Normal(0, 1)"}, {}, "Name one line of the model like the column"),
        ({"noise": "HalfNormal(9)", "sales": "Normal(spnd, noise)"}, {}, "spend"),
        (dict(data.MODEL), {"focus": "celing"}, "The quantity to report: "),
        (dict(data.MODEL), {"along": "price"}, 'The column to chart along is "price"'),
    ],
)
def test_a_slip_is_named(model, cells, cause):
    headline, status = findings(fitted(model, **cells).named)
    assert headline == "No finding: a check fails."
    assert cause in status


def test_a_row_of_totals_is_no_observation():
    columns = {"column_1": ["sales", 10, 23, 41, 74], "column_2": ["spend", 1, 2, 3, 6]}
    assert run(build(), **columns, column_3=["shop", *"abc", "Total"])["observations"] == 3
