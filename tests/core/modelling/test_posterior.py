"""Updated models against closed forms and dense grids, and the unsound ones that must be refused."""

import numpy as np
import pytest
from scipy import special, stats

from support.grids import assert_agrees, lines, midpoints, moments
from xlbayes import BayesModel, OutOfRange
from xlbayes.modelling.language.model import Model
from xlbayes.modelling.language.table import Table
from xlbayes.modelling.posterior.evidence import bridged
from xlbayes.modelling.posterior.target import ModelTarget

POSITIVE = "Truncated(Flat, low=0)"
# Rubin (1981), "Estimation in parallel randomized experiments".
SCHOOLS = {"g": list("ABCDEFGH"), "y": [28, 8, -3, 7, -1, 1, 18, 12], "se": [15, 10, 16, 11, 9, 11, 10, 18]}


@pytest.mark.parametrize("precision", [1, 50], ids=["weak data", "strong data"])
@pytest.mark.parametrize(
    "groups",
    [
        "theta[g] ~ Normal(mu, tau)",
        "z[g] ~ Normal(0, 1); theta[g] ~ mu + tau*z[g]",
        "u[g] ~ Normal(0, tau); theta[g] ~ mu + u[g]",
    ],
)
def test_groups_however_they_are_written(groups, precision):
    se = np.divide(SCHOOLS["se"], precision)
    mu, tau = np.meshgrid(midpoints(-25, 30, 200), midpoints(0, 60, 400))
    log_density = stats.norm.logpdf(SCHOOLS["y"], mu[..., None], np.hypot(tau[..., None], se)).sum(axis=-1)
    log_density += stats.norm.logpdf(mu, 0, 5) + stats.halfnorm.logpdf(tau, scale=10)
    text = f"mu ~ Normal(0, 5); tau ~ HalfNormal(10); {groups}; y ~ Normal(theta[g], se)"
    model = BayesModel(lines(text), SCHOOLS | {"se": se})
    assert_agrees(model, moments(log_density, mu=mu, tau=tau))
    assert model.log_evidence() == pytest.approx(
        special.logsumexp(log_density) + np.log(55 / 200 * 60 / 400), abs=0.03
    )


@pytest.mark.parametrize("spread", [0, 2])
def test_many_groups_are_sampled_apart(spread):
    random = np.random.default_rng(5)
    se = random.lognormal(0, 0.5, 60)
    y = random.normal(3, np.hypot(spread, se))
    mu, tau = np.meshgrid(midpoints(1, 5, 80), midpoints(0, 4, 200))
    log_density = stats.norm.logpdf(y, mu[..., None], np.hypot(tau[..., None], se)).sum(axis=-1)
    own = tau**2 / (tau**2 + se[0] ** 2)
    expected = moments(log_density, mu=mu, tau=tau, first=mu + own * (y[0] - mu), own=own)
    mean, sd = expected.pop("first")
    expected["t[0]"] = mean, np.sqrt(sd**2 + expected.pop("own")[0] * se[0] ** 2)
    text = "mu ~ Flat; tau ~ Flat; t[g] ~ Normal(mu, tau); y ~ Normal(t[g], se)"
    assert_agrees(BayesModel(lines(text), {"g": range(60), "y": y, "se": se}), expected)


def test_varying_intercepts_and_slopes_on_an_uncentred_predictor():
    random = np.random.default_rng(1)
    g, x = np.repeat(np.arange(12), 5), np.tile([8.0, 15, 22, 29, 36], 12)
    y = random.normal(random.normal(100, 10, (12, 1)) + random.normal(6, 0.5, (12, 1)) * x[:5], 5)
    ta, tb = np.meshgrid(midpoints(0, 45, 150), midpoints(0, 2, 100))
    covariance = ta[..., None, None] ** 2 + tb[..., None, None] ** 2 * np.outer(x[:5], x[:5]) + 25 * np.eye(5)
    residuals = (y - 100 - 6 * x[:5]).T
    squares = (residuals * np.linalg.solve(covariance, residuals)).sum(axis=(-1, -2))
    text = "ta ~ Flat; tb ~ Flat; a[g] ~ Normal(100, ta); b[g] ~ Normal(6, tb); y ~ Normal(a[g] + b[g]*x, 5)"
    expected = moments(-(squares + 12 * np.linalg.slogdet(covariance)[1]) / 2, ta=ta, tb=tb)
    assert_agrees(BayesModel(lines(text), {"g": g, "x": x, "y": y.ravel()}), expected)


