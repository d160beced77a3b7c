"""The compiled density is the model's own, and its gradient is that density's."""

import numpy as np
import pytest
from scipy import special, stats

from xlbayes import BayesModel
from xlbayes.modelling.language.model import Model
from xlbayes.modelling.language.table import Table
from xlbayes.modelling.posterior.climbing import Surface, climb
from xlbayes.modelling.posterior.survey import survey
from xlbayes.modelling.posterior.target import ModelTarget

Y, K = np.array([0.2, 0.5, 0.9]), np.array([1, 2, 3])
NORMAL = stats.norm(0.4, 2)


@pytest.mark.parametrize(
    ("law", "values", "expected"),
    [
        ("Normal(0.4, 2)", Y, NORMAL.logpdf),
        ("LogNormal(0.4, 2)", Y, stats.lognorm(2, scale=np.exp(0.4)).logpdf),
        ("StudentT(3, 0.4, 2)", Y, stats.t(3, 0.4, 2).logpdf),
        ("LogStudentT(3, 0.4, 2)", Y, lambda y: stats.t.logpdf(np.log(y), 3, 0.4, 2) - np.log(y)),
        ("Cauchy(0.4, 2)", Y, stats.cauchy(0.4, 2).logpdf),
        ("HalfNormal(2)", Y, stats.halfnorm(scale=2).logpdf),
        ("HalfCauchy(2)", Y, stats.halfcauchy(scale=2).logpdf),
        ("Exponential(mean=2)", Y, stats.expon(scale=2).logpdf),
        ("Gamma(3, 2)", Y, stats.gamma(3, scale=0.5).logpdf),
        ("Gamma(shape=3, scale=2)", Y, stats.gamma(3, scale=2).logpdf),
        ("InverseGamma(3, 2)", Y, stats.invgamma(3, scale=2).logpdf),
        ("RootInverseGamma(3, 2)", Y, lambda y: stats.invgamma.logpdf(y**2, 3, scale=2) + np.log(2 * y)),
        ("Weibull(3, 2)", Y, stats.weibull_min(3, scale=2).logpdf),
        ("Pareto(3, 0.1)", Y, stats.pareto(3, scale=0.1).logpdf),
        ("Lomax(3, 2)", Y, stats.lomax(3, scale=2).logpdf),
        ("Beta(3, 2)", Y, stats.beta(3, 2).logpdf),
        ("Uniform(-1, 3)", Y, stats.uniform(-1, 4).logpdf),
        ("PERT(0, 0.5, 2)", Y, stats.beta(2, 4, 0, 2).logpdf),
        ("Triangular(0, 0.5, 2)", Y, stats.triang(0.25, 0, 2).logpdf),
        ("Bernoulli(0.3)", K % 2, stats.bernoulli(0.3).logpmf),
        ("Binomial(5, 0.3)", K, stats.binom(5, 0.3).logpmf),
        ("BetaBinomial(5, 3, 2)", K, stats.betabinom(5, 3, 2).logpmf),
        ("Poisson(2.5)", K, stats.poisson(2.5).logpmf),
        ("NegativeBinomial(3, 2)", K, stats.nbinom(3, 0.6).logpmf),
        ("Categorical(1, 1, 2)", K, lambda k: np.log([0.25, 0.25, 0.5])),
        ("Truncated(Normal(0.4, 2), 0, 1)", Y, stats.truncnorm(-0.2, 0.3, 0.4, 2).logpdf),
        ("Truncated(Normal(-40, 1), low=0)", Y, stats.truncnorm(40, np.inf, -40).logpdf),
        ("Truncated(Poisson(2), low=1)", K, lambda k: stats.poisson.logpmf(k, 2) - np.log(1 - np.exp(-2))),
        (
            "Mixture(1*Normal(0.4, 2), 3*Uniform(0, 0.6))",
            Y,
            lambda y: np.log(NORMAL.pdf(y) / 4 + (y < 0.6) / 0.8),
        ),
        (
            "Mixture(0.3*1, 0.7*Poisson(2))",
            K,
            lambda k: np.log(0.3 * (k == 1) + 0.7 * stats.poisson.pmf(k, 2)),
        ),
        (
            "Mixture(0.3*0.5, 0.7*Normal(0.4, 2))",
            Y,
            lambda y: np.log(np.where(y == 0.5, 0.3, 0.7 * NORMAL.pdf(y))),
        ),
        ("Censored(Normal(0.4, 2), failed)", Y, lambda y: np.where(K % 2, NORMAL.logpdf(y), NORMAL.logsf(y))),
        ("Censored(Weibull(3, 2), 0)", Y, stats.weibull_min(3, scale=2).logsf),
        ("Censored(LogNormal(0, 2), 0)", Y, stats.lognorm(2).logsf),
        ("Censored(Gamma(3, 2), 0)", Y, stats.gamma(3, scale=0.5).logsf),
    ],
)
def test_densities_have_every_constant(law, values, expected):
    model = BayesModel({"y": law}, {"y": values, "failed": K % 2})
    assert model.log_evidence() == pytest.approx(expected(values).sum(), rel=1e-10)


