"""Each model's sampler, and the exact linear fits, against a dense grid built on scipy.stats."""

import numpy as np
import pytest
from scipy import interpolate, special, stats

from xlbayes.families import Cauchy, Flat, Gamma, LogNormal, Normal, StudentT, Uniform
from xlbayes.modelling.fits import FAMILY_FITS
from xlbayes.regression.design import Design
from xlbayes.regression.glm import LogisticLikelihood, PoissonLikelihood
from xlbayes.regression.linear import ExactLinear, fit_regression
from xlbayes.regression.models import CountRegression, LinearRegression
from xlbayes.sampling.fitting import Sample, fit
from xlbayes.sampling.posterior import PosteriorTarget

# Racine, Grieve, Fluehler and Smith (1986): deaths among five animals at each log dose.
DOSE, DEATHS = np.array([-0.86, -0.3, -0.05, 0.73]), np.array([0.0, 1, 3, 5])
# Made up.
TIMES = np.array([4, 9, 13, 21, 26, 33, 38, 47, 52, 60, 60, 60, 60, 71], dtype=float)
FAILED = TIMES != 60
X = np.arange(1.0, 11)
Y = np.array([2.3, 1.9, 3.4, 3.1, 4.6, 3.8, 5.5, 4.9, 6.8, 6.1])


def design(x):
    return Design(x[:, None], ["x"])


def grid_posterior(log_density, *ranges, points=120):
    """Each axis with its marginal probabilities."""
    axes = [np.linspace(low, high, 2 * points + 1)[1::2] for low, high in ranges]
    weights = special.softmax(
        log_density(*(axis[..., None] for axis in np.meshgrid(*axes, indexing="ij", sparse=True)))
    )
    others = [tuple(other for other in range(len(axes)) if other != own) for own in range(len(axes))]
    return [(axis, weights.sum(axis=rest)) for axis, rest in zip(axes, others, strict=True)]


def assert_matches(result, marginals):
    """Within four Monte Carlo standard errors, for the mean, the variance and three quantiles."""
    assert isinstance(result, Sample)
    assert result.diagnostics.bulk_ess.min() >= 2000
    assert result.diagnostics.r_hat.max() <= 1.01
    sizes = np.minimum(result.diagnostics.bulk_ess, result.diagnostics.tail_ess)
    for draws, size, (axis, weights) in zip(result.rows.T, sizes, marginals, strict=True):
        mean = weights @ axis
        variance, fourth = (weights @ (axis - mean) ** power for power in (2, 4))
        assert draws.mean() == pytest.approx(mean, abs=4 * np.sqrt(variance / size))
        assert draws.var() == pytest.approx(variance, abs=4 * np.sqrt((fourth - variance**2) / size))
        for cell in np.searchsorted(weights.cumsum(), [0.03, 0.5, 0.97]):
            edge, p = (axis[cell] + axis[cell + 1]) / 2, weights[: cell + 1].sum()
            assert (draws < edge).mean() == pytest.approx(p, abs=4 * np.sqrt(p * (1 - p) / size))


def default_log_prior(a, b):
    """The intercept's default, at the mean dose, beside a stated prior for the slope."""
    shown = CountRegression(LogisticLikelihood, design(DOSE), DEATHS, np.full(4, 5.0)).priors()
    at_mean = stats.norm(np.log(9.5 / 11.5), shown[0][1].sd())
    return at_mean.logpdf(a + b * DOSE.mean()) + stats.norm.logpdf(b, 0, 10)


@pytest.mark.parametrize(
    ("priors", "log_prior", "slopes"),
    [
        (Flat(), lambda a, b: 0 * a, (-2, 60)),
        ([Cauchy(0, 2), Uniform(0, 12)], lambda a, b: stats.cauchy.logpdf(a, 0, 2), (0, 12)),
        ([None, Normal(0, 10)], default_log_prior, (-2, 50)),
    ],
    ids=["flat", "bounded", "default"],
)
def test_logistic_regression(priors, log_prior, slopes):
    def log_density(a, b):
        return (
            stats.binom.logpmf(DEATHS, 5, special.expit(a + b * DOSE)).sum(axis=-1) + log_prior(a, b)[..., 0]
        )

    model = CountRegression(LogisticLikelihood, design(DOSE), DEATHS, np.full(4, 5.0), priors)
    assert_matches(fit(PosteriorTarget(model)), grid_posterior(log_density, (-5, 11), slopes))


def test_logistic_regression_of_many_rows_which_takes_single_steps():
    random = np.random.default_rng(5)
    x = random.normal(size=600)
    y = 1.0 * (random.random(600) < special.expit(x - 1))

    def log_density(a, b):
        return special.log_expit((2 * y - 1) * (a + b * x)).sum(axis=-1)

    model = CountRegression(LogisticLikelihood, design(x), y, np.ones(600), Flat())
    assert_matches(
        fit(PosteriorTarget(model)), grid_posterior(log_density, (-1.8, -0.3), (0.3, 1.8), points=70)
    )


