"""Integrals whose mass is not where the landmarks suggest, against closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import xlbayes as xb


def as_composite(text):
    """The same distribution, with its closed forms hidden."""
    return xb.parse(f"Truncated({text}, low=-1e300)")


@given(st.floats(-300, 300), st.floats(-3, 3))
def test_the_peak_between_a_prior_and_data_in_conflict_is_found(estimate, log_error):
    error = 10**log_error
    evidence = xb.log_evidence(as_composite("Normal(0, 1)"), xb.EstimateData(estimate, error))
    assert evidence == pytest.approx(stats.norm.logpdf(estimate, 0, np.hypot(1, error)), abs=1e-8, rel=1e-12)


def test_a_moment_that_lies_beyond_the_last_landmark():
    assert xb.parse("Truncated(LogNormal(0, 17), low=0)").mean() == pytest.approx(np.exp(17**2 / 2), rel=1e-7)


def test_a_second_peak_far_from_the_first_keeps_its_mass():
    """A narrow Cauchy prior against a Normal likelihood is a Voigt profile."""
    evidence = xb.log_evidence(xb.Cauchy(0, 1e-9), xb.EstimateData(7, 1))
    assert np.exp(evidence) == pytest.approx(special.voigt_profile(7, 1, 1e-9), rel=1e-8, abs=0)


def test_nested_predictives_agree_with_their_closed_form():
    first, second = (xb.predictive(as_composite(f"Normal({mean}, 3)"), "normal", 1, 4) for mean in (2, 0))
    gaps = np.array([-60, 1, 20])
    expected = stats.norm(2, np.sqrt(50))
    assert xb.Difference(first, second).cdf(gaps) == pytest.approx(expected.cdf(gaps), rel=1e-7, abs=0)
    assert xb.Difference(first, second).pdf(gaps) == pytest.approx(expected.pdf(gaps), rel=1e-7, abs=0)


def test_predicted_counts_keep_to_their_own_rows():
    shapes = np.array([[3.5], [40.3], [30_000.5]])
    hidden = xb.truncate(xb.Gamma(shapes, 0.7), 1e-300)
    predicted, expected = xb.predictive(hidden, "poisson"), stats.nbinom(shapes, 0.7 / 1.7)
    counts = expected.ppf([0.01, 0.5, 0.5, 0.9])
    assert predicted.pdf(counts) == pytest.approx(expected.pmf(counts), rel=1e-7)
    assert predicted.sf(counts) == pytest.approx(expected.sf(counts), rel=1e-7)
    assert (predicted.mode() == np.floor((shapes - 1) / 0.7)).all()


def test_neighbouring_rows_do_not_share_remembered_counts():
    alphas, counts = np.array([[2.0], [3], [5]]), np.arange(11)
    assert xb.BetaBinomial(10, alphas, 4).pdf(counts) == pytest.approx(
        stats.betabinom(10, alphas, 4).pmf(counts)
    )


def test_a_far_quantile_of_a_heavy_tail():
    difference = xb.Difference(xb.Cauchy(5, 1), xb.Cauchy(2, 3))
    chances = np.array([1e-9, 0.3, 0.999])
    assert difference.quantile(chances) == pytest.approx(stats.cauchy(3, 4).ppf(chances), rel=1e-7)