RANDOM = np.random.default_rng(1)
DATA = {
    "x": RANDOM.uniform(-1, 2, 40),
    "y": RANDOM.gamma(3, 0.5, 40),
    "n": RANDOM.poisson(2, 40),
    "g": RANDOM.integers(5, size=40),
    "failed": RANDOM.integers(2, size=40),
}
PRIORS = {"a": "Normal(0, 1)", "b": "StudentT(4, 0, 1)", "s": "Gamma(3, 2)", "p": "Beta(3, 4)"}
GROUPS = {"u[g]": "Normal(a, s)", "v[g]": "Normal(0, p)", "z[g]": "Normal(0, 1)"}


def target_of(observed):
    return ModelTarget(Model(PRIORS | GROUPS | observed, Table(DATA)))


@pytest.mark.parametrize(
    "observed",
    [
        {"y": "Normal(u[g] + v[g]*x + b*x^2, p)"},
        {"y": "StudentT(2 + s, a + s*z[g] - AVERAGE(z), EXP(b*x))"},
        {"y": "Gamma(s, EXP(a + b*x + MAX(b + failed)))"},
        {"y": "Normal(IF(x>0, (s*x)^p, TANH(b)) + MAX(u) + SIN(a)*ATAN(b), SQRT(s))"},
        {"y": "Censored(Weibull(s, EXP(a + b*x)), failed)"},
        {"y": "Censored(Gamma(s, 1/p), failed)"},
        {"y": "Truncated(Normal(a + ABS(b), s), low=-p)"},
        {"y": "Mixture(p*LogNormal(a, s), (1-p)*Uniform(0, 1))"},
        {"n": "Mixture(p*0, (1-p)*NegativeBinomial(s, EXP(a + z[g])))"},
        {"n": "Binomial(9, LOGISTIC(u[g] + b*x))", "y": 'Exponential(s + u["1"]^2)'},
        {"n": "Poisson(n_over*s)", "n_over": "IF(x>0, 1, 2) + NPV(p, s, 1)"},
    ],
    ids=lambda observed: next(iter(observed.values())),
)
@np.errstate(all="ignore")
def test_gradients_match_differences(observed):
    target = target_of(observed)
    normal = survey(target, np.random.default_rng(1))[0].normal
    point = normal.points(np.random.default_rng(2).standard_normal(target.size) / 2)
    steps = 1e-6 * np.eye(target.size)
    differences = (target.log_density(point + steps) - target.log_density(point - steps)) / 2e-6
    height, gradient = target.evaluate(point[None])
    assert height == pytest.approx(target.log_density(point[None]))
    assert gradient[0] == pytest.approx(differences, rel=1e-4, abs=1e-5)


