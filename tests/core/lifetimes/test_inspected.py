"""Failures found at inspections. Expected values come from a plain grid, scipy.stats and arithmetic."""

import numpy as np
import pytest
from scipy import optimize, special, stats

import xlbayes_udfs as x
from xlbayes import parse
from xlbayes.lifetimes import Lives, WeibullLife

# The age, how many failed, how many were running, and when those that failed were last seen running.
TABLE = [[300.0, 5, 0, 0], [450, 1, 0, None], [600, 4, 2, 300], [900, 3, 6, 600], [800, 1, 0, 200]]
PS = [0.5, 0.025, 0.975, 0.05]


@pytest.fixture(scope="module")
def grid():
    """Shapes, scales and their posterior weights."""
    shape, scale = np.meshgrid(np.geomspace(0.03, 7, 600), np.geomspace(100, 1e7, 1500))
    first, running, widths = 5 / 14, 8 / 22, (5 + 4 / 2 + 3 / 3 + 3 / 4) / 14
    log_weight = np.log(shape) * (1 + first + (1 - first) * (running - 1)) - shape * widths / 5
    life = stats.weibull_min(shape, scale=scale)
    with np.errstate(divide="ignore"):
        for age, failed, left, since in TABLE:
            each = life.logpdf(age) if since is None else np.log(life.cdf(age) - life.cdf(since))
            log_weight += failed * each + (left * life.logsf(age) if left else 0)
    weight = np.exp(log_weight - log_weight.max())
    return shape.ravel(), scale.ravel(), weight.ravel() / weight.sum()


def test_the_summary_matches_a_grid(grid):
    shape, scale, weight = grid
    lives = [scale * (-np.log(left)) ** (1 / shape) for left in (0.9, 0.5)]
    rows = x.LIFE_SUMMARY(TABLE)[3:6]
    for row, values in zip(rows, [*lives, scale * special.gamma(1 + 1 / shape)], strict=True):
        assert [weight[values < limit].sum() for limit in row[1:]] == pytest.approx(PS, abs=1e-3)


def test_survival_and_the_forecast_match_a_grid(grid):
    shape, scale, weight = grid

    def survives(age):
        return np.exp((age / scale) ** shape - ((age + 200) / scale) ** shape) @ weight

    assert x.LIFE_SURVIVAL(TABLE, 200)[0][0] == pytest.approx(survives(0), abs=2e-4)
    expected = 2 * (1 - survives(600)) + 6 * (1 - survives(900))
    assert parse(x.LIFE_FORECAST(TABLE, 200)).mean() == pytest.approx(expected, rel=1e-3)


def test_short_intervals_are_exact_ages():
    exact = [[age, 1, 0] for age in (120.0, 260, 410, 450, 520, 640)] + [[700, 0, 4]]
    near = [[*row, row[0] * (1 - 1e-9)] for row in exact]
    assert x.LIFE_SUMMARY(near)[3][1:] == pytest.approx(x.LIFE_SUMMARY(exact)[3][1:], rel=1e-3)


def test_thousands_of_different_intervals_agree_with_the_likeliest_curve():
    rng = np.random.default_rng(1)
    ages, looks = 100 * rng.weibull(1.7, 4000), np.sort(rng.uniform(0, 200, (4000, 2)))
    bounds = np.column_stack([np.zeros(4000), looks, np.full(4000, np.inf)])
    at = (ages[:, None] > looks).sum(axis=1)
    starts, ends = (bounds[np.arange(4000), at + each] for each in (0, 1))
    shape, _, scale = stats.weibull_min.fit(
        stats.CensoredData.interval_censored(starts, ends), 1.7, floc=0, scale=100
    )
    fit = WeibullLife(Lives(np.where(at < 2, ends, starts), at < 2, at == 2, starts))
    found = fit.shape_quantiles(np.array([0.5]))[0], fit.life_quantiles(1 - 1 / np.e, np.array([0.5]))[0]
    assert found == pytest.approx((shape, scale), rel=3e-3)


def test_observed_survival_at_inspections_is_the_plain_count():
    rows = x.LIFE_SURVIVAL([[10, 6, 0, 0], [20, 5, 9, 10]], [10, 20, 15], "observed")
    for row, left in zip(rows, (14, 9), strict=False):
        ends = stats.beta.ppf([0.025, 0.975], left + 0.5, 20.5 - left)
        assert row[:3] == pytest.approx([left / 20, *ends])
    assert rows[2][1:3] == pytest.approx([rows[1][1], rows[0][2]])


def test_observed_survival_of_units_seen_once_is_the_monotone_fit_to_their_shares():
    ages, failed = [10.0, 20, 30, 40], np.array([2, 6, 4, 8])
    rows = x.LIFE_SURVIVAL(
        [[a, f, 10 - f, 0] for a, f in zip(ages, failed.tolist(), strict=True)], ages, "observed"
    )
    assert [1 - row[0] for row in rows] == pytest.approx(
        optimize.isotonic_regression(failed / 10).x, abs=1e-3
    )


def test_the_exposure_and_information_are_those_of_a_binomial():
    ((exposure, information),) = x.LIFE_EXPOSURE([[50, 60, 40, 0]])
    hazard = -np.log(0.4)
    assert 60 / exposure == pytest.approx(hazard / 50, rel=1e-4)
    assert 60 * information == pytest.approx(hazard**2 * 100 * 0.4 / 0.6, rel=1e-4)


def test_the_test_of_fit_catches_a_weak_batch_between_inspections():
    looks = np.arange(0.0, 1300, 150)

    def p_value(cdf):
        *found, left = np.diff(np.round(400 * np.append(cdf(looks), 1)))
        return WeibullLife(Lives(looks[1:], found, left * (looks[1:] == 1200), looks[:-1])).fit_p_value()

    assert p_value(stats.weibull_min(2, scale=900).cdf) > 0.9
    assert p_value(lambda age: 0.2 * (age > 0) + 0.8 * stats.weibull_min.cdf(age, 5, scale=900)) < 1e-6
