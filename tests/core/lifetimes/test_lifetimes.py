"""Life data. Expected values come from a plain grid over shape and scale, scipy.stats and arithmetic."""

import numpy as np
import pytest
from scipy import special, stats

import xlbayes_udfs as x
from xlbayes import parse
from xlbayes.lifetimes import Lives, ObservedLife, WeibullLife

AGES = np.array([120.0, 260, 300, 410, 450, 520, 600, 640, 700, 800])
FAILED = np.array([1, 1, 0, 1, 2, 1, 0, 1, 1, 0])
RUNNING = np.array([0, 0, 2, 0, 0, 1, 1, 0, 0, 5])
TABLE = np.column_stack([AGES, FAILED, RUNNING]).tolist()
PS = [0.5, 0.025, 0.975, 0.05]


@pytest.fixture(scope="module")
def grid():
    """Shapes, scales and their posterior weights."""
    shape, scale = np.meshgrid(np.geomspace(0.1, 9, 700), np.geomspace(200, 1e6, 1500))
    log_weight = np.log(shape) * 9 / 17  # the prior, where 9 of 17 are still running
    for age, failed, running in TABLE:
        hazard = (age / scale) ** shape
        log_weight += failed * np.log(shape * hazard / age) - (failed + running) * hazard
    weight = np.exp(log_weight - log_weight.max())
    return shape.ravel(), scale.ravel(), weight.ravel() / weight.sum()


def chances_below(values, weights, limits):
    return [weights[values < limit].sum() for limit in limits]


def test_the_summary_matches_a_grid(grid):
    shape, scale, weight = grid
    lives = [scale * (-np.log(left)) ** (1 / shape) for left in (0.9, 0.5)]
    rows = x.LIFE_SUMMARY(TABLE)[1:6]
    for row, values in zip(rows, [shape, scale, *lives, scale * special.gamma(1 + 1 / shape)], strict=True):
        # The shape and the scale lie on the grid's own lines, which is its coarsest.
        assert chances_below(values, weight, row[1:]) == pytest.approx(
            PS, abs=0.008 if row[0] in ("Shape", "Scale") else 1e-3
        )


@pytest.mark.parametrize("age", [0, 400])
def test_survival_matches_a_grid(grid, age):
    shape, scale, weight = grid
    hazard = ((age + 250) / scale) ** shape - (age / scale) ** shape
    ((survival, low, high, expected),) = x.LIFE_SURVIVAL(TABLE, 250, None, None, 0.9, age)
    assert survival == pytest.approx(np.exp(-hazard) @ weight, abs=1e-4)
    limits = [-np.log(high), expected, -np.log(low)]
    assert chances_below(hazard, weight, limits) == pytest.approx([0.05, 0.5, 0.95], abs=1e-3)


def test_the_forecast_has_the_moments_of_a_grid(grid):
    shape, scale, weight = grid
    chances = -np.expm1((AGES[:, None] / scale) ** shape - ((AGES[:, None] + 200) / scale) ** shape)
    mean = RUNNING @ chances
    variance = (mean**2 + RUNNING @ (chances * (1 - chances))) @ weight - (mean @ weight) ** 2
    forecast = parse(x.LIFE_FORECAST(TABLE, 200))
    assert [forecast.mean(), forecast.variance()] == pytest.approx([mean @ weight, variance], rel=1e-3)


def test_a_repaired_system_has_crows_exact_limits():
    times = np.array([3.0, 10, 13, 31, 57, 61, 80, 110, 125, 290])
    fit = WeibullLife(Lives([*times, 400], [1] * 10 + [0], [0] * 10 + [1], repaired=True))
    shape = stats.gamma(10, scale=1 / np.log(400 / times).sum())
    assert fit.shape_quantiles(np.array(PS)) == pytest.approx(shape.ppf(PS), rel=1e-5)
    # The rate at the end is shape x Gamma(10) / 400.
    for p, mtbf in zip(PS, fit.mtbf_quantiles(np.array(PS)), strict=True):
        assert shape.expect(lambda k, m=mtbf: stats.gamma.sf(400 / m / k, 10)) == pytest.approx(p, rel=1e-6)
    assert fit.forecast(100).mean() == pytest.approx(shape.expect(lambda k: 10 * (1.25**k - 1)), rel=1e-6)


def test_a_record_that_ends_at_a_failure_loses_a_degree_of_freedom():
    times = np.array([3.0, 10, 13, 31, 57, 61, 80, 110, 125, 290])
    shape = stats.gamma(9, scale=1 / np.log(290 / times).sum())
    quantiles = WeibullLife(Lives(times, repaired=True)).shape_quantiles(np.array(PS))
    assert quantiles == pytest.approx(shape.ppf(PS), rel=1e-5)