@pytest.mark.parametrize(
    ("law", "log_mass"),
    [
        ("Binomial(20, LOGISTIC(u[g]))", lambda y, u: stats.binom.logpmf(y, 20, special.expit(u))),
        ("Poisson(20*EXP(u[g]))", lambda y, u: stats.poisson.logpmf(y, 20 * np.exp(u))),
    ],
)
def test_random_effects_on_counts(law, log_mass):
    y, (nodes, weights) = np.array([0, 1, 1, 2, 3, 3, 5, 8, 12, 0, 4, 6]), special.roots_hermitenorm(80)
    mu, tau = np.meshgrid(midpoints(-4.5, 1, 50), midpoints(0, 4, 50))
    effects = mu[..., None] + tau[..., None] * nodes
    log_density = (
        sum(np.log(np.exp(log_mass(count, effects)) @ weights) for count in y) - mu**2 / 8 - tau**2 / 2
    )
    text = f"mu ~ Normal(0, 2); tau ~ HalfNormal(1); u[g] ~ Normal(mu, tau); y ~ {law}"
    assert_agrees(BayesModel(lines(text), {"g": range(12), "y": y}), moments(log_density, mu=mu, tau=tau))


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
@pytest.mark.parametrize("slope", ["Flat", POSITIVE])
def test_a_trend_in_awkward_units(unit, slope):
    year = np.arange(1980.0, 2020)
    y = np.random.default_rng(1).normal(0.03 * year, 1)
    line = stats.linregress(year, y)
    b = midpoints(0 if slope == POSITIVE else -0.1, 0.15, 2000)
    # With the intercept and a flat SD integrated out, the slope is a t with n - 3 degrees of freedom.
    expected = moments(stats.t.logpdf(b, 37, line.slope, line.stderr * np.sqrt(38 / 37)), b=b * unit)
    model = BayesModel(
        lines(f"a ~ Flat; b ~ {slope}; s ~ Flat; y ~ Normal(a + b*year, s)"), {"year": year, "y": y * unit}
    )
    assert_agrees(model, expected)


def test_a_robust_curve():
    x = np.linspace(0.1, 5, 25)
    y = 200 * x / (0.7 + x) + 8 * np.random.default_rng(2).standard_t(3, 25)
    top, half = np.meshgrid(midpoints(160, 250, 200), midpoints(0.2, 1.5, 200))
    log_density = stats.t.logpdf(y, 3, top[..., None] * x / (half[..., None] + x), 8).sum(axis=-1)
    model = BayesModel(
        lines("top ~ Normal(0, 1e5); half ~ Uniform(0, 1000); y ~ StudentT(3, top*x/(half + x), 8)"),
        {"x": x, "y": y},
    )
    assert_agrees(model, moments(log_density, top=top, half=half))


def test_a_mixture_far_from_its_vague_priors():
    random = np.random.default_rng(3)
    low, high = random.normal(40, 1, 60), random.normal(70, 1, 140)
    text = (
        "m1 ~ Normal(0, 100); m2 ~ Truncated(Normal(0, 100), low=m1); w ~ Beta(1, 1); s ~ HalfNormal(50); "
        "y ~ Mixture(w*Normal(m1, s), (1-w)*Normal(m2, s))"
    )
    sd = np.sqrt((low.var() * 60 + high.var() * 140) / 195)
    expected = {
        "m1": (low.mean(), sd / 60**0.5),
        "m2": (high.mean(), sd / 140**0.5),
        "w": (61 / 202, stats.beta.std(61, 141)),
    }
    assert_agrees(BayesModel(lines(text), {"y": [*low, *high]}), expected)


@pytest.mark.parametrize(
    "law",
    ["Poisson(hours*r)", "Poisson(hours*EXP(LN(r) + x))", "Mixture(1*Poisson(r*hours), 1*Poisson(hours*r))"],
)
def test_a_row_with_no_exposure_says_nothing(law):
    model = BayesModel({"r": "Gamma(2, 1)", "y": law}, {"y": [3, 0, 5], "hours": [2, 0, 2], "x": [0, 1, 0]})
    assert_agrees(model, {"r": (2, 10**0.5 / 5)})


def test_a_change_point():
    x, y = np.arange(30), np.random.default_rng(4).poisson(np.repeat([4, 1], 15))
    k = midpoints(0, 30, 3000)
    log_density = stats.poisson.logpmf(y, np.where(x < k[:, None], 4, 1)).sum(axis=1)
    model = BayesModel(lines("k ~ Uniform(0, 30); y ~ Poisson(IF(x < k, 4, 1))"), {"x": x, "y": y})
    assert_agrees(model, moments(log_density, k=k))


