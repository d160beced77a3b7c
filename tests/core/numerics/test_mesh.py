"""The routes that take tails from densities, each on its own, against closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import xlbayes as xb
from xlbayes.composites.difference import Subtraction
from xlbayes.composites.overlap import Overlap
from xlbayes.composites.ratio import Division
from xlbayes.decisions.arms import Arms
from xlbayes.decisions.on_mesh import chances_on_mesh, loss_on_mesh
from xlbayes.numerics.point import Point

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
shapes = st.floats(0.5, 5).map(lambda power: 10**power)


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=0)


def experiment(group, lowest=False):
    return Arms((group,), (group.shape[1],), group.shape[0], lowest)


@given(shapes, shapes, st.floats(1e-5, 0.5), st.booleans())
def test_a_ratio_of_gammas_is_a_beta_prime(a, b, tail, upper):
    truth = stats.betaprime(a, b)
    z = truth.isf(tail) if upper else truth.ppf(tail)
    overlap = Overlap(Division(xb.Gamma(a, 1), xb.Gamma(b, 1)), Point(z))
    assert overlap.tail(upper) == close(truth.sf(z) if upper else truth.cdf(z))
    assert overlap.log_density() == pytest.approx(truth.logpdf(z), abs=1e-8)


@pytest.mark.parametrize("scale", [1e-4, 1, 1e4])
def test_either_operand_may_be_the_narrow_one(scale):
    truth, z = stats.norm(3, np.hypot(1, scale)), 3 + np.hypot(1, scale) * np.array([-4, 0.3, 4])
    overlap = Overlap(Subtraction(xb.Normal(3, scale), xb.Normal(0, 1)), Point(z))
    assert overlap.tail(upper=False) == close(truth.cdf(z))
    assert overlap.tail(upper=True) == close(truth.sf(z))


def test_abrupt_ends_fall_on_the_edges_of_panels():
    z = np.array([-0.7, 0.0, 0.2, 0.9])
    overlap = Overlap(Subtraction(xb.Uniform(0, 1), xb.Uniform(0, 1)), Point(z))
    assert overlap.tail(upper=False) == close(stats.triang(0.5, -1, 2).cdf(z))
    assert np.exp(overlap.log_density()) == close(1 - abs(z))


def test_a_result_that_the_cut_tails_could_spoil_is_left_to_quadrature():
    overlap = Overlap(Subtraction(xb.Normal(0, 1), xb.Normal(0, 1)), Point(np.float64(10)))
    assert np.isnan([overlap.tail(upper=True), overlap.log_density()]).all()
    assert xb.Difference(xb.Normal(0, 1), xb.Normal(0, 1)).sf(10) == close(special.erfc(5) / 2)


def test_a_node_on_a_pole_gives_no_infinite_density():
    """Gamma(k, 1) less another has density |z|^(k - 1/2) K(|z|) / (sqrt(pi) Gamma(k) 2^(k - 1/2))."""
    k, z = 0.7, np.linspace(-3, -0.1, 30)
    truth = (-z / 2) ** (k - 0.5) * special.kv(k - 0.5, -z) / (np.sqrt(np.pi) * special.gamma(k))
    assert xb.Difference(xb.Gamma(k, 1), xb.Gamma(k, 1)).pdf(z) == pytest.approx(truth, rel=1e-7)


def test_a_ratio_whose_denominator_may_be_negative_is_left_to_quadrature():
    assert xb.Ratio(xb.Normal(0, 1), xb.Normal(0, 1)).cdf(2) == close(stats.cauchy.cdf(2))


@pytest.mark.parametrize("lowest", [False, True])
def test_a_stragglers_chance_and_a_leaders_loss_keep_their_digits(lowest):
    gaps = np.array([0.1, 3, 9, 17])
    arms = experiment(
        xb.Normal(np.outer(gaps, [0, -1 if lowest else 1]), np.tile([0.6, 0.8], (4, 1))), lowest
    )
    assert chances_on_mesh(arms)[:, 0] == close(stats.norm.sf(gaps))
    loss = stats.norm.pdf(gaps) - gaps * stats.norm.sf(gaps)
    assert loss_on_mesh(arms, np.ones(gaps.size, dtype=int)) == close(loss)


def test_the_least_of_many_exponentials():
    rates = np.linspace(1, 4, 30)
    arms = experiment(xb.Gamma(np.ones((1, 30)), rates[None]), lowest=True)
    assert chances_on_mesh(arms)[0] == close(rates / rates.sum())
    assert loss_on_mesh(arms, np.array([29]))[0] == close(1 / 4 - 1 / rates.sum())


def test_a_tail_that_runs_off_the_mesh_is_left_to_quadrature():
    assert np.isnan(chances_on_mesh(experiment(xb.StudentT(4, [[0.0, 1]], 1)))).all()
    # This one has next to no probability out there, but a share of the loss.
    arms = experiment(xb.Pareto([[1.2, 1.2]], 1))
    assert np.isnan(loss_on_mesh(arms, np.array([0]))).all()


@pytest.mark.parametrize("upper", [False, True])
def test_a_ratio_may_be_of_either_sign_over_a_denominator_of_either_sign(upper):
    """With B far from 0, A / B <= z just when the normal A - zB is on one side of 0."""
    b, z = np.array([[20.0], [-20]]), np.array([-0.06, 0.11])
    overlap = Overlap(Division(xb.Normal(0.5, 1), xb.Normal(b, 1)), Point(z))
    score = np.sign(b) * (z * b - 0.5) / np.hypot(1, z)
    assert overlap.tail(upper) == close(stats.norm.sf(score) if upper else stats.norm.cdf(score))


@pytest.mark.parametrize(("estimate", "expected"), [(9, 0.55387242990841), (12, 0.76491645945872)])
def test_a_spike_that_no_node_would_see_keeps_its_mass(estimate, expected):
    """Under so narrow a prior, a little of the posterior stays at 0. The expected values are mpmath's."""
    scale = 100 * np.exp(-(estimate**2) / 2) * estimate**2
    posterior = xb.posterior(xb.Cauchy(0, scale), xb.EstimateData(estimate, 1))
    assert xb.Difference(xb.Normal(0, 5), posterior).cdf(-8) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("shape", [0.55, 0.6, 0.7])
def test_two_poles_that_meet_keep_what_lies_beyond_the_cut(shape):
    at_zero = special.gamma(2 * shape - 1) / special.gamma(shape) ** 2 / 2 ** (2 * shape - 1)
    assert xb.Difference(xb.Gamma(shape, 1), xb.Gamma(shape, 1)).pdf(0) == pytest.approx(at_zero, rel=1e-7)


def test_operands_that_do_not_overlap():
    difference = xb.Difference(xb.Beta(1.5, 2), xb.Beta(20, 30))
    assert (difference.cdf(-1.1), difference.sf(-1.1), difference.pdf(1.1)) == (0, 1, 0)