def test_observed_repairs_are_nelson_and_aalens():
    ((survival, _, _, expected),) = x.LIFE_SURVIVAL(
        [[1, 3, 0], [2, 0, 1], [3, 1, 0], [4, 0, 1]], 3.5, "observed", True
    )
    assert [expected, survival] == pytest.approx([3 / 2 + 1, np.exp(-2.5)])


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_the_unit_of_time_does_not_matter(unit):
    scaled = x.LIFE_SUMMARY([[age * unit, *counts] for age, *counts in TABLE])
    assert np.divide(scaled[3][1:], unit) == pytest.approx(x.LIFE_SUMMARY(TABLE)[3][1:], rel=1e-8)


def test_millions_of_units_leave_the_truth():
    ages = stats.weibull_min(3, scale=50).ppf((np.arange(2000) + 0.5) / 2000)
    assert WeibullLife(Lives(ages, 10_000)).shape_quantiles(np.array(PS)) == pytest.approx(3, rel=2e-3)


def test_observed_survival_is_kaplan_and_meiers():
    sample = stats.CensoredData(AGES.repeat(FAILED), right=AGES.repeat(RUNNING))
    expected = stats.ecdf(sample).sf.evaluate([100, 450, 799])
    *rows, beyond = x.LIFE_SURVIVAL(TABLE, [100, 450, 799, 801], "observed")
    assert [row[0] for row in rows] == pytest.approx(expected)
    assert beyond == [""] * 4


def test_with_none_running_observed_figures_are_those_of_plain_counts():
    ages = np.arange(1.0, 21)
    life = ObservedLife(Lives(ages))
    for end, left in ((0.5, 20), (6.5, 14), (30, 0)):
        assert life.survival_quantile(0, end, 0.9) == pytest.approx(
            max(stats.beta.ppf(0.9, left + 0.5, 20.5 - left), left / 20)
        )
    assert life.life_quantiles(0.1, np.array([0.5])) == 2
    mean, high = life.mtbf_quantiles(np.array([0.5, stats.norm.cdf(1)]))
    assert [mean, np.log(high / mean)] == pytest.approx([10.5, stats.sem(ages, ddof=0) / 10.5])


def test_the_test_of_fit_passes_weibulls_and_catches_a_weak_batch():
    rng = np.random.default_rng(1)

    def p_value(ages):
        return WeibullLife(Lives(np.minimum(ages, 1.1), ages < 1.1, ages >= 1.1)).fit_p_value()

    assert 0.01 <= np.mean([p_value(rng.weibull(2, 100)) < 0.1 for _ in range(150)]) <= 0.13
    assert p_value(np.append(rng.weibull(2, 30) / 20, rng.weibull(5, 170))) < 1e-6
    assert np.isnan(p_value(rng.weibull(2, 14)))


def test_a_status_column_is_read_as_engineers_write_it():
    rows = [["hours", "status"], [5, "F"], [None, None], [9, "S"], [7, "failed"], [8, 0]]
    assert x.LIFE_SUMMARY(rows) == x.LIFE_SUMMARY([[5, 1, None], [9, None, 1], [7, 1, 0], [8, 0, 1]])


@pytest.mark.parametrize(
    ("lives", "words"),
    [
        ([[5, 1], [9, 0]], "at least 2 failures"),
        ([[5, 0], [9, 1], [9, 1]], "before the oldest age"),
        ([[0, 1], [5, 1], [9, 1]], "age of 0"),
        ([[-1, 1], [5, 1], [9, 1]], "an age"),
        ([[3, 2], [5, 1]], "1 if failed"),
        ([[3, 1, 0, 0, 0], [5, 1, 0, 0, 0]], "what column 5 holds"),
        ([[3, 1, 0, 0], [5, 1, 0, 0]], "by its first inspection"),
        ([[3, 1, 0, 4], [5, 1, 0, 0]], "last seen running is 4"),
        ([[3, 1, 0, -1], [5, 1, 0, 0]], "last seen running is -1"),
        ([[5, 30, 70, 0]], "between two inspections"),
    ],
)
def test_refusals(lives, words):
    assert words in x.LIFE_SUMMARY(lives).message


@pytest.mark.parametrize("shape", [0.6, 3, 40])
def test_a_forecast_for_thousands_of_ages_is_the_sum_over_its_units(shape):
    rng = np.random.default_rng(3)
    lives, stops = 100 * rng.weibull(shape, 3000), rng.uniform(1, 110, 3000)
    life = WeibullLife(Lives(np.minimum(lives, stops), lives < stops, lives >= stops))
    running = stops[lives >= stops]
    expected = sum(1 - life.survival(age, age + 5) for age in running)
    assert life.forecast(5).mean() == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9999])
def test_observed_lives_of_thousands_of_ages_are_where_the_band_first_crosses(share):
    ages = np.arange(1.0, 3502)
    life, ps = ObservedLife(Lives(ages, ages % 3 > 0, ages % 3 == 0)), np.array([0.025, 0.975])
    crossed = [ages[life.survival_quantile(0, ages, p) <= 1 - share] for p in ps]
    assert life.life_quantiles(share, ps).tolist() == [min(each, default=3501) for each in crossed]
