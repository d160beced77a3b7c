"""Partial pooling against plain, dense grids that use nothing of ours."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats

from xlbayes import parse
from xlbayes.errors import OutOfRange
from xlbayes.hierarchical import hierarchical_posterior, hierarchical_summary, surface
from xlbayes.models import BinomialData, EstimateData, NormalData, PoissonData

# Rubin (1981), coaching in eight schools; Gaver and O'Muircheartaigh (1987), failures of ten pumps.
SCHOOLS = np.array([[28, 8, -3, 7, -1, 1, 18, 12], [15, 10, 16, 11, 9, 11, 10, 18]], dtype=float)
PUMPS = np.array(
    [[5, 1, 5, 14, 3, 19, 1, 1, 4, 22], [94.3, 15.7, 62.9, 126, 5.24, 31.4, 1.05, 1.05, 2.1, 10.5]]
)


def grid(first, second):
    return (axis.ravel() for axis in np.meshgrid(np.linspace(*first), np.linspace(*second)))


def figures(log_weights, family, parameters, bracket, level=0.95):
    """Mean, SD, central interval and median of a weighted mixture of scipy's distributions."""
    weights = special.softmax(log_weights)
    means, variances = family.stats(**parameters)
    mean = weights @ means
    felt = weights > 1e-10
    kept = {name: value[felt] for name, value in parameters.items()}
    ends = [
        optimize.brentq(lambda x, p=p: weights[felt] @ family.cdf(x, **kept) - p, *bracket, xtol=1e-9)
        for p in ((1 - level) / 2, (1 + level) / 2, 0.5)
    ]
    return [mean, np.sqrt(weights @ (variances + (means - mean) ** 2)), *ends]


def assert_close(summary, row, expected):
    ours = np.array(summary)[:, row]
    assert ours[:2] == pytest.approx(expected[:2], rel=2e-5)
    assert ours[2:] == pytest.approx(expected[2:], abs=2e-3 * expected[1])


@pytest.mark.parametrize(
    ("successes", "trials"),
    [([0, 2, 1, 4, 3, 9], [10, 12, 20, 14, 9, 25]), ([1, 0, 0, 2, 1], [4, 3, 5, 6, 3]), ([10] * 5, [50] * 5)],
)
def test_binomial_groups_match_a_grid(successes, trials):
    logit, log_spread = grid((-8, 7, 600), (-13, 5, 100))
    a, b = np.exp(-2 * log_spread) * (1 + np.exp([logit, -logit]))
    log_weights = stats.norm.logpdf(logit, special.logit(sum(successes) / sum(trials)), 2)
    log_weights += stats.halfcauchy.logpdf(np.exp(log_spread)) + log_spread
    for y, n in zip(successes, trials, strict=True):
        rises = [
            np.log(base[:, None] + np.arange(count)).sum(axis=1)
            for base, count in ((a, y), (b, n - y), (a + b, n))
        ]
        log_weights += rises[0] + rises[1] - rises[2]
    summary = hierarchical_summary(BinomialData(successes, trials), 0.9)
    for row, y, n in ((0, successes[0], trials[0]), (-1, 0, 0)):
        assert_close(
            summary, row, figures(log_weights, stats.beta, {"a": a + y, "b": b + n - y}, (0, 1), 0.9)
        )


def test_poisson_groups_match_a_grid():
    events, exposure = PUMPS
    log_mean, log_spread = grid((-5, 8, 130), (-3, 3, 60))
    shape = np.exp(-2 * log_spread)
    rate = shape / np.exp(log_mean)
    log_weights = stats.nbinom.logpmf(events, shape[:, None], rate[:, None] / (rate[:, None] + exposure)).sum(
        axis=1
    )
    log_weights += stats.norm.logpdf(log_mean, np.log(events.sum() / exposure.sum()), 2)
    log_weights += stats.halfcauchy.logpdf(np.exp(log_spread)) + log_spread
    summary = hierarchical_summary(PoissonData(events, exposure))
    for row, y, t in ((0, 5, 94.3), (6, 1, 1.05), (-1, 0, 0)):
        assert_close(
            summary,
            row,
            figures(log_weights, stats.gamma, {"a": shape + y, "scale": 1 / (rate + t)}, (0, 50)),
        )


