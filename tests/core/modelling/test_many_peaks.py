"""Change points, periods and the like on made-up data, against grids with the rest integrated out."""

import numpy as np
import pytest
from scipy import special, stats

from support.grids import lines, midpoints
from xlbayes import BayesModel, OutOfRange
from xlbayes.modelling.posterior import fitting

LINEAR = "a ~ Normal(0, 3); b ~ Normal(0, 3)"


def linear_evidence(y, *columns):
    """For each row of the columns, with coefficients from Normal(0, 3) and noise of SD 1."""
    design = np.stack(np.broadcast_arrays(*columns), axis=-1).astype(float)
    precision, pull = design.mT @ design + np.eye(len(columns)) / 9, y @ design
    explained = np.vecdot(pull, np.linalg.solve(precision, pull[..., None])[..., 0])
    return stats.norm.logpdf(y).sum() + (explained - np.linalg.slogdet(9 * precision)[1]) / 2


def rate_evidence(events, rows):
    """Under Gamma(2, 0.5), but for the counts' factorials."""
    return special.gammaln(2 + events) - (2 + events) * np.log(0.5 + rows) + np.log(0.25)


def assert_follows(model, grid, log_masses, name="k"):
    """At the upper edge of each cell. 2,000 independent draws are further off than 0.045 once in 1,600."""
    ((_, draws),) = model.draws([name], 3000)
    found = np.searchsorted(np.sort(draws), grid + (grid[1] - grid[0]) / 2) / len(draws)
    assert abs(found - special.softmax(log_masses).cumsum()).max() < 0.045


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("later", [2.5, 4], ids=["a slight change", "none"])
def test_a_change_in_a_rate(seed, later):
    x, k = np.arange(80), midpoints(0, 80, 80)
    y = np.random.default_rng(seed).poisson(np.where(x < 30, 4, later))
    log_density = rate_evidence(y.cumsum(), x + 1) + rate_evidence(y.sum() - y.cumsum(), 79 - x)
    text = "k ~ Uniform(0, 80); a ~ Gamma(2, 0.5); b ~ Gamma(2, 0.5); y ~ Poisson(IF(x < k, a, b))"
    model = BayesModel(lines(text), {"x": x, "y": y})
    assert_follows(model, k, log_density)
    exact = special.logsumexp(log_density) - np.log(80) - special.gammaln(y + 1).sum()
    assert model.log_evidence() == pytest.approx(exact, abs=0.15)


def test_two_changes_in_order():
    x, grid = np.arange(60), midpoints(0, 60, 600)
    y = np.random.default_rng(0).poisson(np.select([x < 20, x < 45], [3, 7], 4))
    before, (k, j) = np.append(0, y.cumsum()), np.meshgrid(grid, grid)
    first, second = np.ceil([k, np.maximum(j, k)]).astype(int)
    parts = [(0, first), (first, second), (second, 60)]
    log_density = sum(rate_evidence(before[end] - before[start], end - start) for start, end in parts)
    log_density = np.where(j > k, log_density - np.log(60 - k), -np.inf)
    text = (
        "k ~ Uniform(0, 60); j ~ Uniform(k, 60); a ~ Gamma(2, 0.5); b ~ Gamma(2, 0.5); c ~ Gamma(2, 0.5); "
        "y ~ Poisson(IF(x < k, a, IF(x < j, b, c)))"
    )
    model = BayesModel(lines(text), {"x": x, "y": y})
    assert_follows(model, grid, special.logsumexp(log_density, axis=0))
    assert_follows(model, grid, special.logsumexp(log_density, axis=1), "j")


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("formula", "shape"),
    [
        ("(x > k)", lambda gap: gap > 0),
        ("LOGISTIC(x - k)", special.expit),
        ("MAX(x - k, 0)/20", lambda gap: np.maximum(gap, 0) / 20),
        ("EXP(-((x - k)^2))", lambda gap: np.exp(-(gap**2))),
    ],
)
def test_one_feature_in_data_that_rises_and_falls(formula, shape, seed):
    x, k = np.arange(120), midpoints(0, 120, 1200)
    y = np.random.default_rng(seed).normal(1.5 * (abs(x - 60) < 20))
    model = BayesModel(
        lines(f"k ~ Uniform(0, 120); {LINEAR}; y ~ Normal(a + b*{formula}, 1)"), {"x": x, "y": y}
    )
    assert_follows(model, k, linear_evidence(y, 1, shape(x - k[:, None])))


@pytest.mark.parametrize(
    "priors", [f"k ~ Normal(0, 10000); {LINEAR}", "k ~ Uniform(1800, 2100); a ~ Flat; b ~ Flat"]
)
def test_a_clear_change_under_vague_priors(priors):
    year, k = np.arange(1900, 2000), midpoints(1900, 1999, 99)
    y = np.random.default_rng(1).normal(2.0 * (year > 1970))
    model = BayesModel(lines(f"{priors}; y ~ Normal(a + b*(year > k), 1)"), {"year": year, "y": y})
    assert_follows(model, k, linear_evidence(y, 1, year > k[:, None]))


WAVE = f"{LINEAR}; y ~ Normal(a*SIN(2*PI()*x/k) + b*COS(2*PI()*x/k), 1)"