@pytest.mark.parametrize(
    ("text", "y", "name", "exact", "log_evidence"),
    [
        (
            "p ~ Beta(2, 2); y ~ Binomial(100, p)",
            [70],
            "p",
            stats.beta(72, 32),
            stats.betabinom.logpmf(70, 100, 2, 2),
        ),
        (
            "p ~ Dirichlet(1, 1, 1); y ~ Categorical(p)",
            [1, None, 1, 3],
            "p[1]",
            stats.beta(3, 3),
            -np.log(30),
        ),
        (
            "t ~ Pareto(3, 1); y ~ Uniform(0, t)",
            [3, 7, 2, 5, 1, 4],
            "t",
            stats.pareto(9, scale=7),
            -np.log(3 * 7**9),
        ),
        (
            "r ~ Posterior(Gamma(1, 1), PoissonData(1, 1)); y ~ Poisson(r)",
            [3],
            "r",
            stats.gamma(5, scale=1 / 3),
            np.log(16 / 243),
        ),
        (
            "a ~ Normal(0, 3); b ~ Normal(0, 3); y ~ Normal(a + b, 1)",
            [0],
            "a",
            stats.norm(0, (90 / 19) ** 0.5),
            stats.norm.logpdf(0, 0, 19**0.5),
        ),
    ],
)
def test_closed_forms(text, y, name, exact, log_evidence):
    model = BayesModel(lines(text), {"y": y})
    assert_agrees(model, {name: (exact.mean(), exact.std())})
    assert model.log_evidence() == pytest.approx(log_evidence, abs=0.03)
    assert model.posterior(name).cdf(exact.ppf([0.1, 0.9])) == pytest.approx([0.1, 0.9], abs=0.02)


@pytest.mark.parametrize(("method", "centre"), [("laplace", 71 / 102), ("vi", 72 / 104)])
def test_approximations_give_a_mode_or_a_mean(method, centre):
    found = BayesModel(lines("p ~ Beta(2, 2); y ~ Binomial(100, p)"), {"y": [70]}).summary(method=method)
    assert found.figures.mean[0] == pytest.approx(centre, abs=0.001)
    assert found.figures.sd[0] == pytest.approx(stats.beta.std(72, 32), rel=0.02)
    assert abs(found.pareto_k) < 0.2


@pytest.mark.parametrize(
    ("text", "data", "moments"),
    [
        ("q ~ Flat; s ~ Flat; y ~ Normal(q, s)", {"y": [1, 2, 4, 7]}, 1),
        ("m ~ Flat; q ~ Flat; y ~ Normal(m, q)", {"y": [1, 2, 4, 7]}, 1),
        ("q ~ Flat; s ~ Flat; y ~ Normal(q, s)", {"y": [1, 2, 4, 7, 3, 5, 2]}, 2),
        ("p ~ Beta(1, 1); q ~ 1/p; y ~ Binomial(50, p)", {"y": [1]}, 1),
        ("p ~ Beta(1, 1); q ~ 1/p; y ~ Binomial(50, p)", {"y": [6]}, 2),
        (
            "m ~ Flat; q ~ Flat; t[g] ~ Normal(m, q); y ~ Normal(t[g], 1)",
            {"g": range(4), "y": [1, 2, 4, 7]},
            1,
        ),
    ],
)
def test_a_fitted_tail_is_followed_beyond_the_draws(text, data, moments):
    found = BayesModel(lines(text), data).posterior("q")
    assert np.isfinite([found.average, found.deviation]).sum() == moments


def test_a_pole_that_no_draw_comes_near_still_leaves_no_mean():
    text = "b[g] ~ Cauchy(0, 100); y ~ Normal(b[g], 1); r[g] ~ 1/b[g]; next ~ StudentT(2, 0, 1e-6)"
    model = BayesModel(lines(text), {"g": ["near", "far"], "y": [5, 50]})
    found = model.summary()
    assert found.figures.mean[:4] == pytest.approx([5, 50, np.nan, 0.02], rel=0.02, nan_ok=True)
    assert np.isnan(model.predict(quantity="1/b[g]").mean).tolist() == [True, False]
    with pytest.raises(OutOfRange, match="too heavy"):
        model.posterior('b["far"] + next').sd()


X = np.linspace(0, 10, 30)


