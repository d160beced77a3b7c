"""BAYES_FIT and HIERARCHICAL_SUMMARY as a user calls them."""

import numpy as np
import pytest
from scipy import optimize, stats

from xlbayes.modelling.fits import FAMILY_FITS
from xlbayes_udfs import BAYES_FIT, BAYES_FIT_DRAWS, BINOMIAL_DATA, HIERARCHICAL_SUMMARY, CellError
from xlbayes_udfs.cells import NUM, VALUE

# Proschan (1963): hours between failures of one aircraft's air conditioning.
HOURS = [3.0, 5, 7, 18, 43, 85, 91, 98, 100, 130, 230, 487]


def column(table, index):
    assert isinstance(table, list), table.message
    return [row[index] for row in table[1:]]


@pytest.mark.parametrize(
    ("family", "unit", "frozen"),
    [
        ("Weibull", 1, lambda shape, scale: stats.weibull_min(shape, scale=scale)),
        ("gamma", 1, lambda shape, rate: stats.gamma(shape, scale=1 / rate)),
        ("Beta", 500, stats.beta),
        ("log-normal", 1, lambda mean, sd: stats.lognorm(sd, scale=np.exp(mean))),
    ],
)
def test_laplace_under_flat_priors_is_the_censored_maximum_likelihood_fit(family, unit, frozen):
    values, failed = np.minimum(HOURS, 99) / unit, np.less(HOURS, 99)

    def misfit(logs):
        distribution = frozen(*np.exp(logs))
        return -distribution.logpdf(values[failed]).sum() - distribution.logsf(values[~failed]).sum()

    modes = column(BAYES_FIT(family, values, "Flat", failed, "laplace"), 1)
    assert modes == pytest.approx(np.exp(optimize.minimize(misfit, np.log(modes) + 0.1).x), rel=1e-4)


def test_a_flat_lognormal_fit_samples_the_known_posterior():
    logs = np.log(HOURS)
    exact = stats.t(11, logs.mean(), stats.sem(logs))
    expected = [exact.mean(), exact.std(), *exact.interval(0.95)]
    assert BAYES_FIT("LogNormal", HOURS, "Flat")[1][1:5] == pytest.approx(expected, abs=0.06)


@pytest.mark.parametrize("method", ["mcmc", "vi", "laplace"])
@pytest.mark.parametrize(
    ("family", "truth", "frozen"),
    [
        ("Weibull", {"shape": 40, "scale": 2e6}, stats.weibull_min(40, scale=2e6)),
        ("Gamma", {"shape": 0.3, "rate": 1e4}, stats.gamma(0.3, scale=1e-4)),
        ("Beta", {"alpha": 2, "beta": 900}, stats.beta(2, 900)),
        ("LogNormal", {"meanlog": -20, "sdlog": 3}, stats.lognorm(3, scale=np.exp(-20))),
        ("Negative Binomial", {"size": 2, "mean": 18}, stats.nbinom(2, 0.1)),
        ("Student t", {"df": 3, "location": 1e6, "scale": 0.01}, stats.t(3, 1e6, 0.01)),
    ],
)
def test_default_priors_recover_parameters_of_any_size(method, family, truth, frozen):
    table = BAYES_FIT(family, 1.0 * frozen.rvs(300, random_state=1), None, None, method)
    assert column(table, 0) == list(truth)
    for (_, centre, sd, *_), value in zip(table[1:], truth.values(), strict=True):
        assert abs(centre - value) < 3.5 * sd < 1.2 * abs(value)


def test_a_censored_location_may_lie_far_from_0():
    values, failed = np.minimum(HOURS, 99), np.less(HOURS, 99)
    near, far = (column(BAYES_FIT("StudentT", values + at, None, failed, "laplace"), 1) for at in (0, 1e9))
    assert np.subtract(far, [0, 1e9, 0]) == pytest.approx(near, rel=1e-3)


def test_stated_priors_allow_a_test_in_which_nothing_failed():
    # With the shape as good as known to be 1, the failure rate has a conjugate posterior.
    table = BAYES_FIT("Weibull", [500.0] * 4, ["LogNormal(0, 0.001)", "InverseGamma(6, 3000)"], 0.0)
    exact = stats.invgamma(6, scale=5000)
    assert [table[2][1], *table[2][3:5]] == pytest.approx([exact.mean(), *exact.interval(0.95)], rel=0.05)


@pytest.mark.parametrize("family", ["Weibull", "Gamma"])
def test_default_priors_reach_a_life_far_beyond_a_short_test(family):
    # Ten of 10,000 units fail, at the quantiles of lives whose shape is 0.7 and whose scale is 1e6.
    frozen = {"Weibull": stats.weibull_min, "Gamma": stats.gamma}[family](0.7, scale=1e6)
    ages = frozen.ppf(np.minimum(np.arange(10_000) + 0.5, 10) / 10_000)
    _, mean, sd, low, high, *_, median = BAYES_FIT(family, ages, None, np.arange(10_000) < 10)[2]
    truth = 1e6 if family == "Weibull" else 1e-6
    assert low < truth / 10 and truth * 10 < high
    assert median == pytest.approx(truth, rel=0.7)
    if family == "Weibull":
        assert mean == sd == CellError(NUM)


@pytest.mark.parametrize("ends_at_a_failure", [False, True])
@pytest.mark.parametrize("family", ["Weibull", "Gamma"])
def test_a_short_test_gives_the_exact_limits_of_the_shape(family, ends_at_a_failure):
    # So early, failures follow age^shape, and shape times the sum of log(end / age) is a Gamma.
    ages = np.minimum((np.arange(100_000) + 0.5) / 6, 1) ** 2
    exact = stats.gamma(6, scale=-1 / np.log(ages).sum())
    failed = np.arange(len(ages)) < 6 + ends_at_a_failure
    *_, low, high, _, _, median = BAYES_FIT(family, ages, None, failed)[1]
    assert exact.cdf([low, median, high]) == pytest.approx([0.025, 0.5, 0.975], abs=0.06)