@pytest.mark.parametrize(
    ("rows", "signal"),
    [(60, lambda x: 0.5 * np.sin(x / 2)), (500, lambda x: np.sin(x * 1.9) + 0.7 * np.sin(x / 5))],
    ids=["faint", "a narrow peak above a wide one"],
)
def test_a_period(rows, signal):
    x, k = np.arange(rows), midpoints(2.5, 60, 57_500)
    y = np.random.default_rng(2).normal(signal(x))
    angles = (2 * np.pi * x / some[:, None] for some in np.array_split(k, 50))
    log_density = np.concatenate([linear_evidence(y, np.sin(own), np.cos(own)) for own in angles])
    assert_follows(BayesModel(lines(f"k ~ Uniform(2.5, 60); {WAVE}"), {"x": x, "y": y}), k, log_density)


def test_a_week_known_far_more_closely_than_a_year():
    x, week, year = np.arange(400), midpoints(6.98, 7.02, 60), midpoints(300, 430, 60)
    y = np.random.default_rng(2).normal(2 * np.sin(2 * np.pi * x / 7) + 2 * np.cos(2 * np.pi * x / 365))
    angles = 2 * np.pi * x / week[:, None], 2 * np.pi * x / year[:, None, None]
    log_density = linear_evidence(y, *(wave(own) for own in angles for wave in (np.sin, np.cos)))
    second = "c*SIN(2*PI()*x/j) + d*COS(2*PI()*x/j) + a*SIN"
    priors = "k ~ Uniform(3, 20); j ~ Uniform(100, 600); c ~ Normal(0, 3); d ~ Normal(0, 3)"
    model = BayesModel(lines(f"{priors}; {WAVE.replace('a*SIN', second)}"), {"x": x, "y": y})
    assert_follows(model, week, special.logsumexp(log_density, axis=0))
    assert_follows(model, year, special.logsumexp(log_density, axis=1), "j")


def test_a_period_with_too_many_peaks_to_search():
    x = np.arange(8000)
    y = np.random.default_rng(2).normal(np.sin(x))
    with pytest.raises(OutOfRange, match=r"prior of k allows 3,\d+ different numbers of cycles"):
        BayesModel(lines(f"k ~ Uniform(2, 60); {WAVE}"), {"x": x, "y": y}).summary()


def test_a_season_that_peaks_at_the_turn_of_the_year():
    x, k = np.arange(48), midpoints(0, 12, 2400)
    y = np.random.default_rng(3).normal(2 * np.cos(np.pi * x / 6))
    log_density = stats.norm.logpdf(y, 2 * np.cos(np.pi * (x - k[:, None]) / 6)).sum(axis=1)
    model = BayesModel(lines("k ~ Uniform(0, 12); y ~ Normal(2*COS(PI()*(x - k)/6), 1)"), {"x": x, "y": y})
    assert_follows(model, k, log_density)


def test_a_component_that_could_take_either_cluster():
    y = np.random.default_rng(1).normal(np.repeat([0, 5, -5], [60, 6, 6]))
    k, w = midpoints(-10, 10, 400), midpoints(0, 1, 100)[:, None, None]
    densities = w * stats.norm.pdf(y, k[:, None]) + (1 - w) * stats.norm.pdf(y, 0, 1.5)
    log_density = special.logsumexp(np.log(densities).sum(axis=-1), axis=0) + stats.norm.logpdf(k, 0, 5)
    text = "k ~ Normal(0, 5); w ~ Beta(1, 1); y ~ Mixture(w*Normal(k, 1), (1-w)*Normal(0, 1.5))"
    assert_follows(BayesModel(lines(text), {"y": y}), k, log_density)


def test_a_spike_and_a_slab():
    k = midpoints(-3, 3, 6000)
    log_density = np.log(stats.norm.pdf(k, 0, 0.01) + stats.norm.pdf(k, 0, 2)) + stats.norm.logpdf(
        0.35, k, 0.14
    )
    text = "k ~ Mixture(0.5*Normal(0, 0.01), 0.5*Normal(0, 2)); y ~ Normal(k, 0.14)"
    assert_follows(BayesModel(lines(text), {"y": [0.35]}), k, log_density)


@pytest.mark.parametrize("mean", ["a*COS(PI()*(x - k)/6)", "a^2*COS(PI()*(x - k)/12)"])
def test_signs_that_can_swap_are_still_refused(mean):
    x = np.arange(48)
    y = np.random.default_rng(3).normal(2 * np.cos(np.pi * (x - 3) / 6) + 2 * np.cos(np.pi * (x - 3) / 12))
    with pytest.raises(OutOfRange, match="separate peaks"):
        BayesModel(
            lines(f"k ~ Uniform(0, 12); a ~ Normal(0, 5); y ~ Normal({mean}, 1)"), {"x": x, "y": y}
        ).summary()


def test_a_curve_with_one_peak_is_sampled_without_leaps(monkeypatch):
    atlases, sampled = [], fitting.sampled
    monkeypatch.setattr(fitting, "sampled", lambda *given: atlases.extend(given[4:]) or sampled(*given))
    x = np.linspace(0, 20, 60)
    y = np.random.default_rng(4).normal(10 * special.expit(x - 9))
    for mean, leaps in (("LOGISTIC(x - k)", 0), ("(x > k)", 1)):
        BayesModel(
            lines(f"k ~ Uniform(0, 20); {LINEAR}; y ~ Normal(a + b*{mean}, 1)"), {"x": x, "y": y}
        ).summary()
        assert len(atlases) == leaps
