"""Rows at the edge of a formula or a distribution: a dose of 0, or a unit withdrawn before it could fail."""

import numpy as np
import pytest
from scipy import special, stats

from support.grids import assert_agrees, lines, midpoints, moments
from xlbayes import BayesModel, OutOfRange, Unreadable

DOSES = np.repeat([0, 0.3, 1, 3, 10, 30], 4)


@pytest.mark.parametrize(
    "share",
    [
        "1/(1 + (half/x)^h)",
        "1 - 1/(1 + (x/half)^h)",
        "x^h/(half^h + x^h)",
        "LOGISTIC(h*(LN(x) - LN(half)))",
        "LOGISTIC(h*LN(x) - h*LN(half))",
        "IF(x>0, 1/(1 + EXP(h*LN(half/x))), 0)",
    ],
)
def test_a_dose_of_zero_however_the_curve_is_written(share):
    y = np.random.default_rng(1).normal(DOSES**1.5 / (2**1.5 + DOSES**1.5), 0.1)
    half, h = np.meshgrid(midpoints(0.8, 4, 200), midpoints(0.5, 4, 200))
    powers = DOSES ** h[..., None]
    log_density = stats.norm.logpdf(y, powers / (powers + (half**h)[..., None]), 0.1).sum(axis=-1)
    log_density += stats.lognorm.logpdf(half, 2) + stats.lognorm.logpdf(h, 1)
    text = f"half ~ LogNormal(0, 2); h ~ LogNormal(0, 1); y ~ Normal({share}, 0.1)"
    assert_agrees(BayesModel(lines(text), {"x": DOSES, "y": y}), moments(log_density, half=half, h=h))


@pytest.mark.parametrize("sales", ["SQRT(b*x)", "(b*x)^0.5", "EXP(LN(b*x)/2)"])
def test_a_spend_of_zero(sales):
    y, b = np.random.default_rng(2).normal(np.sqrt(3 * DOSES), 1), midpoints(1, 6, 2000)
    log_density = stats.norm.logpdf(y, np.sqrt(b[:, None] * DOSES)).sum(axis=1) - b / 10
    model = BayesModel(lines(f"b ~ Exponential(0.1); y ~ Normal({sales}, 1)"), {"x": DOSES, "y": y})
    assert_agrees(model, moments(log_density, b=b))


@pytest.mark.parametrize(
    ("law", "family"),
    [
        ("Weibull(a, b)", lambda a, b: stats.weibull_min(a, scale=b)),
        ("LogNormal(LN(b), a)", lambda a, b: stats.lognorm(a, scale=b)),
        ("Gamma(a, 1/b)", lambda a, b: stats.gamma(a, scale=b)),
        ("Pareto(a, b)", lambda a, b: stats.pareto(a, scale=b)),
    ],
)
def test_units_withdrawn_at_once_or_before_a_threshold(law, family):
    ages, withdrawn = np.array([2.1, 2.4, 2.5, 3, 3.3, 4.1, 5.2, 8]), np.array([0, 0, 0.5, 1.9, 6, 6])
    a, b = np.meshgrid(midpoints(0, 6, 300), midpoints(0, 10.5, 1000))
    exact = family(a[..., None], b[..., None])
    log_density = exact.logpdf(ages).sum(axis=-1) + exact.logsf(withdrawn).sum(axis=-1)
    text = f"a ~ Uniform(0, 6); b ~ Uniform(0, 10.5); t ~ Censored({law}, failed)"
    model = BayesModel(lines(text), {"t": [*ages, *withdrawn], "failed": [1] * 8 + [0] * 6})
    assert_agrees(model, moments(log_density, a=a, b=b))
    assert model.log_evidence() == pytest.approx(special.logsumexp(log_density) - np.log(a.size), abs=0.05)


@pytest.mark.parametrize(
    ("law", "chances"),
    [
        ("Pareto(2, 3)", [1, 1, 9 / 16]),
        ("Truncated(Exponential(1), low=3)", [1, 1, np.exp(-1)]),
        ("Truncated(Poisson(2), low=3)", [1, 1, stats.poisson.sf(4, 2) / stats.poisson.sf(2, 2)]),
        (
            "Mixture(0.5*Pareto(2, 3), 0.5*Exponential(1))",
            (np.exp([0, -1, -4]) + np.array([1, 1, 9 / 16])) / 2,
        ),
        ("Mixture(0.5*Uniform(0, 2), 0.5*Uniform(0, 8))", [1, 11 / 16, 1 / 4]),
    ],
)
def test_survival_outside_the_support(law, chances):
    model = BayesModel({"t": f"Censored({law}, 0)"}, {"t": [0, 1, 4]})
    assert model.log_evidence() == pytest.approx(np.log(chances).sum())


def test_a_reading_at_the_top_of_its_scale_is_told_by_its_own_value():
    y = np.array([1, 4, 5, 5, 2])
    model = BayesModel(lines("r ~ Gamma(2, 1); y ~ Censored(Exponential(r), y < 5)"), {"y": y})
    assert_agrees(model, {"r": (5 / 18, 5**0.5 / 18)})
    with pytest.raises(Unreadable, match="goes in a circle"):
        BayesModel(lines("r ~ Gamma(2, 1); y ~ Censored(Exponential(r*y), y < 5)"), {"y": y})


@pytest.mark.parametrize(("t", "failed"), [(1, 1), (-1, 0)])
def test_no_unit_fails_before_the_threshold_or_leaves_before_it_began(t, failed):
    with pytest.raises(OutOfRange, match="in row 2 of the data is impossible"):
        BayesModel(
            lines("a ~ Gamma(2, 1); t ~ Censored(Pareto(a, 3), failed)"), {"t": [4, t], "failed": [1, failed]}
        )