def test_two_failures_close_together_do_not_rule_out_a_mild_shape():
    ages = np.array([80.0, 90, *[100] * 60])
    low = BAYES_FIT("Weibull", ages, None, ages < 100)[1][3]
    assert stats.gamma.cdf(low * np.log(100 / ages).sum(), 2) < 2 * 0.025


def test_a_timed_test_tilts_a_lognormal_towards_a_small_spread():
    ages = np.exp(np.minimum(stats.norm.ppf((np.arange(200) + 0.5) / 200), stats.norm.ppf(0.04)))
    failed = np.arange(200) < 8
    logs, (mean, sd) = np.log(ages), np.meshgrid(np.linspace(-3, 8, 300), np.geomspace(0.1, 6, 400))
    fit = stats.norm.logpdf(logs[failed, None, None], mean, sd).sum(0) + 192 * stats.norm.logsf(
        logs[-1], mean, sd
    )
    # The priors are around a rough SD of 0.5, and tilted by the share still running.
    prior = (
        stats.norm.logpdf(np.log(sd / 0.5), 0, 2.5)
        + stats.norm.logpdf(mean, logs.mean(), 12.5)
        - 0.96 * np.log(sd)
    )
    median = BAYES_FIT("LogNormal", ages, None, failed)[2][7]
    assert np.average(sd < median, weights=np.exp(fit + prior)) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("family", ["Weibull", "Gamma", "LogNormal"])
def test_the_sampler_follows_the_funnel_of_a_single_failure(family):
    ages = np.minimum(np.arange(1.0, 21), 1.5) * 100
    model = FAMILY_FITS[family](ages, ages < 150)
    target, point = model.fitted().posterior, np.array([[0.3, -0.4]])
    steps = 1e-6 * np.eye(2)
    slopes = (target.evaluate(point + steps)[0] - target.evaluate(point - steps)[0]) / 2e-6
    assert target.evaluate(point)[1][0] == pytest.approx(slopes, rel=1e-4)
    values = target.values(point)
    volume = np.linalg.slogdet((target.values(point + steps) - target.values(point - steps)) / 2e-6)[1]
    priors = sum(each.prior.log_pdf(value) for each, value in zip(model.parameters, values[0], strict=True))
    constant = sum(
        np.log(list(each.prior.terms().values())[1] * (2 * np.pi) ** 0.5) for each in model.parameters
    )
    assert target.evaluate(point)[0] == pytest.approx(
        model.log_likelihood(values)[0] + priors + constant + volume
    )


def test_draws_have_headings_and_read_words_for_failed():
    words = ["Failed?", *["yes"] * 11, "no"]
    table = BAYES_FIT_DRAWS("Weibull", ["Hours", *HOURS], None, words, "vi", 3, 5)
    assert table[0] == ["shape", "scale"]
    assert table == BAYES_FIT_DRAWS("Weibull", HOURS, None, [1.0] * 11 + [0.0], "vi", 3, 9)[:6]


@pytest.mark.parametrize(
    ("arguments", "code", "reason"),
    [
        (("Frechet", HOURS), VALUE, "Weibull, Gamma"),
        (("Weibull", [0.0, *HOURS]), NUM, "above 0"),
        (("Beta", HOURS), NUM, "below 1"),
        (("NegativeBinomial", [1.5, 2.0]), NUM, "whole number"),
        (("NegativeBinomial", HOURS, "Flat"), NUM, "improper"),
        (("StudentT", HOURS, "Flat"), NUM, "improper"),
        (("Gamma", [5.0, 5.0, 5.0]), NUM, "2 different values"),
        (("Weibull", HOURS, None, 0.0), NUM, "one of them uncensored"),
        (("Weibull", HOURS, "Flat", [1.0] + [0.0] * 11), NUM, "too few for a Flat prior"),
        (("Weibull", HOURS, None, 2.0), NUM, "failed is 2"),
        (("Weibull", ["Hours", None]), NUM, "no values"),
        (("Gamma", np.arange(1.0, 20_000), None, 0.0), NUM, "the limit for this family is 10,000"),
    ],
)
def test_refusals_say_why(arguments, code, reason):
    error = BAYES_FIT(*arguments)
    assert error == CellError(code)
    assert reason in error.message


def test_groups_keep_their_rows_and_their_names():
    clean = HIERARCHICAL_SUMMARY(BINOMIAL_DATA([3.0, 9, 4], [20.0, 25, 30]))
    data = BINOMIAL_DATA([3.0, None, 9, 4], [20.0, None, 25, 30])
    table = HIERARCHICAL_SUMMARY(data, ["001", "spare", None, "=1+1"])
    assert table[0] == ["name", "mean", "sd", "low", "high", "median"]
    assert column(table, 0) == ["001", "", 3.0, "=1+1", "New group"]
    assert table.pop(2) == [""] * 6
    assert [row[1:] for row in table] == [row[1:] for row in clean]


def test_groups_must_be_of_one_kind_and_match_their_names():
    assert isinstance(HIERARCHICAL_SUMMARY(["BinomialData(1, 5)", "PoissonData(1, 5)"]), CellError)
    error = HIERARCHICAL_SUMMARY(["BinomialData(1, 5)", "BinomialData(2, 5)"], "A")
    assert "names has 1 cells, but data has 2" in error.message