@pytest.mark.parametrize(
    ("text", "data", "message"),
    [
        ("a ~ Flat; b ~ Flat; y ~ Normal(a + b, 1)", {"y": [1, 2, 3]}, "does not identify a and b"),
        ("a ~ Flat; b ~ Flat; y ~ Normal(a*b, 1)", {"y": [4, 5]}, "improper"),
        ("a ~ Flat; b ~ Flat; y ~ Normal(a + 0*b, 1)", {"y": [4, 5]}, "does not identify b,"),
        ("a ~ Flat; b ~ Flat; y ~ Bernoulli(LOGISTIC(a + b*x))", {"x": X, "y": X > 5}, "improper"),
        (
            f"k ~ {POSITIVE}; y ~ Normal(5*EXP(-k*x), 1)",
            {"x": [1, 2], "y": [1.5, 0.2]},
            "does not identify k",
        ),
        ("tau ~ Gamma(0, 0); t[g] ~ Normal(0, tau); y ~ Normal(t[g], se/2)", SCHOOLS, "improper"),
        ("a ~ Normal(0, 10); y ~ Normal(a^2, 0.3)", {"y": [4, 4]}, "separate peaks at -?2 and -?2"),
        ("m ~ StudentT(4, 0, 1); y ~ StudentT(4, m, 1)", {"y": [60]}, "separate peaks"),
        ("m ~ Cauchy(0, 1); y ~ StudentT(4, m/100, 1)", {"y": [60]}, "separate peaks"),
        ("p ~ Uniform(-7, 7); y ~ Normal(SIN(x + p), 0.2)", {"x": X, "y": np.sin(X + 2)}, "separate peaks"),
        (
            "a ~ Normal(0, 10); b ~ Normal(0, 10); y ~ Mixture(0.5*Normal(a, 1), 0.5*Normal(b, 1))",
            {"y": X / 5 + 10 * (X > 5)},
            "separate peaks",
        ),
        ("m ~ Normal(0, 1); s ~ HalfNormal(1); y ~ Normal(m, s)", {"y": [1, 1, 1, 1]}, "did not converge"),
        ("k ~ Poisson(3); y ~ Normal(k, 1)", {"y": [1]}, "line k, .* Mixture .* BAYES_RULE"),
        ("p ~ Beta(1, 1); y ~ Binomial(3, p)", {"y": [1, 4]}, "the 4 in row 2 of the data is impossible"),
        ("m ~ Normal(0, 1); y ~ LogNormal(m, 1)", {"y": [1, 0]}, "the 0 in row 2 of the data is impossible"),
    ],
)
def test_unsound_models_say_why(text, data, message):
    with pytest.raises(OutOfRange, match=message):
        BayesModel(lines(text), data).summary()


@np.errstate(all="ignore")
def test_an_evidence_that_the_draws_cannot_settle_is_refused():
    target = ModelTarget(Model(lines("m ~ Normal(0, 1); y ~ Normal(m, 1)"), Table({"y": [0]})))
    random = np.random.default_rng(1)
    astray = random.normal(np.arange(8)[:, None, None] * 300, 1, (8, 20, 1))
    with pytest.raises(OutOfRange, match="cannot be estimated closer"):
        bridged(target, astray, random)


def test_an_improper_prior_has_no_evidence():
    with pytest.raises(OutOfRange, match="prior of m is improper"):
        BayesModel(lines("m ~ Flat; y ~ Normal(m, 1)"), {"y": [1]}).log_evidence()


def test_predictions_for_known_and_new_groups():
    model = BayesModel(
        lines("t[g] ~ Normal(0, 3); y ~ Normal(t[g] + x - AVERAGE(x), 4)"), {"g": ["a"], "x": [1], "y": [10]}
    )
    new = {"g": ["a", "new", "a"], "x": [3, 1, None]}
    found = model.predict(new)
    assert found.mean[:2] == pytest.approx([3.6 + 2, 0], abs=0.15)
    assert found.sd[:2] == pytest.approx([np.hypot(2.4, 4), 5], rel=0.03)
    assert np.isnan(found.median[2])
    assert model.predict(new, "t[g]").sd == pytest.approx([2.4, 3, 2.4], rel=0.03)
    assert model.predict(prior=True).sd == pytest.approx([5], rel=0.03)


def test_groups_within_groups_and_with_predictors():
    data = {"g": [1, 1, 2], "region": ["n", "n", "s"], "size": [5, 5, 7], "y": [0, 0, 0]}
    text = "r[region] ~ Normal(0, 1); t[g] ~ Normal(r[region] + size, 1); y ~ Normal(t[g], 1)"
    assert_agrees(BayesModel(lines(text), data), {"r[n]": (-2, 0.6**0.5), "t[2]": (7 / 3, (2 / 3) ** 0.5)})


def test_a_new_group_does_not_count_in_an_average_of_groups():
    model = BayesModel(lines("t[g] ~ Normal(0, 3); y ~ Normal(t[g], 4)"), {"g": ["a"], "y": [10]})
    assert model.predict({"g": ["new"]}, "AVERAGE(t)").mean == pytest.approx([3.6], abs=0.15)


def test_one_line_is_read_by_several_columns():
    text = "skill[team] ~ Normal(0, 1); y ~ Normal(skill[home] - skill[away], 1)"
    model = BayesModel(lines(text), {"home": ["a"], "away": ["b"], "y": [3]})
    assert_agrees(model, {"skill[a]": (1, (2 / 3) ** 0.5), "skill[b]": (-1, (2 / 3) ** 0.5)})
