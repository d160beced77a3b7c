"""Pooled results as distributions, against integrals that use nothing of ours."""

import numpy as np
import pytest
from scipy import integrate, special, stats

import xlbayes_udfs as cells
from xlbayes import (
    Beta,
    BinomialData,
    Difference,
    EstimateData,
    HalfNormal,
    OutOfRange,
    PointMass,
    PoissonData,
    Ratio,
    hierarchical_posterior,
    hierarchical_summary,
    parse,
    posterior,
    prob_greater,
)
from xlbayes_udfs.cells import FAULT, CellError

# Rubin (1981), coaching in eight schools; Baeten et al. (2013), placebo arms in ankylosing spondylitis.
SCHOOLS = EstimateData([28, 8, -3, 7, -1, 1, 18, 12], [15, 10, 16, 11, 9, 11, 10, 18])
CONTROLS = BinomialData([23, 12, 19, 9, 39, 6, 9, 10], [107, 44, 51, 39, 139, 20, 78, 35])
EVERY_KIND = [
    SCHOOLS,
    CONTROLS,
    PoissonData([5, 1, 0, 14], [94.3, 15.7, 2, 126]),
    BinomialData([1, 0, 0], 1000),
]


def given_spread(tau):
    """The likelihood of the schools' spread, and the mean and variance of their mean."""
    y, precisions = SCHOOLS.estimate, 1 / (SCHOOLS.standard_error**2 + tau**2)
    mean, variance = precisions @ y / precisions.sum(), 1 / precisions.sum()
    return (
        np.sqrt(variance * np.prod(100 * precisions * np.exp(-precisions * (y - mean) ** 2))),
        mean,
        variance,
    )


@pytest.mark.parametrize(
    ("prior", "density", "ends"),
    [
        (None, lambda tau: 1, (0, np.inf)),
        ("HalfNormal(10)", lambda tau: np.exp(-(tau**2) / 200), (0, np.inf)),
        ("Uniform(2, 30)", lambda tau: 1, (2, 30)),
    ],
)
def test_the_mean_the_spread_and_a_new_group_match_one_integral(prior, density, ends):
    def expect(f, high=ends[1]):
        def total(f, high):
            return integrate.quad(
                lambda t: density(t) * given_spread(t)[0] * f(t, *given_spread(t)[1:]), ends[0], high
            )[0]

        return total(f, high) / total(lambda *_: 1, ends[1])

    mean, spread, new = (
        hierarchical_posterior(SCHOOLS, which, prior and parse(prior)) for which in ("mean", "spread", "new")
    )
    assert spread.mean() == pytest.approx(expect(lambda tau, *_: tau), rel=1e-5)
    assert spread.cdf(4) == pytest.approx(expect(lambda *_: 1, high=4), rel=1e-5)
    for x in (-15, 3, 25):
        assert mean.cdf(x) == pytest.approx(
            expect(lambda _, m, v, x=x: special.ndtr((x - m) / v**0.5)), rel=1e-5
        )
        wanted = expect(lambda tau, m, v, x=x: stats.norm.pdf(x, m, np.sqrt(v + tau**2)))
        assert new.pdf(x) == pytest.approx(wanted, rel=1e-5)


def test_pooled_shares_and_the_next_trial_match_a_grid():
    logit, spread = np.meshgrid(np.linspace(-4, 2, 241), np.arange(0.002, 3, 0.004))
    a, b = (1 + np.exp([logit, -logit])) / spread**2

    def log_likelihood(y, n):
        return special.betaln(a + y, b + n - y) - special.betaln(a, b)

    log_weights = stats.norm.logpdf(logit, special.logit(127 / 513), 2) - 2 * spread**2
    log_weights += sum(map(log_likelihood, CONTROLS.successes, CONTROLS.trials))
    mean, between, new = (
        hierarchical_posterior(CONTROLS, which, HalfNormal(0.5)) for which in ("mean", "spread", "new")
    )
    weights = special.softmax(log_weights)
    assert mean.mean() == pytest.approx((weights * special.expit(logit)).sum(), rel=1e-6)
    assert between.sf(0.5) == pytest.approx(weights[spread > 0.5].sum(), rel=2e-4)
    # The second trial is far from all the others, so it rests on the tail of the prior.
    for y, n in ((1, 6), (45, 50)):
        expected = (special.softmax(log_weights + log_likelihood(y, n)) * (a + y) / (a + b + n)).sum()
        assert posterior(new, BinomialData(y, n)).mean() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("data", EVERY_KIND)
@pytest.mark.parametrize("prior", [None, HalfNormal(2), 0.5])
def test_a_group_read_from_its_text_agrees_with_the_table(data, prior):
    table = np.array(hierarchical_summary(data, 0.9, prior))
    for which, column in ((2, 1), ("new", -1)):
        ours = parse(repr(hierarchical_posterior(data, which, prior)))
        figures = [ours.mean(), ours.sd(), *ours.interval(0.9), ours.median()]
        assert figures == pytest.approx(table[:, column], abs=1e-4 * np.ptp(table[2:4, column]))


