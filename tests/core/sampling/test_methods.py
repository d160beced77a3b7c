"""The three methods on targets whose answers are known, and the sampler's refusals."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy import special, stats

from xlbayes.errors import OutOfRange
from xlbayes.sampling.fitting import approximation_k
from xlbayes.sampling.frame import Frame
from xlbayes.sampling.laplace import laplace
from xlbayes.sampling.links import SoftLink
from xlbayes.sampling.mcmc import sample
from xlbayes.sampling.summaries import summarise
from xlbayes.sampling.target import Gaussian
from xlbayes.sampling.variational import variational

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
ORIGIN = Gaussian(np.zeros(2), np.eye(2))


@dataclass
class Density:
    evaluate: object
    cost: int = 1
    names, apart, log_concave, jumps = "ab", np.arange(0), False, False

    def values(self, points):
        return points


def run(evaluate, frame=ORIGIN, cost=1):
    return sample(Density(evaluate, cost), frame, np.random.default_rng(1))[:2]


def log_of_gamma(shapes):
    return Density(lambda u: ((shapes * u - np.exp(u)).sum(axis=1), shapes - np.exp(u)))


def test_both_approximations_recover_a_badly_scaled_normal():
    mean, covariance = np.array([3e4, -0.002]), np.array([[1e6, 0.99], [0.99, 1e-6]])
    precision = np.linalg.inv(covariance)
    target = Density(lambda x: (-np.vecdot((x - mean) @ precision, x - mean) / 2, (mean - x) @ precision))
    peak = laplace(target, ORIGIN)
    off = peak.moved(np.array([1.0, -2]), np.diag([3, 0.3]))
    for normal in (peak, variational(target, off, np.random.default_rng(1))):
        assert normal.centre == pytest.approx(mean, rel=2e-3)
        assert normal.root @ normal.root.T == pytest.approx(covariance, rel=1e-2)


def test_the_approximations_of_a_skewed_target_are_the_textbook_ones():
    shapes = np.array([2.0, 9.0])
    peak = laplace(log_of_gamma(shapes), ORIGIN)
    assert peak.centre == pytest.approx(np.log(shapes), abs=1e-6)
    assert peak.sds == pytest.approx(shapes**-0.5, rel=1e-5)
    best = variational(log_of_gamma(shapes), peak, np.random.default_rng(1))
    assert best.centre == pytest.approx(np.log(shapes) - 0.5 / shapes, abs=0.01)
    assert best.sds == pytest.approx(shapes**-0.5, rel=0.02)


@pytest.mark.parametrize("sd", [1.5, 2])
def test_pareto_k_is_that_of_the_weights_of_a_wider_normal(sd):
    wider = Density(lambda x: (-((x[:, 0] / sd) ** 2) / 2, x))
    assert approximation_k(wider, Gaussian(np.zeros(1), np.eye(1)), 1) == pytest.approx(1 - sd**-2, abs=0.13)


def test_a_slope_that_only_flattens_is_not_taken_for_a_peak():
    with pytest.raises(OutOfRange, match="no peak"):
        laplace(Density(lambda x: (special.log_expit(x).sum(axis=1), special.expit(-x))), ORIGIN)


def test_a_frame_with_coordinates_apart_is_refitted_to_a_normal_target_from_few_draws():
    random, apart = np.random.default_rng(1), np.array([0, 2, 3])
    root = np.array([[2.0, 1, 0, 0], [0, 3, 0, 0], [0, -1, 0.5, 0], [0, 0, 0, 4]])
    frame = Frame.of(Gaussian(np.ones(4), root), apart)
    columns = frame.points(np.eye(4)) - 1
    assert columns.T @ columns == pytest.approx(root @ root.T)
    mean, sds = np.array([0, 1, -2, 3]), np.array([1, 2, 0.5, 3])
    draws = random.normal(mean, sds, (400, 4))
    refitted, moved = frame.refitted(draws, (mean - draws) / sds**2)
    assert refitted.points(moved) == pytest.approx(frame.points(draws))
    assert moved[:, 1:] == pytest.approx(((draws - mean) / sds)[:, 1:], abs=0.1)


def test_a_run_that_falls_short_is_extended_until_it_passes():
    def student(x):
        return -2 * np.log1p(x**2 / 3).sum(axis=1), -4 * x / (3 + x**2)

    draws, diagnostics = run(student, cost=2000)
    assert len(draws) > 3072
    assert diagnostics.bulk_ess.min() >= 2000
    assert diagnostics.r_hat.max() <= 1.01
    assert (draws < stats.t.ppf(0.1, 3)).mean(axis=0) == pytest.approx(0.1, abs=0.025)


def test_chains_in_different_peaks_are_refused():
    def two_peaks(x):
        offset = (x - np.sign(x) * [1, 0]) / [0.02, 1]
        return -(offset**2).sum(axis=1) / 2, -offset / [0.02, 1]

    with pytest.raises(
        OutOfRange, match=r"did not converge, since (R-hat|the effective sample size) for a is"
    ):
        run(two_peaks)


def test_divergences_are_refused():
    def cliff(x):
        return np.where(x[:, 0] < 1, -(x**2).sum(axis=1) / 2, -np.inf), -x

    with pytest.raises(OutOfRange, match="trajectories diverged"):
        run(cliff)


def test_draws_too_wild_for_a_mean_give_only_an_interval():
    z = np.random.default_rng(1).standard_normal(10_000)
    summary = summarise(np.sort([np.exp(z), np.exp(6 * z)]), 0.9)
    assert summary.mean[0] == pytest.approx(np.exp(0.5), rel=0.05)
    assert np.isnan([summary.mean[1], summary.sd[1]]).all()
    assert np.log(summary.high) == pytest.approx([1.645, 6 * 1.645], rel=0.03)


@pytest.mark.parametrize(
    ("draw", "has_mean", "has_sd"),
    [
        (lambda random, size: random.standard_t(6, size), True, True),
        (lambda random, size: 1.0 * (random.random(size) < 0.001), True, True),
        (lambda random, size: random.standard_t(2, size), True, False),
        (lambda random, size: random.lognormal(0, 2.5, size), False, False),
        (lambda random, size: random.standard_cauchy(size), False, False),
        (lambda random, size: np.exp(300 * random.standard_normal(size)), False, False),
    ],
)
def test_a_moment_is_withheld_where_it_would_be_noise(draw, has_mean, has_sd):
    with np.errstate(over="ignore"):
        summary = summarise(np.sort(draw(np.random.default_rng(1), (40, 20_000))), 0.95)
    # A t with 2 degrees of freedom only just lacks a variance, which a sample does not always show.
    for moment, is_given in ((summary.mean, has_mean), (summary.sd, has_sd)):
        assert (np.isfinite(moment) == is_given).mean() > 0.8
    assert np.isfinite(summary.median).all()


@pytest.mark.parametrize("ends", [(0, np.inf), (-np.inf, 2), (-1, 2), (-1e12, 1e12)])
def test_a_soft_link_agrees_with_its_inverse_and_its_slope(ends):
    link, positions = SoftLink(*ends, 0.7), np.linspace(-6, 6, 13)
    assert link.position(link.value(positions)) == pytest.approx(positions, abs=1e-9)
    slopes = (link.value(positions + 1e-5) - link.value(positions - 1e-5)) / 2e-5
    assert np.exp(link.log_slope(positions)) == pytest.approx(slopes, rel=1e-5)