@pytest.mark.parametrize(
    ("prior", "log_prior", "log_range"),
    [
        (None, np.zeros_like, (-14, 10)),
        ("HalfCauchy(0.01)", stats.halfcauchy(scale=0.01).logpdf, (-20, 10)),
        ("HalfNormal(10)", stats.halfnorm(scale=10).logpdf, (-14, 5)),
        ("Exponential(0.001)", stats.expon(scale=1000).logpdf, (-14, 10)),
        ("Gamma(0.5, 1)", stats.gamma(0.5).logpdf, (-30, 5)),
        ("LogNormal(3, 0.01)", stats.lognorm(0.01, scale=np.exp(3)).logpdf, (2.9, 3.1)),
        ("Uniform(2, 4)", np.zeros_like, np.log([2, 4])),
    ],
)
def test_eight_schools_match_the_one_dimensional_integral(prior, log_prior, log_range):
    y, se = SCHOOLS
    tau = np.exp(np.linspace(*log_range, 1001)[1::2])
    precisions = 1 / (se**2 + tau[:, None] ** 2)
    variance = 1 / precisions.sum(axis=1)
    mean = precisions @ y * variance
    log_weights = (np.log(precisions) - precisions * (y - mean[:, None]) ** 2).sum(axis=1) / 2
    log_weights += np.log(variance) / 2 + np.log(tau) + log_prior(tau)
    summary = hierarchical_summary(EstimateData(y, se), spread_prior=prior and parse(prior))
    for row, estimate, precision in ((0, 28, 15.0**-2), (4, -1, 9.0**-2), (-1, 0, 0)):
        shrink = 1 / (1 + precision * tau**2)
        given_tau = {
            "loc": estimate + shrink * (mean - estimate),
            "scale": np.sqrt(shrink * tau**2 + shrink**2 * variance),
        }
        assert_close(summary, row, figures(log_weights, stats.norm, given_tau, (-100, 100)))


def test_thousands_of_rare_event_groups_match_a_grid():
    exposure = np.linspace(0.1, 5, 1000)
    events = np.isin(np.arange(1000), [300, 800, 950]) * np.where(exposure > 4.5, 2.0, 1.0)
    log_mean, log_spread = grid((-12, 2, 100), (-9, 7, 65))
    shape, mean = np.exp(-2 * log_spread)[:, None], np.exp(log_mean)[:, None]
    log_weights = -((shape + events) * np.log1p(mean * exposure / shape)).sum(axis=1)
    log_weights += 4 * log_mean + np.log1p(1 / shape[:, 0])
    log_weights += stats.norm.logpdf(log_mean, np.log(4 / exposure.sum()), 2)
    log_weights += stats.halfcauchy.logpdf(np.exp(log_spread)) + log_spread
    given_both = {"a": shape[:, 0], "scale": 1 / (shape / mean + exposure[500])[:, 0]}
    expected = figures(log_weights, stats.gamma, given_both, (0, 1))
    ours = np.array(hierarchical_summary(PoissonData(events, exposure)))[:, 500]
    assert ours[:2] == pytest.approx(expected[:2], rel=1e-4)
    assert ours[2:] == pytest.approx(expected[2:], abs=5e-3 * expected[1])


@pytest.mark.parametrize("events", [[10, 10, 10], [1, 0, 0, 0, 1], [0, 3, 40, 7]])
def test_rare_and_near_certain_shares_agree_with_rates(events):
    trials = 1e7
    rates = np.array(hierarchical_summary(PoissonData(events, trials)))
    rare = np.array(hierarchical_summary(BinomialData(events, trials)))
    certain = hierarchical_summary(BinomialData(trials - np.array(events), trials))
    # A new group's SD rests on rates so high that no share could match them.
    assert rare[[0, 2, 3, 4]] == pytest.approx(rates[[0, 2, 3, 4]], rel=1e-3)
    mirrored = 1 - np.array([certain.mean, certain.high, certain.low, certain.median])
    assert mirrored == pytest.approx(rare[[0, 2, 3, 4]], rel=1e-4, abs=1e-15)


@pytest.mark.parametrize("spread", [0, 0.1, 1])
def test_many_estimates_match_the_one_dimensional_integral(spread):
    random = np.random.default_rng(1)
    errors = random.lognormal(-1, 0.8, 1500)
    estimates, tau = random.normal(2, np.hypot(spread, errors)), (np.arange(600)[:, None] + 0.5) / 600
    tau = tau * (0.05 + 1.3 * spread)
    weights = 1 / (tau**2 + errors**2)
    precision = weights.sum(axis=1)
    mean = weights @ estimates / precision
    misfit = (weights * (estimates - mean[:, None]) ** 2 - np.log(weights)).sum(axis=1) + np.log(precision)
    summary = np.array(hierarchical_summary(EstimateData(estimates, errors)))
    for row in (0, 1, errors.argmax(), errors.argmin(), estimates.argmax()):
        pull = weights[:, row] * errors[row] ** 2
        own = {
            "loc": pull * mean + (1 - pull) * estimates[row],
            "scale": np.sqrt((1 - pull) * errors[row] ** 2 + pull**2 / precision),
        }
        expected = figures(-misfit / 2, stats.norm, own, (-20, 20))
        assert summary[:, row] == pytest.approx(expected, abs=2e-3 * expected[1])