@pytest.mark.parametrize(
    ("observed", "likelihood"),
    [
        (
            {"y": "Normal(u[g] + v[g]*x, 0.7)"},
            lambda mean: stats.norm.logpdf(DATA["y"], mean, 0.7),
        ),
        (
            {"failed": "Bernoulli(LOGISTIC(u[g] + v[g]*x))"},
            lambda mean: stats.bernoulli.logpmf(DATA["failed"], special.expit(mean)),
        ),
    ],
    ids=["by its sum of squares", "row by row"],
)
@np.errstate(all="ignore")
def test_rescaled_groups_keep_the_density_of_the_model(observed, likelihood):
    target = target_of(observed)
    point = survey(target, np.random.default_rng(1))[0].normal.centre + 0.3
    values = dict(zip(target.names, target.values(point), strict=True))
    u, v = (np.array([values[f"{name}[{label}]"] for label in range(5)]) for name in "uv")
    a, s, p = (values[name] for name in "asp")
    priors = stats.norm.logpdf(a) + stats.gamma.logpdf(s, 3, scale=0.5) + stats.beta.logpdf(p, 3, 4)
    groups = stats.norm.logpdf(u, a, s).sum() + stats.norm.logpdf(v, 0, p).sum()
    steps = 1e-6 * np.eye(target.size)
    log_jacobian = np.linalg.slogdet((target.values(point + steps) - target.values(point - steps)) / 2e-6)[1]
    expected = priors + groups + likelihood(u[DATA["g"]] + v[DATA["g"]] * DATA["x"]).sum() + log_jacobian
    assert target.log_density(point[None])[0] == pytest.approx(expected, abs=1e-5)


@np.errstate(all="ignore")
def test_a_normal_likelihood_costs_the_same_for_any_number_of_rows():
    lines = {"a": "Flat", "b": "Flat", "s": "HalfNormal(1)", "y": "Normal(a + b*x, s)"}
    costs = {
        ModelTarget(Model(lines, Table(dict(zip("xy", RANDOM.normal(size=(2, rows)), strict=True))))).cost
        for rows in (10, 10_000)
    }
    assert len(costs) == 1


@np.errstate(all="ignore")
def test_rows_that_repeat_are_computed_once():
    lines = {"a": "Flat", "b[g]": "Flat", "y": "Bernoulli(LOGISTIC(a*x + b[g]))"}
    point, costs = np.array([[0.3, -1, 0.5]]), set()
    for rows in (100, 10_000):
        x, g, y = RANDOM.integers(3, size=rows), np.arange(rows) % 2, RANDOM.integers(2, size=rows)
        target = ModelTarget(Model(lines, Table({"x": x, "g": g, "y": y})))
        values = dict(zip(target.names, point[0], strict=True))
        chances = special.expit(values["a"] * x + np.where(g, values["b[1]"], values["b[0]"]))
        assert target.log_density(point) == pytest.approx(stats.bernoulli.logpmf(y, chances).sum())
        costs.add(target.cost)
    assert len(costs) == 1


@pytest.mark.parametrize(
    ("mean", "apart"), [("t[g] + EXP(t[g])*y2", 40), ("t[g] - t[rival]", 0), ("t[g] - AVERAGE(t)", 0)]
)
@np.errstate(all="ignore")
def test_only_groups_that_never_meet_are_kept_apart(mean, apart):
    data = {"g": np.arange(80) % 40, "rival": np.arange(80) // 2, "y": np.ones(80), "y2": np.ones(80)}
    lines = {"s": "HalfNormal(1)", "t[g]": "Normal(0, s)", "y": f"Normal({mean}, 1)"}
    assert len(ModelTarget(Model(lines, Table(data))).apart) == apart


@np.errstate(all="ignore")
def test_groups_kept_apart_follow_the_others_in_one_newton_step():
    data = {"g": np.arange(40), "y": RANDOM.normal(size=40)}
    target = ModelTarget(
        Model({"m": "Flat", "t[g]": "Normal(0, 1)", "y": "Normal(m + t[g], 1e3)"}, Table(data))
    )
    root = np.delete(np.eye(41), target.apart, axis=1) * 100
    found = climb(Surface(target), np.ones((1, 41)), root[None], 3, target.apart)
    (column,) = found.roots[0].T
    # Each group's slope on m is minus its share of the variance.
    assert column[target.apart] / np.delete(column, target.apart) == pytest.approx(-1e-6, rel=1e-3)
    assert np.delete(found.centres[0], target.apart) == pytest.approx(data["y"].mean(), abs=1e-3)