def test_poisson_regression_with_exposure():
    events, exposure = np.array([0.0, 1, 2, 6]), np.array([2, 1.5, 1, 2.5])

    def log_density(a, b):
        return stats.poisson.logpmf(events, exposure * np.exp(a + b * DOSE)).sum(axis=-1)

    model = CountRegression(PoissonLikelihood, design(DOSE), events, exposure, Flat())
    assert_matches(fit(PosteriorTarget(model)), grid_posterior(log_density, (-4, 2), (-2, 7)))


def linear_log_likelihood(a, b, sd):
    squares = ((Y - a - b * X) ** 2).sum(axis=-1, keepdims=True)
    return -squares / (2 * sd**2) - len(Y) * np.log(sd)


def test_linear_regression_with_a_positive_slope():
    def log_density(a, b, sd):
        priors = (
            stats.t.logpdf(a, 4, 0, 2)
            + stats.lognorm.logpdf(b, 0.5, scale=0.3)
            + stats.gamma.logpdf(sd, 3, scale=0.25)
        )
        return (linear_log_likelihood(a, b, sd) + priors)[..., 0]

    model = LinearRegression(design(X), Y, [StudentT(4, 0, 2), LogNormal(np.log(0.3), 0.5), Gamma(3, 4)])
    assert_matches(fit_regression(model), grid_posterior(log_density, (-2, 6), (0, 1.1), (0.2, 3)))


@pytest.mark.parametrize("slope", [None, Normal(0.2, 0.1)], ids=["default", "at odds with the data"])
def test_linear_regression_under_normal_priors_is_exact(slope):
    mean, sd = (0.2, 0.1) if slope else (0, 2.5 * Y.std() / X.std())

    def log_density(a, b, sigma):
        priors = stats.norm.logpdf(a + b * X.mean(), Y.mean(), 2.5 * Y.std()) + stats.norm.logpdf(b, mean, sd)
        return (linear_log_likelihood(a, b, sigma) + priors - sigma / Y.std())[..., 0]

    result = fit_regression(LinearRegression(design(X), Y, [None, slope]))
    assert isinstance(result, ExactLinear)
    summary, draws = np.array(result.summary(0.9)).T, result.draws(20_000).T
    marginals = grid_posterior(log_density, (-5, 9), (-0.6, 1.6), (0.15, 6), points=160)
    for figures, column, (axis, weights) in zip(summary, draws, marginals, strict=True):
        centre = weights @ axis
        spread = np.sqrt(weights @ (axis - centre) ** 2)
        assert figures[:2] == pytest.approx([centre, spread], rel=2e-4)
        cdf = interpolate.CubicSpline(axis, weights / (axis[1] - axis[0])).antiderivative()
        assert cdf(figures[2:]) == pytest.approx([0.05, 0.95, 0.5], abs=1e-4)
        for end, p in zip(figures[2:], (0.05, 0.95, 0.5), strict=True):
            assert (column < end).mean() == pytest.approx(p, abs=4 * np.sqrt(p * (1 - p) / len(column)))


FITS = {
    "Weibull": (TIMES, lambda k, s: stats.weibull_min(k, scale=s), [(0.2, 4), (15, 150)]),
    "Gamma": (TIMES, lambda k, r: stats.gamma(k, scale=1 / r), [(0.1, 7), (0.001, 0.15)]),
    "Beta": (TIMES / 100, stats.beta, [(0.1, 6), (0.1, 8)]),
    "LogNormal": (TIMES, lambda m, s: stats.lognorm(s, scale=np.exp(m)), [(2, 6), (0.4, 3)]),
    "NegativeBinomial": (TIMES, lambda n, m: stats.nbinom(n, n / (n + m)), [(0.1, 7), (15, 150)]),
    "StudentT": (TIMES, stats.t, [(1, 12), (5, 85), (8, 70)]),
}


@pytest.mark.parametrize("family", FITS)
def test_censored_fits_under_uniform_priors(family):
    values, frozen, ranges = FITS[family]

    def log_density(*parameters):
        distribution = frozen(*parameters)
        if family == "NegativeBinomial":
            return distribution.logpmf(values[FAILED]).sum(axis=-1) + 4 * np.log(distribution.sf(59))[..., 0]
        tail = np.log(distribution.sf(values[~FAILED][0]))[..., 0]
        return distribution.logpdf(values[FAILED]).sum(axis=-1) + 4 * tail

    model = FAMILY_FITS[family](values, FAILED, [Uniform(*ends) for ends in ranges])
    assert_matches(
        fit(PosteriorTarget(model)),
        grid_posterior(log_density, *ranges, points=120 if len(ranges) == 2 else 50),
    )


@pytest.mark.parametrize("family", FITS)
def test_fit_gradients_are_the_slopes_of_their_densities(family):
    model = FAMILY_FITS[family](FITS[family][0], FAILED)
    point = model.guess.centre * 1.1
    steps = np.diag(point * 1e-5)
    slopes = (model.log_likelihood(point + steps)[0] - model.log_likelihood(point - steps)[0]) / (
        2e-5 * point
    )
    assert model.log_likelihood(point[None])[1][0] == pytest.approx(slopes, rel=1e-5)