def test_groups_of_one_count_are_as_they_would_be_alone():
    random = np.random.default_rng(2)
    exposure = random.lognormal(0, 1, 900)
    data = PoissonData(random.poisson(exposure * random.gamma(3, 1 / 3, 900)), exposure)
    summary = hierarchical_summary(data)
    for row in (np.argmax(data.count_and_total()[0] == count) for count in (1, 2)):
        alone = hierarchical_posterior(data, int(row) + 1)
        expected = [alone.mean(), alone.sd(), *alone.interval(0.95), alone.median()]
        assert np.array(summary)[:, row] == pytest.approx(expected, abs=2e-3 * alone.sd())


def test_groups_with_no_spread_shrink_to_the_pooled_share():
    random = np.random.default_rng(3)
    trials = random.integers(1, 40, 3000)
    successes = random.binomial(trials, 0.2)
    summary = hierarchical_summary(BinomialData(successes, trials))
    assert summary.mean == pytest.approx(successes.sum() / trials.sum(), abs=0.02)
    assert (summary.low < 0.2).all()
    assert (summary.high > 0.2).all()


def test_huge_groups_keep_their_own_posteriors():
    summary = hierarchical_summary(BinomialData([5e10, 5.1e10, 4.9e10], 1e12))
    alone = stats.beta(5e10, 9.5e11)
    assert np.array(summary)[:, 0] == pytest.approx(
        [alone.mean(), alone.std(), *alone.interval(0.95), alone.median()], rel=1e-8
    )


def test_a_group_with_no_data_is_a_new_group():
    figures = np.array(hierarchical_summary(PoissonData([3, 0, 8, 1], [2, 0, 3, 4])))
    assert figures[:, 1] == pytest.approx(figures[:, -1])


@pytest.mark.parametrize(("groups", "missing"), [(3, [True, True]), (4, [False, True]), (5, [False, False])])
def test_a_new_group_lacks_the_moments_that_few_estimates_cannot_give(groups, missing):
    figures = np.array(hierarchical_summary(EstimateData(*SCHOOLS[:, :groups])))
    assert np.isnan(figures[:2, -1]).tolist() == missing
    assert np.isfinite(figures[:, :-1]).all()


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (BinomialData([0, 0], [10, 5]), "no success in any group"),
        (BinomialData([10, 5], [10, 5]), "no failure in any group"),
        (PoissonData([0, 0], [1, 2]), "no events in any group"),
        (EstimateData([1, 2], 1), "2 of the 3 groups"),
        (BinomialData([3, 0], [9, 0]), "1 of the 2 groups"),
        (NormalData([5, 5, 5], 1, 1), "ESTIMATE_DATA"),
        (PoissonData([1, 2], [1e-200, 1]), "change its unit"),
        (PoissonData([1e14, 2e14], 1), "ESTIMATE_DATA instead"),
        (PoissonData(np.ones(100_001), 1), "limit is 100,000"),
    ],
)
def test_refusals_say_why(data, reason):
    with pytest.raises(OutOfRange, match=reason):
        hierarchical_summary(data)


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.integers(0, 10**6), st.floats(1e-3, 1e3)), min_size=1, max_size=6),
    st.sampled_from([1e-9, 8760.0]),
)
def test_rates_follow_the_unit_of_exposure_and_the_order_of_groups(groups, unit):
    events, exposure = np.transpose([(1, 1.0), *groups])
    first = np.array(hierarchical_summary(PoissonData(events, exposure)))
    second = np.array(hierarchical_summary(PoissonData(events[::-1], exposure[::-1] * unit)))
    assert second[:, -2::-1] * unit == pytest.approx(first[:, :-1], rel=1e-5, abs=1e-30)
    assert (first[2] <= first[3]).all()


@pytest.mark.parametrize("spread", [0.01, 0.4, 2.5])
def test_thousands_of_shares_read_off_a_surface_are_those_computed_one_by_one(monkeypatch, spread):
    random = np.random.default_rng(3)
    trials = np.ceil(random.lognormal(5, 1.5, 1500))
    data = BinomialData(
        random.binomial(trials.astype(int), random.beta(2 / spread**2, 8 / spread**2, 1500)), trials
    )
    quick = np.array(hierarchical_summary(data))
    monkeypatch.setattr(surface, "_FEWEST_GROUPS", np.inf)
    plain = np.array(hierarchical_summary(data))
    assert 0 < (abs(quick - plain) / plain[1]).max() < 1e-3