def test_a_spread_of_zero_is_the_fixed_effect_estimate():
    precisions = SCHOOLS.standard_error**-2
    expected = stats.norm(precisions @ SCHOOLS.estimate / precisions.sum(), precisions.sum() ** -0.5)
    for which in ("mean", "new", 3):
        assert hierarchical_posterior(SCHOOLS, which, 0).interval() == pytest.approx(expected.interval(0.95))


def test_a_prior_on_the_spread_lets_two_studies_be_pooled():
    two = EstimateData([1, 3], 1)
    assert hierarchical_posterior(two, "mean", HalfNormal(1)).median() == pytest.approx(2)
    with pytest.raises(OutOfRange, match="spread_prior"):
        hierarchical_posterior(two, "mean")


@pytest.mark.parametrize("which", ["mean", "spread", "new"])
def test_moments_that_three_estimates_cannot_give_are_refused(which):
    with pytest.raises(OutOfRange, match="too heavy"):
        hierarchical_posterior(EstimateData([28, 8, -3], [15, 10, 16]), which).mean()


def test_one_over_a_rate_has_a_mean_only_where_the_rate_keeps_away_from_0():
    pumps = PoissonData([5, 0, 14], [94.3, 2, 126])
    for which in ("mean", 1):
        rate = hierarchical_posterior(pumps, which)
        assert Ratio(PointMass(1), rate).mean() > 1 / rate.mean()
    for which in ("new", 2):
        with pytest.raises(OutOfRange, match="too heavy"):
            Ratio(PointMass(1), hierarchical_posterior(pumps, which)).mean()


def test_the_highest_density_interval_of_a_rare_share_passes_over_its_poles():
    new = hierarchical_posterior(BinomialData([10, 10, 10], 10_000), "new")
    assert new.hdi()[1] < new.interval()[1]
    assert new.mode() == pytest.approx(0.001, rel=0.1)


def test_only_results_of_different_fits_are_taken_as_independent():
    first, second = (hierarchical_posterior(CONTROLS, which) for which in (1, 2))
    other = hierarchical_posterior(BinomialData([3, 9, 4], 30), 2)
    assert prob_greater(first, other) + prob_greater(other, first) == pytest.approx(1)
    assert 0 < prob_greater(other, hierarchical_posterior(BinomialData([5, 6, 12], 30), 1)) < 1
    assert Difference(first, Beta(3, 9)).mean() == pytest.approx(first.mean() - 0.25)
    with pytest.raises(OutOfRange, match="common source"):
        Difference(first, second)


def test_a_column_of_fits_reads_as_each_does_alone():
    texts = [
        f"Pooled(new, binomial, HalfNormal({sd}), {y}, 40, 12, 44)" for sd, y in ((1, 3), (2, 9), (1, 30))
    ]
    for which in ("new", "spread"):
        column = [text.replace("new", which) for text in texts]
        for read in (cells.POSTERIOR_MEDIAN, cells.POSTERIOR_SD, cells.POSTERIOR_MODE):
            assert np.ravel(read(column)) == pytest.approx(list(map(read, column)), abs=1e-7)
        assert np.ravel(cells.PRIOR_TRUNCATE(column, 0.1)).tolist() == [
            cells.PRIOR_TRUNCATE(t, 0.1) for t in column
        ]


def test_a_position_counts_blank_cells_and_a_group_without_data_is_new():
    data = ["BinomialData(3, 20)", None, "BinomialData(0, 0)", "BinomialData(9, 25)"]
    found = np.ravel(
        cells.HIERARCHICAL_POSTERIOR(data, [1.0, 2.0, 3.0, 4.0, 5.0, "New group", "tau"])
    ).tolist()
    text = "Pooled({}, binomial, HalfCauchy(1), 3, 20, 9, 25)".format
    error = CellError("#NUM!")
    assert found == [text("group1"), error, text("new"), text("group2"), error, text("new"), error]


@pytest.mark.parametrize(
    ("data", "which", "prior", "reason"),
    [
        (SCHOOLS, "mean", "Normal(0, 1)", "cannot be negative"),
        (SCHOOLS, "mean", "Gamma(0, 0)", "must be proper"),
        (CONTROLS, "mean", "Flat", "must be proper"),
        (SCHOOLS, "mean", "Mixture(0.5*0, 0.5*HalfNormal(1))", "not a mixture"),
        (SCHOOLS, "spread", "2", "fixes the spread"),
        (EstimateData([0, 1000, 2000], 0.01), "mean", "HalfNormal(0.01)", "check its units"),
        (BinomialData(np.ones(1001), 5), "new", "1", "PRIOR_EMPIRICAL"),
    ],
)
def test_refusals_say_why(data, which, prior, reason):
    with pytest.raises(OutOfRange, match=reason):
        hierarchical_posterior(data, which, parse(prior))


@pytest.mark.parametrize(
    "text",
    [
        "Pooled(new, binomial, 1, 3)",
        "Pooled(new, normal, 1, 3, 4)",
        "Pooled(new, binomial, 1, 5, 4)",
        "Pooled(new, poisson, 1, 5, 0, 1, 1)",
        "Pooled(new, estimate, 1, 5, -1)",
        "Pooled(group3, estimate, 1, 5, 1)",
    ],
)
def test_text_that_no_fit_could_write_is_refused(text):
    error = cells.POSTERIOR_MEDIAN(text)
    assert isinstance(error, CellError)
    assert error != CellError(FAULT)
